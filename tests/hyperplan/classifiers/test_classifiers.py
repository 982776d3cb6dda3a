"""Les classificateurs de la première partie, contre scikit-learn et contre leurs théorèmes."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn import linear_model
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import AdaBoostClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neighbors import NearestCentroid
from sklearn.utils.estimator_checks import check_estimator

from hyperplan import AdaBoost, BallClassifier, LinearSeparator, MajorityVote, Perceptron
from hyperplan.classifiers import Stumps
from hyperplan.datasets import load_dataset, make_environment

X, y = make_environment("mushrooms").sample(80, random_state=0)
POINTS, _ = make_environment("mushrooms").sample(500, random_state=1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "estimator",
    [LinearSeparator(), BallClassifier(), MajorityVote(), Perceptron(50), AdaBoost(20), Stumps()],
    ids=lambda estimator: type(estimator).__name__,
)
def test_scikit_learn_contract(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


def test_given_separator_survives_fit():
    h = LinearSeparator([-1, 1], 0.5)
    before = h.predict(POINTS)
    h.fit(X, np.where(y > 0, "oui", "non"))
    assert np.array_equal(h.predict(POINTS) == "oui", before == 1)


def test_default_separator_is_the_nearest_centroid():
    expected = NearestCentroid().fit(X, y).predict(POINTS)
    assert np.array_equal(LinearSeparator().fit(X, y).predict(POINTS), expected)


def test_balls_follow_their_definition():
    inside = (cdist(POINTS, X[y == 1]) < 0.7).any(axis=1)
    assert np.array_equal(BallClassifier(0.7).fit(X, y).predict(POINTS) == 1, inside)


@pytest.mark.parametrize("n", [2, 6, 10, 14, 20])
def test_tied_vote_is_negative(n):
    for sign in (-1, 1):
        voters = [LinearSeparator([0], b) for b in [sign] * (n // 2) + [-sign] * (n // 2)]
        assert MajorityVote(voters).predict([[0]]) == -1


def test_gibbs_classifier_errs_at_the_gibbs_risk():
    voters = [LinearSeparator([0, 1], -8), lambda X: np.where(X[:, 0] < 8, 1, -1)]
    vote = MajorityVote(voters, [0.8, 0.2])
    drawn = vote.predict_gibbs(np.tile(X, (500, 1)), random_state=0)
    assert np.mean(drawn != np.tile(y, 500)) == pytest.approx(vote.gibbs_risk(X, y), abs=0.005)
    assert 1 - vote.score(X, y) <= 2 * vote.gibbs_risk(X, y)


@pytest.mark.filterwarnings("error")
def test_vote_keeps_trained_voters_with_their_names_and_labels():
    table, words = pd.DataFrame(X, columns=["pied", "chapeau"]), np.where(y > 0, "oui", "non")
    voter = AdaBoost(5).fit(table, words)
    with pytest.raises(ValueError, match="fit"):
        MajorityVote([voter]).predict(table)
    vote = clone(MajorityVote([voter])).fit(table, words)
    assert np.array_equal(vote.predict(table), voter.predict(table))
    assert vote.gibbs_risk(table, words) == pytest.approx(1 - voter.score(table, words))


def test_stumps_follow_the_protocol():
    k = np.arange(1, 11) / 10
    expected = np.outer(X.min(axis=0), k) + np.outer(X.max(axis=0), 1 - k)
    assert Stumps().fit(X).thresholds_ == pytest.approx(expected.ravel())
    fixed = Stumps(2, ranges=(0, [10, 20])).fit(X)
    assert fixed.get_feature_names_out().tolist() == ["x0 > 5", "x0 > 0", "x1 > 10", "x1 > 0"]
    assert (Stumps().fit_transform([[0.7], [0.7]]) == -1).all()


@pytest.mark.parametrize("seed", range(5))
def test_perceptron_matches_scikit_learn_and_its_theorem(seed):
    X, y = make_environment("separable").sample(100, random_state=seed)
    X += 3
    h = Perceptron().fit(X, y)
    oracle = linear_model.Perceptron(shuffle=False, tol=None, max_iter=h.n_iter_).fit(X, y)
    assert h.coef_ == pytest.approx(oracle.coef_)
    assert h.intercept_ == pytest.approx(oracle.intercept_)
    Z, u = np.column_stack([X, np.ones(100)]), np.array([1, 1, -6]) / np.sqrt(38)
    assert h.n_updates_ <= (Z**2).sum(axis=1).max() / (y * (Z @ u)).min() ** 2


def test_perceptron_warns_when_it_cannot_separate():
    with pytest.warns(ConvergenceWarning, match="séparables"):
        assert Perceptron().fit([[0], [1], [2]], [1, -1, 1]).n_iter_ == 1000


def test_adaboost_matches_scikit_learn():
    class BestColumn(ClassifierMixin, BaseEstimator):
        """Cherche le meilleur votant par force brute : un arbre choisirait selon l'impureté."""

        def fit(self, votes, y, sample_weight):
            self.classes_ = np.unique(y)
            self.best_ = np.argmin(sample_weight @ (votes != y[:, None]))
            return self

        def predict(self, votes):
            return votes[:, self.best_].astype(int)

    h = AdaBoost(25).fit(X, y)
    votes = h.stumps_.transform(X)
    oracle = AdaBoostClassifier(BestColumn(), n_estimators=25).fit(np.hstack([votes, -votes]), y)
    assert h.errors_ == pytest.approx(oracle.estimator_errors_)
    assert h.decision_function(X) == pytest.approx(votes @ h.coef_)
    assert np.array_equal(h.predict(X), oracle.predict(np.hstack([votes, -votes])))


