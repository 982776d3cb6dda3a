"""Les gradients, les optimiseurs et les trois représentations de w."""

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.spatial.distance import cdist

from hyperplan import bounds
from hyperplan._fast.bands import BandedMatrix
from hyperplan.datasets import load_dataset, make_environment
from hyperplan.kernels import Kernel
from hyperplan.pbgd import features
from hyperplan.pbgd.descent import Objective, catoni_criterion, descend, seeger_criterion
from hyperplan.pbgd.estimator import OPTIMIZERS
from hyperplan.pbgd.features import DualSpace, PrimalSpace, Subspace, make_space
from hyperplan.pbgd.minima import ConvexObjective, best_norm, catoni_path
from hyperplan.pbgd.variants import pbgd1

M = 60
X, y = make_environment("moons").sample(M, random_state=0)
EVERYONE = np.ones(M)
SPACES = {
    "primal": PrimalSpace(np.asarray, X, y),
    "rbf": DualSpace(Kernel("rbf"), X, y),
    "poly": DualSpace(Kernel("poly", degree=2, coef0=1), X, y),
    "subspace": Subspace(Kernel("poly", degree=3, coef0=1), X, y, X[:7]),
}
CRITERIA = {
    "seeger": lambda m: seeger_criterion(m, 0.05),
    "catoni": lambda m: catoni_criterion(m, 3),
}


@pytest.mark.parametrize("kind", [Objective, ConvexObjective])
@pytest.mark.parametrize("criterion", CRITERIA.values(), ids=CRITERIA)
@pytest.mark.parametrize("space", SPACES.values(), ids=SPACES)
def test_gradient_matches_finite_differences(space, criterion, kind):
    rng = np.random.default_rng(0)
    used = np.sign(np.arange(M) % 4.0)
    objective = kind(space, criterion(45), used, rng.normal(0.5, 1, size=M))
    for _ in range(3):
        v, d = (space.vector(rng.normal(size=space.dim) / 5) for _ in range(2))
        value, gradient, _ = objective.gradient(v)
        ahead, behind = (objective.gradient(v + h * d)[0] for h in (1e-5, -1e-5))
        slope = (ahead - behind) / 2e-5
        assert space.dot(gradient, d) == pytest.approx(slope, rel=1e-5, abs=1e-9)
        assert objective.along(v - d, d)(1) == pytest.approx((value, slope), rel=1e-5, abs=1e-9)


@pytest.mark.parametrize("G", [0, 1e-9, 0.07, 0.5, 0.99, 1])
@pytest.mark.parametrize(("m", "kl"), [(1, 0), (235, 11.4), (50, 1e4), (10**6, 3)])
def test_seeger_criterion_is_the_bound(G, m, kl):
    value, factor, c = seeger_criterion(m, 0.05)(G, kl)
    assert value == pytest.approx(bounds.seeger_bound(G, m, kl), abs=1e-9)
    assert 0 <= c < np.inf and 0 < factor < np.inf


@pytest.mark.parametrize("optimizer", OPTIMIZERS.values(), ids=OPTIMIZERS)
def test_descent_reaches_the_minimum_found_by_scipy(optimizer):
    def bound(w):
        G = stats.norm.sf(y * (X @ w) / np.linalg.norm(X, axis=1)).mean()
        return bounds.seeger_bound(G, M, w @ w / 2)

    expected = optimize.minimize(bound, [0.1, 0.1], method="Nelder-Mead", tol=1e-7)
    for space in (SPACES["primal"], DualSpace(Kernel("linear"), X, y)):
        descent = descend(
            Objective(space, seeger_criterion(M, 0.05), EVERYONE), space.zero(), optimizer
        )
        assert descent.converged and np.all(np.diff(descent.values) <= 0)
        assert descent.values[-1] == pytest.approx(expected.fun, abs=1e-6)


@pytest.mark.parametrize("space", SPACES.values(), ids=SPACES)
def test_margins_and_norm_are_those_of_the_returned_separator(space):
    v = space.vector(np.random.default_rng(1).normal(size=space.dim))
    w = space.separator(v)
    gram = np.eye(2) if w.centers is None else w.phi(w.centers)
    assert y * w(X) == pytest.approx(space.margins(v))
    assert w.weights @ gram @ w.weights == pytest.approx(space.dot(v, v))


