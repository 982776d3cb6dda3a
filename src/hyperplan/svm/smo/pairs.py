"""Le cœur de SMO (chapitre 15) : choisir deux coefficients, les optimiser, recommencer.

On maximise y·c − ½ cᵀKc sous les contraintes Σ c_i = 0 et low ≤ c ≤ high, en tenant à jour les
résidus r = y − Kc. Le problème est ``eq-smo-dual``.

Références : Platt (1998) pour le pas ; Keerthi, Shevade, Bhattacharyya et Murthy (2001) pour le
critère d'arrêt ; Fan, Chen et Lin (2005) pour le choix de la paire.
"""

from collections.abc import Callable

import numpy as np

from hyperplan._common import Array, Mask

Argmax = Callable[[Array], int]  # renvoie l'indice d'un maximum, et départage les ex æquo
FLAT, FLOOR = 1e-15, 1e-200  # le plancher de la courbure, relatif puis absolu


def steps(
    K: Array, c: Array, r: Array, low: Array, high: Array, tol: float, max_iter: int, argmax: Argmax
) -> int:
    """Modifie c et r jusqu'à un écart KKT (``eq-smo-ecart``) d'au plus ``tol`` ; compte les pas."""
    for n_iter in range(max_iter):
        up, down = c < high, c > low
        i, j = second_order(K, r, up, down, argmax)
        if not (up[i] and r[i] - np.where(down, r, np.inf).min() > tol):
            return n_iter
        take_step(K, c, r, low, high, i, j)
    return max_iter


def second_order(K: Array, r: Array, up: Mask, down: Mask, argmax: Argmax) -> tuple[int, int]:
    """i a le plus grand résidu parmi ceux qui peuvent monter ; j, le meilleur ``eq-smo-gain``."""
    i = argmax(np.where(up, r, -np.inf))
    curvature = np.maximum(K[i, i] + K.diagonal() - 2 * K[i], FLAT * abs(K[i, i]) + FLOOR)
    gain = (r[i] - r) ** 2 / curvature
    return i, argmax(np.where(down & (r < r[i]), gain, -1))


def take_step(K: Array, c: Array, r: Array, low: Array, high: Array, i: int, j: int) -> None:
    """Ajoute t à c_i et le retranche de c_j, jusqu'au sommet ou à une borne (``eq-smo-pas``)."""
    curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], FLAT * abs(K[i, i]) + FLOOR)
    room_i, room_j = high[i] - c[i], c[j] - low[j]
    t = min((r[i] - r[j]) / curvature, room_i, room_j)
    c[i] = high[i] if t == room_i else min(c[i] + t, high[i])  # la borne, sans arrondi
    c[j] = low[j] if t == room_j else max(c[j] - t, low[j])
    r -= t * (K[i] - K[j])
