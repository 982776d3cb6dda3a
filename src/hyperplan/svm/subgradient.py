"""La descente de sous-gradient sur la perte charnière (chapitre 13), pour le noyau linéaire.

L'objectif est ``eq-charniere-objectif``. Notre solveur prend ses pas dans ``shor.py``.
"""

from collections.abc import Callable

import numpy as np

from hyperplan._common import Array

# (v, g, meilleur objectif) ↦ le point suivant, ou None pour s'arrêter. Le chapitre prend
# v − η g/‖g‖, avec un η qui décroît.
Move = Callable[[Array, Array, float], Array | None]


def objective(v: Array, Z: Array, lam: float, p: Array) -> float:
    """J(v) = Σ p_i max(0, 1 − y_i f(x_i)) + λ‖w‖², où v = (w, b) et p_i est le poids."""
    return float(p @ np.maximum(0, 1 - Z @ v) + lam * v[:-1] @ v[:-1])


def subgradient(v: Array, Z: Array, lam: float, p: Array) -> Array:
    """Seuls comptent les exemples en deçà de leur marge (``eq-charniere-sous-gradient``)."""
    return 2 * lam * np.append(v[:-1], 0) - (p * (Z @ v < 1)) @ Z


def descend(v: Array, Z: Array, lam: float, p: Array, steps: int, move: Move) -> tuple[Array, int]:
    """Descend à partir de v ; renvoie le meilleur point visité et le nombre de pas."""
    best, lowest = v, np.inf
    for n_iter in range(1, steps + 1):
        if (value := objective(v, Z, lam, p)) < lowest:
            best, lowest = v, value
        if (following := move(v, subgradient(v, Z, lam, p), lowest)) is None:
            return best, n_iter
        v = following
    return best, steps