def test_large_samples_never_get_a_gram_matrix(monkeypatch):
    monkeypatch.setattr(features, "MAX_ENTRIES", 30 * M)
    small = make_space(Kernel("rbf"), X, y)
    assert isinstance(small, Subspace) and small.psi.size <= 30 * M
    exact, restricted = (
        descend(Objective(space, seeger_criterion(M, 0.05), EVERYONE), space.zero()).values[-1]
        for space in (SPACES["rbf"], small)
    )
    assert exact - 1e-6 <= restricted <= exact + 0.005


def test_convex_start_is_no_worse_than_random_restarts():
    points, labels = load_dataset("votes")
    space, rng = PrimalSpace(np.asarray, points, labels), np.random.default_rng(0)
    Cs = [0.1, 1, 10, 100]
    for C, ours in zip(Cs, catoni_path(space, Cs, np.ones(space.m), descend), strict=True):
        objective = Objective(space, catoni_criterion(space.m, C), np.ones(space.m))
        starts = (space.vector(rng.normal(size=space.dim)) for _ in range(10))
        best = min(descend(objective, start).values[-1] for start in starts)
        assert ours.values[-1] <= best * (1 + 1e-4)


def test_best_norm_beats_a_fine_grid():
    margins = np.random.default_rng(0).normal(0.2, 0.15, size=300)
    norms = np.append(np.linspace(0, 40, 2000), best_norm(margins, 0.05))
    G = stats.norm.sf(np.outer(norms, margins)).mean(axis=1)
    values = bounds.seeger_bound(G, 300, norms**2 / 2)
    assert values[-1] <= values.min() + 1e-9


@pytest.mark.parametrize("m", [1, 256, 258, 519, 1025, 1031, 1280])
def test_banded_product_is_the_dense_product(m):
    rng = np.random.default_rng(0)
    points, c = rng.normal(size=(m, 3)), rng.normal(size=m)
    gram, expected = (
        BandedMatrix.of(Kernel("rbf"), points),
        np.exp(-(cdist(points, points) ** 2)) @ c,
    )
    assert gram @ c == pytest.approx(expected, abs=1e-11)
    assert gram.single @ c == pytest.approx(expected, abs=1e-5)
    tiled = BandedMatrix.of(Kernel("rbf"), points, Kernel("rbf")._formula)
    assert tiled @ c == pytest.approx(expected, abs=1e-11)
    assert BandedMatrix.of(Kernel("linear"), points) @ c == pytest.approx(
        points @ (c @ points), abs=1e-10
    )


def test_banded_product_does_not_depend_on_the_thread_count(monkeypatch):
    rng = np.random.default_rng(0)
    points, c = rng.normal(size=(2500, 3)), rng.normal(size=2500)
    gram, products = BandedMatrix.of(Kernel("rbf"), points), []
    for threads in ("1", "2"):
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        products.append(gram @ c)
    assert np.array_equal(*products)
    assert products[0] == pytest.approx(np.exp(-(cdist(points, points) ** 2)) @ c, abs=1e-11)


def test_single_precision_serves_the_descent_but_not_the_bound(monkeypatch):
    space = SPACES["rbf"]
    exact = pbgd1(space, 0.05, descend)
    monkeypatch.setattr(features, "CACHED_EXAMPLES", 0)
    assert space.rounded().gram.bands[0].dtype == np.float32
    fast = pbgd1(space, 0.05, descend)
    a, gram = fast.w.weights, np.exp(-(cdist(X, X) ** 2))
    assert fast.bound == pytest.approx(exact.bound, abs=1e-6)
    assert fast.kl == pytest.approx(a @ gram @ a / 2, rel=1e-13)
    assert fast.gibbs_risk == pytest.approx(stats.norm.sf(y * (gram @ a)).mean(), rel=1e-13)


@pytest.mark.parametrize("n_centers", [None, 20])
def test_bound_stays_exact_on_widely_spread_attributes(n_centers):
    dated = np.c_[X, 1.7e9 * (np.arange(M) % 2)]  # ‖a‖² + ‖b‖² − 2 a·b n'a plus un chiffre juste
    solution = pbgd1(make_space(Kernel("rbf"), dated, y, n_centers), 0.05, descend)
    a, centers = solution.w.weights, solution.w.centers
    assert solution.kl == pytest.approx(a @ np.exp(-(cdist(centers, centers) ** 2)) @ a / 2)
    assert solution.gibbs_risk == pytest.approx(stats.norm.sf(y * solution.w(dated)).mean())
