"""L'algorithme de ``hyperplan certifier`` : tous ses choix se font dans ``fit``."""

from collections.abc import Collection
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.pipeline import make_pipeline

from hyperplan._common import fr
from hyperplan.kernels import make_kernel
from hyperplan.svm import SVM, SVMCV
from hyperplan_cours.certifier.encoder import TableEncoder
from hyperplan_cours.certifier.options import MAX_TRAINING_ROWS

CS, GAMMA_FACTORS = (1, 10, 100), (1, 1 / 4, 4, 1 / 16)  # à égalité, les premiers l'emportent
TUNING_ROWS, TUNING_CLASSES = 2000, 30


def has_rare_class(y: NDArray[Any]) -> bool:
    """Vrai si une classe est trois fois plus rare qu'une autre, sans être une faute de frappe."""
    counts = pd.Series(y).value_counts()
    return bool(counts.between(5, counts.max() / 3).any())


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
    gammas = make_kernel("rbf", "scale", X).gamma * np.array(GAMMA_FACTORS)
    weights = "balanced" if weighted else None
    if not folds:
        return SVM(gamma=gammas[0], class_weight=weights)
    return (
        SVMCV(
            Cs=(0.1, *CS[:2]) if weighted else CS,
            gammas=gammas,
            cv=[(np.flatnonzero(~held), np.flatnonzero(held)) for held in folds],
            scoring="balanced_accuracy" if weighted else None,
            class_weight=weights,
        )
        .fit(X, y)
        .best_estimator_
    )


class TableLearner(ClassifierMixin, BaseEstimator):
    """Prépare les colonnes, sauf celles de ``hidden``, puis règle une SVM gaussienne."""

    def __init__(
        self, keep: Collection[str] = (), progress: Any = print, hidden: Collection[str] = ()
    ) -> None:
        self.keep = keep
        self.progress = progress
        self.hidden = hidden

    def fit(self, X: pd.DataFrame, y: NDArray[Any], groups: NDArray[Any] | None = None) -> Self:
        """Apprend ``pipeline_`` sur les lignes reçues, que ``certify`` a mélangées."""
        self.capped_, head = len(y) > MAX_TRAINING_ROWS, slice(MAX_TRAINING_ROWS)
        X, y = X.drop(columns=list(self.hidden)).iloc[head], y[head]
        self.encoder_ = TableEncoder(self.keep, sparse=True)
        points, self.weighted_ = self.encoder_.fit_transform(X, y), has_rare_class(y)
        self.progress("Réglage d'une SVM à noyau gaussien, par validation croisée...")
        svm = _tune(points, y, groups, self.weighted_)
        self.C_, self.gamma_ = float(svm.C), float(svm.gamma)
        self.progress(f"Entraînement sur {len(y)} exemples...")
        self.pipeline_ = make_pipeline(self.encoder_.transformer_, svm.fit(points, y))
        self.classes_ = self.pipeline_.classes_
        return self

    def predict(self, X: pd.DataFrame) -> NDArray[Any]:
        """Renvoie la classe prédite pour chaque ligne."""
        return self.pipeline_.predict(X)

    def summary(self) -> list[str]:
        """Dit, une phrase par choix, ce que ``fit`` a décidé."""
        lines = self.encoder_.summary("--garder")
        if self.weighted_:
            lines.append("Classes inégales : à l'entraînement, chacune pèse autant que les autres.")
        if self.capped_:
            lines.append(f"L'entraînement s'en tient à {MAX_TRAINING_ROWS} lignes, au hasard.")
        model = f"Modèle : SVM à noyau gaussien, C = {fr(self.C_)}, gamma = {fr(self.gamma_)}."
        return [*lines, model]
