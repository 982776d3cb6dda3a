"""Des réponses justes aux cinq devoirs, obtenues autrement que dans les corrigés."""

import math

import cvxopt
import numpy as np
from scipy import optimize, special, stats
from scipy.spatial.distance import cdist
from sklearn.model_selection import ParameterGrid
from sklearn.preprocessing import StandardScaler

from hyperplan import bounds


def log_tail(k, n, r):
    i = np.arange(k + 1)
    choose = -np.log(n + 1) - special.betaln(n - i + 1, i + 1)
    return special.logsumexp(choose + special.xlogy(i, r) + special.xlog1py(n - i, -r))


def upper_bound(k, n, delta):
    if k == n:
        return 1
    return optimize.brentq(lambda r: log_tail(k, n, r) - math.log(delta), 0, 1 - 1e-15)


def required_size(k, target, delta):
    sizes = np.arange(k + 1, 120_000)
    return sizes[np.argmax(stats.binom.cdf(k, sizes, target) <= delta)]


def coverage(limits, r):
    n = len(limits) - 1
    return sum(stats.binom.pmf(k, n, r) for k in range(n + 1) if limits[k] >= r)


def worst_coverage(limits):
    return min(coverage(limits, min(1, u + 1e-13)) for u in limits)


def selection_coverage(wrong, samples, limits):
    counts = np.array([np.bincount(rows, minlength=len(wrong)) for rows in samples]) @ wrong
    return (wrong.mean(0)[counts.argmin(1)] <= limits[counts.min(1)]).mean()


def kl_divergence(Q, P):
    return (special.xlogy(Q, Q) - special.xlogy(Q, P)).sum(axis=-1)


def vote_risks(votes, y, Q):
    against = (votes != y[:, None]) @ Q
    return [against.mean(), np.where(y == 1, against >= 0.5, against > 0.5).mean()]


def kl_inverse(q, epsilon):
    top = 1 - 1e-12
    if epsilon == 0:
        return q
    if q == 1 or bounds.binary_kl(q, top) <= epsilon:
        return 1
    return optimize.brentq(lambda p: bounds.binary_kl(q, p) - epsilon, q, top)


def posterior(risks, P, beta):
    return special.softmax(np.log(P) - beta * risks)


def certify_vote(votes, y, P, betas, delta):
    def certificate(beta):
        Q = posterior(0.5 - y @ votes / (2 * len(y)), P, beta)
        budget = (stats.entropy(Q, P) + math.log(bounds.xi(len(y))) - math.log(delta)) / len(y)
        limit = kl_inverse(vote_risks(votes, y, Q)[0], budget)
        return Q, limit, min(2 * limit, 1)

    return min(map(certificate, betas), key=lambda found: found[1])


def gram(A, B, kernel, gamma=1.0, degree=3, coef0=0.0):
    dots = np.einsum("ik,jk->ij", A, B)
    return {
        "linear": lambda: dots,
        "poly": lambda: np.power(gamma * dots + coef0, degree),
        "rbf": lambda: np.exp(-gamma * cdist(A, B, "sqeuclidean")),
        "sigmoid": lambda: np.tanh(gamma * dots + coef0),
    }[kernel]()


def fit_ridge(K, y, lam):
    inverse = np.linalg.inv(K + lam * np.identity(len(K)))
    b = (inverse @ y).sum() / inverse.sum()
    return inverse @ (y - b), b


def make_folds(m, n_folds, seed):
    folds = np.zeros(m, dtype=int)
    order = np.random.default_rng(seed).random(m).argsort()
    for number, rows in enumerate(np.array_split(order, n_folds)):
        folds[rows] = number
    return folds.tolist()


def ridge_scores(X, y, X_new, lam, **params):
    scale = StandardScaler().fit(X).transform
    a, b = fit_ridge(gram(scale(X), scale(X), **params), y, lam)
    return a @ gram(scale(X), scale(X_new), **params) + b


def cv_risk(X, y, folds, lam, **params):
    errors = 0
    for j in set(folds):
        scores = ridge_scores(X[folds != j], y[folds != j], X[folds == j], lam, **params)
        errors += np.count_nonzero((scores > 0) ^ (y[folds == j] > 0))
    return errors / len(X)


