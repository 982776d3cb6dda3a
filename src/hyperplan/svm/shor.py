"""Le solveur ``"subgradient"`` : la descente de ``subgradient.py``, avec les pas de Shor.

La descente simple zigzague d'un flanc à l'autre des arêtes de l'objectif, d'autant plus longtemps
que C est grand. Deux retouches en font l'algorithme r : ``Dilation`` corrige la direction, et
``advance`` choisit la longueur du pas.

Référence : N. Z. Shor, *Minimization Methods for Non-Differentiable Functions*, 1985.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from hyperplan._common import Array
from hyperplan.svm.active_set import polish, snap
from hyperplan.svm.conditioning import row_basis
from hyperplan.svm.primal_qp import signed
from hyperplan.svm.problem import Problem, Settings, Solution
from hyperplan.svm.subgradient import descend, objective

DILATION = 3.0  # le facteur dont un pas raccourcit, dans la direction où le sous-gradient a sauté
NEGLIGIBLE, DIVERGING = 1e-12, 1e20  # ce que promet un pas, en proportion de l'objectif
FIRST_PRICE, PRICE_FACTOR = 1e4, 1e3  # les paliers qui mènent à un C énorme
VIOLATION = 1e-6  # en deçà, un ressort passe pour nul
LAST_DIGITS = 1e-5  # si les a_i confirment les scores à cela près, ils en corrigent la fin


class Dilation:
    """Une déformation B de l'espace, où l'on fait un pas de longueur 1 ; B = ηI ne déforme rien."""

    def __init__(self, Z: Array, lam: float, p: Array, tick: Callable[[], Any]) -> None:
        self.terms, self.tick = (Z, lam, p), tick
        curvatures = (Z**2).mean(axis=0) + np.append(np.full(Z.shape[1] - 1, 2 * lam / len(Z)), 0)
        self.B = np.diag(curvatures**-0.5)  # au départ, B compense les unités
        self.previous: Array | None = None

    def move(self, v: Array, g: Array, lowest: float) -> Array | None:
        """Rétrécit l'espace en travers de l'arête franchie, puis avance à l'opposé de g."""
        self.tick()
        if self.previous is not None:
            jump = _normalized(self.B.T @ (g - self.previous))
            self.B -= np.outer((1 - 1 / DILATION) * (self.B @ jump), jump)
        self.previous, step = g, -self.B @ _normalized(self.B.T @ g)
        if not NEGLIGIBLE * lowest < -g @ step < DIVERGING * lowest:
            return None
        v, stretch = advance(v, step, *self.terms)
        self.B *= stretch
        return v


def _normalized(u: Array) -> Array:
    return u / (np.linalg.norm(u) or 1.0)


def advance(v: Array, step: Array, Z: Array, lam: float, p: Array) -> tuple[Array, float]:
    """Répète le pas tant que J descend ; dit aussi de combien allonger les prochains."""
    margins, rates, stretch = Z @ v, Z @ step, 1.0
    gains = p * rates
    for count in range(1, 200):
        v, margins = v + stretch * step, margins + stretch * rates
        if 2 * lam * v[:-1] @ step[:-1] >= (margins < 1) @ gains:  # la pente a changé de signe
            break
        stretch *= 1.2 if count >= 3 else 1.0
    return v, 0.9 if count == 1 else stretch


def solve_subgradient(problem: Problem, settings: Settings) -> Solution:
    """Descend, puis déduit des conditions KKT les a_i, qui servent à juger le résultat."""
    X, y = problem.K.points, problem.y
    basis = row_basis(X)
    Z = signed(X @ basis, y)
    p = np.ones(len(y)) if problem.is_hard else problem.C / problem.C.max()
    v, C, n_iter = _descend_by_stages(Z, problem.C.max(), p, settings)

    g = 1 - Z @ v
    a = snap(problem, np.where(g > VIOLATION, C * p, 0.0), g)
    if n_iter != settings.max_iter:
        a = polish(problem, a)
    w, exact = basis @ v[:-1], X.T @ (y * a)
    if np.abs(X @ (w - exact)).max() < LAST_DIGITS:
        w = min(exact, w, key=problem.primal_at)
    return problem.primal_solution(w, a, n_iter, settings)


def _descend_by_stages(
    Z: Array, final_C: float, p: Array, settings: Settings
) -> tuple[Array, float, int]:
    """Relance la descente tant qu'elle rapporte ; renvoie v, le dernier C et le nombre de pas.

    Dès que C dépasse tous les a_i de la marge rigide, la solution ne bouge plus : on atteint un C
    énorme ou infini par paliers, jusqu'à ce qu'aucune contrainte ne soit violée.
    """
    budget = settings.max_iter or 10_000 + 300 * Z.shape[1]
    v, n_iter, C = np.zeros(Z.shape[1]), 0, min(final_C, FIRST_PRICE)
    with tqdm(desc="Sous-gradient", unit=" pas", disable=not settings.verbose) as progress:
        while n_iter < budget:
            lam = 1 / (2 * C)
            before = objective(v, Z, lam, p)
            v, steps = descend(
                v, Z, lam, p, budget - n_iter, Dilation(Z, lam, p, progress.update).move
            )
            n_iter += steps
            if objective(v, Z, lam, p) < (1 - 1e-3 * settings.tol) * before:
                continue
            if final_C == C or (Z @ v).min() > 1 - VIOLATION:
                break
            C = min(final_C, PRICE_FACTOR * C)
    return v, C, n_iter
