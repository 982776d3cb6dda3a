"""Le processus d'une copie : un interpréteur IPython, qui ne tient que le code de l'étudiant.

Il exécute les cellules que lui passe le correcteur, et les appels que lui demande le juge. La copie
peut tout y modifier : rien de ce qui s'y décide ne rapporte de points.
"""

import operator
import random
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib import invalidate_caches
from typing import Any

import numpy as np

from hyperplan_cours.assignments.source import is_definition, statements
from hyperplan_cours.checks.check import describe
from hyperplan_cours.checks.guard import Guard, as_student
from hyperplan_cours.marking.execution.remote import Channel, CopyEnd
from hyperplan_cours.marking.execution.shell import SCREEN, Flood, Shell
from hyperplan_cours.marking.status import Status, status_of


def _outcome(error: BaseException | None) -> dict:
    status = status_of([kind.__name__ for kind in type(error).__mro__]) if error else Status.PASSED
    message = "" if error is None else describe(error) if status == Status.ERROR else str(error)
    return {"status": status, "message": message} | SCREEN.contents()


class Worker:
    def __init__(self, channel: Channel, patterns: list[str]) -> None:
        sys.path.insert(0, "")  # comme dans Jupyter, pour un module écrit par %%writefile
        random.seed(0)  # une même copie affiche la même chose d'une correction à l'autre
        np.random.seed(0)  # noqa: NPY002
        self.shell, self.guard, self.during = Shell.instance(), Guard(patterns), ExitStack()
        services: dict[str, Callable] = {
            "begin": self._begin,
            "end": self._end,
            "name": self._name,
            "call": self._call,
            "attribute": getattr,
            "item": operator.getitem,
            "length": len,
            "truth": bool,
            "items": list,
        }
        self.peer = CopyEnd(channel, services)

    def handle(self, request: dict) -> dict:
        SCREEN.reset()
        sys.stdout = sys.stderr = SCREEN
        if "service" in request:
            return self.peer.serve(request)
        invalidate_caches()
        try:
            return (self._run if request["whole"] else self._define)(request["source"])
        except (Exception, Flood) as error:  # une faute de syntaxe : rien n'a été exécuté
            return _outcome(error)

    def _run(self, source: str) -> dict:
        failures = self.shell.run_leniently(source)
        fatal = [error for _, error in failures if isinstance(error, Flood | MemoryError)]
        skipped = [
            [line, describe(error)]
            for line, error in failures
            if not isinstance(error, NotImplementedError)
        ]
        first = next(iter(fatal + [error for _, error in failures]), None)
        return _outcome(first) | {"skipped": skipped}

    def _define(self, source: str) -> dict:
        """Exécute d'une cellule les seuls imports, définitions et constantes."""
        for node, code in statements(source):
            if is_definition(node):
                with suppress(Exception):
                    exec(code, self.shell.user_ns)
        return _outcome(None)

    def _begin(self, lent: dict[str, Any], forbidden: list[str]) -> None:
        """Le temps d'une vérification, des noms désignent ce que prête le juge."""
        names = self.shell.user_ns
        self.during.callback(names.update, {name: names[name] for name in lent if name in names})
        for name in lent:
            self.during.callback(names.pop, name, None)
        names.update(lent)
        self.during.enter_context(warnings.catch_warnings(action="ignore"))
        self.calls = self.during.enter_context(self.guard.watch(forbidden))

    def _end(self) -> list[str]:
        self.during.close()
        return self.calls

    def _name(self, name: str) -> Any:
        return eval(name, self.shell.user_ns)

    def _call(self, function: Callable, args: tuple, kwargs: dict) -> Any:
        return as_student(function)(*args, **kwargs)
