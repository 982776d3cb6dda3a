"""Moodle, d'après ``mod/assign`` : downloader.php, importgradeslib.php et importziplib.php.

Le numéro d'un participant change à chaque devoir. Depuis la version 4.1, une remise d'équipe
porte le nom et le numéro du groupe ; avant, chaque membre en avait un double, « Groupe-Nom ».

L'import saute une ligne si sa « Dernière modification (note) » précède celle qu'il connaît, ou s'il
ne sait pas la lire, comme une date en français. Il ne touche pas aux commentaires si leur colonne
manque.
"""

import html
import re
from datetime import datetime

from hyperplan_cours.marking.platforms.base import (
    FEEDBACK,
    Grade,
    Gradebook,
    Platform,
    Sender,
    Student,
)
from hyperplan_cours.marking.spreadsheet import Sheet, fold, to_time

ENTRY = re.compile(r"(([^_]+)(?:_(\d+))?)_assignsubmission_([a-z]+)(_?)(.*)", re.DOTALL)
EXTENSION = re.compile(
    r"(?:accordée jusqu\S+au|granted until)(?:&nbsp;|[\s:])*(.*?)(?= -\s| -$|$)", re.M
)
TITLES = {
    "number": ("Identifiant", "Identifier"),
    "name": ("Nom complet", "Full name"),
    "grade": ("Note", "Grade"),
    "maximum": ("Note maximale", "Maximum grade"),
}
MODIFIED = ("Dernière modification (note)", "Last modified (grade)")


def _time(text: str, where: str) -> datetime | None:
    if (time := to_time(text)) is None and fold(text):
        raise ValueError(
            f"{where} : la date « {text.strip()} » est incomplète ou équivoque. Donnez la liste "
            "telle que Moodle la télécharge, sans passer par un tableur."
        )
    return time


class Moodle(Platform):
    name = "Moodle"
    allows_excess = False
    ignores_zero = True

    def sender(self, entry: str) -> Sender | None:
        if not (match := ENTRY.fullmatch(entry)):
            return None
        prefix, name, number, plugin, ending, file = match.groups()
        reply = f"{prefix}_assignsubmission_{plugin}{ending}/{FEEDBACK}"
        if name == "Participant":  # évaluation à l'aveugle
            name = f"{name} {number}"
        return Sender(name, number or name, file, reply)

    def is_header(self, titles: set[str]) -> bool:
        return {"identifiant", "note"} <= titles or {"identifier", "grade"} <= titles

    def grade_columns(self, sheet: Sheet) -> list[int]:
        return [at for at, title in enumerate(sheet.titles) if title in ("note", "grade")]

    def maximum(self, sheet: Sheet, column: int) -> str:
        for _, row in sheet.records(maximum=TITLES["maximum"]):
            if row["maximum"]:
                return row["maximum"]
        raise ValueError(
            f"« {sheet.name} » ne donne pas de note maximale : dans Moodle, réglez le devoir sur "
            "une note en points, puis téléchargez de nouveau le formulaire d'évaluation."
        )

    def students(self, sheet: Sheet, column: int) -> list[Student]:
        rows = sheet.records(
            **TITLES,
            email=("Adresse de courriel", "Email address"),
            code=("Numéro d'identification", "ID number", "Matricule"),
            login=("Nom d'utilisateur", "Username"),
            group=("Groupe", "Group"),
            handed=("Dernière modification (travail remis)", "Last modified (submission)"),
            status=("Statut", "Status"),
            is_open=("La note peut être modifiée", "Grade can be changed"),
        )
        return [
            Student(
                row["name"] or f"Participant {number}",
                {
                    "courriel": row["email"].lower(),
                    "matricule": row["code"],
                    "compte": row["login"],
                },
                number,
                line,
                row["group"],
                to_time(row["handed"]),
                _time("".join(EXTENSION.findall(row["status"])), f"« {sheet.name} », ligne {line}"),
                is_draft=fold(row["status"]).startswith(("brouillon", "draft")),
                is_locked=fold(row["is_open"]) in ("non", "no"),
            )
            for line, row in rows
            if (number := re.sub(r"\D", "", row["number"]))
        ]

    def spelling(self, group: str) -> str:
        """Par ``format_string``, puis ``clean_filename``.

        >>> Moodle().spelling("TP1/Équipe_3"), Moodle().spelling("A & B")
        ('TP1Équipe 3', 'A amp; B')
        """
        return re.sub(r"""[&"`|':\\/]""", "", html.escape(group, quote=False).replace("_", " "))

    def upload(self, book: Gradebook, grades: list[Grade]) -> list[list[str]]:
        language = book.sheet.column("Identifiant") is None
        places = {titles[language]: book.sheet.column(*titles) for titles in TITLES.values()}
        kept = {title: at for title, at in places.items() if at is not None}
        return [[*kept, MODIFIED[language]]] + [
            [*(grade.row[at] for at in kept.values()), f"{grade.time:%Y-%m-%dT%H:%M:%S%z}"]
            for grade in grades
        ]
