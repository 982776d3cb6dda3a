"""Calcule les valeurs d'une fiche avec les variables que laisse chaque solution."""

import ast
import io
import json
import tempfile
import warnings
from contextlib import chdir, redirect_stdout
from typing import Any

import numpy as np

from hyperplan_cours.exercises.chapter import Chapter
from hyperplan_cours.exercises.sheet import Activity
from hyperplan_cours.exercises.values import digest, read_record


def _evaluate(activity: Activity, names: dict[str, Any]) -> list[list[float]]:
    *steps, last = ast.parse(activity.blocks[0]).body
    if not isinstance(last, ast.Expr):
        raise ValueError("le bloc doit finir par une expression, la réponse")
    if not any(isinstance(node, ast.Name | ast.BinOp) for node in ast.walk(last)):
        raise ValueError("la réponse se calcule, elle ne se recopie pas")
    exec(compile(ast.Module(steps, []), activity.id, "exec"), names)
    results = []
    for source in (ast.unparse(last), *(f"({item.mark})" for item in activity.items)):
        value = eval(source, names)
        parts = value if isinstance(value, tuple) else [value]
        numbers = np.concatenate([np.asarray(part, float).ravel() for part in parts])
        if np.isnan(numbers).any() or not numbers.size:
            raise ValueError(f"« {source} » ne donne pas un nombre")
        results.append([float(f"{number:.10g}") + 0.0 for number in numbers])
    return results


class _Run:
    """Le chapitre, exécuté seulement jusqu'où une question en a besoin."""

    def __init__(self, chapter: Chapter) -> None:
        self.chapter, self.left = chapter, list(chapter.code)

    def until(self, stop: int) -> dict[str, Any]:
        import matplotlib.pyplot as plt
        from IPython.core.interactiveshell import InteractiveShell

        plt.switch_backend("agg")
        shell = InteractiveShell.instance()
        if self.left == self.chapter.code:
            shell.reset()
        while self.left and self.left[0] < stop:
            rank = self.left.pop(0)
            tree = ast.parse(shell.transform_cell(self.chapter.sources[rank]))
            if (
                "alt" in self.chapter.cells[rank]["metadata"]
            ):  # inutile d'afficher ce qui est dessiné
                while tree.body and isinstance(tree.body[-1], ast.Expr):
                    tree.body.pop()
            with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
                exec(compile(tree, f"cellule {rank}", "exec"), shell.user_ns)
            plt.close("all")
        return dict(shell.user_ns)


def record(activities: list[Activity], chapter: Chapter, everything: bool = False) -> None:
    """Enregistre à côté de la fiche les valeurs de ces questions, si elles ont changé."""
    run, recorded = _Run(chapter), {}
    for activity in sorted(activities, key=lambda activity: chapter.solution(activity).stop):
        entry, now = read_record(activity), digest(activity, chapter)
        if everything or entry.get("digest") != now:
            try:
                try:
                    values = _evaluate(activity, {"np": np})
                except NameError:
                    with tempfile.TemporaryDirectory() as folder, chdir(folder):
                        names = run.until(chapter.solution(activity).stop)
                        values = _evaluate(activity, {"np": np} | names)
            except Exception as error:
                raise activity.fault(f"{type(error).__name__} : {error}.") from error
            entry = {"digest": now, "values": values}
        recorded[activity.id] = entry
    lines = ",\n".join(f'"{key}": {json.dumps(entry)}' for key, entry in recorded.items())
    activities[0].sheet.with_suffix(".json").write_text(f"{{\n{lines}\n}}\n", "utf-8")
