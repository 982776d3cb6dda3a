"""Chapitres 4 à 6 : le risque, la borne sur l'ensemble test et PAC-Bayes."""

from fractions import Fraction
from functools import cache
from math import ceil, comb, log, sqrt
from random import Random

import numpy as np

from hyperplan import bounds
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


@cache
def tail_bound(k: int, n: int, delta: Fraction) -> Fraction:
    """B(k, n, δ), telle qu'une table la donne : arrondie au millième supérieur."""
    return Fraction(ceil(1000 * bounds.binomial_tail_bound(k, n, float(delta))), 1000)


@problem(4, "Le risque empirique d'un seuil", 6, name="risque-empirique")
def threshold_risk(rng: Random) -> PencilProblem | None:
    x, y = sorted(rng.sample(range(1, 15), 8)), rng.choices([-1, 1], k=8)
    t, data = rng.randint(4, 10) + Fraction(1, 2), examples(x, y)
    wrong = [i + 1 for i in range(8) if (x[i] > t) != (y[i] > 0)]
    counts = [y[:k].count(1) + y[k:].count(-1) for k in range(9)]
    k, best, listed = len(wrong), min(counts), ", ".join(map(str, wrong))
    if not 0 < best < k <= 4:
        return None
    return pose(
        locals(),
        r"""Le classificateur $h_t$ prédit $+1$ si $x > t$, et $-1$ sinon. Voici un échantillon
        $S$. $$@data$$""",
        ask(r"Que vaut $R_S(h_t)$ pour $t = @t$ ?", Fraction(k, 8),
            r"Il se trompe sur les exemples @listed : $R_S = @k/8 = @R$."),
        ask("Quel est le plus petit risque empirique que puisse atteindre un seuil ?",
            Fraction(best, 8),
            r"""En plaçant le seuil avant le premier exemple, puis après chacun, on compte
            $@counts$ erreurs. Le minimum est $@best/8 = @R$.""", 2),
        explain("Ce minimum est-il une bonne estimation du vrai risque du seuil retenu ?",
            """Non, il est optimiste en moyenne : le seuil a été choisi sur ces exemples (1 point).
            Il faut le mesurer sur des exemples qui n'ont pas servi à ce choix (1 point)."""),
    )


@problem(4, "Le risque de Bayes", 6, name="risque-de-bayes")
def bayes_risk(rng: Random) -> PencilProblem | None:
    cuts = [0, *sorted(rng.sample(range(1, 20), 5)), 20]
    mass = [Fraction(cuts[i + 1] - cuts[i], 20) for i in range(6)]
    plus, minus, h = mass[:3], mass[3:], rng.choices([-1, 1], k=3)
    lost = [minus[j] if h[j] > 0 else plus[j] for j in range(3)]
    least = list(map(min, plus, minus))
    if sum(lost) == sum(least) or len(set(h)) == 1:
        return None
    data = grid(("x", [1, 2, 3]), ("y = +1", plus), ("y = -1", minus))
    terms, smallest = added(lost), added(least)
    return pose(
        locals(),
        r"Le tableau donne la probabilité de chaque couple $(x, y)$ sous $D$. $$@data$$",
        ask(r"Quel est le vrai risque du classificateur qui prédit $@h$ en $x = 1, 2, 3$ ?",
            sum(lost), r"On additionne les couples qu'il contredit : $@terms = @R$."),
        ask(r"Que vaut le risque de Bayes $R^\star$ ?", sum(least),
            r"""En chaque $x$, on prédit l'étiquette la plus probable et l'on perd l'autre :
            $@smallest = @R$.""", 2),
    )


