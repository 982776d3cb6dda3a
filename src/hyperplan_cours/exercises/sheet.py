"""Lit la fiche d'un chapitre : une suite d'activités, toutes écrites sur le même patron."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

from hyperplan_cours.book.markup import SHEETS
from hyperplan_cours.exercises.code import Task

VALUE, GRID, CODE, ORDER, FLAW = KINDS = ("valeur", "grille", "code", "ordre", "faille")
HEADING = rf"({'|'.join(KINDS)}) ([a-z0-9-]+(?:/[a-z0-9-]+)?)(?: : (.+))?"
LONGEST_ID = 48  # il entre dans l'identifiant d'une cellule
FENCE = r"(?ms)^```python\n(.*?)^```$"
ITEM = r"(?m)^- (?=[\[`])"
MARKED = r"\[(?P<mark>[^]]*)\] (?P<text>.+?)(?:\n\n(?P<why>.+))?"
# Pour chaque genre : ses blocs de code, ses options, et la forme d'un élément de sa liste.
SHAPES = {
    VALUE: (1, {"decimales"}, r"`(?P<mark>[^`]+)`\s+:\s+(?P<why>.+)", "- `calcul` : explication"),
    CODE: (
        2,
        set(),
        r"`(?P<mark>[^`]+)`\s+→\s+`(?P<text>[^`]*)`\s+:\s+(?P<why>[^.]+\.\s.+)",
        "- `juste` → `faux` : nom de l'erreur. Explication.",
    ),
    GRID: (0, set(), MARKED, "- [x] étape"),
    ORDER: (0, set(), MARKED, "- [nom < prémisses] étape"),
    FLAW: (0, set(), MARKED, "- [x] ligne"),
}


@dataclass(frozen=True)
class Item:
    """Un élément de liste : ce qui l'ouvre, entre crochets ou en code, son texte, sa raison."""

    mark: str
    text: str = ""
    why: str = ""

    @property
    def is_false(self) -> bool:
        return self.mark == "!"


@dataclass
class Activity:
    """Une question à laquelle le livre sait dire « juste » ou « faux »."""

    sheet: Path
    kind: str
    id: str  # stable et unique dans le livre : les progrès du lecteur s'y rattachent
    title: str
    prompt: str = ""
    options: dict[str, str] = field(default_factory=dict)
    blocks: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)

    @property
    def exercise(self) -> str:
        """L'étiquette de l'exercice qu'elle vérifie ; vide si elle se suffit."""
        return self.id.partition("/")[0] if self.id.startswith("ex-") else ""

    @property
    def anchor(self) -> str:
        return "a-" + self.id.replace("/", "-")

    @property
    def chapter(self) -> Path:
        return self.sheet.parents[1] / f"{self.sheet.stem}.ipynb"

    def fault(self, text: str) -> ValueError:
        return ValueError(f"{SHEETS}/{self.sheet.name}, « {self.id} » : {text}")


def _fill(activity: Activity, body: str) -> None:
    count, allowed, pattern, model = SHAPES[activity.kind]
    options, body = re.findall(r"(?s)\A\n*((?::\w+: [^\n]*\n)*)(.*)", body + "\n")[0]
    activity.options |= re.findall(r"(?m)^:(\w+): +(.*\S)", options)
    if unknown := set(activity.options) - allowed - {"voir"}:
        raise activity.fault(f"l'option :{min(unknown)}: est inconnue.")
    if "voir" not in activity.options:
        raise activity.fault("dites par :voir: quel passage du chapitre enseigne cela.")
    activity.blocks = re.findall(FENCE, body)
    if len(activity.blocks) != count:
        raise activity.fault(f"il faut {count} bloc(s) ```python, et non {len(activity.blocks)}.")
    prompt, *items = re.split(ITEM, re.sub(FENCE, "", body))
    activity.prompt = prompt.strip()
    if not activity.prompt:
        raise activity.fault("écrivez la question, avant le code et la liste.")
    for item in items:
        if not (found := re.fullmatch(pattern, dedent(f"  {item}").strip(), re.DOTALL)):
            raise activity.fault(f"« - {item[:40].strip()}… » n'a pas la forme « {model} ».")
        activity.items.append(Item(**found.groupdict("")))


def read_sheet(chapter: Path) -> list[Activity]:
    """Les activités du chapitre dont voici le carnet ; aucune s'il n'a pas de fiche."""
    path, activities = sheet_of(chapter), list[Activity]()
    text = path.read_text("utf-8") if path.exists() else ""
    for part in re.split(r"(?m)^## ", re.sub(r"(?m)[ \t]+$", "", text))[1:]:
        heading, _, body = part.partition("\n")
        if not (found := re.fullmatch(HEADING, heading)):
            raise ValueError(
                f"{SHEETS}/{path.name} : « ## {heading} » n'a pas la forme « ## genre identifiant "
                f": titre ». Les genres : {', '.join(KINDS)}."
            )
        activity = Activity(path, found[1], found[2], found[3] or "")
        if len(activity.id) > LONGEST_ID or activity.anchor in (a.anchor for a in activities):
            raise activity.fault(f"un identifiant est unique, et de {LONGEST_ID} signes au plus.")
        if not activity.exercise and (activity.kind in (VALUE, GRID) or not activity.title):
            raise activity.fault(
                "hors d'un exercice (ex-…), il faut un titre, et le genre code, ordre ou faille."
            )
        if activities and activity.exercise and activity.exercise == activities[-1].exercise:
            activity.options["voir"] = activities[-1].options["voir"]
        _fill(activity, body)
        activities.append(activity)
    return activities


def sheet_of(chapter: Path) -> Path:
    return chapter.parent / SHEETS / f"{chapter.stem}.md"


def task_of(activity: Activity) -> Task:
    """Ce qu'une activité ``code`` donne à vérifier."""
    mistakes = []
    for item in activity.items:
        name, _, advice = " ".join(item.why.split()).partition(". ")
        mistakes.append([name, advice, item.mark, item.text])
    return Task(activity.blocks[0], activity.blocks[1], mistakes)
