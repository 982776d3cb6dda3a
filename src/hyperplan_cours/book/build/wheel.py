"""La roue que sert le site, et la cellule qui l'installe dans un carnet téléchargé."""

import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell

from hyperplan_cours.book.sources import PACKAGE, SOURCES, book_root

WHEEL = f"hyperplan-{version('hyperplan')}-py3-none-any.whl"
UNKNOWN_SITE = "ADRESSE_DU_SITE/"  # le navigateur la remplace, quand _config.yml ne la donne pas
INSTALL = """\
# Installation de hyperplan, seulement s'il manque (Colab, VS Code). Rien d'autre n'est mis à jour.
import importlib.util, subprocess, sys
if importlib.util.find_spec("hyperplan") is None:
    wheel = "{address}"
    done = subprocess.run([sys.executable, "-m", "pip", "install", "-q", wheel],
                          capture_output=True, text=True)
    importlib.invalidate_caches()
    print("hyperplan est installé." if done.returncode == 0 else
          "L'installation a échoué : voyez la page « Démarrer » du site.\\n" + done.stderr)"""


def with_install_cell(text: str, site: str) -> str:
    """Ajoute en tête d'un carnet la cellule qui installe la bibliothèque depuis ``site``."""
    notebook = nbformat.reads(text, as_version=4)
    address = (f"{site.rstrip('/')}/" if site else UNKNOWN_SITE) + WHEEL
    others = [cell for cell in notebook.cells if cell.get("id") != "installation"]
    notebook.cells = [new_code_cell(INSTALL.format(address=address), id="installation"), *others]
    return nbformat.writes(notebook) + "\n"


def write_wheel(root: Path, site: Path) -> None:
    """Empaquette le code en cours d'exécution et le livre de ``root``, sans les corrigés."""
    clutter = shutil.ignore_patterns("__pycache__", "_book", ".*")
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        for package in ("hyperplan", "hyperplan_cours"):
            shutil.copytree(PACKAGE.with_name(package), project / "src" / package, ignore=clutter)
        books = [root / name for name in SOURCES]
        for path in [*books, book_root() / "pyproject.toml", book_root() / "README.md"]:
            if path.is_dir():
                shutil.copytree(path, project / path.name, ignore=clutter)
            else:
                shutil.copyfile(path, project / path.name)
        command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(site)]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if done.returncode != 0:
        raise ValueError(f"la fabrication de la roue a échoué.\n{done.stderr[-1500:]}")
