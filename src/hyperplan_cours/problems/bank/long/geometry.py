"""Chapitres 7 à 11 : un noyau, un primal et deux duaux que le livre ne traite pas."""

from fractions import Fraction
from math import isqrt
from random import Random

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
    vector,
)


@problem(7, "Le noyau du minimum", 30, name="noyau-minimum")
def minimum_kernel(rng: Random) -> PencilProblem | None:
    x1, x, x2 = sorted(rng.sample(range(1, 7), 3))
    a1, a2 = rng.choice([(2, -1), (-2, 1), (3, -1), (-1, 2), (1, -2), (3, -2)])
    p, q = x1 + 1, x2 + 1
    y1, y2, terms = p * a1 + x1 * a2, x1 * a1 + q * a2, added([a1 * x1, a2 * x])
    return pose(
        locals(),
        r"""Les descriptions sont des entiers de $\{1, \dots, N\}$, un âge par exemple, et l'on pose
        $k(x, x') = \min(x, x')$. Les exemples sont distincts et rangés : $x_1 < \dots < x_m$. On
        pose $x_0 = 0$, et l'on note $K$ leur matrice de Gram.""",
        explain(r"""Montrez que $k$ est un noyau valide, à l'aide de $\phi(x) = \big(I(x \ge 1),
            \dots, I(x \ge N)\big)$.""",
            r"""Le produit $I(x \ge t)\, I(x' \ge t)$ vaut 1 si $t \le \min(x, x')$, et 0 sinon
            (1 point). Sa somme sur $t$, qui est $\phi(x) \cdot \phi(x')$, vaut donc $\min(x, x')$
            (1 point)."""),
        explain(r"""Soit $f(x) = \mathbf w \cdot \phi(x)$, avec $f(0) = 0$. Montrez que
            $\Vert\mathbf w\Vert^2 = \sum_{t=1}^N \big(f(t) - f(t - 1)\big)^2$. Quels scores la
            régression ridge favorise-t-elle ?""",
            r"""On a $f(x) = w_1 + \dots + w_x$, donc $w_t = f(t) - f(t - 1)$ (1 point). La pénalité
            favorise les scores qui varient peu d'un entier au suivant (1 point)."""),
        explain(r"""Montrez que $f(x) = \sum_i a_i\, k(x_i, x)$ est affine entre $x_{j-1}$ et $x_j$,
            de pente $s_j = a_j + \dots + a_m$. Que fait-elle au-delà de $x_m$ ?""",
            r"""Pour $x_{j-1} \le x \le x_j$, on a $f(x) = \sum_{i < j} a_i x_i + x \sum_{i \ge j}
            a_i$ (2 points). Au-delà de $x_m$, elle est constante, égale à $\sum_i a_i x_i$
            (1 point)."""),
        explain(r"""Déduisez-en que $\mathbf a^\top K \mathbf a = \sum_{j=1}^m (x_j - x_{j-1})\,
            s_j^2$, puis que $K$ est inversible.""",
            r"""Ce score a pour poids $\mathbf w = \sum_i a_i \phi(x_i)$, et $\mathbf a^\top K
            \mathbf a = \Vert\mathbf w\Vert^2$ (1 point). Dans la somme de b), $x_j - x_{j-1}$
            accroissements valent $s_j$, et ceux qui suivent $x_m$ sont nuls (1 point). Si
            $K\mathbf a = \mathbf 0$, tous les $s_j$ sont donc nuls, puis $a_m = s_m$ et tous les
            $a_j = s_j - s_{j+1}$ (1 point)."""),
        ask(r"""Les exemples $x_1 = @x1$ et $x_2 = @x2$ ont pour cibles $@y1$ et $@y2$. Que prédit
            en $x = @x$ la régression ridge sans biais, avec $\lambda = 1$ ?""", a1 * x1 + a2 * x,
            r"""Le système $(K + I)\,\mathbf a = \mathbf y$ s'écrit ainsi (1 point) :
            $$\begin{pmatrix} @p & @x1 \\ @x1 & @q \end{pmatrix} \mathbf a = \begin{pmatrix} @y1 \\
            @y2 \end{pmatrix}.$$ Il donne $a_1 = @a1$ et $a_2 = @a2$ (1 point), puis $f(@x) = a_1
            \times @x1 + a_2 \times @x = @terms = @R$ (1 point)."""),
        explain(r"""Soit $\gamma > 0$. Montrez que $e^{-\gamma |x - x'|}$ est un noyau valide ; on
            rappelle que l'exponentielle d'un noyau en est un. Montrez que $\max(x, x')$ n'en est
            pas un, dès que $N \ge 2$.""",
            r"""Comme $|x - x'| = x + x' - 2\min(x, x')$, la fonction s'écrit $e^{-\gamma x}
            e^{-\gamma x'} e^{2\gamma k(x, x')}$ (1 point). C'est le produit d'un noyau $g(x)\,
            g(x')$ et de l'exponentielle d'un multiple positif de $k$ (1 point). Pour le maximum,
            les points 1 et 2 donnent une matrice de déterminant $1 \times 2 - 2^2 < 0$, qui n'est
            pas semi-définie positive (1 point)."""),
    )


