"""Le carnet d'accueil : les nouvelles du cours, un premier essai, des gestes, et le sommaire."""

import re

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from hyperplan_cours.book.build.refresh import METADATA
from hyperplan_cours.book.notebooks import launcher
from hyperplan_cours.book.notebooks.news import Update
from hyperplan_cours.book.notebooks.plain import Exporter

WELCOME = "00-bienvenue.ipynb"
OPENING = """\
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

## Quatre choses à savoir

- **Un chapitre s'exécute de haut en bas.** Le menu *Exécution* lance toutes ses cellules ;
  les figures et les laboratoires apparaissent alors.
- **Ces carnets sont à vous.** Les corrections du cours y entrent sans effacer ce que vous écrivez.
  Pour retrouver un original, renommez votre fichier et relancez.
- **Pour quitter**, enregistrez (Ctrl + S), fermez cet onglet, puis tapez deux fois Ctrl + C dans
  le terminal.
- **Pour revenir**, et recevoir les corrections, collez dans un terminal {line}"""


def _news(exporter: Exporter, notebooks: dict[str, NotebookNode], updates: list[Update]) -> str:
    def show(name: str) -> str:
        return f"[{name.removesuffix('.ipynb')}]({name})" if name in notebooks else name

    parts = []
    if errata := exporter.errata():
        parts += ["## Le mot de votre enseignant", errata]
    parts += ["## Ce qui a changé dans vos carnets"] * bool(updates)
    for update in updates:
        saved = f" Les carnets d'avant sont dans le dossier `{update.backups}`."
        parts.append(f"**{update.date[:10]}.**{saved * bool(update.corrected or update.removed)}")
        parts.append("\n".join(f"- {line}" for line in update.changes(show)))
    return "\n\n".join([*parts, "## Un premier essai"]) if parts else ""


def welcome(
    exporter: Exporter, notebooks: dict[str, NotebookNode], updates: list[Update], argument: str
) -> NotebookNode:
    """Renvoie le carnet. ``argument`` est ce qu'il faut ajouter à la ligne de départ."""
    links = []
    for name, notebook in notebooks.items():
        title = re.search(r"^# (.+)", notebook.cells[0].source, re.MULTILINE)
        links.append(f"- [{title[1] if title else name}]({name})")
    line = "la même ligne qu'aujourd'hui, celle de la page « Démarrer » du site."
    if site := exporter.edition.site:
        line = f"cette ligne :\n\n```text\n{launcher.line(site)}{argument}\n```"
    cells = [
        new_markdown_cell(f"# Bienvenue dans « {exporter.edition.title} »", id="titre"),
        new_markdown_cell(_news(exporter, notebooks, updates), id="nouvelles"),
        new_markdown_cell(OPENING, id="accueil"),
        new_code_cell(TRIAL, id="essai"),
        new_markdown_cell(ADVICE.format(line=line), id="conseils"),
        new_markdown_cell("## Sommaire\n\n" + "\n".join(links), id="sommaire"),
    ]
    return new_notebook(cells=[cell for cell in cells if cell.source], metadata=METADATA)
