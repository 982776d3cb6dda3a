"""Les problèmes longs : leurs réponses, puis ce qu'ils font démontrer, sur des cas tirés au hasard.

Chaque primal est résolu par cvxopt tel qu'il est énoncé ; chaque dual, tel que le corrigé le donne.
"""

from itertools import combinations, product

import numpy as np
import pytest
from cvxopt import matrix, solvers
from problem_keys import ceiling, check_keys
from scipy import linalg, optimize, special, stats
from sklearn.linear_model import SGDClassifier
from sklearn.svm import OneClassSVM

from hyperplan import SVM, KernelLogistic, KernelRidge, bounds
from hyperplan.kernels import Kernel, is_positive_semidefinite
from hyperplan_cours.problems.bank import BANK

LONG = [kind for kind in BANK if kind.long]
OPTIONS = {"show_progress": False, "abstol": 1e-11, "reltol": 1e-11, "feastol": 1e-9}


def near(value, tolerance=1e-5):
    return pytest.approx(value, abs=tolerance)


def qp(P, q, G, h, A=None, b=0):
    """Le minimum de ½ uᵀPu + q·u sous Gu ≤ h et A·u = b : u, sa valeur, les multiplicateurs."""
    data = [P, q, G, h] + ([] if A is None else [[A], [b]])
    found = solvers.qp(*(matrix(np.array(item, float)) for item in data), options=OPTIONS)
    return np.ravel(found["x"]), found["primal objective"], np.ravel(found["z"])


def boxed(K, linear, low, high, A=None, b=0):
    """Le maximum de linear·a − ½ aᵀKa dans une boîte, et sa valeur."""
    m = len(K)
    limits = np.r_[-np.broadcast_to(low, m), np.broadcast_to(high, m)]
    a, value, _ = qp(K, -np.broadcast_to(linear, m), np.r_[-np.eye(m), np.eye(m)], limits, A, b)
    return a, -value


def slack_primal(Z, floor, free, prices):
    """min ½‖w‖² + free·u + prices·ξ sous Z(w, u) + ξ ≥ floor et ξ ≥ 0."""
    (m, d), k = Z.shape, len(free)
    P, q = np.diag(np.arange(d + m) < d - k), np.r_[np.zeros(d - k), free, prices]
    G = -np.block([[Z, np.eye(m)], [np.zeros((m, d)), np.eye(m)]])
    u, value, multipliers = qp(P, q, G, np.r_[-np.broadcast_to(floor, m), np.zeros(m)])
    return u[:d], value, multipliers[:m]


def lifted(X, y):
    return y[:, None] * np.column_stack([X, np.ones(len(y))])


def margin_perceptron(X, y, theta):
    """La descente de scikit-learn sur la charnière corrige quand w·z ≤ θ, si son pas est 1/θ."""
    Z, step = lifted(X, y), (1 - 1e-9) / theta
    model = SGDClassifier(penalty=None, fit_intercept=False, learning_rate="constant", eta0=step)
    w, count = np.zeros(Z.shape[1]), 0
    while np.any(Z @ w <= theta + 1e-6):
        for z in Z:
            before, w = w, model.partial_fit([z], [1], classes=[-1, 1]).coef_[0] / step
            count += not np.allclose(before, w)
    return count, w


def perceptron_with_margin(x, y, theta, r, share, **_):
    needed = optimize.brentq(lambda t: t / (r * r + 2 * t) - share, 0, 1e4, xtol=1e-9)
    return margin_perceptron(x, y, theta)[0], r * r + 2 * needed


def rule_costs(mass, p, c):
    rules = np.array(list(product(range(3), repeat=len(p))))
    return rules, np.array([1 - p, p, 0 * p + c])[rules, range(len(p))] @ mass


def abstention(mass, p, c, **_):
    return (rule_costs(mass, p, c)[1].min(),)


def noisy_test_labels(k, n, eta, B, **_):
    assert ceiling(stats.beta.ppf(0.95, k + 1, n - k)) == B < 0.5
    return ceiling(optimize.brentq(lambda R: R * (1 - eta) + (1 - R) * eta - B, 0, 1)), B + eta


def occam(d, j, m, uniform, **_):
    value = ceiling(np.log((d + 1) * (2.0 * d) ** j / 0.05) / m)
    weight = 1 / ((d + 1) * special.comb(d, j) * 2**j)
    assert bounds.binomial_tail_bound(0, m, 0.05 * weight) <= value < uniform
    assert uniform == ceiling(np.log(3.0**d / 0.05) / m)
    return (value,)


