"""Ce qu'un carnet contenait quand l'étudiant l'a reçu, pour savoir ensuite qui a changé quoi.

L'empreinte de chaque cellule voyage dans le carnet lui-même. Si un onglet resté ouvert ou une
synchronisation y remet un état ancien, ses empreintes reviennent avec lui, et la fusion se refait.
"""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nbformat import NotebookNode

KEY = "hyperplan_origine"
# La version 0.2 n'inscrivait rien : ce fichier tient les empreintes des carnets qu'elle écrivait.
UNSTAMPED = Path(__file__).with_name("carnets-0.2.json")
COURSE_LINK = r"\[([^][]+)\]\([^)]*(?:\.ipynb|code-source/|/chapters/)[^)]*\)"
WELCOME_LINES = r"(?m)^# Bienvenue dans « .* »$|\n- \[.*\]\([\w/-]+\.ipynb\)$"


@dataclass
class Ancestor:
    """Une cellule reçue, et ce qu'elle est devenue chez l'étudiant."""

    id: str
    digest: str
    cell: NotebookNode | None  # None s'il l'a supprimée
    edited: bool


def fingerprint(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


def digest(cell: NotebookNode) -> str:
    """Change avec ce qu'on écrit dans une cellule, mais pas quand on l'exécute."""
    return fingerprint([cell.cell_type, cell.source, cell.get("attachments") or {}])


def stamp(notebook: NotebookNode) -> NotebookNode:
    """Inscrit ses empreintes dans un carnet à distribuer."""
    cells = [f"{cell.id} {digest(cell)}" for cell in notebook.cells]
    notebook.metadata[KEY] = {"notebook": fingerprint(notebook), "cells": cells}
    return notebook


def assignment(notebook: NotebookNode) -> dict:
    """La signature d'un énoncé de devoir ; celle d'un autre carnet est vide."""
    return notebook.metadata.get("hyperplan", {})


def checksum(cell: NotebookNode) -> str:
    """La somme de contrôle que calcule nbgrader, qui n'est pas installé chez les étudiants."""
    kind = cell.metadata["nbgrader"]
    graded, solution = kind.get("grade", False), kind.get("solution", False)
    locked = not solution and (graded or kind.get("locked", False))
    points = float(kind["points"]) if graded else ""
    text = f"{cell.source}{cell.cell_type}{graded}{solution}{locked}{kind['grade_id']}{points}"
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()


def unstamped_digest(cell: NotebookNode) -> str:
    """L'empreinte qu'emploie ``UNSTAMPED``. Elle ignore ce qui varie avec l'édition."""
    if "nbgrader" in cell.metadata:
        return checksum(cell)
    welcoming = cell.get("id") in ("accueil", "sommaire")
    text = re.sub(WELCOME_LINES, "", cell.source) if welcoming else cell.source
    return fingerprint([cell.cell_type, re.sub(COURSE_LINK, r"\1", text)])


@cache
def _stock() -> dict[str, dict[str, str]]:
    return dict(json.loads(UNSTAMPED.read_bytes()))


def _claim(mine: NotebookNode, received: dict[str, str]) -> dict[str, NotebookNode]:
    """Retrouve les cellules reçues : un couper-coller a pu changer leur identifiant."""
    found: dict[str, NotebookNode] = {}
    left = list(mine.cells)

    def twin(cell: NotebookNode) -> str | None:
        value = digest(cell)
        return next((key for key in received if received[key] == value and key not in found), None)

    for name in (
        lambda cell: cell.get("id"),
        lambda cell: cell.metadata.get("nbgrader", {}).get("grade_id"),
        twin,
    ):
        for cell in left:
            if (key := name(cell)) in received:
                found.setdefault(key, cell)
        taken = set(map(id, found.values()))
        left = [cell for cell in left if id(cell) not in taken]
    return found


def _stamped(mine: NotebookNode, theirs: NotebookNode) -> list[Ancestor]:
    received = dict(line.split() for line in mine.metadata[KEY]["cells"])
    # Une cellule que le cours avait retirée, puis qu'il rétablit, retrouve le travail gardé.
    kept = {cell.get("id") for cell in mine.cells} - received.keys()
    received |= {cell.id: "" for cell in theirs.cells if cell.id in kept}
    cells = _claim(mine, received)
    return [
        Ancestor(key, value, cells.get(key), key in cells and digest(cells[key]) != value)
        for key, value in received.items()
    ]


def _unstamped(name: str, mine: NotebookNode, theirs: NotebookNode) -> list[Ancestor]:
    stock = _stock().get(name, {})
    if assignment(mine):
        kinds = [cell.metadata["nbgrader"] for cell in mine.cells if "nbgrader" in cell.metadata]
        received = {kind["grade_id"]: kind.get("checksum", "") for kind in kinds}
        known = set(received.values())
        published = {*stock.values(), *map(unstamped_digest, theirs.cells)}
        if not known <= published and not assignment(theirs).get("own"):
            return []  # un énoncé distribué autrement : celui du livre ne le corrige pas
    else:
        known, ids = set(stock.values()), [cell.get("id", "") for cell in mine.cells]
        present = set(map(unstamped_digest, mine.cells))
        received = {key: old for key, old in stock.items() if key in ids or old not in present}
        received |= {key: "" for key in ids if re.fullmatch(r"c\d{1,3}", key) and key not in stock}
    twins = {unstamped_digest(cell): digest(cell) for cell in theirs.cells}
    cells, found = _claim(mine, received), []
    for key, old in received.items():
        now = unstamped_digest(cells[key]) if key in cells else old
        intact = now in known or now in twins
        old = now if intact else old
        found.append(Ancestor(key, twins.get(old, old), cells.get(key), not intact))
    return found if cells else []


def is_blank(name: str, mine: NotebookNode) -> bool:
    """Ce carnet est-il venu du cours, sans que rien y ait été écrit depuis ?"""
    cells = [cell for cell in mine.cells if cell.source]
    if KEY in mine.metadata:
        return set(map(digest, cells)) <= {line.split()[1] for line in mine.metadata[KEY]["cells"]}
    return set(map(unstamped_digest, cells)) <= set(_stock().get(name, {}).values())


def ancestors(name: str, mine: NotebookNode, theirs: NotebookNode) -> list[Ancestor]:
    """Les cellules dont descend le carnet ``mine`` ; aucune s'il ne vient pas de ce cours."""
    if assignment(mine).get("own") and not assignment(theirs).get("own"):
        return []  # le devoir du livre ne remplace jamais celui de l'enseignant
    return _stamped(mine, theirs) if KEY in mine.metadata else _unstamped(name, mine, theirs)
