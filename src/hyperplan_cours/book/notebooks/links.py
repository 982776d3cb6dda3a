"""Où mène un renvoi dans un carnet : à un fichier du dossier de l'étudiant, ou sinon au site."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from hyperplan_cours.book.edition import Edition
from hyperplan_cours.book.sources import LIBRARY

LISTINGS = "code-source"
# Les pages sans code deviennent des carnets : JupyterLab ouvrirait un fichier .md tel quel.
PAGES = ("annexe-b-notations", "annexe-c-diapositives", "projet", "projet-rapport")


@dataclass(frozen=True)
class Target:
    page: Path
    cell: str = ""  # l'identifiant de sa cellule, dans le carnet traduit ; vide pour toute la page
    anchor: str = ""  # son ancre sur le site
    title: str = ""


def slug(title: str) -> str:
    """Le nom que MyST donne à une section.

    >>> slug("D'un objet à un point")
    'dun-objet-à-un-point'
    """
    return re.sub(r"[^\w-]", "", re.sub(r"\$.*?\$", "", title).lower().replace(" ", "-"))


def _inside_chapters(page: Path) -> str:
    return f"/{page.as_posix()}".rpartition("/chapters/")[2]


class Links:
    """Sans ``folder``, le carnet voyage seul. Sans ``site`` non plus, un renvoi n'a pas de lien."""

    def __init__(self, edition: Edition, folder: bool, site: str) -> None:
        self.edition, self.folder, self.site = edition, folder, site
        self.targets: dict[str, Target] = {}  # par étiquette, « fichier » ou « fichier#section »
        self.quoted: set[str] = set()  # les fichiers de la bibliothèque vers lesquels on a renvoyé
        pages = [page for page in edition.pages if page.suffix == ".ipynb" or page.stem in PAGES]
        self.notebooks = {page: _inside_chapters(page.with_suffix(".ipynb")) for page in pages}

    def _listing(self, label: str) -> tuple[str, str]:
        name = label.removeprefix("source-").replace("-", "/")
        if not (LIBRARY / f"{name}.py").exists():
            return "", ""
        self.quoted.add(f"{name}.py")
        return f"{LISTINGS}/{name}.py", f"source/{name}.html"

    def _places(self, label: str) -> tuple[str, str]:
        """Son chemin dans le dossier de l'étudiant, et sur le site ; vides s'il n'y est pas."""
        if label.startswith("source-"):
            return self._listing(label)
        if label in (path.name for path in self.edition.handouts):
            return f"devoirs/{label}", ""
        target = self.targets.get(label)
        if target is None or target.page not in self.edition.pages:
            return "", ""
        local = self.notebooks.get(target.page, "")
        online = f"chapters/{_inside_chapters(target.page.with_suffix('.html'))}#{target.anchor}"
        return local + f"#cell-id={target.cell}" * bool(local and target.cell), online.rstrip("#")

    def link(self, text: str, label: str, here: Path | None) -> str:
        """Le renvoi en Markdown, écrit dans la page ``here`` ou à la racine du dossier."""
        local, online = self._places(label)
        if local and self.folder:
            start = posixpath.dirname(self.notebooks.get(here, "") if here else "")
            return f"[{text}]({posixpath.relpath(f'/{local}', f'/{start}')})"
        return f"[{text}]({self.site}{online})" if online and self.site else text
