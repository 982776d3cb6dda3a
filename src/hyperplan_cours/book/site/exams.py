"""Les examens blancs, tirés de la banque de problèmes."""

import json
import os
from pathlib import Path
from string import ascii_lowercase

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from hyperplan_cours.book.markup import page_number
from hyperplan_cours.problems.papers import mock
from hyperplan_cours.problems.rendering import FIGURE_TEXT, INSTRUCTIONS, picture, points


class MockExam(SphinxDirective):
    """``:::{mock-exam} 1`` : le sujet, puis ses solutions, repliées."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        name, box = self.arguments[0], nodes.container(classes=["mock-exam"])
        paper = mock(name, [int(n) for n in map(page_number, self.env.found_docs) if n.isdigit()])
        minutes, total = sum(k.minutes for k, _ in paper), sum(p.points for _, p in paper)
        blocks = [f"**{minutes} minutes, {points(total)}.** {INSTRUCTIONS}"]
        answers = ["```{rubric} Solutions\n```"]
        for number, (kind, problem) in enumerate(paper, 1):
            blocks += [f"```{{rubric}} Problème {number}. {kind.title}\n```", problem.statement]
            if problem.sketch:
                path = Path(self.env.doctreedir) / f"examen-{name}-{number}.png"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(picture(problem.sketch, "png"))
                address = Path(os.path.relpath(path, self.env.srcdir)).as_posix()
                blocks.append(
                    f"```{{image}} /{address}\n:alt: {json.dumps(FIGURE_TEXT)}\n:width: 300\n```"
                )
            lettered = list(zip(ascii_lowercase, problem.parts, strict=False))
            blocks += [f"**{a})** ({points(part.points)}) {part.text}" for a, part in lettered]
            answers += [f":::{{hint}} Problème {number} (chapitre {kind.chapter})"]
            answers += [*(f"**{a})** {part.solution}" for a, part in lettered), ":::"]
        self.state.nested_parse(StringList("\n\n".join(blocks + answers).split("\n")), 0, box)
        return [box]


def setup(app: Sphinx) -> None:
    app.add_directive("mock-exam", MockExam)
