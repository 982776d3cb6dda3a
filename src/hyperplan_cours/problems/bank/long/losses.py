"""Chapitres 13, 14 et 21 : ce que l'on tire d'une perte convexe."""

from fractions import Fraction
from itertools import accumulate
from math import ceil, exp, floor, log
from random import Random

from hyperplan_cours.problems.model import (
    PencilProblem,
    ask,
    down,
    explain,
    grid,
    pose,
    problem,
    up,
    vector,
)


@problem(13, "Retirer un exemple", 30, name="stabilite")
def stability(rng: Random) -> PencilProblem | None:
    r, reach = rng.choice([1, 2, 5]), Fraction(rng.randint(1, 3), 4)
    lam, m = r * r / (2 * reach), rng.choice([200, 250, 500, 1000])
    counts = list(accumulate(rng.randint(3, 14) for _ in range(5)))
    if lam.denominator == 3:
        return None
    data, exposed = grid(("t", vector(*range(5)) / 4), ("N(t)", counts)), counts[int(4 * reach)]
    return pose(
        locals(),
        r"""Une SVM linéaire sans biais minimise $J(\mathbf w) = H(\mathbf w) + \lambda
        \Vert\mathbf w\Vert^2$, où $\lambda > 0$ et $$H(\mathbf w) = \sum_{i=1}^m \ell(y_i\,
        \mathbf w \cdot \mathbf x_i), \qquad \ell(z) = \max(0, 1 - z).$$ Toutes les descriptions
        vérifient $\Vert\mathbf x\Vert \le r$. On note $\mathbf w^\star$ un minimum de $J$, et
        $\mathbf w'$ un minimum de l'objectif $J'$ obtenu en retirant l'exemple $j$, avec le même
        $\lambda$. On veut montrer qu'ils sont proches.""",
        explain(r"Montrez que $|\ell(z) - \ell(z')| \le |z - z'|$ pour tous réels $z$ et $z'$.",
            r"""Le nombre $\ell(z') + |z - z'|$ majore 0, et il majore $1 - z' + (z' - z) = 1 - z$ ;
            il majore donc $\ell(z)$ (1 point). On échange ensuite $z$ et $z'$ (1 point)."""),
        explain(r"""On admet que $-2\lambda \mathbf w^\star$ est un sous-gradient de $H$ en
            $\mathbf w^\star$. Montrez que, pour tout $\mathbf w$, $$J(\mathbf w) \ge
            J(\mathbf w^\star) + \lambda \Vert\mathbf w - \mathbf w^\star\Vert^2,$$ et que le
            minimum de $J$ est unique.""",
            r"""Par définition, $H(\mathbf w) \ge H(\mathbf w^\star) - 2\lambda\, \mathbf w^\star
            \cdot (\mathbf w - \mathbf w^\star)$ (1 point). Par ailleurs, $\Vert\mathbf w\Vert^2 =
            \Vert\mathbf w^\star\Vert^2 + 2\,\mathbf w^\star \cdot (\mathbf w - \mathbf w^\star) +
            \Vert\mathbf w - \mathbf w^\star\Vert^2$ (1 point). On ajoute $\lambda$ fois cette
            égalité, et les termes croisés s'annulent (1 point). Tout autre $\mathbf w$ a donc un
            objectif strictement plus grand (1 point)."""),
        explain(r"""En appliquant b) à $J$ et à $J'$, montrez que $$2\lambda \Vert\mathbf w' -
            \mathbf w^\star\Vert^2 \le \ell(y_j\, \mathbf w' \cdot \mathbf x_j) - \ell(y_j\,
            \mathbf w^\star \cdot \mathbf x_j).$$""",
            r"""Chacune des différences $J(\mathbf w') - J(\mathbf w^\star)$ et $J'(\mathbf w^\star)
            - J'(\mathbf w')$ vaut au moins $\lambda \Vert\mathbf w' - \mathbf w^\star\Vert^2$
            (1 point). On les additionne ; comme $J - J'$ est la perte de l'exemple $j$, il ne reste
            qu'elle (1 point)."""),
        explain(r"""Déduisez-en que $\Vert\mathbf w' - \mathbf w^\star\Vert \le r/(2\lambda)$, puis
            que le retrait ne change aucun score de plus de $r^2/(2\lambda)$.""",
            r"""Par a), puis Cauchy-Schwarz, le membre de droite de c) vaut au plus $|(\mathbf w' -
            \mathbf w^\star) \cdot \mathbf x_j| \le r \Vert\mathbf w' - \mathbf w^\star\Vert$
            (1 point). On divise par cette norme ; si elle est nulle, il n'y a rien à montrer
            (1 point). Enfin, $|(\mathbf w' - \mathbf w^\star) \cdot \mathbf x| \le r \times
            r/(2\lambda)$ (1 point)."""),
        ask(r"""Avec $m = @m$, $r = @r$ et $\lambda = @lam$, le tableau donne le nombre $N(t)$
            d'exemples tels que $y_i\, \mathbf w^\star \cdot \mathbf x_i \le t$. Sans réentraîner,
            majorez le taux d'erreur de la validation par omission. $$@data$$""",
            Fraction(exposed, m),
            r"""Un score change d'au plus $r^2/(2\lambda) = @reach$ (1 point). Un exemple dont le
            score signé dépasse ce nombre reste bien classé quand on l'omet (1 point). Le taux est
            donc au plus $@exposed/@m = @R$ (1 point)."""),
        explain(r"""On suppose $r^2 \le 2\lambda$. Sur la droite réelle, avec un seul exemple,
            positif, en $x = r$, montrez que la première inégalité de d) est une égalité.""",
            r"""Tant que $wr \le 1$, on a $J(w) = 1 - wr + \lambda w^2$, dont la dérivée s'annule en
            $r/(2\lambda)$. Ce point vérifie bien $wr \le 1$, et $J$ croît au-delà : c'est $w^\star$
            (1 point). Sans l'exemple, $J' = \lambda w^2$ et $w' = 0$ (1 point)."""),
    )


