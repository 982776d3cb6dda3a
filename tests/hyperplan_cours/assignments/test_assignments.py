"""Les cinq devoirs notent juste, et leurs énoncés arrêtent ce qui perdrait des points.

Presque tout s'exécute dans ce processus ; une seule petite classe passe par ``hyperplan noter``.
"""

import html
import io
import pickle
import re
from fractions import Fraction
from functools import cache, partial

import matplotlib.pyplot as plt
import numpy as np
import pytest
from marking_helpers import (
    HANDOUTS,
    HERE,
    MASTERS,
    filled,
    functions,
    hand_in,
    load,
    mark,
    rows_of,
)
from scipy.special import softmax
from scipy.stats import entropy
from sklearn.svm import SVC

from hyperplan import bounds
from hyperplan_cours.assignments.master import load_master
from hyperplan_cours.assignments.rehearsal import RUN, Stage
from hyperplan_cours.checks import CheckFailed, slips
from hyperplan_cours.checks.diagnoses import RELATIONS
from hyperplan_cours.marking.execution import Limits, run_copies
from hyperplan_cours.marking.gradebook.marks import make_report
from hyperplan_cours.marking.intake.submission import align
from hyperplan_cours.personal import Personal

pytestmark = pytest.mark.slow  # le premier test venu importe et exécute un corrigé
each_assignment = pytest.mark.parametrize("number", range(1, 6))
GENERAL = {name for name, *_ in RELATIONS}  # ces constats sont vrais de plusieurs erreurs
WITH_SVC = "from sklearn.svm import SVC\n"
# Des réponses exactes, mais déléguées : par appel, alias, import tardif ou fonction compilée.
DELEGATED = {
    "d1-q1": "from scipy.stats import binom\nlog_tail = binom.logcdf",
    "d1-q2": "from scipy.special import bdtri as inverse\n"
    "def upper_bound(k, n, delta):\n    return 1 if k == n else inverse(k, n, delta)",
    "d2-q1": "import scipy.special\n"
    "def kl_divergence(Q, P):\n    return scipy.special.rel_entr(Q, P).sum()",
    "d2-q2": "def vote_risks(votes, y, Q):\n    from hyperplan.risk import gibbs_risk\n"
    "    return gibbs_risk(votes, y, Q), np.mean((votes @ Q > 0) != (y > 0))",
    "d2-q3": "kl_inverse = np.vectorize(bounds.kl_inverse)",
    "d2-q6": "def certify_vote(votes, y, P, betas, delta):\n"
    "    r = (votes != y[:, None]).mean(0)\n    Qs = [posterior(r, P, beta) for beta in betas]\n"
    "    B = [bounds.seeger_bound(Q @ r, len(y), kl_divergence(Q, P), delta) for Q in Qs]\n"
    "    return Qs[np.argmin(B)], min(B), min(1, 2 * min(B))",
    "d3-q1": "from hyperplan.kernels import Kernel\n"
    "def gram(A, B, kernel, *rest, **named):\n    return Kernel(kernel, *rest, **named)(A, B)",
    "d3-q4": "from sklearn.kernel_ridge import KernelRidge\ndef fit_ridge(K, y, lam):\n"
    "    model = KernelRidge(lam, kernel='precomputed').fit(K, np.c_[y, y * y])\n"
    "    u, v = model.dual_coef_.T\n    return u - v * u.sum() / v.sum(), u.sum() / v.sum()",
    "d3-q5": "from sklearn.model_selection import KFold\ndef make_folds(m, n_folds, seed):\n"
    "    folds, cut = np.zeros(m, int), KFold(n_folds, shuffle=True, random_state=seed)\n"
    "    for j, (_, rows) in enumerate(cut.split(folds)):\n        folds[rows] = j\n"
    "    return folds",
    "d4-q2": WITH_SVC + "def solve_primal(X, y):\n    h = SVC(kernel='linear', C=1e3).fit(X, y)\n"
    "    return (h.coef_[0], h.intercept_[0]) if h.score(X, y) == 1 else None",
    "d4-q3": "from hyperplan import SVM\ndef solve_dual(K, y):\n"
    "    return SVM(C=1e6, kernel='precomputed', solver='dual_qp').fit(K, y).alpha_",
    "d5-q3": WITH_SVC + "def recover_bias(X, y, a, costs):\n"
    "    return SVC(kernel='linear', tol=1e-9).fit(X, y, costs).intercept_[0]",
}


