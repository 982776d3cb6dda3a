"""Mesure, sur des solutions abîmées, ce que les vérifications visibles laissent passer.

    python benchmarks/mutation.py                    # les cinq devoirs
    python benchmarks/mutation.py --devoirs 3 --un-sur 10 --details
    python benchmarks/mutation.py --corriges ~/prive/corriges

Un mutant est une erreur probable (une ligne « # ERREUR » du corrigé), ou la solution avec une seule
retouche mécanique. Il est « arrêté » si chaque vérification qui lui coûte des points échoue déjà
dans l'énoncé. Un « survivant » ne perd aucun point : il est juste, ou les cas ne le voient pas.
"""

import argparse
import ast
import copy
import time
from collections import Counter
from collections.abc import Iterator

from hyperplan_cours.assignments.handouts import add_masters_argument, find_masters
from hyperplan_cours.assignments.master import Question, load_master
from hyperplan_cours.assignments.rehearsal import Stage
from hyperplan_cours.checks import slips

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
PAIRS = ["min max", "argmin argmax", "minimum maximum", "sum mean", "all any", "ones zeros"]
TWINS = {a: b for pair in map(str.split, PAIRS) for a, b in (pair, pair[::-1])}


def variants(node: ast.AST) -> Iterator[ast.AST]:
    """Ce qui peut remplacer ce nœud : un autre opérateur, un terme en moins, un voisin."""

    def changed(**fields: object) -> ast.AST:
        other = copy.copy(node)
        vars(other).update(fields)
        return other

    match node:
        case ast.BinOp(left, op, right):
            yield from (left, right, *(changed(op=new()) for new in OPERATORS.get(type(op), [])))
        case ast.BoolOp(op, values):
            yield from (*values, *(changed(op=new()) for new in OPERATORS[type(op)]))
        case ast.Compare(_, [op], _):
            yield from (changed(ops=[new()]) for new in OPERATORS.get(type(op), []))
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(int() | float() as value):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Attribute(_, name) if name in TWINS:
            yield changed(attr=TWINS[name])
        case ast.Name(name) if name in TWINS:
            yield changed(id=TWINS[name])
        case ast.Call(_, [first, *rest]) if not isinstance(first, ast.Starred):
            yield first
            if rest:
                yield changed(args=[rest[0], first, *rest[1:]])
        case ast.If() | ast.AugAssign() | ast.Expr(ast.Call()):
            yield ast.Pass()


def mechanical(source: str) -> Iterator[tuple[str, str]]:
    """Chaque retouche de la solution, avec sa description."""
    tree = ast.parse(source)
    signatures = [f.args for f in ast.walk(tree) if isinstance(f, ast.FunctionDef)]
    given = {node for signature in signatures for node in ast.walk(signature)}
    for node in ast.walk(tree):
        for variant in () if node in given else variants(node):
            mutant = copy.deepcopy(tree, {id(node): variant})
            before, after = (ast.unparse(part).splitlines()[0] for part in (node, variant))
            yield f"{before} => {after}", ast.unparse(mutant)


def patience(stage: Stage, question: Question) -> float:
    """Le temps après lequel un mutant passe pour une boucle sans fin."""
    durations = []
    for cell in 2 * question.checks:  # le premier tour paie les imports
        start = time.process_time()
        stage.run(cell.secret)
        durations.append(time.process_time() - start)
    return 0.1 + 3 * max(durations[len(question.checks) :])


def verdict(stage: Stage, question: Question, source: str) -> tuple[str, str]:
    """Le sort d'un mutant, et le nom que l'énoncé donne à son erreur."""
    with stage.replaced(source):
        visible = [stage.failure(cell.public) for cell in question.checks]
        passed = [cell for cell, error in zip(question.checks, visible, strict=True) if not error]
        if any(stage.failure(cell.secret) for cell in passed):
            return "échappés", ""
    names = [name for error in visible if (name := getattr(error, "mistake", ""))]
    return "arrêtés" if any(visible) else "survivants", "".join(names[:1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_masters_argument(parser)
    parser.add_argument("--devoirs", type=int, nargs="+", help="leurs rangs, à partir de 1")
    parser.add_argument("--un-sur", type=int, default=1, help="n'essaie qu'un mutant sur N")
    parser.add_argument("--details", action="store_true", help="montre aussi les survivants")
    args = parser.parse_args()
    slips.SECONDS = 0  # on ne ferait que défaire la retouche, et lentement
    paths = find_masters(args.corriges)
    tally: dict[str, Counter[str]] = {"probables": Counter(), "mécaniques": Counter()}
    for path in [paths[rank - 1] for rank in args.devoirs] if args.devoirs else paths:
        stage = Stage()
        for question in stage.play(load_master(path)):
            mutants = [("probables", m.name, m.source) for m in question.mistakes]
            mutants += [("mécaniques", *pair) for pair in mechanical(question.solution)]
            usual, stage.seconds = stage.seconds, patience(stage, question)
            for kind, label, source in mutants[:: args.un_sur]:
                fate, name = verdict(stage, question, source)
                tally[kind].update([fate] + ["nommés"] * bool(name))
                unexpected = name != label if kind == "probables" else name or fate != "arrêtés"
                if fate == "échappés" or (args.details and unexpected):
                    print(
                        f"{question.key} {fate} : {label}" + f" [{name}]" * bool(name), flush=True
                    )
            stage.seconds = usual
    for kind, count in tally.items():
        losing = count["arrêtés"] + count["échappés"]
        print(
            f"mutants {kind} : {losing} perdent des points, dont {count['arrêtés']} arrêtés dans "
            f"l'énoncé ({count['arrêtés'] / max(losing, 1):.1%}) et {count['nommés']} nommés ; "
            f"{count['survivants']} survivants"
        )


if __name__ == "__main__":
    main()
