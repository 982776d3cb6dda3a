"""Compare les garanties du livre, à données égales, sur les huit tâches de 2009 (chapitre 23).

    python benchmarks/compression.py --partages 20

Chaque méthode reçoit les mêmes exemples d'entraînement, aux tailles de l'article, et δ = 0,05. Elle
rend un classificateur déterministe et une borne sur son risque ; les exemples de test de l'article
ne servent qu'à mesurer son erreur et, sans leurs étiquettes, le désaccord des lignes « tout ».
Sauf pour PBGD2, l'algorithme est partout la SVM gaussienne du
chapitre 18 : C = 10, gamma="scale", attributs standardisés s'ils ne sont pas catégoriels.

Les méthodes et leurs réglages sont fixés ici, sans recherche. Chaque borne vaut pour elle-même :
garder la meilleure d'une ligne demanderait une borne de l'union.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import gammaln
from scipy.stats import binom
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from hyperplan import PBGD, SVM, bounds
from hyperplan._common import Array
from hyperplan.certificate.compression import pick_to_learn, support_set
from hyperplan.kernels import make_kernel
from hyperplan.pbgd import posterior_bound
from hyperplan.pbgd.icml2009 import published, split
from hyperplan.viz import Table

DELTA = 0.05
CATEGORICAL = ("votes", "mushroom")
REFERENCE = "test, 40 %"  # le pourcentage est la part des exemples qui entraîne le premier modèle

Entry = tuple[str, Any, float]  # la méthode, sa fonction de prédiction, sa borne


def halfway_bound(k: int, m: int) -> float:
    """La borne de compression stable qui met tout δ sur j = m/2 (exercice du chapitre 23)."""
    j = m // 2
    if k > j:
        return 1.0
    log_ratio = gammaln(j + 1) - gammaln(j - k + 1) - gammaln(m + 1) + gammaln(m - k + 1)
    return float(-np.expm1((np.log(DELTA) + log_ratio) / (m - j)))


def randomized_bound(k: int, n: int, u: float) -> float:
    """La borne sur l'ensemble test où un tirage uniforme u départage les cas K = k."""

    def excess(r: float) -> float:
        return float(binom.cdf(k - 1, n, r) + u * binom.pmf(k, n, r) - DELTA)

    return float(brentq(excess, 0, 1)) if excess(0) > 0 > excess(1) else float(excess(1) >= 0)


def contenders(X: Array, y: Array, unlabeled: Array, scaled: bool, seed: int) -> Iterator[Entry]:
    """Applique chaque méthode à des exemples déjà mélangés."""
    m, u = len(y), np.random.default_rng([seed, 1]).random()

    def learner() -> Any:
        return make_pipeline(StandardScaler() if scaled else "passthrough", SVM(C=10, tol=1e-6))

    whole = learner().fit(X, y)
    for percent in (20, 40, 70):
        start, pool = np.split(np.arange(m), [round(percent * m / 100)])
        h = learner().fit(X[start], y[start])
        k = int(np.sum(h.predict(X[pool]) != y[pool]))
        yield f"test, {percent} %", h.predict, bounds.binomial_tail_bound(k, len(pool), DELTA)
        if percent > 20:  # comme certify(..., unlabeled=...), sur le même partage que le test
            differ = whole.predict(unlabeled) != h.predict(unlabeled)
            terms = bounds.binomial_tail_bound(
                [k, differ.sum()], [len(pool), len(differ)], DELTA / 2
            )
            yield f"tout, {percent} %", whole.predict, min(1, terms.sum())
            floor = bounds.binomial_tail_bound(k, len(pool), DELTA) + differ.mean()
            yield f"tout, {percent} %, sans marge (pas une borne)", whole.predict, floor
        if percent == 40:
            yield "test randomisé, 40 %", h.predict, randomized_bound(k, len(pool), u)
        if percent < 70:
            h, picked = pick_to_learn(learner(), X, y, start, pool)
            k = len(picked)
            yield f"P2L, {percent} %", h.predict, bounds.compression_bound(k, len(pool), DELTA)
            yield f"P2L, {percent} %, j = m/2", h.predict, halfway_bound(k, len(pool))

    recipe: dict[str, Any] = {"gamma": "scale", "C": 1e6, "prior_fraction": 0.4}
    vote = PBGD(2, delta=DELTA, random_state=seed, standardize=scaled, **recipe).fit(X, y)
    yield "PBGD2, vote", vote.predict, vote.risk_bound_

    aside = round(0.2 * m)  # ce cinquième fixe l'échelle et γ, et ne sert à rien d'autre
    scale = StandardScaler(with_mean=scaled, with_std=scaled).fit(X[:aside]).transform
    svm = SVM(C=10, gamma=make_kernel("rbf", "scale", scale(X[:aside])).gamma)
    points, labels = scale(X[aside:]), y[aside:]
    k = len(support_set(svm, points, labels))
    for name, bound in {
        "SVM, PAC-Bayes": posterior_bound(svm, points, labels, DELTA).risk_bound,
        "support, classique": bounds.compression_bound(k, m - aside, DELTA, "classical"),
        "support": bounds.compression_bound(k, m - aside, DELTA),
    }.items():
        yield name, lambda Z: svm.predict(scale(Z)), bound


def measure(tasks: list[str], splits: int) -> pd.DataFrame:
    rows = []
    for task in tasks:
        for seed in range(splits):
            X, y, X_test, y_test = split(task, seed, one_hot=True)
            for method, predict, bound in contenders(X, y, X_test, task not in CATEGORICAL, seed):
                rows.append((task, seed, method, bound, np.mean(predict(X_test) != y_test)))
    return pd.DataFrame(rows, columns=["tâche", "graine", "méthode", "borne", "erreur"])


def report(runs: pd.DataFrame) -> None:
    reference = runs[runs["méthode"] == REFERENCE].set_index(["tâche", "graine"])["borne"]
    runs = runs.join(reference.rename("référence"), on=["tâche", "graine"])
    runs["écart"] = runs["borne"] - runs["référence"]
    for title, column, summary in (
        ("Borne moyenne", "borne", "mean"),
        ("Erreur moyenne sur les exemples de test", "erreur", "mean"),
        (f"Écart moyen à la borne « {REFERENCE} »", "écart", "mean"),
        ("Erreur type de cet écart", "écart", "sem"),
    ):
        table = runs.pivot_table(column, "méthode", "tâche", summary, sort=False)
        print(f"\n## {title}\n\n{Table(table, digits=4)}")


def main() -> None:
    tasks = published().task.unique().tolist()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--partages", type=int, default=20, help="nombre de partages (20)")
    parser.add_argument("--taches", nargs="+", choices=tasks, default=tasks, help="(toutes)")
    args = parser.parse_args()
    if args.partages < 2:
        parser.error("il faut au moins deux partages.")
    report(measure(args.taches, args.partages))


if __name__ == "__main__":
    main()
