"""``hyperplan actualiser`` : remet à jour les sorties que ``make test`` compare."""

import argparse

import nbformat
from nbformat import NotebookNode

from hyperplan_cours.book.build.execution import execute_all
from hyperplan_cours.book.sources import book_root, select

CELL_KEYS = ("alt", "caption", "label", "tags")
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "file_extension": ".py", "pygments_lexer": "ipython3"},
}


def keep_text_only(notebook: NotebookNode) -> NotebookNode:
    """Ne garde d'un carnet exécuté que ses sorties en texte : ni image, ni état de widget."""
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata = {key: value for key, value in cell.metadata.items() if key in CELL_KEYS}
        for output in cell.get("outputs", []):
            if "data" in output:
                output.data = {"text/plain": output.data.get("text/plain", "")}
                output.metadata = {}
    return notebook


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "chapitres", nargs="*", metavar="CHAPITRE", help="numéro ou nom (par défaut : tous)"
    )


def run(args: argparse.Namespace) -> None:
    for path, notebook in execute_all(select(book_root(), args.chapitres)):
        nbformat.write(keep_text_only(notebook), path)
    print("Relisez la différence (git diff) : la prose cite peut-être un nombre qui a changé.")
