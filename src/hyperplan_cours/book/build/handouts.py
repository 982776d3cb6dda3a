"""Les devoirs d'une édition : les énoncés de son enseignant, et jamais un corrigé."""

import re
import shutil
import subprocess
import sys
from glob import glob
from pathlib import Path

import nbformat

from hyperplan_cours.book.build.execution import read_notebook
from hyperplan_cours.book.build.staging import EXECUTED, environment_digest
from hyperplan_cours.book.notebooks.origin import assignment, checksum
from hyperplan_cours.book.sources import PACKAGE

CODE = (*EXECUTED, PACKAGE / "assignments", PACKAGE / "checks", PACKAGE / "personal.py")
SECRET = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
TABLE = re.compile(r"^(\| Énoncé à télécharger .*\n.*\n)((?:\|.*\n)+)", re.MULTILINE)
NONE_YET = "**Aucun énoncé n'est encore publié ici.**\n"


def _is_answered(content: bytes) -> bool:
    """Une cellule de réponse y diffère-t-elle de celle qu'un énoncé distribue ?"""
    if not re.search(rb'"solution": *true', content):
        return False
    if b'"assignment"' not in content:
        return True
    try:
        cells = nbformat.v4.reads(content.decode("utf-8-sig")).cells
        answers = [cell for cell in cells if cell.metadata.get("nbgrader", {}).get("solution")]
        return any(cell.metadata.nbgrader.get("checksum") != checksum(cell) for cell in answers)
    except (ValueError, LookupError, TypeError, AttributeError):
        return True


def refuse_masters(root: Path) -> None:
    """Tout ``chapters/`` part dans la roue, même ce que le sommaire ne nomme pas."""
    for name in glob("chapters/**", root_dir=root, recursive=True):
        if (root / name).is_file():
            content = (root / name).read_bytes()
            if _is_answered(content) or SECRET.search(content):
                raise ValueError(
                    f"« {name} » est un corrigé ou un énoncé rempli, et serait publié : "
                    "déplacez-le. « hyperplan devoirs » refait un énoncé vierge."
                )


def _draw(masters: Path, work: Path) -> list[Path]:
    """Les énoncés de ces corrigés. Les éprouver est long : on ne le refait que s'il le faut."""
    if not masters.is_dir():
        raise ValueError(
            f"Le dossier des corrigés, « {masters} », est introuvable : voyez --corriges."
        )
    paths = sorted(masters.glob("[!.]*.ipynb"))
    if not paths:
        return []

    def folder() -> Path:
        return work / "enonces" / environment_digest([*CODE, *paths])[:12]

    if not folder().exists():
        print("Épreuve des corrigés…", flush=True)
        shutil.rmtree(work / "enonces", ignore_errors=True)
        options = "--corriges", masters, "--sortie", (draft := work / "enonces/brouillon")
        draft.mkdir(parents=True)
        command = [sys.executable, "-m", "hyperplan_cours", "devoirs", *map(str, options)]
        if subprocess.run(command).returncode != 0:
            raise ValueError(f"les énoncés n'ont pas pu être tirés de « {masters} ».")
        draft.rename(folder())  # « devoirs » a pu inscrire des réponses dans les corrigés
    return [folder() / path.name for path in paths]


def _title(path: Path) -> str:
    texts = (cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown")
    found = re.search(r"^# (?:Devoir )?(.+)", "\n".join(texts), re.MULTILINE)
    return found[1].strip() if found else path.stem


def replace_handouts(root: Path, masters: Path, work: Path) -> list[str]:
    """Met dans ``root``, une copie du livre, les seuls énoncés de ``masters``, et les nomme."""
    folder, drawn = root / "chapters/devoirs", _draw(masters, work)
    stock = {
        path.name: _title(path)
        for path in folder.glob("*.ipynb")
        if assignment(read_notebook(path))
    }
    for name in stock:
        (folder / name).unlink()
    page, rows = (folder / "index.md").read_text("utf-8"), ""
    for path in drawn:
        if not re.fullmatch(r"[\w.-]+", path.name) or (folder / path.name).exists():
            raise ValueError(
                f"Renommez le corrigé « {path.name} » : il lui faut un nom que le livre n'emploie "
                "pas, fait de lettres, de chiffres et de traits d'union."
            )
        handout, title = read_notebook(path), _title(path)
        assignment(handout)["own"] = True
        nbformat.write(handout, folder / path.name)
        row = re.search(rf"^\|.*<{re.escape(path.name)}>.*\n", page, re.MULTILINE)
        shown = re.sub(r"[`<>|]", " ", title)
        bare = f"| {{download}}`{shown} <{path.name}>` | | | |\n"
        rows += row[0] if row and stock.get(path.name) == title else bare
    page = TABLE.sub(lambda table: table[1] + rows if rows else NONE_YET, page)
    (folder / "index.md").write_text(page, "utf-8")
    return [path.stem for path in drawn]
