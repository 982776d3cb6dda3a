"""Chapitres 10, 11 et 15 : le dual, les conditions KKT et un pas de SMO."""

from fractions import Fraction
from random import Random
from typing import Any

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
    tex,
    vector,
)


def trio(rng: Random) -> tuple[Any, Any, Any, Any, Any]:
    """Un exemple face à deux de l'autre classe, tous trois de support ; renvoie X, y, a, w, b."""
    shapes = [(1, 1, 1), (2, 1, 1), (2, 1, 3), (2, 3, 1), (2, 2, 2), (1, 1, 3)]
    depth, left, right = rng.choice(shapes)
    normal, along = rng.sample([vector(1, 0), vector(0, 1)], 2)
    normal, x, side = normal * rng.choice([-1, 1]), point(rng, 2), rng.choice([-1, 1])
    X = np.array([x, x + depth * normal - left * along, x + depth * normal + right * along])
    y = side * np.array([-1, 1, 1])
    a = vector(left + right, right, left) * 2 / (depth**2 * (left + right))
    w = (a * y) @ X
    return X, y, a, w, y[0] - w @ x


@problem(10, "Le dual sur deux points", 8, name="dual-deux-points")
def dual_of_two(rng: Random) -> PencilProblem | None:
    X, y = cloud(rng, 2), np.array([1, -1])
    (u, v), gap = X, X[0] - X[1]
    square = gap @ gap
    if square not in (2, 4, 5, 8, 10, 16, 20, 25):
        return None
    a = 2 / square
    w = a * gap
    return pose(
        locals(),
        r"""L'exemple $\mathbf{x}_1 = @u$ est positif, et $\mathbf{x}_2 = @v$ négatif. On cherche
        leur SVM linéaire à marge rigide.""",
        ask("Que vaut $a_1$ à l'optimum du dual ?", a,
            r"""La contrainte donne $a_1 = a_2 = a$, et l'objectif devient $2a - \tfrac12 a^2
            \Vert\mathbf{x}_1 - \mathbf{x}_2\Vert^2$. Sa dérivée s'annule en $a = 2/@square =
            @R$.""", 2),
        ask("Que vaut le biais $b$ ?", 1 - w @ u,
            r"""$\mathbf{w} = a(\mathbf{x}_1 - \mathbf{x}_2) = @w$, puis $f(\mathbf{x}_1) = 1$ donne
            $b = @R$.""", 2),
        ask("Que vaut l'optimum du primal ?", a,
            r"$\tfrac12\Vert\mathbf{w}\Vert^2 = @R$ : c'est aussi la valeur du dual, $2a - a$."),
    )


@problem(10, "Le dual sur trois points", 14, name="dual-trois-points")
def dual_of_three(rng: Random) -> PencilProblem | None:
    X, y, a, w, b = trio(rng)
    u, v, data, (a1, a2, a3) = X[1] - X[0], X[2] - X[0], examples(X, y), a
    p, q, s = u @ u, v @ v, u @ v
    second, third = (f"{tex(one)} a_2 + {tex(two)} a_3".replace("+ -", "- ")
                     for one, two in ((p, s), (s, q)))
    return pose(
        locals(),
        "On cherche par le dual la SVM linéaire à marge rigide de trois exemples. $$@data$$",
        ask("Éliminez $a_1$, puis maximisez. Que vaut $a_2$ ?", a2,
            r"""La contrainte donne $a_1 = a_2 + a_3$. Avec $\mathbf{u} = \mathbf{x}_2 -
            \mathbf{x}_1 = @u$ et $\mathbf{v} = \mathbf{x}_3 - \mathbf{x}_1 = @v$, l'objectif
            devient $$2(a_2 + a_3) - \tfrac12 \Vert a_2 \mathbf{u} + a_3 \mathbf{v} \Vert^2.$$ Ses
            dérivées s'annulent quand $@second = 2$ et $@third = 2$ : $a_2 = @a2$ et $a_3 = @a3$,
            qui sont bien positifs.""", 3),
        ask("Que vaut $a_1$ ?", a1, "$a_1 = a_2 + a_3 = @R$."),
        ask("Que vaut le biais $b$ ?", b,
            r"""$\mathbf{w} = \sum_i a_i y_i \mathbf{x}_i = @w$, puis $f(\mathbf{x}_1) = y_1$ donne
            $b = @R$.""", 2),
        sketch=Sketch(X, y),
    )


