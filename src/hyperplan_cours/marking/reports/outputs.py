"""Met le dossier des notes en accord avec le registre, sans refaire un fichier qui l'est déjà.

Pour chaque fichier écrit, le registre retient l'empreinte de ses données et celle de son contenu.
"""

from collections.abc import Callable
from dataclasses import dataclass

from hyperplan_cours.marking import storage
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.journal import Journal

SUMMARIES = ("notes.csv", "bilan.csv")


@dataclass
class Output:
    stamp: str
    make: Callable[[], bytes]

    @classmethod
    def of(cls, content: bytes) -> "Output | None":
        return cls(storage.checksum(content), lambda: content) if content else None


def write(record: Record, outputs: dict[str, Output | None], journal: Journal) -> None:
    """``None`` : ce fichier ne doit pas exister, pas plus que ceux que l'on n'écrit plus."""
    folder, written = record.folder, record.facts.outputs
    for name in sorted(written.keys() | outputs.keys()):
        if not outputs.get(name):
            written.pop(name, None)
            if (path := folder / name).exists():
                path.unlink()
                while (path := path.parent) != folder and not any(path.iterdir()):
                    path.rmdir()
    for name, output in outputs.items():
        path, (stamp, checksum) = folder / name, written.get(name, ("", ""))
        found = storage.checksum(path.read_bytes()) if path.is_file() else ""
        if not output or (output.stamp, found) == (stamp, checksum):
            continue
        if name in SUMMARIES and found not in ("", checksum, output.stamp):
            backup = storage.back_up(path, folder)
            journal.notice(
                f"{name} a été modifié ; votre version est dans « {backup} ». "
                "Les notes se saisissent dans la page de correction ou dans saisie.csv."
            )
        storage.write(path, content := output.make())
        written[name] = [output.stamp, storage.checksum(content)]
