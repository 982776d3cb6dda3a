"""Chapitres 23 et 24 : une borne de compression, et une borne de marge pour les votes."""

from fractions import Fraction
from math import comb, log, sqrt
from random import Random

from hyperplan_cours.problems.model import PencilProblem, ask, explain, pose, problem, up


@problem(23, "La plus petite boîte", 40, name="plus-petite-boite")
def smallest_box(rng: Random) -> PencilProblem | None:
    m, k, goal = 50 * rng.randint(4, 20), rng.choice([3, 4]), Fraction(rng.choice([1, 2, 5]), 100)
    choices, left, total = log(comb(m, k)), m - k, 4 / goal
    return pose(
        locals(),
        r"""Dans le plan, les positifs sont exactement les points d'un rectangle fermé inconnu, dont
        les côtés sont parallèles aux axes. Sur $S \sim D^m$, avec $m > 4$, l'algorithme $A$ rend le
        plus petit rectangle de cette sorte qui contienne les positifs de $S$, et répond $+1$ dans
        ce rectangle ; faute de positif, il répond toujours $-1$. Pour chacun des quatre côtés, on
        *garde* l'exemple positif de plus petit indice qui le touche. On note $\kappa(S)$ l'ensemble
        des indices gardés, $k \le 4$ son cardinal, et $h_I = A(S_I)$ le classificateur appris sur
        les seuls exemples d'indices $I$.""",
        explain(r"Montrez que $A(S)$ ne fait aucune erreur sur $S$, et que $A(S) = h_{\kappa(S)}$.",
            """Son rectangle contient les positifs (1 point). Il est inclus dans le rectangle
            inconnu, qui les contient aussi, et ne contient donc aucun négatif (1 point). Il ne
            dépend que des valeurs extrêmes des deux coordonnées des positifs, que les exemples
            gardés atteignent (1 point)."""),
        explain(r"""Soit $I$ un ensemble de $j \le 4$ indices, *fixé d'avance*, et $\varepsilon >
            0$. Montrez que l'événement « $R(h_I) > \varepsilon$, et $h_I$ ne se trompe sur aucun
            des $m - j$ autres exemples » a une probabilité d'au plus $e^{-\varepsilon (m -
            j)}$.""",
            r"""Conditionnons par $S_I$ : le classificateur $h_I$ est fixé, et les autres exemples
            restent i.i.d. selon $D$ (1 point). Si $R(h_I) \le \varepsilon$, l'événement est
            impossible ; sinon, sa probabilité est $(1 - R(h_I))^{m - j} \le e^{-\varepsilon (m -
            j)}$ (1 point). Ce majorant ne dépend pas de $S_I$, et vaut donc en moyenne
            (1 point)."""),
        explain(r"""Déduisez-en qu'avec probabilité au moins $1 - \delta$, $$R\big(A(S)\big) \le
            \frac{\ln\binom{m}{k} + \ln(5/\delta)}{m - k}.$$""",
            r"""Notons $\varepsilon_j$ le membre de droite pour $k = j$. Avec ce seuil, l'événement
            de b) a une probabilité d'au plus $\delta/\big(5\binom{m}{j}\big)$ (1 point). Il y a
            $\binom{m}{j}$ ensembles de taille $j$, et cinq tailles, de 0 à 4 (1 point). Par la
            borne de l'union, avec probabilité au moins $1 - \delta$, aucun de ces événements n'a
            lieu (1 point). C'est alors vrai pour $I = \kappa(S)$ ; or, par a), $h_I = A(S)$ ne se
            trompe sur aucun autre exemple, donc son risque est au plus $\varepsilon_k$
            (1 point)."""),
        ask(r"Que garantit-on pour $m = @m$, $k = @k$ et $\delta = 0{,}05$ ?",
            up((choices + log(100)) / left),
            r"""$\ln\binom{@m}{@k} \approx @choices$ (1 point), et $(@choices + \ln 100)/@left \le
            @R$ (1 point)."""),
        explain("""Un collègue propose de ne garder aucun exemple : sa règle de reconstruction est «
            rendre le rectangle que $A$ a trouvé », et il annonce la borne de c) avec $k = 0$.
            Quelle étape de la démonstration tombe ?""",
            """Sa reconstruction dépend de tout $S$, et non des seuls exemples gardés (1 point). En
            b), conditionner par $S_I$ ne fixe plus le classificateur, qui dépend des exemples
            censés le tester (1 point)."""),
        ask(r"""Montrez que la validation par omission fait au plus quatre erreurs sur $S$.
            Déduisez-en que $\mathbb E\, R\big(A(S')\big) \le 4/m$ pour $S' \sim D^{m-1}$. D'après
            cette borne, combien d'exemples d'entraînement suffisent pour un risque *moyen* d'au
            plus $@goal$ ?""",
            total - 1,
            r"""Omettre un exemple qui n'est pas gardé ne change pas le rectangle, qui le classe
            bien : seuls les $k \le 4$ exemples gardés peuvent être manqués (1 point). Chaque
            exemple omis est indépendant des $m - 1$ autres, donc il est manqué avec la probabilité
            $\mathbb E\, R(A(S'))$ (1 point). L'espérance du nombre d'erreurs est $m$ fois celle-ci,
            et ne dépasse pas 4 (1 point). Il suffit que $m = 4/@goal = @total$, soit $@R$ exemples
            dans $S'$ (1 point)."""),
    )


