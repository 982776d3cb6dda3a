"""Une édition à soi, faite des seuls ``_config.yml`` et ``_toc.yml``."""

import re
import shutil
import subprocess

import nbformat
import pytest
from project import ROOT

from hyperplan_cours.book.build.command import build
from hyperplan_cours.book.edition import read_edition
from hyperplan_cours.book.notebooks.files import student_notebooks
from hyperplan_cours.book.notebooks.plain import Exporter

TITLE = "IFT 603 & <b>50 %</b>"
TOC = """format: jb-book
root: chapters/introduction
parts:
- caption: I. Le risque
  numbered: true
  chapters:
  - file: chapters/04-risque
- caption: Annexes
  chapters:
  - file: chapters/annexe-f-bibliographie
"""


@pytest.fixture
def root(tmp_path):
    for folder in ("chapters", "diapos"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    shutil.copy(ROOT / "README.md", tmp_path)
    config = (ROOT / "_config.yml").read_text("utf-8")
    config = re.sub(r"(?m)^(title|author): .*", rf'\1: "{TITLE}"', config)
    (tmp_path / "_config.yml").write_text(config, "utf-8")
    (tmp_path / "_toc.yml").write_text(TOC, "utf-8")
    return tmp_path


@pytest.mark.slow
def test_site_pdf_notebooks_and_decks_agree(root, require):
    require(shutil.which("latexmk") and shutil.which("pdftotext"), "TeX ou pdftotext manque.")
    build(root, root / "_build", pdf=True)
    site, notebooks = root / "_build/html", student_notebooks(Exporter(root))
    files = {name: nbformat.writes(notebook) for name, notebook in notebooks.items()}
    page, deck = (
        (site / folder / "04-risque.html").read_text("utf-8") for folder in ("chapters", "diapos")
    )
    printed = subprocess.check_output(["pdftotext", root / "_build/livre.pdf", "-"], text=True)
    for text in (page, deck, printed, files["04-risque.ipynb"]):
        assert "Théorème 4.5" in text.replace("\xa0", " ") and "Théorème 1." not in text
    for text in (page, files["04-risque.ipynb"]):
        assert "chapitre 5" in text.replace("\xa0", " ") and "05-borne-test" not in text
    for text in (page, deck):
        assert "IFT 603 &amp; &lt;b&gt;50 %" in text and "<b>50" not in text
    assert TITLE in printed and "(4.1)" in printed and "(1.1)" not in printed
    assert [name for name in files if re.match(r"\d\d-[a-z]", name) and name > "01"] == [
        "04-risque.ipynb"
    ]
    assert [path.name for path in site.glob("diapos/*.html")] == ["04-risque.html"]


def test_the_slide_map_links_only_to_the_chapters_that_are_kept(root):
    source = (root / "chapters/annexe-c-diapositives.md").read_text("utf-8")
    text = Exporter(root).without_dropped(source)
    assert set(re.findall(r"([\w-]+)\.ipynb#", text)) == {"04-risque"}
    assert "| Loi binomiale | chap. 5 |" in text


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("_toc.yml", "04-risque", "04-risques", "Vouliez-vous dire « chapters/04-risque »"),
        ("_toc.yml", "- file: chapters/04", "- chapters/04", "écrivez « - file: chapters/04"),
        ("_toc.yml", "- file: chapters/04", "- fichier: chapters/04", "la clé « fichier »"),
        ("_toc.yml", "  - file: chapters/04-risque\n", "", "« I. Le risque » ne contient plus"),
        ("_toc.yml", "annexe-f-bibliographie", "04-risque", "deux fois"),
        ("_toc.yml", "annexe-f-bibliographie", "05-borne-test", "gardez « chapters/annexe-f"),
        ("_toc.yml", "  numbered", "\tnumbered", "la ligne 5 est mal écrite"),
        ("_config.yml", "\ntitle:", "\ntitre:", "Vouliez-vous dire « title »"),
        ("_config.yml", f'"{TITLE}"', "IFT603 : les SVM", "mettez entre guillemets"),
    ],
)
def test_a_mistake_is_named_in_french(root, file, old, new, cause):
    text = "\n" * (file == "_config.yml") + (root / file).read_text("utf-8")
    (root / file).write_text(text.replace(old, new), "utf-8")
    with pytest.raises(ValueError, match=f"^{file}.*{re.escape(cause)}"):
        read_edition(root)
