"""Ce que le site tire des chapitres en Markdown ordinaire, une fois ses pages écrites."""

from collections.abc import Callable
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.util import logging


def after_pages(app: Sphinx, write: Callable[[Sphinx, Path], None]) -> None:
    """Fera appeler ``write(app, sources)``. Un renvoi fautif s'ajoute à ceux que Sphinx a vus."""

    def finish(app: Sphinx, error: Exception | None) -> None:
        try:
            if not error and app.builder.name == "html":
                write(app, Path(app.srcdir))
        except ValueError as fault:
            logging.getLogger(__name__).warning(str(fault))

    app.connect("build-finished", finish)
