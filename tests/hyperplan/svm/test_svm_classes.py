"""Plusieurs classes, poids, matrices creuses, objets et probabilités, face à scikit-learn."""

import tracemalloc
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit
from sklearn import svm as libsvm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score

from hyperplan import SVM, SVR, KernelRidge, LinearSeparator
from hyperplan.svm import gram, one_vs_one, platt, shared_duels

pytestmark = pytest.mark.filterwarnings("error")
SOLVERS = ["smo", "dual_qp", "primal_qp", "subgradient"]


def blobs(k, m, d=4, seed=0, spread=1.5):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.r_[np.arange(k), np.arange(k), rng.integers(k, size=m - 2 * k)])
    return spread * rng.normal(size=(k, d))[y] + rng.normal(size=(m, d)), y


def dense(table):
    return table.toarray() if sparse.issparse(table) else table


@pytest.mark.parametrize(
    ("k", "m", "kernel", "solver"),
    [(3, 60, "linear", solver) for solver in SOLVERS]
    + [(4, 90, "rbf", "dual_qp"), (5, 120, "poly", "smo"), (3, 1100, "rbf", "smo")]
    + [(14, 250, "rbf", "smo"), (14, 250, "linear", "smo")],
)
def test_many_classes_have_the_shapes_and_signs_of_svc(k, m, kernel, solver):
    (X, y), probes = blobs(k, m), blobs(k, 300, seed=1)[0]
    y = np.array([f"classe {label}" for label in y])
    ours = SVM(kernel=kernel, solver=solver, tol=1e-7).fit(X, y)
    theirs = libsvm.SVC(kernel=kernel, tol=1e-8).fit(X, y)
    names = ["support_", "n_support_", "dual_coef_", "intercept_", "class_weight_"]
    for name in names + ["coef_"] * (kernel == "linear"):
        assert_allclose(
            1.0 * getattr(ours, name), 1.0 * getattr(theirs, name), 0, 2e-3, strict=True
        )
    assert ours.n_iter_.shape == ours.margin_.shape == theirs.n_iter_.shape
    assert_array_equal(ours.predict(probes), theirs.predict(probes))
    for shape in ("ovr", "ovo"):
        scores = (
            model.set_params(decision_function_shape=shape).decision_function(probes)
            for model in (ours, theirs)
        )
        assert_allclose(*scores, rtol=1e-3, atol=2e-3, strict=True)
    assert ours.kkt_report().satisfied and ours.solver_ == solver


def test_tied_votes_go_to_the_first_class():
    X, y = blobs(6, 90, d=2, spread=0.3)
    probes = blobs(6, 2000, d=2, seed=1)[0]
    ours, theirs = SVM(C=10, tol=1e-8).fit(X, y), libsvm.SVC(C=10, tol=1e-8).fit(X, y)
    tied = ours.decision_function(probes).argmax(axis=1) != ours.predict(probes)
    assert tied.sum() > 20
    assert_array_equal(ours.predict(probes[tied]), theirs.predict(probes[tied]))


@pytest.mark.parametrize("kernel", ["rbf", "linear", "precomputed"])
@pytest.mark.parametrize("largest", [17, 1200])
@pytest.mark.parametrize("few", [1000, 0], ids=["numpy", "tiles"])
def test_shared_duels_agree_with_separate_ones(monkeypatch, kernel, largest, few):
    X, y = blobs(12, 200)
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    X = rbf_kernel(X) if kernel == "precomputed" else 1e3 + X
    monkeypatch.setattr(shared_duels, "LARGEST_CLASS", largest)
    monkeypatch.setattr(shared_duels, "BLOCK_ENTRIES", 1000)
    with monkeypatch.context() as patch:
        patch.setattr(gram, "FEW_EXAMPLES", few)
        shared = SVM(kernel=kernel, tol=1e-8).fit(X, y, weights)
    monkeypatch.setattr(shared_duels, "FEW_CLASSES", 99)
    separate = SVM(kernel=kernel, tol=1e-8).fit(X, y, weights)
    for name in ("alpha_", "slack_", "margin_", "intercept_"):
        assert_allclose(getattr(shared, name), getattr(separate, name), rtol=1e-5, atol=1e-4)
    assert shared.kkt_report().dual == pytest.approx(separate.kkt_report().dual)
    assert shared.kkt_report().primal == pytest.approx(separate.kkt_report().primal)


