"""Les contrôles des devoirs 4 et 5."""

from fractions import Fraction
from random import Random

import numpy as np

from hyperplan_cours.problems.bank.duality import trio
from hyperplan_cours.problems.model import (
    PencilProblem,
    Plot,
    Sketch,
    ask,
    explain,
    pose,
    problem,
    tex,
    vector,
)
from hyperplan_cours.problems.quizzes.model import BUG, FIGURE, TRACE, call, diagnose

SYMPTOMS = {
    "le minorant passe au-dessus de la meilleure valeur de $J$":
        "Oui (1 point). Par la dualité faible, il minore *toutes* les valeurs de $J$",
    "le tableau `values` monte à certains pas":
        "Non (1 point). Un pas de sous-gradient, même juste, peut faire monter $J$",
    "la meilleure valeur de $J$ augmente quand $T$ augmente":
        "Oui (1 point). La descente la plus longue repasse par tous les points de la plus courte",
}


@problem(11, TRACE, 3)
def trace_bracket(rng: Random) -> PencilProblem | None:
    near, far, low = rng.randint(1, 3), rng.randint(4, 7), -rng.randint(0, 3)
    weight, w = rng.choice([1, 3]), rng.choice([2, 3, 5])
    X, y, a = [[low], [near], [far]], [-1, 1, 1], [rng.choice([1, 5]), weight, 1]
    mean = Fraction(weight * near + far, weight + 1)
    shown = call("margin_bracket", X=X, y=y, w=[w], a=a)
    lower, total = Fraction(near - low, 2), weight + 1
    return pose(
        locals(),
        "Les listes tiennent lieu de tableaux NumPy.",
        ask("Quel couple renvoie @shown ?", (mean - low) / 2,
            r"""La norme de $w$ se simplifie : $\rho_{\text{bas}} = (@near - @(low))/2 = @lower$
            (1 point). Les moyennes pondérées sont $p_- = @low$ et $p_+ = (@weight \times @near +
            @far)/@total = @mean$ (1 point), d'où $\rho_{\text{haut}} = @R$ (1 point)."""),
    )


@problem(11, BUG, 3)
def wrong_bias(rng: Random) -> PencilProblem | None:
    x, y = vector(*sorted(rng.sample(range(-3, 7), 4))), np.array([-1, -1, 1, 1])
    a = vector(0, 1, 1, 0) / rng.choice([1, 2])
    w = a[1] * (x[2] - x[1])
    s1, s2, s3, s4 = scores = w * x
    data = rf"$x = {tex(x)}$, $y = {tex(y)}$ et $\mathbf a = {tex(a)}$"
    shown = f"avec le noyau linéaire, {data}, `recover_bias(K, y, a)`"
    return diagnose(
        rng, locals(), shown, -(s2 + s3) / 2,
        """$w = @w$, et les scores sans biais sont $@scores$. On centre la frontière entre les deux
        plus proches : $-(@s2 + @(s3))/2 = @R$""",
        {
            "oublié le signe moins": ((s2 + s3) / 2, "$(@s2 + @(s3))/2 = @got$"),
            "pris le score moyen de chaque classe": (-scores.sum() / 4,
                "l'opposé de la moyenne des quatre scores est $@got$"),
            "échangé le minimum et le maximum": (-(s1 + s4) / 2, "$-(@s1 + @(s4))/2 = @got$"),
            "oublié de diviser par 2": (-(s2 + s3), "$-(@s2 + @(s3)) = @got$"),
        },
    )


@problem(11, FIGURE, 4)
def solver_picture(rng: Random) -> PencilProblem | None:
    X, y, _, w, b = trio(rng)
    scale = Fraction(rng.choice([1, 2, 2, 4]), 2)
    shift = Fraction(rng.choice([-1, 1]), 2) * (scale == 1)
    w, b = scale * w, scale * b + shift
    if w @ w > 4:  # la bande serait illisible
        return None
    inside = next((i + 1 for i in range(3) if y[i] * (X[i] @ w + b) < 1), 0)
    primal = "Le premier est nul : tous sont bien classés, et aucun n'est dans la bande"
    if inside:
        primal = f"Le premier n'est pas nul : l'exemple {inside} est à l'intérieur de la bande"
    size = "la même" if scale == 1 else "plus grande" if scale < 1 else "plus petite"
    return pose(
        locals(),
        r"""Un solveur rend cette frontière, avec sa bande $|f| \le 1$, et trois multiplicateurs
        strictement positifs.""",
        explain('Dans `kkt_residuals`, le résidu `"primal"` est-il nul ? Et `"complementarity"` ?',
            """@primal (1 point). Le second n'est pas nul : avec $a_i > 0$, chaque exemple devrait
            être sur un bord de la bande (1 point)."""),
        explain(r"""Dessinez la bonne bande. La norme de son $\mathbf w$ est-elle plus petite que
            celle du solveur, la même, ou plus grande ?""",
            r"""Ses bords sont parallèles à ceux-ci, et passent l'un par l'exemple 1, l'autre par
            les exemples 2 et 3 (1 point). Une bande a pour largeur $2/\Vert\mathbf w\Vert$ : la
            norme est @size (1 point)."""),
        sketch=Sketch(X, y, (w, b), band=True),
    )


