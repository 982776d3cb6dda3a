"""Mesure une relance en fin de session : 120 étudiants, cinq devoirs notés, et rien de nouveau.

    python benchmarks/term.py

Les 600 copies sont toutes différentes, chacune dans sa version personnelle, et enregistrées avec
leurs figures. Pour que la préparation tienne en quelques minutes, une seule par devoir est vraiment
exécutée, et son résultat est inscrit pour les autres. La commande mesurée, elle, est la vraie.
La machine doit être au repos.
"""

import argparse
import csv
import io
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

from marking import HEADER, ROOT, read

from hyperplan_cours import cli
from hyperplan_cours.assignments.master import Master, load_master
from hyperplan_cours.marking.execution import Limits, run_copies
from hyperplan_cours.marking.gradebook import results
from hyperplan_cours.marking.intake.submission import Copy, read_copy
from hyperplan_cours.personal import Personal


def notebook(master: Master, number: int, outputs: list[dict]) -> bytes:
    personal = Personal(f"e{number}", master.salt or "")
    cells = {cell["id"]: cell for cell in master.solved(personal)}
    for key, cell in cells.items():
        cell["cell_type"] = "code" if master.cells[key].is_code else "markdown"
    for question in master.questions:
        cells[question.key]["source"] = question.model_answer(personal) + f"\n\n# {number}"
    cells[master.questions[0].key]["outputs"] = outputs
    stamp = {"assignment": master.name, "version": master.version}
    return json.dumps({"cells": list(cells.values()), "metadata": {"hyperplan": stamp}}).encode()


def deliver(master: Master, size: int, first: int) -> list[str]:
    """Écrit l'archive et la liste d'un devoir, et les verse dans le dossier des notes."""
    copy = read_copy(f"{master.name}.ipynb", notebook(master, 0, []), [master])
    [(_, result)] = run_copies([copy], Limits(30, 2000), 1)
    rows, words = [HEADER], [f"{master.name}.zip", "--liste", f"{master.name}.csv"]
    with zipfile.ZipFile(words[0], "w", zipfile.ZIP_DEFLATED) as archive:
        for n in range(1, size + 1):
            entry = f"Élève {n}_{first + n}_assignsubmission_file/{master.name}.ipynb"
            archive.writestr(entry, notebook(master, n, result["outputs"]))
            rows.append([f"Participant{first + n}", f"Élève {n}", f"e{n}@exemple.invalid", ""])
            rows[-1] += ["20,00", "10 octobre 2025, 12:00", "-"]
    with open(words[2], "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)

    def lend(copies: list[Copy], *_: Any) -> Iterator[tuple[int, dict]]:
        assert all(len(other.steps) == len(copy.steps) for other in copies)
        return ((index, result) for index in range(len(copies)))

    words = ["noter", *words, "--sortie", "notes", "--corriges", str(ROOT / "assignments")]
    with patch.object(results, "run_copies", lend), redirect_stdout(io.StringIO()):
        assert cli.main(words) == 0
    return words


def enter_marks() -> None:
    rows = [row for row in read(Path("notes/saisie.csv"), ";") if row["état"] == "à corriger"]
    with open("notes/saisie-assistant.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        for n, row in enumerate(rows):
            writer.writerow(row | {"note": n % 11, "commentaire": f"Revoyez $x_{{{n % 40}}}$."})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--etudiants", type=int, default=120)
    parser.add_argument("--garder", type=Path, help="dossier neuf où laisser la session")
    args = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cœurs, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as temporary:
        (folder := args.garder or Path(temporary)).mkdir(exist_ok=True)
        with chdir(folder):
            for number, path in enumerate(sorted(ROOT.glob("assignments/devoir-?.ipynb")), 1):
                words = deliver(load_master(path), args.etudiants, 1000 * number)
            enter_marks()
            for label in ("report de toutes les notes", *["relance sans rien de nouveau"] * 3):
                start, used = time.perf_counter(), sum(os.times()[2:4])
                command = [sys.executable, "-m", "hyperplan_cours", *words]
                done = subprocess.run(command, check=True, capture_output=True, text=True)
                seconds, used = time.perf_counter() - start, sum(os.times()[2:4]) - used
                print(f"{label} : {seconds:.1f} s ({used:.1f} s de processeur)")
            assert done.stdout.endswith("Aucune note n'a changé.\n")
            assert {row["état"] for row in read(Path("notes/notes.csv"), ";")} == {"corrigée"}
            print(f"registre : {Path('notes/registre.sqlite').stat().st_size / 1e6:.0f} Mo")


if __name__ == "__main__":
    main()
