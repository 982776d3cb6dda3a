"""Les conventions d'écriture que partagent le site, le PDF et les carnets exportés."""

import re

CHOICE = r"^\[([ x])\] ?"  # le début d'un choix, dans un quiz
SHEETS = "exercices"  # sous chapters/, le dossier des fiches d'activités
VERDICTS = {True: "Oui.", False: "Non."}
HINT, LATER, DETOUR = "Indice", "seconde lecture", "Pour aller plus loin"  # les titres des replis
REPLY, PAUSE = "La réponse", "Vous pouvez vous arrêter ici"
FOLD = "<details><summary><b>{}</b></summary>\n\n{}\n\n</details>"  # un repli, dans un carnet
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


def french_spacing(text: str) -> str:
    """Rend insécables les espaces de la ponctuation double, des guillemets et des milliers."""
    text = re.sub(r"[ \n](?=[:;?!»%])|(?<=«)[ \n]", "\u00a0", text)
    return re.sub(r"(?<=\d) (?=\d{3}\b)", "\u00a0", text).replace("'", "’")
