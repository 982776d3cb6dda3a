"""Les boules centrées sur les exemples (chapitre 2)."""

from typing import Self

from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from hyperplan._common import Array, check_positive
from hyperplan.classifiers.base import BinaryClassifier, estimator


@estimator
class BallClassifier(BinaryClassifier):
    """Prédit +1 s'il existe un exemple positif à une distance de x inférieure à ``radius``.

    Parameters
    ----------
    radius : float
        Le rayon des boules, dans l'unité des attributs. Elles sont ouvertes : leur bord est −1.

    Attributes
    ----------
    centers_ : tableau
        Les descriptions des exemples positifs.

    Examples
    --------
    >>> BallClassifier(radius=1).fit([[0], [5]], [1, -1]).predict([[0.9], [1], [-3]])
    array([ 1, -1, -1])
    """

    radius: float = 0.25

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Retient les exemples positifs."""
        check_positive("radius", self.radius)
        X, y = self._check_sample(X, y)
        self.centers_ = X[y > 0]
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Renvoie le rayon moins la distance au centre le plus proche."""
        X = self._check_points(X)
        distances, _ = KDTree(self.centers_).query(X)
        return self.radius - distances
