"""Écrit ce qui se déduit des notes : le bilan, les retours, les fichiers de la plateforme.

Une archive ne contient qu'un devoir : ce que le dossier de sortie disait des autres y reste.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from hyperplan._common import fr
from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking import storage
from hyperplan_cours.marking.gradebook.marks import digest
from hyperplan_cours.marking.gradebook.totals import Total
from hyperplan_cours.marking.intake.classroom import Classroom
from hyperplan_cours.marking.journal import Journal
from hyperplan_cours.marking.platforms.export import feedback_archive, filled_list
from hyperplan_cours.marking.reports import feedback, signed
from hyperplan_cours.marking.spreadsheet import fold, protect, read_sheet, to_csv, unprotect
from hyperplan_cours.marking.status import Status

COLUMNS = ["étudiant", "devoir", "total", "sur", "code", "rédaction", "points en attente"]
COLUMNS += ["état", "remarques"]


def _summary_row(total: Total) -> list[str]:
    report, master = total.report, total.report.copy.master
    is_open = report.pending or total.days_late is None
    waiting = {bool(mark.question.checks) for mark in report.marks if mark.points is None}
    parts = [Status.PENDING if c in waiting else fr(report.earned(code=c)) for c in (True, False)]
    points = Status.PENDING if is_open else fr(total.points)
    figures = [points, fr(master.points), *parts, fr(report.pending)]
    if report.is_missing:
        figures = ["", figures[1], "", "", ""]
    usual = Status.PENDING if is_open else Status.MARKED
    state = ", ".join(dict.fromkeys(status for status, _ in total.notes)) or usual
    remarks = [f"{status} : {where}" for status, where in total.notes if where]
    remarks += [f"{reason} : {signed(points)}" for reason, points in total.extras]
    remarks += [f"équipe : {report.copy.student}"] if report.copy.student != total.student else []
    remarks += report.copy.flags
    return [total.student, master.name, *figures, state, " | ".join(remarks)]


def _page_name(student: str, is_folder: bool) -> str:
    """Un nom de fichier pour cet étudiant ; un nom de dossier en est déjà un."""
    safe = re.sub(r"[/\\\x00-\x1f]" if is_folder else r'[/\\\x00-\x1f:*?"<>|]', "_", student)
    is_fit = safe == student and len(student.encode()) < 240
    return f"{student if is_fit else f'{safe[:50]}-{digest(student)[:8]}'}.html"


@dataclass
class Publication:
    folder: Path
    journal: Journal
    replaced: set[str]  # les devoirs dont cette correction tient lieu de tout ce qui précède
    renamed: dict[str, str]

    def _earlier_rows(self) -> list[list[str]]:
        notes, last = self.folder / "notes.csv", self.folder / ".reprise" / "notes"
        if not notes.exists() and not last.exists():
            return []
        if notes.exists() and not (last.exists() and last.read_bytes() == notes.read_bytes()):
            self.journal.notice(
                f"notes.csv a été modifié ; votre version est dans « {storage.back_up(notes)} ». "
                "Les notes se saisissent dans la page de correction ou dans saisie.csv."
            )
        try:
            sheet = read_sheet(last if last.exists() else notes, {"total", "sur"}.issubset, "")
        except ValueError:
            return []
        rows = [list(cells.values()) for _, cells in sheet.records(**{c: c for c in COLUMNS})]
        return [[self.renamed.get(r[0], r[0]), *r[1:]] for r in rows if r[1] not in self.replaced]

    def summary(self, totals: list[Total]) -> list[str]:
        """Écrit ``notes.csv``, et renvoie les étudiants qui y figurent."""
        rows = self._earlier_rows()
        if others := sorted({row[1] for row in rows}):
            print(f"Absents de ces remises, et laissés tels quels : {', '.join(others)}.")
        rows += map(_summary_row, totals)
        rows.sort(key=lambda row: (fold(row[0]), row[0], row[1]))
        texts = [[protect(r[0]), protect(r[1]), *r[2:-1], protect(r[-1])] for r in rows]
        notes = self.folder / "notes.csv"
        for path in (notes, self.folder / ".reprise" / "notes"):
            storage.write(path, to_csv([COLUMNS, *texts]), like=notes)
        storage.back_up(notes)
        return list(dict.fromkeys(unprotect(row[0]) for row in texts))

    def student_pages(
        self, students: list[str], totals: list[Total], masters: list[Master]
    ) -> None:
        """Une page par étudiant, pour tous ses devoirs ; celle d'un nom disparu est retirée."""
        folder = self.folder / "retours"
        names = {master.title: master.name for master in masters}
        old = {p: read for p in folder.glob("*.html") if (read := feedback.reopen(p, names))}
        sections: dict[str, dict[str, str]] = {student: {} for student in students}
        for student, parts in old.values():
            kept = {name: part for name, part in parts.items() if name not in self.replaced}
            sections.get(self.renamed.get(student, student), {}).update(kept)
        for total in totals:
            sections[total.student][total.report.copy.master.name] = feedback.section(total)
        folders = {total.report.copy.identity for total in totals}
        paths = {s: folder / _page_name(s, s in folders) for s in students}
        for path in old.keys() - set(paths.values()):
            if old[path][0] not in sections or sections[old[path][0]]:
                path.unlink()
        for student, parts in sections.items():
            if parts:
                page = feedback.student_page(student, [parts[name] for name in sorted(parts)])
                storage.write(paths[student], page)

    def platform(self, room: Classroom, totals: list[Total]) -> list[Path]:
        """Écrit la liste remplie et l'archive des retours, pour les seules copies terminées."""
        files: dict[str, bytes] = {}
        pages: dict[str, bytes] = {}
        if room.gradebook:
            name, content = filled_list(room, room.gradebook, totals, self.journal)
            files[name] = content
        for copy in room.copies:
            own = [total for total in totals if total.report.copy is copy]
            if room.replies[copy.student] and all(total.is_final for total in own):
                # Les membres d'une équipe reçoivent le même fichier : rien n'y est personnel.
                page = feedback.student_page(copy.student, [feedback.section(*own)])
                pages |= dict.fromkeys(room.replies[copy.student], page)
        archive = f"retours-{room.master.name}.zip"
        if pages:
            files[archive] = feedback_archive(pages)
        else:
            (self.folder / "plateforme" / archive).unlink(missing_ok=True)
        for name, content in files.items():
            storage.write(self.folder / "plateforme" / name, content)
        return [self.folder / "plateforme" / name for name in files]
