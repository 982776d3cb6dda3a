"""Chapitres 6 et 17 : le rasoir d'Occam, un changement de mesure, la largeur d'un nuage."""

from fractions import Fraction
from math import log, sqrt
from random import Random

from hyperplan_cours.problems.model import PencilProblem, ask, explain, pose, problem, up


@problem(6, "Le rasoir d'Occam", 35, name="occam")
def occam(rng: Random) -> PencilProblem | None:
    d = rng.choice([30, 40, 50, 100])
    j = rng.randint(2, 5)
    m = rng.choice([400, 500, 800, 1000, 2000])
    cost, flat, double = log(d + 1) + j * log(2 * d), d * log(3), 2 * d
    uniform = up((flat + log(20)) / m)
    return pose(
        locals(),
        r"""Un objet est décrit par $d$ attributs binaires. Une *règle* de longueur $j$, avec $0 \le
        j \le d$, choisit $j$ attributs et impose une valeur à chacun ; elle répond $+1$ quand
        toutes ses conditions sont remplies. Soit $\mathcal H$ l'ensemble des règles, $S \sim D^m$
        un échantillon et $\delta \in \left]0, 1\right[$. La distribution $P$ sur $\mathcal H$ est
        fixée avant de voir $S$, et ses poids sont non nuls. On rappelle que $1 - t \le e^{-t}$.""",
        explain(r"""Soit $h$ une règle fixée, telle que $R(h) > \varepsilon$. Montrez que
            $\Pr\big(R_S(h) = 0\big) \le e^{-m\varepsilon}$.""",
            r"""Les exemples étant indépendants, cette probabilité vaut $(1 - R(h))^m$ (1 point), et
            $1 - R(h) \le e^{-R(h)} \le e^{-\varepsilon}$ (1 point)."""),
        explain(r"""Montrez qu'avec probabilité au moins $1 - \delta$, *toutes* les règles sans
            erreur sur $S$ vérifient $$R(h) \le \frac1m \Big(\ln\frac{1}{P(h)} +
            \ln\frac1\delta\Big).$$""",
            r"""Notons $\varepsilon_h$ le membre de droite ; il ne dépend pas de $S$, et
            $e^{-m\varepsilon_h} = \delta P(h)$ (1 point). L'énoncé échoue pour $h$ si $R(h) >
            \varepsilon_h$ et $R_S(h) = 0$ : par a), avec probabilité au plus $\delta P(h)$
            (1 point). Par la borne de l'union, il échoue pour au moins une règle avec probabilité
            au plus $\sum_h \delta P(h) = \delta$ (1 point)."""),
        explain(r"""On partage le poids également entre les longueurs, puis entre les règles de même
            longueur. Calculez $P(h)$ pour une règle de longueur $j$, et montrez que
            $$\ln\frac{1}{P(h)} \le \ln(d + 1) + j \ln(2d).$$""",
            r"""Il y a $\binom{d}{j} 2^j$ règles de longueur $j$ (1 point), et $d + 1$ longueurs,
            donc $1/P(h) = (d + 1) \binom{d}{j} 2^j$ (1 point). On conclut par $\binom{d}{j} \le
            d^j$ (1 point)."""),
        ask(r"""Avec $d = @d$, une règle de longueur $@j$ ne fait aucune erreur sur $@m$ exemples.
            Que garantissent b) et c), pour $\delta = 0{,}05$ ? Qu'aurait donné la distribution
            uniforme sur $\mathcal H$ ?""", up((cost + log(20)) / m),
            r"""$\ln(@d + 1) + @j \ln @double \approx @cost$, d'où $R(h) \le (@cost + \ln 20)/@m \le
            @R$ (1 point). Chaque attribut est absent, imposé à 0 ou imposé à 1 : il y a $3^d$
            règles (1 point). La distribution uniforme donne donc $(@d \ln 3 + \ln 20)/@m \le
            @uniform$ : parier sur les règles courtes a payé (1 point)."""),
        explain(r"""Pour $h$ fixée et $t > 0$, on admet l'inégalité de Hoeffding : $\Pr\big(R(h) >
            R_S(h) + t\big) \le e^{-2mt^2}$. Montrez qu'avec probabilité au moins $1 - \delta$,
            toutes les règles vérifient $$R(h) \le R_S(h) + \sqrt{\frac{\ln(1/P(h)) +
            \ln(1/\delta)}{2m}}.$$ Pour une règle sans erreur, combien de fois plus d'exemples
            faut-il pour diviser cette borne par dix ? Et celle de b) ?""",
            r"""La racine $t_h$ vérifie $e^{-2mt_h^2} = \delta P(h)$ (1 point), et la borne de
            l'union conclut comme en b) (1 point). Il faut cent fois plus d'exemples ici, et dix
            fois plus en b) (1 point)."""),
        explain("""Une collègue choisit, après avoir vu $S$, la règle qui minimise la borne de e).
            Un collègue remarque que cette règle n'emploie que $@j$ attributs, supprime les autres,
            et recalcule la borne avec $d = @j$. Qui a encore une garantie ?""",
            """La première : l'énoncé vaut pour toutes les règles à la fois, donc pour celle qu'elle
            choisit après coup (1 point). Pas le second : ses attributs, donc sa distribution $P$,
            dépendent de $S$, alors que la démonstration fixe le seuil de chaque règle avant le
            tirage (1 point)."""),
    )


