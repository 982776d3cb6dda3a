"""Le certificat porte sur le modèle rendu, et ne se trompe pas plus souvent qu'il ne l'annonce."""

import json
import pickle
import runpy
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from project import ROOT
from scipy import sparse, stats
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from hyperplan import PBGD, SVM, LinearSeparator, MajorityVote, bounds, certify
from hyperplan.datasets import make_environment

GAUSSIANS = make_environment("gaussians")
X, Y = GAUSSIANS.sample(200, random_state=0)
SIMULATION = runpy.run_path(str(ROOT / "benchmarks/certify_coverage.py"))
Echo = SIMULATION["Echo"]


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.seen_, self.classes_ = np.ravel(X), np.unique(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.classes_[0])


def flat(certificate):
    return " ".join(str(certificate).split())


def too_many(failures, trials, delta):
    """Vrai si un taux d'échec de δ donnerait moins d'une fois sur mille autant d'échecs."""
    return stats.binom.sf(failures - 1, trials, delta) < 1e-3


def test_holdout_is_clopper_pearson_on_the_returned_model():
    iris = load_iris(as_frame=True)
    points, labels = iris.data, iris.target_names[iris.target]
    certificate = certify(GaussianNB(), points, labels, delta=0.1, random_state=0, iid=True)
    test = certificate.bound_indices
    k = (certificate.estimator.predict(points.iloc[test]) != labels[test]).sum()
    assert (certificate.errors, len(test)) == (k, 45)
    assert certificate.bound == pytest.approx(stats.beta.ppf(0.9, k + 1, 45 - k))
    assert certificate.baseline == pytest.approx(2 / 3)


def test_split_is_disjoint_and_not_stratified():
    rows = np.arange(200.0)[:, None]
    found = [certify(Spy(), rows, Y, random_state=seed, test_size=50) for seed in range(40)]
    assert sorted([*found[0].estimator.seen_, *found[0].bound_indices]) == list(range(200))
    positives = [np.sum(Y[c.bound_indices] > 0) for c in found]
    law = stats.hypergeom(200, np.sum(Y > 0), 50)
    assert np.std(positives) == pytest.approx(law.std(), rel=0.35)