def change_of_measure(m, kl, r, **_):
    lam = np.array([50, 200, 800])
    found = r + (kl + np.log(3 / 0.05)) / lam + lam / 8 / m
    assert all(
        bounds.catoni_bound(r, m, kl, c, 0.05 / 3) <= b for c, b in zip(lam / m, found, strict=True)
    )
    return (ceiling(found.min()),)


def gaussian_kl(w, sigma):
    """Par quadrature, coordonnée par coordonnée."""
    nodes, weights = special.roots_hermitenorm(4)
    v = w[:, None] + sigma * nodes
    return (
        np.sum((stats.norm.logpdf(v, w[:, None], sigma) - stats.norm.logpdf(v)) @ weights)
        / weights.sum()
    )


def cloud_width(d, norm, m, r, plain, **_):
    u = norm * np.eye(d)[0]
    least = optimize.minimize_scalar(lambda s: gaussian_kl(s * u, s), bounds=(0.01, 1)).fun
    assert gaussian_kl(u, 1) == near(plain)
    return (ceiling(2 * bounds.mcallester_bound(r, m, least)),)


def minimum_kernel(x1, x2, x, y1, y2, **_):
    features = 1.0 * (np.array([[x1], [x2], [x]]) >= np.arange(1, 8))
    return KernelRidge(1, kernel="linear").fit(features[:2], [y1, y2]).predict(features[2:])


def uncertain_examples(first, second, r, **_):
    angles = np.arctan2(*(second - first)[::-1]) + np.arange(8) * np.pi / 4
    ring = r * np.column_stack([np.cos(angles), np.sin(angles)])
    model = SVM(C=1e6, kernel="linear", tol=1e-9).fit(
        np.r_[first + ring, second + ring], np.repeat([-1, 1], 8)
    )
    return (1 / model.margin_,)


def without_bias(X, y, w, **_):
    model = SVM(C=1e6, kernel="linear", tol=1e-9).fit(np.r_[X, -X], np.r_[y, -y])  # b = 0
    assert model.coef_[0] == near(w)
    return (model.alpha_[0] + model.alpha_[3],)


def ball(X):
    """Avec t = s − ‖c‖², le primal est un programme quadratique : le centre, s, et les a_i."""
    m, d = X.shape
    u, s, a = qp(
        np.diag([2] * d + [0]), np.eye(d + 1)[d], -np.c_[2 * X, np.ones(m)], -(X**2).sum(1)
    )
    return u[:d], s, a


def smallest_ball(X, centre, radius, side, **_):
    c, s, a = ball(X)
    assert [*c, s, a[0], a[1], a[3]] == near([*centre, radius**2, side, side, 0])
    return (a[2],)


def squared_primal(X, y, C):
    Z = lifted(X, y)
    m, d = Z.shape
    u, value, a = qp(
        np.diag([1] * (d - 1) + [0] + [C] * m), np.zeros(d + m), -np.c_[Z, np.eye(m)], -np.ones(m)
    )
    return u[:d], value, a


def squared_slacks(x, y, C, w, a, **_):
    found, _, multipliers = squared_primal(x, y, C)
    model = SVM(C=1e6, kernel="precomputed", tol=1e-9).fit(np.outer(x, x) + np.eye(3) / C, y)
    assert (
        found[0] == near(w) and multipliers == near([a, a, 0]) and model.alpha_ == near([a, a, 0])
    )
    return (found[1],)


def priced(x, y, minus, plus):
    model = SVM(kernel="linear", tol=1e-9, class_weight={-1: minus, 1: plus})
    return model.fit(np.reshape(x, (len(y), -1)), y)


def unequal_prices(start, end, cheap, dear, w, left, middle, right, price, first, second, **_):
    pair, limit = priced([start, end], [-1, 1], cheap, dear), max(first, second)
    below, above = (
        priced([left, middle, right], [1, -1, 1], price, limit * f) for f in (0.99, 1.001)
    )
    assert pair.coef_.item() == near(w) and above.alpha_ == near([first, price, second])
    assert [above.coef_.item(), above.intercept_.item()] == near([0, 1])
    assert [below.coef_.item(), below.intercept_.item()] != near([0, 1])
    return pair.intercept_.item(), limit


