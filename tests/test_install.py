"""Le projet installé hors du dépôt, comme le fait un utilisateur. Long : ``pytest -m install``."""

import functools
import http.server
import json
import os
import re
import socket
import subprocess
import sys
import threading
import time
import urllib.request
import zipfile
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
import pytest
from uv import find_uv_bin

from hyperplan_cours.book.build.wheel import WHEEL, with_install_cell, write_wheel
from hyperplan_cours.book.notebooks.folder import WELCOME, student_files

pytestmark = pytest.mark.install
ROOT, UV = Path(__file__).resolve().parents[1], find_uv_bin()
BIN = "Scripts" if sys.platform == "win32" else "bin"
OUTSIDE = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "VIRTUAL_ENV")}
# D'après googlecolab/backend-info, août 2026.
COLAB = """numpy==2.1.3 scipy==1.16.3 scikit-learn==1.6.1 numba==0.61.2 cvxopt==1.3.2
matplotlib==3.10.0 pandas==2.2.3 ipywidgets==7.7.1 ipykernel==6.17.1""".split()  # noqa: SIM905
# COLAB_CARNETS="*" les exécute tous ; sinon, un curseur, un laboratoire, cvxopt et un devoir.
SHORT_FORM = r"05-|10-|devoirs/devoir-4"


