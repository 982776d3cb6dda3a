"""Les plateformes de cours : un adaptateur chacune, sur le modèle de ``base.Platform``."""

import re
from pathlib import Path

from hyperplan_cours.marking.platforms.base import Gradebook, Platform
from hyperplan_cours.marking.platforms.brightspace import Brightspace
from hyperplan_cours.marking.platforms.canvas import Canvas
from hyperplan_cours.marking.platforms.moodle import Moodle
from hyperplan_cours.marking.spreadsheet import Sheet, fold, read_sheet, to_number

PLATFORMS = (Moodle(), Brightspace(), Canvas())


def recognize(entries: set[str]) -> Platform:
    """La plateforme dont viennent ces noms de dossiers ou de fichiers, pour moitié au moins."""
    entries = entries - {"index.html"}
    for platform in PLATFORMS:
        if 2 * sum(bool(platform.sender(entry)) for entry in entries) >= len(entries) > 0:
            return platform
    return Platform()


def read_class_list(path: Path) -> Sheet:
    return read_sheet(
        path,
        lambda titles: any(platform.is_header(titles) for platform in PLATFORMS),
        "une liste de Moodle (colonnes « Identifiant » et « Note »), de Canvas (« Student » et "
        "« ID ») ou de Brightspace (« OrgDefinedId » et « End-of-Line Indicator »)",
    )


def open_gradebook(sheet: Sheet, assignment: str, title: str) -> Gradebook:
    """Trouve la colonne du devoir : celle qui a ce ``title``, sinon le nom du devoir."""
    platform = next(platform for platform in PLATFORMS if platform.is_header(set(sheet.titles)))
    columns = platform.grade_columns(sheet)
    wanted = r"\s*".join(map(re.escape, fold(title or assignment).split()))
    named = [at for at in columns if re.search(rf"\b{wanted}\b", sheet.titles[at])]
    if (
        not title
        and len(columns) == 1
        and not re.search(r"\d.*\(|\d.* Points", sheet.header[columns[0]])
    ):
        named = columns  # seule, et sans numéro qui en ferait celle d'un autre devoir
    if len(named) != 1:
        titles = ", ".join(f"« {sheet.header[at]} »" for at in named or columns) or "aucune"
        raise ValueError(
            f"Quelle colonne de « {sheet.name} » doit recevoir les notes de {assignment} ? "
            f"Désignez-la avec --colonne. Colonnes de notes : {titles}."
        )
    maximum = platform.maximum(sheet, named[0]).strip()
    if maximum and (to_number(maximum) or 0) <= 0:
        raise ValueError(f"« {sheet.name} » : la note maximale, « {maximum} », est inutilisable.")
    students = platform.students(sheet, named[0])
    for student in students:
        student.ids = {kind: value for kind, value in student.ids.items() if value}
    numbers = [student.number for student in students if student.number]
    if len(set(numbers)) < len(numbers):
        twice = max(numbers, key=numbers.count)
        raise ValueError(f"« {sheet.name} » donne le numéro {twice} à plusieurs lignes.")
    return Gradebook(platform, sheet, students, named[0], maximum)
