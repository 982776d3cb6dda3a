"""Le conditionnement : choisir l'origine et l'unité où les arrondis nuisent le moins.

Avec le noyau linéaire, translater les x_i ne change que b, et les diviser par s revient à
multiplier C par s² (chapitre 12). Une puissance de deux rend ce changement d'unité exact.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hyperplan._common import Array
from hyperplan.svm.gram import Gram
from hyperplan.svm.problem import Solution

SMALLEST_EXPONENT = -250  # le carré de l'unité doit rester représentable


class Frame(NamedTuple):
    """Un repère, et la matrice de Gram ``K`` des (x_i − ``center``)/``scale``."""

    K: Gram
    center: Array
    scale: float

    @classmethod
    def of(cls, K: Gram) -> "Frame":
        """Centre et réduit les exemples, qui doivent être explicites."""
        center = K.points.mean(axis=0)
        scale = float(2.0 ** max(SMALLEST_EXPONENT, np.frexp(np.abs(K.points - center).max())[1]))
        return cls(replace(K, X=(K.X - center) / scale), center, scale)

    def restore(self, solution: Solution) -> Solution:
        """Ramène une solution aux unités de l'utilisateur."""
        assert solution.w is not None
        w, area = solution.w / self.scale, self.scale**2
        return solution._replace(
            a=solution.a / area,
            b=solution.b - w @ self.center,
            w=w,
            squared_norm=solution.squared_norm / area,
            primal=solution.primal / area,
            dual=solution.dual / area,
        )