TWICE = np.r_[:200, :20]
ORDERLESS = {
    "holdout": (RandomForestClassifier(3), {}),
    "pac_bayes": (PBGD(variant=2, C=[1], gamma="scale"), {"method": "pac_bayes"}),
    "support": (SVM(), {"method": "compression"}),
    "pick_to_learn": (GaussianNB(), {"method": "compression"}),
    "groups": (RandomForestClassifier(3), {"groups": np.arange(220) // 3}),
    "unlabeled": (RandomForestClassifier(3), {"unlabeled": GAUSSIANS.sample(220, 1)[0]}),
    "test": (RandomForestClassifier(3), {"test": GAUSSIANS.sample(220, 1)}),
}


@pytest.mark.parametrize(("model", "options"), ORDERLESS.values(), ids=ORDERLESS)
def test_the_order_of_the_rows_cannot_matter(model, options):
    def certified(rows):
        moved = {
            name: tuple(part[rows] for part in value) if name == "test" else value[rows]
            for name, value in options.items()
            if name != "method"
        }
        found = certify(model, X[TWICE][rows], Y[TWICE][rows], random_state=0, **options | moved)
        return found.to_dict(), found.estimator.predict(X).tolist()

    assert certified(np.arange(220)) == certified(np.argsort(Y[TWICE])[::-1])


@pytest.mark.slow
def test_coverage_is_close_to_the_promise():
    # Avec δ = 0,3, les échecs sont assez fréquents pour trahir une borne trop lâche aussi.
    failures = 0
    for seed in range(300):
        sample = GAUSSIANS.sample(450, seed)
        certificate = certify(SVM(kernel="linear"), *sample, 0.3, "holdout", 0, test_size=400)
        failures += GAUSSIANS.risk(certificate.estimator) > certificate.bound
    assert failures > 45 and not too_many(failures, 300, 0.3)


@pytest.mark.slow
def test_selection_on_pure_noise_is_harmless_inside_and_fatal_outside():
    rng, inside, outside = np.random.default_rng(0), 0, 0
    for _ in range(60):
        points, labels = rng.normal(size=(100, 500)), rng.choice([-1, 1], 100)
        model = make_pipeline(SelectKBest(k=20), GaussianNB())
        inside += certify(model, points, labels, random_state=0).bound < 0.5
        leaked = SelectKBest(k=20).fit_transform(points, labels)
        outside += certify(GaussianNB(), leaked, labels, random_state=0).bound < 0.5
    assert not too_many(inside, 60, 0.05) and outside > 45


@pytest.mark.slow
def test_grid_search_on_pure_noise():
    grid, cv = {"max_depth": [1, 3, None]}, ShuffleSplit(1, test_size=0.3, random_state=0)
    search, noise = GridSearchCV(DecisionTreeClassifier(), grid, cv=cv), make_environment("noise")
    found = [certify(search, *noise.sample(100, seed), random_state=0) for seed in range(100)]
    assert not too_many(sum(certificate.bound < 0.5 for certificate in found), 100, 0.05)


PAC_BAYES = {
    "svm": SVM(gamma=0.5),
    "svm, gamma=scale": SVM(),
    "pipeline": make_pipeline(StandardScaler(), SVM(kernel="linear")),
    "pbgd1": PBGD(),
    "pbgd2": PBGD(variant=2, C=[1, 10], gamma="scale", standardize=True),
}


@pytest.mark.parametrize("model", PAC_BAYES.values(), ids=PAC_BAYES)
def test_pac_bayes_holds(model):
    noise, (fresh, truth) = make_environment("noise"), GAUSSIANS.sample(4000, 99)
    for seed in range(5):
        assert certify(model, *noise.sample(80, seed), 0.05, "pac_bayes", seed).bound >= 0.5
        certificate = certify(model, *GAUSSIANS.sample(300, seed), 0.05, "pac_bayes", seed)
        assert 1 - certificate.estimator.score(fresh, truth) < certificate.bound < 1


@pytest.mark.parametrize("model", [PBGD(delta=0.5), SVM(kernel="linear")])
def test_pac_bayes_doubles_seeger_at_the_requested_delta(model):
    certificate = certify(model, X, Y, delta=0.01, method="pac_bayes")
    q, p, k = certificate.gibbs_risk, certificate.bound / 2, np.arange(201)
    xi = stats.binom.pmf(k, 200, k / 200).sum()
    kl = stats.entropy([q, 1 - q], [p, 1 - p])
    assert 200 * kl == pytest.approx(certificate.kl + np.log(xi / 0.01), rel=1e-6)
    assert "le double" in flat(certificate)


@pytest.mark.parametrize("cached", [False, True])
def test_pac_bayes_prior_owes_nothing_to_the_examples_of_the_bound(cached, tmp_path):
    model = make_pipeline(StandardScaler(), SVM(), memory=str(tmp_path) if cached else None)
    first = certify(model, X, Y, method="pac_bayes", random_state=0)
    prior = np.delete(X, first.bound_indices, axis=0)
    assert len(prior) == 40
    np.testing.assert_allclose(first.estimator[0].scale_, prior.std(axis=0))
    assert first.estimator[-1].gamma == pytest.approx(1 / 2)  # deux attributs de variance 1


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (SVC(), "holdout"),
        (GridSearchCV(SVM(), {"gamma": [0.1, 1]}), "holdout"),
        (SVM(kernel="sigmoid", gamma=1), "semi-défini"),
        (PBGD(gamma="scale"), "ne serait pas valide"),
        (PBGD(kernel="stumps"), "ne serait pas valide"),
        (PBGD(standardize=True), "ne serait pas valide"),
    ],
)
def test_pac_bayes_refuses(model, message):
    with pytest.raises(ValueError, match=message):
        certify(model, X, Y, method="pac_bayes")


