"""Chaque problème de la banque, sur 200 graines, contre hyperplan, SciPy ou scikit-learn."""

import re
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import metrics
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.class_weight import compute_class_weight

from hyperplan import SVM, SVR, KernelRidge, LinearSeparator, bounds, risk
from hyperplan.kernels import Kernel
from hyperplan_cours.problems import papers
from hyperplan_cours.problems.bank import BANK


def hard(X, y):
    return SVM(C=1e6, kernel="linear", tol=1e-9).fit(np.reshape(X, (len(y), -1)), y)


def signed(X, y, w, b):
    return y * LinearSeparator(np.atleast_1d(w), b).decision_function(np.reshape(X, (len(y), -1)))


def hinge(X, y, w, b):
    return len(y) * metrics.hinge_loss(y, y * signed(X, y, w, b))


def threshold_risk(x, y, t, **_):
    risks = [risk.empirical_risk(LinearSeparator([1], -s), x[:, None], y) for s in (t, 0, *x)]
    return risks[0], min(risks)


def bayes_risk(plus, minus, h, **_):
    risks = [np.where(np.array(g) > 0, minus, plus).sum() for g in (h, *product([-1, 1], repeat=3))]
    return risks[0], min(risks)


def rote_learning(size, seen, p, **_):
    unseen = np.arange(size - seen)
    return 0, np.sum(unseen < round(p * len(unseen))) / size


def bound_from_table(k, n, delta, risks, **_):
    return k / n, min(r for r in risks if stats.binom.cdf(k, n, r) <= delta)


def no_error(n, delta, goal, **_):
    found = bounds.binomial_tail_bound(0, np.arange(1, 500), delta)
    return found[int(n) - 1], 1 + np.argmax(found <= goal)


def best_of_many(k, n, count, **_):
    return (np.ceil(1000 * stats.beta.ppf(1 - 0.05 / count, k + 1, n - k)) / 1000,)


def gibbs_and_vote(votes, y, Q, **_):
    return risk.gibbs_risk(votes.T, y, Q), np.mean(np.sign(Q @ votes) != y)


def divergence(P, Q, **_):
    return bounds.kl_divergence(Q, P), max(bounds.kl_divergence(e, P) for e in np.eye(4))


def mcallester(r, m, kl, **_):
    return bounds.mcallester_bound(r, int(m), kl) * np.array([1, 2])


def feature_map(u, v, d, **_):
    k = Kernel("poly", gamma=1, degree=2, coef0=1)([u], [v]).item()
    return k, PolynomialFeatures(2).fit(np.ones((1, int(d)))).n_output_features_


def kernel_distance(u, v, gamma, **_):
    K = Kernel("rbf", gamma=gamma)([u, v], [u, v])
    return K[0, 1], [1, -1] @ K @ [1, -1]


def invalid_gram(p, q, s, **_):
    def lowest(t):
        return np.linalg.eigvalsh([[p, t], [t, q]])[0]

    assert lowest(s) < 0
    return np.array([1, -1]) @ [[p, s], [s, q]] @ [1, -1], optimize.brentq(lowest, 0, s)


def ridge_by_hand(s, lam, y, near, **_):
    model = KernelRidge(lam, kernel="precomputed").fit([[1, s], [s, 1]], y)
    return model.predict([[1, 0], near])  # la ligne (1, 0) lit le coefficient a_1


def margin_of_a_line(X, y, w, b, **_):
    best = max(min(y * (X @ w + c)) for c in np.arange(-25, 25, 0.5))
    return min(signed(X, y, w, b)) / np.linalg.norm(w), best / np.linalg.norm(w)


def score_and_distance(x, w, b, c, **_):
    step = np.linalg.lstsq([w], [-b - w @ x])[0]
    return np.linalg.norm(step), LinearSeparator(c * w, c * b).decision_function([x])[0]


def primal_on_a_line(x, y, **_):
    model = hard(x, y)
    return model.coef_.item(), model.intercept_.item(), model.margin_


def canonical_scale(X, y, w, b, rho, **_):
    c = 1 / min(signed(X, y, w, b))
    assert hard(X, y).margin_ >= rho - 1e-6
    return c, np.sum((c * w) ** 2) / 2


def dual_of_two(X, y, **_):
    model = hard(X, y)
    return model.alpha_[0], model.intercept_.item(), np.sum(model.coef_**2) / 2


def dual_of_three(X, y, **_):
    model = hard(X, y)
    return model.alpha_[1], model.alpha_[0], model.intercept_.item()


def weak_duality(X, y, w, b, a, **_):
    dual = a.sum() - a @ (np.outer(y, y) * (X @ X.T)) @ a / 2
    assert min(signed(X, y, w, b)) >= 1 and a @ y == 0
    assert dual < np.sum(hard(X, y).coef_ ** 2) / 2 < w @ w / 2
    return w @ w / 2, dual


def kkt_check(X, y, w, b, a, verdict, **_):
    assert np.allclose(hard(X, y).alpha_, a) == verdict.endswith("c'est")
    assert np.allclose((a * y) @ X, w) and a @ y == 0
    return min(signed(X, y, w, b)), w @ w - a.sum()


def from_multipliers(X, y, a, x, **_):
    model = hard(X, y)
    assert np.allclose(model.alpha_, a)
    return model.alpha_[2], model.decision_function([x])[0]


