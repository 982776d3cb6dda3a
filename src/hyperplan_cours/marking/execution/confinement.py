"""Confine une copie avec Landlock, le bac à sable du noyau Linux.

Le processus se restreint lui-même, une fois les bibliothèques importées, et ne peut plus revenir
en arrière : contrairement à un conteneur par copie, cela ne coûte aucun temps de démarrage.
"""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

SYSTEM = ("/usr", "/lib", "/lib64", "/bin", "/etc", "/proc", "/sys", "/nix/store", "/dev/urandom")
# Ce que Landlock sait fermer, selon sa version : documentation du noyau, « userspace-api ».
NEEDS = {"le réseau TCP": 4, "les sockets locales": 9, "le réseau UDP": 10}
# Un cœur par copie : des fils qui se disputent les cœurs brûlent le délai de leur cellule.
THREADS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM")
ENVIRONMENT = {f"{name}_THREADS": "1" for name in THREADS}
ENVIRONMENT["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"


def version() -> int:
    """La version de Landlock sur cette machine ; 0 s'il manque."""
    if sys.platform != "linux":
        return 0
    import landlockpy

    return landlockpy.abi_version() if landlockpy.supported() else 0


def describe() -> str:
    """Dit à l'enseignant ce qu'une copie peut atteindre ici."""
    if not version():
        return (
            "Les copies ne sont pas confinées sur ce système (il faut Linux, avec Landlock) : leur "
            "code s'exécute avec vos droits, et peut lire les corrigés, les notes et le réseau."
        )
    text = "Les copies sont confinées : elles ne voient ni corrigés, ni autres copies, ni notes"
    if still_open := [name for name, needed in NEEDS.items() if version() < needed]:
        return f"{text}. Ce noyau Linux est trop ancien pour leur fermer {', '.join(still_open)}."
    return f"{text}, et n'ont pas de réseau."


def readable(hidden: Iterable[Path]) -> list[Path]:
    """Le système et Python, moins les dossiers ``hidden`` ; à appeler dans le correcteur."""
    here, secrets = Path.cwd(), [Path(path).resolve() for path in hidden]
    # « python -m » met le dossier courant, qui est celui de l'enseignant, dans sys.path.
    libraries = [path for path in sys.path if not here.is_relative_to(Path(path).resolve())]
    packages = [str(Path(__file__).parents[3] / name) for name in ("hyperplan", "hyperplan_cours")]

    def carve(path: Path) -> Iterator[Path]:
        if not any(secret.is_relative_to(path) for secret in secrets):
            yield path
        elif path not in secrets:
            for child in path.iterdir():
                yield from [] if child.is_symlink() else carve(child)

    roots = {
        Path(p).resolve() for p in (*SYSTEM, sys.prefix, sys.base_prefix, *libraries, *packages)
    }
    return [path for root in sorted(roots) if root.exists() for path in carve(root)]


def confine(folder: str, visible: Iterable[Path]) -> None:
    """Ne laisse au processus et à ses enfants que ``folder`` à écrire et ``visible`` à lire."""
    if not version():
        return
    from landlockpy import AccessFS, Ruleset, Scope

    read, write = AccessFS.READ_FILE | AccessFS.EXECUTE, AccessFS.READ_FILE | AccessFS.WRITE_FILE
    with Ruleset(scoped=Scope.ABSTRACT_UNIX_SOCKET | Scope.SIGNAL) as rules:
        for path in visible:
            rules.allow_path(path, read | AccessFS.READ_DIR if path.is_dir() else read)
        rules.allow_path(folder, rules.handled_fs & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK))
        rules.allow_path("/dev/null", write | AccessFS.TRUNCATE)
        with suppress(FileNotFoundError):  # les verrous de multiprocessing, sans pouvoir les lister
            rules.allow_path("/dev/shm", write | AccessFS.MAKE_REG | AccessFS.REMOVE_FILE)
        rules.restrict()
