"""Réviser, comme un étudiant : la page de problèmes, le formulaire et les examens blancs."""

import json
import re
from fractions import Fraction

import pytest
from playwright.sync_api import expect
from project import ROOT

from hyperplan_cours.problems.bank import BANK
from hyperplan_cours.problems.papers import public

PAGE = "chapters/reviser.html"
DUAL = next(kind for kind in BANK if kind.name == "dual-deux-points")
# Ce qu'a laissé dans Chromium la page de la version 0.2.0, après quatorze questions.
RELEASED = ROOT / "tests/releases/0390fcd/localStorage.json"
pytestmark = pytest.mark.slow


def card(page):
    """La question affichée, une fois chargée."""
    return page.wait_for_selector(".practice-card[aria-busy=false]").get_attribute("data-card")


def press(page, name):
    page.locator(".practice button:visible", has_text=name).first.click()
    return card(page)


def unfold(page, chapter):
    fold = page.locator(".practice-map details", has_text=re.compile(rf"^{chapter}\. "))
    fold.evaluate("fold => { fold.open = true; }")
    return fold


def answer(page, rank, text):
    part = page.locator(".practice-card li").nth(rank)
    part.locator("input").fill(text)
    part.locator("input").press("Enter")
    return part.locator(".practice-verdict").inner_text()


def answers(variant):
    return [Fraction(part.answer) for part in public(DUAL)[variant].parts]


def score(page):
    return " ".join(page.inner_text(".practice-score").split())


@pytest.mark.parametrize("engine", ["browser", "firefox"])
def test_a_mistake_is_named_leads_to_its_section_and_comes_back(engine, site, visit, request):
    page = visit(site / PAGE, using=request.getfixturevalue(engine))
    unfold(page, 10)
    assert press(page, DUAL.title) == "probleme/dual-deux-points"
    a, b, _ = answers(0)
    assert "Je ne sais pas lire" in answer(page, 0, "<b>deux</b>")
    assert "Juste" in answer(page, 0, f"({a}) × ln 4 / (2 ln 2)")
    assert "Pas encore" in answer(page, 1, f"{b + 1}")
    assert "facteur 2 de trop" in answer(page, 0, str(2 * a))

    page.locator(".practice-card a", has_text="Revoir le passage").last.click()
    page.wait_for_url("**/10-dual.html#le-biais")
    page.evaluate("history.back()")
    page.wait_for_selector(".practice-card")
    assert card(page) == "probleme/dual-deux-points"
    assert page.locator(".practice-card input").nth(1).input_value() == f"{b + 1}"
    assert "Juste" in answer(page, 1, f"{float(b):.3f}".replace(".", ",").replace("-", "−"))
    assert score(page) == "Score : 1 sur 2"  # les premiers essais
    objective = unfold(page, 10).locator("li", has_text="le biais et la marge")
    assert "À reprendre" in objective.inner_text()

    assert press(page, "Refaire mes erreurs (1)") == "probleme/dual-deux-points"
    assert "Juste" in answer(page, 1, str(answers(1)[1]))  # avec d'autres nombres
    assert press(page, "Une autre question") == "" and "En cours" in objective.inner_text()


def test_a_chapter_feeds_the_page_open_in_another_tab_day_after_day(site, browser):
    with browser.new_context(reduced_motion="reduce") as context:
        review, chapter = context.new_page(), context.new_page()
        context.set_default_timeout(120_000)
        review.goto((site / PAGE).as_uri())
        chapter.goto((site / "chapters/05-borne-test.html").as_uri())
        for choice in ("wrong", "right"):  # le second choix ne rachète pas le premier
            chapter.locator(f".quiz .{choice} summary").first.click()
        link = chapter.locator(".quiz .wrong[open] a").last
        assert link.get_attribute("href").endswith("#la-promesse-est-elle-tenue")
        field = chapter.locator(".kind-valeur input").first
        field.fill("7 ; " * field.get_attribute("placeholder").count(";") + "7")
        field.press("Enter")
        chapter.close()
        expect(review.get_by_text("Refaire mes erreurs (2)")).to_be_visible(timeout=60_000)

        assert press(review, "Refaire mes erreurs").startswith("quiz/")
        quiz = card(review)
        review.locator(".practice-card .right summary").click()
        assert press(review, "Une autre question").startswith("ex-")
        review.get_by_role("link", name="Refaire cette activité").click()
        assert review.locator(".kind-valeur input").first.input_value() == ""
        review.get_by_role("link", name="Retourner à").first.click()
        assert score(review) == "Score : 1 sur 2"

        review.get_by_label("Chapitre 5,").check()
        assert "À revoir\xa0: 0" in review.inner_text(".practice-agenda")
        review.clock.set_fixed_time(review.evaluate("Date.now() / 1000") + 2 * 86_400)
        review.reload()
        assert "À revoir\xa0: 1" in review.inner_text(".practice-agenda")
        assert quiz in [card(review), *(press(review, "Une autre question") for _ in range(2))]


