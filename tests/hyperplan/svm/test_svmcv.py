"""``SVMCV`` face à ``GridSearchCV(SVC())``."""

import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import f1_score, hinge_loss, make_scorer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from hyperplan import SVM, SVMCV, load_dataset
from hyperplan._fast import threads
from hyperplan.pbgd import posterior_bound
from hyperplan.svm import folds
from hyperplan.svm.smo.path import path

pytestmark = pytest.mark.filterwarnings("error")
CS, GAMMAS = [10, 0.1, 1], [0.1, 1]  # les C sont dans le désordre, exprès
# Contrairement à un taux d'erreur, cette note voit le moindre écart dans les scores.
HINGE = make_scorer(hinge_loss, response_method="decision_function", greater_is_better=False)


def blobs(k, m, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(m) % k)
    return rng.normal(size=(k, 4))[y] + rng.normal(size=(m, 4)), np.array(list("abcdefgh"))[y]


def reference(search, X, y, groups=None):
    """Les notes de ``GridSearchCV``, rangées comme ``cv_scores_``."""
    # Des classes équilibrées peuvent mettre tous les a_i à leur borne. Tout un intervalle de biais
    # est alors optimal, et un arrondi décide de celui de SVC.
    learner = SVM if search.class_weight == "balanced" else SVC
    shared = {name: getattr(search, name) for name in ("kernel", "degree", "coef0", "class_weight")}
    grid = {"C": search.Cs_, "gamma": search.gammas_}
    other = GridSearchCV(learner(tol=search.tol, **shared), grid, scoring=search.scoring)
    other.set_params(cv=search.cv, error_score="raise").fit(X, y, groups=groups)
    notes = [other.cv_results_[f"split{k}_test_score"] for k in range(other.n_splits_)]
    return np.transpose(notes).reshape(search.cv_scores_.shape), other


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scoring": HINGE},
        {"scoring": "f1_macro", "class_weight": "balanced", "cv": KFold(3)},
        {"scoring": HINGE, "class_weight": {"a": 4}, "cv": ShuffleSplit(2, random_state=0)},
        {"scoring": HINGE, "kernel": "linear"},
        {"scoring": HINGE, "kernel": "poly", "degree": 2, "coef0": 1},
        {"scoring": lambda model, X, y: -len(model.support_) / len(X), "cv": 2},
    ],
)
def test_scores_and_choice_are_those_of_grid_search(k, options):
    X, y = blobs(k, 150)
    search = SVMCV(CS, GAMMAS, tol=1e-7, **options).fit(X, y)
    expected, other = reference(search, X, y)
    assert_allclose(search.cv_scores_, expected, atol=2e-4)
    assert (search.C_, search.gamma_ or 1.0) == tuple(other.best_params_.values())
    assert search.best_score_ == pytest.approx(other.best_score_, abs=2e-4)
    assert_array_equal(search.predict(X), other.predict(X))
    assert_allclose(search.decision_function(X), other.decision_function(X), atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 3])
def test_single_precision_keeps_the_default_tolerance_on_real_data(classes):
    X, letters = (part[:1800] for part in load_dataset("letter"))
    X, y = scale(X), np.unique(letters, return_inverse=True)[1] % classes
    scoring = HINGE if classes == 2 else None
    search = SVMCV([0.01, 1, 1000], [0.06], cv=3, scoring=scoring).fit(X, y)
    assert_allclose(search.cv_scores_, reference(search, X, y)[0], atol=2e-3)


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize(("name", "value"), [("MEMORY_LIMIT", 0), ("PATIENCE", 1e-3)])
def test_the_ordinary_solver_takes_over_with_the_same_scores(monkeypatch, k, name, value):
    (X, y), search = blobs(k, 300), SVMCV(CS, [0.3], 3, HINGE, tol=1e-7)
    expected = search.fit(X, y).cv_scores_
    monkeypatch.setattr(folds, name, value)
    assert_allclose(search.fit(X, y).cv_scores_, expected, atol=1e-5)


def test_memory_stays_bounded_when_the_matrix_does_not_fit():
    X = np.random.default_rng(0).normal(size=(30_000, 2))
    search, y = SVMCV([1, 3], [0.5], cv=2), X[:, 0] > 0
    search.fit(X[:1200], y[:1200])  # compile hors de la mesure
    tracemalloc.start()
    search.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert search.best_score_ > 0.99 and peak < 100e6  # la matrice pèserait 3,6 Go


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_weights_count_as_repeated_rows_in_training_and_in_scores(k, class_weight):
    (X, y), weights = blobs(k, 90), np.random.default_rng(0).integers(0, 4, 90)
    fold, rows = np.arange(90) % 3, np.repeat(np.arange(90), weights)
    search = SVMCV(CS, GAMMAS, tol=1e-7, class_weight=class_weight)
    search.set_params(cv=[(fold != n, fold == n) for n in range(3)]).fit(X, y, weights)
    cv = [(np.flatnonzero(fold[rows] != n), np.flatnonzero(fold[rows] == n)) for n in range(3)]
    assert_allclose(search.cv_scores_, reference(search.set_params(cv=cv), X[rows], y[rows])[0])


