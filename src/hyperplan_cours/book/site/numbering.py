"""Chaque page garde le numéro de son fichier, même dans une édition qui en retire d'autres."""

from copy import deepcopy
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from hyperplan_cours.book.markup import page_number


def restore_numbers(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Rend à Sphinx ses propres numéros : sinon, il les croirait changés et récrirait tout."""
    env.toc_secnumbers, env.toc_fignumbers = vars(env).get("own_numbers", ({}, {}))
    return []


def number_by_file(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Récrit le premier nombre des sections, des énoncés et des équations : 12.3, ou A.3."""
    vars(env)["own_numbers"] = deepcopy((env.toc_secnumbers, env.toc_fignumbers))
    for docname, sections in env.toc_secnumbers.items():
        if (number := page_number(docname)).isdigit():
            sections.update({k: (int(number), *old[1:]) for k, old in sections.items() if old})
            for node in (env.titles[docname], *env.tocs[docname].findall(nodes.reference)):
                if node.get("secnumber"):
                    node["secnumber"] = [int(number), *node["secnumber"][1:]]
    for docname, kinds in env.toc_fignumbers.items():
        if number := page_number(docname):
            first: Any = int(number) if number.isdigit() else number  # Sphinx ne fait que l'écrire
            for kind, numbers in kinds.items():
                kinds[kind] = {key: (first, rank) for rank, key in enumerate(numbers, 1)}
    return []


def setup(app: Sphinx) -> None:
    app.connect("env-get-updated", restore_numbers, priority=100)
    app.connect("env-get-updated", number_by_file, priority=900)
