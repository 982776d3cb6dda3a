"""Le départ à chaud (chapitre 15) : résoudre pour chaque C à partir de la solution du précédent."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from hyperplan._common import Array

Descend = Callable[[Array, Array, Array, Array], float]  # mène c et r à l'optimum, et renvoie b
Path = Iterator[tuple[Array, Array, float]]  # c, r et b, pour chaque C


def path(y: Array, weights: Array, Cs: Sequence[float], descend: Descend) -> Path:
    """Parcourt des C croissants. Un exemple de poids nul garde c_i = 0, mais r_i reste à jour."""
    c, r, previous, ceiling = np.zeros(len(y)), y.copy(), 0.0, np.zeros(len(y))
    for C in Cs:
        saturated, ceiling = (c == ceiling) & (c != 0), C * weights * y
        low, high = np.minimum(0, ceiling), np.maximum(0, ceiling)
        if 2 * np.count_nonzero(saturated) > np.count_nonzero(c):  # sinon, on garde c
            rho = C / previous  # ``eq-smo-chaud``
            c = np.where(saturated, ceiling, np.minimum(np.maximum(rho * c, low), high))
            r = y - rho * (y - r)
        b, previous = descend(c, r, low, high), C
        yield c, r, b
