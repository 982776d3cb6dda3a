"""Les démonstrations : grilles à cocher, étapes à ordonner, ligne fausse à trouver."""

import hashlib
import re
from dataclasses import dataclass
from string import ascii_uppercase

from hyperplan_cours.exercises.sheet import FLAW, GRID, Activity, Item

TOO_EARLY = "Cette étape s'appuie sur un résultat qui n'est pas encore établi."
UNFINISHED = "Tout est juste jusqu'ici, mais la démonstration n'est pas finie."


@dataclass
class Line:
    """Un élément, à son rang d'affichage.

    ``links`` donne des rangs : les prémisses d'une étape, ou ce que remplace une autre voie.
    """

    item: Item
    role: str  # « step », « route » ou « false »
    links: list[int]


def letter(rank: int) -> str:
    return ascii_uppercase[rank]


def _grid(activity: Activity) -> list[Line]:
    steps = [Line(item, "step", []) for item in activity.items if item.mark == "x"]
    routes = []
    for item in activity.items:
        if re.fullmatch(r"~( \d+)*", item.mark):
            ranks = [int(number) - 1 for number in item.mark.split()[1:]]
            if not set(ranks) <= set(range(len(steps))):
                raise activity.fault(f"[{item.mark}] : les étapes vont de 1 à {len(steps)}.")
            routes.append(Line(item, "route", ranks or list(range(len(steps)))))
        elif item.mark not in ("x", "!"):
            raise activity.fault(f"[{item.mark}] : une grille connaît [x], [~], [~ 1 2] et [!].")
    return [*steps, *routes, *(Line(item, "false", []) for item in activity.items if item.is_false)]


def _flaw(activity: Activity) -> list[Line]:
    marks = [item.mark for item in activity.items]
    if marks.count("!") != 1 or set(marks) != {"x", "!"} or not all(i.why for i in activity.items):
        raise activity.fault("il faut des lignes [x] et une seule [!], chacune expliquée.")
    return [Line(item, "false" if item.is_false else "step", []) for item in activity.items]


def _order(activity: Activity) -> list[Line]:
    named: dict[str, Item] = {}
    needs: dict[Item, list[Item]] = {item: [] for item in activity.items}
    for item in (item for item in activity.items if not item.is_false):
        name, _, premises = (part.strip() for part in item.mark.partition("<"))
        if not re.fullmatch(r"[\w-]+", name) or name in named or set(premises.split()) - set(named):
            raise activity.fault(
                f"[{item.mark}] : un nom nouveau, puis « < » et des noms déjà vus."
            )
        named[name], needs[item] = item, [named[premise] for premise in premises.split()]
    steps = list(named.values())
    if idle := [s for s in steps[:-1] if not any(s in premises for premises in needs.values())]:
        raise activity.fault(f"[{idle[0].mark}] ne sert à aucune étape : est-ce un oubli ?")
    # Un mélange qui ne change pas d'une construction à l'autre, et qui n'ouvre pas sur le début.
    items = sorted(activity.items, key=lambda item: hashlib.sha256(item.text.encode()).digest())
    if len(steps) > 1 and [item for item in items if not item.is_false][-1] == steps[-1]:
        items.reverse()
    return [
        Line(item, "false" if item.is_false else "step", [items.index(p) for p in needs[item]])
        for item in items
    ]


def lines(activity: Activity) -> list[Line]:
    """Les éléments dans l'ordre où le lecteur les voit."""
    found = {GRID: _grid, FLAW: _flaw}.get(activity.kind, _order)(activity)
    roles = [line.role for line in found]
    if roles.count("step") < 2 or "false" not in roles or len(roles) > len(ascii_uppercase):
        raise activity.fault("il faut deux étapes et un argument faux, et 26 éléments au plus.")
    if any(line.role == "false" and not line.item.why for line in found):
        raise activity.fault("chaque [!] est suivi d'une ligne vide, puis de son explication.")
    return found


def solution(activity: Activity) -> list[int]:
    """Les rangs d'une bonne réponse : les étapes dans l'ordre de la fiche, ou la ligne fausse."""
    shown = [line.item for line in lines(activity)]
    return [shown.index(i) for i in activity.items if i.is_false == (activity.kind == FLAW)]


def judge(activity: Activity, answer: str) -> tuple[bool | None, str]:
    """Juge des lettres, comme « C A D ». La page suit la même règle (js/rules.js)."""
    shown = lines(activity)
    ranks = [ascii_uppercase.find(sign) for sign in re.findall(r"\w", answer.upper())]
    if not ranks or len(set(ranks)) < len(ranks) or not set(ranks) <= set(range(len(shown))):
        return None, f"Donnez des lettres de A à {letter(len(shown) - 1)}, sans en répéter."
    if activity.kind == FLAW:
        if len(ranks) > 1:
            return None, "Une seule ligne est fausse : donnez une seule lettre."
        line = shown[ranks[0]]
        return line.role == "false", "Cette ligne n'est pas en cause. " * (
            line.role != "false"
        ) + line.item.why
    for place, rank in enumerate(ranks):
        if shown[rank].role == "false":
            return False, f"{letter(rank)} est à écarter. {shown[rank].item.why}"
        if not set(shown[rank].links) <= set(ranks[:place]):
            return False, f"{letter(rank)} : {TOO_EARLY}"
    return (True, "") if len(ranks) == len(solution(activity)) else (False, UNFINISHED)
