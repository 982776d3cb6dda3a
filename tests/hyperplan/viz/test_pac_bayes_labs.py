"""Le changement de mesure et la descente d'une gaussienne, maniés dans Chromium."""

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from hyperplan import PBGD, bounds, viz
from hyperplan.datasets import make_environment

PSI = np.array([0, 1, 2, 3, 2])


def checked_gap(lab):
    """L'écart affiché est celui des deux membres, et la divergence avec l'a priori penché."""
    Q, P = (np.array(lab.state()[name]) for name in "QP")
    gap = bounds.kl_divergence(Q, P) + logsumexp(PSI, b=P) - Q @ PSI
    assert lab.state()["gap"] == pytest.approx(gap, abs=1e-12)
    assert gap == pytest.approx(bounds.kl_divergence(Q, softmax(PSI + np.log(P))), abs=1e-12)
    assert lab.dial("Écart") == round(gap, 3)
    return round(gap, 2)


def test_the_gap_is_a_divergence_and_closes_on_the_tilted_prior(bench):
    lab = bench(viz.Lab("mesure"))
    assert checked_gap(lab) == 0.44 and "Q*" not in lab.page.locator(".lab").inner_text()
    knob = lab.center(".knob", 3)
    lab.drag(knob, knob - [0, 55])
    assert checked_gap(lab) < 0.3 and "du votant 1" in lab.sentence()
    lab.page.keyboard.press("ArrowLeft")
    lab.page.keyboard.press("ArrowUp")
    assert "Le votant 3 pèse" in lab.sentence() and checked_gap(lab) > 0
    lab.click("Tout sur le votant 4")
    assert checked_gap(lab) == 0.65
    lab.click("inégal")
    lab.click("Réduire l’écart")
    lab.page.wait_for_selector("[aria-busy=false]")
    assert checked_gap(lab) == 0 and np.argmax(lab.state()["Q"]) == 2
    lab.click("Tout sur le votant 4")
    assert lab.dial("KL(Q‖Q*)") == lab.dial("Écart") > 1
    assert "Pencher" in lab.answer()


def test_the_gaussian_descends_to_the_librarys_minimum(bench):
    D = make_environment("gaussians")
    X, y = D.sample(100, random_state=0)

    def gibbs(w, X, y):
        return norm.sf(y * (X @ w) / np.linalg.norm(X, axis=1)).mean()

    def bound(w):
        return bounds.seeger_bound(gibbs(w, X, y), 100, np.dot(w, w) / 2)

    lab = bench(viz.Lab("gaussienne"), reduced_motion="reduce")
    for level, ring in zip([0.3, 0.35, 0.4, 0.5], lab.state()["rings"], strict=True):
        assert [bound(w) for w in ring[::6]] == pytest.approx([level] * 10, abs=2e-3)
    knob = lab.center(".knob", 0)
    lab.drag(knob, knob + [170, 10])
    assert lab.center(".knob", 0) == pytest.approx(knob + [170, 10], abs=2)
    dragged = lab.state()["w"]
    lab.page.keyboard.press("ArrowDown")
    w = lab.state()["w"]
    assert w == pytest.approx([dragged[0], dragged[1] - 0.2]) and "Raccourcir" in lab.sentence()
    assert 0 <= lab.dial("Borne B") - bound(w) < 1e-3  # arrondie vers le haut
    fresh = D.sample(400_000, random_state=1)
    assert lab.state()["risk"] == pytest.approx(gibbs(w, *fresh), abs=2e-3)
    lab.press("Norme de w", "Home")
    assert "Allonger" in lab.sentence()

    model = PBGD(variant=1, kernel="linear").fit(X, y)
    for keys in ([], ["ArrowLeft"] * 20 + ["ArrowDown"] * 15):  # même en tournant le dos au but
        for key in keys:
            lab.page.get_by_role("application").press(key)
        lab.click("Laisser descendre")
        assert lab.state()["w"] == pytest.approx(np.ravel(model.coef_), abs=0.02)
        assert lab.state()["bound"] == pytest.approx(model.gibbs_bound_, abs=1e-5)
    assert lab.dial("Borne B") == 0.292 and round(np.hypot(*lab.state()["w"]), 1) == 2.6
    for key in ("ArrowLeft", "ArrowUp"):  # la bonne norme, à six degrés de la bonne direction
        lab.page.get_by_role("application").press(key)
    assert "tournez" in lab.sentence()
    assert "éventail" in lab.answer()
