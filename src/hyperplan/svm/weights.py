"""Les poids (chapitre 20) : l'exemple i paie son ressort C_i = C × poids de sa classe × le sien."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hyperplan._common import Array, Indices, check_positive


def prices(C: float, weights: Array) -> Array:
    """Les C_i de ``eq-classes-primal`` ; un poids nul écarte l'exemple, même si C est infini."""
    with np.errstate(over="ignore"):
        result = np.where(weights > 0, C, 0) * weights
    if np.isfinite(C) and not np.isfinite(result).all():
        raise ValueError("Le produit de C par les poids est trop grand : diminuez l'un ou l'autre.")
    return result


def sample_weights(sample_weight: ArrayLike | None, m: int) -> Array:
    """Valide les poids de m exemples."""
    try:
        weights = np.asarray(1.0 if sample_weight is None else sample_weight, dtype=float)
    except (TypeError, ValueError):
        raise ValueError("sample_weight doit contenir des nombres, un par exemple.") from None
    if weights.shape not in ((), (m,)):
        raise ValueError(
            f"sample_weight doit donner un poids à chacun des {m} exemples ; "
            f"forme reçue : {weights.shape}."
        )
    weights = np.full(m, weights)
    if len(wrong := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        raise ValueError(
            "sample_weight doit contenir des nombres finis, positifs ou nuls ; "
            f"l'exemple d'indice {wrong[0]} a le poids {weights[wrong[0]]}."
        )
    if not weights.any():
        raise ValueError(
            "Tous les poids de sample_weight sont nuls : il ne reste aucun exemple. "
            "(All weights are zero.)"
        )
    return weights


def check_two_classes(classes: NDArray[Any], labels: Indices, own: Array) -> None:
    """Une classe sans poids perd tous ses duels, mais il doit en rester deux autres."""
    if np.count_nonzero(totals := np.bincount(labels, own)) < 2:
        raise ValueError(
            f"Tous les exemples de la classe « {classes[totals.argmin()]} » ont un poids nul, et "
            "il ne reste qu'une classe : donnez-leur un poids. (Only one class has weight.)"
        )


def class_weights(class_weight: Any, classes: NDArray[Any], labels: Indices, own: Array) -> Array:
    """Renvoie le poids de chaque classe ; ``own`` contient ceux des exemples."""
    names, totals = classes.tolist(), np.bincount(labels, own)
    if isinstance(class_weight, str) and class_weight == "balanced":
        share = totals[totals > 0].mean()
        return share / np.where(totals > 0, totals, share)
    given = {} if class_weight is None else class_weight
    if not isinstance(given, Mapping):
        raise ValueError(
            "class_weight doit valoir None, 'balanced' ou un dictionnaire {classe: poids} ; "
            f"valeur reçue : {class_weight!r}."
        )
    # Un pli de validation croisée peut perdre une classe : un nom de trop n'est pas une faute.
    if (unknown := given.keys() - set(names)) and set(names) - given.keys():
        raise ValueError(
            f"class_weight nomme la classe {min(unknown, key=repr)!r}, absente de y, "
            f"dont les classes sont {names}."
        )
    return np.array([check_positive(f"class_weight[{n!r}]", given.get(n, 1)) for n in names])
