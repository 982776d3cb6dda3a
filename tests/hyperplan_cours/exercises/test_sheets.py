"""Toutes les fiches du livre, quoi que l'on y ajoute ; puis les fautes d'un auteur."""

import itertools
import json
from fractions import Fraction

import numpy as np
import pytest
from project import ROOT
from scipy.special import rel_entr
from scipy.stats import binom

from hyperplan import bounds
from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.sources import notebooks
from hyperplan_cours.exercises import check, proofs, values
from hyperplan_cours.exercises.audit import audit
from hyperplan_cours.exercises.chapter import Chapter
from hyperplan_cours.exercises.notebook import find, judge
from hyperplan_cours.exercises.recording import record
from hyperplan_cours.exercises.sheet import (
    CODE,
    FLAW,
    GRID,
    ORDER,
    VALUE,
    read_sheet,
    sheet_of,
    task_of,
)

CHAPTERS = [path for path in notebooks(ROOT) if sheet_of(path).exists()]
each_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def exporter():
    return Exporter(ROOT)


@each_chapter
def test_each_solution_passes_and_each_mistake_is_named(path):
    chapter, activities = Chapter(path), read_sheet(path)
    assert [fault for activity in activities for fault in audit(activity, chapter)] == []
    assert {activity.exercise for activity in activities} - {""} == set(chapter.exercises)


def test_every_sheet_has_a_chapter_and_every_identifier_is_unique():
    assert set((ROOT / "chapters/exercices").glob("*.md")) == set(map(sheet_of, CHAPTERS))
    names = [activity.id for path in CHAPTERS for activity in read_sheet(path)]
    assert len(names) == len(set(names))


def test_no_exercise_of_the_book_leaves_its_reader_alone():
    written = sum(
        path.read_text("utf-8").count("{exercise}")
        for path in (ROOT / "chapters").iterdir()
        if path.suffix in (".ipynb", ".md")
    )
    asked = {name for path in notebooks(ROOT) for name in Chapter(path).exercises}
    assert len(asked) == written
    assert {activity.exercise for path in CHAPTERS for activity in read_sheet(path)} >= asked


def test_the_book_has_its_functions_to_write_and_its_proofs_to_build():
    found = [(path.stem[:2], activity.kind) for path in CHAPTERS for activity in read_sheet(path)]
    coded = [chapter for chapter, kind in found if kind == CODE]
    assert {f"{number:02}" for number in range(3, 16)} <= set(coded)
    assert len(coded) >= 30
    assert sum(kind in (ORDER, FLAW) for _, kind in found) >= 16


@each_chapter
def test_an_untouched_notebook_runs_and_says_that_nothing_is_answered(path, exporter, capsys):
    cells, names = exporter.notebook(path).cells, {"__name__": "__main__"}
    assert len({cell.id for cell in cells}) == len(cells)
    for cell in (cell for cell in cells if cell.id.startswith("reponse-a-")):
        exec(cell.source, names)
    asked = [activity for activity in read_sheet(path) if activity.kind != GRID]
    assert capsys.readouterr().out.count("pas encore répondu") == len(asked)


@pytest.mark.parametrize(
    ("name", "answer", "said"),
    [
        ("ex-pac-apriori/borne", 0.1278, "✓"),
        ("ex-pac-apriori/borne", 0.1299, "oublient l'a priori"),
        ("ex-pac-apriori/borne", 0.128, "pas loin"),
        ("ex-pac-apriori/borne", 12.78, "pourcentage"),
        ("ex-pac-apriori/borne", "0,1278", "en Python"),
        ("ex-pac-region/divergences", [np.log(4), np.inf], "✓"),
        ("ex-pac-region/divergences", [1.39, np.inf], "✓"),
        ("ex-pac-region/divergences", np.log(4), "Il faut 2"),
        ("ex-test-trois/taille", 2994, "vers le bas"),
        ("ex-kkt-deviner/primal", (np.ones(2), -1), "✓"),
        ("ex-kkt-seuil/facteurs", [Fraction(1, 10), 1, 1e-2], "✓"),
        ("queue-binomiale", binom.cdf, "✓"),
        ("borne-test", bounds.binomial_tail_bound, "✓"),
        ("divergence-kl", lambda Q, P: rel_entr(Q, P).sum(), "✓"),
        ("queue-binomiale", 0.3, "sans parenthèses"),
        ("preuve-kkt", "A A", "sans en répéter"),
        ("disparue", 1, "inconnue"),
    ],
)
def test_the_notebook_line(name, answer, said, capsys):
    check(name, answer)
    assert said in capsys.readouterr().out


