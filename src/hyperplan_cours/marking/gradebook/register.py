"""``registre.json`` : toutes les notes jamais saisies. On y ajoute, on n'en retire rien.

Chaque saisie nomme celles que son auteur avait sous les yeux, et qu'elle remplace. Restent en
vigueur celles que rien ne remplace ; si elles donnent à une réponse des notes différentes, leurs
auteurs ne se sont pas vus, et c'est un désaccord. L'ordre d'arrivée des fichiers n'y change rien.
"""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from hyperplan_cours.marking import storage
from hyperplan_cours.marking.intake.roster import Person, Roster
from hyperplan_cours.marking.spreadsheet import Sheet, to_number

FORMAT = 1
Label = tuple[str, str, str]  # devoir, question, étudiant : une clé, pour un lecteur humain


@dataclass(frozen=True)
class Entry:
    id: str
    key: str
    note: str  # telle qu'elle a été écrite ; vide si elle est effacée, ou pour un commentaire seul
    comment: str
    criteria: str  # les numéros des critères cochés dans le barème
    fingerprint: str  # celle de la réponse notée
    author: str
    date: str
    replaces: list[str]
    source: str  # le fichier dont elle vient
    version: str  # la case « version » de sa ligne
    origin: str  # un condensé de cette ligne, pour ne pas la lire deux fois


def value_of(note: str) -> float | str:
    """Rend égales deux écritures d'un même nombre."""
    return note if (number := to_number(note)) is None else number


def in_force(entries: list[Entry]) -> list[Entry]:
    replaced = {other for entry in entries for other in entry.replaces}
    return [entry for entry in entries if entry.id not in replaced]


@dataclass
class Standing:
    """Ce que disent ensemble les saisies en vigueur pour une réponse."""

    entries: list[Entry]

    @property
    def noted(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.note]

    @property
    def is_disputed(self) -> bool:
        return len({value_of(entry.note) for entry in self.noted}) > 1

    @property
    def note(self) -> str:
        return self.noted[-1].note if self.noted and not self.is_disputed else ""

    @property
    def comment(self) -> str:
        comments = list(dict.fromkeys(entry.comment for entry in self.entries if entry.comment))
        return "\n\n".join(c for c in comments if sum(c in other for other in comments) == 1)

    @property
    def authors(self) -> str:
        if self.is_disputed:
            return " ; ".join(f"{entry.author} donne {entry.note}" for entry in self.noted)
        return ", ".join(dict.fromkeys(entry.author for entry in self.noted))

    @property
    def version(self) -> str:
        return " ".join(entry.id for entry in self.entries)


class Register:
    """Les saisies, et ce qu'il faut retenir d'une correction à l'autre pour les comprendre."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "registre.json"
        try:
            self.is_new = not self.path.exists()
            data: dict = {} if self.is_new else json.loads(self.path.read_bytes())
            if not self.is_new and data["format"] != FORMAT:
                raise ValueError
            self.name: str = data.get("name") or os.urandom(6).hex()  # distingue deux classes
            self.entries = {entry["id"]: Entry(**entry) for entry in data.get("entries", [])}
            self.labels: dict[str, list[Label]] = {  # ceux qu'une clé a portés ; l'actuel à la fin
                key: [(a, q, s) for a, q, s in labels]
                for key, labels in data.get("labels", {}).items()
            }
            self.aliases: dict[str, str] = data.get("aliases", {})  # ancienne clé : actuelle
            self.roster = Roster([Person(**person) for person in data.get("people", [])])
            self.lists = {  # par devoir : la dernière liste de classe, et le titre de sa colonne
                assignment: (Sheet(name, header, dict(rows)), title)
                for assignment, (name, header, rows, title) in data.get("lists", {}).items()
            }
            self.adjustments: list[list[str]] = data.get("adjustments", [])
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError(
                f"« {self.path} » est abîmé, ou vient d'une version plus récente de hyperplan. "
                "Reprenez-en un double, ou sortez-le du dossier : les notes de saisie.csv le "
                "reconstitueront, sans leur historique."
            ) from error
        self._index()

    def _index(self) -> None:
        self.by_key: dict[str, list[Entry]] = {}
        for entry in self.entries.values():
            self.by_key.setdefault(self.current_key(entry.key), []).append(entry)

    def current_key(self, key: str) -> str:
        return self.aliases.get(key, key)

    def redirect(self, aliases: dict[str, str], live: set[str]) -> None:
        """Fait suivre les notes d'anciennes clés ; une clé en usage n'est jamais détournée."""
        aliases = {old: new for old, new in aliases.items() if old not in live}
        earlier = {old: aliases.get(new, new) for old, new in self.aliases.items()}
        # Ce qui a déjà rejoint une copie encore là ne la quitte pas pour une autre.
        kept = {old: new for old, new in earlier.items() if new in live or old not in aliases}
        self.aliases = {old: new for old, new in (aliases | kept).items() if old not in live}
        self._index()

    def describe(self, key: str, label: Label) -> None:
        self.labels[key] = [old for old in self.labels.get(key, []) if old != label] + [label]

    def where(self, key: str) -> str:
        assignment, question, student = self.labels[key][-1]
        return ", ".join(filter(None, (student, assignment, question))) or key

    def add(self, entry: Entry) -> None:
        self.entries[entry.id] = entry
        self.by_key.setdefault(self.current_key(entry.key), []).append(entry)

    def standing(self, key: str) -> Standing:
        return Standing(in_force(self.by_key.get(key, [])))

    def save(self, like: Path) -> None:
        data = {
            "format": FORMAT,
            "name": self.name,
            "entries": [asdict(entry) for entry in self.entries.values()],
            "labels": self.labels,
            "aliases": {old: new for old, new in self.aliases.items() if old in self.labels},
            "people": [asdict(person) for person in self.roster.people],
            "lists": {
                assignment: (sheet.name, sheet.header, list(sheet.rows.items()), title)
                for assignment, (sheet, title) in self.lists.items()
            },
            "adjustments": self.adjustments,
        }
        text = json.dumps(data, ensure_ascii=False, indent=0)
        storage.write(self.path, text.encode(errors="replace"), like if like.exists() else None)
