"""L'algorithme de ``hyperplan certifier`` : tous ses choix se font dans ``fit``."""

from collections.abc import Collection
from itertools import product
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from tqdm import tqdm

from hyperplan._common import fr
from hyperplan.kernels import make_kernel
from hyperplan.svm import SVM
from hyperplan.table.values import quote
from hyperplan_cours.certifier.columns import (
    MAX_CATEGORIES,
    is_free_text,
    is_identifier,
    is_numeric,
)
from hyperplan_cours.certifier.options import MAX_FEATURES, MAX_TRAINING_ROWS

CS, GAMMA_FACTORS = (1, 10, 100), (1, 1 / 4, 4, 1 / 16)  # à égalité, les premiers l'emportent
TUNING_ROWS, TUNING_CLASSES, MAX_WORDS = 2000, 30, 20_000


def has_rare_class(y: NDArray[Any]) -> bool:
    """Vrai si une classe est trois fois plus rare qu'une autre, sans être une faute de frappe."""
    counts = pd.Series(y).value_counts()
    return bool(counts.between(5, counts.max() / 3).any())


def _encoder(X: pd.DataFrame, texts: list[str]) -> ColumnTransformer:
    numeric = [c for c in X if is_numeric(X[c])]
    categories = [c for c in X if not is_numeric(X[c]) and c not in texts]
    width = len(numeric) + sum(min(X[c].nunique(), MAX_CATEGORIES) for c in categories)
    if width > MAX_FEATURES:
        raise ValueError(
            f"L'encodage donnerait {width} attributs, et la limite est de {MAX_FEATURES} : "
            "retirez des colonnes, ou appelez certify en Python."
        )
    scaler = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    one_hot = OneHotEncoder(
        handle_unknown="ignore", max_categories=MAX_CATEGORIES, sparse_output=False
    )
    words = make_pipeline(
        FunctionTransformer(pd.Series.fillna, kw_args={"value": ""}),
        TfidfVectorizer(max_features=MAX_WORDS, sublinear_tf=True),
    )
    parts = [(scaler, numeric), (one_hot, categories), *[(words, c) for c in texts]]
    return make_column_transformer(*parts, sparse_threshold=1)


def _tuning_rows(y: NDArray[Any], weighted: bool) -> NDArray[np.intp]:
    """Les premières lignes (elles sont mélangées), sans laisser de côté une classe rare."""
    codes = pd.Series(pd.factorize(y)[0])
    codes = codes[codes < TUNING_CLASSES]
    if weighted:
        codes = codes.groupby(codes).cumcount().sort_values(kind="stable")
    return np.sort(codes.index[:TUNING_ROWS])


def _tune(X: Any, y: NDArray[Any], groups: NDArray[Any] | None, weighted: bool) -> SVM:
    """Choisit C et γ par validation croisée ; si les classes sont pesées, leurs erreurs aussi."""
    rows = _tuning_rows(y, weighted)
    X, y = X[rows], y[rows]
    spread = np.argsort(np.argsort(y, kind="stable"))  # chaque classe est répartie
    fold = (spread if groups is None else pd.factorize(groups[rows])[0]) % 3
    folds = [fold == k for k in range(3 if len(set(y)) <= 5 else 1)]
    folds = [held for held in folds if held.any() and len(set(y[~held])) > 1]
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    cost = 1 / counts[codes] if weighted else np.ones(len(y))
    scale = make_kernel("rbf", "scale", X).gamma

    def errors(svm: SVM) -> float:
        wrong = (svm.fit(X[~held], y[~held]).predict(X[held]) != y[held] for held in folds)
        return round(sum(cost[held] @ w for held, w in zip(folds, wrong, strict=True)), 9)

    grid = [
        SVM(C=C, gamma=scale * factor, class_weight="balanced" if weighted else None)
        for C, factor in product((0.1, *CS[:2]) if weighted else CS, GAMMA_FACTORS)
    ]
    layout = "Réglage de C et de gamma : {n}/{total}"
    return min(tqdm(grid, bar_format=layout, leave=False, disable=None), key=errors)


class TableLearner(ClassifierMixin, BaseEstimator):
    """Écarte les identifiants, impute, encode, met à l'échelle, puis règle une SVM gaussienne."""

    def __init__(self, keep: Collection[str] = (), progress: Any = print) -> None:
        self.keep = keep
        self.progress = progress

    def fit(self, X: pd.DataFrame, y: NDArray[Any], groups: NDArray[Any] | None = None) -> Self:
        """Apprend ``pipeline_`` sur la part d'entraînement, la seule qu'il reçoive."""
        self.capped_ = groups is not None and len(y) > MAX_TRAINING_ROWS
        if groups is not None:  # les lignes arrivent groupe par groupe, et sans limite de nombre
            rows = np.random.default_rng(0).permutation(len(y))[:MAX_TRAINING_ROWS]
            X, y, groups = X.iloc[rows], y[rows], groups[rows]
        self.identifiers_ = [c for c in X if c not in self.keep and is_identifier(X[c])]
        self.constants_ = [c for c in X if X[c].nunique(dropna=False) < 2]
        X = X.drop(columns=self.identifiers_ + self.constants_)
        if X.empty:
            raise ValueError(
                "Tous les attributs sont constants ou ressemblent à des identifiants : ajoutez-en, "
                "ou imposez-en un avec l'option --garder."
            )
        self.columns_, self.texts_ = list(X), [c for c in X if is_free_text(X[c])]
        self.weighted_ = has_rare_class(y)
        encoder = _encoder(X, self.texts_)
        points = encoder.fit_transform(X)
        self.progress("Réglage d'une SVM à noyau gaussien, par validation croisée...")
        svm = _tune(points, y, groups, self.weighted_)
        self.C_, self.gamma_ = svm.C, float(svm.gamma)
        self.progress(f"Entraînement sur {len(y)} exemples...")
        self.pipeline_ = make_pipeline(encoder, svm.fit(points, y))
        self.classes_ = self.pipeline_.classes_
        self.progress("Mesure sur l'ensemble test...")
        return self

    def predict(self, X: pd.DataFrame) -> NDArray[Any]:
        """Renvoie la classe prédite pour chaque ligne."""
        return self.pipeline_.predict(X)

    def summary(self) -> list[str]:
        """Dit, une phrase par choix, ce que ``fit`` a décidé."""
        lines = [
            f"Colonne « {name} » écartée : elle ressemble à un identifiant ou à une date "
            "(voir --garder)."
            for name in self.identifiers_
        ]
        if self.constants_:
            lines.append(f"Colonnes constantes, écartées : {quote(self.constants_)}.")
        if self.texts_:
            lines.append(f"Texte libre, codé mot par mot (tf-idf) : {quote(self.texts_)}.")
        if self.weighted_:
            lines.append("Classes inégales : à l'entraînement, chacune pèse autant que les autres.")
        if self.capped_:
            lines.append(f"L'entraînement s'en tient à {MAX_TRAINING_ROWS} lignes, au hasard.")
        model = f"Modèle : SVM à noyau gaussien, C = {fr(self.C_)}, gamma = {fr(self.gamma_)}."
        return [*lines, model]
