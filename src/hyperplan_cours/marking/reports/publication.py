"""Refait, d'après le registre, tout ce que montre le dossier des notes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hyperplan._common import fr
from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking import storage
from hyperplan_cours.marking.gradebook import changes
from hyperplan_cours.marking.gradebook.facts import Account
from hyperplan_cours.marking.gradebook.marks import Report, Work, digest
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.gradebook.register import Register
from hyperplan_cours.marking.gradebook.totals import Total
from hyperplan_cours.marking.intake.classroom import Classroom, Party
from hyperplan_cours.marking.journal import Journal
from hyperplan_cours.marking.platforms.export import feedback_archive, grade_sheet
from hyperplan_cours.marking.reports import feedback, recall, similarity, typeset
from hyperplan_cours.marking.reports.marking_page import marking_page
from hyperplan_cours.marking.reports.statistics import statistics_page
from hyperplan_cours.marking.spreadsheet import fold, protect, to_csv
from hyperplan_cours.marking.status import Status
from hyperplan_cours.personal import Personal

COLUMNS = ["étudiant", "devoir", "total", "sur", "code", "rédaction", "points en attente"]
COLUMNS += ["état", "remarques"]
Files = Iterator[tuple[str, bytes]]  # sans contenu, le fichier ne doit pas exister


@dataclass
class Marked:
    """Un devoir corrigé."""

    room: Classroom
    master: Master
    reports: dict[Party, Report]
    expected: dict[Personal, Work]
    totals: dict[Party, list[Total]]


def _file_name(name: str, is_proven: bool = False) -> str:
    """Un nom que tout système accepte ; celui d'un dossier de remises a fait ses preuves."""
    safe = re.sub(r"[/\\\x00-\x1f]" if is_proven else r'[/\\\x00-\x1f:*?"<>|]|^\.', "_", name)
    is_fit = safe == name and len(name.encode()) < 240
    return name if is_fit else f"{safe[:50]}-{digest(name)[:8]}{Path(safe).suffix[:9]}"


def _term_sheet(terms: dict[str, list[Account]], record: Record) -> bytes:
    """Une ligne par étudiant. Une copie absente vaut 0 ; une dispense ou une attente, rien."""
    maxima = {account.assignment: account.now.maximum for account in record.facts.accounts}
    names, people = sorted(maxima), {person.label: person.ids for person in record.facts.people}
    rows = [
        ["étudiant", "matricule", "courriel", *map(protect, names), "total", "sur", "en attente"]
    ]
    for student, accounts in terms.items():
        cells, points, maximum, waiting = dict.fromkeys(names, str(Status.MISSING)), 0.0, 0.0, []
        for account in accounts:
            cells[account.assignment] = account.now.row[0] or account.now.text
            if account.now.points is not None:
                points, maximum = points + account.now.points, maximum + account.now.maximum
            elif account.now.text != Status.EXCUSED and account.now.copy + len(account.now.row[0]):
                cells[account.assignment] = Status.PENDING
                waiting.append(account.assignment)
        maximum += sum(maxima[name] for name in names if cells[name] == Status.MISSING)
        ids = [people.get(student, {}).get(kind, "") for kind in ("matricule", "courriel")]
        figures = [*cells.values(), fr(points), fr(maximum), protect(", ".join(waiting))]
        rows.append([*map(protect, [student, *ids]), *figures])
    return to_csv(rows)


