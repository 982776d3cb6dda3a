"""La borne PAC-Bayes d'un séparateur linéaire appris par un autre algorithme."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hyperplan import bounds
from hyperplan._common import Array, check_count, fr
from hyperplan.classifiers import AdaBoost
from hyperplan.pbgd import validity
from hyperplan.pbgd.descent import probit_loss
from hyperplan.pbgd.estimator import signed_labels
from hyperplan.pbgd.features import check_valid_kernel, inverse_norms
from hyperplan.pbgd.minima import best_norm


@dataclass(frozen=True)
class PosteriorBound:
    """Ce que renvoie :func:`posterior_bound`.

    Attributes
    ----------
    gibbs_bound : float
        Borne sur le risque du classificateur de Gibbs.
    gibbs_risk, kl, norm : float
        Risque empirique de Gibbs, divergence ½‖w‖² et norme ‖w‖ retenue.
    caveats : tuple de str
        Les raisons pour lesquelles la borne n'est pas stricte, avec leur remède.

    Examples
    --------
    >>> PosteriorBound(gibbs_bound=0.2, gibbs_risk=0.07, kl=8.0, norm=4.0, caveats=())
    Borne PAC-Bayes : 0,200 pour Gibbs, 0,400 pour le vote (G = 0,070 ; KL = 8,0).
    """

    gibbs_bound: float
    gibbs_risk: float
    kl: float
    norm: float
    caveats: tuple[str, ...]

    @property
    def risk_bound(self) -> float:
        """Borne sur le risque du modèle lui-même, min(1, 2 ``gibbs_bound``)."""
        return min(1.0, 2 * self.gibbs_bound)

    @property
    def strict(self) -> bool:
        """Faux si le modèle a réglé φ sur les exemples de la borne."""
        return not self.caveats

    def __repr__(self) -> str:
        gibbs, vote = (fr(np.ceil(1000 * b) / 1000, 3) for b in (self.gibbs_bound, self.risk_bound))
        title = "Borne PAC-Bayes" if self.strict else "Valeur indicative"
        summary = (
            f"{title} : {gibbs} pour Gibbs, {vote} pour le vote "
            f"(G = {fr(self.gibbs_risk, 3)} ; KL = {fr(self.kl, 1)})."
        )
        return "\n".join([summary, *self.caveats])


def posterior_bound(
    model: Any, X: ArrayLike, y: ArrayLike, delta: float = 0.05, *, n_priors: int = 1
) -> PosteriorBound:
    """Borne le risque d'une SVM ou d'un AdaBoost déjà entraîné.

    Le classificateur ne dépend que de la direction de w. On prend P = N(0, I) et Q = N(w, I),
    avec la norme de w qui minimise la borne. Le biais d'une SVM devient le poids d'un attribut
    constant, égal à 1. Si la borne n'est pas stricte, la fonction émet ``BoundWarning``.

    Parameters
    ----------
    model : SVM ou AdaBoost
        Le modèle entraîné. Son noyau et l'échelle des attributs doivent avoir été fixés d'avance ;
        le choix de C ou du nombre de tours est libre.
    X, y : array-like
        Son ensemble d'entraînement.
    delta : float, default=0.05
        La borne vaut avec probabilité au moins 1 − δ.
    n_priors : int, default=1
        Nombre de noyaux, fixés d'avance, parmi lesquels celui du modèle a été choisi : δ est
        partagé entre eux.

    Returns
    -------
    PosteriorBound

    Examples
    --------
    >>> from hyperplan import SVM
    >>> X, y = [[-2.0], [-1.0], [1.0], [2.0]] * 50, [-1, -1, 1, 1] * 50
    >>> bound = posterior_bound(SVM(kernel="linear").fit(X, y), X, y)
    >>> round(bound.risk_bound, 2), bound.strict
    (0.14, True)
    """
    from hyperplan.svm import SVM  # PBGD seul n'a pas à charger les solveurs de la SVM

    validity.check_fraction("delta", delta)
    delta /= check_count("n_priors", n_priors)
    if not isinstance(model, SVM | AdaBoost):
        raise ValueError(
            "posterior_bound attend une SVM ou un AdaBoost de hyperplan, "
            f"pas {type(model).__name__}. "
            "Un PBGD porte déjà sa borne ; pour un autre modèle, employez certify."
        )
    points = model._check_points(X)
    if len(model.classes_) > 2:
        raise ValueError(
            "La borne PAC-Bayes porte sur un seul séparateur, donc sur deux classes, et le modèle "
            f"en a {len(model.classes_)} : employez certify."
        )
    signs = signed_labels(model, X, y)
    describe = _describe_svm if isinstance(model, SVM) else _describe_adaboost
    squared_norm, squared_lengths, caveats = describe(model, points)
    unit_margins = (
        signs * model.decision_function(X) * inverse_norms(squared_norm * squared_lengths)
    )

    norm = best_norm(unit_margins, delta)
    G, kl = float(probit_loss(norm * unit_margins).mean()), norm**2 / 2
    validity.warn_about(caveats)
    return PosteriorBound(
        float(bounds.seeger_bound(G, len(signs), kl, delta)), G, kl, norm, caveats
    )


def _describe_svm(model: Any, X: Array) -> tuple[float, Array, tuple[str, ...]]:
    """Renvoie ‖w‖² + b², les ‖φ(x)‖² + 1 et les réserves."""
    kernel, centers, a = model._kernel, model.support_vectors_, model.dual_coef_[0]
    check_valid_kernel(kernel, X)
    if hasattr(model, "coef_"):
        squared_norm = model.coef_[0] @ model.coef_[0]
    else:
        squared_norm = a @ kernel.expand(centers, centers, a)
    squared_norm += model.intercept_[0] ** 2
    tuned = kernel.has_gamma and model.gamma == "scale"
    return squared_norm, kernel.diagonal(X) + 1, (validity.SCALE_CAVEAT,) if tuned else ()


def _describe_adaboost(model: Any, X: Array) -> tuple[float, Array, tuple[str, ...]]:
    """Renvoie ‖w‖², les ‖φ(x)‖² (le nombre de souches, qui votent ±1) et les réserves."""
    w = model.coef_
    caveats = (validity.RANGES_CAVEAT,) if model.stumps_.ranges is None else ()
    return w @ w, np.full(len(X), float(len(w))), caveats
