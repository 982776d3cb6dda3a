"""Les pages HTML : un seul fichier chacune, sans aucune requête, formules en MathML."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hyperplan._common import fr
from hyperplan_cours.marking.reports import rendering
from hyperplan_cours.marking.status import Status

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
    Status.DIED: "L'interpréteur Python s'est arrêté pendant le calcul.",
}


def signed(points: float) -> str:
    return f"+{fr(points)}" if points > 0 else fr(points)


def render(template: str, **values: Any) -> bytes:
    return TEMPLATES.get_template(template).render(**values).encode(errors="replace")


TEMPLATES.filters.update(fr=fr, signed=signed, prose=rendering.prose, inline=rendering.inline)
TEMPLATES.filters.update(code=rendering.code, display=rendering.display)
TEMPLATES.globals.update(Status=Status, advice=ADVICE)
