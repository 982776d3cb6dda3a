"""La borne sur l'ensemble test (chapitre 5), en tout et classe par classe (chapitre 18)."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from hyperplan._common import Indices
from hyperplan.bounds import binomial_tail_bound
from hyperplan.certificate.readings import DECLARED, Reading, Readings, distinct, unseen
from hyperplan.certificate.sample import Sample


def tail(errors: Any, n: Any, delta: float) -> Any:
    """La borne du chapitre 5, qui vaut 1 sans exemple de test."""
    return np.where(np.equal(n, 0), 1.0, binomial_tail_bound(errors, np.maximum(n, 1), delta))


def by_holdout(
    model: Any, sample: Sample, train: Indices, test: Sample, tests: list[Indices], delta: float
) -> list[dict[str, Any]]:
    """Entraîne sur ``sample[train]``, et borne sur chaque liste de lignes de ``test``."""
    if get_tags(model).input_tags.pairwise:  # une matrice de Gram : ses colonnes sont des exemples
        columns = sample.origin[train]
        sample, test = (replace(s, X=getattr(s.X, "iloc", s.X)[:, columns]) for s in (sample, test))
    model.fit(*sample.training_part(train), **_groups_if_wanted(model, sample, train))
    answers = test.answers(model, asked := np.unique(np.concatenate(tests)))
    labels = pd.Index(np.unique(np.concatenate([sample.y, test.y, answers])))

    def statements(rows: Indices) -> dict[str, Any]:
        counts, given = np.zeros((len(labels),) * 2, int), answers[np.searchsorted(asked, rows)]
        np.add.at(counts, (labels.get_indexer(test.y[rows]), labels.get_indexer(given)), 1)
        confusion = pd.DataFrame(counts, labels.rename("classe"), labels.rename("réponse"))
        return {
            "errors": (errors := len(rows) - int(counts.trace())),
            "bound": float(tail(errors, len(rows), delta)),
            "estimator": model,
            "bound_indices": test.origin[rows],
            "n": len(rows),
            "n_training": len(train),
            "confusion": confusion,
            **class_statements(confusion, labels.isin(sample.y[train]), delta),
        }

    return [statements(rows) for rows in tests]


def class_statements(
    confusion: pd.DataFrame, learnt: NDArray[np.bool_], delta: float
) -> dict[str, Any]:
    """Borne le risque de chaque classe et, s'il n'y en a que deux, la précision de chaque réponse.

    Sachant les étiquettes, une ligne de la matrice de confusion est un ensemble test pour sa
    classe ; sachant les prédictions, une colonne en est un pour sa réponse. L'union partage δ entre
    les classes vues à l'entraînement (``learnt``), dont le nombre ne doit rien au test. Les autres
    reçoivent la borne 1, qui ne coûte rien.
    """
    binary = learnt.sum() == 2
    share = delta / (4 if binary else int(learnt.sum()))

    def error_bounds(sizes: pd.Series) -> pd.Series:
        bound = tail(sizes.to_numpy() - np.diag(confusion), sizes.to_numpy(), share)
        return pd.Series(np.where(learnt, bound, 1.0), confusion.index)

    precision = (1 - error_bounds(confusion.sum(axis=0)))[learnt].to_dict() if binary else {}
    risks = error_bounds(confusion.sum(axis=1)).to_dict()
    return {"class_bounds": risks, "precision_bounds": precision, "class_delta": share}


def plan(
    sample: Sample, order: Indices, guesses: Readings, test_size: Any, rng: np.random.RandomState
) -> tuple[Indices, list[Indices], dict[Reading, Indices]]:
    """Les lignes d'entraînement, celles de test sous chaque lecture, et ces lectures."""
    rows = np.arange(len(sample.y))
    if test_size is None:  # un ensemble test à part, dont les lignes suivent celles de sample
        readings = guesses.listed({})
        tests = [unseen(ids, rows, len(rows) + order) - len(rows) for ids in readings.values()]
        return rows, tests, readings
    train, test = split(sample, order, test_size)
    suspected, kept = distinct(guesses.suggested_by(train), guesses.units, train), train
    for ids in suspected.values():
        out = withheld(ids, order[len(test) :], len(test) / len(order), rng)
        rest = kept[~np.isin(ids[kept], out)]
        kept = rest if len(set(sample.y[rest])) > 1 else kept
    readings = guesses.listed(suspected)
    tests = [test if r == DECLARED else unseen(ids, kept, order) for r, ids in readings.items()]
    return kept, tests, readings


def split(sample: Sample, order: Indices, test_size: float) -> tuple[Indices, Indices]:
    """Réserve au test les premières lignes de ``order`` ; les autres groupes vont en entier à S."""
    share = isinstance(test_size, float) and 0 < test_size < 1
    n = round(test_size * len(order)) if share else test_size
    if not isinstance(n, Integral) or not 0 < n < len(order):
        units = "exemples" if sample.groups is None else "groupes"
        raise ValueError(
            f"test_size={test_size!r} ne partage pas {len(order)} {units} en deux : donnez une "
            "proportion entre 0 et 1, ou un nombre plus petit."
        )
    test = order[: int(n)]
    return np.flatnonzero(~np.isin(sample.units, sample.units[test])), test


def withheld(ids: Indices, rows: Indices, share: float, rng: np.random.RandomState) -> Indices:
    """Tire au sort des individus à ôter de l'entraînement (``rows``), pour en juger d'inconnus.

    Celui qui y a j lignes est ôté avec probabilité p + (1 − p)(−p/(1 − p))^j, où p est la part du
    test. Chacun est ainsi absent avec probabilité p, quel que soit son nombre total de lignes (un
    exercice du chapitre 19), et le tirage ne regarde pas l'ensemble test.
    """
    names, j = np.unique(ids[rows], return_counts=True)
    p = min(share, 0.5)
    return names[rng.random(len(j)) < p + (1 - p) * (-p / (1 - p)) ** j]


def _groups_if_wanted(model: Any, sample: Sample, train: Indices) -> dict[str, Any]:
    """Transmet les groupes à qui les demande, tel ``GridSearchCV(..., cv=GroupKFold())``."""
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return {f"{name}__{k}": v for k, v in _groups_if_wanted(last, sample, train).items()}
    folds = get_routing_for_object(getattr(model, "cv", None))
    asks = has_fit_parameter(model, "groups") and not hasattr(model, "cv")
    wanted = asks or folds.consumes("split", ["groups"])
    return {"groups": sample.units[train]} if wanted and sample.groups is not None else {}
