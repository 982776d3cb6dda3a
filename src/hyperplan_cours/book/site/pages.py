"""L'habillage des pages du site : feuille de style, scripts, boutons, carnets à télécharger."""

import json
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbformat import v4
from sphinx.application import Sphinx
from sphinx.config import Config

from hyperplan_cours.book.build.execution import read_notebook
from hyperplan_cours.book.build.wheel import UNKNOWN_SITE, with_install_cell
from hyperplan_cours.book.edition import read_edition
from hyperplan_cours.book.markup import page_number
from hyperplan_cours.book.notebooks.origin import stamp
from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.site.exporting import after_pages
from hyperplan_cours.book.site.modules import use_module

STATIC = Path(__file__).with_name("static")
UNUSED = ("thebe", "toggle", "design", "sphinx_highlight")
REDIRECT = """<!DOCTYPE html>
<html lang="fr"><meta charset="utf-8"><title>{1}</title>
<meta http-equiv="refresh" content="0; url={0}"><a href="{0}">Ouvrir le livre</a></html>
"""


def add_static_files(app: Sphinx, config: Config) -> None:
    config.html_static_path = [*config.html_static_path, str(STATIC)]
    config.templates_path = [*config.templates_path, str(STATIC.with_name("templates"))]


def dress_page(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    def needed(asset: Any) -> bool:  # même désactivé, Thebe lève une erreur à chaque page
        text = f"{asset.filename} {asset.attributes.get('body', '')}".lower()
        return not any(name in text for name in UNUSED)

    def button(label: str, tooltip: str, icon: str, url: str) -> None:
        link = {"type": "link", "url": url, "tooltip": tooltip, "icon": icon, "label": label}
        context["header_buttons"].insert(0, link)

    for module in ("page.js", "narrow.js"):
        use_module(app, module)
    for kind in ("script_files", "css_files"):
        context[kind][:] = filter(needed, context[kind])
    # Le thème recopie ces deux noms tels quels.
    context["theme_logo"] = {**context.get("theme_logo", {}), "text": escape(app.config.html_title)}
    context["author"] = escape(app.config.author)
    options = app.config.html_theme_options
    repository = options.get("repository_url", "").rstrip("/").removesuffix(".git")
    if context.get("page_source_suffix") == ".ipynb":
        notebook = f"carnets/{Path(page).name}.ipynb"
        button(
            "notebook", "Télécharger le carnet", "fas fa-download", context["pathto"](notebook, 1)
        )
        if page_number(page).isdigit():
            deck = context["pathto"](f"diapos/{Path(page).name}.html", 1)
            button("deck", "Projeter le diaporama", "fas fa-display", deck)
        if repository:
            source = f"{quote(repository, safe='')}/{options['repository_branch']}"
            url = f"https://mybinder.org/v2/git/{source}?urlpath=lab/tree/{notebook}"
            button("binder", "Exécuter le carnet sur Binder", "fas fa-rocket", url)
    if repository:
        button("repository", "Voir les sources", "fas fa-code", repository)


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
    app.add_css_file("livre.css", priority=900)
