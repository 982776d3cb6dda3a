"""L'habillage des pages du site : feuille de style, scripts, boutons, carnets à télécharger."""

import json
import re
import shutil
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from docutils import nodes
from nbformat import v4
from sphinx.application import Sphinx
from sphinx.config import Config

from hyperplan_cours.book.build.execution import read_notebook
from hyperplan_cours.book.build.wheel import UNKNOWN_SITE, with_install_cell
from hyperplan_cours.book.edition import read_edition
from hyperplan_cours.book.fonts import copy_fonts
from hyperplan_cours.book.markup import LAB_SCRIPT, WAITING_LAB_SCRIPT, french_spacing, page_number
from hyperplan_cours.book.notebooks.origin import stamp
from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.site.exporting import after_pages
from hyperplan_cours.book.site.modules import use_module

STATIC = Path(__file__).with_name("static")
SHEETS = ("cadre.css", "livre.css", "cellules.css", "annexes.css")
# Ce qu'apportent Sphinx, le thème de Jupyter Book et ses extensions, et dont layout.html se passe.
UNUSED = re.compile(
    r"styles|scripts|vendor|locales|images|basic\.css|pygments|mystnb|proof\.css|exercise\.css"
    r"|copybutton|clipboard|doctools|searchtools|documentation_options|translations|language_data"
    r"|togglebutton|design-tabs|sphinx[-_]|webpack|sbt-"
)
REDIRECT = """<!DOCTYPE html>
<html lang="fr"><meta charset="utf-8"><title>{1}</title>
<meta http-equiv="refresh" content="0; url={0}"><a href="{0}">Ouvrir le livre</a></html>
"""


def add_static_files(app: Sphinx, config: Config) -> None:
    config.html_static_path = [*config.html_static_path, str(STATIC)]
    config.templates_path = [*config.templates_path, str(STATIC.with_name("templates"))]


def _links(app: Sphinx, page: str, context: dict[str, Any]) -> Iterator[tuple[str, str, str, str]]:
    """Les boutons du bandeau : icône, libellé, explication, adresse."""
    options, name = app.config.html_theme_options, Path(page).name
    repository = options.get("repository_url", "").rstrip("/").removesuffix(".git")
    if context.get("page_source_suffix") == ".ipynb":
        notebook = f"carnets/{name}.ipynb"
        yield "notebook", "Carnet", "Télécharger le carnet", context["pathto"](notebook, 1)
        if page_number(page).isdigit():
            deck = context["pathto"](f"diapos/{name}.html", 1)
            yield "deck", "Diaporama", "Projeter le diaporama", deck
        if repository:
            source = f"{quote(repository, safe='')}/{options['repository_branch']}"
            url = f"https://mybinder.org/v2/git/{source}?urlpath=lab/tree/{notebook}"
            yield "binder", "Binder", "Exécuter le carnet sur Binder", url
    if repository:
        yield "repository", "Sources", "Voir les sources", repository


def _is_needed(asset: Any) -> bool:
    if not asset.filename:  # un script écrit dans la page
        return not re.search("thebe|toggle|DOCUMENTATION_OPTIONS", asset.attributes["body"])
    return not UNUSED.match(asset.filename.removeprefix("_static/"))


def dress_page(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    for module in ("masthead.js", "page.js", "narrow.js"):
        use_module(app, module)
    for kind in ("script_files", "css_files"):
        context[kind][:] = filter(_is_needed, context[kind])
    context["links"] = list(_links(app, page, context))
    context["body"] = context.get("body", "").replace(LAB_SCRIPT, WAITING_LAB_SCRIPT)


def set_outputs(app: Sphinx, tree: nodes.document, docname: str) -> None:
    """Une sortie se lit comme une phrase, sauf si des espaces la rangent en colonnes."""
    for block in tree.findall(nodes.literal_block):
        if "output" not in block["classes"] or app.builder.name != "html":
            continue
        if re.search(r"\S {3,}\S.*\n.*\S {3,}\S", text := block.astext()):
            block["classes"].append("columns")
        else:
            block.rawsource = "\n".join(map(french_spacing, text.split("\n")))
            block[:] = [nodes.Text(block.rawsource)]


def serve_static_files(app: Sphinx, root: Path) -> None:
    static = Path(app.outdir, "_static")
    copy_fonts(static / "polices", web=True)
    for path in static.iterdir():
        if UNUSED.match(path.name) and not (root / "_static" / path.name).exists():
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def name_the_site(app: Sphinx, docname: str, source: list[str]) -> None:
    """Écrit l'adresse du site ; à défaut, la page la déduira de la sienne."""
    if UNKNOWN_SITE in source[0] and (site := read_edition(Path(app.srcdir)).site):
        source[0] = source[0].replace(UNKNOWN_SITE, site)


def write_extras(app: Sphinx, root: Path) -> None:
    """Écrit la page d'entrée, et les carnets que sert le bouton de téléchargement."""
    site, address = Path(app.outdir), read_edition(root).site or UNKNOWN_SITE
    redirect = REDIRECT.format(f"{app.config.root_doc}.html", escape(app.config.html_title))
    (site / "index.html").write_text(redirect, "utf-8")
    (site / "carnets").mkdir(exist_ok=True)
    exporter = Exporter(root, links=False, site=address)
    served = {path: stamp(read_notebook(path)) for path in site.glob("_downloads/*/*.ipynb")}
    exporter.errata()  # ce qui ne se traduit pas doit échouer ici, et non chez l'étudiant
    for path in exporter.links.notebooks:
        notebook = exporter.notebook(path)
        if path.suffix == ".ipynb":
            served[site / "carnets" / path.name] = notebook
    for path, notebook in served.items():
        text = v4.writes(with_install_cell(notebook, address)) + "\n"
        path.write_text(text, "utf-8")
        # Depuis file://, une page ne peut lire qu'un script : js/page.js en refait un fichier.
        script = f"saveNotebook({json.dumps(path.name)}, {json.dumps(text)});\n"
        path.with_suffix(".ipynb.js").write_text(script, "utf-8")


def setup(app: Sphinx) -> None:
    app.connect("config-inited", add_static_files)
    app.connect("source-read", name_the_site)
    app.connect("html-page-context", dress_page, priority=900)
    after_pages(app, write_extras)
    after_pages(app, serve_static_files)
    app.connect("doctree-resolved", set_outputs)
    for sheet in SHEETS:
        app.add_css_file(sheet, priority=850)
