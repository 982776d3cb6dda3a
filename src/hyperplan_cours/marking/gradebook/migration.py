"""Verse au registre un dossier des versions 0.1 (``saisie.csv`` seul) et 0.2 (``registre.json``).

Ces dossiers ne gardaient ni les copies ni les corrigés. Tant qu'une copie n'est pas redonnée, son
étudiant hérite donc de ce que disaient ``notes.csv`` et sa page : c'est ``Account.heritage``.
"""

import json
import os
import re
import shutil
from html import unescape
from pathlib import Path

from hyperplan_cours.marking import storage
from hyperplan_cours.marking.gradebook.facts import COLUMNS, Account, Entry, Facts, Outcome, Person
from hyperplan_cours.marking.gradebook.marks import Report, digest, key_of
from hyperplan_cours.marking.gradebook.reading import MAIN, open_sheet
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.gradebook.register import Register, value_of
from hyperplan_cours.marking.gradebook.results import comments_on
from hyperplan_cours.marking.intake.classroom import Classroom
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.spreadsheet import Sheet, fold, read_sheet, to_number
from hyperplan_cours.marking.status import Status

TEXT_ONLY = 9  # la longueur d'une ancienne empreinte
POINTS = re.compile(r'<h3[^>]* id="(v1-\w+)">.*?class="points">(.*?) /', re.DOTALL)


def _read_register(record: Record, path: Path) -> None:
    facts = record.facts
    try:
        data = json.loads(path.read_bytes())
        facts.name, facts.labels, facts.aliases = data["name"], data["labels"], data["aliases"]
        facts.entries = [Entry(**entry) for entry in data["entries"]]
        facts.people = [Person(**person) for person in data["people"]]
        facts.adjustments = data["adjustments"]
        for name, (file, header, rows, column) in data["lists"].items():
            assignment = facts.assignment(name)
            assignment.lists = [record.keep(Sheet(file, header, dict(rows)).to_bytes())]
            assignment.column, assignment.list_received = column, record.now
    except (ValueError, LookupError, TypeError) as error:
        raise ValueError(
            f"« {path} » est abîmé. Reprenez-en un double, ou sortez-le du dossier : les notes de "
            f"{MAIN} suffiront, sans leur historique."
        ) from error


def _latest(folder: Path, stem: str) -> list[Path]:
    backups = folder.glob(f"sauvegardes/{stem}-????-??-??-*.csv")
    return sorted(backups, key=lambda path: path.stat().st_mtime)[-1:]


def _sections(record: Record) -> dict[str, list[str]]:
    """Les sections de la page de chaque étudiant : chacune commence par le titre d'un devoir."""
    pages = {}
    for path in sorted(record.folder.glob("retours/*.html")):
        page = path.read_text("utf-8", errors="replace").partition("</main>")[0]
        if title := re.search(r"retour sur vos devoirs</p>\s*<h1>(.*?)</h1>", page, re.DOTALL):
            record.facts.outputs[f"retours/{path.name}"] = ["", ""]
            start = r'(?=<h2>[^<]*</h2>\s*<p(?: class="(?:total|box)|>Copie de l))'
            pages[unescape(title[1])] = re.split(start, page)[1:]
    return pages


def _inherit(record: Record, summary: Path) -> None:
    facts, pages, sheet = record.facts, _sections(record), record.folder / MAIN
    notes: dict[tuple[str, str], dict[str, str]] = {}
    owners = {key: labels[-1][0] for key, labels in facts.labels.items()}  # le devoir d'une clé
    columns = {"key": "clé", "assignment": "devoir", "student": "étudiant", "note": "note"}
    for _, row in open_sheet(sheet).records(**columns, text="empreinte") if sheet.exists() else ():
        if len(row["text"]) == TEXT_ONLY:
            facts.texts[row["key"]] = row["text"]
        notes.setdefault((row["assignment"], row["student"]), {})[row["key"]] = row["note"]
        owners[row["key"]] = row["assignment"]
    table = read_sheet(summary, {"total", "sur"}.issubset, "un bilan")
    for _, cells in table.records(**{title: title for title in COLUMNS}):
        student, name, *figures = cells.values()
        is_absent, own = not cells["total"], notes.get((name, student), {})
        points = None if Status.CHANGED in cells["état"] else to_number(cells["total"])
        text = Status.PENDING if points is None else f"{cells['total']} / {cells['sur']}"
        now = Outcome(Status.MISSING if is_absent else text, points, to_number(cells["sur"]) or 0)
        now.title, now.row, now.copy = name, figures, int(not is_absent)
        heritage = {"notes": {} if is_absent else own, "adjustments": list(facts.adjustments)}
        for section in pages.get(student, []):
            if name in map(owners.get, shown := dict(POINTS.findall(section))):
                heritage |= {"notes": shown, "section": record.keep(section.encode())}
                now.title = unescape(section[len("<h2>") : section.index("</h2>")])
        final = Outcome() if points is None else now
        facts.assignment(name)
        facts.accounts.append(Account(name, student, now, final, record.now, heritage=heritage))


