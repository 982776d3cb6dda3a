"""Toutes les notes jamais saisies. On y ajoute, on n'en retire rien.

Chaque saisie nomme celles que son auteur avait sous les yeux, et qu'elle remplace. Restent en
vigueur celles que rien ne remplace ; si elles donnent à une réponse des notes différentes, leurs
auteurs ne se sont pas vus, et c'est un désaccord. L'ordre d'arrivée des fichiers n'y change rien.
"""

from dataclasses import dataclass

from hyperplan_cours.marking.gradebook.facts import Entry, Facts
from hyperplan_cours.marking.spreadsheet import to_number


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
    def criteria(self) -> str:
        return self.noted[-1].criteria if self.note else ""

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
    """Les saisies du registre, rangées sous la clé de la réponse qu'elles notent."""

    def __init__(self, facts: Facts) -> None:
        self.facts, self.labels = facts, facts.labels
        self.entries = {entry.id: entry for entry in facts.entries}
        self._index()

    def _index(self) -> None:
        self.by_key: dict[str, list[Entry]] = {}
        for entry in self.entries.values():
            self.by_key.setdefault(self.current_key(entry.key), []).append(entry)

    def current_key(self, key: str) -> str:
        return self.facts.aliases.get(key, key)

    def redirect(self, aliases: dict[str, str], live: set[str]) -> None:
        """Fait suivre les notes d'anciennes clés ; une clé en usage n'est jamais détournée."""
        aliases = {old: new for old, new in aliases.items() if old not in live}
        earlier = {old: aliases.get(new, new) for old, new in self.facts.aliases.items()}
        # Ce qui a déjà rejoint une copie encore là ne la quitte pas pour une autre.
        kept = {old: new for old, new in earlier.items() if new in live or old not in aliases}
        self.facts.aliases = {old: new for old, new in (aliases | kept).items() if old not in live}
        self._index()

    def describe(self, key: str, label: list[str]) -> None:
        """Retient les devoir, question et étudiant qu'une clé a nommés ; les actuels à la fin."""
        self.labels[key] = [old for old in self.labels.get(key, []) if old != label] + [label]

    def where(self, key: str) -> str:
        assignment, question, student = self.labels[key][-1]
        return ", ".join(filter(None, (student, assignment, question))) or key

    def add(self, entry: Entry) -> None:
        self.facts.entries.append(entry)
        self.entries[entry.id] = entry
        self.by_key.setdefault(self.current_key(entry.key), []).append(entry)

    def standing(self, key: str) -> Standing:
        return Standing(in_force(self.by_key.get(key, [])))
