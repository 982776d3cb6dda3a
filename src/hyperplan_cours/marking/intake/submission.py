"""Reconnaît le devoir d'un carnet, et aligne ses cellules sur celles du corrigé."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from hyperplan_cours.assignments.handouts import TEXT_STUB
from hyperplan_cours.assignments.master import Master
from hyperplan_cours.assignments.source import parse
from hyperplan_cours.checks.check import SUCCESS
from hyperplan_cours.marking.status import Status
from hyperplan_cours.personal import Personal, is_identity, read_personal

INSTALLATION = "# Installation de hyperplan"  # la cellule que le site ajoute pour Colab


@dataclass
class Step:
    """Une cellule de la copie reconstituée : celle du corrigé (``key``) ou celle de l'étudiant."""

    question: str
    role: str  # comme dans le corrigé, ou "added" pour une cellule ajoutée
    is_code: bool
    source: str
    key: str = ""
    attachments: Any = None
    saw_success: bool = False  # le carnet remis montre cette vérification réussie

    @property
    def is_own(self) -> bool:
        """Est-ce du travail de l'étudiant ? Inscrire son identifiant n'en est pas."""
        return self.role in ("answer", "added") and not is_identity(self.source)


@dataclass
class Copy:
    """Ce qu'un étudiant, ou une équipe, a remis pour un devoir."""

    student: str  # le nom affiché, qui peut changer
    master: Master
    steps: list[Step] = field(default_factory=list)  # vide s'il n'y a rien à lire
    notes: list[tuple[Status, str]] = field(default_factory=list)  # (état, question ou fichier)
    members: list[str] = field(default_factory=list)  # les étudiants qui en reçoivent la note
    identity: str = ""  # ce à quoi tiennent ses notes : un dossier, un numéro de la plateforme
    former: list[str] = field(default_factory=list)  # ses identités antérieures possibles
    handed: datetime | None = None  # l'heure de la remise, si la plateforme la donne
    late: bool | None = None  # le verdict de la plateforme, si elle ne donne que lui
    flags: list[str] = field(default_factory=list)  # pour l'enseignant seul, sans effet sur la note

    @property
    def is_filled(self) -> bool:
        return any(step.is_own for step in self.steps)

    @property
    def personal(self) -> Personal:
        return read_personal(step.source for step in self.steps if step.is_code)

    def has(self, status: Status) -> bool:
        return any(noted == status for noted, _ in self.notes)


def _get(node: Any, *keys: str) -> Any:
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def _read(raw: bytes) -> tuple[list[dict], Any, bool]:
    """Renvoie les cellules, la signature et un drapeau levé si le fichier est tronqué."""
    try:
        text = raw.decode(json.detect_encoding(raw), errors="replace")
        notebook, damaged = json.loads(text), False
    except RecursionError:
        return [], None, True
    except ValueError:  # on sauve les cellules entières qui précèdent la coupure
        notebook, damaged = {"cells": []}, True
        gap = re.search(r'"cells"\s*:\s*\[\s*', text)
        with suppress(ValueError, RecursionError):
            while gap:
                cell, end = json.JSONDecoder().raw_decode(text, gap.end())
                notebook["cells"].append(cell)
                gap = re.compile(r"\s*,\s*").match(text, end)
    cells = _get(notebook, "cells")
    cells = [cell for cell in cells if isinstance(cell, dict)] if isinstance(cells, list) else []
    for cell in cells:
        source = cell.get("source") or ""
        source = "".join(map(str, source)) if isinstance(source, list) else str(source)
        cell["source"] = source.encode(errors="replace").decode().replace("\r\n", "\n").rstrip()
        cell["id"] = str(_get(cell, "metadata", "nbgrader", "grade_id") or cell.get("id"))
    return cells, _get(notebook, "metadata", "hyperplan"), damaged


