"""Les laboratoires, maniés dans Chromium ; leurs nombres sont ceux de la bibliothèque."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import binom

from hyperplan import SVM, bounds, viz
from hyperplan.viz.lab.presets import PRESETS
from hyperplan.viz.live import STATIC_VARIABLE, WIDGET_VIEW

EVERY = [(name, preset) for name in PRESETS for preset in PRESETS[name]]


def library_svm(state):
    gamma = 1 if state["kernel"] == "poly" else state["gamma"]
    svm = SVM(state["C"] or np.inf, state["kernel"], gamma, degree=2, coef0=1, solver="dual_qp")
    return svm.fit(state["X"], state["y"])


def assert_agrees(lab):
    state = lab.state()
    svm, y = library_svm(state), np.array(state["y"])
    np.testing.assert_allclose(state["a"], svm.alpha_, atol=1e-4 * svm.alpha_.max())
    assert state["b"] == pytest.approx(svm.intercept_[0], abs=1e-3, rel=1e-4)
    assert lab.dial("Marge") == pytest.approx(svm.margin_, abs=6e-4)
    assert lab.dial("Vecteurs de support") == len(svm.support_)
    signed = y * svm.decision_function(state["X"])
    assert lab.dial("Erreurs") == np.sum(signed < 0) == state["regimes"].count("mal classé")
    assert state["regimes"].count("sur la marge") == np.sum(np.abs(signed - 1) <= 1e-3)
    return svm


@pytest.mark.parametrize("preset", PRESETS["svm"])
def test_a_dragged_point_gives_the_librarys_solution(bench, preset):
    lab = bench(viz.Lab("svm", preset))
    before = assert_agrees(lab)
    index = before.alpha_.argmax() if preset != "prix" else 0
    start, old = lab.point(index), lab.state()["X"][index]
    lab.drag(start, start + [9, -14])
    assert lab.point(index) == pytest.approx(start + [9, -14], abs=2)
    assert lab.state()["X"][index][1] > old[1]
    assert_agrees(lab)


def outline(lab, region, source):
    """Les points, dans les coordonnées du problème, du contour visible d'une région."""
    path = lab.page.locator(region).get_attribute("d").replace("M", " ").replace("z", " ")
    pixels = np.array([pair.split(",") for pair in path.split()], dtype=float)
    size = np.array(lab.page.get_attribute(".lab-plane svg", "viewBox").split()[2:], dtype=float)
    left, right, _, top = source.settings["limits"]
    pixels = pixels[np.all((pixels > 0) & (pixels < size), axis=1)]
    return [left, top] + pixels * [1, -1] * (right - left) / size[0]


def test_the_drawn_boundary_is_where_the_score_vanishes(bench):
    source = viz.Lab("svm", "accueil")
    lab = bench(source)
    points = outline(lab, ".boundary", source)
    assert len(points) > 60
    assert np.abs(library_svm(lab.state()).decision_function(points)).max() < 0.02


def test_price_kernel_and_width_are_obeyed(bench):
    lab = bench(viz.Lab("svm", "prix"))
    lab.press("C", *["ArrowRight"] * 4)
    assert lab.state()["C"] == 1
    assert lab.dial("Somme des ressorts") == pytest.approx(
        assert_agrees(lab).slack_.sum(), abs=0.01
    )
    lab.click("quadratique")
    assert assert_agrees(lab).kernel == "poly"
    lab.click("gaussien")
    lab.state()
    lab.press("γ", "ArrowRight")
    assert assert_agrees(lab).gamma == 2


def test_points_are_added_flipped_and_removed_and_impossible_cases_get_a_sentence(bench):
    lab = bench(viz.Lab("svm", "marge", [[-1, 0], [1, 0]], [-1, 1]))
    left, right = lab.point(0), lab.point(1)
    lab.page.mouse.click(*(left + right) / 2 + [0, 60])
    assert lab.state()["y"] == [-1, 1, 1]
    assert_agrees(lab)
    lab.page.mouse.click(*left - [35, 0])
    lab.page.mouse.click(*left + [0, 60])
    lab.page.mouse.click(*left - [0, 60])
    assert "pas séparables" in lab.sentence()
    lab.page.mouse.click(*left)
    lab.click("Changer de classe")
    assert "chaque classe" in lab.sentence()
    lab.click("Recommencer")
    plane = lab.page.get_by_role("application")
    for key in ["s", "Delete"] * 3 + ["ArrowUp", " "]:
        plane.press(key)
    assert lab.state()["y"] == [] and "chaque classe" in lab.sentence()
    for key in ["a", " ", "ArrowLeft", "ArrowLeft", "a", "ArrowUp"]:
        plane.press(key)
    assert lab.state()["y"] == [-1, 1]
    assert_agrees(lab)


