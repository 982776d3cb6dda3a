"""Les carnets que reçoit un étudiant."""

import re
from collections import Counter

import nbformat
import pytest
from project import ROOT

from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.notebooks.welcome import WELCOME
from hyperplan_cours.book.sources import notebooks
from hyperplan_cours.cli import main

MYST = (
    r":::|\{(prf:|cite|eq\}|ref\}|numref|download|doc\})|"
    r"\]\(#|^\(\S+\)=$|^:\w+: |\$\$ \(|- \[[ x]\]"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("étudiant") / "mes carnets d'été"
    assert main(["carnets", str(path)]) == 0
    return path


@pytest.mark.parametrize("source", notebooks(ROOT), ids=lambda path: path.stem)
def test_no_raw_markup_and_every_solution_is_folded(folder, source):
    notebook, original = nbformat.read(folder / source.name, 4), nbformat.read(source, 4)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert re.findall(MYST, text, re.MULTILINE) == []
    assert text.count("<b>Solution</b>") == text.count("> **Exercice ") >= 4
    work_cells = [cell for cell in notebook.cells if re.match(r"\W+À vous", cell.source)]
    assert len(work_cells) == text.count("> **Exercice ")
    assert text.count("<details>") == text.count("</details>")
    assert all((folder / name).exists() for name in re.findall(r"\]\((\S+\.ipynb)\)", text))
    runnable = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    in_exercises = False
    for cell in original.cells:
        in_exercises |= "{solution-start}" in cell.source
        if cell.cell_type == "code":
            assert cell.source in (text if in_exercises else runnable)


def test_handouts_come_without_markup(folder):
    assert len(list(folder.glob("devoirs/devoir-*.ipynb"))) == 5


def test_pages_without_code_open_as_notebooks_and_the_welcome_links_everything(folder):
    for name in ("devoirs/projet", "annexe-b-notations"):
        text = "\n".join(cell.source for cell in nbformat.read(folder / f"{name}.ipynb", 4).cells)
        assert len(text) > 1000 and not re.search(MYST, text, re.MULTILINE)
    contents = nbformat.read(folder / WELCOME, 4).cells[-1].source
    others = {path.relative_to(folder).as_posix() for path in folder.rglob("*.ipynb")} - {WELCOME}
    assert set(re.findall(r"\]\((\S+)\)", contents)) == others
    assert "[5. La borne sur l'ensemble test]" in contents


def test_every_link_has_a_text_and_leads_to_a_file_and_a_cell(folder):
    pages = {path: nbformat.read(path, 4).cells for path in folder.rglob("*.ipynb")}
    kinds = Counter()
    for path, cells in pages.items():
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        for words, address in re.findall(r"\[([^][$]*)\]\(((?!https?:)[^)]*)\)", text):
            name, _, key = address.partition("#cell-id=")
            target = (path.parent / name).resolve()
            assert words and target.is_file(), (path.name, words, address)
            kinds[target.suffix, bool(key)] += 1
            if key:
                (found,) = (cell.source for cell in pages[target] if cell.id == key)
                if number := re.fullmatch(r"(?:théorème |lemme |exercice |\()(\w+\.\d+)\)?", words):
                    assert re.search(rf"(\*\*\w+ |tag{{){number[1]}\b", found), (path.name, words)
    assert kinds[".ipynb", True] > 250 and kinds[".py", False] > 20
    quoted = sum(path.read_text("utf-8").count("](#source-") for path in notebooks(ROOT))
    assert kinds[".py", False] == quoted


def test_references_citations_and_formulas_are_translated():
    source = (
        ":::{admonition} Gare\n:class: tip\nLe {prf:ref}`thm-borne-test` {cite:p}`clopper1934`, "
        "au [chapitre 5](#chap-borne-test) :\n\n$$\na\n= b\n$$\n:::"
    )
    assert re.sub(r"#cell-id=[\w-]+", "#", Exporter(ROOT).markdown(source)).split("\n> \n") == [
        "> **Gare**",
        "> Le [théorème 5.4](05-borne-test.ipynb#) (Clopper et Pearson, 1934), "
        "au [chapitre 5](05-borne-test.ipynb) :",
        "> $$a = b$$",
    ]


def test_a_notebook_that_travels_alone_links_to_the_site():
    exporter = Exporter(ROOT, links=False, site="https://cours.example/")
    text = exporter.markdown("{prf:ref}`thm-borne-test`, [le code](#source-risk)")
    assert re.findall(r"\(https://cours.example/(.*?)\)", text) == [
        "chapters/05-borne-test.html#thm-borne-test",
        "source/risk.html",
    ]
