"""Les risques mesurés sur un échantillon (chapitres 4, 6 et 16).

Pour un vote, tout se calcule sur la matrice ``votes`` des h_j(x_i) : une ligne par exemple, une
colonne par votant, et des valeurs ±1.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hyperplan._common import Array
from hyperplan.bounds._checks import distribution

__all__ = ["disagreement", "empirical_risk", "gibbs_risk", "joint_error"]


def predictions(h: Any, X: ArrayLike) -> NDArray[Any]:
    """Applique à ``X`` un classificateur : un objet doté de ``predict``, ou une fonction."""
    predict = getattr(h, "predict", h)
    if not callable(predict):
        raise ValueError(
            "Un classificateur doit être une fonction ou avoir une méthode predict ; "
            f"type reçu : {type(h).__name__}."
        )
    labels = np.asarray(predict(X))
    if labels.shape != np.shape(X)[:1]:
        raise ValueError(
            "Le classificateur doit renvoyer une étiquette par ligne de X ; il a renvoyé un "
            f"tableau de forme {labels.shape} pour X de forme {np.shape(X)}."
        )
    return labels


def signs(name: str, values: ArrayLike) -> Array:
    """Exige des valeurs −1 ou +1."""
    array = np.asarray(values)
    if array.dtype.kind not in "iuf" or not np.all(np.abs(array) == 1):
        raise ValueError(
            f"{name} : seules les valeurs −1 et +1 sont permises. Recodez les étiquettes, par "
            "exemple avec np.where(y == classe_positive, 1, -1)."
        )
    return array.astype(float, copy=False)


def empirical_risk(h: Any, X: ArrayLike, y: ArrayLike) -> float:
    """Renvoie le taux d'erreur de ``h``, un classificateur ou une fonction, sur les exemples.

    Examples
    --------
    >>> empirical_risk(lambda X: np.sign(X[:, 0]), np.array([[-2], [-1], [1], [2]]), [-1, 1, 1, 1])
    0.25
    """
    labels = _one_per_example(np.asarray(y), np.shape(X)[0])
    predicted = predictions(h, X)
    if predicted.dtype.kind == "f" and set(predicted[predicted % 1 != 0]) - set(labels.tolist()):
        raise ValueError(
            "Ce modèle prédit des nombres réels, et non des étiquettes : prenez leur signe ou, "
            "pour KernelRidge, écrivez task='classification'."
        )
    # Comparer 0/1 à ±1, ou des mots à des nombres, donnerait un taux faux sans rien signaler.
    known, given = set(np.asarray(getattr(h, "classes_", predicted)).tolist()), set(labels.tolist())
    if len(known) == len(given) == 2 and known != given:
        raise ValueError(
            f"Le classificateur prédit {sorted(known)} et y contient {sorted(given, key=str)} : "
            "codez les étiquettes de la même façon des deux côtés."
        )
    return float(np.mean(predicted != labels))


def gibbs_risk(votes: ArrayLike, y: ArrayLike, Q: ArrayLike) -> float:
    """Renvoie la probabilité qu'un votant tiré selon ``Q`` se trompe sur un exemple.

    Examples
    --------
    >>> gibbs_risk([[1, 1], [1, -1]], [1, 1], [0.5, 0.5])
    0.25
    """
    return float(np.mean(_wrong_weight(votes, y, Q)))


def joint_error(votes: ArrayLike, y: ArrayLike, Q: ArrayLike) -> float:
    """Renvoie la probabilité que deux votants tirés selon ``Q`` se trompent tous les deux.

    Examples
    --------
    >>> joint_error([[1, 1], [1, -1]], [1, 1], [0.5, 0.5])
    0.125
    """
    return float(np.mean(_wrong_weight(votes, y, Q) ** 2))


def disagreement(votes: ArrayLike, Q: ArrayLike) -> float:
    """Renvoie la probabilité que deux votants tirés selon ``Q`` se contredisent.

    Examples
    --------
    >>> disagreement([[1, 1], [1, -1]], [0.5, 0.5])
    0.25
    """
    return float(np.mean(1 - _mean_vote(votes, Q) ** 2) / 2)


def _mean_vote(votes: ArrayLike, Q: ArrayLike) -> Array:
    votes, Q = signs("votes", votes), distribution("Q", Q)
    if votes.ndim != 2 or votes.shape[1:] != Q.shape or len(votes) == 0:
        raise ValueError(
            "votes doit avoir une ligne par exemple et une colonne par poids de Q ; formes "
            f"reçues : {votes.shape} et {Q.shape}."
        )
    return np.clip(votes @ Q, -1, 1)


def _wrong_weight(votes: ArrayLike, y: ArrayLike, Q: ArrayLike) -> Array:
    """Renvoie, pour chaque exemple, le poids total des votants qui se trompent."""
    mean = _mean_vote(votes, Q)
    return (1 - _one_per_example(signs("y", y), len(mean)) * mean) / 2


def _one_per_example(y: NDArray[Any], m: int) -> NDArray[Any]:
    if y.shape != (m,) or m == 0:
        raise ValueError(
            "y doit être un vecteur non vide, avec une étiquette par exemple ; forme reçue : "
            f"{y.shape}, pour {m} exemples."
        )
    return y
