"""Un dossier d'étudiant d'une publication à l'autre, à partir d'un dossier de la version 0.2."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.sign import NotebookNotary
from project import ROOT

from hyperplan_cours.assignments.master import load_master
from hyperplan_cours.book.notebooks import folder as folders
from hyperplan_cours.book.notebooks import launcher
from hyperplan_cours.book.notebooks.files import FOOTER
from hyperplan_cours.book.notebooks.merge import is_note
from hyperplan_cours.book.notebooks.origin import fingerprint
from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.notebooks.welcome import WELCOME
from hyperplan_cours.cli import main
from hyperplan_cours.marking.intake.submission import read_copy

RELEASE = ROOT / "tests/releases/0390fcd"
CHAPTER, HANDOUT = "05-borne-test.ipynb", "devoirs/devoir-1.ipynb"


@pytest.fixture
def root(tmp_path, monkeypatch):
    """L'édition enregistrée avec la version 0.2, sur les chapitres d'aujourd'hui."""
    root = shutil.copytree(RELEASE / "edition", tmp_path / "livre")
    shutil.copytree(ROOT / "chapters", root / "chapters")
    monkeypatch.setattr(folders, "book_root", lambda: root)
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    monkeypatch.delenv("HYPERPLAN_SITE", raising=False)
    return root


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(RELEASE / "folder.zip", tmp_path / "mes carnets")
    return tmp_path / "mes carnets"


@pytest.fixture
def update(root, folder, capsys):
    def run(status=0):
        capsys.readouterr()
        assert main(["carnets", str(folder)]) == status
        return "".join(capsys.readouterr())

    return run


def cells(path):
    return nbformat.read(path, 4).cells


def text(path):
    return "\n".join(cell.source for cell in cells(path))


def replace(path, old, new):
    content = path.read_text("utf-8")
    assert old in content
    path.write_text(content.replace(old, new, 1), "utf-8")


def snapshot(folder):
    names = (path for path in folder.rglob("*.*") if path.is_file() and path.name != ".verrou")
    return {path: path.read_bytes() for path in names if "sauvegardes" not in path.parts}


def correct(root, words="Voici qui est corrigé."):
    chapter = nbformat.read(root / "chapters" / CHAPTER, 4)
    chapter.cells[0].source += f"\n\n{words}"
    nbformat.write(chapter, root / "chapters" / CHAPTER)


def test_a_released_folder_becomes_todays_plus_the_work(root, folder, update, tmp_path):
    before = {name: (folder / name).read_bytes() for name in (CHAPTER, HANDOUT)}
    work = {
        name: [c.source for c in cells(folder / name) if "TRAVAIL" in c.source] for name in before
    }
    correct(root)
    assert CHAPTER in update() and "Voici qui est corrigé." in text(folder / CHAPTER)
    (backup,) = folder.glob("sauvegardes/*")
    assert {name: (backup / name).read_bytes() for name in before} == before
    main(["carnets", str(tmp_path / "neuf")])
    for name in before:
        mine, fresh = (
            cells(folder / name),
            {c.id: c.source for c in cells(tmp_path / "neuf" / name)},
        )
        assert [c.source for c in mine if "TRAVAIL" in c.source] == work[name]
        assert [c.id for c in mine if c.id in fresh] == list(fresh)
        assert all(
            c.source == fresh[c.id] for c in mine if "TRAVAIL" not in c.source and not is_note(c)
        )
    answers = [c.source[-1] for c in cells(folder / CHAPTER) if c.id.startswith("reponse-ex-")]
    assert answers[:5] == list("12345")
    assert not any(map(is_note, cells(folder / WELCOME)))
    assert "hyperplan demarrer" not in text(folder / WELCOME)
    state = snapshot(folder)
    assert ".ipynb" not in update() and snapshot(folder) == state


def test_a_merged_handout_is_marked_as_the_current_version(root, folder, update):
    master = load_master(ROOT / "assignments/devoir-1.ipynb")
    replace(root / "chapters" / HANDOUT, "Renvoie ln F", "Calcule ln F")
    replace(folder / HANDOUT, '"version": 2', '"version": 1')
    assert "Vous aviez modifié" in update()
    copy = read_copy("devoir-1.ipynb", (folder / HANDOUT).read_bytes(), [master])
    assert copy.notes == [] and copy.personal.identifier == "travail"
    assert [step.key or step.question for step in copy.steps if step.is_own] == ["d1-q1"]


def test_released_answers_find_their_exercise_when_its_starting_point_changed(
    folder, update, monkeypatch
):
    cells_of = Exporter._cells

    def with_new_stubs(exporter, chapter):
        for cell in cells_of(exporter, chapter):
            cell.source = "def f(): ..." if cell.id.startswith("reponse-ex-") else cell.source
            yield cell

    monkeypatch.setattr(Exporter, "_cells", with_new_stubs)
    update()
    answers = [c.source[-1] for c in cells(folder / CHAPTER) if c.id.startswith("reponse-ex-")]
    assert answers[:5] == list("12345") and "retirée du cours" not in text(folder / CHAPTER)


def test_outputs_that_jupyterlab_trusted_stay_trusted(folder, update):
    chapter = nbformat.read(folder / CHAPTER, 4)
    chapter.cells[3].outputs = [nbformat.v4.new_output("display_data", {"text/html": "<b>1</b>"})]
    nbformat.write(chapter, folder / CHAPTER)
    NotebookNotary().sign(chapter)
    assert CHAPTER in update()
    assert NotebookNotary().check_signature(nbformat.read(folder / CHAPTER, 4))


