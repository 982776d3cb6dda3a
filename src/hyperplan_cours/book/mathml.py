"""Du LaTeX au MathML, que le navigateur compose sans script et qu'un lecteur d'écran sait lire.

math-core traduit. Il reste à mettre les couleurs du livre, et à dire où une formule peut aller à la
ligne, ce qu'aucun navigateur ne trouve seul. ``site/static/formules.css`` fait le reste.
"""

import re
from functools import cache
from xml.etree.ElementTree import Element, fromstring, tostring

from math_core import LatexError, LatexToMathML

CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
# Ce que LaTeX et Jupyter comprennent, récrit pour math-core.
SYNONYMS = {
    r"\\(begin|end)\{(align\*?|split)\}": r"\\\1{aligned}",
    r"\\(begin|end)\{gather\*?\}": r"\\\1{gathered}",
    r"\\(begin|end)\{equation\*?\}|\\nonumber|\\notag": "",
    r"\\\\\[[-\d. ]+[a-z]{2}\]": r"\\\\",  # il écrirait « [2pt] » dans la formule
    r"\\substack\{((?:[^{}]|\{[^{}]*\})*)\}": r"\\begin{subarray}{c}\1\\end{subarray}",
    r"\\tag\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\mbox\b": r"\\text",
}
ENVIRONMENT = re.compile(r"\\begin\{(\w+)\}.*\\end\{\1\}", re.DOTALL)
DECIMAL = re.compile(r'</mn><mo(?: lspace="0")? rspace="0">,</mo><mn>')
COLOURS = {
    "color:#0000FF;": "blue",
    "color:#FF8001;": "orange",
    "color:#00FF00;": "green",
    "color:#BF0040;": "purple",
}
RELATIONS, OPERATIONS = set("=≠<>≤≥≈∼∝∈∉⊂⊆→←↦⟶⇒⟹⇔⟺"), set("+−±×")
OPENING, CLOSING, LARGE = set("([{⌊⌈⟨"), set(")]}⌋⌉⟩"), set("∑∏∫")
# Où couper, du meilleur endroit au moins bon.
GAP, RELATION, OPERATION, NESTED, PRODUCT, NEVER = range(6)
PHONE = 13.0  # en cadratins : la ligne d'un encadré, sur un petit téléphone
SHORT = 6.0  # au fil du texte, une formule plus courte reste entière


def _sign(node: Element) -> str:
    """L'opérateur que porte ce nœud, avec ou sans indices."""
    if node.tag.startswith(("msub", "msup", "munder", "mover")):
        return _sign(node[0])
    return node.text or "" if node.tag == "mo" else ""


def _width(node: Element) -> float:
    """Une estimation, en cadratins."""
    if node.tag == "mspace":
        return float(width[:-2]) if (width := node.get("width", "")).endswith("em") else 0
    if node.tag == "mo":
        return 1.25 if node.text in RELATIONS | OPERATIONS | LARGE else 0.4
    if not len(node):
        return 0.5 * len(node.text or "")
    first, *others = map(_width, node)
    if node.tag in ("msub", "msup", "msubsup"):
        return first + 0.7 * max(others)
    stacked = node.tag.startswith(("mfrac", "munder", "mover", "mtable"))
    return max([first, *others]) if stacked else first + sum(others)


def _is_loose(node: Element) -> bool:
    """Un groupe se défait, sauf si ses délimiteurs prennent la hauteur de leur contenu."""
    return node.tag == "mrow" and not any(
        _sign(child) in OPENING | CLOSING | set("|‖")
        and not {"minsize", "stretchy"} & set(next(child.iter("mo")).attrib)
        or child.get("stretchy") == "true" and "minsize" not in child.attrib
        for child in node
    )


def _symbols(row: Element) -> list[Element]:
    """Les symboles d'une ligne, sortis de leurs longs groupes, dont ils gardent le style."""
    found = []
    for node in row:
        if _is_loose(node) and _width(node) > SHORT:
            inner = _symbols(node)
            for symbol in inner:
                symbol.attrib = node.attrib | symbol.attrib
            found += inner
        else:
            found.append(node)
    return found


