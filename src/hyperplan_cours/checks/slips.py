"""Cherche, dans le code de l'étudiant, l'endroit qu'il suffit de retoucher pour réussir les cas.

La solution n'y sert à rien : l'étourderie se trouve quelle que soit la façon d'écrire la fonction.
"""

import ast
import inspect
import io
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout, suppress
from itertools import count, takewhile
from time import process_time
from typing import Any

import numpy as np

from hyperplan_cours.checks.diagnoses import Hint
from hyperplan_cours.checks.edits import LOOSE, SLIPS, edits

SECONDS = 4.0  # de processeur, pour toute la recherche ; 0 pour s'en passer
Test = Callable[[Callable], bool]  # une fonction réussit-elle ce cas ?
Place = tuple[Any, Any, Any]  # un nœud, ce qui le contient, et sa clé dans ce contenant
Edit = list[tuple[Place, str]]  # des endroits, et le texte que reçoit chacun


class _Late(BaseException):
    pass


def _within(seconds: float, test: Test, function: Any) -> bool:
    """Une retouche peut rendre une boucle infinie : le temps se surveille ligne à ligne."""
    deadline, events, previous = process_time() + seconds, count(), sys.gettrace()

    def trace(frame: Any, event: str, _: Any) -> Any:
        if frame.f_globals.get("__name__") != function.__module__:
            return None
        if (rank := next(events)) > 60 and rank % 8 == 0 and process_time() > deadline:
            raise _Late
        return trace

    sys.settrace(trace)
    try:
        return test(function)
    except (Exception, _Late):
        return False
    finally:
        sys.settrace(previous)


def _places(node: ast.AST) -> Iterator[Place]:
    for field, value in ast.iter_fields(node):
        holder: Any = value if isinstance(value, list) else vars(node)
        for key in range(len(value)) if holder is value else [field]:
            if isinstance(child := holder[key], ast.AST) and not isinstance(child, ast.arguments):
                is_text = isinstance(getattr(child, "value", None), str)
                is_fixed = is_text or _is_target(child) and not isinstance(child, ast.Tuple)
                if isinstance(child, ast.expr | ast.stmt) and not is_fixed:
                    yield child, holder, key
                yield from _places(child)


def _is_target(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Store)


def _read(function: Any) -> ast.Module:
    """La fonction, et celles de sa cellule qu'elle nomme, sauf si elles sont déjà vérifiées."""
    source, cell = inspect.getsource(function), function.__code__.co_filename
    for name in sorted({n.id for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Name)}):
        other = function.__globals__.get(name)
        is_near = inspect.isfunction(other) and other.__code__.co_filename == cell
        if is_near and other is not function and not hasattr(other, "_passed"):
            source += f"\n{inspect.getsource(other)}"
    return ast.parse(re.sub(r"\bexcept\s*:", "except Exception:", source))  # il avalerait _Late


def _candidates(tree: ast.Module) -> dict[str, list[Edit]]:
    """Chaque endroit se retouche seul, puis avec ses semblables : une erreur se recopie."""
    found: dict[str, list[Edit]] = {slip: [] for slip in SLIPS}
    for definition in tree.body:
        nodes = list(ast.walk(definition))
        names = [n.arg for n in nodes if isinstance(n, ast.arg)]
        names += [n.id for n in nodes if isinstance(n, ast.Name) and _is_target(n)]
        names, groups = list(dict.fromkeys(names)), defaultdict(list)
        for rank, place in enumerate(_places(definition)):
            old = ast.unparse(place[0])
            outline = re.sub(rf"(?<![.\w])({'|'.join(names)})\b", "_", old)
            options = [(slip, place, new) for slip, new in edits(place[0], names)]
            for key in dict.fromkeys([rank, old, old if outline == "_" else outline]):
                groups[key].append(options)
        distinct = {tuple(map(id, group)): group for group in groups.values()}
        for group in sorted(distinct.values(), key=len):
            for together in zip(*group, strict=False):
                found[together[0][0]].append([(place, new) for _, place, new in together])
    return found


def _edited(tree: ast.Module, edit: Edit, function: Any) -> Any:
    try:
        for (node, holder, key), text in edit:
            new: Any = ast.parse(text + " = 0" * _is_target(node)).body[0]
            if isinstance(node, ast.expr):
                new = new.targets[0] if _is_target(node) else new.value
            holder[key] = new
        scope = function.__globals__ | {"_np": np}
        exec(compile(tree, "<retouche>", "exec"), scope)
        return scope[function.__name__]
    finally:
        for (node, holder, key), _ in edit:
            holder[key] = node


def _quote(node: ast.AST) -> str:
    return f"« {ast.unparse(node).splitlines()[0]} »"


def _around(tree: ast.Module, node: ast.AST, kind: Any) -> str:
    """Cite le plus petit nœud de cette sorte qui contient celui-ci."""
    return _quote([n for n in ast.walk(tree) if isinstance(n, kind) and node in ast.walk(n)][-1])


def _hint(tree: ast.Module, slip: str, found: list[Edit]) -> Hint:
    """Des retouches de lignes différentes peuvent se valoir : elles sont toutes citées."""
    nodes = [place[0] for place, _ in found[0]]
    lines, *rest = ([_around(tree, place[0], ast.stmt) for place, _ in edit] for edit in found)
    where = " et ".join(dict.fromkeys(lines))
    others = dict.fromkeys(other[0] for other in rest if not {*other} & {*lines})
    what = " et ".join(dict.fromkeys(map(_quote, nodes)))
    if isinstance(nodes[0], ast.Name | ast.Constant) and len(nodes) == 1:
        what += f", dans {_around(tree, nodes[0], ast.stmt | ast.BinOp | ast.Call | ast.Compare)}"
    cause = f"Voyez {what}. {SLIPS[slip]} Une retouche à cet endroit fait réussir tous ces cas"
    cause += "".join(f" ; une autre aussi, dans {other}" for other in others)
    return Hint(f"étourderie : {slip}", f"Relisez {', ou '.join([where, *others])}.", f"{cause}.")


def _only_wraps(edit: Edit) -> bool:
    """Envelopper une expression juste peut compenser une faute écrite ailleurs."""
    (node, _, _), text = edit[0]
    return f"({ast.unparse(node)})" in text


def _search(function: Any, tests: Sequence[Test], loose: bool) -> Hint | None:
    tree, deadline, limits = _read(function), process_time() + SECONDS, []
    for rank, test in enumerate(tests):
        start = process_time()
        _within(SECONDS / len(tests), test, function)
        limits.append((0.2 if rank else 0.01) + 3 * (process_time() - start))
    for slip, candidates in _candidates(tree).items():
        if slip in LOOSE and not loose:
            continue
        found = []
        for edit in takewhile(lambda _: process_time() < deadline, candidates):
            with suppress(Exception):
                edited = _edited(tree, edit, function)
                if all(_within(s, test, edited) for s, test in zip(limits, tests, strict=True)):
                    found.append(edit)
        if found:
            return _hint(tree, slip, sorted(found, key=_only_wraps))
    return None


def find_slip(function: Callable, tests: Sequence[Test], loose: bool) -> Hint | None:
    """Ne nomme une étourderie que si sa retouche réussit tous les ``tests``, pris dans l'ordre."""
    unreadable = suppress(Exception)  # une fonction dont le code manque garde ses autres pistes
    with unreadable, redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        return _search(function, tests, loose) if SECONDS else None
    return None
