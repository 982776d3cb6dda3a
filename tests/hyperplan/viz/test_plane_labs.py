"""Les laboratoires des chapitres 4, 7 et 9, comparés à la bibliothèque et à SciPy."""

import numpy as np
import pytest
from scipy.optimize import brentq, minimize
from scipy.stats import kstest, norm

from hyperplan import SVM, LinearSeparator, viz
from hyperplan.datasets import Environment
from hyperplan.kernels import Kernel
from hyperplan.risk import empirical_risk


def forest(prior):
    """Le chapeau est le premier attribut ; le second ne dit rien."""
    means, covariances = np.array([[10.0, 0], [6, 0]]), np.array([np.diag([4, 1]), np.eye(2)])
    return Environment("forêt", np.array([prior, 1 - prior]), np.array([1, -1]), means, covariances)


def keys(lab, sheet, *pressed):
    lab.page.get_by_role("application").nth(sheet).focus()
    for key in pressed:
        lab.page.keyboard.press(key)
    return lab.state()


@pytest.mark.slow
def test_a_threshold_has_the_librarys_two_risks(bench):
    lab = bench(viz.Lab("seuil", "cueillette"))
    assert (lab.dial("Observé"), lab.dial("Vrai risque")) == (0, 0.091)
    assert lab.answer() == "1 sur 10"
    knob = lab.center(".knob", 0)
    lab.drag(knob, knob + [45, 60])
    assert lab.center(".knob", 0) == pytest.approx(knob + [45, 0], abs=1)
    lab.press("Champignons cueillis", "End")
    state = keys(lab, 0, "ArrowLeft")
    h, x, y = (
        LinearSeparator([1, 0], -state["threshold"]),
        np.array(state["x"]),
        np.array(state["y"]),
    )
    assert state["thrown"] + state["eaten"] == pytest.approx(forest(0.5).risk(h), abs=1e-12)
    assert lab.dial("Observé") == pytest.approx(empirical_risk(h, np.c_[x, 0 * x], y))
    assert len(x) == 1000
    assert kstest(np.where(y > 0, (x - 10) / 2, x - 6), "norm").pvalue > 1e-9
    lab.click("Autre cueillette")
    assert lab.state()["x"] != state["x"]


def test_the_best_threshold_is_where_the_weighted_densities_cross(bench):
    lab = bench(viz.Lab("seuil", "bayes"))
    assert lab.answer() == "Au croisement des courbes"
    keys(lab, 0, *["ArrowLeft"] * 27)
    assert lab.state()["threshold"] == pytest.approx(7.66)
    assert "aucun autre ne fait mieux" in lab.sentence()
    for key, prior in ("ArrowRight", 0.6), ("Home", 0.1), ("End", 0.9):
        lab.press("Part des comestibles", key)
        crossing = brentq(
            lambda x, p: p * norm.pdf(x, 10, 2) - (1 - p) * norm.pdf(x, 6), 5, 11, prior
        )
        assert lab.state()["best"] == pytest.approx(crossing, abs=0.006)
        assert lab.dial("Minimum") == pytest.approx(forest(prior).bayes_risk(), abs=1e-3)


def assert_cut_agrees(lab):
    state = lab.state()
    X = np.array(state["X"])
    plane = LinearSeparator([state["slope"], 0, -1], state["height"])
    wrong = plane.predict(np.c_[X, state["lift"] * (X**2).sum(axis=1)]) != state["y"]
    assert state["errors"] == wrong.sum() == lab.page.locator(".ring").count()
    return state


