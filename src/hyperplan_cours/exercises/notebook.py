"""La ligne qui vérifie une réponse dans un carnet : ``check("ex-test-trois/taille", 2000)``."""

import re
import sys
from typing import Any

import numpy as np

from hyperplan_cours.book.sources import book_root, notebooks
from hyperplan_cours.exercises import proofs, values
from hyperplan_cours.exercises.code import UNANSWERED, Verdict
from hyperplan_cours.exercises.sheet import (
    CODE,
    GRID,
    VALUE,
    Activity,
    read_sheet,
    sheet_of,
    task_of,
)

SIGNS = {True: "✓ Juste. ", False: "✗ Pas encore. ", None: ""}


def find(name: str) -> Activity | None:
    for chapter in notebooks(book_root()):
        sheet = sheet_of(chapter)
        if sheet.exists() and re.search(
            rf"(?m)^## \w+ {re.escape(name)}\s", sheet.read_text("utf-8")
        ):
            return next(activity for activity in read_sheet(chapter) if activity.id == name)
    return None


def _numbers(answer: Any) -> list[float]:
    if isinstance(answer, list | tuple):
        return [number for part in answer for number in _numbers(part)]
    if np.asarray(answer).dtype.kind not in "biuf" and not hasattr(answer, "denominator"):
        raise TypeError
    return np.asarray(answer, float).ravel().tolist()


def judge(activity: Activity, answer: Any) -> Verdict:
    if answer is ... or (isinstance(answer, str) and not answer.strip(". ")):
        return Verdict(None, f"{UNANSWERED} : remplacez les trois points.")
    if activity.kind == CODE:
        if not callable(answer):
            return Verdict(None, "Donnez la fonction elle-même, sans parenthèses.")
        return task_of(activity).judge(answer)
    if activity.kind != VALUE:
        return Verdict(*proofs.judge(activity, str(answer)))
    try:
        numbers = _numbers(answer)
    except TypeError:
        return Verdict(None, "Écrivez la réponse en Python : 0.25, 1/3, np.log(4), [1, -2].")
    return Verdict(*values.judge(activity, numbers))


def _show(text: str) -> None:
    """Dans Jupyter, les formules d'une explication sont composées."""
    if "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        from IPython.display import display

        display({"text/markdown": text, "text/plain": text}, raw=True)
    else:
        print(text)


class Checker:
    """Dit si une réponse est juste, sans jamais interrompre l'exécution du carnet."""

    _cause = ""

    def __call__(self, name: str, *answer: Any) -> None:
        activity = find(name)
        if activity is None or activity.kind == GRID:
            print(f"La question « {name} » est inconnue : ce carnet et hyperplan sont-ils à jour ?")
            return
        if len(answer) > 1:  # check("…", 0,25) : Python y voit deux nombres
            print("Écrivez un nombre avec un point, 0.25, et plusieurs entre crochets, [1, -2].")
            return
        verdict = judge(activity, answer[0] if answer else ...)
        (print if activity.kind == CODE else _show)((SIGNS[verdict.passed] + verdict.text).strip())
        self._cause = verdict.cause
        if verdict.cause:
            print("Cherchez d'abord ; si vous restez bloqué, exécutez check.explain().")

    def explain(self) -> None:
        """Affiche la cause du dernier échec."""
        print(self._cause or "Rien de plus à dire de la dernière vérification.")


check = Checker()
