"""Le rapport de ressemblances : ce qu'il voit, et ses fausses alertes."""

import re
from functools import cache, partial

import pytest
from marking_helpers import HERE, MASTERS, functions

from hyperplan_cours.assignments.master import load_master
from hyperplan_cours.marking.intake.submission import Copy, Step
from hyperplan_cours.marking.reports import similarity


@pytest.fixture(scope="module")
def masters():
    return [load_master(path) for path in sorted(MASTERS.glob("devoir-*.ipynb"))]


def copy_of(student, master, answer):
    steps = [Step(q.key, "answer", q.answer.is_code, answer(q)) for q in master.questions]
    return Copy(student, master, steps)


def disguised(source):
    """Sans commentaires, et avec d'autres noms pour les variables d'une lettre."""
    return re.sub(r"(?<![\w.])([a-zA-Z])\b(?![\"'])", r"mon_\1", re.sub("#.*", "", source))


@cache
def written(author, margin):
    text = (HERE / f"{author}_answers.py").read_text("utf-8")
    return functions(text.replace(f"{margin}_bias", "bias"))


def answer_of(author, question):
    known = written(author, "hard" if question.key.startswith("d4") else "soft")
    return "\n".join(known[name] for name in question.names) if question.checks else ""


honest, plain = partial(answer_of, "honest"), partial(answer_of, "plain")


def pairs(master, copies):
    return {g[0].names: g for g in similarity.resemblances(master, copies)}


def test_renamed_copies_of_the_solution_and_of_a_classmate_are_reported(masters):
    for master in masters:
        copies = [
            copy_of("A", master, lambda q: disguised(q.answer.secret) if q.checks else ""),
            copy_of("B", master, honest),
            copy_of("C", master, lambda q: disguised(honest(q))),
            copy_of("vierge", master, lambda q: q.answer.public),
            copy_of("vierge aussi", master, lambda q: q.answer.public),
        ]
        found = pairs(master, copies)
        assert len(found["A", similarity.SOLUTION]) >= 3 and len(found["B", "C"]) >= 2
        assert not [names for names in found if "vierge" in str(names)]


def test_independent_solutions_never_recur_over_several_questions(masters):
    """Avec « -s », donne le compte des fausses alertes."""
    alarms = []
    for master in masters:
        found = pairs(master, [copy_of("honest", master, honest), copy_of("plain", master, plain)])
        assert all(len(group) == 1 for group in found.values())
        alarms += [(*names, group[0].question.key) for names, group in found.items()]
    compared = 3 * sum(bool(question.checks) for master in masters for question in master.questions)
    print(f"{len(alarms)} fausses alertes sur {compared} comparaisons : {alarms}")
    assert len(alarms) <= compared / 10


def test_a_crowd_hides_a_common_phrase_but_not_the_solution(masters):
    def crowd(answer):
        return pairs(masters[0], [copy_of(str(n), masters[0], answer) for n in range(7)])

    assert crowd(honest) == {}
    assert list(crowd(lambda q: q.solution)) == [(str(n), similarity.SOLUTION) for n in range(7)]


def test_a_copied_written_answer_is_shown_side_by_side_as_text(masters):
    def text(question):
        return "" if question.answer.is_code else "<script>x</script> " + question.answer.secret

    copies = [
        copy_of("<b>A", masters[0], text),
        copy_of("B", masters[0], lambda q: text(q).upper()),
    ]
    page, count = similarity.report(masters[0], copies)
    assert count == 3 and "<mark>" in page
    assert "<script" not in page and "<b>A" not in page