def test_a_flat_cut_of_the_lifted_rings_is_a_circle_on_the_ground(bench):
    lab = bench(viz.Lab("relevement"))
    assert lab.answer() == "un autre cercle"
    assert assert_cut_agrees(lab)["lift"] == 0
    triangle = lab.center(".example.orange", 0)
    lab.drag(triangle, triangle - [0, 50])
    assert 0.3 < assert_cut_agrees(lab)["lift"] < 1
    lab.press("Soulever", "End")
    assert assert_cut_agrees(lab)["errors"] == 0
    lab.page.get_by_label("Décentrer").check()
    assert assert_cut_agrees(lab)["errors"] > 10
    keys(lab, 0, *["ArrowRight"] * 10, *["ArrowDown"] * 2)
    state = assert_cut_agrees(lab)
    assert state["errors"] == 0 and "séparés" in lab.sentence()
    # La frontière dessinée passe entre les deux anneaux dessinés.
    inside = """() => [...document.querySelectorAll(".lab-plane:last-child .example")].map(mark => {
        const {x, y, width, height} = mark.getBBox();
        const center = new DOMPoint(x + width / 2, y + height / 2);
        return document.querySelector(".region.positive").isPointInFill(center) ? 1 : -1;
    })"""
    assert lab.page.evaluate(inside) == state["y"]


def test_the_kernel_is_the_dot_product_on_the_bowl(bench):
    lab = bench(viz.Lab("produit"))
    assert lab.answer() == "positif"
    assert lab.dial("φ(x) · φ(x′)") == lab.dial("Noyau k(x, x′)") == 12
    knob = lab.center(".knob", 1)
    lab.drag(knob, knob + [-50, -40])
    pair = np.array(keys(lab, 0, "s", "ArrowUp")["pair"])
    assert pair[0] == pytest.approx([-2, 0.1]) and pair[1, 1] > 0.5
    expected = Kernel("linear")(np.c_[pair, (pair**2).sum(axis=1)])[0, 1]
    assert lab.state()["kernel"] == pytest.approx(expected)
    assert lab.dial("φ(x) · φ(x′)") == pytest.approx(expected, abs=0.0051)


def signed_scores(state, w):
    return state["y"] * (np.array(state["X"]) @ w + state["b"])


@pytest.mark.slow
def test_w_slides_to_the_shortest_feasible_vector_from_any_start(bench):
    lab = bench(viz.Lab("primal"))
    assert lab.answer() == "Toujours au même point"
    state = lab.state()
    constraints = {"type": "ineq", "fun": lambda w: signed_scores(state, w) - 1}
    shortest = minimize(lambda w: w @ w, [2, 2], constraints=constraints, tol=1e-12).x
    for shift, violates in ([120, 30], False), ([-25, 30], True):
        knob = lab.center(".knob", 0)
        lab.drag(knob, knob + shift)
        faults = np.sum(signed_scores(state, lab.state()["w"]) < 1 - 1e-4)
        assert lab.page.locator(".violated").count() == faults and (faults > 0) == violates
        lab.click("Laisser glisser w")
        assert lab.state()["w"] == pytest.approx(shortest, abs=1e-6)
    assert "une seule classe touche" in lab.sentence()
    lab.press("Biais b", *["ArrowLeft"] * 4)
    assert "0,849" in lab.sentence() and "marge maximale" in lab.sentence()


def test_a_moved_example_moves_the_optimum_or_empties_the_region(bench):
    lab = bench(viz.Lab("primal"))
    lab.drag(lab.point(3), lab.point(3) + [-25, 15])
    lab.click("Montrer l’optimum")
    state = lab.state()
    svm = SVM(np.inf, "linear", solver="primal_qp").fit(state["X"], state["y"])
    assert [*state["w"], state["b"]] == pytest.approx([*svm.coef_[0], *svm.intercept_], abs=1e-4)
    assert svm.margin_ < 1.1 and "marge maximale" in lab.sentence()
    lab.drag(lab.point(3), lab.point(5) + [-15, 40])
    assert lab.state()["region"] == [] and "Aucune droite" in lab.sentence()
    lab.click("Laisser glisser w")
    lab.press("Biais b", "End")
    assert "NaN" not in lab.page.locator(".lab").inner_html()
