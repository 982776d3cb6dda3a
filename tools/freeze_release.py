"""Fige ce qu'une version publiée a promis : son interface et ses modèles.

    git worktree add ../publiee COMMIT
    PYTHONPATH=../publiee/src python tools/freeze_release.py ../publiee tests/releases/COMMIT

Tout est produit par le code de cette version ; ``tests/test_promises.py`` le rouvre ensuite.
"""

import argparse
import inspect
import json
import re
import subprocess
import sys
import warnings
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import joblib
import numpy as np
from scipy import sparse
from sklearn.multiclass import OneVsOneClassifier
from sklearn.tree import DecisionTreeClassifier

import hyperplan as hp
from hyperplan.classifiers import Stumps
from hyperplan.pbgd import posterior_bound

PREFIXES = {  # les modules dont les chapitres écrivent le nom devant celui d'une fonction
    "viz": "hyperplan.viz",
    "diagrams": "hyperplan.viz.diagrams",
    "bounds": "hyperplan.bounds",
    "icml2009": "hyperplan.pbgd.icml2009",
}
VERBS = ("predict", "predict_proba", "decision_function", "transform")


def command(*words: Any) -> str:
    line = [sys.executable, "-c", "from hyperplan_cours.cli import main; raise SystemExit(main())"]
    return subprocess.check_output([*line, *map(str, words)], text=True)


def parameters(function: Any) -> list[list[str | None]]:
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
    ]


