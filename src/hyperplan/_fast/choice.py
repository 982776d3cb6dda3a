"""NumPy ou le code compilé : le choix se fait ici, et ne change que la durée.

Charger numba prend une seconde, et un petit calcul ne la rattraperait pas.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from hyperplan import _fast
from hyperplan._common import Array

IGNORED_BITS = 2**20 - 1  # deux valeurs égales à 2·10⁻¹⁰ près sont ex æquo
PATIENCE = 20_000  # ces pas de SMO, faits par NumPy, durent à peu près le temps de charger numba
BLOCK_ENTRIES = 2**18  # un bloc de la matrice de Gram tient dans le cache du processeur
MANY_ENTRIES = 2**22  # à partir de là, un produit par cette matrice vaut d'être compilé
_interpreted = 0


def stable_argmax(values: Array) -> int:
    """Départage les ex æquo par leur rang, et non par des arrondis propres à chaque processeur."""
    return int((values.view(np.int64) & ~IGNORED_BITS).view(float).argmax())


def fastest(steps: Callable[..., int], K: Array, *arguments: Any) -> int:
    """Appelle le ``steps`` de SMO ou sa copie compilée, qui fait les mêmes pas au bit près."""
    global _interpreted
    if not _fast.HAS_NUMBA or (_interpreted < PATIENCE and "numba" not in sys.modules):
        n_iter = steps(K, *arguments, stable_argmax)
        _interpreted += n_iter
        return n_iter
    return _fast.steps.steps(np.require(K, requirements=["C", "W"]), *arguments, None)


def expand(kernel: Any, X: Any, centers: Any, weights: Any) -> Array:
    """Calcule ``kernel(X, centers) @ weights`` par blocs."""
    m, count = X.shape[0], centers.shape[0]
    if np.ndim(weights) == 1 and kernel.compiles(X, centers) and m * count > MANY_ENTRIES:
        return _fast.tiles.expand(kernel._formula, X, centers, weights)
    step = max(128, BLOCK_ENTRIES // count)
    return np.concatenate([kernel(X[i : i + step], centers) @ weights for i in range(0, m, step)])
