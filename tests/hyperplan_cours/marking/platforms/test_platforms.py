"""De l'archive d'une plateforme à sa liste remplie. Les formats suivent son code ou sa notice."""

import csv
import io
import json
import shutil
import zipfile

import pytest
from marking_helpers import (
    GOOD,
    enter,
    feedback_of,
    filled,
    hand_in,
    mark,
    small_course,
    summary_of,
    table,
    totals,
    without_running,
)
from term_helpers import adjust

from hyperplan_cours.cli import main
from hyperplan_cours.marking.intake import files

FRENCH = "Identifiant,Nom complet,Adresse de courriel,Groupe,Note,Note maximale,"
FRENCH += "Dernière modification (travail remis),Dernière modification (note),"
FRENCH += "Feedback par commentaires"
ENGLISH = "Identifier,Full name,Email address,Group,Grade,Maximum Grade,"
ENGLISH += "Last modified (submission),Last modified (grade),Feedback comments"
CLASS = [("Ana Roy", "ana"), ("Hugo Côté", "hugo1"), ("Hugo Côté", "hugo2"), ("Léa O'Neil", "lea")]
HUGO1, HUGO2 = "Hugo Côté (hugo1@exemple.invalid)", "Hugo Côté (hugo2@exemple.invalid)"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("plateformes")
    small_course(root)
    shutil.copy(root / "corriges" / "tp.ipynb", root / "corriges" / "tp2.ipynb")
    assert main(["devoirs", "--corriges", str(root / "corriges"), "--sortie", str(root)]) == 0
    return root


@pytest.fixture
def root(course, tmp_path, monkeypatch):
    without_running(monkeypatch)
    return shutil.copytree(course, tmp_path / "cours")


def work(root, text, assignment="tp"):
    return json.dumps(filled(root / f"{assignment}.ipynb", GOOD | {"q3": text}))


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def deliver(root, entries, rows=None):
    (root / "remises.zip").write_bytes(zipped(entries))
    if rows:
        with (root / "Notes.csv").open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(rows)


def run(root, *options):
    listing = ["--liste", root / "Notes.csv"] if (root / "Notes.csv").exists() else []
    return mark(root, *listing, *options, source="remises.zip")


def exported(root, name="notes/plateforme/notes-tp.csv"):
    path = root / name
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig") if path.exists() else "")))


def grades(root, key=0, column=2):
    """La note que reçoit chaque ligne de la liste ; rien si elle n'est pas dans la feuille."""
    sent = {row[key]: row[column] for row in exported(root)[1:]}
    return [sent.get(row[key], "") for row in exported(root, "Notes.csv")[1:]]


