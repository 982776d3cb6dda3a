"""Lance le processus d'une copie ou d'un juge, le surveille, et l'arrête s'il passe ses limites."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from hyperplan_cours.marking.execution.confinement import libraries
from hyperplan_cours.marking.execution.remote import Channel
from hyperplan_cours.marking.status import Status

WAIT_FACTOR = 5  # une cellule qui attend sans calculer a droit à cinq fois le délai
SLOWDOWN = 20  # sur une machine chargée, une seconde de calcul peut en durer vingt
POLL_SECONDS, MAX_PROCESSES = 0.1, 64
CLONES = sys.platform == "linux"  # cloner un serveur épargne trois secondes d'imports par processus

# Les seules variables de l'enseignant qu'une copie reçoit : des chemins et la langue.
INHERITED = """HOME USERPROFILE SYSTEMROOT TEMP TMPDIR LANG LC_ALL PYTHONHOME LD_LIBRARY_PATH
MPLCONFIGDIR XDG_CACHE_HOME"""
# Un cœur par copie : des fils qui se disputent les cœurs brûlent le délai de leur cellule.
THREADS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM")
ENVIRONMENT = {f"{name}_THREADS": "1" for name in THREADS} | {
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_MMAP_THRESHOLD_": str(2**24),  # glibc garde la mémoire libérée, au lieu de la rendre
    "MALLOC_TRIM_THRESHOLD_": str(2**25),  # et de la redemander à chaque matrice
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
    "PYTHONHASHSEED": "0",
}


@dataclass(frozen=True)
class Limits:
    seconds: float  # de processeur par cellule, pour qu'une machine chargée ne coûte pas de points
    megabytes: float
    hidden: tuple[Path, ...] = ()  # remises, notes, corrigés : cachés même s'ils sont sous /usr


@dataclass(frozen=True)
class Room:
    """Les conditions d'une correction. ``walls`` vient de ``confinement.plan``, ou manque."""

    limits: Limits
    walls: dict | None
    stop: threading.Event = field(default_factory=threading.Event)


class Incident(Exception):
    def __init__(self, status: Status) -> None:
        self.status = status


def _launch(mode: str, **streams: Any) -> subprocess.Popen:
    code = "import sys, hyperplan_cours.marking.execution.server as s; s.main(*sys.argv[1:])"
    variables = {name: os.environ[name] for name in INHERITED.split() if name in os.environ}
    variables["PYTHONPATH"] = os.pathsep.join([*libraries(), str(Path(__file__).parents[3])])
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code, mode, str(os.getpid())],
        env=variables | ENVIRONMENT,
        start_new_session=True,  # Ctrl-C n'atteint que le correcteur
        **streams,
    )


class _Server:
    """Le serveur qui se clone, lancé à la première demande."""

    process: subprocess.Popen | None = None
    lock = threading.Lock()

    def clone(self) -> socket.socket:
        with self.lock:
            if self.process is None or self.process.poll() is not None:
                self.orders, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
                with theirs:
                    self.process = _launch("clone", stdin=theirs, stdout=subprocess.DEVNULL)
            mine, theirs = socket.socketpair()
            with theirs:
                socket.send_fds(self.orders, [b"+"], [theirs.fileno()])
        return mine

    def release(self, pid: int) -> None:
        with self.lock, suppress(OSError):
            self.orders.send(b"%d" % pid)


SERVER = _Server()


