"""Enferme un processus : il ne lit que le système et Python, et n'écrit que dans son dossier.

Le processus se restreint lui-même, une fois les bibliothèques importées, et ne peut plus revenir
en arrière : contrairement à un conteneur par copie, cela ne coûte aucun temps de démarrage. Rien
n'est cru sur parole : ``probe`` essaie d'en sortir avant toute copie.
"""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from hyperplan_cours.marking.execution.confinement import linux, macos

SOURCES = Path(__file__).parents[4]
PYTHON = ("bin", "lib", "lib64", "share", "pyvenv.cfg")  # le reste du dossier peut être le cours


def libraries() -> list[str]:
    """« python -m » met le dossier courant, qui est celui de l'enseignant, dans sys.path."""
    paths = [Path(path).resolve() for path in sys.path]
    return [str(path) for path in paths if not Path.cwd().is_relative_to(path)]


def plan(hidden: Iterable[Path]) -> dict:
    """Les arguments de ``confine`` : le système et Python, moins les dossiers ``hidden``."""
    secrets = [Path(path).resolve() for path in hidden]
    if (SOURCES.parent / "assignments").is_dir():  # le dépôt, ses corrigés et leur historique
        secrets.append(SOURCES.parent.resolve())
    system = (macos if sys.platform == "darwin" else linux).SYSTEM.split()
    python = [Path(root, part) for root in (sys.prefix, sys.base_prefix) for part in PYTHON]
    packages = [SOURCES / name for name in ("hyperplan", "hyperplan_cours")]

    def carve(path: Path) -> Iterator[str]:
        if not any(secret.is_relative_to(path) for secret in secrets):
            yield str(path)
        elif path not in secrets:
            for child in path.iterdir():
                yield from [] if child.is_symlink() else carve(child)

    roots = {Path(p).resolve() for p in (*system, *python, *libraries(), *packages)}
    visible = [path for root in sorted(roots) if root.exists() for path in carve(root)]
    return {"visible": visible, "landlock": linux.landlock_version()}


def confine(folder: str, visible: list[str], landlock: int, relay: Callable) -> None:
    """Ne laisse au processus et à ses enfants que ``folder`` à écrire et ``visible`` à lire."""
    if sys.platform == "darwin":
        macos.confine(folder, visible)
    elif landlock:
        linux.confine(folder, visible, landlock, relay)
    else:
        raise OSError("Landlock manque" if sys.platform == "linux" else "système sans confinement")