@problem(10, "Encadrer l'optimum", 8, name="dualite-faible")
def weak_duality(rng: Random) -> PencilProblem | None:
    X, y, best, w, b = trio(rng)
    w, b, t = 2 * w, 2 * b, Fraction(rng.choice([1, 2, 5]), 10)
    a, data = vector(t, t, 0), examples(X, y)
    v, total = (a * y) @ X, 2 * t
    dual, primal = total - v @ v / 2, w @ w / 2
    if dual <= 0:
        return None
    return pose(
        locals(),
        r"""Pour la SVM linéaire à marge rigide de ces exemples, le couple $\mathbf{w} = @w$,
        $b = @b$ est admissible dans le primal, et $\mathbf{a} = @a$ dans le dual. $$@data$$""",
        ask("Que vaut l'objectif du primal en ce couple ?", primal,
            r"$\tfrac12\Vert\mathbf{w}\Vert^2 = @R$."),
        ask(r"Que vaut l'objectif du dual en $\mathbf{a}$ ?", dual,
            r"""$\sum_i a_i y_i \mathbf{x}_i = @v$. On retire de $\sum_i a_i = @total$ la moitié du
            carré de sa norme : $@R$.""", 2),
        explain("Que sait-on alors de l'optimum, sans rien résoudre ?",
            """Par la dualité faible, toute valeur du dual est sous toute valeur du primal (1 point)
            : l'optimum est entre $@dual$ et $@primal$ (1 point)."""),
    )


@problem(11, "Contrôler les conditions KKT", 10, name="controle-kkt")
def kkt_check(rng: Random) -> PencilProblem | None:
    X, y, a, w, b = trio(rng)
    c = Fraction(rng.choice([1, 2, 4]), 2)
    a, w, b = c * a, c * w, c * b
    data, signed, balance = examples(X, y, ("a_i", a)), y * (X @ w + b), added(a * y)
    verdict = "Les scores signés valent 1, donc les quatre conditions tiennent (1 point) : c'est"
    if c != 1:
        verdict = (
            "La complémentarité est violée : $a_i > 0$, mais les scores signés dépassent 1" if c > 1
            else "L'admissibilité primale est violée, la complémentarité aussi"
        ) + " (1 point). Ce n'est pas"
    return pose(
        locals(),
        r"""Pour la SVM linéaire à marge rigide, un solveur rend $\mathbf{w} = @w$, $b = @b$ et ces
        multiplicateurs. $$@data$$""",
        ask(r"Que vaut le plus petit des $y_i f(\mathbf{x}_i)$ ?", min(signed),
            "Les scores signés valent $@signed$ ; le plus petit est $@R$."),
        ask(r"Que vaut $\sum_i a_i \big(y_i f(\mathbf{x}_i) - 1\big)$ ?", a @ (signed - 1),
            r"Chaque $a_i$ est multiplié par $@c - 1$, et la somme vaut $@R$."),
        explain("Examinez les quatre conditions KKT. Est-ce la solution ?",
            r"""Les $a_i$ sont positifs, $\sum_i a_i y_i = @balance = 0$ et
            $\sum_i a_i y_i \mathbf{x}_i = \mathbf{w}$ : l'admissibilité duale et la stationnarité
            tiennent (1 point). @verdict la solution (1 point)."""),
        sketch=Sketch(X, y, (w, b), band=True),
    )


@problem(11, "Des multiplicateurs au classificateur", 8, name="multiplicateurs")
def from_multipliers(rng: Random) -> PencilProblem | None:
    X, y, a, w, b = trio(rng)
    far, x = point(rng, 4), point(rng)
    if abs(far @ w + b) <= 1 or x @ w + b == 0:
        return None
    X, y, a = np.array([*X, far]), np.array([*y, 1 if far @ w + b > 0 else -1]), vector(*a, 0)
    data, shown = examples(X, y, ("a_i", [*a[:2], "?", 0])), x @ w
    return pose(
        locals(),
        "Voici la solution du dual d'une SVM linéaire à marge rigide, à une case près. $$@data$$",
        ask("Que vaut $a_3$ ?", a[2],
            r"L'égalité $\sum_i a_i y_i = 0$ donne $a_3 = a_1 - a_2 = @R$."),
        ask(r"Quel est le score du point $\mathbf{x} = @x$ ?", shown + b,
            r"""$\mathbf{w} = \sum_i a_i y_i \mathbf{x}_i = @w$. L'exemple 1 est sur la marge, d'où
            $b = @b$. Le score est $@shown + @(b) = @R$.""", 3),
        explain("Que se passe-t-il si l'on réentraîne sans l'exemple 4 ?",
            """Rien ne change (1 point) : son multiplicateur est nul, donc les autres vérifient
            encore les conditions KKT (1 point)."""),
        sketch=Sketch(X, y),
    )


