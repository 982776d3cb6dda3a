"""L'estimateur PBGD : il valide, choisit φ sans tricher, et délègue à ``variants``."""

import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d

from hyperplan._common import Array, as_grid, check_choice, check_count, check_positive
from hyperplan.classifiers.base import BinaryClassifier, estimator
from hyperplan.classifiers.stumps import Stumps
from hyperplan.kernels import WITH_GAMMA, Kernel, KernelSpec, make_kernel
from hyperplan.pbgd import validity, variants
from hyperplan.pbgd.descent import conjugate, descend, probit_loss
from hyperplan.pbgd.features import Phi, check_valid_kernel, make_space
from hyperplan.pbgd.minima import GaussianPosterior
from hyperplan.pbgd.steps import Pace

OPTIMIZERS = {"lbfgs": Pace.lbfgs, "cg": conjugate}
PRIOR_CS = tuple(10.0**k for k in range(7))
SEARCH_CS = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def signed_labels(model: BinaryClassifier, X: ArrayLike, y: ArrayLike) -> Array:
    """Code en ±1 des étiquettes que ``model`` a vues à l'entraînement."""
    labels = column_or_1d(y)
    check_consistent_length(X, labels)
    if unknown := set(labels.tolist()) - set(model.classes_.tolist()):
        raise ValueError(
            f"y contient l'étiquette {min(unknown, key=str)!r}, que le modèle ne connaît pas : "
            f"employez celles de l'entraînement, {model.classes_.tolist()}."
        )
    return np.where(labels == model.classes_[1], 1.0, -1.0)


