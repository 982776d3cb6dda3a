"""Les réponses chiffrées : ce que la solution a calculé, et ce que l'on en accepte."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np

from hyperplan_cours.checks.diagnoses import RELATIONS
from hyperplan_cours.exercises.chapter import Chapter
from hyperplan_cours.exercises.sheet import Activity

EXACT = 1e-6
THREE_DIGITS = 5e-3  # l'écart relatif que laisse, au pire, un arrondi à trois chiffres
NEAR = 0.05
CLOSE = "Vous n'êtes pas loin. Un arrondi trop précoce, un petit terme oublié ?"
UNKNOWN = "Cette erreur n'est pas reconnue : reprenez le calcul, étape par étape."


@dataclass
class Target:
    """Une réponse que l'on sait reconnaître. ``item`` est le rang d'une erreur de la fiche."""

    values: list[float]
    gaps: list[float]
    item: int | None = None
    message: str = ""

    def matches(self, given: list[float]) -> bool:
        return len(given) == len(self.values) and all(
            mine == value or abs(mine - value) <= gap
            for mine, value, gap in zip(given, self.values, self.gaps, strict=True)
        )

    def for_page(self) -> dict[str, object]:
        """JSON n'a pas de nombre infini ; la page tient déjà l'explication d'un ``item``."""
        return {
            "values": [json.dumps(value) for value in self.values],
            "gaps": [float(f"{gap:.4g}") for gap in self.gaps],
            "why": self.message if self.item is None else self.item,
        }


def digest(activity: Activity, chapter: Chapter) -> str:
    """Change avec les calculs de la fiche, avec le code de la solution et ce qu'il affiche."""
    cells = [chapter.cells[i] for i in chapter.solution(activity) if i in chapter.code]
    shown = [
        "".join(output.get("text") or output["data"]["text/plain"])
        for cell in cells
        for output in cell["outputs"]
    ]
    code = ["".join(cell["source"]) for cell in cells]
    text = json.dumps([activity.blocks, [item.mark for item in activity.items], code, shown])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def read_record(activity: Activity) -> dict:
    """Ce que ``hyperplan exercices`` a enregistré : l'empreinte, la réponse, puis les erreurs."""
    path = activity.sheet.with_suffix(".json")
    return json.loads(path.read_text("utf-8")).get(activity.id, {}) if path.exists() else {}


def _gaps(values: list[float], decimals: str | None = None) -> list[float]:
    if decimals is not None:  # arrondie ou tronquée, la valeur passe
        return [0.999 * 10.0 ** -int(decimals)] * len(values)
    finite = np.nan_to_num(values, posinf=0, neginf=0)
    whole = np.abs(finite - finite.round()) < 1e-9
    return np.where(whole, EXACT, THREE_DIGITS * np.abs(finite)).tolist()


def targets(activity: Activity) -> list[Target]:
    """La bonne réponse, les erreurs de la fiche, puis celles que toute question connaît."""
    recorded = read_record(activity).get("values", [])
    if len(recorded) != 1 + len(activity.items):
        raise activity.fault("ses valeurs sont à calculer : lancez « hyperplan exercices ».")
    right, *wrong = recorded
    decimals = activity.options.get("decimales")
    found = [Target(right, _gaps(right, decimals))]
    for rank, (values, item) in enumerate(zip(wrong, activity.items, strict=True)):
        found.append(Target(values, _gaps(values, decimals), rank, item.why))
    return found + usual_mistakes(right)


def usual_mistakes(right: list[float]) -> list[Target]:
    """Les erreurs que toute question connaît : un arrondi, un signe, un facteur."""
    found = []
    if np.isfinite(right).all():
        found.append(Target(right, [NEAR * abs(value) for value in right], None, CLOSE))
    for name, relation, _ in RELATIONS:
        with np.errstate(all="ignore"):
            values = relation(np.array(right, float)).round(12).tolist()
        # 0 et ±1 se déduisent de trop de choses pour qu'on y lise une erreur.
        if np.isfinite(values).all() and set(np.abs(values)) - {0, 1}:
            found.append(Target(values, _gaps(values), None, f"Piste : {name} ?"))
    return found


def judge(activity: Activity, given: list[float]) -> tuple[bool, str]:
    """La réponse est-elle juste, et sinon pourquoi ? La page suit la même règle (js/rules.js)."""
    right, *others = targets(activity)
    if right.matches(given):
        return True, ""
    if known := next((target for target in others if target.matches(given)), None):
        return False, known.message
    if len(given) != len(right.values):
        return False, f"Il faut {len(right.values)} nombre(s), et non {len(given)}."
    return False, UNKNOWN


def written(values: list[float], activity: Activity) -> str:
    """La réponse comme on la taperait."""
    form = f".{activity.options['decimales']}f" if "decimales" in activity.options else ".4g"
    texts = [format(v, form) for v in values]
    texts = [  # ni décimales pour un entier, ni exposant pour un grand nombre
        f"{v:.0f}" if float(v).is_integer() or "e+" in text else text
        for v, text in zip(values, texts, strict=True)
    ]
    text = " ; ".join(texts).replace(".", ",").replace("inf", "∞").replace("-", "−")
    return f"({text})" if len(values) > 1 else text
