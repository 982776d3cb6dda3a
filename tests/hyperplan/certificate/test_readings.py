"""Copies, individus, quotas : la borne vaut sous chaque lecture, et reste utile sans eux."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_digits, load_iris
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from hyperplan import SVM, bounds, certify, load_dataset
from hyperplan.certificate.holdout import withheld
from hyperplan.datasets import make_environment


def kinds(certificate):
    return [reading["kind"] for reading in certificate.readings]


@pytest.mark.parametrize("share", [0.3, 0.5])
@pytest.mark.parametrize("size", [1, 2, 3, 8])
def test_an_individual_is_withheld_as_often_whatever_its_size(size, share):
    rng, ids = np.random.default_rng(0), np.arange(20_000).repeat(size)
    train = rng.permutation(len(ids))[round(share * len(ids)) :]
    seen = np.setdiff1d(ids[train], withheld(ids, train, share, np.random.RandomState(0)))
    assert 1 - len(seen) / 20_000 == pytest.approx(share, abs=0.012)


@pytest.mark.parametrize("method", ["holdout", "pac_bayes", "compression"])
def test_pasted_noise_proves_nothing_in_any_method(method):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 8)).repeat(20, axis=0), rng.integers(0, 2, 30).repeat(20)
    model = KNeighborsClassifier(1) if method == "compression" else SVM(10, gamma=1)
    naive, found = (certify(model, X, y, 0.05, method, 0, iid=i) for i in (True, False))
    assert naive.bound < 0.5 < found.bound and kinds(found) == ["declared", "copies"]
    assert naive.repeats_trusted and not found.repeats_trusted


def test_pasting_does_not_improve_a_bound_without_a_test_set():
    X, y = make_environment("gaussians").sample(150, 0)
    twice = np.vstack([X, X]), [*y, *y]
    found = certify(SVM(kernel="linear"), *twice, method="compression")
    k = len(found.compression_indices) // 2
    assert found.bound == pytest.approx(bounds.compression_bound(k, 150))
    bayes = certify(SVM(kernel="linear"), *twice, method="pac_bayes")
    assert bayes.bound >= 2 * bounds.seeger_bound(bayes.gibbs_risk, 150, bayes.kl)


def test_each_statement_is_the_worst_of_its_readings():
    X, y = load_dataset("votes")
    found = certify(DecisionTreeClassifier(), X, y, random_state=0)
    assert kinds(found) == ["declared", "copies"]
    assert found.bound == max(reading["bound"] for reading in found.readings) < 0.2
    k, n = found.errors, len(found.bound_indices)
    assert found.bound == pytest.approx(stats.beta.ppf(0.95, k + 1, n - k))


def test_individuals_are_seen_even_when_their_class_varies():
    rng, who = np.random.default_rng(0), np.arange(60).repeat(8)
    X = pd.DataFrame(rng.normal(size=(60, 4))[who] + rng.normal(0, 0.05, (480, 4)))
    y = rng.integers(0, 2, 60)[who] ^ (rng.random(480) < 0.2)
    found = certify(KNeighborsClassifier(), X.add_prefix("x").assign(c=who), y, random_state=0)
    assert found.readings[1]["column"] == "c" and found.n_groups == 60
    X = X.add_prefix("x").assign(c=who, id=np.arange(480) % 479)  # un numéro répété par mégarde
    assert "c" in [r["column"] for r in certify(KNeighborsClassifier(), X, y).readings]


def test_renumbered_copies_are_still_copies():
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 80, 500)
    X = pd.DataFrame(rng.integers(0, 3, (80, 8))[rows]).add_prefix("x")
    X["id"] = rng.permutation(500) / 1e4
    found = certify(KNeighborsClassifier(1), X, rng.integers(0, 2, 80)[rows], random_state=0)
    assert "copies" in kinds(found) and found.bound > 0.5


def test_a_test_set_copied_from_the_training_set_is_seen_without_its_titles():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 4)), rng.integers(0, 2, 60)
    frame = pd.DataFrame(X, columns=[*"abcd"])
    assert certify(DummyClassifier(), frame, y, test=(X, y)).bound == 1
    assert certify(DummyClassifier(), X, y, test=(frame, y)).bound == 1
    assert list(frame) == [*"abcd"]


def test_ten_named_subjects_are_individuals():
    rng, who = np.random.default_rng(0), np.arange(10).repeat(40)
    X = pd.DataFrame(rng.normal(size=(10, 5))[who] + rng.normal(0, 0.5, (400, 5))).add_prefix("x")
    found = certify(KNeighborsClassifier(), X.assign(sujet=who), who % 2, random_state=0)
    assert found.readings[1]["column"] == "sujet"


@pytest.mark.parametrize(
    ("name", "individuals"),
    [("num_achats", 0), ("no_of_rooms", 0), ("num_client", 1), ("No de dossier", 1), ("num", 1)],
)
def test_a_count_is_not_a_name(name, individuals):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=300), name: rng.poisson(8, 300)})
    found = certify(DummyClassifier(), X, X["x"] > 0, random_state=0)
    assert kinds(found).count("individuals") == individuals


def test_a_small_categorical_table_keeps_its_repeats_unless_it_was_pasted_whole():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 3, (400, 3))
    y = (X[:, 0] > 0) ^ (rng.random(400) < 0.05)
    for table in X, np.eye(3)[X].reshape(400, 9):
        found = certify(DecisionTreeClassifier(), table, y, random_state=0)
        assert found.bound < 0.15 and "individus distincts" in found.to_dict()["assumptions"][-1]
    thrice = certify(DecisionTreeClassifier(), X.repeat(3, axis=0), y.repeat(3), random_state=0)
    assert kinds(thrice) == ["declared", "copies"]


@pytest.mark.parametrize(
    "name", ["wdbc", "sonar", "ionosphere", "letter", "votes", "iris", "digits"]
)
def test_honest_columns_name_no_individual(name):
    loaders = {"iris": load_iris, "digits": load_digits}
    X, y = loaders[name](return_X_y=True) if name in loaders else load_dataset(name)
    assert "individuals" not in kinds(
        certify(DummyClassifier(), X[:2000], y[:2000], random_state=0)
    )


def test_a_test_set_made_class_by_class_promises_only_its_classes():
    images, letters = load_dataset("letter")
    is_h = letters == "H"
    rows = 3000 + np.r_[np.flatnonzero(is_h[3000:])[:300], np.flatnonzero(~is_h[3000:])[:300]]
    model = SVM(gamma=0.03, class_weight="balanced")
    found = certify(model, images[:3000], is_h[:3000], test=(images[rows], is_h[rows]))
    assert found.precision_bounds == {} and found.bound == max(found.class_bounds.values())
    assert "seules les bornes par classe valent" in " ".join(str(found).split())
