"""Les diaporamas du site, projetés et imprimés."""

import shutil
import subprocess

import numpy as np
import pytest
from project import ROOT

CHAPTERS = sorted(path.stem for path in ROOT.glob("chapters/[0-9]*.ipynb"))
LEGIBLE, LEGIBLE_IN_LAB = 26, 22  # en pixels, pour 720 de haut
SURVEY = """press => Reveal.getSlides().flatMap((slide, rank) => {
    if (press && !slide.querySelector(".lab")) return [];
    Reveal.slide(rank);
    if (press) slide.querySelector(press).click();
    const body = slide.querySelector(".body"), frame = body.parentNode.getBoundingClientRect();
    const all = selector => [...slide.querySelectorAll(selector)].filter(n => n.checkVisibility());
    const outside = node => {
        const box = node.getBoundingClientRect();
        return box.right > frame.right + 1 || box.bottom > frame.bottom + 1;
    };
    const size = node => parseFloat(getComputedStyle(node).fontSize) * node.currentCSSZoom;
    const written = all(".lab :not(tspan)").filter(n => !n.children.length && n.textContent);
    return {
        title: slide.querySelector("h1, h2").textContent,
        size: size(body),
        inLab: Math.min(99, ...written.map(size)),
        overflows: all(".body > *, math, .lab :not(svg *)").some(outside)
            || body.scrollHeight > body.clientHeight + 1,
        broken: slide.querySelectorAll(`.bench:not(:has(svg)),
            .math:not(:has(math)), .steps:not(:has(.fragment))`).length
            + all("img").filter(image => !image.naturalWidth).length
            + /[$]|pas calculée/.test(slide.innerText),
    };
})"""
SETTLED = "async () => { for (const _ of [1, 2]) await new Promise(requestAnimationFrame); }"


@pytest.fixture
def project(visit, site):
    def open_deck(name, holding=None, size=(1280, 720), **options):
        screen = {"width": size[0], "height": size[1]}
        page = visit(site / "diapos" / f"{name}.html", viewport=screen, **options)
        page.wait_for_selector("body[data-ready]", state="attached")
        if holding:
            go_to(page, holding)
        return page

    return open_deck


def go_to(page, holding):
    found = "s => Reveal.slide(Reveal.getSlides().findIndex(slide => slide.querySelector(s)))"
    page.evaluate(found, holding)
    page.evaluate(SETTLED)


def place(page):
    return page.evaluate("[Reveal.getIndices().h, Reveal.getIndices().f ?? -1]")


def center(page, selector):
    page.evaluate(SETTLED)
    box = page.evaluate(
        "s => document.querySelector('.present ' + s).getBoundingClientRect().toJSON()", selector
    )
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_slide_is_whole_legible_and_inside_its_frame(name, site, project):
    page = project(name)
    slides = page.evaluate(SURVEY)
    assert len(slides) >= 12
    for button in (".lab-options button", ".lab-outcome button"):  # le pari, puis sa réponse
        slides += page.evaluate(SURVEY, button)
    assert [slide for slide in slides if slide["overflows"] or slide["broken"]] == []
    assert [s for s in slides if s["size"] < LEGIBLE or s["inLab"] < LEGIBLE_IN_LAB] == []
    assert f"diapos/{name}.html" in (site / "chapters" / f"{name}.html").read_text("utf-8")


def test_a_derivation_and_an_answer_come_one_click_at_a_time(project):
    page = project("08-marge", ".steps")
    rows = page.locator(".present .steps mtr")
    for shown in (1, 2, 3):
        assert [row.is_visible() for row in rows.all()] == [k < shown for k in range(3)]
        assert not page.locator(".present blockquote").is_visible()
        page.keyboard.press("PageDown")
    assert page.locator(".present blockquote").is_visible()
    go_to(page, ".right")
    colours = "nodes => new Set(nodes.map(node => getComputedStyle(node).backgroundColor)).size"
    assert page.locator(".present .choice").evaluate_all(colours) == 1
    page.keyboard.press("PageDown")
    assert page.locator(".present .choice").evaluate_all(colours) == 2


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["browser", "firefox"])
def test_a_laboratory_follows_the_pointer_on_any_screen(engine, project, request):
    page = project("08-marge", ".lab", using=request.getfixturevalue(engine))
    page.mouse.click(*center(page, ".lab-options button"))
    for width, height in [(1280, 720), (1920, 1080), (1366, 768), (1024, 768)]:
        page.set_viewport_size({"width": width, "height": height})
        scale = min(width / 1280, height / 720)
        page.wait_for_function("s => Math.abs(Reveal.getScale() - s) < 0.01", arg=scale)
        start = center(page, "circle.example")
        end = start + scale * np.array([-9, 7])
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=2)
        page.mouse.up()
        assert center(page, "circle.example") == pytest.approx(end, abs=2)


@pytest.mark.slow
def test_a_clicker_advances_whatever_was_touched(project):
    page = project("12-ressort")
    controls = ".lab-plane", ".lab input[type=range]", ".lab-check", ".lab-head button"
    for touched in (".lab-options button", ".lab-outcome button", *controls):
        for key, step in [("ArrowRight", 1), ("ArrowDown", 1), ("Space", 1), ("PageUp", -1)]:
            go_to(page, ".lab")
            start = place(page)[0]
            page.mouse.click(*center(page, touched))
            page.keyboard.press(key)
            assert place(page)[0] == start + step, (touched, key)


def test_tab_lends_the_arrows_to_a_slider_but_never_page_down(project):
    page = project("08-marge", ".slider")
    knob, start = page.locator(".present input"), place(page)
    value, picture = int(knob.input_value()), page.get_attribute(".present img", "src")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    assert (int(knob.input_value()), place(page)) == (value + 1, start)
    assert page.get_attribute(".present img", "src") != picture
    page.keyboard.press("PageDown")
    assert place(page) > start
    go_to(page, ".slider")
    page.mouse.click(*center(page, "input"))
    page.keyboard.press("ArrowRight")
    assert place(page) > start


def test_the_notes_follow_the_slides_and_can_drive_them(project):
    page = project("04-risque")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    desk = opened.value
    assert "De 0:00 à 1:00" in desk.inner_text("main")
    desk.keyboard.press("PageDown")
    note = page.locator(".present .notes p:not(.timing)").first.text_content()[:20]
    assert note in desk.inner_text("main") and "De 1:00 à" in desk.inner_text("main")
    assert place(page)[0] == 1 and note not in page.inner_text(".present")


@pytest.mark.slow
def test_a_deck_prints_one_page_for_each_slide(project, require, tmp_path):
    require(shutil.which("pdftotext"), "pdftotext manque.")
    page, path = project("08-marge"), tmp_path / "cours.pdf"
    page.evaluate("() => { window.print = () => {}; }")  # la boîte de dialogue attendrait
    for with_notes in (True, False):
        if with_notes:
            page.get_by_role("button", name="Imprimer avec les notes").click()
        page.pdf(path=path, prefer_css_page_size=True)
        text = subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8")
        assert text.count("\f") == page.evaluate("Reveal.getTotalSlides()")
        assert "Vrais risques" in text and "Vecteurs de support" in text  # étape, laboratoire
        assert ("Faites deviner" in text) == with_notes
