"""Les figures, curseurs et laboratoires : texte de remplacement, légende, étiquette.

Sphinx numérote celles qui ont une légende, et résout ``{numref}``.
"""

import os
from html import escape
from pathlib import Path

import matplotlib
from docutils import nodes
from docutils.utils import new_document
from myst_parser.mdit_to_docutils.sphinx_ import SphinxRenderer
from myst_parser.parsers.mdit import create_md_parser
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.transforms import SphinxTransform
from sphinx.transforms.references import SphinxDomains
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from hyperplan import viz
from hyperplan.viz.lab import ASSETS, equip
from hyperplan_cours.book.markup import FIGURE

PRINTED_LAB = "Image fixe d'un laboratoire, à manier sur le site ou dans le carnet."


def _describe_html(html: str, alt: str) -> str:
    """Donne son texte de remplacement à l'image d'un curseur, ou au cadre d'un laboratoire."""
    html = html.replace(' alt="">', f' alt="{escape(alt)}">', 1)
    return html.replace('aria-label="Laboratoire"', f'aria-label="Laboratoire. {escape(alt)}"', 1)


def _still_note(text: str) -> nodes.paragraph:
    return nodes.paragraph("", "", nodes.emphasis(text=text), classes=["still-note"])


def _without_scripts(image: nodes.image) -> list[nodes.Node]:
    """Une page sans scripts montre, comme le PDF, l'image fixe d'un laboratoire."""
    start, end = (nodes.raw("", tag, format="html") for tag in ("<noscript>", "</noscript>"))
    return [start, image, end]


def _figure(tree: nodes.document, body: list[nodes.Node], label: str, caption: str) -> nodes.figure:
    figure = nodes.figure("", *body, classes=["numbered"], ids=[label] if label else [])
    if caption and not label:
        message = "cette légende n'a pas d'étiquette (clé « label »)"
        logging.getLogger(__name__).warning(message, location=body[0])
    elif caption:
        parser = create_md_parser(tree.settings.env.myst_config, SphinxRenderer)
        parser.options["document"] = text = new_document(tree["source"], tree.settings)
        parser.renderInline(caption)
        figure += nodes.caption(caption, "", *text.children)
        figure["names"] = [label.lower()]
        tree.note_explicit_target(figure)
    return figure


class FrameFigures(SphinxTransform):
    """Réunit une cellule et sa légende dans un ``<figure>``, qui porte son étiquette."""

    default_priority = SphinxDomains.default_priority - 1  # qui relève les étiquettes

    def apply(self, **kwargs: object) -> None:
        for cell in list(self.document.findall(nodes.container)):
            metadata = cell.get("cell_metadata", {})
            label, caption = metadata.get("label", ""), metadata.get("caption", "")
            if label or caption:
                parent, rank = cell.parent, cell.parent.index(cell)
                parent[rank] = figure = _figure(self.document, [cell], label, caption)
                figure["classes"] += ["keep-light"] * ("tag_keep-light" in cell["classes"])


class LabDirective(SphinxDirective):
    """Un laboratoire hors d'un carnet : ``:::{lab} nom réglage``, puis le texte de remplacement."""

    has_content, required_arguments = True, 2
    option_spec = {"label": str, "caption": str}

    def _body(self) -> list[nodes.Node]:
        lab, alt = viz.Lab(*self.arguments), " ".join(self.content)
        path = Path(self.env.doctreedir) / f"{lab.name}-{lab.preset}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        with matplotlib.rc_context():
            viz.use_style()
            lab.picture.save(path)
        image = nodes.image(uri=f"/{os.path.relpath(path, self.env.srcdir)}", alt=alt)
        if self.env.app.builder.format == "html":
            live = nodes.raw("", _describe_html(lab.html(), alt), format="html")
            return [live, *_without_scripts(image)]
        return [image, _still_note(PRINTED_LAB)]

    def run(self) -> list[nodes.Node]:
        label, caption = self.options.get("label", ""), self.options.get("caption", "")
        return [_figure(self.state.document, self._body(), label, caption)]


def describe_figures(app: Sphinx, doctree: nodes.document) -> None:
    for cell in doctree.findall(nodes.container):
        images = list(cell.findall(nodes.image)) if "cell_metadata" in cell else []
        if not images:
            continue
        alt = cell["cell_metadata"].get("alt", "")
        if not alt:
            message = "cette figure n'a pas de texte de remplacement (clé « alt » de la cellule)"
            logging.getLogger(__name__).warning(message, location=cell)
        for image in images:
            image["alt"] = alt
            image.attributes.pop("height", None)  # la hauteur suit la largeur, sur petit écran
            image["classes"].append("no-scaled-link")
        for raw in cell.findall(nodes.raw):
            raw[:] = [nodes.Text(_describe_html(raw.astext(), alt))]


def equip_labs(app: Sphinx, doctree: nodes.document) -> None:
    for raw in doctree.findall(nodes.raw):
        if 'class="lab"' in raw.astext():
            raw[:] = [nodes.Text(equip(raw.astext()))]
            for path in ASSETS:
                app.env.note_dependency(str(path))


def note_printed_stills(app: Sphinx, doctree: nodes.document) -> None:
    """Le PDF ne montre qu'une image d'un curseur ou d'un laboratoire : disons laquelle."""
    for bundle in doctree.findall(nodes.container):
        if bundle.get("nb_element") == "mime_bundle":
            forms = {form["mime_type"]: form for form in bundle.children}
            text = forms["text/plain"].astext() if "text/plain" in forms else ""
            notes = {"Curseur": f"Position du c{text[1:]}", "Laboratoire": PRINTED_LAB}
            if (note := notes.get(text.partition(" ")[0])) and "image/png" in forms:
                if note == PRINTED_LAB:
                    forms["text/html"] += _without_scripts(forms["image/png"][0].deepcopy())
                forms["image/png"] += _still_note(note)


def name_figures(app: Sphinx, config: Config) -> None:
    config.numfig_format["figure"] = f"{FIGURE} %s"


def setup(app: Sphinx) -> None:
    app.add_directive("lab", LabDirective)
    app.add_transform(FrameFigures)
    app.connect("config-inited", name_figures, priority=900)
    app.connect("doctree-read", describe_figures)
    app.connect("doctree-read", equip_labs)
    app.connect("doctree-read", note_printed_stills)
