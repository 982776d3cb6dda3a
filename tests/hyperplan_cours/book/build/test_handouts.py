"""Les devoirs d'une édition. ``tests/test_term.py`` les suit jusque chez l'étudiant."""

import shutil

import nbformat
import pytest
from project import ROOT
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from hyperplan_cours.book.build import handouts, typesetting
from hyperplan_cours.book.build.handouts import refuse_masters, replace_handouts


@pytest.fixture
def root(tmp_path):
    shutil.copytree(ROOT / "chapters/devoirs", tmp_path / "livre/chapters/devoirs")
    return tmp_path / "livre"


def published(root):
    page = (root / "chapters/devoirs/index.md").read_text("utf-8")
    rows = [line for line in page.split("\n") if "{download}" in line]
    return sorted(path.stem for path in root.glob("chapters/devoirs/*.ipynb")), rows, page


def test_only_the_teachers_handouts_are_listed(root, tmp_path, monkeypatch):
    _, stock, _ = published(root)
    own = nbformat.read(ROOT / "chapters/devoirs/devoir-2.ipynb", 4)
    own.cells[0].source = "# TP 1 | `a < b`"
    nbformat.write(own, tmp_path / "tp1.ipynb")
    drawn = [ROOT / "chapters/devoirs/devoir-3.ipynb", tmp_path / "tp1.ipynb"]
    monkeypatch.setattr(handouts, "_draw", lambda *_: drawn)
    replace_handouts(root, tmp_path, tmp_path)
    names, (same, new), _ = published(root)
    assert names == ["devoir-3", "projet-depart", "tp1"] and same == stock[2]
    assert new.split() == "| {download}`TP 1 a b <tp1.ipynb>` | | | |".split()  # noqa: SIM905
    refuse_masters(root)


def test_an_empty_folder_publishes_none_and_a_missing_one_is_named(root, tmp_path):
    with pytest.raises(ValueError, match="absent.*introuvable"):
        replace_handouts(root, tmp_path / "absent", tmp_path)
    assert replace_handouts(root, tmp_path, tmp_path) == []
    names, rows, page = published(root)
    assert names == ["projet-depart"] and rows == [] and "Aucun énoncé" in page


@pytest.mark.parametrize("markers", ["BEGIN ", ""], ids=["avec balises", "sans"])
def test_a_master_left_among_the_chapters_stops_the_build(root, markers):
    master = (ROOT / "assignments/devoir-1.ipynb").read_text("utf-8").replace("BEGIN ", markers)
    (root / "chapters/prive").mkdir()
    (root / "chapters/prive/ancien.ipynb.bak").write_text(master, "utf-8")
    with pytest.raises(ValueError, match="ancien.ipynb.bak » est un corrigé"):
        refuse_masters(root)


@pytest.mark.parametrize("name", ["devoir-1.ipynb", "essai.ipynb"])
def test_a_handout_that_the_teacher_solved_stops_the_build(root, name):
    tried = nbformat.read(root / "chapters/devoirs/devoir-1.ipynb", 4)
    next(cell for cell in tried.cells if cell.id == "d1-q1").source = "def f():\n    return 1"
    nbformat.write(tried, root / "chapters/devoirs" / name)
    with pytest.raises(ValueError, match=f"{name} » est un corrigé"):
        refuse_masters(root)


@pytest.mark.slow
def test_handouts_are_still_served_when_no_page_changed(tmp_path):
    sources, site, doctrees = (tmp_path / name for name in ("sources", "html", "doctrees"))
    (sources / "chapters").mkdir(parents=True)
    (sources / "chapters/devoirs.rst").write_text("Devoirs\n=======\n\n:download:`tp.txt`\n")
    (sources / "chapters/tp.txt").write_text("Un énoncé")
    for _ in range(2):
        settings = {"root_doc": "chapters/devoirs"}
        with docutils_namespace():
            Sphinx(sources, None, site, doctrees, "html", settings, status=None).build()
        assert [path.name for path in site.glob("_downloads/*/*")] == ["tp.txt"]
        saved = (doctrees / "environment.pickle").replace(doctrees / "reussite.pickle")
        saved.touch()
        typesetting._rewind(saved, site)
