"""Le pas de Newton (chapitre 15) : toutes les variables libres à la fois.

Dans une vallée étroite (grand C, attributs d'échelles différentes), les paires zigzaguent des
millions de fois. Or égaliser les résidus des variables libres, c'est résoudre un système linéaire.
"""

import numpy as np

from hyperplan._common import Array
from hyperplan._fast.cholesky import add, direction, dot, factorize, remove
from hyperplan._fast.jit import compiled


@compiled
def newton_steps(K: Array, c: Array, r: Array, low: Array, high: Array, budget: int) -> int:
    """Minimise sur ces variables, toutes libres ; celle qui touche une borne y reste.

    Modifie ``c`` et ``r`` ; renvoie le nombre de pas, nul si ``K`` est indéfinie.
    """
    n = len(c)
    U, free = np.zeros((n, n)), np.ones(n)
    if not factorize(K, U):
        return 0
    for step in range(min(budget, n - 1)):
        move, push = direction(U, r, free), np.zeros(n)
        for t in range(n):
            add(push, move[t], K[t])
        slope, curvature = dot(r, move), dot(push, move)
        length, blocked = slope / curvature if curvature > 0 else np.inf, -1
        for t in range(n):
            room = ((high[t] if move[t] > 0 else low[t]) - c[t]) / move[t]
            if move[t] != 0 and room <= length:
                length, blocked = room, t
        if not (slope > 0 and length < np.inf):
            return step
        for t in range(n):
            c[t] = min(max(c[t] + length * move[t], low[t]), high[t])
        add(r, -length, push)
        if blocked < 0:
            return step + 1
        c[blocked], free[blocked] = high[blocked] if move[blocked] > 0 else low[blocked], 0.0
        remove(U, blocked, free)
    return min(budget, n - 1)