class Publication:
    def __init__(self, record: Record, register: Register, journal: Journal) -> None:
        self.record, self.register, self.journal = record, register, journal
        self.terms: dict[str, list[Account]] = {}
        self.sections: dict[tuple[str, str], str] = {}
        order = sorted(
            record.facts.accounts, key=lambda a: (fold(a.student), a.student, a.assignment)
        )
        for account in order:
            self.terms.setdefault(account.student, []).append(account)
            if key := account.heritage.get("section"):
                self.sections[account.assignment, account.student] = record.file(key).decode()

    def _page(self, title: str, accounts: list[Account], shown: list[Account]) -> bytes:
        sections = {a.assignment: self.sections.get((a.assignment, a.student), "") for a in shown}
        return feedback.student_page(title, accounts, sections)

    def _reply(self, name: str, party: Party, totals: list[Total]) -> bytes:
        """Les membres d'une équipe reçoivent le même fichier : rien n'y est personnel."""
        terms = [[a for a in self.terms[t.student] if a.assignment <= name] for t in totals]
        if not party.team:
            return self._page(party.label, terms[0], terms[0][-1:])
        is_shared = len({repr(term[-1].revisions) for term in terms}) == 1
        revisions = terms[0][-1].revisions if is_shared else []
        return feedback.team_page(party.label, totals, revisions)

    def _assignment(self, marked: Marked) -> Files:
        master, reports, name = marked.master, list(marked.reports.values()), marked.master.name
        for report in reports:
            typeset(self.record, report)
        totals = [total for own in marked.totals.values() for total in own]
        self.sections |= {(name, total.student): feedback.section(total) for total in totals}
        page = marking_page(master, marked.reports, marked.expected, self.record, self.register)
        yield f"reponses-{name}.html", page
        yield f"statistiques-{name}.html", statistics_page(master, reports, totals)
        copies = [report.copy for report in reports]
        work = [repr(master), *((copy.student, repr(copy.steps)) for copy in copies)]
        text, pairs = recall(self.record, work, lambda: similarity.report(master, copies))
        yield f"ressemblances-{name}.html", text.encode(errors="replace")
        self._conclude(name, reports, totals, pairs)
        replies: dict[str, bytes] = {}
        for party, own in marked.totals.items():
            places = list({d.identity: d.reply for d in party.deposits if d.reply}.values())
            if places and all(total.is_final for total in own):
                replies |= dict.fromkeys(places, self._reply(name, party, own))
            for rank, deposit in enumerate(party.history, 1):
                folder, taken = f"copies/{name}/{_file_name(party.label)}/{rank}", set()
                for file, key in deposit.files:
                    file = f"{key[:8]}-{file}" if file.casefold() in taken else file
                    taken.add(file.casefold())
                    yield f"{folder}/{_file_name(file)}", self.record.file(key)
        yield f"plateforme/retours-{name}.zip", feedback_archive(replies)

    def _conclude(self, name: str, reports: list[Report], totals: list[Total], pairs: int) -> None:
        present = [report for report in reports if not report.is_missing]
        flagged = sum(bool(report.notes or report.copy.flags) for report in present)
        print(
            f"\n{name}. Copies : {len(present)}, dont {flagged} avec une remarque ; absentes : "
            f"{len(reports) - len(present)}. Notes définitives : {sum(t.is_final for t in totals)}."
        )
        marks = [mark for report in present for mark in report.marks]
        if pending := sum(mark.points is None or mark.status == Status.CHANGED for mark in marks):
            page = self.record.folder / f"reponses-{name}.html"
            print(f"Réponses à corriger : {pending}, dans {page} ou dans saisie.csv.")
        if pairs:
            print(f"Paires de copies qui se ressemblent : {pairs} (ressemblances-{name}.html).")

    def files(self, rooms: list[Classroom], marked: list[Marked], held: set) -> Files:
        facts = self.record.facts
        for assignment in marked:
            yield from self._assignment(assignment)
        accounts = [account for term in self.terms.values() for account in term]
        for room in rooms:
            name = room.assignment.name
            own = [a for a in accounts if a.assignment == name and (name, a.student) not in held]
            yield (
                f"plateforme/notes-{name}.csv",
                grade_sheet(room, own, self.journal),
            )
        folders = {deposit.identity for deposit in facts.deposits}
        for student, term in self.terms.items():
            name = _file_name(student, student in folders)
            yield f"retours/{name}.html", self._page(student, term, term)
        rows = [
            [protect(a.student), protect(a.assignment), *a.now.row[:-1], protect(a.now.row[-1])]
            for a in accounts
        ]
        yield "notes.csv", to_csv([COLUMNS, *rows])
        yield "bilan.csv", _term_sheet(self.terms, self.record)
        rows = [[*map(protect, change)] for change in facts.changes]
        yield "changements.csv", to_csv([changes.COLUMNS, *rows])

    def write(self, files: dict[str, bytes]) -> None:
        """Écrit ces fichiers, et retire ceux de la dernière fois qui n'ont plus lieu d'être."""
        folder, facts = self.record.folder, self.record.facts
        for name in sorted(facts.outputs.keys() | files.keys()):
            path, content = folder / name, files.get(name)
            if name in ("notes.csv", "bilan.csv") and path.exists():
                found = path.read_bytes()
                if found != content and storage.checksum(found) != facts.outputs.get(name):
                    self.journal.notice(
                        f"{name} a été modifié ; votre version est dans "
                        f"« {storage.back_up(path, folder)} ». Les notes se saisissent dans la "
                        "page de correction ou dans saisie.csv."
                    )
            if not content and path.exists():
                path.unlink()
                while (path := path.parent) != folder and not any(path.iterdir()):
                    path.rmdir()
        facts.outputs = {}
        for name, content in files.items():
            if content:
                storage.write(folder / name, content)
                facts.outputs[name] = storage.checksum(content) if name.endswith(".csv") else ""
