"""Le programme quadratique du chapitre 9, et l'appel de cvxopt."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from hyperplan._common import Array
from hyperplan.svm.problem import Settings

# cvxopt ne sert qu'à deviner les contraintes actives ; un seuil absolu dépendrait des unités.
TOLERANCES = {"abstol": 1e-30, "reltol": 1e-9, "feastol": 1e-8}
MAX_ITER = 100  # une méthode de points intérieurs en demande quelques dizaines


class QuadraticProgram(NamedTuple):
    """Minimiser ½ uᵀPu + qᵀu sous les contraintes Gu ≤ h et Au = b."""

    P: Any
    q: Array
    G: Any
    h: Array
    A: Array | None = None
    b: Array | None = None


class InteriorPoint(NamedTuple):
    """La réponse de cvxopt : proche de l'optimum, mais jamais tout à fait sur une contrainte."""

    u: Array
    multipliers: Array  # ceux de Gu ≤ h
    n_iter: int


def solve_qp(
    program: QuadraticProgram, settings: Settings, kktsolver: Any = None
) -> InteriorPoint | None:
    """Confie le programme à cvxopt ; renvoie None s'il échoue."""
    try:
        import cvxopt
    except ImportError:
        raise ImportError(
            f"solver='{settings.solver}' a besoin du paquet cvxopt, qui n'est pas installé. "
            "Choisissez solver='smo', qui résout le même problème."
        ) from None

    def convert(M: Any) -> Any:
        if not sparse.issparse(M):
            return None if M is None else cvxopt.matrix(np.asarray(M, dtype=float))
        M = M.tocoo()
        return cvxopt.spmatrix(M.data, M.row.astype(int), M.col.astype(int), M.shape)

    # Passées à l'appel, les options laissent intact le dictionnaire global de cvxopt.
    max_iter = min(settings.max_iter or MAX_ITER, MAX_ITER)
    options = TOLERANCES | {"maxiters": max_iter, "show_progress": settings.verbose}
    try:
        with np.errstate(all="ignore"):
            result = cvxopt.solvers.qp(*map(convert, program), kktsolver=kktsolver, options=options)
    except (ArithmeticError, ValueError):
        return None
    u, multipliers = np.ravel(result["x"]), np.ravel(result["z"])
    finite = np.isfinite(u).all() and np.isfinite(multipliers).all()
    return InteriorPoint(u, multipliers, result["iterations"]) if finite else None


def slack_free_system(diagonal: Array, Z: Array, scaling: dict[str, Any]) -> Callable[..., None]:
    """Résout pour cvxopt son système (P + GᵀD²G) u = r, où D change à chaque itération.

    Le bloc des ξ_i est diagonal. En l'éliminant, il reste d + 1 inconnues au lieu de d + 1 + m,
    et le temps de calcul devient proportionnel à m.
    """
    D, (m, n) = np.array(scaling["di"]).ravel(), Z.shape
    soft, margin, floor = len(D) > m, D[:m] ** 2, D[m:] ** 2
    share = floor / (margin + floor) if soft else 1.0
    try:
        factor = linalg.cho_factor(np.diag(diagonal) + Z.T * (margin * share) @ Z)
    except linalg.LinAlgError as error:
        raise ArithmeticError from error  # cvxopt rend alors sa dernière itération

    def solve(x: Any, _y: Any, z: Any) -> None:
        u, t = np.asarray(x)[:, 0], np.asarray(z)[:, 0]  # cvxopt lit la réponse dans x et z
        u[:n] -= Z.T @ (margin * t[:m])
        if soft:
            u[n:] = (u[n:] - margin * t[:m] - floor * t[m:]) / (margin + floor)
            u[:n] -= Z.T @ (margin * u[n:])
        u[:n] = linalg.cho_solve(factor, u[:n])
        margins = Z @ u[:n]
        if soft:
            u[n:] -= margin / (margin + floor) * margins
            margins = np.append(margins + u[n:], u[n:])
        t[:] = -D * (margins + t)

    return solve
