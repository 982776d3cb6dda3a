"""Le primal (chapitres 9 et 12), résolu comme un programme quadratique général.

La marge rigide est ``eq-primal``, que ``eq-primal-cvxopt`` met en matrices ; la marge souple est
``eq-ressort-primal``.
"""

from functools import partial

import numpy as np
from scipy import sparse

from hyperplan._common import Array
from hyperplan.svm.active_set import polish, snap
from hyperplan.svm.conditioning import balance_primal, row_basis
from hyperplan.svm.problem import Problem, Settings, Solution
from hyperplan.svm.qp import QuadraticProgram, slack_free_system, solve_qp


def signed(X: Array, y: Array) -> Array:
    """Renvoie Z, dont la ligne i est y_i (x_i, 1) : ainsi y_i f(x_i) = Z_i·(w, b)."""
    return y[:, None] * np.column_stack([X, np.ones(len(y))])


def primal_program(Z: Array, C: Array) -> QuadraticProgram:
    """Minimiser ½‖w‖² + Σ C_i ξ_i sous les contraintes y_i (w·x_i + b) ≥ 1 − ξ_i et ξ_i ≥ 0."""
    m, d = len(Z), Z.shape[1] - 1
    P, q = sparse.diags(np.r_[np.ones(d), 0]), np.zeros(d + 1)  # u = (w, b)
    G, h = sparse.coo_matrix(-Z), -np.ones(m)
    if np.isfinite(C).all():  # la marge souple ajoute les ressorts : u = (w, b, ξ)
        P, q = sparse.diags(np.r_[np.ones(d), np.zeros(1 + m)]), np.r_[q, C]
        G, h = sparse.bmat([[G, -sparse.eye(m)], [None, -sparse.eye(m)]]), np.r_[h, np.zeros(m)]
    return QuadraticProgram(P, q, G, h)


def solve_primal_qp(problem: Problem, settings: Settings) -> Solution:
    """Conditionne le programme, le confie à cvxopt, puis polit sa réponse."""
    X, y = problem.K.points, problem.y
    basis = row_basis(X)
    Z = signed(X @ basis, y)
    m, n = Z.shape
    program, size = balance_primal(primal_program(Z, problem.C))
    point = solve_qp(program, settings, partial(slack_free_system, program.P.diagonal()[:n], Z))

    a, n_iter, candidates = np.zeros(m), 0, []
    if point is not None:  # les multiplicateurs des m premières contraintes sont les a_i
        a, n_iter = snap(problem, size * point.multipliers[:m], 1 - Z @ point.u[:n]), point.n_iter
        candidates.append(basis @ point.u[: n - 1])
    if n_iter != settings.max_iter:
        a = polish(problem, a)
        candidates.append(X.T @ (y * a))  # exact, sauf si les a_i sont énormes
    return problem.primal_solution(min(candidates, key=problem.primal_at), a, n_iter, settings)