def replies(root, assignment="tp"):
    with zipfile.ZipFile(root / "notes" / "plateforme" / f"retours-{assignment}.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def worksheet(numbers=(1, 2, 3, 4), groups=("",) * 4, dates=("-",) * 4, header=FRENCH):
    prefix, maximum = ("Participant", "20,00") if header == FRENCH else ("Participant ", "20.00")
    return [header.split(",")] + [
        [f"{prefix}{n}", name, f"{login}@exemple.invalid", group, "", maximum, date, "-", "Vu."]
        for n, (name, login), group, date in zip(numbers, CLASS, groups, dates, strict=True)
    ]


def moodle(root, numbers=(1, 2, 3), assignment="tp", form="{}_{}_assignsubmission_file/"):
    return {
        form.format(name, n) + f"{assignment}.ipynb": work(root, f"Par {login}.", assignment)
        for n, (name, login) in zip(numbers, CLASS, strict=False)
    }


@pytest.mark.parametrize(
    ("form", "header", "expected"),
    [
        ("{}_{}_assignsubmission_file/", FRENCH, ["19,00", "", "14,00", ""]),
        ("{}_{}_assignsubmission_file_/", ENGLISH, ["19.00", "", "14.00", ""]),
        ("{}_{}_assignsubmission_file_", FRENCH, ["19,00", "", "14,00", ""]),
        ("Cours-Devoir-7/{}_{}_assignsubmission_file/", FRENCH, ["19,00", "", "14,00", ""]),
    ],
)
def test_moodle_gets_back_its_own_sheet_with_finished_copies_only(root, form, header, expected):
    deliver(root, moodle(root, form=form), worksheet(header=header))
    assert (run(root), grades(root)) == (0, [""] * 4)
    enter(root, {"Ana Roy": "2,5", HUGO2: "0"})
    assert (mark(root, source="remises.zip"), grades(root)) == (0, expected)  # la liste est retenue
    kept = [header.split(",")[at].lower() for at in (0, 1, 4, 5, 7)]
    assert [title.lower() for title in exported(root)[0]] == kept
    pages = {name.split("_assignsubmission_file")[0]: page for name, page in replies(root).items()}
    assert list(pages) == ["Ana Roy_1", "Hugo Côté_3"] and "Par hugo2." in pages["Hugo Côté_3"]
    assert summary_of(root, "Léa O'Neil")["état"] == "copie absente"


def test_an_unzipped_archive_and_a_late_list_move_no_mark(root):
    deliver(root, moodle(root))
    assert run(root) == 0
    enter(root, {"Ana Roy": "1", "Hugo Côté (2)": "2", "Hugo Côté (3)": "3"})
    deliver(root, moodle(root), worksheet())
    shutil.unpack_archive(root / "remises.zip", root / "remises")
    assert mark(root, "--liste", root / "Notes.csv") == 0
    assert grades(root) == ["16,00", "18,00", "20,00", ""]


def test_a_zipped_folder_of_students_is_not_one_student(root, capsys):
    entries = {f"remises/{name}/tp.ipynb": work(root, name) for name in ("Ana", "Bob")}
    deliver(root, entries | {"remises/consignes.txt": ""})
    assert (run(root), list(totals(root))) == (0, ["Ana", "Bob"])
    assert "« consignes.txt » est ignoré" in capsys.readouterr().err


def test_marks_entered_under_moodle_folder_names_follow_their_students(root, monkeypatch):
    deliver(root, moodle(root))
    with monkeypatch.context() as patch:  # comme la première version : un dossier, un étudiant
        patch.setattr("hyperplan_cours.marking.platforms.PLATFORMS", ())
        assert run(root) == 0
    (root / "notes" / "registre.sqlite").unlink()
    enter(root, {"Hugo Côté_3_assignsubmission_file": "3"})
    deliver(root, moodle(root), worksheet())
    for _ in range(2):
        assert (run(root), grades(root)) == (0, ["", "", "20,00", ""])
    assert len(table(root / "notes" / "saisie.csv")) == 12
    assert len(list(root.glob("notes/retours/*"))) == 4


def test_a_student_is_one_person_across_assignments_and_namesakes_stay_two(root):
    deliver(root, moodle(root), worksheet())
    assert run(root) == 0
    enter(root, {"Ana Roy": "1", HUGO1: "2", HUGO2: "3"})
    assert run(root) == 0
    deliver(root, moodle(root, (9, 3, 2), "tp2"), worksheet((9, 3, 2, 1)))
    assert run(root) == 0
    rows = [(r["devoir"], r["total"]) for r in table(root / "notes" / "notes.csv")]
    assert rows[2:6] == [("tp", "9"), ("tp2", "à corriger"), ("tp", "10"), ("tp2", "à corriger")]
    assert feedback_of(root, HUGO1).count("Par hugo1.") == 2
    assert "hugo2." not in feedback_of(root, HUGO1)


def test_blind_marks_survive_the_unveiling(root):
    deliver(root, moodle(root, form="Participant_{1}_assignsubmission_file/"))
    assert run(root) == 0
    enter(root, {"Participant 1": "3"})
    deliver(root, moodle(root), worksheet())
    assert (run(root), totals(root)["Ana Roy"], grades(root)[0]) == (0, "10", "20,00")


@pytest.mark.parametrize(
    ("numbers", "cause"),
    [((11, 12, 13, 14), "la liste de ce devoir"), ((2, 1, 3, 4), "celle de ce devoir")],
)
def test_the_list_of_another_assignment_is_refused(root, capsys, numbers, cause):
    deliver(root, moodle(root), worksheet(numbers))
    assert run(root) == 1
    assert cause in capsys.readouterr().err and not (root / "notes").exists()


def test_a_copy_in_the_wrong_box_starts_no_assignment(root):
    stray = {"Léa ONeil_4_assignsubmission_file/tp2.ipynb": work(root, "Égarée.", "tp2")}
    deliver(root, moodle(root) | stray, worksheet())
    assert run(root) == 0
    assert {row["devoir"] for row in table(root / "notes" / "notes.csv")} == {"tp"}
    assert "tp2.ipynb" in summary_of(root, "Léa O'Neil")["remarques"]


@pytest.mark.parametrize(
    "folders",
    [["Équipe 1_2"], ["Équipe 1-Ana Roy_1", "Équipe 1-Léa ONeil_4"]],  # 2 est aussi un participant
)
def test_a_moodle_team_is_marked_once_and_credited_to_each(root, folders):
    entries = {f"{name}_assignsubmission_file/tp.ipynb": work(root, "À deux.") for name in folders}
    deliver(root, entries, worksheet(groups=("Équipe 1", "", "", "Équipe 1")))
    assert run(root) == 0
    enter(root, {"Équipe 1": "2"})
    adjust(root, "tp;Ana Roy;-1;motif privé")
    assert (run(root), grades(root)) == (0, ["16,00", "", "", "18,00"])
    assert list(replies(root)) == [f"{name}_assignsubmission_file/retour.html" for name in folders]
    assert "motif privé" not in "".join(replies(root).values()) + feedback_of(root, "Léa O'Neil")


def test_a_lab_group_is_not_a_team(root):
    deliver(
        root, moodle(root, form="Labo-{}_{}_assignsubmission_file/"), worksheet(groups=["Labo"] * 4)
    )
    assert run(root) == 0
    assert len(table(root / "notes" / "saisie.csv")) == 12


def test_a_declared_team_inherits_the_mark_of_its_copy(root):
    hand_in(root / "remises", "Ana", filled(root / "tp.ipynb", GOOD))
    hand_in(root / "remises", "Duo", filled(root / "tp.ipynb", GOOD))
    assert mark(root) == 0
    enter(root, {"Ana": "1", "Duo": "2"})
    teams = "Équipe;Étudiant\nA;Ana\nA;Bob\nDuo;Chloé\nDuo;Dan"
    (root / "notes" / "equipes.csv").write_text(teams, "utf-8")
    assert (mark(root), totals(root)) == (0, {"Ana": "8", "Bob": "8", "Chloé": "9", "Dan": "9"})


def test_lateness_follows_the_stated_rule_and_its_exceptions(root, capsys):
    dates = ["vendredi 10 octobre 2025, 23:59", "samedi 11 octobre 2025, 00:00"]
    dates += ["Monday, 13 October 2025, 9:05 AM", "lundi 13 octobre 2025, 09:05"]
    entries = moodle(root, (1, 2, 3, 4))
    deliver(root, entries, worksheet(dates=dates))
    rule = "tp;;;;10 octobre 2025 à 23 h 59;10 %"
    adjust(root, "tp;lea@exemple.invalid;;;2025-10-13", rule, "tp;roy, ana;+0,5;Coquille trouvée")
    assert run(root) == 0
    enter(root, dict.fromkeys(totals(root), "3"))
    assert (run(root), list(totals(root).values())) == (0, ["10,5", "9", "7", "10"])
    assert grades(root) == ["20,00", "18,00", "14,00", "20,00"]
    assert "à la note maximale pour Ana Roy" in capsys.readouterr().err
    assert "Retard de 3 j, à 10 % par jour commencé" in feedback_of(root, HUGO2)
    (root / "notes" / "ajustements.csv").unlink()
    assert (run(root), totals(root)["Ana Roy"]) == (0, "10,5")
    adjust(root, rule)
    assert run(root) == 0
    assert "retirée ou modifiée, « tp, roy, ana, +0,5" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tp;;;;03/04/2026;10", "équivoque"),
        ("tp;Hugo Côté;2", "plusieurs étudiants"),
        ("tp;Inconnu;2", "n'a pas de copie"),
        ("tp;Ana Roy;deux", "ne convient pas"),
        ("tp9;Ana Roy;2", "l'un de ceux-ci"),
    ],
)
def test_a_doubtful_adjustment_is_refused(root, capsys, line, cause):
    deliver(root, moodle(root), worksheet())
    adjust(root, line)
    assert run(root) == 1
    message = capsys.readouterr().err
    assert cause in message and "ajustements.csv, ligne 2" in message