def test_many_classes_warn_once_and_refuse_an_impossible_hard_margin():
    X, y = blobs(12, 200)
    with pytest.warns(ConvergenceWarning) as caught:
        assert not SVM(max_iter=2).fit(X, y).kkt_report().satisfied
    assert len(caught) == 1
    with pytest.raises(ValueError, match="indices 2 et 3"):
        SVM(C=np.inf).fit([[0], [1], [2], [2]], ["a", "a", "b", "c"])


def test_report_shows_each_examples_closest_rival():
    model = SVM(C=np.inf, kernel="linear").fit([[0], [2], [3], [7]], ["a", "b", "b", "c"])
    report = model.kkt_report()
    assert list(report.examples["rivale"][1:3]) == ["a", "c"]
    assert report.dual == pytest.approx(2 / 2**2 + 2 / 7**2 + 2 / 4**2)
    assert "rivale" in str(report)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("k", "class_weight"), [(2, {0: 5}), (2, None), (3, "balanced")])
def test_weights_agree_with_svc(solver, k, class_weight):
    X, y = blobs(k, 70, spread=0.7, seed=k)
    weights = np.random.default_rng(0).lognormal(size=len(y))
    options = {"kernel": "linear", "C": 0.5, "class_weight": class_weight, "tol": 1e-7}
    ours = SVM(solver=solver, **options).fit(X, y, weights)
    if class_weight == "balanced":  # SVC équilibre les effectifs, sans regarder les poids
        options["class_weight"] = dict(enumerate(weights.sum() / k / np.bincount(y, weights)))
    theirs = libsvm.SVC(**options).fit(X, y, weights)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)
    report, C = ours.kkt_report(), 0.5 * weights * theirs.class_weight_[y]
    assert_allclose(report.examples["C"], C)
    assert (ours.alpha_ <= report.examples["C"].to_numpy()).all()
    assert report.primal == pytest.approx((ours.coef_**2).sum() / 2 + (C * ours.slack_).sum())
    assert report.dual == pytest.approx(report.primal, rel=1e-5)


def test_balanced_classes_count_weights_as_repeated_rows():
    X, y, weights = np.array([[0], [2], [1], [3]]), np.array([0, 0, 1, 1]), [1, 1, 5, 5]
    rows, options = np.repeat(range(4), weights), {"class_weight": "balanced", "tol": 1e-9}
    ours, theirs = SVM(**options).fit(X, y, weights), libsvm.SVC(**options).fit(X[rows], y[rows])
    assert_allclose(ours.class_weight_, [3, 0.6])
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_bias_is_midway_when_every_multiplier_is_at_its_bound(seed):
    X, y = blobs(2, 75, seed=seed)
    model = SVM(C=0.01, class_weight="balanced").fit(X, y)
    assert_array_equal(model.alpha_, 0.01 * model.class_weight_[y])
    f = model.decision_function(X)
    assert f[y == 1].max() == pytest.approx(-f[y == 0].min())


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize(("k", "absent"), [(3, [0]), (4, [1, 3]), (12, [0, 5, 11])])
def test_a_weightless_class_is_as_good_as_absent(kernel, k, absent):
    X, y = blobs(k, 150)
    kept, options = ~np.isin(y, absent), {"kernel": kernel, "class_weight": "balanced", "tol": 1e-7}
    ours = SVM(probability=True, random_state=0, **options).fit(X, y, kept)
    assert_array_equal(ours.predict(X), libsvm.SVC(**options).fit(X[kept], y[kept]).predict(X))
    assert ours.decision_function(X).shape == (150, k) and ours.kkt_report().satisfied
    assert ours.predict_proba(X)[:, absent].mean() < 0.05


def test_bagging_survives_draws_that_miss_a_rare_class():
    X, y = blobs(3, 300, spread=3)
    rows = np.concatenate([np.flatnonzero(y == p)[:n] for p, n in enumerate((40, 40, 3))])
    X, y = X[rows], y[rows]
    bag = BaggingClassifier(SVM(), 60, random_state=0).fit(X, y)
    assert any(2 not in y[drawn] for drawn in bag.estimators_samples_)
    assert bag.score(X, y) > 0.95 and bag.decision_function(X).shape == (83, 3)


