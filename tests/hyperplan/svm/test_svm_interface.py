"""Les estimateurs dans scikit-learn, le rapport KKT et les dessins."""

import pickle
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm as libsvm
from sklearn.datasets import load_iris, make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from hyperplan import SVM, SVR, KernelRidge
from hyperplan.svm.kkt import kkt_residuals
from hyperplan.viz import plot_svm, plot_tube

X, y = make_moons(80, noise=0.25, random_state=0)


def gaussian(A, B):
    return rbf_kernel(A, B, gamma=2)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "model",
    [
        SVM(),
        SVM(kernel="precomputed"),
        SVM(solver="dual_qp"),
        SVM(kernel="linear", solver="primal_qp"),
        SVM(kernel="linear", solver="subgradient"),
        SVR(),
        KernelRidge(),
        KernelRidge(task="classification"),
    ],
    ids=repr,
)
def test_scikit_learn_contract(model):
    assert {result["status"] for result in check_estimator(model)} <= {"passed", "skipped"}


@pytest.mark.parametrize("model", [SVM(tol=1e-8), SVR(tol=1e-8), KernelRidge()], ids=repr)
def test_three_ways_to_give_a_kernel_agree_in_cross_validation(model):
    method = "decision_function" if isinstance(model, SVM) else "predict"
    named, function, gram = (
        cross_val_predict(model.set_params(kernel=kernel, gamma=2), data, y, method=method)
        for kernel, data in (("rbf", X), (gaussian, X), ("precomputed", gaussian(X, X)))
    )
    assert_allclose(function, named, atol=1e-5)
    assert_allclose(gram, named, atol=1e-5)


def test_grid_search_one_versus_one_and_pickle():
    points, labels = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), OneVsOneClassifier(SVM()))
    search = GridSearchCV(pipeline, {"onevsoneclassifier__estimator__C": [1e-3, 10]}, cv=3)
    copy = pickle.loads(pickle.dumps(search.fit(points, labels)))
    oracle = make_pipeline(StandardScaler(), OneVsOneClassifier(libsvm.SVC(C=10)))
    assert_array_equal(copy.predict(points), oracle.fit(points, labels).predict(points))


def run(code):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", code]
    return subprocess.check_output(command, text=True).strip()


@pytest.mark.slow
def test_small_problems_load_nothing_heavy():
    code = """
import sys
from hyperplan import SVM, SVR, load_dataset
X, y = load_dataset("wdbc")
SVM(probability=True).fit(X, y).predict_proba(X)
SVM().fit(X[:100], [0, 1, 2, 3] * 25).predict(X)
SVR().fit(X[:100], y[:100]).predict(X)
print({"numba", "cvxopt", "matplotlib"} & set(sys.modules))
"""
    assert run(code) == "set()"


@pytest.mark.slow
def test_without_numba_and_cvxopt():
    code = """
import sys
sys.modules["numba"] = sys.modules["cvxopt"] = None
import numpy as np
from hyperplan import SVM, load_dataset
X, y = load_dataset("wdbc")
letters, names = (part[:1200] for part in load_dataset("letter"))
for model, sample in [
    (SVM(kernel="linear"), (X, y)),
    (SVM(), (letters, names < "N")),
    (SVM(), (letters[:120], names[:120])),
    (SVM(C=np.inf, kernel="linear", solver="subgradient"), ([[0], [2]], [0, 1])),
]:
    print(model.fit(*sample).kkt_report().satisfied)
try:
    SVM(solver="dual_qp").fit(X, y)
except ImportError as error:
    print(error)
"""
    assert run(code).startswith("True\n" * 4 + "solver='dual_qp' a besoin du paquet cvxopt")


def test_compiles_where_no_cache_can_be_written():
    from hyperplan._fast.jit import compiled

    double = eval("lambda x: 2 * x")  # sans fichier, numba ne trouve aucun dossier pour son cache
    assert compiled(double)(21) == 42


@pytest.mark.parametrize("learner", [SVM, SVR])
def test_changing_coef_leaves_the_model_unharmed(learner):
    model = learner(kernel="linear").fit(X, y)
    before = model.predict(X)
    model.coef_[0] = 0
    assert_array_equal(model.predict(X), before)


