"""Rien ne bouge sans être dit, ni à l'enseignant ni à l'étudiant."""

from marking_helpers import feedback_of, table
from term_helpers import adjust, give, mend, noter, results_of


def test_a_mended_check_lists_each_total_before_and_after(term, tp1, capsys):
    mend(term, "tp1", "== 2", "== 3")
    assert noter(term) == 0
    assert capsys.readouterr().out.split("Ce qui a changé :\n")[1].splitlines() == [
        "  tp1, Ana Roy : 9 / 10 → 5 / 10 ; corrigé modifié ; Question 1 : 4 → 0.",
        "  tp1, Bob Gay : 4 / 10 → 8 / 10 ; corrigé modifié ; Question 1 : 0 → 4.",
    ]
    assert noter(term) == 0
    assert capsys.readouterr().out.endswith("Aucune note n'a changé.\n")
    page = feedback_of(term, "Ana Roy")
    assert "votre note passe de 9 / 10 à 5 / 10</strong>. Cause : corrigé modifié" in page
    history = [row["après"] for row in table(term / "notes" / "changements.csv")]
    assert history[-4:] == ["9 / 10", "4 / 10", "5 / 10", "8 / 10"]


def test_a_first_final_mark_is_no_revision(term, tp1):
    assert "votre note" not in feedback_of(term, "Ana Roy")


def test_a_bonus_and_a_mark_for_one_assignment_apply_while_marking_the_next(term, tp1, tp2, capsys):
    adjust(term, "tp1;Ana Roy;0,5;Coquille")
    give(term, "Bob Gay", q3="3")
    assert tp2.mark() == 0
    assert results_of(term) == {"Ana Roy": "9,5", "Bob Gay": "5", "Léa Ito": ""}
    told = capsys.readouterr().out
    assert "tp1, Ana Roy : 9 / 10 → 9,5 / 10 ; Coquille (+0,5)." in told
    assert "tp1, Bob Gay : 4 / 10 → 5 / 10 ; Question 3 : 2 → 3 (note saisie)." in told
    assert "tp2, ont remis : Ana Roy, 4 / 10 (provisoire) ; Léa Ito" in told
    assert "notes-tp1.csv" in told


def test_the_teacher_gets_one_row_a_student(term, tp1, tp2):
    assert tp2.mark() == 0
    give(term, "Ana Roy", "tp2", q2="1", q3="1.5E+00")
    assert noter(term) == 0
    assert [[*row.values()] for row in table(term / "notes" / "bilan.csv")] == [
        ["Ana Roy", "", "ana@exemple.invalid", "9", "6,5", "15,5", "20", ""],
        ["Bob Gay", "", "bob@exemple.invalid", "4", "copie absente", "4", "20", ""],
        ["Léa Ito", "", "léa@exemple.invalid", "copie absente", "à corriger", "0", "10", "tp2"],
    ]
