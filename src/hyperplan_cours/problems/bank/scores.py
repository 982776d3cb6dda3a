"""Chapitres 21 et 22 : des probabilités, des ensembles, et d'autres noyaux."""

from collections import Counter
from fractions import Fraction
from math import exp, floor, log, sqrt
from random import Random

import numpy as np

from hyperplan_cours.problems.model import (
    PencilProblem,
    added,
    ask,
    explain,
    grid,
    pose,
    problem,
    vector,
)


@problem(21, "Du score à la décision", 7, name="score-et-decision")
def score_to_decision(rng: Random) -> PencilProblem | None:
    score = Fraction(rng.choice([-20, -15, -10, -5, 5, 10, 15]), 10)
    cost = rng.choice([3, 4, 9, 19])
    C = rng.choice([1, 2, 5])
    p, limit = 1 / (1 + exp(-score)), Fraction(1, cost + 1)
    return pose(
        locals(),
        r"""Une régression logistique à noyau, entraînée avec $C = @C$, donne le score
        $f(\mathbf x_1) = @score$ à son premier exemple d'entraînement, qui est positif.""",
        ask("Quelle probabilité lui donne-t-elle d'être positif ?", p,
            r"$\sigma(@score) = 1/(1 + e^{-@(score)}) \approx @R$."),
        ask("Que vaut son multiplicateur $a_1$ ?", C * (1 - p),
            r"""$a_1 = C \sigma(-y_1 f(\mathbf x_1)) = @C \times \big(1 - \sigma(@score)\big)
            \approx @R$."""),
        ask("""Manquer un positif coûte $@cost$ fois plus qu'une fausse alerte. Si les probabilités
            sont justes, à partir de quel score faut-il donner l'alerte ?""", -log(cost),
            r"""Se taire coûte en moyenne $@cost\,p$, et alerter $1 - p$. On alerte dès que $p >
            @limit$. Comme $f = \ln\frac{p}{1 - p}$, le seuil est $-\ln @cost \approx @R$.""", 2),
        explain("Pourquoi ce modèle doit-il garder tous ses exemples, à la différence d'une SVM ?",
            "La sigmoïde ne s'annule jamais, donc aucun multiplicateur n'est nul (1 point)."),
    )


@problem(21, "Un ensemble conforme", 7, name="ensemble-conforme")
def conformal_set(rng: Random) -> PencilProblem | None:
    n, eps = rng.choice([19, 24, 29, 39, 49]), Fraction(rng.choice([10, 15, 20]), 100)
    j = floor(eps * (n + 1)) - 1
    top = vector(*sorted(rng.sample(range(50, 99), 6), reverse=True)) / 100
    cuts = [0, *sorted(rng.sample(range(1, 20), 3)), 20]
    p = vector(*np.diff(cuts).tolist()) / 20
    if not 1 <= j <= 4 or 1 - top[j] in p or not any(1 - p <= top[j]):
        return None
    t, nu = top[j], 1 - p
    return pose(
        locals(),
        r"""L'étrangeté $\nu(\mathbf x, y)$ vaut 1 moins la probabilité estimée de l'étiquette $y$.
        Sur $n = @n$ exemples de calibration, les six plus grandes étrangetés $\nu_i$ des vraies
        étiquettes sont $$@top.$$ On vise le niveau $\varepsilon = @eps$ : la prédiction conforme
        tolère donc $j = \lfloor \varepsilon (n + 1) \rfloor - 1$ erreurs sur ces exemples.""",
        ask("Quel seuil $t$ la prédiction conforme retient-elle ?", t,
            "Ici, $j = @j$. On écarte les $j$ plus grandes étrangetés ; la suivante est $@R$.", 2),
        ask(r"""Pour une nouvelle description $\mathbf x$, les quatre étiquettes ont les
            probabilités estimées $@p$. Combien l'ensemble $\Gamma(\mathbf x)$ en contient-il ?""",
            int(sum(nu <= t)),
            r"""Leurs étrangetés sont $@nu$. On garde celles pour lesquelles $\nu(\mathbf x, y) \le
            @t$ : il y en a $@R$."""),
        explain("Que devient la garantie si les probabilités estimées sont très mauvaises ?",
            r"""Elle tient toujours : en moyenne sur la calibration, la vraie étiquette manque avec
            probabilité au plus $\varepsilon$ (1 point). Ce sont les ensembles qui grossissent
            (1 point)."""),
    )


