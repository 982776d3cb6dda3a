"""Compare SVMCV à GridSearchCV(SVC(), n_jobs=2) : 6 valeurs de C, 3 de γ, 5 plis, données réelles.

    python benchmarks/svmcv.py                          # les jeux livrés avec la bibliothèque
    python benchmarks/svmcv.py --tableaux spambase.csv magic.csv
    python benchmarks/svmcv.py --cas chiffres --cote svmcv

Chaque durée comprend l'entraînement final ; le code est déjà compilé, et les processus de joblib
déjà lancés. Au-delà de --entier exemples, la référence ne fait que le premier pli : sa durée est
multipliée par cinq, sans entraînement final, et marquée « ≈ ». La machine doit être au repos.
"""

import argparse
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC
from smo import Data, alphabet, dna, letters, mushrooms, row, table

from hyperplan import SVMCV
from hyperplan._common import fr

# Les grands C d'abord : sinon, la référence finirait sur un long calcul, avec un cœur inoccupé.
CS, FACTORS, FOLDS = 10.0 ** np.arange(3, -3, -1), np.array([1 / 4, 1, 4]), 5


def first(m: int, data: Data) -> Data:
    return data[0][:m], data[1][:m]


CASES = {
    "lettres-1000": lambda: first(1000, letters()),
    "chiffres": partial(load_digits, return_X_y=True),
    "adn": dna,
    "lettres-5000": lambda: first(5000, letters()),
    "10-lettres": partial(alphabet, "J"),
    "champignons": mushrooms,
    "lettres": letters,
}


def seconds(model: Any, X: Any, y: Any) -> float:
    start = time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - start


def compare(name: str, X: Any, y: Any, run: argparse.Namespace) -> float:
    """Écrit la ligne d'un tableau, et renvoie notre gain."""
    gammas = FACTORS / (X.shape[1] * X.var())
    folds = list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(X, y))
    count = FOLDS if len(y) <= run.entier else 1
    search = SVMCV(CS, gammas, folds)
    grid = {"C": CS, "gamma": gammas}
    other = GridSearchCV(SVC(), grid, cv=folds[:count], n_jobs=2, refit=count == FOLDS)
    ours = seconds(search, X, y) if run.cote != "reference" else np.nan
    theirs = seconds(other, X, y) * FOLDS / count if run.cote != "svmcv" else np.nan
    gap = np.nan
    if run.cote is None:
        notes = np.mean([other.cv_results_[f"split{k}_test_score"] for k in range(count)], axis=0)
        gap = np.abs(search.cv_scores_[..., :count].mean(axis=2).ravel() - notes).max()
    cells = fr(ours, 2), "≈ " * (count < FOLDS) + fr(theirs, 1), fr(theirs / ours, 1), fr(gap, 4)
    shape = f"{X.shape[0]}×{X.shape[1]}", str(len(set(y)))
    row(name, *shape, *("—" if "nan" in cell else cell for cell in cells))
    return theirs / ours


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--cas", nargs="*", choices=CASES, default=list(CASES), help="tous par défaut")
    add("--tableaux", type=Path, nargs="+", default=[], metavar="CSV", help=table.__doc__)
    add("--cote", choices=["svmcv", "reference"], help="ne chronométrer que l'un des deux")
    add("--entier", type=int, default=4000, metavar="M", help="4000 par défaut")
    run = parser.parse_args()
    cases = {name: CASES[name] for name in run.cas}
    cases |= {path.stem: partial(table, path) for path in run.tableaux}

    X, y = first(1100, letters())
    for C in (1, 1e4):  # en simple précision, puis en double
        SVMCV([C], [0.1], cv=2).fit(X, y)
    GridSearchCV(SVC(), {"C": [1, 2, 3, 4]}, n_jobs=2).fit(X, y)
    row("cas", "m × d", "classes", "SVMCV (s)", "SVC (s)", "gain", "écart max")
    gains = [compare(name, *load(), run) for name, load in cases.items()]
    if run.cote is None:
        mean = float(np.exp(np.log(gains).mean()))
        print(f"Gain : {fr(mean, 1)} en moyenne géométrique, {fr(min(gains), 1)} au pire.")


if __name__ == "__main__":
    main()
