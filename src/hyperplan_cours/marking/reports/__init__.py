"""Les pages HTML : un seul fichier chacune, sans aucune requête, formules en MathML."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hyperplan._common import fr
from hyperplan_cours.marking.gradebook.marks import Report, digest
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.gradebook.totals import signed
from hyperplan_cours.marking.reports import rendering
from hyperplan_cours.marking.status import Status

PACKAGES = ("copydetect", "latex2mathml", "markdown-it-py", "mdit-py-plugins", "nh3", "pygments")
FOLDER = Path(__file__).parent / "templates"
TEMPLATES = Environment(
    loader=FileSystemLoader(FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
ADVICE = {
    Status.LEFTOVER: "La ligne raise NotImplementedError de l'énoncé est encore là : ôtez-la.",
    Status.FORBIDDEN: "Votre code confie à une bibliothèque ce qu'il fallait écrire.",
    Status.TIMEOUT: "Le calcul a été arrêté : cherchez une boucle sans fin, ou trop lente.",
    Status.MEMORY: "Le calcul a été arrêté : il demandait trop de mémoire.",
    Status.FLOOD: "Le calcul a été arrêté : il affichait des millions de caractères.",
    Status.CROWD: "Le calcul a été arrêté : il lançait des dizaines de processus.",
    Status.DIED: "L'interpréteur Python s'est arrêté pendant le calcul.",
}


@cache
def _tools() -> str:
    paths = sorted([*FOLDER.parent.glob("*.py"), *FOLDER.glob("*.html")])
    return digest([path.read_text("utf-8") for path in paths], [*map(version, PACKAGES)])


def recall(record: Record, inputs: list, compute: Callable[[], Any]) -> Any:
    """Un morceau de page ; le registre le garde jusqu'à ce que changent données ou outils."""
    return record.recall(digest(_tools(), inputs), compute)


def typeset(record: Record, report: Report) -> None:
    """Met en forme chaque cellule qui ne vient pas du corrigé."""
    cells = [
        (step.is_code, step.source, step.attachments) if step.role in ("answer", "added") else None
        for step in report.copy.steps
    ]

    def html(is_code: bool, source: str, attachments: Any) -> str:
        return rendering.code(source) if is_code else rendering.prose(source, attachments)

    pieces = iter(recall(record, cells, lambda: [html(*cell) if cell else "" for cell in cells]))
    for mark in report.marks:
        mark.html = [next(pieces) for _ in mark.work]


def render(template: str, **values: Any) -> bytes:
    return TEMPLATES.get_template(template).render(**values).encode(errors="replace")


TEMPLATES.filters.update(fr=fr, signed=signed, prose=rendering.prose, inline=rendering.inline)
TEMPLATES.filters.update(code=rendering.code, display=rendering.display)
TEMPLATES.globals.update(Status=Status, advice=ADVICE)
