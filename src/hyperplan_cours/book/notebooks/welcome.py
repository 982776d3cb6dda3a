"""Le carnet d'accueil : un premier essai, trois gestes à connaître, et le sommaire."""

import re

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hyperplan_cours.book.build.refresh import METADATA

OPENING = """\
# Bienvenue dans « {course} »

Tout est installé. Pour le vérifier, cliquez sur la cellule ci-dessous, puis tapez
**Maj + Entrée** : elle entraîne une machine à vecteurs de support sur des biopsies, et dit ce
qu'on peut en garantir."""
TRIAL = """\
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from hyperplan import SVM, certify, load_dataset

X, y = load_dataset("wdbc")
print(certify(make_pipeline(StandardScaler(), SVM()), X, y, random_state=0))"""
ADVICE = """\
Le livre explique d'où vient chaque mot de ce certificat.

## Trois choses à savoir

- **Un chapitre s'exécute de haut en bas.** Le menu *Exécution* lance toutes ses cellules ;
  les figures et les laboratoires apparaissent alors.
- **Ces carnets sont à vous.** Modifiez-les : relancer `hyperplan demarrer` n'écrase jamais rien.
  Pour retrouver un original, renommez votre fichier et relancez la commande.
- **Pour quitter**, enregistrez (Ctrl + S), puis tapez deux fois Ctrl + C dans le terminal.

## Sommaire

"""


def welcome(course: str, files: dict[str, str]) -> str:
    """Renvoie le carnet, avec un lien vers chacun des carnets ``files`` (nom : contenu)."""
    links = []
    for name, text in files.items():
        title = re.search(r'"# (.+?)(?:\\n)?",?$', text, re.MULTILINE)
        links.append(f"- [{title[1] if title else name}]({name})")
    cells = [
        new_markdown_cell(OPENING.format(course=course), id="accueil"),
        new_code_cell(TRIAL, id="essai"),
        new_markdown_cell(ADVICE + "\n".join(links), id="sommaire"),
    ]
    return nbformat.writes(new_notebook(cells=cells, metadata=METADATA)) + "\n"
