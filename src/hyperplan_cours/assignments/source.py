"""Lit le code d'une cellule."""

import ast

from IPython.core.inputtransformer2 import TransformerManager


def parse(source: str) -> list[ast.stmt]:
    """Les instructions d'une cellule IPython ; aucune si sa syntaxe est fautive."""
    try:
        return ast.parse(TransformerManager().transform_cell(source)).body
    except (SyntaxError, ValueError):
        return []
