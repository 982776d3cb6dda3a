"""Une session de deux petits devoirs, et un Moodle qui suit les règles de son import.

Chaque devoir a une fonction vérifiée (4 points), une expérience (3) et une réponse rédigée (3).
"""

import csv
import io
import json
import zipfile
from contextlib import redirect_stdout, suppress
from datetime import UTC, datetime, timedelta
from itertools import count

from marking_helpers import cell_of, fake_grade, filled, table, write_table
from project import ROOT

from hyperplan_cours.cli import main
from hyperplan_cours.marking.status import Status

RELEASED = ROOT / "tests/releases/0390fcd/marking.zip"
CLOCK = count()  # date les fichiers : chacun est plus récent que le précédent
ON_TIME, LATE = "vendredi 10 octobre 2025, 12:00", "lundi 13 octobre 2025, 12:00"


def term_course(root):
    with zipfile.ZipFile(RELEASED) as archive:
        archive.extractall(root, [n for n in archive.namelist() if n.startswith(("corr", "enon"))])
    return root


def in_process(copy):
    """Exécute ici même une copie que le test a écrite."""
    result, scope = fake_grade(copy), {}
    for step, output in zip(copy.steps, result["outputs"], strict=True):
        status, source = Status.PASSED, step.source
        with redirect_stdout(io.StringIO()) as screen:
            try:
                if step.is_code:
                    exec(
                        copy.master.cells[step.key].secret if step.role == "check" else source,
                        scope,
                    )
            except AssertionError:
                status = Status.WRONG
        output.update(status=status, text=screen.getvalue())
        if step.role == "check":
            result["checks"][step.key] = status
    return result


def notebook(root, name="tp1", factor=2, text="Voilà.", picture="AAAA", trial="double(21)"):
    answers = {"q1": f"def double(x):\n    return {factor} * x", "q2": f"print({trial})"}
    copy = filled(root / "enonces" / f"{name}.ipynb", answers | {"q3": f"{text} ![](attachment:i)"})
    cell_of(copy, "q3")["attachments"] = {"i": {"image/png": picture}}
    return json.dumps(copy)


def write_zip(path, entries):
    time = (datetime(2025, 10, 1) + timedelta(minutes=next(CLOCK))).timetuple()[:6]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name, time), content)
    return path


def noter(root, *words):
    """Comme ``mark``, mais ``--corriges`` n'est donné qu'à la première correction."""
    is_first = not (root / "notes" / "registre.sqlite").exists()
    masters = ["--corriges", root / "corriges"] if is_first else []
    return main(["noter", *map(str, [*masters, *words, "--sortie", root / "notes"])])


def give(root, student, name="tp1", sheet="saisie.csv", **notes):
    """Note les questions (``q2="3"``) d'après ce que montre saisie.csv, comme après relecture."""
    rows = table(root / "notes" / "saisie.csv")
    for row in rows:
        note = notes.get(f"q{row['question'].split()[1][0]}")
        if note is not None and (row["devoir"], row["étudiant"]) == (name, student):
            row.update(note=note, empreinte="")
    write_table(root / "notes" / sheet, rows)


def adjust(root, *lines):
    header = "devoir;étudiant;points;motif;échéance;pénalité par jour;jours de retard"
    (root / "notes").mkdir(exist_ok=True)
    (root / "notes" / "ajustements.csv").write_text("\n".join([header, *lines]), "utf-8")


def results_of(root, name="tp1"):
    rows = table(root / "notes" / "notes.csv")
    return {row["étudiant"]: row["total"] for row in rows if row["devoir"] == name}


def mend(root, name, old, new):
    path = root / "corriges" / f"{name}.ipynb"
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


class Moodle:
    """Un devoir dans un Moodle français : ce qu'il donne à télécharger, et ce qu'il reprend."""

    def __init__(self, root, name, students, first):
        self.root, self.name, self.delay = root, name, timedelta()
        self.numbers = {student: first + rank for rank, student in enumerate(students)}
        self.copies, self.cells = {}, {student: {} for student in students}
        self.grades, self.modified, self.comments, self.pages = {}, {}, {}, {}

    def hand_in(self, student, date=ON_TIME, content=None, **answers):
        self.copies[student] = content or notebook(self.root, self.name, **answers)
        self.cells[student]["Dernière modification (travail remis)"] = date

    def archive(self, *students):
        entries = {
            f"{s}_{self.numbers[s]}_assignsubmission_file/{self.name}.ipynb": self.copies[s]
            for s in students or self.copies
        }
        return write_zip(self.root / f"{self.name}-{next(CLOCK)}.zip", entries)

    def worksheet(self):
        """Tous les devoirs donnent à leur liste le même nom."""
        rows = [
            {
                "Identifiant": f"Participant{number}",
                "Nom complet": student,
                "Adresse de courriel": f"{student.split()[0].lower()}@exemple.invalid",
                "Matricule": "",
                "Statut": "Remis pour évaluation" if student in self.copies else "Non remis",
                "Note": self.grades.get(student, ""),
                "Note maximale": "20,00",
                "La note peut être modifiée": "Oui",
                "Dernière modification (travail remis)": "-",
                "Dernière modification (note)": LATE if student in self.modified else "-",
                "Feedback par commentaires": self.comments.get(student, ""),
            }
            | self.cells[student]
            for student, number in self.numbers.items()
        ]
        path = self.root / f"{self.name}-{next(CLOCK)}" / "liste.csv"
        path.parent.mkdir()
        write_table(path, rows, delimiter=",")
        return path

    def mark(self, *students):
        return noter(self.root, self.archive(*students), "--liste", self.worksheet())

    def _student(self, number):
        return next(student for student, own in self.numbers.items() if own == int(number))

    def touch(self, student):
        self.modified[student] = datetime.now(UTC) + self.delay

    def upload_grades(self):
        """Une date illisible vaut zéro, et une ligne plus vieille que sa note est sautée."""
        path = self.root / "notes" / "plateforme" / f"notes-{self.name}.csv"
        for row in csv.DictReader(
            io.StringIO(path.read_text("utf-8-sig") if path.exists() else "")
        ):
            student = self._student(row["Identifiant"].removeprefix("Participant"))
            date = datetime.fromtimestamp(0, UTC)
            with suppress(ValueError):
                date = datetime.fromisoformat(row["Dernière modification (note)"])
            if self.modified.get(student, date) > date + timedelta(seconds=60):
                continue
            if row["Note"] not in ("", self.grades.get(student)):
                self.grades[student] = row["Note"]
                self.touch(student)
            if "Feedback par commentaires" in row:
                self.comments[student] = row["Feedback par commentaires"]

    def upload_feedback(self):
        with zipfile.ZipFile(
            self.root / "notes/plateforme" / f"retours-{self.name}.zip"
        ) as archive:
            for entry in archive.namelist():
                student = self._student(entry.split("_")[1])
                self.pages[student] = archive.read(entry).decode()
                self.touch(student)
