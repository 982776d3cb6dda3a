"""``saisie.csv`` : la vue du registre que l'on modifie dans un tableur."""

from pathlib import Path

from hyperplan._common import fr
from hyperplan_cours.marking import storage
from hyperplan_cours.marking.gradebook import migration
from hyperplan_cours.marking.gradebook.marks import Mark, Report, key_of
from hyperplan_cours.marking.gradebook.reading import MAIN, Row, absorb, open_sheet, read_rows
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.gradebook.register import Register, Standing, value_of
from hyperplan_cours.marking.gradebook.results import keep_seen
from hyperplan_cours.marking.intake.classroom import Party
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.spreadsheet import Sheet, find_sheets, fold, protect, to_csv, to_number
from hyperplan_cours.marking.status import Status

COLUMNS = ["devoir", "question", "étudiant", "état", "automatique", "sur", "note", "commentaire"]
COLUMNS += ["clé", "empreinte", "correcteur", "version"]


def open_sheets(folder: Path) -> list[Sheet]:
    """``saisie.csv``, vide s'il manque, puis toutes les autres feuilles de saisie du dossier."""
    main = folder / MAIN
    others = [open_sheet(path) for path in find_sheets(folder, "saisie") if path != main]
    return [open_sheet(main) if main.exists() else Sheet(MAIN, list(COLUMNS), {}), *others]


def _apply(mark: Mark, report: Report, standing: Standing) -> str:
    """Inscrit la note en vigueur, ou dit ce qui s'y oppose."""
    mark.comment, note = standing.comment, to_number(standing.note)
    if standing.is_disputed:
        mark.status, mark.automatic = Status.DISPUTED, None
        report.notes.append((Status.DISPUTED, mark.question.title))
        return f"désaccord, {standing.authors}. Tranchez dans la page de correction ou dans {MAIN}"
    if not standing.note:
        return ""
    if note is None or not 0 <= note <= mark.question.points:
        mark.status, mark.automatic = Status.PENDING, None
        return f"« {standing.note} » n'est pas un nombre entre 0 et {fr(mark.question.points)}"
    mark.entered, mark.status, mark.criteria = note, Status.ENTERED, standing.criteria
    read = {entry.fingerprint for entry in standing.noted}
    is_same_answer = mark.fingerprint.partition("-")[0] in {f.partition("-")[0] for f in read}
    if mark.fingerprint in read or (is_same_answer and mark.automatic in (note, None)):
        return ""
    mark.status = Status.CHANGED
    report.notes.append((Status.CHANGED, mark.question.title))
    cause = "la note automatique a changé depuis la saisie" if is_same_answer else Status.CHANGED
    return (
        f"{cause} de la note {standing.note}. Relisez la réponse, puis confirmez dans la page de "
        f"correction, ou videz la case « empreinte » de {MAIN}"
    )


