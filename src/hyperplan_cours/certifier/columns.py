"""Ce qu'est une colonne : mesure, catégorie, texte libre, identifiant, date, ou la réponse."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

from hyperplan.certificate.readings import IDENTIFIER, MANY, marks_individuals
from hyperplan.certificate.sample import ranks, row_ids
from hyperplan.table.values import DATED

Codes = NDArray[np.intp]
WORD = re.compile(r"[^\W\d_]{2,}")
DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[^\W\d]{3,9}\.?)[-/. ]\d{2,4})(\b|T)"
)
MAX_CATEGORIES, INSPECTED_ROWS = 50, 5000
# La part des erreurs du repère qu'évite une colonne : par ses valeurs, par ses seules cases vides,
# comme simple numéro, ou pour témoigner qu'une autre mesure n'est pas seule à si bien prédire.
LEAK, FILLED, DRIFT, WITNESS = 0.95, 0.8, 0.3, 0.8


def is_numeric(column: pd.Series) -> bool:
    """Dit si la colonne contient des nombres ou des booléens."""
    return column.dtype.kind in "biuf"


def is_free_text(column: pd.Series) -> bool:
    """Reconnaît des phrases : trois mots en moyenne, et trop variées pour être des catégories."""
    if is_numeric(column) or str(column.name).casefold() in ("nom", "name"):
        return False
    values = column.dropna().astype(str)
    varied = values.nunique() > min(MAX_CATEGORIES, max(MANY, len(values) / 2))
    return varied and bool(np.mean([len(WORD.findall(t)) for t in values.unique()]) >= 3)


def is_date(column: pd.Series) -> bool:
    """Reconnaît des dates, à leur titre ou à leur forme : celles à venir seront toutes neuves."""
    values = column.dropna().unique()
    named = bool(DATED.search(str(column.name)))
    if is_numeric(column):  # 20251001
        return named and len(values) > MANY and bool(values.min() > 10**7)
    return len(values) > MANY and (named or all(DATE.match(str(value)) for value in values))


def _distinct_integers(values: pd.Series) -> bool:
    return is_numeric(values) and len(values) > MANY and values.is_unique and not any(values % 1)


def is_identifier(column: pd.Series) -> bool:
    """Reconnaît un nom ou un numéro, qui ne dira rien d'un nouvel exemple."""
    values = column.dropna()
    named = bool(IDENTIFIER.search(str(column.name))) and values.nunique() > MANY
    if not is_numeric(column):
        return (named or values.nunique() > max(MANY, len(values) / 2)) and not is_free_text(column)
    # Des mesures aussi serrées auraient donné trois ex æquo en moyenne.
    dense = _distinct_integers(values) and len(values) ** 2 >= 6 * np.ptp(values)
    return dense or (named and not any(values % 1))


def may_name_individuals(column: pd.Series) -> bool:
    """Vrai si au moins cinq valeurs se répètent, sans être des dates."""
    return (column.value_counts() > 1).sum() >= 5 and not is_date(column)


def stems(column: pd.Series) -> pd.Series:
    """Ce qu'un code peut dire d'un individu : « P12 » dans « P12-3 » ; une date, tout entière."""
    whole = is_numeric(column) or is_date(column)
    return column if whole else column.str.replace(r"[\W_]+[^\W_]*$", "", regex=True)


def individuals_behind(names: pd.Series, others: pd.DataFrame, y: pd.Series) -> Any:
    """Numérote les individus, si les lignes de même nom (une date de naissance) se ressemblent.

    Les numéros viennent du contenu des lignes : ni leur ordre ni la graphie des noms n'y entrent.
    """
    if names.is_unique:
        return None
    table, who = np.column_stack([ranks(column) for _, column in others.items()]), ranks(names)
    prints = pd.Series(pd.util.hash_array(row_ids(np.c_[table, ranks(y)]) + 1))
    ids = row_ids(np.c_[ranks(prints.groupby(who).transform("sum")), who])
    table, rows = np.c_[table, np.where(who < 0, -1, ids)], np.lexsort([ids, prints])
    columns = np.arange(others.shape[1])[:16]
    alike = marks_individuals(table[rows], -1, columns, ranks(y)[rows], text=True)
    return np.where(who < 0, np.nan, ids) if alike else None


def _is_categorical(column: pd.Series, y: Codes) -> bool:
    classes = y.max() + 1
    return bool(column.nunique() <= max(classes, min(max(MANY, 2 * classes), len(y) // 5)))


def gain(column: pd.Series, y: Codes) -> float:
    """La part des erreurs du repère qu'évite une règle très simple sur cette seule colonne."""
    counts = np.bincount(y)
    if _is_categorical(column, y) or not is_numeric(column):  # une réponse par valeur répétée
        values = pd.factorize(column, use_na_sentinel=False)[0] + 1
        values[np.bincount(values)[values] < (1 if _is_categorical(column, y) else 5)] = 0
        table = np.zeros((values.max() + 1, len(counts)), int)
        np.add.at(table, (values, y), 1)
        right = table.max(axis=1).sum()
    else:  # un intervalle par classe : davantage, et la règle surapprendrait
        places = column.rank().to_numpy()[:, None]
        tree = DecisionTreeClassifier(
            criterion="entropy", max_leaf_nodes=len(counts), random_state=0
        )
        right = (tree.fit(places, y).predict(places) == y).sum()
    return float((right - counts.max()) / max(1, len(y) - counts.max()))


def giveaways(X: pd.DataFrame, labels: object) -> tuple[list[str], list[str]]:
    """Les colonnes qui livrent la classe, puis les mesures décisives qu'une autre corrobore."""
    X, y = X.head(INSPECTED_ROWS), pd.factorize(np.asarray(labels)[:INSPECTED_ROWS])[0]
    if len(y) - np.bincount(y).max() < 5:  # le hasard suffirait
        return [], []
    gains = {c: gain(X[c], y) for c in X}

    def numbers_rows(c: str) -> bool:  # des entiers distincts, régulièrement espacés
        values = X[c].dropna()
        return (
            gains[c] >= DRIFT and _distinct_integers(values) and values.corr(values.rank()) > 0.99
        )

    def flags_a_class(c: str) -> bool:  # la classe, codée par une colonne pour chacune
        values = pd.factorize(X[c], use_na_sentinel=False)[0]
        if not values.max() == 1 < y.max():
            return False
        flagged = (y == np.bincount(y[values == v]).argmax() for v in (0, 1))
        return any(5 <= z.sum() <= len(y) - 5 and gain(X[c], 1 * z) >= LEAK for z in flagged)

    def fills_for_a_class(c: str) -> bool:
        return bool(X[c].hasnans and gain(X[c].isna(), y) >= FILLED)

    leaks = [c for c in X if numbers_rows(c) or flags_a_class(c) or fills_for_a_class(c)]
    measures = [
        c
        for c in X
        if gains[c] >= WITNESS
        and c not in leaks
        and is_numeric(X[c])
        and not _is_categorical(X[c], y)
    ]
    # Sur des iris, deux mesures distinctes disent presque tout : le problème est facile, sans plus.
    easy = len(measures) > 1 and X[measures].corr("spearman").abs().min(axis=None) < 0.99
    strong = [c for c in X if gains[c] >= LEAK]
    honest = [c for c in strong if easy and c in measures]
    return [c for c in X if c in leaks or (c in strong and c not in honest)], honest
