"""Exécute des copies en parallèle, et dit jusqu'à quand un résultat reste bon."""

import hashlib
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from importlib.metadata import version
from pathlib import Path

from tqdm import tqdm

from hyperplan_cours.marking.execution.grading import grade, run_only
from hyperplan_cours.marking.execution.sandbox import Limits
from hyperplan_cours.marking.intake.submission import Copy

PROGRESS = "{desc} : {n}/{total} {bar} {elapsed}, reste {remaining}"
# Ce dont dépend le résultat d'une copie : la bibliothèque et ses données, puis ce qui l'exécute.
CODE = ["hyperplan/**/*", "hyperplan_cours/personal.py", "hyperplan_cours/checks/*.py"]
CODE += ["hyperplan_cours/marking/execution/*.py"]
PACKAGES = ("numpy", "scipy", "scikit-learn", "cvxopt", "matplotlib", "pandas")


@cache
def installed_code() -> str:
    """Change dès qu'un fichier de la bibliothèque change, même si sa version reste la même."""
    summary = hashlib.sha256(repr([sys.version, *map(version, PACKAGES)]).encode())
    for pattern in CODE:
        for path in sorted(Path(__file__).parents[3].glob(pattern)):
            if path.is_file() and "__pycache__" not in path.parts:
                summary.update(path.read_bytes())
    return summary.hexdigest()


def fingerprint(copy: Copy, limits: Limits) -> str:
    """Un résultat reste bon tant que cette empreinte ne change pas."""
    inputs = installed_code(), copy.master, copy.steps, limits.seconds, limits.megabytes
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]


def run_copies(
    copies: Sequence[Copy], limits: Limits, jobs: int, confined: bool = True, checks: bool = True
) -> Iterator[tuple[int, dict | Exception]]:
    """Donne le rang et le résultat de chaque copie dès qu'il est connu, ou la panne du correcteur.

    Sans ``checks``, les cellules sont exécutées et rien n'est vérifié.
    """
    stop, pool = threading.Event(), ThreadPoolExecutor(jobs)

    def task(copy: Copy) -> dict | Exception:
        try:
            return (
                grade(copy, limits, stop) if checks else {"outputs": run_only(copy, limits, stop)}
            )
        except Exception as error:
            return error

    try:
        ranks = {pool.submit(task, copy): rank for rank, copy in enumerate(copies)}
        label = "Copies" if checks else "Résultats attendus"
        for done in tqdm(
            as_completed(ranks), label, len(ranks), bar_format=PROGRESS, disable=not ranks
        ):
            yield ranks[done], done.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
