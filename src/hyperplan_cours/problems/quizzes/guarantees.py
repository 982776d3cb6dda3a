"""Les contrôles des devoirs 1 et 2."""

from fractions import Fraction
from math import log
from random import Random

import numpy as np
from scipy import stats

from hyperplan import bounds
from hyperplan_cours.problems.model import (
    PencilProblem,
    Plot,
    added,
    ask,
    explain,
    pose,
    problem,
    tex,
    vector,
)
from hyperplan_cours.problems.quizzes.model import BUG, FIGURE, TRACE, call, diagnose


@problem(5, TRACE, 3)
def trace_coverage(rng: Random) -> PencilProblem | None:
    limits = vector(*sorted(rng.sample(range(15, 100, 10), 2)), 100) / 100
    r = Fraction(rng.randint(2, 9), 10)
    if r < limits[0]:
        return None
    shown = call("coverage", limits=limits, r=r)
    least, value, how = (
        (1, 1 - (1 - r) ** 2, f"1 - {tex(1 - r)}^2") if r < limits[1] else (2, r * r, f"{tex(r)}^2")
    )
    return pose(
        locals(),
        r"Dans le devoir, `limits` est la table des annonces $u_0, \dots, u_n$.",
        ask("Que renvoie @shown ?", value,
            r"""Ici $n = 2$ (1 point). L'annonce $u_K$ est au moins $@r$ quand $K \ge @least$
            (1 point), ce qui a la probabilité $@how = @R$ (1 point)."""),
    )


@problem(5, BUG, 3)
def wrong_tail(rng: Random) -> PencilProblem | None:
    n, r = rng.randint(3, 6), Fraction(rng.choice([15, 20, 25, 30, 35, 40]), 100)
    none, one, q, rest = float((1 - r) ** n), float(r * (1 - r) ** (n - 1)), 1 - r, n - 1
    shown = f"`np.exp({call('log_tail', k=1, n=n, r=r)[1:-1]})`"
    return diagnose(
        rng, locals(), shown, none + n * one,
        r"$@q^@n + @n \times @r \times @q^@rest \approx @R$",
        {
            "arrêté la somme un terme trop tôt": (none, r"$@q^@n \approx @got$"),
            "oublié les coefficients binomiaux": (none + one,
                r"$@q^@n + @r \times @q^@rest \approx @got$"),
            "gardé le seul dernier terme": (n * one,
                r"$@n \times @r \times @q^@rest \approx @got$"),
            "échangé $r$ et $1 - r$": (float(r**n + n * q * r**rest),
                r"$@r^@n + @n \times @q \times @r^@rest \approx @got$"),
        },
    )


@problem(5, FIGURE, 4)
def coverage_curve(rng: Random) -> PencilProblem | None:
    n, actual = rng.randint(5, 12), rng.choice([0.05, 0.1, 0.2, 0.3])
    promised = rng.choice([85, 75])
    limits, r = bounds.binomial_tail_bound(np.arange(n + 1), n, actual), np.linspace(0, 1, 1000)
    curve = stats.binom.sf(np.searchsorted(limits, r) - 1, n, r)
    first, worst = (f"{value:.2f}".replace(".", "{,}") for value in (limits[0], 1 - actual))
    verdict = "Oui" if 100 * (1 - actual) > promised else "Non"
    return pose(
        locals(),
        "Voici la couverture d'une table d'annonces, pour $n = @n$.",
        explain("""Lisez sur la figure ce qu'annonce cette table quand le test ne révèle aucune
            erreur. Expliquez la première chute de la courbe.""",
            r"""$u_0 \approx @first$, l'abscisse de la première chute, à $0{,}03$ près (1 point).
            Dès que $r$ dépasse $u_0$, l'annonce faite pour $K = 0$ devient fausse, et la couverture
            perd d'un coup $\Pr(K = 0)$ (1 point)."""),
        explain("Cette table est-elle valide avec une confiance de @promised % ?",
            """@verdict : seul compte le pire risque (1 point), où la couverture descend à $@worst$
            (1 point)."""),
        sketch=Plot("vrai risque r", "couverture", [("", r, curve)]),
    )


