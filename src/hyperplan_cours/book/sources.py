"""Où se trouvent les sources du livre."""

from collections.abc import Sequence
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
LIBRARY = PACKAGE.with_name("hyperplan")
SOURCES = ("_config.yml", "_toc.yml", "chapters")
DECKS = "diapos"


def book_root() -> Path:
    """Renvoie le dépôt si le paquet en provient, et sinon la copie du livre livrée avec lui."""
    for root in (PACKAGE.parents[1], PACKAGE / "_book"):
        if all((root / name).exists() for name in SOURCES):
            return root
    raise ValueError("Les sources du livre sont introuvables : réinstallez hyperplan.")


def notebooks(root: Path) -> list[Path]:
    """Renvoie les chapitres et les annexes à exécuter, dans l'ordre du livre."""
    return sorted((root / "chapters").glob("*.ipynb"))


def select(root: Path, names: Sequence[str]) -> list[Path]:
    """Trouve des chapitres par leur numéro, leur nom ou leur chemin ; tous, sans ``names``."""
    every, chosen = notebooks(root), set()
    for name in names:
        start = Path(name).stem.zfill(2)
        matches = [path for path in every if f"{path.stem}-".startswith(f"{start}-")]
        if not matches:
            known = ", ".join(path.stem for path in every)
            raise ValueError(f"Aucun chapitre ne correspond à « {name} ». Les voici : {known}.")
        chosen.update(matches)
    return sorted(chosen) or every
