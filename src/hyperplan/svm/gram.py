"""La matrice de Gram, dont un solveur ne demande que des blocs et des produits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hyperplan import _fast
from hyperplan._common import Array, Indices
from hyperplan.kernels import Examples, Kernel

FEW_EXAMPLES = 1000  # jusque-là, numpy suffit, et l'on ne charge pas numba
STORED_EXAMPLES = 4096  # une matrice de 134 Mo
CROWDED, STORED_BYTES = 4, 2**27  # une variable libre sur quatre : on forme K, si elle y tient
CHEAP_WORK = 3e8  # en octets lus : le prix de quelques tours d'ensembles de travail


@dataclass(frozen=True)
class Gram:
    """La matrice K des exemples ``X[rows]`` ; ``K[subset]`` en garde certains, sans rien copier."""

    kernel: Kernel
    X: Examples
    rows: Indices

    @classmethod
    def of(cls, kernel: Kernel, X: Examples) -> "Gram":
        """Prend tous les exemples ; un noyau lent est évalué une fois pour toutes, s'il y tient."""
        if not kernel.is_fast_on(X) and X.shape[0] <= STORED_EXAMPLES:
            kernel, X = Kernel("precomputed"), kernel(X)
        return cls(kernel, X, np.arange(X.shape[0]))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, subset: Indices | slice) -> "Gram":
        return Gram(self.kernel, self.X, self.rows[subset])

    def __matmul__(self, c: Array) -> Array:
        return self.times(self, c)

    @cached_property
    def points(self) -> Examples:
        """Les exemples eux-mêmes."""
        return self.X[self.rows]

    @property
    def is_explicit(self) -> bool:
        """Vrai si les φ(x_i) sont les lignes d'un tableau dense : on peut alors chercher w."""
        return self.kernel.is_linear and self.kernel.is_fast_on(self.X)

    def block(self, columns: "Gram") -> Array:
        """Forme le bloc des k(x, x'), pour x parmi nos exemples et x' parmi ceux de ``columns``."""
        if self.kernel.is_precomputed:
            return self.X[np.ix_(self.rows, columns.rows)]
        return self.kernel(self.points, columns.points)

    def matrix(self) -> Array:
        """Forme K."""
        if self.kernel.is_precomputed:
            return self.X[np.ix_(self.rows, self.rows)]
        return self.kernel(self.X[self.rows])

    def times(self, columns: "Gram", c: Array) -> Array:
        """Renvoie ``self.block(columns) @ c``, sans former le bloc."""
        rows, c = columns.rows[c != 0], c[c != 0]
        if self.kernel.is_precomputed:
            total = np.zeros(len(self.X))
            for row, coefficient in zip(rows, c, strict=True):
                total += coefficient * self.X[row]
            return total[self.rows]
        (distinct, position), centers = self._distinct, self.X[rows]
        if not self._is_tiled:
            return self.kernel.expand(distinct, centers, c)[position]
        if self.kernel.is_linear:  # un seul centre suffit : w
            centers, c = (c[:, None] * centers).sum(axis=0)[None], np.ones(1)
        return _fast.tiles.weighted_sums(self.kernel._formula, self._tiles, centers, c)[position]

    def magnitudes(self) -> Array:
        """L'ordre de grandeur du noyau en chaque exemple : k(x, x), s'il est valide."""
        if self.kernel.is_precomputed:
            return np.abs(self.X.diagonal()[self.rows])
        return np.abs(replace(self.kernel, coef0=abs(self.kernel.coef0)).diagonal(self.points))

    # La suite ne sert qu'à la vitesse de SMO.

    def padded_matrix(self) -> Array:
        """Forme K au plus vite ; ses lignes peuvent finir par des colonnes de remplissage."""
        if not self._is_tiled:
            return np.require(self.matrix(), requirements=["C", "W"])
        return _fast.tiles.matrix(self.kernel._formula, self._row_tiles, self.points)

    def window(self, rows: slice, columns: slice) -> Array:
        """Forme K[rows, columns] au plus vite : les exemples ne sont rangés qu'une fois."""
        if not self._is_tiled:
            return np.require(self[rows].block(self[columns]), requirements=["C", "W"])
        return _fast.tiles.window(self.kernel._formula, self._row_tiles, self.points[rows], columns)

    def bytes_to_form(self) -> int:
        """La mémoire que prend ``padded_matrix`` ; NumPy passe par des matrices temporaires."""
        return len(self) ** 2 * (self.X.itemsize if self._is_tiled else 32)

    def is_worth_forming(self, free: int) -> bool:
        """Dit si mieux vaut former K que passer par des ensembles de travail."""
        if not (self.kernel.has_gamma and self.kernel.is_fast_on(self.X)):
            return False
        size = len(self) ** 2 * self.X.itemsize
        crowded = len(self) <= CROWDED * free and size <= STORED_BYTES
        return crowded or size * (self.X.shape[1] + 20) < CHEAP_WORK

    def in_single_precision(self) -> "Gram | None":
        """La même matrice, à sept chiffres ; None si elle est petite ou ne s'y prête pas."""
        kernel = self.kernel
        if not (self._is_tiled and (kernel.is_gaussian or kernel.is_polynomial)):
            return None
        points, position = self._distinct
        center = np.median(points[:: 1 + len(points) // 50], axis=0)  # elle épargne les zéros
        points = (points - kernel.is_gaussian * center) * np.sqrt(kernel.gamma)
        if len(points) <= FEW_EXAMPLES or np.abs(points).max() > 1e3:
            return None
        return Gram(replace(kernel, gamma=1.0), points.astype(np.float32), position)

    @property
    def _is_tiled(self) -> bool:
        return self.kernel.compiles(self.X) and len(self.X) > FEW_EXAMPLES

    @cached_property
    def _distinct(self) -> tuple[Examples, Indices]:
        """Les exemples sans leurs répétitions (celles de la régression), et où les retrouver."""
        rows, position = np.unique(self.rows, return_inverse=True)
        return self.X[rows], position

    @cached_property
    def _tiles(self) -> Array:
        return _fast.tiles.pack(self._distinct[0])

    @cached_property
    def _row_tiles(self) -> Array:
        return _fast.tiles.pack(self.points)
