"""Chapitre 12 : trois variantes de la marge souple, de leur lagrangien à un cas résolu."""

from fractions import Fraction
from random import Random

import numpy as np

from hyperplan_cours.problems.model import (
    PencilProblem,
    ask,
    examples,
    explain,
    pose,
    problem,
    vector,
)

GRANTED = "On admet la dualité forte, et que les conditions KKT caractérisent l'optimum."


@problem(12, "Des ressorts quadratiques", 35, name="ressorts-quadratiques")
def squared_slacks(rng: Random) -> PencilProblem | None:
    gap = rng.choice([1, 2])
    C = rng.choice([Fraction(2), Fraction(1, 2), Fraction(2, 3 * gap)])
    start, beyond, granted = rng.randint(-3, 3), rng.randint(2, 5), GRANTED
    x = vector(start, start + gap, start + gap + beyond)
    y = np.array([-1, 1, 1])
    a = 2 / (gap**2 + 2 / C)
    w, xi, curve, data = a * gap, a / C, Fraction(gap**2, 2) + 1 / C, examples(x, y)
    b = 1 - xi - w * x[1]
    if (last := w * x[2] + b) <= 1:
        return None
    return pose(
        locals(),
        r"""Avec $f(\mathbf x) = \mathbf w \cdot \phi(\mathbf x) + b$ et $C > 0$, on fait payer le
        carré des ressorts : $$\min_{\mathbf w, b, \xi}\ \tfrac12 \Vert\mathbf w\Vert^2 + \tfrac C2
        \sum_i \xi_i^2$$ sous les seules contraintes $y_i f(\mathbf x_i) \ge 1 - \xi_i$. Les deux
        classes sont présentes, et $K_{ij} = \phi(\mathbf x_i) \cdot \phi(\mathbf x_j)$.
        @granted""",
        explain(r"""Écrivez le lagrangien, avec des multiplicateurs $a_i \ge 0$. Montrez que la
            stationnarité s'écrit $$\mathbf w = \sum_i a_i y_i \phi(\mathbf x_i), \quad \sum_i a_i
            y_i = 0, \quad a_i = C\xi_i.$$""",
            r"""$L = \frac12 \Vert\mathbf w\Vert^2 + \frac C2 \sum_i \xi_i^2 - \sum_i a_i \big(y_i
            f(\mathbf x_i) - 1 + \xi_i\big)$ (1 point). Son gradient en $\mathbf w$ est $\mathbf w -
            \sum_i a_i y_i \phi(\mathbf x_i)$, et sa dérivée en $b$ est $-\sum_i a_i y_i$ (1 point).
            Sa dérivée en $\xi_i$ est $C\xi_i - a_i$ (1 point)."""),
        explain(r"""Montrez que le dual consiste à maximiser $$\sum_i a_i - \tfrac12 \sum_{i, j} a_i
            a_j y_i y_j K_{ij} - \tfrac{1}{2C} \sum_i a_i^2.$$ Sous quelles contraintes ?
            Comparez-les à celles de la marge souple ordinaire.""",
            r"""Le terme en $b$ disparaît, et ceux en $\mathbf w$ donnent $-\frac12
            \Vert\mathbf w\Vert^2$, où $\Vert\mathbf w\Vert^2$ est la somme double (1 point). Ceux
            en $\xi_i$ donnent $a_i^2/(2C) - a_i^2/C$, et il reste $\sum_i a_i$ (1 point). Les
            contraintes sont $a_i \ge 0$ et $\sum_i a_i y_i = 0$ : le plafond $a_i \le C$ a disparu
            (1 point)."""),
        explain(r"""Montrez qu'à l'optimum, $a_i = C \max\big(0, 1 - y_i f(\mathbf x_i)\big)$. Un
            vecteur de support peut-il être sur le bord de la bande ?""",
            r"""Si $a_i > 0$, la complémentarité donne $1 - y_i f(\mathbf x_i) = \xi_i = a_i/C > 0$
            (1 point). Si $a_i = 0$, alors $\xi_i = 0$, et la contrainte donne $1 - y_i
            f(\mathbf x_i) \le 0$ (1 point). Non : un vecteur de support vérifie $y_i f(\mathbf x_i)
            < 1$ (1 point)."""),
        ask("""Avec le noyau linéaire et $C = @C$, cherchez une solution du dual où $a_3 = 0$.
            Déduisez-en $w$ et $b$, puis prouvez que c'est l'optimum. $$@data$$""", b,
            r"""L'égalité impose $a_1 = a_2 = a$, et le dual devient $2a - @curve \times a^2$
            (1 point). Il est maximal en $a = @a$, d'où $w = a(x_2 - x_1) = @w$ (1 point). Par c),
            $f(x_2) = 1 - a/C = 1 - @xi$, d'où $b = @R$ (1 point). On vérifie que $-f(x_1) =
            f(x_2)$, et que $f(x_3) = @last \ge 1$ : les conditions KKT sont remplies
            (1 point)."""),
        explain(r"""En général, montrez que la valeur optimale du primal est $\frac12 \sum_i a_i$,
            et que le nombre d'erreurs d'entraînement ne dépasse pas $\frac1C \sum_i a_i$.""",
            r"""La somme des conditions de complémentarité est $\sum_i a_i y_i f(\mathbf x_i) +
            \sum_i a_i \xi_i = \sum_i a_i$ (1 point). Par a), son membre de gauche vaut
            $\Vert\mathbf w\Vert^2 + C\sum_i \xi_i^2$, le double de l'objectif (1 point). Par c),
            chaque exemple mal classé a un multiplicateur d'au moins $C$ (1 point)."""),
        explain("""À l'optimum, un exemple mal étiqueté a le score signé $-9$. Quel est son
            multiplicateur ? Que serait-il avec la marge souple ordinaire ? Concluez.""",
            r"""Il vaut $10\,C$, contre $C$ (1 point). L'influence d'un exemple aberrant n'est plus
            plafonnée : cette variante y est plus sensible (1 point)."""),
    )


