"""Les textes d'une figure : son ``alt``, tiré de sa cellule, et la légende d'un curseur imprimé."""

from html import escape

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from hyperplan.viz.lab import ASSETS, equip

PRINTED_LAB = "Image fixe d'un laboratoire, à manier sur le site ou dans le carnet."


def describe_html(html: str, alt: str) -> str:
    """Donne son texte de remplacement à l'image d'un curseur, ou au cadre d'un laboratoire."""
    html = html.replace(' alt="">', f' alt="{escape(alt)}">', 1)
    return html.replace('aria-label="Laboratoire"', f'aria-label="Laboratoire. {escape(alt)}"', 1)


def describe_figures(app: Sphinx, doctree: nodes.document) -> None:
    for cell in doctree.findall(nodes.container):
        if label := cell.get("cell_metadata", {}).get("label"):  # un diaporama l'appelle ainsi
            cell["ids"].append(label)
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
            raw[:] = [nodes.Text(describe_html(raw.astext(), alt))]


def equip_labs(app: Sphinx, doctree: nodes.document) -> None:
    for raw in doctree.findall(nodes.raw):
        if 'class="lab"' in raw.astext():
            raw[:] = [nodes.Text(equip(raw.astext()))]
            for path in ASSETS:
                app.env.note_dependency(str(path))


def caption_printed_sliders(app: Sphinx, doctree: nodes.document) -> None:
    """Le PDF ne montre qu'une image d'un curseur ou d'un laboratoire : disons laquelle."""
    for bundle in doctree.findall(nodes.container):
        if bundle.get("nb_element") == "mime_bundle":
            forms = {form["mime_type"]: form for form in bundle.children}
            text = forms["text/plain"].astext() if "text/plain" in forms else ""
            captions = {"Curseur": f"Position du c{text[1:]}", "Laboratoire": PRINTED_LAB}
            if (caption := captions.get(text.partition(" ")[0])) and "image/png" in forms:
                forms["image/png"] += nodes.paragraph("", "", nodes.emphasis(text=caption))


def setup(app: Sphinx) -> None:
    app.add_role("numref", lambda *_: ([nodes.Text("figure")], []), override=True)
    app.connect("doctree-read", describe_figures)
    app.connect("doctree-read", equip_labs)
    app.connect("doctree-read", caption_printed_sliders)
