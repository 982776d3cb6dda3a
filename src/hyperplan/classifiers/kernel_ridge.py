"""La régression ridge à noyau (chapitre 7) : une formule fermée, qui garde tous les exemples.

Elle minimise ``eq-noyaux-ridge``.
"""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import linalg
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from hyperplan._common import Array, check_choice, check_positive, fr
from hyperplan.classifiers.base import BinaryClassifier, KernelLearner, estimator
from hyperplan.kernels import KernelSpec

MAX_EXAMPLES = 15_000


@estimator
class KernelRidge(BinaryClassifier, KernelLearner):
    r"""Régression ridge à noyau, sans biais ; classe aussi, par le signe du score.

    .. math:: a = (K + \lambda I)^{-1} y, \qquad f(x) = \sum_i a_i k(x_i, x)

    Parameters
    ----------
    alpha : float
        La régularisation :math:`\lambda > 0`, sous le nom que lui donne scikit-learn.
    kernel, gamma, degree, coef0
        Le noyau, comme pour ``SVM``.
    task : str
        Avec ``"regression"``, ``predict`` renvoie f(x). Avec ``"classification"``, les deux
        étiquettes sont codées en ±1, ``predict`` en renvoie une et ``decision_function`` donne
        f(x). ``"auto"`` classe si y contient du texte ou des booléens, et régresse sinon ; pour
        que la validation croisée stratifie ses plis, écrivez ``"classification"``.

    Attributes
    ----------
    dual_coef_ : tableau (m,)
        Les :math:`a_i`.
    X_fit_ : tableau (m, d)
        Les exemples d'entraînement, tous nécessaires à la prédiction.

    Examples
    --------
    >>> KernelRidge(alpha=1, kernel="linear").fit([[1], [2]], [3, 6]).predict([[6]]).round(3)
    array([15.])
    >>> KernelRidge().fit([[0], [1]], ["non", "oui"]).predict([[0.9]]).tolist()
    ['oui']
    """

    alpha: float = 1.0
    kernel: KernelSpec = "rbf"
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 0.0
    task: str = "auto"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Résout (K + λI) a = y."""
        ridge = check_positive("alpha", self.alpha)
        check_choice("task", self.task, ("auto", "regression", "classification"))
        self.__dict__.pop("classes_", None)
        points, targets = self._check_examples(X, y)
        labels = any(isinstance(value, str | bytes | bool) for value in targets.tolist())
        if None in targets.tolist():
            raise ValueError("y a des valeurs manquantes : retirez ces exemples.")
        if labels and self.task == "regression":
            raise ValueError("y doit contenir des nombres ; sinon, prenez task='classification'.")
        if labels or self.task == "classification":
            points, targets = self._check_sample(X, targets)
        m = len(targets)
        if m > MAX_EXAMPLES:
            raise ValueError(
                f"La matrice de Gram de {m} exemples occuperait {fr(8e-9 * m**2, 1)} Go de "
                f"mémoire. Gardez-en au plus {MAX_EXAMPLES}, ou prenez SVM ou SVR (solver='smo')."
            )
        kernel = self._make_kernel(points)
        system = np.array(kernel(points))  # une copie : K peut appartenir à l'appelant
        system[np.diag_indices(m)] += ridge
        try:
            with warnings.catch_warnings(action="error", category=linalg.LinAlgWarning):
                self.dual_coef_ = linalg.solve(system, targets.astype(float), overwrite_a=True)
        except (linalg.LinAlgError, linalg.LinAlgWarning, ValueError):
            raise ValueError(
                "K + λI n'est pas inversible à la précision du calcul : augmentez alpha, ou "
                "standardisez les attributs."
            ) from None
        self._kernel, self.X_fit_ = kernel, points.copy()
        return self

    def _classifies(self) -> bool:
        return self.task == "classification" or hasattr(self, "classes_")

    def _score(self, X: ArrayLike) -> Array:
        points = self._check_points(X)
        return self._kernel.expand(points, self.X_fit_, self.dual_coef_)

    @available_if(_classifies)
    def decision_function(self, X: ArrayLike) -> Array:
        """Renvoie le score f(x) de chaque ligne de ``X``, en classification."""
        return self._score(X)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Renvoie f(x) en régression, et l'étiquette que désigne son signe en classification."""
        return super().predict(X) if self._classifies() else self._score(X)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Renvoie le R² en régression, et le taux de bonnes réponses en classification."""
        metric = accuracy_score if self._classifies() else r2_score
        return float(metric(y, self.predict(X), sample_weight=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if not self._classifies():
            tags.estimator_type, tags.classifier_tags = "regressor", None
            tags.regressor_tags = RegressorTags()
        return tags
