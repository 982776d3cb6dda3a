"""Le code dans la page : seule la méthode reste dans le fil, et un interrupteur l'ôte aussi."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator
from sphinx_exercise.nodes import solution_node

from hyperplan_cours.book.markup import shown_code
from hyperplan_cours.book.site.modules import use_module

SWITCH = (
    '<button type="button" class="code-switch" role="switch" aria-checked="true"'
    ' title="Lire le livre avec ou sans son code">Code</button>'
)
# Un module viendrait après le premier affichage. La clé est aussi dans js/switch.js.
RECALL = """document.documentElement.dataset.code = "on";
try { document.documentElement.dataset.code = localStorage["marges-et-garanties:code"] ?? "on"; }
catch {}"""


class whole_code(nodes.General, nodes.Element):
    """Tout le code d'une cellule, derrière un bouton. Le PDF s'en passe."""


class WithCode(SphinxDirective):
    """De la prose qui parle du code, et qui disparaît avec lui."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        return [nodes.container("", *self.parse_content_to_nodes(), classes=["with-code"])]


def _place(cell: nodes.Element) -> nodes.Element:
    return cell.parent.parent if isinstance(cell.parent, nodes.figure) else cell.parent


def fold_code(app: Sphinx, tree: nodes.document) -> None:
    """Met derrière un bouton ce que la page ne montre pas d'une cellule.

    Une cellule dont il ne reste rien confie son code à la suivante, pour ne pas prendre de place.
    """
    solved = {cell for box in tree.findall(solution_node) for cell in box.findall(nodes.container)}
    sources = (n for n in tree.findall(nodes.container) if "cell_input" in n["classes"])
    cells = [source.parent for source in sources]
    pending: list[nodes.Node] = []
    for cell, following in zip(cells, [*cells[1:], None], strict=False):
        source, tags = cell[0], cell["cell_metadata"].get("tags", [])
        code = source.astext()
        shown = shown_code(code, [*tags, "show-input"] if cell in solved else tags)
        if shown == code and not pending:
            continue
        pending.append(source.deepcopy())
        if "input" in cell.get("hide_mode", ""):  # MyST-NB ne repliera plus que les sorties
            cell["hide_mode"] = "output" * ("hide-output" in tags)
        if shown:
            source[0].rawsource, source[0][:] = shown, [nodes.Text(shown)]
        else:
            cell.remove(source)
        bare = not cell.children and not isinstance(cell.parent, nodes.figure)
        if bare and following is not None and _place(following) is cell.parent:
            cell.parent.remove(cell)
        else:
            cell.insert(0, whole_code("", *pending, name="code complet" if shown else "code"))
            pending = []


def add_switch(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    context.setdefault("tools", []).append(SWITCH)
    use_module(app, "switch.js")


def _open(writer: HTML5Translator, node: whole_code) -> None:
    writer.body.append(f'<details class="code"><summary>{node["name"]}</summary>\n')


def _skip(writer: object, node: whole_code) -> None:
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    html = _open, lambda writer, _: writer.body.append("</details>\n")
    app.add_node(whole_code, html=html, latex=(_skip, None))
    app.add_directive("with-code", WithCode)
    app.connect("doctree-read", fold_code, priority=600)  # une fois les détours refermés
    app.connect("html-page-context", add_switch)
    app.add_js_file(None, body=RECALL, priority=50)
    app.add_css_file("lecture.css", priority=901)
