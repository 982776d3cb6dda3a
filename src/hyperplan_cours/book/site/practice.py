"""Les pages tirées de la banque de problèmes : « Réviser » et les examens blancs."""

import base64
import json
import os
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from hyperplan_cours.book.markup import french_spacing, page_number
from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.site.exporting import after_pages
from hyperplan_cours.problems.bank import BANK
from hyperplan_cours.problems.model import PencilProblem, ProblemKind
from hyperplan_cours.problems.papers import ON_SITE, mock, public
from hyperplan_cours.problems.rendering import FIGURE_TEXT, INSTRUCTIONS, html, picture, points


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


def _prose(text: str) -> str:
    """Les espaces de la typographie française, hors des formules où l'apostrophe est un prime."""
    pieces = text.replace("$$", "\0").replace("$", "\1$\1").replace("\0", "\1$$\1").split("\1")
    return html("".join(french_spacing(p) if i % 4 == 0 else p for i, p in enumerate(pieces)))


def _variant(problem: PencilProblem) -> dict[str, Any]:
    text = _prose(problem.statement)
    if problem.sketch:
        svg = base64.b64encode(picture(problem.sketch, "svg")).decode()
        text += f'<img src="data:image/svg+xml;base64,{svg}" alt="{FIGURE_TEXT}">'
    parts = [
        {
            "text": _prose(part.text),
            "solution": _prose(part.solution),
            "answer": None if part.answer is None else float(part.answer),
            "tolerance": 0 if part.answer is None else part.tolerance,
        }
        for part in problem.parts
    ]
    return {"text": text, "parts": parts, "choices": []}


def _card(kind: ProblemKind) -> dict[str, Any]:
    variants = [_variant(problem) for problem in public(kind)[:ON_SITE]]
    return {"title": f"{kind.title} ({kind.minutes} min)", "variants": variants}


def _problem_cards(app: Sphinx, chapter: int) -> list[dict[str, Any]]:
    """Leurs figures sont longues à dessiner : elles durent autant que le cache de Sphinx."""
    store = Path(app.doctreedir, f"problemes-{chapter}.json")
    if not store.exists():
        kinds = [kind for kind in BANK if kind.chapter == chapter and not kind.long]
        store.write_text(json.dumps([_card(kind) for kind in kinds]))
    return list(json.loads(store.read_text()))


def write_bank(app: Sphinx, root: Path) -> None:
    """Écrit les questions dans un script : depuis file://, une page ne peut rien lire d'autre."""
    if "chapters/reviser" not in app.env.found_docs:
        return
    exporter, chapters = Exporter(root, links=False), []
    for path in exporter.edition.chapters:
        number = int(page_number(path.stem))
        cards = _problem_cards(app, number)
        for rank, (text, choices) in enumerate(exporter.quizzes(path), 1):
            options = [{"text": _prose(a), "right": b, "why": _prose(c)} for a, b, c in choices]
            variant = {"text": _prose(text), "parts": [], "choices": options}
            cards.append({"title": f"Question {rank} du quiz", "variants": [variant]})
        title = app.env.titles[f"chapters/{path.stem}"].astext()
        chapters.append(
            {"number": number, "title": title, "page": f"{path.stem}.html", "cards": cards}
        )
    script = f"window.practiceBank = {json.dumps(chapters, ensure_ascii=False)};\n"
    Path(app.outdir, "_static", "banque.js").write_text(script, "utf-8")


def add_scripts(app: Sphinx, page: str, *_: Any) -> None:
    if page == "chapters/reviser":
        for name in ("banque.js", "reviser.js"):
            app.add_js_file(name, loading_method="defer")


def setup(app: Sphinx) -> None:
    app.add_directive("mock-exam", MockExam)
    app.add_css_file("reviser.css", priority=900)
    app.connect("html-page-context", add_scripts)
    after_pages(app, write_bank)
