"""Les risques d'un vote, contre leur définition par paires de votants."""

import numpy as np
import pytest

from hyperplan import KernelRidge, LinearSeparator, risk


@pytest.mark.parametrize("seed", range(30))
def test_definitions_and_inequalities(seed):
    rng = np.random.default_rng(seed)
    m, n = rng.integers(1, 30), rng.integers(1, 8)
    y, Q = rng.choice([-1, 1], m), rng.dirichlet(np.ones(n))
    wrong = rng.random((m, n)) < rng.uniform(0, 0.7)
    votes = np.where(wrong, -1, 1) * y[:, None]
    r, d, e = (
        risk.gibbs_risk(votes, y, Q),
        risk.disagreement(votes, Q),
        risk.joint_error(votes, y, Q),
    )
    assert r == pytest.approx(wrong.mean(axis=0) @ Q)
    assert d == pytest.approx(Q @ (votes[:, :, None] != votes[:, None]).mean(axis=0) @ Q)
    assert e == pytest.approx(Q @ (wrong[:, :, None] & wrong[:, None]).mean(axis=0) @ Q)
    assert risk.empirical_risk(LinearSeparator(Q), votes, y) <= min(2 * r, 4 * e)


@pytest.mark.parametrize(
    ("votes", "y", "Q", "cause"),
    [
        ([[1, 0]], [1], [0.5, 0.5], "votes"),
        ([[1, 1]], [0], [0.5, 0.5], "Recodez"),
        ([[1, 1]], [1], [0.5, 0.6], "somme"),
        ([[1, 1]], [1], [1], "une colonne par poids"),
        ([[1, 1]], [[1]], [0.5, 0.5], "une étiquette par exemple"),
    ],
)
def test_bad_votes(votes, y, Q, cause):
    with pytest.raises(ValueError, match=cause):
        risk.gibbs_risk(votes, y, Q)


@pytest.mark.parametrize(
    ("h", "y", "cause"),
    [
        (LinearSeparator([1]), [0, 1], "même façon"),
        (LinearSeparator([1]), [1], "une étiquette par exemple"),
        (np.sign, [-1, 1], "une étiquette par ligne"),
        ([-1, 1], [-1, 1], "predict"),
    ],
)
def test_bad_classifier_or_labels(h, y, cause):
    with pytest.raises(ValueError, match=cause):
        risk.empirical_risk(h, [[-1], [1]], y)


def test_real_valued_predictions_are_not_counted_as_errors():
    X, y = np.array([[-2.0], [-1], [1], [2]]), np.array([-1, -1, 1, 1])
    for h in (KernelRidge().fit(X, y), lambda X: X[:, 0] / 3):
        with pytest.raises(ValueError, match="nombres réels.*task='classification'"):
            risk.empirical_risk(h, X, y)
    assert risk.empirical_risk(KernelRidge(task="classification").fit(X, y), X, y) == 0
