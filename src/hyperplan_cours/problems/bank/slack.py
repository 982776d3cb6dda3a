"""Chapitres 12 à 14 : les ressorts, la perte charnière et la régression."""

from fractions import Fraction
from random import Random

import numpy as np

from hyperplan_cours.problems.bank.margins import cloud
from hyperplan_cours.problems.model import (
    PencilProblem,
    Sketch,
    added,
    ask,
    examples,
    explain,
    grid,
    point,
    pose,
    problem,
    vector,
)


@problem(12, "Lire les ressorts", 8, name="ressorts")
def reading_slacks(rng: Random) -> PencilProblem | None:
    X, y, C = cloud(rng, 5), np.array([1, 1, 1, -1, -1]), rng.choice([1, 2, 5, 10])
    w, b = point(rng, 1) / 2, Fraction(rng.randint(-1, 1), 2)
    signed = y * (X @ w + b)
    xi, half = np.maximum(0, 1 - signed), w @ w / 2
    if 0 in signed or not (min(xi) == 0 and 1 < max(xi) < 3 and any(0 < s < 1 for s in xi)):
        return None
    total, data = xi.sum(), examples(X, y)
    return pose(
        locals(),
        r"""On essaie $\mathbf{w} = @w$ et $b = @b$ dans la SVM à marge souple, avec $C = @C$.
        $$@data$$""",
        ask("Que vaut la somme des plus petits ressorts possibles ?", total,
            r"""Les scores signés valent $@signed$, et $\xi_i = \max(0, 1 - y_i f(\mathbf{x}_i))$
            donne $@xi$, de somme $@R$.""", 2),
        ask("Combien d'exemples sont mal classés ?", int((xi > 1).sum()),
            "Ceux dont le ressort dépasse 1, soit $@R$."),
        ask("Que vaut l'objectif du primal ?", half + C * total,
            r"$\tfrac12\Vert\mathbf{w}\Vert^2 + C\sum_i \xi_i = @half + @C \times @total = @R$."),
        sketch=Sketch(X, y, (w, b), band=True),
    )


@problem(12, "Les trois régimes", 7, name="trois-regimes")
def regimes(rng: Random) -> PencilProblem | None:
    C, free = Fraction(rng.choice([1, 2, 4, 10])), Fraction(rng.choice([1, 3]), 4)
    inside = Fraction(rng.choice([-8, -5, -2, 3, 6]), 10)
    beyond = 1 + Fraction(rng.randint(1, 9), 5)
    side = rng.choice([-1, 1])
    y, a = side * np.array([1, 1, -1, -1]), vector(C, 0, free * C, (1 - free) * C)
    signed, a3 = vector(inside, beyond, 1, 1), a[2]
    data = grid(("i", range(1, 5)), ("y_i", [f"{v:+d}" for v in y]),
                (r"f(\mathbf{x}_i)", y * signed),
        ("a_i", ["?", "?", a3, "?"]))
    return pose(
        locals(),
        "Une SVM à marge souple est entraînée sur quatre exemples, avec $C = @C$. $$@data$$",
        ask("Que vaut $a_1$ ?", C, "Son score signé, $@inside$, est sous 1 : $a_1 = C = @R$."),
        ask("Que vaut $a_2$ ?", 0, "Son score signé, $@beyond$, dépasse 1 : $a_2 = 0$."),
        ask("Que vaut $a_4$ ?", a[3],
            r"""Il est sur la marge, ce qui ne fixe rien. Mais $\sum_i a_i y_i = 0$ donne
            $a_4 = @C - @a3 = @R$.""", 2),
        explain("Quels exemples permettent de calculer le biais, et pourquoi ?",
            r"""Les exemples 3 et 4, pour lesquels $0 < a_i < C$ (1 point) : les conditions KKT leur
            imposent l'égalité $y_i f(\mathbf{x}_i) = 1$ (1 point)."""),
    )


@problem(12, "Le prix qui fait basculer", 6, name="prix-de-bascule")
def tipping_price(rng: Random) -> PencilProblem | None:
    small, large = sorted(rng.sample(range(1, 7), 2))
    few, many = sorted(rng.sample(range(9), 2))
    C, wide, narrow = rng.choice([1, 2, 5]), Fraction(small**2, 2), Fraction(large**2, 2)
    if many - few not in (1, 2, 4, 5):
        return None
    return pose(
        locals(),
        r"""Un premier séparateur a $\Vert\mathbf{w}\Vert = @small$ et $\sum_i \xi_i = @many$ ; un
        second, $\Vert\mathbf{w}\Vert = @large$ et $\sum_i \xi_i = @few$.""",
        ask("Que vaut l'objectif du premier, pour $C = @C$ ?", wide + C * many,
            r"$@wide + @C \times @many = @R$."),
        ask("Au-delà de quel $C$ le second devient-il le meilleur des deux ?",
            (narrow - wide) / (many - few),
            r"On résout $@wide + @many \times C = @narrow + @few \times C$ : $C = @R$.", 2),
        explain("Augmenter $C$ diminue-t-il toujours le nombre d'erreurs d'entraînement ?",
            """Non (1 point). C'est la somme des ressorts qui ne peut pas augmenter ; elle majore le
            nombre d'erreurs sans le déterminer (1 point)."""),
    )