def test_every_form_of_input_gives_the_same_scores():
    (X, y), search = blobs(3, 90), SVMCV(CS, [0.25], 3, HINGE, tol=1e-7)
    expected = search.fit(X, y).cv_scores_
    frame = pd.DataFrame(X, columns=list("wxyz"), index=range(90, 0, -1))
    forms = [("rbf", sparse.csr_array(X)), ("rbf", frame), (rbf_kernel, X)]
    for kernel, data in [*forms, ("precomputed", rbf_kernel(X))]:
        other = clone(search).set_params(kernel=kernel).fit(data, y)
        assert_allclose(other.cv_scores_, expected, atol=1e-5)
        assert_array_equal(other.predict(data), search.predict(X))


def test_groups_reach_the_splitter():
    (X, y), groups = blobs(2, 90), np.arange(90) // 7
    scoring = make_scorer(f1_score, pos_label="a")
    search = SVMCV(CS, GAMMAS, GroupKFold(3), scoring, tol=1e-7).fit(X, y, groups=groups)
    assert_allclose(search.cv_scores_, reference(search, X, y, groups=groups)[0])


def test_a_class_missing_from_a_fold_is_never_predicted_there():
    X, y = blobs(3, 90)
    y[:2] = "A"
    search = SVMCV(CS, GAMMAS, KFold(3), tol=1e-7).fit(X, y)
    assert_allclose(search.cv_scores_, reference(search, X, y)[0])
    alone = SVMCV([1], [1], KFold(2)).fit([[0], [1], [2], [3]], ["a", "b", "b", "b"])
    assert alone.cv_scores_[0, 0, 0] == 0.5


def test_default_gammas_follow_the_scale_of_the_data():
    X, y = blobs(2, 60)
    assert_allclose(SVMCV().fit(50 * X, y).gammas_ * 4 * np.var(50 * X), [1 / 4, 1, 4])


def test_scores_do_not_depend_on_threads(monkeypatch):
    (X, y), found = blobs(4, 400), []
    for count in (1, 3):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        found.append(SVMCV(CS, GAMMAS, scoring=HINGE).fit(X, y).cv_scores_)
    assert_array_equal(*found)


def test_each_start_is_feasible_and_has_its_residuals():
    X, labels = blobs(2, 80)
    K, y, starts = rbf_kernel(X), np.where(labels == "b", 1.0, -1.0), []

    def descend(c, r, low, high):
        assert (low <= c).all() and (c <= high).all() and abs(c.sum()) < 1e-9
        assert_allclose(r, y - K @ c, atol=1e-9)
        starts.append(np.abs(c).max())
        c[:] = y * SVM(high.max(), "precomputed", tol=1e-9).fit(K, y).alpha_
        r[:] = y - K @ c

    list(path(y, np.ones(80), [0.01, 0.1, 1e3, 1e4], descend))
    assert starts[:3] == [0, 0.1, 1e3] and starts[3] <= 1e3  # dilaté, puis gardé tel quel


def test_an_unconverged_fold_warns():
    with pytest.warns(ConvergenceWarning) as caught:
        SVMCV([10], [0.2], cv=2, tol=1e-300).fit(*blobs(2, 60))
    assert any("validation croisée" in str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"Cs": []}, "Cs doit être.*non vide"),
        ({"Cs": [1, np.inf]}, "Chaque C doit.*fini"),
        ({"gammas": ["scale"]}, "Chaque γ doit être un nombre"),
        ({"kernel": "gauss"}, "kernel doit"),
        ({"tol": 0}, "tol doit"),
        ({"scoring": "neg_log_loss"}, "probabilités"),
        ({"scoring": ["accuracy", "f1"]}, "scoring doit"),
        ({"cv": []}, "aucun pli"),
    ],
)
def test_bad_parameters(options, message):
    with pytest.raises(ValueError, match=message):
        SVMCV(**options).fit(*blobs(2, 30))


def test_a_chosen_kernel_gets_no_pac_bayes_bound_for_free():
    X, y = blobs(2, 30)
    with pytest.raises(ValueError, match="pas SVMCV"):
        posterior_bound(SVMCV().fit(X, y), X, y)


@pytest.mark.slow
def test_scikit_learn_contract():
    with warnings.catch_warnings(action="ignore"):
        results = check_estimator(SVMCV(cv=2))
    assert {result["status"] for result in results} <= {"passed", "skipped"}
