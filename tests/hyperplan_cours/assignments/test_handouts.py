"""``hyperplan devoirs`` : des énoncés à jour, sans secret, et qui n'écrasent aucun travail."""

import json

import nbformat
import pytest
from marking_helpers import GOOD, HANDOUTS, MASTERS, filled, load, small_course

from hyperplan_cours.assignments.handouts import read_master
from hyperplan_cours.cli import main


def generate(masters, folder):
    return main(["devoirs", "--corriges", str(masters), "--sortie", str(folder)])


@pytest.mark.parametrize("number", range(1, 6))
def test_a_handout_is_a_plain_notebook_in_step_with_its_master(number):
    path = HANDOUTS / f"devoir-{number}.ipynb"
    notebook = nbformat.read(path, as_version=4)
    assert notebook == read_master(MASTERS / path.name)[1], "Lancez « hyperplan devoirs »."
    assert notebook.cells[1].metadata.editable  # l'identifiant
    nbformat.validate(notebook)
    assert notebook.metadata.hyperplan.assignment == path.stem
    assert all(cell.id == cell.metadata.nbgrader.grade_id for cell in notebook.cells)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert not any(
        word in text
        for word in (":::", "BEGIN", "INTERDIT", "ERREUR", "hidden", "Barème", "nbgrader")
    )
    assert f"<{path.name}>`" in (HANDOUTS / "index.md").read_text(encoding="utf-8")


def test_neither_a_master_nor_a_started_copy_is_overwritten(tmp_path, capsys):
    handout = small_course(tmp_path)
    assert generate(tmp_path / "corriges", tmp_path) == 0  # un énoncé vierge, lui, se remplace
    handout.write_text(json.dumps(filled(handout, GOOD)), encoding="utf-8")
    for path in (handout, tmp_path / "corriges" / "tp.ipynb"):
        before = path.read_bytes()
        assert generate(tmp_path / "corriges", path.parent) == 1
        assert path.read_bytes() == before
        assert "serait écrasé" in capsys.readouterr().err


@pytest.mark.parametrize("typo", ["BEGIN HIDEN TESTS", "begin hidden tests", "BEGIN HIDDEN TEST"])
def test_a_misspelt_delimiter_publishes_nothing(tmp_path, capsys, typo):
    small_course(tmp_path)
    path = tmp_path / "corriges" / "tp.ipynb"
    master = load(path)
    check = next(cell for cell in master["cells"] if "HIDDEN" in cell["source"])
    check["source"] = check["source"].replace("BEGIN HIDDEN TESTS", typo)
    path.write_text(json.dumps(master), encoding="utf-8")
    assert generate(path.parent, tmp_path / "neuf") == 1
    assert "balise" in capsys.readouterr().err
    assert not (tmp_path / "neuf").exists()


def test_a_folder_without_masters_is_explained(tmp_path, capsys):
    assert generate(tmp_path, tmp_path / "neuf") == 1
    assert "--corriges" in capsys.readouterr().err
    assert generate(HANDOUTS, tmp_path / "neuf") == 1
    assert "ce n'est pas un corrigé" in capsys.readouterr().err


def test_a_master_that_fails_a_plain_assert_is_refused(tmp_path, capsys):
    small_course(tmp_path)
    path = tmp_path / "corriges" / "tp.ipynb"
    path.write_text(path.read_text("utf-8").replace("62830", "62831"), encoding="utf-8")
    assert generate(path.parent, tmp_path / "neuf") == 1
    assert "échoue lui-même, à la cellule « v1 »" in capsys.readouterr().err
    assert not (tmp_path / "neuf").exists()
