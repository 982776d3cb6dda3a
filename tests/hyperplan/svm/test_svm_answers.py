"""Les bonnes réponses : cas exacts, accord avec scikit-learn, invariances."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize_scalar
from sklearn import svm as libsvm
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import scale

from hyperplan import SVM, SVR, KernelRidge, load_dataset

pytestmark = pytest.mark.filterwarnings("error")
INF = float("inf")
DUAL_SOLVERS = ["smo", "dual_qp"]
every_solver = pytest.mark.parametrize("solver", [*DUAL_SOLVERS, "primal_qp", "subgradient"])
dual_solvers = pytest.mark.parametrize("solver", DUAL_SOLVERS)


def linear(solver, C, X, y, tol=1e-6):
    return SVM(C=C, kernel="linear", solver=solver, tol=tol).fit(X, y)


def noisy(seed, m=60, d=3):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, d))
    return X, np.where(X[:, 0] + 0.7 * rng.normal(size=m) > 0.2, 1, -1)


def separable(seed, m=50, d=3):
    """Deux exemples face à face fixent la solution : w = ``normal``, b = 0."""
    rng = np.random.default_rng(seed)
    normal = rng.normal(size=d)
    normal /= np.linalg.norm(normal)
    X = 4 * rng.normal(size=(m, d))
    X = np.vstack([normal, -normal, X[np.abs(X @ normal) > 1.05]])
    return X, np.sign(X @ normal), normal


def sample(name):
    if isinstance(name, int):
        return noisy(name, d=2 + 3 * name)
    X, y = load_dataset(name)
    rows = np.random.default_rng(0).permutation(len(y))[:250]
    y = np.where(y < "N", 1, -1) if name == "letter" else y
    return scale(X[rows]), y[rows]


def hinge_objective(model, X, y, C):
    w = model.coef_[0]
    return w @ w / 2 + C * np.maximum(0, 1 - y * (X @ w + model.intercept_[0])).sum()


def dual_objective(model, K, y, epsilon=0.0):
    beta, rows = model.dual_coef_[0], model.support_
    return beta @ y[rows] - epsilon * np.abs(beta).sum() - beta @ K[np.ix_(rows, rows)] @ beta / 2


@every_solver
@pytest.mark.parametrize(
    ("X", "y", "C", "w", "b", "alpha"),
    [
        ([[0], [2]], [-1, 1], 10, [1], -1, [0.5, 0.5]),
        ([[0], [1], [2], [4]], [-1, 1, -1, 1], 1, [0.5], -1, [0.375, 1, 1, 0.375]),
        ([[0], [1], [3]], [-1, 1, 1], 0.1, [0.1], 0.8, [0.1, 0.1, 0]),
        ([[0], [2000], [5000]], [-1, 1, 1], INF, [0.001], -1, [5e-7, 5e-7, 0]),
        ([[0, 0], [0, 1], [2, 0], [2, 1]], [-1, -1, 1, 1], INF, [1, 0], -1, None),
        ([[3], [3]], [-1, 1], 1, [0], 0, [1, 1]),
    ],
)
def test_exact_cases(solver, X, y, C, w, b, alpha):
    model = linear(solver, C, X, y)
    assert_allclose(model.coef_, [w], atol=1e-5 * max(w) + 1e-12)
    assert_allclose(model.intercept_, [b], atol=1e-5)
    assert abs(model.duality_gap_) <= 1e-5 * model.kkt_report().dual
    if alpha is not None:
        assert_allclose(model.alpha_, alpha, rtol=1e-5)  # un zéro doit donc être exact


@every_solver
def test_error_count_is_not_monotone_in_C(solver):
    X, y = [[9], [8], [5], [6], [2]], np.array([-1, 1, 1, -1, 1])
    assert [(linear(solver, C, X, y).predict(X) != y).sum() for C in (0.1, 10)] == [1, 2]


@dual_solvers
@pytest.mark.parametrize(("epsilon", "w", "b", "support"), [(0.5, 0.5, 0.5, [0, 2]), (5, 0, 1, [])])
def test_exact_regression(solver, epsilon, w, b, support):
    model = SVR(C=100, epsilon=epsilon, kernel="linear", solver=solver)
    model.fit([[0], [1], [2]], [0, 1, 2])
    assert_allclose([model.coef_[0, 0], model.intercept_[0]], [w, b], atol=1e-6)
    assert model.support_.tolist() == support


@dual_solvers
def test_regression_without_support_vector_predicts_a_constant(solver):
    model = SVR(epsilon=50, solver=solver).fit([[0], [1], [2]], [0, 1, 8])
    assert_allclose(model.predict([[-3], [7]]), 4)


@dual_solvers
@pytest.mark.parametrize("seed", range(5))
def test_wide_tube_leaves_no_rounding_dust(solver, seed):
    X = noisy(seed)[0]
    assert len(SVR(epsilon=1.1, solver=solver).fit(X, np.sin(X[:, 0])).support_) == 0


SETS = ["wdbc", "sonar", "ionosphere", "votes", "mushroom", "letter", 0, 1, 2]


@pytest.mark.parametrize("name", SETS)
def test_four_solvers_agree_with_libsvm(name):
    X, y = sample(name)
    K, C = X @ X.T, 0.5
    expected = dual_objective(libsvm.SVC(C=C, kernel="linear", tol=1e-7).fit(X, y), K, y)
    for solver in [*DUAL_SOLVERS, "primal_qp"]:
        model = linear(solver, C, X, y, tol=1e-7)
        assert dual_objective(model, K, y) == pytest.approx(expected, rel=1e-5)
        assert hinge_objective(model, X, y, C) == pytest.approx(expected, rel=1e-5)
    descent = SVM(C=C, kernel="linear", solver="subgradient").fit(X, y)
    assert hinge_objective(descent, X, y, C) == pytest.approx(expected, rel=1e-2)


@dual_solvers
@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("name", SETS)
def test_kernel_solvers_agree_with_libsvm(solver, kernel, name):
    X, y = sample(name)
    shape = {"gamma": 1 / X.shape[1], "degree": 2, "coef0": 1.0}
    K = pairwise_kernels(X, metric=kernel, filter_params=True, **shape)
    ours = SVM(C=3, kernel=kernel, solver=solver, tol=1e-7, **shape).fit(X, y)
    theirs = libsvm.SVC(C=3, kernel=kernel, tol=1e-7, **shape).fit(X, y)
    assert dual_objective(ours, K, y) == pytest.approx(dual_objective(theirs, K, y), rel=1e-5)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)


@every_solver
def test_attributes_have_the_shapes_and_signs_of_svc(solver):
    X, y = noisy(3)
    labels = np.where(y > 0, "malin", "sain")
    ours = linear(solver, 1, X, labels)
    theirs = libsvm.SVC(kernel="linear", tol=1e-8).fit(X, labels)
    for name in ("support_", "n_support_", "support_vectors_", "dual_coef_", "coef_", "intercept_"):
        assert_allclose(
            getattr(ours, name) * 1.0, getattr(theirs, name) * 1.0, 0, 1e-4, strict=True
        )
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert ours.margin_ == pytest.approx(1 / np.linalg.norm(theirs.coef_), rel=1e-4)
    assert_allclose(ours.slack_, np.maximum(0, 1 + y * theirs.decision_function(X)), atol=1e-4)


@dual_solvers
@pytest.mark.parametrize(("kernel", "epsilon"), [("linear", 20), ("rbf", 10), ("rbf", 0)])
def test_regression_agrees_with_libsvm(solver, kernel, epsilon):
    X, y = sample("diabetes")
    settings = {"C": 30, "epsilon": epsilon, "kernel": kernel, "gamma": 0.1, "tol": 1e-6}
    K = pairwise_kernels(X, metric=kernel, filter_params=True, gamma=0.1)
    ours, theirs = SVR(solver=solver, **settings).fit(X, y), libsvm.SVR(**settings).fit(X, y)
    expected = dual_objective(theirs, K, y, epsilon)
    assert dual_objective(ours, K, y, epsilon) == pytest.approx(expected, rel=1e-5)
    assert ours.kkt_report().primal == pytest.approx(expected, rel=1e-5)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-2)
    assert_array_equal(ours.support_, theirs.support_)
    assert_allclose(ours.slack_, np.maximum(0, abs(y - ours.predict(X)) - epsilon), atol=1e-5)


@dual_solvers
@pytest.mark.parametrize(("unit", "level"), [(1e-6, 0), (1e6, 0), (1, 1e8)])
def test_regression_follows_the_unit_of_y(solver, unit, level):
    X = noisy(0)[0]
    y = np.sin(X[:, 0]) + X[:, 1]
    expected = libsvm.SVR(C=5, tol=1e-8).fit(X, y).predict(X)
    model = SVR(C=5 * unit, epsilon=0.1 * unit, solver=solver).fit(X, unit * y + level)
    assert_allclose((model.predict(X) - level) / unit, expected, atol=2e-2)


@every_solver
@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize(
    ("unit", "origin"), [(1e-6, 0), (1e6, 0), (1, 1e8), (1e-6, 1), (1e6, -1e9)]
)
def test_hard_margin_ignores_units_origin_and_duplicates(solver, unit, origin, copies):
    X, y, normal = separable(copies)
    X, y = np.tile(unit * X + origin, (copies, 1)), np.tile(y, copies)
    model = linear(solver, INF, X, y)
    assert_allclose(model.coef_[0] * unit, normal, atol=1e-4)
    assert (y * model.decision_function(X)).min() == pytest.approx(1, abs=1e-4)
    assert model.margin_ == pytest.approx(unit, rel=1e-4)
    assert set(model.support_ % (len(y) // copies)) == {0, 1}


@dual_solvers
@pytest.mark.parametrize("kernel", ["rbf", "poly", "precomputed"])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_hard_margin_with_a_kernel_ignores_units(solver, kernel, unit):
    X, y, _ = separable(4)
    scores = []
    for points, gamma in ((X, 0.05), (unit * X, 0.05 / unit**2)):
        points = points @ points.T if kernel == "precomputed" else points
        model = SVM(C=INF, kernel=kernel, gamma=gamma, coef0=1, solver=solver, tol=1e-6)
        scores.append(model.fit(points, y).decision_function(points))
    assert_allclose(*scores, rtol=1e-4)
    assert (y * scores[1]).min() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("solver", ["smo", "dual_qp", "primal_qp"])
def test_hard_margin_with_attributes_of_very_different_scales(solver):
    X = noisy(0, d=2)[0]
    y = np.sign(X[:, 0] + X[:, 1])
    X = X * [1e3, 1e-3]
    with pytest.warns(ConvergenceWarning, match="alpha_.*à peu près"):
        model = linear(solver, INF, X, y, tol=1e-3)

    def loss(slope):  # dans le plan, une recherche à une variable donne la marge
        t = (X @ [slope * 1e-6, 1]) / np.hypot(slope * 1e-6, 1)
        return (t[y < 0].max() - t[y > 0].min()) / 2

    widest = -minimize_scalar(loss, bracket=(0.5, 1.5), method="golden", tol=1e-12).fun
    assert model.margin_ == pytest.approx(widest, rel=1e-3)
    assert (y * model.decision_function(X)).min() == pytest.approx(1, abs=1e-3)


@every_solver
def test_huge_C_gives_the_hard_margin(solver):
    X, y, normal = separable(5)
    assert_allclose(linear(solver, 1e12, X, y).coef_[0], normal, atol=1e-4)


@every_solver
@pytest.mark.parametrize("C", [1e-9, 1e6])
def test_extreme_C_closes_the_duality_gap(solver, C):
    X, y = noisy(6, m=30)
    model = linear(solver, C, X, y, tol=1e-3)
    assert model.alpha_.max() == C and abs(model.alpha_ @ y) < 1e-9 * C
    bound = dual_objective(model, X @ X.T, y)
    assert hinge_objective(model, X, y, C) == pytest.approx(bound, rel=1e-3)


@pytest.mark.parametrize(("name", "C"), [("wdbc", 1), ("sonar", 1000), ("ionosphere", 100)])
def test_subgradient_defaults_on_raw_data(name, C):
    X, y = load_dataset(name)
    model = SVM(C=C, kernel="linear", solver="subgradient").fit(X, y)
    bound = dual_objective(linear("dual_qp", C, X, y), X @ X.T, y)
    assert hinge_objective(model, X, y, C) == pytest.approx(bound, rel=1e-2)


@every_solver
def test_more_attributes_than_examples(solver):
    X, y = noisy(7, m=20, d=3000)
    expected = libsvm.SVC(C=1e6, kernel="linear", tol=1e-8).fit(X, y).coef_
    assert_allclose(linear(solver, INF, X, y).coef_, expected, atol=1e-6)


@every_solver
@pytest.mark.parametrize("seed", range(4))
def test_invariances(solver, seed):
    X, y = noisy(seed)
    C = 10.0 ** (seed - 2)
    model = linear(solver, C, X, y)
    scores, order, kept = model.decision_function(X), np.argsort(X[:, 1]), model.support_
    assert_allclose(linear(solver, C, X[order], y[order]).decision_function(X), scores, atol=1e-3)
    assert_allclose(linear(solver, C, X, -y).decision_function(X), -scores, atol=1e-3)
    reduced = linear(solver, C, X[kept], y[kept])
    assert_allclose(reduced.coef_, model.coef_, atol=1e-3)
    if (model.alpha_[kept] < C).any():  # sinon b n'est pas unique
        assert_allclose(reduced.intercept_, model.intercept_, atol=1e-3)


@every_solver
@pytest.mark.parametrize("max_iter", [1, 3, 10, None])
def test_primal_and_dual_bracket_the_optimum_at_any_stage(solver, max_iter):
    X, y = noisy(8)
    optimum = dual_objective(libsvm.SVC(kernel="linear", tol=1e-8).fit(X, y), X @ X.T, y)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = SVM(kernel="linear", solver=solver, max_iter=max_iter).fit(X, y)
    report = model.kkt_report()
    assert report.dual - 1e-6 <= optimum <= report.primal + 1e-6
    assert report.primal == pytest.approx(hinge_objective(model, X, y, 1))
    assert model.duality_gap_ == pytest.approx(
        report.primal - dual_objective(model, X @ X.T, y), abs=1e-9
    )


@pytest.mark.parametrize("model", [SVR(tol=1e-8), SVR(solver="dual_qp"), KernelRidge()], ids=repr)
def test_two_clusters_far_apart_are_fitted_and_predicted_with_one_kernel(model):
    near = np.random.default_rng(0).integers(-512, 512, size=(80, 2)) / 256  # exacts dans 1,7e9 + x
    targets, second = np.sin(near[:, 0]), np.arange(80)[:, None] % 2
    found, expected = (
        model.set_params(gamma=1).fit(X, targets).predict(X)
        for X in (near + 1.7e9 * second, near + 50 * second)
    )
    assert_allclose(found, expected, atol=1e-6)


def test_solver_attribute_tells_of_a_hand_over():
    X, y = load_dataset("wdbc")
    assert SVM(kernel="linear").fit(X, y).solver_ == "smo"
    with pytest.warns(ConvergenceWarning, match="alpha_.*à peu près.*StandardScaler"):
        svm = SVM(C=INF, kernel="linear", solver="dual_qp").fit(X, y)
    assert svm.solver_ == "primal_qp"
    assert (y * svm.decision_function(X)).min() == pytest.approx(1, abs=1e-6)