def test_a_mistake_written_another_way_is_named_on_request(capsys):
    check("queue-binomiale", lambda k, n, r: binom.cdf(k - 1, n, r))
    shown = capsys.readouterr().out
    assert all(word in shown for word in ("k = 1", "Attendu", "Obtenu")) and "oublié" not in shown
    check.explain()
    assert "dernier terme oublié" in capsys.readouterr().out


def test_exactly_the_valid_orders_are_accepted():
    """Dans la preuve d'Occam, la borne de l'union a trois places possibles."""
    activity = find("preuve-occam")
    letters = [proofs.letter(rank) for rank in proofs.solution(activity)]
    orders = itertools.permutations(letters)
    assert sum(judge(activity, " ".join(order)).passed for order in orders) == 3


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def binomial_tail(k, n, r)\n    pass", "ligne 1"),
        ("import scipy_absent", "seuls Python et NumPy"),
        ("x = 1", "doit définir binomial_tail"),
        ("x = 1\nx / 0", "ligne 2"),
        ("def binomial_tail(k, n, r):\n    return q", "ligne 2 : return q"),
    ],
)
def test_a_program_that_does_not_run_is_told_why(source, said):
    assert said in task_of(find("queue-binomiale")).run(source).text


def write_chapter(folder, sheet, code="area = 3 * 4"):
    texts = ["# Titre\n\n:::{exercise} A\n:label: ex-a\n:::\n\n:::{solution-start} ex-a\n:::"]
    cells = [{"cell_type": "markdown", "source": text} for text in [*texts, ":::{solution-end}"]]
    cells.insert(1, {"cell_type": "code", "source": code, "outputs": [], "metadata": {}})
    (path := folder / "01-a.ipynb").write_text(json.dumps({"cells": cells}), "utf-8")
    sheet_of(path).parent.mkdir(exist_ok=True)
    sheet_of(path).write_text(sheet, "utf-8")
    return path


def faults(path, recording=True):
    try:
        chapter, activities = Chapter(path), read_sheet(path)
        if recording and activities[0].kind == VALUE:
            record(activities, chapter)
    except ValueError as error:
        return str(error)
    return "".join(audit(activities[0], chapter))


VALUE_SHEET = "## valeur ex-a/x\n:voir: Titre\n\nCombien ?\n\n```python\n{}\n```\n\n- `{}` : Non.\n"
ORDER_SHEET = "## ordre p : P\n:voir: Titre\n\nMontrez.\n\n- [a] A\n- [{}] B\n- [!] C{}\n"
CODE_SHEET = (
    '## code f : F\n:voir: Titre\n\nÉcrivez.\n\n```python\ndef f(x):\n    """Le double."""\n'
    "    return 2 * x\n```\n\n```python\ncases = lambda draw: [(2,)]\n```\n\n- {} : nom. Non.\n"
)


@pytest.mark.parametrize(
    ("sheet", "said"),
    [
        (VALUE_SHEET.format("12", "3 + 4"), "ne se recopie pas"),
        (VALUE_SHEET.format("1 / 3", "0.333"), "trop près"),
        (VALUE_SHEET.format("1 / 3", "1").replace("ex-a", "ex-b"), "pas d'exercice résolu"),
        (VALUE_SHEET.format("1 / 3", "1").replace("Titre", "thm-x"), "ni le titre"),
        (VALUE_SHEET.format("1 / 3", "1").replace("valeur", "nombre"), "Les genres"),
        (VALUE_SHEET.format("1 / 3", "1").replace(" : Non", " Non"), "pas la forme"),
        (ORDER_SHEET.format("b", "\n\n  Non."), "ne sert à aucune"),
        (ORDER_SHEET.format("b < c", "\n\n  Non."), "déjà vus"),
        (ORDER_SHEET.format("b < a", ""), "son explication"),
        (CODE_SHEET.format("`2 * x` → `x * x`"), "réussit tous les cas"),
        (CODE_SHEET.format("`3` → `4`"), "figure 0 fois"),
    ],
)
def test_a_faulty_sheet_is_refused_with_its_cause(tmp_path, sheet, said):
    assert said in faults(write_chapter(tmp_path, sheet))


def test_a_value_follows_its_solution(tmp_path):
    sheet = VALUE_SHEET.format("area", "area / 2")
    assert faults(write_chapter(tmp_path, sheet)) == ""
    path = write_chapter(tmp_path, sheet, code="area = 3 * 5")
    assert "à recalculer" in faults(path, recording=False)
    assert faults(path) == ""
    assert [judge(read_sheet(path)[0], value).passed for value in (12, 15)] == [False, True]


def test_a_large_answer_is_written_without_an_exponent(tmp_path):
    (activity,) = read_sheet(write_chapter(tmp_path, VALUE_SHEET.format("area", "area / 2")))
    assert values.written([14003.5071, 1 / 3], activity) == "(14004 ; 0,3333)"