@pytest.mark.parametrize("model", [SVM(), SVM(kernel="linear"), SVR(), KernelRidge()], ids=repr)
def test_a_read_only_matrix_with_unsorted_indices_is_left_alone(model):
    X, y = blobs(2, 30)
    given = sparse.csr_matrix((X[:, ::-1].ravel(), np.tile([3, 2, 1, 0], 30), range(0, 121, 4)))
    for part in (given.data, given.indices, given.indptr):
        part.flags.writeable = False
    assert_allclose(model.fit(given, y).predict(given), model.fit(X, y).predict(X), atol=1e-6)
    assert given.indices[:4].tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize("m", [200, 1500])
@pytest.mark.parametrize(("learner", "oracle"), [(SVM, libsvm.SVC), (SVR, libsvm.SVR)])
def test_weighted_gaussian_kernel_agrees_with_libsvm(learner, oracle, m):
    X, y = blobs(2, m, spread=0.7)
    weights = np.random.default_rng(0).lognormal(size=m)
    method = "decision_function" if learner is SVM else "predict"
    models = (kind(gamma=0.2, tol=1e-6).fit(X, y, weights) for kind in (learner, oracle))
    assert_allclose(*(getattr(model, method)(X) for model in models), atol=1e-3)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_weightless_example_is_ignored_even_by_the_hard_margin(solver):
    model = SVM(C=np.inf, kernel="linear", solver=solver)
    model.fit([[0], [5], [2]], [-1, -1, 1], sample_weight=[1, 0, 3])
    assert_allclose(model.alpha_, [0.5, 0, 0.5], rtol=1e-5)
    assert_allclose(model.slack_, [0, 5, 0], atol=1e-4)
    assert model.kkt_report().satisfied and "∞" in str(model.kkt_report())


@pytest.mark.parametrize("learner", [SVM, SVR])
@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -1, 1], "positifs ou nuls.*indice 1"),
        ([1, 1, np.nan], "finis.*indice 2"),
        ([0, 0, 0], "Tous les poids.*nuls"),
        ([1, 1], "chacun des 3 exemples"),
        (["a", "b", "c"], "des nombres"),
        ([1e308, 1, 1], "trop grand"),
    ],
)
def test_bad_sample_weights(learner, weights, message):
    with pytest.raises(ValueError, match=message):
        learner(C=10).fit([[0], [1], [2]], [0, 1, 0], weights)


@pytest.mark.parametrize(
    ("class_weight", "weights", "message"),
    [
        (None, [1, 0, 1], "classe « b » ont un poids nul"),
        ({"a": 0}, None, r"class_weight\['a'\] doit.*strictement positif"),
        ({"A": 2}, None, "'A', absente de y"),
        ("équilibré", None, "'balanced' ou un dictionnaire"),
    ],
)
def test_bad_class_weights(class_weight, weights, message):
    with pytest.raises(ValueError, match=message):
        SVM(class_weight=class_weight).fit([[0], [1], [2]], ["a", "b", "a"], weights)


@pytest.mark.parametrize("stored", [0, 4096])
@pytest.mark.parametrize(
    ("kernel", "k", "m"), [("linear", 2, 700), ("linear", 12, 150), ("rbf", 3, 90), ("poly", 2, 90)]
)
def test_sparse_and_dense_agree(monkeypatch, kernel, k, m, stored):
    monkeypatch.setattr(gram, "STORED_EXAMPLES", stored)
    X, y = blobs(k, m, d=12, spread=0.5)
    X[np.abs(X) < 1] = 0
    options = {"kernel": kernel, "tol": 1e-7, "decision_function_shape": "ovo"}
    full, light = (SVM(**options).fit(table, y) for table in (X, sparse.coo_matrix(X)))
    assert sparse.issparse(light.support_vectors_)
    for model, table in ((light, X), (light, sparse.csc_array(X)), (full, sparse.csr_array(X))):
        assert_allclose(model.decision_function(table), full.decision_function(X), atol=1e-4)
    if kernel == "linear":
        assert_allclose(dense(light.coef_), full.coef_, atol=1e-4)


@pytest.mark.parametrize("model", [SVM(kernel="linear"), SVM(), SVR(), KernelRidge()], ids=repr)
def test_sparse_input_is_never_made_dense(model):
    rng = np.random.default_rng(0)
    X = sparse.random_array((300, 500_000), density=4e-5, random_state=rng, format="csr")
    y = np.arange(300) % 3
    model.fit(X[:30], y[:30])  # les importations restent hors de la mesure
    tracemalloc.start()
    model.fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6  # dense, X pèserait 1,2 Go


def shared_letters(A, B):
    return np.array([[len(set(a) & set(b)) for b in B] for a in A])


