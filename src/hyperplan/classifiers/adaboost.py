"""AdaBoost sur des souches de décision (chapitre 3)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from hyperplan._common import Array, check_count
from hyperplan.classifiers.base import BinaryClassifier, estimator
from hyperplan.classifiers.stumps import Stumps

TINY = 1e-12


@estimator
class AdaBoost(BinaryClassifier):
    """Construit un vote de souches, en insistant à chaque tour sur les exemples mal classés.

    Chaque tour pondère les exemples par exp(−y f(x)), choisit la souche (ou son opposée) dont
    l'erreur pondérée ε est la plus faible, et l'ajoute à f avec le poids ½ ln((1 − ε)/ε).

    Parameters
    ----------
    n_rounds : int
        Le nombre de tours. L'algorithme s'arrête plus tôt si une souche est parfaite, ou si
        aucune ne fait mieux que le hasard.
    n_thresholds, ranges
        La grille des souches : voir :class:`Stumps`.

    Attributes
    ----------
    stumps_ : Stumps
        Les votants.
    coef_ : vecteur
        Le poids de chaque souche, négatif si c'est son opposée qui vote :
        f(x) = ``stumps_.transform(x) @ coef_``.
    errors_ : vecteur
        L'erreur pondérée ε de chaque tour.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3]], [-1, 1, 1, -1]
    >>> AdaBoost(n_rounds=20, ranges=(-1, 4)).fit(X, y).predict(X)
    array([-1,  1,  1, -1])
    """

    n_rounds: int = 200
    n_thresholds: int = 10
    ranges: Any = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Ajoute une souche au vote à chaque tour."""
        n_rounds = check_count("n_rounds", self.n_rounds)
        X, y = self._check_sample(X, y)
        self.stumps_ = Stumps(self.n_thresholds, self.ranges).set_output(transform="default")
        votes = self.stumps_.fit_transform(X)
        # Deux souches d'un même attribut qui ont le même total votent pareil : une seule suffit.
        keys = np.column_stack([self.stumps_.features_, votes.sum(axis=0)])
        distinct = np.sort(np.unique(keys, axis=0, return_index=True)[1])
        correct = y[:, None] * votes[:, distinct]

        self.coef_, margins, errors = np.zeros(votes.shape[1]), np.zeros(len(y)), []
        for _ in range(n_rounds):
            edges = softmax(-margins) @ correct  # 1 − 2ε pour chaque souche
            # À égalité, la première l'emporte, quels que soient les arrondis de la machine.
            best = np.argmax(np.abs(edges) >= np.abs(edges).max() - TINY)
            if abs(edges[best]) < TINY:
                break
            error = max((1 - abs(edges[best])) / 2, 0.0)
            alpha = np.sign(edges[best]) * np.log((1 - error) / max(error, TINY)) / 2
            self.coef_[distinct[best]] += alpha
            margins += alpha * correct[:, best]
            errors.append(error)
            if error < TINY:
                break
        self.errors_ = np.array(errors)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Renvoie la somme pondérée des votes."""
        X = self._check_points(X)
        used = np.flatnonzero(self.coef_)
        above = X[:, self.stumps_.features_[used]] > self.stumps_.thresholds_[used]
        return np.where(above, 1.0, -1.0) @ self.coef_[used]
