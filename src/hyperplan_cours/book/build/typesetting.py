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

from sphinx.application import ENV_PICKLE_FILENAME

from hyperplan_cours.book.build.staging import EXECUTED, environment_digest
from hyperplan_cours.book.sources import PACKAGE

# Sphinx ne voit pas changer ce code, dont les pages dépendent.
CODE = (*EXECUTED, PACKAGE / "problems", PACKAGE / "exercises", *sorted(PACKAGE.glob("book/*.py")))
CODE += tuple(PACKAGE / "book" / name for name in ("build", "notebooks", "site"))
SETTINGS = ("_config.yml", "_toc.yml", "chapters/references.bib", "chapters/objectifs.yml")


def _rewind(saved: Path, output: Path) -> None:
    """Revient à la dernière réussite : Sphinx ne relirait pas une page fautive, et se tairait."""
    shutil.copyfile(saved, saved.with_name(ENV_PICKLE_FILENAME))
    if (output / "_downloads").exists():  # un énoncé a pu être retiré
        shutil.rmtree(output / "_downloads")
        # Sphinx ne recopie les autres que s'il a une page à écrire : on lui ôte la plus courte.
        for page in sorted(output.glob("chapters/*.html"), key=os.path.getsize)[:1]:
            page.unlink()
    for page in output.rglob("*.html"):
        if page.stat().st_mtime > saved.stat().st_mtime:
            page.unlink()


def typeset(copy: Path, output: Path, builder: str) -> None:
    """Met en pages ce qui a changé dans ``copy`` ; tout avertissement est une erreur."""
    places = [*CODE, *(copy / name for name in SETTINGS)]
    setup = environment_digest(places, os.environ.get("HYPERPLAN_SITE", ""))[:12]
    doctrees = copy.parent / f"doctrees-{builder}-{setup}"
    saved = doctrees / "reussite.pickle"
    if builder != "html" or not saved.exists():
        shutil.rmtree(output, ignore_errors=True)
    if saved.exists():
        _rewind(saved, output)
    else:
        for folder in copy.parent.glob(f"doctrees-{builder}*"):
            shutil.rmtree(folder)
    command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, copy, output, doctrees, builder]
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8")
    if done.returncode != 0:
        problems = re.sub(r"\x1b\[[\d;]*m", "", done.stderr).replace(f"{copy}{os.sep}", "")
        raise ValueError(f"la mise en pages a échoué.\n{problems.strip()}")
    (doctrees / ENV_PICKLE_FILENAME).replace(saved)
    saved.touch()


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
        quiet=True,
        warningiserror=True,
        keep_going=True,
    )
    return int(status != 0)


if __name__ == "__main__":
    gc.set_threshold(500_000)  # sinon, un tiers du temps passe à reparcourir les arbres de Sphinx
    sys.exit(_run_sphinx(*sys.argv[1:]))
