"""La liste de classe d'un devoir : la plus récente vaut, et ne fait oublier personne."""

from pathlib import Path

from hyperplan_cours.marking.gradebook.facts import Assignment
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.intake.roster import words
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.platforms import open_gradebook, read_class_list
from hyperplan_cours.marking.platforms.base import Gradebook, Student
from hyperplan_cours.marking.spreadsheet import Sheet


def class_list(record: Record, assignment: Assignment) -> Gradebook | None:
    if not assignment.lists:
        return None
    sheet = Sheet.from_bytes(record.file(assignment.lists[-1]))
    return open_gradebook(sheet, assignment.name, assignment.column)


def _omitted(record: Record, assignment: str, old: Gradebook, new: Gradebook) -> list[Student]:
    """Ceux qui ont remis, et que la nouvelle liste omet ; aucun si elle n'a personne en commun."""
    listed = {student.number or str(student.ids) for student in new.students}
    omitted = [s for s in old.students if (s.number or str(s.ids)) not in listed]
    if len(omitted) == len(old.students):
        return []
    own = [deposit for deposit in record.facts.deposits if deposit.assignment == assignment]
    senders = {sign for deposit in own for sign in (deposit.number, words(deposit.name)) if sign}
    return [s for s in omitted if s.handed or senders & {s.number, words(s.name)}]


def add_list(
    record: Record, assignment: Assignment, path: Path | None, column: str, journal: Journal
) -> None:
    old, omitted = class_list(record, assignment), []
    assignment.column = column or assignment.column
    if not path:
        return
    sheet, modified = read_class_list(path), path.stat().st_mtime
    given = record.keep(sheet.to_bytes())
    if old:
        new = open_gradebook(sheet, assignment.name, assignment.column)
        omitted = _omitted(record, assignment.name, old, new)
        for student in omitted:
            cells = dict(zip(old.sheet.titles, old.sheet.rows[student.line or 0], strict=True))
            sheet.rows[max(sheet.rows) + 1] = [cells.get(title, "") for title in sheet.titles]
    if [key := record.keep(sheet.to_bytes())] == assignment.lists[-1:]:
        return
    if given in assignment.lists and modified < assignment.list_modified:
        journal.notice(f"« {path} » a déjà été remplacée par une liste plus récente, qui reste.")
        return
    if omitted:
        names = some([student.name for student in omitted])
        journal.notice(f"« {path} » omet {names} : leur ligne précédente est gardée.")
    assignment.lists += dict.fromkeys([given, key])  # telle que donnée, puis complétée
    assignment.list_modified, assignment.list_received = modified, record.now
