"""La régression (chapitre 14) : une SVM où chaque point figure une fois dans chaque classe.

Le primal est ``eq-regression-primal``, et le dual ``eq-regression-dual``.
"""

import numpy as np

from hyperplan._common import Array
from hyperplan.svm.gram import Gram
from hyperplan.svm.problem import Problem, Settings, Solution
from hyperplan.svm.solvers import solve


def tube_problem(K: Gram, y: Array, C: Array, epsilon: float) -> Problem:
    """Les a_i poussent f(x_i) au-dessus de y_i − ε, et les a_i' au-dessous de y_i + ε."""
    twice = np.tile(np.arange(len(y)), 2)
    sides = np.repeat([1.0, -1.0], len(y))
    return Problem(K[twice], sides, C[twice], target=y[twice] - sides * epsilon)


def solve_tube(K: Gram, y: Array, C: Array, epsilon: float, settings: Settings) -> Solution:
    """Résout sur des cibles centrées, qui gardent leurs chiffres : seul b en dépend."""
    level = y[C > 0].mean()
    solution = solve(tube_problem(K, y - level, C, epsilon), settings)
    return solution._replace(b=solution.b + level)
