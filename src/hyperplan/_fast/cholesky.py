"""L'algèbre de ``svm/smo/newton.py`` : les arrondis de LAPACK dépendraient du nombre de fils."""

import math

from hyperplan._common import Array
from hyperplan._fast import HAS_NUMBA
from hyperplan._fast.jit import compiled


@compiled
def factorize(K: Array, U: Array) -> bool:
    """Cholesky : UᵀU = K + constante + εI. La constante est sans effet, car Σδ = 0."""
    trace = 0.0
    for p in range(len(K)):
        trace += abs(K[p, p])
    for p in range(len(K)):
        row = U[p, p:]
        for t in range(len(row)):
            row[t] = K[p, p + t] + trace / len(K)
        row[0] += 1e-14 * trace
        for q in range(p):
            add(row, -U[q, p], U[q, p:])
        if not row[0] > 0:
            return False
        pivot = math.sqrt(row[0])
        for t in range(len(row)):
            row[t] /= pivot
    return True


@compiled
def direction(U: Array, r: Array, free: Array) -> Array:
    """Résout UᵀU δ = r − b, où b est tel que Σδ = 0 ; δ est nul hors des variables libres."""
    move, ones = r.copy(), free.copy()
    for p in range(len(r)):
        move[p], ones[p] = free[p] * move[p] / U[p, p], free[p] * ones[p] / U[p, p]
        add(move[p + 1 :], -move[p], U[p, p + 1 :])
        add(ones[p + 1 :], -ones[p], U[p, p + 1 :])
    add(move, -dot(ones, move) / dot(ones, ones), ones)
    for p in range(len(r) - 1, -1, -1):
        move[p] = free[p] * (move[p] - dot(move[p + 1 :], U[p, p + 1 :])) / U[p, p]
    add(move, -dot(move, free) / dot(free, free), free)  # Σδ = 0, malgré les arrondis
    return move


@compiled
def remove(U: Array, p: int, free: Array) -> None:
    """Retire la variable ``p`` de la factorisation, par des rotations de Givens."""
    for q in range(p + 1, len(U)):
        if not free[q]:
            continue
        kept, gone = U[q, q:], U[p, q:]
        norm = math.sqrt(kept[0] * kept[0] + gone[0] * gone[0])
        cos, sin = kept[0] / norm, gone[0] / norm
        for t in range(len(kept)):
            kept[t], gone[t] = cos * kept[t] + sin * gone[t], cos * gone[t] - sin * kept[t]


@compiled
def add(target: Array, factor: float, source: Array) -> None:
    if not HAS_NUMBA:
        target += factor * source
        return
    for t in range(len(target)):
        target[t] += factor * source[t]


@compiled
def dot(a: Array, b: Array) -> float:
    if not HAS_NUMBA:
        return float((a * b).sum())
    total = 0.0
    for t in range(len(a)):
        total += a[t] * b[t]
    return total
