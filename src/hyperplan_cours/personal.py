"""La version personnelle d'un devoir : un identifiant et un sel en fixent les tirages."""

import ast
import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace

ASSIGNMENT = re.compile(r"^(IDENTIFIER|SALT) *=(?!=)(.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Personal:
    """Les tirages d'un étudiant ou d'une équipe. Sans identifiant, ceux de la version commune.

    La casse, les accents et les espaces de l'identifiant ne comptent pas.

    >>> Personal(" Équipe 7") == Personal("equipe7")
    True
    >>> Personal().seed("devoir-1"), Personal().choose("d1-q3", k=[4, 5, 6]).k
    (0, 4)
    """

    identifier: str = ""
    salt: str = ""

    def __post_init__(self) -> None:
        letters = unicodedata.normalize("NFKD", str(self.identifier or "").casefold())
        kept = [c for c in letters if not c.isspace() and not unicodedata.combining(c)]
        object.__setattr__(self, "identifier", "".join(kept))

    def seed(self, purpose: str) -> int:
        """Une graine propre à cet usage ; 0 pour la version commune."""
        text = json.dumps([self.salt, self.identifier, purpose])
        return int(hashlib.sha256(text.encode()).hexdigest()[:8], 16) if self.identifier else 0

    def choose(self, purpose: str, **options: Sequence) -> SimpleNamespace:
        """Tire une valeur dans chaque liste ; la version commune prend la première."""
        return SimpleNamespace(
            **{
                name: values[self.seed(f"{purpose}/{name}") % len(values)]
                for name, values in options.items()
            }
        )

    def __str__(self) -> str:
        if self.identifier:
            return f"Version personnelle de « {self.identifier} »."
        return "Version commune : aucun identifiant n'est inscrit."


def read_personal(sources: Iterable[str]) -> Personal:
    """Lit l'identifiant et le sel dans des cellules de code, sans les exécuter."""
    found = {}
    for name, value in ASSIGNMENT.findall("\n".join(sources)):
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            found[name] = ast.literal_eval(value.strip())
    return Personal(found.get("IDENTIFIER", ""), str(found.get("SALT", "")))


def is_identity(source: str) -> bool:
    """Cette cellule ne fait-elle qu'inscrire l'identifiant ou le sel ?"""
    if not ASSIGNMENT.search(source):
        return False
    try:
        lines = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return bool(lines) and all(
        isinstance(line, ast.Assign)
        and isinstance(line.value, ast.Constant)
        and all(getattr(name, "id", "") in ("IDENTIFIER", "SALT") for name in line.targets)
        for line in lines
    )
