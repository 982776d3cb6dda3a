"""Chapitres 16 et 17 : au-delà du facteur 2, et le nuage gaussien de séparateurs."""

from fractions import Fraction
from math import erfc, log, sqrt
from random import Random

import numpy as np

from hyperplan_cours.problems.model import (
    PencilProblem,
    added,
    ask,
    examples,
    explain,
    grid,
    pose,
    problem,
    up,
    vector,
)


@problem(16, "Les deux moments d'un vote", 10, name="moments-du-vote")
def vote_moments(rng: Random) -> PencilProblem | None:
    counts = [0, rng.randint(4, 12), rng.randint(2, 7), rng.randint(1, 2)]
    counts[0] = 20 - sum(counts)
    shares, W = vector(*counts) / 20, vector(0, 1, 2, 3) / 5
    gibbs, joint = shares @ W, shares @ W**2
    if counts[0] < 1:
        return None
    data = grid(("W_Q", W), (r"\text{probabilité}", shares))
    first = added((shares * W)[1:])
    second = added((shares * W**2)[1:])
    d, truth, double, tandem = 2 * (gibbs - joint), shares[3], 2 * gibbs, 4 * joint
    return pose(
        locals(),
        """Cinq votants ont le même poids. Le tableau donne la loi de $W_Q$, le poids de ceux qui se
        trompent sur un exemple tiré selon $D$. $$@data$$""",
        ask("Que vaut le risque de Gibbs $R(G_Q)$ ?", gibbs, r"$\mathbb E\, W_Q = @first = @R$."),
        ask("Que vaut l'erreur conjointe $e_Q$ ?", joint, r"$\mathbb E\, W_Q^2 = @second = @R$."),
        ask("Que vaut la C-borne $1 - (1 - 2R(G_Q))^2/(1 - 2d_Q)$ ?",
            up(1 - (1 - double) ** 2 / (1 - 2 * d)),
            r"""Le désaccord est $d_Q = 2(R(G_Q) - e_Q) = @d$, et $1 - (1 - @double)^2/(1 - 2 \times
            @d) \le @R$.""", 2),
        explain("Comparez-la au risque du vote, à $2R(G_Q)$ et à $4e_Q$.",
            """Le vote ne se trompe que si $W_Q = 0{,}6$ : $R(B_Q) = @truth$ (1 point). La C-borne
            le majore, et elle est plus petite que $4e_Q = @tandem$ et que $2R(G_Q) = @double$
            (1 point)."""),
    )


@problem(16, "Le prix des paires", 8, name="borne-tandem")
def price_of_pairs(rng: Random) -> PencilProblem | None:
    m, kl = rng.choice([2500, 10_000, 40_000]), rng.randint(1, 6)
    gibbs, joint = Fraction(rng.randint(18, 26), 100), Fraction(rng.randint(7, 9), 100)
    eps = (2 * kl + log(40 * sqrt(m))) / m
    price, ceiling, double = m * eps, float(joint) + sqrt(eps / 2), 2 * gibbs
    return pose(
        locals(),
        r"""Les votants et $P$ sont fixés d'avance. Sur $m = @m$ exemples, une distribution $Q$ a un
        risque de Gibbs empirique de $@gibbs$, une erreur conjointe $e_S = @joint$, et
        $\mathrm{KL}(Q \Vert P) = @kl$.""",
        ask("Que vaut le désaccord empirique $d_S$ ?", 2 * (gibbs - joint),
            r"$d_S = 2\big(R_S(G_Q) - e_S\big) = 2(@gibbs - @joint) = @R$."),
        ask(r"""Avec probabilité au moins $1 - \delta$, on a $e_Q \le e_S + \sqrt{\varepsilon/2}$,
            où $m\varepsilon = 2\,\mathrm{KL}(Q \Vert P) + \ln(2\sqrt m/\delta)$. Quelle borne en
            tire-t-on sur $R(B_Q)$, pour $\delta = 0{,}05$ ?""", up(4 * ceiling),
            r"""$m\varepsilon \approx @price$, et $R(B_Q) \le 4e_Q \le 4\big(@joint +
            \sqrt{@price/(2 \times @m)}\big) \le @R$.""", 2),
        explain("Pourquoi la divergence est-elle doublée ?",
            r"""On applique le théorème aux paires de votants, tirées selon $Q \times Q$, d'a priori
            $P \times P$ (1 point), et la divergence entre ces produits est la somme de celles de
            leurs facteurs (1 point)."""),
    )


@problem(17, "Un Gibbs gaussien à la main", 9, name="gibbs-gaussien")
def gaussian_gibbs(rng: Random) -> PencilProblem | None:
    X = np.array(
        [
            vector(*x)
            for x in rng.sample(
                [(3, 4), (4, 3), (-3, 4), (4, -3), (5, 0), (0, 5), (-4, -3), (0, -5)], 3
            )
        ]
    )
    y = np.array(rng.choices([-1, 1], k=3))
    w = rng.choice([vector(1, 0), vector(0, 1)]) * rng.choice([-5, 5]) / 2
    margins = y * (X @ w) / 5
    if 0 in margins or sum(margins < 0) != 1:
        return None
    levels = vector(3, 4, 5) / 2
    tails = [Fraction(round(500 * erfc(t / sqrt(2))), 1000) for t in levels]
    losses = [tails[list(levels).index(abs(t))] for t in margins]
    losses = [loss if t > 0 else 1 - loss for loss, t in zip(losses, margins, strict=True)]
    data, table, terms = examples(X, y), grid(("t", levels), (r"\Phi(t)", tails)), added(losses)
    return pose(
        locals(),
        r"""Avec le noyau linéaire, sans biais, on prend $P = \mathcal N(\mathbf 0, I)$ et $Q =
        \mathcal N(\mathbf w, I)$, où $\mathbf w = @w$. On note $\Phi$ la queue supérieure de la loi
        normale. $$@data$$ $$@table$$""",
        ask(r"Que vaut $\mathrm{KL}(Q \Vert P)$ ?", w @ w / 2,
            r"$\tfrac12 \Vert\mathbf w\Vert^2 = @R$."),
        ask("Que vaut $R_S(G_Q)$ ?", float(sum(losses) / 3),
            r"""Les $y_i\, \mathbf w \cdot \mathbf x_i/\Vert\mathbf x_i\Vert$ valent $@margins$, et
            $\Phi(-t) = 1 - \Phi(t)$ : $(@terms)/3 \approx @R$.""", 3),
        explain(r"""On multiplie $\mathbf w$ par un très grand nombre. Que deviennent le vote,
            $R_S(G_Q)$ et la borne ?""",
            """Le vote ne change pas, et $R_S(G_Q)$ tend vers son taux d'erreur, $1/3$ (1 point). La
            divergence tend vers l'infini, et la borne ne dit plus rien (1 point)."""),
    )
