"""Le vote de majorité (chapitre 2) et son classificateur de Gibbs (chapitre 6)."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_array, check_is_fitted

from hyperplan import risk
from hyperplan._common import Array
from hyperplan.bounds._checks import distribution
from hyperplan.classifiers.base import BinaryClassifier, estimator
from hyperplan.classifiers.linear import LinearSeparator
from hyperplan.classifiers.stumps import Stumps


@estimator
class MajorityVote(BinaryClassifier):
    """Le vote B_Q(x) = sgn Σ Q(h) h(x) ; une égalité donne −1.

    Si ``voters`` est donné, il prédit ±1 sans passer par ``fit``, qui ne fait alors que retenir le
    nom des deux classes. Sinon, ``fit`` prend pour votants la meilleure souche de chaque attribut.

    Parameters
    ----------
    voters : liste, facultative
        Des classificateurs prêts à prédire, ou des fonctions de ``X``. Ils ne sont jamais
        réentraînés. Ils renvoient ±1 ou, après ``fit``, les étiquettes de ``y``.
    weights : vecteur, facultatif
        La distribution Q : des poids positifs ou nuls, de somme 1. Uniforme par défaut.

    Examples
    --------
    >>> voters = [LinearSeparator([1], -threshold) for threshold in (0, 1, 2)]
    >>> vote = MajorityVote(voters, [0.25, 0.5, 0.25])
    >>> vote.predict([[0.5], [1.5]]), vote.gibbs_risk([[0.5], [1.5]], [-1, 1])
    (array([-1,  1]), 0.25)
    """

    voters: Sequence[Any] | None = None
    weights: ArrayLike | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Retient les deux classes et, faute de votants, choisit une souche par attribut."""
        table, (X, y) = X, self._check_sample(X, y)
        given = table if hasattr(table, "columns") else X
        if self.voters is None:
            self._stumps = [_best_stump(X, y, j) for j in range(X.shape[1])]
        voters, _ = self._posterior()
        # Avec les classes 1 et 2, un votant qui répond 1 peut vouloir dire +1 ou la classe 1 : on
        # le décide ici, une fois pour toutes, et non d'après les lignes qu'on lui soumettra.
        if self.voters is not None and (self.classes_[0] == 1 or self.classes_[1] == -1):
            answers = (risk.predictions(h, given) for h in voters)
            self._signed = [not np.isin(labels, self.classes_).all() for labels in answers]
        else:
            self._signed = []
        return self

    def votes(self, X: ArrayLike) -> Array:
        """Renvoie les votes ±1 : une ligne par exemple, une colonne par votant."""
        check_is_fitted(self)
        points = self._check_points(X) if hasattr(self, "classes_") else check_array(X)
        # Un votant entraîné sur un tableau pandas attend le nom des colonnes.
        given = X if hasattr(X, "columns") and self.voters is not None else points
        voters, _ = self._posterior()
        signed, columns = dict(enumerate(getattr(self, "_signed", []))), []
        for j, h in enumerate(voters):
            labels = risk.predictions(h, given)
            unnamed = isinstance(h, BinaryClassifier) and not hasattr(h, "classes_")  # donc ±1
            as_signs = unnamed or signed.get(j)
            columns.append(risk.signs("Votes", labels) if as_signs else self._signs(labels))
        return np.column_stack(columns)

    def decision_function(self, X: ArrayLike) -> Array:
        """Renvoie la moyenne pondérée des votes, entre −1 et 1."""
        # Sans cet arrondi, une égalité pourrait valoir 10⁻¹⁷ et basculer du côté de +1.
        return np.round(self.votes(X) @ self._posterior()[1], 14) + 0.0

    def predict_gibbs(self, X: ArrayLike, random_state: Any = None) -> NDArray[Any]:
        """Prédit comme le classificateur de Gibbs : un votant tiré selon Q pour chaque ligne."""
        votes, Q = self.votes(X), self._posterior()[1]
        drawn = np.random.default_rng(random_state).choice(len(Q), size=len(votes), p=Q)
        return self._labels()[(votes[np.arange(len(votes)), drawn] > 0).astype(int)]

    def gibbs_risk(self, X: ArrayLike, y: ArrayLike) -> float:
        """Renvoie le risque empirique de Gibbs : une moyenne exacte, sans tirage."""
        return risk.gibbs_risk(self.votes(X), self._signs(np.asarray(y)), self._posterior()[1])

    def _posterior(self) -> tuple[Sequence[Any], Array]:
        voters = self._stumps if self.voters is None else self.voters
        n = len(voters)
        if n == 0:
            raise ValueError("voters est vide : un vote demande au moins un votant.")
        Q = np.full(n, 1 / n) if self.weights is None else distribution("weights", self.weights)
        if Q.shape != (n,):
            raise ValueError(f"Il y a {n} votants et {Q.size} poids : il faut un poids par votant.")
        return voters, Q

    def _signs(self, labels: NDArray[Any]) -> Array:
        negative, positive = self._labels()
        if np.all((labels == negative) | (labels == positive)):
            return np.where(labels == positive, 1.0, -1.0)
        return risk.signs("Étiquettes inconnues du vote (fit les lui apprendrait)", labels)

    def __sklearn_is_fitted__(self) -> bool:
        return self.voters is not None or hasattr(self, "_stumps")

    def __sklearn_clone__(self) -> Self:
        # Le clonage ordinaire effacerait ce que les votants ont appris.
        return type(self)(copy(self.voters), copy(self.weights))


def _best_stump(X: Array, y: Array, j: int) -> LinearSeparator:
    """Renvoie la souche de l'attribut j qui fait le moins d'erreurs, ou son opposée."""
    stumps = Stumps().fit(X[:, [j]])
    edges = y @ stumps.transform(X[:, [j]])
    best = np.abs(edges).argmax()
    # Le seuil est décalé d'un rien pour que l'opposée vote +1 sur le seuil lui-même.
    sign = 1 if edges[best] >= 0 else -1
    threshold = (
        np.nextafter(stumps.thresholds_[best], np.inf) if sign < 0 else stumps.thresholds_[best]
    )
    return LinearSeparator(sign * (np.arange(X.shape[1]) == j), -sign * threshold)
