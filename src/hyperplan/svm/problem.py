"""Le problème que reçoit tout solveur, et ce qui se lit sur sa solution (chapitres 12 et 15)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hyperplan._common import ALMOST, Array, Indices
from hyperplan.svm.gram import Gram


class Settings(NamedTuple):
    """Les réglages d'un solveur, comme les décrit ``SVM``."""

    solver: str = "smo"
    tol: float = 1e-3
    max_iter: int | None = None
    verbose: bool = False


class Solution(NamedTuple):
    """Ce que rend un solveur."""

    a: Array  # à une borne, un multiplicateur vaut exactement 0 ou C_i
    g: Array  # g_i = 1 − y_i f(x_i), ce qui manque à l'exemple ; ξ_i = max(0, g_i)
    b: float
    w: Array | None  # s'il peut s'écrire
    squared_norm: float
    primal: float
    dual: float
    stationarity: float  # l'écart à w = Σ a_i y_i φ(x_i) et à Σ a_i y_i = 0
    n_iter: int
    converged: bool
    solver: str


@dataclass(frozen=True)
class Problem:
    """Maximiser t·c − ½ cᵀKc, où c_i = y_i a_i, sous les contraintes Σ c_i = 0 et 0 ≤ a_i ≤ C_i.

    La cible t_i est le score qui met l'exemple i sur sa marge : y_i, sauf en régression. Chaque
    exemple a son prix C_i : c'est tout ce que changent les poids. Voyez ``eq-smo-dual``.
    """

    K: Gram
    y: Array
    C: Array
    target: Array

    def __getitem__(self, subset: Indices) -> "Problem":
        return Problem(self.K[subset], self.y[subset], self.C[subset], self.target[subset])

    @property
    def is_hard(self) -> bool:
        """Vrai pour la marge rigide."""
        return bool(np.isinf(self.C).any())

    @property
    def unit(self) -> float:
        """L'ordre de grandeur des résidus : 1 en classification."""
        return float(np.abs(self.target).max()) or 1.0

    def residuals(self, a: Array) -> Array:
        """Renvoie r = t − Kc : le biais que réclame chaque exemple pour être sur sa marge."""
        return self.target - self.K @ (self.y * a)

    def bias_interval(self, a: Array, r: Array) -> tuple[float, float]:
        """Renvoie r_max et r_min, qui encadrent b à l'optimum, et là seulement."""
        up = np.where(self.y > 0, a < self.C, a > 0)
        down = np.where(self.y > 0, a > 0, a < self.C)
        return r[up].max(initial=-np.inf), r[down].min(initial=np.inf)

    def bias(self, a: Array, r: Array) -> float:
        """Fait la moyenne sur les 0 < a_i < C_i ; s'il n'y en a pas, prend le milieu du permis."""
        free = (a > 0) & (a < self.C)
        return float(r[free].mean() if free.any() else np.mean(self.bias_interval(a, r)))

    def best_bias(self, r: Array) -> float:
        """Renvoie le b qui minimise Σ C_i ξ_i à w fixé, sans l'aide des multiplicateurs."""
        # La pente part de −Σ C_i (sur les positifs) et gagne C_i en chaque r_i, jusqu'à zéro.
        prices, order = np.ones(len(r)) if self.is_hard else self.C / self.C.max(), np.argsort(r)
        level = prices[self.y > 0].sum() * np.array([1 - 1e-12, 1 + 1e-12])
        return float(r[order.take(prices[order].cumsum().searchsorted(level), mode="clip")].mean())

    def primal(self, squared_norm: float, g: Array) -> float:
        """Renvoie ½‖w‖² + Σ C_i ξ_i, la valeur d'un point admissible du primal."""
        if not self.is_hard:
            return float(squared_norm / 2 + self.C @ np.maximum(0, g))
        lowest = 1 - g.max()  # (w, b)/min y_i f(x_i) est admissible
        return float(squared_norm / 2 / lowest**2) if lowest > 0 else np.inf

    def primal_at(self, w: Array) -> float:
        """Renvoie la valeur du primal en w, avec le meilleur biais."""
        r = self.target - self.K.points @ w
        return self.primal(float(w @ w), self.y * (r - self.best_bias(r)))

    def dual_solution(
        self, a: Array, n_iter: int, settings: Settings, scores: Array | None = None
    ) -> Solution:
        """Déduit tout de a (et de Kc, s'il est connu) ; converge si l'écart KKT est sous tol."""
        a = np.where(a > ALMOST * self.C, self.C, a)  # sinon, un arrondi déciderait du biais
        c = self.y * a
        scores = self.K @ c if scores is None else scores
        r, squared_norm = self.target - scores, max(0.0, float(c @ scores))
        b, (r_max, r_min) = self.bias(a, r), self.bias_interval(a, r)
        g = self.y * (r - b)
        return Solution(
            a,
            g,
            b,
            self.K.points.T @ c if self.K.is_explicit else None,
            squared_norm,
            primal=self.primal(squared_norm, g),
            dual=float(self.target @ c - c @ scores / 2),
            stationarity=float(abs(c.sum()) / (a.max() or 1.0)),
            n_iter=n_iter,
            converged=bool(r_max - r_min <= settings.tol),
            solver=settings.solver,
        )

    def primal_solution(self, w: Array, a: Array, n_iter: int, settings: Settings) -> Solution:
        """Déduit tout de w ; a est son témoin, par le saut de dualité ou à défaut par les KKT."""
        scores, dual_scores = self.K.points @ w, self.K @ (self.y * a)
        witness = self.dual_solution(a, n_iter, settings, dual_scores)
        b, drift = self.best_bias(self.target - scores), float(np.abs(scores - dual_scores).max())
        g = self.y * (self.target - scores - b)
        primal = self.primal(float(w @ w), g)
        closed = primal - witness.dual <= settings.tol * witness.dual
        return witness._replace(
            g=g,
            b=b,
            w=w,
            squared_norm=float(w @ w),
            primal=primal,
            stationarity=max(drift, witness.stationarity),
            converged=closed or (witness.converged and drift <= settings.tol),
        )
