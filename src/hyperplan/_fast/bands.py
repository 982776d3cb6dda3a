"""La matrice de Gram, rangée pour être multipliée vite.

Un produit par cette matrice dure le temps de la lire en mémoire. Comme elle est symétrique, on
n'en garde que des bandes horizontales, coupées après la diagonale, et chaque nombre lu sert deux
fois.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from hyperplan import _fast
from hyperplan._common import Array
from hyperplan._fast import HAS_NUMBA
from hyperplan._fast.jit import compiled
from hyperplan._fast.threads import each

HEIGHT = 256
FEW_BANDS = 4  # jusque-là, NumPy suffit : le code compilé ne vaut pas son chargement


@dataclass(frozen=True)
class BandedMatrix:
    """Une matrice symétrique K, en bandes de ``HEIGHT`` lignes ; ``K @ c`` somme en double."""

    bands: list[Array]

    @classmethod
    def of(
        cls, entries: Callable[[Array, Array], Array], X: Array, formula: Any = None
    ) -> "BandedMatrix":
        """Range la matrice ``entries(X, X)``, sans la former tout entière.

        Avec la ``formula`` du même noyau, une grande matrice se calcule par tuiles : les fils de
        BLAS, qui restent actifs après usage, disputeraient sinon les cœurs aux produits.
        """
        cuts = [(i, min(i + HEIGHT, len(X))) for i in range(0, len(X), HEIGHT)]
        if formula is None or len(cuts) <= FEW_BANDS or not HAS_NUMBA:
            bands = (entries(X[i:j], X[:j]) for i, j in cuts)
        else:
            packed = _fast.tiles.pack(np.asarray(X, dtype=float))
            bands = (_fast.tiles.window(formula, packed, X[i:j], slice(0, j)) for i, j in cuts)
        return cls([np.ascontiguousarray(band) for band in bands])

    @cached_property
    def single(self) -> "BandedMatrix":
        """La même matrice en simple précision : deux fois moins d'octets à lire."""
        return BandedMatrix([band.astype(np.float32) for band in self.bands])

    def __matmul__(self, c: Array) -> Array:
        if len(self.bands) <= FEW_BANDS or not HAS_NUMBA:
            product = np.zeros(len(c))
            for k, band in enumerate(self.bands):
                i, j = k * HEIGHT, band.shape[1]
                product[i:j] += band @ c[:j]
                product[:i] += c[i:j] @ band[:, :i]
            return product
        # Une somme par bande : le résultat ne dépend pas du nombre de fils d'exécution.
        sums = np.zeros((len(self.bands), len(c)))
        add_band, widest_first = _compiled_add_band(), range(len(self.bands))[::-1]

        def add(k: int) -> None:
            add_band(self.bands[k], k * HEIGHT, c, sums[k])

        each(add, widest_first, HEIGHT * len(c))
        return sums.sum(axis=0)


@cache
def _compiled_add_band() -> Callable[[Array, int, Array, Array], None]:
    return compiled(_add_band, fastmath={"contract", "reassoc"})


def _add_band(band: Array, start: int, c: Array, product: Array) -> None:
    """Ajoute à ``product`` la part d'une bande et de sa symétrique, après celles du dessus."""
    for top in range(0, len(band), 4):  # quatre lignes à la fois, pour moins relire c et product
        i = start + top
        shared = i if top + 4 <= len(band) else 0  # les colonnes à gauche des quatre diagonales
        if shared:
            c0, c1, c2, c3 = c[i], c[i + 1], c[i + 2], c[i + 3]
            s0 = s1 = s2 = s3 = 0.0
            for j in range(shared):
                k0, k1, k2, k3 = band[top, j], band[top + 1, j], band[top + 2, j], band[top + 3, j]
                s0, s1, s2, s3 = s0 + k0 * c[j], s1 + k1 * c[j], s2 + k2 * c[j], s3 + k3 * c[j]
                product[j] += k0 * c0 + k1 * c1 + k2 * c2 + k3 * c3
            product[i], product[i + 1], product[i + 2], product[i + 3] = s0, s1, s2, s3
        for r in range(top, min(top + 4, len(band))):
            for j in range(shared, start + r):
                product[start + r] += band[r, j] * c[j]
                product[j] += band[r, j] * c[start + r]
            product[start + r] += band[r, start + r] * c[start + r]
