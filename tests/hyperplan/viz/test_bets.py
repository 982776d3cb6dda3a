"""Les paris des laboratoires : comment ils se prennent, et ce qu'en dit la bibliothèque."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import binom

from hyperplan import SVM, bounds, viz


def fit(settings, **changes):
    s = settings | changes
    return SVM(s["C"] or np.inf, s["kernel"], s["gamma"], solver="dual_qp").fit(s["X"], s["y"])


def pushed(settings, x):
    X = np.array(settings["X"])
    X[settings["selected"]] = x
    return fit(settings, X=X)


def failure_rate(n, risk, N=1):
    ks = np.arange(n + 1)
    return 1 - (1 - binom.pmf(ks, n, risk)[bounds.binomial_tail_bound(ks, n) < risk].sum()) ** N


@pytest.fixture
def announced(bench):
    """Ouvre un laboratoire, vérifie la réponse qu'il annonce, et le rend avec ses réglages."""

    def check(name, preset, answer):
        source = viz.Lab(name, preset)
        lab = bench(source)
        assert lab.answer() == answer
        return lab, source.settings

    return check


def test_nothing_moves_before_the_bet_and_nothing_is_told_before_it_is_asked(bench):
    lab = bench(viz.Lab("svm", "marge"), decline=False)
    page, before, start = lab.page, lab.state(), lab.point(0)
    reply = page.locator(".lab-reply")
    lab.drag(start, start + [15, 0])
    assert lab.state() == before and "Pariez d’abord" in reply.inner_text()
    page.locator(".lab-options button").first.focus()
    for key in ("Tab", "Enter", "Tab", "Enter"):  # le second choix ; on ne se ravise pas
        page.keyboard.press(key)
    assert page.get_by_role("button", pressed=True).first.inner_text().endswith("pivoter")
    assert "À vous" in reply.inner_text() and page.locator("[data-mark='✓']").count() == 0
    lab.drag(lab.point(0), lab.point(0) + [15, 0])
    assert lab.state() != before and lab.state().keys() == before.keys()
    lab.click("Réponse")
    assert reply.inner_text().startswith("Pari perdu. Elle peut pivoter")
    lab.click("Recommencer")
    page.locator(".lab-options button").first.click()
    assert reply.inner_text().startswith("Non. La bande ne suit pas")


def test_a_finger_wins_a_bet(bench):
    lab = bench(viz.Lab("svm", "marge"), decline=False, width=375, has_touch=True, is_mobile=True)
    for name in ("Non, jamais", "Réponse"):
        lab.page.get_by_role("button", name=name).tap()
    assert lab.page.locator(".lab-reply").inner_text().startswith("Pari gagné.")


def test_a_lab_on_other_data_takes_no_bet(bench):
    lab = bench(viz.Lab("svm", "prix", [[-1, 0], [1, 0]], [-1, 1]), decline=False)
    assert lab.page.locator(".lab-bet").count() == 0 and lab.dial("Vecteurs de support") == 2


def test_only_the_circled_examples_hold_the_boundary(announced):
    lab, settings = announced("svm", "accueil", "Elle ne bouge pas")
    lab.click("Ne garder que les entourés")
    whole, kept, X = fit(settings), lab.state(), settings["X"]
    assert kept["X"] == [X[i] for i in sorted(whole.support_)]
    np.testing.assert_allclose(
        fit(kept).decision_function(X), whole.decision_function(X), atol=1e-4
    )


def test_no_added_example_widens_the_band(announced):
    _, s = announced("svm", "marge", "Non, jamais")
    svm, places = fit(s), np.random.default_rng(0).uniform(-3, 3, (30, 2))
    margins = [fit(s, X=[*s["X"], x], y=[*s["y"], svm.predict([x])[0]]).margin_ for x in places]
    assert min(margins) < svm.margin_ - 0.1 and max(margins) == pytest.approx(svm.margin_, abs=1e-5)


