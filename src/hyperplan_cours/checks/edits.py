"""Les étourderies ordinaires, et les retouches du code qui réparent chacune."""

import ast
import copy
from collections.abc import Iterator
from itertools import combinations
from typing import Any

# Dans l'ordre où on les cherche : la plus probable, et la moins coûteuse à essayer, d'abord.
SLIPS = {
    "cas particulier de trop": "Ce cas ne devrait pas être traité à part.",
    "sens d'une comparaison": "Ce test n'est pas dans le bon sens.",
    "cas d'égalité": "Ce test range l'égalité du mauvais côté.",
    "division entière": "Ce quotient doit rester un entier.",
    "fonction prise pour une autre": "Il fallait ici une fonction voisine.",
    "signe": "Un signe y est renversé, ou une condition prise pour son contraire.",
    "élément de trop": "Un terme, un facteur, une fonction ou un argument y est de trop.",
    "instruction mal placée": "La dernière instruction de ce bloc ne devrait pas en faire partie.",
    "affectation": "Cette instruction ne range pas son résultat comme il faut.",
    "opérateur pris pour un autre": "Ce n'est pas la bonne opération.",
    "parenthèses": "Les opérations ne se font pas dans l'ordre voulu.",
    "précision": "Ce nombre arrête le calcul trop tôt, ou tolère un trop grand écart.",
    "ordre": "Deux éléments y sont échangés.",
    "variable prise pour une autre": "Ce n'est pas la bonne variable.",
    "logarithme ou exponentielle": "Un nombre et son logarithme y sont confondus.",
    "axe": "Ce calcul ne porte pas sur le bon axe du tableau.",
    "décalage d'une unité": "Cette valeur est fausse d'une unité.",
    "facteur 2": "Un facteur 2 y manque, ou y est de trop.",
    "complément à 1": "Cette quantité est prise pour son complément.",
    "valeur fausse": "Ce n'est pas la bonne valeur.",
    "carré ou racine": "Un nombre et son carré y sont confondus.",
    "valeurs négatives": "Cette quantité ne devrait pas pouvoir être négative.",
    "score pris pour une prédiction": "Cette quantité devrait valoir −1 ou +1.",
    "copie ou conversion oubliée": "Il faut ici un nouveau tableau, de flottants.",
    "élément extrême": "Le premier ou le dernier élément de cette suite ne devrait pas compter.",
    "facteur oublié": "Il y manque une multiplication ou une division.",
    "terme oublié": "Il y manque une addition ou une soustraction.",
    "indice": "Un indice est pris pour sa valeur, ou le tout pour une partie.",
}
# Celles-ci réussissent plus souvent par hasard : on ne les cherche que faute d'un bon diagnostic.
LOOSE = ("valeur fausse", "élément extrême", "facteur oublié", "terme oublié", "indice")
# Ce que l'on essaie autour de toute expression e ; v parcourt les variables de la fonction.
AROUND = {
    "signe": [
        "-{e}",
        "~{e}",
    ],
    "complément à 1": ["1 - {e}"],
    "décalage d'une unité": ["{e} + 1", "{e} - 1"],
    "axe": ["{e}.T", "{e}[:, None]", "_np.ravel({e})"],
    "facteur 2": ["2 * {e}", "{e} / 2"],
    "logarithme ou exponentielle": ["_np.log({e})", "_np.exp({e})"],
    "carré ou racine": ["_np.square({e})", "_np.sqrt({e})"],
    "valeurs négatives": ["abs({e})", "_np.maximum({e}, 0)"],
    "score pris pour une prédiction": ["_np.where({e} > 0, 1, -1)"],
    "copie ou conversion oubliée": ["_np.array({e}, float)"],
    "facteur oublié": ["{e} * {v}", "{e} / {v}", "{e} / len({v})"],
    "terme oublié": ["{e} + {v}", "{e} - {v}"],
    "élément extrême": ["{e}[:-1]", "{e}[1:]"],
    "indice": ["{e}[{v}]", "{v}[{e}]"],
}
AROUND_NUMBERS = ("décalage d'une unité", "facteur oublié", "terme oublié")
TWINS = (
    "min max, sum mean, argmin argmax, minimum maximum, all any, ones zeros eye, std var, "
    "ones_like zeros_like, log log2 log10 log1p, pmf cdf sf, tanh tan, floor ceil, outer dot, "
    "gamma lgamma gammaln, sum logsumexp, max maximum, min minimum, repeat tile"
)
REVERSED = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Eq: ast.NotEq}
REVERSED |= {new: old for old, new in REVERSED.items()}
LOOSENED = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.MatMult, ast.Add],
    ast.MatMult: [ast.Mult],
    ast.Div: [ast.Mult, ast.Sub],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}


def _with(node: Any, **fields: Any) -> Any:
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def _twins(name: str) -> list[str]:
    families = [family for family in map(str.split, TWINS.split(",")) if name in family]
    return [twin for family in families for twin in family if twin != name]