@problem(12, "Deux prix inégaux", 40, name="prix-inegaux")
def unequal_prices(rng: Random) -> PencilProblem | None:
    start, gap, cheap = rng.randint(-2, 3), rng.choice([1, 2]), Fraction(rng.choice([1, 2, 4]), 10)
    end, dear, w, granted = start + gap, cheap * rng.choice([2, 5, 10]), cheap * gap, GRANTED
    width, left, price = rng.choice([4, 5]), rng.randint(-3, 1), rng.choice([1, 2, 10])
    middle, right = left + rng.randint(1, width - 1), left + width
    first, second = (Fraction(price * part, width) for part in (right - middle, middle - left))
    curve, peak, moment = Fraction(gap**2, 2), Fraction(2, gap**2), price * middle
    return pose(
        locals(),
        r"""Manquer un positif est plus grave qu'une fausse alerte. Avec $f(\mathbf x) = \mathbf w
        \cdot \phi(\mathbf x) + b$, on minimise donc $$\tfrac12 \Vert\mathbf w\Vert^2 + \sum_i C_i\,
        \xi_i$$ sous les contraintes $y_i f(\mathbf x_i) \ge 1 - \xi_i$ et $\xi_i \ge 0$. Le prix
        $C_i$ vaut $C_+ > 0$ pour les $m_+$ positifs, et $C_- > 0$ pour les $m_-$ négatifs ; les
        deux classes sont présentes. @granted""",
        explain(r"""Écrivez le lagrangien, avec les multiplicateurs $a_i$ et $\mu_i$ des deux
            familles de contraintes. Montrez que la stationnarité s'écrit $$\mathbf w = \sum_i a_i
            y_i \phi(\mathbf x_i), \quad \sum_i a_i y_i = 0, \quad a_i + \mu_i = C_i.$$""",
            r"""$L = \frac12 \Vert\mathbf w\Vert^2 + \sum_i C_i \xi_i - \sum_i a_i \big(y_i
            f(\mathbf x_i) - 1 + \xi_i\big) - \sum_i \mu_i \xi_i$, avec $a_i, \mu_i \ge 0$
            (1 point). Son gradient en $\mathbf w$ et sa dérivée en $b$ donnent les deux premières
            égalités (1 point). Sa dérivée en $\xi_i$ est $C_i - a_i - \mu_i$ (1 point)."""),
        explain(r"""Déduisez-en que le dual consiste à maximiser $\sum_i a_i - \frac12 \Vert\sum_i
            a_i y_i \phi(\mathbf x_i)\Vert^2$ sous les contraintes $0 \le a_i \le C_i$ et $\sum_i
            a_i y_i = 0$.""",
            r"""Les termes en $b$ et en $\xi_i$ disparaissent, et il reste $\frac12
            \Vert\mathbf w\Vert^2 - \Vert\mathbf w\Vert^2 + \sum_i a_i$ (1 point). On élimine
            $\mu_i$, dont la positivité devient $a_i \le C_i$ (1 point)."""),
        explain(r"""Montrez qu'à l'optimum, $a_i < C_i$ entraîne $y_i f(\mathbf x_i) \ge 1$, et que
            $a_i > 0$ entraîne $y_i f(\mathbf x_i) \le 1$. On admettra que, pour $\mathbf a$
            admissible et $\mathbf w$ donné par a), ces implications suffisent à l'optimalité.""",
            r"""La complémentarité s'écrit $\mu_i \xi_i = 0$ et $a_i \big(y_i f(\mathbf x_i) - 1 +
            \xi_i\big) = 0$ (1 point). Si $a_i < C_i$, alors $\mu_i > 0$, donc $\xi_i = 0$, et la
            contrainte conclut (1 point). Si $a_i > 0$, alors $y_i f(\mathbf x_i) = 1 - \xi_i \le 1$
            (1 point)."""),
        ask("""Avec le noyau linéaire, $x_1 = @start$ est négatif et $x_2 = @end$ est positif ; $C_-
            = @cheap$ et $C_+ = @dear$. Résolvez le dual, puis calculez $w$ et $b$.""", 1 - w * end,
            r"""On a $a_1 = a_2 = a$, et l'objectif $2a - @curve \times a^2$ croît jusqu'à $a =
            @peak$ (1 point). Le plus bas des deux plafonds l'arrête à $a = @cheap$, d'où $w = a(x_2
            - x_1) = @w$ (1 point). Comme $0 < a_2 < C_+$, on a $f(x_2) = 1$, et $b = @R$
            (1 point)."""),
        explain(r"""Un prix trop élevé peut tout gâcher. Supposons que le score constant $\mathbf w
            = \mathbf 0$, $b = 1$ soit optimal. Montrez que $a_i = C_-$ pour tous les négatifs, puis
            que $m_+ C_+ \ge m_- C_-$, et enfin que la moyenne des exemples négatifs, dans l'espace
            de $\phi$, est une moyenne pondérée des exemples positifs. Cela peut-il arriver si les
            classes sont séparables ?""",
            r"""Un négatif a le score signé $-1 < 1$, donc $a_i = C_-$ par c) (1 point). Sur les
            exemples positifs, la somme des $a_i$ vaut alors $m_- C_-$, et ne dépasse pas $m_+ C_+$
            (1 point). L'égalité $\mathbf w = \mathbf 0$, divisée par $m_- C_-$, s'écrit
            $$\frac{1}{m_-} \sum_{y_i = -1} \phi(\mathbf x_i) = \sum_{y_i = +1} \frac{a_i}{m_-
            C_-}\, \phi(\mathbf x_i),$$ où les poids sont positifs ou nuls, et de somme 1 (1 point).
            Non : un score affine qui sépare les classes serait en ce point à la fois négatif et
            positif (1 point)."""),
        ask("""Avec le noyau linéaire, les positifs sont en $@left$ et en $@right$, et l'unique
            négatif en $@middle$ ; $C_- = @price$. À partir de quel $C_+$ le score constant $f = 1$
            est-il optimal ?""", max(first, second),
            r"""Les multiplicateurs $a$ et $a'$ des positifs doivent vérifier $a + a' = @price$ et
            $@(left) \times a + @(right) \times a' = @moment$ (1 point), soit $a = @first$ et $a' =
            @second$ (1 point). Leur score signé valant 1, il faut et il suffit qu'ils tiennent sous
            leur plafond : $C_+ \ge @R$ (1 point)."""),
    )


