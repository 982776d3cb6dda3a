"""Brightspace : l'import suit sa documentation ; l'archive, des outils tiers qui la lisent.

Chaque dépôt d'un étudiant a son dossier daté. Rien ne relie le numéro de ce dossier à la liste de
classe : c'est le nom qui sert.
"""

import re

from hyperplan_cours.marking.platforms.base import (
    FEEDBACK,
    Grade,
    Gradebook,
    Platform,
    Sender,
    Student,
)
from hyperplan_cours.marking.spreadsheet import Sheet, to_time

ENTRY = re.compile(r"((\d+-\d+) - (.+?) - ([^-]*\d{4}[^-]*))(?: - (.+))?")


class Brightspace(Platform):
    name = "Brightspace"

    def sender(self, entry: str) -> Sender | None:
        if not (match := ENTRY.fullmatch(entry)):
            return None
        folder, number, name, date, file = match.groups()
        handed = to_time(re.sub(r"(\d{4},? \d\d?)(\d\d)\b", r"\1:\2", date))  # « 1022 AM »
        return Sender(name, number, file or "", f"{folder}/{FEEDBACK}", handed)

    def is_header(self, titles: set[str]) -> bool:
        return "end of line indicator" in titles and bool({"orgdefinedid", "username"} & titles)

    def grade_columns(self, sheet: Sheet) -> list[int]:
        return [at for at, title in enumerate(sheet.titles) if "points grade" in title]

    def maximum(self, sheet: Sheet, column: int) -> str:
        stated = re.search(r"MaxPoints:\s*([\d.,]*\d)", sheet.header[column])
        return stated[1] if stated else ""

    def students(self, sheet: Sheet, column: int) -> list[Student]:
        rows = sheet.records(
            first="First Name",
            last="Last Name",
            email="Email",
            code="OrgDefinedId",
            login="Username",
        )
        students = []
        for line, row in rows:
            ids = {"matricule": row["code"].lstrip("#"), "compte": row["login"].lstrip("#")}
            name = f"{row['first']} {row['last']}".strip() or ids["compte"] or ids["matricule"]
            students.append(Student(name, ids | {"courriel": row["email"].lower()}, line=line))
        return students

    def upload(self, book: Gradebook, grades: list[Grade]) -> list[list[str]]:
        titles = ("OrgDefinedId", "Username", "Last Name", "First Name", "End-of-Line Indicator")
        kept = sorted(at for at in (book.column, *map(book.sheet.column, titles)) if at is not None)
        return [[row[at] for at in kept] for row in (book.sheet.header, *(g.row for g in grades))]
