"""Le code de la bibliothèque, lisible sur le site : l'annexe E et les chapitres y renvoient.

Un chapitre écrit ``[svm/dual_qp.py](#source-svm-dual_qp)`` ; hors du site, seul le texte reste.
"""

import inspect
from collections.abc import Iterator
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

import hyperplan

LIBRARY = Path(hyperplan.__file__).parent
PAGES = {
    path: f"source/{path.relative_to(LIBRARY).with_suffix('').as_posix()}"
    for path in sorted(LIBRARY.rglob("*.py"))
}
LABELS = {page.replace("/", "-"): page for page in PAGES.values()}


def _definition(signature: nodes.Element) -> tuple[str, int] | None:
    """La page et la ligne où est défini l'objet d'une notice, s'il l'est dans la bibliothèque."""
    try:
        names = signature["fullname"].split(".")
        found = reduce(getattr, names, import_module(signature["module"]))
        found = inspect.unwrap(found)  # type: ignore[arg-type]
        return PAGES[Path(inspect.getfile(found))], inspect.getsourcelines(found)[1]
    except (AttributeError, KeyError, TypeError, OSError):  # un attribut, une propriété
        return None


class LinkSources(SphinxPostTransform):
    default_priority = 5  # avant que MyST ne déclare ces étiquettes inconnues

    def run(self, **kwargs: object) -> None:
        on_site = self.app.builder.name == "html"
        for link in list(self.document.findall(addnodes.pending_xref)):
            if page := LABELS.get(link["reftarget"]):
                link.replace_self(self._link(page, "", link[0]) if on_site else link[0])
        for signature in self.document.findall(addnodes.desc_signature) if on_site else []:
            if place := _definition(signature):
                text = nodes.inline(text="[source]", classes=["viewcode-link"])
                signature += self._link(place[0], f"#ligne-{place[1]}", text)

    def _link(self, page: str, anchor: str, text: nodes.Node) -> nodes.reference:
        url = self.app.builder.get_relative_uri(self.env.docname, page)
        return nodes.reference("", "", text, internal=True, refuri=url + anchor)


def write_listings(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    highlighter = app.builder.highlighter  # type: ignore[attr-defined]
    for path, page in PAGES.items():
        written = Path(app.outdir, f"{page}.html")
        if written.exists() and written.stat().st_mtime > path.stat().st_mtime:
            continue
        name = path.relative_to(LIBRARY.parent).as_posix()
        code = highlighter.highlight_block(path.read_text("utf-8"), "python", linespans="ligne")
        yield page, {"title": name, "code": code}, "source.html"


def setup(app: Sphinx) -> None:
    app.add_post_transform(LinkSources)
    app.connect("html-collect-pages", write_listings)
