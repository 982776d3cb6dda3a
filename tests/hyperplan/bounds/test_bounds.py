"""Les bornes, contre des valeurs publiées, un calcul en précision arbitraire et leur définition."""

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import rel_entr
from scipy.stats import binom, binomtest

from hyperplan import bounds

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
rates, sizes = st.floats(0, 1), st.integers(1, 10**9)
divergences, deltas = st.floats(0, 1e4), st.floats(1e-12, 1)

# r, d, m, KL, puis Seeger, Catoni (C = 1), C-borne et tandem, à δ = 0,05. Seeger et la C-borne
# viennent de GRAAL-Research/majority-vote-bounds, tandem de StephanLorenzen/MajorityVoteBounds.
REFERENCE = [
    (0.2, 0.3, 1000, 2, 0.25602593, 0.29321813, 0.36043, 0.357247),
    (0.1, 0.15, 100, 1, 0.24148731, 0.20661353, 0.58844, 0.562579),
    (0.25, 0.35, 10000, 20, 0.28319421, 0.35276193, 0.37369, 0.414486),
    (0.45, 0.2, 50, 5, 0.75078008, 0.72233492, 1, 1),
    (0, 0, 200, 0, 0.02910795, 0.02351931, 0.15742, 0.124773),
]
# m, risque de Gibbs, ‖w‖ et borne : P. Germain, mémoire de maîtrise (2009), tableau 5.2.
THESIS = [
    (235, 0.069, 4.77, 0.207),
    (170, 0.432, 2.24, 0.587),
    (353, 0.214, 5.48, 0.375),
    (107, 0.334, 3.39, 0.562),
    (144, 0.251, 2.64, 0.422),
    (150, 0.241, 4.43, 0.461),
    (104, 0.342, 3.54, 0.579),
    (343, 0.035, 4.96, 0.129),
]


@pytest.fixture(autouse=True)
def high_precision():
    with mp.workdps(40):
        yield


def exact_tail(k, n, r):
    """Somme la queue de la binomiale en descendant de k, tant que les termes comptent."""
    r = mp.mpf(r)
    term = total = mp.binomial(n, k) * r**k * (1 - r) ** (n - k)
    while k > 0 and term > total * 1e-20:
        term *= k * (1 - r) / ((n - k + 1) * r)
        total, k = total + term, k - 1
    return total


def exact_kl(q, p):
    q, p = mp.mpf(q), mp.mpf(p)
    return (q * mp.log(q / p) if q else 0) + (1 - q) * mp.log((1 - q) / (1 - p))


def test_reference_values():
    r, d, m, kl, seeger, catoni, c_bound, tandem = np.transpose(REFERENCE)
    assert bounds.seeger_bound(r, m, kl) == pytest.approx(seeger, abs=1e-7)
    assert bounds.catoni_bound(r, m, kl, 1) == pytest.approx(catoni, abs=1e-7)
    assert bounds.c_bound(r, d, m, kl) == pytest.approx(c_bound, abs=1e-4)
    assert bounds.tandem_bound(r - d / 2, m, kl) == pytest.approx(tandem, abs=1e-6)
    m, r, norm, published = np.transpose(THESIS)
    assert bounds.seeger_bound(r, m, norm**2 / 2) == pytest.approx(published, abs=0.002)


def test_exact_cases():
    values = bounds.binomial_tail_bound([0, 10, 10, 29, 1000], [10, 10, 100, 100, 10000])
    assert values == pytest.approx([0.258866, 1, 0.163718, 0.373728, 0.105071], abs=1e-6)
    assert bounds.binomial_tail_bound(0, 1000, 5e-8) == pytest.approx(0.0166707, abs=1e-7)
    assert bounds.binomial_tail_bound([0, 3, 10], 10, delta=1).tolist() == [0, 0, 1]
    assert bounds.binomial_interval(0, 10)[0] == 0
    assert bounds.kl_inverse([1, 0.3, 0.3], [0.1, 0, np.inf]).tolist() == [1, 0.3, 1]
    assert bounds.kl_divergence([[1, 0], [0.5, 0.5]], [0.5, 0.5]) == pytest.approx([np.log(2), 0])
    assert bounds.binary_kl([0, 1, 0.5, 0.5], [0, 1, 1, 0]).tolist() == [0, 0, np.inf, np.inf]
    assert bounds.mcallester_bound(0.1, 400, 20) == pytest.approx(0.290360, abs=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("r", "kl"), [(0.1, np.inf), (0, np.inf), (1, 0)])
