"""Fait entrer les corrections du cours dans le carnet d'un étudiant, cellule par cellule.

Une cellule qu'il n'a pas touchée suit le cours. Tout ce qu'il a écrit reste, dans une cellule du
même type. Si les deux ont changé, une note le dit : on ne mêle pas deux textes ligne à ligne.
"""

import copy
import re
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from uuid import uuid4

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_markdown_cell

from hyperplan_cours.book.notebooks.origin import KEY, Ancestor, assignment, checksum, digest
from hyperplan_cours.personal import is_identity

Cells = list[NotebookNode]
ANSWER = "reponse-"  # ainsi commence l'identifiant d'une cellule « À vous »
RULES = ("nbgrader", "editable", "deletable")  # les métadonnées dont le cours décide
RESEMBLANCE = 0.6  # la part de mots communs qui fait reconnaître une cellule retouchée
SALT = re.compile(r"^SALT *=.*", re.MULTILINE)
MARK = "⚠ **Mise à jour du cours.**"
BOTH = "La cellule ci-dessus a été corrigée. Vous l'aviez modifiée : votre version suit."
NEW_START = "Votre réponse, ci-dessus, est intacte. Son point de départ a changé ; le voici."
NEW_SALT = "La ligne `SALT` a changé, et vos tirages avec elle. Voici votre ancienne cellule."
REMOVED = "La cellule ci-dessous a été retirée du cours. Elle reste, car vous l'aviez modifiée."


def _in_step(before: list, after: list) -> list[tuple[int, int]]:
    """Les rangs qui se correspondent dans deux listes, sans se croiser."""
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return [(i + k, j + k) for i, j, size in blocks for k in range(size)]


def _pair(olds: list[Ancestor], news: Cells, graded: bool) -> dict[int, int]:
    """Dit ce que le cours a fait de chaque cellule reçue : ancien rang, nouveau rang."""
    ranks = {cell.id: j for j, cell in enumerate(news)}
    same_id = [(i, ranks[old.id]) for i, old in enumerate(olds) if old.id in ranks]
    if graded:  # une réponse ne vaut que pour la question qui porte son identifiant
        return dict(same_id)
    pairs: dict[int, int] = {}

    def offer(candidates: Iterable[tuple[int, int]]) -> None:
        for i, j in candidates:
            elsewhere = olds[i].id.startswith(ANSWER) and olds[i].id != news[j].id
            if i not in pairs and j not in pairs.values() and not elsewhere:
                pairs[i] = j

    before, after = [old.digest for old in olds], [digest(cell) for cell in news]
    once = Counter(before), Counter(after)
    offer((i, after.index(d)) for i, d in enumerate(before) if once[0][d] == once[1][d] == 1)
    offer([*same_id, *_in_step(before, after)])
    # Restent les cellules retouchées qui ont changé d'identifiant : leurs mots les font
    # reconnaître, ou à défaut leur voisine.
    likeness = {
        (i, j): SequenceMatcher(None, old.cell.source.split(), new.source.split()).ratio()
        for i, old in enumerate(olds)
        if old.cell and i not in pairs
        for j, new in enumerate(news)
        if j not in pairs.values() and new.cell_type == old.cell.cell_type
    }
    alike = (pair for pair, ratio in likeness.items() if ratio >= RESEMBLANCE)
    offer(sorted(alike, key=lambda pair: -likeness[pair]))
    for side in (-1, 1):
        offer((i, j) for i, j in likeness if pairs.get(i + side) == j + side)
    return pairs


def _note(text: str, shown: NotebookNode | None = None) -> NotebookNode:
    """Une note pour l'étudiant. Le code qu'elle montre ne s'exécute pas."""
    note = new_markdown_cell(f"> {MARK} {text} Vous pouvez effacer cette note.")
    if shown:
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", shown.source)))
        code = f"{fence}python\n{shown.source}\n{fence}"
        note.source += f"\n\n{code if shown.cell_type == 'code' else shown.source}".rstrip()
    return note