def leave_one_out(m, count, **_):
    return (count / m,)


def smo_step(x, y, c, C, **_):
    K, move = np.outer(x, x), np.array([1, -1, 0])
    steps = np.arange(0, 2, 1 / 16000)
    tried = c + steps[:, None] * move
    dual = np.where((tried * y <= C + 1e-12).all(1), tried @ y - (tried @ x) ** 2 / 2, -np.inf)
    return (y - K @ c) @ move, move @ K @ move, steps[dual.argmax()]


def reading_slacks(X, y, w, b, C, **_):
    errors = 5 * risk.empirical_risk(LinearSeparator(w, b), X, y)
    return hinge(X, y, w, b), errors, w @ w / 2 + C * hinge(X, y, w, b)


def regimes(y, a, C, **values):
    """Construit une matrice de Gram qui donne ces scores, puis fait retrouver les a_i par SMO."""
    c, f = a * y, y * values["signed"]
    K = np.outer(f, f) / (c @ f) + np.eye(4) - np.outer(c, c) / (c @ c)
    assert c @ f > 0
    found = SVM(C=C, kernel="precomputed", tol=1e-9).fit(K, y).alpha_
    assert found[2] == pytest.approx(a[2])
    return found[[0, 1, 3]]


def tipping_price(small, large, few, many, C, **_):
    tie = optimize.brentq(lambda c: small**2 / 2 + c * many - large**2 / 2 - c * few, 0, 99)
    return small**2 / 2 + C * many, tie


def subgradient_step(x, y, w, b, lam, **_):
    def J(w, b):
        return hinge(x, y, w, b) + lam * w**2

    h = 1e-3
    return J(w, b), (J(w + h, b) - J(w - h, b)) / (2 * h), (J(w, b + h) - J(w, b - h)) / (2 * h)


def hinge_and_error(C, **values):
    y = np.array([1, -1, 1, -1, 1])
    return metrics.hinge_loss(y, y * values["signed"]), 0.5 / C


def tube(x, y, w, b, eps, C, **_):
    excess = np.abs(y - np.polyval([w, b], x)) - eps
    return np.sum(excess > 0), w**2 / 2 + C * excess.clip(0).sum()


def flattest_line(x1, x2, y1, y2, eps, **_):
    model = SVR(1e4, eps, "linear", tol=1e-9).fit([[x1], [x2]], [y1, y2])
    return model.coef_.item(), model.intercept_.item(), np.ptp([y1, y2]) / 2


def recall_and_precision(tp, fn, fp, tn, **_):
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        [1, 1, 0, 0], [1, 0, 1, 0], sample_weight=[tp, fn, fp, tn], average="binary"
    )
    return recall, precision, f1


def one_against_one(scores, count, **_):
    wins = np.zeros((4, 4))
    wins[np.triu_indices(4, 1)] = np.sign(scores)
    return 1 + (wins - wins.T).sum(1).argmax(), len(list(combinations(range(int(count)), 2)))


def balanced_weights(m, rare, C, **_):
    weights = compute_class_weight("balanced", classes=np.arange(2), y=1 * (np.arange(m) < rare))
    return C * weights[1], weights[1] / weights[0]


def as_floats(value):
    if isinstance(value, Fraction):
        return float(value)
    if isinstance(value, list | np.ndarray) and not isinstance(value[0], str | tuple):
        return np.array(value, dtype=float)
    return value


@pytest.mark.slow
@pytest.mark.parametrize("kind", BANK, ids=lambda kind: kind.name)
def test_200_seeds_are_right_and_fit_for_a_pencil(kind):
    problems = {p.wording: p for p in map(kind.draw, range(200))}
    assert len(problems) >= 40
    for problem in problems.values():
        answers = [part.answer for part in problem.parts if part.answer is not None]
        expected = globals()[kind.name](**{k: as_floats(v) for k, v in problem.values.items()})
        assert list(map(float, answers)) == pytest.approx(list(expected), abs=1e-5), problem.wording
        assert all(isinstance(a, float) or Fraction(a).denominator <= 1000 for a in answers)
        assert all(abs(a) < 1000 for a in answers)
        text = problem.wording + "".join(part.solution for part in problem.parts)
        assert not re.search(r"@|Fraction|None|\d\.\d|- -|\+ -", text) and text.count("$") % 2 == 0
        for part in (part for part in problem.parts if part.answer is None):
            assert part.solution.count("(1 point)") == part.points


def test_the_bank_covers_the_course():
    assert len(BANK) >= 30 and {*range(4, 15), 20} <= {kind.chapter for kind in BANK}


@pytest.mark.parametrize("kind", BANK, ids=lambda kind: kind.name)
def test_no_private_variant_is_on_the_site_even_with_the_sites_seed(kind):
    drawn = {problem.wording for problem in papers.private(kind, "site", 26)}
    assert len(drawn) == 26 and not drawn & {problem.wording for problem in papers.public(kind)}


def test_a_paper_fits_its_time_and_visits_every_chapter_before_repeating_one():
    kinds = papers.choose([5, 9, 10, 11, 12], 60, "x")
    assert 55 <= sum(kind.minutes for kind in kinds) <= 60
    assert {kind.chapter for kind in kinds} == {5, 9, 10, 11, 12}
