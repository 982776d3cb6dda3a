"""Les faits de la session, tels que le registre les garde : c'est son format.

Un fichier y est désigné par son condensé ; une heure est écrite selon ISO 8601.
"""

from dataclasses import dataclass, field
from typing import Any

COLUMNS = ["étudiant", "devoir", "total", "sur", "code", "rédaction", "points en attente"]
COLUMNS += ["état", "remarques"]  # celles de notes.csv


@dataclass
class Assignment:
    name: str
    masters: list[str] = field(default_factory=list)  # ses corrigés ; le dernier est en vigueur
    path: str = ""  # où celui-ci a été lu
    seconds: float = 30.0
    megabytes: float = 2000.0
    lists: list[str] = field(default_factory=list)  # ses listes de classe ; de même
    list_modified: float = 0  # la date du fichier de la dernière
    list_received: str = ""
    column: str = ""
    teams: list[list[str]] | None = None  # les lignes sans devoir de equipes.csv, à son époque


@dataclass(eq=False)
class Deposit:
    """Ce qu'un expéditeur a remis, une fois, pour un devoir. Voir aussi ``Sender``."""

    assignment: str
    platform: str
    identity: str
    folders: list[str]
    name: str
    number: str
    reply: str
    handed: str
    late: bool | None
    files: list[list[str]]  # noms et condensés ; s'il y a des carnets, le premier est la copie
    is_notebook: bool
    is_filled: bool
    note: list[str]  # un état et son motif, s'il y a lieu
    modified: float
    received: str
    dated: str = ""  # l'heure de remise, selon la première liste qui l'a donnée
    counts: bool = True  # ni remplacé, ni retiré
    is_chosen: bool = False  # par l'enseignant, avec --retenir

    @property
    def content(self) -> list[str]:
        digests = [digest for _, digest in self.files]
        return digests[:1] if self.is_notebook else sorted(digests)


@dataclass(eq=False)
class Person:
    label: str
    name: str
    ids: dict[str, str] = field(default_factory=dict)


@dataclass
class Entry:
    """Une note ou un commentaire, saisis par quelqu'un."""

    id: str
    key: str
    note: str  # telle qu'elle a été écrite ; vide si elle est effacée, ou pour un commentaire seul
    comment: str
    criteria: str  # les numéros des critères cochés dans le barème
    fingerprint: str  # celle de ce que son auteur avait sous les yeux
    author: str
    date: str
    replaces: list[str]
    source: str  # le fichier dont elle vient
    version: str  # la case « version » de sa ligne
    origin: str  # un condensé de cette ligne, pour ne pas la lire deux fois


@dataclass
class Outcome:
    """Où en est un étudiant dans un devoir, avec assez de détail pour expliquer un changement."""

    text: str = ""
    points: float | None = None  # seulement s'ils sont définitifs
    maximum: float = 0
    title: str = ""
    row: list[str] = field(default_factory=list)  # dans notes.csv, après l'étudiant et le devoir
    copy: int = 0  # son rang parmi ses remises
    master: str = ""
    questions: dict[str, list[str]] = field(default_factory=dict)  # les points, et leur source
    extras: list[str] = field(default_factory=list)


@dataclass
class Account:
    """Ce qui a été annoncé à propos d'un étudiant et d'un devoir."""

    assignment: str
    student: str
    now: Outcome = field(default_factory=Outcome)
    final: Outcome = field(default_factory=Outcome)  # sa dernière note définitive
    settled: str = ""  # quand elle l'est devenue
    revisions: list[list[str]] = field(default_factory=list)  # date, avant, après, causes
    exported: list[float] = field(default_factory=list)  # et celles qu'elles ont remplacées
    heritage: dict[str, Any] = field(default_factory=dict)  # sans sa copie : voir migration.py

    def __post_init__(self) -> None:
        self.now, self.final = (
            Outcome(**state) if isinstance(state, dict) else state
            for state in (self.now, self.final)
        )


@dataclass
class Facts:
    name: str = ""  # distingue deux classes, dans le navigateur
    masters_folder: str = ""  # le dernier où l'on a pris des corrigés
    assignments: list[Assignment] = field(default_factory=list)
    deposits: list[Deposit] = field(default_factory=list)
    people: list[Person] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    labels: dict[str, list[list[str]]] = field(default_factory=dict)  # voir Register.describe
    aliases: dict[str, str] = field(default_factory=dict)  # ancienne clé : clé actuelle
    shown: dict[str, str] = field(default_factory=dict)  # par clé : la dernière empreinte publiée
    runs: dict[str, list] = field(default_factory=dict)  # par clé : voir results.keep_seen
    texts: dict[str, str] = field(default_factory=dict)  # par clé : voir migration.bind
    adjustments: list[list[str]] = field(default_factory=list)
    teams: list[list[str]] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)
    changes: list[list[str]] = field(default_factory=list)  # les lignes de changements.csv
    announced: int = 0  # combien d'entre elles ont été affichées
    outputs: dict[str, list[str]] = field(default_factory=dict)  # voir reports.outputs

    def assignment(self, name: str) -> Assignment:
        if name not in (known.name for known in self.assignments):
            self.assignments.append(Assignment(name))
        return next(known for known in self.assignments if known.name == name)


LISTS = {
    "assignments": Assignment,
    "deposits": Deposit,
    "people": Person,
    "entries": Entry,
    "accounts": Account,
}