def _released(cell: NotebookNode, rules: tuple[str, ...]) -> NotebookNode:
    cell.metadata = from_dict({k: v for k, v in cell.metadata.items() if k not in rules})
    return cell


def _adopted(cell: NotebookNode, new: NotebookNode) -> NotebookNode:
    """La cellule de l'étudiant, à la place et sous les règles de celle du cours."""
    _released(cell, RULES).metadata.update({k: v for k, v in new.metadata.items() if k in RULES})
    cell.id = new.id
    return cell


def _reconcile(old: Ancestor, cell: NotebookNode, new: NotebookNode | None) -> Cells:
    """Ce que devient une cellule reçue, que l'étudiant a encore."""
    if new is None:
        return [_note(REMOVED), _released(cell, RULES[1:])] if old.edited else []
    if digest(cell) == digest(new) or (old.edited and old.digest == digest(new)):
        return [_adopted(cell, new)]
    if not old.edited:
        return [new]
    identity = is_identity(new.source)
    if identity and (salt := SALT.search(new.source)) and salt[0] not in cell.source.split("\n"):
        note = _note(NEW_SALT, cell)
        cell.source = SALT.sub("", cell.source).rstrip() + f"\n{salt[0]}"
        return [_adopted(cell, new), note]
    if identity or new.id.startswith(ANSWER) or new.metadata.get("nbgrader", {}).get("solution"):
        return [_adopted(cell, new), _note(NEW_START, new)]
    cell.id = uuid4().hex[:8]
    return [new, _note(BOTH), _released(cell, RULES)]


def is_note(cell: NotebookNode) -> bool:
    return bool(cell.source.startswith(f"> {MARK}"))


def _arrange(mine: Cells, olds: list[Ancestor], news: Cells, pairs: dict[int, int]) -> Cells:
    """Garde l'ordre de l'étudiant, sauf pour ce que le cours ajoute ou déplace."""
    # Un bloc est une cellule du cours, suivie de celles que l'étudiant a ajoutées sous elle.
    blocks: dict[int, Cells] = {-1: []}
    ranks, current = {id(old.cell): i for i, old in enumerate(olds)}, -1
    for cell in mine:
        if (i := ranks.get(id(cell))) is None:
            blocks[current].append(cell)
        elif i in pairs:
            current = pairs[i]
            blocks[current] = _reconcile(olds[i], cell, news[current])
        else:
            blocks[current] += _reconcile(olds[i], cell, None)
    former = [j for _, j in sorted(pairs.items())]
    still = {j for _, j in _in_step(former, list(range(len(news))))}
    deleted = {j for i, j in pairs.items() if olds[i].digest == digest(news[j])} - blocks.keys()
    order, previous = [j for j in blocks if j < 0 or j in still], -1
    for j in sorted(set(range(len(news))) - deleted):
        if j not in order:
            order.insert(order.index(previous) + 1, j)
        previous = j
    return [cell for j in order for cell in blocks.get(j) or news[j : j + 1] * (j >= 0)]


def merge(mine: NotebookNode, olds: list[Ancestor], theirs: NotebookNode) -> None:
    """Met à jour ``mine``, qui descend des cellules ``olds``, d'après la version ``theirs``."""
    news, graded = copy.deepcopy(theirs.cells), bool(assignment(theirs))
    mine.cells = _arrange(mine.cells, olds, news, _pair(olds, news, graded))
    seen = set()
    for cell in mine.cells:
        if not cell.get("id") or cell.id in seen:
            cell.id = uuid4().hex[:8]
        seen.add(cell.id)
        if graded and is_note(cell) and not cell.metadata:  # la correction la saura fournie
            kind = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
            cell.metadata["nbgrader"] = kind | {"grade_id": cell.id}
            cell.metadata["nbgrader"]["checksum"] = checksum(cell)
    mine.metadata.update({k: v for k, v in theirs.metadata.items() if k in (KEY, "hyperplan")})
    mine.nbformat_minor = max(mine.nbformat_minor, theirs.nbformat_minor)
