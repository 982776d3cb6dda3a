"""Les noyaux usuels, calculés par tuiles qui ne quittent pas le cache du processeur.

Une tuile range ``WIDTH`` points attribut par attribut : les boucles sur ses points sont alors
vectorisées par le compilateur. Chaque somme suit toujours le même ordre : le résultat ne dépend ni
du nombre de fils d'exécution ni de la largeur des registres. La précision, simple ou double, est
celle des tuiles.
"""

import math

import numpy as np

from hyperplan._common import Array
from hyperplan._fast.jit import compiled
from hyperplan._fast.threads import share

WIDTH = 128
HEIGHT = 16  # une matrice se remplit par bandes, pour écrire la mémoire à peu près dans l'ordre
LINEAR, POLY, RBF, SIGMOID, SPARSE_RBF = range(5)  # d'abord dans l'ordre de kernels.FORMULAS
CANCELLATION = 16  # γ‖z‖² au plus, pour que ‖x‖² − 2 x·z + ‖z‖² garde ses chiffres
Formula = tuple[int, float, int, float]  # code du noyau, gamma, degree, coef0
Four = tuple[float, float, float, float]

TAYLOR = tuple(1 / math.factorial(k) for k in range(13, 0, -1))
LN2_HEAD, LN2_TAIL = 0.6931471803691238, 1.9082149292705877e-10  # ln 2, en deux morceaux
SHORT_TAYLOR = tuple(np.float32(term) for term in TAYLOR[-6:])
ROUNDER = 1.5 * 2**52  # l'ajouter arrondit à l'entier, qui se lit alors dans les derniers bits


def pack(X: Array) -> Array:
    """Range les lignes de ``X`` en tuiles, complétées par des zéros."""
    return _pack(np.require(X, requirements=["C", "W"]))


def weighted_sums(formula: Formula, tiles: Array, centers: Array, weights: Array) -> Array:
    """Renvoie Σ_j ``weights[j]`` k(x, ``centers[j]``) pour chaque point x des tuiles."""
    (formula, Z), out = _pad(formula, centers, tiles), np.zeros((len(tiles), WIDTH))
    w = np.zeros(len(Z), Z.dtype)
    w[: len(weights)] = weights
    cost = WIDTH * len(Z) * (Z.shape[1] + 20)
    share(lambda part: _sums(formula, tiles[part], Z, w, out[part]), len(tiles), cost)
    return out.ravel()


