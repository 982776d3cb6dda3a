"""Exécute des copies en parallèle, et dit jusqu'à quand un résultat reste bon."""

import hashlib
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache
from importlib.metadata import version
from pathlib import Path

from tqdm import tqdm

from hyperplan_cours.marking.execution.confinement import plan
from hyperplan_cours.marking.execution.grading import grade, run_only, try_master
from hyperplan_cours.marking.execution.probe import prove
from hyperplan_cours.marking.execution.sandbox import Limits, Room
from hyperplan_cours.marking.intake.submission import Copy

PROGRESS = "{desc} : {n}/{total} {bar} {elapsed}, reste {remaining}"
# Ce dont dépend le résultat d'une copie : la bibliothèque et ses données, puis ce qui l'exécute.
CODE = ["hyperplan/**/*", "hyperplan_cours/personal.py", "hyperplan_cours/checks/*.py"]
CODE += ["hyperplan_cours/marking/execution/**/*.py", "hyperplan_cours/assignments/source.py"]
PACKAGES = ("numpy", "scipy", "scikit-learn", "cvxopt", "matplotlib", "pandas")
CONFINED = (
    "Confinement éprouvé : les copies ne voient ni corrigés, ni autres copies, ni notes, et n'ont "
    "pas de réseau."
)
FREE = (
    "Les copies ne sont pas confinées : leur code s'exécute avec vos droits, et peut lire les "
    "corrigés, les notes et le réseau."
)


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

    Lève d'abord ``ValueError`` si le confinement ne tient pas, ou si un corrigé échoue lui-même.
    Sans ``checks``, les cellules sont exécutées et rien n'est vérifié.
    """
    if not copies:
        return
    room = Room(limits, plan(limits.hidden) if confined else None)
    if confined:
        prove(room.walls)
    masters = {id(copy.master): copy.master for copy in copies if checks}
    if masters:
        print(CONFINED if confined else FREE)
    try:
        rules = {key: try_master(master, room) for key, master in masters.items()}
    except ValueError as error:
        raise ValueError(f"{error} Aucune note n'a changé.") from None

    def task(copy: Copy) -> dict | Exception:
        try:
            if checks:
                return grade(copy, room, rules[id(copy.master)])
            return {"outputs": run_only(copy.steps, room)}
        except Exception as error:  # ni zéro ni arrêt : la copie sera reprise la prochaine fois
            return error

    pool = ThreadPoolExecutor(jobs)
    try:
        ranks = {pool.submit(task, copy): rank for rank, copy in enumerate(copies)}
        label = "Copies" if checks else "Résultats attendus"
        for done in tqdm(as_completed(ranks), label, len(ranks), bar_format=PROGRESS):
            yield ranks[done], done.result()
    finally:
        room.stop.set()
        pool.shutdown(cancel_futures=True)
