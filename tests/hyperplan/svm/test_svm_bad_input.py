"""Une entrée fautive reçoit un message en français qui donne le remède."""

import tracemalloc
import warnings

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from hyperplan import PBGD, SVM, SVR, AdaBoost, KernelRidge, Perceptron, load_dataset

INF = float("inf")
SOLVERS = ["smo", "dual_qp", "primal_qp", "subgradient"]
X, y = [[0], [1], [2]], [1, -1, 1]


def overlapping(m, d):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(m, d))
    return points, np.sign(points[:, 0] + rng.normal(size=m))


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-6, 0), (1e6, 0), (1, 1e9)])
def test_not_separable(solver, unit, origin):
    with pytest.raises(ValueError, match="non séparables.*C fini"):
        SVM(C=INF, kernel="linear", solver=solver).fit(unit * np.array(X) + origin, y)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid", lambda A, B: A @ B.T])
def test_not_separable_is_decided_before_any_solver_runs(kernel):
    with pytest.raises(ValueError, match="non séparables :"):
        SVM(C=INF, kernel=kernel).fit(*overlapping(10_000, 2))


def test_not_separable_costs_a_capped_trial_when_the_gram_rank_is_high():
    points, letters = load_dataset("letter")
    points = (points - points.mean(axis=0)) / points.std(axis=0)
    with pytest.raises(ValueError, match="ou presque.*en 300000 itérations.*C fini.*max_iter"):
        SVM(C=INF, kernel="poly").fit(points, letters <= "M")


@pytest.mark.parametrize("trial", [5, 100, 300_000])
def test_undecided_separability_is_left_to_the_solver(monkeypatch, trial):
    points, labels = overlapping(100, 10)
    margin = SVM(C=INF, solver="dual_qp").fit(points, labels).margin_
    monkeypatch.setattr("hyperplan.svm.separability.WORK", 0)
    monkeypatch.setattr("hyperplan.svm.solvers.TRIAL", trial)
    if trial > 5:
        assert SVM(C=INF).fit(points, labels).margin_ == pytest.approx(margin, rel=1e-3)
        return
    with pytest.raises(ValueError, match="ou presque") as refusal:
        SVM(C=INF).fit(points, labels)
    ceiling = str(refusal.value).split("inférieure à ")[1].split(".")[0]
    assert margin < float(ceiling.replace(",", "."))


def test_not_separable_with_a_gram_matrix():
    points, labels = overlapping(400, 5)
    with pytest.raises(ValueError, match="non séparables"):
        SVM(C=INF, kernel="precomputed", solver="dual_qp").fit(points @ points.T, labels)


@pytest.mark.parametrize("kernel", ["linear", "poly"])
def test_one_stray_label_among_thousands_is_found(kernel):
    points = overlapping(3000, 4)[0]
    labels = np.sign(points[:, 0])
    points[-1], labels[-1] = points[labels > 0].mean(axis=0), -1
    with pytest.raises(ValueError, match="non séparables"):
        SVM(C=INF, kernel=kernel, degree=2, coef0=1).fit(points, labels)


def test_contradictory_duplicates_are_named():
    with pytest.raises(ValueError, match="non séparables.*indices 1 et 3"):
        SVM(C=INF).fit([[0], [1], [2], [1]], [1, -1, 1, 1])


def test_a_kernel_can_separate_what_a_line_cannot():
    assert SVM(C=INF).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_single_class(solver):
    with pytest.raises(ValueError, match="une seule classe"):
        SVM(kernel="linear", solver=solver).fit(X, [1, 1, 1])


@pytest.mark.filterwarnings("ignore:La matrice de Gram")
@pytest.mark.parametrize("model", [SVM, SVR])
def test_invalid_gram_matrix_in_a_qp(model):
    with pytest.raises(ValueError, match="semi-définie positive.*smo"):
        model(kernel="precomputed", solver="dual_qp").fit([[0, 1], [1, 0]], [-1, 1])


def test_sigmoid_is_refused_by_the_qp_and_served_by_smo():
    points, labels = overlapping(80, 3)
    with pytest.raises(ValueError, match="semi-définie positive"):
        SVM(kernel="sigmoid", solver="dual_qp").fit(points, labels)
    assert SVM(kernel="sigmoid").fit(points, labels).kkt_report().satisfied


def test_singular_gram_matrix_is_fine():
    gram = np.outer([0, 2, 4], [0, 2, 4])
    model = SVM(C=10, kernel="precomputed", solver="dual_qp").fit(gram, [-1, 1, 1])
    assert model.decision_function(gram) == pytest.approx([-1, 1, 3])


@pytest.mark.parametrize("solver", ["primal_qp", "subgradient"])
def test_primal_solvers_need_the_linear_kernel(solver):
    with pytest.raises(ValueError, match="kernel='linear'.*smo"):
        SVM(solver=solver).fit(X, y)
    with pytest.raises(ValueError, match="régression.*dual_qp"):
        SVR(kernel="linear", solver=solver).fit(X, y)


@pytest.mark.parametrize("model", [SVM, SVR])
@pytest.mark.parametrize(
    ("name", "value"),
    [("C", value) for value in (0, -1, np.nan, "1", None)]
    + [("gamma", value) for value in (0, -1, np.nan, INF, "large")]
    + [("kernel", "gauss"), ("solver", "qp"), ("tol", 0), ("max_iter", 0), ("degree", 1.5)],
)
def test_invalid_parameter(model, name, value):
    with pytest.raises(ValueError, match=f"^{name}.* doit"):
        model(**{name: value}).fit(X, y)