def migrate(record: Record, journal: Journal) -> None:
    """Remplit un registre neuf avec ce que le dossier contient déjà."""
    folder, old = record.folder, record.folder / "registre.json"
    record.facts.name = os.urandom(6).hex()
    if old.exists():
        _read_register(record, old)
    elif not (folder / MAIN).exists():
        for backup in _latest(folder, "saisie"):
            storage.write(folder / MAIN, backup.read_bytes(), like=backup)
            journal.notice(f"{MAIN} manquait : ses notes sont rétablies d'après « {backup} ».")
    summaries = [folder / ".reprise" / "notes", folder / "notes.csv", *_latest(folder, "notes")]
    if summary := next(filter(Path.exists, summaries), None):
        _inherit(record, summary)
        record.facts.outputs["notes.csv"] = ["", storage.checksum(summary.read_bytes())]
    for path in folder.glob("plateforme/*.*"):  # Canvas reprendrait leurs vieilles cases
        storage.back_up(path, folder)
        record.facts.outputs[f"plateforme/{path.name}"] = ["", ""]


def tidy(folder: Path) -> None:
    """Une fois le registre écrit, range ce qu'il remplace."""
    if (old := folder / "registre.json").exists():
        storage.back_up(old, folder)
        old.unlink()
    shutil.rmtree(folder / ".reprise", ignore_errors=True)


def bind(register: Register, report: Report) -> None:
    """Attache à sa réponse une saisie dont l'empreinte manque, ou ne couvrait que le texte.

    Si du code a changé avant elle, une expérience est à relire, et la réponse qui la commente.
    """
    is_rewritten = False
    for index, mark in enumerate(report.marks):
        question, facts = mark.question, register.facts
        olds = [e for e in register.standing(mark.key).entries if len(e.fingerprint) <= TEXT_ONLY]
        if not (olds or facts.texts):
            continue
        text = "r" + digest([step.source for step, _ in mark.work if step.is_own])[:8]
        is_trial = question.answer.is_code and not question.checks
        is_stale = is_rewritten and (is_trial or comments_on(report.copy.master, index))
        for entry in olds:
            if not entry.fingerprint or (entry.fingerprint == text and not is_stale):
                entry.fingerprint = mark.fingerprint
        keys = [mark.key, *(key_of(i, report.copy.master, question) for i in report.copy.former)]
        before = next((facts.texts[key] for key in keys if key in facts.texts), text)
        is_rewritten |= question.answer.is_code and before != text


def heirs(facts: Facts, room: Classroom) -> set[str]:
    own = [account for account in facts.accounts if account.assignment == room.assignment.name]
    return {account.student for account in own if account.heritage and account.now.copy}


def spare_heirs(facts: Facts, room: Classroom) -> None:
    """Celui dont la copie n'a pas été redonnée n'est pas absent ; les autres n'héritent plus."""
    names = heirs(facts, room)
    room.parties = [
        p for p in room.parties if p.history or not names & {*map(room.label, p.members)}
    ]
    present = {room.label(student) for party in room.parties for student in party.members}
    for account in facts.accounts if room.assignment.masters else ():
        if account.assignment == room.assignment.name and account.student in present:
            account.heritage = {}


def inherited_keys(facts: Facts) -> set[str]:
    return {key for account in facts.accounts for key in account.heritage.get("notes", ())}


def hold_heritage(facts: Facts, register: Register, journal: Journal) -> set[tuple[str, str]]:
    """Une note héritée ne se recalcule pas : renvoie celles qui devraient changer."""
    groups: dict[str, list[Account]] = {}
    for account in facts.accounts:
        if account.heritage and account.now.copy:
            groups.setdefault(account.assignment, []).append(account)
    held = set()
    for name, accounts in groups.items():
        print(f"{name} : notes reprises de l'ancien dossier, sans leurs copies : {len(accounts)}.")
        live = {fold(a.student) for a in facts.accounts if a.assignment == name and not a.heritage}
        old, new = accounts[0].heritage["adjustments"], facts.adjustments
        edited = [row for row in old + new if (row in old) != (row in new)]
        # Sans les copies, on ne sait pas toujours qui une ligne désigne : toutes attendent.
        is_adjusted = any(fold(row[0]) == fold(name) and fold(row[1]) not in live for row in edited)
        names = []
        for account in accounts:
            notes = account.heritage["notes"].items()
            pairs = [(register.standing(register.current_key(key)), text) for key, text in notes]
            if is_adjusted or any(
                s.noted and value_of(s.note or "…") != value_of(t) for s, t in pairs
            ):
                names.append(account.student)
                held.add((name, account.student))
        if names:
            journal.problem(
                f"{name} : une saisie ou un ajustement ne peut pas encore compter, et ces notes ne "
                f"sont pas exportées : {some(names)}. Redonnez une fois les remises de ce devoir."
            )
    return held
