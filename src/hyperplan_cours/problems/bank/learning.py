"""Chapitres 1 à 3 : les données, les classificateurs et les algorithmes."""

from fractions import Fraction
from math import log
from random import Random
from typing import Any

import numpy as np

from hyperplan_cours.problems.bank.margins import cloud
from hyperplan_cours.problems.model import (
    PencilProblem,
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


@problem(1, "Deux codages", 7, name="codages")
def two_encodings(rng: Random) -> PencilProblem | None:
    sizes = rng.sample(range(3, 7), 3)
    new, first, second = (np.array([rng.randrange(size) for size in sizes]) for _ in range(3))
    near, far = (int((new != other).sum()) for other in (first, second))
    numbered, other = (int((new - x) @ (new - x)) for x in (first, second))
    if not (0 < near < far and numbered > other):
        return None
    data = grid(
        ("", [r"\text{couleur}", r"\text{odeur}", r"\text{habitat}"]),
        ("A", first),
        ("B", second),
        ("X", new),
    )
    terms, (k1, k2, k3), disjoint = added((new - first) ** 2), sizes, 2 * far
    return pose(
        locals(),
        """Trois attributs qualitatifs, sans ordre, ont $@k1$, $@k2$ et $@k3$ valeurs, que l'on a
        numérotées à partir de 0. Voici trois champignons. $$@data$$""",
        ask("Quelle est la dimension de leur codage disjonctif ?", sum(sizes),
            "Il y a une colonne par valeur : $@k1 + @k2 + @k3 = @R$."),
        ask("Dans ce codage, que vaut le carré de la distance entre $X$ et $A$ ?", 2 * near,
            r"Chaque attribut qui diffère change deux colonnes : $2 \times @near = @R$."),
        ask("Que vaut-il si l'on prend les numéros pour coordonnées ?", numbered, "$@terms = @R$."),
        explain("De $A$ ou de $B$, lequel est le plus proche de $X$ ? Quel codage faut-il croire ?",
            """Pour $B$, les deux carrés valent $@disjoint$ et $@other$ : le plus proche est $A$
            dans le codage disjonctif, et $B$ avec les numéros (1 point). La numérotation est
            arbitraire, et invente des écarts que le codage disjonctif ne crée pas (1 point)."""),
    )


@problem(1, "Standardiser sans tricher", 6, name="standardisation")
def standardize(rng: Random) -> PencilProblem | None:
    shape, spread = rng.choice(
        [((-3, -1, 0, 1, 3), 2), ((-1, -1, -1, -1, 4), 2), ((-7, -1, 1, 7), 5)]
    )
    mean, unit = 10 * rng.randint(4, 12), rng.choice([1, 2, 5])
    x, sigma = [mean + unit * step for step in rng.sample(shape, len(shape))], unit * spread
    new = mean + unit * rng.choice([-6, -5, -2, 5, 8])
    m = len(x)
    squares = added((v - mean) ** 2 for v in x)
    return pose(
        locals(),
        "Sur l'ensemble d'entraînement, une masse, en grammes, prend les valeurs $@x$.",
        ask(r"""Que vaut l'écart type $\sigma$ qui sert à la standardiser ? La variance se calcule
            en divisant par $m = @m$.""", sigma,
            r"La moyenne est $@mean$, et $\sigma^2 = (@squares)/@m$ : $\sigma = @R$.", 2),
        ask("Un exemple de test pèse $@new$ grammes. Que vaut sa masse standardisée ?",
            Fraction(new - mean, sigma),
            "$(@new - @mean)/@sigma = @R$."),
        explain("Pourquoi ne pas standardiser l'ensemble test avec sa propre moyenne ?",
            """Le classificateur a été appris dans les coordonnées de l'entraînement, et la même
            masse doit garder le même code (1 point). La prédiction d'un exemple dépendrait en outre
            des autres exemples de test (1 point)."""),
    )


@problem(2, "Le rayon des boules", 6, name="boules")
def ball_radius(rng: Random) -> PencilProblem | None:
    x, y = sorted(rng.sample(range(20), 6)), rng.sample([1, 1, 1, -1, -1, -1], 6)
    centres = [v for v, label in zip(x, y, strict=True) if label > 0]
    gaps = [min(abs(v - c) for c in centres) for v in x if v not in centres]
    r, data = rng.randint(2, 5), examples(x, y)
    k = sum(gap < r for gap in gaps)
    if not 0 < k < 3:
        return None
    return pose(
        locals(),
        """Le classificateur $h_r$ répond $+1$ en $x$ s'il existe un exemple positif à une distance
        de $x$ strictement inférieure à $r$, et $-1$ sinon. $$@data$$""",
        ask("Combien d'erreurs fait-il sur ces exemples, pour $r = @r$ ?", k,
            """Un positif est toujours dans sa propre boule. Les négatifs sont aux distances $@gaps$
            du positif le plus proche ; le nombre de celles qui sont sous $@r$ est $@R$.""", 2),
        ask("Quel est le plus grand rayon qui ne fasse aucune erreur ?", min(gaps),
            """C'est la plus petite de ces distances, $@R$ : le bord d'une boule n'en fait pas
            partie."""),
        explain("Un rayon de $0{,}001$ ne fait aucune erreur non plus. Est-ce un bon choix ?",
            """Non : il répond $-1$ presque partout, donc sur presque tous les nouveaux positifs
            (1 point). L'absence d'erreur sur les exemples ne prouve rien d'une famille qui peut
            tout apprendre par cœur (1 point)."""),
    )


@problem(2, "Un vote de trois seuils", 7, name="vote-de-seuils")
def vote_of_thresholds(rng: Random) -> PencilProblem | None:
    t1, t2, t3 = sorted(rng.sample(range(1, 12), 3))
    Q = vector(*rng.sample(rng.choice([(2, 4, 4), (3, 3, 4)]), 3)) / 10
    x = rng.choice([t1, t2, t3]) + Fraction(1, 2)
    votes = [1 if x > t1 else -1, -1 if x > t2 else 1, 1 if x > t3 else -1]
    scores = [Q @ v for v in ([-1, 1, -1], [1, 1, -1], [1, -1, -1], [1, -1, 1])]
    terms = added(Q * votes)
    return pose(
        locals(),
        r"""Sur la droite réelle, $h_1(x) = \operatorname{sgn}(x - @t1)$, $h_2(x) =
        -\operatorname{sgn}(x - @t2)$ et $h_3(x) = \operatorname{sgn}(x - @t3)$ votent avec les
        poids $Q = @Q$.""",
        ask(r"Que vaut le score $\sum_j Q(h_j)\, h_j(x)$ en $x = @x$ ?", Q @ votes,
            "Les votants répondent $@votes$ : le score est $@terms = @R$."),
        ask("Quelle est la longueur de la partie de $[0, 12]$ où le vote répond $+1$ ?",
            t2 - t1 + 12 - t3,
            """Sur les quatre intervalles que découpent les seuils, le score vaut $@scores$. Le vote
            répond $+1$ de $@t1$ à $@t2$, puis de $@t3$ à $12$ : $@R$.""", 2),
        explain("Un séparateur linéaire en $x$ peut-il donner les mêmes réponses ?",
            """Non : chacune de ses deux régions est convexe (1 point), alors que le vote répond
            $-1$ entre deux points où il répond $+1$ (1 point)."""),
    )


def corrections(X: Any, y: Any, threshold: int) -> list[tuple[int, Any]]:
    """Les sept premières corrections du perceptron, au plus : l'exemple, puis le nouveau (w, b)."""
    Z = [label * vector(*np.atleast_1d(x), 1) for x, label in zip(X, y, strict=True)]
    w, steps = 0 * Z[0], []
    for i in list(range(len(Z))) * 7:
        if w @ Z[i] <= threshold:
            steps.append((i + 1, w := w + Z[i]))
    return steps[:7]


def narrated(steps: list[tuple[int, Any]]) -> str:
    return " ; ".join(f"l'exemple {i} donne ${tex(w)}$" for i, w in steps)


@problem(3, "Le perceptron pas à pas", 8, name="perceptron")
def perceptron_by_hand(rng: Random) -> PencilProblem | None:
    X, y = cloud(rng, 3), np.array(rng.sample([1, -1, rng.choice([-1, 1])], 3))
    if not 3 <= len(steps := corrections(X, y, 0)) <= 4:
        return None
    data, story, last, x = examples(X, y), narrated(steps), steps[-1][1], point(rng)
    terms = added(last * vector(*x, 1))
    return pose(
        locals(),
        r"""Le perceptron part de $\mathbf w = \mathbf 0$ et $b = 0$. Il parcourt ces exemples dans
        l'ordre, corrige chaque fois que $y_i f(\mathbf x_i) \le 0$, et s'arrête après un passage
        sans correction. $$@data$$""",
        ask("Combien de corrections fait-il ?", len(steps),
            r"""Une correction ajoute $y_i (\mathbf x_i, 1)$ à $(\mathbf w, b)$ : @story. Tous les
            scores signés sont alors strictement positifs, après $@R$ corrections.""", 3),
        ask(r"Quel score donne-t-il finalement à $\mathbf x = @x$ ?", last @ vector(*x, 1),
            "$@terms = @R$."),
        explain("Que ferait-il sur des exemples qu'aucune droite ne sépare ?",
            """Il ne s'arrêterait jamais, car un passage sans correction prouverait qu'ils sont
            séparables (1 point)."""),
    )


@problem(3, "Un tour d'AdaBoost", 8, name="adaboost")
def boosting_round(rng: Random) -> PencilProblem | None:
    m = rng.choice([10, 12, 16, 20, 25])
    k = rng.randint(2, (m - 1) // 3)
    again, fresh = rng.randint(1, 2), rng.randint(1, 3)
    eps, heavy, light, right = Fraction(k, m), Fraction(1, 2 * k), Fraction(1, 2 * (m - k)), m - k
    if (second := again * heavy + fresh * light) >= Fraction(1, 2):
        return None
    return pose(
        locals(),
        r"""AdaBoost part de $@m$ exemples de même poids. Sa première souche en classe mal $@k$. On
        rappelle qu'une souche d'erreur pondérée $\varepsilon$ reçoit le poids $\frac12 \ln\frac{1 -
        \varepsilon}{\varepsilon}$.""",
        ask(r"Quel poids $\alpha_1$ reçoit-elle ?", log((1 - eps) / eps) / 2,
            r"$\varepsilon_1 = @k/@m$, donc $\alpha_1 = \tfrac12 \ln(@right/@k) \approx @R$."),
        ask("Quel est, au deuxième tour, le poids d'un exemple qu'elle classe mal ?", heavy,
            r"""Il est multiplié par $e^{\alpha_1}/Z_1 = 1/(2\varepsilon_1)$, et vaut $@R$ :
            ensemble, les exemples mal classés pèsent un demi.""", 2),
        ask("""Une autre souche se trompe sur $@again$ de ces $@k$ exemples, et sur $@fresh$ des
            autres. Quelle est son erreur pondérée au deuxième tour ?""", second,
            r"""Les $@right$ autres se partagent l'autre moitié du poids : $@again \times @heavy +
            @fresh \times @light = @R$.""", 2),
    )


@problem(3, "Régler par validation croisée", 6, name="validation-croisee")
def cross_validation(rng: Random) -> PencilProblem | None:
    size, radii = rng.choice([10, 20, 25, 50]), vector(1, 2, 4)
    errors = np.array([[rng.randint(0, 6) for _ in range(4)] for _ in radii])
    totals, m = errors.sum(1), 4 * size
    if len(set(totals)) < 3:
        return None
    data = grid(
        (r"\text{pli}", range(1, 5)), *((f"r = {r}", e) for r, e in zip(radii, errors, strict=True))
    )
    best, least = radii[totals.argmin()], int(totals.min())
    return pose(
        locals(),
        """On règle le rayon des boules par validation croisée à quatre plis, sur $@m$ exemples. Le
        tableau donne le nombre d'erreurs sur chaque pli. $$@data$$""",
        ask("Quel est le taux d'erreur de validation croisée du rayon retenu ?", Fraction(least, m),
            """Les totaux sont $@totals$ : on retient $r = @best$. Son total, divisé par $@m$, donne
            $@R$.""", 2),
        ask("Combien d'entraînements aura-t-il fallu pour livrer le classificateur final ?",
            errors.size + 1,
            r"""Un par rayon et par pli, puis un dernier sur tous les exemples : $3 \times 4 + 1 =
            @R$."""),
        explain("Pourquoi ne pas choisir le rayon d'après l'erreur d'entraînement ?",
            """Elle ne peut que croître avec le rayon (1 point) : on prendrait toujours le plus
            petit, qui apprend par cœur (1 point)."""),
    )
