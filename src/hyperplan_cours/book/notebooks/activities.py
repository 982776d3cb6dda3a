"""Les activités d'un chapitre, en cellules de carnet."""

from collections.abc import Callable, Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from hyperplan_cours.book.markup import FOLD
from hyperplan_cours.book.notebooks.merge import ANSWER
from hyperplan_cours.exercises import paper
from hyperplan_cours.exercises.sheet import CODE, GRID, VALUE, Activity, read_sheet, task_of

IMPORT = "from hyperplan_cours.exercises import check"


def _cells(activity: Activity, markdown: Callable[[str], str]) -> Iterator[NotebookNode]:
    page, name = paper.write(activity), activity.anchor

    def text(blocks: list[paper.Block]) -> str:
        return "\n\n".join(markdown(block) for classes, block in blocks if classes != "starter")

    fold = FOLD.format(page.summary, text(page.folded))
    if activity.kind == GRID:
        yield new_markdown_cell(f"{text(page.shown)}\n\n{fold}", id=name)
        return
    yield new_markdown_cell(text(page.shown), id=name)
    answer, remark = ("...", "") if activity.kind == VALUE else ('"..."', "  # en lettres")
    if activity.kind == CODE:
        task = task_of(activity)
        answer, remark = task.function.name, ""
        yield new_code_cell(task.starter.rstrip(), id=f"{ANSWER}{name}-code")
    yield new_code_cell(f'{IMPORT}\ncheck("{activity.id}", {answer}){remark}', id=f"{ANSWER}{name}")
    if activity.kind != VALUE:  # la solution de l'exercice, qui suit, donne déjà la valeur
        yield new_markdown_cell(fold, id=f"{name}-fold")


def with_activities(
    cells: list[NotebookNode], chapter: Path, markdown: Callable[[str], str]
) -> list[NotebookNode]:
    """Met chaque activité avant la solution de son exercice, ou à la fin du chapitre."""
    activities, result = read_sheet(chapter), list[NotebookNode]()
    for cell in cells:
        for activity in activities:
            if cell.id == f"solution-{activity.exercise}":
                result += _cells(activity, markdown)
        result.append(cell)
    for title, members in paper.sections(activities).items():
        result.append(new_markdown_cell(f"## {title}", id=f"section-{paper.SECTIONS[title][0]}"))
        result += [cell for activity in members for cell in _cells(activity, markdown)]
    return result
