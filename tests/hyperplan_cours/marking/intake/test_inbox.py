"""Les remises s'additionnent, et le dossier se souvient de ses corrigés."""

import json
import shutil

import pytest
from marking_helpers import feedback_of, load, summary_of, table
from nbformat.v4 import new_code_cell
from term_helpers import LATE, adjust, give, mend, notebook, noter, results_of, write_zip

FINISHED = {"Ana Roy": "9", "Bob Gay": "4", "Léa Ito": ""}


def folder(term, name, **copies):
    for student, content in copies.items():
        path = term / name / student.replace("_", " ") / "tp1.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    return term / name


def test_an_archive_with_one_late_student_adds_her(term, tp1, capsys):
    tp1.hand_in("Léa Ito")
    assert tp1.mark("Léa Ito") == 0
    assert results_of(term) == FINISHED | {"Léa Ito": "à corriger"}
    assert "Selon Bob." in feedback_of(term, "Bob Gay")
    told = capsys.readouterr()
    assert "Léa Ito : copie absente → 4 / 10 (provisoire) ; remise." in told.out
    assert told.err == "" and "Ana" not in told.out


def test_a_folder_with_one_late_student_adds_her(term):
    assert noter(term, folder(term, "a", Ana=notebook(term), Bob=notebook(term, factor=3))) == 0
    give(term, "Ana", q2="3", q3="3")
    assert noter(term, folder(term, "b", Léa=notebook(term, text="Tard."))) == 0
    assert results_of(term) == {"Ana": "10", "Bob": "à corriger", "Léa": "à corriger"}


def test_a_copy_sent_by_mail_joins_the_class_of_the_platform(term, tp1):
    assert noter(term, folder(term, "courriel", Ito_Léa=notebook(term))) == 0
    give(term, "Léa Ito", q2="1", q3="1")
    assert noter(term) == 0
    tp1.upload_grades()
    assert tp1.grades == {"Ana Roy": "18,00", "Bob Gay": "8,00", "Léa Ito": "12,00"}


def test_a_resubmission_supersedes_and_an_old_archive_does_not_undo_it(term, tp1, capsys):
    first = tp1.archive()
    tp1.hand_in("Ana Roy", LATE, text="Refait.")
    assert (tp1.mark("Ana Roy"), noter(term, first)) == (1, 1)
    assert "déjà été remplacée" in capsys.readouterr().err
    assert "Refait." in feedback_of(term, "Ana Roy")
    kept = sorted(term.glob("notes/copies/tp1/Ana Roy/*/tp1.ipynb"))
    assert ["Selon Ana." in path.read_text() for path in kept] == [True, False]
    assert (noter(term, "--retenir", "Ana Roy", "1"), results_of(term)) == (0, FINISHED)
    assert (tp1.mark(), results_of(term)) == (0, FINISHED)


def test_older_archives_never_seen_before_replace_nothing(term, tp2, capsys):
    older = [tp2.archive()]
    for text in ("Repris.", "Refait."):
        tp2.hand_in("Ana Roy", text=text)
        older.append(tp2.archive())
    assert noter(term, older.pop()) == 0
    for archive in older:
        assert noter(term, archive) == 1
        assert "Ana Roy, tp2 : ce fichier est plus ancien" in capsys.readouterr().err
        assert "Refait." in feedback_of(term, "Ana Roy")
    assert noter(term, "--liste", tp2.worksheet()) == 0
    adjust(term, "tp2;;;;9 octobre 2025;10")
    give(term, "Ana Roy", "tp2", q2="3", q3="3")
    assert (noter(term, older[0]), results_of(term, "tp2")["Ana Roy"]) == (0, "9")


def test_a_student_renamed_on_the_platform_keeps_marks_and_bonus(term, tp1, tp2):
    adjust(term, "tp1;ana@exemple.invalid;1;Bonus")
    for moodle in (tp2, tp1):
        for known in (moodle.numbers, moodle.copies, moodle.cells):
            known["Ana Tremblay"] = known.pop("Ana Roy")
        assert (moodle.mark(), results_of(term)["Ana Tremblay"]) == (0, "10")


