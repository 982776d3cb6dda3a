"""Prélever un bloc dans une page du site, sans l'analyser tout entière, ce qui serait lent."""

import re


def block_at(page: str, start: int) -> str:
    """L'élément qui s'ouvre en ``start``, jusqu'à sa fermeture."""
    name, depth = page[start + 1 : page.index(" ", start)], 0
    for tag in re.compile(rf"<(/?){name}\b[^>]*>").finditer(page, start):
        depth += -1 if tag[1] else 1
        if not depth:
            break
    return page[start : tag.end()]