@problem(9, "Des exemples mal localisés", 35, name="primal-robuste")
def uncertain_examples(rng: Random) -> PencilProblem | None:
    first, gap = point(rng), vector(*rng.sample(rng.choice([(6, 8), (-6, 8), (3, 4), (3, -4)]), 2))
    second, rho = first + gap, Fraction(isqrt(int(gap @ gap)), 2)
    r, distance = rho - Fraction(rng.choice([1, 2, 4]), 2), 2 * rho
    return pose(
        locals(),
        r"""Les deux classes sont présentes et linéairement séparables. On note $(\mathbf w^\star,
        b^\star)$ leur SVM à marge rigide, et $\rho^\star = 1/\Vert\mathbf w^\star\Vert$ sa marge.
        Mais chaque $\mathbf x_i$ n'est mesuré qu'à une distance $r > 0$ près. Avec $f(\mathbf x) =
        \mathbf w \cdot \mathbf x + b$, le *problème robuste* minimise donc $\frac12
        \Vert\mathbf w\Vert^2$ sous les contraintes $$y_i f(\mathbf x_i + \mathbf u) \ge 1 \quad
        \text{pour tout } i \text{ et tout } \Vert\mathbf u\Vert \le r.$$""",
        explain(r"""Montrez que cette infinité de contraintes équivaut aux $m$ contraintes $y_i
            f(\mathbf x_i) \ge 1 + r \Vert\mathbf w\Vert$.""",
            r"""On a $y_i f(\mathbf x_i + \mathbf u) = y_i f(\mathbf x_i) + y_i\, \mathbf w \cdot
            \mathbf u$ (1 point). Par Cauchy-Schwarz, le dernier terme vaut au moins
            $-r\Vert\mathbf w\Vert$ (1 point). Cette valeur est atteinte, en $\mathbf u = -r y_i
            \mathbf w/\Vert\mathbf w\Vert$ si $\mathbf w \ne \mathbf 0$, et partout sinon
            (1 point)."""),
        explain(r"""Soit $(\mathbf w, b)$ un couple admissible. Montrez que $\mathbf w \ne
            \mathbf 0$, puis que $r + 1/\Vert\mathbf w\Vert \le \rho^\star$. Que se passe-t-il si $r
            \ge \rho^\star$ ?""",
            r"""Si $\mathbf w$ était nul, les deux classes exigeraient $b \ge 1$ et $b \le -1$
            (1 point). En divisant les contraintes par $\Vert\mathbf w\Vert$, on voit que la marge
            de ce couple est au moins $r + 1/\Vert\mathbf w\Vert$ ; or aucune marge ne dépasse
            $\rho^\star$ (1 point). Si $r \ge \rho^\star$, aucun couple n'est donc admissible
            (1 point)."""),
        explain(r"""On suppose désormais $r < \rho^\star$, et l'on pose $c = \rho^\star/(\rho^\star
            - r)$. Montrez que $(c\,\mathbf w^\star, c\,b^\star)$ est admissible.""",
            r"""Ses scores signés valent au moins $c$ (1 point), et $1 + r\Vert
            c\,\mathbf w^\star\Vert = 1 + r/(\rho^\star - r) = c$ (1 point)."""),
        explain("""Montrez que ce couple résout le problème robuste. Qu'en concluez-vous sur la
            frontière de la SVM ?""",
            r"""Par b), tout couple admissible vérifie $\Vert\mathbf w\Vert \ge 1/(\rho^\star - r)$
            (1 point), et c'est la norme de $c\,\mathbf w^\star$ (1 point). Un facteur $c > 0$ ne
            déplace pas la frontière : celle de la SVM est déjà la frontière robuste (1 point)."""),
        ask(r"""Il n'y a que deux exemples : $@first$, négatif, et $@second$, positif. Que vaut
            $\Vert\mathbf w\Vert$ à l'optimum du problème robuste, pour $r = @r$ ?""",
            1 / (rho - r),
            r"""Ils sont à la distance $@distance$, donc $\rho^\star = @rho$ (1 point), et
            $\Vert\mathbf w\Vert = c/\rho^\star = 1/(@rho - @r) = @R$ (1 point)."""),
        explain(r"""L'incertitude porte maintenant sur chaque attribut : $|u_j| \le r$ pour $j = 1,
            \dots, d$. Que deviennent les contraintes de a) ? Avec $d$ inconnues de plus, écrivez le
            problème comme un programme quadratique, dont les contraintes sont linéaires.""",
            r"""Le pire $u_j$ vaut $\pm r$, du signe opposé à $y_i w_j$ : il faut $y_i
            f(\mathbf x_i) \ge 1 + r \sum_j |w_j|$ (1 point). On minimise $\frac12
            \Vert\mathbf w\Vert^2$ en $(\mathbf w, b, \mathbf t)$ sous les contraintes $y_i
            f(\mathbf x_i) \ge 1 + r \sum_j t_j$ et $-t_j \le w_j \le t_j$ (1 point). Les couples
            admissibles sont les mêmes, car $t_j \ge |w_j|$ et l'on peut prendre $t_j = |w_j|$
            (1 point)."""),
    )


