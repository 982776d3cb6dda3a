"""Les souches de décision : des votants qui comparent un seul attribut à un seuil."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from hyperplan._common import Array, check_count
from hyperplan.classifiers.base import estimator


@estimator
class Stumps(TransformerMixin, BaseEstimator):
    """Une grille de souches : chacune vote +1 si son attribut dépasse son seuil, et −1 sinon.

    Les K seuils d'un attribut sont t = (k/K) min + (1 − k/K) max, pour k = 1, …, K.

    Parameters
    ----------
    n_thresholds : int
        Le nombre K de seuils par attribut.
    ranges : couple (min, max), facultatif
        L'étendue des attributs : deux nombres, ou deux vecteurs d'une valeur par attribut. Par
        défaut, c'est celle de l'ensemble d'entraînement ; les votants dépendent alors des
        exemples, et une borne PAC-Bayes calculée sur ces exemples n'est plus strictement valide.

    Attributes
    ----------
    features_, thresholds_ : tableaux de K × d valeurs
        Le numéro de l'attribut et le seuil de chaque souche, attribut après attribut.

    Examples
    --------
    >>> stumps = Stumps(n_thresholds=4, ranges=(0, 8)).fit([[3]])
    >>> stumps.thresholds_, stumps.transform([[3]])
    (array([6., 4., 2., 0.]), array([[-1., -1.,  1.,  1.]]))
    """

    n_thresholds: int = 10
    ranges: Any = None

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Place les seuils ; les étiquettes ne servent pas."""
        K = check_count("n_thresholds", self.n_thresholds)
        points = validate_data(self, X, dtype=np.float64)
        d = points.shape[1]
        low, high = (points.min(0), points.max(0)) if self.ranges is None else self._ranges(d)
        # Sous cette forme, le dernier seuil vaut exactement min, même pour un attribut constant.
        thresholds = low[:, None] + (high - low)[:, None] * np.arange(K - 1, -1, -1) / K
        self.features_, self.thresholds_ = np.repeat(np.arange(d), K), thresholds.ravel()
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Renvoie les votes ±1 : une ligne par exemple, une colonne par souche."""
        check_is_fitted(self)
        points = validate_data(self, X, dtype=np.float64, reset=False)
        above = points[:, :, None] > self.thresholds_.reshape(points.shape[1], -1)
        return np.where(above.reshape(len(points), -1), 1.0, -1.0)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """Renvoie la question que pose chaque souche, par exemple ``"x0 > 2.5"``."""
        check_is_fitted(self)
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        pairs = zip(names[self.features_], self.thresholds_, strict=True)
        return np.array([f"{name} > {threshold:g}" for name, threshold in pairs], dtype=object)

    def _ranges(self, d: int) -> tuple[Array, Array]:
        message = (
            f"ranges doit être un couple (min, max) de nombres finis, ou de vecteurs de {d} "
            f"valeurs, avec min ≤ max ; valeur reçue : {self.ranges!r}."
        )
        try:
            low, high = (np.broadcast_to(np.asarray(end, dtype=float), d) for end in self.ranges)
        except (TypeError, ValueError):
            raise ValueError(message) from None
        if not np.all(np.isfinite(low) & np.isfinite(high) & (low <= high)):
            raise ValueError(message)
        return low, high
