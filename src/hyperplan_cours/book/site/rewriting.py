"""Les pages à récrire après une retouche. Sphinx ne reprend de lui-même que la page retouchée.

Les autres n'en montrent que le titre, dans le sommaire, et ce à quoi elles renvoient : le nom ou le
numéro d'une section, d'un énoncé, d'une équation.
"""

import hashlib
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from hyperplan_cours.book.edition import BIBLIOGRAPHY


def note_targets(app: Sphinx, tree: nodes.document) -> None:
    """Résume ce qu'une autre page peut savoir de celle-ci."""
    seen: list[object] = []
    for node in tree.findall(nodes.Element):
        if isinstance(node, nodes.title):
            seen.append(node.astext())
        elif isinstance(node, addnodes.pending_xref) and node.get("refdomain") == "cite":
            seen.append(node["reftarget"])
        elif node["ids"] or node.get("label") or node.get("refid"):
            seen.append([node.get(key) for key in ("ids", "names", "label", "refid", "realtype")])
    app.env.metadata[app.env.docname]["targets"] = hashlib.sha256(repr(seen).encode()).hexdigest()


def adopt_nodes(app: Sphinx, tree: nodes.document) -> None:
    """Un nœud lu à part (légende, notice) ferait enregistrer tout le livre avec sa page."""
    for node in tree.findall(include_self=False):
        node.document = tree


def _faces(env: BuildEnvironment) -> dict[str, tuple[str, str]]:
    return {name: (str(env.titles[name]), env.metadata[name]["targets"]) for name in env.all_docs}


def _links_to(page: Path, names: list[str]) -> bool:
    article = page.read_text("utf-8").partition("<article")[2].partition("</article>")[0]
    return any(f"{Path(name).name}.html" in article for name in names)


def setup(app: Sphinx) -> None:
    before: dict[str, tuple[str, str]] = {}

    def remember(app: Sphinx, env: BuildEnvironment, _: list[str]) -> None:
        before.update(_faces(env))

    def outdated(app: Sphinx, env: BuildEnvironment) -> list[str]:
        now = _faces(env)
        changed = [name for name in now if now[name] != before.get(name)]
        titled = all(name in before and before[name][0] == now[name][0] for name in changed)
        if app.builder.name != "html" or not titled:
            return list(now)
        pages = {name: Path(app.outdir, f"{name}.html") for name in now if changed}
        return [  # avec l'accueil, Sphinx a toujours une page à écrire, et recopie les énoncés
            app.config.root_doc,
            *(
                name
                for name, page in pages.items()
                if name == BIBLIOGRAPHY or not page.exists() or _links_to(page, changed)
            ),
        ]

    app.connect("doctree-read", note_targets, priority=900)
    app.connect("doctree-read", adopt_nodes, priority=999)
    app.connect("env-before-read-docs", remember)
    app.connect("env-get-updated", outdated)