@problem(11, "Une SVM sans biais", 35, name="sans-biais")
def without_bias(rng: Random) -> PencilProblem | None:
    X, y = cloud(rng, 3), np.array([1, -1, rng.choice([-1, 1])])
    (u, v, third), data = y[:, None] * X, examples(X, y)
    p, q, s = u @ u, v @ v, u @ v
    if not 0 < p * q - s * s <= 25 or s == 0 or s >= min(p, q) or p == q:
        return None
    a1, a2 = (q - s) / (p * q - s * s), (p - s) / (p * q - s * s)
    w = a1 * u + a2 * v
    if (last := w @ third) <= 1:
        return None
    return pose(
        locals(),
        r"""On retire son biais à la SVM à marge rigide : le score est $f(\mathbf x) = \mathbf w
        \cdot \phi(\mathbf x)$, et l'on minimise $\frac12 \Vert\mathbf w\Vert^2$ sous les
        contraintes $y_i f(\mathbf x_i) \ge 1$. On suppose qu'elles peuvent être satisfaites, et que
        les deux classes sont présentes. On note $K_{ij} = k(\mathbf x_i, \mathbf x_j) =
        \phi(\mathbf x_i) \cdot \phi(\mathbf x_j)$. On admet la dualité forte, et que les conditions
        KKT caractérisent l'optimum.""",
        explain(r"""Écrivez le lagrangien, et montrez que le dual consiste à maximiser
            $$\tilde L(\mathbf a) = \sum_i a_i - \tfrac12 \sum_{i, j} a_i a_j y_i y_j K_{ij}$$ sous
            les seules contraintes $a_i \ge 0$. Quelle contrainte a disparu, et pourquoi ?""",
            r"""$L = \frac12 \Vert\mathbf w\Vert^2 - \sum_i a_i \big(y_i\, \mathbf w \cdot
            \phi(\mathbf x_i) - 1\big)$, avec $a_i \ge 0$ (1 point). Il est convexe en $\mathbf w$,
            et minimal en $\mathbf w = \sum_i a_i y_i \phi(\mathbf x_i)$ (1 point). Il y vaut
            $\frac12 \Vert\mathbf w\Vert^2 - \Vert\mathbf w\Vert^2 + \sum_i a_i =
            \tilde L(\mathbf a)$ (1 point). L'égalité $\sum_i a_i y_i = 0$ venait de la dérivée par
            rapport à $b$ (1 point)."""),
        explain(r"""Écrivez les conditions KKT. Déduisez-en qu'à l'optimum, $\sum_i a_i =
            \Vert\mathbf w\Vert^2$.""",
            r"""Ce sont $\mathbf w = \sum_i a_i y_i \phi(\mathbf x_i)$, $y_i f(\mathbf x_i) \ge 1$,
            $a_i \ge 0$ (1 point), et $a_i \big(y_i f(\mathbf x_i) - 1\big) = 0$ (1 point). En
            sommant ces dernières, $\sum_i a_i = \mathbf w \cdot \sum_i a_i y_i \phi(\mathbf x_i) =
            \Vert\mathbf w\Vert^2$ (1 point)."""),
        ask("""Avec le noyau linéaire, cherchez une solution du dual où $a_3 = 0$ et où $a_1, a_2 >
            0$, puis prouvez qu'elle est optimale. Que vaut $a_1$ ? $$@data$$""", a1,
            r"""Les dérivées de $\tilde L$ en $a_1$ et en $a_2$ doivent s'annuler (1 point) :
            $$\begin{pmatrix} @p & @s \\ @s & @q \end{pmatrix} \begin{pmatrix} a_1 \\ a_2
            \end{pmatrix} = \begin{pmatrix} 1 \\ 1 \end{pmatrix}.$$ On trouve $a_1 = @R$ et $a_2 =
            @a2$, positifs (1 point), puis $\mathbf w = @w$ (1 point). Les scores signés valent 1, 1
            et $@last \ge 1$ : toutes les conditions KKT sont remplies (1 point)."""),
        explain(r"""En général, on maximise $\tilde L$ par rapport à un seul $a_i$, les autres étant
            fixés. Avec $f = \sum_j a_j y_j k(\mathbf x_j, \cdot)$, montrez que cela revient à
            remplacer $a_i$ par $$\max\Big(0,\; a_i + \frac{1 - y_i f(\mathbf x_i)}{K_{ii}}\Big).$$
            Pourquoi ne peut-on pas procéder ainsi avec un biais ?""",
            r"""Ajouter $t$ à $a_i$ augmente $\tilde L$ de $t\big(1 - y_i f(\mathbf x_i)\big) -
            \frac12 t^2 K_{ii}$ (1 point). On a $K_{ii} > 0$, sans quoi la contrainte $i$ serait
            impossible. Cette parabole concave culmine en $t = \big(1 - y_i
            f(\mathbf x_i)\big)/K_{ii}$ ; si ce pas rend $a_i$ négatif, le meilleur point admissible
            est 0 (1 point). Avec un biais, $\sum_i a_i y_i = 0$ interdit de changer un seul
            multiplicateur (1 point)."""),
        explain(r"""On remplace le noyau $k$ par $k + c^2$, avec $c > 0$. Montrez que cela revient à
            rétablir un biais $b$, et à minimiser $\frac12 \Vert\mathbf w\Vert^2 + b^2/(2c^2)$.
            Comment choisir $c$ pour s'approcher de la SVM ordinaire ?""",
            r"""Ce noyau est celui de $(\phi(\mathbf x), c)$ (1 point). Des poids $(\mathbf w,
            \beta)$ y donnent le score $\mathbf w \cdot \phi(\mathbf x) + b$, où $b = c\beta$, et le
            carré de leur norme est $\Vert\mathbf w\Vert^2 + b^2/c^2$ (1 point). Un grand $c$ rend
            le biais presque gratuit, comme dans la SVM ordinaire (1 point)."""),
    )


