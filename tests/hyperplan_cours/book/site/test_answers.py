"""La réponse imprimée sous un laboratoire attend le pari du lecteur."""


def test_an_answer_waits_for_the_bet_on_its_own_lab(site, visit):
    page = visit(site / "chapters/12-ressort.html")
    first, second = page.locator("details.answer").all()
    lab = page.locator(".lab").first
    for answer in (second, first):
        answer.locator("summary").press("Enter")
        assert answer.get_attribute("open") is None and "après votre pari" in answer.inner_text()
    page.keyboard.press("Enter")  # le repli a renvoyé au premier choix
    assert lab.get_attribute("data-bet") == "placed" and "votre pari" not in first.inner_text()
    assert first.get_attribute("open") is None
    lab.get_by_role("button", name="Réponse").click()
    assert "se laisse écraser" in first.inner_text() and second.get_attribute("open") is None