def test_scores_of_the_release_are_carried_over_exported_and_imported(
    site, visit, serious_findings, tmp_path
):
    page = visit(site / PAGE, viewport={"width": 375, "height": 700})
    stored = json.loads(RELEASED.read_text("utf-8"))
    page.evaluate("stored => { Object.assign(localStorage, stored); }", stored)
    page.reload()
    scores = json.loads(stored["marges-et-garanties/reviser"])["scores"]
    right, tried = (sum(pair[k] for pair in scores.values()) for k in (0, 1))
    assert tried > right > 0 and score(page) == f"Score : {right} sur {tried}"
    assert page.get_by_label("Chapitre 10,").is_checked()
    assert "Score\xa0: {} sur {}".format(*scores["10"]) in unfold(page, 10).inner_text()

    press(page, DUAL.title)
    answer(page, 0, "1000")
    page.locator(".practice-card summary").nth(1).click()
    press(page, "J'avais trouvé")
    page.add_style_tag(content="* { transition: none !important; }")
    for theme in ("light", "dark"):
        page.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
        assert serious_findings(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375

    with page.expect_download() as download:
        press(page, "Exporter")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Effacer mes résultats")
    (tmp_path / "coupé.json").write_bytes(download.value.path().read_bytes()[:-20])
    for file, message, total in [
        (tmp_path / "coupé.json", "incomplet", "0 sur 0"),
        (download.value.path(), "vôtres : 2", f"{right + 1} sur {tried + 2}"),
        (download.value.path(), "vôtres : 0", f"{right + 1} sur {tried + 2}"),
    ]:
        page.set_input_files(".practice input[type=file]", file)
        expect(page.locator(".files [role=status]")).to_contain_text(message, timeout=60_000)
        assert score(page) == f"Score : {total}"


def test_every_question_of_the_page_is_typeset_and_none_is_a_long_problem(site, visit):
    page = visit(site / PAGE)
    card(page)
    assert page.locator("script[src*='banque/']").count() == 1  # les autres chapitres attendent
    report = page.evaluate("""async () => {
        const {cards, variantsOf} = await import("#site/bank.js");
        const box = document.body.appendChild(document.createElement("div"));
        box.hidden = true;
        let html = practiceBank.flatMap(c => c.objectives.map(o => o.text)).join("");
        for (const card of cards) {
            html += card.label;
            if (card.anchor) continue;
            const [{text, parts, choices}] = await variantsOf(card);
            html += text + parts.map(p => p.text + p.solution) + choices.map(c => c.text + c.why);
        }
        box.innerHTML = html;
        const faults = box.querySelectorAll(".math:not(:has(math))").length;
        return {ids: Object.keys(practiceTexts), faults, text: box.textContent};
    }""")
    problems = {name for name in report["ids"] if not name.startswith("quiz/")}
    assert problems == {f"probleme/{kind.name}" for kind in BANK if not kind.long}
    assert len(report["ids"]) > len(problems) + 50 and report["faults"] == 0
    assert not re.search(r"\$|\\[a-z(]|\{prf:", report["text"])


def test_every_question_leads_to_its_place_and_to_a_section_of_its_chapter(site):
    script = (site / "_static/banque.js").read_text("utf-8")
    for chapter in json.loads(script.partition("practiceBank = ")[2].rstrip(";\n")):
        page = (site / "chapters" / f"{chapter['name']}.html").read_text("utf-8")
        for entry in chapter["cards"]:
            assert all(f'id="{subject["section"]}"' in page for subject in entry["subjects"])
            assert "anchor" not in entry or f'id="{entry["anchor"]}"' in page
            assert not entry["id"].startswith("quiz/") or entry["id"] in page


def test_the_formula_sheet_prints_on_two_pages(site, visit):
    printed = visit(site / "chapters/formulaire.html").pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", printed)) == 2


@pytest.mark.parametrize("number", [1, 2])
def test_a_mock_exam_has_a_folded_solution_for_each_problem(number, site, visit):
    page = visit(site / f"chapters/examen-blanc-{number}.html")
    problems = page.locator(".mock-exam .rubric", has_text="Problème").count()
    assert problems >= 6 and page.locator(".mock-exam details:not([open])").count() == problems
