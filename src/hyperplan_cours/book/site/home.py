"""Les directives de la page d'accueil, qui n'est pas un carnet : ``map`` et ``errata``."""

from html import escape
from pathlib import Path

from docutils import nodes
from docutils.statemachine import StringList
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from hyperplan_cours.book.edition import ERRATA, read_errata
from hyperplan_cours.book.markup import french_spacing, page_number
from hyperplan_cours.book.site.passages import is_chapter


class MapDirective(SphinxDirective):
    """Une liste de parcours. Sur le site, la carte des chapitres s'y ajoute, et les montre."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        box = nodes.container(classes=["map"])
        self.state.nested_parse(self.content, self.content_offset, box)
        return [box]


class ErrataDirective(SphinxDirective):
    """Le contenu de ``errata.md``, s'il y en a un."""

    def run(self) -> list[nodes.Node]:
        self.env.note_dependency(ERRATA)
        if not (text := read_errata(Path(self.env.srcdir))):
            return []
        box = nodes.admonition("", nodes.title(text="Corrections"), classes=["errata"])
        self.state.nested_parse(StringList(text.split("\n")), 0, box)
        return [box]


def draw_map(app: Sphinx, tree: nodes.document, docname: str) -> None:
    def stop(page: str) -> str:
        number, title = page_number(page), app.env.titles[page].astext()
        url, title = app.builder.get_relative_uri(docname, page), title.removeprefix(f"{number}. ")
        return f'<li><a href="{url}"><b>{number}</b> {escape(french_spacing(title))}</a></li>'

    for box in tree.findall(nodes.container) if app.builder.name == "html" else []:
        if "map" in box["classes"]:
            parts = ""
            for part in app.env.get_doctree(app.config.root_doc).findall(addnodes.toctree):
                stops = [stop(page) for page in part["includefiles"] if is_chapter(app.env, page)]
                if stops:
                    caption = escape(part["caption"] or "")
                    parts += f"<div><p>{caption}</p><ol>{''.join(stops)}</ol></div>"
            html = f'<nav aria-label="Carte des chapitres">{parts}</nav>'
            box += nodes.raw("", html, format="html")


def setup(app: Sphinx) -> None:
    app.add_directive("errata", ErrataDirective)
    app.add_directive("map", MapDirective)
    app.connect("doctree-resolved", draw_map)