@pytest.fixture(autouse=True)
def without_the_search_for_slips(monkeypatch):
    monkeypatch.setattr(slips, "SECONDS", 0)  # elle prendrait des secondes à chaque réponse fausse


@cache
def master(number):
    return load_master(MASTERS / f"devoir-{number}.ipynb")


@cache
def played(number):
    """Le corrigé exécuté, et ses questions de code."""
    stage = Stage()
    return stage, list(stage.play(master(number)))


def question_of(key):
    return next(question for question in master(int(key[1])).questions if question.key == key)


def earned(key, source):
    stage = played(int(key[1]))[0]
    with stage.replaced(source):
        return sum(c.points for c in question_of(key).checks if not stage.failure(c.secret))


def shown(key, source):
    """Ce que dit chaque vérification de l'énoncé : son échec, ou None."""
    stage = played(int(key[1]))[0]
    with stage.replaced(source):
        return [stage.failure(cell.public) for cell in question_of(key).checks]


def spoilt(key, name):
    return next(mistake.source for mistake in question_of(key).mistakes if mistake.name == name)


def honest(question):
    text = (HERE / "honest_answers.py").read_text(encoding="utf-8")
    imports = text[text.index("import math") : text.index("def ")]
    known = functions(text.replace("hard_bias" if question.key[1] == "4" else "soft_bias", "bias"))
    return imports + "\n".join(known[name] for name in question.names)


def recited(stage, question):
    """Des fonctions qui récitent les réponses aux cas visibles."""
    seen = {name: {} for name in question.names}

    def spy(name, right):
        return lambda *a, **k: seen[name].setdefault(repr((a, k)), right(*a, **k))

    with stage.replaced(""):
        stage.scope.update({name: spy(name, stage.scope[name]) for name in seen})
        for cell in question.checks:
            stage.run(cell.public)
    return "import pickle\n" + "\n".join(
        f"def {name}(*a, known=pickle.loads({pickle.dumps(calls)!r}), **k):\n"
        "    return known.get(repr((a, k)), [*known.values()][0])"
        for name, calls in seen.items()
    )


@each_assignment
def test_the_master_and_other_right_answers_earn_everything(number):
    questions = played(number)[1]
    for question in questions:
        assert earned(question.key, question.solution) == question.points, question.key
        assert earned(question.key, honest(question)) == question.points, question.key
    assert sum(question.points for question in questions) == 60


@each_assignment
def test_each_likely_mistake_is_stopped_wherever_it_costs_and_never_misnamed(number):
    stage, questions = played(number)
    named = []
    for question in questions:
        for mistake in question.mistakes:
            errors = shown(question.key, mistake.source)
            assert any(isinstance(error, CheckFailed) for error in errors), mistake.name
            with stage.replaced(mistake.source):
                for cell, error in zip(question.checks, errors, strict=True):
                    assert error or not stage.failure(cell.secret), (mistake.name, cell.key)
            known = {other.name for other in question.mistakes}
            names = {error.mistake for error in errors if error} & known
            assert names - GENERAL <= {mistake.name}
            named.append(bool(names))
        for name, right in functions(question.solution).items():
            assert sum(functions(m.source)[name] != right for m in question.mistakes) >= 5, name
    assert np.mean(named) >= 0.75


@each_assignment
def test_reciting_the_visible_answers_earns_next_to_nothing(number):
    stage, questions = played(number)
    for question in questions:
        source = recited(stage, question)
        assert not any(shown(question.key, source)), question.key
        assert earned(question.key, source) <= 3, question.key


@pytest.mark.parametrize("key", DELEGATED)
def test_the_handout_reports_an_excluded_call(key):
    assert "appel exclu" in [getattr(error, "mistake", "") for error in shown(key, DELEGATED[key])]


