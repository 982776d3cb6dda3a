"""Un petit devoir à réponses enregistrées, et de quoi lui faire corriger une copie."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from marking_helpers import graded
from nbformat import v4, write

from hyperplan_cours.assignments.master import load_master
from hyperplan_cours.cli import main
from hyperplan_cours.marking.execution.confinement import plan
from hyperplan_cours.marking.execution.grading import Rules, grade
from hyperplan_cours.marking.execution.sandbox import Limits, Room
from hyperplan_cours.marking.intake.submission import align

SPREAD = "def spread(v):\n    return max(v) - sum(v) / len(v)"
SCALED = "def scaled(v):\n    return np.array(v) / spread(v)"
CHECK = """from hyperplan_cours import checks
def cases(draw):
    for size in (3, 4, 6):
        yield (draw.randint(10**5, 10**6, size).tolist(),)
check = checks.Check({}, cases)
check.run()
### BEGIN HIDDEN TESTS
check.run_hidden()
### END HIDDEN TESTS"""


def write_master(folder, *questions, given="import numpy as np"):
    """Chaque question est une solution et sa vérification : q1 et v1, q2 et v2…"""
    cells = [v4.new_code_cell(given)]
    for rank, (solution, check) in enumerate(questions, 1):
        source = f"### BEGIN SOLUTION\n{solution}\n### END SOLUTION"
        cells.append(graded(v4.new_code_cell(source), f"q{rank}", solution=True))
        cells.append(graded(v4.new_code_cell(check), f"v{rank}", 5))
    write(v4.new_notebook(cells=cells), Path(folder, "tp.ipynb"))
    return Path(folder, "tp.ipynb")


@cache
def spreads():
    with TemporaryDirectory() as folder:
        solution = SPREAD + " + 0 * 271828"
        checks = CHECK.format("spread"), CHECK.format("scaled")
        path = write_master(folder, (solution, checks[0]), (SCALED, checks[1]))
        assert main(["devoirs", "--corriges", folder, "--sortie", f"{folder}/énoncés"]) == 0
        return load_master(path)


def copy_of(master, answers, after=(), passed=()):
    """``after`` s'ajoute à la fin du carnet, où les vérifications ``passed`` ont réussi."""
    cells = [cell | {"source": answers.get(cell["id"], cell["source"])} for cell in master.solved()]
    for cell in cells:
        cell["outputs"] = [{"text": ["Vérification réussie.\n"]}] * (cell["id"] in passed)
    added = [{"id": "ajout", "cell_type": "code", "source": source} for source in after]
    return align("Copie", master, cells + added)


def run(q1=SPREAD, q2=SCALED, after=(), passed=(), seconds=20, walls=None):
    """Le résultat d'une copie de ``spreads`` ; ``q1`` y est la sortie de la première réponse."""
    copy = copy_of(spreads(), {"q1": q1, "q2": q2}, after, passed)
    result = grade(copy, Room(Limits(seconds, 2000), walls or plan([])), Rules())
    return result | {"q1": result["outputs"][1], "copy": copy}