@problem(13, "Un pas de sous-gradient", 10, name="sous-gradient")
def subgradient_step(rng: Random) -> PencilProblem | None:
    x, y = vector(*sorted(rng.sample(range(-4, 5), 4))), np.array(rng.sample([-1, -1, 1, 1], 4))
    w, b = Fraction(rng.choice([-2, -1, 1, 2]), 2), Fraction(rng.randint(-2, 2), 2)
    lam, signed = rng.choice([1, 2]), y * (w * x + b)
    active, loss = signed < 1, np.maximum(0, 1 - signed).sum()
    if 1 in signed or not 1 < active.sum() < 4:
        return None
    pull, data = (y * x)[active].sum(), examples(x, y)
    listed = ", ".join(str(i + 1) for i in range(4) if active[i])
    return pose(
        locals(),
        r"""Soit $J(w, b) = \sum_i \max\big(0, 1 - y_i(wx_i + b)\big) + \lambda w^2$, avec
        $\lambda = @lam$. On se place en $w = @w$, $b = @b$. $$@data$$""",
        ask("Que vaut $J$ ?", loss + lam * w * w,
            r"Les scores signés valent $@signed$, d'où $J = @loss + @lam \times @(w)^2 = @R$.", 2),
        ask("Que vaut sa dérivée par rapport à $w$ ?", 2 * lam * w - pull,
            r"""Seuls comptent les exemples @listed, dont le score signé est sous 1 :
            $2\lambda w - \sum y_i x_i = 2 \times @lam \times @(w) - @(pull) = @R$.""", 2),
        ask("Et par rapport à $b$ ?", -int(y[active].sum()),
            r"Le biais n'est pas pénalisé : il reste $-\sum y_i = @R$, sur les mêmes exemples."),
    )


@problem(13, "La charnière et l'erreur", 6, name="charniere")
def hinge_and_error(rng: Random) -> PencilProblem | None:
    signed = vector(*rng.sample([-15, -10, -5, 2, 5, 8, 10, 15, 20, 30], 5)) / 10
    losses, C = np.maximum(0, 1 - signed), Fraction(rng.choice([1, 5, 10, 25, 100]), 10)
    terms, k = added(losses), int((signed < 0).sum())
    if not 0 < k < 3:
        return None
    return pose(
        locals(),
        r"Sur cinq exemples, les scores signés d'une SVM valent $@signed$, et $C = @C$.",
        ask("Que vaut la perte charnière moyenne ?", losses.sum() / 5, "$(@terms)/5 = @R$."),
        ask(r"""Pour quel $\lambda$ la somme des pertes, plus $\lambda\Vert\mathbf{w}\Vert^2$,
            a-t-elle le même minimiseur que cette SVM ?""", 1 / (2 * C),
            r"On divise l'objectif de la SVM par $C$ : $\lambda = 1/(2C) = @R$."),
        explain("Pourquoi minimiser la perte charnière plutôt que le nombre d'erreurs ?",
            """Elle le majore (1 point), et elle est convexe, donc facile à minimiser, alors que le
            nombre d'erreurs est constant par morceaux (1 point)."""),
    )


@problem(14, "Dans le tube, hors du tube", 7, name="tube")
def tube(rng: Random) -> PencilProblem | None:
    x, w, b = vector(*sorted(rng.sample(range(7), 5))), rng.choice([-1, 1, 2]), rng.randint(1, 4)
    eps, C = Fraction(rng.randint(1, 2), 2), rng.choice([1, 2, 4])
    r = vector(*rng.choices([-8, -6, -3, -1, 0, 1, 3, 5, 8], k=5)) / 4
    y, losses = w * x + b + r, np.maximum(0, abs(r) - eps)
    total, half, data = losses.sum(), Fraction(w * w, 2), grid(("x_i", x), ("y_i", y))
    if not 1 < (losses > 0).sum() < 4:
        return None
    return pose(
        locals(),
        r"""On essaie la droite de pente $w = @w$ et d'ordonnée $b = @b$ dans une régression à
        vecteurs de support, avec $\varepsilon = @eps$ et $C = @C$. $$@data$$""",
        ask("Combien d'exemples sont hors du tube ?", int((losses > 0).sum()),
            r"Les résidus valent $@r$ ; $@R$ dépassent $\varepsilon$ en valeur absolue."),
        ask("Que vaut l'objectif ?", half + C * total,
            r"""Les pertes $\max(0, |r_i| - \varepsilon)$ valent $@losses$ :
            $@half + @C \times @total = @R$.""", 2),
        explain("À l'optimum, pourquoi un exemple strictement dans le tube ne compte-t-il pas ?",
            """Ses deux contraintes sont satisfaites avec du jeu (1 point) : par complémentarité,
            ses multiplicateurs sont nuls (1 point)."""),
    )


@problem(14, "La droite la plus plate", 7, name="droite-plate")
def flattest_line(rng: Random) -> PencilProblem | None:
    x1, y1 = rng.randint(0, 3), rng.randint(0, 4)
    run, rise = rng.choice([1, 2, 4]), rng.randint(3, 8)
    x2, y2, eps = x1 + run, y1 + rise, Fraction(rng.randint(1, 2), 2)
    w, low, high = (rise - 2 * eps) / run, y1 + eps, y2 - eps
    return pose(
        locals(),
        r"""On ajuste $f(x) = wx + b$ aux points $(@x1\,;\,@y1)$ et $(@x2\,;\,@y2)$ par une
        régression à vecteurs de support, avec $\varepsilon = @eps$ et $C$ assez grand pour qu'aucun
        ne sorte du tube.""",
        ask("Que vaut $w$ ?", w,
            r"""La droite la plus plate passe à $\varepsilon$ au-dessus du premier point et
            au-dessous du second : $w = (@high - @low)/@run = @R$.""", 2),
        ask("Que vaut $b$ ?", low - w * x1, r"$b = @low - @w \times @x1 = @R$."),
        ask(r"À partir de quel $\varepsilon$ la pente devient-elle nulle ?", Fraction(rise, 2),
            r"""Quand une horizontale tient les deux points dans son tube :
            $\varepsilon = @rise/2 = @R$."""),
    )
