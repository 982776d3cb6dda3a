"""Le contrôle du devoir 3."""

from fractions import Fraction
from math import exp, sqrt
from random import Random

import numpy as np

from hyperplan_cours.problems.model import PencilProblem, Plot, ask, explain, point, pose, problem
from hyperplan_cours.problems.quizzes.model import BUG, FIGURE, TRACE, call, diagnose


@problem(7, TRACE, 3)
def trace_ridge(rng: Random) -> PencilProblem | None:
    m, lam = rng.choice([4, 5]), rng.choice([1, 3, 4, 9])
    y = rng.choices([-1, 1], k=m)
    if abs(sum(y)) in (0, m):
        return None
    b, first = Fraction(sum(y), m), y[0]
    shown, scale = call("fit_ridge", y=y, lam=lam).replace("(", f"(K=np.eye({m}), "), 1 + lam
    return pose(
        locals(),
        "On appelle @shown, qui renvoie `(a, b)`.",
        ask("Que valent `b` et `a[0]` ?", (first - b) / scale,
            r"""Le système s'écrit $@scale\, a_i + b = y_i$ et $\sum_i a_i = 0$ (1 point). En
            sommant, $b$ est la moyenne des étiquettes, $@b$ (1 point). Le premier coefficient est
            $(@first - @(b))/@scale = @R$ (1 point)."""),
    )


@problem(7, BUG, 3)
def wrong_gram(rng: Random) -> PencilProblem | None:
    u, v, gamma = point(rng, 2), point(rng, 2), Fraction(1, rng.choice([4, 5, 10]))
    square, dot, norms = (u - v) @ (u - v), u @ v, u @ u + v @ v
    shown = call("gram", A=[u], B=[v], kernel="rbf", gamma=gamma)[:-1] + "[0, 0]`"
    return diagnose(
        rng, locals(), shown, exp(-gamma * square),
        r"Le carré de la distance est $@square$, et $e^{-@gamma \times @square} \approx @R$",
        {
            "oublié d'élever la distance au carré": (exp(-gamma * sqrt(square)),
                r"$e^{-@gamma \sqrt{@square}} \approx @got$"),
            "divisé l'exposant par 2": (exp(-gamma * square / 2),
                r"$e^{-@gamma \times @square/2} \approx @got$"),
            "oublié le 2 du double produit": (exp(-gamma * (norms - dot)),
                r"$e^{-@gamma\, (@norms - @(dot))} \approx @got$"),
            "ajouté le double produit au lieu de le retrancher": (exp(-gamma * (norms + 2 * dot)),
                r"$e^{-@gamma\, (@norms + 2 \times @(dot))} \approx @got$"),
        },
    )


@problem(7, FIGURE, 4)
def score_curve(rng: Random) -> PencilProblem | None:
    m = rng.choice([5, 8])
    x, y = np.array(sorted(rng.sample(range(1, 12), m))), np.array(rng.choices([-1, 1], k=m))
    if not 1 < abs(y.sum()) < m:
        return None
    b, axis = Fraction(int(y.sum()), m), np.linspace(0, 12, 961)
    curve = y.mean() + np.exp(-60 * (axis[:, None] - x) ** 2) @ (y - y.mean()) / 1.01
    plus, minus, answer = int(sum(y > 0)), int(sum(y < 0)), f"{np.sign(y.sum()):+d}"
    return pose(
        locals(),
        r"""Voici le score de votre classificateur, à noyau gaussien, appris sur $@m$ exemples à un
        seul attribut, avec $\lambda = 0{,}01$.""",
        ask(r"Le paramètre $\gamma$ est-il grand ou petit ? Calculez la hauteur du palier.", b,
            r"""Grand : chaque exemple n'agit que tout près de lui, et $K \approx I$ (1 point). Le
            palier est le biais, ici la moyenne des étiquettes : $(@plus - @minus)/@m = @R$
            (1 point)."""),
        explain("""Quel est le risque d'entraînement ? Que prédit-on pour presque tous les nouveaux
            exemples ?""",
            """Il est nul : chaque pic atteint presque son étiquette (1 point). Ailleurs, on prédit
            $@answer$, la classe majoritaire (1 point)."""),
        sketch=Plot("x", "score f(x)", [("", axis, curve)]),
    )