def test_errata_that_a_notebook_cannot_show_are_named(root, update):
    (root / "errata.md").write_text("Voir {doc}`demarrer`.")
    assert "errata.md" in update(1)


def test_students_are_told_once_in_the_terminal_and_for_good_in_the_welcome(
    root, folder, update, monkeypatch
):
    monkeypatch.setenv("HYPERPLAN_SITE", "http://127.0.0.1/cours")
    update()
    correct(root)
    errata = "<!-- pour moi -->\n- Au [chapitre 5](#chap-borne-test), lisez « au plus »."
    (root / "errata.md").write_text(errata, "utf-8-sig")
    told = update()
    assert f"Corrigé : {CHAPTER}." in told and "- Au chapitre 5, lisez « au plus »." in told
    assert "au plus" not in update()
    page = text(folder / WELCOME)
    assert f"Corrigé : [05-borne-test]({CHAPTER})." in page and "pour moi" not in page + told
    assert f"Au [chapitre 5]({CHAPTER}), lisez" in page
    assert launcher.line("http://127.0.0.1/cours/") in page


def test_at_a_keyboard_the_update_waits_for_the_tab_to_close(folder, update, monkeypatch):
    shown, before = {folder / CHAPTER}, (folder / CHAPTER).read_bytes()

    def close_the_tab(_prompt):
        assert (folder / CHAPTER).read_bytes() == before
        shown.clear()

    monkeypatch.setattr(folders, "open_notebooks", lambda _: set(shown))
    monkeypatch.setattr("sys.stdin", SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("builtins.input", close_the_tab)
    assert f"pas encore mis à jour : {CHAPTER}" in update()
    assert (folder / CHAPTER).read_bytes() != before


def test_an_old_state_saved_over_the_update_is_merged_again(root, folder, update):
    update()
    stale = (folder / CHAPTER).read_text("utf-8")
    correct(root)
    update()
    (folder / CHAPTER).write_text(stale.replace("un essai", "un essai, la suite"), "utf-8")
    update()
    assert "Voici qui est corrigé." in text(folder / CHAPTER) and "la suite" in text(
        folder / CHAPTER
    )


@pytest.mark.parametrize("failing", [2, -1], ids=["un brouillon", "une sauvegarde"])
def test_an_interrupted_update_leaves_the_previous_state(folder, update, monkeypatch, failing):
    state, write, calls = snapshot(folder), folders._write, []

    def interrupted(path, content):
        calls.append(path)
        write(path, content[:100])
        if len(calls) == failing or "sauvegardes" in path.parts:
            raise KeyboardInterrupt

    monkeypatch.setattr(folders, "_write", interrupted)
    update(130)
    assert snapshot(folder) == state


def test_a_save_during_the_update_is_not_overwritten(folder, update, monkeypatch):
    apply = folders.Plan.apply

    def late(plan):
        replace(folder / CHAPTER, "un essai", "un dernier mot")
        apply(plan)

    monkeypatch.setattr(folders.Plan, "apply", late)
    assert "relancez" in update(1) and "un dernier mot" in text(folder / CHAPTER)


@pytest.mark.parametrize(
    "content", ["mon travail", "[]", '{"cells": [3]}', nbformat.writes(nbformat.v4.new_notebook())]
)
def test_a_file_that_is_not_ours_is_left_alone_and_named(folder, update, content):
    (folder / CHAPTER).write_text(content)
    assert f"{CHAPTER} " in update() and (folder / CHAPTER).read_text() == content


def test_a_withdrawn_handout_leaves_only_if_it_is_blank(root, folder, update):
    shutil.copy(folder / "devoirs/devoir-2.ipynb", folder / "devoirs/ma copie.ipynb")
    for path in root.glob("chapters/devoirs/devoir-*"):
        path.unlink()
    assert "Retiré du cours : devoirs/devoir-2.ipynb." in update()
    left = {path.stem for path in folder.glob("devoirs/*")}
    assert left == {"devoir-1", "ma copie", "projet-depart"}
    assert len(list(folder.glob("sauvegardes/*/devoirs/devoir-2.ipynb"))) == 1


def test_a_handout_under_another_name_is_said_to_miss_a_correction(root, folder, update):
    update()
    double = (folder / HANDOUT).rename(folder / "devoirs/devoir-1-Ana.ipynb")
    before = double.read_bytes()
    assert "Ana" not in update()
    replace(root / "chapters" / HANDOUT, "Renvoie ln F", "Calcule ln F")
    for told in (update(), text(folder / WELCOME)):
        assert "devoirs/devoir-1-Ana.ipynb n'a pas les dernières corrections" in told
    assert double.read_bytes() == before
    double.replace(folder / HANDOUT)
    assert HANDOUT in update()
    assert "Calcule ln F" in text(folder / HANDOUT) and "TRAVAIL" in text(folder / HANDOUT)


def test_a_listing_follows_the_library_unless_the_student_wrote_in_it(folder, update, monkeypatch):
    def library(version):
        files = {f"code-source/{name}.py": listing(version) for name in "ab"}
        monkeypatch.setattr(folders, "listings", lambda _: files)
        return update()

    def listing(body):
        return f"{body}{FOOTER}{fingerprint(body)}\n"

    library("x = 1")
    replace(folder / "code-source/b.py", "x = 1", "x = 1  # ma note")
    assert "code-source/b.py a été modifié" in library("x = 2")
    assert Path(folder, "code-source/a.py").read_text("utf-8").startswith("x = 2")
    assert "ma note" in Path(folder, "code-source/b.py").read_text("utf-8")
