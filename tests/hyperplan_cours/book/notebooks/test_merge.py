"""La fusion, sur des retouches tirées au hasard des deux côtés, puis sur les cas qui comptent."""

import copy
import itertools
import re

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from nbgrader.utils import compute_checksum
from project import ROOT

from hyperplan_cours.book.notebooks.merge import MARK, is_note, merge
from hyperplan_cours.book.notebooks.origin import KEY, ancestors, checksum, stamp

STUB = "# À vous."


def publish(cells, **metadata):
    notebook = new_notebook(metadata=copy.deepcopy(metadata))
    notebook.cells = copy.deepcopy(cells)
    return stamp(notebook)


def merged(mine, theirs, name="essai.ipynb"):
    mine = copy.deepcopy(mine)
    merge(mine, ancestors(name, mine, theirs), theirs)
    nbformat.validator.validate(mine)
    assert len({cell.id for cell in mine.cells}) == len(mine.cells)
    return mine


def sources(notebook):
    return [cell.source for cell in notebook.cells]


def cell(kind, source, key):
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return nbformat.from_dict(dict(cell_type=kind, source=source, id=key, metadata={}, **extra))


ACTIONS = ("append", "replace", "insert", "stub", "delete", "move", "rename", "copy", "retype")
EDIT = st.tuples(
    st.sampled_from(ACTIONS), st.integers(0, 30), st.integers(0, 30), st.text(max_size=6)
)
EDITS = st.lists(EDIT, max_size=6)


def apply(edits, cells, author, serial):
    """Chaque texte tapé porte une marque unique, comme ``<élève 12>``."""
    for action, first, second, noise in edits:
        number, i, j = next(serial), first % max(len(cells), 1), second % (len(cells) + 1)
        text, key = f"<{author} {number}>{noise}", f"n{number}"
        if action in ("insert", "stub") or not cells:
            kind = "code" if first % 2 else "markdown"
            cells.insert(j, cell(kind, STUB if action == "stub" else text, key))
        elif action == "append":
            cells[i].source += text
        elif action == "replace":
            cells[i].source = text
        elif action == "delete":
            del cells[i]
        elif action == "move":
            cells.insert(j, cells.pop(i))
        elif action == "rename":
            cells[i].id = key
        elif action == "copy":
            cells.insert(j, cell(cells[i].cell_type, cells[i].source, key))
        else:
            kind = "markdown" if cells[i].cell_type == "code" else "code"
            cells[i] = cell(kind, cells[i].source, cells[i].id)


def first_edition():
    texts = [STUB if k % 3 == 2 else f"Le paragraphe numéro {k} du livre" for k in range(9)]
    return [cell("code" if k % 3 else "markdown", t, f"b{k}") for k, t in enumerate(texts)]


@pytest.mark.slow
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(EDITS, EDITS), min_size=1, max_size=3), st.booleans())
def test_nothing_typed_by_a_student_is_lost_and_every_correction_comes_in(weeks, graded):
    metadata = {"hyperplan": {"assignment": "essai"}} if graded else {}
    course, serial = first_edition(), itertools.count()
    mine = publish(course, **metadata)
    for work, corrections in weeks:
        apply(work, mine.cells, "élève", serial)
        typed = [(c.cell_type, c.source) for c in mine.cells if "<élève" in c.source]
        known = {c.source for c in course}
        apply(corrections, course, "cours", serial)
        theirs = publish(course, **metadata)
        mine = merged(mine, theirs)
        kept = [(c.cell_type, c.source) for c in mine.cells if "<élève" in c.source]
        assert sorted(kept) == sorted(typed)
        assert {c.source for c in course} - known <= set(sources(mine))
        assert merged(mine, theirs) == mine


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(EDITS)
def test_a_side_that_changed_nothing_gives_way_to_the_other(edits):
    base, cells = publish(first_edition()), first_edition()
    apply(edits, cells, "quelqu'un", itertools.count())
    assert merged(base, publish(cells)).cells == cells
    mine = copy.deepcopy(base)
    mine.cells = cells
    assert sources(merged(mine, base)) == sources(mine)


