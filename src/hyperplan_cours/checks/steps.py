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
from itertools import count
from typing import Any

import numpy as np

from hyperplan_cours.checks.diagnoses import Hint
from hyperplan_cours.checks.values import show

MAX_VALUES = 200_000
INEQUALITIES, COMPARED = (ast.Lt, ast.LtE, ast.Gt, ast.GtE), "un membre d'une inégalité"
UNORDERED = Hint(
    "comparaison avec nan",
    "Rejouez ce cas, et affichez les deux membres de vos comparaisons.",
    "L'un d'eux vaut nan, et l'inégalité est alors toujours fausse. nan vient de 0 × ln 0, de 0/0, "
    "de ∞ − ∞, ou du logarithme ou de la racine d'un nombre négatif.",
)


class _TooLong(BaseException):
    pass


class _Spy(ast.NodeTransformer):
    def __init__(self, name: str) -> None:
        self.name, self.count = name, 0

    def _noted(self, node: Any, place: str) -> ast.Call:
        return ast.Call(ast.Name("_seen", ast.Load()), [ast.Constant(place), node], [])

    def visit(self, node: ast.AST) -> Any:
        text = ast.unparse(node) if isinstance(node, ast.BinOp | ast.Call) else ""
        node = self.generic_visit(node)
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], INEQUALITIES):
            node.left = self._noted(node.left, COMPARED)
            node.comparators[0] = self._noted(node.comparators[0], COMPARED)
        computes = isinstance(node, ast.BinOp | ast.UnaryOp | ast.Call)
        if computes or isinstance(getattr(node, "ctx", None), ast.Load) and type(node) is ast.Name:
            self.count += 1
            return self._noted(node, f"{self.name} {self.count}\n{text}")
        return node


def _rewrite(name: str, scope: dict, notebook: dict) -> None:
    """Redéfinit dans ``scope`` cette fonction du carnet, et celles qu'elle nomme."""
    function = notebook.get(name)
    if scope.get(name) is not function or getattr(function, "__globals__", None) is not notebook:
        return
    tree = ast.parse(inspect.getsource(notebook[name]))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    exec(compile(ast.fix_missing_locations(_Spy(name).visit(tree)), "<étapes>", "exec"), scope)
    for other in used - {name}:
        _rewrite(other, scope, notebook)


def _numbers(function: Any, call: Callable) -> dict[str, np.ndarray]:
    """Les nombres par lesquels passe chaque expression, pendant ``call(function)``."""
    found: dict[str, list[np.ndarray]] = {}
    ranks = count()

    def seen(place: str, value: Any) -> Any:
        if place == COMPARED and not isinstance(value, float):  # un tableau peut masquer ses nan
            return value
        for item in value if type(value) is tuple else [value]:
            if isinstance(item, int | float | np.number | np.ndarray):
                with suppress(TypeError, ValueError, OverflowError):
                    numbers = np.array(item, float).ravel()
                    found.setdefault(place, []).append(numbers)
                if next(ranks) > MAX_VALUES:
                    raise _TooLong
        return value

    scope = function.__globals__ | {"_seen": seen}
    _rewrite(function.__name__, scope, function.__globals__)
    with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        call(scope[function.__name__])
    return {place: np.unique(np.concatenate(arrays)) for place, arrays in found.items()}


def _has(numbers: np.ndarray, values: Sequence[float]) -> bool:
    return all(np.isclose(numbers, value, 1e-6, 1e-9).any() for value in values)


def first_nan(function: Callable, call: Callable) -> str:
    """Une phrase qui cite la première expression à valoir nan ; rien si l'on ne peut le savoir."""
    with suppress(Exception, _TooLong):
        for place, numbers in _numbers(function, call).items():
            if (text := place.partition("\n")[2]) and np.isnan(numbers).any():
                return f" Dans ce cas, il apparaît d'abord dans « {text} »."
    return ""


def first_missing(function: Callable, cases: Sequence[tuple[Callable, list]]) -> Hint | None:
    """``cases`` donne des appels ratés, celui que voit l'étudiant en tête, et pour chacun le nom et
    les valeurs de ses étapes. Il en faut plusieurs : un nombre peut se retrouver par hasard.

    Une étape manque si l'une de ses valeurs n'est nulle part. Elle n'est retrouvée que si une même
    expression les prend toutes : celles de K + λI sont aussi dans K et dans K + λ réunies.
    """
    try:
        seen = [(_numbers(function, call), dict(steps)) for call, steps in cases]
        pooled = [np.concatenate([*places.values()]) for places, _ in seen]
    except (Exception, _TooLong):  # une fonction compilée, décorée, ou dont le code manque
        return None
    if np.isnan(seen[0][0].get(COMPARED, 0)).any():
        return UNORDERED
    found, known = [], ""
    for label, _ in max((steps for _, steps in cases), key=len):
        wanted = [steps.get(label, ()) for _, steps in seen]
        if not all(present := list(map(_has, pooled, wanted))):
            cause = "Vos calculs ne passent pas par les valeurs attendues"
            cause += "." if present[0] else f" ; dans ce cas, {show(wanted[0])}."
            return Hint(f"étape : {label}", f"{known}Regardez comment vous obtenez {label}.", cause)
        pairs = zip(seen, wanted, strict=True)
        if all(any(_has(n, values) for n in places.values()) for (places, _), values in pairs):
            found.append(label)
            known = f"Je retrouve dans vos calculs {label}. "
    if not found:
        return None
    return Hint(
        f"après l'étape : {found[-1]}",
        f"{known}Regardez ce que vous faites ensuite.",
        f"Vos calculs passent bien par {', puis par '.join(found)}.",
    )
