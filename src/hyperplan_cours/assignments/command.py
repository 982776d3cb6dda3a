"""``hyperplan devoirs`` : éprouve les corrigés, puis écrit leurs énoncés."""

import argparse
import json
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils

from hyperplan_cours.assignments.handouts import (
    CHECKOUT,
    add_masters_argument,
    find_masters,
    read_master,
    stamp,
)
from hyperplan_cours.assignments.master import RUBRIC, Master, load_master
from hyperplan_cours.assignments.points import Scale
from hyperplan_cours.assignments.rehearsal import SECONDS, rehearse
from hyperplan_cours.marking import storage
from hyperplan_cours.marking.execution.grading import try_master
from hyperplan_cours.marking.execution.sandbox import Limits, Room
from hyperplan_cours.personal import ASSIGNMENT, is_identity, read_personal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_masters_argument(parser)
    text = "dossier des énoncés (par défaut, le dossier chapters/devoirs du dépôt)"
    parser.add_argument("--sortie", type=Path, metavar="DOSSIER", help=text)
    text = (
        "texte qui rend les versions personnelles propres à votre cours ; les corrigés le gardent"
    )
    parser.add_argument("--sel", metavar="TEXTE", help=text)
    text = "oublie les réponses enregistrées et leurs graines secrètes, et les redemande au corrigé"
    parser.add_argument("--reenregistrer", action="store_true", help=text)


def _holds_work(path: Path) -> bool:
    """Ce fichier est-il autre chose qu'un énoncé vierge : un corrigé, une copie commencée ?"""
    try:
        notebook = nbformat.read(path, as_version=4)
        signed = read_personal(cell.source for cell in notebook.cells).identifier
        return (
            bool(signed)
            or "assignment" not in stamp(notebook)
            or any(
                cell.metadata.nbgrader.get("checksum") != utils.compute_checksum(cell)
                for cell in filter(utils.is_solution, notebook.cells)
            )
        )
    except (ValueError, nbformat.ValidationError):
        return True


def _salted(master: Master, salt: str) -> dict[str, str]:
    """La cellule de l'identifiant, avec ce sel."""
    if master.salt is None:
        text = f"{master.name} n'a pas de versions personnelles : --sel n'y change rien."
        print(f"Attention : {text}", file=sys.stderr)
    line = f"SALT = {json.dumps(salt, ensure_ascii=False)}  # ne modifiez pas cette ligne"
    return {
        key: ASSIGNMENT.sub(lambda found: line if found[1] == "SALT" else found[0], cell.secret)
        for key, cell in master.cells.items()
        if is_identity(cell.secret)
    }


def _write(path: Path, notebook: NotebookNode) -> None:
    storage.write(path, (nbformat.writes(notebook) + "\n").encode())


def _update(path: Path, master: Master, sources: dict[str, str]) -> None:
    """Inscrit dans un corrigé son sel et les réponses de ses vérifications, s'ils ont changé."""
    changed = [key for key, source in sources.items() if source != master.cells[key].secret]
    if changed:
        notebook = read_master(path)[0]
        for key, cell in zip(master.cells, notebook.cells, strict=True):
            cell.source = sources.get(key, cell.source)
        _write(path, notebook)
        print(f"{path} est mis à jour ({', '.join(changed)}) : rouvrez-le s'il est ouvert.")


def _warn(master: Master) -> None:
    """Dit ce que la correction ne fera pas comme l'auteur s'y attend."""
    try:
        by_hand = try_master(master, Room(Limits(SECONDS, 8000), None)).by_hand
    except ValueError as error:  # il lit peut-être un fichier, absent du dossier d'une copie
        print(f"Attention : la correction sera refusée. {error}", file=sys.stderr)
        return
    for question in master.questions:
        place = f"Attention : {master.name}, « {question.title} » :"
        for cell in (cell for cell in question.checks if cell.key in by_hand):
            print(
                f"{place} la vérification « {cell.key} » ne se juge pas sur les seules valeurs que "
                "rend la copie. La question sera à noter à la main (docs/ecrire-un-devoir.md).",
                file=sys.stderr,
            )
        if RUBRIC.search(question.answer.secret) and not question.rubric:
            print(f"{place} le barème ne fait pas {question.points:g} points.", file=sys.stderr)


def run(args: argparse.Namespace) -> None:
    masters = {path: load_master(path) for path in find_masters(args.corriges)}
    usual = [root / "chapters" / "devoirs" for root in (Path(), CHECKOUT)]
    folder = args.sortie or next((place for place in usual if place.is_dir()), None)
    if folder is None:
        raise ValueError("Hors du dépôt, indiquez où écrire les énoncés avec --sortie DOSSIER.")
    for target in (folder / path.name for path in masters):
        if target.exists() and _holds_work(target):
            raise ValueError(
                f"« {target} » n'est pas un énoncé vierge, et serait écrasé : déplacez-le, "
                "ou choisissez un autre dossier avec --sortie."
            )
    edits, problems = {}, []
    for path, master in masters.items():  # avant de rien écrire
        edits[path], found = rehearse(master, args.reenregistrer)
        problems += [
            f"- {master.name} : {t}" for t in (*found, *Scale(read_master(path)[0]).stale())
        ]
    if problems:
        raise ValueError("\n".join(["Aucun énoncé n'est écrit. À réparer :", *problems]))
    for path, master in masters.items():
        _update(path, master, edits[path] | ({} if args.sel is None else _salted(master, args.sel)))
        _write(folder / path.name, read_master(path)[1])
        print(folder / path.name)
        _warn(load_master(path))
