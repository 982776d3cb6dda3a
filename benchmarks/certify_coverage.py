"""Fréquence des certificats faux, sur des problèmes simulés dont les vrais risques sont connus.

Usage : python benchmarks/certify_coverage.py [TIRAGES [DELTA [PROBLÈME...]]]

La graine de ``certify`` est partout 0 : c'est la couverture d'une graine *fixe* que l'on mesure.
Les problèmes qui passent par la commande reçoivent dix fois moins de tirages.
"""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import norm
from sklearn.base import BaseEstimator, ClassifierMixin

from hyperplan import SVM, certify
from hyperplan_cours.cli import main


class Echo(ClassifierMixin, BaseEstimator):
    """Répond ce que dit une colonne : ses vrais risques sont ceux de la simulation."""

    def __init__(self, column: int = 0) -> None:
        self.column = column

    def fit(self, X: np.ndarray, y: np.ndarray) -> "Echo":
        """Retient les classes."""
        self.classes_ = np.unique(y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Recopie la colonne."""
        return np.asarray(X)[:, self.column].astype(self.classes_.dtype)


class Nearest(ClassifierMixin, BaseEstimator):
    """Répond comme le plus proche voisin, d'après les premières colonnes : il apprend par cœur."""

    def __init__(self, width: int = 3) -> None:
        self.width = width

    def fit(self, X: np.ndarray, y: np.ndarray) -> "Nearest":
        """Retient tout."""
        self.X_, self.y_, self.classes_ = np.asarray(X)[:, : self.width], y, np.unique(y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Cherche le plus proche."""
        gaps = np.asarray(X)[:, None, : self.width] - self.X_
        return self.y_[(gaps**2).sum(axis=2).argmin(axis=1)]


def rare_class(rng: np.random.Generator, delta: float, finalists: int = 1) -> dict[str, bool]:
    """Une classe à 10 %, manquée 3 fois sur 10 ; l'autre, 1 fois sur 10. Triées par classe."""
    y = (rng.random(1000) < 0.1).astype(int)
    X = y[:, None] ^ (rng.random((1000, finalists)) < np.where(y, 0.3, 0.1)[:, None])
    X, order = np.column_stack([X, rng.random(1000)]), np.argsort(y)
    found = certify([Echo(j) for j in range(finalists)], X[order], y[order], delta, random_state=0)
    risks, precisions = {0: 0.1, 1: 0.3}, {0: 0.81 / 0.84, 1: 0.07 / 0.16}
    wrong = [
        c.class_bounds[k] < risks[k] or c.precision_bounds[k] > precisions[k]
        for c in found.finalists or [found]
        for k in (0, 1)
    ]
    return {"borne globale": found.bound < 0.12, "classes et précisions": any(wrong)}


def finalists(rng: np.random.Generator, delta: float) -> dict[str, bool]:
    """Le même problème, pour le meilleur de cinq finalistes."""
    return rare_class(rng, delta, 5)


def five_classes(rng: np.random.Generator, delta: float) -> dict[str, bool]:
    """Cinq classes inégales, de risques 0,1 à 0,5."""
    y = rng.choice(5, 1000, p=[0.5, 0.25, 0.15, 0.08, 0.02])
    X = np.where(rng.random(1000) < (y + 1) / 10, (y + 1) % 5, y)[:, None]
    found = certify(Echo(), X, y, delta, random_state=0)
    return {"classes": any(bound < (k + 1) / 10 for k, bound in found.class_bounds.items())}


def patients(rng: np.random.Generator, delta: float) -> dict[str, bool]:
    """Des patients faciles (20 lignes, la dernière fausse) ou difficiles (2 lignes, fausses)."""
    hard = rng.random(200) < 0.3
    sizes = np.where(hard, 2, 20)
    groups, y = np.arange(200).repeat(sizes), rng.integers(0, 2, 200).repeat(sizes)
    X = (y ^ (hard[groups] | (np.diff(groups, append=200) > 0)))[:, None]
    found, risk = certify(Echo(), X, y, delta, random_state=0, groups=groups), 0.3 + 0.7 / 20
    wrong = [found.class_bounds[k] < risk or found.precision_bounds[k] > 1 - risk for k in (0, 1)]
    return {"borne globale": found.bound < risk, "classes et précisions": any(wrong)}


def guessing(rng: np.random.Generator, delta: float) -> dict[str, bool]:
    """Des réponses sans rapport avec une classe à 10 % : rien n'a été appris."""
    y, X = (rng.random(1000) < 0.1).astype(int), rng.integers(0, 2, (1000, 1))
    return {"mieux que deviner": certify(Echo(), X, y, delta, random_state=0).beats_baseline}


def sorted_file(rng: np.random.Generator, delta: float) -> dict[str, bool]:
    """Deux cents lignes triées par classe ; l'une, à 5 %, n'est jamais annoncée."""
    y = np.sort(rng.random(200) < 0.05).astype(int)
    X = np.column_stack([np.zeros(200), rng.normal(size=(200, 3))])
    return {"borne globale": y.any() and _bound(Echo(), X, y, delta) < 0.05}


def _bound(model: object, X: object, y: np.ndarray, delta: float, **options: object) -> float:
    try:
        return certify(model, X, y, delta, random_state=0, **options).bound
    except ValueError as error:  # la classe rare est tout entière au test : rien n'est promis
        if "deux classes" not in str(error):
            raise
        return 1.0


def visits(rng: np.random.Generator, name: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Soixante patients à pile ou face, mesurés huit fois : tout risque vaut ½."""
    who = np.arange(60).repeat(8)
    X = pd.DataFrame(rng.normal(size=(60, 3))[who] + rng.normal(0, 0.05, (480, 3))).add_prefix("x")
    return X.assign(**{name: who}), np.sort(rng.integers(0, 2, 60))[who]


def undeclared(rng: np.random.Generator, delta: float, name: str) -> dict[str, bool]:
    """Personne ne dit à ``certify`` que cette colonne nomme le patient."""
    return {"borne globale": _bound(Nearest(), *visits(rng, name), delta) < 0.5}


def pasted(rng: np.random.Generator, delta: float) -> dict[str, bool]:
    """Cent lignes à pile ou face, collées de une à huit fois."""
    rows = np.arange(100).repeat(rng.integers(1, 9, 100))
    X, y = rng.normal(size=(100, 3))[rows], rng.integers(0, 2, 100)[rows]
    return {"borne globale": _bound(Nearest(), X, y, delta) < 0.5}


def flattering_copies(rng: np.random.Generator, delta: float) -> dict[str, bool]:
    """Seules les lignes bien classées sont en double ; le risque vaut 0,3."""
    y, wrong = rng.integers(0, 2, 1000), rng.random(1000) < 0.3
    rows = np.arange(1000).repeat(2 - wrong)
    X = np.column_stack([y ^ wrong, rng.random(1000)])
    return {"borne globale": _bound(Echo(), X[rows], y[rows], delta) < 0.3}


def honest_repeats(rng: np.random.Generator, delta: float) -> dict[str, bool]:
    """Des lignes i.i.d. parmi 729 descriptions inégalement probables, et 10 % de bruit."""
    grid = np.array(list(product(range(3), repeat=6)))
    masses, truth = np.array([0.7, 0.2, 0.1])[grid].prod(axis=1), grid.sum(axis=1) > 2
    drawn = rng.choice(729, 300, p=masses)
    y = truth[drawn] ^ (rng.random(300) < 0.1)
    found = certify(Nearest(6), grid[drawn], y, delta, random_state=0)
    return {
        "borne globale": found.bound < 0.1 + 0.8 * masses @ (found.estimator.predict(grid) != truth)
    }


def quotas(rng: np.random.Generator, delta: float) -> dict[str, bool]:
    """Un test à moitié fait d'une classe à 4 %, bien lue ; l'autre est manquée 1 fois sur 5."""

    def rows(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        wrong = rng.random(len(y)) < np.where(y, 0.02, 0.2)
        return np.column_stack([y ^ wrong, rng.random(len(y))]), y

    sample, test = rows((rng.random(500) < 0.04).astype(int)), rows(np.repeat([0, 1], 300))
    found = certify(Echo(), *sample, delta, random_state=0, test=test)
    precise = found.precision_bounds.get(1, 0) > 0.0392 / (0.0392 + 0.192)
    return {"borne globale et précision": found.bound < 0.1928 or precise}


def _line(rng: np.random.Generator, m: int) -> tuple[np.ndarray, np.ndarray]:
    y = np.sort(rng.choice([-1, 1], m))
    return rng.normal(y, 0.7)[:, None], y


def whole_model(rng: np.random.Generator, delta: float) -> dict[str, bool]:
    """Une SVM entraînée sur tout un fichier trié, et certifiée par son désaccord."""
    sample, more = _line(rng, 200), _line(rng, 1000)[0]
    found = certify(SVM(kernel="linear"), *sample, delta, random_state=0, unlabeled=more)
    cut = -found.estimator.intercept_[0] / found.estimator.coef_[0, 0]
    return {"borne globale": found.bound < norm.sf([1 - cut, 1 + cut], scale=0.7).mean()}


def command(rng: np.random.Generator, delta: float, flaw: str) -> dict[str, bool]:
    """``hyperplan certifier``, sans option, sur des étiquettes à pile ou face, triées."""
    y = np.sort(rng.integers(0, 2, 150))
    X = pd.DataFrame(rng.normal(size=(150, 3))).add_prefix("x")
    if flaw == "patients":
        X, y = visits(rng, "animal")
    elif flaw == "copies":  # renumérotées
        rows = np.arange(150).repeat(rng.integers(1, 5, 150))
        X, y = X.iloc[rows].assign(ligne=np.arange(len(rows))), y[rows]
    else:
        X = X.assign(code=np.where(y, "u", "v"), ref=rng.integers(1, 400, 150).cumsum())
    with TemporaryDirectory() as folder, redirect_stdout(out := io.StringIO()):
        X.assign(classe=y).to_csv(path := Path(folder, "a.csv"), index=False)
        with redirect_stderr(io.StringIO()):
            main(["certifier", str(path), "--json", "--delta", str(delta)])
    return {"borne globale": json.loads(out.getvalue())["bound"] < 0.5}


PROBLEMS = {
    "classe rare, triée": rare_class,
    "cinq finalistes": finalists,
    "cinq classes": five_classes,
    "groupes inégaux, déclarés": patients,
    "réponses au hasard": guessing,
    "classe imprévisible, triée": sorted_file,
    "colonne « patient »": partial(undeclared, name="patient"),
    "colonne au nom quelconque": partial(undeclared, name="c"),
    "lignes collées": pasted,
    "copies flatteuses": flattering_copies,
    "répétitions honnêtes": honest_repeats,
    "test par quotas": quotas,
    "sans étiquette": whole_model,
    "commande, patients": partial(command, flaw="patients"),
    "commande, copies renumérotées": partial(command, flaw="copies"),
    "commande, classe recopiée et numéro": partial(command, flaw="fuites"),
}


def failures(problem: str, trials: int, delta: float) -> dict[str, int]:
    """Compte, pour chaque promesse, les tirages où elle est fausse."""
    rng = np.random.default_rng(0)
    runs = [PROBLEMS[problem](rng, delta) for _ in range(trials)]
    return {promise: sum(run[promise] for run in runs) for promise in runs[0]}


if __name__ == "__main__":
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    delta = float(sys.argv[2]) if len(sys.argv) > 2 else 0.05
    print("| Problème | Promesse | Tirages | Fausse |\n|---|---|--:|--:|")
    for problem in sys.argv[3:] or PROBLEMS:
        n = trials // 10 if problem.startswith("commande") else trials
        for promise, count in failures(problem, n, delta).items():
            rate = f"{100 * count / n:.1f}".replace(".", ",")
            print(f"| {problem} | {promise} | {n} | {rate} % |", flush=True)
