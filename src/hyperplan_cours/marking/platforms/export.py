"""Ce que la plateforme reprend : la feuille de nos notes définitives, et l'archive des retours."""

import io
import zipfile
from datetime import datetime, timedelta

from hyperplan._common import fr
from hyperplan_cours.marking.gradebook.facts import Account
from hyperplan_cours.marking.intake.classroom import Classroom
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.platforms.base import Grade
from hyperplan_cours.marking.spreadsheet import protect, to_csv, to_number
from hyperplan_cours.marking.status import Status

# Un commentaire ou un retour déposé rajeunit aussi une note de la plateforme. Ce qui vient de
# changer ici doit pourtant passer, si tard qu'on le dépose. Le reste est sans doute déjà là-bas, et
# n'a pas à défaire ce qu'on y a changé depuis.
FRESH, EARLIER = timedelta(days=365), timedelta(days=1)


def grade_sheet(room: Classroom, accounts: list[Account], journal: Journal) -> bytes:
    """Rien s'il n'y a pas de note à déposer. Chaque compte retient celles qui sont parties."""
    if not (book := room.gradebook):
        return b""
    platform, listed, grades = book.platform, room.assignment.list_received, []
    locked, theirs, replaced, capped, zeros, gone = [], [], [], [], [], []
    latest = max([listed, *(account.settled for account in accounts)])
    for account in accounts:
        student, now = room.students.get(account.student), account.now
        if not student or student.line is None:
            continue
        row, maximum = list(book.sheet.rows[student.line]), to_number(book.maximum) or now.maximum
        held = to_number(row[book.column])
        if now.points is None:
            is_there = account.exported and (held is not None or listed <= account.settled)
            gone += [account.student] if is_there and now.text == Status.MISSING else []
            continue
        grade = round(now.points / now.maximum * maximum, 2)
        if grade > maximum and not platform.allows_excess:
            grade = maximum
            capped.append(account.student)
        case = f"{account.student} ({row[book.column] or 'rien'} là-bas, {fr(grade)} ici)"
        is_foreign = held not in (None, grade, *account.exported)
        if student.is_locked:
            locked += [case] if held != grade else []
        elif is_foreign and account.exported and listed > account.settled:
            theirs.append(case)
        else:
            replaced += [case] if is_foreign else []
            zeros += [account.student] if platform.ignores_zero and 0 == grade != held else []
            account.exported = sorted({*account.exported, grade, grade if held is None else held})
            row = [protect(cell) if cell[:1] in "=+-@" else cell for cell in row]
            row[book.column] = f"{grade:.2f}".replace(".", "," if "," in book.maximum else ".")
            time = max(listed, account.settled)
            is_fresh = time == latest and (held != grade or time > listed)
            grades.append(
                Grade(row, datetime.fromisoformat(time) + (FRESH if is_fresh else EARLIER))
            )
    where = f"{room.assignment.name}, {platform.name}"
    if locked:
        journal.problem(
            f"{where} : note verrouillée, donc non exportée, pour {some(locked)}. Déverrouillez-la "
            "dans le carnet de notes, puis donnez une liste à jour."
        )
    for names, message in (
        (theirs, "note changée sur la plateforme après la nôtre, et laissée telle quelle, pour"),
        (replaced, "l'import remplacera une note qui ne vient pas d'ici, pour"),
        (gone, "la note d'une copie retirée reste là-bas ; effacez-la vous-même, pour"),
        (capped, "le bonus s'arrête à la note maximale pour"),
        (zeros, "les versions récentes n'importent pas un zéro ; vérifiez celui de"),
    ):
        if names:
            journal.notice(f"{where} : {message} {some(names, len(names))}.")
    return to_csv(platform.upload(book, grades), ",", platform.encoding) if grades else b""


def feedback_archive(pages: dict[str, bytes]) -> bytes:
    """Une archive sans date, qui ne change donc qu'avec son contenu."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, page in pages.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, page, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()
