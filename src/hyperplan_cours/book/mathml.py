"""Du LaTeX au MathML, que le navigateur compose sans script et qu'un lecteur d'écran sait lire.

math-core traduit ; on retouche ici ce qu'il en sort, et ``linebreaks`` dit où aller à la ligne.
``site/static/formules.css`` fait le reste.
"""

import re
from functools import cache
from xml.etree.ElementTree import Element, fromstring, tostring

from math_core import LatexError, LatexToMathML

from hyperplan_cours.book.colours import COLOURS
from hyperplan_cours.book.linebreaks import OPERATIONS, allow_breaks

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
    r"(\\[bB]igg?)(?=[(\[]|\\\{)": r"\1l",  # le signe moins qui suit est alors unaire
    r"(?<=\d)\{,\}(?=\d)": r"\\text{,}",
}
# « 0,5 » se lit comme un seul nombre, même sous un exposant.
DECIMAL = re.compile(r"(?<!<msu[bp]>)<mn>(\d+)</mn><mtext>,</mtext>(<msup>)?<mn>")
ENVIRONMENT = re.compile(r"\\begin\{(\w+)\}.*\\end\{\1\}", re.DOTALL)
PUNCTUATED = re.compile(
    r'([(’\xa0]?)<span class="math(?: inline)?">.*?</span>((?:[,.)]|\xa0[^\s<&]|-\w)*)', re.DOTALL
)
LONG_AND_PUNCTUATED = re.compile(r'(<math class="breakable">.*</math>)</span>([,.)\xa0:;?!»]+)$')


def _convert(tex: str, display: bool) -> Element:
    source = tex
    for pattern, replacement in SYNONYMS.items():
        source = re.sub(pattern, replacement, source)
    if "\\\\" in ENVIRONMENT.sub("", source):  # sans tableau, il mettrait les lignes bout à bout
        source = rf"\begin{{aligned}}{source}\end{{aligned}}"
    try:
        markup = CONVERTER.convert_with_local_state(source, displaystyle=display)
    except LatexError as error:
        formula = " ".join(tex.split())
        raise ValueError(f"la formule « {formula} » ne peut pas être composée ({error})") from None
    return fromstring(DECIMAL.sub(r"\2<mn>\1,", markup).replace("&ApplyFunction;", "\u2061"))


# math-core écrit la valeur d'une couleur ; la feuille de style la veut par son nom.
NAMES = {_convert(rf"\textcolor{{{name}}}{{x}}", False)[0].get("style"): name for name in COLOURS}


def _row(*nodes: Element) -> Element:
    row = Element("mrow")
    row.extend(nodes)
    return row


def _retouch(node: Element) -> None:
    """Pose les classes de la feuille de style, et contourne les défauts des navigateurs."""
    if node.tag.startswith(("msub", "msup", "munder", "mover", "mfrac")):
        # Firefox ne réduit pas un indice qui change de police.
        node[:] = [_row(child) if child.tag == "mtext" else child for child in node]
    if node.get("style") in NAMES:
        node.set("class", NAMES[node.attrib.pop("style")])
    elif node.get("minsize") == "1.2em":  # le « \big( » de la police en mesure 1,19
        node.attrib |= {"minsize": "1.18em", "maxsize": "1.18em"}
    elif node.tag == "mo" and node.text == "⋆":
        node.set("class", "star")
    elif node.tag == "mover" and node.attrib.pop("accent", ""):  # Chromium le colle à sa lettre
        node.set("class", "accent")
        if node[1].text == "\u20d7":  # et décale cette flèche sans chasse
            node.set("class", "arrow")
            node[1].text = "→"
    elif node.tag in ("msub", "msup", "msubsup") and "minsize" in node[0].attrib:
        node[0] = _row(Element("mn"), node[0])  # seul sous un exposant, « \big) » y perd sa taille
    elif node.tag == "mtable" and node.get("displaystyle") == "true":
        for cell in (cell for row in node for cell in row[1::2]):
            if len(cell) and cell[0].text in OPERATIONS:  # « & + b » continue la ligne d'avant
                cell[0].set("form", "infix")


@cache
def mathml(tex: str, display: bool = False) -> str:
    """Le HTML d'une formule, à mettre dans un élément de classe ``math`` ; ou ``ValueError``.

    >>> mathml("0{,}5")
    '<math><mn>0,5</mn></math>'
    """
    root = _convert(tex, display)
    for node in list(root.iter()):
        _retouch(node)
    allow_breaks(root)
    markup = tostring(root, encoding="unicode", short_empty_elements=False)
    return f'<div class="formula">{markup}</div>' if display else markup


def _absorb(found: re.Match[str]) -> str:
    """Chromium coupe après chaque groupe d'une longue formule : le dernier prend la ponctuation."""
    root, mark = fromstring(found[1]), Element("mtext")
    mark.text = found[2]
    root[-1] = _row(root[-1], mark)
    return tostring(root, encoding="unicode", short_empty_elements=False) + "</span>"


def _glue(found: re.Match[str]) -> str:
    if not any(found.groups()):
        return found[0]
    return f'<span class="nobreak">{LONG_AND_PUNCTUATED.sub(_absorb, found[0])}</span>'


def glue_punctuation(html: str) -> str:
    """Un navigateur couperait la ligne entre une formule et la virgule qui la suit."""
    return PUNCTUATED.sub(_glue, html)
