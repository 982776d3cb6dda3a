"""SMO contre LIBSVM, et contre les conditions KKT recalculées sans lui."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer
from sklearn.svm import SVC, SVR

from hyperplan import SVM
from hyperplan._fast import choice, steps, threads
from hyperplan.kernels import Kernel
from hyperplan.svm.gram import Gram
from hyperplan.svm.problem import Problem, Settings
from hyperplan.svm.regression import tube_problem
from hyperplan.svm.smo import pairs, solve_smo
from hyperplan.svm.smo.newton import newton_steps


def sample(m, d=5, noise=0.4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(m, d))
    return X, np.sign(X[:, 0] + np.sin(2 * X[:, 1]) + noise * rng.normal(size=m))


def classify(kernel, X, y, C, tol=1e-3, max_iter=None, **options):
    problem = Problem(Gram(kernel, X, np.arange(len(y))), y, np.full(len(y), C), y)
    return solve_smo(problem, Settings("smo", tol, max_iter, **options))


def scores_of(result, signs, linear=-1):
    """Les Kc du solveur, sans le biais."""
    return -signs * (linear + result.g) - result.b


def gram(kernel, A, B):
    if kernel.kind == "rbf":
        return np.exp(-kernel.gamma * cdist(A, B, "sqeuclidean"))
    return kernel(A, B)


def check_optimal(result, K, signs, linear, C, tol):
    """Vérifie les contraintes, les scores et l'écart KKT ; renvoie l'objectif."""
    a = result.a
    assert result.converged
    assert a.min() >= 0 and a.max() <= C
    assert abs(signs @ a) <= 1e-10 * a.sum()
    weights = (signs * a).reshape(-1, len(K)).sum(axis=0)
    scores = K @ weights
    found = scores_of(result, signs, linear)[: len(K)]
    np.testing.assert_allclose(found, scores, rtol=0, atol=tol / 100)
    r = -signs * linear - np.resize(scores, len(signs))
    up, down = np.where(signs > 0, a < C, a > 0), np.where(signs > 0, a > 0, a < C)
    assert r[up].max() - r[down].min() <= tol
    return weights @ scores / 2 + linear @ a


@pytest.mark.parametrize("m", [3, 130, 700, 2500])
@pytest.mark.parametrize("kind", ["rbf", "linear", "poly"])
@pytest.mark.parametrize(("C", "tol"), [(0.01, 1e-3), (3.0, 1e-3), (1.0, 1e-8)])
def test_classification_matches_libsvm(m, kind, C, tol):
    X, y = sample(m)
    y[:2] = -1, 1
    kernel = Kernel(kind, 0.2, 3, 0.5)
    K = gram(kernel, X, X)
    ours = check_optimal(classify(kernel, X, y, C, tol), K, y, -np.ones(m), C, tol)
    oracle = SVC(C=C, kernel=kind, gamma=0.2, coef0=0.5, tol=1e-4).fit(X, y)
    c, support = oracle.dual_coef_[0], oracle.support_
    assert ours == pytest.approx(c @ K[np.ix_(support, support)] @ c / 2 - abs(c).sum(), rel=1e-5)


@pytest.mark.parametrize("m", [60, 1500])
@pytest.mark.parametrize("kind", ["rbf", "linear"])
@pytest.mark.parametrize("offset", [0.0, 1e6])
def test_regression_matches_libsvm(m, kind, offset):
    X, labels = sample(m)
    y, kernel = X[:, 0] ** 2 + X[:, 1] + labels / 3, Kernel(kind, 0.2)
    signs, linear = np.repeat([1.0, -1.0], m), np.r_[0.1 - y - offset, 0.1 + y + offset]
    problem = tube_problem(Gram.of(kernel, X), y + offset, np.full(m, 2.0), 0.1)
    result = solve_smo(problem, Settings(tol=1e-5))
    check_optimal(result, gram(kernel, X, X), signs, linear, 2.0, 1e-5)
    oracle = SVR(C=2.0, kernel=kind, gamma=0.2, tol=1e-5).fit(X, y)
    found = scores_of(result, signs, linear)[:m]
    np.testing.assert_allclose(found, oracle.predict(X) - oracle.intercept_, atol=2e-3)


@pytest.mark.parametrize("m", [100, 1500])
def test_precomputed_and_callable_kernels_give_the_same_scores(m):
    X, y = sample(m)
    kernel = Kernel("rbf", 0.3)
    expected = classify(kernel, X, y, 2.0, 1e-7).g
    K = np.asfortranarray(kernel(X))
    K.flags.writeable = False
    for other, data in ((Kernel("precomputed"), K), (Kernel(lambda A, B: kernel(A, B)), X)):
        np.testing.assert_allclose(classify(other, data, y, 2.0, 1e-7).g, expected, atol=1e-5)


@pytest.mark.parametrize("kernel", [Kernel("sigmoid", 0.5, 3, -1.0), Kernel("poly", 0.3, 2, -1.0)])
@pytest.mark.parametrize("m", [200, 1500])
def test_indefinite_kernel_reaches_a_stationary_point(kernel, m):
    X, y = sample(m)
    assert np.linalg.eigvalsh(kernel(X[:200]))[0] < -1
    assert check_optimal(classify(kernel, X, y, 5.0), kernel(X), y, -np.ones(m), 5.0, 1e-3) < 0


@pytest.mark.parametrize("scales", [1.0, 1e-25, 1e25, np.array([1e5, 1, 1, 1e-5, 1])])
def test_gaussian_kernel_far_from_the_origin_and_badly_scaled(scales):
    X, y = sample(1200)
    X, kernel = (X + 1e7) * scales, Kernel("rbf", 0.2 / float(np.median(scales)) ** 2)
    check_optimal(classify(kernel, X, y, 10.0), gram(kernel, X, X), y, -np.ones(1200), 10.0, 1e-3)


def test_linear_kernel_ignores_the_origin():
    X, y = sample(900)
    near, far = (SVM(kernel="linear", tol=1e-7).fit(X + shift, y) for shift in (0, 1e6))
    assert far.kkt_report().satisfied and far.solver_ == "smo"
    np.testing.assert_allclose((far.alpha_ * y) @ X, (near.alpha_ * y) @ X, atol=1e-5)
    np.testing.assert_allclose(far.decision_function(X + 1e6), near.decision_function(X), atol=1e-4)


@pytest.mark.parametrize(("kind", "C"), [("linear", 1e3), ("linear", 1e5), ("rbf", 1e5)])
def test_large_c(kind, C):
    X, y = sample(1200, d=3)
    kernel = Kernel(kind, 0.2)
    check_optimal(classify(kernel, X, y, C), gram(kernel, X, X), y, -np.ones(1200), C, 1e-3)


def test_unscaled_real_data_takes_few_steps():
    X, y = load_breast_cancer(return_X_y=True)
    X, y = X - X.mean(axis=0), 2.0 * y - 1
    result = classify(Kernel("linear"), X, y, 100.0)
    check_optimal(result, X @ X.T, y, -np.ones(len(y)), 100.0, 1e-3)
    assert result.n_iter < 100_000  # LIBSVM en fait des millions


def test_hard_margin_with_duplicates():
    X, y = sample(700, d=2, noise=0)
    X, y, kernel = np.tile(X, (2, 1)), np.tile(y, 2), Kernel("rbf", 1.0)
    result = classify(kernel, X, y, np.inf)
    check_optimal(result, gram(kernel, X, X), y, -np.ones(1400), np.inf, 1e-3)


@pytest.mark.parametrize("kind", ["rbf", "linear"])
def test_identical_points_go_to_the_bound(kind):
    y = np.resize([1.0, -1.0], 1100)
    result = classify(Kernel(kind), np.ones((1100, 2)), y, 2.0)
    assert result.converged and (result.a == 2).all()


def test_scores_keep_their_digits_with_a_tiny_c():
    X, y = sample(300)
    result = classify(Kernel(), X, y, 1e-18)
    c = result.a * y
    np.testing.assert_allclose(result.squared_norm, c @ Kernel()(X) @ c, rtol=1e-9)


@pytest.mark.parametrize(("m", "cap"), [(50, 1), (50, 7), (3000, 500)])
def test_iteration_cap_leaves_a_feasible_point(m, cap):
    X, y = sample(m)
    result = classify(Kernel(), X, y, 10.0, max_iter=cap)
    assert (result.n_iter, result.converged) == (cap, False)
    assert abs(result.a @ y) < 1e-9
    np.testing.assert_allclose(scores_of(result, y), Kernel()(X) @ (result.a * y), atol=1e-9)


@pytest.mark.parametrize("m", [100, 900])
def test_hopeless_problems_stop_well_before_the_cap(m):
    X, y = sample(m)
    unreachable = classify(Kernel("rbf", 0.2), X, y, 10.0, tol=1e-300)
    unbounded = classify(Kernel("linear"), X, y, np.inf)
    for result in (unreachable, unbounded):
        assert not result.converged and result.n_iter < 500_000


def test_overflow_is_explained():
    X, y = sample(20)
    with pytest.raises(ValueError, match="StandardScaler"):
        classify(Kernel("poly", degree=9), X * 1e40, y, 1.0)


def test_memory_stays_far_below_the_gram_matrix():
    X, y = sample(30_000, noise=0.05)
    classify(Kernel("rbf", 0.2), X[:2000], y[:2000], 1.0)  # compile hors de la mesure
    tracemalloc.start()
    converged = classify(Kernel("rbf", 0.2), X, y, 1.0).converged
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert converged and peak < 100e6  # la matrice pèserait 7,2 Go


def fitted_alpha(_=None):
    return classify(Kernel("rbf", 0.2), *sample(3000), 3.0).a


def test_result_does_not_depend_on_threads(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 1)
    expected = fitted_alpha()
    monkeypatch.setattr(threads, "thread_count", lambda: 3)
    with ThreadPoolExecutor(3) as pool:
        for alpha in pool.map(fitted_alpha, range(3)):
            np.testing.assert_array_equal(alpha, expected)


@pytest.mark.skipif(sys.platform != "linux", reason="fork n'est sûr que sous Linux")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_forked_child_can_fit(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 2)
    expected = fitted_alpha()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(fitted_alpha).get(120), expected)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="envoie SIGINT")
def test_ctrl_c_stops_a_long_fit():
    script = """