def one_class(x, nu, a, **_):
    model = OneClassSVM(kernel="linear", nu=nu, tol=1e-9).fit(x[:, None])  # ses a_i somment à νm
    assert model.dual_coef_[0] / (5 * nu) == near(a[a > 0])
    return model.offset_ / (5 * nu)


def stability(r, lam, m, counts, **_):
    reach = r * slack_primal(np.array([[r]]), 1, [], [1 / (2 * lam)])[0].item()
    return (np.interp(reach, np.arange(5) / 4, counts) / m,)


def quantile_regression(y, loss, **_):
    return (min(range(70), key=lambda b: np.maximum(loss * (y - b), b - y).sum()),)


def logistic_values(X, y, C, w, b, a):
    primal = w @ w / 2 - C * special.log_expit(y * (X @ w + b)).sum()
    return primal, C * stats.bernoulli(a / C).entropy().sum() - np.sum(((a * y) @ X) ** 2) / 2


def logistic_dual(C, w, a, primal, dual, **_):
    y = np.array([1, -1])
    high, low = logistic_values(y[:, None], y, C, np.array([w]), 0, np.full(2, a))
    best = KernelLogistic(C, "linear").fit(y[:, None], y).dual_coef_ @ y
    assert dual <= low <= best**2 / 2 - 2 * C * special.log_expit(best) <= high <= primal
    return (ceiling(high - low),)


def smallest_box(m, k, goal, **_):
    value = ceiling(np.log(special.comb(m, k) * 5 / 0.05) / (m - k))
    assert bounds.compression_bound(k, m) <= value
    return value, min(n for n in range(1, 999) if 4 / (n + 1) <= goal + 1e-12)


def rademacher(scores):
    m = scores.shape[1]
    return (np.array(list(product([-1, 1], repeat=m))) @ scores.T).max(1).mean() / m


def margin_of_votes(size, differing, N, m, theta, share, **_):
    pair = np.array([np.ones(size), np.where(np.arange(size) < differing, -1, 1)])
    bound = share + np.sqrt(8 * np.log(N) / m) / theta + np.sqrt(np.log(20) / 2 / m)
    return rademacher(pair), ceiling(bound)


@pytest.mark.slow
@pytest.mark.parametrize("kind", LONG, ids=lambda kind: kind.name)
def test_the_numerical_steps_are_right(kind):
    check_keys(kind, globals()[kind.recipe.__name__], seeds=40)


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def sample(rng):
    """Deux classes qui se chevauchent, et la matrice des y_i y_j K_ij."""
    y = np.resize([1.0, -1.0, -1.0], 15)
    X = rng.normal(size=(15, 2)) + 0.7 * y[:, None]
    return X, y, np.outer(y, y) * (X @ X.T)


@pytest.fixture
def separable(sample):
    X, y, _ = sample
    return X + 3 * y[:, None], y


def test_the_margin_perceptron_keeps_both_promises(separable):
    Z, theta = lifted(*separable), 40
    rho = 1 / np.linalg.norm(qp(np.eye(3), np.zeros(3), -Z, -np.ones(15))[0])
    (count, w), price = margin_perceptron(*separable, theta), (Z**2).sum(1).max() + 2 * theta
    assert count <= price / rho**2 and min(Z @ w) / np.linalg.norm(w) >= theta * rho / price


def test_abstention_is_rare_and_forgives_a_small_error(rng):
    mass, p, c = rng.dirichlet(np.ones(5)), rng.random(5), 0.3
    (rules, costs), doubt = rule_costs(mass, p, c), np.minimum(p, 1 - p)
    assert mass @ (rules[costs.argmin()] == 2) == near(mass @ (doubt > c))
    assert mass @ (doubt > c) <= mass @ doubt / c
    assert (
        costs[rule_costs(mass, p + rng.uniform(-0.1, 0.1, 5), c)[1].argmin()] <= costs.min() + 0.2
    )


@pytest.mark.parametrize(("R", "eta"), list(product([0.01, 0.1, 0.3], [0.05, 0.2])))
def test_the_corrected_bound_keeps_its_confidence(R, eta):
    k = np.arange(101)
    false = (bounds.binomial_tail_bound(k, 100) - eta) / (1 - 2 * eta) < R
    assert 0 < stats.binom.pmf(k, 100, R * (1 - eta) + (1 - R) * eta) @ false <= 0.05


