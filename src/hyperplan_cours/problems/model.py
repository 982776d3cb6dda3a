"""Ce qu'est un problème, et comment l'écrire.

Un problème est une fonction d'un générateur aléatoire. Elle calcule en fractions exactes, puis
renvoie ``pose(locals(), énoncé, sous-questions…)``, ou ``None`` pour refuser un tirage dégénéré.
Dans les textes, ``@w`` écrit la variable ``w`` en LaTeX, et ``@(w)`` la met entre parenthèses si
elle est négative ; ``@R`` est la réponse de la sous-question. Les mentions « (1 point) » d'une
solution forment son barème. Une borne passe par ``up`` ou ``down``, pour rester vraie une fois
arrondie. Dans un problème long, chaque étape énonce le résultat dont les suivantes ont besoin.
"""

import math
import random
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

PRECISION = 0.002  # une réponse qui ne tombe pas juste est demandée à trois décimales
LONG = 20  # minutes ; un problème long ne va ni sur la page « Réviser » ni dans Moodle
MARK = re.compile(r"\((\d+(?:[,.]\d+)?)\s*(?:points?|pts?)\)", re.IGNORECASE)


@dataclass(frozen=True)
class Subquestion:
    text: str
    answer: Any  # un nombre, ou None pour une réponse rédigée
    solution: str
    points: float = 1

    @property
    def tolerance(self) -> float:
        return 0.0 if _is_short(self.answer) else PRECISION


@dataclass(frozen=True)
class Sketch:
    """Des exemples du plan et, peut-être, la frontière w·x + b = 0 et sa bande."""

    X: Any
    y: Any
    line: tuple[Any, Any] | None = None
    band: bool = False


@dataclass(frozen=True)
class Plot:
    """Des courbes : chacune a sa légende, ses abscisses et ses ordonnées."""

    xlabel: str
    ylabel: str
    curves: list[tuple[str, Any, Any]]
    xscale: str = "linear"


@dataclass(frozen=True)
class PencilProblem:
    statement: str
    parts: tuple[Subquestion, ...]
    sketch: Sketch | Plot | None
    values: dict[str, Any]  # les variables de la fonction, que les tests soumettent à hyperplan

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)

    @property
    def wording(self) -> str:
        """Tout ce que lit l'étudiant : deux tirages qu'il ne distingue pas sont le même."""
        return " ".join([self.statement, *(part.text for part in self.parts), repr(self.sketch)])


Recipe = Callable[[random.Random], PencilProblem | None]


@dataclass(frozen=True)
class ProblemKind:
    chapter: int
    title: str
    minutes: int
    recipe: Recipe
    name: str  # celui du catalogue
    private: bool = False

    @property
    def long(self) -> bool:
        return self.minutes >= LONG

    def draw(self, seed: object) -> PencilProblem:
        """La même graine donne le même problème, sur toute machine."""
        rng = random.Random(f"{seed}/{self.recipe.__name__}")
        for _ in range(10_000):
            if found := self.recipe(rng):
                return found
        raise ValueError(f"« {self.title} » refuse tous les tirages : il manque return pose(…) ?")


def slug(text: str) -> str:
    """Un nom facile à taper.

    >>> slug("Intra_Été 2"), slug("Par cœur")
    ('intra-ete-2', 'par-coeur')
    """
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    return "-".join(re.findall(r"[^\W_]+", bare.replace("œ", "oe")))


def problem(
    chapter: int, title: str, minutes: int, name: str = ""
) -> Callable[[Recipe], ProblemKind]:
    return lambda recipe: ProblemKind(chapter, title, minutes, recipe, name or slug(title))


def marks(text: str) -> float:
    """La somme des mentions « (1 point) » d'un texte."""
    return sum(float(mark.replace(",", ".")) for mark in MARK.findall(text))


def ask(text: str, answer: Any, solution: str, points: float = 1) -> Subquestion:
    """La réponse est un nombre ; ``points`` sert si la solution n'a pas de barème."""
    return Subquestion(text, answer, solution, points)


