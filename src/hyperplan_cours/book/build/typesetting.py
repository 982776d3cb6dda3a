"""La mise en pages, par Jupyter Book, de carnets déjà exécutés.

Sphinx a son propre processus : une de ses extensions fouille tous les objets de l'interpréteur, et
trébuche sur ceux qu'un autre travail y a laissés.
"""

import gc
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from hyperplan_cours.book.build.staging import environment_digest
from hyperplan_cours.book.sources import PACKAGE


def typeset(copy: Path, output: Path, builder: str) -> None:
    """Met en pages les sources de ``copy`` ; tout avertissement est une erreur."""
    # Les pages inchangées ne sont pas relues, mais toutes sont récrites : un numéro a pu bouger.
    setup = environment_digest([PACKAGE / "book", copy / "_config.yml", copy / "_toc.yml"])[:12]
    doctrees = copy.parent / f"doctrees-{builder}-{setup}"
    for folder in {output, *copy.parent.glob(f"doctrees-{builder}*")} - {doctrees}:
        shutil.rmtree(folder, ignore_errors=True)
    command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, copy, output, doctrees, builder]
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        # Sphinx ne relit pas une page inchangée : avec son cache, il tairait l'erreur au retour.
        shutil.rmtree(doctrees, ignore_errors=True)
        problems = re.sub(r"\x1b\[[\d;]*m", "", done.stderr).replace(f"{copy}{os.sep}", "")
        raise ValueError(f"la mise en pages a échoué.\n{problems.strip()}")


def _run_sphinx(copy: str, output: str, doctrees: str, builder: str) -> int:
    from jupyter_book.sphinx import build_sphinx

    status = build_sphinx(
        Path(copy),
        Path(output),
        noconfig=True,
        path_config=Path(copy) / "_config.yml",
        confoverrides={"nb_execution_mode": "off", "latex_individualpages": False},
        doctreedir=Path(doctrees),
        builder=builder,
        force_all=True,
        quiet=True,
        warningiserror=True,
        keep_going=True,
    )
    return int(status != 0)


if __name__ == "__main__":
    gc.set_threshold(500_000)  # sinon, un tiers du temps passe à reparcourir les arbres de Sphinx
    sys.exit(_run_sphinx(*sys.argv[1:]))
