"""Les tableaux de l'enseignant : ``notes.csv``, ``bilan.csv`` et ``changements.csv``."""

from hyperplan._common import fr
from hyperplan_cours.marking.gradebook.facts import COLUMNS, Account, Facts
from hyperplan_cours.marking.spreadsheet import protect, to_csv
from hyperplan_cours.marking.status import Status


def by_assignment(accounts: list[Account]) -> bytes:
    rows = [
        [protect(a.student), protect(a.assignment), *a.now.row[:-1], protect(a.now.row[-1])]
        for a in accounts
    ]
    return to_csv([COLUMNS, *rows])


def by_student(terms: dict[str, list[Account]], facts: Facts) -> bytes:
    """Une copie absente vaut 0 ; une dispense ou une note en attente ne compte pas."""
    maxima = dict(sorted((account.assignment, account.now.maximum) for account in facts.accounts))
    people = {person.label: person.ids for person in facts.people}
    rows = [["étudiant", "matricule", "courriel", *maxima, "total", "sur", "en attente"]]
    for student, accounts in terms.items():
        cells, points = dict.fromkeys(maxima, str(Status.MISSING)), 0.0
        for account in accounts:
            now = account.now
            if now.points is not None:
                cells[account.assignment], points = fr(now.points), points + now.points
            elif now.text != Status.MISSING:
                cells[account.assignment] = (
                    now.text if now.text == Status.EXCUSED else Status.PENDING
                )
        waiting = [name for name in maxima if cells[name] == Status.PENDING]
        counted = [name for name in maxima if cells[name] not in (Status.PENDING, Status.EXCUSED)]
        ids = [people.get(student, {}).get(kind, "") for kind in ("matricule", "courriel")]
        figures = [*cells.values(), fr(points), fr(sum(maxima[name] for name in counted))]
        rows.append([*map(protect, [student, *ids]), *figures, protect(", ".join(waiting))])
    return to_csv([[*map(protect, rows[0])], *rows[1:]])


def history(facts: Facts) -> bytes:
    rows = [[*map(protect, change)] for change in facts.changes]
    return to_csv([["date", "devoir", "étudiant", "avant", "après", "cause"], *rows])
