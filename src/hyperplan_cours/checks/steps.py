"""Cherche la première quantité intermédiaire du corrigé que l'étudiant ne calcule pas.

Sa fonction est rejouée en notant la valeur de chaque expression. Peu importe donc qu'il nomme cette
quantité ou non, et qu'il la calcule d'un bloc ou dans une boucle.
"""

import ast
import inspect
import io
import warnings
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout, suppress
from typing import Any

import numpy as np

from hyperplan_cours.checks.diagnoses import Hint
from hyperplan_cours.checks.values import show

MAX_VALUES = 200_000


class _TooLong(BaseException):
    pass


class _Spy(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        node = self.generic_visit(node)
        computes = isinstance(node, ast.BinOp | ast.UnaryOp | ast.Call)
        if computes or isinstance(getattr(node, "ctx", None), ast.Load) and type(node) is ast.Name:
            return ast.Call(ast.Name("_seen", ast.Load()), [node], [])  # type: ignore[list-item]
        return node


def _rewrite(name: str, scope: dict, notebook: dict) -> None:
    """Redéfinit dans ``scope`` cette fonction du carnet, et celles qu'elle nomme."""
    function = notebook.get(name)
    if scope.get(name) is not function or getattr(function, "__globals__", None) is not notebook:
        return
    tree = ast.parse(inspect.getsource(notebook[name]))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    exec(compile(ast.fix_missing_locations(_Spy().visit(tree)), "<étapes>", "exec"), scope)
    for other in used - {name}:
        _rewrite(other, scope, notebook)


def _numbers(function: Any, call: Callable) -> np.ndarray:
    """Tous les nombres par lesquels passe ``call(function)``."""
    found = []

    def seen(value: Any) -> Any:
        if isinstance(value, int | float | np.number | np.ndarray):
            with suppress(TypeError, ValueError, OverflowError):
                found.append(np.array(value, float).ravel())
        if len(found) > MAX_VALUES:
            raise _TooLong
        return value

    scope = function.__globals__ | {"_seen": seen}
    _rewrite(function.__name__, scope, function.__globals__)
    with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        call(scope[function.__name__])
    return np.unique(np.concatenate(found))


def first_missing(function: Callable, cases: Sequence[tuple[Callable, list]]) -> Hint | None:
    """``cases`` donne des appels ratés, celui que voit l'étudiant en tête, et pour chacun le nom et
    les valeurs de ses étapes. Il en faut plusieurs : un nombre peut se retrouver par hasard.
    """
    labels = [label for label, _ in max((steps for _, steps in cases), key=len)]
    if not labels:
        return None
    try:
        seen = [(_numbers(function, call), dict(steps)) for call, steps in cases]
    except (Exception, _TooLong):  # une fonction compilée, décorée, ou dont le code manque
        return None
    found = ""
    for label in labels:
        lacks = [
            not all(np.isclose(numbers, value, 1e-6, 1e-9).any() for value in steps.get(label, ()))
            for numbers, steps in seen
        ]
        if any(lacks):
            cause = "Vos calculs ne passent pas par les valeurs attendues"
            cause += f" ; dans ce cas, {show(seen[0][1][label])}." if lacks[0] else "."
            return Hint(f"étape : {label}", f"{found}Regardez comment vous obtenez {label}.", cause)
        found = f"Je retrouve dans vos calculs {label}. "
    return Hint(
        f"après l'étape : {labels[-1]}",
        f"{found}Regardez ce que vous faites ensuite.",
        f"Vos calculs passent bien par {', puis par '.join(labels)}.",
    )
