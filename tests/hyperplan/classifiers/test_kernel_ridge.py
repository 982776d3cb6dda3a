"""Les noyaux et la régression ridge à noyau, comparés à scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import kernel_ridge
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from hyperplan import KernelRidge
from hyperplan.kernels import Kernel, make_kernel

rng = np.random.default_rng(0)
A, B, targets = rng.normal(size=(40, 3)), rng.normal(size=(7000, 3)), rng.normal(size=40)
SHAPE = {"gamma": 0.3, "degree": 2, "coef0": 0.5}
every_kernel = pytest.mark.parametrize("kind", ["linear", "poly", "rbf", "sigmoid"])


@every_kernel
def test_kernel_values(kind):
    kernel = Kernel(kind, **SHAPE)
    expected = pairwise_kernels(B, A, metric=kind, filter_params=True, **SHAPE)
    assert_allclose(kernel(B, A), expected, atol=1e-12)
    assert_allclose(kernel.expand(B, A, targets), expected @ targets, atol=1e-9)
    assert_allclose(kernel.diagonal(A), np.diag(kernel(A)))


def test_gaussian_kernel_far_from_the_origin():
    assert_allclose(Kernel("rbf")(A + 1e8), Kernel("rbf")(A), atol=1e-6)


@pytest.mark.parametrize("gamma", ["scale", "auto"])
def test_named_gamma(gamma):
    expected = SVC(gamma=gamma).fit(3 * A, targets > 0)._gamma
    assert make_kernel("rbf", gamma, 3 * A).gamma == pytest.approx(expected)


def test_kernel_function_must_return_a_matrix():
    with pytest.raises(ValueError, match="matrice 40 × 40"):
        Kernel(lambda left, right: 1.0)(A)


@every_kernel
@pytest.mark.filterwarnings("ignore:Singular matrix")
def test_regression(kind):
    ours = KernelRidge(alpha=0.7, kernel=kind, **SHAPE).fit(A, targets)
    theirs = kernel_ridge.KernelRidge(alpha=0.7, kernel=kind, **SHAPE).fit(A, targets)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-8)
    assert ours.score(A, targets) == pytest.approx(theirs.score(A, targets))


@pytest.mark.parametrize(
    ("classes", "task"),
    [(["non", "oui"], "auto"), ([False, True], "auto"), ([3, 7], "classification")],
)
def test_classification_by_sign(classes, task):
    labels = np.array(classes)[(targets > 0).astype(int)]
    model = KernelRidge(gamma=0.3, task=task).fit(A, labels)
    scores = kernel_ridge.KernelRidge(kernel="rbf", gamma=0.3).fit(A, np.sign(targets)).predict(B)
    assert_allclose(model.decision_function(B), scores, atol=1e-9)
    assert_array_equal(model.predict(B), np.where(scores > 0, classes[1], classes[0]))


def test_refit_forgets_the_classes():
    model = KernelRidge().fit(A, targets > 0).fit(A, targets)
    assert_allclose(model.predict(A), KernelRidge().fit(A, targets).predict(A))


def test_gram_matrix_is_left_intact():
    gram = A @ A.T
    KernelRidge(kernel="precomputed").fit(gram, targets)
    assert_array_equal(gram, A @ A.T)


@pytest.mark.filterwarnings("ignore:La matrice de Gram")
@pytest.mark.parametrize(
    ("model", "X", "y", "message"),
    [
        (KernelRidge(alpha=0), A, targets, "alpha doit"),
        (KernelRidge(task="regression"), [[0], [1]], ["a", "b"], "task='classification'"),
        (KernelRidge(), [[0], [1], [2]], ["a", "b", "c"], "OneVsOneClassifier"),
        (KernelRidge(kernel="precomputed"), [[0, 1], [1, 0]], [0, 1], "augmentez alpha"),
        (KernelRidge(), np.zeros((50_000, 1)), np.zeros(50_000), "Go de mémoire"),
    ],
)
def test_bad_input(model, X, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


def test_a_system_lost_in_rounding_is_refused():
    points = 1e5 * np.random.default_rng(0).normal(size=(40, 3))
    with pytest.raises(ValueError, match="pas inversible.*standardisez"):
        KernelRidge(alpha=1e-9, kernel="linear").fit(points, points[:, 0])


def test_a_missing_target_is_refused():
    with pytest.raises(ValueError, match="manquantes"):
        KernelRidge().fit([[0], [1], [2]], [1, None, 2])


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_gaussian_kernel_between_clusters_far_apart(container):
    points = A + 1.7e9 * (targets > 0)[:, None]
    expected = np.exp(-cdist(points, points, "sqeuclidean"))
    assert_allclose(Kernel("rbf")(container(points)), expected, rtol=1e-12)