@pytest.mark.parametrize(
    ("model", "n", "scheme"),
    [
        (SVM(gamma=0.5), 200, "vecteurs de support"),
        (make_pipeline(StandardScaler(), SVM()), 160, "vecteurs de support"),
        (make_pipeline(StandardScaler(), GaussianNB()), 120, "Pick-to-Learn"),
    ],
)
def test_compression(model, n, scheme):
    certificate = certify(model, X, Y, 0.1, "compression", 0)
    rows, kept = certificate.bound_indices, certificate.compression_indices
    wrong = rows[certificate.estimator.predict(X[rows]) != Y[rows]]
    assert len(rows) == n and set(wrong) <= set(kept) <= set(rows)
    assert certificate.bound == pytest.approx(bounds.compression_bound(len(kept), n, 0.1))
    assert 1 - certificate.estimator.score(*GAUSSIANS.sample(4000, 99)) < certificate.bound < 1
    assert scheme in flat(certificate) and certificate.to_dict()["n_compression"] == len(kept)


def test_a_fitted_estimator_starts_afresh_and_is_left_alone():
    noise, labels = make_environment("noise").sample(200, 0)
    forest = RandomForestClassifier(10, warm_start=True, bootstrap=False).fit(noise, labels)
    trees = list(forest.estimators_)
    certificate = certify(forest, noise, labels, random_state=0)
    assert certificate.errors > 15 and forest.estimators_ == trees
    assert "déjà entraîné" in flat(certificate) and "pas mieux" in flat(certificate)
    kept = FrozenEstimator(forest)
    search = GridSearchCV(make_pipeline(SVC()), {"svc": [kept]})
    for frozen in kept, make_pipeline(StandardScaler(), kept), search:
        with pytest.raises(ValueError, match="FrozenEstimator"):
            certify(frozen, noise, labels)


def test_trained_voters_are_refused_unless_the_test_set_is_the_users():
    noise = make_environment("noise")
    points, labels = noise.sample(300, 0)
    tree = DecisionTreeClassifier().fit(points, labels)
    vote = MajorityVote([tree])
    for model in vote, make_pipeline(FunctionTransformer(), vote), [GaussianNB(), vote]:
        with pytest.raises(ValueError, match="DecisionTreeClassifier déjà entraîné"):
            certify(model, points, labels)
    honest = certify(vote, points, labels, test=noise.sample(300, 1))
    assert honest.bound > 0.5 and "gardé tel quel" in honest.warnings[0]


def test_what_cannot_be_checked_is_the_first_assumption():
    tree = DecisionTreeClassifier().fit(X, Y)
    for model in MajorityVote([tree.predict]), MajorityVote([LinearSeparator([1, 1], 0)]):
        first = certify(model, X, Y).to_dict()["assumptions"][0]
        assert "ni poids, ni votant, ni fonction" in first


def test_own_test_set_and_finalists():
    points, labels = GAUSSIANS.sample(150, 1)
    models = [Spy(), GaussianNB(), DecisionTreeClassifier(random_state=0)]
    certificate = certify(models, X, Y, test=(points, labels))
    errors = [(model.fit(X, Y).predict(points) != labels).sum() for model in models]
    expected = [stats.beta.ppf(1 - 0.05 / 3, k + 1, 150 - k) for k in errors]
    assert [c.bound for c in certificate.finalists] == pytest.approx(expected)
    assert certificate.bound == pytest.approx(min(expected)) and certificate.delta == 0.05
    assert certificate.class_delta == pytest.approx(0.05 / 12)
    np.testing.assert_allclose(certificate.finalists[1].estimator.theta_, models[1].theta_)
    for words in "200 pour l'entraînement ; 150 pour", "delta/3", "delta/12", "(retenu)":
        assert words in flat(certificate)
    assert certify(GaussianNB(), X, Y, test=(X[:9], Y[:9])).bound == 1


