"""Le lanceur, que nomme la ligne de « Démarrer » : il installe la version publiée, puis l'ouvre.

uv garde pour toujours ce qu'il a installé depuis une adresse. Ce fichier, livré seul dans sa roue,
ne sera donc jamais mis à jour chez un étudiant : il en fait le moins possible, et ``MANIFEST``
doit garder ses clés. Chaque publication a son environnement, qui ne sert qu'une fois entier.
"""

import hashlib
import json
import os
import shutil
import signal
import ssl
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from http.client import HTTPException
from importlib.metadata import distributions
from pathlib import Path
from urllib.request import Request, urlopen

NAME = "marges_et_garanties"
WHEEL = f"{NAME}-1-py3-none-any.whl"
MANIFEST = "cours.json"  # python, wheel, sha256, versions
PYTHONS = ">=3.11,<3.13"  # au-delà, cvxopt n'a pas de roue pour les Mac
SITE_VARIABLE = "HYPERPLAN_SITE"
READY = "pret.json"  # le manifeste installé ; sa date est celle du dernier lancement
KEPT_SECONDS = 30 * 86_400  # un JupyterLab resté ouvert se sert peut-être d'un ancien environnement
SCRIPTS, SUFFIX = ("Scripts", ".exe") if os.name == "nt" else ("bin", "")


def line(site: str) -> str:
    """La ligne que l'étudiant garde pour tout le trimestre."""
    return f'uvx --no-build --python "{PYTHONS}" --from "{site}{WHEEL}" demarrer'


def installed_from(package: str) -> str:
    """Le site d'où vient la roue de ce paquet, s'il a été installé ainsi."""
    notes = (found.read_text("direct_url.json") for found in distributions(name=package))
    address = str(json.loads(next(notes, None) or "{}").get("url", ""))
    return address[: address.rindex("/") + 1] if address.endswith(".whl") else ""


def _home() -> Path:
    return Path.home() / ".marges-et-garanties"


def _fetch(address: str) -> bytes:
    import truststore  # les certificats du système, que le Python d'un Mac peut ignorer

    request = Request(address, headers={"Cache-Control": "no-cache", "User-Agent": NAME})
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with urlopen(request, timeout=15, context=context) as response:
        return bytes(response.read())


def _run(*command: str | Path, folder: Path, **variables: str) -> None:
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True)
    if done.returncode != 0:
        raise ValueError(done.stderr.decode(errors="replace").strip()[-800:])


def _uv() -> str:
    return os.environ.get("UV", "uv")


def _ready(home: Path) -> list[Path]:
    """Les environnements entiers, du dernier lancé au plus ancien."""
    marks = sorted(home.glob(f"*/{READY}"), key=lambda mark: -mark.stat().st_mtime)
    return [mark.parent for mark in marks if (mark.parent / SCRIPTS / f"python{SUFFIX}").exists()]


def _install(site: str, published: bytes, home: Path) -> Path:
    manifest = json.loads(published)
    print("Installation de la version à jour du cours…", flush=True)
    content = _fetch(site + manifest["wheel"])
    if hashlib.sha256(content).hexdigest() != manifest["sha256"]:
        raise ValueError("le fichier reçu est incomplet")
    folder = Path(tempfile.mkdtemp(dir=home, prefix="v"))
    try:
        _run(_uv(), "venv", "--no-project", "--python", manifest["python"], folder, folder=home)
        wheel = folder / Path(manifest["wheel"]).name
        wheel.write_bytes(content)
        (folder / "versions.txt").write_text(manifest["versions"], "utf-8")
        options = "--no-build", "--python", folder, "--constraint", "versions.txt"
        wanted = f"hyperplan[etudiant] @ {wheel.as_uri()}"
        _run(_uv(), "pip", "install", *options, wanted, folder=folder)
        _run(folder / SCRIPTS / f"hyperplan{SUFFIX}", "demarrer", "--aide", folder=folder)
        (folder / READY).write_bytes(published)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return folder


def environment(site: str) -> Path:
    """L'environnement de la version publiée ou, si elle est hors d'atteinte, le dernier lancé."""
    home = _home() / hashlib.sha256(site.encode()).hexdigest()[:8]
    home.mkdir(parents=True, exist_ok=True)
    ready = _ready(home)
    try:
        published = _fetch(site + MANIFEST)
        same = [folder for folder in ready if (folder / READY).read_bytes() == published]
        chosen = same[0] if same else _install(site, published, home)
    except (OSError, HTTPException, ValueError, LookupError, TypeError) as error:
        if not ready:
            raise SystemExit(
                f"Le cours n'a pas pu être installé depuis {site} : vérifiez votre connexion, "
                f"puis relancez la ligne.\nDétail : {error}"
            ) from error
        print("Pas de mise à jour cette fois : vous gardez la version que vous aviez.")
        print(f"Détail : {site} : {error}", flush=True)
        chosen = ready[0]
    (chosen / READY).touch()
    for folder in set(home.iterdir()) - {chosen}:
        used = folder / READY if (folder / READY).exists() else folder
        if used.stat().st_mtime < time.time() - KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
    return chosen


def launch(site: str, arguments: list[str]) -> int:
    """Passe la main à ``hyperplan demarrer``, dans l'environnement de ce site."""
    scripts = environment(site) / SCRIPTS
    command = [str(scripts / f"hyperplan{SUFFIX}"), "demarrer", *arguments]
    path = os.pathsep.join([str(scripts), os.environ.get("PATH", "")])
    variables = os.environ | {SITE_VARIABLE: site, "PATH": path}
    if os.name == "posix":
        os.execve(command[0], command, variables)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl + C s'adresse à JupyterLab
    return subprocess.call(command, env=variables)


def main() -> int:
    site = installed_from(NAME)
    try:
        # Devant un outil déjà installé, uvx ne consulte plus le site : la ligne marche sans réseau.
        if not Path(sys.prefix, "uv-receipt.toml").exists():
            _home().mkdir(exist_ok=True)
            install = "tool", "install", "--force", "--no-build", "--python", PYTHONS, site + WHEEL
            with suppress(ValueError):  # le prochain lancement réessaiera
                _run(_uv(), *install, folder=_home(), UV_TOOL_BIN_DIR=str(_home() / "bin"))
        return launch(site, sys.argv[1:])
    except KeyboardInterrupt:
        raise SystemExit("Interrompu : rien n'a changé.") from None
