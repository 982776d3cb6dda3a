"""Surveille le processus d'une copie, l'arrête s'il dépasse ses limites et le relance."""

import json
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from hyperplan_cours.marking.execution.confinement import readable
from hyperplan_cours.marking.execution.worker import serve
from hyperplan_cours.marking.status import INCIDENTS, Status

WAIT_FACTOR = 5  # une cellule qui attend sans calculer a droit à cinq fois le délai
SLOWDOWN = 20  # sur une machine chargée, une seconde de calcul peut en durer vingt
STARTUP_SECONDS = 300
POLL_SECONDS = 0.05

# Cloner un serveur qui a déjà importé NumPy et SciPy épargne trois secondes par copie.
CONTEXT: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
STARTING = threading.Lock()


@dataclass(frozen=True)
class Limits:
    seconds: float  # de processeur par cellule, pour qu'une machine chargée ne coûte pas de points
    megabytes: float
    hidden: tuple[Path, ...] = ()  # remises, notes, corrigés : cachés même s'ils sont sous /usr


class Sandbox:
    """Un interpréteur qui, après un arrêt, se remet dans l'état où il était."""

    def __init__(
        self, patterns: list[str], given: list[str], limits: Limits, stop: threading.Event
    ) -> None:
        self.setup = patterns, given, readable(limits.hidden)
        self.limits, self.stop = limits, stop
        self.history: list[dict] = []
        self.process: Any = None

    def ask(self, action: str, **arguments: Any) -> dict:
        """Transmet une demande à ``worker.Worker`` ; la réponse a toujours un ``status``."""
        while self.process is None:
            self._start()
        request = {"action": action, **arguments}
        reply = self._exchange(request, self.limits.seconds)
        if action != "check":
            self.history += _salvage(request) if reply["status"] in INCIDENTS else [request]
        return reply

    def _start(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="copie-", ignore_cleanup_errors=True)
        with STARTING:
            if CONTEXT.get_start_method() == "forkserver":
                CONTEXT.set_forkserver_preload(["hyperplan_cours.marking.execution.preload"])
            self.connection, remote = CONTEXT.Pipe()
            process = CONTEXT.Process(target=serve, args=(remote, self.folder.name, *self.setup))
            process.start()
            remote.close()
        self.process = process
        if (status := self._exchange(None, STARTUP_SECONDS)["status"]) != Status.PASSED:
            raise RuntimeError(f"l'interpréteur ne démarre pas : {status}")
        for index, request in enumerate(self.history):
            if self._exchange(request, self.limits.seconds)["status"] in INCIDENTS:
                self.history[index : index + 1] = _salvage(request)
                return

    def _exchange(self, request: dict | None, seconds: float) -> dict:
        try:
            reply = self._wait(request, seconds)
            reply["status"] = Status(reply["status"])
        except (EOFError, OSError, ValueError, LookupError, TypeError, psutil.Error):
            reply = {"status": Status.DIED}
        if self.stop.is_set():  # une interruption n'est pas la faute de la copie
            raise CancelledError
        if reply["status"] in INCIDENTS:
            self.close()
        return reply

    def _wait(self, request: dict | None, seconds: float) -> dict:
        watched = psutil.Process(self.process.pid)
        start = _usage(watched)[0]
        deadline = time.monotonic() + WAIT_FACTOR * seconds
        if request:
            self.connection.send(request)
        while not self.connection.poll(POLL_SECONDS):
            if self.stop.is_set() or not watched.is_running():
                return {"status": Status.DIED}
            spent, megabytes = _usage(watched)
            if megabytes > self.limits.megabytes:
                return {"status": Status.MEMORY}
            used = spent - start
            if used > seconds or time.monotonic() > deadline + SLOWDOWN * used:
                return {"status": Status.TIMEOUT}
        return json.loads(self.connection.recv_bytes(50 * 2**20))

    def close(self) -> None:
        """Arrête le processus et ceux qu'il a lancés, puis efface son dossier de travail."""
        if self.process is None:
            return
        with suppress(psutil.Error):
            for child in psutil.Process(self.process.pid).children(recursive=True):
                child.kill()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join(10)
        self.process = None
        self.connection.close()
        self.folder.cleanup()


def _salvage(request: dict) -> list[dict]:
    """D'une cellule qui a fait tomber le processus, on ne rejoue que les définitions."""
    return [request | {"action": "define"}] if request["action"] == "run" else []


def _usage(process: psutil.Process) -> tuple[float, float]:
    """Les secondes de processeur et les mégaoctets d'un processus et de ceux qu'il a lancés."""
    seconds = megabytes = 0.0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            seconds += sum(member.cpu_times()[:4])
            megabytes += member.memory_info().rss / 2**20
    return seconds, megabytes