import signal
import numpy as np
from hyperplan import SVM
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=(200_000, 20))
y = np.resize([1.0, -1.0], len(X))
for m in (2000, len(X)):
    print(m, flush=True)
    SVM(C=10, gamma=0.05).fit(X[:m], y[:m])
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        try:
            assert [child.stdout.readline() for _ in range(2)] == ["2000\n", "200000\n"]
            time.sleep(1)
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=20)[1]
        finally:
            child.kill()


def test_progress_is_shown_only_on_request(capsys):
    X, y = sample(800)
    classify(Kernel(), X, y, 1.0)
    assert capsys.readouterr() == ("", "")
    result = classify(Kernel(), X, y, 1.0, verbose=True)
    last = capsys.readouterr().err.split("\r")[-1]
    assert f"{result.n_iter} pas" in last and "écart KKT 0,00" in last


@pytest.mark.parametrize("kind", ["rbf", "linear", "sigmoid"])
@pytest.mark.parametrize("seed", range(4))
def test_compiled_steps_are_the_chapters_bit_for_bit(kind, seed):
    X, y = sample(150, seed=seed)
    K = Kernel(kind, 0.3)(X.round(seed))  # arrondir crée des doublons et des ex æquo
    C = 5 * np.random.default_rng(seed).integers(0, 4, 150) * y
    states = [(np.zeros(150), y.copy(), np.minimum(0, C), np.maximum(0, C)) for _ in range(2)]
    count = pairs.steps(K, *states[0], 1e-9, 1500, choice.stable_argmax)
    assert steps.steps(K, *states[1], 1e-9, 1500, None) == count > 30
    np.testing.assert_array_equal(*states)


