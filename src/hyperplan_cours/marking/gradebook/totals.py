"""La note de chaque étudiant : celle de sa copie, plus ce que dit ``ajustements.csv``."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from hyperplan._common import fr
from hyperplan_cours.marking import storage
from hyperplan_cours.marking.gradebook.marks import Report
from hyperplan_cours.marking.gradebook.register import Register
from hyperplan_cours.marking.intake.classroom import Classroom, designated
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.spreadsheet import (
    find_sheets,
    fold,
    protect,
    read_sheet,
    to_csv,
    to_number,
    to_time,
)
from hyperplan_cours.marking.status import Status

FILE = "ajustements.csv"
COLUMNS = {"assignment": "devoir", "student": "étudiant", "points": "points", "reason": "motif"}
COLUMNS |= {"deadline": "échéance", "rate": "pénalité par jour", "days": "jours de retard"}


@dataclass
class Adjustment:
    """Une ligne : pour un étudiant, pour une équipe ou, sans nom, pour toute la classe."""

    where: str
    cells: dict[str, str]
    points: float | None
    deadline: datetime | None
    rate: float | None  # en pour cent du barème, par jour commencé
    days: float | None


@dataclass
class Total:
    student: str
    report: Report
    extras: list[tuple[str, float]] = field(default_factory=list)  # (motif, points)
    days_late: float | None = 0  # None : la règle de retard s'applique, mais à un retard inconnu

    @property
    def points(self) -> float:
        return max(0, self.report.earned() + sum(points for _, points in self.extras))

    @property
    def is_final(self) -> bool:
        return self.report.is_settled and self.days_late is not None

    @property
    def notes(self) -> list[tuple[Status, str]]:
        if self.days_late is None:
            return [*self.report.notes, (Status.LATE, "durée à préciser")]
        if self.days_late or (self.report.copy.late and not self.extras):
            length = f"{fr(self.days_late)} j" if self.days_late else ""
            return [*self.report.notes, (Status.LATE, length)]
        return self.report.notes


def _parse(where: str, cells: dict[str, str], assignments: list[str]) -> Adjustment:
    if fold(cells["assignment"]) not in map(fold, assignments):
        raise ValueError(
            f"{where} : le devoir doit être l'un de ceux-ci, {', '.join(assignments)}."
        )
    numbers = {name: to_number(cells[name].rstrip("%")) for name in ("rate", "days")}
    numbers["points"] = to_number(cells["points"])
    for name, number in numbers.items():
        if cells[name] and (number is None or (number < 0 and name != "points")):
            raise ValueError(f"{where} : « {cells[name]} » ne convient pas pour {COLUMNS[name]}.")
    if 0 < (numbers["rate"] or 0) < 1 and "%" not in cells["rate"]:  # un classeur lit 10 % : 0,1
        raise ValueError(f"{where} : la pénalité est en pour cent ; écrivez 10, non 0,1.")
    if (deadline := to_time(cells["deadline"])) is None and cells["deadline"]:
        raise ValueError(
            f"{where} : l'échéance « {cells['deadline']} » est incomplète ou équivoque. "
            "Écrivez-la en toutes lettres, comme « 3 avril 2026 à 23 h 59 »."
        )
    return Adjustment(where, cells, numbers["points"], deadline, numbers["rate"], numbers["days"])


def read_adjustments(
    folder: Path, register: Register, assignments: list[str], journal: Journal
) -> list[Adjustment]:
    """Lit les ajustements, et signale ceux de la dernière correction qui ont disparu."""
    found = []
    paths = find_sheets(folder, "ajustements")
    for path in paths:
        expected = "une feuille à colonnes « devoir » et « étudiant »"
        sheet = read_sheet(path, {"devoir", "etudiant"}.issubset, expected)
        if unknown := set(sheet.titles) - {"", *map(fold, COLUMNS.values())}:
            journal.notice(f"{path.name} : colonnes non lues, {some(sorted(unknown))}.")
        for number, cells in sheet.records(**COLUMNS):
            found.append(_parse(f"{path.name}, ligne {number}", cells, assignments))
    lines = [list(adjustment.cells.values()) for adjustment in found]
    if not paths and register.adjustments:
        journal.notice(f"{FILE} avait disparu : il est rétabli.")
        write_adjustments(folder, register)
        return read_adjustments(folder, register, assignments, journal)
    for line in register.adjustments:
        if line not in lines:
            journal.notice(f"ajustement retiré ou modifié : {', '.join(filter(None, line))}.")
    for adjustment in found:
        if adjustment.points and lines.count(list(adjustment.cells.values())) > 1:
            raise ValueError(
                f"{adjustment.where} : cette ligne est en double, et compterait deux fois."
            )
    register.adjustments = lines
    return found


def write_adjustments(folder: Path, register: Register) -> None:
    """Crée la feuille si elle manque ; elle n'est jamais réécrite."""
    if not find_sheets(folder, "ajustements"):
        rows = [[c if to_number(c) else protect(c) for c in row] for row in register.adjustments]
        storage.write(folder / FILE, to_csv([list(COLUMNS.values()), *rows]))


