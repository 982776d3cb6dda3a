"""Compare le SMO de hyperplan à LIBSVM (scikit-learn) et, s'il est installé, à intelex.

    python benchmarks/smo.py                    # tout sauf « memoire », une fois
    python benchmarks/smo.py --cas binaire classes --repetitions 3
    python benchmarks/smo.py --cas texte --echelle 0.25 --fils 1 --cpu
    python benchmarks/smo.py --tableaux spambase.csv magic.csv

Même tolérance pour tous, 1000 Mo de cache pour les pairs, essais entrelacés après un
échauffement, médianes. Sans --cpu, la machine doit être au repos.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import svm as libsvm
from sklearn.datasets import load_digits, make_classification, make_friedman1, make_moons
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import OneHotEncoder, scale
from threadpoolctl import threadpool_limits

import hyperplan
from hyperplan._common import Array, fr

TOL, EPSILON, PREDICTED = 1e-3, 0.1, 2000
Data = tuple[Any, Any]
Options = argparse.Namespace


def noisy(m: int, d: int) -> Data:
    """Six amas gaussiens simulés ; une étiquette sur dix est tirée au hasard."""
    shape = {"n_informative": max(4, d // 2), "n_redundant": 0, "n_clusters_per_class": 3}
    X, y = make_classification(m, d, flip_y=0.1, random_state=0, **shape)
    return scale(X), 2.0 * y - 1


def letters() -> Data:
    X, y = hyperplan.load_dataset("letter")
    return scale(X), np.where(np.asarray(y) <= "M", 1.0, -1.0)


def mushrooms() -> Data:
    X, y = hyperplan.load_dataset("mushroom")
    return X, y


def dna() -> Data:
    """Une colonne 0/1 par base et par position ; les jonctions contre le reste."""
    sequences, y = hyperplan.load_dataset("dna")
    X = OneHotEncoder(sparse_output=False).fit_transform([list(bases) for bases in sequences])
    return X, np.where(y == "aucune", -1.0, 1.0)


def survey() -> Data:
    """Vingt questions simulées à quinze réponses, en 300 colonnes 0/1."""
    rng = np.random.default_rng(0)
    X = np.eye(15)[rng.integers(15, size=(5000, 20))].reshape(5000, -1)
    scores = X @ rng.normal(size=300) + 2 * rng.normal(size=5000)
    return X, np.where(scores > np.median(scores), 1.0, -1.0)


def table(path: Path) -> Data:
    """Un CSV sans titres, l'étiquette en dernier : une moitié des classes contre l'autre."""
    frame = pd.read_csv(path, header=None)
    classes, labels = np.unique(frame.pop(frame.columns[-1]), return_inverse=True)
    return scale(frame.to_numpy(float)), np.where(labels < len(classes) // 2, 1.0, -1.0)


def friedman() -> Data:
    X, y = make_friedman1(10_000, 10, noise=1, random_state=0)
    return scale(X), scale(y)


def alphabet(last: str) -> Data:
    X, y = hyperplan.load_dataset("letter")
    return scale(X)[y <= last], y[y <= last]


def leaves() -> Data:
    """99 classes simulées de 16 exemples et 192 attributs."""
    rng, y = np.random.default_rng(0), np.arange(99 * 16) % 99
    return scale(rng.normal(size=(99, 192))[y] + 2 * rng.normal(size=(len(y), 192))), y


def texts(m: int, d: int = 100_000, words: int = 120) -> Data:
    """Des textes simulés, en tf-idf : un mot sur dix suit une loi de Zipf propre à la classe."""
    rng, zipf = np.random.default_rng(0), 1 / np.arange(1, d + 1)
    y, drawn = rng.integers(2, size=m), rng.choice(d, (m, words), p=zipf / zipf.sum())
    topical = (rng.random(drawn.shape) < 0.1) & (drawn >= 30)
    drawn = np.where(topical, drawn - drawn % 2 + y[:, None], drawn)
    cells = np.repeat(np.arange(m, dtype=np.int32), words), drawn.ravel().astype(np.int32)
    counts = sparse.csr_matrix((np.ones(drawn.size), cells), shape=(m, d))
    return TfidfTransformer().fit_transform(counts), 2.0 * y - 1


BINARY: dict[str, tuple[Callable[[], Data], dict[str, Any]]] = {
    "lettres": (letters, {"kernel": "rbf", "C": 10, "gamma": 0.25}),
    "champignons": (mushrooms, {"kernel": "rbf", "C": 10, "gamma": 0.05}),
    "adn": (dna, {"kernel": "rbf", "C": 10, "gamma": 1 / 45}),
    "sondage": (survey, {"kernel": "rbf", "C": 10, "gamma": 0.05}),
    "bruit-16": (partial(noisy, 20_000, 16), {"kernel": "rbf", "C": 10, "gamma": 1 / 16}),
    "bruit-100": (partial(noisy, 10_000, 100), {"kernel": "rbf", "C": 1, "gamma": 1 / 100}),
    "bruit-5": (partial(noisy, 5_000, 5), {"kernel": "rbf", "C": 10, "gamma": 1 / 5}),
    "bruit-57": (partial(noisy, 4_600, 57), {"kernel": "rbf", "C": 10, "gamma": 1 / 57}),
    "regression": (friedman, {"kernel": "rbf", "C": 1, "gamma": 1 / 10, "epsilon": EPSILON}),
    "lineaire": (partial(noisy, 5_000, 16), {"kernel": "linear", "C": 1}),
    "polynome": (partial(noisy, 10_000, 16), {"kernel": "poly", "C": 1, "gamma": 1 / 16}),
}
MULTICLASS: dict[str, tuple[Callable[[], Data], dict[str, Any]]] = {
    "10-chiffres": (partial(load_digits, return_X_y=True), {"C": 10, "gamma": 1e-3}),
    "10-lettres": (partial(alphabet, "J"), {"C": 10, "gamma": 0.25}),
    "26-lettres": (partial(alphabet, "Z"), {"C": 10, "gamma": 0.25}),
    "99-classes": (leaves, {"C": 10, "gamma": 1 / 192}),
}


def medians(tasks: dict[str, Callable[[], Any]], run: Options, times: int = 1) -> dict[str, float]:
    """Exécute les tâches à tour de rôle ; renvoie la durée médiane de chacune."""
    clock = time.process_time if run.cpu else time.perf_counter
    durations: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(times * run.repetitions):
        for name, task in tasks.items():
            threads = int(name.split()[0]) if name in ours(run) else max(run.fils)
            os.environ["OMP_NUM_THREADS"] = str(threads)
            with threadpool_limits(threads):
                start = clock()
                task()
                durations[name].append(clock() - start)
    return {name: float(np.median(values)) for name, values in durations.items()}


def ours(run: Options) -> list[str]:
    return [f"{count} fil{'s' * (count > 1)}" for count in run.fils]


def contenders(run: Options, options: dict[str, Any]) -> dict[str, Any]:
    """hyperplan, pour chaque nombre de fils, puis ses pairs."""
    regression = "epsilon" in options
    learner = hyperplan.SVR if regression else hyperplan.SVM
    models = {name: learner(tol=TOL, **options) for name in ours(run)}
    for peer, module in run.peers.items():
        models[peer] = (module.SVR if regression else module.SVC)(cache_size=1000, **options)
    return models


def load(loader: Callable[[], Data], run: Options) -> Data:
    X, y = loader()
    count = round(run.echelle * len(y))
    return X[:count], y[:count]


def audit(model: Any, X: Array, y: Array, options: dict[str, Any]) -> tuple[float, float]:
    """Recalcule l'objectif dual et l'écart KKT en double précision, avec le noyau de sklearn."""
    c, C, epsilon = np.zeros(len(y)), options["C"], options.get("epsilon", 0.0)
    c[model.support_] = model.dual_coef_[0]
    kernel = partial(
        pairwise_kernels,
        metric=options["kernel"],
        filter_params=True,
        gamma=options.get("gamma"),
        coef0=0,
    )
    blocks = np.array_split(X, len(X) // 200 + 1)
    scores = np.concatenate([kernel(b, X[model.support_]) @ c[model.support_] for b in blocks])
    low, high = (-C, C) if "epsilon" in options else (np.minimum(0, C * y), np.maximum(0, C * y))
    up = (y - scores - np.where(c >= 0, epsilon, -epsilon))[c < high]
    down = (y - scores - np.where(c > 0, epsilon, -epsilon))[c > low]
    return y @ c - epsilon * np.abs(c).sum() - c @ scores / 2, up.max() - down.min()


def row(*cells: str) -> None:
    print(f"{cells[0]:<12}" + "".join(f"{cell:>13}" for cell in cells[1:]), flush=True)


def summarise(title: str, times: list[dict[str, float]], run: Options) -> None:
    """Résume nos gains sur chaque pair."""
    for name in ours(run) if times else ():
        for peer in run.peers:
            gains = np.array([case[peer] / case[name] for case in times])
            average = float(np.exp(np.log(gains).mean()))
            text = f"{title}, {name}, contre {peer} : moyenne géométrique {fr(average, 1)}"
            print(f"{text}, pire cas {fr(gains.min(), 1)}", flush=True)


def heading(title: str, run: Options, *others: str) -> None:
    print(f"\n{title} : secondes, puis gain sur LIBSVM")
    row("cas", "m × d", *ours(run), *run.peers, *(f"gain {name}" for name in ours(run)), *others)


def line(name: str, X: Any, times: dict[str, float], run: Options, *others: str) -> None:
    gains = (fr(times["LIBSVM"] / times[key], 1) for key in ours(run))
    row(name, f"{X.shape[0]}×{X.shape[1]}", *(fr(t, 3) for t in times.values()), *gains, *others)


def binary(names: list[str], run: Options) -> None:
    heading("Deux classes, entraînement", run, "prédiction", "écart dual", "écart KKT")
    gaussian = []
    for name in names:
        (X, y), options = load(BINARY[name][0], run), BINARY[name][1]
        models = contenders(run, options)
        for model in models.values():
            model.fit(X[:: max(1, len(X) // 1200)], y[:: max(1, len(X) // 1200)])
        fit = medians({key: partial(m.fit, X, y) for key, m in models.items()}, run)
        pair = {key: models[key] for key in (ours(run)[-1], "LIBSVM")}
        fast, slow = medians(
            {k: partial(m.predict, X[:PREDICTED]) for k, m in pair.items()}, run
        ).values()
        (dual, gap), (theirs, _) = (audit(model, X, y, options) for model in pair.values())
        line(name, X, fit, run, fr(slow / fast, 1), f"{abs(dual / theirs - 1):.0e}", fr(gap, 6))
        gaussian += [fit] * (options["kernel"] == "rbf")
    summarise("Cas gaussiens", gaussian, run)


def multiclass(names: list[str], run: Options) -> None:
    heading("Plusieurs classes, entraînement (e) et prédiction (p)", run, "accord (%)")
    fits, predictions = [], []
    for name in names:
        X, y = load(MULTICLASS[name][0], run)
        X, probes, y, _ = train_test_split(X, y, test_size=0.2, random_state=0, stratify=y)
        models = contenders(run, MULTICLASS[name][1])
        for model in models.values():
            model.fit(X[:1100], y[:1100])
        fits.append(medians({k: partial(m.fit, X, y) for k, m in models.items()}, run))
        predictions.append(medians({k: partial(m.predict, probes) for k, m in models.items()}, run))
        same = models[ours(run)[0]].predict(probes[:500]) == models["LIBSVM"].predict(probes[:500])
        line(f"{name} e", X, fits[-1], run)
        line(f"{name} p", probes, predictions[-1], run, fr(100 * same.mean(), 1))
    summarise("Entraînement", fits, run)
    summarise("Prédiction", predictions, run)


def text(run: Options) -> None:
    m = round(20_000 * run.echelle)
    peak = in_new_process(_peak_memory, partial(texts, m), {"kernel": "linear"})
    X, y = texts(m)
    models = contenders(run, {"kernel": "linear"})
    hyperplan.SVM(kernel="linear").fit(*texts(4200, 100, 5))  # compile
    times = medians({key: partial(model.fit, X, y) for key, model in models.items()}, run)
    other = medians({"LinearSVC": partial(libsvm.LinearSVC(loss="hinge").fit, X, y)}, run)
    heading("Textes creux simulés, noyau linéaire", run, "LinearSVC")
    line("texte", X, times, run, fr(other["LinearSVC"], 3))
    print(f"Textes : {peak / 1e6:.0f} Mo pour tout le processus")


def weights(run: Options) -> None:
    X, y = load(partial(noisy, 8000, 16), run)
    model = hyperplan.SVM(C=10, gamma=1 / 16).fit(X, y)
    # Des poids de moyenne 1 : doubler C changerait la difficulté du problème.
    given = {"sans": None, "avec": np.random.default_rng(0).uniform(0.5, 1.5, len(y))}
    plain, weighted = medians(
        {k: partial(model.fit, X, y, w) for k, w in given.items()}, run, 3
    ).values()
    print(f"Poids : {fr(weighted, 3)} s contre {fr(plain, 3)} s")


def slider(run: Options) -> None:
    X, y = make_moons(200, noise=0.3, random_state=0)
    models = {"hyperplan": hyperplan.SVM(C=10, gamma=1), "LIBSVM": libsvm.SVC(C=10, gamma=1)}
    for _ in range(150):  # assez de pas pour que le code compilé prenne le relais
        models["hyperplan"].fit(X, y)
    fast, slow = medians(
        {name: partial(m.fit, X, y) for name, m in models.items()}, run, 30
    ).values()
    print(f"200 points du plan : {fr(1000 * fast, 2)} ms, LIBSVM {fr(1000 * slow, 2)} ms")


def memory(run: Options) -> None:
    m = round(100_000 * run.echelle)
    peak = in_new_process(_peak_memory, partial(noisy, m, 16), {"gamma": 1 / 16})
    print(f"{m} × 16 : {peak / 1e6:.0f} Mo pour tout le processus")


def _peak_memory(loader: Callable[[], Data], options: dict[str, Any]) -> float:
    if sys.platform == "win32":
        return np.nan
    import resource

    X, y = loader()
    hyperplan.SVM(**options).fit(X, y).predict(X)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def first_call(run: Options) -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = in_new_process(_first_calls, folder, run.cpu)
    print(f"Tout premier fit, 100 points, importation comprise : {fr(small, 2)} s")
    print(f"Premier fit sur 1500 points, qui compile : {fr(large, 1)} s")


def _first_calls(cache: str, cpu: bool) -> list[float]:
    os.environ["NUMBA_CACHE_DIR"] = cache  # numba n'est pas encore importé
    (X, y), clock, durations = noisy(1500, 5), time.process_time if cpu else time.perf_counter, []
    for m in (100, 1500):
        start = clock()
        hyperplan.SVM().fit(X[:m], y[:m]).predict(X[:m])
        durations.append(clock() - start)
    return durations


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


# La mémoire d'abord : un processus hérite du pic de celui qui le lance.
OTHERS = {
    "memoire": memory,
    "texte": text,
    "premier": first_call,
    "curseur": slider,
    "poids": weights,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    groups = [*OTHERS, "classes", "binaire"]
    names = [*groups, *MULTICLASS, *BINARY]
    add = parser.add_argument
    add("--cas", nargs="+", choices=names, metavar="NOM", help=", ".join(names))
    add("--tableaux", type=Path, nargs="+", default=[], metavar="CSV", help=table.__doc__)
    add("--repetitions", type=int, default=1, metavar="N", help="1 par défaut")
    add("--fils", type=int, nargs="+", default=[1, 2], metavar="N", help="1 et 2 par défaut")
    add("--echelle", type=float, default=1.0, metavar="PART", help="la part des exemples à garder")
    add("--cpu", action="store_true", help="compter le temps de processeur")
    add("--sans-intelex", action="store_true", help="ne comparer qu'à LIBSVM")
    run = parser.parse_args()
    if min(run.repetitions, *run.fils) < 1 or not 0.2 <= run.echelle <= 1:
        parser.error("--repetitions et --fils valent au moins 1, et --echelle va de 0.2 à 1.")

    for path in run.tableaux:
        options = {"kernel": "rbf", "C": 10, "gamma": 1 / table(path)[0].shape[1]}
        BINARY[path.stem] = partial(table, path), options
    run.cas = [*(run.cas or []), *(path.stem for path in run.tableaux)] or groups[1:]
    run.peers = {"LIBSVM": libsvm}
    if not run.sans_intelex:
        with suppress(ImportError):
            from sklearnex import svm as intelex

            run.peers["intelex"] = intelex
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn"))
    print(f"{platform.machine()} ; {packages} ; pairs : {', '.join(run.peers)}")
    for name, measure in OTHERS.items():
        if name in run.cas:
            measure(run)
    for group, cases, compare in (("classes", MULTICLASS, multiclass), ("binaire", BINARY, binary)):
        if chosen := [name for name in cases if {name, group} & set(run.cas)]:
            compare(chosen, run)


if __name__ == "__main__":
    main()
