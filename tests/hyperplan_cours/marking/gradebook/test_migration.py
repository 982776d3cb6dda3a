"""Les dossiers que des versions publiées ont écrits s'ouvrent entiers."""

import csv
import re
import shutil
import zipfile

import pytest
from marking_helpers import feedback_of, mark, summary_of, table, without_running
from project import ROOT
from term_helpers import RELEASED, adjust, give, notebook, noter, results_of, write_zip

from hyperplan_cours.cli import main

FIRST = ROOT / "tests/releases/60c3e57"
HUGO = "Hugo Côté (e1@exemple.invalid)"


@pytest.fixture
def old(term):
    shutil.unpack_archive(RELEASED, term)
    return term


def exported(root, name):
    with (root / "notes/plateforme" / name).open(encoding="utf-8-sig") as file:
        return {row["Identifiant"]: row["Note"] for row in csv.DictReader(file) if row["Note"]}


def entered(root):
    columns = ("note", "commentaire", "correcteur", "version")
    return {row["clé"]: [row[c] for c in columns] for row in table(root / "notes/saisie.csv")}


def test_a_folder_of_0390fcd_keeps_what_it_said_without_its_archives(old, capsys):
    rows, marks = table(old / "notes/notes.csv"), entered(old)
    grades = [exported(old, f"{name}.csv") for name in ("tp1", "tp2")]
    for _ in range(2):
        assert noter(old) == 0
        assert table(old / "notes/notes.csv") == rows and entered(old) == marks
        assert [exported(old, f"notes-{name}.csv") for name in ("tp1", "tp2")] == grades
        assert feedback_of(old, HUGO).count("Vu par Marie.") == 4
        assert capsys.readouterr().out.endswith("Aucune note n'a changé.\n")
        shutil.rmtree(old / "notes/retours")
    assert not (old / "notes/registre.json").exists()
    assert len(list(old.glob("notes/sauvegardes/re*"))) == 3  # le registre, et les deux archives


def test_its_archives_give_back_the_same_marks_disputes_and_criteria(old, capsys):
    before, marks = [results_of(old, name) for name in ("tp1", "tp2")], entered(old)
    assert noter(old, old / "tp1.zip") == 0
    assert capsys.readouterr().out.endswith("Aucune note n'a changé.\n")
    assert noter(old, old / "tp2.zip") == 1
    told = capsys.readouterr().err
    assert "Marie donne 2 ; Noé donne 1" in told and "Léa Ito, tp2, Question 3" in told
    assert results_of(old) == before[0] and entered(old) == marks
    assert results_of(old, "tp2") == before[1] | {"Léa Ito": "à corriger"}
    assert feedback_of(old, HUGO).count("<td>acquis</td>") == 2


def test_a_late_copy_joins_an_assignment_of_0390fcd(old, capsys):
    before = results_of(old)
    late = write_zip(old / "max.zip", {"Max Gay_15_assignsubmission_file/tp1.ipynb": notebook(old)})
    adjust(
        old, "tp1;;;;10 octobre 2025;10", "tp1;Ana Roy;0,5;Coquille signalée", "tp1;Max Gay;;;;;0"
    )
    assert noter(old, late) == 0
    give(old, "Max Gay", q2="1", q3="1")
    assert (noter(old), results_of(old)) == (0, before | {"Max Gay": "6"})
    assert len(exported(old, "notes-tp1.csv")) == 5 and capsys.readouterr().err == ""


def test_a_function_mended_since_0390fcd_holds_the_experiment(old):
    with zipfile.ZipFile(old / "tp1.zip") as archive:
        entries = {name: archive.read(name).decode() for name in archive.namelist()}
    name, before = "Léa Ito_14_assignsubmission_file/tp1.ipynb", results_of(old)
    assert "3 * x" in entries[name]
    entries[name] = entries[name].replace("3 * x", "2 * x")
    assert noter(old) == 0
    for _ in range(2):
        assert noter(old, write_zip(old / "nouvelle.zip", entries)) == 1
        assert results_of(old) == before | {"Léa Ito": "à corriger"}
    give(old, "Léa Ito", q2="3", q3="3")
    assert (noter(old), results_of(old)["Léa Ito"]) == (0, "9")  # un jour de retard


@pytest.mark.parametrize("edit", ["saisie", "ajustement"])
def test_an_inherited_mark_that_should_change_asks_for_its_copy(old, capsys, edit):
    if edit == "saisie":
        give(old, HUGO, q3="3")
    else:
        with (old / "notes/ajustements.csv").open("a", encoding="utf-8") as file:
            file.write("tp1;e1@exemple.invalid;1;Bonus;;\n")
    assert noter(old) == 1
    assert "Redonnez une fois les remises" in capsys.readouterr().err
    assert not any("Participant12" in p.read_text() for p in old.glob("notes/plateforme/*.csv"))
    assert (noter(old, old / "tp1.zip"), results_of(old)[HUGO]) == (0, "9")
    assert "votre note passe de 8 / 10 à 9 / 10" in feedback_of(old, HUGO)


def test_other_masters_are_not_taken_for_those_of_an_old_folder(old, monkeypatch, capsys):
    stock = shutil.copytree(old / "corriges", old / "assignments") / "tp1.ipynb"
    stock.write_text(stock.read_text().replace('"points": 4', '"points": 6'))
    monkeypatch.chdir(old)
    assert main(["noter", "tp1.zip", "--sortie", "notes"]) == 1
    assert "tp1 était noté sur 10" in capsys.readouterr().err
    assert (old / "notes/registre.json").exists() and not (old / "notes/registre.sqlite").exists()


@pytest.mark.slow
def test_a_copy_and_a_sheet_of_60c3e57_give_the_same_total(tmp_path):
    shutil.copytree(FIRST / "marking", tmp_path, dirs_exist_ok=True)
    assert mark(tmp_path) == 0
    row = summary_of(tmp_path, "exemple")
    assert (row["total"], row["code"], row["points en attente"]) == ("33,5", "26", "0")


@pytest.mark.slow
def test_marking_one_assignment_of_60c3e57_keeps_the_others(tmp_path, monkeypatch):
    without_running(monkeypatch)
    shutil.unpack_archive(FIRST / "course.zip", tmp_path)
    before = [row["total"] for row in table(tmp_path / "notes/notes.csv")]
    notes = {row["clé"]: row["note"] for row in table(tmp_path / "notes/saisie.csv")}
    for name in ("devoir-2", "devoir-4"):
        assert mark(tmp_path, "--devoir", name) == 0
        assert [row["total"] for row in table(tmp_path / "notes/notes.csv")] == before
        assert {key: row[0] for key, row in entered(tmp_path).items()} == notes
        page = feedback_of(tmp_path, "Copie juste")
        assert re.findall(r"Note : (\d+)", page) == ["66", "67", "65", "66", "67"]
        shutil.rmtree(tmp_path / "notes/retours")
