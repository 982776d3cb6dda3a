"""Les ensembles de travail de ``svm/smo/descent.py``, compilés, sur une matrice déjà formée.

Une validation croisée résout des centaines de problèmes sur la même matrice : sans le noyau à
évaluer, c'est l'interpréteur qui prendrait tout le temps.
"""

import numpy as np

from hyperplan._common import ALMOST, Array
from hyperplan._fast.jit import compiled
from hyperplan._fast.steps import steps

NEWCOMERS = 64  # de chaque côté, les exemples à leur borne qui rejoignent les libres, au moins
LARGEST_SET = 6000  # sa matrice est recopiée : moins de 300 Mo par cœur
PROGRESS, OVERSHOOT = 0.1, 0.9  # comme dans ``svm/smo/descent.py``
STEPS_PER_MEMBER = 10  # les pas d'un tour, au plus


@compiled
def descend(K: Array, c: Array, r: Array, low: Array, high: Array, tol: float, work: int) -> float:
    """Modifie c et r jusqu'à Δ ≤ tol, et renvoie b ; ou NaN, si ``work`` n'y a pas suffi."""
    m = len(c)
    up, down, chosen = np.empty(m), np.empty(m), np.empty(m, np.bool_)
    while work > 0:
        top, bottom, free, total = -np.inf, np.inf, 0, 0.0
        for t in range(m):
            rises, falls = c[t] < ALMOST * high[t], c[t] > ALMOST * low[t]
            top, bottom = max(top, r[t] if rises else top), min(bottom, r[t] if falls else bottom)
            chosen[t] = rises & falls
            free, total = free + chosen[t], total + chosen[t] * r[t]
        if top - bottom <= tol:
            return total / free if free else (top + bottom) / 2
        for t in range(m):  # de combien chaque exemple à sa borne viole les conditions KKT
            up[t] = r[t] - bottom if (c[t] < ALMOST * high[t]) & ~chosen[t] else 0.0
            down[t] = top - r[t] if (c[t] > ALMOST * low[t]) & ~chosen[t] else 0.0
        for violations in (up, down):
            _choose_largest(violations, top - bottom, max(NEWCOMERS, free // 4), chosen)
        goal, B = max(OVERSHOOT * tol, PROGRESS * (top - bottom)), np.nonzero(chosen)[0]
        if len(B) > min(LARGEST_SET, m // 2):  # recopier ne rapporterait rien
            work -= m * (1 + steps(K, c, r, low, high, goal, STEPS_PER_MEMBER * len(B), None))
            continue
        n, part = len(B), np.empty((4, len(B)))
        block = np.empty((n, n), K.dtype)
        for p, i in enumerate(B):
            part[0, p], part[1, p], part[2, p], part[3, p] = c[i], r[i] - top, low[i], high[i]
            for q in range(n):
                block[p, q] = K[i, np.uint64(B[q])]
        count = steps(block, part[0], part[1], part[2], part[3], goal, STEPS_PER_MEMBER * n, None)
        work -= n * (m + count)
        for p, i in enumerate(B):
            change, c[i] = part[0, p] - c[i], part[0, p]
            for t in range(m if change != 0 else 0):
                r[t] -= change * K[i, t]
    return np.nan


@compiled
def _choose_largest(values: Array, ceiling: float, count: int, chosen: Array) -> None:
    """Marque jusqu'à ``count`` valeurs positives parmi les plus grandes, par dichotomie."""
    low, high = 0.0, ceiling
    for _ in range(12):
        middle, above = (low + high) / 2, 0
        for t in range(len(values)):
            above += values[t] > middle
        low, high = (middle, high) if above > count else (low, middle)
    for threshold in (high, low):
        for t in range(len(values)):
            if count and values[t] > threshold and not chosen[t]:
                chosen[t], count = True, count - 1
