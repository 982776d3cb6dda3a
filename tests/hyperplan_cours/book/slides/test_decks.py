"""Les diaporamas, projetés dans Chromium."""

import pytest
from project import ROOT

CHAPTERS = sorted(path.stem for path in ROOT.glob("chapters/[0-9]*.ipynb"))
SCREEN = {"width": 1280, "height": 720}
LEGIBLE = 24  # en pixels, pour 720 de haut : le corps 18 d'un logiciel de présentation
SURVEY = """() => Reveal.getSlides().map((slide, rank) => {
    Reveal.slide(rank);
    const body = slide.querySelector(".body"), frame = body.getBoundingClientRect();
    const outside = node => {
        const box = node.getBoundingClientRect();
        const beyond = box.right > frame.right + 2 || box.bottom > frame.bottom + 2;
        return beyond && node.checkVisibility(); // une réponse repliée a pourtant une place
    };
    return {
        rank,
        kind: slide.classList[0],
        size: parseFloat(getComputedStyle(body).fontSize),
        overflows: [...body.querySelectorAll(":scope > *, mjx-math, .lab")].some(outside),
        broken: body.querySelectorAll("mjx-merror, .math:not(:has(mjx-container))").length
            + [...body.querySelectorAll("img")].filter(image => !image.naturalWidth).length,
        labs: body.querySelectorAll(".lab:has(svg)").length,
    };
})"""


def project(visit, site, name):
    page = visit(site / "diapos" / f"{name}.html", viewport=SCREEN)
    page.wait_for_selector("body[data-ready]", state="attached")
    return page


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_deck_is_short_legible_and_inside_its_frame(name, site, visit):
    slides = project(visit, site, name).evaluate(SURVEY)
    assert 12 <= len(slides) <= 25
    assert {"cover", "picture", "question"} <= {slide["kind"] for slide in slides}
    assert [s for s in slides if s["overflows"] or s["broken"] or s["size"] < LEGIBLE] == []
    assert all(slide["labs"] == 1 for slide in slides if slide["kind"] == "bench")
    assert f"diapos/{name}.html" in (site / "chapters" / f"{name}.html").read_text("utf-8")


def test_a_deck_quotes_its_chapter_and_moves_by_keyboard(site, visit):
    page = project(visit, site, "05-borne-test")
    assert page.locator("h2", has_text="Théorème 5.4").count() and page.locator(".lab").count()
    page.keyboard.press("ArrowRight")
    assert page.locator(".present h2").inner_text() == "Objectifs"


def test_an_unfolded_answer_stays_inside_the_frame(site, visit):
    page = project(visit, site, "18-etudes-de-cas")
    for choice in page.locator(".question details").all():
        choice.evaluate("node => new Promise(done => { node.ontoggle = done; node.open = true; })")
        assert [slide for slide in page.evaluate(SURVEY) if slide["overflows"]] == []
