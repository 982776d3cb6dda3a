"""Les noyaux (chapitre 7) : k(x, x') = φ(x)·φ(x'), calculé sans construire φ."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import issymmetric
from sklearn.utils.extmath import safe_sparse_dot

from hyperplan._common import Array, check_choice, check_count, check_positive
from hyperplan._fast import HAS_NUMBA, choice

Examples = Any  # un exemple par ligne : tableau de nombres, matrice creuse ou tableau d'objets
KernelSpec = str | Callable[[Examples, Examples], Array]
WITH_GAMMA = ("poly", "rbf", "sigmoid")
FORMULAS = ("linear", *WITH_GAMMA)

CANCELLATION = 100  # ‖a‖² + ‖b‖² − 2 a·b peut perdre deux chiffres, pas davantage
SAMPLED = 300  # le nombre d'exemples sur lesquels on éprouve un noyau inconnu


@dataclass(frozen=True)
class Kernel:
    """Un noyau et ses paramètres ; ``Kernel(...)(A, B)`` est la matrice des k(a, b).

    ================= ==========================================================
    ``kind``          k(x, x')
    ================= ==========================================================
    ``"linear"``      x·x'
    ``"poly"``        (γ x·x' + ``coef0``) à la puissance ``degree``
    ``"rbf"``         exp(−γ‖x − x'‖²), le noyau gaussien
    ``"sigmoid"``     tanh(γ x·x' + ``coef0``), qui n'est pas toujours un noyau valide
    ``"precomputed"`` ``A`` contient déjà les valeurs du noyau
    une fonction      ``kind(A, B)`` renvoie la matrice entière
    ================= ==========================================================

    ``A`` et ``B`` sont denses ou creuses ; pour une fonction, ce sont des suites d'objets
    quelconques.

    >>> Kernel("poly", gamma=1, degree=2, coef0=1)([[1, 2]], [[3, 0], [0, 0]])
    array([[16.,  1.]])
    >>> Kernel(lambda A, B: [[len(set(a) & set(b)) for b in B] for a in A])(["marge", "rage"])
    array([[5., 4.],
           [4., 4.]])
    """

    kind: KernelSpec = "rbf"
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0

    def __post_init__(self) -> None:
        if not callable(self.kind):
            check_choice("kernel", self.kind, (*FORMULAS, "precomputed"))
        check_positive("gamma", self.gamma)
        check_count("degree", self.degree)
        if not (isinstance(self.coef0, int | float | np.number) and np.isfinite(self.coef0)):
            raise ValueError(f"coef0 doit être un nombre fini ; valeur reçue : {self.coef0!r}.")

    def __call__(self, A: Examples, B: Examples = None) -> Array:
        """Renvoie la matrice des k(a, b) ; sans ``B``, la matrice de Gram de ``A``."""
        A = as_examples(A)
        B = A if B is None else as_examples(B)
        if callable(self.kind):
            return _call_function(self.kind, A, B)
        if self.kind == "precomputed":
            return A
        if self.kind == "rbf":
            exponents = squared_distances(A, B, self.gamma)
            exponents *= -self.gamma
            return np.exp(exponents, out=exponents)
        return self._of_products(safe_sparse_dot(A, B.T, dense_output=True))

    def _of_products(self, products: Array) -> Array:
        if self.kind == "linear":
            return products
        affine = self.gamma * products + self.coef0
        return affine**self.degree if self.kind == "poly" else np.tanh(affine)

    def diagonal(self, A: Examples) -> Array:
        """Renvoie les k(a, a), sans former la matrice de Gram."""
        A = as_examples(A)
        if callable(self.kind):
            return np.concatenate([np.diag(self(A[i : i + 64])) for i in range(0, A.shape[0], 64)])
        if self.kind == "precomputed":
            return np.diag(A).copy()
        return np.ones(A.shape[0]) if self.kind == "rbf" else self._of_products(_squared_norms(A))

    def expand(self, X: Examples, centers: Examples, weights: Any) -> Array:
        """Renvoie Σ_j ``weights[j]`` k(x, ``centers[j]``) pour chaque exemple x de ``X``.

        Le calcul avance par blocs : la matrice entière n'est jamais en mémoire. Si ``weights`` a
        plusieurs colonnes, le résultat aussi. Avec un noyau précalculé, ``X`` a une colonne par
        poids et ``centers`` ne sert pas.
        """
        X, shape = as_examples(X), np.shape(weights)
        if X.shape[0] == 0 or shape[0] == 0:
            return np.zeros((X.shape[0], *shape[1:]))
        if self.is_precomputed:
            return X @ weights
        centers = as_examples(centers)
        if not self.is_function and centers.shape != (shape[0], *X.shape[1:]):
            raise ValueError(
                "Il faut un centre par poids, avec les mêmes attributs que X ; formes reçues : "
                f"X {X.shape}, centers {centers.shape}, weights {shape}."
            )
        if self.is_linear and not sparse.issparse(weights):
            return X @ (centers.T @ weights)
        return choice.expand(self, X, centers, weights)

    def is_valid(self, X: Examples) -> bool:
        """Dit si le noyau est un produit scalaire ; s'il est inconnu, l'éprouve sur ``X``.

        L'épreuve porte sur ``SAMPLED`` exemples au plus : elle réfute, et ne démontre rien.
        """
        if self.kind in FORMULAS:
            return self.kind in ("linear", "rbf") or (self.kind == "poly" and self.coef0 >= 0)
        X = as_examples(X)
        some = slice(None, None, X.shape[0] // SAMPLED + 1)
        return is_positive_semidefinite(X[some, some] if self.is_precomputed else self(X[some]))

    @property
    def is_linear(self) -> bool:
        """Vrai si φ(x) = x ; w peut alors s'écrire."""
        return self.kind == "linear"

    @property
    def is_polynomial(self) -> bool:
        """Vrai pour ``"poly"``."""
        return self.kind == "poly"

    @property
    def is_gaussian(self) -> bool:
        """Vrai pour ``"rbf"``, qui ne dépend que de x − x' et reste entre 0 et 1."""
        return self.kind == "rbf"

    @property
    def is_precomputed(self) -> bool:
        """Vrai si un exemple est décrit par ses valeurs du noyau."""
        return self.kind == "precomputed"

    @property
    def is_function(self) -> bool:
        """Vrai pour une fonction de l'utilisateur."""
        return callable(self.kind)

    @property
    def has_formula(self) -> bool:
        """Vrai pour les quatre noyaux usuels."""
        return self.kind in FORMULAS

    @property
    def has_gamma(self) -> bool:
        """Vrai si γ entre dans la formule."""
        return self.kind in WITH_GAMMA

    def is_fast_on(self, *tables: Examples) -> bool:
        """Dit si le noyau est une formule, et ces exemples des tableaux denses."""
        return self.kind in FORMULAS and not any(map(sparse.issparse, tables))

    def compiles(self, *tables: Examples) -> bool:
        """Dit si le code compilé sait évaluer ce noyau sur ces exemples."""
        return HAS_NUMBA and self.is_fast_on(*tables)

    @property
    def _formula(self) -> tuple[int, float, int, float]:
        """Le noyau sous la forme que lit le code compilé."""
        return FORMULAS.index(self.kind), float(self.gamma), int(self.degree), float(self.coef0)


def squared_distances(A: Examples, B: Examples, gamma: float = np.inf) -> Array:
    """Renvoie les ‖a − b‖² = ‖a‖² + ‖b‖² − 2 a·b, précis face à eux-mêmes ou face à 1/γ."""
    with np.errstate(over="ignore", invalid="ignore"):
        U, V = A, B
        if not (sparse.issparse(A) or sparse.issparse(B)):
            center = B.mean(axis=0)
            U, V = A - center, B - center
        left, right = _squared_norms(U)[:, None], _squared_norms(V)
        distances = safe_sparse_dot(-2 * U, V.T, dense_output=True)
        distances += left
        distances += right
        # Entre deux voisins éloignés du centre, la formule perd ses chiffres : on soustrait.
        if not left.max(initial=0) + right.max(initial=0) <= CANCELLATION / gamma:
            doubtful = np.argwhere(~(distances > (left + right) / CANCELLATION))
            for start in range(0, len(doubtful), 4096):
                i, j = doubtful[start : start + 4096].T
                distances[i, j] = _squared_norms(A[i] - B[j])
    return np.maximum(distances, 0, out=distances)


def is_positive_semidefinite(K: Array) -> bool:
    """Dit si K est symétrique et sans valeur propre négative, à la simple précision près."""
    rounding = 1e-6 * (np.abs(K).max() or 1.0)
    try:
        np.linalg.cholesky(K + rounding * np.sqrt(len(K)) * np.eye(len(K)))
    except np.linalg.LinAlgError:
        return False
    return bool(np.abs(K - K.T).max() <= rounding)


def as_examples(X: Any) -> Examples:
    """Range des exemples de façon que ``X[indices]`` en choisisse ; le creux reste creux."""
    if sparse.issparse(X):
        if not (X := X.tocsr()).has_canonical_format:  # SciPy la trierait sur place
            X = X.copy()
            X.sum_duplicates()
        return X.astype(float, copy=False)
    shaped = hasattr(X, "shape")
    with suppress(TypeError, ValueError, KeyError):
        if (shaped or not isinstance(next(iter(X), ""), str)) and np.ndim(X) == 2:
            return np.asarray(X, dtype=float)
    return np.asarray(X) if shaped else np.fromiter(X, dtype=object)


def _squared_norms(A: Examples) -> Array:
    if sparse.issparse(A):
        return np.asarray(A.multiply(A).sum(axis=1)).ravel()
    return np.einsum("ij,ij->i", np.asarray(A), np.asarray(A))


def _call_function(function: Callable[..., Any], A: Examples, B: Examples) -> Array:
    given, shape = function(A, B), (A.shape[0], B.shape[0])
    values = np.asarray(given.toarray() if sparse.issparse(given) else given, dtype=float)
    if values.shape != shape or not np.isfinite(values).all():
        raise ValueError(
            f"La fonction noyau doit renvoyer une matrice {shape[0]} × {shape[1]} de nombres "
            f"finis, un par paire d'exemples ; forme reçue : {values.shape}."
        )
    return values


def make_kernel(
    kind: KernelSpec,
    gamma: float | str,
    X: Examples,
    degree: int = 3,
    coef0: float = 0.0,
    weights: Array | None = None,
) -> Kernel:
    """Construit le noyau d'un estimateur pour l'ensemble d'entraînement ``X``.

    Comme dans scikit-learn, ``gamma="scale"`` vaut 1/(d Var X) et ``gamma="auto"`` vaut 1/d.
    Dans la variance, un exemple de poids 2 compte deux fois.
    """
    if kind == "precomputed" and X.shape[0] != X.shape[1]:
        raise ValueError(
            "Avec kernel='precomputed', X est la matrice de Gram, donc carrée ; "
            f"forme reçue : {X.shape}. (Precomputed matrix must be a square matrix.)"
        )
    if kind == "precomputed" and not issymmetric(X, atol=1e-5 * float(np.abs(X).max())):
        raise ValueError(
            "Avec kernel='precomputed', X est la matrice de Gram, donc symétrique : ses lignes et "
            "ses colonnes doivent suivre les mêmes exemples, dans le même ordre."
        )
    if isinstance(gamma, str):
        check_choice("gamma, s'il n'est pas un nombre,", gamma, ("scale", "auto"))
        if kind in WITH_GAMMA:
            variance = _variance(X, weights) if gamma == "scale" else 1.0
            gamma = 1 / (X.shape[1] * variance) if variance > 0 else 1.0
        else:
            gamma = 1.0
        if not 0 < gamma < np.inf:
            raise ValueError(
                "Les valeurs de X sont trop grandes ou trop petites pour que leur variance se "
                "calcule : changez d'unité, puis mettez les attributs à l'échelle (StandardScaler)."
            )
    return Kernel(kind, gamma, degree, coef0)


def _variance(X: Examples, weights: Array | None) -> float:
    """La variance de toutes les cases de ``X``, zéros d'une matrice creuse compris."""
    d = X.shape[1]
    with np.errstate(over="ignore", invalid="ignore"):
        mean = np.average(X @ np.ones(d), weights=weights) / d
        if sparse.issparse(X):
            return float(np.average(_squared_norms(X), weights=weights) / d - mean**2)
        return float(np.average(_squared_norms(X - mean), weights=weights) / d)
