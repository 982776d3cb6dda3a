"""Ensembles de travail et rétrécissement (chapitre 15) : d'un grand problème à des petits."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hyperplan._common import Array, Indices, Mask
from hyperplan._fast.choice import fastest
from hyperplan.svm.gram import Gram
from hyperplan.svm.smo.pairs import steps

EPSILON = float(np.finfo(float).eps)
SMALLEST_SET, LARGEST_SET = 256, 2048  # une matrice formée a au plus 2 × LARGEST_SET lignes
SHRINK_BELOW = 0.6  # la part de variables actives sous laquelle on écarte les autres
PROGRESS = 0.1  # un sous-problème rend la main quand il a réduit l'écart de ce facteur
OVERSHOOT = 0.9  # il vise un peu sous le but, que les autres variables vont déranger
ROUND = 400  # les pas entre deux contrôles, au moins
STEPS_BEFORE_NEWTON = 2000  # au moins : un petit problème facile n'a ainsi rien à compiler
NEWTON_WORK = 10**9  # plafond des opérations d'un passage de Newton : une seconde environ


@dataclass
class State:
    """Où en est SMO, dans les lettres de ``pairs.py``."""

    K: Gram
    c: Array
    r: Array
    low: Array
    high: Array
    magnitudes: Array  # l'ordre de grandeur du noyau en chaque exemple

    def __getitem__(self, subset: Indices) -> "State":
        """Le même problème, où seules les variables ``subset`` peuvent bouger."""
        return State(*(field[subset] for field in vars(self).values()))

    def free(self) -> Mask:
        """Marque les variables qui ne sont à aucune borne."""
        return (self.low < self.c) & (self.c < self.high)

    def sides(self) -> tuple[Array, Array]:
        """Les résidus des variables qui peuvent monter, puis de celles qui peuvent descendre."""
        up = np.where(self.c < self.high, self.r, -np.inf)
        return up, np.where(self.c > self.low, self.r, np.inf)

    def gap(self) -> float:
        """L'écart KKT Δ : négatif ou nul à l'optimum."""
        up, down = self.sides()
        return float(up.max() - down.min())

    def resolution(self) -> float:
        """L'écart en deçà duquel les arrondis noient tout progrès."""
        sizes = self.magnitudes * np.abs(self.c) + np.abs(self.r) * self.free()
        return 4 * EPSILON * float(sizes.max())


@dataclass
class Descent:
    """Fait baisser l'écart KKT, en ``max_iter`` pas au plus pour l'ensemble des appels."""

    max_iter: int
    report: Callable[[int, float], None]
    n_iter: int = 0

    def solve(self, state: State, goal: float, outermost: bool = True) -> None:
        """Résout des sous-problèmes jusqu'à ce que l'écart KKT de ``state`` atteigne ``goal``."""
        n, work = len(state.c), np.arange(0)
        while self.n_iter < self.max_iter:
            free = int(state.free().sum())
            size = min(max(SMALLEST_SET, n // 32, 2 * free), LARGEST_SET)
            if n <= 2 * size or state.K.is_worth_forming(free):
                return self.solve_stored(state, goal, self.report)
            up, down = state.sides()
            gap = up.max() - down.min()
            self.report(self.n_iter, gap)
            if not gap > max(goal, state.resolution()):
                return
            active = (up >= down.min()) | (down <= up.max())
            if active.sum() < SHRINK_BELOW * n:  # rétrécissement
                subset, others = np.flatnonzero(active), np.flatnonzero(~active)
                part, work = state[subset], np.arange(0)
                self.solve(part, max(goal, PROGRESS * gap) if outermost else goal, False)
                change = part.c - state.c[subset]
                state.r[subset] = part.r
                state.r[others] -= state.K[others].times(part.K, change)
            else:  # ensemble de travail
                subset = work = working_set(up, down, work, size)
                part = state[subset]
                self.solve_stored(part, max(OVERSHOOT * goal, PROGRESS * gap))
                change = part.c - state.c[subset]
                state.r -= state.K.times(part.K, change)
            state.c[subset] = part.c
            if not change.any():
                return

    def solve_stored(
        self, state: State, goal: float, report: Callable[[int, float], None] | None = None
    ) -> None:
        """Forme la matrice, puis alterne paires et pas de Newton, à temps de calcul égal."""
        c, r, low, high, n = state.c, state.r, state.low, state.high, len(state.c)
        K = None
        credit = -float(n * max(2 * n, STEPS_BEFORE_NEWTON))  # un pas de paire en rapporte n
        while self.n_iter < self.max_iter:
            up, down = state.sides()
            top, reachable = up.max(), max(goal, state.resolution())
            if report:
                report(self.n_iter, top - down.min())
            if not top - down.min() > reachable:
                return
            K = state.K.padded_matrix() if K is None else K
            r -= top  # seules comptent les différences de résidus : gardons leurs chiffres
            budget = min(max(n, ROUND), self.max_iter - self.n_iter)
            count = fastest(steps, K, c, r, low, high, reachable, budget)
            self.n_iter += count
            credit += count * n
            if count == budget and credit > 0 and K.dtype == float:
                free = np.flatnonzero(state.free())
                if 1 < len(free) <= LARGEST_SET and credit > len(free) ** 3 / 10:
                    credit = -2.0 * self._newton(K, state, free) * len(free) ** 2
            r += top
            if count == 0:
                return

    def _newton(self, K: Array, state: State, free: Indices) -> int:
        from hyperplan.svm.smo.newton import newton_steps  # charge numba

        part = state[free]
        budget = min(self.max_iter - self.n_iter, NEWTON_WORK // len(free) ** 2)
        block, r = K[np.ix_(free, free)], part.r - part.r[0]
        count = newton_steps(block, part.c, r, part.low, part.high, budget)
        state.r -= ((part.c - state.c[free])[:, None] * K[free, : len(state.c)]).sum(axis=0)
        state.c[free] = part.c
        self.n_iter += count
        return count


def working_set(up: Array, down: Array, previous: Indices, size: int) -> Indices:
    """Réunit les pires violations des deux côtés et une moitié de l'ensemble précédent."""
    at_bound = np.isinf(up[previous]) | np.isinf(down[previous])
    kept = previous[np.argsort(at_bound, kind="stable")]  # les variables libres d'abord
    count = max(size // 2, size - len(kept)) // 2
    fresh = np.zeros(len(up), dtype=bool)
    fresh[_largest(up, count)] = fresh[_largest(-down, count)] = True
    return np.concatenate([np.flatnonzero(fresh), kept[~fresh[kept]]])[:size]


def _largest(values: Array, count: int) -> Indices:
    """Comme ``argpartition``, mais départage les ex æquo de la même façon sur tout processeur."""
    threshold = np.partition(values, -count)[-count]
    above, tied = np.flatnonzero(values > threshold), np.flatnonzero(values == threshold)
    return np.concatenate([above, tied])[:count]
