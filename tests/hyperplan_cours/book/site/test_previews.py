"""Un renvoi montre sa cible sur place."""

import json
import re

import pytest
from playwright.sync_api import expect

from hyperplan_cours.book.blocks import block_at
from hyperplan_cours.book.site.lexicon import _spellings

THEOREM = "p > a.preview[href='10-dual.html#thm-dual']"


def test_a_block_ends_at_its_own_closing_tag():
    block = '<div id="a"><div>1</div><divers>2</divers></div>'
    assert block_at(f"<div>{block}<div>3</div></div>", 5) == block


def test_a_term_is_known_in_the_plural_and_never_inside_a_longer_one():
    terms = "pli", "régression", "régression ridge", "vecteur de support", "borne de l'union"
    text = "Un repli, deux plis, la Régression ridge, des vecteurs de support, la borne de l’union."
    found = _spellings(terms).findall(text)
    assert found == ["plis", "Régression ridge", "vecteurs de support", "borne de l’union"]


def test_every_link_to_a_statement_an_equation_or_a_term_has_its_preview(site):
    blocks = {
        path.stem: json.loads(path.read_text("utf-8").partition(" = ")[2].rstrip(";\n"))
        for path in site.glob("apercus/chapters/*.js")
    }
    kinds = set()
    for page in site.glob("chapters/*.html"):
        article = page.read_text("utf-8").partition("<article")[2].partition("</article>")[0]
        links = re.findall(r'<a class="([^"]*reference[^"]*)" href="([^"#]*)#([^"]+)"', article)
        for classes, address, anchor in links:
            kind = re.match(r"(thm|def|lem|prop|cor|equation|terme|ex|fig)-", anchor)
            if kind or "preview" in classes:
                assert "preview" in classes, (page.name, anchor)
                assert anchor in blocks[address.rpartition("/")[2] or page.name]
                kinds.add(kind and kind[1])
        terms = [anchor for classes, _, anchor in links if "term" in classes.split()]
        assert len(terms) == len(set(terms)), page.name
    assert kinds >= {"thm", "prop", "equation", "terme", "ex"}


@pytest.mark.parametrize("engine", ["browser", "firefox"])
def test_hover_and_focus_show_the_target(site, visit, serious_findings, request, engine):
    page = visit(site / "chapters/11-kkt.html", using=request.getfixturevalue(engine))
    page.evaluate("document.querySelectorAll('details.later').forEach(fold => fold.open = true)")
    link, boxes = page.locator(THEOREM).first, page.locator(".apercu:popover-open")
    link.hover()
    expect(boxes).to_contain_text("Le dual de la SVM à marge rigide", timeout=30_000)
    boxes.locator("a[href$='10-dual.html#equation-eq-dual']").hover()  # le renvoi d'un aperçu
    expect(boxes).to_have_count(2)
    assert "\\sum" not in boxes.last.inner_text() and boxes.last.locator("math").count() == 1
    assert serious_findings(page, runOnly=["cat.aria", "cat.keyboard"]) == []
    page.mouse.move(1, 1)
    expect(boxes).to_have_count(0)

    term = page.locator("a.term", has_text="matrice de Gram")
    term.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Shift+Tab")
    expect(page.locator("#apercu-1")).to_contain_text("Gram matrix")
    expect(term).to_have_attribute("aria-describedby", "apercu-1")
    page.keyboard.press("Escape")
    expect(boxes).to_have_count(0)
    expect(term).to_be_focused()
    link.click()
    page.wait_for_url(re.compile("10-dual.html#thm-dual"))


def test_a_tap_shows_the_target_within_the_screen_and_stays_on_the_page(site, visit):
    screen = {"width": 375, "height": 667}
    page = visit(site / "chapters/11-kkt.html", viewport=screen, has_touch=True)
    page.evaluate("document.querySelectorAll('details.later').forEach(fold => fold.open = true)")
    box = page.locator(".apercu:popover-open")
    for leave in ("Fermer", "Voir à sa place"):
        page.locator(THEOREM).first.tap()
        expect(box).to_contain_text("Le dual de la SVM", timeout=30_000)
        x, y, width, height = box.bounding_box().values()
        assert min(x, y) >= 0 and x + width <= screen["width"] and y + height <= screen["height"]
        assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
        assert page.url.endswith("11-kkt.html")
        box.get_by_text(leave).tap()
        expect(box).to_have_count(0)
    page.wait_for_url(re.compile("10-dual.html#thm-dual"))
