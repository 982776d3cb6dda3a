"""Les conventions d'écriture que partagent le site, le PDF et les carnets exportés."""

import ast
import re
from collections.abc import Collection

CHOICE = r"^\[([ x])\] ?"  # le début d'un choix, dans un quiz
SHEETS = "exercices"  # sous chapters/, le dossier des fiches d'activités
VERDICTS = {True: "Oui.", False: "Non."}
HINT, LATER, DETOUR = "Indice", "seconde lecture", "Pour aller plus loin"  # les titres des replis
FIGURE, REPLY, PAUSE = "Figure", "La réponse", "Vous pouvez vous arrêter ici"
DISPLAYS = ("print", "plt.show", "viz.Table", "viz.Lab", "viz.Slider")
FOLD = "<details><summary><b>{}</b></summary>\n\n{}\n\n</details>"  # un repli, dans un carnet
# Firefox refuse une table d'importation qui suit un module. Dans une page du site, où elle vient à
# la fin, le script d'un laboratoire attend donc que js/page.js le lance.
LAB_SCRIPT, WAITING_LAB_SCRIPT = '<script type="module">', '<script type="text/x-lab">'
STATEMENTS = {
    "theorem": "Théorème",
    "lemma": "Lemme",
    "proposition": "Proposition",
    "corollary": "Corollaire",
    "definition": "Définition",
    "example": "Exemple",
    "remark": "Remarque",
    "algorithm": "Algorithme",
}


def page_number(name: str) -> str:
    """Lit le numéro d'une page dans le nom de son fichier.

    >>> page_number("chapters/05-borne-test"), page_number("annexe-a-lagrange")
    ('5', 'A')
    """
    match = re.search(r"(?:^|/)(?:0*(\d+)|annexe-([a-z]))-[^/]*$", name)
    return (match[1] or match[2].upper()) if match else ""


def _displays(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=function)):
            return ast.unparse(function) in DISPLAYS
        case ast.For(body=body, orelse=[]):
            return all(map(_displays, body))
    return False


def shown_code(code: str, tags: Collection[str] = ()) -> str:
    r"""Ce que la page montre d'une cellule : tout, sauf les affichages qui la terminent.

    >>> shown_code("print(1)\nx = 2  # deux\n\n# Voyons.\nfor k in (1, x):\n    print(k)")
    'print(1)\nx = 2  # deux'
    """
    if "hide-input" in tags:
        return ""
    try:
        statements = ast.parse(code).body
    except SyntaxError:  # une commande d'IPython
        return code
    if "show-input" in tags or not statements or not _displays(statements[-1]):
        return code
    end = max((s.end_lineno or 0 for s in statements if not _displays(s)), default=0)
    return "\n".join(code.split("\n")[:end])


def french_spacing(text: str) -> str:
    """Rend insécables les espaces des renvois, unités, ponctuations, guillemets et milliers."""
    text = re.sub(r"(?<=\bchapitre) (?=\d)|(?<=\d) (?=[cm]m\b|€)", "\u00a0", text)
    text = re.sub(r"[ \n](?=[:;?!»%])|(?<=«)[ \n]", "\u00a0", text)
    return re.sub(r"(?<=\d) (?=\d{3}\b)", "\u00a0", text).replace("'", "’")