def _recognize(name: str, cells: list[dict], stamp: Any, masters: list[Master]) -> Master | None:
    """Reconnaît le devoir à sa signature, sinon à ses cellules, sinon au nom du fichier."""
    sources = {cell["source"] for cell in cells}

    def evidence(master: Master) -> tuple[bool, int, bool]:
        shared = sum(
            cell.public in sources for cell in master.cells.values() if cell.role == "check"
        )
        named = re.search(rf"{re.escape(master.name)}(?!\d)", name, re.IGNORECASE)
        return _get(stamp, "assignment") == master.name, shared, bool(named)

    best = max(masters, key=evidence)
    return best if any(evidence(best)) else None


def _is_untouched(cell: dict) -> bool:
    """La cellule est-elle restée comme dans l'énoncé reçu, même s'il a changé depuis ?"""
    try:
        return bool(cell["metadata"]["nbgrader"]["checksum"] == compute_checksum(from_dict(cell)))
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
        return False  # métadonnées absentes ou abîmées


def _as_code(source: str) -> str:
    """Le programme que contient une cellule de texte, entre ``` ou non ; sinon, rien."""
    blocks = re.findall(r"^```.*\n((?s:.*?))^```", source, re.MULTILINE)
    code = "\n".join(blocks).rstrip() or source
    return code if parse(code) else ""


def align(student: str, master: Master, cells: list[dict]) -> Copy:
    """Garde du corrigé les cellules fournies, et de la copie tout ce que l'étudiant a écrit.

    Une cellule ajoutée, dédoublée ou retouchée suit la dernière cellule reconnue avant elle.
    """
    copy, known = Copy(student, master), master.cells
    by_source = {cell.public: key for key, cell in known.items() if cell.public != TEXT_STUB}
    own: dict[str, list[tuple[dict, str]]] = {key: [] for key in known}
    seen, succeeded, anchor = [], set(), next(iter(known))
    for cell in cells:
        if cell["source"].startswith(INSTALLATION) and cell["id"] not in known:
            continue
        key = cell["id"] if cell["id"] in known else by_source.get(cell["source"], "")
        if key and (key not in seen or not own[key]):
            anchor = key
        seen.append(key)
        if key and known[key].role == "check" and SUCCESS in str(cell.get("outputs")):
            succeeded.add(key)
        provided = cell["source"] in by_source or _is_untouched(cell)
        if cell["source"] not in ("", TEXT_STUB) and not provided:
            own[anchor].append((cell, key))
    for question in master.questions:
        if seen.count(question.key) != 1:
            status = Status.DUPLICATED if question.key in seen else Status.DELETED
            copy.notes.append((status, question.title))
        for model in question.cells:
            if model.role != "answer":
                step = Step(question.key, model.role, model.is_code, model.public, model.key)
                step.saw_success = model.key in succeeded
                copy.steps.append(step)
            for cell, key in own[model.key]:
                is_answer = key == model.key == question.key
                is_code = cell.get("cell_type") == "code" and (model.is_code or not is_answer)
                role = "answer" if is_answer else "added"
                step = Step(question.key, role, is_code, cell["source"])
                step.attachments = cell.get("attachments")
                if is_answer and model.is_code and not is_code and (code := _as_code(step.source)):
                    step.is_code, step.source = True, code
                    copy.notes.append((Status.RETYPED, question.title))
                copy.steps.append(step)
    return copy


def read_copy(name: str, content: bytes, masters: list[Master]) -> Copy | None:
    """La copie que contient un fichier ; ``None`` s'il ne ressemble à aucun devoir."""
    cells, stamp, damaged = _read(content)
    if (master := _recognize(name, cells, stamp, masters)) is None:
        return None
    copy = align("", master, cells) if cells else Copy("", master)
    if not cells:
        copy.notes = [(Status.UNREADABLE, name)]
    elif damaged:
        copy.notes = [(Status.DAMAGED, name)]
    if _get(stamp, "version") not in (None, master.version):
        copy.notes.append((Status.OTHER_VERSION, name))
    if name != f"{master.name}.ipynb":
        copy.notes.append((Status.RENAMED, name))
    return copy
