"""Les deux estimateurs : ``SVM`` classe, ``SVR`` prédit un nombre."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from hyperplan._common import Array, check_choice, check_positive
from hyperplan.classifiers.base import encode_labels, estimator
from hyperplan.kernels import Examples, KernelSpec
from hyperplan.svm import platt
from hyperplan.svm.base import SupportVectorMachine
from hyperplan.svm.gram import Gram
from hyperplan.svm.kkt import MARGIN_REGIMES, TUBE_REGIMES, KKTReport
from hyperplan.svm.one_vs_one import SCORES_AT_ONCE, Duels, Tournament, class_scores, votes
from hyperplan.svm.problem import Problem, Solution
from hyperplan.svm.regression import solve_tube
from hyperplan.svm.solvers import DUAL_SOLVERS, SOLVERS, check_reach, solve
from hyperplan.svm.weights import check_two_classes, class_weights, prices, sample_weights


@estimator
class SVM(ClassifierMixin, SupportVectorMachine):
    r"""Machine à vecteurs de support, à marge rigide ou souple.

    .. math:: \min_{w, b, \xi} \tfrac12 \|w\|^2 + \sum_i C_i \xi_i \quad \text{avec} \quad
        y_i (w \cdot \varphi(x_i) + b) \ge 1 - \xi_i, \quad \xi_i \ge 0

    Sans poids, tous les :math:`C_i` valent C. Avec k > 2 classes, chaque paire de classes a sa
    SVM, et ces duels votent ; les formes, les signes et les ex æquo sont ceux de ``SVC``.

    Parameters
    ----------
    C : float
        Le prix d'une unité de ressort. ``float("inf")`` donne la marge rigide, et une erreur si
        les données ne sont pas séparables.
    kernel : str ou fonction
        ``"linear"``, ``"poly"``, ``"rbf"``, ``"sigmoid"``, ``"precomputed"``, ou une fonction
        ``k(A, B)`` qui renvoie une matrice ; X peut alors être une suite d'objets quelconques.
    gamma, degree, coef0
        Les paramètres du noyau ; ``gamma="scale"`` vaut 1/(d Var X).
    solver : str
        ``"smo"``, le plus rapide ; ``"dual_qp"``, par cvxopt ; et, pour le seul noyau linéaire,
        ``"primal_qp"``, par cvxopt, ou ``"subgradient"``, sur la perte charnière. Avec ce noyau
        et sans ``max_iter``, un solveur du dual que l'arrondi arrête passe la main au primal.
    tol : float
        L'écart toléré aux conditions KKT. Les programmes quadratiques vont toujours aussi loin
        que l'arrondi le permet ; ``tol`` décide seulement s'ils avertissent.
    max_iter : int ou None
        Le plafond d'itérations ; ``None`` le laisse au solveur, qui s'arrête toujours.
    verbose : bool
        Affiche la progression du solveur.
    class_weight : dict, "balanced" ou None
        Multiplie C dans chaque classe ; ``"balanced"`` donne à toutes le même poids total,
        ``sample_weight`` compris.
    probability : bool
        Prépare ``predict_proba``, au prix de cinq entraînements de plus.
    random_state : int ou None
        La graine qui forme les cinq plis.
    decision_function_shape : str
        Avec k > 2 classes, ``"ovr"`` donne un score par classe, et ``"ovo"`` un par duel.

    Attributes
    ----------
    alpha_, slack_ : tableaux (m,), ou (k − 1, m)
        Le multiplicateur :math:`a_i` et le ressort :math:`\xi_i` de chaque exemple, face à
        chacune des autres classes.
    support_, support_vectors_, n_support_
        Les exemples tels que :math:`a_i > 0`, classe par classe : indices, lignes de X et
        effectifs.
    dual_coef_ : tableau (k − 1, nombre de vecteurs de support)
        Leurs :math:`a_i y_i`.
    intercept_ : tableau (nombre de duels,)
        Le biais b.
    margin_ : float, ou un par duel
        :math:`1/\|w\|`, la demi-largeur de la bande.
    duality_gap_ : float
        L'objectif du primal moins celui du dual, sommé sur les duels.
    n_iter_ : int, ou un par duel
        Le nombre d'itérations du solveur.
    solver_ : str
        Le solveur qui a donné la réponse : ``"primal_qp"`` s'il a pris le relais, fût-ce pour un
        seul duel.
    class_weight_ : tableau (k,)
        Le poids de chaque classe.
    probA_, probB_ : tableaux (nombre de duels,)
        Avec ``probability=True`` : la classe positive d'un duel de score f a la probabilité
        1/(1 + exp(A f + B)).

    Examples
    --------
    >>> svm = SVM(C=float("inf"), kernel="linear").fit([[0], [2], [5]], ["non", "oui", "oui"])
    >>> svm.coef_.round(3), svm.intercept_.round(3), svm.alpha_.round(3)
    (array([[1.]]), array([-1.]), array([0.5, 0.5, 0. ]))
    >>> svm.predict([[0.9], [1.1]]).tolist()
    ['non', 'oui']
    >>> SVM().fit([[0], [2], [5]], ["a", "b", "c"]).predict([[1.9], [6]]).tolist()
    ['b', 'c']
    """

    C: float = 1.0
    kernel: KernelSpec = "rbf"
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 0.0
    solver: str = "smo"
    tol: float = 1e-3
    max_iter: int | None = None
    verbose: bool = False
    class_weight: dict[Any, float] | str | None = None
    probability: bool = False
    random_state: Any = None
    decision_function_shape: str = "ovr"

    def fit(self, X: Examples, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Apprend sur ``X``, dense ou creuse ; un exemple de poids 2 compte comme deux."""
        price = check_positive("C", self.C, infinite=True)
        settings = self._settings("solver", SOLVERS)
        check_choice("probability", self.probability, (False, True))
        check_choice("decision_function_shape", self.decision_function_shape, ("ovr", "ovo"))
        points, targets = self._check_examples(X, y)
        classes, labels = encode_labels(targets)
        m, k = len(labels), len(classes)
        weights, by_class, C = np.ones(m), np.ones(k), np.full(m, price)
        if sample_weight is not None or self.class_weight is not None:  # chapitre 20
            weights = sample_weights(sample_weight, m)
            check_two_classes(classes, labels, weights)
            by_class = class_weights(self.class_weight, classes, labels, weights)
            C = prices(price, weights * by_class[labels])
        kernel = self._make_kernel(points, weights)
        if self.solver != "smo":
            check_reach(self.solver, kernel, points, np.sort(np.bincount(labels, C > 0))[-2:].sum())
        K = Gram.of(kernel, points)

        solution: Solution | Tournament
        if k == 2:
            signs = 2.0 * labels - 1
            solution = solve(Problem(K, signs, C, target=signs), settings)
        else:  # chapitre 20 : un problème comme celui-là par paire de classes
            duels = Duels(labels, k)
            solution, signs = duels.solve(K, C, settings), duels.y
        self.probA_ = self.probB_ = np.empty(0)
        if self.probability:  # chapitre 21
            duels, rng = Duels(labels, k), check_random_state(self.random_state)
            f = platt.held_out_scores(duels, K, C, settings, rng)
            self.probA_, self.probB_ = platt.fit_sigmoids(duels, f, weights)

        c, order = np.atleast_2d(signs * solution.a + 0.0), np.argsort(labels, kind="stable")
        support = order[c[:, order].any(axis=0)]
        self.classes_, self.class_weight_, self._labels = classes, by_class, labels
        self.n_support_ = np.bincount(labels[support], minlength=k).astype(np.int32)
        self._by_duel = duels.coefficients(solution.a)[support] if k > 2 else None
        self.alpha_, self.slack_ = solution.a, np.maximum(0, solution.g)
        self._signs, self._margins = signs, 1 - solution.g
        with np.errstate(divide="ignore"):
            margin = 1 / np.sqrt(solution.squared_norm)
        self.margin_: Any = margin if k > 2 else float(margin)
        self._keep(kernel, points, c, support, solution, C)
        return self

    def decision_function(self, X: Examples) -> Array:
        """Renvoie le score f(x) de chaque exemple ; avec k > 2, un par classe ou par duel."""
        ovo = self.decision_function_shape == "ovo"
        return self._from_scores(X, lambda f, k: f if k == 2 or ovo else class_scores(f, k))

    def predict(self, X: Examples) -> NDArray[Any]:
        """Renvoie la classe qui gagne le plus de duels ; entre ex æquo, la première."""
        winners = self._from_scores(X, lambda f, k: f > 0 if k == 2 else votes(f, k).argmax(axis=1))
        return self.classes_[winners.astype(int)]

    def _has_probabilities(self) -> bool:
        if not self.probability:
            raise AttributeError("predict_proba n'existe qu'avec probability=True.")
        return True

    @available_if(_has_probabilities)
    def predict_proba(self, X: Examples) -> Array:
        """Renvoie une probabilité par classe. La plus grande peut contredire ``predict``."""
        check_is_fitted(self)
        if len(getattr(self, "probA_", ())) == 0:
            raise ValueError("Ce modèle a été entraîné sans probability=True : rappelez fit.")

        def probabilities(f: Array, k: int) -> Array:
            p = platt.sigmoid(f, self.probA_, self.probB_)
            return np.column_stack([1 - p, p]) if k == 2 else platt.couple(p, k)

        return self._from_scores(X, probabilities)

    @available_if(_has_probabilities)
    def predict_log_proba(self, X: Examples) -> Array:
        """Renvoie le logarithme de ``predict_proba``."""
        return np.log(self.predict_proba(X))

    def _from_scores(self, X: Examples, read: Callable[[Array, int], NDArray[Any]]) -> NDArray[Any]:
        points, k = self._check_points(X), len(self.classes_)
        batches = gen_batches(max(1, points.shape[0]), max(1, SCORES_AT_ONCE // k**2))
        return np.concatenate([read(self._scores(points[rows]), k) for rows in batches])

    def kkt_report(self) -> KKTReport:
        """Vérifie les conditions KKT et situe chaque exemple d'entraînement face à la marge."""
        check_is_fitted(self)
        tables, rivals = [self.alpha_, self._margins, self.slack_, self._signs], {}
        if len(self.classes_) > 2:  # pour chaque exemple, son duel le plus serré
            line = self._margins.argmin(axis=0)
            tables = [table[line, np.arange(len(line))] for table in tables]
            rivals = {"rivale": self.classes_[line + (line >= self._labels)]}
        a, margins, slack, y = tables
        wrong = (y * margins > 0) != (y > 0)
        regimes = np.select([wrong, margins < 1 - self.tol, margins <= 1 + self.tol], [3, 2, 1])
        columns = {"a": a, "y f(x)": margins, "ξ": slack} | rivals
        return self._report(columns, regimes, MARGIN_REGIMES)


@estimator
class SVR(RegressorMixin, SupportVectorMachine):
    r"""Régression à vecteurs de support : une erreur de moins de ε ne coûte rien.

    .. math:: \min_{w, b} \tfrac12 \|w\|^2
        + C \sum_i \max(0, |y_i - w \cdot \varphi(x_i) - b| - \varepsilon)

    Parameters
    ----------
    C : float
        Le prix, fini, d'une unité d'erreur hors du tube.
    epsilon : float
        La demi-largeur du tube, dans l'unité de y.
    solver : str
        ``"smo"`` ou ``"dual_qp"``.
    tol : float
        L'écart toléré aux conditions KKT, dans l'unité de y ; ou en proportion de l'étendue de y,
        si elle est inférieure à 1.
    kernel, gamma, degree, coef0, max_iter, verbose
        Comme pour ``SVM``.

    Attributes
    ----------
    alpha_ : tableau (2, m)
        Les multiplicateurs :math:`a_i` du bord supérieur du tube, puis les :math:`a_i'` du bord
        inférieur.
    slack_ : tableau (m,)
        La distance verticale de chaque exemple au tube.
    dual_coef_ : tableau (1, nombre de vecteurs de support)
        Les :math:`a_i - a_i'` non nuls.
    support_, support_vectors_, intercept_, duality_gap_, n_iter_, solver_
        Comme pour ``SVM``.

    Examples
    --------
    >>> svr = SVR(C=100, epsilon=0.5, kernel="linear").fit([[0], [1], [2]], [0, 1, 2])
    >>> svr.predict([[0], [2]]).round(3), svr.support_.tolist()
    (array([0.5, 1.5]), [0, 2])
    """

    C: float = 1.0
    epsilon: float = 0.1
    kernel: KernelSpec = "rbf"
    gamma: float | str = "scale"
    degree: int = 3
    coef0: float = 0.0
    solver: str = "smo"
    tol: float = 1e-3
    max_iter: int | None = None
    verbose: bool = False

    def fit(self, X: Examples, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Apprend sur ``X``, dense ou creuse ; un exemple de poids 2 compte comme deux."""
        price = check_positive("C", self.C)
        epsilon = check_positive("epsilon", self.epsilon, zero=True)
        settings = self._settings("solver, en régression,", DUAL_SOLVERS)
        points, targets = self._check_examples(X, y)
        targets = np.asarray(pd.to_numeric(targets, errors="coerce"), dtype=float)
        if not np.isfinite(targets).all():
            raise ValueError("y doit contenir des nombres, sans trou ; pour classer, prenez SVM.")
        weights = sample_weights(sample_weight, len(targets))
        C, kernel = prices(price, weights), self._make_kernel(points, weights)
        check_reach(self.solver, kernel, points, 2 * int((C > 0).sum()))

        unit = min(1.0, np.ptp(targets[C > 0])) or 1.0
        settings = settings._replace(tol=settings.tol * unit)
        solution = solve_tube(Gram.of(kernel, points), targets, C, epsilon, settings)

        c = np.subtract(*solution.a.reshape(2, -1))
        above, below = solution.g.reshape(2, -1)  # de combien y_i dépasse chaque bord du tube
        self.alpha_ = np.maximum(0, [c, -c])
        self.slack_ = np.maximum(0, np.maximum(above, below))
        self._errors, self._excess = (above - below) / 2, np.maximum(above, below) / unit
        self._keep(kernel, points, c[None], np.flatnonzero(c), solution, C, unit)
        return self

    def predict(self, X: Examples) -> Array:
        """Renvoie f(x) pour chaque exemple."""
        return self._scores(self._check_points(X))

    def kkt_report(self) -> KKTReport:
        """Vérifie les conditions KKT et situe chaque exemple d'entraînement face au tube."""
        check_is_fitted(self)
        regimes = np.select([self._excess > self.tol, self._excess >= -self.tol], [2, 1])
        weights = self.alpha_[0] - self.alpha_[1]
        columns = {"a − a′": weights, "y − f(x)": self._errors, "ξ": self.slack_}
        return self._report(columns, regimes, TUBE_REGIMES)