@problem(4, "Apprendre par cœur", 5, name="par-coeur")
def rote_learning(rng: Random) -> PencilProblem | None:
    size, seen = rng.choice([100, 200, 250, 500]), 10 * rng.randint(1, 8)
    p = Fraction(rng.randint(2, 8), 10)
    return pose(
        locals(),
        r"""La description $x$ est uniforme sur $@size$ valeurs, dont chacune a une étiquette
        fixe. L'échantillon $S$ en contient $@seen$ distinctes. Parmi les autres, la proportion de
        positives est $@p$. Le classificateur $h$ répète les étiquettes de $S$, et prédit $-1$
        ailleurs.""",
        ask("Que vaut $R_S(h)$ ?", 0, "Il ne se trompe sur aucun exemple de $S$ : $R_S(h) = 0$."),
        ask("Que vaut $R(h)$ ?", p * (size - seen) / size,
            r"""Il se trompe sur les valeurs positives qu'il n'a pas vues :
            $@p \times (@size - @seen)/@size = @R$."""),
        explain("Pourquoi la loi des grands nombres ne rapproche-t-elle pas ces deux nombres ?",
            """Elle vaut pour un classificateur fixé avant le tirage (1 point). Ici $h$ dépend de
            $S$ : ses erreurs sur $S$ ne sont pas des tirages de probabilité $R(h)$ (1 point)."""),
    )


@problem(5, "Lire une borne dans une table", 6, name="borne-en-table")
def bound_from_table(rng: Random) -> PencilProblem | None:
    n, k = rng.choice([20, 25, 30, 40, 50, 60]), rng.randint(1, 7)
    delta = Fraction(rng.choice([1, 5, 10]), 100)

    def tail(r: Fraction) -> float:
        return float(sum(comb(n, i) * r**i * (1 - r) ** (n - i) for i in range(k + 1)))

    above = ceil(50 * bounds.binomial_tail_bound(k, n, float(delta)))
    start = above - rng.randint(1, 4)
    risks = [Fraction(start + j, 50) for j in range(6)]
    if start < 1 or any(abs(tail(r) - delta) < 0.001 for r in risks):
        return None
    data, below = grid(("r", risks), ("F", map(tail, risks))), Fraction(above - 1, 50)
    return pose(
        locals(),
        r"""Un classificateur se trompe $k = @k$ fois sur $n = @n$ exemples de test. Le tableau
        donne la queue binomiale $F(k, n, r)$. $$@data$$""",
        ask("Quel est son taux d'erreur de test ?", Fraction(k, n), "$R_T = k/n = @R$."),
        ask(r"""Quelle est la plus petite valeur du tableau qui majore $R(h)$ avec une confiance
            de $1 - \delta$, pour $\delta = @delta$ ?""", Fraction(above, 50),
            r"""La queue décroît avec $r$, et passe sous $\delta$ entre $@below$ et $@R$. La borne
            est entre les deux, et seul l'arrondi vers le haut reste une garantie : $@R$.""", 2),
        explain(r"Sur quel tirage porte la probabilité $1 - \delta$ ?",
            r"""Sur celui de l'ensemble test (1 point). Le vrai risque est un nombre fixe : c'est la
            borne qui varie, et une fraction au plus $\delta$ des ensembles test la rendent fausse
            (1 point)."""),
    )


@problem(5, "Aucune erreur", 6, name="aucune-erreur")
def no_error(rng: Random) -> PencilProblem | None:
    n, delta = 10 * rng.randint(2, 12), Fraction(rng.choice([1, 5, 10]), 100)
    goal = Fraction(rng.choice([1, 2, 5]), 100)
    exact = f"{log(delta) / log(1 - goal):.1f}".replace(".", "{,}")
    if (1 - goal) ** n <= delta or exact.endswith("0"):
        return None
    return pose(
        locals(),
        r"Un classificateur ne fait aucune erreur sur $@n$ exemples de test, et $\delta = @delta$.",
        ask("Quelle borne obtient-on sur son vrai risque ?", up(1 - float(delta) ** (1 / n)),
            r"""La queue vaut $(1 - r)^n$. Elle égale $\delta$ pour
            $r = 1 - @delta^{1/@n}$, soit $@R$ en arrondissant vers le haut.""", 2),
        ask("Combien d'exemples sans erreur faut-il pour garantir un risque d'au plus $@goal$ ?",
            ceil(log(delta) / log(1 - goal)),
            r"""Il faut $(1 - @goal)^n \le @delta$, soit
            $n \ge \ln @delta / \ln(1 - @goal) \approx @exact$ : $@R$ exemples.""", 2),
    )


