"""Un corrigé nbgrader, découpé en questions."""

import ast
import io
import re
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from nbgrader import utils

import hyperplan
from hyperplan_cours.assignments.handouts import read_master
from hyperplan_cours.assignments.source import parse
from hyperplan_cours.personal import Personal, is_identity, read_personal

COMMON = Personal()
FIELD = re.compile(r"\{\{ (.+?) \}\}")  # un nombre personnel, dans une réponse modèle
MISTAKE = re.compile(r"^ *# ERREUR\s*:(.*)\n((?: *#.* => .*\n)*)", re.MULTILINE)
DIRECTIVE = re.compile(r"^ *(### (BEGIN|END) SOLUTION|# (INTERDIT|ÉTAPE)\s*:.*)$\n?", re.MULTILINE)
RUBRIC = re.compile(r"^(?:\*\*Barème\.\*\*|# Barème\s*:)(.+)", re.MULTILINE)
STEP = re.compile(r"^( *)# ÉTAPE\s*: *(.+?) : (.+)$", re.MULTILINE)


@dataclass
class Cell:
    """Une cellule du corrigé ; ``public`` est ce qu'en montre l'énoncé."""

    key: str
    role: str  # "given", "answer" ou "check"
    is_code: bool
    public: str
    secret: str
    points: float

    @property
    def label(self) -> str:
        """Le commentaire qui ouvre une vérification, et qui la nomme dans le retour."""
        comment = re.match(r"#+ *(.+)", self.public)
        return comment[1] if comment else "Vérification"

    @property
    def is_personal(self) -> bool:
        """Tire-t-elle les nombres de la question rédigée qui suit ?"""
        return self.is_code and "personal.choose(" in self.public


@dataclass
class Mistake:
    """Une erreur probable : son nom, un conseil, et la solution qui la commet."""

    name: str
    advice: str
    source: str
    stale: list[str]  # les textes à remplacer que la solution ne contient pas


def spoil(solution: str, notes: str) -> list[Mistake]:
    """La solution, abîmée tour à tour par chaque ligne ``# ERREUR : …`` de ``notes``."""
    found = []
    for heading, edits in MISTAKE.findall(notes):
        name, _, advice = heading.strip().partition(". ")
        mistake = Mistake(name.rstrip("."), advice, solution, [])
        for right, wrong in re.findall(r"# *(.*?) => (.*)", edits):
            mistake.stale += [right] * (right not in mistake.source)
            mistake.source = mistake.source.replace(right, wrong)
        found.append(mistake)
    return found


@dataclass
class Question:
    """Une cellule de réponse, avec le texte qui la précède et le code qui la suit."""

    title: str
    answer: Cell
    cells: list[Cell] = field(default_factory=list)

    @property
    def key(self) -> str:
        return self.answer.key

    @property
    def checks(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.role == "check"]

    @property
    def points(self) -> float:
        return sum(cell.points for cell in self.cells)

    @property
    def forbidden(self) -> list[str]:
        """Les motifs des lignes ``# INTERDIT : …`` de la solution."""
        return " ".join(re.findall(r"# INTERDIT\s*:(.*)", self.answer.secret)).split()

    @property
    def names(self) -> list[str]:
        """Les fonctions, classes et variables que la solution définit."""
        names = []
        for node in parse(self.answer.secret):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                names.append(node.name)
            elif isinstance(node, ast.Assign):
                names += [target.id for target in node.targets if isinstance(target, ast.Name)]
        return names

    def tested_by(self, check: Cell) -> set[str]:
        """Ceux de ces noms qu'une vérification emploie."""
        nodes = [node for statement in parse(check.secret) for node in ast.walk(statement)]
        return {node.id for node in nodes if isinstance(node, ast.Name)} & set(self.names)

    @property
    def solution(self) -> str:
        """La réponse du corrigé, sans les lignes qui s'adressent aux outils."""
        return DIRECTIVE.sub("", MISTAKE.sub("", self.answer.secret)).rstrip()

    @property
    def mistakes(self) -> list[Mistake]:
        return spoil(self.solution, self.answer.secret)

    @property
    def with_steps(self) -> str:
        """La solution, où chaque ligne ``# ÉTAPE : nom : expression`` appelle ``_step``."""
        return STEP.sub(
            lambda found: f"{found[1]}_step({found[2]!r}, {found[3]})", self.answer.secret
        )

    @property
    def rubric(self) -> list[tuple[str, float]]:
        """Les critères du barème et leurs points ; rien si leur somme n'est pas la bonne."""
        scale = RUBRIC.findall(self.answer.secret)
        items = re.findall(r"\s*(.+?)\s*[:,]\s(\d+(?:,\d+)?)\s*(?:[.;](?=\s)|\.?$)", "".join(scale))
        rubric = [(text[0].upper() + text[1:], float(n.replace(",", "."))) for text, n in items]
        return rubric if sum(points for _, points in rubric) == self.points else []

    @property
    def _personal_cell(self) -> str:
        """Le code fourni juste avant une réponse rédigée, s'il tire des nombres personnels."""
        before = self.cells[: self.cells.index(self.answer)][-1:]
        return "".join(c.public for c in before if c.is_personal)

    @property
    def is_personal(self) -> bool:
        return not self.answer.is_code and bool(self._personal_cell)

    def model_answer(self, personal: Personal = COMMON) -> str:
        """La réponse modèle, où chaque ``{{ expression }}`` a reçu les nombres de cette version."""
        if not self.is_personal:
            return self.solution
        scope = {"personal": personal, "np": np, "Fraction": Fraction, "hyperplan": hyperplan}
        try:
            with redirect_stdout(io.StringIO()):
                exec(self._personal_cell, scope)
            return FIELD.sub(lambda found: _latex(eval(found[1], scope)), self.solution)
        except Exception as error:  # c'est le code de l'enseignant
            raise ValueError(
                f"Les nombres personnels de la cellule « {self.key} » ne se calculent pas : "
                f"{type(error).__name__} : {error}"
            ) from error


