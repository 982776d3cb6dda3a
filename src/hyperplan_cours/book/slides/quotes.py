"""Ce qu'un diaporama appelle par son étiquette : figure, laboratoire, énoncé ou équation.

Tout vient des pages déjà mises en forme, et ne peut donc pas différer du livre, numéros compris.
"""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from bs4 import BeautifulSoup

from hyperplan_cours.book.blocks import block_at
from hyperplan_cours.book.markup import LAB_SCRIPT, WAITING_LAB_SCRIPT

# Analyser des pages entières prendrait plusieurs secondes : on n'analyse que les blocs appelés.
LABELLED = re.compile(
    r'<(?:div|figure) class="[^"]*\b(?:numbered|math|proof)\b[^"]*" id="(?:equation-)?([^"]+)"'
)
NOT_RUN = "<p>Cette figure n’est pas calculée : reconstruisez le livre sans --chapitre.</p>"


class Quotes:
    """Les blocs étiquetés de quelques pages du site."""

    def __init__(self, pages: Iterable[Path]) -> None:
        texts = (path.read_text("utf-8") for path in pages)
        self._places = {m[1]: (text, m.start()) for text in texts for m in LABELLED.finditer(text)}

    def raw(self, label: str) -> str:
        """Le bloc tel qu'il est dans sa page ; rien, si l'étiquette est inconnue."""
        return block_at(*self._places[label]) if label in self._places else ""

    def html(self, label: str) -> str:
        """Renvoie le bloc, sans code ni liens ; une étiquette inconnue lève ``ValueError``."""
        if label not in self._places:
            guess = get_close_matches(label, self._places, 1)
            raise ValueError(
                f"l'étiquette « {label} » n'est dans aucun chapitre de cette édition."
                + (f" Vouliez-vous dire « {guess[0]} » ?" if guess else "")
            )
        block = BeautifulSoup(self.raw(label), "html.parser").select("div, figure")[0]
        if block.name == "figure":
            if lab := block.select_one(".lab"):  # son style et son script sont à côté de lui
                bench = "".join(map(str, lab.parent or ""))
                return f'<div class="bench">{bench.replace(WAITING_LAB_SCRIPT, LAB_SCRIPT)}</div>'
            picture = block.select_one(".slider") or block.select_one(".cell_output img")
            return f"<figure>{picture}</figure>" if picture else NOT_RUN
        for link in block.select("a.headerlink"):
            link.decompose()
        for link in block.select("a"):
            link.unwrap()
        for section in block.select("section"):  # reveal.js y verrait une diapositive
            section.unwrap()
        for node in [block, *block.select("[id]")]:  # le même bloc peut paraître deux fois
            del node["id"]
        return str(block)