@problem(5, "Le meilleur de plusieurs", 6, name="meilleur-de-plusieurs")
def best_of_many(rng: Random) -> PencilProblem | None:
    count, n, k = rng.choice([2, 5, 10, 50]), rng.choice([100, 200, 400]), rng.randint(4, 20)
    deltas = [Fraction(d, 1000) for d in (50, 25, 10, 5, 1)]
    row = [tail_bound(k, n, d) for d in deltas]
    data, share = grid((r"\delta", deltas), ("B", row)), Fraction(1, 20 * count)
    return pose(
        locals(),
        r"""On évalue $@count$ classificateurs, fixés d'avance, sur les mêmes $@n$ exemples de
        test, et l'on garde le meilleur : $@k$ erreurs. Le tableau donne $B(@k, @n, \delta)$.
        $$@data$$""",
        ask("Quelle borne peut-on annoncer pour lui, avec une confiance de 95 % ?",
            row[deltas.index(share)],
            r"Par la borne de l'union, chacun reçoit $0{,}05/@count = @share$ : on lit $@R$.", 2),
        explain("Pourquoi la première colonne ne convient-elle pas ?",
            """Le classificateur retenu dépend de l'ensemble test, ce que le théorème exclut
            (1 point) : parmi plusieurs, le meilleur est souvent celui qui a eu de la chance
            (1 point)."""),
    )


@problem(6, "Le vote et le classificateur de Gibbs", 8, name="vote-et-gibbs")
def gibbs_and_vote(rng: Random) -> PencilProblem | None:
    Q = vector(*rng.sample(rng.choice([(2, 4, 4), (3, 3, 4), (1, 3, 6)]), 3)) / 10
    y = np.array(rng.choices([-1, 1], k=5))
    votes = y * np.array([rng.choices([-1, 1], [1, 2], k=5) for _ in Q])
    wrong = Q @ (votes != y).astype(int)
    k, terms = int((wrong > Fraction(1, 2)).sum()), added(wrong)
    if not 0 < k < 3 or Fraction(k, 5) == wrong.sum() / 5:
        return None
    rows = [("y_i", y), *((f"h_{j + 1}", votes[j]) for j in range(3))]
    data = grid(("i", range(1, 6)), *((name, [f"{v:+d}" for v in row]) for name, row in rows))
    return pose(
        locals(),
        "Trois votants, de poids $Q = @Q$, se prononcent sur cinq exemples. $$@data$$",
        ask("Que vaut le risque de Gibbs empirique $R_S(G_Q)$ ?", wrong.sum() / 5,
            "On prend la moyenne du poids des votants qui se trompent : $(@terms)/5 = @R$.", 2),
        ask("Que vaut le risque empirique du vote $R_S(B_Q)$ ?", Fraction(k, 5),
            "Le vote se trompe quand ce poids dépasse un demi, soit @k fois : $@k/5 = @R$."),
        explain(r"Pourquoi a-t-on toujours $R(B_Q) \le 2R(G_Q)$ ?",
            """Là où le vote se trompe, les votants fautifs pèsent au moins un demi (1 point). Son
            erreur est donc partout au plus le double de ce poids, dont l'espérance est $R(G_Q)$
            (1 point)."""),
    )


