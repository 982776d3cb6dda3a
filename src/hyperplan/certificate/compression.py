"""Les deux compressions stables du chapitre 23 : les vecteurs de support, et Pick-to-Learn.

Chacune désigne les exemples qui suffisent à reconstruire le classificateur, ses erreurs comprises ;
``bounds.compression_bound`` fait de leur nombre une garantie.

References
----------
Paccagnan, Campi et Garatti, *The Pick-to-Learn Algorithm*, NeurIPS 2023.
"""

from itertools import combinations
from typing import Any
from warnings import catch_warnings

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import get_tags, indexable

from hyperplan._common import Array, Indices
from hyperplan.certificate.sample import take
from hyperplan.kernels import WITH_GAMMA, Kernel
from hyperplan.svm import SVM

START_SHARE = 0.4  # la part des exemples qui entraîne le premier modèle de Pick-to-Learn
ONE_MORE_EVERY = 20  # un choix de plus par tour, tous les 20 exemples déjà choisis
SOLVER_TOL = 1e-7  # le théorème porte sur la solution exacte : le solveur s'en approche d'autant,
DOUBT = 1e-4  # et tout exemple à moins de cette distance de la bande est compté


def touches_band(scores: Array, y: Array) -> NDArray[np.bool_]:
    """Désigne les exemples tels que y f(x) ≤ 1 pour l'un au moins des biais optimaux.

    Sans vecteur de support libre, ces biais forment un intervalle, dont les extrémités peuvent
    tenir à des exemples de multiplicateur nul : il faut les compter aussi.
    """
    kinks = y - scores  # déplacer b d'autant met l'exemple sur la marge
    positives = int(np.sum(y > 0))  # la pente de Σ ξ_i vaut −positives, puis gagne 1 par coude
    low, high = np.sort(kinks)[positives - 1 : positives + 1]
    return np.where(y > 0, kinks >= low - DOUBT, kinks <= high + DOUBT)


def support_set(svm: SVM, X: Any, y: ArrayLike) -> Indices:
    """Entraîne ``svm`` avec précision, et renvoie les positions des exemples qui la déterminent.

    Sa borne est ``compression_bound(k, m)``, pourvu que C, le noyau et l'échelle des attributs
    aient été fixés sans regarder ces exemples. À plus de deux classes, on garde ce que garde un
    duel au moins : un exemple laissé gagne tous les siens, et le retirer n'en change aucun.

    Examples
    --------
    >>> support_set(SVM(C=10, kernel="linear"), [[0], [2], [5]], [-1, 1, 1]).tolist()
    [0, 1]
    """
    if not counts_support(svm):
        raise ValueError(
            "Compter les vecteurs de support demande une SVM de hyperplan, de noyau "
            "linéaire, gaussien ou polynomial (coef0 ≥ 0), sans class_weight ni sous-gradient : "
            "pour un autre classificateur, employez pick_to_learn."
        )
    if svm.kernel in WITH_GAMMA and svm.gamma == "scale":
        raise ValueError(
            "gamma='scale' dépend de tous les exemples, et pas seulement des vecteurs de support : "
            "donnez à gamma une valeur fixée d'avance."
        )
    try:
        with catch_warnings(action="error", category=ConvergenceWarning):
            svm.set_params(tol=min(svm.tol, SOLVER_TOL)).fit(X, y)
    except ConvergenceWarning as warning:
        raise ValueError(
            "La borne de compression porte sur la solution exacte de la SVM, que le solveur n'a "
            "pas atteinte : mettez les attributs à l'échelle, diminuez C, retirez max_iter, ou "
            'employez method="holdout".'
        ) from warning
    X, labels = indexable(X, np.asarray(y))
    if len(svm.classes_) > 2:
        duels = [np.flatnonzero(np.isin(labels, pair)) for pair in combinations(svm.classes_, 2)]
        kept = [rows[support_set(clone(svm), take(X, rows), labels[rows])] for rows in duels]
        return np.unique(np.concatenate(kept))
    signs = np.where(labels == svm.classes_[1], 1.0, -1.0)
    return np.flatnonzero(touches_band(svm.decision_function(X), signs))


def counts_support(learner: Any) -> bool:
    """Dit si ``learner`` résout exactement le problème convexe du chapitre 12."""
    if type(learner) is not SVM:
        return False
    kernel = Kernel(learner.kernel, coef0=learner.coef0)
    valid = kernel.has_formula and kernel.is_valid(None)  # par théorème, et non sur un échantillon
    return valid and learner.class_weight is None and learner.solver != "subgradient"


def pick_to_learn(
    model: Any, X: Any, y: ArrayLike, start: Indices, pool: Indices
) -> tuple[Any, Indices]:
    """Entraîne ``model`` sur ``start``, puis y ajoute ses pires erreurs sur ``pool``, tour à tour.

    Renvoie le dernier modèle, qui ne se trompe sur aucun des exemples laissés dans ``pool``, et les
    k exemples choisis. Sa borne est ``compression_bound(k, len(pool))``, pourvu que ``start`` et
    ``pool`` aient été tirés au hasard, et que les graines de ``model`` soient fixées.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = [[0], [9], [1], [2], [3], [8]], [0, 1, 0, 1, 1, 1]
    >>> pick_to_learn(KNeighborsClassifier(1), X, y, np.arange(2), np.arange(2, 6))[1].tolist()
    [3]
    """
    if get_tags(model).input_tags.pairwise:
        raise ValueError(
            "La borne de compression demande un noyau calculable en tout point, et non une matrice "
            'précalculée : donnez la fonction noyau, ou employez method="holdout".'
        )
    X, labels = indexable(X, np.asarray(y))
    if len(set(labels[start].tolist())) < 2 or len(pool) == 0:
        raise ValueError(
            "Pick-to-Learn a besoin de deux classes pour entraîner son premier modèle, puis "
            "d'exemples pour le corriger : il en faut davantage, surtout des classes rares."
        )
    picked = pool[:0]
    while True:
        rows = np.concatenate([start, picked])
        h = clone(model).fit(take(X, rows), labels[rows])
        wrong = pool[np.ravel(h.predict(take(X, pool))) != labels[pool]]
        wrong = wrong[~np.isin(wrong, picked)]
        if len(wrong) == 0:
            return h, picked
        worst = np.argsort(-_assurance(h, take(X, wrong)), kind="stable")
        # La taille du lot ne dépend que des choix passés : la compression reste stable.
        picked = np.append(picked, wrong[worst[: 1 + len(picked) // ONE_MORE_EVERY]])


def _assurance(h: Any, X: Any) -> Array:
    """Mesure à quel point ``h`` est sûr de chaque réponse ; à défaut, toutes se valent."""
    for method in ("decision_function", "predict_proba"):
        if hasattr(h, method):
            # En simple précision : les derniers chiffres d'un score varient avec les lignes qui
            # l'accompagnent, et départageraient deux doublons d'après les exemples laissés.
            scores = np.asarray(getattr(h, method)(X), dtype=np.float32).astype(float)
            return np.abs(scores) if scores.ndim == 1 else scores.max(axis=1)
    return np.zeros(len(h.predict(X)))