def _latex(value: Any) -> str:
    if isinstance(value, Fraction) and value.denominator > 1:
        return "-" * (value < 0) + rf"\tfrac{{{abs(value.numerator)}}}{{{value.denominator}}}"
    return f"{value:g}".replace(".", "{,}") if isinstance(value, float) else str(value)


@dataclass
class Master:
    name: str
    title: str
    version: int
    questions: list[Question]

    @property
    def cells(self) -> dict[str, Cell]:
        return {cell.key: cell for question in self.questions for cell in question.cells}

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)

    @property
    def salt(self) -> str | None:
        """Le sel de l'enseignant ; None si le devoir n'a pas de versions personnelles."""
        sources = [cell.public for cell in self.cells.values() if is_identity(cell.public)]
        return read_personal(sources).salt if sources else None

    def solved(self, personal: Personal = COMMON) -> list[dict]:
        """Les cellules du corrigé, remis comme une copie de cette version."""
        identity = "\n".join(
            f"{name} = {value!a}"  # ce texte vient de la copie, et le juge l'exécute
            for name, value in (("IDENTIFIER", personal.identifier), ("SALT", personal.salt))
        )

        def source(cell: Cell) -> str:
            if cell.role == "answer":
                return cell.secret
            return identity if is_identity(cell.public) else cell.public

        cells = self.cells.values()
        return [{"id": cell.key, "cell_type": "code", "source": source(cell)} for cell in cells]


def _headings(cells: list[Cell]) -> list[str]:
    text = "\n".join(cell.public for cell in cells if not cell.is_code)
    return re.findall(r"^#+ +(.+?)(?: \([^()]*points?\))?$", text, re.MULTILINE)


def load_master(path: Path) -> Master:
    """Lit un corrigé. Une question prend pour titre le dernier titre qui précède sa réponse."""
    notebook, handout = read_master(path)
    questions: list[Question] = []
    waiting: list[Cell] = []
    for secret, public in zip(notebook.cells, handout.cells, strict=True):
        graded, is_code = utils.is_grade(secret), secret.cell_type == "code"
        role = "answer" if utils.is_solution(secret) else "check" if graded else "given"
        points = secret.metadata.nbgrader.points if graded else 0
        cell = Cell(public.id, role, is_code, public.source, secret.source, points)
        if utils.is_task(secret) or (
            role == "check" and (not questions or questions[-1].answer.points)
        ):
            raise ValueError(
                f"« {path} », cellule « {cell.key} » : seules rapportent des points une réponse "
                "notée à la main, ou une vérification qui suit une réponse notée automatiquement."
            )
        waiting.append(cell)
        if role == "answer":
            questions.append(Question([cell.key, *_headings(waiting)][-1], cell))
        follows = is_code and len(waiting) == 1 and not cell.is_personal
        if questions and (role != "given" or follows):
            questions[-1].cells += waiting
            waiting = []
    questions[-1].cells += waiting
    title = [*_headings(questions[0].cells), path.stem][0]
    return Master(path.stem, title, handout.metadata["hyperplan"]["version"], questions)