@problem(6, "Une divergence de Kullback-Leibler", 6, name="divergence")
def divergence(rng: Random) -> PencilProblem | None:
    shapes = [(1, 2, 3, 3), (2, 2, 2, 2), (1, 1, 0, 0), (1, 2, 2, 0)]  # k : un poids 2⁻ᵏ ; 0 : nul
    p, q = rng.sample(rng.choice(shapes[:2]), 4), rng.sample(rng.choice(shapes), 4)
    P, Q = (vector(*(Fraction(1, 2**k) if k else 0 for k in ks)) for ks in (p, q))
    parts = [Q[j] * (p[j] - q[j]) for j in range(4) if q[j]]
    bits, terms, smallest = sum(parts), added(parts), min(P)
    if bits == 0:
        return None
    return pose(
        locals(),
        "Sur quatre votants, $P = @P$ et $Q = @Q$.",
        ask(r"Calculez $\mathrm{KL}(Q \Vert P)$.", float(bits) * log(2),
            r"""Chaque rapport $Q(h)/P(h)$ est une puissance de 2, et un poids nul de $Q$ ne compte
            pas : $(@terms) \ln 2 \approx @R$.""", 2),
        ask(r"Pour ce $P$, quelle est la plus grande valeur possible de $\mathrm{KL}(Q \Vert P)$ ?",
            -log(smallest),
            r"""On met tout le poids sur le votant le moins probable a priori :
            $\ln(1/@smallest) \approx @R$."""),
        explain("Pourquoi ne pas choisir $P = Q$ après coup, pour annuler la divergence ?",
            """Le théorème exige que $P$ soit fixée sans regarder $S$ (1 point). La divergence paie
            justement ce que $Q$ a appris de $S$ (1 point)."""),
    )


@problem(6, "Une borne PAC-Bayes", 6, name="mcallester")
def mcallester(rng: Random) -> PencilProblem | None:
    m, kl = rng.choice([499, 999, 1999, 4999]), rng.randint(1, 12)
    r = Fraction(rng.randint(4, 20), 100)
    price = log(20 * (m + 1))
    gap = sqrt((kl + price) / (2 * m))
    bound = float(r) + gap
    return pose(
        locals(),
        r"""Sur $m = @m$ exemples, un apprentissage donne $R_S(G_Q) = @r$ et
        $\mathrm{KL}(Q \Vert P) = @kl$. On prend $\delta = 0{,}05$.""",
        ask("Quelle borne la forme de McAllester donne-t-elle sur $R(G_Q)$ ?", up(bound),
            r"""On a $\ln((m + 1)/\delta) \approx @price$, puis
            $@r + \sqrt{(@kl + @price)/(2 \times @m)} \le @R$.""", 2),
        ask("Qu'en déduit-on pour le risque du vote de majorité ?", up(2 * bound),
            r"On double cette borne, avant de l'arrondir vers le haut : $R(B_Q) \le @R$."),
    )


@problem(6, "Trois paris", 7, name="trois-paris")
def three_bets(rng: Random) -> PencilProblem | None:
    m, least, P = rng.choice([100, 200, 400]), rng.randint(2, 12), vector(50, 10, 2) / 100
    errors = [least + rng.randint(3, 6), least + rng.randint(1, 2), least]
    deltas = [Fraction(1, 20), *P / 20]
    table = [[tail_bound(k, m, delta) for delta in deltas] for k in errors]
    data = grid((r"\delta", deltas), *((f"k = {k}", table[j]) for j, k in enumerate(errors)))
    own = [table[j][j + 1] for j in range(3)]
    if own.count(min(own)) > 1:
        return None
    best, shares = own.index(min(own)) + 1, deltas[1:]
    return pose(
        locals(),
        r"""Avant de voir $S$, on a donné à $h_1$, $h_2$ et $h_3$ les poids $@P$, et le reste à
        d'autres votants. Sur $m = @m$ exemples, ils font $@errors$ erreurs. Le tableau donne $B(k,
        m, \delta)$. $$@data$$""",
        ask("Avec une confiance de 95 %, quelle borne le rasoir d'Occam donne-t-il à $h_3$ ?",
            own[2],
            r"Il reçoit $0{,}05 \times P(h_3) = 0{,}001$ : on lit $@R$.", 2),
        ask("Quelle est la meilleure des trois bornes ?", min(own),
            """Les trois votants reçoivent $@shares$, d'où les bornes $@own$ : $h_@best$ l'emporte,
            avec $@R$."""),
        explain("A-t-on le droit de choisir le votant après avoir lu les bornes ? Et les poids ?",
            """Le votant, oui : les bornes sont vraies toutes ensemble (1 point). Les poids, non :
            ils doivent être fixés avant le tirage de $S$ (1 point)."""),
    )
