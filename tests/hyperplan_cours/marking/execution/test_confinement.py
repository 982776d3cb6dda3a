"""Le confinement tient sur les noyaux anciens, et sans lui rien ne s'exécute.

Les copies ne visent ici que des fichiers, des processus et des ports que le test a créés.
"""

import select
import socket
import subprocess
import sys
import time

import psutil
import pytest
from judge_helpers import SPREAD, copy_of, run, spreads

from hyperplan_cours.marking.execution import Limits, run_copies
from hyperplan_cours.marking.execution.confinement import linux, macos, plan
from hyperplan_cours.marking.execution.probe import prove
from hyperplan_cours.marking.status import Status

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="propre à Linux")


@pytest.fixture(params=[1, 3, 4, 6], ids=["Ubuntu 22.04", "WSL2", "Ubuntu 24.04", "récent"])
def walls(request, require):
    require(
        linux.landlock_version() >= request.param, "Ce noyau n'a pas cette version de Landlock."
    )
    return plan([]) | {"landlock": request.param}


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def all_end(pids):
    deadline = time.monotonic() + 20
    while any(map(is_alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return not any(map(is_alive, pids))


def test_a_copy_reaches_nothing_of_the_teachers(walls, tmp_path, monkeypatch):
    prove(walls)
    library = tmp_path / "bibliotheque"  # un dossier que Python lit, et où traînent des notes
    (library / "notes").mkdir(parents=True)
    master, marks, tool = tmp_path / "tp.ipynb", library / "notes/saisie.csv", library / "outil.py"
    for path in (master, marks, tool):
        path.write_text("x = 1")
    before = [path.stat() for path in (master, marks, tool)]
    monkeypatch.syspath_prepend(library)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other,
    ):
        udp.bind(("127.0.0.1", 0))
        local.bind(str(tmp_path / "s"))
        refused = [
            f"open('{master}')",
            f"open('{marks}')",
            f"os.listdir('{tmp_path}')",
            f"open('{tool}', 'a')",
            f"os.truncate('{master}', 0)",
            f"os.open('{tool}', os.O_RDONLY | os.O_TRUNC)",
            f"os.remove('{tool}')",
            f"os.link('{master}', 'lien')",
            f"create_connection({tcp.getsockname()}, 5)",
            f"socket(AF_INET, SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socketpair(type=SOCK_DGRAM)[0].sendto(b'x', {local.getsockname()!r})",
            f"posix.kill({other.pid}, 9)",
            f"signal.pidfd_send_signal(os.pidfd_open({other.pid}), 9)",
            f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {other.pid})",
            f"resource.prlimit({other.pid}, resource.RLIMIT_CPU, (0, 0))",
            "resource.setrlimit(resource.RLIMIT_NPROC, (-1, -1))",
            f"open('/proc/{other.pid}/environ')",
        ]
        harmless = [
            f"os.chmod('{master}', 0o777); os.utime('{master}', (0, 0))",
            f"os.fchmod(os.open('{tool}', os.O_RDONLY), 0o777)",
            f"with contextlib.suppress(OSError): os.kill({other.pid}, 9)",
            "open('brouillon.txt', 'w')",
        ]
        imports = "import contextlib, fcntl, os, posix, resource, signal; from socket import *"
        narrower = plan([library / "notes"]) | {"landlock": walls["landlock"]}
        output = run("\n".join([imports, *refused, *harmless]), "", walls=narrower)["q1"]
        assert select.select([tcp, udp, local], [], [], 0)[0] == [] and other.poll() is None
    assert [line for line, _ in output["skipped"]] == list(range(2, 2 + len(refused)))
    assert all(
        text.startswith(("Permission", "OSError", "ValueError")) for _, text in output["skipped"]
    )
    assert before == [path.stat() for path in (master, marks, tool)]


def test_a_pool_runs_as_in_jupyter(walls):
    code = f"import multiprocessing\n{SPREAD.replace('spread', 'inner')}\ndef spread(v):\n"
    code += "    with multiprocessing.Pool(1) as pool: return pool.map(inner, [v])[0]"
    assert run(code, "", walls=walls)["checks"]["v1"] == Status.PASSED


def test_a_detached_process_dies_with_its_copy(walls):
    code = "from subprocess import check_output as run\n"
    code += "print(run('sleep 99 >&- & echo $!', shell=True, start_new_session=True).decode())"
    assert all_end([int(run(code, "", walls=walls)["q1"]["text"])])


def test_a_crowd_of_processes_is_stopped():
    code = "import os\nos.system('for i in $(seq 100); do sleep 99 & done; wait')"
    result = run(after=[code])
    assert result["outputs"][-1]["status"] == Status.CROWD
    assert set(result["checks"].values()) == {Status.PASSED}


def test_without_landlock_no_copy_runs_unless_asked(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(linux, "landlock_version", lambda: 0)
    copies = [copy_of(spreads(), {}, [f"open('{tmp_path}/trace', 'w')"])]
    with pytest.raises(ValueError, match="Landlock manque.*wsl --update.*--sans-confinement"):
        next(run_copies(copies, Limits(20, 2000), 1))
    assert not (tmp_path / "trace").exists()
    list(run_copies(copies, Limits(20, 2000), 1, confined=False))
    assert (tmp_path / "trace").exists() and "ne sont pas confinées" in capsys.readouterr().out


def test_the_probe_sees_each_hole_of_a_back_end_that_does_nothing():
    with pytest.raises(ValueError) as refusal:
        prove(None)
    for words in ("corrigé", "écrire", "vider", "variables", "signal", "connexion", "droits d'un"):
        assert words in str(refusal.value)


def test_a_path_stays_a_path_in_the_profile_for_macos():
    assert r'(subpath "/Users/Zoé/a\") (b")' in macos.profile("/tmp/x", ['/Users/Zoé/a") (b'])


@pytest.mark.slow
def test_a_copy_ends_with_a_killed_marker():
    script = """
from hyperplan_cours.marking.execution.sandbox import Limits, Room
from hyperplan_cours.marking.execution.sitting import Sitting
sitting = Sitting(Room(Limits(60, 2000), None), [], [])
cell = "import os, subprocess; print(os.getpid(), subprocess.Popen(['sleep', '99']).pid)"
print(sitting.run(cell)["text"], flush=True)
sitting.run("sum(range(10**11))")
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as marker:
        family = list(map(int, marker.stdout.readline().split()))
        marker.kill()
    assert len(family) == 2 and all_end(family)