@problem(11, "La plus petite boule", 35, name="plus-petite-boule")
def smallest_ball(rng: Random) -> PencilProblem | None:
    half, height = rng.choice([(1, 2), (2, 4), (3, 5), (1, 5), (3, 6), (4, 5), (4, 8), (2, 5)])
    foot, rise = point(rng, 2), Fraction(height**2 - half**2, 2 * height)
    X = foot + np.array([vector(-half, 0), vector(half, 0), vector(0, height), vector(0, 1)])
    centre = foot + vector(0, rise)
    data, side = grid(("i", range(1, 5)), (r"\mathbf x_i", X)), (1 - rise / height) / 2
    radius, near = height - rise, abs(1 - rise)
    return pose(
        locals(),
        r"""Pour détecter des anomalies, on enferme des exemples sans étiquette dans la plus petite
        boule possible. Ses inconnues sont le centre $\mathbf c$ et le carré $s$ du rayon : on
        minimise $s$ sous les contraintes $\Vert\phi(\mathbf x_i) - \mathbf c\Vert^2 \le s$, pour $i
        = 1, \dots, m$. Aucune contrainte de signe ne porte sur $s$. On note $K_{ij} =
        k(\mathbf x_i, \mathbf x_j) = \phi(\mathbf x_i) \cdot \phi(\mathbf x_j)$. Le problème est
        convexe ; on admet la dualité forte, et que les conditions KKT caractérisent l'optimum.""",
        explain(r"""Écrivez le lagrangien, avec des multiplicateurs $a_i \ge 0$. Montrez qu'il n'a
            de minimum en $(\mathbf c, s)$ que si $\sum_i a_i = 1$, et qu'alors $\mathbf c = \sum_i
            a_i \phi(\mathbf x_i)$.""",
            r"""$L = s + \sum_i a_i \big(\Vert\phi(\mathbf x_i) - \mathbf c\Vert^2 - s\big)$
            (1 point). Il est affine en $s$, de pente $1 - \sum_i a_i$, et n'est minoré que si elle
            est nulle (1 point). Il est convexe en $\mathbf c$, de gradient $2\sum_i a_i (\mathbf c
            - \phi(\mathbf x_i)) = 2\big(\mathbf c - \sum_i a_i \phi(\mathbf x_i)\big)$
            (1 point)."""),
        explain(r"""Déduisez-en que le dual consiste à maximiser $\sum_i a_i K_{ii} - \mathbf a^\top
            K \mathbf a$ sous les contraintes $a_i \ge 0$ et $\sum_i a_i = 1$.""",
            r"""Il reste $L = \sum_i a_i \big(K_{ii} - 2\,\phi(\mathbf x_i) \cdot \mathbf c +
            \Vert\mathbf c\Vert^2\big)$ (1 point), soit $\sum_i a_i K_{ii} - 2\Vert\mathbf c\Vert^2
            + \Vert\mathbf c\Vert^2$ (1 point), et $\Vert\mathbf c\Vert^2 = \mathbf a^\top K
            \mathbf a$ (1 point)."""),
        explain(r"""Écrivez la condition de complémentarité. Où sont les exemples tels que $a_i >
            0$ ? Montrez qu'il y en a au moins deux, si les $\phi(\mathbf x_i)$ ne sont pas tous
            égaux.""",
            r"""$a_i \big(\Vert\phi(\mathbf x_i) - \mathbf c\Vert^2 - s\big) = 0$ : ils sont sur la
            sphère (1 point). La somme des $a_i$ vaut 1, donc il y en a un. S'il était seul, il
            serait le centre (1 point) ; le rayon serait nul, et tous les $\phi(\mathbf x_i)$
            seraient égaux (1 point)."""),
        ask("""Avec le noyau linéaire, trouvez le cercle qui passe par les trois premiers de ces
            points. Prouvez qu'il borde la plus petite boule, en donnant des multiplicateurs. Que
            vaut $a_3$ ? $$@data$$""", rise / height,
            r"""Le centre est sur la médiatrice des deux premiers, et à la même distance du
            troisième : $\mathbf c = @centre$, et le rayon vaut $@radius$ (1 point). Le quatrième
            point, à la distance $@near$, est à l'intérieur : $a_4 = 0$ (1 point). Les égalités de
            a) donnent $a_3 = @R$ et $a_1 = a_2 = @side$ (1 point). Ils sont positifs, et portés par
            des points du cercle : toutes les conditions KKT sont remplies (1 point)."""),
        explain(r"""En général, montrez que tout point $\mathbf x$ vérifie $$\Vert\phi(\mathbf x) -
            \mathbf c\Vert^2 = k(\mathbf x, \mathbf x) - 2\sum_i a_i k(\mathbf x_i, \mathbf x) +
            \mathbf a^\top K \mathbf a.$$ Comment obtient-on $s$ ?""",
            r"""On développe le carré, et l'on remplace $\mathbf c$ par son expression (1 point). On
            obtient $s$ en évaluant cette formule en un exemple tel que $a_i > 0$, ou comme valeur
            optimale du dual (1 point)."""),
        explain(r"""Le noyau est gaussien. Montrez que $\phi(\mathbf x)$ est dans la boule si et
            seulement si $\sum_i a_i k(\mathbf x_i, \mathbf x) \ge \mathbf a^\top K \mathbf a$. Que
            décide-t-on très loin des exemples ?""",
            r"""Comme $k(\mathbf x, \mathbf x) = 1$, la dualité forte donne $s = 1 - \mathbf a^\top
            K \mathbf a$ (1 point). La condition $1 - 2\sum_i a_i k(\mathbf x_i, \mathbf x) +
            \mathbf a^\top K \mathbf a \le s$ est alors celle de l'énoncé (1 point). Au loin, la
            somme tend vers 0, alors que $\mathbf a^\top K \mathbf a \ge \sum_i a_i^2 > 0$ : le
            point est une anomalie (1 point)."""),
    )
