"""Le dual (chapitres 10 et 12), résolu comme un programme quadratique général.

La marge rigide est ``eq-dual``, et la marge souple ``eq-ressort-dual``.
"""

import numpy as np
from scipy import sparse

from hyperplan._common import Array
from hyperplan.kernels import Kernel, is_positive_semidefinite
from hyperplan.svm.active_set import polish, snap
from hyperplan.svm.conditioning import balance_dual
from hyperplan.svm.gram import Gram
from hyperplan.svm.problem import Problem, Settings, Solution
from hyperplan.svm.qp import QuadraticProgram, solve_qp


def dual_program(K: Array, y: Array, C: Array, q: Array) -> QuadraticProgram:
    """Minimiser ½ aᵀHa + q·a sous les contraintes y·a = 0 et 0 ≤ a ≤ C ; pour classer, q = −1."""
    m = len(y)
    H = np.outer(y, y) * K
    G, h = -sparse.eye(m), np.zeros(m)
    if np.isfinite(C).all():  # la marge souple ajoute a_i/C_i ≤ 1
        G, h = sparse.vstack([G, sparse.diags(1 / C)]), np.append(h, np.ones(m))
    return QuadraticProgram(H, q, G, h, A=y[None], b=np.zeros(1))


def solve_dual_qp(problem: Problem, settings: Settings) -> Solution:
    """Conditionne le programme, le confie à cvxopt, puis polit sa réponse."""
    K, y, C, target = _valid_matrix(problem.K), problem.y, problem.C, problem.target
    balanced, size = balance_dual(K, C, problem.unit)
    point = solve_qp(dual_program(balanced, y, C / size, -y * target / problem.unit), settings)

    stored = Problem(Gram.of(Kernel("precomputed"), K), y, C, target)
    a, n_iter = np.zeros(len(y)), 0
    if point is not None:
        a, n_iter = size * point.u, point.n_iter
        r = stored.residuals(a)
        a = snap(stored, a, y * (r - stored.best_bias(r)))
    if n_iter != settings.max_iter:
        a = polish(stored, a)
    return problem.dual_solution(a, n_iter, settings, K @ (y * a))


def _valid_matrix(gram: Gram) -> Array:
    K = gram.matrix()
    if not is_positive_semidefinite(K):
        raise ValueError(
            "La matrice de Gram n'est pas symétrique semi-définie positive : le dual n'est pas "
            "un programme quadratique convexe. Choisissez un noyau valide ('linear', 'rbf', "
            "'poly' avec coef0 ≥ 0), ou solver='smo', qui se contente d'un optimum local."
        )
    return K
