"""Les contrôles sur les devoirs, contre les corrigés de ces devoirs."""

import ast
import json
import re
from functools import cache

import numpy as np
import pytest
from problem_keys import check_keys
from project import ROOT
from scipy import stats

from hyperplan import SVM, bounds
from hyperplan_cours.problems import papers
from hyperplan_cours.problems.quizzes import QUIZZES


def solution_cells(number):
    cells = json.loads((ROOT / f"assignments/devoir-{number}.ipynb").read_bytes())["cells"]
    sources = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return [source for source in sources if "BEGIN SOLUTION" in source]


@cache
def master(number):
    names = {"np": np, "bounds": bounds}
    for source in solution_cells(number):
        functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
        exec(compile(ast.Module(functions, []), "corrigé", "exec"), names)
    return names


def typed(number, shown):
    """Exécute l'appel imprimé sur la feuille, ses listes devenues des tableaux."""
    return eval(
        re.sub(r"=(\[.*?\])(?=, [A-Za-z]|\))", r"=np.array(\1, float)", shown.strip("`")),
        master(number),
    )


def trace_coverage(shown, **_):
    return (typed(1, shown),)


def wrong_tail(shown, **_):
    return (typed(1, shown),)


def coverage_curve(limits, r, curve, promised, verdict, **_):
    assert curve[::50] == pytest.approx([master(1)["coverage"](limits, v) for v in r[::50]])
    assert (master(1)["worst_coverage"](limits) >= promised / 100) == (verdict == "Oui")
    return ()


def trace_vote(shown, vote, **_):
    gibbs, majority = typed(2, shown)
    assert majority == vote
    return (gibbs,)


def wrong_divergence(shown, q, p, **_):
    assert typed(2, shown) == pytest.approx(stats.entropy([q, 1 - q], [p, 1 - p]))
    return (typed(2, shown),)


def divergence_curve(N, tied, gap, beta, curve, **_):
    P, risks = np.full(N, 1 / N), 0.1 + gap * (np.arange(N) >= tied)
    found = [bounds.kl_divergence(master(2)["posterior"](risks, P, b), P) for b in beta[::-20]]
    assert found == pytest.approx(curve[::-20], abs=1e-9)
    return (N / np.exp(found[0]),)


def trace_ridge(shown, b, **_):
    a, bias = typed(3, shown)
    assert bias == pytest.approx(b)
    return (a[0],)


def wrong_gram(shown, **_):
    return (typed(3, shown),)


def score_curve(x, y, axis, curve, **_):
    gram, x = master(3)["gram"], x[:, None]
    a, b = master(3)["fit_ridge"](gram(x, x, "rbf", 60), y, 0.01)
    assert gram(axis[:, None], x, "rbf", 60) @ a + b == pytest.approx(curve)
    return (b,)


def trace_bracket(shown, lower, **_):
    low, high = typed(4, shown)
    assert low == pytest.approx(lower)
    return (high,)


def wrong_bias(x, y, a, **_):
    return (master(4)["recover_bias"](np.outer(x, x), y, a),)


def solver_picture(X, y, w, b, inside, scale, **_):
    residuals = master(4)["kkt_residuals"](X, y, w, b, np.ones(3))
    assert (residuals["primal"] > 0) == bool(inside) and residuals["complementarity"] > 0
    assert SVM(C=1e6, kernel="linear", tol=1e-9).fit(X, y).coef_[0] * scale == pytest.approx(
        w, abs=1e-6
    )
    return ()


def trace_descent(shown, x, y, costs, a, b, **_):
    assert typed(5, shown)[3] == pytest.approx(a)
    g, g_b = master(5)["subgradient"](x[:, None], y, np.zeros(1), 0, costs)
    assert -g_b == b
    return -g


def wrong_lower_bound(shown, **_):
    return (typed(5, shown),)


def gap_curves(T, steps, upper, lower, **_):
    assert np.all(lower < upper) and np.all(np.diff(upper) < 0)
    return (round(np.interp(T, steps, upper - lower), 2),)


@pytest.mark.slow
@pytest.mark.parametrize("number", QUIZZES)
def test_a_quiz_takes_ten_minutes_and_agrees_with_the_master(number):
    assert sum(kind.minutes for kind in QUIZZES[number]) == 10
    for kind in QUIZZES[number]:
        check_keys(kind, globals()[kind.recipe.__name__], seeds=30)
        variants = papers.private(kind, "s", 26)
        assert len(variants) == 26 and len({problem.points for problem in variants}) == 1


def test_every_assignment_has_a_quiz_and_no_line_of_its_solution_is_shipped():
    assert len(QUIZZES) == len(list(ROOT.glob("assignments/devoir-*.ipynb")))
    files = (ROOT / "src/hyperplan_cours/problems").rglob("*.py")
    shipped = re.sub(r"\s", "", "".join(path.read_text("utf-8") for path in files))
    blocks = re.findall(
        r"(?s)BEGIN SOLUTION(.*?)### END", "".join(sum(map(solution_cells, QUIZZES), []))
    )
    lines = {re.sub(r"#.*|\s", "", line) for line in "".join(blocks).split("\n")}
    assert len(lines) > 100
    assert not [
        line for line in lines if len(line) > 20 and "import" not in line and line in shipped
    ]
