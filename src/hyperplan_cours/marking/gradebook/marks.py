"""Les points d'une copie : ceux des vérifications, et ceux que l'enseignant a saisis."""

import ast
import hashlib
import json
from dataclasses import dataclass, field
from typing import Any

from hyperplan_cours.assignments.master import Master, Question
from hyperplan_cours.assignments.source import parse
from hyperplan_cours.marking.intake.submission import Copy, Step
from hyperplan_cours.marking.status import INCIDENTS, Status

Work = list[tuple[Step, dict]]  # des cellules, et leurs sorties


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def key_of(identity: str, master: Master, question: Question) -> str:
    """La clé d'une note : elle ne dépend que de la remise, du devoir et de la question."""
    return "v1-" + digest(identity, master.name, question.key)[:12]


@dataclass
class Mark:
    """La note d'une question. ``None`` n'est pas zéro : il reste quelque chose à décider."""

    question: Question
    key: str  # la ligne de saisie.csv
    status: Status
    automatic: float | None
    work: Work
    checks: dict[str, Status] = field(default_factory=dict)
    entered: float | None = None
    comment: str = ""
    details: dict[str, dict] = field(default_factory=dict)  # le diagnostic de chaque échec
    remarks: list[str] = field(default_factory=list)  # elles ne changent pas la note
    html: list[str] = field(default_factory=list)  # chaque cellule de work, mise en forme
    criteria: str = ""  # les numéros des critères cochés
    fingerprint: str = ""  # celle de ce que voit son correcteur : voir results.keep_seen

    @property
    def points(self) -> float | None:
        return self.automatic if self.entered is None else self.entered

    @property
    def rubric(self) -> list[tuple[str, float, bool]]:
        """Les critères, acquis ou non ; rien si la note n'est pas la somme de ceux-là."""
        if self.entered is None:
            return []
        is_full, ticked = self.entered == self.question.points, self.criteria.split()
        rows = [
            (text, points, is_full or str(number) in ticked)
            for number, (text, points) in enumerate(self.question.rubric, 1)
        ]
        earned = sum(points for _, points, is_met in rows if is_met)
        return rows if abs(earned - self.entered) < 1e-3 else []


@dataclass
class Report:
    copy: Copy
    marks: list[Mark]
    notes: list[tuple[Status, str]]
    run: str = ""  # la clé de son résultat, dans le registre

    @property
    def pending(self) -> float:
        """Les points qui restent à attribuer."""
        return sum(mark.question.points for mark in self.marks if mark.points is None)

    @property
    def is_missing(self) -> bool:
        return self.copy.has(Status.MISSING) and all(mark.points is None for mark in self.marks)

    @property
    def has_deposit(self) -> bool:
        """Quelque chose a été remis, même si ce n'est pas un carnet."""
        return not self.is_missing or any(where for _, where in self.notes)

    @property
    def is_settled(self) -> bool:
        """Chaque question a sa note, donnée à la réponse actuelle."""
        return all(m.points is not None and m.status != Status.CHANGED for m in self.marks)

    def earned(self, code: bool | None = None) -> float:
        """Les points acquis : tous, ceux des questions vérifiées (``code``), ou les autres."""
        marks = [mark for mark in self.marks if code in (None, bool(mark.question.checks))]
        return sum(mark.points or 0 for mark in marks)


def make_report(copy: Copy, result: dict | None) -> Report:
    """Note chaque question ; ``result`` vient de ``grade``, et manque si rien n'a été exécuté."""
    outputs = result["outputs"] if result else [{} for _ in copy.steps]
    report = Report(copy, [], list(copy.notes))
    for question in copy.master.questions:
        work = [
            pair
            for pair in zip(copy.steps, outputs, strict=True)
            if pair[0].question == question.key
        ]
        key = key_of(copy.identity, copy.master, question)
        mark = Mark(question, key, Status.PENDING, None, work)
        report.marks.append(mark)
        if result is None:
            mark.status = copy.notes[0][0]
            continue
        answered = any(step.is_own for step, _ in work)
        mark.checks = {cell.key: Status(result["checks"][cell.key]) for cell in question.checks}
        details = result.get("details", {})
        mark.details = {key: details.get(key) or {} for key in mark.checks}
        mark.remarks = [text for key, text in result.get("remarks", []) if key == question.key]
        seen = [reply.get("status") for step, reply in work if step.is_own]
        incidents = [status for status in INCIDENTS if status in (*seen, *mark.checks.values())]
        report.notes += [(status, question.title) for status in incidents]
        if Status.BLANK in (*seen, *mark.checks.values()) and _has_leftover(mark):
            report.notes.append((Status.LEFTOVER, question.title))
            mark.checks = {
                key: Status.LEFTOVER if status == Status.BLANK else status
                for key, status in mark.checks.items()
            }
        if question.checks:
            _score(mark)
        # Ce qu'un fichier tronqué a perdu n'est pas une réponse fausse.
        if not answered and not mark.automatic and mark.status != Status.REVIEW:
            if copy.has(Status.DAMAGED):
                mark.status, mark.automatic = Status.DAMAGED, None
            elif (Status.DELETED, question.title) in copy.notes:
                mark.status, mark.automatic = Status.DELETED, 0 if question.checks else None
            else:
                mark.status, mark.automatic = Status.BLANK, 0
        if mark.status == Status.FORBIDDEN:
            report.notes.append((Status.FORBIDDEN, question.title))
    return report


def _has_leftover(mark: Mark) -> bool:
    """L'étudiant a-t-il écrit du code à côté du ``raise NotImplementedError`` de l'énoncé ?"""
    for step, _ in mark.work:
        cell = parse(step.source) if step.is_own and step.is_code else []
        inner = [n.body for top in cell for n in ast.walk(top) if isinstance(n, ast.FunctionDef)]
        for body in (cell, *inner):
            stubs = [
                n for n in body if isinstance(n, ast.Raise) and "NotImplemented" in ast.dump(n)
            ]
            texts = [n for n in body if isinstance(n, ast.Expr) and type(n.value) is ast.Constant]
            if stubs and len(body) > len(stubs) + len(texts):
                return True
    return False


def _score(mark: Mark) -> None:
    if Status.FORBIDDEN in mark.checks.values():  # la question entière ne rapporte rien
        mark.checks = dict.fromkeys(mark.checks, Status.FORBIDDEN)
    passed = [cell for cell in mark.question.checks if mark.checks[cell.key] == Status.PASSED]
    failures = [status for status in mark.checks.values() if status != Status.PASSED]
    mark.automatic = sum(cell.points for cell in passed)
    mark.status = Status.PASSED if not failures else Status.PARTIAL if passed else failures[0]
    if Status.REVIEW in failures:
        mark.status, mark.automatic = Status.REVIEW, None
