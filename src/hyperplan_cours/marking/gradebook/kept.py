"""``ajustements.csv`` et ``equipes.csv`` : l'enseignant les écrit, et le registre les retient."""

from dataclasses import dataclass
from pathlib import Path

from hyperplan_cours.marking import storage
from hyperplan_cours.marking.gradebook.facts import Facts
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.spreadsheet import (
    find_sheets,
    fold,
    protect,
    read_sheet,
    to_csv,
    to_number,
)

Lines = list[tuple[str, dict[str, str]]]  # où est chaque ligne, et ses cases
Teams = dict[str, list[str]]  # les membres de chacune


@dataclass
class Kept:
    word: str  # dans le nom du fichier
    columns: dict[str, str]  # les deux premières sont exigées

    def read(self, folder: Path, stored: list[list[str]], journal: Journal) -> Lines:
        """Met ``stored`` à jour, et dit ce qui en a disparu ; sans feuille, c'est lui qui vaut."""
        first, second, *_ = titles = list(self.columns.values())
        if not (paths := find_sheets(folder, self.word)):
            if stored:
                journal.notice(f"{self.word}.csv avait disparu : il est rétabli.")
            return [(f"{self.word}.csv", dict(zip(self.columns, r, strict=True))) for r in stored]
        lines: Lines = []
        for path in paths:
            expected = f"une feuille à colonnes « {first} » et « {second} »"
            sheet = read_sheet(path, {fold(first), fold(second)}.issubset, expected)
            if unknown := set(sheet.titles) - {"", *map(fold, titles)}:
                journal.notice(f"{path.name} : colonnes non lues, {some(sorted(unknown))}.")
            lines += [(f"{path.name}, ligne {n}", row) for n, row in sheet.records(**self.columns)]
        rows = [list(cells.values()) for _, cells in lines]
        for row in stored:
            if row not in rows:
                text = ", ".join(filter(None, row))
                journal.notice(f"{self.word} : ligne retirée ou modifiée, « {text} ».")
        stored[:] = rows
        return lines

    def restore(self, folder: Path, stored: list[list[str]]) -> None:
        """Crée la feuille si elle manque ; elle n'est jamais réécrite."""
        if not find_sheets(folder, self.word):
            rows = [[cell if to_number(cell) else protect(cell) for cell in row] for row in stored]
            storage.write(folder / f"{self.word}.csv", to_csv([[*self.columns.values()], *rows]))


TEAMS = Kept("equipes", {"team": "équipe", "student": "étudiant", "assignment": "devoir"})
ADJUSTMENTS = Kept(
    "ajustements",
    {"assignment": "devoir", "student": "étudiant", "points": "points", "reason": "motif"}
    | {"deadline": "échéance", "rate": "pénalité par jour", "days": "jours de retard"},
)


def read_teams(folder: Path, facts: Facts, named: str | None, journal: Journal) -> dict[str, Teams]:
    """Les équipes de chaque devoir. En former pour le suivant ne change pas les précédents."""
    before = [row[:2] for row in facts.teams if not row[2]]
    for where, cells in TEAMS.read(folder, facts.teams, journal):
        if not (cells["team"] and cells["student"]):
            raise ValueError(f"{where} : il faut une équipe et un étudiant.")
    general, found = [row[:2] for row in facts.teams if not row[2]], {}
    starts = {deposit.assignment: deposit.received for deposit in reversed(facts.deposits)}
    for assignment in facts.assignments:
        name = assignment.name
        is_latest = starts.get(name, "") == max(starts.values(), default="")
        if assignment.teams is None or is_latest or name == named:
            assignment.teams = general
        elif before != general:
            journal.notice(f"{name} garde ses équipes ; pour les changer, ajoutez --devoir {name}.")
        teams: Teams = {}
        own = [row[:2] for row in facts.teams if fold(row[2]) == fold(name)]
        for team, student in assignment.teams + own:
            team = next((other for other in teams if fold(other) == fold(team)), team)
            teams.setdefault(team, []).append(student)
        found[name] = teams
    return found
