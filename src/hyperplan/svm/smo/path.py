"""Le départ à chaud (chapitre 15) : résoudre pour chaque C à partir de la solution du précédent."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from hyperplan._common import Array

Descend = Callable[[Array, Array, Array, Array], float]  # mène c et r à l'optimum, et renvoie b
Path = Iterator[tuple[Array, Array, float]]  # c, r et b, pour chaque C


def path(y: Array, weights: Array, Cs: Sequence[float], descend: Descend) -> Path:
    """Parcourt des C croissants. Un exemple de poids nul garde c_i = 0, mais r_i reste à jour."""
    c, r, previous = np.zeros(len(y)), y.copy(), 0.0
    for C in Cs:
        low, high = np.minimum(0, C * weights * y), np.maximum(0, C * weights * y)
        support, bounded = c != 0, np.abs(c) == previous * weights
        if 2 * (support & bounded).sum() > support.sum():  # sinon, mieux vaut garder c
            ratio = C / previous  # ``eq-smo-chaud``
            c = np.where(support & bounded, low + high, np.clip(ratio * c, low, high))
            r = y - ratio * (y - r)
        b, previous = descend(c, r, low, high), C
        yield c, r, b