@pytest.fixture(params=[0, np.inf], ids=["compiled", "numpy"])
def both_paths(request, monkeypatch):
    monkeypatch.setattr(choice, "MANY_ENTRIES", request.param)


@pytest.mark.usefixtures("both_paths")
@pytest.mark.parametrize("kind", ["rbf", "poly", "sigmoid", "linear"])
@pytest.mark.parametrize(
    ("rows", "count", "d"), [(0, 3, 2), (1, 1, 1), (5, 131, 3), (129, 6, 4), (4100, 9, 601)]
)
def test_expand_matches_the_plain_sum(kind, rows, count, d):
    rng = np.random.default_rng(1)
    X, centers, weights = (rng.normal(size=s) for s in ((rows, d), (count, d), count))
    kernel = Kernel(kind, 1 / d, 4, -0.3)
    expected = gram(kernel, X, centers) @ weights
    for points in (X, np.asfortranarray(X)):
        found = kernel.expand(points, centers, weights)
        np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-12)


@pytest.mark.usefixtures("both_paths")
def test_vectorised_functions_are_accurate_to_the_last_digits():
    x, one = np.geomspace(1e-12, 26.5, 5000)[:, None], np.ones((1, 1))
    found = Kernel("rbf").expand(x, 0 * one, one[0])
    np.testing.assert_allclose(found, np.exp(-(x[:, 0] ** 2)), rtol=1e-15)
    found = Kernel("sigmoid").expand(np.r_[x, -x], one, one[0])
    np.testing.assert_allclose(found, np.tanh(np.r_[x, -x][:, 0]), rtol=1e-15)
    assert not Kernel("rbf").expand(1e200 * x, one, one[0]).any()