@pytest.mark.parametrize("name", ["sonar", "votes"])
def test_adaboost_training_error_bound(name):
    X, y = load_dataset(name)
    h = AdaBoost().fit(X, y)
    product = np.prod(2 * np.sqrt(h.errors_ * (1 - h.errors_)))
    assert np.exp(-y * h.decision_function(X)).mean() == pytest.approx(product)
    assert 1 - h.score(X, y) <= product


@pytest.mark.filterwarnings("error")
def test_adaboost_stops_on_perfect_or_useless_stumps():
    perfect = AdaBoost().fit([[0], [1]], ["b", "a"])
    assert len(perfect.errors_) == 1 and perfect.predict([[0], [1]]).tolist() == ["b", "a"]
    useless = AdaBoost().fit([[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, -1, -1])
    assert not useless.coef_.any() and useless.predict([[0, 0]]) == -1


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (LinearSeparator([1, 2, 3]), "un poids par attribut"),
        (LinearSeparator([1, np.nan]), "finis"),
        (BallClassifier(-1), "radius"),
        (MajorityVote([]), "au moins un votant"),
        (MajorityVote([np.sign, np.sign], [1, 1]), "somme"),
        (MajorityVote([np.sign, np.sign], [1]), "un poids par votant"),
        (Perceptron(0), "max_iter"),
        (AdaBoost(2.5), "n_rounds"),
        (AdaBoost(ranges=(1, 0)), "min ≤ max"),
        (Stumps(ranges=([0, 0, 0], 1)), "2 valeurs"),
    ],
)
def test_bad_parameters(estimator, cause):
    with pytest.raises(ValueError, match=cause):
        estimator.fit(X, y)


@pytest.mark.parametrize("labels", [(1, 2), (-2, -1), (0, 1), ("a", "b")])
@pytest.mark.parametrize("voter", [None, "separator", "signs", "labels"])
def test_a_vote_reads_one_row_as_it_reads_a_batch(labels, voter):
    X, y = np.arange(4.0)[:, None], np.repeat(labels, 2)
    voters = {
        "separator": [LinearSeparator([1], -1.5)],
        "signs": [lambda X: np.where(X[:, 0] > 1.5, 1, -1)],
        "labels": [lambda X: np.where(X[:, 0] > 1.5, labels[1], labels[0])],
    }.get(voter)
    vote = MajorityVote(voters).fit(X, y)
    assert [vote.predict(X[[i]])[0] for i in range(4)] == list(vote.predict(X)) == list(y)
