"""Chaque problème court, sur 200 graines, contre hyperplan, SciPy ou scikit-learn."""

from itertools import combinations, product

import numpy as np
import pytest
from problem_keys import ceiling, check_keys
from scipy import optimize, special, stats
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.kernel_approximation import Nystroem
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.utils.class_weight import compute_class_weight

from hyperplan import (
    SVM,
    SVR,
    BallClassifier,
    KernelRidge,
    LinearSeparator,
    MajorityVote,
    Perceptron,
    bounds,
    risk,
)
from hyperplan.kernels import Kernel, is_positive_semidefinite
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
    return ceiling(found[int(n) - 1]), 1 + np.argmax(found <= goal)


def best_of_many(k, n, count, **_):
    return (np.ceil(1000 * stats.beta.ppf(1 - 0.05 / count, k + 1, n - k)) / 1000,)


def gibbs_and_vote(votes, y, Q, **_):
    return risk.gibbs_risk(votes.T, y, Q), np.mean(np.sign(Q @ votes) != y)


def divergence(P, Q, **_):
    return bounds.kl_divergence(Q, P), max(bounds.kl_divergence(e, P) for e in np.eye(4))


def mcallester(r, m, kl, **_):
    return ceiling(bounds.mcallester_bound(r, int(m), kl) * np.array([1, 2]))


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
    assert is_positive_semidefinite(np.array([[1, s, near[0]], [s, 1, near[1]], [*near, 1]]))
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


def two_encodings(sizes, new, first, second, disjoint, other, **_):
    encoder = OneHotEncoder(categories=[np.arange(size) for size in sizes], sparse_output=False)
    codes = encoder.fit_transform([new, first, second])
    near, far = ((codes[1:] - codes[0]) ** 2).sum(1)
    assert near < far == disjoint and other == np.sum((new - second) ** 2) < np.sum(
        (new - first) ** 2
    )
    return codes.shape[1], near, np.sum((new - first) ** 2)


def standardize(x, new, **_):
    scaler = StandardScaler().fit(x[:, None])
    return scaler.scale_[0], scaler.transform([[new]]).item()


def ball_radius(x, y, r, gaps, **_):
    def errors(radius):
        return np.sum(BallClassifier(radius).fit(x[:, None], y).predict(x[:, None]) != y)

    assert errors(min(gaps)) == 0 < errors(min(gaps) + 0.01)
    return errors(r), min(gaps)


def vote_of_thresholds(t1, t2, t3, Q, x, **_):
    voters = [LinearSeparator([s], -s * t) for s, t in ((1, t1), (-1, t2), (1, t3))]
    vote = MajorityVote(voters, Q)
    return vote.decision_function([[x]])[0], np.sum(vote.predict(np.arange(12)[:, None] + 0.5) > 0)


def perceptron_by_hand(X, y, x, **_):
    model = Perceptron().fit(X, y)
    return model.n_updates_, model.decision_function([x])[0]


def boosting_round(m, k, again, fresh, **_):
    signs = np.where(np.arange(m) < k, -1, 1)
    alpha = optimize.brentq(lambda a: signs @ np.exp(-a * signs), 0, 5)  # minimise Z
    p = special.softmax(-alpha * signs)
    return alpha, p[0], p[:again].sum() + p[-fresh:].sum()


def cross_validation(errors, size, **_):
    return (errors / size).mean(1).min(), len(list(product(range(3), range(4)))) + 1


def kkt_gap(x, y, c, r, C, **_):
    assert np.allclose(r, y - np.outer(x, x) @ c) and c.sum() == pytest.approx(0)
    moves = [(c + 1e-6 * (u - v), r @ (u - v)) for u, v in product(np.eye(4), repeat=2)]
    gap = max(slope for d, slope in moves if np.all((d * y >= 0) & (d * y <= C)))
    best = SVM(C=C, kernel="linear", tol=1e-9).fit(x[:, None], y)
    left = best.alpha_.sum() - best.coef_.item() ** 2 / 2 - (c @ y - (c @ x) ** 2 / 2)
    assert 0 < left <= C * 4 * gap / 2
    return gap, C * 4 * gap / 2


def vote_moments(counts, d, truth, **_):
    votes = np.repeat([[-1] * k + [1] * (5 - k) for k in range(4)], counts.astype(int), axis=0)
    y, Q = np.ones(20), np.full(5, 0.2)
    gibbs, joint = risk.gibbs_risk(votes, y, Q), risk.joint_error(votes, y, Q)
    c_bound = np.var(votes @ Q) / np.mean((votes @ Q) ** 2)
    assert d == pytest.approx(risk.disagreement(votes, Q)) and truth == np.mean(votes @ Q < 0)
    assert truth <= c_bound and ceiling(c_bound) < min(2 * gibbs, 4 * joint)
    return gibbs, joint, ceiling(c_bound)


