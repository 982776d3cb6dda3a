"""Le temps de lecture d'un chapitre, et les endroits où s'arrêter.

On compte ce que parcourt une première lecture, au tarif de ``SECONDS`` : ni les replis, sauf la
réponse d'un laboratoire, ni ce qui suit le titre des quiz ou des exercices.
"""

import re
from collections.abc import Iterator

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from hyperplan_cours.book.markup import PAUSE
from hyperplan_cours.book.site.boxes import fold, run_in
from hyperplan_cours.book.site.passages import is_chapter

SECONDS = {"word": 0.6, "symbol": 5, "formula": 120, "code": 10, "figure": 60, "lab": 300}
PRACTICE = ("Vérifiez votre compréhension", "Exercices")
LIVE = re.compile(r"\bviz\.(Lab|Slider)\(")


class Pause(SphinxDirective):
    """Un endroit où interrompre la lecture."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        box = nodes.container("", *self.parse_content_to_nodes(), classes=["pause"])
        box["ids"] = [f"pause-{self.env.new_serialno('pause') + 1}"]
        run_in(box, [nodes.Text(f"{PAUSE}.")])
        return [box]


def _steps(node: nodes.Node) -> Iterator[tuple[nodes.Node, float]]:
    """Ce que rencontre le lecteur, dans l'ordre, avec les secondes qu'il y passe."""
    if isinstance(node, nodes.Text):
        yield node, SECONDS["word"] * len(re.findall(r"\S*\w\S*", node))
    elif isinstance(node, (nodes.math, nodes.math_block)):
        yield node, SECONDS["symbol" if isinstance(node, nodes.math) else "formula"]
    elif isinstance(node, nodes.Element) and "cell_metadata" in node:
        shown = "\n".join(part.astext() for part in node if "cell_input" in part["classes"])
        yield node, SECONDS["code"] * sum(bool(line.strip()) for line in shown.split("\n"))
        if "alt" in node["cell_metadata"]:
            live = any(LIVE.search(code.astext()) for code in node.findall(nodes.literal_block))
            yield node, SECONDS["lab" if live else "figure"]
    elif not isinstance(node, (fold, nodes.raw)) or "answer" in node["classes"]:
        yield node, 0
        for child in node.children:
            yield from _steps(child)


def duration(seconds: float) -> str:
    """À cinq minutes près.

    >>> [duration(60 * minutes).split() for minutes in (1, 33, 59, 64)]
    [['5', 'min'], ['35', 'min'], ['1', 'h'], ['1', 'h', '05']]
    """
    hours, minutes = divmod(5 * max(1, round(seconds / 300)), 60)
    text = f"{hours} h {minutes:02}".removesuffix(" 00") if hours else f"{minutes} min"
    return text.replace(" ", "\u00a0")


def announce_time(app: Sphinx, tree: nodes.document) -> None:
    chapter = tree.next_node(nodes.section)
    if chapter is None or not is_chapter(app.env, app.env.docname):
        return
    elapsed, pauses = 0.0, list[nodes.Node]()
    for node, seconds in _steps(chapter):
        if isinstance(node, nodes.title) and node.astext() in PRACTICE:
            break
        if isinstance(node, nodes.container) and "pause" in node["classes"]:
            pauses.append(nodes.Text(" ou " if pauses else " · "))
            text = f"{'' if pauses[1:] else 'pause '}après {duration(elapsed)}"
            pauses.append(nodes.reference("", text, refid=node["ids"][0]))
        elapsed += seconds
    text = f"Lecture estimée : {duration(elapsed)}, hors exercices"
    chapter.insert(1, nodes.paragraph("", text, *pauses, classes=["reading-time"]))


def setup(app: Sphinx) -> None:
    app.add_directive("pause", Pause)
    app.connect("doctree-read", announce_time, priority=700)  # une fois le code replié
