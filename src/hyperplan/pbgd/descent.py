"""PBGD, tel que l'écrit le chapitre 17 (« Minimiser la borne ») : la borne, sa pente, la descente.

Les lettres sont celles du chapitre : ψ_i = y_i φ(x_i)/‖φ(x_i)‖, G est le risque empirique de
Gibbs (``eq-pbgd-formules``), B la borne, g son gradient et d la direction de descente.
L'inconnue est v = w − w_p.

Le reste peut attendre une seconde lecture : ``variants.py`` assemble PBGD1, PBGD2 et PBGD3,
``features.py`` range v avec ou sans noyau, et ``steps.py`` choisit la longueur des pas.

References
----------
Germain, Lacasse, Laviolette et Marchand, *PAC-Bayesian Learning of Linear Classifiers*, ICML 2009.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from hyperplan import bounds
from hyperplan._common import Array
from hyperplan.pbgd.features import Space
from hyperplan.pbgd.steps import Pace, is_stationary, quick_kl_inverse

# (G, KL) ↦ (F, factor, c), où F est la fonction à minimiser et ∇F = factor (v − c Σ p(w·ψ_i) ψ_i).
Criterion = Callable[[float, float], tuple[float, float, float]]
TINY = 1e-100  # tient G et B − G à l'écart de zéro, sous un logarithme ou au dénominateur


def probit_loss(t: Array) -> Array:
    """Φ(t) = Pr(Z > t) : la probabilité que Gibbs se trompe sur un exemple de marge t = w·ψ."""
    return ndtr(-t)


def p(t: Array) -> Array:
    """La densité normale, −Φ'(t). Le plafond évite les nombres sous-normaux, très lents."""
    return np.exp(-np.minimum(t**2 / 2, 200.0)) / math.sqrt(2 * math.pi)


def seeger_criterion(m: int, delta: float) -> Criterion:
    """PBGD1 et PBGD2 minimisent B = kl⁻¹(G, (KL + ln(ξ(m)/δ))/m), ``eq-pbgd-borne``."""
    confidence = math.log(bounds.xi(m) / delta)

    def criterion(G: float, KL: float) -> tuple[float, float, float]:
        G = min(max(G, TINY), 1 - 1e-12)
        B = quick_kl_inverse(G, (KL + confidence) / m)
        c = math.log(B * (1 - G) / (G * (1 - B)))
        return B, B * (1 - B) / (m * max(B - G, TINY)), c

    return criterion


def catoni_criterion(m: int, C: float) -> Criterion:
    """PBGD3 minimise C m G + KL, qui a le même minimiseur que la borne de Catoni."""
    return lambda G, KL: (C * m * G + KL, 1.0, C)


@dataclass(frozen=True)
class Objective:
    """La fonction F(v) à minimiser.

    ``used`` vaut 1 pour les m exemples qui comptent dans G, et 0 pour ceux que la validation
    croisée met de côté ; ``offset`` contient les marges w_p·ψ_i.
    """

    space: Space
    criterion: Criterion
    used: Array
    offset: Array | float = 0.0

    @cached_property
    def m(self) -> float:
        return float(self.used.sum())

    def gibbs(self, margins: Array) -> tuple[float, Array]:
        """Renvoie G, et la force p(w·ψ_i) avec laquelle chaque exemple tire sur w."""
        return self.used.dot(probit_loss(margins)) / self.m, self.used * p(margins)

    def gradient(self, v: Array) -> tuple[float, Array, float]:
        """Renvoie F, ∇F = factor (v − c Σ p(w·ψ_i) ψ_i) (``eq-pbgd-gradient``), et ce facteur."""
        G, pulls = self.gibbs(self.offset + self.space.margins(v))
        KL = max(self.space.dot(v, v), 0) / 2
        F, factor, c = self.criterion(G, KL)
        return F, factor * (v - c * self.space.combine(pulls)), factor

    def along(self, v: Array, d: Array) -> Callable[[float], tuple[float, float]]:
        """Renvoie t ↦ F(v + t d) et sa dérivée : les marges étant linéaires, m opérations."""
        start, speed = self.offset + self.space.margins(v), self.space.margins(d)
        vv, vd, dd = self.space.dot(v, v), self.space.dot(v, d), self.space.dot(d, d)

        def restricted(t: float) -> tuple[float, float]:
            G, pulls = self.gibbs(start + t * speed)
            F, factor, c = self.criterion(G, max(vv + 2 * t * vd + t * t * dd, 0) / 2)
            return F, factor * (vd + t * dd - c * pulls.dot(speed))

        return restricted


class Trajectory(NamedTuple):
    """Le point d'arrivée, et la valeur de F au départ puis après chaque itération."""

    v: Array
    values: list[float]
    converged: bool


def conjugate(pace: Pace, g: Array, old: Array, d: Array) -> Array:
    """La direction du gradient conjugué, avec le β de Polak et Ribière."""
    return -g + max(0, pace.dot(g, g - old) / pace.dot(old, old)) * d


def descend(
    objective: Objective,
    v: Array,
    direction: Callable[[Pace, Array, Array, Array], Array] = conjugate,
    tol: float = 1e-3,
    max_iter: int = 5000,
) -> Trajectory:
    """Descend de ``v`` vers un minimum local, jusqu'au point le plus bas de chaque droite."""
    dot, pace = objective.space.dot, Pace(objective.space)
    F, g, factor = objective.gradient(v)
    values, d = [F], -g
    for _ in range(max_iter):
        if is_stationary(dot(g, g), factor, dot(v, v), tol):
            return Trajectory(v, values, True)
        d = pace.downhill(d, g)
        t = pace.line_minimum(objective.along(v, d), F, g, d)
        if t == 0:  # plus aucun progrès à la précision de la machine
            return Trajectory(v, values, True)
        v, old = v + t * d, g
        F, g, factor = objective.gradient(v)
        values.append(F)
        d = direction(pace, g, old, d)
    return Trajectory(v, values, False)
