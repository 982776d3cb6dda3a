"""L'exécution d'une copie : lignes sans conséquence, raisons des échecs, confinement."""

import re
import select
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest
from marking_helpers import GOOD, small_course

from hyperplan_cours.assignments.master import load_master
from hyperplan_cours.marking.execution import confinement
from hyperplan_cours.marking.execution.grading import grade
from hyperplan_cours.marking.execution.sandbox import Limits
from hyperplan_cours.marking.intake.submission import Copy, Step
from hyperplan_cours.marking.status import Status

linux = pytest.mark.skipif(sys.platform != "linux", reason="propre à Linux")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("execution")
    small_course(root)
    master = load_master(root / "corriges/tp.ipynb")

    def run(hidden=(), **answers):
        steps = [
            Step(q.key, c.role, c.is_code, (GOOD | answers).get(c.key, c.public), c.key)
            for q in master.questions
            for c in q.cells
        ]
        copy = Copy("Copie", master, steps)
        result = grade(copy, Limits(20, 2000, hidden), threading.Event())
        return result | {"q1": result["outputs"][[s.key for s in steps].index("q1")]}

    run.root = root
    return run


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("from google.colab import files", "ModuleNotFoundError"),
        ("%matplotlib widget", "interactives"),
        ("%inconnue", "UsageError"),
        ("name = input()", "EOFError"),
        ("data = open('C:/Users/moi/notes.txt')", "FileNotFoundError"),
        ("raise SystemExit", "SystemExit"),
        ("pip install seaborn", "SyntaxError"),
        ("Voici ma réponse, que j'espère juste", "SyntaxError"),
        ("assert double(1) == 2", "NameError"),
    ],
)
def test_a_failing_line_beside_a_right_function_costs_a_remark_only(run, line, cause):
    result = run(q1=f"two = int('2')\n{line}\ndef double(x):\n    return two * x")
    assert set(result["checks"].values()) == {Status.PASSED}
    ((question, remark),) = result["remarks"]
    assert question == "q1" and "ligne 2" in remark and cause in remark


def test_a_syntax_error_inside_the_function_is_not_forgiven(run):
    result = run(q1="def double(x):\n    return 2 * x\n    1 +* 2")
    assert result["checks"]["v1"] != Status.PASSED and result["remarks"] == []
    assert "SyntaxError" in result["q1"]["message"]


@pytest.mark.parametrize("first", ["", "def double(x): raise KeyError('la première')"])
def test_each_lost_point_has_its_own_reason(run, first):
    result = run(q1=first, q2="def fourfold(x): return double(x) / 0")
    assert result["details"]["v2"]["message"].startswith("ZeroDivisionError")
    assert ("la première" if first else "NameError") in result["details"]["v1"]["message"]


def test_a_hidden_failure_keeps_its_input_secret(run):
    result = run(q1="def double(x):\n    if x > 9: raise ValueError(x)\n    return 2 * x")
    assert "cas visibles" in result["details"]["v1"]["message"]
    assert "31415" not in str(result) and "v2" not in result["details"]


def test_every_display_is_kept_or_counted(run):
    code = (
        "from IPython.display import SVG, Math, display\nimport matplotlib.pyplot as plt\n"
        "plt.plot([1, 2]); plt.show()\ndisplay(SVG('<svg></svg>'))\n"
        "for n in range(40): display(Math(str(n)))"
    )
    shown = run(q1=code)["q1"]
    assert "image/png" in shown["displays"][0] and "image/svg+xml" in shown["displays"][1]
    assert len(shown["displays"]) == 40 and "non reproduits ici : 2." in shown["notice"]


@linux
def test_a_pool_runs_as_in_jupyter(run):
    code = "import multiprocessing\ndef twice(x): return 2 * x\ndef double(x):\n"
    code += "    with multiprocessing.Pool(2) as pool: return pool.map(twice, [x])[0]"
    assert set(run(q1=code)["checks"].values()) == {Status.PASSED}


