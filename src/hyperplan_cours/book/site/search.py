"""La recherche : ce module écrit les passages du livre, et ``js/ranking.js`` les classe.

Celle de Sphinx ne connaît que des pages, et charge ses extraits par fetch, interdit en file://.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from hyperplan_cours.book.site.passages import passages, plain, table_rows

Record = dict[str, Any]


def _records(app: Sphinx, tree: nodes.document, docname: str) -> Iterator[Record]:
    url, page = app.builder.get_target_uri(docname), ""
    for passage in passages(app.env, docname, tree):
        title = plain(*passage.title)
        if passage.kind not in ("Chapitre", "Annexe", "Page", "Section", "Notice"):
            title = "".join(re.findall(r"\((.*)\)", title))  # « Exercice 5.1 (titre) »
        title = title.removeprefix(f"{passage.number}. ")  # une annexe porte sa lettre en titre
        page = page or f"{passage.number}. {title}".removeprefix(". ")
        yield {
            "url": f"{url}#{passage.anchor}",
            "page": page,
            "kind": passage.kind,
            "numbers": [passage.number],
            "title": title,
            "defines": [name for names in passage.definitions() for name in names],
            "text": passage.text(),
        }
    blank = {"page": page, "numbers": [], "defines": []}
    for anchor, number in app.env.toc_fignumbers.get(docname, {}).get("displaymath", {}).items():
        place = {"url": f"{url}#{anchor}", "numbers": [".".join(map(str, number))]}
        yield blank | place | {"kind": "Équation", "title": "", "text": ""}
    for row in table_rows(tree, "Diapositives"):  # mène droit à la section qui les traite
        ends = [int(number) for number in re.findall(r"\d+", row[0].astext())]
        link = next(row[-1].findall(nodes.reference), {"refuri": Path(url).name})
        yield blank | {
            "url": f"{Path(url).parent.as_posix()}/{link['refuri']}",
            "kind": "Diapositive",
            "numbers": [str(number) for number in range(ends[0], ends[-1] + 1)],
            "title": plain(row[1]),
            "text": f"Dans le livre : {plain(row[-1])}.",
        }
    for row in table_rows(tree, "Français"):
        section = next(node for node in _ancestors(row) if isinstance(node, nodes.section))
        yield (
            blank
            | {
                "url": f"{url}#{section['ids'][0]}",
                "kind": "Lexique",
                "title": f"{plain(row[0])} ({plain(row[1])})",
                "defines": [plain(row[1])],  # un terme anglais n'est parfois défini qu'ici
                "text": " ".join(map(plain, row[2:-1])),
            }
        )


def _ancestors(node: nodes.Element) -> Iterator[nodes.Element]:
    while node := node.parent:
        yield node


def _store(app: Sphinx, docname: str) -> Path:
    """Sphinx ne récrit pas une page inchangée : ses passages attendent à côté de son cache."""
    return Path(app.doctreedir) / f"{docname}.passages.json"


def disable_default_search(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]


def remember_page(app: Sphinx, tree: nodes.document, docname: str) -> None:
    if app.builder.name == "html":
        searchable = not app.env.metadata[docname].get("generated")
        records = list(_records(app, tree, docname)) if searchable else []
        _store(app, docname).write_text(json.dumps(records), "utf-8")


def write_search_page(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    order = app.env.collect_relations()
    records = [r for name in order for r in json.loads(_store(app, name).read_text("utf-8"))]
    script = f"window.PASSAGES = {json.dumps(records, ensure_ascii=False)};\n"
    (Path(app.outdir) / "passages.js").write_text(script, "utf-8")
    yield "search", {"title": "Recherche"}, "recherche.html"


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", disable_default_search)
    app.connect("doctree-resolved", remember_page, priority=950)
    app.connect("html-collect-pages", write_search_page)
