"""PBGD1, PBGD2 et PBGD3 (chapitre 17), pour un φ donné. Leurs étapes sont dans ``minima.py``."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hyperplan._common import Array, Mask
from hyperplan.pbgd import minima
from hyperplan.pbgd.descent import Objective, probit_loss, seeger_criterion
from hyperplan.pbgd.features import Space
from hyperplan.pbgd.minima import Descend, GaussianPosterior, catoni_path


def pbgd1(
    space: Space, delta: float, descend: Descend, offset: Array | float = 0.0
) -> GaussianPosterior:
    """Minimise la borne, en partant du centre de P, dont ``offset`` donne les marges."""
    B = Objective(space, seeger_criterion(space.m, delta), np.ones(space.m), offset)
    return minima.best_posterior(B, delta, descend)


def pbgd2(
    build: Callable[[Array, Array], Space],
    X: Array,
    y: Array,
    prior: Mask,
    Cs: Sequence[float],
    delta: float,
    descend: Descend,
) -> GaussianPosterior:
    """Apprend un P par valeur de C sur les exemples ``prior``, puis Q sur les autres."""
    space = build(X[prior], y[prior])
    centers = [space.separator(end.v) for end in catoni_path(space, Cs, np.ones(space.m), descend)]
    X, y = X[~prior], y[~prior]
    space = build(X, y)
    posteriors = []
    for C, w_p in zip(Cs, centers, strict=True):
        Q = pbgd1(space, delta / len(Cs), descend, offset=y * w_p(X))
        posteriors.append(replace(Q, w=w_p + Q.w, C=C))
    return min(posteriors, key=lambda Q: Q.cost)


def pbgd3(
    space: Space, folds: Sequence[Mask], Cs: Sequence[float], delta: float, descend: Descend
) -> GaussianPosterior:
    """Choisit C par validation croisée, minimise ``eq-pbgd-trois``, puis ajuste la norme de w."""
    errors, gibbs = np.zeros(len(Cs)), np.zeros(len(Cs))
    for held_out in folds:
        for k, end in enumerate(catoni_path(space, Cs, np.where(held_out, 0.0, 1.0), descend)):
            margins = space.margins(end.v)[held_out]
            errors[k] += np.sum(margins <= 0)
            gibbs[k] += probit_loss(margins).sum()
    best = np.lexsort((gibbs, errors))[0]  # à erreurs égales, le risque de Gibbs départage
    end = minima.catoni_minimum(space, Cs[best], descend)
    if (squared_norm := space.dot(end.v, end.v)) > 0:
        unit = end.v / np.sqrt(squared_norm)
        end = end._replace(v=minima.best_norm(space.margins(unit), delta) * unit)
    Q = minima.exact_posterior(space, end, delta)
    return replace(Q, C=Cs[best], cost=(errors[best], gibbs[best], Q.bound))
