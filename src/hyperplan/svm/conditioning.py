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
from hyperplan.svm.qp import QuadraticProgram

SMALLEST_EXPONENT = -250  # le carré de l'unité doit rester représentable
RIDGE = 1e-13  # ajouté à la diagonale, pour que l'arrondi ne rende pas H indéfinie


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
            b=solution.b - float(w @ self.center),
            w=w,
            squared_norm=solution.squared_norm / area,
            primal=solution.primal / area,
            dual=solution.dual / area,
        )


def row_basis(X: Array) -> Array:
    """Renvoie une base orthonormée d'un espace qui contient les x_i, donc w : au plus m axes."""
    return np.linalg.qr(X.T)[0] if X.shape[1] > len(X) else np.eye(X.shape[1])


def balance_primal(program: QuadraticProgram) -> tuple[QuadraticProgram, float]:
    """Divise l'objectif par un nombre, renvoyé lui aussi, qui en équilibre les deux termes."""
    C = program.q.max() or 1.0
    size = min(C, np.sqrt(C))
    return program._replace(P=program.P / size, q=program.q / size), size


def balance_dual(K: Array, C: Array, unit: float) -> tuple[Array, float]:
    """Renvoie une matrice équivalente, de coefficients proches de 1, et l'unité des a_i.

    Puisque y·a = 0, centrer les φ(x_i) ne change pas l'objectif.
    """
    K = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
    size = min(C.max(), unit / (np.abs(K).max() or 1.0))
    K *= size / unit
    K[np.diag_indices(len(K))] += RIDGE
    return K, size