@linux
def test_a_copy_sees_neither_the_teachers_files_nor_the_network(run, require, monkeypatch):
    require(confinement.version() >= 4, "Ce noyau n'a pas Landlock, ou pas pour le réseau.")
    library = run.root / "bibliotheque"  # un dossier que Python lit, et où traînent des notes
    (library / "notes").mkdir(parents=True)
    for name in ("notes/saisie.csv", "outil.py"):
        (library / name).write_text("x = 1")
    monkeypatch.syspath_prepend(library)
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = [
            f"open({str(run.root / 'corriges/tp.ipynb')!r})",
            f"open({str(library / 'notes/saisie.csv')!r})",
            f"os.listdir({str(run.root)!r})",
            "os.listdir('..')",
            f"open({str(library / 'outil.py')!r}, 'a')",
            f"socket.create_connection({server.getsockname()}, 5)",
        ]
        allowed = [f"open({str(library / 'outil.py')!r})", "open('brouillon.txt', 'w')"]
        result = run((library / "notes",), q1="\n".join(["import os, socket", *attempts, *allowed]))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    refused = [(line, error.split()[0]) for line, error in result["q1"]["skipped"]]
    assert refused == [(line, "PermissionError") for line in range(2, 8)]


@linux
@pytest.mark.parametrize("what", ["le réseau UDP", "les sockets locales"])
def test_datagrams_are_stopped_exactly_when_the_teacher_is_told_so(run, require, tmp_path, what):
    require(confinement.version(), "Ce noyau n'a pas Landlock.")
    family, address = (
        ("AF_INET", ("127.0.0.1", 0)) if "UDP" in what else ("AF_UNIX", str(tmp_path / "s"))
    )
    with socket.socket(getattr(socket, family), socket.SOCK_DGRAM) as server:
        server.bind(address)
        code = f"from socket import *\nsocket({family}, SOCK_DGRAM)"
        run(q1=f"{code}.sendto(b'x', {server.getsockname()!r})")
        arrived = bool(select.select([server], [], [], 0.2)[0])
    assert arrived == (what in confinement.describe())


@pytest.mark.parametrize(
    ("version", "words"),
    [(0, "ne sont pas confinées"), (4, "trop ancien.* UDP"), (10, "n'ont pas de réseau")],
)
def test_the_teacher_is_told_how_far_copies_are_confined(version, words, monkeypatch):
    monkeypatch.setattr(confinement, "version", lambda: version)
    assert re.search(words, confinement.describe())


@linux
@pytest.mark.slow
def test_a_copy_ends_with_a_killed_marker(tmp_path):
    script = Path(tmp_path, "correcteur.py")
    script.write_text(
        "import threading\nfrom hyperplan_cours.marking.execution.sandbox import Limits, Sandbox\n"
        "if __name__ == '__main__':\n"
        "    box = Sandbox([], [], Limits(60, 2000), threading.Event())\n"
        "    box.ask('run', source='import subprocess as s; p = s.Popen([\"sleep\", \"99\"])')\n"
        "    box.connection.send({'action': 'run', 'source': 'sum(range(10**11))'})\n"
        "    print(box.process.pid, flush=True)\n    threading.Event().wait(99)\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as marker:
        copy = psutil.Process(int(marker.stdout.readline()))
        family = [copy, *copy.children()]
        time.sleep(0.5)
        marker.kill()
    _, alive = psutil.wait_procs(family, timeout=20)
    running = [p for p in alive if p.status() != psutil.STATUS_ZOMBIE]
    for process in running:
        process.kill()
    assert len(family) == 2 and running == []


@pytest.mark.slow
@pytest.mark.parametrize("method", ["forkserver", "spawn"][sys.platform != "linux" :])
def test_a_copy_computes_on_one_thread_whatever_the_teachers_settings(
    tmp_path, monkeypatch, method
):
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.setenv(name, "2")
    cell = (
        "import scipy.linalg, threadpoolctl as t; {p['num_threads'] for p in t.threadpool_info()}"
    )
    script = Path(tmp_path, "correcteur.py")
    script.write_text(
        "import multiprocessing, threading\nfrom hyperplan_cours.marking.execution import sandbox\n"
        "if __name__ == '__main__':\n"
        f"    sandbox.CONTEXT = multiprocessing.get_context({method!r})\n"
        "    box = sandbox.Sandbox([], [], sandbox.Limits(60, 2000), threading.Event())\n"
        f"    print(box.ask('run', source={cell!r})['text'])\n    box.close()\n"
    )
    shown = subprocess.check_output([sys.executable, script], text=True).strip()
    assert shown == "{1}" or (sys.platform == "darwin" and shown == "set()")
