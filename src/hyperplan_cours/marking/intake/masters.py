"""Les corrigés d'une correction. Chaque devoir retient le sien, et l'endroit où le relire."""

import tempfile
from pathlib import Path

from hyperplan._common import fr
from hyperplan_cours.assignments.handouts import find_masters
from hyperplan_cours.assignments.master import Master, load_master
from hyperplan_cours.marking.gradebook.facts import Assignment
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.journal import Journal

LOADED: dict[tuple[str, bytes], Master] = {}


def _read(path: Path) -> tuple[Master, bytes]:
    key = path.stem, path.read_bytes()
    if key not in LOADED:
        LOADED[key] = load_master(path)
    return LOADED[key], key[1]


class Shelf:
    """Les corrigés à portée : ceux de ``folder`` ou, sans lui, ceux qui ont déjà servi ici."""

    def __init__(self, record: Record, folder: Path | None, journal: Journal) -> None:
        self.record, self.journal, self.is_named = record, journal, folder is not None
        facts = record.facts
        if folder or not facts.masters_folder:
            paths = find_masters(folder)
            facts.masters_folder = str(paths[0].parent.resolve())
        else:
            paths = sorted(Path(facts.masters_folder).glob("[!.]*.ipynb"))
        found = {path.stem: path.absolute() for path in paths}
        used = {known.name: Path(known.path) for known in facts.assignments if known.masters}
        self.paths = used | found if folder else found | used
        self.masters = [
            _read(path)[0] if path.is_file() else self.in_force(facts.assignment(name))
            for name, path in sorted(self.paths.items())
        ]

    def in_force(self, assignment: Assignment) -> Master:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{assignment.name}.ipynb")
            path.write_bytes(self.record.file(assignment.masters[-1]))
            return _read(path)[0]

    def adopt(self, assignment: Assignment) -> None:
        """Met en vigueur le corrigé que l'on trouve aujourd'hui pour ce devoir."""
        if not (path := self.paths[assignment.name]).is_file():
            print(f"{assignment.name} : « {path} » n'est plus là ; le registre en a un double.")
            return
        master, content = _read(path)
        for account in self.record.facts.accounts:
            is_other = account.assignment == master.name and account.now.maximum != master.points
            if is_other and not (assignment.masters or self.is_named):
                raise ValueError(
                    f"{master.name} était noté sur {fr(account.now.maximum)}, mais « {path} » vaut "
                    f"{fr(master.points)} points. Désignez une fois les corrigés avec --corriges."
                )
        assignment.path = str(path)
        if [key := self.record.keep(content)] != assignment.masters[-1:]:
            assignment.masters.append(key)

    def tell_if_edited(self, assignment: Assignment) -> None:
        path = Path(assignment.path)
        if path.is_file() and path.read_bytes() != self.record.file(assignment.masters[-1]):
            self.journal.notice(
                f"« {path} » a changé, mais {assignment.name} reste noté avec sa version "
                "précédente. Pour appliquer celle-ci, relancez sans REMISES."
            )
