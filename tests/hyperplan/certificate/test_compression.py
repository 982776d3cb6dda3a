"""Les bornes de compression : leurs valeurs, la stabilité qu'elles supposent, leur couverture."""

import mpmath as mp
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from hyperplan import SVM, bounds, load_dataset
from hyperplan.certificate.compression import counts_support, pick_to_learn, support_set
from hyperplan.datasets import make_environment

pytestmark = pytest.mark.filterwarnings("error")

# Une distribution sur douze exemples : les doublons et les égalités y sont la règle, et le vrai
# risque est une somme. Chaque point porte l'étiquette minoritaire avec probabilité 0,04.
ATOMS = np.tile([-3.0, -2, -1, 1, 2, 3], 2)[:, None]
LABELS = np.repeat([-1, 1, 1, -1], 3)
MASSES = np.repeat([0.96, 0.04], 6) * np.tile([0.3, 0.17, 0.03, 0.03, 0.17, 0.3], 2)


def atoms(m, seed):
    drawn = np.random.default_rng(seed).choice(12, m, p=MASSES)
    return ATOMS[drawn], LABELS[drawn]


@pytest.mark.parametrize(
    ("k", "m", "classical", "stable"),
    [
        (0, 100, 0.073192, 0.043865),
        (10, 100, 0.345018, 0.205132),
        (17, 1555, 0.063979, 0.020302),
        (117, 208, 0.803339, 0.668451),
        (5, 5, 1, 1),
    ],
)
def test_reference_values(k, m, classical, stable):
    assert bounds.compression_bound(k, m, form="classical") == pytest.approx(classical, abs=1e-6)
    assert bounds.compression_bound(k, m) == pytest.approx(stable, abs=1e-6)


@pytest.mark.parametrize(("k", "m", "delta"), [(0, 1, 0.5), (29, 30, 0.05), (40, 900, 1e-12)])
def test_the_bound_solves_its_equation_in_arbitrary_precision(k, m, delta):
    with mp.workdps(40):
        rest = 1 - mp.mpf(bounds.compression_bound(k, m, delta))
        total = sum(mp.binomial(j, k) * rest ** (j - m) for j in range(k, m))
        assert float(total * delta / m / mp.binomial(m, k)) == pytest.approx(1, rel=1e-8)


def test_the_bound_grows_with_k_and_lies_between_its_two_neighbours():
    k = np.arange(41)
    stable = bounds.compression_bound(k, 40)
    assert np.all(np.diff(stable) > 0)
    assert np.all(stable >= bounds.binomial_tail_bound(k, 40))
    classical = bounds.compression_bound(k, 40, form="classical")
    assert np.all(stable[:39] < classical[:39]) and stable[39:] == pytest.approx(classical[39:])


