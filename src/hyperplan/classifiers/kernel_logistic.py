"""La régression logistique à noyau du chapitre 21 : des probabilités, mais aucune parcimonie."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit
from sklearn.exceptions import ConvergenceWarning

from hyperplan._common import Array, check_count, check_positive, fr
from hyperplan.classifiers.base import BinaryClassifier, KernelLearner, estimator
from hyperplan.kernels import KernelSpec

MAX_EXAMPLES = 10_000  # chaque pas résout un système de cette taille
MAX_HALVINGS = 50  # au-delà, le pas est plus petit que l'erreur d'arrondi


def objective(K: Array, y: Array, C: float, c: Array, b: float) -> float:
    """J = ½ cᵀKc + C Σ ln(1 + exp(−y_i f_i)), où f = Kc + b (``eq-probabilites-objectif``)."""
    f = K @ c + b
    return float(c @ (f - b) / 2 - C * log_expit(y * f).sum())


def newton_step(K: Array, y: Array, C: float, c: Array, b: float) -> tuple[Array, float]:
    """Linéarise ``eq-probabilites-conditions`` ; renvoie les corrections de c et b."""
    a = C * expit(-y * (K @ c + b))
    v = a * (1 - a / C)
    system = np.block([[np.eye(len(y)) + v[:, None] * K, v[:, None]], [np.ones(len(y)), 0]])
    step = np.linalg.solve(system, np.append(a * y - c, -c.sum()))
    return step[:-1], step[-1]


def newton(K: Array, y: Array, C: float, tol: float, max_iter: int) -> tuple[Array, float, int]:
    """Minimise J ; un pas qui le ferait monter est coupé en deux. Rend c, b, le nombre de pas."""
    c, b = np.zeros(len(y)), 0.0
    for count in range(1, max_iter + 1):
        dc, db = newton_step(K, y, C, c, b)
        before = objective(K, y, C, c, b)
        if abs(objective(K, y, C, c + dc, b + db) - before) <= tol * abs(before):
            return c + dc, b + db, count
        lengths = 0.5 ** np.arange(MAX_HALVINGS)
        t = next((t for t in lengths if objective(K, y, C, c + t * dc, b + t * db) < before), 0)
        if t == 0:
            break
        c, b = c + t * dc, b + t * db
    warnings.warn(
        f"La méthode de Newton n'a pas convergé en {count} pas : standardisez les attributs, "
        "diminuez C, vérifiez que le noyau est valide, ou augmentez max_iter.",
        ConvergenceWarning,
        stacklevel=3,
    )
    return c, b, count


@estimator
class KernelLogistic(BinaryClassifier, KernelLearner):
    r"""Régression logistique à noyau : la SVM, avec la perte logistique au lieu de la charnière.

    .. math:: \min_{w, b} \tfrac12 \|w\|^2 + C \sum_i \ln(1 + e^{-y_i f(x_i)})

    La probabilité de la classe +1 est estimée par :math:`\sigma(f(x)) = 1 / (1 + e^{-f(x)})`.

    Parameters
    ----------
    C : float
        Le prix d'une unité de perte, fini et strictement positif.
    kernel, gamma, degree, coef0
        Le noyau, comme pour ``SVM``.
    tol : float
        La méthode de Newton s'arrête quand un pas entier change l'objectif de moins de ``tol``,
        en valeur relative.
    max_iter : int
        Le plus grand nombre de pas ; chacun coûte de l'ordre de m³ opérations.

    Attributes
    ----------
    dual_coef_ : tableau (m,)
        Les :math:`c_i = a_i y_i` du score :math:`f(x) = \sum_i c_i k(x_i, x) + b`.
    intercept_ : float
        Le biais b, qui n'est pas régularisé.
    X_fit_ : tableau (m, d)
        Les exemples d'entraînement, tous nécessaires à la prédiction.
    n_iter_ : int
        Le nombre de pas de Newton.

    Examples
    --------
    >>> model = KernelLogistic(C=2 * np.log(3), kernel="linear").fit([[-1], [1]], ["non", "oui"])
    >>> model.predict_proba([[1], [2]]).round(3)
    array([[0.25, 0.75],
           [0.1 , 0.9 ]])
    """

    C: float = 1.0
    kernel: KernelSpec = "rbf"
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 0.0
    tol: float = 1e-9
    max_iter: int = 100

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Calcule la matrice de Gram, puis c et b par la méthode de Newton."""
        C, tol = check_positive("C", self.C), check_positive("tol", self.tol)
        max_iter = check_count("max_iter", self.max_iter)
        points, signs = self._check_sample(X, y)
        if len(signs) > MAX_EXAMPLES:
            raise ValueError(
                f"La matrice de Gram de {len(signs)} exemples occuperait "
                f"{fr(8e-9 * len(signs) ** 2, 1)} Go de mémoire. Gardez-en au plus {MAX_EXAMPLES}, "
                "ou prenez SVM(probability=True)."
            )
        kernel = self._make_kernel(points)
        solution = newton(kernel(points), signs, C, tol, max_iter)
        self.dual_coef_, self.intercept_, self.n_iter_ = solution
        self._kernel, self.X_fit_ = kernel, points.copy()
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Renvoie le score f(x) de chaque ligne de ``X`` : le logarithme de la cote estimée."""
        points = self._check_points(X)
        return self._kernel.expand(points, self.X_fit_, self.dual_coef_) + self.intercept_

    def predict_proba(self, X: ArrayLike) -> Array:
        """Renvoie σ(−f(x)) et σ(f(x)) : une colonne par classe, dans l'ordre de ``classes_``."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))
