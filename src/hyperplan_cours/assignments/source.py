"""Lit le code d'une cellule, et en exécute une partie."""

import ast
import dis
import re
from contextlib import suppress
from functools import lru_cache
from types import CodeType

# Ces commandes exécutent le reste de la cellule comme si elles n'y étaient pas.
TIMER = re.compile(r"\A(\s*)%%(?:time|prun)\b.*")
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


def without_timer(source: str) -> str:
    return TIMER.sub(r"\1pass", source)


def to_python(source: str) -> str:
    """Traduit les commandes d'IPython en appels à ``get_ipython()``."""
    if not re.search(r"(^|=)\s*[%!?]|\?$|\A\s|^>>>", source, re.MULTILINE):
        return source  # sans importer IPython
    from IPython.core.inputtransformer2 import TransformerManager

    return TransformerManager().transform_cell(without_timer(source))


def parse(source: str) -> list[ast.stmt]:
    """Les instructions d'une cellule IPython ; aucune si sa syntaxe est fautive."""
    try:
        return ast.parse(to_python(source)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


@lru_cache(maxsize=256)
def statements(source: str) -> list[tuple[ast.stmt, CodeType]]:
    """Chaque instruction, et sa forme compilée."""
    found = []
    for node in parse(source):
        with suppress(SyntaxError, RecursionError):
            found.append((node, compile(ast.Module([node], []), "<cellule>", "exec", optimize=0)))
    return found


@lru_cache(maxsize=1024)  # le juge relit le corrigé à chaque vérification
def bound(code: CodeType) -> set[str]:
    """Les noms globaux qu'une instruction affecte."""
    return {op.argval for op in dis.get_instructions(code) if op.opname == "STORE_NAME"}


def is_definition(node: ast.stmt) -> bool:
    """Un import, une fonction, une classe ou une constante : rien qui calcule."""
    return isinstance(node, DEFINITIONS) or (
        isinstance(node, ast.Assign) and not any(isinstance(n, ast.Call) for n in ast.walk(node))
    )