class Process:
    """Un juge, dont ``content`` est le corrigé, ou une copie, dont il liste les appels exclus."""

    def __init__(self, room: Room, is_judge: bool, content: list) -> None:
        self.child: Any = None
        self.pid, self.spent_by_children = 0, 0.0
        if CLONES:
            with SERVER.clone() as line:
                self.channel = Channel(line.makefile("rb"), line.makefile("wb"))
        else:
            self.child = _launch("once", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.channel = Channel(self.child.stdout, self.child.stdin)
        self.folder = os.path.realpath(tempfile.mkdtemp(prefix="copie-"))
        setup = {"folder": self.folder, "walls": room.walls, "is_judge": is_judge}
        try:
            self.pid = self.channel.receive()["pid"]
            failure = self.exchange(setup | {"content": content}).get("failure")
        except (EOFError, OSError, Incident):
            failure = "le processus s'est arrêté"
        if failure:
            self.close()
            raise RuntimeError(f"l'interpréteur ne démarre pas ({failure})")

    def exchange(self, message: dict) -> dict:
        try:
            self.channel.send(message)
            while "signal" in (reply := self.channel.receive()):
                pid, number = reply["signal"]  # voir ``confinement.linux``
                with suppress(OSError):
                    if pid > 0 and os.getpgid(pid) == self.pid:
                        os.kill(pid, number)
        except (EOFError, OSError, ValueError, TypeError, OverflowError, RecursionError):
            raise Incident(Status.DIED) from None
        return reply

    def family(self) -> list[psutil.Process]:
        """Le processus et ceux qu'il a lancés ; confinés, ils ne peuvent quitter son groupe."""
        found = []
        if sys.platform == "win32":
            with suppress(psutil.Error):
                found = [psutil.Process(self.pid), *psutil.Process(self.pid).children(True)]
        else:
            for pid in psutil.pids():
                try:
                    if os.getpgid(pid) == self.pid:
                        found.append(psutil.Process(pid))
                except (OSError, psutil.Error):
                    continue
        return found

    def spent(self) -> float:
        """Ses secondes de processeur, et celles de ses enfants au dernier relevé."""
        with suppress(psutil.Error):
            return sum(psutil.Process(self.pid).cpu_times()[:4]) + self.spent_by_children
        return 0

    def usage(self) -> tuple[float, float, int]:
        """Les secondes de processeur, les mégaoctets et le nombre de processus de la famille."""
        size, self.spent_by_children, family = 0, 0.0, self.family()
        for member in family[:MAX_PROCESSES]:
            with suppress(psutil.Error):
                if member.pid == self.pid:
                    size += member.memory_info().rss
                else:  # sans ce qu'un enfant partage avec son parent
                    self.spent_by_children += sum(member.cpu_times()[:4])
                    size += member.memory_full_info().uss
        return self.spent(), size / 2**20, len(family)

    def kill(self) -> None:
        with suppress(OSError, psutil.Error):
            if sys.platform == "win32":
                for member in self.family():
                    member.kill()
            elif self.pid:
                os.killpg(self.pid, signal.SIGKILL)

    def close(self) -> None:
        """Arrête la famille, puis efface son dossier de travail."""
        self.kill()
        for stream in (self.channel.reader, self.channel.writer):
            with suppress(OSError):
                stream.close()
        if self.child:
            self.child.kill()
            self.child.wait()
        elif self.pid:
            SERVER.release(self.pid)
        with suppress(RecursionError):
            shutil.rmtree(self.folder, ignore_errors=True)


@contextmanager
def watched(processes: Sequence[Process], seconds: float, room: Room) -> Iterator[None]:
    """Tue ces processus, et lève ``Incident``, s'ils passent ensemble leurs limites."""
    done = threading.Event()
    breach: list[Status] = []
    start = sum(process.spent() for process in processes)
    deadline = time.monotonic() + WAIT_FACTOR * seconds

    def watch() -> None:
        while not breach and not done.wait(POLL_SECONDS):
            spent, megabytes, counts = zip(*(p.usage() for p in processes), strict=True)
            used = sum(spent) - start
            if max(counts) > MAX_PROCESSES:
                breach.append(Status.CROWD)
            elif max(megabytes) > room.limits.megabytes:
                breach.append(Status.MEMORY)
            elif used > seconds or time.monotonic() > deadline + SLOWDOWN * min(used, seconds):
                breach.append(Status.TIMEOUT)
            elif room.stop.is_set():
                breach.append(Status.DIED)
        for process in processes if breach else ():
            process.kill()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except Incident as incident:
        breach.append(incident.status)
    finally:
        done.set()
        watcher.join()
    if room.stop.is_set():  # une interruption n'est pas la faute de la copie
        raise CancelledError
    if breach:
        raise Incident(breach[0])
