"""La copie des sources que Sphinx met en pages, avec les sorties de chaque carnet.

Une exécution sert de nouveau tant que rien de ce qui l'a produite n'a changé : le code du carnet,
celui de la bibliothèque, ses données, Python et les paquets installés. La prose n'y est pas, ni
le style et le JavaScript des laboratoires, que la mise en pages ajoute.
"""

import hashlib
import re
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import distributions
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from hyperplan_cours.book.build.execution import execute_all, read_notebook
from hyperplan_cours.book.edition import ERRATA, read_edition
from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.sources import LIBRARY, PACKAGE
from hyperplan_cours.exercises.sheet import sheet_of

# Ce qu'un chapitre peut exécuter : la bibliothèque, et la commande « hyperplan certifier ».
EXECUTED = (LIBRARY, PACKAGE / "cli.py", PACKAGE / "certifier")


def _is_lab_asset(path: Path) -> bool:
    return path.suffix in (".css", ".js") and path.is_relative_to(LIBRARY / "viz" / "lab")


def environment_digest(places: Iterable[Path], *texts: str) -> str:
    """Change avec ces fichiers, dossiers et textes, avec Python et avec tout paquet installé."""
    versions = sorted(f"{package.name} {package.version}" for package in distributions())
    digest = hashlib.sha256(repr((sys.version, versions, *texts)).encode())
    for place in places:
        for path in sorted([place, *place.rglob("*")]):
            if path.is_file() and "__pycache__" not in path.parts and not _is_lab_asset(path):
                digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _recall(path: Path, runs: Path) -> NotebookNode | None:
    """La dernière exécution de ce carnet, si son code n'a pas changé depuis."""
    try:
        run = read_notebook(runs / path.name)
    except (OSError, ValueError):  # absente, ou coupée par une interruption
        return None
    then, now = ([cell.source for cell in _code_cells(n)] for n in (run, read_notebook(path)))
    return run if then == now else None


def stage(root: Path, work: Path, chosen: Sequence[Path]) -> list[Path]:
    """Remplit ``work/sources``, et renvoie les carnets qui restent sans figures.

    Avec ``chosen``, seuls ces carnets sont exécutés ; sinon, tous ceux qui en ont besoin.
    """
    copy, runs, library = work / "sources", work / "runs", environment_digest(EXECUTED)
    runs.mkdir(parents=True, exist_ok=True)
    edition = read_edition(root)
    known = {path: _recall(path, runs) for path in edition.notebooks}
    outdated = [path for path, run in known.items() if not run or run.metadata.library != library]
    for path, run in execute_all(chosen or outdated, HYPERPLAN_STATIC="1"):
        run.metadata["library"], known[path] = library, run
        nbformat.write(run, runs / path.name)

    files = [root / "_config.yml", root / "_toc.yml", *(root / "chapters").rglob("*.*")]
    kept = [path for path in files if path.is_file() and path not in edition.dropped]
    targets = {path: copy / path.relative_to(root) for path in [*kept, root / ERRATA]}
    adapted = Exporter(root).without_dropped if edition.dropped else str
    for stale in {path for path in copy.rglob("*") if path.is_file()} - set(targets.values()):
        stale.unlink()
    for path, target in targets.items():
        if path in known:
            notebook = read_notebook(path)
            for cell in notebook.cells:
                cell.source = adapted(cell.source) if cell.cell_type == "markdown" else cell.source
            if last := known[path]:
                for cell, done in zip(_code_cells(notebook), _code_cells(last), strict=True):
                    cell.outputs, cell.execution_count = done.outputs, done.execution_count
            content = nbformat.writes(notebook).encode()
        elif path in edition.pages or path in map(sheet_of, known):
            content = adapted(path.read_bytes().decode()).encode()
        elif path == root / "_config.yml":  # ceux de la version 0.2 demandent encore MathJax
            content = re.sub(rb"(?m)^ *- sphinx-mathjax-offline\b", b"", path.read_bytes())
        else:
            content = (
                adapted(edition.errata).encode() if path == root / ERRATA else path.read_bytes()
            )
        target.parent.mkdir(parents=True, exist_ok=True)
        if not target.exists() or target.read_bytes() != content:  # Sphinx regarde les dates
            target.write_bytes(content)
    return [path for path, run in known.items() if not run]
