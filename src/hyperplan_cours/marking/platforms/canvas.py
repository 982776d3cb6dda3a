"""Canvas, d'après le code de canvas-lms (content_zipper.rb, gradebook_importer.rb).

L'archive est à plat, et ne date pas les remises : elle dit seulement ``LATE``. Au retour, les deux
premiers nombres du nom d'un fichier désignent l'étudiant et la pièce qu'il avait jointe.

À l'import, toute case qui diffère du carnet le modifie, même vide, et même « Points Possible ».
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
from hyperplan_cours.marking.spreadsheet import Sheet, fold

ENTRY = re.compile(r"((\w+?)(_LATE|_late)?_(\d+))_(?:(\d+)_(.+\.\w+)|(?:text|link)\.html)")
NAMING = ("Student", "LastName", "FirstName", "ID", "Section")  # l'import exige cet ordre


class Canvas(Platform):
    name = "Canvas"
    has_stable_numbers = True
    encoding = "utf-8"  # l'import compare « LastName » à la première case, telle quelle

    def sender(self, entry: str) -> Sender | None:
        if not (match := ENTRY.fullmatch(entry)):
            return None
        prefix, name, late, number, attachment, file = match.groups()
        reply = f"{prefix}_{attachment}_{FEEDBACK}" if attachment else ""
        return Sender(name, number, file or entry, reply, late=bool(late))

    def is_header(self, titles: set[str]) -> bool:
        return {"student", "id"} <= titles or {"lastname", "firstname", "id"} <= titles

    def grade_columns(self, sheet: Sheet) -> list[int]:
        return [at for at, title in enumerate(sheet.header) if re.search(r"\(\d+\)\s*$", title)]

    def maximum(self, sheet: Sheet, column: int) -> str:
        names = sheet.records(name=("Student", "LastName"))
        lines = [line for line, row in names if fold(row["name"]) == "points possible"]
        return sheet.rows[lines[0]][column] if lines else ""

    def students(self, sheet: Sheet, column: int) -> list[Student]:
        rows = sheet.records(
            name=("Student", "LastName"),
            first="FirstName",
            number="ID",
            code="SIS User ID",
            login="SIS Login ID",
        )
        return [
            Student(
                ", ".join(filter(None, (row["name"], row["first"]))),
                {"matricule": row["code"], "compte": row["login"]},
                row["number"].removesuffix(".0"),
                line,
                is_excused=fold(sheet.rows[line][column]) == "ex",
            )
            for line, row in rows
            if row["number"]
        ]

    def upload(self, book: Gradebook, grades: list[Grade]) -> list[list[str]]:
        places = {title: book.sheet.column(title) for title in NAMING}
        kept = {title: at for title, at in places.items() if at is not None}
        kept[book.sheet.header[book.column]] = book.column
        return [list(kept), *([grade.row[at] for at in kept.values()] for grade in grades)]