def tune(X, y, folds, grid):
    tried = [(settings, cv_risk(X, y, folds, **settings)) for settings in ParameterGrid(grid)]
    return min(reversed(tried), key=lambda pair: pair[1])


def solve_primal(X, y):
    size = np.abs(X).max()
    G, h = -np.c_[y, X / size * y[:, None]], -np.ones(len(y))
    if not optimize.linprog(np.zeros(G.shape[1]), G, h, bounds=(None, None)).success:
        return None
    P = cvxopt.spdiag([0.0] + [2.0] * X.shape[1])
    z = cvxopt.solvers.qp(P, cvxopt.matrix(0 * G[0]), cvxopt.matrix(G), cvxopt.matrix(h))["x"]
    return np.array(z[1:]).flatten() / size, z[0]


def solve_dual(K, y):
    # Les inconnues sont les a y, et les multiplicateurs négligeables sont mis à zéro.
    data = [K / K.max(), -y, -np.diag(y), 0 * y, np.ones((1, len(y))), np.zeros(1)]
    a = y * np.array(cvxopt.solvers.qp(*[cvxopt.matrix(1.0 * M) for M in data])["x"])[:, 0]
    return np.where(a > 1e-9 * a.max(), a, 0) / K.max()


def recover_hard_bias(K, y, a):
    wanted = y - K @ (a * y)
    return (max(wanted[y == 1]) + min(wanted[y == -1])) / 2


def kkt_residuals(X, y, w, b, a):
    f = X.dot(w) + b
    gaps = [X.T.dot(a * y) - w, [a.dot(y)], (1 - y * f).clip(0), a.clip(max=0), a * (f - y)]
    keys = ["stationarity", "balance", "primal", "dual", "complementarity"]
    return {key: np.linalg.norm(gap, np.inf) for key, gap in zip(keys, gaps, strict=True)}


def margin_bracket(X, y, w, a):
    a = a * (a > 0)
    chord = sum(s * a[y == s] @ X[y == s] / a[y == s].sum() for s in (-1, 1))
    width = min(X[y == 1] @ w) + min(-X[y == -1] @ w)
    return width / 2 / math.hypot(*w), math.hypot(*chord) / 2


def slacks(X, y, w, b):
    return np.array([max(0, 1 - label * (x @ w + b)) for x, label in zip(X, y, strict=True)])


def objective(X, y, w, b, costs):
    return 0.5 * np.linalg.norm(w) ** 2 + np.sum(costs * slacks(X, y, w, b))


def recover_soft_bias(X, y, a, costs):
    t, share = y - X @ X.T @ (y * a), a / costs
    can_rise, can_fall = share < 1 - 1e-6, share > 1e-6
    below, above = np.where(y == 1, can_rise, can_fall), np.where(y == 1, can_fall, can_rise)
    return (max(t[below]) + min(t[above])) / 2


def subgradient(X, y, w, b, costs):
    active = y * (X @ w + b) <= 1  # en un coude, l'autre choix que celui du corrigé
    return w - X[active].T @ (costs * y)[active], -costs[active] @ y[active]


def descend(X, y, costs, n_steps):
    w, b, a, values = np.zeros(X.shape[1]), 0, np.zeros(len(y)), []
    for t in range(1, n_steps + 2):
        values.append(objective(X, y, w, b, costs))
        if values[-1] == min(values):
            best = w.copy(), b
        if t <= n_steps:
            a[y * (X @ w + b) < 1] += 1 / n_steps
            g, g_b = subgradient(X, y, w, b, costs)
            w -= g / t
            b -= g_b / t
    return best[0], best[1], values, a * costs


def lower_bound(X, y, a, costs):
    a = np.minimum(np.maximum(a, 0), costs)
    heavy = y == np.sign(a @ y)
    if heavy.any():
        a[heavy] *= a[~heavy].sum() / a[heavy].sum()
    return a.sum() - 0.5 * a @ (np.outer(y, y) * (X @ X.T)) @ a