@problem(6, TRACE, 3)
def trace_vote(rng: Random) -> PencilProblem | None:
    Q, y = vector(*rng.sample([2, 1, 1], 3)) / 4, np.array(rng.sample([1, -1], 2))
    votes = np.array([rng.choices([-1, 1], k=3) for _ in y])
    scores, wrong = votes @ Q, (votes != y[:, None]).astype(int) @ Q
    if list(scores).count(0) != 1:
        return None
    answers = [1 if score > 0 else -1 for score in scores]
    shown = call("vote_risks", votes=votes, y=y, Q=Q)
    terms = added(wrong)
    vote = Fraction(int((y != answers).sum()), 2)
    return pose(
        locals(),
        "Les listes tiennent lieu de tableaux NumPy.",
        ask("Quel couple renvoie @shown ?", wrong.sum() / 2,
            r"""Chaque ligne est un exemple. Gibbs : $(@terms)/2 = @R$ (1 point). Les scores sont
            $@scores$, et $\operatorname{sgn} 0 = -1$ (1 point). Le vote répond $@answers$ : son
            risque est $@vote$ (1 point)."""),
    )


@problem(6, BUG, 3)
def wrong_divergence(rng: Random) -> PencilProblem | None:
    q, p = (Fraction(tenths, 10) for tenths in rng.sample(range(1, 10), 2))
    u, v, first, second = 1 - q, 1 - p, log(q / p), log((1 - q) / (1 - p))
    return diagnose(
        rng, locals(), call("kl_divergence", Q=[q, u], P=[p, v]), q * first + u * second,
        r"$@q \ln(@q/@p) + @u \ln(@u/@v) \approx @R$",
        {
            "échangé $Q$ et $P$": (-p * first - v * second,
                r"$@p \ln(@p/@q) + @v \ln(@v/@u) \approx @got$"),
            "pris des logarithmes en base 2": ((q * first + u * second) / log(2),
                r"la bonne valeur, divisée par $\ln 2$, donne $@got$"),
            "oublié de pondérer les logarithmes": (first + second,
                r"$\ln(@q/@p) + \ln(@u/@v) \approx @got$"),
            "oublié de diviser par $P$": (q * log(q) + u * log(u),
                r"$@q \ln @q + @u \ln @u \approx @got$"),
        },
    )


@problem(6, FIGURE, 4)
def divergence_curve(rng: Random) -> PencilProblem | None:
    N, tied, gap = 8 * rng.randint(3, 16), rng.choice([1, 2, 4]), rng.choice([0.02, 0.05])
    beta = np.geomspace(0.1, 10_000, 200)
    others = (N - tied) * np.exp(-beta * gap)  # tous les autres votants ont le même retard
    curve = np.log(N / (tied + others)) - beta * gap * others / (tied + others)
    plateau = log(N / tied)
    return pose(
        locals(),
        r"""Voici $\mathrm{KL}(Q_\beta \Vert P)$ en fonction de $\beta$, pour $P$ uniforme sur $N =
        @N$ votants.""",
        explain(r"Que devient $Q_\beta$ à chaque extrémité de la courbe ?",
            r"""À gauche, $Q_\beta$ tend vers $P$, d'où une divergence nulle (1 point). À droite,
            elle devient uniforme sur les votants de plus petit risque empirique (1 point)."""),
        ask("""Le plus petit risque empirique est atteint par 1, 2 ou 4 votants. Combien ?
            Justifiez.""", tied,
            r"""Avec $t$ ex æquo, le palier est $\ln(N/t)$ (1 point). Il est à $@plateau$ environ,
            soit $\ln(@N/@R)$ : $t = @R$ (1 point)."""),
        sketch=Plot("β", "divergence", [("", beta, curve)], "log"),
    )
