"""Dans Jupyter, une question sans réponse vaut une phrase, et non une trace d'appels."""

import sys
import traceback
from types import TracebackType
from typing import Any

UNANSWERED = "Vous n'avez pas encore répondu"


def _sentence(error: Exception, trace: TracebackType) -> str:
    frame, _ = list(traceback.walk_tb(trace))[-1]
    name, line = frame.f_code.co_name, traceback.extract_tb(trace)[-1].line or ""
    if isinstance(error, NameError):
        missing = f"{UNANSWERED}, ou la cellule qui définit {error.name} n'a pas été exécutée."
        return missing if "checks.Check(" in line else ""
    if error.args or frame.f_globals.get("__name__") != "__main__":
        return ""
    place = "cette cellule" if name == "<module>" else name
    return f"{UNANSWERED} : remplacez « raise NotImplementedError » dans {place}."


def _show(shell: Any, kind: type, error: Any, trace: TracebackType, **_: Any) -> None:
    if sentence := _sentence(error, trace):
        error._render_traceback_ = lambda: [sentence]
    shell.showtraceback((kind, error, trace))


def install() -> None:
    """Sans effet hors d'IPython, ou si un autre outil y traite déjà des exceptions."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None and not shell.custom_exceptions:
        shell.set_custom_exc((NotImplementedError, NameError), _show)