@problem(11, "Ce que disent les vecteurs de support", 5, name="omission")
def leave_one_out(rng: Random) -> PencilProblem | None:
    m, count = rng.choice([100, 200, 250, 500, 1000]), rng.randint(5, 40)
    return pose(
        locals(),
        "Une SVM à marge rigide, entraînée sur $@m$ exemples, a $@count$ vecteurs de support.",
        ask("Quel est, au plus, son taux d'erreur en validation par omission ?", Fraction(count, m),
            """Omettre un exemple qui n'est pas de support ne change pas la solution, qui le classe
            bien : au plus $@count/@m = @R$.""", 2),
        explain("Ce nombre est-il une borne sur le vrai risque de cette SVM ?",
            """Non (1 point). Le théorème compare des espérances sur tous les échantillons, et ne
            donne aucune confiance pour celui que l'on tient (1 point)."""),
    )


@problem(15, "Un pas de SMO", 10, name="pas-de-smo")
def smo_step(rng: Random) -> PencilProblem | None:
    x, y = vector(*rng.sample(range(-3, 5), 3)), np.array([1, -1, -1])
    C = Fraction(rng.choice([2, 5, 10]), 10)
    s = Fraction(1, 10)
    c = vector(s, 0, -s)
    w = c @ x
    r, eta = y - w * x, (x[0] - x[1]) ** 2
    (r1, r2, _), room = r, C - s
    if r1 <= r2 or eta not in (1, 4, 16, 25):
        return None
    free, data = (r1 - r2) / eta, examples(x, y, ("c_i", c))
    return pose(
        locals(),
        r"""SMO travaille sur les coefficients $c_i = y_i a_i$, avec le noyau linéaire et $C = @C$.
        Il va augmenter $c_1$ et diminuer $c_2$ d'un même pas $t$. $$@data$$""",
        ask("Que vaut la différence des résidus, $r_1 - r_2$ ?", r1 - r2,
            r"$w = \sum_i c_i x_i = @w$, donc $r_i = y_i - w x_i$ donne $@r$ : $r_1 - r_2 = @R$.",
            2),
        ask(r"Que vaut la courbure $\eta$ ?", eta,
            "$K_{11} + K_{22} - 2K_{12} = (x_1 - x_2)^2 = @R$."),
        ask("Quel est le pas optimal ?", min(free, room, C),
            r"""Sans la boîte, ce serait $(r_1 - r_2)/\eta = @free$. Or $c_1$ peut monter de
            $@room$, et $c_2$ descendre de $@C$. On prend le plus petit des trois : $@R$.""", 2),
    )


@problem(15, "Faut-il arrêter SMO ?", 7, name="arret-de-smo")
def kkt_gap(rng: Random) -> PencilProblem | None:
    x = vector(*rng.sample(range(-3, 5), 4))
    y = np.array([1, 1, -1, -1])
    C = Fraction(1, rng.choice([2, 5]))
    c = C * vector(*rng.sample(rng.choice([(2, 0), (2, 1)]), 2), 0, 0) / 2
    c[2:] = rng.sample(list(-c[:2]), 2)
    r, a = y - x * (c @ x), c * y
    rising, falling = np.where(y > 0, a < C, a > 0), np.where(y > 0, a > 0, a < C)
    top, bottom = max(r[rising]), min(r[falling])
    if not 0 < top - bottom < 3 or (top, bottom) == (max(r), min(r)):
        return None
    data = grid(("i", range(1, 5)), ("y_i", [f"{v:+d}" for v in y]), ("c_i", c), ("r_i", r))
    ups, downs = (", ".join(map(str, np.flatnonzero(free) + 1)) for free in (rising, falling))
    gap = top - bottom
    return pose(
        locals(),
        "Voici les coefficients $c_i = y_i a_i$ et les résidus de SMO, avec $C = @C$. $$@data$$",
        ask(r"Que vaut l'écart KKT $\Delta = r_{\max} - r_{\min}$ ?", gap,
            r"""Les exemples @ups peuvent monter, d'où $r_{\max} = @top$. Les exemples @downs
            peuvent descendre, d'où $r_{\min} = @bottom$. Ainsi $\Delta = @R$.""", 3),
        ask(r"""Le saut de dualité ne dépasse pas $\tfrac12 C m \Delta$. De combien, au plus, le
            dual peut-il encore augmenter ?""", 2 * C * gap,
            r"""Son optimum est sous toute valeur du primal : $\tfrac12 \times @C \times 4 \times
            @gap = @R$."""),
        explain(r"Si $\Delta$ était nul, que saurait-on du vrai risque ?",
            """Rien : l'écart certifie l'optimisation sur ces exemples, pas la généralisation
            (1 point)."""),
    )
