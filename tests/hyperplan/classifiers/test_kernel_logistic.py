"""La régression logistique à noyau, contre scikit-learn et contre des cas exacts."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import pairwise_kernels, rbf_kernel
from sklearn.utils.estimator_checks import check_estimator

from hyperplan import KernelLogistic, load_dataset
from hyperplan.datasets import make_environment

X, y = make_environment("moons").sample(90, random_state=0)
POINTS, _ = make_environment("moons").sample(30, random_state=1)


def reference(C):
    return LogisticRegression(C=C, solver="newton-cholesky", tol=1e-11, max_iter=300)


@pytest.mark.slow
def test_scikit_learn_contract():
    results = check_estimator(KernelLogistic(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


@pytest.mark.parametrize("C", [0.01, 1, 1000])
@pytest.mark.parametrize("kind", ["linear", "poly", "rbf"])
def test_agrees_with_logistic_regression_on_explicit_features(kind, C):
    shape = {"gamma": 0.7, "degree": 3, "coef0": 1}
    gram = pairwise_kernels(np.vstack([X, POINTS]), metric=kind, filter_params=True, **shape)
    values, vectors = np.linalg.eigh(gram)
    features = vectors * np.sqrt(values.clip(0))
    expected = reference(C).fit(features[:90], y[:90]).predict_proba(features[90:])
    model = KernelLogistic(C, kind, **shape).fit(X, y)
    assert model.predict_proba(POINTS) == pytest.approx(expected, abs=1e-6)


def test_unscaled_real_data():
    tumours, labels = load_dataset("wdbc")  # K va jusqu'à 2·10⁷
    model = KernelLogistic(kernel="linear").fit(tumours, labels)
    expected = reference(1).fit(tumours, labels).predict_proba(tumours)
    assert model.predict_proba(tumours) == pytest.approx(expected, abs=1e-5)


def test_a_whole_newton_step_may_overshoot():
    points = np.array([[0, 0], [0, 0.001], [100, -1], [-1, -1], [0.5, 1]])
    labels = [-1, 1, -1, -1, 1]
    model = KernelLogistic(C=1e4, kernel="linear").fit(points, labels)
    expected = reference(1e4).fit(points, labels).predict_proba(points)
    assert model.predict_proba(points) == pytest.approx(expected, abs=1e-5)


def test_no_multiplier_reaches_the_walls_of_the_box():
    model = KernelLogistic(C=5).fit(X, y)
    a = y * model.dual_coef_
    assert a == pytest.approx(5 * expit(-y * model.decision_function(X)))
    assert 0 < a.min() < a.max() < 5
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(np.mean(y > 0))


def test_three_ways_to_give_a_kernel():
    expected = KernelLogistic(gamma=0.5).fit(X, y).decision_function(POINTS)
    function = KernelLogistic(kernel=rbf_kernel).fit(X, y)
    matrix = KernelLogistic(kernel="precomputed").fit(rbf_kernel(X), y)
    assert function.decision_function(POINTS) == pytest.approx(expected)
    assert matrix.decision_function(rbf_kernel(POINTS, X)) == pytest.approx(expected)


def test_sparse_rows_and_strings_give_the_model_of_their_counts():
    def counts(words):
        return np.array([[word.count(letter) for letter in "ab"] for word in words])

    words, labels, new = ["aab", "a", "abb", "bb", "ba"], [1, 1, -1, -1, 1], ["aaab", "b"]
    expected = reference(1).fit(counts(words), labels).predict_proba(counts(new))
    strings = KernelLogistic(kernel=lambda A, B: counts(A) @ counts(B).T).fit(words, labels)
    sparse = KernelLogistic(kernel="linear").fit(csr_array(counts(words)), labels)
    assert strings.predict_proba(new) == pytest.approx(expected)
    assert sparse.predict_proba(csr_array(counts(new))) == pytest.approx(expected)


def test_identical_descriptions_give_the_frequency():
    model = KernelLogistic().fit(np.ones((4, 2)), ["non", "oui", "oui", "oui"])
    assert model.predict_proba([[1, 1]])[0] == pytest.approx([0.25, 0.75])


def test_warns_when_stopped_early():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        KernelLogistic(C=100, max_iter=2).fit(X, y)


@pytest.mark.parametrize("bad", [{"C": 0}, {"C": np.inf}, {"tol": -1}, {"max_iter": 0}])
def test_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} doit"):
        KernelLogistic(**bad).fit(X, y)


def test_too_many_examples_are_refused_before_the_gram_matrix():
    with pytest.raises(ValueError, match="au plus 10000"):
        KernelLogistic().fit(np.zeros((10_001, 1)), np.arange(10_001) % 2)
