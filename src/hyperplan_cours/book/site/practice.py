"""La page « Réviser » : les objectifs de chaque chapitre, et les questions qui les éprouvent.

Depuis file://, une page ne peut lire que des scripts. ``banque.js`` est le catalogue ; le texte des
questions attend dans ``banque/``, un script par chapitre. ``js/review.js`` s'en sert.
"""

import base64
import json
import zlib
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from hyperplan_cours.book.markup import french_spacing, page_number
from hyperplan_cours.book.mathml import glue_punctuation, mathml
from hyperplan_cours.book.notebooks.plain import Exporter, QuizText
from hyperplan_cours.book.site.activities import titled_sections
from hyperplan_cours.book.site.exporting import after_pages
from hyperplan_cours.book.site.modules import use_module
from hyperplan_cours.exercises.objectives import read_outline
from hyperplan_cours.exercises.values import Target, usual_mistakes
from hyperplan_cours.problems.bank import BANK
from hyperplan_cours.problems.model import PencilProblem, ProblemKind, Subquestion
from hyperplan_cours.problems.papers import ON_SITE, public
from hyperplan_cours.problems.rendering import FIGURE_TEXT, markdown, picture

PAGE = "chapters/reviser"
Record = dict[str, Any]
MARKDOWN = markdown(lambda tex, options: mathml(tex, options["display_mode"]))


def short_problems(page: str) -> list[ProblemKind]:
    """Ceux d'un chapitre qui vont sur le site ; les longs sont gardés pour les examens."""
    return [kind for kind in BANK if str(kind.chapter) == page_number(page) and not kind.long]


def tie_questions(app: Sphinx, tree: nodes.document) -> None:
    """Traduit en ancres le plan d'un chapitre, et dit à chaque quiz ce qu'il éprouve."""
    path = Path(app.env.doc2path(app.env.docname))
    if path.suffix != ".ipynb":
        return
    try:
        outline = read_outline(path, [kind.name for kind in short_problems(path.stem)])
    except ValueError as fault:
        logging.getLogger(__name__).warning(str(fault))
        return
    sections = titled_sections(app, tree)

    def anchors(titles: list[str]) -> list[str]:
        return [sections[title]["ids"][0] for title in titles]

    quizzes = [
        {"id": name, "kind": "quiz", "chapter": path.stem, "section": anchors([title])[0]}
        for name, title in outline.quizzes
    ]
    boxes = [box for box in tree.findall(nodes.container) if "quiz" in box["classes"]]
    for box, subject in zip(boxes, quizzes, strict=False):
        mark = f'<span hidden data-quiz="{escape(json.dumps(subject))}"></span>'
        box += nodes.raw("", mark, format="html")
    app.env.metadata[app.env.docname]["outline"] = {
        "objectives": {text: anchors(titles) for text, titles in outline.objectives.items()},
        "problems": {name: anchors(titles) for name, titles in outline.problems.items()},
        "quizzes": quizzes,
    }


def _prose(text: str) -> str:
    """Les espaces de la typographie française, hors des formules où l'apostrophe est un prime."""
    pieces = text.replace("$$", "\0").replace("$", "\1$\1").replace("\0", "\1$$\1").split("\1")
    spaced = "".join(french_spacing(p) if i % 4 == 0 else p for i, p in enumerate(pieces))
    return glue_punctuation(MARKDOWN.render(spaced).strip())


def _part(part: Subquestion) -> Record:
    targets = []
    if part.answer is not None:
        right = [float(part.answer)]
        targets = [Target(right, [part.tolerance * 1.001 + 1e-9]), *usual_mistakes(right)]
    return {
        "text": _prose(part.text),
        "solution": _prose(part.solution),
        "targets": [target.for_page() for target in targets],
    }


def _problem(problem: PencilProblem) -> Record:
    text = _prose(problem.statement)
    if problem.sketch:
        svg = base64.b64encode(picture(problem.sketch, "svg")).decode()
        text += f'<img src="data:image/svg+xml;base64,{svg}" alt="{FIGURE_TEXT}">'
    return {"text": text, "parts": list(map(_part, problem.parts)), "choices": []}


def _quiz(quiz: QuizText) -> Record:
    choices = [{"text": _prose(a), "right": b, "why": _prose(c)} for a, b, c in quiz[1]]
    return {"text": _prose(quiz[0]), "parts": [], "choices": choices}


