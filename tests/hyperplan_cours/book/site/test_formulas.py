"""Les formules du livre construit. Que rien n'y soit coupé, test_site.py le vérifie à chaque page."""

import re
from html import unescape

import pytest
from fontTools.ttLib import TTFont

pytestmark = pytest.mark.site
PAGE = "chapters/10-dual.html"
PHONE = {"width": 375, "height": 700}


def test_the_served_font_has_every_sign_of_the_book(site):
    files = [*site.glob("chapters/*.html"), *site.glob("diapos/*.html")]
    pages = "".join(path.read_text("utf-8") for path in [*files, *site.glob("_static/banque/*")])
    signs = set(unescape("".join(re.findall(r"<m[ion](?: [^>]*)?>([^<]+)", pages))))
    known = set(map(chr, TTFont(site / "_static/formules.woff2").getBestCmap()))
    assert len(signs) > 100 and signs - known <= set("\u2061\u2063\ufe00")  # qui ne se voient pas


def test_without_scripts_formulas_are_typeset_and_reach_a_screen_reader_once(site, browser):
    with browser.new_context(java_script_enabled=False, viewport=PHONE) as context:
        page = context.new_page()
        page.goto((site / PAGE).as_uri())
        assert not re.search(r"\\[a-z(]{2}|\$", page.inner_text("article"))
        fraction = page.locator(".formula mfrac:visible").first
        above, below = (part.bounding_box() for part in fraction.locator("> *").all())
        assert above["y"] + above["height"] < below["y"]
        assert page.locator(":is(span.math, math, math *)[tabindex]").count() == 0
        tree = context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
        roles = [node["role"]["value"] for node in tree if not node["ignored"]]
        assert roles.count("MathMLMath") == page.locator("math:visible").count() > 100
        assert roles.count("MathMLFraction") == page.locator("mfrac:visible").count()


@pytest.mark.slow
def test_firefox_fits_the_formulas_to_a_small_phone_and_gives_them_back_their_size(
    site, visit, firefox
):
    page = visit(site / PAGE, using=firefox, viewport={"width": 320, "height": 700})
    page.evaluate("document.querySelectorAll('details.fold').forEach(fold => fold.open = true)")
    adapted = "document.querySelectorAll('.formula:is(.wrapped, [style*=fit])').length"
    page.wait_for_function(
        f"""{adapted} && [...document.querySelectorAll('.formula')]
            .every(formula => formula.scrollWidth <= formula.clientWidth + 1)"""
    )
    assert page.evaluate(
        "[...document.fonts].some(font => /Formules/.test(font.family) && font.status == 'loaded')"
    )
    page.set_viewport_size({"width": 1280, "height": 700})
    page.wait_for_function(f"!{adapted}")
