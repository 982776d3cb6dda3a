"""Ce que tous les estimateurs partagent : valider les exemples, coder les étiquettes."""

import warnings
from dataclasses import dataclass
from typing import Any, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from hyperplan._common import Array, Indices
from hyperplan.kernels import FORMULAS, Examples, Kernel, as_examples, make_kernel

LARGEST_VALUE = 1e150  # au-delà, un carré dépasse la capacité des nombres flottants
T = TypeVar("T")


@dataclass_transform(eq_default=False)
def estimator(cls: type[T]) -> type[T]:
    """Écrit l'``__init__`` qu'attend scikit-learn : il ne fait que ranger les hyperparamètres."""
    return dataclass(eq=False, repr=False)(cls)


class Learner(BaseEstimator):
    """Un estimateur, qui lit un tableau de nombres ou, si son noyau le permet, des objets."""

    def _check_examples(self, X: Any, y: ArrayLike) -> tuple[Examples, NDArray[Any]]:
        """Valide l'ensemble d'entraînement."""
        X = as_examples(X) if sparse.issparse(X) else X
        if isinstance(self, KernelLearner) and callable(self.kernel):
            objects = as_examples(X)
            if objects.ndim != 2 or objects.dtype != float:
                self.__dict__.pop("n_features_in_", None)
                targets = validate_data(self, y=y)
                if len(objects) != len(targets):
                    raise ValueError(f"X compte {len(objects)} exemples, et y {len(targets)}.")
                return objects, targets
        points, targets = validate_data(self, X, y, **self._table_format())
        if (largest := max(points.max(), -points.min())) > LARGEST_VALUE:
            raise ValueError(
                f"X contient des valeurs trop grandes pour le calcul (jusqu'à {largest:.0e}) : "
                "changez d'unité, puis mettez les attributs à l'échelle (StandardScaler)."
            )
        return points, targets

    def _check_points(self, X: Any) -> Examples:
        """Valide les descriptions soumises à un estimateur déjà entraîné."""
        check_is_fitted(self)
        if not hasattr(self, "n_features_in_") and isinstance(self, KernelLearner):
            if isinstance(X, str):
                raise ValueError("X doit être une suite d'exemples : écrivez [texte], même seul.")
            return as_examples(X)
        return validate_data(self, X, reset=False, **self._table_format())

    def _table_format(self) -> dict[str, Any]:
        takes_sparse = isinstance(self, KernelLearner) and self.kernel != "precomputed"
        return {"dtype": np.float64, "order": "C", "accept_sparse": takes_sparse and "csr"}


class KernelLearner(Learner):
    """Ce qu'un estimateur tient de ses arguments ``kernel``, ``gamma``, ``degree`` et ``coef0``."""

    kernel: Any
    gamma: float | str
    degree: int
    coef0: float

    def _make_kernel(self, X: Examples, weights: Array | None = None) -> Kernel:
        """Construit le noyau, et avertit si celui qu'apporte l'utilisateur n'en est pas un."""
        kernel = make_kernel(self.kernel, self.gamma, X, self.degree, self.coef0, weights)
        if self.kernel not in FORMULAS and not kernel.is_valid(X):
            warnings.warn(
                "La matrice de Gram n'est pas symétrique semi-définie positive : ce n'est pas "
                "celle d'un noyau, et le modèle peut n'avoir aucun sens. Contient-elle des "
                "distances D ? Il faut des similarités, par exemple exp(−γD²).",
                stacklevel=3,
            )
        with np.errstate(over="ignore", invalid="ignore"):
            unbounded = self.kernel in ("linear", "poly")
            if unbounded and not np.abs(kernel.diagonal(X)).max() <= LARGEST_VALUE:
                raise ValueError(
                    "Les valeurs du noyau sont trop grandes pour le calcul : mettez les attributs "
                    "à l'échelle (StandardScaler), ou diminuez gamma et degree."
                )
        return kernel

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags


def encode_labels(labels: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """Renvoie les classes, triées, et le rang de chaque étiquette parmi elles."""
    try:
        kind = type_of_target(labels, input_name="y")
        classes, index = np.unique(labels, return_inverse=True)
    except TypeError:  # des étiquettes qui ne se comparent pas
        kind = "unknown"
    if kind == "continuous":
        raise ValueError(
            "y contient des nombres non entiers, qui passent pour des mesures. Si ce sont des "
            "classes, écrivez y.astype(str) ; sinon, prenez SVR ou KernelRidge. "
            "(Unknown label type: continuous.)"
        )
    if kind == "unknown":
        raise ValueError(
            "Les étiquettes de y doivent être toutes des entiers ou toutes du texte, sans valeur "
            "manquante : écrivez y.astype(int) ou y.astype(str). (Unknown label type.)"
        )
    if len(classes) == 1:
        raise ValueError(
            f"y ne contient qu'une seule classe (« {classes[0]} ») : fournissez des exemples "
            "des deux classes. (Only one class is present.)"
        )
    return classes, index


class BinaryClassifier(ClassifierMixin, Learner):
    """Classificateur h = sgn f, avec sgn(0) = −1.

    Une sous-classe écrit ``fit`` et le score f, ``decision_function``. Des deux étiquettes
    triées dans ``classes_``, la première tient le rôle de −1 et la seconde celui de +1.
    """

    classes_: NDArray[Any]

    def decision_function(self, X: ArrayLike) -> Array:
        """Renvoie le score f(x) de chaque ligne de ``X``."""
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Renvoie l'étiquette prédite pour chaque ligne de ``X``."""
        positive = self.decision_function(X) > 0
        return self._labels()[positive.astype(int)]

    def _labels(self) -> NDArray[Any]:
        """Les deux étiquettes ; −1 et +1 pour un classificateur donné tout fait, sans ``fit``."""
        return getattr(self, "classes_", np.array([-1, 1]))

    def _check_sample(self, X: ArrayLike, y: ArrayLike) -> tuple[Examples, Array]:
        """Valide l'ensemble d'entraînement, retient ``classes_`` et code y en ±1."""
        points, labels = self._check_examples(X, y)
        classes, index = encode_labels(labels)
        if len(classes) > 2:
            raise ValueError(
                f"y contient {len(classes)} classes, et {type(self).__name__} en sépare deux : "
                "enveloppez-le dans sklearn.multiclass.OneVsOneClassifier. "
                "(Only binary classification is supported.)"
            )
        self.classes_ = classes
        return points, 2.0 * index - 1.0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
