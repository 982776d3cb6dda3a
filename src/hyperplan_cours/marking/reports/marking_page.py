"""``reponses-DEVOIR.html`` : la page où l'on note. Ses données sont typées dans ``marking.js``."""

import base64
import hashlib
from functools import partial
from typing import Any

from markupsafe import Markup

from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking.gradebook.marks import Mark, Report, Work, digest
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.gradebook.register import Register
from hyperplan_cours.marking.gradebook.results import comments_on
from hyperplan_cours.marking.intake.classroom import Party
from hyperplan_cours.marking.reports import FOLDER, TEMPLATES, recall, render, typeset
from hyperplan_cours.marking.reports.rendering import code, inline, prose
from hyperplan_cours.marking.status import Status
from hyperplan_cours.personal import Personal


def _part(name: str, *arguments: Any) -> str:
    return str(getattr(TEMPLATES.get_template("parts.html").module, name)(*arguments))


def _question(master: Master, index: int) -> dict:
    question = master.questions[index]
    before = question.cells[: question.cells.index(question.answer)]
    texts = [cell.public for cell in before if not cell.is_code]
    start = max((n for n, text in enumerate(texts) if question.title in text), default=0)
    model = question.model_answer()
    return {
        "title": question.title,
        "points": question.points,
        "byHand": not question.checks,
        "follows": comments_on(master, index),
        "statement": prose("\n\n".join(texts[start:])),
        "model": code(model) if question.answer.is_code else prose(model),
        "rubric": [{"text": inline(text), "points": points} for text, points in question.rubric],
    }


def _models(master: Master, personal: Personal) -> list[str]:
    """Les réponses modèles qui diffèrent de celles de la version commune."""
    return [
        prose(question.model_answer(personal))
        if question.is_personal and personal.identifier
        else ""
        for question in master.questions
    ]


def _answer(mark: Mark, model: str, expected: Work, register: Register) -> dict:
    question, standing = mark.question, register.standing(mark.key)
    outputs = [out for step, out in expected if step.is_own and step.question == question.key]
    return {
        "key": mark.key,
        "fingerprint": mark.fingerprint,
        "html": _part("answer", mark),
        "model": model,
        "expected": "" if question.checks else "".join(_part("outputs", out) for out in outputs),
        "automatic": mark.automatic,
        "note": mark.entered,
        "comment": standing.comment,
        "criteria": standing.criteria,
        "authors": standing.authors,
        "alert": mark.status if mark.status in (Status.DISPUTED, Status.CHANGED) else "",
        "version": standing.version,
        "received": [entry.id for entry in register.by_key.get(mark.key, [])],
    }


def marking_page(
    master: Master,
    reports: dict[Party, Report],
    expected: dict[Personal, Work],
    record: Record,
    register: Register,
) -> bytes:
    """Toutes les copies y sont, sauf celles dont rien n'a été déposé."""
    copies, source = [], digest(repr(master))
    for party, report in reports.items():
        if not report.has_deposit:
            continue
        typeset(record, report)
        personal = report.copy.personal
        work = expected.get(personal, [])
        models = recall(
            record, master, [source, repr(personal)], partial(_models, master, personal)
        )
        notes = [
            (s, where) for s, where in report.notes if s not in (Status.CHANGED, Status.DISPUTED)
        ]
        copies.append(
            {
                "name": report.copy.student,
                "members": [name for name in report.copy.members if name != report.copy.student],
                "arrival": min((deposit.received for deposit in party.deposits), default=""),
                "identifier": personal.identifier,
                "states": list(dict.fromkeys(status for status, _ in notes)),
                "remarks": [" : ".join(filter(None, note)) for note in notes] + report.copy.flags,
                "answers": [
                    _answer(mark, model, work, register)
                    for mark, model in zip(report.marks, models, strict=True)
                ],
            }
        )
    data = {
        "register": record.facts.name,
        "assignment": master.name,
        "questions": [_question(master, index) for index in range(len(master.questions))],
        "copies": copies,
    }
    script = (FOLDER / "marking.js").read_text("utf-8")
    signature = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return render(
        "marking.html", title=master.title, data=data, script=Markup(script), signature=signature
    )