@problem(14, "La régression quantile", 35, name="quantile")
def quantile_regression(rng: Random) -> PencilProblem | None:
    y, loss = rng.sample(range(20, 60), 7), rng.choice([2, 3, 4])
    tau = Fraction(loss, loss + 1)
    rank, above, below = ceil(7 * tau), 7 * (1 - tau), 7 * tau
    ranked, most, least = sorted(y), floor(above), floor(below)
    return pose(
        locals(),
        r"""En régression, sous-estimer ne coûte pas toujours autant que surestimer. Soient $0 <
        \tau < 1$, $C > 0$, $f(\mathbf x) = \mathbf w \cdot \phi(\mathbf x) + b$ et $r_i = y_i -
        f(\mathbf x_i)$. On résout $$\min_{\mathbf w, b, \xi, \xi'}\ \tfrac12 \Vert\mathbf w\Vert^2
        + C \sum_i \big(\tau \xi_i + (1 - \tau) \xi_i'\big)$$ sous les contraintes $r_i \le \xi_i$,
        $-r_i \le \xi_i'$, $\xi_i \ge 0$ et $\xi_i' \ge 0$, dont les multiplicateurs sont, dans cet
        ordre, $a_i$, $a_i'$, $\mu_i$ et $\mu_i'$. On pose $c_i = a_i - a_i'$, et l'on note $K$ la
        matrice de Gram. On admet la dualité forte, et que les conditions KKT caractérisent
        l'optimum.""",
        explain(r"""Éliminez les ressorts : quelle perte fait-on payer à un résidu $r$ ? Que
            retrouve-t-on pour $\tau = 1/2$ ?""",
            r"""Les plus petits ressorts sont $\max(0, r)$ et $\max(0, -r)$ : la perte est $\tau r$
            si $r \ge 0$, et $(1 - \tau)|r|$ sinon (1 point). Pour $\tau = 1/2$, c'est $|r|/2$ : la
            régression à vecteurs de support avec $\varepsilon = 0$, et un prix divisé par deux
            (1 point)."""),
        explain(r"""Écrivez le lagrangien. Montrez que la stationnarité s'écrit $\mathbf w = \sum_i
            c_i \phi(\mathbf x_i)$, $\sum_i c_i = 0$, $a_i + \mu_i = C\tau$ et $a_i' + \mu_i' =
            C(1 - \tau)$.""",
            r"""En regroupant les termes, $L = \frac12 \Vert\mathbf w\Vert^2 + \sum_i c_i r_i +
            \sum_i (C\tau - a_i - \mu_i)\, \xi_i + \sum_i \big(C(1 - \tau) - a_i' - \mu_i'\big)\,
            \xi_i'$ (1 point). Comme $r_i = y_i - \mathbf w \cdot \phi(\mathbf x_i) - b$, les
            dérivées en $\mathbf w$ et en $b$ donnent les deux premières égalités (1 point). Les
            deux autres annulent les coefficients des ressorts (1 point)."""),
        explain(r"""Montrez que le dual consiste à maximiser $\mathbf y \cdot \mathbf c - \frac12
            \mathbf c^\top K \mathbf c$ sous les contraintes $\sum_i c_i = 0$ et $-C(1 - \tau) \le
            c_i \le C\tau$.""",
            r"""Il reste $L = \frac12 \Vert\mathbf w\Vert^2 + \mathbf y \cdot \mathbf c -
            \Vert\mathbf w\Vert^2$ (1 point), et $\Vert\mathbf w\Vert^2 = \mathbf c^\top K
            \mathbf c$ (1 point). Les multiplicateurs étant positifs ou nuls, $a_i$ parcourt $[0,
            C\tau]$ et $a_i'$ parcourt $[0, C(1 - \tau)]$ ; leur différence, qui seule compte,
            parcourt l'intervalle annoncé (1 point)."""),
        explain(r"""Montrez qu'à l'optimum, $r_i > 0$ entraîne $c_i = C\tau$. On admettra que, de
            même, $r_i < 0$ entraîne $c_i = -C(1 - \tau)$. Le modèle est-il parcimonieux ?""",
            r"""Si $r_i > 0$, alors $\xi_i > 0$, donc $\mu_i = 0$ et $a_i = C\tau$ (1 point). La
            contrainte $-r_i \le \xi_i'$ est stricte, donc $a_i' = 0$ (1 point). Non : tout exemple
            qui n'est pas exactement sur la courbe est un vecteur de support (1 point)."""),
        explain(r"""Soient $m_+$ et $m_-$ les nombres d'exemples strictement au-dessus et au-dessous
            de la courbe. Montrez que $m_+ \le (1 - \tau)\, m$ et que $m_- \le \tau m$.""",
            r"""Les $m_+$ coefficients valent $C\tau$, et les autres au moins $-C(1 - \tau)$
            (1 point). Ainsi $0 = \sum_i c_i \ge C\big(\tau m_+ - (1 - \tau)(m - m_+)\big) =
            C\big(m_+ - (1 - \tau) m\big)$ (1 point). De même, $0 \le C\big(\tau (m - m_-) - (1 -
            \tau) m_-\big) = C(\tau m - m_-)$ (1 point)."""),
        ask(r"""Une boulangère a noté la demande de pains de sept journées : $@y$. Un pain qui
            manque lui coûte $@loss$ fois plus qu'un invendu. Quel $\tau$ doit-elle prendre ? Avec
            un modèle constant ($\phi = \mathbf 0$), combien de pains cuira-t-elle ?""",
            ranked[rank - 1],
            r"""Un résidu positif est un manque : $\tau/(1 - \tau) = @loss$, soit $\tau = @tau$
            (1 point). Par e), $m_+ \le @most$ et $m_- \le @least$ (1 point). Cela ne fait que six
            journées : $b$ est l'une des sept demandes, celle de rang @rank par ordre croissant,
            soit $@R$ pains (1 point)."""),
    )


