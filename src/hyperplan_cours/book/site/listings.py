"""Le code de la bibliothèque, lisible sur le site : l'annexe E et les chapitres y renvoient.

Un chapitre écrit ``[svm/dual_qp.py](#source-svm-dual_qp)`` ; hors du site, seul le texte reste.
Dans l'autre sens, une page de code fait un lien de chaque nom qu'elle importe, et de ce que citent
ses commentaires : « chapitre 15 », un fichier comme ``pairs.py``, une équation comme ``eq-dual``.
"""

import ast
import inspect
import re
from collections.abc import Iterator
from functools import cache, reduce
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
MENTION = re.compile(
    r'<span class="n[nco]?">(?P<name>[\w.]+)</span>'
    r"|``(?P<file>[\w/]+\.py)``|``(?P<equation>eq-[\w-]+)``"
    r"|(?P<chapters>(?<=[Cc]hapitre )\d+|(?<=[Cc]hapitres )\d+(?:(?:, | et )\d+)*)"
)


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


def cited_file(name: str, origin: Path) -> Path | None:
    """Le fichier que désigne ``name`` dans ``origin`` : on le cherche de proche en proche."""
    return next((path for folder in origin.parents if (path := folder / name) in PAGES), None)


def _module_file(name: str) -> Path | None:
    stem = LIBRARY.parent.joinpath(*name.split("."))
    return next((p for p in (stem.with_suffix(".py"), stem / "__init__.py") if p in PAGES), None)


@cache
def _places(path: Path) -> dict[str, tuple[str, str]]:
    """La page et l'ancre de chaque nom que ce fichier définit ou importe de la bibliothèque."""
    places = {}
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            places[node.name] = PAGES[path], f"#ligne-{node.lineno}"
        elif isinstance(node, ast.ImportFrom) and (module := _module_file(node.module or "")):
            places[str(node.module)] = PAGES[module], ""
            for name in (alias.name for alias in node.names):
                if child := _module_file(f"{node.module}.{name}"):
                    places[name] = PAGES[child], ""
                elif place := _places(module).get(name):
                    places[name] = place
    return places


def _with_links(app: Sphinx, path: Path, code: str) -> str:
    equations = app.env.domaindata["math"]["objects"]
    numbered = (re.search(r"/(\d+)-[^/]*$", doc) for doc in app.env.found_docs)
    chapters = {int(found[1]): found.string for found in numbered if found}

    def link(text: str, page: str | None, anchor: str = "") -> str:
        if page in (None, PAGES[path]):
            return text
        return f'<a href="{app.builder.get_relative_uri(PAGES[path], page)}{anchor}">{text}</a>'

    def replace(found: re.Match[str]) -> str:
        if found["chapters"]:
            return re.sub(r"\d+", lambda n: link(n[0], chapters.get(int(n[0]))), found[0])
        if label := found["equation"]:
            return link(found[0], equations.get(label, [None])[0], f"#equation-{label}")
        if found["file"]:
            return link(found[0], PAGES.get(cited_file(found["file"], path) or path))
        if code.endswith('"o">.</span>', 0, found.start()):  # un attribut, et non le nom importé
            return found[0]
        return link(found[0], *_places(path).get(found["name"], (None, "")))

    return MENTION.sub(replace, code)


def write_listings(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    highlighter = app.builder.highlighter  # type: ignore[attr-defined]
    newest = max(path.stat().st_mtime for path in PAGES)  # une page vise les lignes des autres
    for path, page in PAGES.items():
        written = Path(app.outdir, f"{page}.html")
        if written.exists() and written.stat().st_mtime > newest:
            continue
        name = path.relative_to(LIBRARY.parent).as_posix()
        code = highlighter.highlight_block(path.read_text("utf-8"), "python", linespans="ligne")
        yield page, {"title": name, "code": _with_links(app, path, code)}, "source.html"


def setup(app: Sphinx) -> None:
    app.add_post_transform(LinkSources)
    app.connect("html-collect-pages", write_listings)
