"""La plateforme prend toutes nos notes, et rien d'autre."""

import csv
from datetime import timedelta

import pytest
from marking_helpers import feedback_of, summary_of, table
from term_helpers import LATE, Moodle, adjust, give, notebook, noter, results_of, write_zip


def sheet(term, name="tp1"):
    text = (term / "notes" / "plateforme" / f"notes-{name}.csv").read_text("utf-8")
    return list(csv.reader(text.splitlines()))


def test_a_french_moodle_takes_regrades_even_after_the_feedback(term, tp1):
    tp1.delay = timedelta(hours=2)
    tp1.upload_feedback()
    tp1.comments["Ana Roy"] = "Écrit dans Moodle, après le téléchargement."
    tp1.upload_grades()
    assert tp1.grades == {"Ana Roy": "18,00", "Bob Gay": "8,00"}
    give(term, "Bob Gay", q3="3")
    assert tp1.mark() == 0
    tp1.upload_grades()
    assert tp1.grades["Bob Gay"] == "10,00" and "Écrit dans Moodle" in tp1.comments["Ana Roy"]


def test_grades_and_regrades_are_taken_weeks_after_they_were_given(term, tp1):
    for weeks, note, grade in ((1, "2", "8,00"), (3, "3", "10,00"), (9, "2", "8,00")):
        give(term, "Bob Gay", q3=note)
        assert noter(term) == 0
        tp1.delay = timedelta(weeks=weeks)
        tp1.upload_feedback()
        tp1.upload_grades()
        assert tp1.grades == {"Ana Roy": "18,00", "Bob Gay": grade}


def test_a_withdrawn_copy_whose_grade_has_left_is_said(term, tp1, capsys):
    tp1.upload_grades()
    assert noter(term, "--retirer", "Bob Gay") == 0
    assert "effacez-la vous-même, pour Bob Gay" in capsys.readouterr().err
    assert tp1.mark() == 0
    assert "effacez-la vous-même, pour Bob Gay" in capsys.readouterr().err
    del tp1.grades["Bob Gay"]
    assert tp1.mark() == 0
    assert "effacez-la" not in capsys.readouterr().err


def test_a_grade_changed_on_the_platform_stays(term, tp1, capsys):
    tp1.upload_grades()
    tp1.delay, tp1.grades["Ana Roy"] = timedelta(days=3), "19,50"
    tp1.touch("Ana Roy")
    give(term, "Bob Gay", q3="3")
    assert noter(term) == 0
    tp1.upload_grades()  # la date de la ligne la protège
    assert tp1.grades == {"Ana Roy": "19,50", "Bob Gay": "10,00"}
    assert tp1.mark() == 0
    tp1.delay = timedelta()
    tp1.touch("Ana Roy")
    tp1.upload_grades()  # puis la liste à jour
    assert tp1.grades["Ana Roy"] == "19,50"
    assert "telle quelle, pour Ana Roy (19,50 là-bas, 18 ici)" in capsys.readouterr().err


def test_two_lists_of_one_name_give_a_file_each(term, tp1, tp2):
    assert tp2.mark() == 0
    give(term, "Léa Ito", "tp2", q2="0", q3="1")
    assert noter(term) == 0
    for moodle in (tp1, tp2):
        moodle.upload_grades()
        moodle.upload_feedback()
    assert (tp1.grades["Ana Roy"], tp2.grades) == ("18,00", {"Léa Ito": "10,00"})
    assert "Travail tp1" in tp2.pages["Léa Ito"] and "Travail tp2" not in tp1.pages["Ana Roy"]


def test_a_draft_is_said_and_waits_for_the_teacher(term, tp1, capsys):
    tp1.cells["Ana Roy"]["Statut"] = "Brouillon (non remis) - "
    assert (tp1.mark(), [row[1] for row in sheet(term)[1:]]) == (1, ["Bob Gay"])
    assert '--retenir "Ana Roy" 1' in capsys.readouterr().err
    assert (noter(term, "--retenir", "Ana Roy", "1"), tp1.mark(), len(sheet(term))) == (0, 0, 3)


