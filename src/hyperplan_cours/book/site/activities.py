"""Les activités d'un chapitre, sur le site et dans le PDF. ``js/activities.js`` les anime."""

import json
import re
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.statemachine import StringList
from nbformat.v4 import new_markdown_cell
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator

from hyperplan_cours.book.site.boxes import fold, summary
from hyperplan_cours.book.site.modules import use_module
from hyperplan_cours.exercises import paper, proofs, values
from hyperplan_cours.exercises.chapter import Chapter
from hyperplan_cours.exercises.sheet import CODE, VALUE, Activity, read_sheet, sheet_of, task_of


class block(nodes.General, nodes.Element):
    """Un ``<div>`` nu ; celui d'une activité porte ``data``, que lit le script."""


def _rules(activity: Activity) -> dict[str, Any]:
    """De quoi juger une réponse dans la page."""
    if activity.kind == CODE:
        task = task_of(activity)
        return {"task": json.dumps(asdict(task)), "starter": task.starter}
    if activity.kind == VALUE:
        return {"targets": [target.for_page() for target in values.targets(activity)]}
    return {"lines": [{"role": line.role, "links": line.links} for line in proofs.lines(activity)]}


def place_activities(app: Sphinx, docname: str, source: list[str]) -> None:
    """Met chaque activité avant la solution de son exercice, ou à la fin du chapitre."""
    path = Path(app.env.doc2path(docname))
    if path.suffix != ".ipynb" or not sheet_of(path).exists():
        return
    for dependency in (sheet_of(path), sheet_of(path).with_suffix(".json")):
        if dependency.exists():
            app.env.note_dependency(str(dependency))
    try:
        activities, chapter = read_sheet(path), Chapter(path)
        app.env.temp_data["activities"] = {
            a.id: (a, paper.write(a), _rules(a), chapter.section(a)) for a in activities
        }
        for activity in (activity for activity in activities if activity.exercise):
            chapter.solution(activity)
    except ValueError as fault:
        logging.getLogger(__name__).warning(str(fault))
        return

    def directives(members: list[Activity]) -> str:
        return "".join(f":::{{activity}} {activity.id}\n:::\n\n" for activity in members)

    def before(gate: re.Match[str]) -> str:
        return directives([a for a in activities if a.exercise == gate[1]]) + gate[0]

    notebook = json.loads(source[0])
    for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"):
        text = "".join(cell["source"])
        cell["source"] = re.sub(r"(?m)^:::+\{solution(?:-start)?\} +(\S+)", before, text)
    for title, members in paper.sections(activities).items():
        notebook["cells"].append(new_markdown_cell(f"## {title}\n\n{directives(members)}"))
    source[0] = json.dumps(notebook)


def newly_equipped(app: Sphinx, env: BuildEnvironment, *_: set[str]) -> list[str]:
    """Les chapitres dont la fiche vient d'apparaître : Sphinx ne la surveille pas encore."""
    bare = (name for name in env.found_docs if "activities" not in env.metadata.get(name, {}))
    return [name for name in bare if sheet_of(Path(app.srcdir, f"{name}.ipynb")).exists()]


class ActivityBox(SphinxDirective):
    """La place d'une activité. Seul ``place_activities`` écrit cette directive."""

    required_arguments = 1

    def _blocks(self, blocks: list[paper.Block]) -> list[block]:
        made = [block(classes=classes.split()) for classes, _ in blocks]
        for node, (_, text) in zip(made, blocks, strict=True):
            self.state.nested_parse(StringList(text.splitlines()), self.content_offset, node)
        return made

    def run(self) -> list[nodes.Node]:
        activity, page, rules, section = self.env.temp_data["activities"][self.arguments[0]]
        chapter = Path(self.env.docname).name
        data = {"id": activity.id, "kind": activity.kind, "chapter": chapter, **rules}
        box = block(classes=["activity", f"kind-{activity.kind}"], ids=[activity.anchor])
        box["data"], box["taught"], box["title"] = data, section, activity.title
        box += self._blocks(page.shown)
        box += fold("", summary(text=page.summary), *self._blocks(page.folded), classes=["key"])
        return [box]


def titled_sections(app: Sphinx, tree: nodes.document) -> dict[str, nodes.section]:
    """Les sections d'un chapitre, d'après leur titre tel que l'écrit le carnet."""
    titles = re.findall(r"(?m)^#+ (.*)", Chapter(Path(app.env.doc2path(app.env.docname))).prose)
    headed = (
        s for s in tree.findall(nodes.section) if s.children and isinstance(s[0], nodes.title)
    )
    return dict(zip(titles, headed, strict=False))


def link_sections(app: Sphinx, tree: nodes.document) -> None:
    """Donne à chaque activité l'ancre de la section qui l'enseigne, et en tient le catalogue."""
    boxes = [box for box in tree.findall(block) if "taught" in box]
    if not boxes:
        return
    sections, catalogue = titled_sections(app, tree), []
    for box in boxes:
        section = sections[box["taught"]]
        box["data"]["section"] = section["ids"][0]
        entry = {key: box["data"][key] for key in ("id", "kind", "chapter", "section")}
        catalogue.append(entry | {"anchor": box["ids"][0], "title": box["title"]})
    app.env.metadata[app.env.docname]["activities"] = catalogue


def add_assets(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if app.env.metadata.get(page, {}).get("activities"):
        app.add_css_file("activites.css", priority=901)
        use_module(app, "activities.js")


def _open_block(writer: HTML5Translator, node: block) -> None:
    data = {}
    if "data" in node:  # ``edition`` périme un brouillon dont les éléments ont changé
        data["data-activity"] = json.dumps(node["data"], ensure_ascii=False)
        data["data-edition"] = str(zlib.crc32(node.astext().encode()))
    writer.body.append(writer.starttag(node, "div", **data))


def setup(app: Sphinx) -> None:
    app.add_node(
        block,
        html=(_open_block, lambda writer, _: writer.body.append("</div>\n")),
        latex=(lambda *_: None, lambda *_: None),
    )
    app.add_directive("activity", ActivityBox)
    app.connect("env-get-outdated", newly_equipped)
    app.connect("source-read", place_activities)
    app.connect("doctree-read", link_sections)
    app.connect("html-page-context", add_assets)
