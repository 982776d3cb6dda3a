"""Mesure la reconstruction du site après une retouche.

    python benchmarks/rebuild.py                # après « make livre », pour ses exécutions
    python benchmarks/rebuild.py --chapitre 5

Tout se passe dans une copie du projet. La machine doit être au repos.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat

from hyperplan_cours.book.sources import book_root, select

LEFT_OUT = shutil.ignore_patterns(".*", "_build", "node_modules", "tests")


def rebuild(project: Path, case: str) -> None:
    command = [sys.executable, "-m", "hyperplan_cours", "livre"]
    variables = os.environ | {"PYTHONPATH": str(project / "src")}
    start, before = time.perf_counter(), time.time()
    printed = subprocess.check_output(command, cwd=project, env=variables, text=True)
    seconds, run = time.perf_counter() - start, re.findall(r"\] .* : (\d+) s", printed)
    pages = project.glob("_build/html/chapters/**/*.html")
    written = sum(page.stat().st_mtime > before for page in pages)
    executed = f"{len(run)} ({sum(map(int, run))} s)"
    print(f"| {case} | {seconds:.0f} s | {executed} | {written} |", flush=True)


def append(chapter: Path, kind: str, text: str) -> None:
    notebook = nbformat.read(chapter, as_version=4)
    next(cell for cell in notebook.cells if cell.cell_type == kind).source += text
    nbformat.write(notebook, chapter)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chapitre", default="12")
    args, runs = parser.parse_args(), Path("_build/.hyperplan/runs")
    with tempfile.TemporaryDirectory() as name:
        project = shutil.copytree(book_root(), Path(name, "projet"), ignore=LEFT_OUT)
        if (book_root() / runs).exists():
            shutil.copytree(book_root() / runs, project / runs)
        (chapter,) = select(project, [args.chapitre])
        print("| Retouche | Durée | Chapitres exécutés | Pages récrites |\n|---|--:|--:|--:|")
        rebuild(project, "première mise en pages")
        append(chapter, "markdown", "\n\nUne phrase de plus.")
        rebuild(project, "une phrase")
        append(chapter, "code", "\n# Une ligne de plus.")
        rebuild(project, "une cellule de code")
        append(chapter, "markdown", "\n\n$$\n1 + 1 = 2\n$$ (eq-de-plus)")
        rebuild(project, "une équation, qui décale les numéros")
        with (project / "src/hyperplan/viz/lab/lab.css").open("a") as style:
            style.write(".lab { opacity: 1; }\n")
        rebuild(project, "le style des laboratoires")


if __name__ == "__main__":
    main()
