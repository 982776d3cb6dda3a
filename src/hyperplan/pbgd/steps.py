"""Ce qui rend sûre et rapide ``descent.py`` : l'arrêt, la longueur des pas, L-BFGS.

Tout s'écrit avec le produit scalaire de l'espace des w. Avec un noyau, les optimiseurs de SciPy
mesureraient les angles entre coefficients a_i, où le problème est très mal conditionné.
"""

import math
from collections import deque
from collections.abc import Callable

from scipy.optimize import brentq

from hyperplan._common import Array
from hyperplan.pbgd.features import CACHED_EXAMPLES, Space

MEMORY = 25  # le nombre de pas dont L-BFGS se souvient
SUFFICIENT_DECREASE = 1e-4  # la part de la baisse promise par la pente qu'un pas doit obtenir
CAREFUL, HASTY = 0.1, 0.9  # la part de la pente qui peut rester au bout d'un pas


def quick_kl_inverse(q: float, epsilon: float) -> float:
    """``bounds.kl_inverse`` pour un seul q de ]0, 1[, sans contrôle : il sert à chaque pas."""

    def excess(p: float) -> float:
        return q * math.log(q / p) + (1 - q) * math.log((1 - q) / (1 - p)) - epsilon

    top = 1 - 1e-14
    return float(brentq(excess, q, top, xtol=1e-15)) if excess(top) > 0 else top


def is_stationary(gg: float, factor: float, vv: float, tol: float) -> bool:
    """Compare ‖g‖/factor à ‖v‖ : ils ont la même unité, si bien que ``tol`` n'en a pas."""
    return gg <= (tol * factor) ** 2 * max(vv, 1e-6)


class Pace:
    """Ce qu'une descente retient de ses derniers pas, pour mieux choisir le suivant."""

    def __init__(self, space: Space) -> None:
        self.dot, self.t = space.dot, 0.0
        self.pairs: deque[tuple[Array, Array, float]] = deque(maxlen=MEMORY)
        # Quand chaque gradient coûte cher, mieux vaut soigner le pas et faire moins d'itérations.
        self.flat = HASTY if space.dim <= CACHED_EXAMPLES else CAREFUL

    def downhill(self, d: Array, g: Array) -> Array:
        """Renvoie d si elle descend ; sinon, oublie tout et repart de la plus forte pente."""
        if self.dot(g, d) < 0:
            return d
        self.pairs.clear()
        return -g

    def line_minimum(
        self, f: Callable[[float], tuple[float, float]], value: float, g: Array, d: Array
    ) -> float:
        """Cherche un pas qui fait assez baisser f et aplatit assez sa pente (Wolfe)."""
        slope, low, high = self.dot(g, d), 0.0, math.inf
        flat = self.flat if self.pairs else CAREFUL
        t = 1.0 if self.pairs else self.t or 1 / math.sqrt(self.dot(g, g))
        for _ in range(60):
            new_value, new_slope = f(t)
            lower = new_value <= value + SUFFICIENT_DECREASE * t * slope
            if not lower or new_slope > -flat * slope:
                high = t
            elif new_slope < flat * slope:
                low = t
            else:
                break
            t = (low + high) / 2 if high < math.inf else 4 * t
        else:
            t = low
        self.t = t
        return t

    def lbfgs(self, g: Array, old: Array, d: Array) -> Array:
        """Estime le pas de Newton d'après les derniers pas s et les changements de gradient z."""
        dot, pairs, step, change = self.dot, self.pairs, self.t * d, g - old
        if (curvature := dot(step, change)) > 0 and dot(change, change) > 0:
            pairs.append((step, change, curvature))
        d, shares = -g, []
        for s, z, sz in reversed(pairs):
            shares.append(dot(s, d) / sz)
            d -= shares[-1] * z
        if pairs:
            _, z, sz = pairs[-1]
            d *= sz / dot(z, z)
        for s, z, sz in pairs:
            d += (shares.pop() - dot(z, d) / sz) * s
        return d