@problem(12, "Une SVM à une seule classe", 40, name="une-classe")
def one_class(rng: Random) -> PencilProblem | None:
    x, nu = vector(*sorted(rng.sample(range(1, 11), 5))), Fraction(1, rng.choice([2, 4]))
    cap, granted = 1 / (5 * nu), GRANTED
    a = vector(*(min(cap, max(0, 1 - i * cap)) for i in range(5)))
    w, free = a @ x, int(1 / cap) + 1
    edge = x[free - 1]
    return pose(
        locals(),
        r"""On n'a que des exemples normaux $\mathbf x_1, \dots, \mathbf x_m$, et l'on veut rejeter
        ce qui ne leur ressemble pas. On les sépare de l'origine : avec $g(\mathbf x) = \mathbf w
        \cdot \phi(\mathbf x)$ et $0 < \nu < 1$, on résout $$\min_{\mathbf w, \tau, \xi}\ \tfrac12
        \Vert\mathbf w\Vert^2 - \tau + \frac{1}{\nu m} \sum_i \xi_i$$ sous les contraintes
        $g(\mathbf x_i) \ge \tau - \xi_i$ et $\xi_i \ge 0$. Un point est *rejeté* si $g(\mathbf x) <
        \tau$. On note $K$ la matrice de Gram. @granted""",
        explain(r"""Écrivez le lagrangien, avec les multiplicateurs $a_i$ et $\mu_i$ des deux
            familles de contraintes. Montrez que la stationnarité s'écrit $$\mathbf w = \sum_i a_i
            \phi(\mathbf x_i), \quad \sum_i a_i = 1, \quad a_i + \mu_i = \frac{1}{\nu m}.$$""",
            r"""$L = \frac12 \Vert\mathbf w\Vert^2 - \tau + \frac{1}{\nu m} \sum_i \xi_i - \sum_i
            a_i \big(g(\mathbf x_i) - \tau + \xi_i\big) - \sum_i \mu_i \xi_i$, avec $a_i, \mu_i \ge
            0$ (1 point). Son gradient en $\mathbf w$ est $\mathbf w - \sum_i a_i \phi(\mathbf x_i)$
            (1 point). Ses dérivées en $\tau$ et en $\xi_i$ sont $\sum_i a_i - 1$ et $\frac{1}{\nu
            m} - a_i - \mu_i$ (1 point)."""),
        explain(r"""Déduisez-en que le dual revient à minimiser $\frac12 \mathbf a^\top K \mathbf a$
            sous les contraintes $0 \le a_i \le \frac{1}{\nu m}$ et $\sum_i a_i = 1$.""",
            r"""Les termes en $\tau$ et en $\xi_i$ disparaissent. Il reste $-\frac12
            \Vert\mathbf w\Vert^2 = -\frac12 \mathbf a^\top K \mathbf a$, à maximiser (1 point). La
            positivité de $\mu_i$ devient le plafond de $a_i$ (1 point)."""),
        explain(r"""Montrez qu'à l'optimum, $a_i < \frac{1}{\nu m}$ entraîne $g(\mathbf x_i) \ge
            \tau$, et que $a_i > 0$ entraîne $g(\mathbf x_i) \le \tau$.""",
            r"""La complémentarité s'écrit $\mu_i \xi_i = 0$ et $a_i \big(g(\mathbf x_i) - \tau +
            \xi_i\big) = 0$ (1 point). Sous le plafond, $\mu_i > 0$, donc $\xi_i = 0$, et la
            contrainte conclut (1 point). Si $a_i > 0$, alors $g(\mathbf x_i) = \tau - \xi_i \le
            \tau$ (1 point)."""),
        explain(r"""Montrez qu'au plus $\nu m$ exemples sont rejetés, et qu'au moins $\nu m$ sont
            des vecteurs de support.""",
            r"""Par c), un exemple rejeté a le multiplicateur $\frac{1}{\nu m}$ (1 point). La somme
            des $a_i$ valant 1, il y en a au plus $\nu m$ (1 point). Chaque vecteur de support
            apporte au plus $\frac{1}{\nu m}$ à cette somme : il en faut au moins $\nu m$
            (1 point)."""),
        ask(r"""Avec le noyau linéaire et $\nu = @nu$, les cinq exemples sont les nombres $@x$.
            Résolvez le dual, puis calculez $\tau$. Quels nombres sont rejetés ?""", w * edge,
            r"""On minimise $\frac12 (\sum_i a_i x_i)^2$, où les $x_i$ sont positifs : il faut
            charger les plus petits d'abord, jusqu'au plafond $@cap$ (1 point). Ainsi $\mathbf a =
            @a$ et $w = @w$ (1 point). L'exemple @free n'est ni à 0 ni au plafond, donc $\tau = @w
            \times @edge = @R$ (1 point). On rejette les $x < @edge$, et aucun grand nombre, si
            aberrant soit-il (1 point)."""),
        explain(r"""Montrez qu'avec le noyau linéaire et des exemples centrés, $\mathbf w =
            \mathbf 0$. Montrez qu'avec le noyau gaussien, au contraire, $\tau > 0$ et tout point
            assez éloigné des exemples est rejeté.""",
            r"""Les $a_i = 1/m$ sont admissibles, car $\nu < 1$, et donnent $\mathbf w =
            \mathbf 0$ : c'est le minimum de $\frac12 \Vert\mathbf w\Vert^2$ (1 point). Avec le
            noyau gaussien, $g = \sum_j a_j k(\mathbf x_j, \cdot)$ est strictement positive, et un
            vecteur de support donne $\tau \ge g(\mathbf x_i) > 0$ (1 point). Or $g$ tend vers 0
            loin des exemples (1 point)."""),
        explain(r"""La probabilité de rejeter un *nouvel* exemple normal est-elle au plus $\nu$ ?
            Comment la borner ?""",
            r"""Rien ne l'assure : d) porte sur les exemples qui ont servi à apprendre $g$ et $\tau$
            (1 point). On compte les rejets sur des exemples normaux mis de côté, et l'on applique
            la borne sur l'ensemble test (1 point)."""),
    )
