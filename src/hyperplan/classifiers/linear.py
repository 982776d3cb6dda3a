"""Le séparateur linéaire (chapitre 2)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_array, check_is_fitted

from hyperplan._common import Array
from hyperplan.classifiers.base import BinaryClassifier, estimator


@estimator
class LinearSeparator(BinaryClassifier):
    """Le classificateur h(x) = sgn(w·x + b).

    Si ``w`` est donné, il prédit ±1 sans passer par ``fit``, qui ne fait alors que retenir le nom
    des deux classes. Sinon, ``fit`` prend pour frontière la médiatrice des centres des classes.

    Parameters
    ----------
    w : vecteur, facultatif
        La normale à la frontière, dirigée vers la classe +1.
    b : float
        Le biais ; il ne sert que si ``w`` est donné.

    Attributes
    ----------
    coef_, intercept_ : tableaux de formes (1, d) et (1,)
        w et b, rangés comme dans scikit-learn.

    Examples
    --------
    >>> LinearSeparator([1, -1], 0.5).predict([[2, 1], [0, 3], [0, 0.5]])
    array([ 1, -1, -1])
    """

    w: ArrayLike | None = None
    b: float = 0.0

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Retient les deux classes et, faute de ``w``, place la frontière entre leurs centres."""
        X, y = self._check_sample(X, y)
        positive, negative = X[y > 0].mean(axis=0), X[y < 0].mean(axis=0)
        self._bisector = positive - negative, (negative - positive) @ (positive + negative) / 2
        self._plane(X.shape[1])
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Renvoie le score w·x + b de chaque ligne de ``X``."""
        points = self._check_points(X) if hasattr(self, "classes_") else check_array(X)
        w, b = self._plane(points.shape[1])
        return points @ w + b

    @property
    def coef_(self) -> Array:
        return self._plane()[0][None, :]

    @property
    def intercept_(self) -> Array:
        return np.array([self._plane()[1]])

    def _plane(self, d: int | None = None) -> tuple[Array, float]:
        check_is_fitted(self)
        if self.w is None:
            return self._bisector
        w, b = np.asarray(self.w), np.asarray(self.b)
        finite = all(part.dtype.kind in "iuf" and np.isfinite(part).all() for part in (w, b))
        if not finite or w.ndim != 1 or b.size != 1:
            raise ValueError(
                "w doit être un vecteur de nombres finis, et b un nombre fini ; valeurs reçues : "
                f"{self.w!r} et {self.b!r}."
            )
        if d not in (None, len(w)):
            raise ValueError(
                f"w a {len(w)} composantes et X a {d} colonnes : il faut un poids par attribut."
            )
        return w.astype(float), float(b.item())

    def __sklearn_is_fitted__(self) -> bool:
        return self.w is not None or hasattr(self, "_bisector")