def test_where_both_changed_a_cell_both_are_kept_and_marked():
    mine = publish([new_code_cell("C = 1", id="a"), new_code_cell("fin", id="b")])
    mine.cells[0].source = "C = 50"
    theirs = publish([new_code_cell("C = 2", id="a"), new_code_cell("fin", id="b")])
    new, note, own, end = sources(merged(mine, theirs))
    assert (new, own, end) == ("C = 2", "C = 50", "fin") and MARK in note


def test_an_answer_follows_its_exercise_and_outputs_stay_with_unchanged_code():
    def exercise(name):
        return [new_markdown_cell(name, id=name), new_code_cell(STUB, id=f"reponse-{name}")]

    mine = publish([new_code_cell("1 + 1", id="a"), *exercise("un"), *exercise("deux")])
    mine.cells[0].outputs = [new_output("stream", text="2")]
    mine.cells[2].source = "x = 1"
    mine.cells.insert(3, new_code_cell("print(x)"))
    cells = [new_code_cell("1 + 1", id="a"), *exercise("zero"), *exercise("deux"), *exercise("un")]
    result = merged(mine, publish(cells))
    assert sources(result) == ["1 + 1", "zero", STUB, "deux", STUB, "un", "x = 1", "print(x)"]
    assert result.cells[0].outputs[0].text == "2"


def test_an_answer_never_lands_under_the_exercise_that_replaces_its_own():
    mine = publish([new_markdown_cell("Un", id="a"), new_code_cell(STUB, id="reponse-un")])
    mine.cells[1].source = "x = 1"
    theirs = publish([new_markdown_cell("Deux", id="a"), new_code_cell(STUB, id="reponse-deux")])
    _, note, own, stub = sources(merged(mine, theirs))
    assert "retirée" in note and (own, stub) == ("x = 1", STUB)


def test_a_pasted_picture_is_work():
    mine = publish([new_markdown_cell("Dessinez.", id="a")])
    mine.cells[0].attachments = {"a.png": {"image/png": "AAAA"}}
    result = merged(mine, publish([new_markdown_cell("Tracez.", id="a")]))
    assert result.cells[-1].attachments == mine.cells[0].attachments


@pytest.fixture
def handout():
    return nbformat.read(ROOT / "chapters/devoirs/devoir-1.ipynb", 4)


def by_id(notebook):
    return {cell.id: cell for cell in notebook.cells}


def test_our_checksum_is_nbgraders(handout):
    assert [checksum(c) for c in handout.cells] == [compute_checksum(c) for c in handout.cells]


@pytest.mark.parametrize("stamped", [True, False], ids=["du site", "distribué à la main"])
def test_a_handout_keeps_its_answers_and_takes_the_new_salt_stub_and_version(handout, stamped):
    mine = stamp(copy.deepcopy(handout)) if stamped else copy.deepcopy(handout)
    own, new = by_id(mine), by_id(handout)
    own["d1-identifiant"].source = own["d1-identifiant"].source.replace('""', '"A123"', 1)
    own["d1-q1"].source = "def log_tail(k, n, r):\n    return 0"
    new["d1-identifiant"].source = new["d1-identifiant"].source.replace(
        'SALT = ""', 'SALT = "h\\\\1"'
    )
    new["d1-q1"].source += "  # Attention aux ```cas limites```."
    handout.metadata.hyperplan.update(version=9, own=True)
    result = merged(mine, stamp(handout), "devoirs/devoir-1.ipynb")
    cells = by_id(result)
    assert re.findall(r'= (".*")', cells["d1-identifiant"].source) == ['"A123"', '"h\\\\1"']
    assert cells["d1-q1"].source == own["d1-q1"].source
    assert cells["d1-q1"].metadata == new["d1-q1"].metadata
    _, stub = filter(is_note, result.cells)
    assert (
        stub.cell_type == "markdown" and f"````python\n{new['d1-q1'].source}\n````" in stub.source
    )
    assert result.metadata == handout.metadata


def test_the_books_assignment_never_replaces_the_teachers(handout):
    stock = stamp(copy.deepcopy(handout))
    salted = by_id(handout)["d1-identifiant"]
    salted.source = salted.source.replace('SALT = ""', 'SALT = "hiver"')
    salted.metadata.nbgrader.checksum = compute_checksum(salted)
    assert KEY not in handout.metadata and not ancestors("devoirs/devoir-1.ipynb", handout, stock)
    handout.metadata.hyperplan["own"] = True
    assert not ancestors("devoirs/devoir-1.ipynb", stamp(handout), stock)
