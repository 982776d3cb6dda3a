"""Les notices de l'annexe E : chaque nom y paraît tel qu'il s'écrit, seul ou en groupe."""

from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config


def keep_names(app: Sphinx, config: Config) -> None:
    """Sphinx lirait ``alpha_, slack_`` comme l'attribut « slack », de type « alpha »."""
    config.napoleon_custom_sections = [("Attributes", "params_style")]
    config.napoleon_use_param = False


def translate(app: Sphinx, *event: Any) -> None:
    lines: list[str] = event[-1]
    lines[:] = [
        line.replace(":Attributes:", ":Attributs: ").replace(" -- ", " : ") for line in lines
    ]


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.napoleon")
    app.connect("config-inited", keep_names)
    app.connect("autodoc-process-docstring", translate, priority=600)