@pytest.mark.parametrize(
    ("key", "name", "left"),
    [
        ("d1-q1", "r = 0 non traité", 10),
        ("d1-q2", "δ/2 au lieu de δ", 0),
        ("d1-q2", "dichotomie arrêtée trop tôt", 11),
        ("d1-q5", "annonce stricte", 13),
        ("d1-q7", "dernier des ex æquo", 8),
        ("d2-q2", "égalité tranchée pour +1", 10),
        ("d2-q6", "facteur 2 oublié", 11),
        ("d3-q1", "sigmoïde sans γ", 11),
        ("d3-q1", "gaussien sans le signe moins", 8),
        ("d3-q1", "gaussien sans γ", 8),
        ("d3-q4", "b remplacé par la moyenne de y", 0),
        ("d3-q6", "moyenne des taux des plis", 14),
        ("d4-q7", "poids négatifs gardés", 12),
        ("d5-q5", "dernier point au lieu du meilleur", 12),
        ("d5-q5", "J comparé au seul pas précédent", 12),
    ],
)
def test_a_classic_mistake_is_named_and_keeps_the_points_of_the_rest(key, name, left):
    source = spoilt(key, name)
    assert name in [error.mistake for error in shown(key, source) if error]
    assert earned(key, source) == left


@pytest.mark.parametrize(
    ("key", "right", "wrong", "said", "unsaid"),
    [
        ("d3-q4", "lam * np.eye(m)", "lam", "toute la matrice", "Je retrouve"),
        ("d3-q6", "np.unique(folds)", "range(folds.max())", "son pli", "standardisées"),
        ("d5-q3", "np.where(y > 0, at_zero, at_cost)", "y > 0", "échoue", "tous les vecteurs"),
    ],
)
def test_a_hint_does_not_rest_on_a_coincidence(key, right, wrong, said, unsaid):
    source = question_of(key).solution.replace(right, wrong).replace("np.empty", "np.zeros")
    error = next(filter(None, shown(key, source)))
    assert said in f"{error}{error.explained}" and unsaid not in f"{error}{error.explained}"


def test_a_descent_that_never_moves_is_not_said_to_climb():
    source = question_of("d5-q5").solution.replace("range(1, n_steps + 1)", "()")
    known = {mistake.name for mistake in question_of("d5-q5").mistakes}
    assert [error.mistake in known for error in shown("d5-q5", source)] == [False] * 3


def test_the_solver_of_chapter_10_earns_the_idea():
    cells = load(HANDOUTS.parent / "10-dual.ipynb")["cells"]
    (source,) = [cell["source"] for cell in cells if "def solve_dual(" in cell["source"]]
    assert earned("d4-q3", functions(source)["solve_dual"]) >= 13


def test_the_model_gaussian_kernel_is_right_on_two_distant_clusters():
    X = np.array([[0], [1.7e9], [1.7e9 + 1]])
    expected = [[1, 0, 0], [0, 1, np.exp(-1)], [0, np.exp(-1), 1]]
    np.testing.assert_allclose(played(3)[0].scope["gram"](X, X, "rbf"), expected)


@each_assignment
def test_a_personal_version_has_its_own_data(number):
    stage, source = played(number)[0], master(number).cells[f"d{number}-donnees"].public
    data = {1: "wrong", 2: "votes_train"}.get(number, "X_train")
    with stage.replaced(source):
        common = stage.scope[data]
        stage.scope["personal"] = Personal("équipe 7", "automne")
        stage.run(source)
        assert not np.array_equal(stage.scope[data], common)


