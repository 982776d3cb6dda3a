"""Chapitres 3 à 5 : un perceptron à marge, l'abstention, et un ensemble test bruité."""

from fractions import Fraction
from random import Random

import numpy as np

from hyperplan_cours.problems.bank.guarantees import tail_bound
from hyperplan_cours.problems.bank.learning import corrections, narrated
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


@problem(3, "Un perceptron à marge", 30, name="perceptron-a-marge")
def perceptron_with_margin(rng: Random) -> PencilProblem | None:
    x = vector(*rng.sample(range(-3, 4), 3))
    y = np.array(rng.sample([1, -1, rng.choice([-1, 1])], 3))
    theta = rng.randint(2, 4)
    steps = corrections(x, y, theta)
    if not 3 <= len(steps) <= 5 or len(steps) == len(corrections(x, y, 0)):
        return None
    r, share = rng.randint(2, 10), rng.choice([Fraction(1, 4), Fraction(1, 3), Fraction(2, 5)])
    data = examples(x, y)
    story = narrated(steps)
    square = r * r
    needed = share * r * r / (1 - 2 * share)
    return pose(
        locals(),
        r"""Le perceptron s'arrête dès qu'il sépare les exemples, même de justesse. On le rend plus
        exigeant. Posons $Z_i = y_i (\mathbf x_i, 1)$, de sorte que la dernière coordonnée de
        $\mathbf w$ tient lieu de biais, et fixons $\theta > 0$. L'algorithme part de $\mathbf w_0 =
        \mathbf 0$, parcourt les exemples dans l'ordre, et ajoute $Z_i$ à $\mathbf w$ chaque fois
        que $\mathbf w \cdot Z_i \le \theta$. Il s'arrête après un passage sans correction. On note
        $\mathbf w_t$ son vecteur après $t$ corrections. On suppose que, pour tout $i$, $\Vert
        Z_i\Vert \le r$ et $\mathbf u \cdot Z_i \ge \rho$, où $\mathbf u$ est un vecteur unitaire et
        $\rho > 0$.""",
        ask(r"""Déroulez l'algorithme sur ces exemples, avec $\theta = @theta$. Combien fait-il de
            corrections ? $$@data$$""", len(steps),
            r"""On forme les $Z_i = (y_i x_i\,;\,y_i)$ (1 point). Dans l'ordre, @story
            (1 point). Tous les $\mathbf w \cdot Z_i$ dépassent alors $@theta$, après $@R$
            corrections (1 point)."""),
        explain(r"Revenons au cas général. Montrez que $\mathbf u \cdot \mathbf w_t \ge t\rho$.",
            r"""Une correction ajoute $\mathbf u \cdot Z_i \ge \rho$ à $\mathbf u \cdot
            \mathbf w$ (1 point), qui part de 0 : on conclut par récurrence (1 point)."""),
        explain(r"Montrez que $\Vert\mathbf w_t\Vert^2 \le t\,(r^2 + 2\theta)$.",
            r"""On a $\Vert\mathbf w + Z_i\Vert^2 = \Vert\mathbf w\Vert^2 + 2\,\mathbf w
            \cdot Z_i + \Vert Z_i\Vert^2$ (1 point). On ne corrige que si $\mathbf w
            \cdot Z_i \le \theta$ : chaque correction ajoute donc au plus $2\theta + r^2$ au
            carré de la norme (1 point)."""),
        explain(r"""Déduisez-en que l'algorithme s'arrête après au plus $(r^2 + 2\theta)/\rho^2$
            corrections.""",
            r"""Par Cauchy-Schwarz, $t\rho \le \mathbf u \cdot \mathbf w_t \le
            \Vert\mathbf w_t\Vert$ (1 point). Ainsi $t^2\rho^2 \le t\,(r^2 + 2\theta)$, et l'on
            divise par $t\rho^2$ (1 point)."""),
        explain(r"""Montrez que le vecteur final vérifie, pour tout $i$, $$\frac{\mathbf w \cdot
            Z_i}{\Vert\mathbf w\Vert} \ge \frac{\theta}{r^2 + 2\theta}\,\rho.$$""",
            r"""Le dernier passage n'a rien corrigé, donc $\mathbf w \cdot Z_i > \theta$
            (1 point). Par c) et d), $\Vert\mathbf w\Vert^2 \le (r^2 + 2\theta)^2/\rho^2$ (1 point).
            On divise la première inégalité par $\Vert\mathbf w\Vert \le (r^2 + 2\theta)/\rho$
            (1 point)."""),
        ask(r"""Pour $r = @r$ et $\rho = 1$, on prend le plus petit $\theta$ pour lequel le minorant
            de e) atteint $@share$. Combien de corrections faut-il prévoir, au plus ? Ce minorant
            peut-il atteindre $\rho/2$ ?""", square + 2 * needed,
            r"""On résout $\theta/(@square + 2\theta) = @share$ : $\theta = @needed$ (1 point), d'où
            au plus $@square + 2 \times @needed = @R$ corrections (1 point). Le minorant croît avec
            $\theta$ et tend vers $\rho/2$, sans l'atteindre (1 point)."""),
    )


