"""Le projet installé hors du dépôt, comme le fait un utilisateur. Long : ``pytest -m install``."""

import os
import re
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from installs import UV, run, serving
from project import ROOT

from hyperplan_cours.book.build.wheel import with_install_cell, write_wheels
from hyperplan_cours.book.notebooks.files import student_notebooks
from hyperplan_cours.book.notebooks.plain import Exporter

pytestmark = pytest.mark.install
BIN = "Scripts" if sys.platform == "win32" else "bin"
# D'après googlecolab/backend-info, août 2026.
COLAB = """numpy==2.1.3 scipy==1.16.3 scikit-learn==1.6.1 numba==0.61.2 cvxopt==1.3.2
matplotlib==3.10.0 pandas==2.2.3 ipywidgets==7.7.1 ipykernel==6.17.1 chardet==5.2.0
requests==2.32.4""".split()  # noqa: SIM905
# COLAB_CARNETS="*" : tous ; sinon, un curseur, un laboratoire, cvxopt, un tableau, un devoir.
SHORT_FORM = r"05-|10-|19-|devoirs/devoir-4"


def environment(home, *packages):
    run(UV, "venv", "--seed", "--python", os.environ.get("PYTHON", sys.executable), "env", cwd=home)
    run(UV, "pip", "install", "--python", "env", *packages, cwd=home)
    return home / "env" / BIN


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write_wheels(ROOT, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(packages):
    return next(packages.glob("roues/*/*.whl"))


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
    assert len(list((home / "carnets à moi").rglob("*.ipynb"))) == 1 + len(
        student_notebooks(Exporter(ROOT))
    )
    found, expected = contents(next(site.glob("roues/*/*.whl"))), contents(wheel)
    assert [name for name in found | expected if found.get(name) != expected.get(name)] == []


RUNNER = """import sys, nbclient, nbformat
for name in sys.argv[1:]:
    notebook = nbformat.read(name, 4)
    nbclient.execute(notebook, allow_errors="devoir-" in name)
    nbformat.write(notebook, name)"""


def test_a_downloaded_notebook_installs_itself_and_runs_with_colabs_versions(packages, tmp_path):
    scripts = environment(tmp_path, *COLAB, "nbclient", "setuptools")
    wanted = ".*" if os.environ.get("COLAB_CARNETS") == "*" else SHORT_FORM
    every = student_notebooks(Exporter(ROOT))
    files = {Path(name).name: found for name, found in every.items() if re.match(wanted, name)}
    path = os.pathsep.join([str(scripts), os.environ["PATH"]])
    before = run(UV, "pip", "freeze", "--python", "env", cwd=tmp_path).split("\n")
    with serving(packages) as site:
        for name, notebook in files.items():
            notebook.cells.insert(0, nbformat.v4.new_code_cell("import chardet, requests"))
            nbformat.write(with_install_cell(notebook, site), tmp_path / name)
        run(scripts / "python", "-c", RUNNER, *files, cwd=tmp_path, PATH=path)
        assert set(before) < set(
            run(UV, "pip", "freeze", "--python", "env", cwd=tmp_path).split("\n")
        )
        saved_with_0_2 = f"{site}hyperplan-0.2.0-py3-none-any.whl"
        run(scripts / "python", "-m", "pip", "install", "--no-deps", saved_with_0_2, cwd=tmp_path)
    for name in files:
        install, *cells = nbformat.read(tmp_path / name, 4).cells
        assert [output.text for output in install.outputs] == ["hyperplan est à jour.\n"]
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
