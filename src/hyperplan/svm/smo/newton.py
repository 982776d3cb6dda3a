"""Le pas de Newton (chapitre 15) : toutes les variables libres à la fois.

Dans une vallée étroite (grand C, attributs d'échelles différentes), les paires zigzaguent des
millions de fois. Or égaliser les résidus des variables libres, c'est résoudre un système linéaire.
"""

import numpy as np
from scipy import linalg

from hyperplan._common import Array


def newton_steps(K: Array, c: Array, r: Array, low: Array, high: Array, budget: int) -> int:
    """Maximise sur ces variables, toutes libres ; celle qui touche une borne y reste.

    Modifie ``c`` et ``r`` ; renvoie le nombre de pas, nul si ``K`` est indéfinie.
    """
    n, trace = len(c), np.abs(K.diagonal()).sum()
    free, move = np.arange(n), np.zeros(n)
    # UᵀU = K + constante + εI. La constante est sans effet, car Σ v = 0.
    U, failed = linalg.lapack.dpotrf(K + trace / n + 1e-14 * trace * np.eye(n))
    for step in range(0 if failed else min(budget, n - 1)):
        pull, ones = linalg.lapack.dpotrs(U, np.column_stack([r[free], np.ones(len(free))]))[0].T
        v = pull - pull.sum() / ones.sum() * ones  # K v + b = r, et Σ v = 0
        move[free] = v = v - v.mean()
        push = K @ move
        slope, curvature = r @ move, push @ move
        bound = np.where(v > 0, high[free], low[free])
        room = np.divide(bound - c[free], v, np.full(len(v), np.inf), where=v != 0)
        first = room.argmin()
        length = min(room[first], slope / curvature if curvature > 0 else np.inf)
        if not (slope > 0 and length < np.inf):
            return step
        c[:], r[:] = np.clip(c + length * move, low, high), r - length * push
        if length < room[first]:
            return step + 1
        c[free[first]], move[free[first]], free = bound[first], 0, np.delete(free, first)
        U = linalg.qr_delete(np.eye(len(U)), U, first, which="col", check_finite=False)[1][:-1]
    return 0 if failed else min(budget, n - 1)