@problem(24, "Une borne de marge pour les votes", 35, name="marge-des-votes")
def margin_of_votes(rng: Random) -> PencilProblem | None:
    size, differing = rng.choice([4, 5, 10]), rng.choice([2, 3])
    walk = Fraction(
        sum(comb(differing, i) * abs(differing - 2 * i) for i in range(differing + 1)), 2**differing
    )
    law = (
        "0 ou 2, avec la probabilité $1/2$ chacun"
        if differing == 2
        else "1 avec la probabilité $3/4$, et 3 sinon"
    )
    N = rng.choice([100, 500, 1000])
    m = rng.choice([40_000, 100_000])
    theta = Fraction(rng.choice([4, 5]), 10)
    share = Fraction(rng.randint(3, 12), 100)
    capacity = 2 / theta * sqrt(2 * log(N) / m)
    luck = sqrt(log(20) / (2 * m))
    return pose(
        locals(),
        r"""Un ensemble $\mathcal H$ de $N$ votants à valeurs $\pm 1$ est fixé d'avance. Pour une
        distribution $Q$ sur $\mathcal H$, le vote $B_Q$ est le signe de $f_Q = \sum_h Q(h)\, h$. On
        note $\mathcal F$ la famille, infinie, de ces scores. Avec des signes $\sigma_i$ uniformes
        et indépendants, on rappelle que $$\mathrm{Rad}_S(\mathcal F) = \mathbb E_\sigma \sup_{f \in
        \mathcal F} \frac1m \sum_{i=1}^m \sigma_i f(\mathbf x_i),$$ et que $\mathrm{Rad}_m$ est son
        espérance quand $S \sim D^m$. Si une famille $\mathcal G$, fixée d'avance, est à valeurs
        dans $[0, 1]$, alors, avec probabilité au moins $1 - \delta$, l'espérance de chaque $g \in
        \mathcal G$ dépasse sa moyenne sur $S$ d'au plus $2\,\mathrm{Rad}_m(\mathcal G) +
        \sqrt{\ln(1/\delta)/(2m)}$.""",
        ask(r"""Deux votants ne diffèrent que sur $@differing$ des $@size$ exemples de $S$. Calculez
            $\mathrm{Rad}_S(\mathcal H)$ pour cette paire. On rappelle que $\max(A, B) = (A + B)/2 +
            |A - B|/2$.""", walk / size,
            r"""Soient $A$ et $B$ les sommes $\sum_i \sigma_i h(\mathbf x_i)$ des deux votants ;
            leur espérance est nulle (1 point). $(A - B)/2$ est une somme de $@differing$ signes
            indépendants, dont la valeur absolue est @law (1 point). Son espérance est $@walk$, d'où
            $@walk/@size = @R$ (1 point)."""),
        explain(r"""En général, montrez que $\mathrm{Rad}_S(\mathcal F) =
            \mathrm{Rad}_S(\mathcal H)$.""",
            r"""Fixons $\sigma$. On a $\sum_i \sigma_i f_Q(\mathbf x_i) = \sum_h Q(h) \sum_i
            \sigma_i h(\mathbf x_i)$ (1 point). Cette moyenne pondérée ne dépasse pas son plus grand
            terme (1 point), et l'atteint quand $Q$ met tout son poids sur lui. Les deux suprémums
            sont égaux pour tout $\sigma$, donc en espérance (1 point)."""),
        explain(r"""On fixe $\theta > 0$. La *rampe* $\ell_\theta(z)$ vaut 1 pour $z \le 0$, puis $1
            - z/\theta$ jusqu'à $\theta$, et 0 ensuite. Soit $M_\theta(Q)$ la proportion des
            exemples de $S$ tels que $y_i f_Q(\mathbf x_i) \le \theta$. Montrez que $R(B_Q) \le
            \mathbb E\, \ell_\theta\big(y f_Q(\mathbf x)\big)$, et que la moyenne de cette perte sur
            $S$ ne dépasse pas $M_\theta(Q)$.""",
            r"""Pour tout $z$, on a $I(z \le 0) \le \ell_\theta(z) \le I(z \le \theta)$ (1 point).
            Une erreur du vote entraîne $y f_Q(\mathbf x) \le 0$ : on prend l'espérance de la
            première inégalité (1 point), et la moyenne sur $S$ de la seconde (1 point)."""),
        explain(r"""On admet que $\mathrm{Rad}_S(\mathcal H) \le \sqrt{2 \ln(N)/m}$, et que la
            famille des $\ell_\theta\big(y f_Q(\mathbf x)\big)$ a une complexité d'au plus
            $\mathrm{Rad}_S(\mathcal F)/\theta$. Montrez qu'avec probabilité au moins $1 - \delta$,
            toutes les $Q$ vérifient $$R(B_Q) \le M_\theta(Q) + \frac{2}{\theta} \sqrt{\frac{2 \ln
            N}{m}} + \sqrt{\frac{\ln(1/\delta)}{2m}}.$$""",
            r"""Cette famille $\mathcal G$ est à valeurs dans $[0, 1]$, et fixée d'avance puisque
            $\mathcal H$ et $\theta$ le sont : le théorème s'applique (1 point). Par b),
            $\mathrm{Rad}_S(\mathcal G) \le \sqrt{2 \ln(N)/m}/\theta$ pour tout $S$, donc aussi en
            espérance (1 point). Les deux inégalités de c) concluent (1 point)."""),
        ask(r"""On a fixé d'avance $N = @N$ souches et $\theta = @theta$. Sur $m = @m$ exemples,
            AdaBoost rend un vote tel que $M_\theta(Q) = @share$. Que garantit-on, pour $\delta =
            0{,}05$ ?""",
            up(float(share) + capacity + luck),
            r"""Les deux derniers termes valent environ $@capacity$ et $@luck$ (1 point), d'où
            $R(B_Q) \le @R$ (1 point)."""),
        explain(r"""L'erreur d'entraînement d'AdaBoost est déjà nulle. D'après d), des tours de plus
            peuvent-ils encore améliorer la garantie ? Et comment essayer dix valeurs de $\theta$
            sans la perdre ?""",
            r"""Oui : le nombre de tours n'entre pas dans la borne, et ils peuvent faire baisser
            $M_\theta(Q)$ (1 point). On fixe les dix valeurs d'avance, et l'on remplace $\delta$ par
            $\delta/10$ (1 point)."""),
    )
