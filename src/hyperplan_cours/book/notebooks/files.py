"""Les fichiers que le cours remet à un étudiant, tels qu'ils sont avant tout travail."""

from pathlib import Path

from nbformat import NotebookNode

from hyperplan_cours.book.build.execution import read_notebook
from hyperplan_cours.book.notebooks.links import LISTINGS
from hyperplan_cours.book.notebooks.origin import fingerprint, stamp
from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.sources import LIBRARY

FOOTER = "\n# Une copie à lire : la modifier ne change pas la bibliothèque. Empreinte : "


def student_notebooks(exporter: Exporter) -> dict[str, NotebookNode]:
    """Les chapitres, les pages sans code et les devoirs, par leur chemin dans le dossier."""
    found = {name: exporter.notebook(path) for path, name in exporter.links.notebooks.items()}
    return {name: stamp(notebook) for name, notebook in found.items()} | {
        f"devoirs/{path.name}": stamp(read_notebook(path)) for path in exporter.edition.handouts
    }


def listings(exporter: Exporter) -> dict[str, str]:
    """Les fichiers de la bibliothèque auxquels renvoient les carnets déjà traduits."""
    texts = {name: Path(LIBRARY, name).read_text("utf-8") for name in sorted(exporter.links.quoted)}
    return {f"{LISTINGS}/{n}": f"{text}{FOOTER}{fingerprint(text)}\n" for n, text in texts.items()}


def is_intact(listing: bytes) -> bool:
    text, _, mark = listing.decode(errors="replace").rpartition(FOOTER)
    return mark.strip() == fingerprint(text)
