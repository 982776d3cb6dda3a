"""Le processus qui exécute une copie : un interpréteur IPython, comme dans Jupyter.

Il tourne dans le Python du correcteur, quels que soient les noyaux Jupyter installés, et répond
à chaque demande par un dictionnaire JSON.
"""

import ast
import json
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits
from traitlets.config import Config

from hyperplan_cours.assignments.source import parse
from hyperplan_cours.checks.guard import REFERENCE, Guard, as_student
from hyperplan_cours.marking.execution.confinement import ENVIRONMENT, confine
from hyperplan_cours.marking.execution.shell import SCREEN, Flood, Hook, Publisher, Shell
from hyperplan_cours.marking.status import Status

MAX_FILE, MAX_MESSAGE = 200 * 2**20, 3000


def define(source: str, scope: dict, everything: bool = False) -> None:
    """Exécute d'une cellule les seuls imports, définitions et constantes, ou bien tout."""
    for node in parse(source):
        calls = any(isinstance(child, ast.Call) for child in ast.walk(node))
        is_definition = isinstance(
            node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
        )
        if everything or is_definition or (isinstance(node, ast.Assign) and not calls):
            with suppress(Exception):
                exec(compile(ast.Module([node], []), "<cellule>", "exec", optimize=0), scope)


def _outcome(error: BaseException | None) -> dict:
    kinds = {
        type(None): Status.PASSED,
        AssertionError: Status.WRONG,
        NotImplementedError: Status.BLANK,
        MemoryError: Status.MEMORY,
        Flood: Status.FLOOD,
    }
    status = next((kinds[kind] for kind in kinds if isinstance(error, kind)), Status.ERROR)
    name = f"{type(error).__name__} : " if status == Status.ERROR else ""
    return {
        "status": status,
        "message": f"{name}{error}"[:MAX_MESSAGE] if error is not None else "",
        "mistake": str(getattr(error, "mistake", "")),
        "public": getattr(error, "public", False) is True,
    }


class Worker:
    def __init__(self, patterns: list[str], given: list[str]) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        self.shell = Shell.instance(
            config=config, display_pub_class=Publisher, displayhook_class=Hook
        )
        self.guard, self.given = Guard(patterns), given
        self.snapshots: dict[str, dict] = {}

    def run(self, source: str) -> dict:
        try:
            failures = self.shell.run_leniently(source)
        except Exception as error:  # une faute de syntaxe : rien n'a été exécuté
            return _outcome(error) | SCREEN.contents()
        fatal = [error for _, error in failures if isinstance(error, Flood | MemoryError)]
        skipped = [
            [line, f"{type(error).__name__} : {error}"[:200]]
            for line, error in failures
            if not isinstance(error, NotImplementedError)
        ]
        first = next(iter(fatal + [error for _, error in failures]), None)
        return _outcome(first) | SCREEN.contents() | {"skipped": skipped}

    def define(self, source: str) -> dict:
        define(source, self.shell.user_ns)
        return _outcome(None)

    def snapshot(self, key: str) -> dict:
        """Retient ce que désignent les noms, qu'une cellule ultérieure pourrait réaffecter."""
        self.snapshots[key] = dict(self.shell.user_ns)
        return _outcome(None)

    def check(
        self,
        key: str,
        source: str,
        names: list[str],
        forbidden: list[str],
        solutions: list[str],
        lent: list[str],
    ) -> dict:
        """Exécute une vérification ; les noms de ``lent`` sont pris dans ``solutions``."""
        student = self.shell.user_ns
        before = dict(student)
        student.update(self.snapshots.get(key, {}))
        scope = student | {"__name__": REFERENCE}
        for cell in self.given:  # l'étudiant a pu redéfinir un outil de la vérification
            define(cell, scope)
        reference = dict(scope)
        for cell in solutions:
            define(cell, reference, everything=True)
        for name in set(lent) & set(reference):
            student[name] = scope[name] = reference[name]
        for name in names:
            if callable(scope.get(name)) and not isinstance(scope[name], type):
                scope[name] = as_student(scope[name])
        error: BaseException | None = None
        with self.guard.watch(forbidden) as calls:
            try:
                exec(compile(source, "<vérification>", "exec", optimize=0), scope)
            except BaseException as raised:
                error = raised
        student.clear()
        student.update(before)
        return {"status": Status.FORBIDDEN, "message": calls[0]} if calls else _outcome(error)


def _die_with_parent() -> None:
    """Arrête la copie quand le correcteur disparaît, même tué sans préavis."""
    parent: Any = multiprocessing.parent_process()
    if sys.platform == "linux":
        import fcntl

        # À la fermeture de ce tube, le noyau tue tout le groupe : un fil de surveillance, lui,
        # attendrait la fin d'un calcul en C et oublierait les processus que la copie a lancés.
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
    else:
        threading.Thread(target=lambda: (parent.join(), os._exit(1)), daemon=True).start()


def serve(
    connection: Any, folder: str, patterns: list[str], given: list[str], visible: list[Path]
) -> None:
    """Répond aux demandes, depuis un dossier de travail vide et sans accès au terminal."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        os.setpgid(0, 0)  # un groupe à part, que l'on peut arrêter d'un seul coup
        with suppress(ValueError):  # une limite plus basse est déjà en place
            resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE, MAX_FILE))
    _die_with_parent()
    os.chdir(folder)
    homes = ("HOME", "TMPDIR", "IPYTHONDIR", "XDG_CACHE_HOME", "JOBLIB_TEMP_FOLDER")
    os.environ.update(ENVIRONMENT | dict.fromkeys(homes, folder))
    tempfile.tempdir = folder
    if sys.platform == "linux":  # sans quoi un Pool ne trouverait pas les fonctions du carnet
        multiprocessing.set_start_method("fork", force=True)
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    confine(folder, visible)
    threadpool_limits(1)  # hors de Linux, NumPy a été importé avant ENVIRONMENT
    SCREEN.reset()
    worker, reply = Worker(patterns, given), _outcome(None)
    while True:
        connection.send_bytes(json.dumps(reply).encode())
        request = connection.recv()
        SCREEN.reset()
        sys.stdout = sys.stderr = SCREEN
        try:
            reply = getattr(worker, request.pop("action"))(**request)
        except (Flood, MemoryError) as error:
            reply = _outcome(error)
