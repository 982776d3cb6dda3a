"""``hyperplan carnets`` : écrit le dossier d'un étudiant, ou y fait entrer les corrections."""

import argparse
import os
import shutil
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from nbformat import NotebookNode, v4
from nbformat.sign import NotebookNotary

from hyperplan_cours.book.edition import read_edition
from hyperplan_cours.book.notebooks import news
from hyperplan_cours.book.notebooks.files import is_intact, listings, student_notebooks
from hyperplan_cours.book.notebooks.merge import is_note, merge
from hyperplan_cours.book.notebooks.opened import open_notebooks
from hyperplan_cours.book.notebooks.origin import (
    KEY,
    ancestors,
    assignment,
    digest,
    is_blank,
    stamp,
)
from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.notebooks.welcome import WELCOME, welcome
from hyperplan_cours.book.sources import book_root

MALFORMED = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


def _dump(notebook: NotebookNode) -> bytes:
    return f"{v4.writes(notebook)}\n".encode()


def _contents(notebook: NotebookNode) -> list[str]:
    return [digest(cell) for cell in notebook.cells]


def _notes(notebook: NotebookNode) -> Counter[str]:
    return Counter(cell.source for cell in notebook.cells if is_note(cell))


class Plan:
    """Tout ce qu'il faut écrire dans un dossier, calculé avant d'y rien changer."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.update, self.busy = folder, news.Update(), open_notebooks(folder)
        self.writes: dict[str, bytes] = {}
        self.read: dict[str, bytes] = {}  # ce que contenaient les fichiers remplacés ou retirés

    def _load(self, name: str) -> tuple[bytes, NotebookNode]:
        content = (self.folder / name).read_bytes()
        return content, v4.reads(content.decode("utf-8-sig"))

    def _is_busy(self, name: str) -> bool:
        return (self.folder / name).resolve() in self.busy

    def _merge(self, name: str, theirs: NotebookNode) -> None:
        content, mine = self._load(name)
        if mine.metadata.get(KEY) == theirs.metadata[KEY]:
            return
        if not (olds := ancestors(name, mine, theirs)):
            self.update.left[name] = news.FOREIGN
            return
        before, notes = _contents(mine), _notes(mine)
        # Sans sa signature, JupyterLab n'afficherait plus les sorties qu'a calculées l'étudiant.
        notary = NotebookNotary() if any(cell.get("outputs") for cell in mine.cells) else None
        trusted = notary and notary.check_signature(mine)
        merge(mine, olds, theirs)
        changed = _contents(mine) != before
        if self._is_busy(name):
            self.update.waiting += [name] * changed
            return
        self.read[name], self.writes[name] = content, _dump(mine)
        if notary and trusted:
            notary.sign(mine)
        if changed and name != WELCOME:
            self.update.corrected[name] = (_notes(mine) - notes).total()

    def notebook(self, name: str, theirs: NotebookNode) -> None:
        if not os.path.lexists(self.folder / name):
            self.writes[name] = _dump(theirs)
            self.update.added += [name] * (name != WELCOME)
            return
        try:
            self._merge(name, theirs)
        except MALFORMED:
            self.update.left[name] = news.UNREADABLE

    def listing(self, name: str, text: str) -> None:
        path = self.folder / name
        if not os.path.lexists(path):
            self.writes[name] = text.encode()
        elif (content := path.read_bytes()) != text.encode():
            if is_intact(content):
                self.read[name], self.writes[name] = content, text.encode()
            else:
                self.update.left[name] = news.EDITED

    def withdraw(self, name: str) -> None:
        """Retire un énoncé que le cours ne donne pas, si personne n'y a touché."""
        try:
            content, mine = self._load(name)
            if assignment(mine).get("assignment") != Path(name).stem or self._is_busy(name):
                return
            if is_blank(name, mine):
                self.read[name] = content
                self.update.removed.append(name)
        except MALFORMED:  # un fichier de l'étudiant
            return

    def double(self, name: str, handouts: dict[str, NotebookNode]) -> None:
        """Un énoncé renommé ou copié est à l'étudiant : on lui dit seulement qu'il date."""
        with suppress(*MALFORMED):
            mine = self._load(name)[1]
            original = f"devoirs/{assignment(mine)['assignment']}.ipynb"
            is_news = original in self.update.corrected or original in self.update.added
            if is_news and mine.metadata.get(KEY) != handouts[original].metadata[KEY]:
                self.update.doubles[name] = original

    def apply(self) -> None:
        """Écrit les sauvegardes et des brouillons, qui ne prennent leur nom qu'une fois tous là."""
        paths = {name: (self.folder / name).resolve() for name in self.writes | self.read}
        drafts = {name: paths[name].with_name(f".{paths[name].name}.brouillon") for name in paths}
        backups = self.folder / self.update.backups
        try:
            for name, content in self.writes.items():
                _write(drafts[name], content)
            for name, content in self.read.items():
                _write(backups / name, content)
                if paths[name].read_bytes() != content:
                    raise ValueError(f"{name} vient d'être enregistré : relancez la commande.")
            for name, path in paths.items():
                if name not in self.writes:
                    path.unlink()
                    continue
                if name in self.read:
                    shutil.copymode(path, drafts[name])
                drafts[name].replace(path)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # après une coupure de courant, le carnet serait vide


def update_folder(root: Path, folder: Path, argument: str = "") -> news.Update:
    """Met ``folder`` au niveau du livre de ``root``. ``argument`` termine la ligne de départ."""
    exporter, folder = Exporter(root, site=read_edition(root).site), folder.resolve()
    notebooks = student_notebooks(exporter)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".verrou"):
        plan, journal = Plan(folder), news.Journal.read(folder)
        for name, notebook in notebooks.items():
            plan.notebook(name, notebook)
        if len(plan.update.added) == len(notebooks):  # la première fois, rien n'est une nouvelle
            plan.update.added = []
        for path in sorted([*folder.glob("*.ipynb"), *folder.glob("devoirs/*.ipynb")]):
            if (name := path.relative_to(folder).as_posix()) not in notebooks:
                plan.double(name, notebooks)
                if name.startswith("devoirs/"):
                    plan.withdraw(name)
        journal.record(plan.update, exporter.errata())
        plan.notebook(WELCOME, stamp(welcome(exporter, notebooks, journal.updates, argument)))
        for name, text in listings(exporter).items():
            plan.listing(name, text)
        plan.writes[news.JOURNAL] = journal.dump()
        plan.apply()
    return plan.update


def deliver(folder: Path, argument: str = "") -> None:
    """Met le dossier à jour et en rend compte ; au clavier, on peut d'abord fermer ses carnets."""
    update = update_folder(book_root(), folder, argument)
    news.tell(update, folder)
    if update.waiting and sys.stdin.isatty():
        input("Enregistrez (Ctrl + S), fermez l'onglet de JupyterLab, puis tapez Entrée ici. ")
        update = update_folder(book_root(), folder, argument)
        news.tell(update, folder)
    if update.waiting:
        print("Ce sera fait au prochain lancement, une fois JupyterLab fermé.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "créé au besoin ; les corrections y entrent, et votre travail y reste"
    parser.add_argument("dossier", type=Path, metavar="DOSSIER", help=text)


def run(args: argparse.Namespace) -> None:
    deliver(args.dossier.expanduser().resolve())
    print("Pour les ouvrir, donnez ce dossier à « hyperplan demarrer ».")
