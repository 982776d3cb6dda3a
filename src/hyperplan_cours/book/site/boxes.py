"""Les encadrés propres au livre : démonstrations, solutions repliées, questions à choix."""

import re
from string import ascii_lowercase

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator
from sphinx_exercise.nodes import solution_node

from hyperplan_cours.book.markup import CHOICE, DETOUR, HINT, LATER, REPLY, VERDICTS


class fold(nodes.General, nodes.Element):
    """Un bloc replié : son premier enfant, un ``summary``, reste visible."""


class summary(nodes.General, nodes.TextElement):
    """Le titre d'un bloc replié."""


def run_in(box: nodes.Element, title: list[nodes.Node]) -> None:
    """Ouvre le premier paragraphe d'un bloc par ce titre, en gras."""
    if not box.children or not isinstance(box[0], nodes.paragraph):
        box.insert(0, nodes.paragraph())
    box[0][:0] = [nodes.strong("", "", *title), nodes.Text(" ")]


class Proof(SphinxDirective):
    """Remplace la démonstration de sphinx-proof, dont le titre est figé en anglais."""

    has_content, optional_arguments, final_argument_whitespace = True, 1, True
    option_spec = {"class": directives.class_option}

    def run(self) -> list[nodes.Node]:
        box = nodes.container(classes=["demonstration"])
        self.state.nested_parse(self.content, self.content_offset, box)
        name = " ".join(["Démonstration", *self.arguments])
        if "fold" in self.options.get("class", []):
            title, _ = self.state.inline_text(f"{name} ({LATER})", 0)
            return [fold("", summary("", "", *title), box, classes=["later"])]
        title, _ = self.state.inline_text(f"{name}.", 0)
        run_in(box, title)
        return [box]


class Hint(SphinxDirective):
    """Un indice replié, entre un exercice et sa solution."""

    has_content, optional_arguments, final_argument_whitespace = True, 1, True

    def run(self) -> list[nodes.Node]:
        box = fold(
            "", summary(text=self.arguments[0] if self.arguments else HINT), classes=["clue"]
        )
        self.state.nested_parse(self.content, self.content_offset, box)
        return [box]


class Answer(SphinxDirective):
    """Ce qui répond à la question d'un laboratoire ou d'un curseur."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        return [fold("", summary(text=REPLY), *self.parse_content_to_nodes(), classes=["answer"])]


class DetourGate(SphinxDirective):
    """``detour-start`` et ``detour-end`` encadrent des cellules qu'une première lecture saute."""

    optional_arguments, final_argument_whitespace = 1, True

    def run(self) -> list[nodes.Node]:
        title, _ = self.state.inline_text(" : ".join([DETOUR, *self.arguments]), 0)
        gate = fold("", summary("", "", *title), classes=["later"], gate=self.name)
        self.set_source_info(gate)
        return [gate]


def close_detours(app: Sphinx, tree: nodes.document) -> None:
    """Fait entrer dans chaque détour ce qui sépare ses deux balises."""
    for gate in [node for node in tree.findall(fold) if node.get("gate") == "detour-start"]:
        siblings = gate.parent.children
        after = siblings[gate.parent.index(gate) + 1 :]
        ends = [i for i, node in enumerate(after) if isinstance(node, fold) and node.get("gate")]
        if ends and after[ends[0]]["gate"] == "detour-end":
            for node in after[: ends[0] + 1]:
                gate.parent.remove(node)
            gate += after[: ends[0]]
            del gate["gate"]
    for gate in [node for node in tree.findall(fold) if node.get("gate")]:
        text = "« detour-start » et « detour-end » vont par paires, dans une même section."
        logging.getLogger(__name__).warning(text, location=gate)


class Quiz(SphinxDirective):
    """Une question, puis une liste de choix ``[ ]`` ou ``[x]``, chacun suivi de son explication."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        box = nodes.container(classes=["quiz"])
        self.state.nested_parse(self.content, self.content_offset, box)
        items = box.pop().children if len(box) > 1 else []
        marks = [re.match(CHOICE, item.astext()) for item in items]
        rights = [mark[1] == "x" for mark in marks if mark]
        if len(rights) < max(2, len(items)) or sum(rights) != 1 or min(map(len, items)) < 2:
            raise self.error(
                "Un quiz contient une question, puis des choix « - [ ] … » dont un seul est "
                "« - [x] … », chacun suivi d'un paragraphe d'explication."
            )
        for rank, ((label, *explanation), right) in enumerate(zip(items, rights, strict=True)):
            label[0] = nodes.Text(re.sub(CHOICE, "", label[0].astext()))
            explanation[0][:0] = [nodes.strong(text=VERDICTS[right]), nodes.Text(" ")]
            kind = "right" if right else "wrong"
            title = summary("", f"{ascii_lowercase[rank]}) ", *label.children)
            box += fold("", title, *explanation, classes=[kind])
        return [box]


class FoldSolutions(SphinxPostTransform):
    """Replie chaque solution dans un ``<details>``, qui s'ouvre au clavier et sans script."""

    default_priority = 30

    def run(self, **kwargs: object) -> None:
        for node in list(self.document.findall(solution_node)):
            body = node[-1].children
            node.replace_self(fold("", summary(text="Solution"), *body))
        for node in self.document.findall(nodes.section):  # le même id sur tous les encadrés
            node["ids"] = [i for i in node["ids"] if i not in ("proof-content", "exercise-content")]


def _open_fold(writer: HTML5Translator, node: fold) -> None:
    writer.body.append(writer.starttag(node, "details", CLASS="fold"))


def setup(app: Sphinx) -> None:
    app.add_node(fold, html=(_open_fold, lambda writer, _: writer.body.append("</details>\n")))
    app.add_node(
        summary,
        html=(
            lambda writer, _: writer.body.append("<summary>"),
            lambda writer, _: writer.body.append("</summary>\n"),
        ),
    )
    app.add_directive_to_domain("prf", "proof", Proof, override=True)
    app.add_directive("quiz", Quiz)
    app.add_directive("hint", Hint, override=True)
    app.add_directive("answer", Answer)
    app.add_directive("detour-start", DetourGate)
    app.add_directive("detour-end", DetourGate)
    app.connect("doctree-read", close_detours)
    app.add_post_transform(FoldSolutions)
