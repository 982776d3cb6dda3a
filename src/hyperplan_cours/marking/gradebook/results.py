"""Exécute les copies en parallèle, et garde chaque résultat dès qu'il est connu."""

import hashlib
import json
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

import hyperplan
from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking import storage
from hyperplan_cours.marking.execution.grading import grade, run_only
from hyperplan_cours.marking.execution.sandbox import Limits
from hyperplan_cours.marking.gradebook.marks import Report, Work, digest, make_report
from hyperplan_cours.marking.intake.submission import Copy, align
from hyperplan_cours.marking.status import Status
from hyperplan_cours.personal import Personal

T = TypeVar("T")
PROGRESS = "{desc} : {n}/{total} {bar} {elapsed}, reste {remaining}"
HERE = Path(__file__).parents[1]
# Ce dont dépend le résultat d'une copie : la bibliothèque et ses données, puis ce qui l'exécute.
CODE = [(Path(hyperplan.__file__).parent, "**/*"), (HERE.parent, "*.py"), (HERE, "execution/*.py")]
CODE += [(HERE.parent, "checks/*.py")]
PACKAGES = ("numpy", "scipy", "scikit-learn", "cvxopt", "matplotlib", "pandas")


@cache
def installed_code() -> str:
    """Change dès qu'un fichier de la bibliothèque change, même si sa version reste la même."""
    summary = hashlib.sha256(repr([sys.version, *map(version, PACKAGES)]).encode())
    for folder, pattern in CODE:
        for path in sorted(folder.glob(pattern)):
            if path.is_file() and "__pycache__" not in path.parts:
                summary.update(path.read_bytes())
    return summary.hexdigest()


class Batch:
    def __init__(self, cache: Path, limits: Limits, jobs: int) -> None:
        self.cache, self.limits, self.jobs = cache, limits, jobs
        self.stop = threading.Event()

    def _path(self, copy: Copy, suffix: str = "") -> Path:
        inputs = (repr(copy.master), repr(copy.steps), self.limits.seconds, self.limits.megabytes)
        return self.cache / f"{digest(installed_code(), *inputs)[:32]}{suffix}.json"

    def _recall(self, copy: Copy) -> Report | None:
        with suppress(OSError, ValueError, LookupError, TypeError):
            return make_report(
                copy, json.loads(self._path(copy).read_bytes()) if copy.steps else None
            )
        return None

    def _mark(self, copy: Copy) -> Report:
        if report := self._recall(copy):  # une copie identique vient de passer
            return report
        try:
            result = grade(copy, self.limits, self.stop)
        except CancelledError:
            raise
        except Exception as error:  # ni zéro ni arrêt : la copie sera reprise la prochaine fois
            copy.notes.insert(0, (Status.FAILURE, str(error)))
            return make_report(copy, None)
        storage.write(self._path(copy), json.dumps(result).encode())
        return make_report(copy, result)

    def check(self, master: Master) -> None:
        """Exige que le corrigé ait tous ses points ici, sans quoi la classe paierait pour lui."""
        copy = align("", master, master.solved())
        for mark in self._mark(copy).marks:
            if mark.question.checks and mark.status != Status.PASSED:
                self._path(copy).unlink(missing_ok=True)
                details = [text for _, out in mark.work if (text := out.get("message"))]
                details += [text for status, text in copy.notes if status == Status.FAILURE]
                raise ValueError(
                    f"Le corrigé de {master.name} échoue lui-même à « {mark.question.title} » "
                    f"({', '.join([mark.status, *details[:1]])}). Exécutez-le dans Jupyter pour "
                    "trouver la cause, ou augmentez --delai ou --memoire. Aucune note n'a changé."
                )

    def _map(self, task: Callable[[Copy], T], copies: list[Copy], label: str) -> list[T]:
        pool = ThreadPoolExecutor(self.jobs)
        try:
            tasks = [pool.submit(task, copy) for copy in copies]
            for done in tqdm(
                as_completed(tasks), label, len(tasks), bar_format=PROGRESS, disable=not tasks
            ):
                done.result()
            return [done.result() for done in tasks]
        except BaseException:
            self.stop.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def run(self, copies: list[Copy]) -> list[Report]:
        known = [self._recall(copy) for copy in copies]
        if reused := sum(bool(report and report.copy.steps) for report in known):
            print(f"Copies inchangées, déjà exécutées : {reused}.")
        waiting = [copy for copy, report in zip(copies, known, strict=True) if not report]
        fresh = iter(self._map(self._mark, waiting, "Copies"))
        return [report or next(fresh) for report in known]

    def _solve(self, copy: Copy) -> None:
        outputs = run_only(copy, self.limits, self.stop)
        storage.write(self._path(copy, "-attendu"), json.dumps(outputs).encode())

    def expected(self, master: Master, versions: set[Personal]) -> dict[Personal, Work]:
        """Ce qu'affiche le corrigé dans chaque version, s'il a une expérience à noter à la main."""
        if not any(q.answer.is_code and not q.checks for q in master.questions):
            return {}
        copies = {version: align("", master, master.solved(version)) for version in versions}
        waiting = [copy for copy in copies.values() if not self._path(copy, "-attendu").exists()]
        self._map(self._solve, waiting, "Résultats attendus")
        return {
            version: list(
                zip(copy.steps, json.loads(self._path(copy, "-attendu").read_bytes()), strict=True)
            )
            for version, copy in copies.items()
        }