def test_hopeless_cases_give_one(r, kl):
    assert bounds.mcallester_bound(r, 100, kl) == bounds.seeger_bound(r, 100, kl) == 1
    assert bounds.catoni_bound(r, 100, kl, 2) == bounds.tandem_bound(r, 100, kl) == 1
    assert bounds.c_bound(r, 0, 100, kl) == 1


@pytest.mark.parametrize("delta", [0.05, 1e-12])
@pytest.mark.parametrize(
    ("k", "n"), [(0, 1), (3, 15), (98, 100), (0, 10**9), (1, 10**9), (999, 10**9), (10**7, 10**9)]
)
def test_binomial_bound_in_arbitrary_precision(k, n, delta):
    bound = bounds.binomial_tail_bound(k, n, delta)
    gap = 1e-9 * min(bound, 1 - bound) + 2e-16
    assert exact_tail(k, n, bound - gap) > delta > exact_tail(k, n, min(bound + gap, 1))


@pytest.mark.parametrize("q", [0, 1e-9, 0.01, 0.5, 0.9])
@pytest.mark.parametrize("epsilon", [1e-9, 1e-4, 0.5])
def test_kl_inverse_in_arbitrary_precision(q, epsilon):
    p = bounds.kl_inverse(q, epsilon)
    assert exact_kl(q, p * (1 - 1e-9)) < epsilon < exact_kl(q, p * (1 + 1e-9))


@pytest.mark.parametrize("m", [1, 2, 3, 10, 100, 1000, 1001, 4062])
def test_xi_is_its_sum(m):
    terms = (mp.binomial(m, k) * mp.mpf(k) ** k * mp.mpf(m - k) ** (m - k) for k in range(m + 1))
    assert bounds.xi(m) == pytest.approx(float(mp.fsum(terms) / mp.mpf(m) ** m), rel=1e-10)


def test_xi_for_large_samples():
    assert bounds.xi(100_000) == pytest.approx(396.999726, abs=1e-6)
    m = 10**9  # ξ(m) = ∫ (1 + t/m)^m exp(−t) dt
    integral = mp.quad(lambda t: mp.exp(m * mp.log1p(t / m) - t), [0, 3e4, 1e5, 1e6])
    assert bounds.xi(m) == pytest.approx(float(integral), rel=1e-12)


@pytest.mark.parametrize("n", [1, 15, 200])
@pytest.mark.parametrize("delta", [0.5, 0.05, 0.001])
def test_exact_coverage(n, delta):
    k = np.arange(n + 1)
    upper, (low, high) = (
        bounds.binomial_tail_bound(k, n, delta),
        bounds.binomial_interval(k, n, delta),
    )
    # Le pire vrai risque se trouve juste au-dessus d'une valeur de la borne.
    risks = np.concatenate([np.linspace(0, 1, 501), np.minimum(upper + 1e-12, 1)])[:, None]
    mass = binom.pmf(k, n, risks)
    failure = (mass * (risks > upper)).sum(axis=1)
    assert delta * (1 - 1e-6) < failure.max() <= delta
    assert (mass * ((risks < low) | (risks > high))).sum(axis=1).max() <= delta


@pytest.mark.parametrize("k", [0, 1, 17, 50])
def test_interval_is_clopper_pearson(k):
    expected = binomtest(k, 50).proportion_ci(0.9)
    assert bounds.binomial_interval(k, 50, 0.1) == pytest.approx(tuple(expected), abs=1e-10)


@seeded
@given(rates, sizes, divergences, deltas)
def test_kl_form_is_never_looser(r, m, kl, delta):
    assert r <= bounds.seeger_bound(r, m, kl, delta) <= bounds.mcallester_bound(r, m, kl, delta)