@problem(22, "Le noyau spectral", 7, name="noyau-spectral")
def spectrum(rng: Random) -> PencilProblem | None:
    first, second = ("".join(rng.choices("ACG", k=6)) for _ in range(2))
    u, v = (Counter(text[i : i + 2] for i in range(5)) for text in (first, second))
    words = sorted(u | v)
    k, uu, vv = (sum(a[word] * b[word] for word in words) for a, b in ((u, v), (u, u), (v, v)))
    if not 2 < k < min(uu, vv) or len(words) > 7:
        return None
    data = grid(
        ("u", [rf"\mathrm{{{word}}}" for word in words]),
        (r"\phi_u(x)", [u[word] for word in words]),
        (r"\phi_u(x')", [v[word] for word in words]),
    )
    return pose(
        locals(),
        r"""On compare $x = \mathrm{@first}$ et $x' = \mathrm{@second}$ par le noyau spectral
        d'ordre 2.""",
        ask("Que vaut $k(x, x')$ ?", k,
            """On compte les mots de deux lettres. $$@data$$ Le produit scalaire des deux lignes
            vaut $@R$.""", 2),
        ask("Que vaut le noyau normalisé ?", k / sqrt(uu * vv),
            r"$k(x, x')/\sqrt{k(x, x)\, k(x', x')} = @k/\sqrt{@uu \times @vv} \approx @R$."),
        explain("""Pourquoi ce noyau est-il valide, et pourquoi se calcule-t-il vite même à l'ordre
            20 ?""",
            """C'est un produit scalaire de vecteurs de comptes (1 point). Seuls comptent les mots
            présents, et une chaîne n'en a pas plus que de lettres (1 point)."""),
    )


@problem(22, "Nyström avec deux repères", 9, name="nystrom")
def nystrom(rng: Random) -> PencilProblem | None:
    s = Fraction(1, 2)
    c = vector(*rng.sample(range(-1, 5), 2)) / 5
    other = vector(*rng.sample(range(1, 8), 2)) / 10
    K = np.array([[1, s], [s, 1]])
    near, reach = K @ c, (other @ other - other.prod()) * 4 / 3
    if min(near) <= 0 or 0 in c or max(c @ near, reach) >= 1:
        return None
    (k1, k2), terms, own = near, added(c * other), added(c * near)
    return pose(
        locals(),
        r"""Un noyau vaut 1 sur la diagonale, et $@s$ entre deux repères. Avec ces repères, il vaut
        $@near$ pour un point $\mathbf x$, et $@other$ pour un point $\mathbf x'$.""",
        ask(r"""La projection de $\phi(\mathbf x)$ sur le plan des repères est une combinaison des
            deux. Quel est le coefficient du premier ?""", c[0],
            r"""Le reste est orthogonal à chaque repère : $c_1 + @s\, c_2 = @k1$ et $@s\, c_1 + c_2
            = @k2$, d'où $\mathbf c = @c$.""", 2),
        ask(r"Par quoi la méthode de Nyström remplace-t-elle $k(\mathbf x, \mathbf x')$ ?",
            c @ other,
            r"""Par le produit scalaire des projections, $\mathbf c \cdot \mathbf k(\mathbf x') =
            @terms = @R$.""", 2),
        ask(r"Quel est le carré de la distance entre $\phi(\mathbf x)$ et sa projection ?",
            1 - c @ near,
            r"Par Pythagore, $1 - \mathbf c \cdot \mathbf k(\mathbf x) = 1 - (@own) = @R$."),
    )
