"""La note de chaque étudiant : celle de sa copie, plus ce que dit ``ajustements.csv``."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from hyperplan._common import fr
from hyperplan_cours.marking.gradebook.kept import ADJUSTMENTS, Lines
from hyperplan_cours.marking.gradebook.marks import Report
from hyperplan_cours.marking.intake.classroom import Classroom, Party
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.platforms.base import Student
from hyperplan_cours.marking.spreadsheet import fold, to_number, to_time
from hyperplan_cours.marking.status import Status


def signed(points: float) -> str:
    return f"+{fr(points)}" if points > 0 else fr(points)


@dataclass
class Adjustment:
    """Une ligne : pour un étudiant, pour une équipe ou, sans nom, pour toute la classe."""

    where: str
    cells: dict[str, str]
    points: float | None
    deadline: datetime | None
    rate: float | None  # en pour cent du barème, par jour commencé
    days: float | None


Addressed = list[tuple[Adjustment, list[Student]]]


@dataclass
class Total:
    student: str
    report: Report
    extras: list[tuple[str, float]] = field(default_factory=list)  # (motif, points)
    days_late: float | None = 0  # None : la règle de retard s'applique, mais à un retard inconnu
    is_excused: bool = False

    @property
    def points(self) -> float:
        return max(0, self.report.earned() + sum(points for _, points in self.extras))

    @property
    def is_final(self) -> bool:
        is_held = self.days_late is None or self.is_excused or self.report.copy.has(Status.DRAFT)
        return self.report.is_settled and not is_held

    @property
    def notes(self) -> list[tuple[Status, str]]:
        if self.is_excused:
            return [(Status.EXCUSED, "")]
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
            column = ADJUSTMENTS.columns[name]
            raise ValueError(f"{where} : « {cells[name]} » ne convient pas pour {column}.")
    if 0 < (numbers["rate"] or 0) < 1 and "%" not in cells["rate"]:  # un classeur lit 10 % : 0,1
        raise ValueError(f"{where} : la pénalité est en pour cent ; écrivez 10, non 0,1.")
    if (deadline := to_time(cells["deadline"])) is None and cells["deadline"]:
        raise ValueError(
            f"{where} : l'échéance « {cells['deadline']} » est incomplète ou équivoque. "
            "Écrivez-la en toutes lettres, comme « 3 avril 2026 à 23 h 59 »."
        )
    return Adjustment(where, cells, numbers["points"], deadline, numbers["rate"], numbers["days"])


def read_adjustments(lines: Lines, assignments: list[str]) -> list[Adjustment]:
    found = [_parse(where, cells, assignments) for where, cells in lines]
    for adjustment in found:
        if adjustment.points and sum(other.cells == adjustment.cells for other in found) > 1:
            raise ValueError(
                f"{adjustment.where} : cette ligne est en double, et compterait deux fois."
            )
    return found


def address(room: Classroom, adjustments: list[Adjustment], heirs: set[str]) -> Addressed:
    """Les lignes de ce devoir et les étudiants qu'elles visent, celles de la classe d'abord.

    S'il reste des ``heirs``, dont le registre n'a pas la copie, un nom inconnu peut être le leur.
    """
    own = [a for a in adjustments if fold(a.cells["assignment"]) == fold(room.assignment.name)]
    return [(a, list(room.people)) for a in own if not a.cells["student"]] + [
        (a, room.named(name, a.where))
        for a in own
        if (name := a.cells["student"]) and (not heirs or room.find(name))
    ]


def _apply(total: Total, lines: list[Adjustment], extension: datetime | None) -> None:
    """Pour le retard, la dernière ligne qui se prononce l'emporte : l'exception suit la règle."""
    copy = total.report.copy
    total.extras = [(a.cells["reason"] or "Ajustement", a.points) for a in lines if a.points]
    deadline = next((a.deadline for a in reversed(lines) if a.deadline), None)
    if deadline and extension and not any(a.deadline and a.cells["student"] for a in lines):
        deadline = max(deadline, extension)
    rate = next((a.rate for a in reversed(lines) if a.rate is not None), 0)
    days = next((a.days for a in reversed(lines) if a.days is not None), None)
    if days is None and deadline and copy.handed:
        days = max(0, math.ceil((copy.handed - deadline) / timedelta(days=1)))
    is_unknown = copy.late or (deadline and copy.late is None and copy.steps)
    total.days_late = None if days is None and rate and is_unknown else days or 0
    if total.days_late and rate:
        reason = f"Retard de {fr(total.days_late)} j, à {fr(rate)} % par jour commencé"
        total.extras.append((reason, -min(1, total.days_late * rate / 100) * copy.master.points))


def make_totals(
    room: Classroom, reports: dict[Party, Report], lines: Addressed, journal: Journal
) -> dict[Party, list[Total]]:
    totals: dict[Party, list[Total]] = {party: [] for party in reports}
    for party, report in reports.items():
        for student in party.members:
            total = Total(room.label(student), report, is_excused=student.is_excused)
            if not (report.is_missing or student.is_excused):
                own = [line for line, students in lines if student in students]
                _apply(total, own, student.extension)
            totals[party].append(total)
    name = room.assignment.name
    if unknown := [t.student for own in totals.values() for t in own if t.days_late is None]:
        journal.problem(
            f"{name} : la durée du retard est inconnue pour {some(unknown)}. Donnez une liste de "
            "Moodle à jour avec --liste, ou les « jours de retard » dans ajustements.csv."
        )
    for report in reports.values():
        where = f"{report.copy.student}, {name}"
        if report.copy.has(Status.FAILURE):
            journal.problem(f"{where} : {Status.FAILURE} ; relancez la commande.")
        elif report.is_missing and report.has_deposit:  # un PDF remis seul n'est pas une absence
            journal.notice(
                f"{where} : aucun carnet de ce devoir ({report.notes[0][1]}). Sa remise "
                "est dans le dossier copies : notez à la main toutes ses questions."
            )
    return totals