def _swaps(items: list) -> Iterator[list]:
    for i, j in combinations(range(len(items)), 2):
        yield [items[{i: j, j: i}.get(k, k)] for k in range(len(items))]


def _rewrites(node: Any, variables: list[str]) -> Iterator[tuple[str, Any]]:
    for new in OPERATORS.get(type(getattr(node, "op", None)), []):
        is_sign = {new, type(node.op)} == {ast.Add, ast.Sub}
        yield "signe" if is_sign else "opérateur pris pour un autre", _with(node, op=new())
    match node:
        case ast.Compare(ops=[op]):
            for slip, table in (("sens d'une comparaison", REVERSED), ("cas d'égalité", LOOSENED)):
                if type(op) in table:
                    yield slip, _with(node, ops=[table[type(op)]()])
        case ast.BinOp(left, op, right):
            yield from (("élément de trop", side) for side in (left, right))
            if isinstance(op, ast.Div):
                yield "division entière", _with(node, op=ast.FloorDiv())
            yield "ordre", _with(node, left=right, right=left)
            if isinstance(left, ast.BinOp):
                yield "parenthèses", _with(left, right=_with(node, left=left.right))
            if isinstance(right, ast.BinOp):
                yield "parenthèses", _with(right, left=_with(node, right=right.left))
            if isinstance(left, ast.BinOp) and isinstance(middle := left.right, ast.BinOp):
                halves = _with(left, right=middle.left), _with(node, left=middle.right)
                yield "parenthèses", ast.BinOp(halves[0], middle.op, halves[1])
        case ast.BoolOp(_, values):
            yield from (("élément de trop", value) for value in values)
        case ast.UnaryOp(_, operand):
            yield "signe", operand
        case ast.Constant(int() | float() as value):
            yield from (
                ("valeur fausse", ast.Constant(v)) for v in (0, 1, -1, 2, 0.5, float("inf"))
            )
            yield "signe", ast.Constant(-value)
            if 0 < value < 0.1 or value >= 5:
                yield "précision", ast.Constant(1e-10 if value < 1 else 60)
        case ast.Name(name) if name in variables:
            yield from (("variable prise pour une autre", ast.Name(v)) for v in variables)
        case ast.Name(name):
            yield from (("fonction prise pour une autre", ast.Name(t)) for t in _twins(name))
        case ast.Attribute(value, name):
            yield from (
                ("fonction prise pour une autre", _with(node, attr=t)) for t in _twins(name)
            )
            yield "élément de trop", value
        case ast.Subscript(value):
            yield "élément de trop", value
        case ast.Tuple(items) | ast.List(items):
            yield from (("ordre", _with(node, elts=swapped)) for swapped in _swaps(items))
        case ast.Call(function, args, keywords):
            yield from (("élément de trop", a) for a in (*args, getattr(function, "value", node)))
            yield from (("ordre", _with(node, args=swapped)) for swapped in _swaps(args))
            for dropped in keywords:
                yield "élément de trop", _with(node, keywords=[k for k in keywords if k != dropped])
            others = [k for k in keywords if k.arg != "axis"]
            for axis in (0, -1):
                yield (
                    "axe",
                    _with(node, keywords=[*others, ast.keyword("axis", ast.Constant(axis))]),
                )
        case ast.Expr(ast.Call(_, [ast.Name() as target, *_]) as call):
            yield "affectation", ast.Assign([target], call, lineno=0)
        case ast.Assign([ast.Name() as target], value):
            yield "affectation", ast.AugAssign(target, ast.Add(), value)
        case ast.AugAssign(target, op, value):
            for result in (value, ast.BinOp(target, op, value)):
                yield "affectation", ast.Assign([target], result, lineno=0)
        case ast.If(orelse=[]):
            yield "cas particulier de trop", ast.Pass()
        case ast.For(body=[*body, last]) | ast.While(body=[*body, last]) if body:
            block = [_with(node, body=body), last]
            yield "instruction mal placée", ast.If(ast.Constant(True), block, [])


def edits(node: ast.AST, variables: list[str]) -> Iterator[tuple[str, str]]:
    """Chaque étourderie possible dans ce nœud, et le texte qui le remplacerait."""
    yield from ((slip, ast.unparse(new)) for slip, new in _rewrites(node, variables))
    computes = isinstance(node, ast.BinOp | ast.Call | ast.Subscript | ast.Compare | ast.UnaryOp)
    if computes or isinstance(node, ast.Constant) or getattr(node, "id", "") in variables:
        text = f"({ast.unparse(node)})"
        for slip in AROUND if computes or isinstance(node, ast.Name) else AROUND_NUMBERS:
            for form in AROUND[slip]:
                yield from (
                    (slip, form.format(e=text, v=v)) for v in (variables if "{v}" in form else [""])
                )