def shown_names(release: Path) -> set[str]:
    """« module:nom » de ce que décrit l'annexe E, et de ce qu'importent chapitres et énoncés."""
    names, module = set(), ""
    appendix = (release / "chapters/annexe-e-bibliotheque.md").read_text("utf-8")
    for directive, name in re.findall(r"^\.\. (currentmodule|auto\w+):: (\S+)", appendix, re.M):
        if directive == "currentmodule":
            module = name
        else:
            names.add(f"{module}:{name}")
    for path in release.glob("chapters/**/*.ipynb"):
        code = "\n".join("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])
        for module, listed in re.findall(r"from (hyperplan\b\S*) import \(?([\w, ]+)", code):
            names |= {f"{module}:{name.split()[0]}" for name in listed.strip(", ").split(",")}
        for prefix, module in PREFIXES.items():
            names |= {f"{module}:{n}" for n in re.findall(rf"(?<![\w./]){prefix}\.(\w+)", code)}
    return names


def signatures(release: Path) -> dict[str, Any]:
    """Chaque nom montré, et chaque méthode de ses classes, avec ses paramètres s'il en a."""
    objects = {name: resolve_name(name) for name in sorted(shown_names(release))}
    objects = {name: value for name, value in objects.items() if not inspect.ismodule(value)}
    for name, kind in list(objects.items()):
        for member, value in inspect.getmembers(kind) if inspect.isclass(kind) else []:
            home = getattr(getattr(value, "fget", value), "__module__", "") or ""
            if home.startswith("hyperplan") and (member[0] != "_" or member == "__call__"):
                objects[f"{name}.{member}"] = value
    return {
        name: parameters(value) if callable(value) and "Warning" not in name else None
        for name, value in objects.items()
    }


def flags() -> dict[str, list[str]]:
    names = re.findall(r"^  ([a-z]+)  ", command("--aide"), re.MULTILINE)
    return {n: sorted(set(re.findall(r"--[\w-]+", command(n, "--aide")))) for n in names}


def save_models(folder: Path) -> dict[str, Any]:
    """Un modèle de chaque sorte, avec les points sur lesquels on l'interroge et ses réponses."""
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(60, 3)), rng.normal(size=(12, 3))
    t = X[:, 0] + X[:, 1] ** 2 - 1 + 0.3 * rng.normal(size=60)
    three, weights = np.digitize(t, [-0.5, 0.5]), np.arange(60) % 4
    y, box = np.where(t > 0, "oui", "non"), (-4, 4)
    trees = [DecisionTreeClassifier(max_depth=d, random_state=0).fit(X, y) for d in (1, 2, 3)]
    solvers = ("smo", "dual_qp", "primal_qp", "subgradient")
    models = {
        "linear": hp.LinearSeparator().fit(X, y),
        "balls": hp.BallClassifier(0.8).fit(X, y),
        "vote": hp.MajorityVote().fit(X, y),
        "vote-trees": hp.MajorityVote(trees).fit(X, y),
        "perceptron": hp.Perceptron(20).fit(X, y),
        "adaboost": hp.AdaBoost(20).fit(X, y),
        "stumps": Stumps(3).fit(X),
        "ridge": hp.KernelRidge().fit(X, t),
        "ridge-labels": hp.KernelRidge().fit(X, y),
        **{f"svm-{s}": hp.SVM(kernel="linear", solver=s).fit(X, y) for s in solvers},
        **{f"svm-{k}": hp.SVM(kernel=k).fit(X, y) for k in ("rbf", "poly", "sigmoid")},
        "svm-precomputed": hp.SVM(kernel="precomputed").fit(X @ X.T, y),
        "svm-classes": OneVsOneClassifier(hp.SVM()).fit(X, three),
        "svm-duels": hp.SVM(probability=True, random_state=0).fit(X, three),
        "svm-duels-linear": hp.SVM(kernel="linear").fit(X, three),
        "svm-weights": hp.SVM(class_weight="balanced", probability=True).fit(X, y, weights),
        "svm-sparse": hp.SVM().fit(sparse.csr_array(X), three),
        "logistic": hp.KernelLogistic().fit(X, y),
        "svr": hp.SVR().fit(X, t),
        "svr-linear": hp.SVR(kernel="linear").fit(X, t),
        **{f"pbgd{v}": hp.PBGD(v, C=10.0, random_state=0).fit(X, y) for v in (2, 3)},
        "pbgd1": hp.PBGD().fit(X, y),
        "pbgd-linear": hp.PBGD(kernel="linear").fit(X, y),
        "pbgd-stumps": hp.PBGD(kernel="stumps", ranges=box).fit(X, y),
        "pbgd-centers": hp.PBGD(2, n_centers=8, standardize=True, random_state=0).fit(X, y),
    }
    answers = {}
    for name, model in models.items():
        points = new @ X.T if "precomputed" in name else new
        verbs = [v for v in VERBS if hasattr(model, v)]
        learnt = {k: np.shape(v) for k, v in vars(model).items() if re.fullmatch(r"[a-z]\w*_", k)}
        answers[name] = {
            "points": points.tolist(),
            "answers": {verb: getattr(model, verb)(points).tolist() for verb in verbs},
            "shapes": {
                k: v for k, v in learnt.items() if isinstance(getattr(model, k), np.ndarray)
            },
        }
        joblib.dump(model, folder / f"{name}.joblib", compress=3)
    results = {
        "certificate": hp.certify(hp.SVM(), X, y, random_state=0),
        "compression": hp.certify(hp.SVM(), X, y, method="compression", random_state=0),
        "pac_bayes": hp.certify(hp.SVM(gamma=0.5), X, y, method="pac_bayes", random_state=0),
        "posterior": posterior_bound(hp.SVM(gamma=0.5).fit(X, y), X, y),
        "kkt": models["svm-rbf"].kkt_report(),
    }
    joblib.dump(results, folder / "results.joblib", compress=3)
    table = folder / "table.csv"
    rows = [f"{a:.3f},{b:.3f},{'pq'[int(c > 0)]},{k}" for (a, b, c), k in zip(X, y, strict=True)]
    table.write_text("\n".join(["a,b,c,classe", *rows]) + "\n", "utf-8")
    printed = json.loads(command("certifier", table, "--json", "--modele", folder / "table.joblib"))
    labels = joblib.load(folder / "table.joblib").predict(hp.read_table(table, verbose=False)[0])
    return {
        "models": answers,
        "certificate": results["certificate"].to_dict(),
        "certifier": {"keys": sorted(printed), "labels": labels.tolist()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", type=Path, help="une copie du dépôt à la version publiée")
    parser.add_argument("sortie", type=Path)
    args = parser.parse_args()
    release, folder = args.version.resolve(), args.sortie.resolve()
    if not Path(hp.__file__).is_relative_to(release):
        parser.error("PYTHONPATH doit désigner le dossier src de la version publiée.")
    (folder / "models").mkdir(parents=True, exist_ok=True)
    with warnings.catch_warnings(action="ignore"):
        promises = save_models(folder / "models")
    pages = re.findall(r"(?:file|root): (\S+)", (release / "_toc.yml").read_text("utf-8"))
    promises |= {"signatures": signatures(release), "flags": flags(), "pages": pages}
    (folder / "promises.json").write_text(json.dumps(promises, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
