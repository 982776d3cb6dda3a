"""Fabrique des copies, lance ``hyperplan noter`` et relit ses tableaux."""

import ast
import csv
import json

from nbformat import v4, write
from project import ROOT

from hyperplan_cours.cli import main
from hyperplan_cours.marking.gradebook import results
from hyperplan_cours.marking.status import Status

HERE = ROOT / "tests" / "hyperplan_cours" / "marking"
MASTERS, HANDOUTS = ROOT / "assignments", ROOT / "chapters" / "devoirs"


def load(path):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def cell_of(notebook, key):
    return next(cell for cell in notebook["cells"] if cell["id"] == key)


def filled(handout, answers):
    notebook = load(handout)
    for key, source in answers.items():
        cell_of(notebook, key)["source"] = source
    return notebook


def hand_in(folder, student, notebook, name=None):
    path = folder / student / (name or notebook["metadata"]["hyperplan"]["assignment"] + ".ipynb")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook, indent=1), encoding="utf-8")
    return path


def functions(source):
    """Le texte de chaque fonction d'un fichier ou d'une cellule."""
    nodes = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return {node.name: ast.get_source_segment(source, node) for node in nodes}


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=";"))


def mark(root, *options, source="remises"):
    """Corrige ``root/remises`` dans ``root/notes`` ; ``root/corriges`` sert s'il existe."""
    masters = root / "corriges" if (root / "corriges").exists() else MASTERS
    folders = [root / source, "--sortie", root / "notes", "--corriges", masters]
    return main(["noter", *map(str, [*folders, *options])])


def rows_of(root, student, assignment=None):
    """Les lignes de saisie.csv d'un étudiant, par numéro de question."""
    return {
        int(row["question"].split()[1].rstrip(".")): row
        for row in table(root / "notes" / "saisie.csv")
        if row["étudiant"] == student and assignment in (None, row["devoir"])
    }


def summary_of(root, student):
    return next(row for row in table(root / "notes" / "notes.csv") if row["étudiant"] == student)


def graded(cell, key, points=None, solution=False):
    metadata = {"schema_version": 3, "grade_id": key, "solution": solution}
    metadata |= {"grade": points is not None, "locked": not solution}
    cell.metadata["nbgrader"] = metadata | ({} if points is None else {"points": points})
    return cell


def small_course(root):
    """Écrit un petit devoir comme le ferait un enseignant, et renvoie le chemin de son énoncé."""
    code, text = v4.new_code_cell, v4.new_markdown_cell
    solution = "def {}(x):\n    ### BEGIN SOLUTION\n{}\n    ### END SOLUTION"
    check = "# Valeurs\nassert {}, 'Un indice.'\n### BEGIN HIDDEN TESTS\nassert {}\n"
    check += "### END HIDDEN TESTS"
    double = "    # INTERDIT : statistics.* scipy.special.xlogy\n    return x + x + 0 * 271828"
    rubric = "**Barème.** Le produit $2 \\times 2$ : 2. La conclusion : 1."
    cells = [
        text("# Petit devoir"),
        code("def same(a, b):\n    return a == b"),
        text("## Question 1. Doubler (3 points)"),
        graded(code(solution.format("double", double)), "q1", solution=True),
        graded(code(check.format("same(double(1), 2)", "same(double(31415), 62830)")), "v1", 3),
        text("## Question 2. Quadrupler (4 points)"),
        graded(code(solution.format("fourfold", "    return double(2 * x)")), "q2", solution=True),
        graded(code(check.format("fourfold(1) == 4", "fourfold(31415) == 125660")), "v2", 4),
        text("## Question 3. Expliquer (3 points)"),
        graded(text(f"La réponse modèle.\n\n{rubric}"), "q3", 3, solution=True),
    ]
    (root / "corriges").mkdir()
    write(v4.new_notebook(cells=cells), root / "corriges" / "tp.ipynb")
    assert main(["devoirs", "--corriges", str(root / "corriges"), "--sortie", str(root)]) == 0
    return root / "tp.ipynb"


GOOD = {
    "q1": "def double(x):\n    return 2 * x",
    "q2": "def fourfold(x):\n    return double(double(x))",
    "q3": "Parce que $2 \\times 2 = 4$.",
}


def fake_grade(copy):
    """Tient lieu de l'exécution : une fonction est juste, sauf si elle annonce son erreur."""
    result = {"outputs": [{} for _ in copy.steps], "checks": {}, "details": {}, "remarks": []}
    for question in copy.master.questions:
        code = "".join(s.source for s in copy.steps if s.is_own and s.question == question.key)
        mistake = code.partition("# faux : ")[2]
        status = Status.WRONG if mistake else Status.PASSED if code else Status.BLANK
        for cell in question.checks:
            result["checks"][cell.key] = status
            if mistake:
                result["details"][cell.key] = {"message": f"Voyez {mistake}.", "mistake": mistake}
    return result


def without_running(patch, grade=fake_grade):
    """Aucune copie n'est exécutée ; renvoie la liste où s'inscrivent celles qui l'auraient été."""
    names = []

    def run_copies(copies, *options):
        for index, copy in enumerate(copies):
            names.append(copy.student)
            yield index, grade(copy)

    patch.setattr(results, "run_copies", run_copies)
    return names


def write_table(path, rows, encoding="utf-8-sig", delimiter=";"):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def enter(root, notes, question=3, sheet="saisie.csv", **more):
    """Inscrit des notes, par étudiant ; une autre feuille part d'un double de saisie.csv."""
    path = root / "notes" / sheet
    rows = table(path if path.exists() else root / "notes" / "saisie.csv")
    for student, note in notes.items():
        own = [r for r in rows if r["étudiant"] == student and f" {question}." in r["question"]]
        own[-1].update(note=note, **more)
    write_table(path, rows)


def totals(root):
    return {row["étudiant"]: row["total"] for row in table(root / "notes" / "notes.csv")}


def feedback_of(root, student):
    return (root / "notes" / "retours" / f"{student}.html").read_text("utf-8")
