"""Le solveur SMO (chapitre 15).

À un petit problème, les pas de ``pairs.py`` suffisent. Un grand passe par ``descent.py`` : il y est
dégrossi en simple précision quand c'est sûr, et conclu toujours en double.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from tqdm import tqdm

from hyperplan._common import Array, fr
from hyperplan._fast.choice import fastest
from hyperplan.svm.problem import Problem, Settings, Solution
from hyperplan.svm.smo.descent import EPSILON, OVERSHOOT, STEPS_BEFORE_NEWTON, Descent, State
from hyperplan.svm.smo.pairs import steps

SINGLE_EPSILON = 1e-7  # l'arrondi de la simple précision
SINGLE_RANGE = 1e10  # elle ne sert que si C reste entre ce nombre et son inverse
SINGLE_GAIN = 1e-3  # et si elle peut réduire l'écart KKT de ce facteur
# Les résidus sont tenus à jour pas à pas. Leurs arrondis doivent rester sous ces fractions :
DRIFT_TO_TOL, DRIFT_TO_SCORES = 1e-6, 1e-9
SMALL_SAMPLE = 512  # jusque-là, on forme la matrice de Gram
TINY_SAMPLE, TINY_GAP = 100, 1e-11  # et jusque-là, l'optimum ne coûte que quelques pas de plus


def solve_smo(problem: Problem, settings: Settings, start: Array | None = None) -> Solution:
    """Descend de ``start`` ou de 0 jusqu'à Δ ≤ tol. Avec un noyau indéfini, l'optimum est local."""
    K, y, C, m = problem.K, problem.y, problem.C, len(problem.y)
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)
    c, r, n_iter = np.zeros(m), problem.target.copy(), 0
    goal, max_iter = settings.tol, settings.max_iter or max(3_000_000, 500 * m)
    if start is not None:
        c, r = start.copy(), r - K @ start
    elif max(m, K.X.shape[0]) <= SMALL_SAMPLE:
        if K.X.shape[0] <= TINY_SAMPLE:
            goal = min(goal, TINY_GAP * np.abs(r).max())
        with np.errstate(all="ignore"):
            matrix, budget = K.matrix(), min(max_iter, STEPS_BEFORE_NEWTON)
            n_iter = fastest(steps, matrix, c, r, low, high, goal, budget)
            solution = problem.dual_solution(np.abs(c), n_iter, settings, matrix @ c)
        if solution.converged and np.isfinite(solution.dual) and not settings.verbose:
            return solution

    with _progress(settings.verbose) as report, np.errstate(all="ignore"):
        state = State(K, c, r, low, high, K.magnitudes())
        descent = Descent(max_iter, report, n_iter)
        _rough_out(problem, descent, state, settings.tol)
        scores = _conclude(problem, descent, state, settings.tol)
        report(descent.n_iter, state.gap())
        if not (np.isfinite(scores).all() and np.isfinite(state.magnitudes).all()):
            raise ValueError(
                "Le calcul a débordé : mettez les attributs à l'échelle (StandardScaler), et "
                "choisissez un C fini si le noyau n'est pas semi-défini positif."
            )
        return problem.dual_solution(np.abs(state.c), descent.n_iter, settings, scores)


def _rough_out(problem: Problem, descent: Descent, state: State, tol: float) -> None:
    """Approche la solution avec un noyau en simple précision, si cela en vaut la peine."""
    noise = SINGLE_EPSILON * float(np.linalg.norm(problem.C * state.magnitudes))  # sur un résidu
    if not (
        1 / SINGLE_RANGE < problem.C.max() < SINGLE_RANGE and noise < SINGLE_GAIN * state.gap()
    ):
        return
    if (single := problem.K.in_single_precision()) is not None:
        descent.solve(replace(state, K=single), max(OVERSHOOT * tol, noise))  # partage state.c
        state.r = problem.target - problem.K @ state.c


def _conclude(problem: Problem, descent: Descent, state: State, tol: float) -> Array:
    """Descend en double précision et renvoie Kc, recalculé si les arrondis ont pu peser."""
    for _ in range(3):
        descent.solve(state, tol)
        scores = problem.target - state.r
        drift = EPSILON * ((state.magnitudes * np.abs(state.c)).sum() + problem.unit)
        if drift < min(DRIFT_TO_TOL * tol, DRIFT_TO_SCORES * np.abs(scores).max()):
            break
        scores = problem.K @ state.c
        state.r = problem.target - scores
    return scores


@contextmanager
def _progress(verbose: bool) -> Iterator[Callable[[int, float], None]]:
    if not verbose:
        yield lambda n_iter, gap: None
        return
    with tqdm(bar_format="SMO : {n} pas en {elapsed}{postfix}", miniters=1) as bar:

        def report(n_iter: int, gap: float) -> None:
            bar.set_postfix_str(f"écart KKT {fr(float(f'{max(gap, 0):.2g}'))}", refresh=False)
            bar.update(n_iter - bar.n)

        yield report
