"""Les exemples confiés à ``certify``, mélangés d'une façon qui ne doit rien à leur ordre."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.utils import column_or_1d, indexable

from hyperplan._common import Indices


def take(X: Any, rows: Indices) -> Any:
    """Extrait des lignes d'un DataFrame, d'un tableau ou d'une liste."""
    return getattr(X, "iloc", X)[rows] if hasattr(X, "shape") else [X[i] for i in rows]


def as_frame(X: Any) -> pd.DataFrame:
    """Met des descriptions en colonnes ; une ligne creuse et large devient un seul texte."""
    if issparse(X):
        X = X.copy().tolil()
        X = X.toarray() if X.shape[1] <= 100 else list(map(str, X.rows + X.data))
    X = np.array(X, dtype=object) if isinstance(X, list | tuple) else X
    return pd.DataFrame(X.reshape(len(X), -1) if isinstance(X, np.ndarray) else X).infer_objects()


def ranks(values: Any) -> Indices:
    """Remplace chaque valeur par son rang parmi les valeurs distinctes ; −1 si elle manque."""
    try:
        return pd.factorize(np.asarray(values), sort=True)[0]
    except TypeError:  # des objets sans ordre
        return ranks([joblib.hash(value) for value in values])


def row_ids(table: NDArray[Any]) -> Indices:
    """Numérote les lignes distinctes d'un tableau d'entiers."""
    cells = np.ascontiguousarray(table, ">i8")
    return np.unique(cells.view(f"V{8 * cells.shape[1]}").ravel(), return_inverse=True)[1]


@dataclass(frozen=True)
class Sample:
    """Des descriptions, leurs étiquettes, leurs groupes, et leur place dans les données reçues."""

    X: Any
    y: NDArray[Any]
    groups: NDArray[Any] | None
    origin: Indices

    @classmethod
    def shuffled(cls, X: Any, y: ArrayLike, groups: Any, rng: np.random.RandomState) -> Self:
        """Range les lignes d'après leur contenu, puis les mélange ; ``rng`` en dépend désormais.

        Avec une graine fixe, les mêmes *places* iraient toujours au test, et un tri déciderait de
        qui s'y trouve. L'empreinte des données donne à chaque échantillon sa propre permutation.
        """
        X, y, groups = _checked(X, y, groups)
        labels = ranks(y)
        table = np.array([ranks(column) for _, column in as_frame(X).items()])
        table = table[np.argsort(row_ids(np.sort(table * len(y) + labels)), kind="stable")]
        table = np.column_stack([*table, labels, labels if groups is None else ranks(groups)])
        order = np.argsort(row_ids(table), kind="stable")
        digest = sha256(table[order].astype(">i8").tobytes()).digest()
        rng.seed([rng.randint(2**31 - 1), *digest])
        order = rng.permutation(order)  # sans stratifier : le test ne serait plus i.i.d.
        return cls(take(X, order), y[order], None if groups is None else groups[order], order)

    @property
    def units(self) -> Indices:
        """Le numéro du groupe de chaque ligne ; sans groupes, chacune est seule dans le sien."""
        return np.arange(len(self.y)) if self.groups is None else pd.factorize(self.groups)[0]

    def draw(self, rng: np.random.RandomState) -> Indices:
        """Tire une ligne par groupe : des groupes i.i.d. donnent des lignes i.i.d."""
        first = np.unique(self.units, return_index=True)[1]
        # Second mélange : les gros groupes se présentent les premiers.
        return first if self.groups is None else rng.permutation(first)

    def training_part(self, rows: Indices) -> tuple[Any, NDArray[Any]]:
        """Renvoie ces lignes et leurs étiquettes, s'il y a de quoi apprendre."""
        if len(set(self.y[rows])) < 2:
            raise ValueError(
                "La part d'entraînement ne contient pas deux classes : il faut plus d'exemples, "
                "surtout des classes rares."
            )
        return take(self.X, rows), self.y[rows]

    def answers(self, model: Any, rows: Indices) -> NDArray[Any]:
        """Renvoie les prédictions de ``model`` sur ces lignes, calculées par blocs."""
        blocks = np.array_split(rows, len(rows) // 10_000 + 1)
        return np.concatenate([np.ravel(model.predict(take(self.X, b))) for b in blocks])


def _checked(X: Any, y: ArrayLike, groups: Any) -> tuple[Any, NDArray[Any], NDArray[Any] | None]:
    labels = pd.Series(np.ravel(np.asarray(y, dtype=object))).infer_objects()  # NaN reste NaN
    if labels.hasnans:
        raise ValueError("Des étiquettes manquent dans y : retirez ces exemples.")
    if labels.dtype.kind == "f" and (labels % 1 != 0).any():
        raise ValueError(
            "Les valeurs de y sont des mesures continues, pas des classes : désignez "
            "d'autres étiquettes, ou regroupez ces valeurs en catégories."
        )
    if not 0 < (size := count_rows(X)) == len(labels):
        raise ValueError(
            f"Il y a {size} descriptions et {len(labels)} étiquettes : il en faut autant, "
            "et au moins une."
        )
    units = None if groups is None else np.asarray(groups, dtype=object)
    if units is not None and (units.shape != (size,) or pd.isna(units).any()):
        raise ValueError(f"groups doit nommer le groupe de chacune des {size} lignes.")
    return indexable(X)[0], column_or_1d(labels if labels.dtype.kind in "bif" else y), units


def count_rows(X: Any) -> int:
    """Compte les descriptions, même dans une matrice creuse."""
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)
