"""Une session entière : deux devoirs de Moodle, Marie dans Chromium et Noé dans Firefox."""

import shutil

import pytest
from marking_helpers import table
from term_helpers import LATE, Moodle, adjust, noter, term_course

CLASS = ["Ana Roy", "Bob Gay", "Eva Sow", "Léa Ito"]


@pytest.mark.slow
def test_a_term_from_the_archives_to_the_gradebook(tmp_path, visit, firefox, firefox_downloads):
    root, notes = term_course(tmp_path), tmp_path / "notes"
    tp1, tp2 = Moodle(root, "tp1", CLASS, 11), Moodle(root, "tp2", CLASS, 21)

    def sit(name, author, share, **options):
        page = visit(notes / f"reponses-{name}.html", **options)
        page.fill("#author", author)
        page.select_option("#share", share)
        return page

    def mark_what_is_left(page):
        """Tous les points à l'expérience ; le premier critère à la réponse rédigée."""
        while len(set(page.inner_text("#count").split(" / "))) > 1:
            page.keyboard.press("Enter")
            if page.is_visible("#confirm"):
                page.click("#confirm")
            else:
                page.keyboard.press("1" if page.is_visible("#context") else "t")

    def hand_back(marie, noe):
        with marie.expect_download() as download:
            marie.click("#save")
        download.value.save_as(notes / download.value.suggested_filename)
        noe.click("#save")
        while [p.suffix for p in firefox_downloads.iterdir() if p.stat().st_size] != [".csv"]:
            noe.wait_for_timeout(100)
        shutil.move(next(firefox_downloads.iterdir()), notes)
        assert noter(root) == 0
        for moodle in (tp1, tp2):
            moodle.upload_grades()

    for student, factor in zip(CLASS, (2, 3, 2), strict=False):
        tp1.hand_in(student, factor=factor, text=f"Selon {student}.")
    adjust(root, "tp1;;;;10 octobre 2025;10")
    assert tp1.mark() == 0
    marie, noe = sit("tp1", "Marie", "0/2"), sit("tp1", "Noé", "1/2", using=firefox)
    for page in (marie, noe):
        mark_what_is_left(page)
    hand_back(marie, noe)
    tp1.upload_feedback()
    assert tp1.grades == {"Ana Roy": "18,00", "Bob Gay": "10,00", "Eva Sow": "18,00"}

    # Léa remet en retard, Bob répare sa fonction avec une prolongation, et le devoir 2 arrive.
    tp1.hand_in("Léa Ito", LATE)
    tp1.hand_in("Bob Gay", LATE, text="Selon Bob Gay.")
    tp1.cells["Bob Gay"]["Statut"] = f"Remis - Prolongation accordée jusqu’au : {LATE}"
    for student in CLASS:
        tp2.hand_in(student, text=f"D'après {student}.")
    assert (tp1.mark("Léa Ito", "Bob Gay"), tp2.mark()) == (1, 1)
    noe.reload()
    noe.select_option("#share", "0/1")
    noe.click("nav button:has-text('Bob')")
    assert "réponse modifiée" in noe.inner_text("#alert")
    marie = sit("tp2", "Marie", "0/1")
    for page in (marie, noe):
        mark_what_is_left(page)
    hand_back(marie, noe)
    tp1.upload_feedback()
    assert [tp1.grades[student] for student in CLASS] == ["18,00", "18,00", "18,00", "12,00"]
    assert tp2.grades == dict.fromkeys(CLASS, "18,00")
    assert "passe de 5 / 10 à 9 / 10</strong>. Cause : nouvelle remise" in tp1.pages["Bob Gay"]
    assert [row["total"] for row in table(notes / "bilan.csv")] == ["18", "18", "18", "15"]
    assert {row["correcteur"] for row in table(notes / "saisie.csv")} == {"", "Marie", "Noé"}