@problem(21, "Le dual de la régression logistique", 35, name="dual-logistique")
def logistic_dual(rng: Random) -> PencilProblem | None:
    C = rng.randint(1, 6)
    t = Fraction(rng.choice([10, 15, 20, 25, 30, 40]), 100)
    w = Fraction(rng.randint(1, 4), 2)
    a, entropy = C * t, -t * log(t) - (1 - t) * log(1 - t)
    v, half = 2 * a, w * w / 2
    dual, primal = down(2 * C * entropy - v * v / 2), up(2 * C * log(1 + exp(-w)) + half)
    if not 0.02 < primal - dual < 0.8:
        return None
    return pose(
        locals(),
        r"""Avec $f(\mathbf x) = \mathbf w \cdot \phi(\mathbf x) + b$ et $z_i = y_i f(\mathbf x_i)$,
        la régression logistique minimise $$J(\mathbf w, b) = \tfrac12 \Vert\mathbf w\Vert^2 + C
        \sum_i \ln(1 + e^{-z_i}).$$ Elle n'a pas de contrainte, et l'on va pourtant lui trouver un
        dual. On pose $\sigma(z) = 1/(1 + e^{-z})$ et, pour $0 < t < 1$, $H(t) = -t \ln t - (1 - t)
        \ln(1 - t)$. Un vecteur $\mathbf a$ est dit *admissible* si $0 < a_i < C$ et $\sum_i a_i y_i
        = 0$. On note alors $$\tilde L(\mathbf a) = C \sum_i H\Big(\frac{a_i}{C}\Big) - \tfrac12
        \Vert\mathbf v\Vert^2, \quad \text{où } \mathbf v = \sum_i a_i y_i \phi(\mathbf x_i).$$""",
        explain(r"""Montrez que $\ln(1 + e^{-z}) \ge H(t) - tz$ pour tout réel $z$ et tout $0 < t <
            1$, avec égalité si et seulement si $t = \sigma(-z)$.""",
            r"""La dérivée de $H(t) - tz$ par rapport à $t$ est $\ln\frac{1 - t}{t} - z$ (1 point).
            Elle décroît strictement, et s'annule en $t = 1/(1 + e^z) = \sigma(-z)$, qui est donc
            l'unique maximum (1 point). En ce point, $z = \ln\frac{1 - t}{t}$, et $H(t) - tz =
            -\ln(1 - t)$ (1 point). Or $1 - t = \sigma(z) = 1/(1 + e^{-z})$ (1 point)."""),
        explain(r"""Montrez que, pour tout $(\mathbf w, b)$ et tout $\mathbf a$ admissible,
            $$J(\mathbf w, b) \ge \tilde L(\mathbf a) + \tfrac12 \Vert\mathbf w -
            \mathbf v\Vert^2.$$""",
            r"""Avec $t = a_i/C$, la question a) donne $J \ge \frac12 \Vert\mathbf w\Vert^2 +
            C\sum_i H(a_i/C) - \sum_i a_i z_i$ (1 point). Comme $\sum_i a_i y_i = 0$, le biais
            disparaît : $\sum_i a_i z_i = \mathbf w \cdot \mathbf v$ (1 point). Enfin, $\frac12
            \Vert\mathbf w\Vert^2 - \mathbf w \cdot \mathbf v = \frac12 \Vert\mathbf w -
            \mathbf v\Vert^2 - \frac12 \Vert\mathbf v\Vert^2$ (1 point)."""),
        explain(r"""Soit $(\mathbf w, b)$ un minimum de $J$, et $a_i = C\sigma(-z_i)$. En annulant
            le gradient de $J$, montrez que $\mathbf a$ est admissible et que $\mathbf w =
            \mathbf v$. Concluez que le maximum de $\tilde L$ est le minimum de $J$.""",
            r"""La dérivée de la perte est $-\sigma(-z)$ : le gradient de $J$ est $\mathbf w -
            \mathbf v$ en $\mathbf w$, et $-\sum_i a_i y_i$ en $b$ (1 point). Les deux sont nuls, et
            $0 < \sigma < 1$ (1 point). Pour ces $a_i$, chaque inégalité a) est une égalité, donc
            $J(\mathbf w, b) = \tilde L(\mathbf a)$ (1 point). Par b), aucun vecteur admissible ne
            fait mieux (1 point)."""),
        ask("""Avec le noyau linéaire et $C = @C$, l'exemple $x_1 = 1$ est positif, et $x_2 = -1$
            négatif. Un solveur interrompu rend $w = @w$, $b = 0$ et $a_1 = a_2 = @a$. D'après
            b), de combien, au plus, $J(w, b)$ dépasse-t-il son minimum ?""",
            up(2 * C * (log(1 + exp(-w)) - entropy) + half + v * v / 2),
            r"""$J = @half + 2 \times @C \ln(1 + e^{-@w}) \le @primal$ (1 point). Le vecteur
            $\mathbf a$ est admissible, $v = @v$ et $H(@t) \approx @entropy$, d'où $\tilde L \ge
            @dual$ (1 point). Le minimum est entre $\tilde L$ et $J$, dont l'écart, avant tout
            arrondi, ne dépasse pas $@R$ (1 point)."""),
        explain(r"""Par quelle fonction affine faut-il remplacer $H$ pour que le maximum de $H(t) -
            tz$ sur $[0, 1]$ soit la perte charnière ? Que devient $\tilde L$ ? Expliquez, par les
            valeurs de $t$ qui atteignent ce maximum, pourquoi seule la SVM est parcimonieuse.""",
            r"""Avec $H(t) = t$, le maximum de $t(1 - z)$ est $\max(0, 1 - z)$ (1 point), et
            $\tilde L = \sum_i a_i - \frac12 \Vert\mathbf v\Vert^2$ est le dual de la SVM (1 point).
            Ce maximum est atteint en $t = 0$ dès que $z > 1$, alors que $\sigma(-z)$ ne s'annule
            jamais (1 point)."""),
    )