def test_pac_bayes_pays_for_finalists():
    models = [SVM(gamma=0.1), SVM(gamma=1)]
    alone = [certify(model, X, Y, 0.025, "pac_bayes", 0).bound for model in models]
    assert certify(models, X, Y, 0.05, "pac_bayes", 0).bound == pytest.approx(min(alone))


SHARED_DELTA = list(SIMULATION["PROBLEMS"])[:6]


@pytest.mark.slow
@pytest.mark.parametrize("problem", SIMULATION["PROBLEMS"])
def test_coverage_of_each_promise(problem):
    # Avec δ = 0,3, ne pas partager δ, ou mal tirer les groupes, se voit en 100 tirages.
    trials = 8 if problem.startswith("commande") else 100 if problem in SHARED_DELTA else 30
    for count in SIMULATION["failures"](problem, trials, 0.3).values():
        assert not too_many(count, trials, 0.3)


def frauds(caught, alarms):
    truth = np.repeat(["fraude", "honnête"], [46, 1454])
    answers = np.repeat(["fraude", "honnête"] * 2, [caught, 46 - caught, alarms, 1454 - alarms])
    return certify(Echo(), [[0], [1]], ["fraude", "honnête"], test=(answers[:, None], truth))


def test_a_rare_class_is_judged_fairly():
    timid, weighted = frauds(16, 2), frauds(35, 120)
    assert weighted.confusion.loc["fraude"].tolist() == [35, 11]
    assert weighted.class_bounds["fraude"] == pytest.approx(stats.beta.ppf(1 - 0.0125, 12, 35))
    assert weighted.precision_bounds["fraude"] == pytest.approx(stats.beta.ppf(0.0125, 35, 121))
    assert weighted.bound > weighted.baseline and weighted.beats_baseline
    assert weighted.balanced_bound < timid.balanced_bound
    recall = f"{np.floor(1000 * stats.beta.ppf(0.0125, 35, 12)) / 10}".replace(".", ",")
    assert f"détecte au moins {recall} % des « fraude » (test : 35 sur 46)" in flat(weighted)
    assert "aucun apprentissage" not in flat(weighted)
    silent = frauds(0, 0)
    assert (silent.class_bounds["fraude"], silent.precision_bounds["fraude"]) == (1, 0)
    assert "aucun apprentissage" in flat(silent)


def test_finalists_can_be_chosen_by_balanced_risk():
    rng = np.random.default_rng(0)
    rare = rng.random(1500) < 0.05
    points = rng.normal(size=(1500, 2)) + rare[:, None]
    models = [SVM(kernel="linear", class_weight=weights) for weights in (None, "balanced")]
    plain = certify(models, points, rare, random_state=0)
    fair = certify(models, points, rare, random_state=0, criterion="balanced")
    assert plain.estimator.class_weight is None and "déséquilibrées" in flat(plain)
    assert "plus d'exemples" not in flat(plain)
    assert fair.estimator.class_weight == "balanced" and "Attention" not in flat(fair)
    assert fair.balanced_bound == min(c.balanced_bound for c in plain.finalists) < 0.5


def test_the_model_trained_on_everything():
    more = GAUSSIANS.sample(500, 1)[0]
    found = certify(GaussianNB(), X, Y, 0.1, random_state=0, unlabeled=more)
    test, whole = found.bound_indices, GaussianNB().fit(X, Y)
    part = GaussianNB().fit(np.delete(X, test, axis=0), np.delete(Y, test))
    k, d = (
        np.sum(part.predict(X[test]) != Y[test]),
        np.sum(part.predict(more) != whole.predict(more)),
    )
    assert found.bound == pytest.approx(
        stats.beta.ppf(0.95, [k + 1, d + 1], [60 - k, 500 - d]).sum()
    )
    np.testing.assert_allclose(found.estimator.theta_, whole.theta_)
    assert not found.class_bounds and "sans étiquette sont nouveaux" in flat(found)
    assert json.loads(json.dumps(found.to_dict()))["disagreement"]["count"] == d
    assert certify(GaussianNB(), X, Y, unlabeled=X).bound == 1  # ils ne sont pas nouveaux


