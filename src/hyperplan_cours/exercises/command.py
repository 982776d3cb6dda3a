"""``hyperplan exercices`` : calcule les valeurs d'une fiche et la contrôle, sans mise en pages."""

import argparse
from collections import Counter

from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.sources import book_root, notebooks, select
from hyperplan_cours.exercises import values
from hyperplan_cours.exercises.audit import audit
from hyperplan_cours.exercises.chapter import Chapter
from hyperplan_cours.exercises.recording import record
from hyperplan_cours.exercises.sheet import VALUE, read_sheet, sheet_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapitres", nargs="*", metavar="N", help="par défaut, tous")
    text = "recalcule aussi les valeurs dont ni la solution ni la fiche n'ont changé"
    parser.add_argument("--recalculer", action="store_true", help=text)


def run(args: argparse.Namespace) -> None:
    root, faults = book_root(), []
    exporter = Exporter(root)
    sheets = [sheet_of(path) for path in notebooks(root)]
    headings = [
        line.split()[2:3]
        for sheet in sheets
        if sheet.exists()
        for line in sheet.read_text("utf-8").splitlines()
        if line.startswith("## ")
    ]
    for path in select(root, args.chapitres):
        chapter, activities = Chapter(path), read_sheet(path)
        if questions := [activity for activity in activities if activity.kind == VALUE]:
            record(questions, chapter, args.recalculer)
        counts = Counter(activity.kind for activity in activities)
        print(f"{path.stem} : {', '.join(f'{k} × {n}' for k, n in counts.items()) or 'rien'}.")
        for question in questions:  # à relire : est-ce bien ce que dit la solution ?
            right, *wrong = (
                values.written(found, question) for found in values.read_record(question)["values"]
            )
            print(f"  {question.id} = {right}    erreurs : {' | '.join(wrong)}")
        if bare := [
            name for name in chapter.exercises if all(a.exercise != name for a in activities)
        ]:
            print(f"  Sans vérification : {', '.join(bare)}.")
        found = [fault for activity in activities for fault in audit(activity, chapter)]
        twins = [activity for activity in activities if headings.count([activity.id]) > 1]
        faults += found + [str(a.fault("un autre chapitre a cet identifiant.")) for a in twins]
        if activities and not found:
            exporter.notebook(path)  # refuse un renvoi inconnu
    if faults:
        raise ValueError("\n\n".join(faults))
