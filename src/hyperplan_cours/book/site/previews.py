"""Les aperçus : un renvoi montre sa cible sur place, grâce à ``js/previews.js``.

Chaque page a un double, ``apercus/…js``, qui en tient les blocs tels qu'ils y sont mis en forme. Il
n'est chargé qu'à la demande, et c'est un script, seule chose qu'une page lise depuis file://.
"""

import json
import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from hyperplan_cours.book.blocks import block_at
from hyperplan_cours.book.site.exporting import after_pages
from hyperplan_cours.book.site.modules import use_module

FOLDER = "apercus"
TARGET = re.compile(
    r'<(?:figure|tr|div class="[^"]*\b(?:math|proof|exercise|citation)\b)[^>]* id="([^"]+)"'
)
PICTURE = re.compile(r"</?figure[^>]*>|<img [^>]*>|<figcaption.*?</figcaption>", re.DOTALL)


def mark_links(app: Sphinx, tree: nodes.document, docname: str) -> None:
    """Tout ce qui porte un numéro a un aperçu, sauf une section ; une référence en a un aussi."""
    pages = app.env.toc_fignumbers.values()
    numbered = {label for kinds in pages for labels in kinds.values() for label in labels}
    numbered |= {cited.citation_id for cited in app.env.domaindata["cite"]["citations"]}
    for link in tree.findall(nodes.reference):
        anchor = link.get("refid") or link.get("refuri", "").partition("#")[2]
        if link.get("internal") and anchor in numbered:
            link["classes"].append("preview")
            link.attributes.pop("reftitle", None)  # l'infobulle recouvrirait l'aperçu


def _excerpt(block: str) -> str:
    """D'une figure, seules l'image et la légende : ni son code, ni ce qui se manie."""
    return "".join(PICTURE.findall(block)) if block.startswith("<figure") else block


def write_previews(app: Sphinx, root: Path) -> None:
    for docname in app.env.all_docs:
        address = app.builder.get_target_uri(docname)
        page = Path(app.outdir, address).read_text("utf-8")
        blocks = {at[1]: _excerpt(block_at(page, at.start())) for at in TARGET.finditer(page)}
        if blocks:
            path = Path(app.outdir, FOLDER, f"{address}.js")
            path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(blocks, ensure_ascii=False)
            path.write_text(f"previews[{json.dumps(address)}] = {text};\n", "utf-8")


def equip_page(app: Sphinx, *_: Any) -> None:
    use_module(app, "previews.js")


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", mark_links, priority=800)
    app.connect("html-page-context", equip_page)
    after_pages(app, write_previews)
    app.add_css_file("apercus.css", priority=910)
