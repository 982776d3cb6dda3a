"""Les formules du livre construit. test_site.py vérifie à chaque page qu'aucune n'est coupée."""

import re
from html import unescape

import pytest
from fontTools.ttLib import TTFont

from hyperplan_cours.book.mathml import mathml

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
        prose = page.locator("article :is(p, div.math)").all_inner_texts()
        assert not re.search(r"\\[a-z(]{2}|\$", "".join(prose))
        fraction = page.locator(".formula mfrac:visible").first
        above, below = (part.bounding_box() for part in fraction.locator("> *").all())
        assert above["y"] + above["height"] < below["y"]
        assert page.locator(":is(span.math, math, math *)[tabindex]").count() == 0
        tree = context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
        roles = [node["role"]["value"] for node in tree if not node["ignored"]]
        assert roles.count("MathMLMath") == page.locator("math:visible").count() > 100
        assert roles.count("MathMLFraction") == page.locator("mfrac:visible").count()


@pytest.mark.slow
def test_firefox_folds_a_calculation_but_not_a_table_and_unfolds_it_when_there_is_room(
    site, visit, firefox
):
    terms = " + ".join("abcdefghijklmn")
    calculation = rf"\begin{{aligned}} x &= {terms} \\ &= 0 \end{{aligned}}"
    table = r"\begin{array}{c|c} a + b + c + d + e + f + g + h + i + j & 1 \\ 2 & 3 \end{array}"
    page = visit(site / "chapters/formulaire.html", using=firefox, viewport=PHONE | {"width": 320})
    page.evaluate(
        "html => document.querySelector('article').insertAdjacentHTML('beforeend', html)",
        "".join(f'<div class="math new">{mathml(tex, True)}</div>' for tex in (calculation, table)),
    )
    page.wait_for_function(
        """[...document.querySelectorAll('.formula')]
            .every(formula => formula.scrollWidth <= formula.clientWidth + 1)""",
        timeout=20_000,
    )
    assert page.locator(".new .wrapped").count() == page.locator(".new [style*=fit]").count() == 1
    lefts = "cells => cells.map(cell => Math.round(cell.getBoundingClientRect().left))"
    a, b, c, d = page.locator(".new mtable:not(.lines) mtd").evaluate_all(lefts)
    assert a == c < b == d
    assert page.evaluate(
        "[...document.fonts].some(font => /Formules/.test(font.family) && font.status == 'loaded')"
    )
    page.set_viewport_size({"width": 1280, "height": 700})
    page.wait_for_function("!document.querySelector('.new :is(.wrapped, [style*=fit])')")
