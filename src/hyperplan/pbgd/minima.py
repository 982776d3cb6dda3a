"""Les étapes de ``variants.py`` : d'où part chaque descente, et la borne du point d'arrivée."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize_scalar

from hyperplan import bounds
from hyperplan._common import Array
from hyperplan.pbgd.descent import (
    Objective,
    Trajectory,
    catoni_criterion,
    p,
    probit_loss,
    seeger_criterion,
)
from hyperplan.pbgd.features import Separator, Space

Descend = Callable[..., Trajectory]  # ``descent.descend``, avec les réglages de l'estimateur


@dataclass(frozen=True)
class GaussianPosterior:
    """Une distribution Q = N(w, I) et sa borne. De deux, on garde celle de moindre ``cost``."""

    w: Separator
    gibbs_risk: float
    kl: float
    bound: float
    cost: tuple[float, ...]
    trajectory: Trajectory
    C: float | None = None


def best_posterior(B: Objective, delta: float, descend: Descend) -> GaussianPosterior:
    """Descend depuis le centre de P, avec des produits arrondis s'ils vont plus vite."""
    end = descend(replace(B, space=B.space.rounded()), B.space.zero())
    return exact_posterior(B.space, end, delta, B.offset)


def best_norm(unit_margins: Array, delta: float) -> float:
    """Renvoie la norme de w qui minimise la borne, étant donné les marges de w/‖w‖."""
    m = len(unit_margins)
    criterion = seeger_criterion(m, delta)

    def bound(norm: float) -> float:
        return criterion(float(probit_loss(norm * unit_margins).mean()), norm**2 / 2)[0]

    # Une grille d'abord, car il peut y avoir plusieurs creux. Au-delà de 2√m, B dépasse 0,86.
    grid = np.geomspace(1e-3, 2 * math.sqrt(m), 80)
    k = int(np.argmin([bound(norm) for norm in grid]))
    interval = grid[max(k - 1, 0)], grid[min(k + 1, len(grid) - 1)]
    return float(minimize_scalar(bound, bounds=interval, method="bounded").x)


def exact_posterior(
    space: Space, end: Trajectory, delta: float, offset: Array | float = 0.0
) -> GaussianPosterior:
    """Calcule la borne à partir des seules coordonnées, sans les arrondis de la descente."""
    v = space.vector(end.v[: space.dim])
    G, kl = float(probit_loss(offset + space.margins(v)).mean()), max(space.dot(v, v), 0.0) / 2
    bound = float(bounds.seeger_bound(G, space.m, kl, delta))
    return GaussianPosterior(space.separator(v), G, float(kl), bound, (bound,), end)


class ConvexObjective(Objective):
    """Le même objectif, où Φ est prolongée à gauche de 0 par sa tangente : il devient convexe."""

    def gibbs(self, margins: Array) -> tuple[float, Array]:
        right = np.maximum(margins, 0)
        pulls = self.used * p(right)
        total = self.used.dot(probit_loss(right)) + pulls.dot(right - margins)
        return total / self.m, pulls


def catoni_path(
    space: Space, Cs: Sequence[float], used: Array, descend: Descend
) -> Iterator[Trajectory]:
    """Minimise C m G + KL sur les exemples ``used``, pour chaque C d'une suite croissante.

    Le problème n'est pas convexe. Plutôt que de le relancer cent fois au hasard, on part du
    minimum de sa version convexe, lui-même cherché à partir de celui du C précédent.
    """
    start = space.zero()
    for C in Cs:
        criterion = catoni_criterion(int(used.sum()), C)
        start = descend(ConvexObjective(space, criterion, used), start, tol=0.1).v
        yield descend(Objective(space, criterion, used), start)


def catoni_minimum(space: Space, C: float, descend: Descend) -> Trajectory:
    """Minimise C m G + KL sur tous les exemples, depuis deux départs : le convexe, et w = 0."""
    everyone = np.ones(space.m)
    (warm,) = catoni_path(space, [C], everyone, descend)
    cold = descend(Objective(space, catoni_criterion(space.m, C), everyone), space.zero())
    return min(warm, cold, key=lambda end: end.values[-1])
