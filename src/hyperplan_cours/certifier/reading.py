"""Le fichier de ``hyperplan certifier`` : ses limites, sa colonne à prédire, ses groupes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from hyperplan.table.values import Reading, is_number, quote
from hyperplan_cours.certifier.options import (
    BEYOND,
    MAX_CLASSES,
    MAX_FEATURES,
    MAX_ROWS,
    MIN_ROWS,
    READING,
)

MIN_GROUPS = 10


@dataclass
class LimitedReading(Reading):
    """Une lecture qui nomme les options de la commande, et s'arrête à ses limites."""

    spare_columns: int = 0  # celles que l'utilisateur écarte

    def option(self, name: str) -> str:
        """Nomme l'option comme sur la ligne de commande."""
        return super().option(READING[name][0])

    def check_size(self, rows: int, columns: int) -> None:
        """Refuse trop de lignes, ou trop de colonnes en plus de la classe."""
        if rows > MAX_ROWS:
            raise ValueError(f"Le fichier dépasse la limite de {MAX_ROWS} lignes : {BEYOND}.")
        if columns - 1 - self.spare_columns > MAX_FEATURES:
            raise ValueError(
                f"Le fichier dépasse la limite de {MAX_FEATURES} attributs ({columns} colonnes) : "
                "retirez des colonnes, ou appelez certify en Python."
            )

    def screen(self, rows: Iterable[Sequence[object]]) -> None:
        """S'arrête à la première ligne de trop, sans compter les titres ni l'en-tête."""
        count = -1
        for row in rows:
            count += len(row) - row.count("") > 1
            self.check_size(count, len(row))


def check_examples(X: pd.DataFrame, y: pd.Series, designated: bool) -> None:
    """Refuse ce qui n'est pas un problème de classification, et dit ce que c'est."""
    if huge := [name for name in X.select_dtypes(float) if X[name].abs().max() > 1e100]:
        raise ValueError(f"La colonne « {huge[0]} » contient un nombre démesuré : corrigez-le.")
    if len(y) < MIN_ROWS:
        raise ValueError(
            f"Trop peu d'exemples étiquetés ({len(y)}) : il en faut au moins {MIN_ROWS}."
        )
    where, remedy = f"La colonne « {y.name} »", "désignez la classe avec l'option --classe"
    n, kind = y.nunique(), y.dtype.kind
    if kind == "O" and not designated and all(map(is_number, y.unique())):
        kind = "f"  # 2,5 ici et 2,50 là : la lecture en a fait du texte
    if n == 1:
        raise ValueError(f"{where} ne contient qu'une seule classe, « {y[0]} » : {remedy}.")
    # Passé quelques valeurs, des nombres sont une mesure, à moins de numéroter des classes.
    codes = kind == "i" and (designated or (y.min() in (0, 1) and y.max() - y.min() == n - 1))
    measure = not codes and n > {"f": min(10, len(y) / 5), "i": 30}.get(kind, n)
    if measure or n > len(y) / 3:
        looks = "une mesure continue" if kind in "if" else "un identifiant ou à du texte"
        likely = [name for name in X if 2 <= X[name].nunique() <= min(MAX_CLASSES, len(y) / 3)]
        likely = sorted(likely, key=lambda name: (X[name].dtype.kind == "f", X[name].nunique()))
        hint = f" ({quote(likely[:5])} ?)" if likely else ""
        raise ValueError(
            f"{where} prend {n} valeurs sur {len(y)} lignes, et ressemble à {looks} : "
            f"{remedy}{hint}."
        )
    if n > MAX_CLASSES:
        raise ValueError(
            f"{where} dépasse la limite de {MAX_CLASSES} classes ({n}) : regroupez-en, ou {remedy}."
        )


def check_groups(groups: pd.Series) -> None:
    """Exige un groupe pour chaque ligne, et assez de groupes pour en garder au test."""
    if groups.hasnans:
        raise ValueError(
            f"La colonne « {groups.name} » est vide sur {groups.isna().sum()} ligne(s) : donnez "
            "un groupe à chacune."
        )
    if groups.nunique() < MIN_GROUPS:
        raise ValueError(
            f"La colonne « {groups.name} » ne distingue que {groups.nunique()} groupe(s) : la "
            f"borne les compte comme autant d'exemples, et il en faut au moins {MIN_GROUPS}."
        )