def test_exact_coverage_when_the_kept_examples_are_the_errors_of_a_fixed_classifier():
    k, risks = np.arange(61), np.linspace(0.001, 0.999, 999)[:, None]
    failures = (binom.pmf(k, 60, risks) * (bounds.compression_bound(k, 60) < risks)).sum(axis=1)
    assert 0.005 < failures.max() <= 0.05


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((11, 10), "dépasser m"),
        ((0.1, 10), "non leur proportion"),
        ((1, 10, 0), "delta"),
        ((1, 10, 0.05, "autre"), "form"),
        ((1, 10**9), "trop de termes"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        bounds.compression_bound(*arguments)


def test_seventeen_letters_certify_two_percent():
    images, letters = load_dataset("letter")
    pair = np.isin(letters, ["A", "B"])
    assert len(support_set(SVM(C=np.inf, kernel="linear"), images[pair], letters[pair])) == 17


@pytest.mark.parametrize("solver", ["smo", "dual_qp", "primal_qp"])
@pytest.mark.parametrize(
    ("X", "y", "C", "kept"),
    [
        ([[0], [1], [3], [9]], [-1, 1, 1, 1], 0.1, [0, 1, 2]),  # a_3 = 0, mais il retient b
        ([[0, 0], [2, 0], [2, 1], [0, 1], [5, 0]], [-1, 1, 1, -1, 1], np.inf, [0, 1, 2, 3]),
        ([[0], [0], [2], [2], [2], [4]], [-1, -1, 1, 1, 1, 1], 10, [0, 1, 2, 3, 4]),
        ([[1], [1], [1]], [-1, 1, 1], 1, [0, 1, 2]),  # w = 0
    ],
)
def test_examples_that_hold_the_solution_without_a_multiplier_are_counted(X, y, C, kept, solver):
    assert support_set(SVM(C, "linear", solver=solver), X, y).tolist() == kept


GAUSSIANS = make_environment("gaussians")
CASES = {
    "ordinary": (lambda: SVM(10, "linear"), GAUSSIANS.sample),
    "loose tol": (lambda: SVM(10, "linear", tol=0.9), GAUSSIANS.sample),
    "no free vector": (lambda: SVM(0.02, "linear"), GAUSSIANS.sample),
    "duplicates and ties": (lambda: SVM(1, "linear"), atoms),
    "duplicates, Gaussian kernel": (lambda: SVM(10, gamma=0.1), atoms),
}


@pytest.mark.parametrize(("make", "sample"), CASES.values(), ids=CASES)
def test_the_support_set_is_stable_and_rebuilds_the_svm(make, sample):
    for seed in range(15):
        (X, y), full, part = sample(120, seed), make(), make()
        kept = support_set(full, X, y)
        rows = np.union1d(kept, np.arange(0, 120, 3 + seed))
        assert rows[support_set(part, X[rows], y[rows])].tolist() == kept.tolist()
        assert part.decision_function(X) == pytest.approx(full.decision_function(X), abs=1e-4)
        assert set(np.flatnonzero(full.predict(X) != y)) <= set(kept)


def band_probability(svm, sample):
    """Pr(y f(x) ≤ 1), exactement : une somme sur les atomes, ou deux queues gaussiennes."""
    if sample is atoms:
        return MASSES @ (LABELS * svm.decision_function(ATOMS) <= 1 + 1e-6)
    w, b = svm.coef_[0], svm.intercept_[0]
    return norm.cdf(1, w.sum() + np.array([b, -b]), np.linalg.norm(w)).mean()  # centres ±(1, 1)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_the_support_bound_covers_the_whole_band(case):
    # Plus exigeant que le risque, qui reste très en dessous : la borne majore Pr(y f(x) ≤ 1).
    make, sample = CASES[case]
    limits = bounds.compression_bound(np.arange(61), 60, delta=0.2)
    failures = naive_failures = without_free_vector = 0
    for seed in range(100):
        svm = make()
        k = len(support_set(svm, *sample(60, seed)))
        band, a = band_probability(svm, sample), np.abs(svm.dual_coef_[0])
        failures += band > limits[k]
        naive_failures += band > limits[len(a)]
        without_free_vector += np.allclose(a, svm.C)
    assert failures <= 20
    if sample is atoms:  # l'épreuve peut échouer : les multiplicateurs oublient des doublons
        assert naive_failures > 20
    if case == "no free vector":
        assert without_free_vector >= 10


def test_what_the_support_bound_cannot_cover_is_refused_or_left_to_pick_to_learn():
    X, y = GAUSSIANS.sample(80, 0)
    with pytest.raises(ValueError, match="solution exacte"):
        support_set(SVM(gamma=1, max_iter=2), X, y)
    with pytest.raises(ValueError, match="fixée d'avance"):
        support_set(SVM(), X, y)
    assert counts_support(SVM())
    odd = {"kernel": "sigmoid"}, {"solver": "subgradient"}, {"class_weight": "balanced"}
    for model in (SVC(), *(SVM(gamma=1, **options) for options in odd)):
        with pytest.raises(ValueError, match="employez pick_to_learn"):
            support_set(model, X, y)
    with pytest.raises(ValueError, match="précalculée"):
        pick_to_learn(SVM(kernel="precomputed"), X @ X.T, y, np.arange(40), np.arange(40, 80))
    with pytest.raises(ValueError, match="deux classes"):
        pick_to_learn(SVC(), X, y, np.flatnonzero(y > 0), np.flatnonzero(y < 0))


@pytest.mark.parametrize(
    "model",
    [
        SVM(tol=0.9),
        RidgeClassifier(),
        DecisionTreeClassifier(random_state=0),
        KNeighborsClassifier(1),
    ],
    ids=lambda model: type(model).__name__,
)
def test_pick_to_learn_is_stable_and_keeps_every_error(model):
    X, y = GAUSSIANS.sample(400, 0)
    X = pd.DataFrame(X.round(), columns=["a", "b"])  # l'arrondi crée des égalités
    y = np.where(y > 0, "oui", "non")
    start, pool = np.split(np.arange(400), [30])
    h, picked = pick_to_learn(model, X, y, start, pool)
    assert len(set(picked)) == len(picked) > 20  # les derniers tours choisissent par lots
    assert set(pool[h.predict(X)[pool] != y[pool]]) <= set(picked)
    again, same = pick_to_learn(model, X, y, start, np.union1d(picked, pool[::3]))
    assert same.tolist() == picked.tolist() and np.all(again.predict(X) == h.predict(X))


@pytest.mark.slow
def test_pick_to_learn_covers_the_true_risk():
    start, pool, failures = np.arange(20), np.arange(20, 70), 0
    limits = bounds.compression_bound(np.arange(51), 50, delta=0.2)
    for seed in range(100):
        h, picked = pick_to_learn(
            DecisionTreeClassifier(random_state=0), *atoms(70, seed), start, pool
        )
        failures += MASSES @ (h.predict(ATOMS) != LABELS) > limits[len(picked)]
    assert failures <= 20


def test_pick_to_learn_is_not_fooled_by_a_learner_that_memorises_noise():
    X, y = make_environment("noise").sample(200, 0)
    h, picked = pick_to_learn(KNeighborsClassifier(1), X, y, np.arange(80), np.arange(80, 200))
    assert h.score(X, y) == 1 and bounds.compression_bound(len(picked), 120) > 0.5