@problem(4, "Le droit de s'abstenir", 25, name="abstention")
def abstention(rng: Random) -> PencilProblem | None:
    mass, c = vector(*rng.sample([1, 2, 3, 4], 4)) / 10, Fraction(rng.choice([15, 25]), 100)
    p = vector(rng.randint(0, 1), rng.randint(2, 4), rng.randint(6, 7), rng.randint(8, 9)) / 10
    doubt = np.minimum(p, 1 - p)
    data = grid(("x", range(1, 5)), ("D(x)", mass), ("p(x)", p))
    actions = ", ".join(
        "s'abstient" if u > c else f"répond ${1 if v > 0.5 else -1:+d}$"
        for u, v in zip(doubt, p, strict=True)
    )
    costs = mass * vector(*(min(u, c) for u in doubt))
    terms, bayes = added(costs), mass @ doubt
    return pose(
        locals(),
        r"""Un système de diagnostic $g$ peut répondre $+1$, répondre $-1$, ou s'abstenir et
        renvoyer le patient à un médecin. Une bonne réponse coûte 0, une erreur 1, et une abstention
        $c$, avec $0 < c < 1/2$. On note $L(g)$ son coût moyen sous $D$. La description $x$ prend un
        nombre fini de valeurs, de probabilités $D(x)$. On pose $p(x) = \Pr(y = +1 \mid x)$ et $q(x)
        = \min\big(p(x), 1 - p(x)\big)$ ; le risque de Bayes est donc $R^\star = \sum_x D(x)\,
        q(x)$.""",
        explain(r"""Donnez le coût moyen de chacune des trois décisions, sachant $x$. Déduisez-en
            que le plus petit coût possible est $$L^\star = \sum_x D(x) \min\big(q(x), c\big),$$ et
            qu'on l'atteint en s'abstenant si $q(x) > c$, et en donnant sinon l'étiquette la plus
            probable.""",
            """Répondre $+1$ coûte $1 - p(x)$, répondre $-1$ coûte $p(x)$, s'abstenir coûte $c$
            (1 point). $L(g)$ est la somme de ces coûts, pondérés par $D(x)$, et la décision se
            choisit séparément en chaque $x$ (1 point). La meilleure réponse coûte $q(x)$ ; on lui
            préfère l'abstention si $c < q(x)$ (1 point)."""),
        ask(r"Avec $c = @c$, donnez la meilleure décision en chaque $x$, puis $L^\star$. $$@data$$",
            costs.sum(),
            r"""Les $q(x)$ valent $@doubt$. Dans l'ordre, le système @actions (1 point). Alors
            $L^\star = @terms = @R$, contre $R^\star = @bayes$ sans abstention (1 point)."""),
        explain(r"""En général, montrez que la règle de a) s'abstient avec une probabilité d'au plus
            $R^\star/c$.""",
            r"""Soit $A$ l'ensemble des $x$ tels que $q(x) > c$. Comme $q \ge 0$, on a $R^\star \ge
            \sum_{x \in A} D(x)\, q(x)$ (1 point), qui vaut au moins $c \Pr(x \in A)$ (1 point).
            C'est l'inégalité de Markov."""),
        explain(r"""On ne connaît de $p$ qu'une estimation $\hat p$, avec $|\hat p(x) - p(x)| \le
            \varepsilon$ pour tout $x$. Le système $\hat g$ prend la décision qui serait la
            meilleure si $\hat p$ était exacte. Montrez que $L(\hat g) \le L^\star +
            2\varepsilon$.""",
            r"""Notons $\hat L$ le coût calculé avec $\hat p$. En chaque $x$, le coût de chaque
            décision change d'au plus $\varepsilon$, donc $|\hat L(g) - L(g)| \le \varepsilon$ pour
            tout $g$ (1 point). Or $\hat g$ minimise $\hat L$ (1 point). Si $g^\star$ minimise $L$,
            il vient $L(\hat g) \le \hat L(\hat g) + \varepsilon \le \hat L(g^\star) + \varepsilon
            \le L^\star + 2\varepsilon$ (1 point)."""),
        explain(r"""Soit $L_S(g)$ le coût moyen, sur $S \sim D^m$, d'un système $g$ fixé d'avance.
            Montrez que son espérance est $L(g)$, et sa variance au plus $L(g)\big(1 -
            L(g)\big)/m$.""",
            r"""C'est la moyenne de $m$ coûts $Z_i$ indépendants, d'espérance $L(g)$ : elle a cette
            espérance, et la variance $\operatorname{Var}(Z_1)/m$ (1 point). Comme $0 \le Z_1 \le
            1$, on a $Z_1^2 \le Z_1$ (1 point), d'où $\operatorname{Var} Z_1 \le L(g) - L(g)^2$
            (1 point)."""),
        explain("""Un vendeur annonce « 0,1 % d'erreurs sur les cas où le système répond ». Pourquoi
            ce nombre ne suffit-il pas à juger le système ?""",
            """On l'abaisse en ne répondant que sur les cas faciles : s'il s'abstient presque
            toujours, le système coûte presque $c$. Il faut aussi le taux d'abstention
            (1 point)."""),
    )


