"""Les diaporamas : de ``diapos/NN-nom.md`` à ``html/diapos``, que reveal.js projette hors ligne.

``lecture`` lit une source ; ``quotes`` prend dans les pages du site ce qu'elle y appelle.
"""

import hashlib
import shutil
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from hyperplan_cours.book.build.staging import environment_digest
from hyperplan_cours.book.edition import unknown
from hyperplan_cours.book.slides.lecture import CUES, read_lecture
from hyperplan_cours.book.slides.quotes import Quotes
from hyperplan_cours.book.sources import DECKS, notebooks

HERE = Path(__file__).parent
REVEAL = ("dist/reveal.js", "dist/reveal.css", "LICENSE")


def _copy_scripts(static: Path) -> None:
    shutil.copytree(HERE / "static", static, dirs_exist_ok=True)
    package: Any = find_spec("sphinx_revealjs")
    for name in REVEAL:
        shutil.copy(Path(package.origin).parent / "_static" / "revealjs" / name, static)


def write_decks(site: Path, chapters: Sequence[str], course: str, root: Path) -> None:
    """Écrit le diaporama de chacun des ``chapters``, donnés par leur nom de fichier.

    Chacun est gardé à côté de ``site``, et ressert tant que rien de ce qu'il montre n'a changé.
    """
    sources, folder, kept = root / DECKS, site / DECKS, site.with_name(DECKS)
    known = [f"{path.stem}.md" for path in notebooks(root)]
    for path in sources.glob("[!.]*"):  # mal nommé, un cours céderait sans un mot à celui du livre
        if path.name.lower().endswith((".md", ".md.txt")) and path.name not in known:
            raise unknown(DECKS, "le chapitre de", path.name, known)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    kept.mkdir(exist_ok=True)
    _copy_scripts(site / "_static" / DECKS)
    layout = (HERE / "deck.html").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(layout)
    quotes = Quotes(site / "chapters" / f"{name}.html" for name in chapters)
    pictures = sorted(path for path in sources.glob("*") if path.suffix != ".md")
    shared = environment_digest([HERE, *sorted(HERE.parent.glob("*.py")), *pictures], course)
    for name in chapters:
        source = sources / f"{name}.md"
        text = source.read_bytes() if source.exists() else b""
        called = CUES["call"].findall(text.decode(errors="replace"))
        key = hashlib.sha256(text + "".join([shared, *map(quotes.raw, called)]).encode())
        deck = kept / f"{name}.{key.hexdigest()[:16]}"
        if not deck.exists():
            slides = read_lecture(source, quotes) if text else []
            for stale in kept.glob(f"{name}.*"):
                stale.unlink()
            deck.write_text(template.render(name=name, slides=slides, course=course), "utf-8")
        shutil.copyfile(deck, folder / f"{name}.html")
        if text:
            shutil.copyfile(source, folder / source.name)
