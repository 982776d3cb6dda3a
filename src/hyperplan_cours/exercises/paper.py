"""Une activité rédigée en Markdown, telle qu'on la lirait sur papier.

Le PDF et les carnets s'en tiennent là. Sur le site, un script reconnaît chaque bloc à sa classe :
``item-3`` est le quatrième élément, et ``why-3`` son explication.
"""

from dataclasses import dataclass, field

from hyperplan_cours.exercises import proofs, values
from hyperplan_cours.exercises.sheet import CODE, FLAW, GRID, ORDER, VALUE, Activity, task_of

Block = tuple[str, str]  # des classes, un texte
# Les sections qui reçoivent, en fin de chapitre, les activités étrangères à tout exercice.
SECTIONS = {"À programmer": (CODE,), "Démonstrations à reconstruire": (ORDER, FLAW)}
GROUPS = {
    "step": "Votre réponse contient-elle ces étapes ?",
    "route": "Ou bien une autre voie, tout aussi juste ?",
    "false": "Avez-vous employé l'un de ces arguments ?",
}
INSTRUCTIONS = {
    ORDER: "Ordonnez les étapes, chacune après celles dont elle se sert. Écartez les fausses.",
    FLAW: "Une seule ligne ne découle pas de ce qui la précède. Laquelle ?",
}


@dataclass
class Paper:
    shown: list[Block]
    summary: str  # le titre du repli
    folded: list[Block] = field(default_factory=list)


def _value(activity: Activity) -> Paper:
    right, *others = values.targets(activity)
    form = [f"{len(right.values)} nombres"] * (len(right.values) > 1)
    if decimals := int(activity.options.get("decimales", 0)):
        form.append(f"{decimals} décimale{'s' * (decimals > 1)}")
    elif "decimales" in activity.options:
        form.append("à l'unité près")
    question = activity.prompt + f" *({', '.join(form)})*" * bool(form)
    folded = [("", f"**{values.written(right.values, activity)}**")]
    for wrong in others[: len(activity.items)]:
        found = values.written(wrong.values, activity)
        folded.append((f"why why-{wrong.item}", f"*Vous trouvez {found} ?* {wrong.message}"))
    return Paper([("prompt", question)], "Réponse", folded)


def _code(activity: Activity) -> Paper:
    task = task_of(activity)
    shown = [("prompt", activity.prompt), ("starter", f"```python\n{task.starter}```")]
    folded = [("", f"```python\n{task.solution}```")]
    folded += [("", f"*Erreur courante : {name}.* {advice}") for name, advice, *_ in task.mistakes]
    return Paper(shown, "Une solution", folded)


def _grid(activity: Activity) -> Paper:
    folded: list[Block] = []
    for rank, line in enumerate(proofs.lines(activity)):
        if (title := ("group", f"**{GROUPS[line.role]}**")) not in folded:
            folded.append(title)
        replaced = ", ".join(proofs.letter(step) for step in line.links)
        text = line.item.text + f" *(Remplace {replaced}.)*" * bool(replaced)
        folded.append((f"item item-{rank}", f"**{proofs.letter(rank)}.** {text}"))
        if line.item.why:
            verdict = "*À écarter.* " * line.item.is_false
            folded.append((f"why why-{rank}", verdict + line.item.why))
    shown = [("prompt", f"{activity.prompt} *Rédigez votre réponse, puis consultez la grille.*")]
    return Paper(shown, "Grille de relecture", folded)


def _puzzle(activity: Activity) -> Paper:
    answer = ", ".join(map(proofs.letter, proofs.solution(activity)))
    lead = "Un ordre possible" if activity.kind == ORDER else "La ligne fausse"
    shown = [("prompt", activity.prompt), ("", f"*{INSTRUCTIONS[activity.kind]}*")]
    folded = [("", f"{lead} : **{answer}**.")]
    for rank, line in enumerate(proofs.lines(activity)):
        name = proofs.letter(rank)
        shown.append((f"item item-{rank}", f"**{name}.** {line.item.text}"))
        if line.item.why:
            verdict = "est à écarter" if line.item.is_false else "n'est pas en cause"
            folded.append((f"why why-{rank}", f"**{name} {verdict}.** {line.item.why}"))
    return Paper(shown, "Réponse", folded)


def write(activity: Activity) -> Paper:
    paper = {VALUE: _value, CODE: _code, GRID: _grid}.get(activity.kind, _puzzle)(activity)
    if activity.title:
        paper.shown.insert(0, ("title", f"**{activity.title}**"))
    return paper


def sections(activities: list[Activity]) -> dict[str, list[Activity]]:
    """Les sections à ajouter au chapitre, et leurs activités."""
    alone = [activity for activity in activities if not activity.exercise]
    found = {title: [a for a in alone if a.kind in kinds] for title, kinds in SECTIONS.items()}
    return {title: members for title, members in found.items() if members}
