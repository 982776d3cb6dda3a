"""Les réponses les plus naturelles aux cinq devoirs, pour mesurer les fausses alertes.

Un modèle de langage les a écrites d'après les seuls énoncés, en suivant leurs indications.
"""

import itertools
import math

import numpy as np
from cvxopt import matrix, solvers
from scipy.spatial.distance import cdist
from scipy.special import gammaln, logsumexp
from scipy.stats import binom

from hyperplan import bounds


def log_tail(k, n, r):
    if k == n or r == 0:
        return 0.0
    if r == 1:
        return -np.inf
    i = np.arange(k + 1)
    log_binom = gammaln(n + 1) - gammaln(i + 1) - gammaln(n - i + 1)
    terms = log_binom + i * np.log(r) + (n - i) * np.log1p(-r)
    return logsumexp(terms)


def upper_bound(k, n, delta):
    if k == n:
        return 1.0
    low, high = 0.0, 1.0
    while high - low > 1e-12:
        mid = (low + high) / 2
        if log_tail(k, n, mid) >= math.log(delta):
            low = mid
        else:
            high = mid
    return low


def required_size(k, target, delta):
    def enough(n):
        return log_tail(k, n, target) <= math.log(delta)

    low, high = k, k + 1
    while not enough(high):
        low = high
        high *= 2
    while high - low > 1:
        mid = (low + high) // 2
        if enough(mid):
            high = mid
        else:
            low = mid
    return high


def coverage(limits, r):
    n = len(limits) - 1
    probabilities = binom.pmf(np.arange(n + 1), n, r)
    return probabilities[limits >= r].sum()


def worst_coverage(limits):
    n = len(limits) - 1
    worst = 1.0
    for u in limits:
        if u < 1:
            probabilities = binom.pmf(np.arange(n + 1), n, u)
            worst = min(worst, probabilities[limits > u].sum())
    return worst


def selection_coverage(wrong, samples, limits):
    risks = wrong.mean(axis=0)
    count = 0
    for sample in samples:
        errors = wrong[sample].sum(axis=0)
        best = np.argmin(errors)
        if risks[best] <= limits[errors[best]]:
            count += 1
    return count / len(samples)


def kl_divergence(Q, P):
    with np.errstate(divide="ignore", invalid="ignore"):
        terms = np.where(Q > 0, Q * (np.log(Q) - np.log(P)), 0.0)
    return terms.sum(axis=-1)


def vote_risks(votes, y, Q):
    errors = (votes != y[:, None]).mean(axis=0)
    gibbs = errors @ Q
    predictions = np.where(votes @ Q > 0, 1, -1)
    return gibbs, np.mean(predictions != y)


def kl_inverse(q, epsilon):
    if q == 1 or epsilon == np.inf:
        return 1.0
    low, high = q, 1.0
    while high - low > 1e-10:
        p = (low + high) / 2
        if kl_divergence(np.array([q, 1 - q]), np.array([p, 1 - p])) <= epsilon:
            low = p
        else:
            high = p
    return low


def posterior(risks, P, beta):
    with np.errstate(divide="ignore"):
        logs = np.log(P) - beta * risks
    weights = np.exp(logs - logs.max())
    return weights / weights.sum()


def certify_vote(votes, y, P, betas, delta):
    m = len(y)
    risks = (votes != y[:, None]).mean(axis=0)
    best_Q, best_bound = None, np.inf
    for beta in betas:
        Q = posterior(risks, P, beta)
        epsilon = (kl_divergence(Q, P) + np.log(bounds.xi(m) / delta)) / m
        bound = kl_inverse(Q @ risks, epsilon)
        if bound < best_bound:
            best_Q, best_bound = Q, bound
    return best_Q, best_bound, min(1.0, 2 * best_bound)


def gram(A, B, kernel, gamma=1.0, degree=3, coef0=0.0):
    if kernel == "linear":
        return A @ B.T
    elif kernel == "poly":
        return (gamma * (A @ B.T) + coef0) ** degree
    elif kernel == "rbf":
        return np.exp(-gamma * cdist(A, B, "sqeuclidean"))
    elif kernel == "sigmoid":
        return np.tanh(gamma * (A @ B.T) + coef0)
    raise ValueError("Noyau inconnu")


def fit_ridge(K, y, lam):
    m = len(y)
    M = np.zeros((m + 1, m + 1))
    M[:m, :m] = K + lam * np.eye(m)
    M[:m, m] = 1
    M[m, :m] = 1
    solution = np.linalg.solve(M, np.append(y, 0))
    return solution[:m], solution[m]


def make_folds(m, n_folds, seed):
    rng = np.random.default_rng(seed)
    return rng.permutation(np.arange(m) % n_folds)