def test_a_finger_drags_a_point_and_scrolls_elsewhere(bench):
    lab = bench(viz.Lab("svm", "clous"), width=375, has_touch=True, is_mobile=True)
    screen = lab.page.context.new_cdp_session(lab.page)

    def swipe(start, shift):
        for kind, share in [("Start", 0), ("Move", 0.3), ("Move", 0.6), ("Move", 1)]:
            point = dict(zip("xy", start + share * np.array(shift), strict=True))
            screen.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [point]}
            )
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    start = lab.point(18)
    swipe(start, [-50, 30])
    assert lab.point(18) == pytest.approx(start + [-50, 30], abs=2)
    assert 18 in assert_agrees(lab).support_
    empty = lab.center(".lab-plane", 0) + [130, 90]
    lab.page.touchscreen.tap(*empty)
    assert len(lab.state()["y"]) == 21
    swipe(empty - [260, 0], [0, -90])
    assert len(lab.state()["y"]) == 21 and lab.page.evaluate("scrollY") > 0


def test_multipliers_moved_by_hand_bracket_the_optimum(bench):
    source = viz.Lab("dual", "main")
    lab, X, y = bench(source), np.array(source.settings["X"]), np.array(source.settings["y"])
    svm = library_svm(source.settings)
    for i, value in [(4, 50), (1, 20), (2, 30), (3, 0), (6, 0), (4, 50), (1, 20), (2, 30)]:
        lab.page.get_by_role("slider").nth(i - 1).fill(str(value))
        a = np.array(lab.state()["a"])
        w = (a * y) @ X
        width = ((X @ w)[y > 0].min() - (X @ w)[y < 0].max()) / np.linalg.norm(w)
        assert a[i - 1] == value / 100 and a @ y == pytest.approx(0, abs=1e-12)
        assert lab.dial("Dual") == pytest.approx(a.sum() - w @ w / 2, abs=6e-4)
        primal = lab.dial("Primal, 1/(2ρ²)")
        assert primal == pytest.approx(2 / width**2, abs=6e-4)
        assert lab.dial("Dual") <= round(0.5 / svm.margin_**2, 3) <= primal
        edges = [outline(lab, side, source) @ w for side in (".positive", ".negative")]
        rounding = 1e-3 * np.abs(w).sum()  # un tracé s'arrondit au dixième de pixel
        np.testing.assert_allclose(edges[0], (X @ w)[y > 0].min(), atol=rounding)
        np.testing.assert_allclose(edges[1], (X @ w)[y < 0].max(), atol=rounding)
    assert "optimum est atteint" in lab.sentence()
    np.testing.assert_allclose(a, svm.alpha_, atol=1e-5)


@pytest.mark.parametrize("rule", ["violation maximale", "second ordre"])
def test_smo_moves_two_multipliers_at_a_time_up_to_the_optimum(bench, rule):
    source = viz.Lab("dual", "smo")
    lab = bench(source)
    lab.click(rule)
    for _ in range(3):
        before, dual = np.array(lab.state()["a"]), lab.dial("Dual")
        lab.click("Un pas de SMO")
        assert np.count_nonzero(lab.state()["a"] - before) == 2 and lab.dial("Dual") > dual
    lab.click("Revenir")
    assert lab.state()["a"] == before.tolist()
    lab.click("Jusqu’au bout")
    svm = library_svm(source.settings)
    optimum = svm.alpha_.sum() - 0.5 / svm.margin_**2
    assert lab.dial("Dual") == pytest.approx(optimum, abs=1e-3)
    assert lab.dial("Primal") == pytest.approx(optimum, abs=0.05)


def test_choosing_the_best_of_many_breaks_the_bound_unless_it_is_paid_for(bench):
    lab = bench(viz.Lab("borne-test", "meilleur"))

    def failure_rate():
        state = lab.state()
        n, risk, N = state["n"], state["risk"], state["N"]
        delta = state["delta"] / (N if state["union"] else 1)
        expected = bounds.binomial_tail_bound(state["errors"], n, delta)
        np.testing.assert_allclose(state["bounds"], expected, atol=1e-8)
        assert lab.dial("Bornes fausses") == np.sum(expected < risk)
        ks = np.arange(n + 1)
        one = binom.pmf(ks, n, risk)[bounds.binomial_tail_bound(ks, n, delta) < risk].sum()
        exact = 1 - (1 - one) ** N
        assert lab.dial("Fausses à la longue") == pytest.approx(100 * exact, abs=0.051)
        assert np.mean(expected < risk) == pytest.approx(exact, abs=0.1)  # plus de 6 écarts types
        return exact

    lab.click("1\u00a0000 tests")
    assert lab.dial("Tirages") == 1100 and failure_rate() <= 0.05
    lab.press("Meilleur de N", "End", "ArrowLeft", "ArrowLeft")
    assert failure_rate() > 0.85 and "rompue" in lab.sentence()
    lab.page.get_by_role("checkbox").check()
    lab.press("Taille n", "End")
    assert failure_rate() <= 0.05 and "rompue" not in lab.sentence()


