"""Sert les modules JavaScript de ``js/``, sans outil d'assemblage.

Depuis file://, un navigateur refuse de lire un module. Un script ordinaire, ``modules.js``, les lui
remet donc tous dans une table d'importation. Ils s'y nomment ``#site/nom.js``, comme pour Node et
TypeScript (voir package.json).
"""

import json
from pathlib import Path
from urllib.parse import quote

from sphinx.application import Sphinx

FOLDER = Path(__file__).with_name("js")
LOADER = """document.currentScript.after(Object.assign(document.createElement("script"), {{
  type: "importmap",
  textContent: JSON.stringify({}),
}}));
"""


def _address(path: Path) -> str:
    source = f"{path.read_text('utf-8')}//# sourceURL={path.name}"
    return "data:text/javascript;charset=utf-8," + quote(source, safe=" =(){}[];:,/*@<>|&+!$`'")


def write_modules(app: Sphinx) -> None:
    if app.builder.format == "html":
        imports = {f"#site/{path.name}": _address(path) for path in sorted(FOLDER.glob("*.js"))}
        target = Path(app.outdir, "_static", "modules.js")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(LOADER.format(json.dumps({"imports": imports})), "utf-8")


def use_module(app: Sphinx, name: str) -> None:
    """Fait exécuter ``js/name`` à la page en cours ; s'appelle pendant ``html-page-context``."""
    app.add_js_file("modules.js", priority=100)
    app.add_js_file(None, body=f'import "#site/{name}";', type="module", priority=900)


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", write_modules)
