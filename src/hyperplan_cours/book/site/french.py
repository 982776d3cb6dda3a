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
        content = french_spacing(text)
        # Un renvoi se lit au fil de la phrase : « d'après le théorème 5.3 ».
        if any(isinstance(n, nodes.reference) for n in ancestors) and re.match(NUMBERED, content):
            content = content[0].lower() + content[1:].replace(" ", "\u00a0", 1)
        index = next(i for i, child in enumerate(text.parent.children) if child is text)
        text.parent[index] = nodes.Text(content)


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", set_typography, priority=900)