def test_no_width_makes_a_training_error(announced):
    lab, s = announced("svm", "noyau", "Il ne change pas")
    for rank, gamma in enumerate(2.0 ** np.arange(-1, 9), 2):
        lab.page.get_by_role("slider").fill(str(rank))
        assert (lab.state()["gamma"], lab.dial("Erreurs")) == (gamma, 0)
        assert fit(s, gamma=gamma).score(s["X"], s["y"]) == 1


def test_a_nail_pushes_from_the_edge_of_the_band(announced):
    _, s = announced("svm", "clous", "En touchant son bord")
    svm, i = fit(s), s["selected"]
    w, x, y = svm.coef_.ravel(), np.array(s["X"][i]), s["y"][i]
    start = svm.decision_function([x])[0]
    forces = [pushed(s, x + (y * f - start) * w / (w @ w)).alpha_[i] for f in (1.05, 0.95)]
    assert y * start > 1.05 and forces[0] == 0 < forces[1]


def test_one_intruder_crushes_the_band(announced):
    _, s = announced("svm", "intrus", "Elle s’écrase, puis disparaît")
    X, y = np.array(s["X"]), np.array(s["y"])
    start, end = X[s["selected"]], X[y < 0].mean(axis=0)
    margins = [pushed(s, start + share * (end - start)).margin_ for share in (0, 0.3, 0.5)]
    assert margins[0] > margins[1] > margins[2]
    with pytest.raises(ValueError, match="sépar"):
        pushed(s, end)


def test_dearer_springs_leave_fewer_support_vectors(announced):
    _, s = announced("svm", "prix", "Il diminue")
    assert len(fit(s, C=100 * s["C"]).support_) < len(fit(s).support_) / 2


def test_three_examples_carry_a_multiplier(announced):
    _, s = announced("dual", "main", "1, 2 et 4")
    np.testing.assert_allclose(fit(s).alpha_, [0.2, 0.3, 0, 0.5, 0, 0], atol=1e-5)


def test_the_primal_sometimes_rises_under_smo(announced):
    lab, s = announced("dual", "smo", "Il remonte parfois")
    X, y, optimum = np.array(s["X"]), np.array(s["y"]), fit(s)
    K, primals = np.exp(-s["gamma"] * ((X[:, None] - X) ** 2).sum(axis=2)), []
    for _ in range(6):
        lab.click("Un pas de SMO")
        state = lab.state()
        c = y * state["a"]
        primals.append(c @ K @ c / 2 + s["C"] * np.maximum(0, 1 - y * (K @ c + state["b"])).sum())
    assert np.diff(primals).max() > 1
    assert min(primals) > optimum.alpha_.sum() - 0.5 / optimum.margin_**2


def test_larger_test_sets_fail_as_often(announced):
    _, s = announced("borne-test", "couverture", "À peu près la même")
    assert 0.04 < failure_rate(s["n"], s["risk"]) < 0.05
    assert 0.04 < failure_rate(10 * s["n"], s["risk"]) < 0.05


def test_two_candidates_break_the_guarantee(announced):
    _, s = announced("borne-test", "meilleur", "2")
    one, two, twenty = (failure_rate(s["n"], s["risk"], N) for N in (1, 2, 20))
    assert one < s["delta"] and round(two, 3) == 0.087 and twenty > 0.5


def test_the_best_posterior_hesitates(announced):
    lab, s = announced("pac-bayes", "dix-votants", "Un partage entre les meilleurs")
    errors, P = np.array(lab.state()["errors"]), np.full(10, 0.1)

    def bound(Q):
        return bounds.mcallester_bound(Q @ errors / s["m"], s["m"], bounds.kl_divergence(Q, P))

    Q = softmax(minimize(lambda z: bound(softmax(z)), -errors / 2, options={"maxiter": 25}).x)
    assert bound(Q) < bound(np.eye(10)[errors.argmin()]) < bound(P)
    assert np.sort(Q)[-2] > 0.1 and np.diff(np.sort(errors))[0] == 1
