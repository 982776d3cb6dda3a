"""Où une formule peut aller à la ligne, ce qu'aucun navigateur ne trouve seul en MathML.

Ses symboles sont rangés en groupes assez courts pour un téléphone, que ``formules.css`` traite
comme des mots.
"""

from itertools import pairwise
from math import inf
from xml.etree.ElementTree import Element

RELATIONS, OPERATIONS, LARGE = set("=≠<>≤≥≈∼∝∈∉⊂⊆→←↦⟶⇒⟹⇔⟺"), set("+−±×"), set("∑∏∫")
OPENING, CLOSING, BARS, COMMAS = set("([{⌊⌈⟨"), set(")]}⌋⌉⟩"), set("|‖"), set(",;")
# Où couper, du meilleur endroit au moins bon. Chaque parenthèse ouverte ajoute NESTED.
GAP, RELATION, OPERATION, PRODUCT, NESTED = range(5)
PHONE = 13.0  # en cadratins : la ligne d'un encadré, sur un petit téléphone
SHORT = 6.0  # au fil du texte, une formule plus courte reste entière


def _operator(node: Element) -> Element | None:
    """L'opérateur qu'est ce nœud, une fois ôtés ses indices."""
    if node.tag.startswith(("msub", "msup", "munder", "mover")):
        return _operator(node[0])
    if node.tag == "mrow" and len(node) == 2 and node[0].tag == "mn" and not node[0].text:
        return _operator(node[1])  # un grand délimiteur, que mathml.py a calé
    return node if node.tag == "mo" else None


def _sign(node: Element) -> str:
    return "" if (operator := _operator(node)) is None else operator.text or ""


def _width(node: Element) -> float:
    """Une estimation, en cadratins."""
    if node.tag == "mspace":
        return float(width[:-2]) if (width := node.get("width", "")).endswith("em") else 0
    if node.tag == "mo":
        return 1.25 if node.text in RELATIONS | OPERATIONS | LARGE else 0.4
    if not len(node):
        return 0.55 * len(node.text or "")
    first, *others = map(_width, node)
    if node.tag in ("msub", "msup", "msubsup"):
        return first + 0.7 * max(others)
    stacked = node.tag.startswith(("mfrac", "munder", "mover", "mtable"))
    return max([first, *others]) if stacked else first + sum(others) + (node.tag == "msqrt")


def _stretches(node: Element) -> bool:
    r"""Ce délimiteur, ``\left`` ou ``\right``, prend-il la hauteur de son groupe ?"""
    is_free = "minsize" not in node.attrib and node.get("stretchy") != "false"
    return node.tag == "mo" and node.text in OPENING | CLOSING | BARS and is_free


def _symbols(row: Element) -> list[Element]:
    """Les symboles d'une ligne, sortis de leurs longs groupes, dont ils gardent le style."""
    found = []
    for node in row:
        if node.tag == "mrow" and _width(node) > SHORT and not any(map(_stretches, node)):
            for symbol in _symbols(node):
                symbol.attrib = node.attrib | symbol.attrib
                found.append(symbol)
        else:
            found.append(node)
    return found


def _joints(symbols: list[Element], display: bool) -> list[float]:
    """Ce que coûte une coupure devant chaque symbole.

    Comme en TeX, l'opérateur finit la ligne au fil du texte, et ouvre la suivante hors du texte.
    """
    joints, opened, before = [inf] * (len(symbols) + 1), list[str](), "("
    for k, symbol in enumerate(symbols):
        sign, place, cost = _sign(symbol), k + (not display), inf
        if symbol.tag == "mspace":
            cost = GAP if _width(symbol) >= 1 else inf
        elif sign in RELATIONS:
            cost = RELATION
        elif sign in COMMAS:
            place, cost = k + 1, OPERATION
        elif sign in OPERATIONS and before not in RELATIONS | OPERATIONS | OPENING | COMMAS:
            cost = OPERATION
        elif sign in LARGE | {"⋅", "·"} or symbol.tag == "mtext" or before in CLOSING:
            is_awaited = before in OPENING | RELATIONS | OPERATIONS  # seul, « = » perd ses espaces
            is_bound = sign in CLOSING | BARS or symbol.text == "." or is_awaited
            place, cost = k, inf if is_bound else PRODUCT
        joints[place] = min(joints[place], cost + NESTED * len(opened))
        if sign in CLOSING:  # une barre seule, celle de KL(Q‖P), se ferme avec sa parenthèse
            while opened and opened.pop() in BARS:
                pass
        elif sign in BARS and opened[-1:] == [sign]:
            opened.pop()
        elif sign in OPENING | BARS:
            opened.append(sign)
        if cost == OPERATION and sign in OPERATIONS and k:
            next(symbol.iter("mo")).set("form", "infix")  # au bord d'un groupe, il serait unaire
        before = before if symbol.tag == "mspace" else sign
    for k, symbol in enumerate(symbols):  # une espace reste au bout de sa ligne
        if symbol.tag == "mspace":
            joints[k : k + 2] = inf, min(joints[k : k + 2]) if k else inf
    return joints


def _group(row: Element, display: bool) -> None:
    symbols = _symbols(row)
    joints = _joints(symbols, display)

    def groups(start: int, end: int) -> list[Element]:
        group = Element("mrow")
        group.extend(symbols[start:end])
        best = min(joints[start + 1 : end], default=inf)
        if best == inf or _width(group) <= (PHONE if display or best >= PRODUCT else SHORT):
            return [group]
        cuts = [start, *(k for k in range(start + 1, end) if joints[k] == best), end]
        return [part for ends in pairwise(cuts) for part in groups(*ends)]

    row[:] = groups(0, len(symbols))
    row.set("class", "breakable")


def allow_breaks(formula: Element) -> None:
    """Prépare une formule à se couper. Un calcul aligné le peut ; une matrice, non."""
    display = formula.get("display") == "block"
    if display and len(formula) == 1 and formula.find("mtable[@displaystyle='true']") is not None:
        formula[0].set("class", "lines")
        for cell in formula.findall("mtable/mtr/mtd"):
            _group(cell, display)
    elif _width(formula) > SHORT:
        _group(formula, display)