class Merge:
    """Réunit les feuilles dans le registre, note les copies, puis réécrit ``saisie.csv``."""

    def __init__(
        self, record: Record, register: Register, work: list[tuple[Party, Report]], journal: Journal
    ) -> None:
        self.record, self.register, self.work, self.journal = record, register, work, journal
        self.folder, reports = record.folder, [report for _, report in work]
        self.inherited = migration.inherited_keys(record.facts)
        pairs = [(i, report, mark) for report in reports for i, mark in enumerate(report.marks)]
        # Les questions rédigées d'abord, et toute la classe à la suite pour chacune.
        pairs.sort(key=lambda p: (p[1].copy.master.name, bool(p[2].question.checks), p[0]))
        self.live = {mark.key: (report, mark) for _, report, mark in pairs}
        self.assignments = {report.copy.master.name for report in reports}
        aliases: dict[str, str] = {}
        for key, (report, mark) in self.live.items():
            copy = report.copy
            register.describe(key, [copy.master.name, mark.question.title, copy.student])
            aliases |= {key_of(old, copy.master, mark.question): key for old in copy.former}
        register.redirect(aliases, set(self.live))

    def _absorb(self, sheet: Sheet) -> list[Row]:
        self._learn_former_labels(sheet)
        rows = read_rows(sheet, self.register, set(self.live))
        absorb(sheet, rows, self.register)
        if lost := [f"ligne {row.line}" for row in rows if row.note and not row.key]:
            self.journal.problem(
                f"{sheet.name}, {some(lost)} : cette note n'a pas de clé, et n'est pas comptée. "
                "Un bonus ou une pénalité s'inscrit dans ajustements.csv."
            )
        return rows

    def _learn_former_labels(self, sheet: Sheet) -> None:
        """Une feuille plus ancienne que le registre nomme l'étudiant comme son dossier d'alors."""
        names = {row["student"] for _, row in sheet.records(student="étudiant")}
        for report, mark in self.live.values():
            for old in names.intersection(report.copy.former):
                key = key_of(old, report.copy.master, mark.question)
                if key not in self.register.labels:
                    self.register.describe(key, [report.copy.master.name, mark.question.title, old])

    def _notes(self) -> dict[str, str]:
        return {key: self.register.standing(key).note for key in self.register.by_key}

    def _tell_restored(self, rows: list[Row]) -> None:
        shown = {(self.register.current_key(row.key), value_of(row.note)) for row in rows}
        notes = self._notes().items()
        if absent := [key for key, note in notes if note and (key, value_of(note)) not in shown]:
            self.journal.notice(
                f"{MAIN} ne montrait plus ces notes, qui sont rétablies : "
                f"{some([self.register.where(key) for key in absent], 3)}. Pour retirer une note, "
                "videz sa case."
            )

    def _is_orphan(self, key: str, assignment: str) -> bool:
        is_known = key in self.live or key in self.inherited
        return not is_known and (not assignment or assignment in self.assignments)

    def _tell_changes(self, before: dict[str, str]) -> None:
        for key in self.register.by_key:
            now, old, where = self.register.standing(key), before.get(key), self.register.where(key)
            assignment = self.register.labels[key][-1][0]
            changed = value_of(now.note) != value_of(old or "")
            if old and changed and now.note:
                self.journal.notice(f"{where} : {now.note} remplace {old} ({now.authors}).")
            elif old and changed and not now.is_disputed:
                self.journal.problem(f"{where} : la note {old} a été effacée. Est-ce voulu ?")
            if now.noted and self._is_orphan(key, assignment):
                self.journal.problem(
                    f"{where} : la note {now.note or now.authors} est gardée, mais ne correspond à "
                    "aucune copie. Si le dossier a changé de nom, relancez avec --renommer ANCIEN "
                    f"NOUVEAU ; sinon, videz sa case dans {MAIN}."
                )

    def read(self) -> None:
        before = self._notes()
        self.main, *others = open_sheets(self.folder)
        self.rows = self._absorb(self.main)
        self._tell_restored(self.rows)
        for sheet in others:
            self._absorb(sheet)
        self._tell_changes(before)
        facts, moved = self.record.facts, []
        facts.aliases = {old: new for old, new in facts.aliases.items() if old in facts.labels}
        for party, report in self.work:
            standings = [self.register.standing(mark.key) for mark in report.marks]
            moved += keep_seen(self.record, report, party, [bool(s.noted) for s in standings])
            is_unseen = report.copy.has(Status.WITHDRAWN) or report.copy.has(Status.FAILURE)
            if not is_unseen:
                migration.bind(self.register, report)
            for mark, standing in zip(report.marks, standings, strict=True):
                if is_unseen and mark.fingerprint not in {e.fingerprint for e in standing.entries}:
                    continue  # cette note attend sa copie : il n'y a rien à relire
                if problem := _apply(mark, report, standing):
                    self.journal.problem(f"{self.register.where(mark.key)} : {problem}.")
            if any(mark.entered is not None for mark in report.marks):
                absence = (Status.MISSING, Status.UNREADABLE)
                report.notes = [
                    (Status.BY_HAND, "") if status in absence else (status, where)
                    for status, where in report.notes
                ]
        if moved:
            self.journal.notice(
                "réexécuté, le même code affiche autre chose, mais ces notes tiennent aux sorties "
                f"qui ont été lues : {some([*map(self.register.where, moved)])}. Pour noter les "
                "nouvelles, videz la note et celle de la question suivante."
            )

    def _cells(self, key: str) -> dict[str, str]:
        """Les cases que le registre et la copie dictent pour cette clé."""
        standing = self.register.standing(key)
        note = standing.note
        cells = {
            "note": protect(note) if note[:1] in "=+@-" and to_number(note) is None else note,
            "commentaire": protect(standing.comment),
            "clé": key,
            "correcteur": protect(standing.authors),
            "version": standing.version,
        }
        if labels := self.register.labels.get(key):
            cells |= dict(zip(COLUMNS, map(protect, labels[-1]), strict=False))
        if note:
            cells["empreinte"] = standing.noted[-1].fingerprint
        if key in self.live:
            mark = self.live[key][1]
            automatic = "" if mark.automatic is None else fr(mark.automatic)
            cells |= {"état": mark.status, "automatique": automatic}
            cells["sur"] = fr(mark.question.points)
            if not note or mark.status == Status.ENTERED:
                cells["empreinte"] = mark.fingerprint
        return cells

    def write(self) -> None:
        """Garde l'ordre des lignes et les colonnes ajoutées.

        Seules disparaissent les lignes en double, et les lignes vides d'une copie disparue.
        """
        sheet, path = self.main, self.folder / MAIN
        known = {fold(title): title for title in COLUMNS}
        header = [known.get(fold(title), title) for title in sheet.header]
        header += [title for title in COLUMNS if title not in header]
        keyed = [(self.register.current_key(row.key), sheet.rows[row.line]) for row in self.rows]
        present = {key for key, _ in keyed}
        wanted = [*self.live, *(k for k in self.register.by_key if self.register.standing(k).noted)]
        keyed += [(key, []) for key in dict.fromkeys(wanted) if key not in present]
        rows, written = [header], set()
        for key, old in keyed:
            row = old + [""] * (len(header) - len(old))
            for title, value in self._cells(key).items() if key else ():
                row[header.index(title)] = value
            filled = {title for title, cell in zip(header, row, strict=True) if cell}
            is_stale = self._is_orphan(key, row[header.index("devoir")])
            is_empty = not filled & {"note", "commentaire", "correcteur"}
            if not key or filled - set(COLUMNS) or not (key in written or (is_stale and is_empty)):
                rows.append(row)
                written.add(key)
        if path.exists():
            storage.back_up(path, self.folder)
        storage.write(path, to_csv(rows))
