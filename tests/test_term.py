"""Un trimestre, de bout en bout : l'enseignant publie et republie, l'étudiant garde sa ligne."""

import html
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
import zipfile
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
import pytest
from installs import OUTSIDE, UV, run, serving
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from project import ROOT

from hyperplan_cours.book.build.refresh import METADATA
from hyperplan_cours.book.notebooks import launcher

pytestmark = pytest.mark.install
CHAPTER, HANDOUT = "05-borne-test.ipynb", "devoirs/devoir-1.ipynb"
EXERCISE = """:::{exercise}
:label: ex-essai
Combien font deux et deux ?
:::

:::{solution} ex-essai
Quatre.
:::"""
SAVED_WITH_0_2 = (
    'uvx --no-build --python ">=3.11,<3.13" --from '
    '"hyperplan[etudiant] @ {}hyperplan-0.2.0-py3-none-any.whl" hyperplan demarrer'
)


def replace(path, old, new):
    content = path.read_text("utf-8")
    assert re.search(old, content), (path, old)
    path.write_text(re.sub(old, new, content, count=1), "utf-8")


def edit(path, change):
    notebook = nbformat.read(path, 4)
    change(notebook, {cell.id: cell for cell in notebook.cells})
    nbformat.write(notebook, path)


class Teacher:
    """Une copie du projet, une édition d'un court chapitre, et un dossier de corrigés."""

    def __init__(self, home):
        left_out = shutil.ignore_patterns(".*", "_build", "node_modules", "tests", "__pycache__")
        self.project = shutil.copytree(ROOT, home / "projet", ignore=left_out)
        self.edition = shutil.copytree(ROOT / "tests/releases/0390fcd/edition", home / "édition")
        self.masters, self.site = home / "mes corrigés", self.project / "_build/html"
        self.masters.mkdir()
        shutil.copy(ROOT / "assignments/devoir-1.ipynb", self.masters)
        (self.project / "diapos/05-borne-test.md").unlink(missing_ok=True)  # il cite ses figures
        (self.project / "chapters/exercices/05-borne-test.md").unlink()  # et elle, ses exercices
        cells = [
            new_markdown_cell("(chap-borne-test)=\n# La borne\n\nLe risque est au moins B."),
            new_code_cell("from hyperplan import _essai\n_essai.answer()"),
            new_markdown_cell(EXERCISE),
        ]
        nbformat.write(new_notebook(cells=cells, metadata=METADATA), self.chapter)
        self.function = self.project / "src/hyperplan/_essai.py"
        self.function.write_text("def answer():\n    return 41\n")

    @property
    def chapter(self):
        return self.project / "chapters" / CHAPTER

    def publish(self, *options):
        command = sys.executable, "-m", "hyperplan_cours", "livre", "--edition", self.edition
        run(*command, *options, cwd=self.project, PYTHONPATH=str(self.project / "src"))

    def everything_published(self):
        for path in filter(Path.is_file, self.site.rglob("*")):
            yield path.name, path.read_bytes()
            if path.suffix == ".whl":
                with zipfile.ZipFile(path) as wheel:
                    yield from ((Path(name).name, wheel.read(name)) for name in wheel.namelist())


class Student:
    def __init__(self, home):
        self.home, self.folder = home, home / "marges-et-garanties"
        (home / ".jupyter").mkdir(parents=True)
        self.variables = {
            "HOME": str(home),
            "USERPROFILE": str(home),
            "BROWSER": "true",
            "UV_CACHE_DIR": run(UV, "cache", "dir", cwd=home).strip(),
            "JUPYTER_RUNTIME_DIR": str(home / "serveurs"),
            "UV_TOOL_DIR": str(home / "outils"),
            "PATH": os.pathsep.join([str(Path(UV).parent), os.defpath]),
        }

    def paste(self, line):
        """Colle la ligne et attend JupyterLab ; renvoie ce qu'a dit le terminal."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        server = {"port": port, "ip": "127.0.0.1", "allow_root": True, "open_browser": False}
        config = {"ServerApp": server, "IdentityProvider": {"token": "essai"}}
        (self.home / ".jupyter/jupyter_server_config.json").write_text(json.dumps(config))
        terminal, listing, deadline = self.home / "terminal.txt", {}, time.monotonic() + 600
        with terminal.open("w") as screen:
            streams = {"stdin": subprocess.DEVNULL, "stdout": screen, "stderr": screen}
            variables = OUTSIDE | self.variables
            shell = psutil.Popen(line, shell=True, cwd=self.home, env=variables, **streams)
        try:
            while not listing and shell.poll() is None and time.monotonic() < deadline:
                time.sleep(0.2)
                with suppress(OSError):
                    url = f"http://127.0.0.1:{port}/api/contents?token=essai"
                    listing = json.load(urllib.request.urlopen(url, timeout=30))
            assert listing, terminal.read_text("utf-8")
            (running,) = self.home.glob("serveurs/jpserver-*.json")
            self.python = psutil.Process(json.loads(running.read_bytes())["pid"]).cmdline()[0]
            running.unlink()
        finally:
            with suppress(psutil.Error):
                for process in [*shell.children(recursive=True), shell]:
                    process.kill()
            shell.wait()
        return terminal.read_text("utf-8")

    def evaluate(self, code):
        """Ce qu'affiche ce code, dans le Python du dernier JupyterLab."""
        return run(self.python, "-c", code, cwd=self.home).strip()

    def read(self, name):
        return "\n".join(cell.source for cell in nbformat.read(self.folder / name, 4).cells)