def test_the_change_of_measure_and_its_moment(rng):
    P, Q = rng.dirichlet(np.ones(6), 2)
    psi, k = 3 * rng.normal(size=6), np.arange(31)
    tilted, log_Z = special.softmax(psi + np.log(P)), special.logsumexp(psi, b=P)
    assert bounds.kl_divergence(Q, tilted) == near(bounds.kl_divergence(Q, P) - Q @ psi + log_Z)
    for R, lam in product(rng.random(5), [1, 10, 50]):
        assert stats.binom.pmf(k, 30, R) @ np.exp(lam * (R - k / 30)) <= np.exp(lam**2 / 240)


def test_the_gaussian_cloud_has_the_stated_risk_and_divergence(rng):
    w, psi, sigma = rng.normal(size=3), np.array([0.6, 0, 0.8]), rng.uniform(0.5, 2)
    drawn = rng.normal(w, sigma, (100_000, 3))
    assert np.mean(drawn @ psi < 0) == near(stats.norm.sf(w @ psi / sigma), 0.007)
    assert gaussian_kl(w, sigma) == near(w @ w / 2 + 1.5 * (sigma**2 - 1 - np.log(sigma**2)))


def test_the_minimum_kernel_measures_slopes(rng):
    x, a = np.sort(rng.choice(np.arange(1, 20), 5, replace=False)), rng.normal(size=5)
    slopes, K = np.cumsum(a[::-1])[::-1], np.minimum.outer(x, x)
    assert np.diff(K @ a, prepend=0) == near(slopes * np.diff(x, prepend=0))
    assert a @ K @ a == near(np.diff(x, prepend=0) @ slopes**2)
    assert is_positive_semidefinite(np.exp(-0.3 * abs(x[:, None] - x)))


def test_the_robust_problems_are_the_stated_ones(separable):
    X, y = separable
    svm = SVM(C=1e6, kernel="linear", tol=1e-9).fit(X, y)
    r, Z, P = svm.margin_ / 2, lifted(X, y), np.diag([1, 1, 0])
    rule = {"type": "ineq", "fun": lambda u: Z @ u - 1 - r * np.linalg.norm(u[:2])}
    found = optimize.minimize(lambda u: u @ P @ u, [5, 5, 0], constraints=rule, tol=1e-12).x
    assert found == near(2 * np.r_[svm.coef_[0], svm.intercept_], 1e-4)
    corners = np.vstack([lifted(X + u, y) for u in product([-r, r], repeat=2)])
    sides = np.block([[s * np.eye(2, 3), -np.eye(2)] for s in (1, -1)])
    G, h = np.r_[np.c_[-Z, np.full((15, 2), r)], sides], np.r_[-np.ones(15), np.zeros(4)]
    with_t = qp(linalg.block_diag(P, np.zeros((2, 2))), np.zeros(5), G, h)[1]
    assert with_t == near(qp(P, np.zeros(3), -corners, -np.ones(60))[1])


def test_coordinate_steps_solve_the_dual_without_bias(separable):
    X, y = separable
    Z, a = y[:, None] * X, np.zeros(15)
    w, value, _ = qp(np.eye(2), np.zeros(2), -Z, -np.ones(15))
    for i in list(range(15)) * 500:
        a[i] = max(0, a[i] + (1 - Z[i] @ (a @ Z)) / (Z[i] @ Z[i]))
    assert (
        a @ Z == near(w) and a.sum() == near(w @ w) and boxed(Z @ Z.T, 1, 0, 99)[1] == near(value)
    )
    penalized = qp(np.diag([1, 1, 1 / 9]), np.zeros(3), -lifted(X, y), -np.ones(15))[1]
    assert boxed(np.outer(y, y) * (X @ X.T + 9), 1, 0, 99)[1] == near(penalized)


def test_the_dual_of_the_smallest_ball(sample):
    K = Kernel("rbf", gamma=0.2)(sample[0], sample[0])
    features = linalg.cholesky(K, lower=True)
    (c, s, _), (a, value) = ball(features), boxed(2 * K, np.diag(K), 0, 9, np.ones(15), 1)
    assert value == near(s) and a @ features == near(c, 1e-4) and s == near(1 - a @ K @ a)
    assert (K @ a)[a > 1e-4] == near(a @ K @ a) and min(K @ a) > a @ K @ a - 1e-5


