"""Ce que le site sert à installer : la roue, son lanceur, et la cellule d'un carnet téléchargé."""

import base64
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from hyperplan_cours.book.edition import ERRATA, read_errata
from hyperplan_cours.book.notebooks import launcher
from hyperplan_cours.book.sources import DECKS, PACKAGE, SOURCES, book_root

UNKNOWN_SITE = "ADRESSE_DU_SITE/"  # le navigateur la remplace, quand _config.yml ne la donne pas
# Le nom d'une roue porte sa version, et un carnet téléchargé garde ce nom. La roue du jour est donc
# aussi servie sous des numéros fixes : 0, et celui que demandent les carnets de la version 0.2.
ALIASES = ("0", "0.2.0")
WHEEL = "hyperplan-{}-py3-none-any.whl"
INSTALL = """\
# Installation de hyperplan (Colab, VS Code). Les paquets déjà présents restent comme ils sont.
import importlib.metadata, subprocess, sys
site = "{site}"
found = [package.read_text("direct_url.json") or ""
         for package in importlib.metadata.distributions(name="hyperplan")]
if all(site in origin for origin in found):  # absent, ou venu de ce site et peut-être corrigé
    pip = [sys.executable, "-m", "pip", "install", "-q", "--retries", "1",
           site + "{wheel}"]
    for options in [["--force-reinstall", "--no-deps", "--no-cache-dir"]] * bool(found) + [[]]:
        done = subprocess.run(pip + options, capture_output=True, text=True)
    importlib.invalidate_caches()
    print("hyperplan est à jour." if done.returncode == 0 else
          "Pas de mise à jour : hyperplan reste tel qu'il était." if found else
          "L'installation a échoué : voyez la page « Démarrer » du site.\\n" + done.stderr)"""


def with_install_cell(notebook: NotebookNode, site: str) -> NotebookNode:
    """Ajoute en tête d'un carnet la cellule qui installe la bibliothèque depuis ``site``."""
    source = INSTALL.format(site=site, wheel=WHEEL.format(ALIASES[0]))
    others = [cell for cell in notebook.cells if cell.get("id") != "installation"]
    notebook.cells = [new_code_cell(source, id="installation"), *others]
    return notebook


def _build(root: Path) -> tuple[str, bytes]:
    """Empaquette le code en cours d'exécution et le livre de ``root``, sans les corrigés."""
    clutter = shutil.ignore_patterns("__pycache__", "_book", ".*")
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        for package in ("hyperplan", "hyperplan_cours"):
            shutil.copytree(PACKAGE.with_name(package), project / "src" / package, ignore=clutter)
        # Les diaporamas du livre : le dossier d'une édition peut cacher des fichiers privés.
        common = ["pyproject.toml", "README.md", "requirements.txt", DECKS]
        for path in [*map(root.joinpath, SOURCES), *map(book_root().joinpath, common)]:
            if path.is_dir():
                shutil.copytree(path, project / path.name, ignore=clutter)
            else:
                shutil.copyfile(path, project / path.name)
        (project / ERRATA).write_text(read_errata(root), "utf-8")
        command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", "dist"]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True)
        if done.returncode != 0:
            raise ValueError(f"la fabrication de la roue a échoué.\n{done.stderr[-1500:]}")
        (wheel,) = project.glob("dist/*.whl")
        return wheel.name, wheel.read_bytes()


def _pack(path: Path, files: dict[str, bytes], notes: dict[str, bytes]) -> None:
    """Écrit une roue ; ``notes`` sont les fichiers de son dossier ``.dist-info``."""
    info = "-".join(path.name.split("-")[:2]) + ".dist-info"
    files, record = files | {f"{info}/{name}": text for name, text in notes.items()}, ""
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            wheel.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 3)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            record += f'"{name}",sha256={digest.decode()},{len(content)}\n'
        wheel.writestr(zipfile.ZipInfo(f"{info}/RECORD"), f"{record}{info}/RECORD,,\n")


def write_wheels(root: Path, site: Path) -> None:
    """Écrit dans ``site`` tout ce dont la ligne de « Démarrer » et les carnets ont besoin."""
    name, content = _build(root)
    digest = hashlib.sha256(content).hexdigest()
    address = f"roues/{digest[:12]}/{name}"  # aucun cache ne connaît encore cette adresse
    (site / address).parent.mkdir(parents=True, exist_ok=True)
    (site / address).write_bytes(content)
    tested = (book_root() / "requirements.txt").read_text("utf-8").splitlines()
    versions = "\n".join(line for line in tested if re.match(r"[\w.-]+==", line))
    manifest = {"python": launcher.PYTHONS, "wheel": address, "sha256": digest}
    (site / launcher.MANIFEST).write_text(json.dumps(manifest | {"versions": versions}), "utf-8")

    with zipfile.ZipFile(site / address) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    notes = {Path(name).name: files.pop(name) for name in list(files) if ".dist-info/" in name}
    del notes["RECORD"]
    for alias in ALIASES:
        metadata = re.sub(
            rb"(?m)^Version: .*", f"Version: {alias}".encode(), notes["METADATA"], count=1
        )
        _pack(site / WHEEL.format(alias), files, notes | {"METADATA": metadata})
    own = {
        "METADATA": f"Metadata-Version: 2.1\nName: {launcher.NAME}\nVersion: 1\n"
        "Requires-Dist: truststore>=0.10,<1\n",
        "entry_points.txt": f"[console_scripts]\ndemarrer = {launcher.NAME}:main\n",
    }
    notes = {"WHEEL": notes["WHEEL"]} | {name: text.encode() for name, text in own.items()}
    _pack(
        site / launcher.WHEEL, {f"{launcher.NAME}.py": Path(launcher.__file__).read_bytes()}, notes
    )