@pytest.mark.parametrize(
    ("status", "total"),
    [
        ("Remis pour évaluation - Noté - Prolongation accordée jusqu’au : " + LATE, "9"),
        ("Remis - Prolongation accordée jusqu'au&nbsp;: dimanche 12 octobre 2025, 23:59 - ", "8"),
        ("Remis - Prolongation accorde\u0301e jusqu’au 13 octobre 2025, 12:00", "9"),
        ("Submitted for grading - Extension granted until: Monday, 13 October 2025, 1:00 PM", "9"),
        ("Remis pour évaluation - 2 jours 12 heures en retard", "6"),
    ],
)
def test_an_extension_moves_the_deadline(term, tp1, status, total):
    adjust(term, "tp1;;;;10 octobre 2025;10")
    tp1.cells["Ana Roy"] |= {"Statut": status, "Dernière modification (travail remis)": LATE}
    assert (tp1.mark(), results_of(term)["Ana Roy"]) == (0, total)


def test_a_locked_grade_and_a_zero_are_said(term, tp1, capsys):
    tp1.cells["Ana Roy"]["La note peut être modifiée"] = "Non"
    give(term, "Bob Gay", q2="0", q3="0")
    assert (tp1.mark(), [row[1:3] for row in sheet(term)[1:]]) == (1, [["Bob Gay", "0,00"]])
    told = capsys.readouterr().err
    assert "verrouillée, donc non exportée, pour Ana Roy" in told and "celui de Bob Gay" in told


def test_moodle_teams_are_found_under_their_cleaned_names(term):
    moodle = Moodle(term, "tp1", ["Ana Roy", "Ana B", "Léa Ito", "Max Gay"], 1)
    for student, group in zip(moodle.numbers, ["A & B", "TP1/Équipe 3"] * 2, strict=True):
        moodle.cells[student] |= {"Groupe": group, "Adresse de courriel": ""}
    folders = {"A amp B_2": notebook(term), "TP1Équipe 3_57": notebook(term, factor=3)}
    entries = {f"{name}_assignsubmission_file/tp1.ipynb": copy for name, copy in folders.items()}
    assert noter(term, write_zip(term / "a.zip", entries), "--liste", moodle.worksheet()) == 0
    for team in ("A & B", "TP1/Équipe 3"):
        give(term, team, q2="1", q3="1")
    assert noter(term) == 0
    moodle.upload_grades()
    assert [moodle.grades[s] for s in moodle.numbers] == ["12,00", "4,00", "12,00", "4,00"]


@pytest.mark.parametrize("is_split", [False, True])
def test_canvas_gets_our_column_alone_and_keeps_an_excuse(term, is_split):
    header, quote = ("LastName,FirstName", "") if is_split else ("Student", '"')
    lines = [f"{header},ID,SIS User ID,Section,Quiz (7),TP1 (8),Current Score"]
    lines += ["    Points Possible" + "," * is_split + ",,,,5.00,50.00,(read only)"]
    for name, rest in (
        ("Roy, Ana", "31,A,S,,"),
        ("Gay, Bob", "32,B,S,4,EX"),
        ("Ito, Léa", "33,,S,,"),
    ):
        lines.append(f"{quote}{name}{quote},{rest},80")
    (term / "liste.csv").write_text("\n".join(lines), "utf-8")
    entries = {f"{name}_9_tp1.ipynb": notebook(term) for name in ("royana_31", "gaybob_32")}
    assert noter(term, write_zip(term / "a.zip", entries), "--liste", term / "liste.csv") == 0
    for student in ("Roy, Ana", "Gay, Bob"):
        give(term, student, q2="1", q3="1")
    assert noter(term) == 0
    names = ["Roy", " Ana"] if is_split else ["Roy, Ana"]
    assert sheet(term) == [
        [*header.split(","), "ID", "Section", "TP1 (8)"],
        [*names, "31", "S", "30.00"],
    ]
    assert summary_of(term, "Gay, Bob")["état"] == "dispense"
    assert "Note :" not in feedback_of(term, "Gay, Bob")
    assert table(term / "notes" / "bilan.csv")[0]["sur"] == "0"