def test_the_dual_of_squared_slacks(sample):
    X, y, G = sample
    (u, value, _), (a, dual) = squared_primal(X, y, 3), boxed(G + np.eye(15) / 3, 1, 0, 999, y)
    assert [dual, a.sum() / 2] == near([value, value])
    assert a == near(3 * np.maximum(0, 1 - lifted(X, y) @ u), 1e-4)


def test_the_dual_of_unequal_prices(sample):
    X, y, G = sample
    prices, Z = np.where(y > 0, 4, 0.5), lifted(X, y)
    (u, value, _), (a, dual) = slack_primal(Z, 1, [0], prices), boxed(G, 1, 0, prices, y)
    assert dual == near(value) and priced(X, y, 0.5, 4).coef_[0] == near(u[:2])
    assert min((Z @ u)[a < prices - 1e-4]) > 1 - 1e-5 and max((Z @ u)[a > 1e-4]) < 1 + 1e-5


def test_the_dual_of_one_class_and_its_fraction(sample):
    X, cap = sample[0] + 3, 1 / (0.3 * 15)
    u, value, _ = slack_primal(np.c_[X, -np.ones(15)], 0, [-1], np.full(15, cap))
    a, dual = boxed(X @ X.T, 0, 0, cap, np.ones(15), 1)
    assert dual == near(value) and a @ X == near(u[:2])
    assert np.sum(X @ u[:2] < u[2] - 1e-5) <= 0.3 * 15 <= np.sum(a > 1e-5)
    assert boxed(np.inner(*[X - X.mean(0)] * 2), 0, 0, cap, np.ones(15), 1)[1] == near(0)


def test_removing_an_example_moves_the_weights_little(sample):
    Z, lam = sample[1][:, None] * sample[0], 20

    def fit(rows):
        return slack_primal(rows, 1, [], np.full(len(rows), 1 / (2 * lam)))[0]

    w = fit(Z)
    for j, z in enumerate(Z):
        other = fit(np.delete(Z, j, 0))
        assert (
            2 * lam * np.sum((other - w) ** 2) <= max(0, 1 - z @ other) - max(0, 1 - z @ w) + 1e-6
        )
        assert np.linalg.norm(other - w) <= np.linalg.norm(z) / (2 * lam) + 1e-6


def test_the_dual_of_quantile_regression(sample, rng):
    X, y, tau, C = sample[0], rng.normal(size=15), 0.7, 2
    Z = np.c_[X, np.ones(15)]
    u, value, _ = slack_primal(
        np.r_[Z, -Z], np.r_[y, -y], [0], np.repeat([C * tau, C - C * tau], 15)
    )
    (c, dual), r = boxed(X @ X.T, y, C * tau - C, C * tau, np.ones(15)), y - Z @ u
    assert (
        dual == near(value) and c[r > 1e-4] == near(C * tau) and c[r < -1e-4] == near(C * tau - C)
    )
    assert np.sum(r > 1e-4) <= (1 - tau) * 15 and np.sum(r < -1e-4) <= tau * 15


def test_the_dual_of_logistic_regression(sample, rng):
    X, y, _ = sample
    model = KernelLogistic(2, "linear").fit(X, y)
    a, w, other = model.dual_coef_ * y, model.dual_coef_ @ X, rng.normal(size=2)
    primal, dual = logistic_values(X, y, 2, w, model.intercept_, a)
    high, low = logistic_values(X, y, 2, other, rng.normal(), a / 2)
    assert primal == near(dual) and high >= low + np.sum((other - w / 2) ** 2) / 2


def test_the_smallest_box_keeps_its_two_promises(rng):
    sides = [np.ptp(X[X.max(1) < 0.8], axis=0) for X in rng.random((2000, 99, 2))]
    risks = 0.64 - np.prod(sides, axis=1)
    assert 0.9 * 4 / 100 < risks.mean() <= 4 / 100 + 0.001  # presque une égalité
    assert np.mean(risks > (np.log(special.comb(99, 2)) + np.log(100)) / 97) <= 0.05


def test_votes_follow_noise_no_better_than_their_voters(rng):
    voters = rng.choice([-1.0, 1.0], (5, 8))
    votes = np.r_[voters, [(u + v) / 2 for u, v in combinations(voters, 2)]]
    assert (
        rademacher(votes) == near(rademacher(voters)) and rademacher(voters) ** 2 <= np.log(5) / 4
    )
    assert rademacher(np.clip(1 - votes / 0.5, 0, 1)) <= rademacher(votes) / 0.5