def test_residuals_measure_each_violation():
    a, C = np.array([0, 0.5, 2.5, 1, -0.1]), np.array([1, 1, 2, 1, 1])
    found = kkt_residuals(a, np.array([0.3, -0.2, 5, 4, -9]), C, 0.7)
    expected = {"primal_feasibility": 0.3, "dual_feasibility": 0.2, "complementarity": 0.2}
    assert found == pytest.approx(expected | {"stationarity": 0.7})


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["smo", "subgradient"])
def test_residuals_of_an_unfinished_fit(solver):
    model = SVM(kernel="linear", solver=solver, max_iter=3).fit(X, y)
    a, signs, found = model.alpha_, 2 * y - 1, model.kkt_report().residuals
    margins = signs * model.decision_function(X)
    assert found["primal_feasibility"] == pytest.approx(max(0, (1 - margins)[a < 1].max()))
    assert found["complementarity"] == pytest.approx(max(0, (margins - 1)[a > 0].max()))
    drift = np.abs((X - X.mean(axis=0)) @ (model.coef_[0] - (a * signs) @ X)).max()
    assert found["stationarity"] == pytest.approx(drift, abs=1e-12)
    assert max(found.values()) > 0.01


@pytest.mark.parametrize("solver", ["dual_qp", "primal_qp", "subgradient"])
def test_silent_unless_verbose(solver, capfd):
    from cvxopt import solvers

    before = dict(solvers.options)
    SVM(kernel="linear", solver=solver).fit(X, y)
    assert capfd.readouterr() == ("", "")
    SVM(kernel="linear", solver=solver, verbose=True).fit(X, y)
    assert capfd.readouterr() != ("", "")
    assert solvers.options == before


def test_report_names_the_four_regimes():
    # w = 0,5 et b = −1 : y f(x) vaut 3, 1, −0,5, 0,25, 1.
    points, labels = [[-4], [0], [1], [1.5], [4]], [-1, -1, 1, -1, 1]
    report = SVM(kernel="linear", solver="dual_qp").fit(points, labels).kkt_report()
    assert_allclose(report.examples["y f(x)"], [3, 1, -0.5, 0.25, 1])
    regimes = ["au-delà de la marge", "sur la marge", "mal classé", "dans la marge", "sur la marge"]
    assert list(report.examples["régime"]) == regimes
    assert report.counts == {name: regimes.count(name) for name in regimes}
    assert report.satisfied and report.primal == pytest.approx(0.125 + 1.5 + 0.75)
    for shown in (str(report), report._repr_html_()):
        assert all(text in shown for text in ("Complémentarité", "2,375", "mal classé", "−0,500"))


def test_report_places_examples_against_the_tube():
    points, targets = [[0], [1], [2], [1]], [0, 1, 2, 9]
    report = SVR(C=100, epsilon=0.5, kernel="linear").fit(points, targets).kkt_report()
    assert_allclose(report.examples["y − f(x)"], [-0.5, -0.5, -0.5, 7.5], atol=1e-2)
    assert report.counts == {"dans le tube": 0, "sur le bord du tube": 3, "hors du tube": 1}


@pytest.fixture
def ax():
    figure, ax = plt.subplots()
    yield ax
    plt.close(figure)


def drawn(ax, label):
    return next(artist for artist in ax.collections if artist.get_label() == label)


def test_slack_segments_end_on_the_margin(ax):
    model = SVM(kernel="linear", solver="dual_qp").fit(X, y)
    plot_svm(model, X, y, ax, slack=True)
    starts, ends = np.stack(drawn(ax, "ressort").get_segments(), axis=1)
    faulty = model.slack_ > 1e-3
    assert_allclose(model.decision_function(ends), 2 * y[faulty] - 1)
    assert_allclose(np.linalg.norm(ends - starts, axis=1), model.slack_[faulty] * model.margin_)
    assert_allclose(drawn(ax, "vecteur de support").get_offsets(), X[model.support_])
    assert ax.get_aspect() == 1


def test_plot_keeps_chosen_limits(ax):
    ax.set(xlim=(-9, 9), ylim=(-5, 5))
    plot_svm(SVM().fit(X, y), X, y, ax)
    assert (ax.get_xlim(), ax.get_ylim()) == ((-9, 9), (-5, 5))


def test_tube_segments_measure_the_slack(ax):
    model = SVR(epsilon=0.2, solver="dual_qp").fit(X[:, :1], X[:, 1])
    plot_tube(model, X[:, :1], X[:, 1], ax, slack=True)
    starts, ends = np.stack(drawn(ax, "ressort").get_segments(), axis=1)
    assert np.abs(ends - starts).sum() == pytest.approx(model.slack_.sum())


def test_plots_refuse_what_they_cannot_draw(ax):
    with pytest.raises(ValueError, match="kernel='linear'"):
        plot_svm(SVM().fit(X, y), X, y, ax, slack=True)
    with pytest.raises(ValueError, match="un seul attribut"):
        plot_tube(SVR().fit(X, y), X, y, ax)
