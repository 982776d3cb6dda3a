"""Copie un algorithme, et cherche ce qu'il aurait déjà appris."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline


def last_step(model: Any) -> Any:
    """Le classificateur lui-même, sans les étapes qui le précèdent dans un ``Pipeline``."""
    return model[-1] if isinstance(model, Pipeline) else model


def fresh_copy(estimator: Any, rng: np.random.RandomState) -> Any:
    """Copie les paramètres seuls (rien ne reste d'un ``warm_start``), et fixe les graines."""
    usable = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    if not usable or not is_classifier(estimator):
        raise ValueError(
            "certify attend un classificateur, tel que SVM(), ou une liste de classificateurs ; "
            f"valeur reçue : {estimator!r}."
        )
    model = clone(estimator)
    unset = [k for k, v in model.get_params().items() if k.endswith("random_state") and v is None]
    model.set_params(**{name: int(rng.randint(2**31 - 1)) for name in unset})
    return model


def trained_parts(value: Any) -> list[str]:
    """Nomme les estimateurs entraînés, jusque parmi des votants ou dans une grille de recherche."""
    if hasattr(value, "get_params") and not isinstance(value, type):
        params = value.get_params(deep=False)
        learnt = any(n.endswith("_") and n[0] != "_" and n not in params for n in vars(value))
        trained = learnt or isinstance(value, FrozenEstimator)
        return [type(value).__name__] * trained + trained_parts(params)
    if isinstance(value, dict):
        value = list(value.values())
    nested = isinstance(value, list | tuple) or (
        isinstance(value, np.ndarray) and value.dtype == object
    )
    return [name for item in value for name in trained_parts(item)] if nested else []


def past_warnings(finalists: Any, copies: list[Any], own_test: bool) -> tuple[str, ...]:
    """Ce qu'un estimateur a déjà appris n'est admis que face à un ensemble test resté sous clé."""
    kept = trained_parts(copies)
    if kept and not own_test:
        raise ValueError(
            f"L'estimateur contient un {kept[0]} déjà entraîné, que sa copie garde et qui a "
            "peut-être vu ces exemples : fournissez-le non entraîné, ou donnez avec test=... des "
            "exemples qu'il n'a jamais vus."
        )
    if kept:
        return (
            f"Un {kept[0]} déjà entraîné a été gardé tel quel : s'il a vu l'ensemble test, la "
            "garantie ne vaut pas.",
        )
    if trained_parts(finalists) and not own_test:
        return (
            "L'estimateur fourni était déjà entraîné : sa copie n'en garde que les paramètres. "
            "S'ils ont été tirés de ces données, la garantie ne vaut pas.",
        )
    return ()
