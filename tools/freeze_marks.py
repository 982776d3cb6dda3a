"""Fige un dossier de notes écrit par une version publiée : deux devoirs, tirés de Moodle.

    ../publiee/.venv/bin/python tools/freeze_marks.py tests/releases/COMMIT/marking.zip

``tests/hyperplan_cours/marking/gradebook/test_migration.py`` le rouvre ensuite.
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from nbformat import v4, write

CLASS = ["Ana Roy", "Hugo Côté", "Hugo Côté", "Léa Ito", "Max Gay"]
HEADER = "Identifiant,Nom complet,Adresse de courriel,Note,Note maximale,"
HEADER += "Dernière modification (travail remis),Dernière modification (note)"
ADJUSTMENTS = "devoir;étudiant;points;motif;échéance;pénalité par jour\n"
ADJUSTMENTS += "tp1;;;;10 octobre 2025;10\ntp1;Ana Roy;0,5;Coquille signalée;;\n"


def hyperplan(root: Path, *words: str) -> None:
    subprocess.run([sys.executable, "-m", "hyperplan", *words, "--corriges", "corriges"], cwd=root)


def write_master(path: Path) -> None:
    def cell(source: str, key: str, points: int = 0, is_code: bool = True) -> dict:
        roles = {"grade": bool(points), "solution": key[0] == "q", "locked": key[0] != "q"}
        roles |= {"schema_version": 3, "grade_id": key} | ({"points": points} if points else {})
        make = v4.new_code_cell if is_code else v4.new_markdown_cell
        return make(source, metadata={"nbgrader": roles})

    solution = "    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION"
    cells = [
        v4.new_markdown_cell(f"# Travail {path.stem}\n\n## Question 1. Doubler (4 points)"),
        cell(f"def double(x):\n{solution}", "q1"),
        cell("assert double(1) == 2", "v1", 4),
        v4.new_markdown_cell("## Question 2. Essayer (3 points)"),
        cell("### BEGIN SOLUTION\nprint(double(21))\n### END SOLUTION", "q2", 3),
        v4.new_markdown_cell("## Question 3. Expliquer (3 points)"),
        cell("Voici.\n\n**Barème.** Le calcul : 2. La conclusion : 1.", "q3", 3, is_code=False),
    ]
    write(v4.new_notebook(cells=cells), path)


def deliver(root: Path, name: str, first: int, reworded: str = "") -> None:
    """Max ne remet rien ; Léa est en retard, et sa fonction est fausse."""
    rows = [HEADER.split(",")]
    with zipfile.ZipFile(root / f"{name}.zip", "w") as archive:
        for rank, student in enumerate(CLASS):
            date = f"{10 + (rank == 3)} octobre 2025, 12:00" if rank < 4 else "-"
            rows.append([f"Participant{first + rank}", student, f"e{rank}@exemple.invalid"])
            rows[-1] += ["", "20,00", date, "-"]
            answers = {"q1": f"def double(x):\n    return {2 + (rank == 3)} * x"}
            answers |= {"q2": "print(double(21))", "q3": f"Réponse {rank} à {name}."}
            answers["q3"] += " Refaite." * (student == reworded)
            copy = json.loads((root / "enonces" / f"{name}.ipynb").read_bytes())
            for cell in copy["cells"]:
                cell["source"] = answers.get(cell["id"], cell["source"])
            if rank < 4:
                entry = f"{student}_{first + rank}_assignsubmission_file/{name}.ipynb"
                archive.writestr(entry, json.dumps(copy))
    with (root / f"{name}.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)
    hyperplan(root, "noter", f"{name}.zip", "--liste", f"{name}.csv", "--sortie", "notes")


def enter(root: Path, name: str, author: str, note: str, student: str = "") -> None:
    """Une feuille comme en télécharge la page de correction."""
    with (root / "notes/saisie.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter=";") if row["état"] == "à corriger"]
    rows = [row for row in rows if row["devoir"] == name and student in row["étudiant"]]
    with (root / f"notes/saisie-{name}-{author}.csv").open("w", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [*rows[0], "critères", "jeton"], delimiter=";")
        writer.writeheader()
        for rank, row in enumerate(rows):
            row |= {"note": note, "commentaire": f"Vu par {author}.", "correcteur": author}
            writer.writerow(row | {"critères": "1", "jeton": f"p{name}{author}{rank}"})


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for part in ("corriges", "notes"):
            (root / part).mkdir()
        for name in ("tp1", "tp2"):
            write_master(root / "corriges" / f"{name}.ipynb")
        hyperplan(root, "devoirs", "--sortie", "enonces")
        (root / "notes/ajustements.csv").write_text(ADJUSTMENTS, "utf-8")
        deliver(root, "tp1", 11)
        enter(root, "tp1", "Marie", "2")
        deliver(root, "tp1", 11)
        deliver(root, "tp2", 21)
        enter(root, "tp2", "Marie", "2")
        enter(root, "tp2", "Noé", "1", "Ana Roy")  # un désaccord
        deliver(root, "tp2", 21, reworded="Léa Ito")  # une réponse modifiée sous sa note
        shutil.make_archive(str(Path(sys.argv[1]).resolve().with_suffix("")), "zip", root)


if __name__ == "__main__":
    main()