def _problem_variants(app: Sphinx, page: str) -> dict[str, list[Record]]:
    """Leurs figures sont longues à dessiner : elles durent autant que le cache de Sphinx."""
    store = Path(app.doctreedir, f"problemes-{page}.json")
    if not store.exists():
        drawn = {k.name: list(map(_problem, public(k)[:ON_SITE])) for k in short_problems(page)}
        store.write_text(json.dumps(drawn))
    return dict(json.loads(store.read_text()))


def _cards(app: Sphinx, exporter: Exporter, path: Path) -> list[Record]:
    """Ce qui se révise d'un coup : un problème, un quiz, ou les activités d'un exercice."""
    known, cards = app.env.metadata[f"chapters/{path.stem}"], list[Record]()
    drawn = _problem_variants(app, path.stem)
    for kind in short_problems(path.stem):
        name, variants = f"probleme/{kind.name}", drawn[kind.name]
        sections = known["outline"]["problems"][kind.name]
        subjects = [
            {"id": f"{name}/{rank + 1}", "kind": "probleme", "chapter": path.stem}
            | {"section": sections[min(rank, len(sections) - 1)]}
            for rank in range(max(len(variant["parts"]) for variant in variants))
        ]
        title = f"{kind.title} ({kind.minutes} min)"
        cards.append({"id": name, "title": title, "subjects": subjects, "variants": variants})
    quizzes = zip(known["outline"]["quizzes"], exporter.quizzes(path), strict=False)
    for rank, (subject, quiz) in enumerate(quizzes, 1):
        card = {"id": subject["id"], "title": f"Question {rank} du quiz", "subjects": [subject]}
        cards.append(card | {"variants": [_quiz(quiz)]})
    for name, group in groupby(known.get("activities", []), lambda a: a["id"].partition("/")[0]):
        members = list(group)
        is_exercise = name.startswith("ex-")
        cards.append(
            {
                "id": name,
                "title": exporter.names[name] if is_exercise else members[0]["title"],
                "subjects": [
                    {key: member[key] for key in ("id", "kind", "chapter", "section")}
                    for member in members
                ],
                "anchor": name if is_exercise else members[0]["anchor"],
            }
        )
    return [card | {"label": _prose(card["title"].replace(" min)", "\xa0min)"))} for card in cards]


def write_bank(app: Sphinx, root: Path) -> None:
    if PAGE not in app.env.found_docs:
        return
    exporter, static, chapters = Exporter(root, links=False), Path(app.outdir, "_static"), []
    (static / "banque").mkdir(exist_ok=True)
    for path in exporter.edition.notebooks:
        page = f"chapters/{path.stem}"
        if "outline" not in app.env.metadata[page]:  # sa faute est déjà signalée
            continue
        cards = _cards(app, exporter, path)
        texts = {card["id"]: card.pop("variants") for card in cards if "variants" in card}
        script = f"Object.assign(practiceTexts, {json.dumps(texts, ensure_ascii=False)});\n"
        (static / "banque" / f"{path.stem}.js").write_text(script, "utf-8")
        objectives = app.env.metadata[page]["outline"]["objectives"]
        chapters.append(
            {
                "number": page_number(path.stem),
                "name": path.stem,
                "title": app.env.titles[page].astext().removeprefix(f"{page_number(page)}. "),
                "script": f"_static/banque/{path.stem}.js?v={zlib.crc32(script.encode()):x}",
                "objectives": [{"text": _prose(t), "sections": s} for t, s in objectives.items()],
                "cards": cards,
            }
        )
    catalogue = json.dumps(chapters, ensure_ascii=False, separators=(",", ":"))
    script = f"window.practiceTexts = {{}};\nwindow.practiceBank = {catalogue};\n"
    (static / "banque.js").write_text(script, "utf-8")


def add_scripts(app: Sphinx, page: str, *_: Any) -> None:
    if page == PAGE:
        app.add_js_file("banque.js", loading_method="defer")
        use_module(app, "review.js")


def setup(app: Sphinx) -> None:
    app.add_css_file("reviser.css", priority=900)
    app.connect("doctree-read", tie_questions)
    app.connect("html-page-context", add_scripts)
    after_pages(app, write_bank)
