"""Ce que la plateforme reprend : sa propre liste, remplie, et l'archive des retours."""

import io
import zipfile
from pathlib import Path

from hyperplan._common import fr
from hyperplan_cours.marking.gradebook.totals import Total
from hyperplan_cours.marking.intake.classroom import Classroom
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.platforms.base import Gradebook
from hyperplan_cours.marking.spreadsheet import protect, to_csv, to_number


def filled_list(
    room: Classroom, book: Gradebook, totals: list[Total], journal: Journal
) -> tuple[str, bytes]:
    """Le nom et le contenu de la liste ; seules changent les cases des notes définitives."""
    rows = {line: list(row) for line, row in book.sheet.rows.items()}
    maximum = to_number(book.maximum) or room.master.points
    capped, replaced = [], []
    for total in totals:
        student = room.students[total.student]
        if student.line is None or not total.is_final:
            continue
        grade, row = round(total.points / room.master.points * maximum, 2), rows[student.line]
        if grade > maximum and not book.platform.allows_excess:
            grade = maximum
            capped.append(total.student)
        if to_number(row[book.column]) not in (None, grade):
            replaced.append(f"{total.student} ({row[book.column]})")
        row[book.column] = f"{grade:.2f}".replace(".", "," if "," in book.maximum else ".")
    for student in book.students:  # la plateforme ne relit pas les noms ; un tableur, si
        if student.line is not None and student.name[:1] in "=+-@":
            cells = rows[student.line]
            rows[student.line] = [
                protect(c) if c and student.name.startswith(c) else c for c in cells
            ]
    if capped:
        journal.notice(
            f"{book.platform.name} n'accepte pas plus de {fr(maximum)} : {some(capped)}."
        )
    if replaced:
        journal.notice(f"l'import remplacera les notes que la liste donnait à {some(replaced)}.")
    name = Path(book.sheet.name).with_suffix(".csv").name
    return name, to_csv([book.sheet.header, *rows.values()], delimiter=",")


def feedback_archive(pages: dict[str, bytes]) -> bytes:
    """Une archive sans date, qui ne change donc qu'avec son contenu."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, page in pages.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, page, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
