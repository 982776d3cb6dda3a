"""``hyperplan carnets`` : écrit les chapitres et les devoirs dans le dossier d'un étudiant."""

import argparse
import os
from pathlib import Path

from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.notebooks.welcome import welcome
from hyperplan_cours.book.sources import book_root

WELCOME = "00-bienvenue.ipynb"
# Les pages sans code deviennent des carnets : JupyterLab ouvrirait un fichier .md tel quel.
PAGES = ("annexe-b-notations", "annexe-c-diapositives", "devoirs/projet", "devoirs/projet-rapport")


def student_files(root: Path) -> dict[str, str]:
    """Le nom et le contenu de chaque carnet d'un étudiant."""
    exporter, chapters = Exporter(root), root / "chapters"
    files = {path.name: exporter.notebook(path) for path in exporter.edition.notebooks}
    for name in PAGES:
        if (page := chapters / f"{name}.md") in exporter.edition.pages:
            files[f"{name}.ipynb"] = exporter.notebook(page)
    for path in sorted((chapters / "devoirs").glob("*.ipynb")):
        files[f"devoirs/{path.name}"] = path.read_text(encoding="utf-8")
    return {WELCOME: welcome(exporter.edition.title, files)} | files


def write_folder(root: Path, folder: Path) -> tuple[list[str], list[str]]:
    """Écrit les fichiers absents ; renvoie leurs noms, puis ceux des fichiers qui diffèrent."""
    written, kept = [], []
    for name, text in student_files(root).items():
        target, content = folder / name, text.encode()
        target.parent.mkdir(parents=True, exist_ok=True)
        if not os.path.lexists(target):
            # Un carnet ne prend son nom qu'entier : coupé, il passerait pour du travail à garder.
            draft = target.with_name(f".{target.name}.brouillon")
            try:
                draft.write_bytes(content)
                draft.rename(target)
            finally:
                draft.unlink(missing_ok=True)
            written.append(name)
        elif not target.is_file() or target.read_bytes() != content:
            kept.append(name)
    return written, kept


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dossier", type=Path, metavar="DOSSIER", help="créé au besoin ; rien n'y est jamais écrasé"
    )


def run(args: argparse.Namespace) -> None:
    written, kept = write_folder(book_root(), args.dossier)
    print(f"{len(written)} fichier(s) écrit(s) dans {args.dossier.resolve()}")
    if kept:
        print("Ceux-ci diffèrent de l'original et sont laissés tels quels :", *kept, sep="\n  ")
        print("Pour retrouver un original, renommez votre fichier et relancez la commande.")
    print("Pour les ouvrir, donnez ce dossier à « hyperplan demarrer ».")
