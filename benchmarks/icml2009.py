"""Refait la comparaison de Germain et al. (ICML 2009), puis tente de battre ses bornes.

    python benchmarks/icml2009.py              # protocole allégé, sur tous les cœurs
    python benchmarks/icml2009.py --complet    # grilles et plis de l'article : une heure de calcul

Les partages sont ceux des graines 0, 1, 2… Chaque mesure s'ajoute au fichier --sortie, et une
exécution interrompue reprend où elle en était. Supprimez ce fichier pour tout recalculer.

L'allègement ne touche que la validation croisée (SVM, PBGD3) : 7 valeurs de γ sur 15, 5 valeurs
de C sur 15, 5 plis au lieu de 10. Pour les champignons, 2 plis et 3 partages.
"""

import argparse
import json
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from hyperplan import PBGD, SVM, SVMCV, AdaBoost, bounds
from hyperplan._common import Array, fr
from hyperplan.pbgd import BoundWarning, posterior_bound
from hyperplan.pbgd.estimator import SEARCH_CS
from hyperplan.pbgd.icml2009 import published, split
from hyperplan.viz import Table

DELTA = 0.05
WIDTHS = np.array([1 / k for k in range(8, 1, -1)] + list(range(1, 9)))  # γ = a²/(2d)
LIGHT_WIDTHS, LIGHT_CS = 2.0 ** np.arange(-3, 4), (0.1, 1, 10, 100, 1000)
# L'étendue que la définition des attributs impose. Les mesures de wdbc n'en ont pas.
RANGES = {
    "votes": (-1, 1),
    "sonar": (0, 1),
    "ionosphere": (-1, 1),
    "letter": (0, 15),
    "mushroom": (-1, 11),
}
# Recette mise au point sur d'autres partages des mêmes exemples, sans liste fixée d'avance : sur
# ces huit tâches, ses bornes ne sont qu'indicatives. Elles sont strictes sur de nouvelles données.
RECIPE = {"variant": 2, "gamma": "scale", "C": 1e6, "prior_fraction": 0.4}
CATEGORICAL = ("votes", "mushroom")  # leurs attributs ont déjà tous la même échelle
KEYS = ["task", "kernel", "method", "seed", "full"]

Row = dict[str, Any]


def rival(kernel: str, X: Array, y: Array, options: Row) -> tuple[Any, float, float]:
    """Entraîne AdaBoost ou la SVM ; renvoie le modèle, sa borne sans, puis avec le prix de γ."""
    if kernel == "stumps":
        model, n_priors = AdaBoost(ranges=options.get("ranges")).fit(X, y), 1
    else:
        folds = KFold(options["cv"], shuffle=True, random_state=options["random_state"])
        model = SVMCV(options["C"], options["gamma"], folds).fit(X, y).best_estimator_
        n_priors = len(options["gamma"])
    free, paid = (posterior_bound(model, X, y, DELTA, n_priors=n) for n in (1, n_priors))
    return model, free.gibbs_bound, paid.gibbs_bound if paid.strict else np.nan


def learn(method: str, kernel: str, X: Array, y: Array, options: Row) -> tuple[Any, float, float]:
    """Renvoie le modèle, sa borne selon la convention de l'article, et sa borne stricte."""
    if not method.startswith("PBGD"):
        return rival(kernel, X, y, options)
    model = PBGD(int(method[-1]), kernel, delta=DELTA, **options).fit(X, y)
    priors_by_gamma = model.n_priors_ / (len(options["gamma"]) if kernel == "rbf" else 1)
    m = len(model.bound_indices_)
    free = bounds.seeger_bound(model.gibbs_risk_, m, model.kl_, DELTA / priors_by_gamma)
    return model, free, model.gibbs_bound_ if model.bound_is_strict_ else np.nan


def reproduce(task: str, kernel: str, method: str, seed: int, full: bool) -> Row:
    """Mesure une case des tableaux de l'article, sur un partage."""
    X, y, X_test, y_test = split(task, seed)
    options: Row = {"gamma": WIDTHS**2 / (2 * X.shape[1]), "random_state": seed}
    if method in ("SVM", "PBGD3"):
        options |= {"C": SEARCH_CS, "cv": 10}
        if not full:
            gamma = LIGHT_WIDTHS**2 / (2 * X.shape[1])
            options |= {"gamma": gamma, "C": LIGHT_CS, "cv": 2 if task == "mushroom" else 5}
    model, bound, strict = learn(method, kernel, X, y, options)
    ranges = RANGES.get(task.partition(":")[0])
    if np.isnan(strict) and ranges:
        strict = learn(method, kernel, X, y, options | {"ranges": ranges})[2]
    gibbs = model.gibbs_risk(X_test, y_test) if isinstance(model, PBGD) else np.nan
    risk = 1 - model.score(X_test, y_test)
    return {"risk": risk, "gibbs_risk": gibbs, "bound": bound, "strict": strict}