def test_invalid_regression():
    with pytest.raises(ValueError, match="epsilon doit"):
        SVR(epsilon=-1).fit(X, y)
    with pytest.raises(ValueError, match="C doit.*fini"):
        SVR(C=INF).fit(X, y)
    for targets in (["a", "b", "a"], [1, None, 2], ["1", "nan", "2"]):
        with pytest.raises(ValueError, match="des nombres"):
            SVR().fit(X, targets)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("solver", SOLVERS)
def test_hard_margin_with_units_twelve_orders_apart(solver):
    points = overlapping(40, 3)[0]
    labels = np.sign(points @ [1, 2, -1])
    mild = SVM(C=INF, kernel="linear", solver="primal_qp").fit(points * [1e-3, 1, 1], labels)
    points *= [1e-6, 1, 1e6]
    model = SVM(C=INF, kernel="linear", solver=solver).fit(points, labels)
    assert model.score(points, labels) == 1
    assert model.margin_ == pytest.approx(1e-3 * mild.margin_, rel=1e-2)


@pytest.mark.parametrize("kernel", ["linear", "poly"])
def test_overflow(kernel):
    with pytest.raises(ValueError, match="trop grandes.*StandardScaler"):
        SVM(kernel=kernel, gamma=1).fit(1e200 * np.array(X), y)


@pytest.mark.parametrize(
    ("model", "m"),
    [
        (SVM(solver="dual_qp"), 50_000),
        (SVR(solver="dual_qp"), 5_000),
        (SVM(solver="primal_qp", kernel="linear"), 1_300_000),
    ],
)
def test_large_qp_is_refused_before_allocating(model, m):
    points, labels = overlapping(m, 1)
    tracemalloc.start()
    with pytest.raises(ValueError, match="Go de mémoire.*smo"):
        model.fit(points, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e8


@pytest.mark.parametrize("solver", SOLVERS)
def test_unconverged_solver_warns(solver):
    with pytest.warns(ConvergenceWarning, match="StandardScaler"):
        model = SVM(kernel="linear", solver=solver, max_iter=2).fit(*overlapping(100, 3))
    assert not model.kkt_report().satisfied


@pytest.mark.parametrize("solver", ["smo", "dual_qp"])
@pytest.mark.parametrize("gamma", ["scale", 1])
def test_badly_scaled_polynomial_is_right_or_warns(solver, gamma):
    points = [[1, 99999], [2, 99999]]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = SVM(kernel="poly", degree=2, gamma=gamma, solver=solver).fit(points, [-1, 1])
    advised = any("StandardScaler" in str(warning.message) for warning in caught)
    assert advised or model.predict(points).tolist() == [-1, 1]


def test_attributes_that_do_not_exist():
    with pytest.raises(NotFittedError):
        SVM().kkt_report()
    with pytest.raises(AttributeError, match="kernel='linear'"):
        _ = SVM().fit(X, y).coef_


@pytest.mark.parametrize("solver", ["smo", "dual_qp"])
@pytest.mark.parametrize("learner", [SVM, SVR])
def test_an_asymmetric_gram_matrix_is_refused(learner, solver):
    with pytest.raises(ValueError, match="symétrique.*même ordre"):
        learner(kernel="precomputed", solver=solver).fit([[1, 0.5], [0, 1]], [-1, 1])


@pytest.mark.parametrize("learner", [SVM, SVR, KernelRidge])
def test_distances_in_place_of_a_kernel_are_reported(learner):
    points, labels = overlapping(500, 3)
    for table in ((cdist(points, points), labels), ([[0, 2], [2, 0]], [-1, 1])):
        with pytest.warns(UserWarning, match="semi-définie positive.*distances"):
            learner(kernel="precomputed").fit(*table)
    with pytest.warns(UserWarning, match="semi-définie positive"):
        learner(kernel=cdist).fit(points, labels)
    with warnings.catch_warnings(action="error"):
        learner(kernel="precomputed").fit((points @ points.T).astype(np.float32), labels)
        learner(kernel="sigmoid").fit(points, labels)


@pytest.mark.parametrize("learner", [SVM, Perceptron, AdaBoost, PBGD])
@pytest.mark.parametrize(
    ("points", "labels", "message"),
    [
        ([[1e308], [-1e308]], [0, 1], "^X contient des valeurs trop grandes"),
        ([[0], [1]], [0.5, 1.5], r"nombres non entiers.*astype\(str\)"),
        ([[0], [1]], np.array(["a", None]), "toutes du texte"),
    ],
)
def test_the_true_cause_is_named(learner, points, labels, message):
    with pytest.raises(ValueError, match=message):
        learner().fit(points, labels)


def test_tiny_values_do_not_blame_gamma():
    with pytest.raises(ValueError, match="^Les valeurs de X sont.*trop petites"):
        SVM().fit(1e-160 * np.array(X), y)


@pytest.mark.parametrize("solver", ["primal_qp", "subgradient"])
def test_primal_solvers_refuse_to_densify(solver):
    with pytest.raises(ValueError, match="creuse.*smo"):
        SVM(kernel="linear", solver=solver).fit(sparse.csr_array(X), y)
