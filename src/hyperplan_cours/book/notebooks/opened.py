"""Les carnets qu'un JupyterLab montre : ce qu'on y tape n'est pas encore enregistré."""

import json
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from jupyter_server.serverapp import list_running_servers


def open_notebooks(folder: Path) -> set[Path]:
    """Interroge ceux des serveurs Jupyter de l'utilisateur qui peuvent atteindre ``folder``."""
    found, direct = set(), build_opener(ProxyHandler({}))
    for server in list_running_servers():
        root = Path(server.get("root_dir", "")).resolve()
        if folder.is_relative_to(root) or root.is_relative_to(folder):
            token = {"Authorization": f"token {server['token']}"}
            request = Request(f"{server['url']}api/sessions", headers=token)
            # Un serveur qui ne répond pas n'enregistre rien non plus.
            with (
                suppress(OSError, HTTPException, ValueError),
                direct.open(request, None, 20) as got,
            ):
                shown = [s for s in json.load(got) if (s["kernel"] or {}).get("connections")]
                found |= {(root / session["path"]).resolve() for session in shown}
    return found
