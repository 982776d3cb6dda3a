"""Cherche, sur les lignes d'entraînement, ce qui annulerait la garantie."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from hyperplan.certificate import Certificate
from hyperplan.certificate.sample import Sample, duplicate_warnings
from hyperplan.table.values import quote
from hyperplan_cours.certifier.columns import (
    MANY,
    is_free_text,
    is_identifier,
    is_numeric,
    is_serial,
)

Codes = NDArray[np.intp]
INSPECTED_ROWS, NAMED_COLUMNS = 5000, 5
LEAK, DRIFT = 0.95, 0.3  # la part des erreurs du repère qu'une colonne suspecte évite à elle seule


def gain(column: pd.Series, y: Codes) -> float:
    """La part des erreurs du repère qu'évite une règle très simple sur cette seule colonne."""
    counts = np.bincount(y)
    classes = len(counts)
    if column.nunique() <= max(classes, min(max(MANY, 2 * classes), len(y) // 5)):
        values = pd.factorize(column, use_na_sentinel=False)[0]  # une réponse par valeur
        table = np.zeros((values.max() + 1, classes), int)
        np.add.at(table, (values, y), 1)
        right = table.max(axis=1).sum()
    elif is_numeric(column):  # un intervalle par classe : davantage, et la règle surapprendrait
        ranks = column.rank().to_numpy()[:, None]
        tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=classes, random_state=0)
        right = (tree.fit(ranks, y).predict(ranks) == y).sum()
    else:
        return 0.0
    return float((right - counts.max()) / (len(y) - counts.max()))


def marks_units(column: pd.Series, y: Codes) -> bool:
    """Vrai si la colonne a beaucoup de valeurs, dont chacune ne se voit guère qu'avec une classe.

    Une mesure utile en fait autant, mais ses valeurs voisines s'accordent aussi entre elles.
    """
    values = pd.factorize(column, sort=True)[0]
    order = np.flatnonzero(values >= 0)
    order = order[np.argsort(values[order], kind="stable")]
    same, differ = np.diff(values[order]) == 0, np.diff(y[order]) != 0
    chance = 1 - np.sum((np.bincount(y) / len(y)) ** 2)  # que deux lignes diffèrent de classe
    many = values.max() >= max(MANY, 2 * (y.max() + 1)) and same.mean() > 0.25
    if not many or same.sum() * chance < 8 or differ[same].mean() > 0.2 * chance:
        return False
    return not is_numeric(column) or bool(differ[~same].mean() > 0.5 * chance)


def _columns(names: list[str]) -> str:
    more = len(names) - NAMED_COLUMNS
    return quote(names[:NAMED_COLUMNS]) + f" et {more} de plus" * (more > 0)


def find_doubts(sample: Sample, certificate: Certificate) -> tuple[str, ...]:
    """Un avertissement par cause, la plus grave d'abord ; ``sample`` a toutes les colonnes."""
    learner, units = certificate.estimator, sample.units
    # Une ligne par groupe d'entraînement : ce que --groupe a déjà réglé ne se signale plus.
    rows = sample.draw(np.random.RandomState(0))
    rows = rows[~np.isin(units[rows], units[certificate.bound_indices])]
    X, y = sample.X.iloc[rows], pd.factorize(sample.y[rows])[0]
    head, first = X.head(INSPECTED_ROWS), pd.factorize(y[:INSPECTED_ROWS])[0]
    gains = {c: gain(head[c], first) for c in learner.columns_} if first.any() else {}
    leaks = sorted((c for c in gains if gains[c] >= LEAK), key=lambda c: -gains[c])
    serials = [c for c in gains if DRIFT <= gains[c] < LEAK and is_serial(X[c])]
    repeats = [
        c
        for c in X
        if not is_free_text(X[c])
        and (marks_units(X[c], y) or (is_identifier(X[c]) and not X[c].dropna().is_unique))
    ]
    repeats.sort(key=lambda c: 0 if is_identifier(X[c]) else 1 + is_numeric(X[c]))

    doubts = []
    if leaks:
        doubts.append(
            f"Une seule colonne suffit presque à prédire la classe : {_columns(leaks)}. Si elle "
            "recopie la réponse, numérote un fichier trié ou n'est connue qu'après coup, la "
            "garantie ne vaut pas pour de nouveaux cas : écartez-la avec --ignorer."
        )
    if repeats:
        doubts.append(
            f"Des valeurs de {_columns(repeats)} se répètent. Si plusieurs lignes décrivent le "
            "même individu, elles ne sont pas indépendantes et la garantie ne vaut pas, même "
            "sans cette colonne : désignez celle qui nomme l'individu avec --groupe. Si c'est "
            "plutôt un code qui livre la classe, écartez-le avec --ignorer."
        )
    if serials:
        doubts.append(
            f"Un entier qui suit l'ordre du fichier renseigne sur la classe : {_columns(serials)}. "
            "Si c'est un numéro, la garantie ne vaut pas : écartez-le avec --ignorer."
        )
    dropped = [c for c in X if c not in learner.columns_ and c not in learner.constants_]
    compared = "les attributs retenus" + f", donc sans {_columns(dropped)}" * bool(dropped)
    kept = replace(sample, X=sample.X[learner.columns_])
    return (*doubts, *duplicate_warnings(kept, compared=compared))