def test_a_resubmission_withdraws_the_exported_grade(root):
    deliver(root, moodle(root), worksheet())
    assert run(root) == 0
    enter(root, {"Ana Roy": "3"})
    assert (run(root), grades(root)[0]) == (0, "20,00")
    inner = zipped({"final/tp.ipynb": work(root, "Refait.")})
    entries = dict(list(moodle(root).items())[1:]) | {
        "Ana Roy_1_assignsubmission_file/a.zip": inner
    }
    deliver(root, entries)
    assert (run(root), grades(root)[0]) == (1, "")
    assert "Refait." in feedback_of(root, "Ana Roy")
    assert not list(root.glob("notes/plateforme/*.zip"))


def test_canvas_round_trip(root, capsys):
    rows = [
        ["Student", "ID", "SIS User ID", "Section", "Quiz (7)", "TP (8)", "Current Score"],
        ["    Points Possible", "", "", "", "5.00", "50.00", "(read only)"],
        ["Côté, Hugo", "31", "H1", "A", "4", "", "80"],
        ["Roy, Ana", "32", "A1", "A", "5", "", "100"],
        ["=Test", "33", "", "A", "", "", ""],
    ]
    entries = {"cotehugo_LATE_31_901_tp-1.ipynb": work(root, "H"), "royana_32_text.html": ""}
    deliver(root, entries | {"royana_32_902_tp.ipynb": work(root, "A")}, rows)
    assert run(root) == 0
    enter(root, {"Côté, Hugo": "1", "Roy, Ana": "2"})
    adjust(root, "tp;;;;;10")
    assert (run(root), grades(root, 1, 3)) == (1, ["", "", "45.00", ""])
    assert "retard est inconnue pour Côté, Hugo" in capsys.readouterr().err
    adjust(root, "tp;;;;;10", "tp;H1;;;;;2")
    assert (run(root), grades(root, 1, 3)) == (0, ["", "30.00", "45.00", ""])
    assert list(replies(root)) == ["cotehugo_LATE_31_901_retour.html", "royana_32_902_retour.html"]
    assert run(root, "--colonne", "examen") == 1
    assert "« Quiz (7) », « TP (8) »" in capsys.readouterr().err


