"""La typographie française, et la traduction de ce que Sphinx et son thème laissent en anglais."""

import re

from docutils import nodes
from sphinx.application import Sphinx

from hyperplan_cours.book.markup import FIGURE, STATEMENTS, french_spacing

VERBATIM = (nodes.FixedTextElement, nodes.literal, nodes.math, nodes.raw)
NUMBERED = rf"({'|'.join(STATEMENTS.values())}|Exercice|{FIGURE}) (\w+\.|\d+$)"


def set_typography(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    for text in list(doctree.findall(nodes.Text)):
        ancestors, parent = [], text.parent
        while parent is not None:
            ancestors.append(parent)
            parent = parent.parent
        if any(isinstance(node, VERBATIM) for node in ancestors):
            continue
        content = french_spacing(text.replace(" -- ", " : "))  # le tiret des notices
        # Un renvoi se lit au fil de la phrase : « d'après le théorème 5.3 ».
        if any(isinstance(n, nodes.reference) for n in ancestors) and re.match(NUMBERED, content):
            content = content[0].lower() + content[1:].replace(" ", "\u00a0", 1)
        index = next(i for i, child in enumerate(text.parent.children) if child is text)
        text.parent[index] = nodes.Text(content)


def glue_punctuation(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Un navigateur peut couper la ligne entre une formule et la virgule qui la suit."""
    for formula in list(doctree.findall(nodes.math)) if app.builder.format == "html" else []:
        parent = formula.parent
        index = parent.index(formula)
        after = parent[index + 1] if index + 1 < len(parent) else None
        if isinstance(after, nodes.Text) and (mark := re.match(r"([,.)]|\u00a0\S)+", after)):
            glued = nodes.inline("", "", formula, nodes.Text(mark[0]), classes=["nobreak"])
            parent[index : index + 2] = [glued, nodes.Text(after[mark.end() :])]


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", glue_punctuation, priority=901)
    app.connect("doctree-resolved", set_typography, priority=900)