def test_the_same_line_brings_the_corrections_and_the_work_survives(tmp_path):
    teacher, student = Teacher(tmp_path), Student(tmp_path / "chez Zoé")
    answer = "from hyperplan import _essai; print(_essai.answer())"
    teacher.publish("--corriges", teacher.masters)
    with serving(teacher.site) as site:
        page = html.unescape((teacher.site / "chapters/demarrer.html").read_text("utf-8"))
        line = re.search(r"uvx --no-build .*", page)[0].replace("ADRESSE_DU_SITE/", site)
        student.paste(line)
        assert student.evaluate(answer) == "41" and line in student.read("00-bienvenue.ipynb")
        assert [path.stem for path in student.folder.glob("devoirs/devoir-*")] == ["devoir-1"]
        installed = run(UV, "pip", "freeze", "--python", student.python, cwd=tmp_path).split("\n")
        tested = set(re.findall(r"\S+==\S+", (ROOT / "requirements.txt").read_text("utf-8")))
        assert len(installed) > 80 and {pin for pin in installed if "==" in pin} <= tested

        def in_chapter(notebook, cells):
            cells["reponse-ex-essai"].source = "Quatre, je crois."
            notebook.cells.insert(1, new_code_cell("mon_essai = 1"))

        def in_handout(_, cells):
            cells["d1-q1"].source = "def log_tail(k, n, r):\n    return 'ma réponse'"

        def in_master(notebook, cells):
            cells["d1-q1-a"].source = cells["d1-q1-a"].source.replace("1, 3, 0.25", "1, 4, 0.25")
            notebook.metadata.hyperplan.version += 1

        edit(student.folder / CHAPTER, in_chapter)
        edit(student.folder / HANDOUT, in_handout)
        edit(teacher.masters / "devoir-1.ipynb", in_master)
        replace(teacher.chapter, "au moins", "au plus")
        replace(teacher.function, "41", "42")
        replace(teacher.project / "pyproject.toml", r'\nversion = ".*"', '\nversion = "9.0.1"')
        (teacher.edition / "errata.md").write_text("- Lisez « au plus ».", "utf-8")
        teacher.publish()  # sans --corriges : la sortie s'en souvient

        # Le site est en cours de copie : la roue n'y est qu'à moitié.
        wheel = teacher.site / json.loads((teacher.site / launcher.MANIFEST).read_bytes())["wheel"]
        whole = wheel.read_bytes()
        wheel.write_bytes(whole[:100_000])
        assert "Pas de mise à jour" in student.paste(line)
        assert student.evaluate(answer) == "41" and "au moins" in student.read(CHAPTER)
        wheel.write_bytes(whole)

        told = student.paste(line)
        assert f"Corrigé : {CHAPTER}, {HANDOUT}." in told and "Lisez « au plus »" in told
        assert student.evaluate(answer) == "42"
        assert "au plus B" in student.read(CHAPTER) and "1, 4, 0.25" in student.read(HANDOUT)
        assert "Quatre, je crois." in student.read(CHAPTER) and "mon_essai" in student.read(CHAPTER)
        assert "ma réponse" in student.read(HANDOUT)
        assert "Lisez « au plus »" in student.read("00-bienvenue.ipynb")

        student.paste(SAVED_WITH_0_2.format(site))
        assert student.evaluate(answer) == "42" and ".marges-et-garanties" in student.python
    assert "Pas de mise à jour" in student.paste(line) and student.evaluate(answer) == "42"

    assert "au plus" in (teacher.site / "chapters/introduction.html").read_text("utf-8")
    master = nbformat.read(teacher.masters / "devoir-1.ipynb", 4)
    solved = "\n".join(re.findall(r"(?s)BEGIN SOLUTION(.*?)END SOL", nbformat.writes(master)))
    public = "".join(path.read_text("utf-8") for path in ROOT.glob("chapters/**/*.ipynb"))
    secrets = {
        s.encode() for s in re.findall(r"[ !#-\[\]-~]{40,}", solved) if s.strip() not in public
    }
    published = list(teacher.everything_published())
    assert {name for name, _ in published if re.match(r"devoir-.*ipynb$", name)} == {
        "devoir-1.ipynb"
    }
    pages = b"".join(content for name, content in published if re.search(r"ipynb|html|md", name))
    assert len(secrets) > 10 and [secret for secret in secrets if secret in pages] == []
