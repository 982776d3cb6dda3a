"""Les pages HTML : un seul fichier chacune, sans aucune requête, formules en MathML."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hyperplan._common import fr
from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking.gradebook.marks import Report, digest
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.gradebook.totals import signed
from hyperplan_cours.marking.reports import rendering
from hyperplan_cours.marking.status import Status

SOURCES = ("assignments/*.py", "marking/**/*.py", "marking/reports/templates/*.*")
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
    sources = [FOLDER.parents[2].glob(pattern) for pattern in SOURCES]
    texts = [path.read_text("utf-8") for paths in sources for path in sorted(paths)]
    return digest(texts, [*map(version, PACKAGES)])


def stamp(*inputs: Any) -> str:
    """Ce qui est fait de ces seules données reste bon tant que cette empreinte ne change pas."""
    return digest(_tools(), repr(inputs))[:32]


def recall(record: Record, master: Master, inputs: list, compute: Callable[[], Any]) -> Any:
    return record.recall(f"{master.name}/page/{stamp(inputs)}", compute)


def typeset(record: Record, report: Report) -> None:
    """Met en forme chaque cellule qui ne vient pas du corrigé."""
    if any(mark.html for mark in report.marks):
        return
    cells = [
        (step.is_code, step.source, step.attachments) if step.role in ("answer", "added") else None
        for step in report.copy.steps
    ]

    def html(is_code: bool, source: str, attachments: Any) -> str:
        return rendering.code(source) if is_code else rendering.prose(source, attachments)

    def compute() -> list[str]:
        return [html(*cell) if cell else "" for cell in cells]

    pieces = iter(recall(record, report.copy.master, cells, compute))
    for mark in report.marks:
        mark.html = [next(pieces) for _ in mark.work]


def render(template: str, **values: Any) -> bytes:
    return TEMPLATES.get_template(template).render(**values).encode(errors="replace")


TEMPLATES.filters.update(fr=fr, signed=signed, prose=rendering.prose, inline=rendering.inline)
TEMPLATES.filters.update(code=rendering.code, display=rendering.display)
TEMPLATES.globals.update(Status=Status, advice=ADVICE)