def ridge_scores(X, y, X_new, lam, **params):
    mean = X.mean(axis=0)
    std = X.std(axis=0)
    std[std < 1e-12] = 1
    Z = (X - mean) / std
    Z_new = (X_new - mean) / std
    a, b = fit_ridge(gram(Z, Z, **params), y, lam)
    return gram(Z_new, Z, **params) @ a + b


def cv_risk(X, y, folds, lam, **params):
    errors = 0
    for fold in np.unique(folds):
        test = folds == fold
        scores = ridge_scores(X[~test], y[~test], X[test], lam, **params)
        errors += np.sum(np.where(scores > 0, 1, -1) != y[test])
    return errors / len(y)


def tune(X, y, folds, grid):
    best, best_risk = None, np.inf
    for values in itertools.product(*grid.values()):
        params = dict(zip(grid, values, strict=True))
        risk = cv_risk(X, y, folds, **params)
        if risk < best_risk:
            best, best_risk = params, risk
    return best, best_risk


def solve_primal(X, y):
    X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    m, d = X.shape
    P = np.eye(d + 1)
    P[d, d] = 0
    G = -y[:, None] * np.hstack([X, np.ones((m, 1))])
    try:
        result = solvers.qp(matrix(P), matrix(np.zeros(d + 1)), matrix(G), matrix(-np.ones(m)))
    except (ValueError, ArithmeticError):
        return None
    u = np.array(result["x"]).ravel()
    w, b = u[:d], u[d]
    if np.min(y * (X @ w + b)) < 1 - 1e-4:
        return None
    return w, b


def solve_dual(K, y):
    y = np.asarray(y, dtype=float)
    m = len(y)
    P = matrix(np.outer(y, y) * K)
    q = matrix(-np.ones(m))
    G = matrix(-np.eye(m))
    h = matrix(np.zeros(m))
    result = solvers.qp(P, q, G, h, matrix(y[None, :]), matrix(0.0))
    return np.array(result["x"]).ravel()


def recover_hard_bias(K, y, a):
    scores = K @ (a * y)
    return -(scores[y == 1].min() + scores[y == -1].max()) / 2


def kkt_residuals(X, y, w, b, a):
    margins = y * (X @ w + b)
    return {
        "stationarity": np.max(np.abs(w - (a * y) @ X)),
        "balance": abs(a @ y),
        "primal": max(0, np.max(1 - margins)),
        "dual": max(0, np.max(-a)),
        "complementarity": np.max(np.abs(a * (margins - 1))),
    }


def margin_bracket(X, y, w, a):
    scores = X @ w / np.linalg.norm(w)
    low = (scores[y == 1].min() - scores[y == -1].max()) / 2
    a = np.maximum(a, 0)
    plus = a[y == 1] @ X[y == 1] / a[y == 1].sum()
    minus = a[y == -1] @ X[y == -1] / a[y == -1].sum()
    return low, np.linalg.norm(plus - minus) / 2


def slacks(X, y, w, b):
    return np.maximum(0, 1 - y * (X @ w + b))


def objective(X, y, w, b, costs):
    return 0.5 * w @ w + costs @ slacks(X, y, w, b)


def recover_soft_bias(X, y, a, costs):
    w = (a * y) @ X
    beta = y - X @ w
    zero = a < 1e-6 * costs
    full = a > costs - 1e-6 * costs
    free = ~zero & ~full
    if free.any():
        return beta[free].mean()
    below = (zero & (y == 1)) | (full & (y == -1))
    return (beta[below].max() + beta[~below].min()) / 2


def subgradient(X, y, w, b, costs):
    active = y * (X @ w + b) < 1
    weights = costs * y * active
    return w - weights @ X, -weights.sum()


def descend(X, y, costs, n_steps):
    w, b = np.zeros(X.shape[1]), 0.0
    best_w, best_b = w, b
    values = [objective(X, y, w, b, costs)]
    best = values[0]
    counts = np.zeros(len(y))
    for t in range(1, n_steps + 1):
        counts += y * (X @ w + b) < 1
        g, g_b = subgradient(X, y, w, b, costs)
        w = w - g / t
        b = b - g_b / t
        values.append(objective(X, y, w, b, costs))
        if values[-1] < best:
            best, best_w, best_b = values[-1], w, b
    return best_w, best_b, np.array(values), costs * counts / n_steps


def lower_bound(X, y, a, costs):
    a = np.clip(a, 0, costs)
    plus, minus = a[y == 1].sum(), a[y == -1].sum()
    if plus > minus:
        a[y == 1] *= minus / plus
    elif minus > plus:
        a[y == -1] *= plus / minus
    w = (a * y) @ X
    return a.sum() - 0.5 * w @ w
