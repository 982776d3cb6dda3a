"""Une note tient à ce que son correcteur a vu ; une copie n'est exécutée que s'il le faut."""

import json

import pytest
from marking_helpers import feedback_of, load, rows_of, without_running
from nbformat.v4 import new_code_cell
from term_helpers import LATE, give, in_process, mend, notebook, noter, results_of

from hyperplan_cours.marking.execution import batch
from hyperplan_cours.marking.gradebook import results


def held(term, student):
    return [n for n, row in rows_of(term, student).items() if "modifiée" in row["état"]]


@pytest.mark.parametrize(
    ("change", "questions"),
    [
        ({"text": "Autrement."}, [3]),
        ({"picture": "BBBB"}, [3]),
        ({"factor": 2}, [2, 3]),  # l'expérience affiche autre chose, et la réponse la commente
        ({"factor": "(1 + 2)"}, []),
    ],
)
def test_a_mark_is_held_when_what_its_marker_saw_changes(term, tp1, capsys, change, questions):
    tp1.hand_in("Bob Gay", LATE, **{"text": "Selon Bob.", "factor": 3} | change)
    assert (tp1.mark(), held(term, "Bob Gay")) == (bool(questions), questions)
    assert "nouvelle remise (nº 2)" in capsys.readouterr().out
    tp1.upload_grades()
    assert ("Bob Gay" in tp1.grades) == (not questions)


def test_a_changed_identifier_holds_the_experiment(term, tp2):
    master = load(term / "corriges" / "tp2.ipynb")
    master["cells"].insert(0, new_code_cell('IDENTIFIER = ""\nSALT = ""'))
    (term / "corriges" / "tp2.ipynb").write_text(json.dumps(master))
    for identifier, questions in (("101", []), ("102", [2])):
        copy = json.loads(notebook(term, "tp2"))
        copy["cells"].insert(0, new_code_cell(f'IDENTIFIER = "{identifier}"'))
        tp2.hand_in("Ana Roy", content=json.dumps(copy))
        assert (tp2.mark(), held(term, "Ana Roy")) == (bool(questions), questions)
        give(term, "Ana Roy", "tp2", q2="3")


def test_a_mark_confirmed_as_the_answer_changes_again_is_still_held(term, tp1):
    tp1.hand_in("Ana Roy", LATE, text="Deuxième.")
    assert tp1.mark() == 1
    give(term, "Ana Roy", q3="2")
    tp1.hand_in("Ana Roy", "14 octobre 2025, 10:00", text="Troisième.")
    assert (tp1.mark(), held(term, "Ana Roy")) == (1, [3])


def test_running_the_same_code_again_keeps_what_was_read(term, tp2):
    tp2.hand_in("Ana Roy", trial="'tirage', __import__('random').random()")
    assert tp2.mark() == 0
    seen = feedback_of(term, "Ana Roy").split("tirage ")[1][:15]
    give(term, "Ana Roy", "tp2", q2="3", q3="3")
    for old, new in (("== 2", "> 1"), ("> 1", "> 0")):
        mend(term, "tp2", old, new)
        assert (noter(term), results_of(term, "tp2")["Ana Roy"]) == (0, "10")
        assert seen in feedback_of(term, "Ana Roy")


def test_other_outputs_of_the_same_code_are_said_once(term, tp2, monkeypatch, capsys):
    monkeypatch.setenv("BIBLIOTHEQUE", "fautive")
    tp2.hand_in("Ana Roy", trial="__import__('os').environ['BIBLIOTHEQUE']")
    assert tp2.mark() == 0
    give(term, "Ana Roy", "tp2", q2="1", q3="1")
    give(term, "Léa Ito", "tp2", q2="3", q3="3")
    assert noter(term) == 0
    monkeypatch.setenv("BIBLIOTHEQUE", "réparée")
    monkeypatch.setattr(batch, "installed_code", lambda: "une autre version")
    for is_said in (True, False):
        assert (noter(term), results_of(term, "tp2")["Ana Roy"]) == (0, "6")
        told = capsys.readouterr().err
        assert ("Ana Roy, tp2, Question 2" in told, "Léa" in told) == (is_said, False)
    give(term, "Ana Roy", "tp2", q2="", q3="")
    noter(term)
    assert "réparée" in (term / "notes" / "reponses-tp2.html").read_text("utf-8")


@pytest.mark.parametrize(("note", "total"), [("2", "à corriger"), ("4", "8")])
def test_a_mended_check_holds_the_mark_that_overrode_it(term, tp1, capsys, note, total):
    give(term, "Bob Gay", q1=note)
    assert noter(term) == 0
    mend(term, "tp1", "== 2", "> 0")  # la fonction de Bob vaut maintenant 4
    assert (noter(term), results_of(term)["Bob Gay"]) == (note != "4", total)
    assert ("la note automatique a changé" in capsys.readouterr().err) == (note != "4")
    give(term, "Bob Gay", q1="3")
    assert (noter(term), results_of(term)["Bob Gay"]) == (0, "7")


def test_each_assignment_keeps_its_limits_and_nothing_runs_twice(term, tp1, tp2, monkeypatch):
    executed = without_running(monkeypatch, in_process)
    assert (noter(term), executed) == (0, [])
    assert (noter(term, "--delai", "99"), executed) == (0, ["Ana Roy", "Bob Gay", ""])
    executed.clear()
    assert tp2.mark() == 0
    assert len(executed) == 2  # les deux copies de tp2 sont identiques ; puis son corrigé


@pytest.mark.parametrize("flags", [[], ["--sans-confinement"]])
def test_copies_are_confined_unless_the_teacher_says_otherwise(term, tp2, monkeypatch, flags):
    run, asked = results.run_copies, set()

    def spy(copies, limits, jobs, confined, checks):
        asked.add(confined)
        assert {term / "notes", term / "corriges"} <= set(limits.hidden)
        return run(copies)

    monkeypatch.setattr(results, "run_copies", spy)
    assert (noter(term, tp2.archive(), *flags), asked) == (0, {not flags})
