"""Des écritures qu'une interruption ne laisse jamais à moitié faites."""

import errno
import hashlib
import os
import shutil
import time
from pathlib import Path

CAUSES = {
    errno.EACCES: "accès refusé. S'il est ouvert dans un tableur, fermez-le",
    errno.ENOSPC: "le disque est plein. Faites de la place",
    errno.EDQUOT: "votre quota est atteint. Faites de la place",
    errno.EFBIG: "il dépasse la taille permise sur ce disque. Levez cette limite",
}


def write(path: Path, content: bytes, like: Path | None = None) -> None:
    """Remplace un fichier d'un seul coup, et n'y touche pas s'il a déjà ce contenu.

    Il garde ses droits d'accès, ou prend ceux de ``like``.
    """
    if path.is_file() and path.read_bytes() == content:
        return
    draft, model = path.with_name(f".brouillon-{os.urandom(6).hex()}"), like or path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            if model.exists():
                shutil.copymode(model, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        code = errno.errorcode.get(error.errno or 0, "?")
        cause = CAUSES.get(error.errno or 0, f"erreur {code} du système. Vérifiez ce disque")
        raise ValueError(
            f"Impossible d'écrire « {path} » : {cause}, puis relancez la commande. Aucune note "
            "n'est perdue, et les copies déjà corrigées ne seront pas refaites."
        ) from error
    finally:
        if draft.exists():
            draft.unlink()


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def back_up(path: Path, root: Path) -> Path:
    """Garde dans ``sauvegardes`` un exemplaire daté du fichier, un seul par contenu."""
    content, folder = path.read_bytes(), root / "sauvegardes"
    ending = checksum(content)[:8] + path.suffix
    dated = folder / f"{path.stem}-{time.strftime('%Y-%m-%d-%Hh%M')}-{ending}"
    target = next(folder.glob(f"{path.stem}-*-{ending}"), dated)
    write(target, content, like=path)
    return target
