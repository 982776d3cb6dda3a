"""Le choix du solveur, les contrôles qui le précèdent et le relais qui peut le suivre."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from hyperplan._common import fr
from hyperplan.kernels import Examples, Kernel
from hyperplan.svm.conditioning import Frame
from hyperplan.svm.dual_qp import solve_dual_qp
from hyperplan.svm.primal_qp import solve_primal_qp
from hyperplan.svm.problem import Problem, Settings, Solution
from hyperplan.svm.separability import check_separable, check_separates
from hyperplan.svm.shor import solve_subgradient
from hyperplan.svm.smo import solve_smo

DUAL_SOLVERS = {"smo": solve_smo, "dual_qp": solve_dual_qp}
SOLVERS = DUAL_SOLVERS | {"primal_qp": solve_primal_qp, "subgradient": solve_subgradient}
TRIAL = 300_000  # les itérations accordées à une marge rigide dont l'existence est douteuse
MEMORY_LIMIT = 2e9  # octets


def solve(problem: Problem, settings: Settings) -> Solution:
    """Confie le problème au solveur demandé."""
    if not problem.C.all():
        return _solve_without_weightless(problem, settings)
    if frame := Frame.of(problem.K) if problem.K.is_explicit else None:
        problem = replace(problem, K=frame.K, C=problem.C * frame.scale**2)
    solver = SOLVERS[settings.solver]
    if problem.is_hard and not check_separable(problem) and settings.max_iter is None:
        trial = solver(problem, settings._replace(max_iter=TRIAL))
        check_separates(problem, trial)
        solution = trial if trial.n_iter < TRIAL else solver(problem, settings)
    else:
        solution = solver(problem, settings)
    if not (solution.converged or settings.max_iter) and settings.solver in DUAL_SOLVERS:
        solution = _hand_over_to_primal(problem, settings, solution)
    return frame.restore(solution) if frame else solution


def _solve_without_weightless(problem: Problem, settings: Settings) -> Solution:
    """Un exemple de prix nul ne compte pas : on résout sans lui, puis on calcule son score."""
    kept, left = np.flatnonzero(problem.C), np.flatnonzero(problem.C == 0)
    part, others = problem[kept], problem[left]
    if len(np.unique(part.y)) < 2:  # seule, une classe l'emporte partout
        b, w = np.sign(part.y.sum()), np.zeros(part.K.X.shape[1]) if part.K.is_explicit else None
        y = problem.y
        return Solution(0 * y, 1 - y * b, b, w, 0, 0, 0, 0, 0, True, settings.solver)
    solution = solve(part, settings)
    if solution.w is None:
        scores = others.K.times(part.K, part.y * solution.a)
    else:
        scores = others.K.points @ solution.w
    a, g = np.zeros((2, len(problem.y)))
    a[kept], g[kept] = solution.a, solution.g
    g[left] = others.y * (others.target - scores - solution.b)
    return solution._replace(a=a, g=g)


def _hand_over_to_primal(problem: Problem, settings: Settings, stuck: Solution) -> Solution:
    """Tente le primal, quand l'arrondi a arrêté un solveur du dual.

    Si la marge est infime face à l'étendue des données, les a_i sont énormes et Σ a_i y_i x_i perd
    tous ses chiffres ; le primal, lui, cherche w directement.
    """
    classifies = np.array_equal(problem.target, problem.y)
    if stuck.w is None or not classifies:
        return stuck
    if _memory("primal_qp", *problem.K.points.shape) > MEMORY_LIMIT:
        return stuck
    with suppress(ImportError):  # sans cvxopt, pas de relais
        solution = solve_primal_qp(problem, settings._replace(solver="primal_qp"))
        if solution.converged or solution.primal < problem.primal_at(stuck.w):
            return solution
    return stuck


def check_reach(solver: str, kernel: Kernel, X: Examples, m: int) -> None:
    """Refuse, avant tout calcul, un problème à m multiplicateurs hors de portée du solveur."""
    if solver not in DUAL_SOLVERS and not (kernel.is_linear and kernel.is_fast_on(X)):
        raise ValueError(
            f"solver='{solver}' cherche w lui-même, et n'accepte donc que kernel='linear' et un "
            "tableau dense. Pour un autre noyau ou une matrice creuse (sparse), choisissez "
            "solver='smo' ou solver='dual_qp'."
        )
    if (needed := _memory(solver, m, X.shape[-1])) > MEMORY_LIMIT:
        raise ValueError(
            f"solver='{solver}' demanderait environ {fr(needed / 1e9, 1)} Go de mémoire (limite : "
            f"{fr(MEMORY_LIMIT / 1e9)} Go). Choisissez solver='smo', qui résout le même problème."
        )


def _memory(solver: str, m: int, d: int) -> float:
    """Estime les octets qu'occuperont nos matrices et les copies qu'en fait cvxopt."""
    if solver == "primal_qp":
        return 150 * m * (min(m, d) + 10)
    return 6 * 8 * m**2 if solver == "dual_qp" else 0
