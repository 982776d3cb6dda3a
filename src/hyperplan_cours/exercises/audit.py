"""Fait passer chaque activité à sa propre solution, puis à chacune de ses erreurs."""

import ast
import re
import sys
from collections.abc import Iterator

from hyperplan_cours.exercises import proofs, values
from hyperplan_cours.exercises.chapter import Chapter
from hyperplan_cours.exercises.sheet import CODE, VALUE, Activity, task_of

REFERENCE = r"\{[\w:]+\}`|\]\(#"


def _value(activity: Activity, chapter: Chapter) -> Iterator[str]:
    if not activity.options.get("decimales", "0").isdigit():
        yield "l'option :decimales: attend un entier."
    elif values.read_record(activity).get("digest") != values.digest(activity, chapter):
        yield "ses valeurs sont à recalculer : lancez « hyperplan exercices »."
    else:
        right, *others = values.targets(activity)
        for wrong, item in zip(others, activity.items, strict=False):
            typed = values.written(wrong.values, activity)
            if len(wrong.values) == len(right.values) and all(
                a == b or abs(a - b) <= gap + other
                for a, b, gap, other in zip(
                    wrong.values, right.values, wrong.gaps, right.gaps, strict=True
                )
            ):
                yield f"`{item.mark}` vaut {typed}, trop près de la réponse : voyez :decimales:."
            elif values.judge(activity, wrong.values) != (False, item.why):
                yield f"`{item.mark}` vaut {typed}, comme une erreur qui la précède."
        if not any(abs(v) > gap for v, gap in zip(right.values, right.gaps, strict=True)) and any(
            right.values
        ):
            yield "à cette précision, 0 serait accepté : augmentez :decimales:, ou arrondissez."


def _code(activity: Activity, chapter: Chapter) -> Iterator[str]:
    task = task_of(activity)
    for node in ast.walk(ast.parse("\n".join(activity.blocks))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = (getattr(node, "module", None) or node.names[0].name).partition(".")[0]
            if module not in {"numpy", *sys.stdlib_module_names}:
                yield f"{module} n'existe pas dans la page : tenez-vous-en à NumPy."
    if "np." in task.solution and "import numpy as np" not in task.starter:
        yield "commencez le premier bloc par « import numpy as np »."
    if not (verdict := task.run(task.solution)).passed:
        yield f"la solution échoue.\n{verdict.text}"
    for name, advice, right, wrong in task.mistakes:
        verdict = task.run(task.mistaken(right, wrong))
        if verdict.passed:
            yield f"l'erreur « {name} » réussit tous les cas : ajoutez celui qui la trahit."
        elif verdict.mistake != name:
            yield f"l'erreur « {name} » n'est pas reconnue, ou se confond avec une autre.\n" + (
                verdict.cause or verdict.text
            )
        if "$" in name + advice:
            yield f"l'erreur « {name} » s'affiche en texte brut : pas de formule."


def audit(activity: Activity, chapter: Chapter) -> list[str]:
    """Tout ce qui cloche dans une activité."""
    try:
        chapter.section(activity)
        if activity.exercise:
            chapter.solution(activity)
        if activity.kind not in (VALUE, CODE):
            proofs.lines(activity)
    except ValueError as fault:
        return [str(fault)]
    faults = []
    if not activity.items:
        faults.append("prévoyez au moins une erreur courante.")
    if any(re.search(REFERENCE, item.why) for item in activity.items):
        faults.append(
            "une explication ne contient pas de renvoi : un carnet l'affiche telle quelle."
        )
    try:
        if activity.kind in (VALUE, CODE):
            faults += (_value if activity.kind == VALUE else _code)(activity, chapter)
    except Exception as error:  # le code d'une fiche peut lever n'importe quoi
        faults.append(f"{type(error).__name__} : {error}.")
    return [str(activity.fault(text)) for text in faults]