def test_a_third_class_does_not_change_the_compression_scheme():
    labels = np.append(Y[:-3], [7] * 3)
    found = certify(SVM(gamma=0.5), X, labels, method="compression")
    kept = found.compression_indices
    assert found.compression_scheme == "vecteurs de support" and "optimum exact" in flat(found)
    assert set(np.flatnonzero(found.estimator.predict(X) != labels)) <= set(kept)
    rebuilt = SVM(gamma=0.5, tol=1e-7).fit(X[kept], labels[kept])
    np.testing.assert_array_equal(rebuilt.predict(X), found.estimator.predict(X))


def test_many_classes_are_summed_up():
    truth = np.arange(8).repeat(np.arange(2, 10))
    certificate = certify(Echo(), np.arange(8)[:, None], range(8), test=(truth[:, None], truth))
    low, high = (f"{np.floor(1000 * (0.05 / 8) ** (1 / n)) / 10}".replace(".", ",") for n in (5, 9))
    assert f"5 autres classes, ce minorant va de {low} % à {high} %." in flat(certificate)
    assert flat(certificate).count("Il détecte") == 3


def test_a_class_missing_on_either_side_is_promised_nothing():
    labels = np.array([0, 1, 3] * 20)
    certificate = certify(Echo(), [[0], [1], [2]], [0, 1, 2], test=(labels[:, None], labels))
    sure = 1 - (0.05 / 3) ** (1 / 20)
    assert certificate.class_bounds == pytest.approx({0: sure, 1: sure, 2: 1, 3: 1})
    assert not certificate.precision_bounds


def test_groups_stay_whole_and_count_once():
    groups = np.append(np.random.default_rng(0).integers(0, 40, 160), range(40))
    rows = np.arange(200.0)[:, None]
    certificate = certify(Spy(), rows, Y, groups=groups.astype(str), random_state=0)
    tested, seen = groups[certificate.bound_indices], certificate.estimator.seen_.astype(int)
    assert len(tested) == len(set(tested)) == 12 and certificate.n_groups == 40
    assert sorted(seen) == np.flatnonzero(~np.isin(groups, tested)).tolist()
    assert "Les groupes sont indépendants" in flat(certificate)
    search = GridSearchCV(GaussianNB(), {"var_smoothing": [1e-9]}, cv=GroupKFold(2))
    assert certify(search, X, Y, groups=groups).estimator.n_splits_ == 2
    chain = make_pipeline(StandardScaler(), search)
    assert certify(chain, X, Y, groups=groups).estimator[-1].n_splits_ == 2
    bayes = certify(SVM(gamma=1), X, Y, method="pac_bayes", groups=groups)
    assert sorted(groups[bayes.bound_indices]) == list(range(40))
    twice = certify(GaussianNB(), np.vstack([X, X]), [*Y, *Y], groups=[*range(200)] * 2)
    assert len(twice.readings) == 1
    renamed = certify(GaussianNB(), np.vstack([X, X]), [*Y, *Y], groups=range(400))
    assert [reading["kind"] for reading in renamed.readings] == ["declared", "copies"]


def test_seed_reaches_the_estimator():
    model = make_pipeline(RandomForestClassifier(3))
    first, second = (certify(model, X, Y, random_state=3).estimator for _ in range(2))
    np.testing.assert_array_equal(first.predict_proba(X), second.predict_proba(X))


@pytest.mark.parametrize("kind", [np.array, pd.DataFrame, sparse.coo_matrix, np.ndarray.tolist])
def test_containers_and_duplicates(kind):
    expected = certify(LogisticRegression(), X, Y, random_state=0).bound
    certificate = certify(
        LogisticRegression(), kind(X), pd.Series(Y, np.arange(200)[::-1]), 0.05, "holdout", 0
    )
    assert certificate.bound == expected and not certificate.warnings
    doubled = certify(LogisticRegression(), kind(np.vstack([X, X[:7]])), [*Y, *Y[:7]])
    assert "identiques sont des copies" in flat(doubled)