def challenge(task: str, seed: int) -> Row:
    """Mesure notre recette et, sur les deux mêmes parts, la borne sur l'ensemble test d'une SVM."""
    X, y, X_test, y_test = split(task, seed, one_hot=True)
    scaled = task not in CATEGORICAL
    model = PBGD(**RECIPE, standardize=scaled, delta=DELTA, random_state=seed).fit(X, y)
    assert model.bound_is_strict_
    held_out = np.isin(np.arange(len(y)), model.bound_indices_)
    svm = make_pipeline(StandardScaler() if scaled else "passthrough", SVM(C=10))
    svm.fit(X[~held_out], y[~held_out])
    errors = int(np.sum(svm.predict(X[held_out]) != y[held_out]))
    return {
        "risk": 1 - model.score(X_test, y_test),
        "gibbs_risk": model.gibbs_risk(X_test, y_test),
        "strict": model.gibbs_bound_,
        "vote_bound": model.risk_bound_,
        "holdout_bound": bounds.binomial_tail_bound(errors, int(held_out.sum()), DELTA),
        "holdout_risk": 1 - svm.score(X_test, y_test),
    }


def measure(job: tuple) -> Row:
    task, _, method, seed, _ = job
    start = time.process_time()
    with warnings.catch_warnings(action="ignore", category=BoundWarning):  # voir « stricte »
        row = challenge(task, seed) if method == "recipe" else reproduce(*job)
    return dict(zip(KEYS, job, strict=True)) | row | {"seconds": time.process_time() - start}


def plan(tasks: list[str], splits: int, full: bool) -> list[tuple]:
    """Énumère les mesures à faire, partage après partage."""
    cells = published().query("task in @tasks")[KEYS[:3]].values.tolist()
    jobs = [(task, "rbf", "recipe", seed, full) for seed in range(splits) for task in tasks]
    for seed in range(splits):
        jobs += [(*cell, seed, full) for cell in cells if full or cell[0] != "mushroom" or seed < 3]
    return jobs


def run(jobs: list[tuple], path: Path, processes: int) -> pd.DataFrame:
    """Fait les mesures qui manquent au fichier, et renvoie toutes celles de ``jobs``."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    rows = [json.loads(line) for line in lines if line.endswith("}")]
    done = {tuple(row[key] for key in KEYS): row for row in rows}
    missing = [job for job in jobs if job not in done]
    results = Parallel(processes, return_as="generator_unordered")(map(delayed(measure), missing))
    for row in tqdm(results, "Mesures", total=len(jobs), initial=len(jobs) - len(missing)):
        done[tuple(row[key] for key in KEYS)] = row
        with path.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps(row))
    return pd.DataFrame([done[job] for job in jobs])


def spread(values: pd.Series) -> str:
    if values.isna().all():
        return "—"
    return fr(values.mean(), 3) + (f" ± {fr(values.std(), 3)}" if len(values) > 1 else "")


def report(results: pd.DataFrame) -> None:
    """Affiche moyenne ± écart type entre partages, à côté de la valeur publiée."""
    paper = published().set_index(KEYS[:3]).sort_index()
    for kernel, title in (("stumps", "Souches"), ("rbf", "Noyau gaussien")):
        rows, ours = [], results[(results.kernel == kernel) & (results.method != "recipe")]
        for (task, method), cell in ours.groupby(["task", "method"], sort=False):
            row = [task, method]
            for column in ("risk", "gibbs_risk", "bound"):
                row += [spread(cell[column]), paper.loc[(task, kernel, method), column]]
            rows.append([*row, spread(cell.strict)])
        names = "tâche,méthode,risque,publié,Gibbs,publié,borne de Gibbs,publiée,stricte"
        print(f"\n## {title}\n\n{Table(rows, names.split(','))}")

    rows, wins = [], 0
    for task, cell in results[results.method == "recipe"].groupby("task", sort=False):
        best = paper.bound[task].min()
        wins += cell.strict.mean() < best
        below = f"{(cell.strict < best).sum()}/{len(cell)}"
        means = cell[["vote_bound", "risk", "holdout_bound", "holdout_risk"]].mean()
        rows.append([task, best, spread(cell.strict), below, *means])
    names = (
        "tâche,meilleure borne publiée,notre borne de Gibbs,partages gagnés,"
        "borne du vote,risque du vote,borne test (SVM),risque (SVM)"
    )
    print(f"\n## Notre recette (bornes indicatives)\n\n{Table(rows, names.split(','))}\n")
    print(f"Tâches où notre borne moyenne est la meilleure : {wins} sur {len(rows)}.")
    print(f"Temps de calcul : {fr(results.seconds.sum() / 60, 1)} minutes d'un cœur.")


def main() -> None:
    tasks = published().task.unique().tolist()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--partages", type=int, default=10, help="nombre de partages (10)")
    parser.add_argument("--taches", nargs="+", choices=tasks, default=tasks, help="(toutes)")
    parser.add_argument("--complet", action="store_true", help="sans aucun allègement")
    parser.add_argument("--processus", type=int, default=-1, help="(un par cœur)")
    parser.add_argument("--sortie", type=Path, default=Path("_build/icml2009.jsonl"))
    args = parser.parse_args()
    if args.partages < 1 or args.processus == 0:
        parser.error("il faut au moins un partage et un processus.")
    report(run(plan(args.taches, args.partages, args.complet), args.sortie, args.processus))


if __name__ == "__main__":
    main()
