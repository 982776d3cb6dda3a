"""Des sessions tirées au hasard, contre un modèle : nulle note perdue, périmée ou tue."""

import io
import os
import shutil
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule
from marking_helpers import feedback_of, without_running
from term_helpers import Moodle, adjust, give, in_process, mend, noter, results_of, term_course

from hyperplan_cours.marking import storage
from hyperplan_cours.marking.gradebook.record import Record

STUDENTS, NAMES = ["Ana Roy", "Bob Gay", "Léa Ito"], ["tp1", "tp2"]
DERIVED = ["*.html", "notes.csv", "bilan.csv", "chang*", "retours/*", "plateforme/*", "**/*.ipynb"]
COPY = st.fixed_dictionaries(
    {
        "factor": st.sampled_from([2, 3]),
        "text": st.sampled_from("AB"),
        "picture": st.sampled_from("CD"),
    }
)
WHO = st.tuples(st.sampled_from(NAMES), st.sampled_from(STUDENTS))
STOP = st.none() | st.integers(0, 25)  # combien d'écritures réussissent avant l'interruption


class Model:
    """Ce que chacun devrait avoir, sans rien savoir du registre."""

    def __init__(self):
        self.copies, self.marks, self.bonus = {}, {}, {}
        self.is_lenient = dict.fromkeys(NAMES, False)

    def seen(self, who, question):
        """L'expérience dépend de la fonction ; la réponse rédigée se lit avec l'expérience."""
        return self.copies[who]["factor"] if question == "q2" else self.copies[who]

    def total(self, who):
        if who not in self.copies:
            return ""
        marks = [(self.marks.get((who, q), (0, None)), self.seen(who, q)) for q in ("q2", "q3")]
        if any(read != seen for (_, read), seen in marks):
            return "à corriger"
        code = 4 * (self.copies[who]["factor"] == 2 or self.is_lenient[who[0]])
        return str(code + sum(note for (note, _), _ in marks) + self.bonus.get(who, 0))


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root, self.patch = term_course(Path(tempfile.mkdtemp())), pytest.MonkeyPatch()
        without_running(self.patch, in_process)
        self.moodle = {n: Moodle(self.root, n, STUDENTS, 10 * i) for i, n in enumerate(NAMES, 1)}
        self.model, self.date = Model(), datetime(2025, 10, 1)
        self.totals, self.finals, self.commands = {}, {}, []

    def teardown(self):
        self.patch.undo()
        shutil.rmtree(self.root)

    def interrupted(self, words, stop):
        allowed = iter(range(stop))

        def mortal(function):
            def call(*arguments, **options):
                if next(allowed, None) is None:
                    raise KeyboardInterrupt
                return function(*arguments, **options)

            return call

        with self.patch.context() as patch:
            patch.setattr(storage, "write", mortal(storage.write))
            patch.setattr(Record, "_commit", mortal(Record._commit))
            noter(self.root, "--corriges", self.root / "corriges", *words)

    def run(self, *words, stop=None, named=()):
        with redirect_stdout(io.StringIO()) as screen, redirect_stderr(io.StringIO()) as errors:
            if stop is not None:
                self.interrupted(words, stop)
            code = noter(self.root, "--corriges", self.root / "corriges", *words)
        assert "Erreur" not in errors.getvalue()
        is_stale = any(
            who in self.model.copies and read != self.model.seen(who, question)
            for (who, question), (_, read) in self.model.marks.items()
        )
        assert code == is_stale, errors.getvalue()
        news = "".join(part.split("\n\n")[0] for part in screen.getvalue().split("a changé :")[1:])
        for name in NAMES:
            self.moodle[name].upload_grades()
            for student, total in results_of(self.root, name).items():
                self.check((name, student), total, news, named)

    def check(self, who, total, news, named):
        name, student = who
        assert total == self.model.total(who)
        if total != self.totals.get(who, "") or who in named:
            assert any(name in line and student in line for line in news.splitlines()), news
        grade = self.moodle[name].grades.get(student)
        if total.isdigit():
            assert grade == f"{min(20, 2 * int(total))},00"
            page = feedback_of(self.root, student)
            assert f"Note : {total} / 10" in page
            if self.finals.get(who, total) != total:
                assert f"passe de {self.finals[who]} / 10 à {total} / 10" in page
            self.finals[who] = total
        else:  # rien de provisoire n'est parti
            assert grade == (f"{min(20, 2 * int(self.finals[who]))},00" if grade else None)
        self.totals[who] = total

    @initialize(copy=COPY)
    def begin(self, copy):
        for who in (("tp1", "Ana Roy"), ("tp1", "Bob Gay"), ("tp2", "Ana Roy")):
            self.hand_in(who, copy, False, None)
            self.mark(who, {"q2": 1, "q3": 1}, "saisie.csv", None)

    @rule(who=WHO, copy=COPY, is_alone=st.booleans(), stop=STOP)
    def hand_in(self, who, copy, is_alone, stop):
        moodle, self.date = self.moodle[who[0]], self.date + timedelta(hours=1)
        before = moodle.copies.get(who[1])
        moodle.hand_in(who[1], self.date.isoformat(), **copy)
        is_new = before != moodle.copies[who[1]]
        if is_new or who in self.model.copies:  # une copie retirée ne revient pas d'elle-même
            self.model.copies[who] = copy
        archive = moodle.archive(*[who[1]] * is_alone)
        self.commands.append(archive)
        self.run(archive, "--liste", moodle.worksheet(), stop=stop, named=[who] * is_new)

    @rule(
        who=WHO,
        notes=st.dictionaries(st.sampled_from(["q2", "q3"]), st.integers(0, 3), min_size=1),
        sheet=st.sampled_from(["saisie.csv", "saisie-assistant.csv"]),
        stop=STOP,
    )
    def mark(self, who, notes, sheet, stop):
        if who in self.model.copies:
            give(self.root, who[1], who[0], sheet, **{q: str(n) for q, n in notes.items()})
            self.model.marks |= {(who, q): (n, self.model.seen(who, q)) for q, n in notes.items()}
            self.run(stop=stop)

    @rule(name=st.sampled_from(NAMES), stop=STOP)
    def regrade(self, name, stop):
        checks = ["== 2", ">= 2"][:: -1 if self.model.is_lenient[name] else 1]
        mend(self.root, name, *checks)
        self.model.is_lenient[name] ^= True
        self.run(stop=stop)

    @rule(who=WHO, points=st.integers(0, 2), stop=STOP)
    def adjust(self, who, points, stop):
        self.model.bonus[who] = points
        adjust(self.root, *(f"{n};{s};{p};Bonus" for (n, s), p in self.model.bonus.items()))
        self.run(stop=stop)

    @rule(who=WHO, stop=STOP)
    def withdraw(self, who, stop):
        if self.model.copies.pop(who, None):
            self.run("--devoir", who[0], "--retirer", who[1], stop=stop, named=[who])

    @rule(rank=st.integers(0, 99), stop=STOP)
    def give_an_old_archive_again(self, rank, stop):
        self.run(self.commands[rank % len(self.commands)], stop=stop)

    @rule(names=st.sets(st.sampled_from(["saisie.csv", "ajustements.csv"])), stop=STOP)
    def delete_outputs(self, names, stop):
        """Ce qui a été tenu à jour pas à pas est ce que l'on obtient en refaisant tout."""
        notes = self.root / "notes"

        def derived():
            return {path: path.read_bytes() for pattern in DERIVED for path in notes.glob(pattern)}

        before = derived()
        for path in [*before, *(notes / name for name in names)]:
            path.unlink()
        self.run(stop=stop)
        assert derived() == before


TestTerm = pytest.mark.slow(Term.TestCase)
TestTerm.settings = settings(
    max_examples=int(os.environ.get("HYPERPLAN_GRAINES", 6)),
    stateful_step_count=15,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
