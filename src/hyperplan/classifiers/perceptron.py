"""Le perceptron (chapitre 3)."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from hyperplan._common import Array, check_count
from hyperplan.classifiers.base import BinaryClassifier, estimator


@estimator
class Perceptron(BinaryClassifier):
    """Apprend un séparateur linéaire en corrigeant ses erreurs une à une.

    Parti de w = 0 et b = 0, il parcourt les exemples dans l'ordre. Chaque fois que
    y (w·x + b) ≤ 0, il ajoute y x à w et y à b. Il s'arrête après un passage sans correction, ce
    qui finit par arriver si, et seulement si, les exemples sont linéairement séparables.

    Parameters
    ----------
    max_iter : int
        Le nombre maximal de passages ; s'il ne suffit pas, un avertissement le signale.

    Attributes
    ----------
    coef_, intercept_ : tableaux de formes (1, d) et (1,)
        w et b, rangés comme dans scikit-learn.
    n_updates_, n_iter_ : int
        Le nombre de corrections et le nombre de passages.

    Examples
    --------
    >>> h = Perceptron().fit([[0], [2]], [-1, 1])
    >>> h.coef_, h.intercept_, h.n_updates_
    (array([[2.]]), array([-1.]), 3)
    """

    max_iter: int = 1000

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Corrige le séparateur jusqu'à ce qu'il classe bien tous les exemples."""
        max_iter = check_count("max_iter", self.max_iter)
        X, y = self._check_sample(X, y)
        signed = y[:, None] * np.column_stack([X, np.ones(len(X))])  # b est le dernier poids
        w = np.zeros(signed.shape[1])
        self.n_updates_ = self.n_iter_ = 0
        converged = False
        while not converged and self.n_iter_ < max_iter:
            self.n_iter_ += 1
            converged = True
            for z in signed:
                if w.dot(z) <= 0:
                    w += z
                    self.n_updates_ += 1
                    converged = False
        if np.any(signed @ w <= 0):
            warnings.warn(
                f"Le perceptron se trompe encore après {max_iter} passages : les exemples ne sont "
                "peut-être pas linéairement séparables. Centrez et réduisez les attributs, "
                "augmentez max_iter, ou prenez une SVM à marge souple.",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.coef_, self.intercept_ = w[None, :-1], w[-1:]
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Renvoie le score w·x + b de chaque ligne de ``X``."""
        return self._check_points(X) @ self.coef_[0] + self.intercept_[0]