def test_brightspace_round_trip_takes_the_last_deposit(root):
    column = "Travail Points Grade <Numeric MaxPoints:25 Weight:10>"
    rows = [["OrgDefinedId", "Last Name", "First Name", column, "End-of-Line Indicator"]]
    rows += [["#001", "Roy", "Ana", "", "#"], ["#002", "Côté", "Hugo", "", "#"]]
    last = "41-900 - Ana Roy - Oct 10, 2025 105 PM"
    entries = {f"{last}/tp.ipynb": work(root, "Dernier."), "index.html": ""}
    entries["41-900 - Ana Roy - Oct 10, 2025 1022 AM/tp.ipynb"] = work(root, "Premier.")
    deliver(root, entries, rows)
    adjust(root, "tp;;;;2025-10-10 12:00;20")
    assert run(root) == 0
    enter(root, {"Ana Roy": "3"})
    assert (run(root), exported(root)[1]) == (0, ["#001", "Roy", "Ana", "20.00", "#"])
    assert "Dernier." in replies(root)[f"{last}/retour.html"]


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        ("../dehors.ipynb", 1, "hors de son dossier"),
        ("a\\..\\..\\dehors", 1, "hors de son dossier"),
        ("/dehors.ipynb", 1, "hors de son dossier"),
        ("a/" * 30 + "b", 1, "trop profonde"),
        ("a/gros", 2**21, "trop grosse"),
    ],
)
def test_a_dangerous_archive_is_refused_and_costs_only_its_sender(
    root, monkeypatch, capsys, name, size, cause
):
    monkeypatch.setattr(files, "MAX_ARCHIVE", 2**20)
    monkeypatch.setattr("hyperplan_cours.marking.intake.deposits.MAX_FILE", 2**20)
    deliver(root, moodle(root) | {name: bytes(size)})
    assert run(root) == 1
    assert cause in capsys.readouterr().err and not (root / "notes").exists()
    deliver(root, moodle(root) | {"Léa_4_assignsubmission_file/a.zip": zipped({name: bytes(size)})})
    assert (run(root), summary_of(root, "Ana Roy")["code"]) == (0, "7")
    assert cause in capsys.readouterr().err and "a.zip" in summary_of(root, "Léa")["remarques"]