@pytest.mark.parametrize("has_newcomer", [False, True])
def test_an_old_list_does_not_undo_an_extension(term, tp1, capsys, has_newcomer):
    adjust(term, "tp1;;;;9 octobre 2025;10")
    old = tp1.worksheet()
    if has_newcomer:
        tp1.numbers["Max Gay"], tp1.cells["Max Gay"] = 14, {}
        tp1.hand_in("Max Gay")
    tp1.cells["Ana Roy"]["Statut"] = f"Remis - Prolongation accordée jusqu’au : {LATE}"
    assert (tp1.mark(), noter(term, "--liste", old), results_of(term)["Ana Roy"]) == (0, 0, "9")
    assert "une liste plus récente" in capsys.readouterr().err


def test_a_list_cut_down_to_the_late_student_keeps_the_others(term, tp1, capsys):
    adjust(term, "tp1;;;;9 octobre 2025;10")
    tp1.cells["Ana Roy"]["Statut"] = f"Remis - Prolongation accordée jusqu’au : {LATE}"
    assert tp1.mark() == 0
    tp1.hand_in("Léa Ito")
    path = tp1.worksheet()
    lines = path.read_text("utf-8").splitlines()
    path.write_text(f"{lines[0]}\n{lines[3]}", "utf-8")
    assert noter(term, tp1.archive("Léa Ito"), "--liste", path) == 0
    assert "omet Ana Roy ; Bob Gay" in capsys.readouterr().err
    tp1.upload_grades()
    assert tp1.grades == {"Ana Roy": "18,00", "Bob Gay": "6,00"}


def test_an_old_list_does_not_undo_what_a_late_copy_brought(term, tp1):
    adjust(term, "tp1;;;;10 octobre 2025;10")
    archive, old = tp1.archive(), tp1.worksheet()
    tp1.hand_in("Léa Ito", LATE)
    assert tp1.mark("Léa Ito") == 0
    give(term, "Léa Ito", q2="3", q3="3")
    assert (noter(term, archive, "--liste", old), results_of(term)["Léa Ito"]) == (0, "7")


def test_teams_formed_for_the_next_assignment_leave_the_last_alone(term, tp1, tp2, capsys):
    (term / "notes" / "equipes.csv").write_text("équipe;étudiant\nA;Ana Roy\nA;Bob Gay", "utf-8")
    assert (tp2.mark(), noter(term), results_of(term)) == (0, 0, FINISHED)
    assert results_of(term, "tp2")["Bob Gay"] == "à corriger"
    assert capsys.readouterr().err.count("tp1 garde ses équipes") == 1


def test_a_withdrawn_copy_can_be_given_zero_by_hand(term, tp1):
    assert noter(term, "--retirer", "Bob Gay") == 0
    give(term, "Bob Gay", q1="0", q2="0", q3="0")
    assert (noter(term), results_of(term)["Bob Gay"]) == (0, "0")


def test_a_copy_is_removed_on_purpose_and_can_come_back(term, tp1, capsys):
    assert noter(term, "--retirer", "bob@exemple.invalid") == 0
    assert "Bob Gay : 4 / 10 → copie absente ; copie retirée." in capsys.readouterr().out
    assert (tp1.mark(), results_of(term)) == (0, FINISHED | {"Bob Gay": ""})
    assert "votre note de 4 / 10 n'est plus définitive" in feedback_of(term, "Bob Gay")
    assert noter(term, "--retenir", "Bob Gay", "2") == 1
    assert "Les remises de Bob Gay sont : 1." in capsys.readouterr().err
    assert (noter(term, "--retenir", "Bob Gay", "1"), results_of(term)) == (0, FINISHED)


def test_a_blank_handout_in_a_folder_replaces_no_copy(term, capsys):
    assert noter(term, folder(term, "a", Ana=notebook(term))) == 0
    blank = (term / "enonces" / "tp1.ipynb").read_text()
    assert noter(term, folder(term, "b", Ana=blank, Bob=notebook(term, text="B"))) == 0
    assert summary_of(term, "Ana")["code"] == "4"
    assert "ne remplace pas sa copie" in capsys.readouterr().err


def test_a_late_resubmission_with_the_first_worksheet_is_held(term, tp1, capsys):
    adjust(term, "tp1;;;;10 octobre 2025;10")
    first = tp1.worksheet()
    tp1.hand_in("Ana Roy", LATE, text="Selon Ana.", factor="(1 + 1)")  # aucune note n'est à relire
    assert (noter(term, tp1.archive(), "--liste", first), results_of(term)["Ana Roy"]) == (
        1,
        "à corriger",
    )
    assert "la copie a changé, mais non son heure de remise" in capsys.readouterr().err
    assert (noter(term, "--liste", tp1.worksheet()), results_of(term)["Ana Roy"]) == (0, "6")