def explain(text: str, solution: str, points: float = 2) -> Subquestion:
    return Subquestion(text, None, solution, points)


def up(value: Any) -> float:
    """Arrondit un majorant, à trois décimales."""
    return math.ceil(1000 * value - 1e-9) / 1000


def down(value: Any) -> float:
    """Arrondit un minorant, à trois décimales."""
    return -up(-value)


def pose(
    values: dict[str, Any], statement: str, *parts: Subquestion, sketch: Sketch | Plot | None = None
) -> PencilProblem:
    filled = []
    for part in parts:
        known = values | {"R": part.answer}
        text, solution = _fill(part.text, known), _fill(part.solution, known)
        filled.append(Subquestion(text, part.answer, solution, marks(solution) or part.points))
    return PencilProblem(_fill(statement, values), tuple(filled), sketch, dict(values))


def _fill(text: str, values: dict[str, Any]) -> str:
    def written(match: re.Match[str]) -> str:
        if (name := match[1] or match[2]) not in values:
            raise ValueError(f"@{name} ne désigne aucune variable du problème")
        value = tex(values[name])
        return rf"\left({value}\right)" if match[1] and value.startswith("-") else value

    if re.search(r"(?<![\n\t])[\a\b\f\r\t\v][a-z]", text):  # Python a mangé \times ou \frac
        raise ValueError('un texte qui contient du LaTeX doit commencer par r"')
    text = re.sub(r"@\((\w+)\)|@([A-Za-z][A-Za-z0-9]*)", written, " ".join(text.split()))
    return re.sub(r" ?(\$\$.+?\$\$) ?", r"\n\n\1\n\n", text).strip()


def _is_short(value: Any) -> bool:
    """Ce nombre s'écrit-il exactement avec trois décimales ?"""
    return not isinstance(value, float) and (Fraction(value) * 1000).denominator == 1


def tex(value: Any) -> str:
    r"""Écrit un nombre ou un vecteur pour LaTeX, à la française.

    >>> print(tex(Fraction(-5, 4)), tex(Fraction(2, 3)), tex(2 / 3), tex(vector(1, -2)))
    -1{,}25 \tfrac{2}{3} 0{,}667 (1\,;\,-2)
    """
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray | tuple | list):
        return "(" + r"\,;\,".join(map(tex, value)) + ")"
    if isinstance(value, float):
        return f"{value:z.3f}".replace(".", "{,}")
    if _is_short(value):
        digits = f"{float(value):z{'_' if abs(value) >= 10_000 else ''}.3f}".rstrip("0").rstrip(".")
        return digits.replace(".", "{,}").replace("_", r"\,")
    return rf"{'-' * (value < 0)}\tfrac{{{abs(value.numerator)}}}{{{value.denominator}}}"


def vector(*entries: Any) -> Any:
    return np.array([Fraction(entry) for entry in entries], dtype=object)


def point(rng: random.Random, reach: int = 3) -> Any:
    return vector(rng.randint(-reach, reach), rng.randint(-reach, reach))


def grid(*rows: tuple[str, Iterable[Any]]) -> str:
    """Un tableau, en LaTeX, dont chaque ligne a un titre."""
    lines = [" & ".join([title, *map(tex, entries)]) for title, entries in rows]
    body = r" \\ ".join(lines).replace(r"\\", r"\\ \hline", 1)
    return rf"\begin{{array}}{{c|{'c' * lines[0].count('&')}}} {body} \end{{array}}"


def examples(X: Any, y: Any, *more: tuple[str, Iterable[Any]]) -> str:
    """Le tableau d'un échantillon, une colonne par exemple."""
    name = r"\mathbf{x}_i" if isinstance(X[0], np.ndarray) else "x_i"
    labels = [f"{int(label):+d}" for label in y]
    return grid(("i", range(1, len(y) + 1)), (name, X), ("y_i", labels), *more)


def added(terms: Iterable[Any]) -> str:
    """Une somme dont on montre les termes."""
    return " + ".join(map(tex, terms)).replace("+ -", "- ")
