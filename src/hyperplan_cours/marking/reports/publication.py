"""Tout ce que montre le dossier des notes, et de quels faits chaque fichier dépend."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking.gradebook.facts import Account
from hyperplan_cours.marking.gradebook.marks import Report, digest
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.gradebook.register import Register
from hyperplan_cours.marking.gradebook.results import Runner
from hyperplan_cours.marking.gradebook.totals import Total
from hyperplan_cours.marking.intake.classroom import Classroom, Party
from hyperplan_cours.marking.journal import Journal
from hyperplan_cours.marking.platforms.export import feedback_archive, grade_sheet
from hyperplan_cours.marking.reports import feedback, recall, stamp, tables
from hyperplan_cours.marking.reports.marking_page import marking_page
from hyperplan_cours.marking.reports.outputs import Output
from hyperplan_cours.marking.reports.statistics import statistics_page
from hyperplan_cours.marking.spreadsheet import fold
from hyperplan_cours.marking.status import Status

Files = Iterator[tuple[str, Output | None]]


@dataclass
class Marked:
    """Un devoir corrigé."""

    room: Classroom
    master: Master
    reports: dict[Party, Report]
    runner: Runner
    totals: dict[Party, list[Total]]


def _file_name(name: str, is_proven: bool = False) -> str:
    """Un nom que tout système accepte ; celui d'un dossier de remises a fait ses preuves."""
    safe = re.sub(r"[/\\\x00-\x1f]" if is_proven else r'[/\\\x00-\x1f:*?"<>|]|^\.', "_", name)
    is_fit = safe == name and len(name.encode()) < 240
    return name if is_fit else f"{safe[:50]}-{digest(name)[:8]}{Path(safe).suffix[:9]}"


def _inputs(total: Total, master_key: str) -> str:
    """Tout ce que dit un total ; ses clés et ses empreintes tiennent lieu du plus lourd."""
    report = total.report
    heavy = {"report", "copy", "marks", "master", "steps", "question", "work", "html"}
    parts = (total, report, report.copy, *report.marks)
    return stamp(
        master_key, [[v for k, v in vars(part).items() if k not in heavy] for part in parts]
    )


class Publication:
    def __init__(self, record: Record, register: Register, journal: Journal) -> None:
        self.record, self.register, self.journal = record, register, journal
        self.terms: dict[str, list[Account]] = {}
        self.sections: dict[tuple[str, str], tuple[str, Callable[[], str]]] = {}
        accounts = record.facts.accounts
        for account in sorted(accounts, key=lambda a: (fold(a.student), a.student, a.assignment)):
            self.terms.setdefault(account.student, []).append(account)
            key = account.heritage.get("section", "")
            self.sections[account.assignment, account.student] = key, partial(self._inherited, key)

    def _inherited(self, key: str) -> str:
        return self.record.file(key).decode() if key else ""

    def _page(self, student: str, accounts: list[Account], shown: list[Account]) -> Output:
        sections = {a.assignment: self.sections[a.assignment, student] for a in shown}

        def make() -> bytes:
            texts = {name: text() for name, (_, text) in sections.items()}
            return feedback.student_page(student, accounts, texts)

        said = [(a.now.title, a.now.text, a.now.row, a.final.text, a.revisions) for a in accounts]
        return Output(stamp(student, said, [key for key, _ in sections.values()]), make)

    def _replies(self, marked: Marked) -> Output | None:
        """Le retour d'une copie terminée résume aussi les devoirs précédents, sauf en équipe."""
        name = marked.master.name
        pages: dict[str, Output] = {}
        for party, totals in marked.totals.items():
            if not all(total.is_final for total in totals):
                continue
            terms = [[a for a in self.terms[t.student] if a.assignment <= name] for t in totals]
            own = [self._page(term[0].student, term, term[-1:]) for term in terms]
            shared = partial(feedback.team_page, self.record, totals, [term[-1] for term in terms])
            page = Output(stamp([page.stamp for page in own]), shared) if party.team else own[0]
            places = {d.identity: d.reply for d in party.deposits if d.reply}
            pages |= dict.fromkeys(places.values(), page)

        def make() -> bytes:
            return feedback_archive({place: page.make() for place, page in pages.items()})

        return (
            Output(stamp([(k, page.stamp) for k, page in pages.items()]), make) if pages else None
        )

    def _resemblances(self, marked: Marked) -> tuple[str, int]:
        master, copies = marked.master, [party.copy for party in marked.reports]

        def compare() -> tuple[str, int]:
            from hyperplan_cours.marking.reports import similarity  # il importe matplotlib

            return similarity.report(master, copies)

        work = [(party.label, report.run) for party, report in marked.reports.items()]
        return recall(self.record, master, work, compare)

    def _marking_page(self, marked: Marked) -> bytes:
        expected = marked.runner.expected(marked.master, [party.copy for party in marked.reports])
        page = marking_page(marked.master, marked.reports, expected, self.record, self.register)
        self.record.forget_unused(marked.master.name)  # tout ce qui sert encore vient d'être lu
        return page

    def _assignment(self, marked: Marked) -> Files:
        master, reports, name = marked.master, list(marked.reports.values()), marked.master.name
        totals = [total for own in marked.totals.values() for total in own]
        for total in totals:
            inputs = _inputs(total, marked.room.assignment.masters[-1])
            self.sections[name, total.student] = (
                inputs,
                cache(partial(feedback.section, self.record, total)),
            )
        resemblances, pairs = self._resemblances(marked)
        self._conclude(name, reports, totals, pairs)
        entries = [self.register.by_key.get(m.key) for report in reports for m in report.marks]
        whole = stamp(
            [self.sections[name, total.student][0] for total in totals],
            [[entry.id for entry in own] for own in entries if own],
            [deposit.received for party in marked.reports for deposit in party.deposits],
        )
        yield f"reponses-{name}.html", Output(whole, partial(self._marking_page, marked))
        yield (
            f"statistiques-{name}.html",
            Output(whole, partial(statistics_page, master, reports, totals)),
        )
        yield f"ressemblances-{name}.html", Output.of(resemblances.encode(errors="replace"))
        yield f"plateforme/retours-{name}.zip", self._replies(marked)
        for party in marked.reports:
            for rank, deposit in enumerate(party.history, 1):
                folder, taken = f"copies/{name}/{_file_name(party.label)}/{rank}", set()
                for file, key in deposit.files:
                    file = f"{key[:8]}-{file}" if file.casefold() in taken else file
                    taken.add(file.casefold())
                    yield (
                        f"{folder}/{_file_name(file)}",
                        Output(key, partial(self.record.file, key)),
                    )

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
            yield (f"plateforme/notes-{name}.csv", Output.of(grade_sheet(room, own, self.journal)))
        folders = {deposit.identity for deposit in facts.deposits}
        for student, term in self.terms.items():
            name = _file_name(student, student in folders)
            yield f"retours/{name}.html", self._page(student, term, term)
        yield "notes.csv", Output.of(tables.by_assignment(accounts))
        yield "bilan.csv", Output.of(tables.by_student(self.terms, facts))
        yield "changements.csv", Output.of(tables.history(facts))
