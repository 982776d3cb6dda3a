"""Chapitres 8 et 9 : la marge et le primal."""

from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from hyperplan_cours.problems.model import (
    PencilProblem,
    Sketch,
    ask,
    examples,
    explain,
    pose,
    problem,
    vector,
)


def cloud(rng: Random, count: int) -> Any:
    """Des points distincts, à coordonnées entières."""
    return np.array([vector(k // 7 - 3, k % 7 - 3) for k in rng.sample(range(49), count)])


def _separated(rng: Random) -> tuple[Any, Any, Any, int]:
    """Quatre points, que sépare une droite dont le vecteur normal a pour norme 5."""
    while True:
        X, b = cloud(rng, 4), rng.randint(-4, 4)
        w = vector(*(k * rng.choice([-1, 1]) for k in rng.sample([3, 4], 2)))
        if min(abs(X @ w + b)) > 1 and sum(y := np.where(X @ w + b > 0, 1, -1)) == 0:
            return X, y, w, b


@problem(8, "La marge d'un séparateur", 8, name="marge")
def margin_of_a_line(rng: Random) -> PencilProblem | None:
    X, y, w, b = _separated(rng)
    signed, data = y * (X @ w + b), examples(X, y)
    least, up, down = min(signed), min(signed[y > 0]), min(signed[y < 0])
    if up == down:
        return None
    return pose(
        locals(),
        r"La droite de poids $\mathbf{w} = @w$ et de biais $b = @b$ sépare ces exemples. $$@data$$",
        ask("Quelle est sa marge ?", least / 5,
            r"""Les scores signés $y_i f(\mathbf{x}_i)$ valent $@signed$, et
            $\Vert\mathbf{w}\Vert = 5$ : $\rho = @least/5 = @R$.""", 2),
        ask("Quelle est la plus grande marge que l'on puisse atteindre en ne changeant que $b$ ?",
            (up + down) / 10,
            r"""Le plus petit score signé est $@up$ chez les positifs, $@down$ chez les négatifs. On
            place la droite au milieu : $\rho = (@up + @down)/(2 \times 5) = @R$.""", 2),
        sketch=Sketch(X, y, (w, b)),
    )


@problem(8, "Un score n'est pas une distance", 5, name="score-et-distance")
def score_and_distance(rng: Random) -> PencilProblem | None:
    X, _, w, b = _separated(rng)
    x, c = X[0], rng.choice([2, 3, 10])
    f = x @ w + b
    return pose(
        locals(),
        r"""Un séparateur a pour poids $\mathbf{w} = @w$ et pour biais $b = @b$.
        Soit $\mathbf{x} = @x$.""",
        ask(r"À quelle distance de la frontière se trouve $\mathbf{x}$ ?", abs(f) / 5,
            r"$f(\mathbf{x}) = @f$ et $\Vert\mathbf{w}\Vert = 5$ : la distance est $|@f|/5 = @R$."),
        ask(r"Que devient son score si l'on multiplie $\mathbf{w}$ et $b$ par $@c$ ?", c * f,
            r"Il est multiplié par $@c$, et vaut $@R$."),
        explain("Pourquoi maximiser le plus petit score signé ne suffit-il pas à définir une SVM ?",
            r"""Ce changement d'échelle le fait croître sans limite, sans bouger la frontière
            (1 point). Il faut le diviser par $\Vert\mathbf{w}\Vert$, ou fixer l'échelle
            (1 point)."""),
    )


@problem(9, "Le primal sur une droite", 7, name="primal-sur-droite")
def primal_on_a_line(rng: Random) -> PencilProblem | None:
    x, k, side = sorted(rng.sample(range(-6, 10), 5)), rng.randint(2, 3), rng.choice([-1, 1])
    y = [-side] * k + [side] * (5 - k)
    left, right, data, other = x[k - 1], x[k], examples(x, y), -side
    if right - left not in (1, 2, 4, 5, 8) or left + right == 0:
        return None
    w = Fraction(2 * side, right - left)
    return pose(
        locals(),
        "On cherche la SVM à marge rigide $f(x) = wx + b$ de ces exemples. $$@data$$",
        ask("Que vaut $w$ ?", w,
            r"""Seules comptent les contraintes des deux exemples qui se font face, et le plus petit
            $|w|$ en fait des égalités : $f(@left) = @other$ et $f(@right) = @side$. Par différence,
            $w = @R$.""", 2),
        ask("Que vaut $b$ ?", side - w * right, r"$b = @side - @(w) \times @(right) = @R$."),
        ask("Quelle est la marge ?", 1 / abs(w), r"$\rho = 1/|w| = @R$, la moitié de l'écart."),
    )


@problem(9, "Rendre un séparateur admissible", 8, name="admissible")
def canonical_scale(rng: Random) -> PencilProblem | None:
    X, y, w, b = _separated(rng)
    signed, data = y * (X @ w + b), examples(X, y)
    least = min(signed)
    if least not in (2, 4, 5, 10):
        return None
    c, rho = 1 / least, least / 5
    return pose(
        locals(),
        r"Le couple $\mathbf{w} = @w$, $b = @b$ respecte les contraintes du primal. $$@data$$",
        ask("Quel est le plus petit facteur par lequel on peut le multiplier sans en violer une ?",
            c,
            r"""Les scores signés valent $@signed$ ; le plus petit doit rester au moins 1 :
            $1/@least = @R$.""", 2),
        ask("Que vaut alors l'objectif du primal ?", 25 * c * c / 2,
            r"$\tfrac12 \Vert\mathbf{w}\Vert^2 = \tfrac12 \times 25 \times @c^2 = @R$."),
        explain("Que peut-on en déduire sur la marge de la SVM ?",
            r"""L'optimum du primal est au plus cet objectif (1 point), donc la marge de la SVM est
            au moins celle de cette droite, $@rho$ (1 point)."""),
        sketch=Sketch(X, y, (w, b)),
    )