def _joints(symbols: list[Element], display: bool) -> list[int]:
    """Ce que vaut une coupure devant chaque symbole.

    Comme en TeX, l'opérateur finit la ligne au fil du texte, et ouvre la suivante hors du texte.
    """
    joints, depth = [NEVER] * (len(symbols) + 1), 0
    for k, symbol in enumerate(symbols):
        sign, before = _sign(symbol), _sign(symbols[k - 1]) if k else "("
        place, rank = k + (not display), NEVER
        if symbol.tag == "mspace" and _width(symbol) >= 1:
            place, rank = k + 1, GAP
        elif sign in RELATIONS:
            rank = RELATION
        elif sign in (",", ";"):
            place, rank = k + 1, OPERATION
        elif sign in OPERATIONS and before not in RELATIONS | OPERATIONS | OPENING | {","}:
            rank = OPERATION
        elif sign in LARGE | {"⋅", "·"} or symbol.tag == "mtext" or before in CLOSING:
            place, rank = k, NEVER if sign in CLOSING | {"."} else PRODUCT
        if k and rank in (RELATION, OPERATION) and sign not in ",;":
            next(symbol.iter("mo")).set("form", "infix")  # au bord d'un groupe, il serait unaire
        joints[place] = min(joints[place], max(rank, NESTED) if depth else rank)
        depth = max(0, depth + (sign in OPENING) - (sign in CLOSING))
    for k in reversed(range(len(symbols))):  # une espace reste au bout de sa ligne
        if symbols[k].tag == "mspace":
            joints[k : k + 2] = NEVER, min(joints[k : k + 2])
    return joints


def _allow_breaks(row: Element, display: bool) -> None:
    """Range les symboles en groupes, assez courts pour un téléphone, entre lesquels couper."""
    if _width(row) <= SHORT and row.tag == "math":
        return
    symbols = _symbols(row)
    joints = _joints(symbols, display)

    def groups(start: int, end: int) -> list[Element]:
        group = Element("mrow")
        group.extend(symbols[start:end])
        best = min(joints[start + 1 : end], default=NEVER)
        if best == NEVER or _width(group) <= (PHONE if display or best >= NESTED else SHORT):
            return [group]
        cuts = [start, *(k for k in range(start + 1, end) if joints[k] == best), end]
        return [part for k, cut in enumerate(cuts[1:]) for part in groups(cuts[k], cut)]

    row[:] = groups(0, len(symbols))
    row.set("class", "breakable")


def _convert(tex: str, display: bool) -> Element:
    source = tex
    for pattern, replacement in SYNONYMS.items():
        source = re.sub(pattern, replacement, source)
    if "\\\\" in ENVIRONMENT.sub("", source):  # sans tableau, il mettrait les lignes bout à bout
        source = rf"\begin{{aligned}}{source}\end{{aligned}}"
    try:
        markup = CONVERTER.convert_with_local_state(source, displaystyle=display)
    except LatexError as error:
        raise ValueError(
            f"la formule « {' '.join(tex.split())} » ne peut pas être composée ({error})"
        ) from None
    return fromstring(DECIMAL.sub(",", markup).replace("&ApplyFunction;", "\u2061"))


@cache
def mathml(tex: str, display: bool = False) -> str:
    """Traduit une formule, ou lève ``ValueError``.

    >>> mathml("0{,}5")
    '<math><mn>0,5</mn></math>'
    """
    root = _convert(tex, display)
    for node in root.iter():
        if node.get("style") in COLOURS:
            node.set("class", COLOURS[node.attrib.pop("style")])
    tables = [node for node in root if node.tag == "mtable" and node.get("displaystyle") == "true"]
    if display and tables and len(root) == 1:  # les lignes d'un calcul, et non une matrice
        tables[0].set("class", "lines")
        for cell in tables[0].findall("mtr/mtd"):
            _allow_breaks(cell, display)
    else:
        _allow_breaks(root, display)
    return tostring(root, encoding="unicode", short_empty_elements=False)
