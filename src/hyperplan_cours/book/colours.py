r"""Les couleurs de ``\textcolor``, dans le PDF et les carnets (pour le site : ``palette.css``)."""

import re

PRINTED = {"blue": "0068A5", "orange": "B04A00", "green": "007554", "purple": "96417D"}
# Un carnet ne sait pas si son fond est blanc ou noir : ces nuances se lisent sur les deux.
COLOURS = {"blue": "#1F7FC1", "orange": "#C26100", "green": "#008F68", "purple": "#B8598F"}
COLOURED = re.compile(rf"\\textcolor\s*\{{({'|'.join(COLOURS)})\}}\s*(?=\{{)")
DEFINITIONS = "".join(rf"\definecolor{{{name}}}{{HTML}}{{{rgb}}}" for name, rgb in PRINTED.items())


def notebook_colours(text: str) -> str:
    r"""Écrit les couleurs sous la forme que lisent à la fois MathJax 2, MathJax 3 et KaTeX.

    >>> print(notebook_colours(r"$\textcolor{blue}{\frac{a}{b}} + c$"))
    ${\color{#1F7FC1}{\frac{a}{b}}} + c$
    """
    for found in reversed(list(COLOURED.finditer(text))):
        depth, rest = 0, text[found.end() :]
        for mark in re.finditer(r"\\.|[{}]", rest):
            depth += (mark[0] == "{") - (mark[0] == "}")
            if not depth:
                term = rf"{{\color{{{COLOURS[found[1]]}}}{rest[: mark.end()]}}}"
                text = text[: found.start()] + term + rest[mark.end() :]
                break
    return text