@pytest.mark.parametrize(
    ("form", "formula"), [("McAllester", bounds.mcallester_bound), ("kl", bounds.seeger_bound)]
)
def test_no_posterior_beats_the_announced_optimum(bench, form, formula):
    lab = bench(viz.Lab("pac-bayes"))
    lab.click(form)
    knob = lab.center(".knob", 5)
    lab.drag(knob, knob - [0, 80])
    for key in ("ArrowRight", "ArrowUp"):
        lab.page.get_by_role("application").press(key)
    state = lab.state()
    m, errors = state["m"], np.array(state["errors"])

    def bound(Q):
        return formula(Q @ errors / m, m, bounds.kl_divergence(Q, np.full(10, 0.1)))

    Q = np.array(state["Q"])
    assert Q[5] > 0.5 and Q[6] > Q[0] and Q.sum() == pytest.approx(1)
    assert 0 <= lab.dial("Borne") - bound(Q) < 1e-3  # arrondie vers le haut
    best = minimize(lambda logits: bound(softmax(logits)), -errors / 2, options={"maxiter": 25})
    assert state["optimum"] - 1e-8 <= best.fun < state["optimum"] + 1e-3
    lab.click("Montrer l’optimum")
    assert bound(np.array(lab.state()["Q"])) == pytest.approx(state["optimum"], abs=1e-8)
    lab.press("Exemples m", "End")
    assert lab.state()["errors"] == [216, 195, 174, 137, 85, 38, 23, 48, 103, 154]  # chapitre 6


def test_the_labs_show_the_numbers_that_the_chapters_quote(bench):
    lab = bench(viz.Lab("borne-test", "meilleur"))
    lab.press("Meilleur de N", "ArrowRight")
    assert lab.dial("Fausses à la longue") == 8.7
    lab.press("Meilleur de N", "ArrowRight", "ArrowRight")
    assert round(lab.dial("Fausses à la longue")) == 36

    lab = bench(viz.Lab("pac-bayes"))
    assert lab.dial("Borne") == 0.645 and "gagner 0,168" in lab.sentence()
    lab.click("Tout sur le meilleur")
    assert lab.dial("Borne") == 0.482 and "gagner 0,005" in lab.sentence()

    lab = bench(viz.Lab("svm", "prix"))
    assert lab.dial("Vecteurs de support") == 26
    lab.press("C", "Home")
    assert lab.dial("Vecteurs de support") == 51
    lab.page.get_by_role("slider", name="C").fill("8")
    assert lab.state()["C"] == 5 and lab.dial("Vecteurs de support") == 10
    assert lab.dial("Somme des ressorts") == 8.12


@pytest.mark.slow
def test_every_lab_fits_a_phone_and_is_accessible_in_both_themes(bench, serious_findings):
    labs = [viz.Lab(*pair) for pair in [*EVERY, EVERY[-1]]]  # le dernier, deux fois
    page = bench(*labs, width=360, decline=False).page
    assert page.locator(".lab[data-bet=open]").count() == len(labs)
    assert page.locator(":is(.lab dd, .lab input, .lab-row, .lab-sentence):visible").count() == 0
    for button in (".lab-options button:first-child", ".lab-outcome button"):
        page.locator(button).evaluate_all("buttons => buttons.forEach(button => button.click())")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert "NaN" not in "".join(page.locator(".lab").evaluate_all("l => l.map(e => e.innerHTML)"))
    assert serious_findings(page) == []
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    assert serious_findings(page, runOnly=["color-contrast"]) == []


@pytest.mark.parametrize("name", PRESETS)
def test_each_medium_gets_its_form(name, monkeypatch):
    lab = viz.Lab(name)
    assert set(lab._repr_mimebundle_()) == {WIDGET_VIEW, "image/png", "text/plain"}
    monkeypatch.setenv(STATIC_VARIABLE, "1")
    assert set(lab._repr_mimebundle_()) == {"text/html", "image/png", "text/plain"}
    assert np.asarray(lab.picture).std() > 10


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["SVN"], "pac-bayes"),
        (["svm", "smo"], "clous"),
        (["dual", None, [[0, 0]], [1]], "seul le laboratoire"),
        (["svm", None, np.zeros((151, 2)), np.ones(151)], "150 exemples"),
        (["svm", None, [[0, 0], [1, 1]], [0, 1]], "−1 ou"),
        (["svm", None, [[0, np.nan]], [1]], "manquantes"),
    ],
)
def test_a_badly_described_lab_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        viz.Lab(*arguments)