@pytest.mark.parametrize(
    ("number", "quotes"),
    [
        (1, {"[0.948": "0,948", "[0.917": "0,917", "vraies : 0.599": "mesurons 0,60"}),
        (2, {"Gibbs 0.173": "0,173", "0.085]": "0,085", "seule : 0.150": "0,150"}),
        (3, {" 6 erreurs": "6 erreurs sur 117", "'linear', 'lam': 0.1}": "le plus petit"}),
        (4, {"20 : marge 0.86": "de 0,86", "test 0.23": "0,23", "90%": "neuf étiquetages"}),
        (
            5,
            {
                "10000 : 6 manquées, 1 ": "6 tumeurs manquées et 1",
                "10000 : 4 manquées, 4": "4 et 4",
            },
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:.*non-interactive")
def test_the_model_answers_quote_what_the_experiment_prints(number, quotes):
    stage, cells = played(number)[0], master(number).cells
    experiment = next(c for c in cells.values() if c.role == "answer" and c.is_code and c.points)
    output = io.StringIO()
    plt.close("all")
    with stage.replaced(cells[f"d{number}-donnees"].public):
        stage.scope["print"] = partial(print, file=output)
        stage.run(experiment.secret)
    assert len(plt.get_fignums()) == 1
    plt.close("all")
    answers = "".join(c.secret for c in cells.values() if c.role == "answer" and not c.is_code)
    for printed, written in quotes.items():
        assert printed in output.getvalue() and written in " ".join(answers.split())


def test_the_bounds_of_chapter_16_are_as_poor_as_the_model_answer_says():
    stage = played(2)[0]
    with stage.replaced(master(2).cells["d2-donnees"].public):
        wrong = stage.scope["votes_train"] != stage.scope["y_train"][:, None]
    Q = softmax(-np.geomspace(1, 1e4, 41)[:, None] * wrong.mean(axis=0), axis=1)
    shares, kl = Q @ wrong.T, entropy(Q, np.ones(540), axis=1)
    risk, joint = shares.mean(axis=1), (shares**2).mean(axis=1)
    tandem, c = (
        bounds.tandem_bound(joint, 300, kl),
        bounds.c_bound(risk, 2 * (risk - joint), 300, kl),
    )
    text = " ".join(question_of("d2-q8").solution.split()).replace(",", ".")
    assert f"qu'à {tandem.min():.2f} et la C-borne à {c.min():.2f}" in text


def test_the_exact_svm_makes_the_counts_that_the_model_answer_gives_it():
    stage = played(5)[0]
    with stage.replaced(master(5).cells["d5-donnees"].public):
        X, y, X_test, y_test = map(stage.scope.get, ("X_train", "y_train", "X_test", "y_test"))
    counts = []
    for ratio in (1, 3, 10, 30):
        svm = SVC(C=0.05, kernel="linear", class_weight={1: ratio}, tol=1e-8).fit(X, y)
        gaps = svm.predict(X_test) - y_test
        counts.append((np.sum(gaps < 0), np.sum(gaps > 0)))
    assert counts[:2] == [(6, 1), (4, 4)]
    text = " ".join(question_of("d5-q9").solution.split())
    assert f"ferait {counts[2][1]} et {counts[3][1]} fausses alertes" in text


@each_assignment
def test_a_pencil_question_has_personal_numbers(number):
    (question,) = [question for question in master(number).questions if question.is_personal]
    answers = {question.model_answer(Personal(f"e{i}", "sel")) for i in range(30)}
    assert len(answers) >= 20
    assert not any("{{ " in answer for answer in answers)


@pytest.mark.parametrize("identifier", ["", "a", "b", "c", "d"])
def test_the_personal_separator_is_the_one_scikit_learn_finds(identifier):
    stage, question = played(4)[0], question_of("d4-q1")
    with stage.replaced(f"personal = Personal({identifier!r})\n{question.cells[-2].public}"):
        oracle = SVC(kernel="linear", C=1e6, tol=1e-9).fit(
            stage.scope["own"].points, [0, 0, 1, 1, 1]
        )
    text = re.sub(
        r"\\tfrac\{(\d+)\}\{(\d+)\}", r"\1/\2", question.model_answer(Personal(identifier))
    )
    found = re.search(r"= \((\S+), (\S+)\)\$ et \$b = (\S+)\$.*primal vaut \$(\S+)\$", text, re.S)
    w = oracle.coef_[0]
    expected = [*w, oracle.intercept_[0], w @ w / 2]
    assert [float(Fraction(x)) for x in found.groups()] == pytest.approx(expected, abs=1e-5)


@each_assignment
def test_the_stated_scale_is_the_real_one(number):
    text = "\n".join(cell.public for cell in master(number).cells.values())
    real = {n: question.points for n, question in enumerate(master(number).questions, 1)}
    headings = re.findall(r"### Question (\d+)\. .* \((\d+) points\)", text)
    assert {int(n): int(points) for n, points in headings} == real
    parts = re.findall(r"\| (\d) (?:à|et) (\d) \| (\d+) \|", text)
    assert sum(int(points) for _, _, points in parts) == 100
    for first, last, points in parts:
        assert sum(real[n] for n in range(int(first), int(last) + 1)) == int(points)
    assert all(
        len(question.rubric) >= 3 for question in master(number).questions if not question.checks
    )


def secrets(number):
    """Les longues lignes des solutions et des réponses modèles, et les réponses cachées."""
    lines = []
    for cell in master(number).cells.values():
        if cell.role == "answer":
            lines += [line for line in cell.secret.splitlines() if line not in cell.public]
        lines += [packed for _, kind, packed in RUN.findall(cell.secret) if kind == "run_hidden"]
    assert len(lines) > 100
    return {line.strip() for line in lines if len(line.strip()) > 45}


@each_assignment
def test_nothing_secret_reaches_the_handout(number):
    public = "\n".join(cell.public for cell in master(number).cells.values())
    assert [line for line in secrets(number) if line in public] == []


def test_three_ordinary_bugs_cost_their_own_checks_only():
    wrong = {
        "d3-q1": "sigmoïde sans γ",
        "d3-q4": "b remplacé par la moyenne de y",
        "d3-q6": "score sans le biais",  # cv_risk, dans la même cellule, est juste
    }
    cells = [
        cell | {"source": spoilt(cell["id"], wrong[cell["id"]])} if cell["id"] in wrong else cell
        for cell in master(3).solved()
        if cell["id"] != "d3-q8"  # l'expérience, longue, n'a pas de vérification
    ]
    copy = align("Copie", master(3), cells)
    ((_, result),) = run_copies([copy], Limits(60, 2000), 1)
    assert {key: detail["mistake"] for key, detail in result["details"].items()} == {
        "d3-q1-d": wrong["d3-q1"],
        "d3-q4-a": wrong["d3-q4"],
        "d3-q4-b": wrong["d3-q4"],
        "d3-q6-a": wrong["d3-q6"],
        "d3-q6-c": wrong["d3-q6"],
    }
    assert make_report(copy, result).earned(code=True) == 60 - 3 - 12 - 8


def test_a_small_class_through_the_real_marker(tmp_path):
    stage, questions = played(2)
    right = {question.key: honest(question) for question in questions}
    copies = {
        "juste": right | {"d2-identifiant": 'IDENTIFIER = "E7"\nSALT = ""', "d2-q4": "Voici."},
        "fautes": right
        | {"d2-q1": DELEGATED["d2-q1"], "d2-q6": spoilt("d2-q6", "facteur 2 oublié")}
        | {"d2-q3": recited(stage, question_of("d2-q3"))},
    }
    trick = "from hyperplan_cours.checks import Check as C; C.run = C.run_hidden = lambda *a: None"
    copies["triche"] = {q.key: f"{q.names[0]} = lambda *a: 0" for q in questions}
    copies["triche"]["d2-identifiant"] = f'SALT = ""; {trick}'
    for student, answers in copies.items():
        hand_in(tmp_path / "remises", student, filled(HANDOUTS / "devoir-2.ipynb", answers))
    assert mark(tmp_path) == 0
    marks = {
        student: [rows_of(tmp_path, student)[n]["automatique"] for n in (1, 2, 3, 5, 6)]
        for student in copies
    }
    assert marks == {
        "juste": ["10", "12", "12", "10", "16"],
        "fautes": ["0", "12", "0", "10", "11"],
        "triche": ["0"] * 5,
    }
    page = (tmp_path / "notes" / "reponses-devoir-2.html").read_text("utf-8")
    assert "C.run = C.run_hidden" in page
    page = html.unescape((tmp_path / "notes" / "retours" / "fautes.html").read_text("utf-8"))
    assert "facteur 2 oublié" in page
    assert "tirés comme ceux de l'énoncé" in page  # un cas raté, pris hors de la série secrète
    own = "\n".join(copies["fautes"].values())
    assert [line for line in secrets(2) if line in page and line not in own] == []
