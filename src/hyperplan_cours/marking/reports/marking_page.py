"""``reponses-DEVOIR.html`` : la page où l'on note. Ses données sont typées dans ``marking.js``."""

import base64
import hashlib
from typing import Any

from markupsafe import Markup

from hyperplan_cours.assignments.master import Question
from hyperplan_cours.marking.gradebook.marks import Mark, Report, Work
from hyperplan_cours.marking.gradebook.register import Register
from hyperplan_cours.marking.reports import FOLDER, TEMPLATES, render
from hyperplan_cours.marking.reports.rendering import code, inline, prose
from hyperplan_cours.marking.status import Status
from hyperplan_cours.personal import Personal


def _part(name: str, *arguments: Any) -> str:
    return str(getattr(TEMPLATES.get_template("parts.html").module, name)(*arguments))


def _question(question: Question) -> dict:
    before = question.cells[: question.cells.index(question.answer)]
    texts = [cell.public for cell in before if not cell.is_code]
    start = max((n for n, text in enumerate(texts) if question.title in text), default=0)
    model = question.model_answer()
    return {
        "title": question.title,
        "points": question.points,
        "byHand": not question.checks,
        "statement": prose("\n\n".join(texts[start:])),
        "model": code(model) if question.answer.is_code else prose(model),
        "rubric": [{"text": inline(text), "points": points} for text, points in question.rubric],
    }


def _answer(mark: Mark, personal: Personal, expected: Work, register: Register) -> dict:
    question, standing = mark.question, register.standing(mark.key)
    outputs = [out for step, out in expected if step.is_own and step.question == question.key]
    is_varied = question.is_personal and personal.identifier
    return {
        "key": mark.key,
        "fingerprint": mark.fingerprint,
        "html": _part("answer", mark),
        "model": prose(question.model_answer(personal)) if is_varied else "",
        "expected": "" if question.checks else "".join(_part("outputs", out) for out in outputs),
        "automatic": mark.automatic,
        "note": mark.entered,
        "comment": standing.comment,
        "criteria": standing.noted[-1].criteria if standing.note else "",
        "authors": standing.authors,
        "alert": mark.status if mark.status in (Status.DISPUTED, Status.CHANGED) else "",
        "version": standing.version,
        "received": [entry.id for entry in register.by_key.get(mark.key, [])],
    }


def marking_page(
    reports: list[Report], expected: dict[Personal, Work], register: Register
) -> bytes:
    """Toutes les copies y sont, sauf celles dont rien n'a été déposé."""
    master, copies = reports[0].copy.master, []
    for report in reports:
        if not report.has_deposit:
            continue
        personal = report.copy.personal
        work = expected.get(personal, [])
        notes = [
            (s, where) for s, where in report.notes if s not in (Status.CHANGED, Status.DISPUTED)
        ]
        copies.append(
            {
                "name": report.copy.student,
                "members": [name for name in report.copy.members if name != report.copy.student],
                "identifier": personal.identifier,
                "states": list(dict.fromkeys(status for status, _ in notes)),
                "remarks": [" : ".join(filter(None, note)) for note in notes] + report.copy.flags,
                "answers": [_answer(mark, personal, work, register) for mark in report.marks],
            }
        )
    data = {
        "register": register.name,
        "assignment": master.name,
        "questions": [_question(question) for question in master.questions],
        "copies": copies,
    }
    script = (FOLDER / "marking.js").read_text("utf-8")
    signature = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render(
        "marking.html", title=master.title, data=data, script=Markup(script), signature=signature
    )