def test_precomputed_kernel():
    gram = certify(SVC(kernel="precomputed"), X @ X.T, Y, random_state=0)
    test = gram.bound_indices
    linear = SVC(kernel="linear").fit(np.delete(X, test, axis=0), np.delete(Y, test))
    assert gram.errors == np.sum(linear.predict(X[test]) != Y[test])


def test_display_rounds_against_us():
    certificate = certify(GaussianNB(), X, Y, random_state=0)
    assert "Avec une confiance de 95 %" in flat(certificate) and "Attention" not in flat(
        certificate
    )
    assert "au plus 7,3 %" in flat(replace(certificate, bound=0.07201))
    assert "au plus 0,01 %" in flat(replace(certificate, bound=1e-6))
    assert "confiance de 99,999995 %" in flat(replace(certificate, delta=5e-8))
    assert str(certificate).encode("cp1252").decode("cp1252") == str(certificate)
    assert json.loads(json.dumps(certificate.to_dict()))["bound"] == certificate.bound
    assert str(pickle.loads(pickle.dumps(certificate))) == str(certificate)


def test_a_notebook_shows_the_same_words_and_labels_stay_text():
    certificate = certify(GaussianNB(), X, np.where(Y > 0, "<b>", "a & b"), random_state=0)
    words = " ".join(ElementTree.fromstring(certificate._repr_html_()).itertext())
    assert words.split() == [word for word in str(certificate).split() if word != "-"]


def test_a_certificate_pickled_without_the_new_fields_opens():
    certificate = certify(GaussianNB(), X, Y, random_state=0)
    for name in list(vars(certificate))[12:]:
        del vars(certificate)[name]
    opened = pickle.loads(pickle.dumps(certificate))
    assert opened.class_bounds == {} and "140 pour l'entraînement ; 60 pour" in flat(opened)
    assert opened.to_dict()["beats_baseline"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"delta": 5}, "delta"),
        ({"method": "cv"}, "method"),
        ({"test_size": 200}, "test_size"),
        ({"test_size": 1.0}, "test_size"),
        ({"test_size": 199}, "plus d'exemples"),
        ({"y": np.ones(200)}, "une seule classe"),
        ({"y": X[:, 0]}, "continues"),
        ({"y": [None, *Y[1:]]}, "manquent"),
        ({"y": [np.nan, *np.where(Y > 0, "oui", "non")[1:]]}, "manquent"),
        ({"estimator": LinearRegression()}, "classificateur"),
        ({"estimator": SVM}, "classificateur"),
        ({"estimator": []}, "classificateur"),
        ({"y": Y[1:]}, "200 descriptions et 199 étiquettes"),
        ({"groups": [1, 2]}, "chacune des 200 lignes"),
        ({"groups": [None, *range(199)]}, "chacune des 200 lignes"),
        ({"groups": np.zeros(200)}, "1 groupes"),
        ({"criterion": "recall"}, "criterion"),
        ({"criterion": "balanced", "unlabeled": X}, "sans unlabeled"),
        ({"unlabeled": X[:0]}, "au moins un exemple"),
        ({"unlabeled": X, "test": (X, Y)}, "exclut test"),
        ({"test": X}, r"test=\(X_test, y_test\)"),
        ({"test": (X, Y), "groups": range(200)}, "groups_test"),
        ({"test": (X, Y, range(199, 399)), "groups": range(200)}, "1, dont « 199 »"),
        ({"test": (X, Y.astype(str))}, "aucune classe en commun"),
        ({"test": (X, Y), "method": "pac_bayes"}, "retirez test"),
    ],
)
def test_bad_input(change, message):
    with pytest.raises(ValueError, match=message):
        certify(**{"estimator": GaussianNB(), "X": X, "y": Y} | change)
