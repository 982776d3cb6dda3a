"""Réviser, comme un étudiant : la page de problèmes, le formulaire et les examens blancs."""

import re
from fractions import Fraction

import pytest

from hyperplan_cours.problems.bank import BANK
from hyperplan_cours.problems.papers import public


def open_problem(page):
    """Coche le chapitre 10 seul, et tire jusqu'à un problème dont on connaît la réponse."""
    page.get_by_label("Chapitre 10,").check()
    page.get_by_label("Chapitre 1,").uncheck()
    for _ in range(30):
        title = page.locator(".practice-title b").inner_text()
        for kind in BANK:
            if title.startswith(f"{kind.title} (") and page.locator(".practice form input").count():
                assert kind.chapter == 10
                return [part.answer for part in public(kind)[0].parts if part.answer is not None]
        page.get_by_role("button", name="Une autre question").click()
    pytest.fail("Aucun problème n'a été tiré.")


def answer(page, rank, text):
    form = page.locator(".practice form:has(input)").nth(rank)
    form.locator("input").fill(text)
    form.locator("input").press("Enter")
    return form.get_by_role("status").inner_text()


def test_a_comma_and_a_fraction_are_read_and_the_score_outlives_the_page(site, visit):
    page = visit(site / "chapters/reviser.html")
    first, second, *_ = (Fraction(value).limit_denominator(10_000) for value in open_problem(page))
    assert "Écrivez un nombre" in answer(page, 0, "<b>deux</b>")
    assert "Juste" in answer(page, 0, f"{float(first):.3f}".replace(".", ",").replace("-", "−"))
    assert page.locator(".practice details[open]").count() == 1  # les étapes
    assert "Non" in answer(page, 1, f"{float(second) + 1}")
    assert "Juste" in answer(page, 1, f"{2 * second.numerator} / {2 * second.denominator}")
    page.reload()
    assert page.locator(".practice-score").inner_text() == "Score : 1 sur 2"  # les premiers essais
    assert page.get_by_label("Chapitre 10,").is_checked()
    page.get_by_role("button", name="Effacer le score").click()
    assert page.locator(".practice-score").inner_text() == "Score : 0 sur 0"


def test_every_question_of_the_page_is_typeset(site, visit):
    page = visit(site / "chapters/reviser.html")
    report = page.evaluate("""async () => {
        const cards = practiceBank.flatMap(chapter => chapter.cards);
        const box = document.body.appendChild(document.createElement("div"));
        box.className = "mathjax_process";
        box.hidden = true;
        box.innerHTML = cards.map(({variants: [{text, parts, choices}]}) =>
            text + parts.map(p => p.text + p.solution) + choices.map(c => c.text + c.why)).join("");
        await MathJax.typesetPromise([box]);
        const faults = box.querySelectorAll("mjx-merror, mjx-mtext[style*='red']").length;
        return {cards: cards.length, faults, text: box.textContent};
    }""")
    assert report["cards"] > len(BANK) + 50 and report["faults"] == 0
    assert not re.search(r"\$|\\[a-z(]|\{prf:", report["text"])


def test_the_formula_sheet_prints_on_two_pages(site, visit):
    printed = visit(site / "chapters/formulaire.html").pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", printed)) == 2


@pytest.mark.parametrize("number", [1, 2])
def test_a_mock_exam_has_a_folded_solution_for_each_problem(number, site, visit):
    page = visit(site / f"chapters/examen-blanc-{number}.html")
    problems = page.locator(".mock-exam .rubric", has_text="Problème").count()
    assert problems >= 6 and page.locator(".mock-exam details:not([open])").count() == problems
