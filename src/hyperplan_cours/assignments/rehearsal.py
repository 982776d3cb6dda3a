"""Exécute un corrigé dans ce processus, pour l'éprouver et enregistrer ses réponses.

Ce qui tourne ici est le code de l'enseignant, jamais celui d'un étudiant.
"""

import inspect
import io
import linecache
import re
import secrets
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from functools import lru_cache
from types import CodeType
from typing import Any
from unittest.mock import Mock

import matplotlib
import numpy as np

from hyperplan_cours.assignments.master import Cell, Master, Question
from hyperplan_cours.assignments.source import to_python
from hyperplan_cours.checks import Call, Check
from hyperplan_cours.checks.answers import KEPT, Answers, Series, Symptoms
from hyperplan_cours.checks.values import leaves, plain, rounded, same

RUN = re.compile(r'^(\w+)\.(run|run_hidden)\((?:"([^"\n]*)")?\)', re.MULTILINE)
SECONDS = 120.0  # de processeur, par cellule : la première importe toutes les bibliothèques
MAX_STEP = 48  # nombres, au-delà desquels on ne garde ni une étape, ni tout ce que rend une erreur


class Overtime(BaseException):
    """Un calcul ne finit pas."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Lève ``Overtime`` après ce temps de calcul. Windows n'a pas de quoi le mesurer."""
    if not hasattr(signal, "setitimer"):
        yield
        return

    def ring(*_: Any) -> None:
        raise Overtime(f"le calcul dure plus de {seconds:g} s")

    previous = signal.signal(signal.SIGVTALRM, ring)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


@lru_cache
def _compile(source: str) -> CodeType:
    code, name = to_python(source), f"<cellule {hash(source)}>"
    linecache.cache[name] = len(code), None, code.splitlines(True), name  # comme dans Jupyter
    return compile(code, name, "exec", optimize=0)


class Stage:
    """Un carnet en cours d'exécution, sans écran ; les commandes d'IPython y sont sans effet."""

    def __init__(self, seconds: float = SECONDS) -> None:
        self.scope: dict[str, Any] = {"__name__": "__main__", "get_ipython": Mock()}
        self.seconds = seconds
        matplotlib.use("agg")

    def run(self, source: str) -> None:
        with time_limit(self.seconds), redirect_stdout(io.StringIO()):
            exec(_compile(source), self.scope)

    def failure(self, source: str) -> BaseException | None:
        """Exécute une cellule, et renvoie ce qui l'a arrêtée."""
        try:
            self.run(source)
        except (Exception, Overtime) as error:
            return error
        return None

    @contextmanager
    def replaced(self, source: str) -> Iterator[None]:
        """Le temps d'un essai, remplace des fonctions du corrigé par celles de ``source``."""
        before = dict(self.scope)
        try:
            self.run(source)
            yield
        finally:
            self.scope.clear()
            self.scope.update(before)

    def play(self, master: Master) -> Iterator[Question]:
        """Exécute le corrigé, et s'arrête après la solution de chaque question vérifiée."""
        checked = [index for index, question in enumerate(master.questions) if question.checks]
        for question in master.questions[: max(checked, default=-1) + 1]:
            for cell in question.cells:
                if cell.is_code and cell.role != "check":
                    with _blame(cell), matplotlib.rc_context():
                        self.run(cell.secret)
            if question.checks:
                yield question


@contextmanager
def _blame(cell: Cell) -> Iterator[None]:
    try:
        yield
    except (Exception, Overtime) as error:
        kind = "" if isinstance(error, ValueError | Overtime) else f"{type(error).__name__} : "
        raise ValueError(
            f"le corrigé échoue lui-même, à la cellule « {cell.key} ». {kind}{error}"
        ) from error


