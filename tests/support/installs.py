"""Ce que partagent les tests d'installation : uv, et un site sur la boucle locale."""

import functools
import http.server
import os
import subprocess
import threading
from contextlib import contextmanager

from uv import find_uv_bin

UV = find_uv_bin()
INHERITED = ("PYTHONPATH", "VIRTUAL_ENV", "HYPERPLAN_SITE", "JUPYTER_RUNTIME_DIR")
OUTSIDE = {name: value for name, value in os.environ.items() if name not in INHERITED}


def run(*command, cwd, stdin=None, **variables):
    done = subprocess.run(
        command, cwd=cwd, input=stdin, env=OUTSIDE | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


class Handler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "no-cache")  # sinon, uv s'en passe pendant dix minutes
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """Donne l'adresse du site, qui tombe à la sortie du bloc."""
    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