def _concerned(adjustment: Adjustment, room: Classroom) -> list[str]:
    name = adjustment.cells["student"]
    if name in room.students:
        return [name]
    if teams := [copy.members for copy in room.copies if fold(copy.student) == fold(name)]:
        found = teams
    else:
        students = designated(name, list(room.students.values()))
        found = [[label] for label, student in room.students.items() if student in students]
    if len(found) != 1:
        cause = (
            "désigne plusieurs étudiants" if found else f"n'a pas de copie de {room.master.name}"
        )
        raise ValueError(
            f"{adjustment.where} : « {name} » {cause}. Écrivez son nom comme dans notes.csv, ou "
            "donnez son courriel."
        )
    return found[0]


def _apply(total: Total, lines: list[Adjustment]) -> None:
    """Pour le retard, la dernière ligne qui se prononce l'emporte : l'exception suit la règle."""
    copy = total.report.copy
    total.extras = [(a.cells["reason"] or "Ajustement", a.points) for a in lines if a.points]
    deadline = next((a.deadline for a in reversed(lines) if a.deadline), None)
    rate = next((a.rate for a in reversed(lines) if a.rate is not None), 0)
    days = next((a.days for a in reversed(lines) if a.days is not None), None)
    if days is None and deadline and copy.handed:
        days = max(0, math.ceil((copy.handed - deadline) / timedelta(days=1)))
    is_unknown = copy.late or (deadline and copy.late is None and copy.steps)
    total.days_late = None if days is None and rate and is_unknown else days or 0
    if total.days_late and rate:
        reason = f"Retard de {fr(total.days_late)} j, à {fr(rate)} % par jour commencé"
        total.extras.append((reason, -min(1, total.days_late * rate / 100) * copy.master.points))


def address(room: Classroom, adjustments: list[Adjustment]) -> list[tuple[Adjustment, list[str]]]:
    """Les lignes de ce devoir et les étudiants qu'elles visent, celles de la classe d'abord."""
    own = [a for a in adjustments if fold(a.cells["assignment"]) == fold(room.master.name)]
    general = [(a, list(room.students)) for a in own if not a.cells["student"]]
    return general + [(a, _concerned(a, room)) for a in own if a.cells["student"]]


def make_totals(
    reports: list[Report], lines: list[tuple[Adjustment, list[str]]], journal: Journal
) -> list[Total]:
    totals = [Total(student, report) for report in reports for student in report.copy.members]
    for total in totals:
        if not total.report.is_missing:
            _apply(total, [line for line, students in lines if total.student in students])
    if unknown := [total.student for total in totals if total.days_late is None]:
        journal.problem(
            f"{reports[0].copy.master.name} : la durée du retard est inconnue pour "
            f"{some(unknown)}. Donnez la liste de Moodle avec --liste, ou les « jours de retard » "
            f"dans {FILE}."
        )
    return totals