def test_a_newer_date_without_its_copy_is_said(term, tp1, capsys):
    tp1.hand_in("Ana Roy", LATE, text="Refait.")
    assert noter(term, "--liste", tp1.worksheet()) == 0
    assert "l'heure de remise a changé, mais non la copie" in capsys.readouterr().err


@pytest.mark.parametrize("is_alone", [False, True])
def test_the_wrong_assignment_is_named_and_replaces_nothing(term, tp1, tp2, capsys, is_alone):
    assert not is_alone or tp2.mark() == 0
    tp2.hand_in("Bob Gay", content=notebook(term, "tp1"))
    assert tp2.mark(*["Bob Gay"] * is_alone) == 0
    assert "est un carnet de tp1, non de tp2" in capsys.readouterr().err
    assert "est un carnet de tp1, non de tp2" in feedback_of(term, "Bob Gay")
    assert results_of(term) == FINISHED


def test_an_archive_whose_master_is_unknown_is_refused(term, tp1, tp2, capsys):
    (term / "corriges" / "tp2.ipynb").unlink()
    for student in ("Ana Roy", "Léa Ito"):
        tp2.hand_in(student, content=json.dumps({"cells": [new_code_cell("1")]}))
    tp2.hand_in("Bob Gay", content=notebook(term, "tp1"))
    assert (noter(term, tp2.archive()), results_of(term)) == (1, FINISHED)
    assert "Corrigés connus (voir --corriges) : tp1." in capsys.readouterr().err


def test_the_folder_remembers_its_masters(term, tp1, tp2, capsys):
    other = shutil.copytree(term / "corriges", term / "autres")
    (other / "tp1.ipynb").write_text((other / "tp1.ipynb").read_text().replace("== 2", "> 0"))
    assert noter(term, tp2.archive(), "--corriges", other) == 0  # ils ne valent que pour tp2
    assert (noter(term), results_of(term)) == (0, FINISHED)
    shutil.rmtree(term / "corriges")
    assert (tp1.mark(), results_of(term)) == (0, FINISHED)
    assert "le registre en a un double" in capsys.readouterr().out
    assert (noter(term, "--corriges", other), results_of(term)["Bob Gay"]) == (0, "8")


def test_a_master_edited_aside_waits_and_is_said(term, tp1, tp2, capsys):
    mend(term, "tp1", "== 2", "> 0")
    assert (tp2.mark(), results_of(term)) == (0, FINISHED)
    assert "tp1 reste noté avec sa version précédente" in capsys.readouterr().err


def test_an_identifier_that_is_not_the_listed_number_is_said(term, tp2, capsys):
    master = load(term / "corriges" / "tp2.ipynb")
    master["cells"].insert(0, new_code_cell('IDENTIFIER = ""\nSALT = ""'))
    (term / "corriges" / "tp2.ipynb").write_text(json.dumps(master))
    for student, number, typed in (("Ana Roy", "A 101", "a101"), ("Léa Ito", "102", "999")):
        copy = json.loads(notebook(term, "tp2"))
        copy["cells"].insert(0, new_code_cell(f'IDENTIFIER = "{typed}"\nSALT = ""'))
        tp2.hand_in(student, content=json.dumps(copy))
        tp2.cells[student]["Matricule"] = number
    adjust(term, "tp2;102;1;Bonus")
    assert tp2.mark() == 0
    assert "le matricule que la liste donne à Léa Ito (« 999 »)." in capsys.readouterr().err
    remarks = [row["remarques"] for row in table(term / "notes" / "notes.csv")]
    assert remarks == ["", "", "Bonus : +1 | identifiant « 999 » absent de la liste"]
    assert "999" in (term / "notes" / "reponses-tp2.html").read_text().split('"html"')[4]


def test_a_mark_given_to_a_pdf_belongs_to_that_file(term, tp1):
    def send(content):
        entries = {"Léa Ito_13_assignsubmission_file/tp1.pdf": content}
        return noter(term, write_zip(term / "pdf.zip", entries), "--devoir", "tp1")

    assert send("un") == 0
    assert table(term / "notes" / "bilan.csv")[2]["en attente"] == "tp1"
    give(term, "Léa Ito", q1="1", q2="1", q3="1")
    assert (send("un"), results_of(term)["Léa Ito"]) == (0, "3")
    assert (send("deux"), results_of(term)["Léa Ito"]) == (1, "à corriger")
    assert (term / "notes/copies/tp1/Léa Ito/2/tp1.pdf").read_text() == "deux"
