"""L'extension Sphinx du livre : elle le met en français et lui ajoute ce que le thème n'a pas."""

import os
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from hyperplan.viz.live import STATIC_VARIABLE
from hyperplan_cours.book.site import (
    activities,
    bibliography,
    boxes,
    cells,
    exams,
    figures,
    formulas,
    french,
    home,
    images,
    lexicon,
    listings,
    modules,
    notices,
    numbering,
    pages,
    practice,
    previews,
    printed,
    reading,
    rewriting,
    search,
    terms,
)

MODULES = (
    activities,
    bibliography,
    boxes,
    cells,
    exams,
    figures,
    formulas,
    french,
    home,
    images,
    lexicon,
    listings,
    modules,
    notices,
    numbering,
    pages,
    practice,
    previews,
    printed,
    reading,
    rewriting,
    search,
    terms,
)


def freeze_widgets(app: Sphinx, config: Config) -> None:
    if config.nb_execution_mode != "off":  # ``jupyter-book build`` direct
        os.environ[STATIC_VARIABLE] = "1"


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("config-inited", freeze_widgets)
    for module in MODULES:
        module.setup(app)
    return {"parallel_read_safe": True}