@problem(13, TRACE, 3)
def trace_descent(rng: Random) -> PencilProblem | None:
    x = vector(*sorted(rng.sample(range(-2, 4), 2)))
    y = np.array([-1, 1])
    costs = vector(*rng.sample([1, 2, 3], 2))
    w, b = costs[1] * x[1] - costs[0] * x[0], costs[1] - costs[0]
    signed = y * (w * x + b)
    if 1 in signed or sum(signed < 1) != 1:
        return None
    counts, shown = 1 + (signed < 1), call("descend", X=x[:, None], y=y, costs=costs, n_steps=2)
    a = costs * counts / 2
    return pose(
        locals(),
        "On appelle @shown.",
        ask("Donnez $(w_1, b_1)$, puis le tableau `a` renvoyé.", w,
            r"""Au départ, les deux exemples sont actifs, et le pas vaut 1 : $w_1 = \sum_i C_i y_i
            x_i = @R$ et $b_1 = \sum_i C_i y_i = @b$ (1 point). Les scores signés deviennent
            $@signed$ : un seul exemple reste actif (1 point). Les $n_i$ valent $@counts$, d'où
            $\mathbf a = @a$ (1 point)."""),
    )


@problem(13, BUG, 3)
def wrong_lower_bound(rng: Random) -> PencilProblem | None:
    x, y = vector(0, rng.choice([1, 2])), [-1, 1]
    small, cap, large = vector(*sorted(rng.sample(range(1, 10), 3))) / 10
    gap, a, costs = x[1], [large, cap], [small, 1]
    shown = call("lower_bound", X=x[:, None], y=y, a=a, costs=costs)
    return diagnose(
        rng, locals(), shown, 2 * small - (small * gap) ** 2 / 2,
        r"""La boîte ramène $a_1$ à $@small$, puis on réduit $a_2$ à la même valeur : $2 \times
        @small - \tfrac12 (@small \times @gap)^2 = @R$""",
        {
            "oublié la boîte": (2 * cap - (cap * gap) ** 2 / 2,
                r"""les deux valent alors $@cap$, et $2 \times @cap - \tfrac12 (@cap \times @gap)^2
                = @got$"""),
            "oublié d'équilibrer les classes": (small + cap - (cap * gap) ** 2 / 2,
                r"$@small + @cap - \tfrac12 (@cap \times @gap)^2 = @got$"),
            "oublié le facteur un demi": (2 * small - (small * gap) ** 2,
                r"$2 \times @small - (@small \times @gap)^2 = @got$"),
            "mis un plus devant le carré": (2 * small + (small * gap) ** 2 / 2,
                r"$2 \times @small + \tfrac12 (@small \times @gap)^2 = @got$"),
        },
    )


@problem(13, FIGURE, 4)
def gap_curves(rng: Random) -> PencilProblem | None:
    best = rng.randint(6, 12)
    above = rng.choice([1, 2])
    below = rng.choice([1, 2])
    T = rng.choice([10, 100])
    steps, high, low = np.geomspace(T / 3, 10_000, 100), best + above, best - below
    upper, lower = best + above * (T / steps) ** 0.8, best - below * (T / steps) ** 0.5
    curves = [("meilleure valeur de J", steps, upper), ("minorant", steps, lower)]
    symptom, verdict = rng.choice(list(SYMPTOMS.items()))
    return pose(
        locals(),
        "Ce schéma résume des descentes de plus en plus longues, sur les mêmes données.",
        ask("""Si l'on s'arrête à $T = @T$, que sait-on du minimum de $J$ ? Quel écart est
            certifié ?""", high - low,
            """Il est entre $@low$ et $@high$ (1 point) : la meilleure valeur trouvée le dépasse
            d'au plus $@R$ (1 point)."""),
        explain("Chez un camarade, @symptom. Son programme est-il forcément faux ? Justifiez.",
            "@verdict (1 point)."),
        sketch=Plot("nombre de pas T", "objectif", curves, "log"),
    )
