"""La préparation des colonnes de ``hyperplan certifier``, à mettre en tête de tout ``Pipeline``."""

from collections.abc import Collection
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from hyperplan.table.values import quote
from hyperplan_cours.certifier import columns
from hyperplan_cours.certifier.columns import MAX_CATEGORIES, is_numeric
from hyperplan_cours.certifier.options import MAX_FEATURES

MAX_WORDS, MAX_DENSE_WORDS = 20_000, 300


def set_aside(
    identifiers: list[str], leaks: list[str], constants: list[str], remedy: str
) -> list[str]:
    """Dit, une phrase par colonne, pourquoi elle est écartée."""
    causes = dict.fromkeys(identifiers, "elle ressemble à un identifiant ou à une date")
    causes |= dict.fromkeys(leaks, "elle semble livrer la classe")
    lines = [f"Colonne « {c} » écartée : {cause} (voir {remedy})." for c, cause in causes.items()]
    return lines + [f"Colonnes constantes, écartées : {quote(constants)}."] * bool(constants)


def _plain(X: Any) -> pd.DataFrame:
    """Des titres en texte, et NaN pour toute valeur manquante."""
    X = pd.DataFrame(X).rename(columns=str)
    return X.assign(
        **{c: X[c].to_numpy(object, na_value=np.nan) for c in X if not is_numeric(X[c])}
    )


class TableEncoder(TransformerMixin, BaseEstimator):
    """Fait d'un DataFrame aux colonnes mêlées une matrice de nombres.

    ``fit`` écarte les identifiants, les dates, les constantes et ce qui livre la classe ; il impute
    et standardise les nombres, code les catégories, et les phrases mot par mot. ``summary()`` dit
    ses choix, qui ne regardent que les lignes reçues.

    Parameters
    ----------
    keep : liste de str
        Les colonnes à garder quoi qu'il en pense.
    sparse : bool
        Donne aux phrases 20 000 mots, dans une matrice creuse, plutôt que 300.

    Examples
    --------
    >>> X = pd.DataFrame({"id": range(12), "taille": [1, 2, None] * 4, "lieu": ["a", "b"] * 6})
    >>> encoder = TableEncoder().fit(X)
    >>> encoder.identifiers_, encoder.transform(X).shape
    (['id'], (12, 4))
    """

    def __init__(self, keep: Collection[str] = (), sparse: bool = False) -> None:
        self.keep = keep
        self.sparse = sparse

    def fit(self, X: pd.DataFrame, y: ArrayLike | None = None) -> Self:
        """Choisit les colonnes, et apprend ``transformer_``."""
        X = _plain(X)
        if unknown := [str(c) for c in self.keep if c not in X]:
            raise ValueError(f"keep nomme une colonne absente : {quote(unknown)}.")
        self.constants_ = [c for c in X if X[c].nunique(dropna=False) < 2]
        free = X[[c for c in X if c not in (*self.keep, *self.constants_)]].drop_duplicates()
        self.identifiers_ = [
            c for c in free if columns.is_date(free[c]) or columns.is_identifier(free[c])
        ]
        others = X[[c for c in free if c not in self.identifiers_]]
        self.leaks_, self.decisive_ = ([], []) if y is None else columns.giveaways(others, y)
        dropped = self.identifiers_ + self.leaks_ + self.constants_
        self.columns_ = [c for c in X if c not in dropped]
        if not self.columns_:
            cause = f"livrent la classe ({quote(self.leaks_)}), " if self.leaks_ else ""
            raise ValueError(
                f"Tous les attributs {cause}sont constants ou ressemblent à des identifiants : "
                "ajoutez-en, ou imposez-en un avec l'option --garder (keep, en Python)."
            )
        self.texts_ = [c for c in self.columns_ if columns.is_free_text(X[c])]
        self.transformer_ = self._transformer(X[self.columns_]).fit(X[self.columns_])
        return self

    def _transformer(self, X: pd.DataFrame) -> Any:
        numeric = [c for c in X if is_numeric(X[c])]
        categories = [c for c in X if not is_numeric(X[c]) and c not in self.texts_]
        width = len(numeric) + sum(min(X[c].nunique(), MAX_CATEGORIES) for c in categories)
        if width > MAX_FEATURES:
            raise ValueError(
                f"L'encodage donnerait {width} attributs, et la limite est de {MAX_FEATURES} : "
                "retirez des colonnes, ou appelez certify avec votre propre codage."
            )
        imputer = SimpleImputer(strategy="median", add_indicator=True)
        one_hot = OneHotEncoder(
            handle_unknown="ignore", max_categories=MAX_CATEGORIES, sparse_output=False
        )
        size = MAX_WORDS if self.sparse else MAX_DENSE_WORDS
        words = make_pipeline(
            FunctionTransformer(pd.Series.fillna, kw_args={"value": ""}),
            TfidfVectorizer(max_features=size, sublinear_tf=True),
        )
        parts = [(make_pipeline(imputer, StandardScaler()), numeric), (one_hot, categories)]
        parts += [(words, c) for c in self.texts_]
        return make_column_transformer(*parts, sparse_threshold=float(self.sparse))

    def transform(self, X: pd.DataFrame) -> Any:
        """Code de nouvelles lignes ; les colonnes écartées peuvent y manquer."""
        return self.transformer_.transform(_plain(X))

    def summary(self, remedy: str = "keep") -> list[str]:
        """Dit, une phrase par choix, ce que ``fit`` a décidé."""
        lines = set_aside(self.identifiers_, self.leaks_, self.constants_, remedy)
        if self.texts_:
            lines.append(f"Texte libre, codé mot par mot (tf-idf) : {quote(self.texts_)}.")
        return lines
