"""Repère, pendant une vérification, un appel à la fonction de bibliothèque qu'il fallait écrire.

Seuls comptent les appels réellement faits pour le compte du code de l'étudiant. Un import, un
commentaire, une comparaison à côté de sa fonction ou l'oracle de la vérification ne comptent pas.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from types import FrameType
from typing import Any

REFERENCE = "corrige"  # le nom du module où vivent les solutions prêtées à l'étudiant


def as_student(function: Callable) -> Callable:
    """Met un appel au compte de l'étudiant, même si sa réponse n'est qu'un alias."""

    def student_call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **kwargs)

    return student_call


def _on_behalf_of_student(frame: FrameType | None) -> bool:
    while frame is not None:
        module, function = frame.f_globals.get("__name__"), frame.f_code.co_name
        if module == "__main__" or function == "student_call":
            return True
        if module == REFERENCE or function == "<module>":  # un import, ou la vérification
            return False
        frame = frame.f_back
    return False


class _Relay:
    """Tient la place d'une fonction compilée, dont Python ne signale pas les appels."""

    def __init__(self, name: str, function: Callable, guard: "Guard") -> None:
        self._name, self._function, self._guard = name, function, guard

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self._guard.notice(self._name, sys._getframe(1))
        return self._function(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_function"), name)


class Guard:
    """À créer avant d'exécuter la copie, avec les motifs de toutes les questions."""

    elsewhere = False  # vrai chez le juge : les appels ont lieu dans un autre processus

    def __init__(self, patterns: list[str]) -> None:
        self._patterns: list[str] = []
        self._calls: list[str] = []
        self.relays: list[_Relay] = []
        if compiled := [pattern for pattern in patterns if pattern.startswith("scipy.special.")]:
            from scipy import special

            for short in special.__all__:
                name = f"scipy.special.{short}"
                if any(fnmatchcase(name, pattern) for pattern in compiled):
                    self.relays.append(_Relay(name, getattr(special, short), self))
                    setattr(special, short, self.relays[-1])

    def notice(self, name: str, frame: FrameType) -> None:
        matches = any(fnmatchcase(name, pattern) for pattern in self._patterns)
        if matches and not self._calls and _on_behalf_of_student(frame):
            self._calls.append(name)

    @contextmanager
    def watch(self, patterns: list[str]) -> Iterator[list[str]]:
        """Fournit une liste, où s'inscrit le premier appel dont le nom complet suit un motif."""
        packages = tuple({pattern.split(".")[0] for pattern in patterns})

        def trace(frame: FrameType, event: str, argument: Any) -> None:
            module = str(frame.f_globals.get("__name__"))
            if module.startswith(packages) and frame.f_code.co_name != "__getattr__":
                self.notice(f"{module}.{frame.f_code.co_qualname}", frame)

        self._patterns, self._calls = patterns, []
        previous = sys.gettrace()
        sys.settrace(trace if patterns else previous)
        try:
            yield self._calls
        finally:
            sys.settrace(previous)
            self._patterns = []


def _rebind(scope: dict, replacements: dict[int, Any]) -> None:
    scope.update({k: replacements[id(v)] for k, v in scope.items() if id(v) in replacements})


@contextmanager
def watch_notebook(patterns: list[str], notebook: dict) -> Iterator[list[str]]:
    """Surveille un carnet déjà exécuté, où des fonctions compilées ont pu être importées.

    Tout y est remis en place à la sortie.
    """
    if Guard.elsewhere:
        yield []
        return
    guard = Guard(patterns)
    _rebind(notebook, {id(relay._function): relay for relay in guard.relays})
    try:
        with guard.watch(patterns) as calls:
            yield calls
    finally:
        for scope in (notebook, vars(sys.modules["scipy.special"])) if guard.relays else ():
            _rebind(scope, {id(relay): relay._function for relay in guard.relays})
