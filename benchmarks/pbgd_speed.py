"""Mesure PBGD contre le SVC de scikit-learn, sur les mêmes données et avec le même γ.

    python benchmarks/pbgd_speed.py [pbgd1] [pbgd3] [relances] [memoire] [--cpu]

Sans argument, fait les quatre mesures. La dernière demande Linux ou macOS. SVC n'emploie qu'un
fil d'exécution ; --cpu en impose autant à PBGD, et rend la mesure peu sensible à la charge.
"""

import argparse
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from hyperplan import PBGD, load_dataset
from hyperplan._common import fr
from hyperplan.classifiers.stumps import Stumps
from hyperplan.kernels import Kernel
from hyperplan.pbgd.descent import Objective, catoni_criterion, descend
from hyperplan.pbgd.estimator import OPTIMIZERS, SEARCH_CS
from hyperplan.pbgd.features import make_space
from hyperplan.pbgd.icml2009 import published, split
from hyperplan.pbgd.minima import catoni_minimum
from hyperplan.viz import Table

SMALL_TASKS = [task for task in published().task.unique() if task != "mushroom"]


def race(*contestants: Callable[[], Any], repeats: int) -> list[float]:
    """Chronomètre les concurrents à tour de rôle ; renvoie la durée médiane de chacun."""
    clock = time.process_time if os.environ.get("OMP_NUM_THREADS") == "1" else time.perf_counter
    seconds = np.zeros((repeats, len(contestants)))
    for i, j in np.ndindex(seconds.shape):
        start = clock()
        contestants[j]()
        seconds[i, j] = clock() - start
    return np.median(seconds, axis=0).tolist()


def pbgd1() -> Table:
    """PBGD1 sur 4062 champignons, contre un SVC (C = 10)."""
    rows = []
    X, y = split("mushroom", 0, one_hot=True)[:2]
    for gamma in np.array([0.5, 2, 8]) / X.shape[1]:
        models = {
            "défaut": PBGD(gamma=gamma),
            "optimizer='cg'": PBGD(gamma=gamma, optimizer="cg"),
            "n_centers=256": PBGD(gamma=gamma, n_centers=256),
        }
        fits = (partial(model.fit, X, y) for model in (*models.values(), SVC(C=10, gamma=gamma)))
        *durations, theirs = race(*fits, repeats=21)
        for (name, model), ours in zip(models.items(), durations, strict=True):
            rows.append(
                [gamma, name, model.n_iter_, model.gibbs_bound_, ours, theirs, ours / theirs]
            )
    return Table(rows, ["γ", "réglage", "itérations", "borne", "PBGD1 (s)", "SVC (s)", "rapport"])


def pbgd3() -> Table:
    """PBGD3 contre GridSearchCV(SVC) : 15 valeurs de C, mêmes 10 plis."""
    rows = []
    for task in ("votes", "letter:OQ", "mushroom"):
        X, y = split(task, 0, one_hot=True)[:2]
        gamma = 1 / (X.shape[1] * X.var())
        folds = PredefinedSplit(np.random.RandomState(0).permutation(len(y)) % 10)
        search = GridSearchCV(SVC(gamma=gamma), {"C": SEARCH_CS}, cv=folds)
        models = PBGD(3, gamma=gamma, random_state=0), search
        fits = (partial(model.fit, X, y) for model in models)
        ours, theirs = race(*fits, repeats=1 if task == "mushroom" else 3)
        rows.append([task, len(y), ours, theirs, ours / theirs])
    return Table(rows, ["tâche", "m", "PBGD3 (s)", "GridSearchCV (s)", "rapport"], digits=2)


def restarts() -> Table:
    """Objectif de PBGD3 : nos deux départs, contre le meilleur de 10 (C ≤ 10) ou 100 relances."""
    rng, ratios = np.random.default_rng(0), {C: [] for C in (1, 10, 100, 1000)}
    lbfgs = partial(descend, direction=OPTIMIZERS["lbfgs"])
    for task in SMALL_TASKS:
        X, y = split(task, 0)[:2]
        for phi in (Stumps().fit(X).transform, Kernel("rbf", 1 / (X.shape[1] * X.var()))):
            space, m = make_space(phi, X, y), len(y)
            for C in ratios:
                ours = catoni_minimum(space, C, lbfgs)
                objective = Objective(space, catoni_criterion(m, C), np.ones(m))
                values = []
                for _ in range(10 if C <= 10 else 100):
                    # Direction au hasard ; au-delà de √(Cm), le vecteur nul ferait déjà mieux.
                    v = space.vector(rng.normal(size=space.dim))
                    v *= rng.uniform(0, np.sqrt(C * m)) / np.sqrt(space.dot(v, v))
                    values.append(lbfgs(objective, v).values[-1])
                ratios[C].append(ours.values[-1] / min(values))
    rows = []
    for C, ratio in ((C, np.array(values)) for C, values in ratios.items()):
        counts = np.histogram(ratio, [0, 0.999, 1.001, np.inf])[0]
        rows.append([C, *counts, ratio.min(), ratio.max()])
    return Table(rows, ["C", "meilleur", "égal à 0,1 %", "moins bon", "rapport min", "rapport max"])


def fit_large(variant: int) -> list[Any]:
    import resource

    X, letters = load_dataset("letter")
    rng = np.random.default_rng(0)
    X = np.vstack([X, X]) + rng.uniform(-0.5, 0.5, size=(2 * len(X), X.shape[1]))
    y = np.tile(letters < "N", 2)
    model = PBGD(variant, gamma=0.02, C=100, random_state=0)
    (seconds,) = race(partial(model.fit, X, y), repeats=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return [f"PBGD{variant}", len(y), seconds, peak / (1e9 if sys.platform == "darwin" else 976562)]


def memory() -> Table:
    """Les lettres (A-M contre N-Z) en double, bruitées ; un seul C."""
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        rows = list(pool.map(fit_large, (1, 2, 3)))
    return Table(rows, ["variante", "m", "durée (s)", "pic du processus (Go)"], digits=2)


def main() -> None:
    measures = {"pbgd1": pbgd1, "pbgd3": pbgd3, "relances": restarts, "memoire": memory}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mesures", nargs="*", help=", ".join(measures))
    parser.add_argument("--cpu", action="store_true", help="un seul fil, en temps de processeur")
    args = parser.parse_args()
    if args.cpu:
        os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
        threadpool_limits(1)
    names = args.mesures or list(measures)
    if unknown := set(names) - set(measures):
        parser.error(f"mesure inconnue : {min(unknown)} ; choisissez parmi {', '.join(measures)}.")
    for name in names:
        start = time.perf_counter()
        print(f"\n{measures[name].__doc__}\n", flush=True)
        print(f"{measures[name]()}\n\n({fr(time.perf_counter() - start, 0)} s)", flush=True)


if __name__ == "__main__":
    main()
