"""Ce que tout chapitre doit contenir, et que ni nbval ni la construction ne vérifient."""

import ast
import re
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest
from pybtex.database import parse_file

from hyperplan_cours.book.markup import SHEETS, page_number, shown_code
from hyperplan_cours.book.references import describe
from hyperplan_cours.book.site.terms import key, reduced
from hyperplan_cours.book.sources import notebooks

ROOT = Path(__file__).resolve().parents[1]
CHAPTERS = {path.stem: nbformat.read(path, 4) for path in notebooks(ROOT)}
PROSE = {
    name: "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for name, notebook in CHAPTERS.items()
} | {
    f"{path.stem}-fiche" if path.parent.name == SHEETS else path.stem: path.read_text("utf-8")
    for path in (ROOT / "chapters").rglob("*.md")
}
GLOSSARY = [
    line.strip("| ").split(" | ")
    for line in PROSE["annexe-b-notations"].split("## Lexique")[1].splitlines()
    if line.startswith("| ")
][1:]


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_notebook_was_run_in_order_and_stores_text_only(name):
    """nbval laisse passer, sans rien comparer, un carnet jamais exécuté."""
    cells = [cell for cell in CHAPTERS[name].cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    outputs = [output for cell in cells for output in cell.outputs]
    assert {kind for output in outputs for kind in output.get("data", {})} == {"text/plain"}
    assert "widgets" not in CHAPTERS[name].metadata
    assert not any("nbval" in str(cell.metadata) or "NBVAL" in cell.source for cell in cells)


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_chapter_follows_the_pattern(name):
    text, cells = PROSE[name], CHAPTERS[name].cells
    exercises = re.findall(r"\{exercise\}.*\n:label: (\S+)", text)
    assert len(exercises) >= 4
    assert re.findall(r"\{solution(?:-start)?\} (\S+)", text) == exercises
    assert 2 <= text.count(":::{quiz}") <= 3
    assert "## À retenir" in text and "**Objectifs.**" in text
    assert sum("alt" in cell.metadata for cell in cells) >= 4
    assert any(re.search(r"viz\.(Slider|Lab)\(", cell.source) for cell in cells)
    assert not any('filterwarnings("ignore' in cell.source for cell in cells)


def shown(cell):
    return shown_code(cell.source, cell.metadata.get("tags", []))


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_chapter_opens_on_its_idea(name):
    title, *cells = CHAPTERS[name].cells
    lead = title.source.partition("# ")[2].partition("\n")[2]
    assert 0 < len(re.findall(r"\$.*?\$|\S*\w\S*", lead)) <= 45
    assert "##" not in lead and ":::" not in lead
    opening = cells[: 1 + next(k for k, cell in enumerate(cells) if "alt" in cell.metadata)]
    assert [cell.id for cell in opening if cell.cell_type != "code" or shown(cell)] == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_figure_has_a_label_and_a_caption(name):
    for cell in CHAPTERS[name].cells:
        if "alt" in cell.metadata or "caption" in cell.metadata:
            assert {"alt", "label", "caption"} <= cell.metadata.keys(), cell.id
            assert re.fullmatch(r"(fig|lab)-[a-z\d-]+", cell.metadata.label)
            assert re.search(r"[.?!»]$", cell.metadata.caption), cell.id
            assert not re.search(r"\]\(|\}`", cell.metadata.caption), cell.id


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_pause_ends_a_section_and_an_answer_follows_each_lab(name):
    pauses = re.findall(r"(?s):::\{pause\}.*?\n:::\s*(?:\(\S+\)=\n)?(.{3})", PROSE[name])
    assert pauses in (["## "], ["## "] * 2)
    for cell, after in pairwise(CHAPTERS[name].cells):
        if cell.cell_type == "code" and "viz.Lab(" in cell.source:
            assert after.source.startswith(":::{answer}"), cell.id


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_visible_code_is_the_method(name):
    """Une recette à copier garde ses imports, et une solution, tout son code."""
    in_solution = False
    for cell in CHAPTERS[name].cells:
        if cell.cell_type == "markdown":
            gates = re.findall(r"\{solution-(start|end)\}", cell.source)
            in_solution = gates[-1] == "start" if gates else in_solution
        elif not in_solution:
            assert [line for line in shown(cell).split("\n") if len(line) > 80] == []
            if "show-input" not in cell.metadata.get("tags", []):
                aside = r"(?m)^(?:from \S+ )?import .*|viz\.(?:Lab|Slider)\(|plt\.subplots"
                assert re.findall(aside, shown(cell)) == [], cell.id


def test_formulas_take_only_the_colours_of_the_figures():
    cells = [cell for notebook in CHAPTERS.values() for cell in notebook.cells]
    text = "".join([*PROSE.values(), *(cell.metadata.get("caption", "") for cell in cells)])
    colours = set(re.findall(r"\\(?:text)?color\b[^}]*\}", text))
    assert colours == {rf"\textcolor{{{name}}}" for name in ("blue", "orange", "green", "purple")}


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_hard_exercise_has_a_hint_before_its_solution(name):
    exercises = re.findall(r"\{exercise\}([^\n]*)(.*?)\{solution", PROSE[name], re.DOTALL)
    assert all("★" in title for title, _ in exercises)
    assert [title for title, body in exercises if "★★" in title and "{hint}" not in body] == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_outputs_are_french_sentences_or_tables(name):
    outputs = [output for cell in CHAPTERS[name].cells for output in cell.get("outputs", [])]
    texts = [output.get("text") or output.data["text/plain"] for output in outputs]
    texts = [text for text in texts if not text.startswith(("<Figure", "Curseur", "Laboratoire"))]
    assert len(texts) >= 4
    assert [text for text in texts if re.search(r"\b(True|False)\b|\d\.\d", text)] == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_prose_keeps_no_placeholder_and_no_bare_sous(name):
    assert re.findall(r"@[@A-Z]\w*|\bTODO\b|\\text\{ ?sous ?\}", PROSE[name]) == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_new_term_is_in_the_glossary(name):
    """Il y figure sous son nom français, ou sous son nom anglais."""
    french = {key(row[0]) for row in GLOSSARY}
    english = reduced(" ".join(row[1] for row in GLOSSARY))
    terms = re.findall(r"\*\*([^*\n]+)\*\* \(\*([^*]+)\*", PROSE[name])
    missing = [
        term for term, other in terms if key(term) not in french and reduced(other) not in english
    ]
    assert missing == []


def test_the_glossary_defines_each_term_once():
    assert len({key(row[0]) for row in GLOSSARY}) == len(GLOSSARY) > 60
    for term, english, definition, chapter in GLOSSARY:
        assert re.fullmatch(r"\*[^*]+\*", english), term
        assert len(definition.split()) >= 4 and definition.endswith("."), term
        assert re.fullmatch(r"\[\w+\]\(#[\w-]+\)", chapter), term


def test_a_link_to_a_chapter_gives_its_true_number():
    numbers = {
        label: page_number(name)
        for name, text in PROSE.items()
        for label in re.findall(r"^\((\S+)\)=$", text, re.MULTILINE)
    }
    pattern = r"\[(?:[Cc]hapitres? |[Aa]nnexe )?(\d+|[A-F])\]\(#([\w-]+)\)"
    links = [link for text in PROSE.values() for link in re.findall(pattern, text)]
    assert len(links) > 50
    assert [(n, label) for n, label in links if numbers[label] not in (n, "")] == []


@pytest.mark.parametrize(
    ("chapter", "file", "opening"),
    [
        ("03-algorithmes", "classifiers/perceptron", []),
        ("03-algorithmes", "classifiers/adaboost", []),
        ("06-pac-bayes", "bounds/pac_bayes", []),
        ("07-noyaux", "kernels", []),
        ("07-noyaux", "classifiers/kernel_ridge", []),
        ("09-primal", "svm/primal_qp", ["primal_program"]),
        ("10-dual", "svm/dual_qp", ["dual_program"]),
        ("11-kkt", "svm/kkt", []),
        ("13-charniere", "svm/subgradient", ["objective", "subgradient", "descend"]),
        ("14-regression", "svm/regression", []),
        ("15-smo", "svm/smo/pairs", ["steps", "second_order", "take_step"]),
        ("17-minimiser-borne", "pbgd/descent", []),
        ("20-plusieurs-classes", "svm/one_vs_one", []),
        ("20-plusieurs-classes", "svm/weights", []),
        ("21-probabilites", "classifiers/kernel_logistic", []),
        ("21-probabilites", "svm/platt", []),
    ],
)
def test_a_chapter_and_its_source_file_point_to_each_other(chapter, file, opening):
    """``opening`` : les fonctions que le chapitre dit de chercher en tête du fichier."""
    module = ast.parse((ROOT / "src/hyperplan" / f"{file}.py").read_text("utf-8"))
    assert f"[{file}.py](#source-{file.replace('/', '-')})" in PROSE[chapter]
    assert re.search(rf"chapitres? (\d+ et )?{page_number(chapter)}\b", ast.get_docstring(module))
    first = [node.name for node in module.body if isinstance(node, ast.FunctionDef)][:3]
    assert all(name in first and f"`{name}`" in PROSE[chapter] for name in opening)


def test_an_undated_reference_leaves_its_full_stop_to_the_notice():
    entry = parse_file(ROOT / "chapters/references.bib").entries["jodoin603"]
    assert describe(entry)[2].endswith(", s. d")


def test_the_slide_table_accounts_for_all_58_slides():
    table = PROSE["annexe-c-diapositives"].split("## Machines à vecteurs de support")[1]
    ranges = re.findall(r"^\| (\d+)(?: à (\d+))? \|", table.split("\n### ")[0], re.MULTILINE)
    slides = [n for first, last in ranges for n in range(int(first), int(last or first) + 1)]
    assert slides == list(range(1, 59))


@pytest.mark.parametrize(
    "module", ["", ".bounds", ".classifiers", ".datasets", ".pbgd", ".svm", ".viz"]
)
def test_the_reference_covers_every_public_name(module):
    package = import_module(f"hyperplan{module}")
    public = {name for name in package.__all__ if callable(getattr(package, name))}
    assert public <= set(re.findall(r"auto\w+:: (\w+)", PROSE["annexe-e-bibliotheque"]))
