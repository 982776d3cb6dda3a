"""Ce que ``SVM`` et ``SVR`` partagent : lire les réglages, retenir la solution, prédire."""

import warnings
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from hyperplan._common import Array, Indices, check_choice, check_count, check_positive
from hyperplan.classifiers.base import KernelLearner
from hyperplan.kernels import Examples, Kernel
from hyperplan.svm.kkt import KKTReport, kkt_residuals
from hyperplan.svm.one_vs_one import Tournament
from hyperplan.svm.problem import Settings, Solution
from hyperplan.svm.solvers import DUAL_SOLVERS

DRIFT = 1e-3  # l'écart toléré entre les scores de w et ceux de Σ a_i y_i x_i, même si tol est fin


class SupportVectorMachine(KernelLearner):
    """Un score f(x) = Σ_i c_i k(x_i, x) + b, appris par l'un des solveurs ; ou un par duel."""

    solver: str
    tol: float
    max_iter: int | None
    verbose: bool
    _prices: Array | None = None  # les C_i, s'ils diffèrent
    _by_duel: Any = None  # avec plusieurs classes, les c_i, une colonne par duel

    @property
    def coef_(self) -> Array:
        """Une copie de w, de forme (1, d) ou (duels, d) ; n'existe qu'avec le noyau linéaire."""
        check_is_fitted(self)
        if not self._kernel.is_linear:
            raise AttributeError("coef_ n'existe qu'avec kernel='linear' ; voyez dual_coef_.")
        if self._w is None:  # plusieurs classes et X creuse : le résultat est creux lui aussi
            return self._by_duel.T @ self.support_vectors_
        return np.array(self._w, ndmin=2)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def _settings(self, name: str, solvers: Collection[str]) -> Settings:
        check_choice(name, self.solver, solvers)
        max_iter = None if self.max_iter in (None, -1) else check_count("max_iter", self.max_iter)
        return Settings(self.solver, check_positive("tol", self.tol), max_iter, bool(self.verbose))

    def _keep(
        self,
        kernel: Kernel,
        X: Examples,
        c: Array,
        support: Indices,
        solution: Solution | Tournament,
        C: Array,
        unit: float = 1.0,
    ) -> None:
        """Retient ce qui sert à prédire et à contrôler ; ``c`` a une colonne par exemple."""
        stationarity = float(np.max(solution.stationarity))
        if not np.all(solution.converged):
            warnings.warn(
                f"Le solveur « {solution.solver} » s'est arrêté après {np.max(solution.n_iter)} "
                "itérations sans converger. Mettez les attributs à l'échelle (StandardScaler), "
                "diminuez C, ou augmentez max_iter ou tol ; kkt_report() mesure l'écart à "
                "l'optimum.",
                ConvergenceWarning,
                stacklevel=3,
            )
        elif stationarity > max(self.tol, DRIFT):
            warnings.warn(
                "coef_ est à l'optimum, mais alpha_ et dual_coef_ ne le redonnent qu'à peu près : "
                "la marge est infime face à l'étendue des données. Mettez les attributs à "
                "l'échelle (StandardScaler) ; kkt_report() mesure l'écart de stationnarité.",
                ConvergenceWarning,
                stacklevel=3,
            )
        a, g = solution.a.reshape(-1, len(C)), solution.g.reshape(-1, len(C))
        self._kkt = kkt_residuals(a, g / unit, C, stationarity)
        self._objectives = float(np.sum(solution.primal)), float(np.sum(solution.dual))
        self._prices = C if (C[0] != C).any() else None
        self.duality_gap_ = self._objectives[0] - self._objectives[1]
        self.intercept_ = np.array(solution.b, ndmin=1)
        self.n_iter_, self.solver_ = solution.n_iter, solution.solver
        self._kernel, self._w = kernel, solution.w
        if self._w is None and self.kernel == "linear" and len(c) == 1:  # X est creuse
            self._w = X.T @ c[0]
        self.support_ = support.astype(np.int32)
        self.support_vectors_ = np.empty((0, 0)) if kernel.is_precomputed else X[support]
        self.dual_coef_ = c[:, support]

    def _scores(self, points: Examples) -> Array:
        if self._w is not None:
            return points @ self._w.T + self.intercept_
        if self._kernel.is_precomputed:
            points = points[:, self.support_]
        c = self.dual_coef_[0] if self._by_duel is None else self._by_duel
        return self._kernel.expand(points, self.support_vectors_, c) + self.intercept_

    def _report(self, columns: dict[str, Any], regimes: Any, names: tuple[str, ...]) -> KKTReport:
        prices = {} if self._prices is None else {"C": self._prices}
        examples = pd.DataFrame(columns | prices | {"régime": np.array(names)[regimes]})
        counts = {name: int((regimes == k).sum()) for k, name in enumerate(names)}
        return KKTReport(dict(self._kkt), self.tol, *self._objectives, examples, counts)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse &= self.solver in tuple(DUAL_SOLVERS)
        return tags
