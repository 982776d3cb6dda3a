"""Les jeux réels, contre leurs effectifs publiés ; les environnements, contre la simulation."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm
from sklearn.datasets import load_breast_cancer

from hyperplan import AdaBoost, BallClassifier, LinearSeparator, Perceptron, load_dataset
from hyperplan.datasets import make_environment
from hyperplan.risk import empirical_risk

ENVIRONMENTS = ["mushrooms", "gaussians", "separable", "xor", "moons", "rings", "noise"]


@pytest.mark.parametrize(
    ("name", "shape", "attributes", "missing", "counts"),
    [
        ("mushroom", (8124, 117), 22, 2480, {"vénéneux": 3916, "comestible": 4208}),
        ("votes", (435, 16), 16, 392, {"démocrate": 267, "républicain": 168}),
        ("ionosphere", (351, 34), 34, 0, {"mauvais": 126, "bon": 225}),
        ("sonar", (208, 60), 60, 0, {"roche": 97, "mine": 111}),
        ("wdbc", (569, 30), 30, 0, {"bénigne": 357, "maligne": 212}),
        ("letter", (20000, 16), 16, 0, None),
        ("diabetes", (442, 10), 10, 0, None),
    ],
)
def test_published_counts(name, shape, attributes, missing, counts):
    data = load_dataset(name)
    X, y = data
    assert X.shape == shape == (len(y), len(data.feature_names))
    assert np.isfinite(X).all()
    assert data.frame.shape == (shape[0], attributes + 1)
    assert data.frame.isna().sum().sum() == missing
    assert data.description and data.credit
    if counts:
        assert dict(zip(data.class_names, [sum(y == -1), sum(y == 1)], strict=True)) == counts


def test_encodings():
    assert (load_dataset("mushroom").X.sum(axis=1) == 22).all()
    votes = load_dataset("votes")
    assert (votes.X == 0).sum() == 392
    assert ((votes.X == 1) == (votes.frame.iloc[:, :-1] == "oui")).all(axis=None)
    letter = load_dataset("letter")
    assert tuple(np.unique(letter.y)) == letter.class_names
    assert np.isin(letter.y, ["A", "B"]).sum() == 1555  # 500 + 1055 dans l'article de 2009
    X, benign = load_breast_cancer(return_X_y=True)
    assert np.array_equal(load_dataset("wdbc").X, X)
    assert np.array_equal(load_dataset("wdbc").y, 1 - 2 * benign)


def test_published_mushroom_rule():
    # La notice du jeu annonce 120 erreurs pour la règle fondée sur l'odeur.
    data = load_dataset("mushroom")
    edible = data.frame["odeur"].isin(["amande", "anis", "aucune"])
    assert (edible != (data.y == 1)).sum() == 120


def test_sequences_have_the_published_counts_and_the_splicing_signals():
    data = load_dataset("dna")
    X, y = data
    assert repr(data) == "Dataset('dna' : 3186 exemples, chaînes de caractères)"
    assert [sum(y == name) for name in data.class_names] == [1654, 767, 765]
    assert {len(x) for x in X} == {60} and set("".join(X)) == set("ACGT")
    # Un intron commence presque toujours par GT, et finit par AG.
    assert np.mean([x[30:32] == "GT" for x in X[y == "exon-intron"]]) > 0.98
    assert np.mean([x[28:30] == "AG" for x in X[y == "intron-exon"]]) > 0.98


def test_articles_are_filed_under_the_part_that_their_number_names():
    data = load_dataset("labour_code")
    X, y = data
    numbers = data.frame["article"]
    assert X.shape == (4361,) and numbers.is_unique and data.feature_names == ("texte",)
    assert tuple(np.unique(y)) == data.class_names
    assert len(set(zip(numbers.str[1], y, strict=True))) == 8
    (row,) = np.flatnonzero(numbers == "L3121-27")
    assert "trente-cinq heures" in X[row] and y[row] == "durée et salaire"


def test_each_load_is_a_fresh_copy():
    load_dataset("sonar").X[:] = 0
    assert load_dataset("sonar").X.any()


@pytest.mark.parametrize(("load", "listed"), [(load_dataset, "sonar"), (make_environment, "xor")])
def test_unknown_name_lists_the_choices(load, listed):
    with pytest.raises(ValueError, match=listed):
        load("iris")


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_true_risk_agrees_with_simulation(name):
    D = make_environment(name)
    S, (X, y) = D.sample(60, random_state=0), D.sample(100_000, random_state=1)
    w = np.array([-0.6, 1.0])
    line = LinearSeparator(w, -w @ X.mean(axis=0))

    def bayes(X):
        return np.where(D.density(X, 1) > D.density(X, -1), 1, -1)

    noise = 4 * 0.5 / np.sqrt(len(y))  # quatre écarts types, au pire
    for h in line, AdaBoost(20).fit(*S), BallClassifier(0.6).fit(*S), bayes:
        assert D.risk(h) == pytest.approx(empirical_risk(h, X, y), abs=noise)
    assert D.bayes_risk() == pytest.approx(D.risk(bayes))
    # La formule exacte et l'intégrale numérique sont deux calculs indépendants.
    for h in line, LinearSeparator([1, 0], -X[0, 0]), LinearSeparator([0, 0], 1):
        assert D.risk(h) == pytest.approx(D.risk(h.predict), abs=5e-4)


def test_known_risks_and_densities():
    D = make_environment("gaussians")
    assert D.risk(LinearSeparator([1, 1])) == pytest.approx(norm.sf(np.sqrt(2)), rel=1e-12)
    assert D.bayes_risk() == pytest.approx(norm.sf(np.sqrt(2)), abs=1e-5)
    assert make_environment("noise").bayes_risk() == pytest.approx(0.5)
    D = make_environment("separable")
    X, _ = D.sample(10, random_state=0)
    assert D.density(X, 1) == pytest.approx(
        multivariate_normal(D.means[0], D.covariances[0]).pdf(X)
    )


def test_separable_samples_are_separable():
    D = make_environment("separable")
    for seed in range(10):
        X, y = D.sample(500, random_state=seed)
        assert Perceptron().fit(X, y).score(X, y) == 1


def test_seed_fixes_the_sample():
    D = make_environment("moons")
    assert np.array_equal(D.sample(5, 3)[0], D.sample(5, np.random.default_rng(3))[0])
    assert not np.array_equal(D.sample(5, 3)[0], D.sample(5, 4)[0])


def test_risk_refuses_other_labels():
    D = make_environment("separable")
    X, y = D.sample(30, random_state=0)
    with pytest.raises(ValueError, match="Recodez"):
        D.risk(Perceptron().fit(X, (y + 1) // 2))