@seeded
@given(rates, sizes, divergences, deltas)
def test_pac_bayes_bounds_are_monotone(r, m, kl, delta):
    # Après le cas de départ : plus de risque, moins d'exemples, plus de KL, plus de confiance.
    R, M = [r, (1 + r) / 2, r, r, r], [m, m, (m + 1) // 2, m, m]
    KL, D = [kl, kl, kl, kl + 1, kl], [delta] * 4 + [delta / 2]
    for values in (
        bounds.mcallester_bound(R, M, KL, D),
        bounds.seeger_bound(R, M, KL, D),
        bounds.catoni_bound(R, M, KL, 0.7, D),
        bounds.tandem_bound(R, M, KL, D),
    ):
        assert np.all((values[0] - 1e-12 <= values) & (values <= 1))


@seeded
@given(rates, st.integers(1, 10**6), deltas)
def test_binomial_bound_is_monotone(r, n, delta):
    k = int(r * (n - 1))
    base, more_errors, more_examples, surer = bounds.binomial_tail_bound(
        [k, k + 1, k, k], [n, n, n + 1, n], [delta, delta, delta, delta / 2]
    )
    assert more_examples <= base <= min(more_errors, surer)


@pytest.mark.parametrize(
    ("r", "d", "m"), [(0.3, 0.4, 500), (0.2, 0.02, 300), (0.1, 0.18, 40), (0.42, 0.47, 5000)]
)
def test_c_bound_against_brute_force(r, d, m):
    D, E = np.meshgrid(np.linspace(0, 0.4999, 1200), np.linspace(0, 0.4999, 1200))
    e = r - d / 2
    divergence = rel_entr(d, D) + rel_entr(e, E) + rel_entr(1 - d - e, 1 - D - E)
    region = divergence <= (2 + np.log((bounds.xi(m) + m) / 0.05)) / m
    region &= (2 * (np.sqrt(E) - E) >= D) & (2 * E + D < 1)
    worst = (1 - (1 - 2 * E - D) ** 2 / (1 - 2 * D))[region].max()
    assert worst <= bounds.c_bound(r, d, m, 1) <= worst + 0.002


def test_c_bound_tends_to_the_empirical_one():
    assert bounds.c_bound(0.3, 0.4, 10**9, 1, 1e-12) == pytest.approx(1 - 0.4**2 / 0.2, abs=0.005)


def test_arrays_broadcast_and_numbers_stay_numbers():
    table = bounds.c_bound([[0.1], [0.2]], 0.1, [100, 1000, 10000], 1)
    assert table.shape == (2, 3)
    assert table[1, 2] == pytest.approx(bounds.c_bound(0.2, 0.1, 10000, 1))
    assert type(bounds.seeger_bound(0.1, 100, 1)) is float


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (bounds.binomial_tail_bound, (0.29, 100), "non leur taux"),
        (bounds.binomial_tail_bound, (100 * (29 / 100), 100), "reçue : 28.999999999999996"),
        (bounds.binomial_tail_bound, (11, 10), "dépasser n"),
        (bounds.binomial_tail_bound, (0, 0), "n doit être un entier"),
        (bounds.binomial_tail_bound, ("3", 10), "doit être un nombre"),
        (bounds.binomial_tail_bound, (1, 10, 0), "delta"),
        (bounds.binomial_interval, (1, 10, 1.5), "delta"),
        (bounds.seeger_bound, (12, 100, 1), "non un compte"),
        (bounds.seeger_bound, ([0.1, np.nan], 100, 1), "NaN"),
        (bounds.mcallester_bound, (0.1, 100, -1), "positif ou nul"),
        (bounds.mcallester_bound, (0.1, 2.5, 100), "m doit être un entier"),
        (bounds.catoni_bound, (0.1, 100, 1, 0), "C doit"),
        (bounds.c_bound, (0.1, 0.3, 100, 1), "mêmes exemples"),
        (bounds.kl_divergence, ([1, 1], [0.5, 0.5]), "somme"),
        (bounds.kl_divergence, ([1.5, -0.5], [0.5, 0.5]), "positifs"),
        (bounds.kl_divergence, ([1], [0.5, 0.5]), "un par votant"),
    ],
)
def test_bad_input_names_its_cause(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
