"""Des milliers de duels, vite : chaque valeur du noyau sert à tous ceux qui en ont besoin.

La matrice d'un duel a quatre blocs : ceux des deux classes, communs à tous leurs duels, et un bloc
croisé, qui figure deux fois. Du code compilé enchaîne les pas de SMO d'un duel au suivant. Les
duels trop grands ou trop difficiles pour cette voie reviennent au solveur ordinaire.
"""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from hyperplan import _fast
from hyperplan._common import ALMOST, Array
from hyperplan._fast.choice import BLOCK_ENTRIES
from hyperplan._fast.threads import each
from hyperplan.svm.gram import FEW_EXAMPLES, Gram
from hyperplan.svm.problem import Settings
from hyperplan.svm.smo.descent import EPSILON, STEPS_BEFORE_NEWTON
from hyperplan.svm.smo.solve import DRIFT_TO_TOL

FEW_CLASSES = 10  # jusque-là, un petit problème n'a pas à charger numba
LARGEST_CLASS = 1200  # au-delà, les ensembles de travail évaluent moins de noyaux
STORED_ENTRIES = 5e7  # les blocs de toutes les classes : 400 Mo
STEPS_PER_EXAMPLE = 20  # au-delà, les paires piétinent


def solve_shared(duels: Any, K: Gram, C: Array, settings: Settings, result: Any) -> None:
    """Remplit le ``Tournament`` de ces ``Duels`` ; ``converged`` reste faux s'il faut reprendre."""
    large = duels.k > FEW_CLASSES or (duels.k > 2 and len(C) > FEW_EXAMPLES)
    if not (_fast.HAS_NUMBA and large and settings.solver == "smo" and np.isfinite(C).all()):
        return
    if K.is_explicit:  # comme dans ``conditioning.py``
        center = K.points.mean(axis=0)
        K = replace(K, X=K.X - center)
    r = np.full(duels.y.shape, np.nan)
    _run_steps(duels, K, C, settings, result, r)
    result.a = np.where(result.a > ALMOST * C, C, result.a)
    a, y, count = result.a, duels.y, len(duels.first)

    # Les formules de Problem.dual_solution, pour tous les duels à la fois.
    with np.errstate(all="ignore"):
        up, down = np.where(y > 0, a < C, a > 0), np.where(y > 0, a > 0, a < C)
        r_max, r_min, largest = np.full(count, -np.inf), np.full(count, np.inf), np.zeros(count)
        np.maximum.at(r_max, duels.duel[up], r[up])
        np.minimum.at(r_min, duels.duel[down], r[down])
        np.maximum.at(largest, duels.duel.ravel(), a.ravel())
        free = duels.total(up & down)
        result.b[:] = np.where(free, duels.total(r * (up & down)) / free, (r_max + r_min) / 2)
        result.g[:] = y * (r - result.b[duels.duel])
        squared_norm = duels.total(a * (1 - y * r))
        result.squared_norm[:] = np.maximum(0, squared_norm)
        result.primal[:] = result.squared_norm / 2 + duels.total(C * np.maximum(0, result.g))
        result.dual[:] = duels.total(a) - squared_norm / 2
        result.stationarity[:] = np.abs(duels.total(y * a)) / largest
        precise = EPSILON * duels.total(a * K.magnitudes()) < DRIFT_TO_TOL * settings.tol
        result.converged[:] = (r_max - r_min <= settings.tol) & precise & np.isfinite(result.b)
    if result.w is not None:
        result.w[:] = duels.coefficients(a).T @ K.points
        result.b -= result.w @ center


def _run_steps(duels: Any, K: Gram, C: Array, settings: Settings, result: Any, r: Array) -> None:
    limit = min(LARGEST_CLASS, STORED_ENTRIES / len(C))
    classes = np.flatnonzero([len(rows) <= limit for rows in duels.members])
    if len(classes) < 2:
        return
    members = [duels.members[p] for p in classes]
    sizes = np.array([len(rows) for rows in members])
    by_class, edges = K[np.concatenate(members)], np.append(0, np.cumsum(sizes))
    spans = [slice(*ends) for ends in pairwise(edges)]
    squares = np.concatenate([by_class.window(span, span).ravel() for span in spans])
    corners = np.append(0, np.cumsum(sizes**2))

    def confront(i: int, group: slice) -> None:
        """Oppose la i-ième classe retenue à quelques-unes des suivantes."""
        p, rivals, own, others = classes[i], classes[group], members[i], members[group]
        columns, budget = np.concatenate(others), STEPS_PER_EXAMPLE * sizes[i : group.stop].max()
        c, residuals, n_iter = _fast.steps.duels(
            squares[corners[i] : corners[i + 1]].reshape(len(own), -1),
            by_class.window(spans[i], slice(spans[group][0].start, spans[group][-1].stop)),
            squares[corners[group.start] :],
            sizes[group],
            C[own],
            C[columns],
            settings.tol,
            int(min(settings.max_iter or np.inf, STEPS_BEFORE_NEWTON + budget)),
        )
        rows = np.concatenate([part for rival in others for part in (own, rival)])
        lines = np.where(duels.labels[rows] == p, np.repeat(rivals - 1, len(own) + sizes[group]), p)
        result.a[lines, rows], r[lines, rows] = np.abs(c), residuals
        result.n_iter[duels.duel[rivals - 1, own[0]]] = n_iter

    tasks = []
    for i, size in enumerate(sizes):
        width = max(1, int(BLOCK_ENTRIES / (size * sizes.mean())))
        tasks += [(i, slice(j, j + width)) for j in range(i + 1, len(sizes), width)]

    # La fonction noyau d'un utilisateur ne s'attend pas à des appels simultanés.
    cost = 0 if K.kernel.is_function else 50 * len(C) ** 2 // len(tasks)
    each(lambda task: confront(*task), tasks, cost)
