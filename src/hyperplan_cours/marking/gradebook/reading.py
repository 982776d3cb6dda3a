"""Tire d'une feuille de saisie ce qu'elle apporte de neuf au registre.

La case ``version`` d'une ligne nomme les saisies qu'elle montrait quand elle a été écrite. Une
ligne qui les montre encore n'exprime aucun avis : une vieille feuille, ou celle d'un collègue,
n'efface donc rien.
"""

import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from hyperplan_cours.marking.gradebook.facts import Entry
from hyperplan_cours.marking.gradebook.marks import digest
from hyperplan_cours.marking.gradebook.register import Register, Standing, in_force, value_of
from hyperplan_cours.marking.journal import some
from hyperplan_cours.marking.spreadsheet import Sheet, read_sheet

MAIN = "saisie.csv"


@dataclass
class Row:
    line: int
    assignment: str
    question: str
    student: str
    note: str
    comment: str
    key: str
    fingerprint: str
    author: str
    version: str
    criteria: str
    token: str  # la page de correction nomme elle-même ses saisies

    @property
    def label(self) -> tuple[str, ...]:
        return self.assignment, self.question, self.student


def open_sheet(path: Path) -> Sheet:
    return read_sheet(
        path,
        lambda titles: "note" in titles and ("cle" in titles or {"question", "etudiant"} <= titles),
        "une feuille de saisie, à colonnes « clé » et « note »",
    )


def read_rows(sheet: Sheet, register: Register, live: set[str]) -> list[Row]:
    """Relie chaque ligne à sa clé, et refuse la feuille si ses colonnes ont été triées à part."""
    records = sheet.records(
        assignment="devoir",
        question="question",
        student="étudiant",
        note="note",
        comment="commentaire",
        key="clé",
        fingerprint="empreinte",
        author="correcteur",
        version="version",
        criteria="critères",
        token="jeton",
    )
    rows, mixed = [Row(line, **cells) for line, cells in records], []
    owners: dict[tuple[str, ...], set[str]] = {}
    for key, labels in register.labels.items():
        for label in labels:
            owners.setdefault(tuple(label), set()).add(register.current_key(key))
    for row in rows:
        named = owners.get(row.label, set())  # vide si le tableur a déformé le nom
        if not row.key and len(named) == 1:
            row.key = next(iter(named))
        key = register.current_key(row.key)
        seen = [register.entries[i] for i in row.version.split() if i in register.entries]
        others = {register.current_key(entry.key) for entry in seen} - {key}
        if row.key and ((named and key not in named) or (key in live and others & live)):
            mixed.append(f"ligne {row.line} ({row.student}, {row.question})")
    if mixed:
        raise ValueError(
            f"Dans « {sheet.name} », des lignes portent la clé ou la version d'une autre : "
            f"{some(mixed)}. Une partie seulement des colonnes a sans doute été triée. Annulez le "
            "tri ; ou, si chaque note est bien en face de son étudiant, videz les colonnes clé, "
            "empreinte et version. Aucune note n'a changé."
        )
    return rows


def _is_same_text(cell: str, written: str) -> bool:
    """Un CSV enregistré en Windows-1252 remplace « δ » par « ? » : ce n'est pas une retouche."""
    pairs = zip(cell, written, strict=False)
    return len(cell) == len(written) and all(a in (b, "?") for a, b in pairs)


def _seen(row: Row, register: Register) -> Standing:
    return Standing(
        in_force([register.entries[i] for i in row.version.split() if i in register.entries])
    )


def _is_edited(row: Row, seen: Standing, has_fingerprints: bool) -> bool:
    confirmed = row.note and has_fingerprints and not row.fingerprint
    confirmed = confirmed and any(entry.fingerprint for entry in seen.entries)
    same = value_of(row.note) == value_of(seen.note) and row.comment == seen.comment
    return bool(row.token or confirmed or not same)


def _refuse_shuffle(sheet: Sheet, changes: list[tuple[Row, str]]) -> None:
    moved = [(row, old) for row, old in changes if value_of(row.note) != value_of(old)]
    before, after = [value_of(old) for _, old in moved], [value_of(row.note) for row, _ in moved]
    if moved and Counter(before) == Counter(after):
        raise ValueError(
            f"Dans « {sheet.name} », des notes ont seulement changé de ligne : "
            f"{some([f'ligne {row.line} ({row.student})' for row, _ in moved])}. Si la colonne a "
            "été triée seule, annulez le tri ; si c'est voulu, faites-le en deux corrections. "
            "Aucune note n'a changé."
        )


def absorb(sheet: Sheet, rows: list[Row], register: Register) -> None:
    """Inscrit au registre les lignes modifiées. Sans empreinte, on note ce qui était publié."""
    repeats, changes = Counter(row.key for row in rows), []
    has_comments = sheet.column("commentaire") is not None
    has_fingerprints = sheet.column("empreinte") is not None
    for row in rows:
        key, seen = register.current_key(row.key), _seen(row, register)
        if not has_comments or _is_same_text(row.comment, seen.comment):
            row.comment = seen.comment
        if not row.key or not _is_edited(row, seen, has_fingerprints):
            continue
        history, replaces = register.by_key.get(key, []), row.version.split()
        origin = digest(row.version, row.token, value_of(row.note), row.comment, row.fingerprint)
        origin = origin[:16]
        # La feuille d'un assistant reste dans le dossier : sa retouche remplace son premier avis.
        earlier = [e for e in history if (e.source, e.version) == (sheet.name, row.version)]
        if earlier and sheet.name != MAIN and not row.token and repeats[row.key] == 1:
            if earlier[-1].origin == origin:
                continue
            replaces += [entry.id for entry in earlier]
        elif any(entry.origin == origin for entry in history):
            continue
        if seen.is_disputed and not row.note:  # un commentaire ne tranche pas un désaccord
            replaces = [i for i in replaces if i not in {entry.id for entry in seen.noted}]
        is_named = row.token and row.token not in register.entries
        has_new_author = row.author and (row.token or row.author != seen.authors)
        if not row.token:
            changes.append((row, seen.note))
            if value_of(row.note) == value_of(seen.note):
                row.criteria = seen.criteria
        if row.key not in register.labels:
            register.describe(row.key, list(row.label))
        register.add(
            Entry(
                row.token if is_named else "s" + digest(key, origin, len(history))[:10],
                row.key,
                row.note,
                row.comment,
                row.criteria,
                row.fingerprint or register.facts.shown.get(key, ""),
                row.author if has_new_author else sheet.name,
                time.strftime("%Y-%m-%d %H:%M"),
                replaces,
                sheet.name,
                row.version,
                origin,
            )
        )
    _refuse_shuffle(sheet, changes)