@problem(6, "Un changement de mesure", 40, name="changement-de-mesure")
def change_of_measure(rng: Random) -> PencilProblem | None:
    m = rng.choice([500, 1000, 2000, 2500])
    kl = rng.randint(1, 12)
    r = Fraction(rng.randint(5, 15), 100)
    price = kl + log(60)
    tried = [up(float(r) + price / lam + lam / (8 * m)) for lam in (50, 200, 800)]
    return pose(
        locals(),
        r"""On démontre une borne PAC-Bayes de bout en bout. L'ensemble de votants $\mathcal H$ est
        fini. La distribution $P$, dont les poids sont non nuls, le nombre $\lambda > 0$ et $\delta
        \in \left]0, 1\right[$ sont fixés avant le tirage de $S \sim D^m$. On abrège $\mathrm{KL}(Q
        \Vert P)$ en $\mathrm{KL}$. On admet qu'une divergence est positive ou nulle, et nulle
        seulement entre deux distributions égales.""",
        explain(r"""Soit $\psi$ une fonction réelle sur $\mathcal H$. On pose $Z = \mathbb E_{h \sim
            P}\, e^{\psi(h)}$ et $P_\psi(h) = P(h)\, e^{\psi(h)}/Z$. En calculant $\mathrm{KL}(Q
            \Vert P_\psi)$, montrez que toute distribution $Q$ vérifie $$\mathbb E_{h \sim Q}\,
            \psi(h) \le \mathrm{KL} + \ln Z,$$ avec égalité si et seulement si $Q = P_\psi$.""",
            r"""$P_\psi$ est une distribution, et $\ln\frac{Q(h)}{P_\psi(h)} = \ln\frac{Q(h)}{P(h)}
            - \psi(h) + \ln Z$ (1 point). La moyenne selon $Q$ donne $\mathrm{KL}(Q \Vert P_\psi) =
            \mathrm{KL} - \mathbb E_{h \sim Q}\, \psi(h) + \ln Z$ (1 point). Ce nombre est positif
            ou nul, et nul seulement pour $Q = P_\psi$ (1 point)."""),
        explain(r"""On admet qu'une variable $X$ à valeurs dans $[0, 1]$ vérifie $\mathbb E\,
            e^{t(\mathbb E X - X)} \le e^{t^2/8}$ pour tout $t$. Montrez que, pour un votant $h$
            fixé, $$\mathbb E_S\, e^{\lambda (R(h) - R_S(h))} \le e^{\lambda^2/(8m)}.$$""",
            r"""Soit $X_i$ l'indicatrice d'une erreur sur l'exemple $i$ : l'exposant est $\sum_i
            \frac{\lambda}{m}(\mathbb E X_i - X_i)$ (1 point). Par indépendance, l'espérance est un
            produit de $m$ facteurs (1 point). Avec $t = \lambda/m$, chacun vaut au plus
            $e^{\lambda^2/(8m^2)}$ (1 point)."""),
        explain(r"""On prend désormais $\psi(h) = \lambda\big(R(h) - R_S(h)\big)$, si bien que $Z$
            dépend de $S$. Montrez que $Z \le e^{\lambda^2/(8m)}/\delta$ avec probabilité au moins
            $1 - \delta$. Où sert-il que $P$ ne dépende pas de $S$ ?""",
            r"""Les poids $P(h)$ ne dépendant pas de $S$, ils sortent de l'espérance : $\mathbb E_S
            Z = \sum_h P(h)\, \mathbb E_S\, e^{\psi(h)}$ (1 point), qui vaut au plus
            $e^{\lambda^2/(8m)}$ par b) (1 point). Comme $Z > 0$, l'inégalité de Markov donne $\Pr(Z
            > \mathbb E_S Z/\delta) \le \delta$ (1 point)."""),
        explain(r"""Concluez qu'avec probabilité au moins $1 - \delta$, toutes les distributions $Q$
            vérifient $$R(G_Q) \le R_S(G_Q) + \frac{\mathrm{KL} + \ln(1/\delta)}{\lambda} +
            \frac{\lambda}{8m}.$$""",
            r"""On a $\mathbb E_{h \sim Q}\, \psi(h) = \lambda\big(R(G_Q) - R_S(G_Q)\big)$
            (1 point). Par a) et c), c'est au plus $\mathrm{KL} + \ln(1/\delta) + \lambda^2/(8m)$,
            et l'on divise par $\lambda$ (1 point). L'événement de c) ne fait intervenir aucune $Q$,
            et a) vaut pour toutes : l'énoncé est simultané (1 point)."""),
        explain("À l'aide de a), trouvez la distribution $Q$ qui minimise cette borne.",
            r"""Il s'agit de minimiser $\lambda R_S(G_Q) + \mathrm{KL}$. Avec $\psi = -\lambda R_S$,
            la question a) minore cette somme par $-\ln Z$, qui ne dépend pas de $Q$ (1 point).
            L'égalité a lieu pour $Q(h)$ proportionnel à $P(h)\, e^{-\lambda R_S(h)}$
            (1 point)."""),
        explain(r"""La distribution $Q$ a été apprise sur $S$. Minimisez le membre de droite de d)
            par rapport à $\lambda$. A-t-on démontré que ce minimum majore $R(G_Q)$ ?""",
            r"""Avec $A = \mathrm{KL} + \ln(1/\delta)$, la dérivée s'annule en $\lambda =
            \sqrt{8mA}$, et le minimum vaut $R_S(G_Q) + \sqrt{A/(2m)}$ (1 point). Non : ce $\lambda$
            dépend de $Q$, donc de $S$, alors que c) le suppose fixé d'avance (1 point)."""),
        ask(r"""On s'est donné d'avance les trois valeurs $\lambda = 50$, $200$ et $800$. Sur $m =
            @m$ exemples, on obtient $R_S(G_Q) = @r$ et $\mathrm{KL} = @kl$. Quelle est la meilleure
            borne sur $R(G_Q)$ que d) permette d'annoncer avec une confiance de 95 % ?""",
            min(tried),
            r"""Par la borne de l'union, chaque valeur reçoit $\delta = 0{,}05/3$, d'où $\mathrm{KL}
            + \ln 60 \approx @price$ (1 point). Les trois bornes, vraies ensemble, sont $@tried$ :
            on annonce $@R$ (1 point)."""),
    )


