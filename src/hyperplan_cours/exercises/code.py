"""Les fonctions à écrire, jugées par le vérificateur des devoirs.

Ce fichier tourne aussi dans le navigateur : il n'importe que ``checks``, qui se contente de NumPy.
"""

import ast
import io
import json
import linecache
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np

from hyperplan_cours.checks import Check, CheckFailed
from hyperplan_cours.checks.answers import KEPT, Answers, Series, Symptoms
from hyperplan_cours.checks.check import ON_REQUEST, describe, locate
from hyperplan_cours.checks.diagnoses import diagnose_error

UNANSWERED = "Vous n'avez pas encore répondu"
LONGEST_OUTPUT = 5000


@dataclass
class Verdict:
    """``passed`` vaut None quand rien n'a été jugé ; ``cause`` ne se montre que sur demande."""

    passed: bool | None
    text: str
    cause: str = ""
    mistake: str = ""


def define(source: str, module: str = "__main__") -> dict[str, Any]:
    """Exécute un programme, dont les traces d'erreur sauront citer les lignes."""
    name, names = f"{module}.py", {"__name__": module, "np": np}
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    exec(compile(source, name, "exec"), names)
    return names


@dataclass
class Task:
    """La dernière fonction de ``solution`` est à écrire ; ``cases`` définit ``cases(draw)``."""

    solution: str
    cases: str
    mistakes: list[list[str]] = field(default_factory=list)  # nom, explication, juste, faux

    @cached_property
    def function(self) -> ast.FunctionDef:
        last = ast.parse(self.solution).body[-1]
        if not isinstance(last, ast.FunctionDef) or not ast.get_docstring(last):
            raise ValueError("le premier bloc finit par la fonction à écrire, avec sa docstring")
        return last

    def _halves(self) -> tuple[str, str]:
        lines, cut = self.solution.splitlines(keepends=True), self.function.body[0].end_lineno
        return "".join(lines[:cut]), "".join(lines[cut:])

    @property
    def starter(self) -> str:
        return self._halves()[0] + "    raise NotImplementedError\n"

    def mistaken(self, right: str, wrong: str) -> str:
        """La solution, où l'on a commis une erreur."""
        given, body = self._halves()
        if body.count(right) != 1:
            raise ValueError(f"« {right} » figure {body.count(right)} fois dans la fonction, pas 1")
        return given + body.replace(right, wrong)

    @cached_property
    def _settings(self) -> dict[str, Any]:
        names = define(f"{self.solution}\n{self.cases}", "corrige")
        if "cases" not in names:
            raise ValueError("le second bloc doit définir cases(draw)")
        return {key: names[key] for key in ("cases", "tol", "view", "keeps") if key in names}

    @cached_property
    def _answers(self) -> str:
        """Ce que répondent la solution et chaque erreur, sur la machine même qui vérifie."""
        check = Check(print, **self._settings)
        cases, inputs = check.draw(0)

        def attempt(source: str) -> list:
            return check.attempt(define(source, "corrige")[self.function.name], cases)

        trials = attempt(self.solution)
        for error in (trial.error for trial in trials if trial.error):
            raise ValueError(f"la solution échoue sur un cas ({describe(error)})")
        series = Series(0, inputs, check.results(trials))
        for name, advice, right, wrong in self.mistakes:
            results = check.results(attempt(self.mistaken(right, wrong)))
            failed = series.failures(results, check.tol)
            first = [results[index] for index in failed[:KEPT]]
            series.mistakes.append(Symptoms(name, advice, failed, first, True))
        parameters = [argument.arg for argument in self.function.args.args]
        return Answers(self.function.name, parameters, [], [series]).pack()

    def judge(self, function: Callable) -> Verdict:
        answers = self._answers
        try:
            with redirect_stdout(io.StringIO()):  # chaque cas répéterait les print du lecteur
                Check(function, **self._settings).run(answers)
        except NotImplementedError:
            return Verdict(None, f"{UNANSWERED} : remplacez « raise NotImplementedError ».")
        except CheckFailed as failure:
            text = str(failure).replace(ON_REQUEST, "").strip()
            return Verdict(False, text, "\n".join(failure.causes), failure.mistake)
        return Verdict(True, "Votre fonction réussit tous les cas.")

    def run(self, source: str, checking: bool = True) -> Verdict:
        """Exécute le programme du lecteur et, si ``checking``, juge sa fonction."""
        try:
            names = define(source)
        except SyntaxError as error:
            line = (error.text or "").strip()
            return Verdict(
                None, f"Python ne peut pas lire la ligne {error.lineno} : {line}\n{error.msg}"
            )
        except NotImplementedError:
            return Verdict(None, f"{UNANSWERED} : remplacez « raise NotImplementedError ».")
        except ModuleNotFoundError as error:
            return Verdict(None, f"{error.name} manque ici : seuls Python et NumPy sont fournis.")
        except (Exception, SystemExit) as error:
            hint = diagnose_error(error)
            return Verdict(None, f"{describe(error)}\n{locate(error)}", hint.cause if hint else "")
        if not checking:
            return Verdict(None, "Programme exécuté. Appelez votre fonction dans un print(…).")
        if not callable(function := names.get(self.function.name)):
            return Verdict(None, f"Votre programme doit définir {self.function.name}.")
        return self.judge(function)


class _Screen(io.StringIO):
    """Ne garde que le début de ce qu'affiche un programme, même sans fin."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, LONGEST_OUTPUT - self.tell())])
        return len(text)


@cache
def _task(description: str) -> Task:
    return Task(**json.loads(description))


def answer_page(description: str, source: str, checking: bool) -> str:
    """Ce qu'appelle la page : un ``Task`` en JSON, puis un verdict en JSON."""
    with redirect_stdout(_Screen()) as screen, redirect_stderr(screen):
        verdict = _task(description).run(source, checking)
    return json.dumps(asdict(verdict) | {"printed": screen.getvalue()})