def price_of_pairs(m, kl, gibbs, joint, **_):
    relaxed = 4 * (joint + np.sqrt((2 * kl + np.log(2 * np.sqrt(m) / 0.05)) / (2 * m)))
    assert bounds.tandem_bound(joint, m, kl) <= relaxed and gibbs**2 <= joint
    return 2 * gibbs - 2 * joint, ceiling(relaxed)


def gaussian_gibbs(X, y, w, **_):
    losses = stats.norm.cdf(0, y * (X @ w), np.linalg.norm(X, axis=1))
    assert risk.empirical_risk(LinearSeparator(w, 0), X, y) == pytest.approx(1 / 3)
    return w @ w / 2, losses.round(3).mean()


def clopper_pearson(k, n, delta):
    return ceiling(stats.beta.ppf(1 - delta, k + 1, n - k))


def three_bets(errors, m, P, **_):
    found = clopper_pearson(errors, m, 0.05 * P)
    return found[2], found.min()


def whole_band(m, outside, **_):
    k, j = m - outside, np.arange(m - outside, m)

    ratios = special.binom(j, k) / special.binom(m, k)

    def equation(eps, delta):
        return np.log(delta / m * ratios @ (1 - eps) ** (j - m))

    return ceiling([optimize.brentq(equation, 0, 0.5, (delta,)) for delta in (0.05, 0.01)])


def bound_per_class(missed, sick, alarms, healthy, share, **_):
    both = clopper_pearson(np.array([missed, alarms]), np.array([sick, healthy]), 0.025)
    return both[0], ceiling(both @ [share, 1 - share])


def precision_bound(found, alerts, positives, **_):
    return -ceiling(-stats.beta.ppf(0.05, found, np.array([alerts, positives]) - found + 1))


def rows_and_patients(n, visits, r, **_):
    naive, right = ceiling(bounds.binomial_tail_bound(0, np.array([n * visits, n])))
    assert naive < r < right
    return naive, right, stats.binom.pmf(0, n, r)


def shifted_population(before, after, bound, **_):
    def worst(weights):
        return -optimize.linprog(-weights, [before], [bound], bounds=(0, 1)).fun

    return worst(after), worst(np.eye(3)[before.argmin()])


def score_to_decision(score, C, cost, **_):
    tie = optimize.brentq(lambda f: cost * special.expit(f) - special.expit(-f), -9, 9)
    return special.expit(score), C * special.expit(-score), tie


def conformal_set(n, eps, top, p, **_):
    scores = np.sort([*top, *np.zeros(n - len(top))])
    t = scores[int(np.ceil((1 - eps) * (n + 1) - 1e-9)) - 1]  # la définition par un quantile
    return t, np.sum(1 - p <= t)


def spectrum(first, second, **_):
    counts = CountVectorizer(analyzer="char", ngram_range=(2, 2)).fit_transform([first, second])
    return (counts @ counts.T)[0, 1], metrics.pairwise.cosine_similarity(counts)[0, 1]


def nystrom(K, near, other, **_):
    z = Nystroem("precomputed", n_components=2, random_state=0).fit(K).normalization_
    assert (z @ other) @ (z @ other) <= 1
    return np.linalg.solve(K, near)[0], (z @ near) @ (z @ other), 1 - (z @ near) @ (z @ near)


def compression(m, k, **_):
    classic = bounds.compression_bound(k, m, form="classical")
    return ceiling(np.array([classic, bounds.binomial_tail_bound(0, m - k)]))


def growth(m, d, **_):
    def count(n):
        return len(
            {tuple(s * np.sign(np.arange(n) - t + 0.5)) for t in range(n + 1) for s in (1, -1)}
        )

    v = max(n for n in range(1, 6) if count(n) == 2**n)
    return count(m), v, special.comb(m, range(v + 1)).sum(), d + 1


def vc_bound(d, m, r, **_):
    growth = (np.e * m / (d + 1)) ** (d + 1)
    return (ceiling(r + np.sqrt(2 * np.log(growth) / m) + np.sqrt(-np.log(0.05) / 2 / m)),)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [k for k in BANK if not k.long], ids=lambda kind: kind.name)
def test_200_seeds_are_right_and_fit_for_a_pencil(kind):
    check_keys(kind, globals()[kind.recipe.__name__], seeds=200)
