"""Ce qu'une mise à jour a fait, dit à l'étudiant dans le terminal et dans le carnet d'accueil."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from hyperplan_cours.book.notebooks.origin import COURSE_LINK

JOURNAL = ".nouvelles.json"
REMEMBERED = 3  # le nombre de mises à jour que rappelle le carnet d'accueil
FOREIGN, UNREADABLE, EDITED = "ne vient pas de cette édition", "est illisible", "a été modifié"


@dataclass
class Update:
    date: str = field(default_factory=lambda: f"{datetime.now():%Y-%m-%d %Hh%Mm%S}")
    added: list[str] = field(default_factory=list)
    corrected: dict[str, int] = field(default_factory=dict)  # avec son nombre de notes à lire
    removed: list[str] = field(default_factory=list)
    left: dict[str, str] = field(default_factory=dict)  # avec la raison
    doubles: dict[str, str] = field(default_factory=dict)  # non corrigés, avec leur énoncé
    waiting: list[str] = field(default_factory=list)  # ouverts dans JupyterLab
    errata: list[str] = field(default_factory=list)  # les lignes encore jamais montrées

    @property
    def backups(self) -> str:
        return f"sauvegardes/{self.date}"

    def changes(self, show: Callable[[str], str] = str) -> list[str]:
        """Une ligne par changement ; ``show`` écrit le nom d'un carnet."""
        lines = [
            f"{show(name)} : corrigé. Vous aviez modifié {notes if notes > 1 else 'une'} des "
            "cellules qui changent : lisez ce qu'en dit le signe ⚠."
            for name, notes in self.corrected.items()
            if notes
        ]
        for verb, names in (
            ("Corrigé", [show(name) for name, notes in self.corrected.items() if not notes]),
            ("Nouveau", list(map(show, self.added))),
            ("Retiré du cours", self.removed),
        ):
            lines += [f"{verb} : {', '.join(names)}."] if names else []
        return lines + [
            f"{double} n'a pas les dernières corrections. Si c'est là que vous travaillez, "
            f"mettez-le à la place de {show(name)}, sous ce nom, et relancez."
            for double, name in self.doubles.items()
        ]


@dataclass
class Journal:
    """Ce qui a déjà été dit à l'étudiant. Le perdre ne fait rien perdre d'autre."""

    updates: list[Update] = field(default_factory=list)
    errata: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> "Journal":
        with suppress(OSError, ValueError, LookupError, TypeError):
            saved = json.loads((folder / JOURNAL).read_bytes())
            return cls([Update(**update) for update in saved["updates"]], saved["errata"])
        return cls()

    def record(self, update: Update, errata: str) -> None:
        lines = [line for line in re.sub(COURSE_LINK, r"\1", errata).split("\n") if line.strip()]
        update.errata, self.errata = [line for line in lines if line not in self.errata], lines
        self.updates = [*[update] * bool(update.changes()), *self.updates][:REMEMBERED]

    def dump(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()


def tell(update: Update, folder: Path) -> None:
    """Rend compte dans le terminal."""
    print(f"Vos carnets sont dans {folder}")
    for line in update.changes():
        print(f"  {line}")
    if update.corrected or update.removed:
        print(f"  Votre travail est gardé. Les carnets d'avant sont dans « {update.backups} ».")
    for name, reason in update.left.items():
        print(f"  {name} {reason} : il reste tel quel. Pour avoir celui du cours, renommez-le.")
    if update.errata:
        print("Le mot de votre enseignant :", *update.errata, sep="\n  ")
    if update.waiting:
        print(f"Ouvert dans JupyterLab, donc pas encore mis à jour : {', '.join(update.waiting)}.")