def matrix(formula: Formula, tiles: Array, centers: Array) -> Array:
    """Renvoie les k(z, x) : une ligne par centre z, une colonne par point x des tuiles."""
    formula, Z = _pad(formula, centers, tiles)
    out = np.empty((len(Z), len(tiles) * WIDTH), Z.dtype)

    def fill(part: slice) -> None:
        rows = slice(HEIGHT * part.start, HEIGHT * part.stop)
        _fill(formula, tiles, Z[rows], out[rows])

    share(fill, -(-len(Z) // HEIGHT), HEIGHT * out.shape[1] * (Z.shape[1] + 20))
    return out[: len(centers)]


def window(formula: Formula, tiles: Array, centers: Array, columns: slice) -> Array:
    """Comme ``matrix``, pour les seuls points dont les rangs sont dans ``columns``."""
    first, skipped = divmod(columns.start, WIDTH)
    values = matrix(formula, tiles[first : -(-columns.stop // WIDTH)], centers)
    return values[:, skipped : skipped + columns.stop - columns.start]


def expand(formula: Formula, X: Array, centers: Array, weights: Array) -> Array:
    """Comme ``weighted_sums``, pour les lignes de ``X``, rangées en tuiles bloc après bloc."""
    if len(X) < WIDTH // 8:  # une tuile presque vide coûte autant qu'une pleine
        return (matrix(formula, pack(centers), X)[:, : len(weights)] * weights).sum(axis=1)
    step = WIDTH * max(16, 2**13 // max(1, X.shape[1]))
    blocks = (pack(X[i : i + step]) for i in range(0, len(X), step))
    return np.concatenate([weighted_sums(formula, b, centers, weights) for b in blocks])[: len(X)]


def _pad(formula: Formula, centers: Array, tiles: Array) -> tuple[Formula, Array]:
    """Complète les centres par des zéros, ou ne garde que leurs valeurs non nulles et leurs rangs.

    Sur un codage disjonctif, cette seconde forme fait plusieurs fois moins d'opérations.
    """
    count, d = centers.shape
    Z = np.zeros((count + -count % 4, d + -d % 4), tiles.dtype)
    Z[:count, :d] = centers
    if formula[0] == RBF and d > 32 and 3 * (n := (Z != 0).sum(axis=1).max(initial=0)) < d:
        ranks = np.argsort(Z == 0, axis=1, kind="stable")[:, : n + -n % 4]
        values = np.take_along_axis(Z, ranks, axis=1)
        if formula[1] * np.einsum("ij,ij->i", values, values).max(initial=0) < CANCELLATION:
            return (SPARSE_RBF, *formula[1:]), np.hstack([values, ranks], dtype=Z.dtype)
    return formula, Z


@compiled
def _pack(X: Array) -> Array:
    m, d = X.shape
    last = (d + -d % 4) * WIDTH  # une dernière rangée reçoit les ‖x‖²
    tiles = np.zeros(((m + WIDTH - 1) // WIDTH, last + WIDTH), X.dtype)
    for i in range(m):
        total = 0.0
        for k in range(d):
            tiles[i // WIDTH, k * WIDTH + i % WIDTH], total = X[i, k], total + X[i, k] * X[i, k]
        tiles[i // WIDTH, last + i % WIDTH] = total
    return tiles


@compiled
def _split_exp(x: float) -> tuple[float, float]:
    """Écrit exp(x) = 2ⁿ (1 + e) pour x ≤ 0. Contrairement à ``math.exp``, ceci se vectorise."""
    shifted = x * (1 / math.log(2)) + ROUNDER
    n = shifted - ROUNDER
    rest = x - n * LN2_HEAD - n * LN2_TAIL
    series = TAYLOR[0]
    for k in range(1, len(TAYLOR)):
        series = series * rest + TAYLOR[k]
    power = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return (0.0, 0.0) if x < -708 else (power, series * rest)


@compiled
def _short_exp(x: np.float32) -> np.float32:
    """La même idée en simple précision ; le zéro évite les nombres dénormalisés, très lents."""
    shifted = x * np.float32(1 / math.log(2)) + np.float32(1.5 * 2**23)
    rest = x - (shifted - np.float32(1.5 * 2**23)) * np.float32(math.log(2))
    series = SHORT_TAYLOR[0]
    for k in range(1, len(SHORT_TAYLOR)):
        series = series * rest + SHORT_TAYLOR[k]
    power = np.int32((np.float32(shifted).view(np.int32) + 127) << 23).view(np.float32)
    return np.float32(0) if x < np.float32(-40) else power + power * (series * rest)


@compiled
def _add_terms(total: float, x: Four, z: Four, distance: bool) -> float:
    # Soustraire d'abord garde tous les chiffres de ‖x − z‖², même loin de l'origine.
    for k in range(4):
        a, b = (x[k] - z[k], x[k] - z[k]) if distance else (x[k], z[k])
        total += a * b
    return total


@compiled
def _sparse_distances(tile: Array, z: Array, out: Array) -> None:
    """Écrit les ‖x‖² − 2 x·z + ‖z‖² ; ``z`` contient ses valeurs non nulles, puis leurs rangs."""
    n, norms, own = len(z) // 2, tile[-WIDTH:], out.dtype.type(0)
    for k in range(n):
        own += z[k] * z[k]
    for t in range(WIDTH):
        out[t] = norms[t] + own
    for k in range(0, n, 4):
        a, b = np.uint32(z[n + k]) * WIDTH, np.uint32(z[n + k + 1]) * WIDTH
        c, d = np.uint32(z[n + k + 2]) * WIDTH, np.uint32(z[n + k + 3]) * WIDTH
        w = -z[k] - z[k], -z[k + 1] - z[k + 1], -z[k + 2] - z[k + 2], -z[k + 3] - z[k + 3]
        for t in range(WIDTH):
            x = tile[a + t], tile[b + t], tile[c + t], tile[d + t]
            out[t] = _add_terms(out[t], x, w, False)


@compiled
def _values(formula: Formula, tile: Array, Z: Array, j: int, out: Array) -> None:
    """Écrit dans ``out`` le noyau entre une tuile et les quatre centres ``Z[j : j + 4]``."""
    code, degree = formula[0], formula[2]
    gamma, coef0 = out.dtype.type(formula[1]), out.dtype.type(formula[3])
    for t in range(4 * WIDTH):
        out[t] = 0.0
    d = Z.shape[1]
    if code == SPARSE_RBF:
        code, d = RBF, 0
        for u in range(4):
            _sparse_distances(tile, Z[j + u], out[u * WIDTH :])
    for k in range(0, d, 4):  # quatre centres, quatre attributs : tout tient en registres
        z0 = Z[j, k], Z[j, k + 1], Z[j, k + 2], Z[j, k + 3]
        z1 = Z[j + 1, k], Z[j + 1, k + 1], Z[j + 1, k + 2], Z[j + 1, k + 3]
        z2 = Z[j + 2, k], Z[j + 2, k + 1], Z[j + 2, k + 2], Z[j + 2, k + 3]
        z3 = Z[j + 3, k], Z[j + 3, k + 1], Z[j + 3, k + 2], Z[j + 3, k + 3]
        v = tile[k * WIDTH :]
        for t in range(WIDTH):
            x = v[t], v[WIDTH + t], v[2 * WIDTH + t], v[3 * WIDTH + t]
            out[t] = _add_terms(out[t], x, z0, code == RBF)
            out[WIDTH + t] = _add_terms(out[WIDTH + t], x, z1, code == RBF)
            out[2 * WIDTH + t] = _add_terms(out[2 * WIDTH + t], x, z2, code == RBF)
            out[3 * WIDTH + t] = _add_terms(out[3 * WIDTH + t], x, z3, code == RBF)
    if code == RBF and isinstance(gamma, np.float32):
        for t in range(4 * WIDTH):
            out[t] = _short_exp(np.float32(-gamma * out[t]))
    elif code == RBF:
        for t in range(4 * WIDTH):
            power, e = _split_exp(-gamma * out[t])
            out[t] = power + power * e
    elif code == SIGMOID:
        for t in range(4 * WIDTH):
            u = gamma * out[t] + coef0
            power, e = _split_exp(-2 * abs(u))
            expm1 = (power - 1) + power * e
            out[t] = math.copysign(expm1 / (2 + expm1), u)
    elif code == POLY:
        for t in range(4 * WIDTH):
            out[t] = out[4 * WIDTH + t] = gamma * out[t] + coef0
        for _ in range(degree - 1):
            for t in range(4 * WIDTH):
                out[t] *= out[4 * WIDTH + t]


@compiled
def _sums(formula: Formula, tiles: Array, Z: Array, w: Array, out: Array) -> None:
    values = np.empty(8 * WIDTH, Z.dtype)
    for b in range(len(tiles)):
        for j in range(0, len(Z), 4):
            _values(formula, tiles[b], Z, j, values)
            four = w[j], w[j + 1], w[j + 2], w[j + 3]
            for t in range(WIDTH):
                k = values[t], values[WIDTH + t], values[2 * WIDTH + t], values[3 * WIDTH + t]
                out[b, t] += _add_terms(Z.dtype.type(0), k, four, False)


@compiled
def _fill(formula: Formula, tiles: Array, Z: Array, out: Array) -> None:
    values = np.empty(8 * WIDTH, Z.dtype)
    for top in range(0, len(Z), HEIGHT):
        for b in range(len(tiles)):
            for j in range(top, min(top + HEIGHT, len(Z)), 4):
                _values(formula, tiles[b], Z, j, values)
                for u in range(4):
                    row, source = out[j + u, b * WIDTH :], values[u * WIDTH :]
                    for t in range(WIDTH):
                        row[t] = source[t]