@problem(5, "Des étiquettes de test bruitées", 30, name="test-bruite")
def noisy_test_labels(rng: Random) -> PencilProblem | None:
    n, eta = rng.choice([200, 400, 500, 1000]), Fraction(rng.choice([2, 4, 5, 10]), 100)
    k = int(n * (eta + Fraction(rng.randint(3, 9), 100)))
    B, scale = tail_bound(k, n, Fraction(1, 20)), 1 - 2 * eta
    return pose(
        locals(),
        r"""Un classificateur $h$, fixé d'avance, est évalué sur $n$ exemples tirés indépendamment
        selon $D$. Mais l'expert qui les étiquette se trompe : il inverse chaque étiquette avec une
        probabilité $\eta < 1/2$, indépendamment de tout le reste. On n'observe que le nombre $K$ de
        désaccords entre $h$ et l'expert. On note $\tilde R$ la probabilité d'un désaccord, $R$ le
        vrai risque de $h$, et $B(k, n, \delta)$ la borne sur l'ensemble test.""",
        explain(r"Montrez que $\tilde R = \eta + (1 - 2\eta) R$.",
            r"""Il y a désaccord quand un seul des deux se trompe (1 point). Par indépendance,
            $\tilde R = R(1 - \eta) + (1 - R)\eta$, que l'on développe (1 point)."""),
        explain(r"""Quelle est la loi de $K$ ? Déduisez-en un estimateur sans biais de $R$, quand
            $\eta$ est connu.""",
            r"""Les désaccords sont indépendants : $K$ est binomiale, de paramètres $n$ et
            $\tilde R$ (1 point). Comme $\mathbb E\, K/n = \tilde R$, l'espérance de $(K/n -
            \eta)/(1 - 2\eta)$ est $R$ (1 point)."""),
        explain(r"""Montrez qu'avec probabilité au moins $1 - \delta$, $$R \le \frac{B(K, n, \delta)
            - \eta}{1 - 2\eta}.$$""",
            r"""Les exemples étiquetés par l'expert sont i.i.d., $h$ n'en dépend pas, et son risque
            sur eux est $\tilde R$ (1 point). Le théorème donne donc $\tilde R \le B(K, n, \delta)$
            avec probabilité au moins $1 - \delta$ (1 point). On remplace $\tilde R$ par sa valeur,
            et l'on divise par $1 - 2\eta > 0$ (1 point)."""),
        ask(r"""On compte $@k$ désaccords sur $@n$, et une table donne $B = @B$ pour $\delta =
            0{,}05$. Que garantit-on si $\eta = @eta$ ?""", up((B - eta) / scale),
            r"""$(@B - @eta)/@scale \le @R$ (1 point). Avec une confiance de 95 % sur le tirage du
            test et des erreurs de l'expert, le vrai risque ne dépasse pas $@R$ (1 point)."""),
        explain(r"""On sait seulement que $\eta_1 \le \eta \le \eta_2 < 1/2$, et l'on a obtenu $B <
            1/2$. Laquelle de ces deux valeurs faut-il mettre dans la formule de c) ? Commentez.""",
            r"""La dérivée du majorant par rapport à $\eta$ est $(2B - 1)/(1 - 2\eta)^2$ (1 point).
            Elle est négative : le pire cas est $\eta_1$ (1 point). Être prudent, c'est ici supposer
            l'expert *fiable*, car tout désaccord qu'on lui impute est retiré au classificateur
            (1 point)."""),
        ask(r"""Les exemples restent i.i.d., et l'expert se trompe encore avec probabilité $\eta$,
            mais peut-être sur les mêmes exemples difficiles que $h$. Montrez que $R \le \tilde R +
            \eta$, et que l'égalité est possible. Que garantit-on alors, avec les nombres de
            d) ?""", B + eta,
            r"""Si $h$ se trompe, ou bien il contredit l'expert, ou bien l'expert se trompe aussi :
            la borne de l'union conclut (1 point). Il y a égalité si l'expert ne se trompe que là où
            $h$ se trompe, ce qui est possible quand $\eta \le R$ : alors $\tilde R = R - \eta$
            (1 point). La borne sur $\tilde R$ tient toujours, d'où
            $R \le @B + @eta = @R$ (1 point)."""),
    )
