"""Une banque de questions au format « XML Moodle ».

Les champs sont ceux que lit ``question/format/xml/format.php``. Un quiz devient un choix multiple ;
un problème, une question à trous (*cloze*) dont chaque trou est numérique. Les sous-questions
rédigées, que Moodle ne saurait pas noter, n'y figurent pas.
"""

import base64
from collections.abc import Iterable
from math import ceil
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from hyperplan_cours.book.notebooks.plain import QuizText
from hyperplan_cours.problems.model import PencilProblem
from hyperplan_cours.problems.rendering import FIGURE_TEXT, html, picture


def _text(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    node = SubElement(parent, tag, attributes)
    SubElement(node, "text").text = text
    return node


def category(*path: str) -> Element:
    """Range les questions qui suivent ; dans un nom, Moodle veut la barre oblique doublée."""
    question = Element("question", type="category")
    _text(question, "category", "/".join(["$course$/top", *(p.replace("/", "//") for p in path)]))
    return question


def multiple_choice(name: str, quiz: QuizText) -> Element:
    (text, choices), question = quiz, Element("question", type="multichoice")
    _text(question, "name", name)
    _text(question, "questiontext", html(text), format="html")
    for tag, value in ("single", "true"), ("shuffleanswers", "true"), ("answernumbering", "abc"):
        SubElement(question, tag).text = value
    for label, right, why in choices:
        answer = _text(question, "answer", html(label), format="html", fraction=str(100 * right))
        _text(answer, "feedback", html(why), format="html")
    return question


def cloze(name: str, problem: PencilProblem) -> Element:
    question, body = Element("question", type="cloze"), html(problem.statement)
    if problem.sketch:
        body += f'<p><img src="@@PLUGINFILE@@/figure.png" alt="{FIGURE_TEXT}"></p>'
    numeric = [part for part in problem.parts if part.answer is not None]
    for part in numeric:
        gap = f"{{{ceil(part.points)}:NUMERICAL:={float(part.answer):z.6f}:{part.tolerance:.3f}}}"
        body += f"{html(part.text)}<p>{gap}</p>"
    body += "<p>Répondez par un nombre décimal, arrondi au besoin à trois décimales.</p>"
    _text(question, "name", name)
    text = _text(question, "questiontext", body, format="html")
    if problem.sketch:
        file = SubElement(text, "file", name="figure.png", path="/", encoding="base64")
        file.text = base64.b64encode(picture(problem.sketch, "png")).decode()
    _text(question, "generalfeedback", "".join(html(p.solution) for p in numeric), format="html")
    return question


def document(questions: Iterable[Element]) -> bytes:
    quiz = Element("quiz")
    quiz.extend(questions)
    indent(quiz)
    return tostring(quiz, "UTF-8", xml_declaration=True)
