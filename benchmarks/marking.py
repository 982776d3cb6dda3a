"""Mesure un aller-retour entier : archive de Moodle, page de correction, liste remplie.

    python benchmarks/marking.py                    # 120 copies du devoir 3, le plus long
    python benchmarks/marking.py --copies 10 --devoir 1

Les copies sont toutes différentes, chacune dans sa version personnelle, et refont l'expérience du
devoir. Une sur quatre a une fonction fausse, une sur cinquante une boucle sans fin, une sur dix un
jour de retard ; deux étudiants sont homonymes, et un dernier n'a rien remis. Deux assistants se
partagent les copies dans Chromium. Les notes rendues sont comparées à celles qu'ils ont tapées.
La machine doit être au repos.
"""

import argparse
import csv
import json
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from pathlib import Path

from playwright.sync_api import sync_playwright

from hyperplan_cours.assignments.master import Master, load_master
from hyperplan_cours.personal import Personal

ROOT = Path(__file__).resolve().parents[1]
SOLUTION = re.compile(r"### BEGIN SOLUTION.*?### END SOLUTION", re.DOTALL)
HEADER = ["Identifiant", "Nom complet", "Adresse de courriel", "Note", "Note maximale"]
HEADER += ["Dernière modification (travail remis)", "Dernière modification (note)"]
# Le temps d'un changement de copie, mise en page comprise.
TURN = """() => {
    const start = performance.now();
    document.getElementById("pending").click();
    document.body.getBoundingClientRect();
    return performance.now() - start;
}"""


def write_copy(master: Master, number: int) -> str:
    personal = Personal(f"e{number}", master.salt or "")
    cells = {cell["id"]: cell for cell in master.solved(personal)}
    for key, cell in cells.items():
        cell["cell_type"] = "code" if master.cells[key].is_code else "markdown"
    for question in master.questions:
        if not question.checks:
            cells[question.key]["source"] = question.model_answer(personal) + f"\n\n# {number}"
    functions = [cells[question.key] for question in master.questions if question.checks]
    cell = functions[number % len(functions)]
    if number % 50 == 25:
        cell["source"] = SOLUTION.sub("while True: pass", cell["source"])
    elif number % 4 == 0:
        cell["source"] = SOLUTION.sub("return 0.5", cell["source"])
    stamp = {"assignment": master.name, "version": master.version}
    return json.dumps({"cells": list(cells.values()), "metadata": {"hyperplan": stamp}})


def write_class(folder: Path, master: Master, size: int) -> None:
    rows = [HEADER]
    with zipfile.ZipFile(folder / "remises.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(1, size + 2):
            name, day = f"Élève {max(number, 2)}", 10 if number % 10 else 11
            date = f"{day} octobre 2025, 12:00"
            rows.append([f"Participant{number}", name, f"e{number}@exemple.invalid"])
            rows[-1] += ["", "20,00", date, "-"]
            if number <= size:
                entry = f"{name}_{number}_assignsubmission_file/{master.name}.ipynb"
                archive.writestr(entry, write_copy(master, number))
    with (folder / "liste.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    (folder / "notes").mkdir(exist_ok=True)
    rule = f"devoir;étudiant;échéance;pénalité par jour\n{master.name};;2025-10-10;10"
    (folder / "notes" / "ajustements.csv").write_text(rule, "utf-8")


def mark_in_browser(page_path: Path) -> Counter[int]:
    """Chaque assistant note son lot ; renvoie les points donnés à chaque numéro d'élève."""
    given: Counter[int] = Counter()
    turns = []
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        for part, assistant in enumerate(("A", "B")):
            page, start = browser.new_page(), time.perf_counter()
            page.goto(page_path.as_uri())
            opening = time.perf_counter() - start
            page.fill("#author", assistant)
            page.select_option("#share", f"{part}/2")
            for _ in range(int(page.inner_text("#count").split("/")[1])):
                label = page.inner_text("#name")
                number, note = int(re.findall(r"\d+", label)[-1]), len(turns) % 11
                page.fill("#note", str(note))
                given[number] += note
                turns.append(page.evaluate(TURN))
            with page.expect_download() as download:
                page.click("#save")
            download.value.save_as(page_path.with_name(download.value.suggested_filename))
    print(
        f"page de {page_path.stat().st_size / 1e6:.1f} Mo, ouverte en {opening:.1f} s ; "
        f"{len(turns)} réponses notées ; changer de copie : {statistics.median(turns):.0f} ms en "
        f"médiane, {max(turns):.0f} ms au pire"
    )
    return given


def read(path: Path, delimiter: str) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def verify(notes: Path, name: str, given: Counter[int]) -> None:
    code = {
        int(re.findall(r"\d+", row["étudiant"])[-1]): row["code"]
        for row in read(notes / "notes.csv", ";")
    }
    rows = read(notes / "plateforme" / f"notes-{name}.csv", ",")
    for row in rows:
        number = int(row["Identifiant"].removeprefix("Participant"))
        total = float(code[number].replace(",", ".")) + given[number] - 10 * (number % 10 == 0)
        assert row["Note"] == f"{max(total, 0) / 5:.2f}".replace(".", ","), row
    with zipfile.ZipFile(notes / "plateforme" / f"retours-{name}.zip") as archive:
        assert len(archive.namelist()) == len(rows) == len(given)
    print(f"{len(rows)} notes et retours rendus, tous conformes aux saisies")
    print("copies par note de code :", dict(Counter(filter(None, code.values())).most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=120)
    parser.add_argument("--devoir", type=int, default=3, choices=range(1, 6))
    parser.add_argument("--garder", type=Path, help="dossier neuf où laisser la classe corrigée")
    args = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cœurs, Python {platform.python_version()}")
    master = load_master(ROOT / "assignments" / f"devoir-{args.devoir}.ipynb")
    command = [
        sys.executable,
        "-m",
        "hyperplan_cours",
        "noter",
        "remises.zip",
        "--liste",
        "liste.csv",
    ]
    command += ["--sortie", "notes", "--corriges", str(ROOT / "assignments")]
    with tempfile.TemporaryDirectory() as temporary:
        folder = (args.garder or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)

        def run(label: str) -> None:
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            print(f"{args.copies} copies, {label} : {time.perf_counter() - start:.0f} s")

        write_class(folder, master, args.copies)
        run("première correction")
        given = mark_in_browser(folder / "notes" / f"reponses-{master.name}.html")
        run("report des notes et export")
        verify(folder / "notes", master.name, given)


if __name__ == "__main__":
    main()
