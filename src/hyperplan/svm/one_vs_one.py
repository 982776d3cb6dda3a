"""Plusieurs classes (chapitre 20) : une SVM par paire de classes, puis un vote.

Les conventions sont celles de ``SVC``. Les duels se suivent dans l'ordre (0, 1), (0, 2), …,
(k − 2, k − 1). La première classe d'un duel y est la positive, sauf s'il n'y a que deux classes.
"""

from typing import Any

import numpy as np
from scipy import sparse
from tqdm.auto import tqdm

from hyperplan._common import Array, Indices
from hyperplan.svm.gram import Gram
from hyperplan.svm.problem import Problem, Settings
from hyperplan.svm.shared_duels import solve_shared
from hyperplan.svm.solvers import solve

SCORES_AT_ONCE = 2**21  # avec des milliers de duels, on prédit par tranches d'exemples
PER_DUEL = ("b", "squared_norm", "primal", "dual", "stationarity", "n_iter", "converged")


class Tournament:
    """Les champs des ``Solution`` de tous les duels, empilés ; a et g ont la forme (k − 1, m)."""

    def __init__(self, duels: "Duels", K: Gram, solver: str) -> None:
        count, self.solver = len(duels.first), solver
        self.a, self.g = np.zeros((2, *duels.y.shape))
        self.b, self.squared_norm, self.primal, self.dual, self.stationarity = np.zeros((5, count))
        self.n_iter, self.converged = np.zeros(count, int), np.zeros(count, bool)
        self.w = np.zeros((count, K.X.shape[1])) if K.is_explicit else None


class Duels:
    """Qui affronte qui. Un tableau (k − 1, m) a une colonne par exemple, une ligne par rivale."""

    def __init__(self, labels: Indices, k: int) -> None:
        self.labels, self.k = labels, k
        self.first, self.second = np.triu_indices(k, 1)
        self.members = [np.flatnonzero(labels == p) for p in range(k)]
        lines = np.arange(k - 1)[:, None]
        self.rival = lines + (lines >= labels)  # toutes les classes, sauf la sienne
        self.y = np.where((labels < self.rival) == (k > 2), 1.0, -1.0)
        number = np.zeros((k, k), dtype=np.intp)
        number[self.first, self.second] = np.arange(len(self.first))
        self.duel = (number + number.T)[labels, self.rival]

    def cells(self, duel: int) -> tuple[Indices, Indices]:
        """Les lignes et les colonnes qu'occupe un duel dans un tableau (k − 1, m)."""
        p, q = self.first[duel], self.second[duel]
        rows = np.union1d(self.members[p], self.members[q])
        return np.where(self.labels[rows] == p, q - 1, p), rows

    def solve(self, K: Gram, C: Array, settings: Settings) -> Tournament:
        """Entraîne une SVM sur les exemples de chaque paire de classes."""
        result = Tournament(self, K, settings.solver)
        solve_shared(self, K, C, settings, result)  # prend de l'avance, sans rien changer d'autre
        verbose = settings.verbose and self.k > 2
        settings = settings._replace(verbose=settings.verbose and not verbose)
        for n in tqdm(np.flatnonzero(~result.converged), "Duels", disable=not verbose):
            lines, rows = self.cells(n)
            y = self.y[lines, rows]
            solution = solve(Problem(K[rows], y, C[rows], y), settings)
            result.a[lines, rows], result.g[lines, rows] = solution.a, solution.g
            for name in PER_DUEL + ("w",) * K.is_explicit:
                getattr(result, name)[n] = getattr(solution, name)
            if solution.solver != settings.solver:
                result.solver = solution.solver
        return result

    def coefficients(self, a: Array) -> Any:
        """Range les y_i a_i en matrice creuse : une ligne par exemple, une colonne par duel."""
        cells = np.nonzero(a)
        entries = self.y[cells] * a[cells], (cells[1], self.duel[cells])
        return sparse.csr_array(entries, shape=(len(self.labels), len(self.first)))

    def total(self, values: Array) -> Array:
        """Somme un tableau (k − 1, m) duel par duel."""
        return np.bincount(self.duel.ravel(), values.ravel(), len(self.first)).astype(float)


def votes(scores: Array, k: int) -> Array:
    """Compte les duels que gagne chaque classe ; un score nul profite à la seconde."""
    return _balance((scores > 0).astype(np.float32), k) + np.arange(k)


def class_scores(scores: Array, k: int) -> Array:
    """Ajoute aux votes la somme des scores, ramenée dans ]−⅓, ⅓[ : elle ne fait que départager."""
    confidence = _balance(scores, k)
    return votes(scores, k) + confidence / (3 * (np.abs(confidence) + 1))


def _balance(values: Array, k: int) -> Array:
    """Crédite la valeur de chaque duel à sa première classe, et la débite de la seconde."""
    totals = np.zeros((len(values), k))
    for p, against in enumerate(np.split(values, np.cumsum(np.arange(k - 1, 1, -1)), axis=1)):
        totals[:, p] += against.sum(axis=1)
        totals[:, p + 1 :] -= against
    return totals
