"""``SVMCV`` choisit C et γ par validation croisée (chapitres 12 et 15) ; ``folds.py`` calcule."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, check_cv
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from hyperplan._common import Array, Indices, as_grid, check_positive
from hyperplan.classifiers.base import KernelLearner, encode_labels, estimator
from hyperplan.kernels import WITH_GAMMA, Examples, KernelSpec
from hyperplan.svm.estimators import SVM
from hyperplan.svm.folds import Fold, held_out_answers
from hyperplan.svm.gram import Gram
from hyperplan.svm.one_vs_one import Duels
from hyperplan.svm.weights import class_weights, sample_weights


@estimator
class SVMCV(ClassifierMixin, KernelLearner):
    """Une ``SVM`` dont C et γ sont choisis par validation croisée.

    Les notes sont celles de ``GridSearchCV(SVM())``, à la tolérance du solveur près. Mais le noyau
    n'est calculé qu'une fois par γ, s'il tient dans 2 Go, et chaque C part de la solution du
    précédent. À égalité, le premier C l'emporte, puis le premier γ.

    Parameters
    ----------
    Cs : liste de nombres finis
        Les valeurs de C.
    gammas : liste de nombres, ou None
        Les valeurs de γ ; par défaut, le quart de 1/(d Var X), ce nombre et son quadruple.
    cv : int, générateur de plis ou liste de couples (entraînement, validation)
        Un entier donne autant de plis stratifiés, sans mélanger les exemples.
    scoring : str, fonction ou None
        Une note de scikit-learn qui se passe de probabilités, telle ``"balanced_accuracy"`` ou
        le résultat de ``make_scorer`` ; par défaut, le taux de bonnes réponses. Une simple fonction
        ``scoring(modèle, X, y)`` reçoit chaque SVM, et l'on ne gagne alors plus de temps.
    kernel, degree, coef0, tol, class_weight, verbose
        Comme pour ``SVM``.

    Attributes
    ----------
    C_, gamma_ : float
        Le meilleur couple ; ``gamma_`` vaut None si le noyau n'a pas de γ.
    Cs_, gammas_, cv_scores_ : tableaux
        La grille, et les notes : ``cv_scores_[i, j, k]`` pour le C i, le γ j et le pli k.
    best_score_ : float
        La note moyenne du meilleur couple. Elle est optimiste, puisqu'elle l'a fait choisir.
    best_estimator_ : SVM
        La SVM qui prédit, entraînée avec ce couple sur tous les exemples.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [3], [4], [5]] * 2, ["a", "a", "b", "b", "a", "a"] * 2
    >>> search = SVMCV(Cs=[0.1, 10], gammas=[0.001, 1], cv=2).fit(X, y)
    >>> search.C_, search.gamma_, search.cv_scores_.shape, search.predict([[2.5]]).tolist()
    (10.0, 1.0, (2, 2, 2), ['b'])
    """

    Cs: ArrayLike = (0.01, 0.1, 1, 10, 100, 1000)
    gammas: ArrayLike | None = None
    cv: Any = 5
    scoring: Any = None
    kernel: KernelSpec = "rbf"
    degree: int = 3
    coef0: float = 0.0
    tol: float = 1e-3
    class_weight: dict[Any, float] | str | None = None
    verbose: bool = False

    def fit(
        self, X: Examples, y: ArrayLike, sample_weight: ArrayLike | None = None, groups: Any = None
    ) -> Self:
        """Note chaque couple. Les poids comptent aussi dans les notes ; ``groups`` va à ``cv``."""
        Cs = [check_positive("Chaque C", C) for C in as_grid("Cs", self.Cs)]
        shared = ("kernel", "degree", "coef0", "tol", "class_weight")
        svm = SVM(**{name: getattr(self, name) for name in shared})
        points, targets = self._check_examples(X, y)
        self.classes_, labels = encode_labels(targets)
        weights = None if sample_weight is None else sample_weights(sample_weight, len(labels))
        if self.kernel not in WITH_GAMMA:
            gammas = [1.0]
        elif self.gammas is None:
            gammas = [svm._make_kernel(points, weights).gamma * factor for factor in (1 / 4, 1, 4)]
        else:
            gammas = [check_positive("Chaque γ", gamma) for gamma in as_grid("gammas", self.gammas)]
        splits = list(check_cv(self.cv, targets, classifier=True).split(points, targets, groups))
        if not splits:
            raise ValueError("cv ne donne aucun pli ; un générateur ne sert qu'une fois.")
        if not (callable(self.scoring) or isinstance(self.scoring, str | None)):
            raise ValueError(f"scoring doit être une seule note ; valeur reçue : {self.scoring!r}.")

        self.Cs_, self.gammas_ = np.array(Cs), np.array(gammas)
        if callable(self.scoring) and not hasattr(self.scoring, "get_metadata_routing"):
            search = GridSearchCV(svm, {"C": Cs, "gamma": gammas}, scoring=self.scoring, cv=splits)
            search.set_params(refit=False, error_score="raise").fit(X, y, sample_weight=weights)
            notes = [search.cv_results_[f"split{k}_test_score"] for k in range(len(splits))]
            self.cv_scores_ = np.transpose(notes).reshape(len(Cs), len(gammas), -1)
        else:
            self.cv_scores_ = self._search(svm, points, labels, weights, splits)
        means = self.cv_scores_.mean(axis=2)
        if np.isnan(means).all():
            raise ValueError(
                "Aucun couple n'a de note sur tous les plis : une classe manque sans doute à l'un "
                "d'eux. Diminuez cv, ou changez de scoring."
            )
        i, j = np.unravel_index(np.nanargmax(means.round(12)), means.shape)
        self.C_, self.gamma_ = Cs[i], gammas[j] if self.kernel in WITH_GAMMA else None
        self.best_score_ = float(means[i, j])
        self.best_estimator_ = svm.set_params(C=Cs[i], gamma=gammas[j]).fit(X, y, weights)
        return self

    def _search(
        self, svm: SVM, X: Examples, labels: Indices, weights: Array | None, splits: list[Any]
    ) -> Array:
        tol, m, scorer = check_positive("tol", self.tol), len(labels), get_scorer(self.scoring)
        folds, ranks = [], np.arange(m)
        for train, test in splits:
            own: Any = np.bincount(ranks[train], minlength=m) * sample_weights(weights, m)
            by_class = class_weights(self.class_weight, self.classes_, labels, own)
            folds.append(Fold(own * by_class[labels], ranks[test]))
        duels, order = Duels(labels, len(self.classes_)), np.argsort(self.Cs_)
        notes = np.empty((len(order), len(self.gammas_), len(folds)))
        for j, gamma in enumerate(tqdm(self.gammas_, "Noyaux", disable=not self.verbose)):
            K = Gram.of(svm.set_params(gamma=gamma)._make_kernel(X), X)
            answers = held_out_answers(duels, K, folds, self.Cs_[order], tol)
            for k, (winners, scores) in enumerate(answers):
                test = folds[k].test
                truth, own = labels[test], None if weights is None else weights[test]
                if scorer is None:
                    notes[order, j, k] = np.average(winners == truth, axis=1, weights=own)
                    continue
                for i, *each in zip(order, self.classes_[winners], scores, strict=True):
                    model = _Answers(self.classes_, *each)
                    notes[i, j, k] = scorer(model, None, self.classes_[truth], sample_weight=own)
        return notes

    def decision_function(self, X: Examples) -> Array:
        """Renvoie les scores de ``best_estimator_``."""
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_.decision_function(X)

    def predict(self, X: Examples) -> NDArray[Any]:
        """Renvoie les classes que prédit ``best_estimator_``."""
        check_is_fitted(self, "best_estimator_")
        return self.best_estimator_.predict(X)


@dataclass
class _Answers(ClassifierMixin, BaseEstimator):
    """Tient lieu d'une SVM devant une note de scikit-learn : ses réponses sont déjà calculées."""

    classes_: NDArray[Any]
    predictions: NDArray[Any]
    scores: Array

    def predict(self, X: None) -> NDArray[Any]:
        return self.predictions

    def decision_function(self, X: None) -> Array:
        return self.scores

    def predict_proba(self, X: None) -> Array:
        raise ValueError(
            "Cette note demande des probabilités : changez de scoring, ou prenez "
            "GridSearchCV(SVM(probability=True), …)."
        )
