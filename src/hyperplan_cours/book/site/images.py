"""Allège les images d'une page : en WebP, hors du HTML, et chargées à l'approche du lecteur."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from PIL import Image
from sphinx.application import Sphinx

from hyperplan.viz.live import SHARPNESS
from hyperplan_cours.book.site.exporting import after_pages

EMBEDDED = re.compile(r"data:image/webp;base64,([\w+/=]+)")  # curseurs et laboratoires
FIGURE = re.compile(r'(?<=_images/)[0-9a-f]{64}\.png(?=")')  # ainsi myst-nb nomme une sortie
TAG = re.compile(r'<img ([^>]*?)src="[./]*_images/([^"]+\.webp)"([^>]*?)/?>')


def lighten_images(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: Any) -> None:
    if "body" not in context:
        return
    folder = Path(app.outdir, "_images")
    folder.mkdir(exist_ok=True)
    to_copy: dict[str, str] = app.builder.images
    sources = {name: source for source, name in to_copy.items()}

    def extract(found: re.Match[str]) -> str:
        content = base64.b64decode(found[1])
        name = f"{hashlib.sha256(content).hexdigest()[:16]}.webp"
        (folder / name).write_bytes(content)
        return context["pathto"](f"_images/{name}", 1)

    def convert(found: re.Match[str]) -> str:
        source, target = sources[found[0]], folder / f"{found[0][:16]}.webp"
        if not target.exists():
            with Image.open(Path(app.srcdir, source)) as image:
                scale = SHARPNESS / 2  # un carnet dessine deux pixels par pixel affiché
                size = round(scale * image.width), round(scale * image.height)
                smaller = image.convert("RGB").resize(size)
                smaller.save(target, quality=72, method=2)
        to_copy.pop(source, None)
        return target.name

    def reserve_room(found: re.Match[str]) -> str:
        """Une image qui annonce ses proportions ne pousse pas le texte en arrivant."""
        with Image.open(folder / found[2]) as image:
            shown = re.search(r'width(?:="|: )(\d+)', found[3])
            width = int(shown[1]) if shown else image.width
            size = f'width="{width}" height="{round(width * image.height / image.width)}"'
        tag = re.sub(r' (?:width|height)="\d+"', "", found[0])
        return tag.replace("<img ", f'<img loading="lazy" {size} ', 1)

    body = FIGURE.sub(convert, EMBEDDED.sub(extract, context["body"]))
    context["body"] = TAG.sub(reserve_room, body)


def remove_stale_images(app: Sphinx, root: Path) -> None:
    pages = (Path(app.outdir, f"{name}.html").read_text("utf-8") for name in app.env.all_docs)
    used = {unquote(name) for page in pages for name in re.findall(r'_images/([^"]+)', page)}
    for path in Path(app.outdir).glob("_images/*"):
        if path.name not in used:
            path.unlink()


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", lighten_images, priority=950)
    after_pages(app, remove_stale_images)
