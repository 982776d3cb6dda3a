"""Les SVM d'une validation croisée, pour un noyau : une seule matrice de Gram leur sert à toutes.

Mettre un exemple de côté, c'est lui donner un poids nul. Les plis ne diffèrent donc que par leurs
bornes, et ``smo/path.py`` parcourt les valeurs de C dans chacun.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import gen_batches

from hyperplan import _fast
from hyperplan._common import Array, Indices
from hyperplan._fast.threads import LARGEST_TASK, each
from hyperplan.svm.conditioning import Frame
from hyperplan.svm.gram import STORED_EXAMPLES, Gram
from hyperplan.svm.one_vs_one import SCORES_AT_ONCE, Duels, class_scores, votes
from hyperplan.svm.problem import Problem, Settings
from hyperplan.svm.smo.path import Path, path
from hyperplan.svm.smo.solve import SINGLE_EPSILON, solve_smo
from hyperplan.svm.solvers import MEMORY_LIMIT

NOISE = 20  # ce que l'arrondi d'une matrice en simple précision peut coûter au pire, en ``tol``
PATIENCE = 300  # en lectures de la matrice ; au-delà, le solveur ordinaire prend la suite
Keep = Callable[[int, Path], None]


class Fold(NamedTuple):
    """Un pli : les C_i/C, nuls hors de l'entraînement, et les exemples de validation."""

    weights: Array
    test: Indices


def held_out_answers(
    duels: Duels, K: Gram, folds: Sequence[Fold], Cs: Array, tol: float
) -> Iterator[tuple[Indices, Array]]:
    """Donne, pli par pli, ``predict`` et ``decision_function`` pour chacun des C croissants."""
    if K.is_explicit:
        frame = Frame.of(K)
        K, Cs = frame.K, Cs * frame.scale**2
    largest = Cs[-1] * np.max([fold.weights for fold in folds], axis=0) * K.magnitudes()
    precise = SINGLE_EPSILON * np.linalg.norm(largest) < NOISE * tol
    light = (precise and K.in_single_precision()) or K
    if duels.k > 2:
        return _many_classes(duels, K, light, folds, Cs, tol)
    y, scores = duels.y[0], {}

    def keep(k: int, solutions: Path) -> None:  # r = y − Kc contient déjà les scores
        scores[k] = np.array([(y - r + b)[folds[k].test] for _, r, b in solutions])

    _follow_paths(K, light, y, [fold.weights for fold in folds], Cs, tol, keep)
    return (((f > 0).astype(np.intp), f) for _, f in sorted(scores.items()))


def _many_classes(
    duels: Duels, K: Gram, light: Gram, folds: Sequence[Fold], Cs: Array, tol: float
) -> Iterator[tuple[Indices, Array]]:
    count, largest = len(duels.first), max(map(len, duels.members))
    c, b = np.empty((len(folds), len(Cs), *duels.y.shape)), np.empty((len(folds), len(Cs), count))

    def fight(duel: int) -> None:
        lines, rows = duels.cells(duel)

        def keep(k: int, solutions: Path) -> None:
            for n, (coefficients, _, bias) in enumerate(solutions):
                c[k, n, lines, rows], b[k, n, duel] = coefficients, bias

        weights = [fold.weights[rows] for fold in folds]
        _follow_paths(K[rows], light[rows], duels.y[lines, rows], weights, Cs, tol, keep)

    together = 2 * largest <= STORED_EXAMPLES and not K.kernel.is_function
    each(fight, range(count), LARGEST_TASK if together else 0)
    for k, (_, test) in enumerate(folds):
        winners, scores = [], []
        for rows in gen_batches(len(test), 1 + SCORES_AT_ONCE // (len(Cs) * count + largest)):
            f = np.repeat(b[k][..., None], len(test[rows]), axis=2)
            for members in duels.members:  # une classe pèse dans tous ses duels à la fois
                n, both = len(members), light[np.append(test[rows], members)]
                block = both.window(slice(-n, None), slice(0, f.shape[2]))
                f[:, duels.duel[:, members[0]]] += np.tensordot(c[k][..., members], block, 1)
            winners.append([votes(at_C.T, duels.k).argmax(axis=1) for at_C in f])
            scores.append([class_scores(at_C.T, duels.k) for at_C in f])
        yield np.concatenate(winners, axis=1), np.concatenate(scores, axis=1)


def _follow_paths(
    K: Gram, light: Gram, y: Array, folds: list[Array], Cs: Array, tol: float, keep: Keep
) -> None:
    """Confie à ``keep`` les solutions de chaque pli d'un problème à deux classes.

    ``light`` est K, en simple précision si cela suffit.
    """
    fits = _fast.HAS_NUMBA and light.bytes_to_form() < MEMORY_LIMIT
    matrix = light.padded_matrix() if fits else None

    def descend(c: Array, r: Array, low: Array, high: Array) -> float:
        if matrix is not None:
            work = int(PATIENCE * max(1000, len(y)) ** 2)
            for left in range(work, 0, -LARGEST_TASK):  # par tranches, pour entendre Ctrl-C
                b = _fast.stored.descend(matrix, c, r, low, high, tol, min(left, LARGEST_TASK))
                if np.isfinite(b):
                    return b
        solution = solve_smo(Problem(K, y, high - low, y), Settings(tol=tol), start=c)
        if not solution.converged:
            warnings.warn(
                "Une SVM de la validation croisée n'a pas convergé. Mettez les attributs à "
                "l'échelle (StandardScaler), retirez les plus grands C, ou augmentez tol.",
                ConvergenceWarning,
                stacklevel=1,
            )
        c[:], r[:] = y * solution.a, y * solution.g + solution.b
        return solution.b

    def follow(k: int) -> None:
        if len(np.unique(y[folds[k] > 0])) < 2:  # seule, une classe l'emporte partout
            return keep(k, ((0 * y, y, float(np.sign(y @ folds[k]))) for _ in Cs))
        keep(k, path(y, folds[k], Cs.tolist(), descend))

    each(follow, range(len(folds)), LARGEST_TASK if fits and not K.kernel.is_function else 0)