@problem(17, "La largeur du nuage", 30, name="largeur-du-nuage")
def cloud_width(rng: Random) -> PencilProblem | None:
    d, norm, m = rng.choice([2, 4, 10]), rng.choice([10, 20, 30]), rng.choice([999, 1999, 4999])
    r, square = Fraction(rng.randint(2, 9), 100), norm * norm
    kl, price = d / 2 * log(1 + square / d), log(20 * (m + 1))
    gibbs, plain = up(float(r) + sqrt((kl + price) / (2 * m))), Fraction(square, 2)
    return pose(
        locals(),
        r"""Les votants sont les séparateurs sans biais $h_{\mathbf v}(\mathbf x) =
        \operatorname{sgn}(\mathbf v \cdot \mathbf x)$ de $\mathbb R^d$, et l'a priori est $P =
        \mathcal N(\mathbf 0, I)$. Le cours prend $Q = \mathcal N(\mathbf w, I)$ ; on s'autorise ici
        $Q = \mathcal N(\mathbf w, \sigma^2 I)$, avec $\sigma > 0$. Un votant s'écrit donc
        $\mathbf v = \mathbf w + \sigma \mathbf g$, où $\mathbf g \sim \mathcal N(\mathbf 0, I)$.
        Aucun $\mathbf x_i$ n'est nul, et l'on pose $\psi_i = y_i
        \mathbf x_i/\Vert\mathbf x_i\Vert$. On note $\Phi(t) = \Pr(Z > t)$ la queue de la loi
        normale centrée réduite.""",
        explain(r"Montrez que $R_S(G_Q) = \frac1m \sum_i \Phi(\mathbf w \cdot \psi_i/\sigma)$.",
            r"""À un événement de probabilité nulle près, $h_{\mathbf v}$ se trompe sur l'exemple
            $i$ quand $\mathbf w \cdot \psi_i + \sigma\, \mathbf g \cdot \psi_i < 0$ (1 point).
            Comme $\psi_i$ est unitaire, $-\mathbf g \cdot \psi_i$ est normale centrée réduite
            (1 point). Elle dépasse $\mathbf w \cdot \psi_i/\sigma$ avec la probabilité annoncée,
            dont on prend la moyenne sur $i$ (1 point)."""),
        explain(r"""Montrez que le vote de majorité $B_Q$ est $h_{\mathbf w}$, quel que soit
            $\sigma$.""",
            r"""Par le même calcul, le poids des votants qui répondent $+1$ en $\mathbf x \ne
            \mathbf 0$ est $1 - \Phi\big(\mathbf w \cdot \mathbf x/(\sigma
            \Vert\mathbf x\Vert)\big)$ (1 point). Il dépasse $1/2$ si et seulement si $\mathbf w
            \cdot \mathbf x > 0$ (1 point)."""),
        explain(r"""La densité de $Q$ est $(2\pi\sigma^2)^{-d/2} e^{-\Vert\mathbf v -
            \mathbf w\Vert^2/(2\sigma^2)}$. Montrez que $$\mathrm{KL}(Q \Vert P) = \tfrac12
            \Vert\mathbf w\Vert^2 + \tfrac d2 \big(\sigma^2 - 1 - \ln \sigma^2\big).$$""",
            r"""Le logarithme du rapport des densités est $-\frac d2 \ln\sigma^2 - \frac12
            \Vert\mathbf g\Vert^2 + \frac12 \Vert\mathbf v\Vert^2$ (1 point). Sous $Q$, on a
            $\mathbb E \Vert\mathbf g\Vert^2 = d$ (1 point) et, comme $\mathbf g$ est centré,
            $\mathbb E \Vert\mathbf v\Vert^2 = \Vert\mathbf w\Vert^2 + d\sigma^2$ (1 point)."""),
        explain(r"""On fixe $\mathbf u = \mathbf w/\sigma$, ce qui fixe le vote et le risque de
            Gibbs. Montrez que la plus petite divergence possible est alors $$\tfrac d2 \ln\Big(1 +
            \frac{\Vert\mathbf u\Vert^2}{d}\Big).$$""",
            r"""Avec $s = \sigma^2$, la divergence vaut $\frac s2 (\Vert\mathbf u\Vert^2 + d) -
            \frac d2 - \frac d2 \ln s$ (1 point). Elle est convexe en $s$, et sa dérivée s'annule en
            $s = d/(d + \Vert\mathbf u\Vert^2)$ (1 point). Les deux premiers termes s'y compensent,
            et il reste $-\frac d2 \ln s$ (1 point)."""),
        ask(r"""Avec $d = @d$ et $m = @m$, un vecteur $\mathbf u$ de norme $@norm$ donne $R_S(G_Q) =
            @r$. Bornez le risque du vote, pour le meilleur $\sigma$ et $\delta = 0{,}05$, par la
            forme de McAllester : $$R(G_Q) \le R_S(G_Q) + \sqrt{\frac{\mathrm{KL}(Q \Vert P) +
            \ln\frac{m + 1}{\delta}}{2m}}.$$ Faut-il payer d'avoir choisi $\sigma$ après avoir vu
            $S$ ?""", up(2 * (float(r) + sqrt((kl + price) / (2 * m)))),
            r"""La divergence vaut environ $@kl$, au lieu de $@plain$ pour $\sigma = 1$, et $\ln((m
            + 1)/\delta) \approx @price$. Ainsi $R(G_Q) \le @gibbs$ (1 point) et, en doublant avant
            d'arrondir, $R(B_Q) \le @R$ (1 point). Il n'y a rien à payer : $\sigma$ est un paramètre
            de $Q$, et le théorème vaut pour toutes les $Q$ à la fois (1 point)."""),
        explain(r"""La norme de $\mathbf u$ restant fixée, pourquoi ne gagne-t-on presque plus rien
            à régler $\sigma$ quand la dimension devient très grande ?""",
            r"""Comme $\ln(1 + t) \sim t$ en 0, la divergence de d) tend vers $\frac12
            \Vert\mathbf u\Vert^2$ quand $d \to \infty$ : c'est ce que donne déjà $\sigma = 1$
            (1 point)."""),
    )
