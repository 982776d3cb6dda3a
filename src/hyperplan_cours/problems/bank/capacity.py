"""Chapitres 23 et 24 : la compression et la dimension VC."""

from fractions import Fraction
from functools import cache
from math import ceil, comb, exp, log, sqrt
from random import Random

from hyperplan import bounds
from hyperplan_cours.problems.model import PencilProblem, ask, explain, grid, pose, problem, up


@problem(23, "Une borne de compression", 8, name="compression")
def compression(rng: Random) -> PencilProblem | None:
    m, k = 50 * rng.randint(4, 20), rng.randint(3, 8)
    choices, price, left = up(log(comb(m, k))), log(20 * m), m - k
    return pose(
        locals(),
        r"""Une SVM à marge rigide, de noyau fixé d'avance, est entraînée sur $m = @m$ exemples. Il
        y en a $k = @k$ sur les bords de sa bande. On donne $\ln\binom{m}{k} \le @choices$, et
        $\delta = 0{,}05$.""",
        ask(r"""La borne de compression classique est $1 - e^{-A}$, où $(m - k)A = \ln\binom{m}{k} +
            \ln\frac{m}{\delta}$. Que vaut-elle ?""", up(1 - exp(-(choices + price) / left)),
            r"$\ln(m/\delta) \approx @price$, et $1 - \exp(-(@choices + @price)/@left) \le @R$.",
            2),
        ask("Que donnerait la borne sur l'ensemble test, pour aucune erreur sur $@left$ exemples ?",
            up(1 - 0.05 ** (1 / left)),
            r"$1 - 0{,}05^{1/@left} \le @R$."),
        explain("""Les $@left$ autres exemples sont bien classés, et la SVM se reconstruit sans eux.
            Pourquoi ne peut-on pas annoncer ce second nombre ? Que paie le premier ?""",
            r"""Ils ont servi à choisir les exemples gardés : ce n'est pas un ensemble test
            (1 point). La borne de l'union paie les $\binom{m}{k}$ choix possibles, et les $m$
            valeurs de $k$ (1 point)."""),
    )


@cache
def _stable_bound(k: int, m: int, delta: float) -> Fraction:
    return Fraction(ceil(1000 * bounds.compression_bound(k, m, delta)), 1000)


@problem(23, "Compter toute la bande", 7, name="toute-la-bande")
def whole_band(rng: Random) -> PencilProblem | None:
    m, wrong, inside, edge = rng.choice([400, 500]), *rng.sample(range(3, 16), 3)
    k, outside = wrong + inside + edge, m - wrong - inside - edge
    sizes = [wrong, wrong + inside, k]
    table = [[_stable_bound(size, m, delta) for size in sizes] for delta in (0.05, 0.01)]
    data = grid(("k", sizes), (r"\delta = 0{,}05", table[0]), (r"\delta = 0{,}01", table[1]))
    return pose(
        locals(),
        r"""Une SVM à marge souple, dont $C$ et le noyau sont fixés d'avance, a une solution unique
        sur $m = @m$ exemples. Parmi les scores signés, $@wrong$ sont négatifs, $@inside$ sont
        strictement entre 0 et 1, $@edge$ valent 1 et $@outside$ dépassent 1. Le tableau donne la
        borne $\varepsilon(k, m, \delta)$ d'une compression stable. $$@data$$""",
        ask("Que garantit-on sur son risque, avec une confiance de 95 % ?", table[0][2],
            """On garde tous les exemples de score signé au plus 1 : $k = @wrong + @inside + @edge =
            @k$, et on lit $@R$.""", 2),
        ask("""Et si $C$ avait été retenu, au vu de cette borne, parmi cinq valeurs fixées
            d'avance ?""", table[1][2],
            r"Par la borne de l'union, chaque valeur reçoit $\delta = 0{,}01$ : on lit $@R$."),
        explain("Pourquoi ne suffit-il pas de garder les exemples mal classés ?",
            """Les exemples gardés doivent suffire à reconstruire le classificateur (1 point). Or
            ceux de la bande et de ses bords pèsent aussi sur la solution (1 point)."""),
    )


@problem(24, "Compter les étiquetages", 8, name="etiquetages")
def growth(rng: Random) -> PencilProblem | None:
    m, d = rng.randint(5, 14), rng.randint(3, 9)
    cuts = m - 1
    return pose(
        locals(),
        r"""Sur la droite réelle, $\mathcal H$ contient les classificateurs $\operatorname{sgn}(x -
        t)$, pour tous les seuils $t$, et leurs opposés.""",
        ask(r"Combien d'étiquetages $\mathcal H$ donne-t-elle à $@m$ points distincts ?", 2 * m,
            r"""Les deux étiquetages constants, et deux pour chacun des $@cuts$ intervalles entre
            points voisins : $2 + 2 \times @cuts = @R$.""", 2),
        ask("Quelle est sa dimension VC ?", 2,
            r"""On a $\Pi(m) = 2m$, qui vaut $2^m$ pour $m = 2$, mais lui est inférieur dès $m =
            3$ : la dimension est $@R$.""", 2),
        ask("""Par quelle somme de coefficients binomiaux le lemme de Sauer majore-t-il le premier
            nombre ? Calculez-la.""", 1 + m + comb(m, 2),
            r"$\binom{@m}{0} + \binom{@m}{1} + \binom{@m}{2} = @R$."),
        ask(r"""Quelle est la dimension VC des séparateurs linéaires de $\mathbb R^{@d}$, avec
            biais ?""", d + 1,
            r"$d + 1 = @R$. Pour $d = 1$, on retrouve celle de $\mathcal H$."),
    )


@problem(24, "Ce que promet la borne VC", 7, name="borne-vc")
def vc_bound(rng: Random) -> PencilProblem | None:
    d = rng.choice([2, 4, 9, 19])
    m = rng.choice([5000, 10_000, 50_000])
    r = Fraction(rng.randint(2, 12), 100)
    v = d + 1
    capacity, luck = sqrt(2 * v * (1 + log(m / v)) / m), sqrt(log(20) / (2 * m))
    return pose(
        locals(),
        r"""Un séparateur linéaire de $\mathbb R^{@d}$, avec biais, a un risque empirique de $@r$
        sur les $m = @m$ exemples qui ont servi à l'apprendre. On prend $\delta = 0{,}05$, et l'on
        rappelle la borne VC : $$R(h) \le R_S(h) + \sqrt{\frac{2v \ln(em/v)}{m}} +
        \sqrt{\frac{\ln(1/\delta)}{2m}}.$$""",
        ask("Que garantit-elle ici ?", up(float(r) + capacity + luck),
            r"""La dimension VC est $v = @v$. Les deux racines valent environ $@capacity$ et
            $@luck$, d'où $R(h) \le @R$.""", 2),
        explain("Pourquoi vaut-elle, alors que le séparateur dépend de ces exemples ?",
            """Elle porte sur tous les séparateurs à la fois, et la famille est fixée d'avance
            (1 point)."""),
        explain("Que donne-t-elle pour une SVM à noyau gaussien ? Que faut-il mesurer à la place ?",
            """Rien, car la dimension VC est infinie (1 point). La marge, ou la norme des poids,
            donne une borne qui ne dépend pas de la dimension (1 point)."""),
    )