WORDS = ["marge", "rage", "gare", "mare", "pont", "ponton", "thon", "ton", "suif", "fusil", "fils"]
KINDS = list("aaaabbbbccc")


@pytest.mark.parametrize("convert", [str, set, list], ids=lambda convert: convert.__name__)
def test_a_kernel_on_any_objects(convert):
    X, probes = [convert(word) for word in WORDS], [convert(w) for w in ("garage", "pot", "sil")]
    ours = SVM(kernel=shared_letters, decision_function_shape="ovo").fit(X, KINDS)
    theirs = libsvm.SVC(kernel="precomputed", tol=1e-8, decision_function_shape="ovo")
    theirs.fit(shared_letters(X, X), KINDS)
    expected = theirs.decision_function(shared_letters(probes, X))
    assert_allclose(ours.decision_function(probes), expected, atol=1e-5)
    assert list(ours.support_vectors_) == [X[i] for i in ours.support_]
    assert cross_val_score(ours, X, KINDS, cv=3).mean() == 1


@pytest.mark.parametrize("learner", [SVR, KernelRidge])
def test_regression_on_strings(learner):
    lengths, K = [len(word) for word in WORDS], shared_letters(WORDS, WORDS)
    model = learner(kernel=shared_letters).fit(WORDS, lengths)
    assert_allclose(model.predict(WORDS), learner(kernel="precomputed").fit(K, lengths).predict(K))
    with pytest.raises(ValueError, match="suite d'exemples"):
        model.predict("marge")
    with pytest.raises(ValueError, match="11 exemples, et y 10"):
        model.fit(WORDS, lengths[1:])


def test_sigmoid_is_platts():
    rng = np.random.default_rng(0)
    labels, weights = rng.integers(2, size=200), rng.uniform(1, 4, 200)
    f = 2 * labels - 1.3 + rng.normal(size=200)
    found = platt.fit_sigmoids(one_vs_one.Duels(labels, 2), f[None], weights)
    X = f[:, None]
    reference = CalibratedClassifierCV(FrozenEstimator(LinearSeparator([1]).fit(X, labels)))
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # poids ignorés par fit
        reference.fit(X, labels, sample_weight=weights)
    assert_allclose(platt.sigmoid(f, *found), reference.predict_proba(X)[:, 1], atol=1e-5)


def test_coupling_recovers_consistent_probabilities():
    p = np.random.default_rng(0).dirichlet(np.ones(5), size=20)
    i, j = np.triu_indices(5, 1)
    assert_allclose(platt.couple(p[:, i] / (p[:, i] + p[:, j]), 5), p, atol=1e-9)


def test_probabilities_approach_the_true_ones():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 2))
    y = rng.random(900) < expit(2 * X[:, 0] - 1)
    model = SVM(kernel="linear", probability=True, random_state=0).fit(X, y)
    found = model.predict_proba(X)[:, 1]
    assert np.abs(found - expit(2 * X[:, 0] - 1)).mean() < 0.03
    assert_allclose(found, expit(-model.probA_ * model.decision_function(X) - model.probB_))


def test_probabilities_come_from_held_out_scores():
    X, y = blobs(2, 200, d=10, spread=0)
    model = SVM(C=100, probability=True, random_state=0).fit(X, y)
    assert model.score(X, y) == 1 and np.abs(model.predict_proba(X) - 0.5).mean() < 0.15


@pytest.mark.parametrize("k", [3, 12])
def test_probabilities_are_as_good_as_libsvms(k):
    X, y = blobs(k, 900, spread=1)
    ours = SVM(probability=True, random_state=0).fit(X[:400], y[:400])
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        theirs = libsvm.SVC(probability=True, random_state=0).fit(X[:400], y[:400])
        expected = theirs.predict_proba(X[400:])
    found = ours.predict_proba(X[400:])
    assert np.abs(found - expected).mean() < 0.02
    assert log_loss(y[400:], found) == pytest.approx(log_loss(y[400:], expected), rel=0.03)
    assert_array_equal(ours.fit(X[:400], y[:400]).predict_proba(X[400:]), found)


def test_probabilities_with_a_class_of_one_and_without_the_option():
    X, y = [[0], [1], [5], [6], [12]], list("aabbc")
    assert_allclose(SVM(probability=True).fit(X, y).predict_proba(X).sum(axis=1), 1)
    model = SVM().fit(X, y)
    assert not hasattr(model, "predict_proba")
    with pytest.raises(ValueError, match="rappelez fit"):
        model.set_params(probability=True).predict_proba(X)