@pytest.mark.usefixtures("both_paths")
@pytest.mark.parametrize("unit", [1, 1e8])
def test_gaussian_kernel_on_a_wide_table_of_zeros(unit):
    rng = np.random.default_rng(0)
    X = np.c_[np.eye(15)[rng.integers(15, size=(300, 20))].reshape(300, -1), rng.normal(size=300)]
    X[:, -1] += unit * (np.arange(300) % 2)  # trop loin de zéro, la formule rapide doit s'effacer
    X[7], weights, kernel = 0, rng.normal(size=41), Kernel("rbf", 0.05)
    expected = gram(kernel, X, X[:41]) @ weights
    np.testing.assert_allclose(kernel.expand(X, X[:41], weights), expected, rtol=0, atol=1e-13)


def test_a_wide_one_hot_table_is_solved():
    rng = np.random.default_rng(0)
    X = np.eye(15)[rng.integers(15, size=(1200, 20))].reshape(1200, -1)
    y, kernel = np.sign(X @ rng.normal(size=300)), Kernel("rbf", 0.05)
    check_optimal(classify(kernel, X, y, 10.0), gram(kernel, X, X), y, -np.ones(1200), 10.0, 1e-3)


def test_expand_refuses_mismatched_shapes():
    with pytest.raises(ValueError, match="mêmes attributs"):
        Kernel().expand(np.ones((20, 3)), np.ones((2, 9)), np.ones(2))


@pytest.mark.parametrize("seed", range(3))
def test_newton_equalises_the_residuals_of_those_left_free(seed):
    X, y = sample(60, seed=seed)
    K, c, r, bound = Kernel("rbf", 0.2)(X), np.zeros(60), y.copy(), np.full(60, 0.5)
    assert newton_steps(K, c, r, -bound, bound, 1000) > 10  # autant de variables retirées
    np.testing.assert_allclose(r, y - K @ c, atol=1e-12)
    assert abs(c.sum()) < 1e-12 and np.ptp(r[np.abs(c) < 0.5]) < 1e-9
