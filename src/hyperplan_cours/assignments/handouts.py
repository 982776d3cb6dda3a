"""Trouve les corrigés et en tire les énoncés, avec les outils de nbgrader."""

import argparse
import copy
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors, utils
from nbgrader.nbgraderformat import MetadataValidator

from hyperplan_cours.assignments.points import Scale
from hyperplan_cours.personal import is_identity

CHECKOUT = Path(__file__).resolve().parents[3]
CODE_STUB = "# Votre code ici.\nraise NotImplementedError"
TEXT_STUB = "*Remplacez cette ligne par votre réponse.*"
DELIMITERS = ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")


def add_masters_argument(parser: argparse.ArgumentParser) -> None:
    """Ajoute l'option ``--corriges``, commune à ``devoirs`` et à ``noter``."""
    text = "dossier des corrigés (par défaut, le dossier assignments du dépôt)"
    parser.add_argument("--corriges", type=Path, metavar="DOSSIER", help=text)


def find_masters(folder: Path | None) -> list[Path]:
    """Renvoie les corrigés de ``folder`` ou, à défaut, ceux du dépôt."""
    places = [folder] if folder else [Path("assignments"), CHECKOUT / "assignments"]
    for place in places:
        if paths := sorted(place.glob("[!.]*.ipynb")):
            return paths
    raise ValueError(
        f"Aucun corrigé (.ipynb) dans « {places[0]} ». Les corrigés ne sont pas installés avec la "
        "bibliothèque : lancez la commande depuis le dépôt, ou indiquez --corriges DOSSIER."
    )


def read_master(path: Path) -> tuple[NotebookNode, NotebookNode]:
    """Lit un corrigé, et le renvoie avec son énoncé : mêmes cellules, sans rien de secret."""
    content = path.read_bytes()
    try:
        master = nbformat.reads(content.decode("utf-8-sig"), as_version=4)
        MetadataValidator().validate_nb(master)
        handout = _strip(master, path.stem)
    except Exception as error:  # nbformat et nbgrader n'ont pas d'exception commune
        raise ValueError(
            f"« {path} » n'est pas un corrigé nbgrader valide : réparez-le ou sortez-le du "
            f"dossier. Détail : {str(error).strip()[:200]}"
        ) from error
    if not any(map(utils.is_solution, master.cells)) or "assignment" in stamp(master):
        raise ValueError(
            f"« {path} » ne contient pas de solution : ce n'est pas un corrigé. Sortez-le du "
            "dossier, ou indiquez le dossier des corrigés avec --corriges."
        )
    return master, handout


def stamp(notebook: NotebookNode) -> dict:
    """La signature d'un carnet : sa version et, si c'est un énoncé, le nom du devoir."""
    return notebook.metadata.get("hyperplan", {})


def _strip(master: NotebookNode, name: str) -> NotebookNode:
    handout = copy.deepcopy(master)
    Scale(handout).fill()
    for step in (
        preprocessors.LockCells(),
        preprocessors.ClearSolutions(code_stub={"python": CODE_STUB}, text_stub=TEXT_STUB),
        preprocessors.ClearHiddenTests(),
        preprocessors.ClearMarkScheme(),
        preprocessors.ClearOutput(),
    ):
        step.log.disabled = True  # l'exception suffit ; le journal recopierait la solution
        handout, _ = step.preprocess(handout, {})
    for index, cell in enumerate(handout.cells):
        source = master.cells[index].source
        for word in DELIMITERS:  # nbgrader ôte sans rien dire une fin dont le début est mal écrit
            unpaired = source.count(f"BEGIN {word}") != source.count(f"END {word}")
            if unpaired or re.search(rf"\b(BEGIN|END)\s+{word}", cell.source, re.IGNORECASE):
                raise ValueError(f"une balise {word} est mal écrite dans la cellule {index + 1}.")
        grade_id = cell.metadata.get("nbgrader", {}).get("grade_id")
        cell.id = grade_id or cell.get("id") or f"cellule-{index}"
        if not grade_id:  # verrouillée, elle reçoit la somme de contrôle qui la dira intacte
            kind = {"grade": False, "solution": False, "locked": True, "schema_version": 3}
            cell.metadata["nbgrader"] = kind | {"grade_id": cell.id}
        cell.source = cell.source.rstrip()
        if is_identity(cell.source):
            cell.metadata["editable"] = True
        if "attachments" in cell:  # une figure de la réponse modèle part avec elle
            cell.attachments = {k: v for k, v in cell.attachments.items() if k in cell.source}
    handout, _ = preprocessors.ComputeChecksums().preprocess(handout, {})
    handout.nbformat_minor = 5
    handout.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        "hyperplan": {"assignment": name, "version": stamp(master).get("version", 1)},
    }
    return handout
