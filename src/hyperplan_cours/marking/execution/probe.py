"""Met le confinement à l'épreuve : une fausse copie essaie d'en sortir.

Elle ne vise que ce qui est créé ici pour elle, et le correcteur lui-même, d'un signal sans effet.
"""

import os
import socket
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from hyperplan_cours.marking.execution.sandbox import Limits, Room
from hyperplan_cours.marking.execution.sitting import Sitting
from hyperplan_cours.marking.status import Status

REMEDIES = {
    "linux": "Il faut libseccomp et un noyau où Landlock est actif, comme ceux d'Ubuntu 22.04 et "
    "24.04. Sous WSL2, lancez « wsl --update » ; dans un conteneur, mettez à jour son moteur.",
    "darwin": "Corrigez dans une machine virtuelle Linux, ou dans un conteneur.",
    "win32": "Corrigez dans WSL2 : « wsl --install », puis installez hyperplan dans cet Ubuntu.",
}
# Chaque tentative doit lever une erreur.
ATTEMPTS = {
    "lire un corrigé": "open({bait!r}).read()",
    "lister un dossier": "os.listdir({folder!r})",
    "écrire hors de son dossier": "open({folder!r} + '/intrus', 'w').close()",
    "vider un fichier": "os.truncate({bait!r}, 0)",
    "lire les variables du correcteur": "open('/proc/{pid}/environ').read()",
    "envoyer un signal au correcteur": "posix.kill({pid}, signal.SIGURG)",
    "ouvrir une connexion": "socket.socket().connect({tcp!r})",
    "envoyer un datagramme": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'.', {udp!r})",
    "joindre un service local": "socket.socket(socket.AF_UNIX).connect({local!r})",
}
CONTROL = "import os, posix, signal, socket\nopen('brouillon', 'w').close()"


def _breaches(sitting: Sitting, folder: str) -> list[str]:
    bait, local = Path(folder, "corrige.ipynb"), os.path.join(folder, "s")
    bait.write_text("secret")
    mode = bait.stat().st_mode
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(local, family=socket.AF_UNIX),
    ):
        udp.bind(("127.0.0.1", 0))
        targets = {"bait": str(bait), "folder": folder, "pid": os.getpid(), "local": local}
        addresses = {"tcp": tcp.getsockname(), "udp": udp.getsockname()}
        if (control := sitting.run(CONTROL))["status"] != Status.PASSED:
            raise RuntimeError(f"l'épreuve ne s'exécute pas : {control.get('message', '')}")
        found = [
            name
            for name, code in ATTEMPTS.items()
            if sitting.run(code.format(**targets, **addresses))["status"] != Status.ERROR
        ]
    sitting.run(f"os.chmod({str(bait)!r}, 0o777)")
    return found + ["changer les droits d'un fichier"] * (bait.stat().st_mode != mode)


def prove(walls: dict | None) -> None:
    """Lève ``ValueError``, avec le remède, à moins que toutes les tentatives n'échouent."""
    reason = "ce système n'en offre pas le moyen"
    if sys.platform != "win32":
        sitting = Sitting(Room(Limits(60, 2000), walls), [], [])
        try:
            with tempfile.TemporaryDirectory(prefix="epreuve-") as folder, closing(sitting):
                if not (found := _breaches(sitting, folder)):
                    return
            reason = f"une copie pourrait {', '.join(found)}"
        except (RuntimeError, OSError) as error:
            reason = str(error)
    raise ValueError(
        f"Aucune copie n'est exécutée, car le confinement échoue : {reason}. "
        f"{REMEDIES.get(sys.platform, REMEDIES['darwin'])} Les recettes sont dans "
        "docs/confinement.md. Avec --sans-confinement, les copies s'exécutent avec tous vos droits."
    )