class Recorder:
    """Enregistre les réponses des vérifications d'une question, et celles de ses erreurs."""

    def __init__(self, stage: Stage, question: Question, afresh: bool) -> None:
        self.stage, self.question, self.afresh = stage, question, afresh
        self.mistakes = [mistake for mistake in question.mistakes if not mistake.stale]
        self.stopped: dict[str, Check] = {}  # la première vérification visible qui arrête chacune

    def fill(self, source: str) -> str:
        """La cellule, avec des réponses à jour entre les parenthèses de chaque ``run``."""
        met: list[Check] = []
        self.stage.scope["_meet"] = met.append
        self.stage.run(RUN.sub(r"_meet(\1)", source))

        def line(found: re.Match) -> str:
            packed = self._answers(
                met.pop(0), found[2] == "run_hidden", None if self.afresh else found[3]
            )
            return f'{found[1]}.{found[2]}("{packed}")'

        return RUN.sub(line, source)

    def _answers(self, check: Check, hidden: bool, packed: str | None) -> str:
        old = Answers.unpack(packed) if packed else None
        seeds = [secrets.randbits(32) for _ in range(2)] if hidden else [0]
        if old and len(old.series) == len(seeds):
            seeds = [series.seed for series in old.series]
        parameters = inspect.signature(check.function).parameters.values()
        names = [p.name for p in parameters if p.kind < p.VAR_POSITIONAL]
        new = Answers(check.function.__name__, names, self.question.forbidden, [])
        new.series = [self._series(check, seed) for seed in seeds]
        if not hidden:
            cases = check.draw(0)[0]
            self._add_mistakes(check, new.series[0], cases)
            new.series[0].steps = [self._steps(check, case) for case in cases]
        if not packed or not old:
            return new.pack()
        for before, now in zip(old.series, new.series, strict=False):
            if abs(before.inputs - now.inputs) > 1e-6:
                return new.pack()
            if before.failures(now.expected, check.tol):
                raise ValueError(
                    f"{new.function} ne rend plus les réponses enregistrées pour les mêmes cas. "
                    "Réparez la solution ou, si le changement est voulu, ajoutez --reenregistrer."
                )
        return (
            packed
            if same(plain(asdict(old)), plain(asdict(new)), 1e-12 + check.tol)
            else new.pack()
        )

    def _series(self, check: Check, seed: int) -> Series:
        cases, inputs = check.draw(seed)
        if not cases:
            raise ValueError("Cette vérification n'a aucun cas.")
        with time_limit(SECONDS), redirect_stdout(io.StringIO()):
            trials = check.attempt(check.function, cases)
            results = check.results(trials)
        for trial, result in zip(trials, results, strict=True):
            if trial.error:
                raise trial.error
            if trial.after or re.search(r"""['"]<|inattendue""", repr(result)):
                raise ValueError(f"Ce résultat ne peut pas servir de réponse : {result!r:.200}")
        return Series(seed, round(inputs, 8), rounded(results, check.tol))

    def _steps(self, check: Check, case: Call) -> list[list]:
        """Les valeurs de chaque étape. Un entier ou un demi se retrouverait par hasard, et les
        étapes d'une autre fonction de la question accuseraient celle-ci quand elle est mal appelée.
        """
        steps: dict[str, list[float]] = {}
        others = set(self.question.names) - {check.function.__name__}

        def note(label: str, value: Any) -> None:
            if sys._getframe(1).f_code.co_name not in others:
                steps.setdefault(label, []).extend(float(f"{x:.8g}") for x in np.ravel(value))

        with self.stage.replaced(self.question.with_steps), time_limit(SECONDS):
            self.stage.scope["_step"] = note
            check.attempt(self.stage.scope[check.function.__name__], [case])
        kept = [(label, v) for label, v in steps.items() if len(v) <= MAX_STEP]
        return [[label, v] for label, v in kept if any(2 * x % 1 > 0 for x in v)]

    def _add_mistakes(self, check: Check, series: Series, cases: list[Call]) -> None:
        """Note les symptômes des erreurs qui ratent un cas.

        Des résultats variés suffisent à reconnaître une erreur. Un résultat banal (0, nan, une
        exception, un argument rendu tel quel) ne suffit que si elle rate peu de cas, ou s'ils
        attendent tous la même réponse, et qu'ils sont les premiers à l'arrêter.
        """
        for mistake in self.mistakes:
            with self.stage.replaced(mistake.source), time_limit(SECONDS):
                function = self.stage.scope[check.function.__name__]
                results = rounded(check.results(check.attempt(function, cases)), check.tol)
            if failed := series.failures(results, check.tol):
                first = [results[index] for index in failed[:KEPT]]
                varied = len({frozenset(map(repr, leaves(result))) for result in first}) > 1
                echoed = all(
                    any(same(results[index], plain(given), 1e-4) for given in cases[index].args)
                    for index in failed[:KEPT]
                )
                is_flat = len({repr(expected) for expected in series.expected}) == 1 < len(cases)
                rare = 2 * len(failed) <= len(cases) or is_flat
                is_first = self.stopped.setdefault(mistake.name, check) is check
                telling = (varied and not echoed) or (rare and is_first)
                wrong = [results[index] for index in failed]
                kept = wrong if len([*leaves(wrong)]) <= MAX_STEP else first
                series.mistakes.append(
                    Symptoms(mistake.name, mistake.advice, failed, kept, telling)
                )


def rehearse(master: Master, afresh: bool = False) -> tuple[dict[str, str], list[str]]:
    """Renvoie les cellules de vérification à jour, et tout ce qui est à réparer dans le corrigé.

    Avec ``afresh``, les réponses déjà enregistrées et leurs graines secrètes sont oubliées.
    """
    stage, sources = Stage(), {}
    problems = [
        f"« {question.title} », erreur « {mistake.name} » : « {text} » n'est pas dans la solution."
        for question in master.questions
        for mistake in question.mistakes
        for text in mistake.stale
    ]

    @contextmanager
    def noted() -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            problems.append(str(error))

    with noted():
        for question in stage.play(master):
            recorder, before = Recorder(stage, question, afresh), len(problems)
            for cell in question.checks:
                with noted(), _blame(cell):
                    sources[cell.key] = recorder.fill(cell.secret)
                    stage.run(sources[cell.key])
            problems += [
                f"« {question.title} » : aucun cas visible n'arrête l'erreur « {mistake.name} »."
                for mistake in recorder.mistakes
                if mistake.name not in recorder.stopped and len(problems) == before
            ]
    for question in master.questions:
        with noted():
            question.model_answer()
    return sources, problems