@estimator
class PBGD(BinaryClassifier):
    r"""Séparateur linéaire qui minimise une borne PAC-Bayes (*PAC-Bayes Gradient Descent*).

    Avec :math:`P = N(w_p, I)` et :math:`Q = N(w, I)`, le vote de majorité est
    :math:`\operatorname{sgn}(w \cdot \phi(x))`, sans biais, et

    .. math:: G = \frac1m \sum_i \Phi\left(\frac{y_i\, w \cdot \phi(x_i)}{\|\phi(x_i)\|}\right),
              \qquad \mathrm{KL} = \tfrac12 \|w - w_p\|^2,

    où :math:`\Phi(a) = \Pr(Z > a)` pour :math:`Z` normale centrée réduite. La borne est
    ``seeger_bound(G, m, KL, delta)``. Elle suppose des exemples i.i.d. et des paramètres choisis
    sans les regarder : l'estimateur signale ses propres entorses, mais ne voit ni une mise à
    l'échelle apprise en amont, ni un ``GridSearchCV``, ni des essais répétés.

    Parameters
    ----------
    variant : {1, 2, 3}, default=1
        1 minimise la borne, avec :math:`w_p = 0`. 2 apprend :math:`w_p` sur une partie des
        exemples et minimise la borne sur les autres : sa borne est d'ordinaire la plus serrée.
        3 minimise :math:`C m G + \mathrm{KL}`, puis donne à w la norme qui minimise la borne.
    kernel : {"rbf", "linear", "poly", "stumps"} ou fonction, default="rbf"
        ``"stumps"`` prend pour φ(x) les votes de dix souches par attribut. Pour un séparateur
        linéaire avec biais, prenez ``kernel="poly", degree=1, coef0=1``.
    gamma : float, "auto", "scale" ou liste, default="auto"
        Paramètre de ``"rbf"`` et de ``"poly"`` ; ``"auto"`` vaut 1/d. Les k valeurs d'une liste
        sont toutes essayées, chacune avec δ/k.
    C : float ou liste, optional
        Variante 2 : un P par valeur, δ étant partagé entre eux (par défaut 1, 10, …, 10⁶).
        Variante 3 : valeurs soumises à la validation croisée (par défaut 0,02, 0,05, …, 1000).
    delta : float, default=0.05
        La borne vaut avec probabilité au moins 1 − δ.
    optimizer : {"lbfgs", "cg"}, default="lbfgs"
        ``"cg"`` est le gradient conjugué de Polak-Ribière, la méthode de l'article.
    random_state : int, optional
        Fixe le partage des exemples dans les variantes 2 et 3.
    degree, coef0 : default=3 et 0.0
        Paramètres de ``"poly"``.
    ranges : optional
        Étendue des attributs, fixée d'avance, pour les seuils des souches (voir ``Stumps``).
    standardize : bool, default=False
        Centre et réduit les attributs. La variante 2 apprend cette échelle, ``gamma="scale"`` et
        les seuils sur la seule part de P : sa borne reste toujours stricte.
    prior_fraction : float, default=0.5
        Part des exemples qui sert à apprendre P, dans la variante 2.
    cv : int, default=10
        Nombre de plis de la variante 3.
    n_centers : int, optional
        Avec un noyau, cherche w parmi les combinaisons d'autant d'exemples : c'est plus rapide, et
        la borne, moins serrée, reste valide. Par défaut, tous les exemples jusqu'à 8192 ; au-delà,
        ce qui tient dans 512 Mio, et 2048 au plus.
    tol, max_iter : default=1e-3 et 2000
        Précision relative sur w, et nombre maximal d'itérations d'une descente.

    Attributes
    ----------
    gibbs_bound_ : float
        Borne sur le risque du classificateur de Gibbs.
    risk_bound_ : float
        Borne sur le risque de ``predict`` : min(1, 2 ``gibbs_bound_``).
    bound_is_strict_ : bool
        Faux si φ a été réglé sur les exemples de la borne ; ``fit`` émet alors ``BoundWarning``.
    bound_caveats_ : tuple de str
        Les raisons pour lesquelles la borne n'est pas stricte, avec leur remède.
    gibbs_risk_, kl_ : float
        G et KL.
    bound_indices_ : ndarray
        Indices des m exemples de la borne : tous, sauf dans la variante 2.
    n_priors_ : int
        Nombre de distributions P entre lesquelles δ est partagé.
    gamma_, C_ : float ou None
        Les valeurs retenues, quand elles servent.
    coef_ : ndarray
        Le vecteur w, avec ``"linear"`` et ``"stumps"``.
    objective_curve_ : ndarray
        L'objectif au départ de la dernière descente, puis après ses ``n_iter_`` itérations.

    Examples
    --------
    >>> X, y = [[-2.0], [-1.0], [1.0], [2.0]] * 50, ["non", "non", "oui", "oui"] * 50
    >>> model = PBGD(kernel="linear").fit(X, y)
    >>> model.predict([[3.0]]).tolist(), round(model.risk_bound_, 2), model.bound_is_strict_
    (['oui'], 0.11, True)
    """

    variant: int = 1
    kernel: KernelSpec = "rbf"
    gamma: float | str | Sequence[float] = "auto"
    C: float | Sequence[float] | None = None
    delta: float = 0.05
    optimizer: str = "lbfgs"
    random_state: int | None = None
    _: KW_ONLY
    degree: int = 3
    coef0: float = 0.0
    ranges: ArrayLike | None = None
    standardize: bool = False
    prior_fraction: float = 0.5
    cv: int = 10
    n_centers: int | None = None
    tol: float = 1e-3
    max_iter: int = 2000

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Apprend w et calcule sa borne."""
        Cs = self._check_parameters()
        X, y = self._check_sample(X, y)
        # Ce tirage ignore les étiquettes : stratifié, il ne laisserait pas deux parts i.i.d.
        rank = check_random_state(self.random_state).permutation(len(X))
        size = np.clip(round(self.prior_fraction * len(X)), 1, len(X) - 1)
        prior = rank < (size if self.variant == 2 else 0)
        seen = prior if self.variant == 2 else ~prior  # les exemples qui ont pu régler φ
        self._scaler = StandardScaler().fit(X[seen]) if self.standardize else None
        X = X if self._scaler is None else np.asarray(self._scaler.transform(X))
        phis, caveats = self._feature_maps(X[seen])

        direction = OPTIMIZERS[self.optimizer]
        search = partial(descend, direction=direction, tol=self.tol, max_iter=self.max_iter)
        delta = self.delta / len(phis)
        folds = [rank % self.cv == k for k in range(min(self.cv, len(X)))]

        def solve(phi: Phi) -> GaussianPosterior:
            build = partial(make_space, phi, n_centers=self.n_centers)
            if self.variant == 1:
                return variants.pbgd1(build(X, y), delta, search)
            if self.variant == 2:
                return variants.pbgd2(build, X, y, prior, Cs, delta, search)
            needed = folds if len(Cs) * len(phis) > 1 else []
            return variants.pbgd3(build(X, y), needed, Cs, delta, search)

        self._keep(min(map(solve, phis), key=lambda Q: Q.cost))
        self.bound_indices_ = np.flatnonzero(~prior)
        self.n_priors_ = len(phis) * (len(Cs) if self.variant == 2 else 1)
        self.bound_caveats_ = () if self.variant == 2 else tuple(caveats)
        self.bound_is_strict_ = not self.bound_caveats_
        validity.warn_about(self.bound_caveats_)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Renvoie w·φ(x)/‖φ(x)‖ pour chaque ligne de ``X``."""
        points = self._check_points(X)
        return self._w(
            points if self._scaler is None else np.asarray(self._scaler.transform(points))
        )

    def gibbs_risk(self, X: ArrayLike, y: ArrayLike) -> float:
        """Renvoie le risque empirique du classificateur de Gibbs sur les exemples donnés."""
        scores = self.decision_function(X)
        return float(probit_loss(signed_labels(self, X, y) * scores).mean())

    @property
    def coef_(self) -> Array:
        if self._w.centers is not None:
            raise AttributeError("coef_ n'existe qu'avec kernel='linear' ou kernel='stumps'.")
        return self._w.weights

    def _check_parameters(self) -> list[float]:
        """Contrôle les paramètres et renvoie les valeurs de C, en ordre croissant."""
        check_choice("variant", self.variant, (1, 2, 3))
        if not callable(self.kernel):
            check_choice("kernel", self.kernel, ("rbf", "linear", "poly", "stumps"))
        check_choice("optimizer", self.optimizer, OPTIMIZERS)
        check_choice("standardize", self.standardize, (False, True))
        validity.check_fraction("delta", self.delta)
        validity.check_fraction("prior_fraction", self.prior_fraction)
        check_count("cv", self.cv, minimum=2)
        check_count("max_iter", self.max_iter)
        check_positive("tol", self.tol)
        if self.n_centers is not None:
            check_count("n_centers", self.n_centers)
        if self.standardize and self.ranges is not None:
            raise ValueError("ranges fixe déjà l'échelle des attributs : retirez standardize.")
        default = PRIOR_CS if self.variant == 2 else SEARCH_CS
        values = as_grid("C", default if self.C is None else self.C)
        return sorted(check_positive("C", C) for C in values)

    def _feature_maps(self, X: Array) -> tuple[list[Phi], list[str]]:
        """Renvoie les φ à essayer, et ce par quoi ils dépendent de ``X``."""
        caveats = [validity.STANDARDIZE_CAVEAT] if self.standardize else []
        if self.kernel == "linear":
            return [np.asarray], caveats
        if self.kernel == "stumps":
            caveats += [validity.RANGES_CAVEAT] if self.ranges is None else []
            return [Stumps(ranges=self.ranges).fit(X).transform], caveats
        gammas = as_grid("gamma", self.gamma) if self.kernel in WITH_GAMMA else [1.0]
        kernels = [make_kernel(self.kernel, g, X, self.degree, self.coef0) for g in gammas]
        check_valid_kernel(kernels[0], X)
        return [*kernels], caveats + ([validity.SCALE_CAVEAT] if "scale" in gammas else [])

    def _keep(self, Q: GaussianPosterior) -> None:
        self._w, phi = Q.w, Q.w.phi
        self.gamma_ = phi.gamma if isinstance(phi, Kernel) and phi.has_gamma else None
        self.C_, self.gibbs_risk_, self.kl_ = Q.C, Q.gibbs_risk, Q.kl
        self.gibbs_bound_, self.risk_bound_ = Q.bound, min(1.0, 2 * Q.bound)
        self.objective_curve_ = np.array(Q.trajectory.values)
        self.n_iter_ = len(self.objective_curve_) - 1
        if not Q.trajectory.converged:
            warnings.warn(
                f"La descente n'a pas convergé en {self.max_iter} itérations. La borne n'en est "
                "pas moins valide ; pour la resserrer, augmentez max_iter ou mettez X à l'échelle.",
                ConvergenceWarning,
                stacklevel=3,
            )
