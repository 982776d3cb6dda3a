"""Le programme que lance ``sandbox`` : il se confine, puis devient une copie ou un juge.

Sous Linux, c'est un serveur qui importe les bibliothèques une fois, puis se clone à la demande. Il
ne reçoit jamais ni corrigé ni copie : un clone n'hérite de rien.
"""

import gc
import io
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module

import psutil

from hyperplan_cours.checks.check import describe
from hyperplan_cours.marking.execution.confinement import confine
from hyperplan_cours.marking.execution.judge import Judge
from hyperplan_cours.marking.execution.remote import Channel
from hyperplan_cours.marking.execution.shell import Shell
from hyperplan_cours.marking.execution.worker import Worker

MAX_FILE = 200 * 2**20
HOMES = ("HOME", "TMPDIR", "IPYTHONDIR", "XDG_CACHE_HOME")
PRELOADED = """pandas scipy.stats sklearn.svm cvxopt matplotlib.pyplot IPython.core.pylabtools
pyseccomp landlockpy hyperplan.datasets hyperplan.bounds hyperplan.svm"""


def serve(channel: Channel) -> None:
    """Répond aux demandes, depuis un dossier de travail vide et sans accès au terminal."""
    channel.send({"pid": os.getpid()})
    setup = channel.receive()
    os.chdir(folder := setup["folder"])
    os.environ.update(dict.fromkeys(HOMES, folder))
    tempfile.tempdir = folder
    for descriptor in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # une limite plus basse est déjà en place
            resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE, MAX_FILE))
    try:
        if setup["walls"]:
            confine(folder, **setup["walls"], relay=lambda *to: channel.send({"signal": to}))
        role = (Judge if setup["is_judge"] else Worker)(channel, setup["content"])
    except Exception as error:
        channel.send({"failure": describe(error)})
        return
    channel.send({})
    while True:
        channel.send(role.handle(channel.receive()))


def _warm_up() -> None:
    """Fait une fois ce que referait chaque copie : les imports, IPython, une première figure."""
    for name in PRELOADED.split():
        with suppress(Exception):
            import_module(name)
    from matplotlib.figure import Figure

    figure = Figure()
    figure.subplots().semilogx([1, 10])
    figure.savefig(io.BytesIO(), format="png")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["IPYTHONDIR"] = folder
        Shell.instance()
    multiprocessing.set_start_method("fork")  # un Pool doit trouver les fonctions du carnet
    gc.freeze()


def _kill(pid: int) -> None:
    with suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


def clone_on_request(orders: socket.socket) -> None:
    """Un descripteur demande un clone ; un numéro, sa fin. Tous meurent avec le correcteur."""
    _warm_up()
    clones: set[int] = set()
    try:
        while (order := socket.recv_fds(orders, 32, 1))[0]:
            if not order[1]:
                clones.remove(int(order[0]))
                _kill(int(order[0]))
                continue
            with socket.socket(fileno=order[1][0]) as line:
                if not (pid := os.fork()):
                    try:
                        orders.close()
                        os.setsid()  # un groupe à part, que l'on arrête d'un seul coup
                        serve(Channel(line.makefile("rb"), line.makefile("wb")))
                    finally:
                        os._exit(0)
                clones.add(pid)
    finally:
        for pid in clones:
            _kill(pid)


def main(mode: str, marker: str) -> None:
    if mode == "clone":
        clone_on_request(socket.socket(fileno=os.dup(0)))
    else:
        parent = psutil.Process(int(marker))
        threading.Thread(target=lambda: (parent.wait(), os._exit(1)), daemon=True).start()
        serve(Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")))
    os._exit(0)
