"""Les réglages de départ des laboratoires : les données sont celles des chapitres."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hyperplan.classifiers import LinearSeparator
from hyperplan.datasets import make_environment

Settings = dict[str, Any]  # ce que reçoit le JavaScript ; C = None y désigne la marge rigide
MAX_EXAMPLES = 150
MAX_COORDINATE = 20


def examples(X: ArrayLike, y: ArrayLike) -> Settings:
    """Des exemples du plan, et un cadre de proportions 10 × 7 qui les contient."""
    points, labels = np.asarray(X, dtype=float), np.asarray(y)
    if labels.ndim != 1 or points.shape != (len(labels), 2) or not 0 < len(labels) <= MAX_EXAMPLES:
        raise ValueError(
            f"Un laboratoire demande de 1 à {MAX_EXAMPLES} exemples à deux attributs, et une "
            f"étiquette par exemple ; reçu : X de forme {points.shape}, y de forme {labels.shape}."
        )
    if not set(labels.tolist()) <= {-1, 1}:
        raise ValueError("Les étiquettes d'un laboratoire valent −1 ou +1.")
    if not np.all(np.abs(points) <= MAX_COORDINATE):
        raise ValueError(
            f"Les attributs doivent être des nombres entre −{MAX_COORDINATE} et {MAX_COORDINATE} : "
            "retirez les valeurs manquantes et standardisez."
        )
    center = (points.min(axis=0) + points.max(axis=0)) / 2
    half = max(0.1, 0.6 * (np.ptp(points, axis=0) / [10, 7]).max()) * np.array([10, 7])
    limits = np.column_stack([center - half, center + half]).ravel()
    return {"X": points.tolist(), "y": labels.astype(int).tolist(), "limits": limits.tolist()}


def _sample(name: str, m: int, seed: int = 0) -> Settings:
    return examples(*make_environment(name).sample(m, random_state=seed))


def _svm(name: str, m: int, seed: int = 0, **changes: Any) -> Settings:
    problem = {"kernel": "linear", "gamma": 1, "C": None, "max_examples": MAX_EXAMPLES}
    view = {"controls": [], "forces": False, "springs": False, "kkt": False, "selected": -1}
    return _sample(name, m, seed) | problem | view | changes


def _kernel() -> Settings:
    X, y = make_environment("moons").sample(2000, random_state=1)
    test = {"X": X.round(3).tolist(), "y": y.tolist()}
    return _svm("moons", 60, kernel="rbf", gamma=8, controls=["kernel", "gamma"], test=test)


def _intruder() -> Settings:
    clean = _svm("separable", 30, controls=["C"], springs=True, selected=30)
    return clean | examples([*clean["X"], [2, -0.5]], [*clean["y"], 1])


def _by_hand() -> Settings:
    X = np.array([[1, 1.5], [1, -1], [2.2, 1.4], [-1, 0], [-2, 1.2], [-1.8, -1.2]])
    problem = {"kernel": "linear", "gamma": 1, "C": None, "a": [0, 0, 0.1, 0, 0, 0.1]}
    return (
        examples(X, [1, 1, 1, -1, -1, -1])
        | problem
        | {"ceiling": 2, "limits": [-2.9, 3.1, -2, 2.2]}
    )


def _smo() -> Settings:
    problem = {"kernel": "rbf", "gamma": 1, "C": 10, "a": [0] * 30}
    return _sample("moons", 30) | problem | {"ceiling": 300}


def _test_sets(risk: float, choose: bool) -> Settings:
    luck = np.random.default_rng(0).random(100).tolist()  # un nombre par ensemble test déjà tiré
    bound = {"n": 100, "delta": 0.05, "N": 1, "union": False}
    return bound | {"risk": risk, "choose": choose, "luck": luck}


def _ten_voters() -> Settings:
    D, angles = make_environment("mushrooms"), np.radians(9 + 18 * np.arange(10))
    X, y = D.sample(400, random_state=0)
    W = np.column_stack([np.cos(angles), np.sin(angles)])
    b = -W @ [8, 8]
    risks = [D.risk(LinearSeparator(*line)) for line in zip(W, b, strict=True)]
    data = {"X": X.tolist(), "y": y.tolist(), "W": W.tolist(), "b": b.tolist(), "risks": risks}
    return data | {"m": 30, "delta": 0.05, "limits": [0, 17, 1.5, 15]}


def _threshold(m: int = 0) -> Settings:
    rng, bells = np.random.default_rng(0), {"edible": [10, 2], "toxic": [6, 1]}
    y, z = np.where(rng.random(m) < 0.5, 1, -1), rng.standard_normal(m)
    sample = {"x": np.where(y > 0, 10 + 2 * z, 6 + z).tolist(), "y": y.tolist()}
    return bells | ({"threshold": 8, "sample": sample} if m else {"threshold": 9})


def _notes() -> Settings:
    priors = {"uniforme": [0.2] * 5, "inégal": [0.4, 0.3, 0.2, 0.05, 0.05]}
    return {"psi": [0, 1, 2, 3, 2], "priors": priors}


def _gaussian() -> Settings:
    noise = np.random.default_rng(0).normal(size=(30, 2)).tolist()
    return _sample("gaussians", 100) | {"w": [-1, 5], "noise": noise, "mean": [1, 1], "delta": 0.05}


_EVERY = ["kernel", "C", "gamma"]
PRESETS: dict[str, dict[str, Callable[[], Settings]]] = {
    "svm": {
        "accueil": partial(_svm, "moons", 40, kernel="rbf", C=10, controls=_EVERY),
        "marge": partial(_svm, "separable", 20),
        "noyau": _kernel,
        "clous": partial(_svm, "separable", 20, forces=True, kkt=True, selected=18),
        "intrus": _intruder,
        "prix": partial(_svm, "gaussians", 80, 1, C=0.05, controls=_EVERY, springs=True, kkt=True),
    },
    "dual": {"main": _by_hand, "smo": _smo},
    "borne-test": {
        "couverture": partial(_test_sets, 0.13, choose=False),
        "meilleur": partial(_test_sets, 0.5, choose=True),
    },
    "seuil": {"cueillette": partial(_threshold, 15), "bayes": _threshold},
    "relevement": {"anneaux": lambda: _sample("rings", 100) | {"height": 2.1}},
    "produit": {"opposes": lambda: _sample("rings", 100) | {"pair": [[-2, 0], [2, 0]]}},
    "primal": {"region": lambda: _sample("separable", 20) | {"w": [0.8, 1.25]}},
    "pac-bayes": {"dix-votants": _ten_voters},
    "mesure": {"notes": _notes},
    "gaussienne": {"descente": _gaussian},
}
