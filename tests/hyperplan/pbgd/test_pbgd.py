"""L'estimateur PBGD et la borne d'un modèle déjà entraîné : valeurs, validité, garde-fous."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from hyperplan import PBGD, SVM, AdaBoost, bounds, load_dataset
from hyperplan.datasets import make_environment
from hyperplan.pbgd import BoundWarning, posterior_bound

pytestmark = pytest.mark.filterwarnings("error")
X, y = make_environment("moons").sample(120, random_state=0)
QUICK = {"C": [1, 100], "cv": 3, "random_state": 0}


@pytest.mark.parametrize(
    "model",
    [PBGD(), PBGD(2, "stumps", **QUICK), PBGD(3, "linear", optimizer="cg", **QUICK)],
    ids=["1", "2", "3"],
)
def test_scikit_learn_contract(model):
    results = check_estimator(model, on_skip=None, on_fail=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


@pytest.mark.parametrize("variant", [1, 2, 3])
@pytest.mark.parametrize("kernel", ["linear", "stumps", "rbf", "poly", rbf_kernel])
def test_the_bound_is_that_of_the_returned_classifier(variant, kernel):
    model = PBGD(variant, kernel, ranges=(-2, 2), delta=0.1, **QUICK).fit(X, y)
    rows = model.bound_indices_
    assert (len(rows), model.n_priors_) == ((60, 2) if variant == 2 else (120, 1))
    G = stats.norm.sf(y[rows] * model.decision_function(X[rows])).mean()
    assert model.gibbs_risk_ == pytest.approx(G) == model.gibbs_risk(X[rows], y[rows])
    expected = bounds.seeger_bound(G, len(rows), model.kl_, 0.1 / model.n_priors_)
    assert model.gibbs_bound_ == pytest.approx(expected)
    assert model.risk_bound_ == min(1, 2 * model.gibbs_bound_)
    assert model.bound_is_strict_ and model.bound_caveats_ == ()


@pytest.mark.parametrize("variant", [1, 2, 3])
def test_few_centers_keep_an_exact_gibbs_risk(variant):
    model = PBGD(variant, gamma=2, n_centers=5, **QUICK).fit(X, y)
    rows = model.bound_indices_
    assert model.gibbs_risk_ == pytest.approx(model.gibbs_risk(X[rows], y[rows]))
    assert model.gibbs_bound_ > PBGD(variant, gamma=2, **QUICK).fit(X, y).gibbs_bound_


@pytest.mark.parametrize("variant", [1, 3])
def test_gibbs_risk_and_kl_match_drawn_separators(variant):
    model = PBGD(variant, "linear", **QUICK).fit(X, y)
    drawn = model.coef_ + np.random.default_rng(0).normal(size=(40_000, 2))
    assert np.mean(np.sign(drawn @ X.T) != y) == pytest.approx(model.gibbs_risk_, abs=0.002)
    log_ratio = (stats.norm.logpdf(drawn - model.coef_) - stats.norm.logpdf(drawn)).sum(axis=1)
    assert log_ratio.mean() == pytest.approx(model.kl_, abs=0.05)


@pytest.mark.parametrize("variant", [1, 2, 3])
def test_primal_and_dual_agree(variant):
    primal = PBGD(variant, "linear", tol=1e-6, **QUICK).fit(np.c_[X, np.ones(len(X))], y)
    dual = PBGD(variant, "poly", gamma=1, degree=1, coef0=1, tol=1e-6, **QUICK).fit(X, y)
    scores = primal.decision_function(np.c_[X, np.ones(len(X))])
    assert dual.decision_function(X) == pytest.approx(scores, abs=1e-3)
    assert dual.kl_ == pytest.approx(primal.kl_, abs=1e-3)


def test_a_list_of_gammas_is_paid_for_by_a_union_bound():
    gammas = [0.01, 2, 300]
    model = PBGD(gamma=gammas).fit(X, y)
    alone = [PBGD(gamma=gamma, delta=0.05 / 3).fit(X, y).gibbs_bound_ for gamma in gammas]
    assert (model.gamma_, model.n_priors_, model.gibbs_bound_) == (2, 3, min(alone))
    assert model.gibbs_bound_ > PBGD(gamma=2).fit(X, y).gibbs_bound_
    assert PBGD(2, gamma=gammas, **QUICK).fit(X, y).n_priors_ == 6
    assert PBGD(3, gamma=np.array(gammas), **QUICK).fit(X, y).n_priors_ == 3
    assert PBGD(kernel="linear", gamma=gammas).fit(X, y).n_priors_ == 1


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"gamma": "scale"}, "gamma"),
        ({"gamma": [1, "scale"]}, "gamma"),
        ({"kernel": "stumps"}, "ranges"),
        ({"standardize": True}, "variant=2"),
    ],
)
def test_tuning_on_the_sample_is_reported_except_on_the_prior_part(options, remedy):
    for variant in (1, 3):
        with pytest.warns(BoundWarning, match=remedy):
            model = PBGD(variant, **options, **QUICK).fit(X, y)
        assert not model.bound_is_strict_ and remedy in model.bound_caveats_[0]
    assert PBGD(2, **options, **QUICK).fit(X, y).bound_is_strict_


@pytest.mark.parametrize("kernel", ["rbf", "stumps"])
def test_the_prior_ignores_the_examples_of_the_bound(kernel):
    # Avec une tolérance énorme pour la dernière descente, Q reste égale à P, que l'on observe.
    def prior_scores(points, labels):
        model = PBGD(2, kernel, "scale", 10, standardize=True, random_state=0, tol=1e9)
        assert model.fit(points, labels).kl_ == 0
        return model.decision_function(X), model.bound_indices_

    scores, rows = prior_scores(X, y)
    other_X, other_y = X.copy(), y.copy()
    other_X[rows], other_y[rows] = 50 * X[rows] + 7, 1
    assert np.mean(np.sign(scores) == y) > 0.8
    assert prior_scores(other_X, other_y)[0] == pytest.approx(scores, abs=1e-9)


def test_variant_2_measures_kl_from_the_prior():
    options = {"variant": 2, "kernel": "linear", "C": 0.1, "random_state": 0}
    model = PBGD(**options, tol=1e-7).fit(X, y)
    part = np.delete(np.arange(len(X)), model.bound_indices_)
    psi = (y[:, None] * X / np.linalg.norm(X, axis=1, keepdims=True))[part]
    w_p = np.zeros(2)
    for _ in range(2000):
        w_p += 0.1 * (0.1 * stats.norm.pdf(psi @ w_p) @ psi - w_p)
    assert model.kl_ == pytest.approx(np.sum((model.coef_ - w_p) ** 2) / 2, rel=1e-4)


@pytest.mark.parametrize("name", ["noise", "moons"])
@pytest.mark.parametrize(
    "model",
    [
        PBGD(1, gamma=[0.5, 5, 50]),
        PBGD(2, gamma="scale", C=[1, 1e4], standardize=True, random_state=0),
        PBGD(3, "stumps", ranges=(-3, 3), C=[1, 100], cv=2, random_state=0),
        SVM(C=100, gamma=20),
        AdaBoost(n_rounds=30, ranges=(-3, 3)),
    ],
    ids=["pbgd1", "pbgd2", "pbgd3", "svm", "adaboost"],
)
def test_bounds_hold_on_an_environment_of_known_risk(model, name):
    D, trials, failures = make_environment(name), 40, 0
    fresh_X, fresh_y = D.sample(4000, random_state=trials)
    for seed in range(trials):
        sample = D.sample(80, random_state=seed)
        scores = model.fit(*sample).decision_function(fresh_X)
        if isinstance(model, PBGD):
            gibbs_bound, risk_bound = model.gibbs_bound_, model.risk_bound_
        else:
            bound = posterior_bound(model, *sample)
            gibbs_bound, risk_bound = bound.gibbs_bound, bound.risk_bound
            length = np.sqrt(2 if isinstance(model, SVM) else 20)
            scores = bound.norm * scores / (weight_norm(model) * length)
        failures += stats.norm.sf(fresh_y * scores).mean() > gibbs_bound
        assert np.mean(fresh_y * scores <= 0) <= risk_bound
    assert failures <= 0.05 * trials


def weight_norm(model):
    if isinstance(model, AdaBoost):
        return np.linalg.norm(model.coef_)
    a, gram = model.dual_coef_[0], rbf_kernel(model.support_vectors_, gamma=model.gamma)
    return np.sqrt(a @ gram @ a + model.intercept_[0] ** 2)


def test_votes_bound_is_near_the_published_one():
    # Germain et al. (2009), tableau 1 : 0,207 sur un autre partage des mêmes 435 élus.
    points, labels = load_dataset("votes")
    parts = (np.random.default_rng(seed).permutation(435)[:235] for seed in range(10))
    model = PBGD(kernel="stumps", ranges=(-1, 1))
    values = [model.fit(points[part], labels[part]).gibbs_bound_ for part in parts]
    assert abs(np.mean(values) - 0.207) < 3 * np.std(values)


@pytest.mark.parametrize("solver", ["smo", "subgradient"])
def test_svm_bound_counts_the_bias_as_a_feature(solver):
    points = X + 1
    model = SVM(kernel="linear", solver=solver).fit(points, y)
    w, phi = np.append(model.coef_, model.intercept_), np.c_[points, np.ones(len(X))]
    margins = y * (phi @ w) / np.linalg.norm(phi, axis=1) / np.linalg.norm(w)
    norms = np.linspace(0, 15, 3000)
    G = stats.norm.sf(np.outer(norms, margins)).mean(axis=1)
    values = bounds.seeger_bound(G, len(X), norms**2 / 2, 0.05 / 4)
    bound = posterior_bound(model, points, y, n_priors=4)
    assert bound.gibbs_bound == pytest.approx(values.min(), abs=1e-6)
    assert bound.norm == pytest.approx(norms[values.argmin()], abs=0.01)
    assert bound.strict and bound.kl == pytest.approx(bound.norm**2 / 2)


@pytest.mark.parametrize("model", [SVM(gamma=2), AdaBoost(ranges=(-2, 2))], ids=["svm", "adaboost"])
def test_posterior_bound_reports_the_gibbs_risk_of_its_norm(model):
    bound = posterior_bound(model.fit(X, y), X, y)
    length = np.sqrt(2 if isinstance(model, SVM) else 20)
    margins = y * model.decision_function(X) / (weight_norm(model) * length)
    assert bound.gibbs_risk == pytest.approx(stats.norm.sf(bound.norm * margins).mean())


@pytest.mark.parametrize("model", [SVM(), AdaBoost()], ids=["svm", "adaboost"])
def test_posterior_bound_says_when_it_is_not_strict(model):
    with pytest.warns(BoundWarning):
        bound = posterior_bound(model.fit(X, y), X, y)
    assert not bound.strict and repr(bound).startswith("Valeur indicative")


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_posterior_bound_takes_a_sparse_table(kernel):
    dense, thin = (
        posterior_bound(SVM(1, kernel, gamma=2, tol=1e-8).fit(points, y), points, y).gibbs_bound
        for points in (X, sparse.csr_array(X))
    )
    assert thin == pytest.approx(dense, abs=1e-6)


def test_posterior_bound_refuses_what_the_theorem_does_not_cover():
    with pytest.raises(ValueError, match="semi-défini"):
        posterior_bound(SVM(kernel="sigmoid").fit(X, y), X, y)
    with pytest.raises(ValueError, match="pas SVC"):
        posterior_bound(SVC().fit(X, y), X, y)
    thirds = np.digitize(X[:, 0], [-0.5, 0.5])
    with pytest.raises(ValueError, match="deux classes"):
        posterior_bound(SVM(gamma=1).fit(X, thirds), X, thirds)
    with pytest.raises(ValueError, match="calculable en tout point"):
        posterior_bound(SVM(kernel="precomputed").fit(X @ X.T, y), X @ X.T, y)
    with pytest.raises(NotFittedError):
        posterior_bound(SVM(), X, y)
    with pytest.raises(ValueError, match="étiquette 0"):
        posterior_bound(SVM(gamma=1).fit(X, y), X, (y + 1) // 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"variant": 4}, "variant"),
        ({"kernel": "sigmoid"}, "kernel"),
        ({"kernel": "poly", "coef0": -1}, "semi-défini"),
        ({"kernel": lambda A, B: np.tanh(A @ B.T - 1)}, "semi-défini"),
        ({"gamma": []}, "liste non vide"),
        ({"gamma": [1, -1]}, "gamma"),
        ({"C": [1, 0]}, "C doit"),
        ({"delta": 5}, "delta"),
        ({"prior_fraction": 1}, "prior_fraction"),
        ({"optimizer": "adam"}, "optimizer"),
        ({"cv": 1}, "cv"),
        ({"n_centers": 0}, "n_centers"),
        ({"kernel": "stumps", "ranges": (1, 0)}, "ranges"),
        ({"kernel": "stumps", "ranges": (0, 1), "standardize": True}, "standardize"),
    ],
)
def test_bad_parameters_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        PBGD(**options).fit(X, y)


@pytest.mark.parametrize("variant", [1, 2, 3])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("points", [[[0], [0]], [[1], [1]], [[0], [1e9]]])
def test_degenerate_samples_give_a_useless_but_finite_bound(variant, kernel, points):
    model = PBGD(variant, kernel, random_state=0).fit(points, [0, 1])
    assert model.risk_bound_ == 1 and np.isfinite(model.decision_function(points)).all()


def test_an_interrupted_descent_warns_and_keeps_a_looser_bound():
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        early = PBGD(max_iter=1).fit(X, y)
    assert early.n_iter_ == 1 and early.gibbs_bound_ > PBGD().fit(X, y).gibbs_bound_


def test_works_with_frames_text_labels_and_meta_estimators():
    frame, words = pd.DataFrame(X, columns=["a", "b"]), pd.Series(np.where(y > 0, "oui", "non"))
    model = pickle.loads(
        pickle.dumps(PBGD(2, "stumps", standardize=True, **QUICK).fit(frame, words))
    )
    assert model.score(frame, words) > 0.85 and model.gibbs_risk(frame, words) < 0.2
    assert GridSearchCV(PBGD(), {"gamma": [1e-4, 2]}, cv=2).fit(X, y).best_params_ == {"gamma": 2}
    thirds = np.digitize(X[:, 0], [-0.5, 0.5])
    assert OneVsOneClassifier(PBGD()).fit(X, thirds).score(X, thirds) > 0.85