def run(*command, cwd, stdin=None, **variables):
    done = subprocess.run(
        command, cwd=cwd, input=stdin, env=OUTSIDE | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def environment(home, *packages):
    run(UV, "venv", "--seed", "--python", os.environ.get("PYTHON", sys.executable), "env", cwd=home)
    run(UV, "pip", "install", "--python", "env", *packages, cwd=home)
    return home / "env" / BIN


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write_wheel(ROOT, folder)
    return folder / WHEEL


@pytest.fixture(scope="module")
def address(wheel):
    """La racine d'un site servi sur la boucle locale."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=wheel.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if "RECORD" not in name}


def test_the_wheel_holds_the_handouts_and_no_solution(wheel):
    found, folder = contents(wheel), "hyperplan_cours/_book/chapters/devoirs"
    handouts = {
        f"{folder}/{p.name}": p.read_bytes() for p in ROOT.glob("chapters/devoirs/devoir-*")
    }
    assert {name: found[name] for name in found if "devoir-" in name} == handouts
    notebooks = [text for name, text in found.items() if name.endswith(".ipynb")]
    assert not [text for text in notebooks if b"BEGIN SOLUTION" in text or b"HIDDEN TESTS" in text]


def test_a_git_address_gives_the_book_the_notebooks_and_the_same_wheel(wheel, tmp_path):
    """Le dépôt est fait des fichiers tels qu'ils sont : les changements en cours sont testés."""
    home, repository = tmp_path / "cours de février", tmp_path / "depot"
    home.mkdir()
    run("git", "init", "--bare", repository, cwd=tmp_path)
    git = "git", f"--git-dir={repository}", f"--work-tree={ROOT}"
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test", cwd=ROOT)
    url = "git+" + repository.as_uri().replace("//", "//localhost", 1)
    scripts = environment(home, f"hyperplan[livre,carnets] @ {url}")
    run(scripts / "hyperplan", "livre", "--sortie", "le livre relié", "--chapitre", "4", cwd=home)
    run(scripts / "hyperplan", "carnets", "carnets à moi", cwd=home)
    site, chapters = home / "le livre relié/html", sorted(ROOT.glob("chapters/*.ipynb"))
    assert all((site / "chapters" / f"{path.stem}.html").exists() for path in chapters)
    assert 'type="range"' in (site / "chapters/04-risque.html").read_text("utf-8")
    assert len(list((home / "carnets à moi").rglob("*.ipynb"))) == len(student_files(ROOT))
    found, expected = contents(site / WHEEL), contents(wheel)
    assert [name for name in found | expected if found.get(name) != expected.get(name)] == []


def test_the_line_of_the_start_page_opens_jupyterlab_on_an_empty_machine(address, tmp_path):
    (line,) = re.findall(r"^uvx .*", (ROOT / "chapters/demarrer.md").read_text("utf-8"), re.M)
    line = line.replace("ADRESSE_DU_SITE/ROUE", f"{address}/{WHEEL}")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = {"port": port, "ip": "127.0.0.1", "allow_root": True, "open_browser": False}
    config = {"ServerApp": server, "IdentityProvider": {"token": "essai"}}
    (tmp_path / ".jupyter").mkdir()
    (tmp_path / ".jupyter/jupyter_server_config.json").write_text(json.dumps(config))
    work = tmp_path / "marges-et-garanties/devoirs/devoir-1.ipynb"
    work.parent.mkdir(parents=True)
    work.write_text("mon travail")
    variables = {
        "HOME": str(tmp_path),
        "USERPROFILE": str(tmp_path),
        "BROWSER": "true",
        "UV_CACHE_DIR": run(UV, "cache", "dir", cwd=tmp_path).strip(),
        "PATH": os.pathsep.join([str(Path(UV).parent), os.defpath]),
    }
    student, listing = subprocess.Popen(line, shell=True, cwd=tmp_path, env=OUTSIDE | variables), {}
    try:
        deadline = time.monotonic() + 600
        while not listing and student.poll() is None and time.monotonic() < deadline:
            time.sleep(0.5)
            with suppress(OSError):
                url = f"http://127.0.0.1:{port}/api/contents?token=essai"
                listing = json.load(urllib.request.urlopen(url, timeout=30))
    finally:
        with suppress(psutil.Error):
            for process in psutil.Process(student.pid).children(recursive=True):
                process.kill()
        student.kill()
    assert {WELCOME, "05-borne-test.ipynb"} <= {entry["name"] for entry in listing["content"]}
    assert work.read_text() == "mon travail"


RUNNER = """import sys, nbclient, nbformat
for name in sys.argv[1:]:
    notebook = nbformat.read(name, 4)
    nbclient.execute(notebook, allow_errors="devoir-" in name)
    nbformat.write(notebook, name)"""


def test_a_downloaded_notebook_installs_itself_and_runs_with_colabs_versions(address, tmp_path):
    scripts = environment(tmp_path, *COLAB, "nbclient", "setuptools")
    wanted = ".*" if os.environ.get("COLAB_CARNETS") == "*" else SHORT_FORM
    files = {Path(n).name: text for n, text in student_files(ROOT).items() if re.match(wanted, n)}
    for name, text in files.items():
        (tmp_path / name).write_text(with_install_cell(text, address), "utf-8")
    path = os.pathsep.join([str(scripts), os.environ["PATH"]])
    run(scripts / "python", "-c", RUNNER, *files, cwd=tmp_path, PATH=path)
    assert set(COLAB) <= set(run(UV, "pip", "freeze", "--python", "env", cwd=tmp_path).split())
    for rank, name in enumerate(files):
        install, *cells = nbformat.read(tmp_path / name, 4).cells
        assert [o.text for o in install.outputs] == ["hyperplan est installé.\n"] * (rank == 0)
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        errors = {
            o.get("ename") or o.text for o in outputs if "ename" in o or o.get("name") == "stderr"
        }
        assert errors <= {"NotImplementedError", "NameError"}, name  # un énoncé reste à remplir


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize(
    "system",
    [
        "x86_64-pc-windows-msvc",
        "aarch64-apple-darwin",
        "x86_64-apple-darwin",
        "x86_64-manylinux_2_28",
    ],
)
def test_the_pinned_versions_have_wheels(system, python, tmp_path):
    pins = (ROOT / "requirements.txt").read_text("utf-8").replace("-e .\n", "")
    options = "--only-binary", ":all:", "--python-platform", system, "--python-version", python
    command = UV, "pip", "compile", "-", *options
    resolved = run(*command, cwd=tmp_path, stdin=pins, MACOSX_DEPLOYMENT_TARGET="14.0")
    assert "scikit-learn==" in resolved and "jupyterlab==" in resolved
