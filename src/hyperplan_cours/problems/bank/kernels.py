"""Chapitre 7 : les noyaux."""

from fractions import Fraction
from math import comb, exp, sqrt
from random import Random

from hyperplan_cours.problems.model import (
    PencilProblem,
    added,
    ask,
    explain,
    point,
    pose,
    problem,
    vector,
)


@problem(7, "L'espace caché d'un noyau", 8, name="espace-cache")
def feature_map(rng: Random) -> PencilProblem | None:
    u, v, d = point(rng), point(rng), rng.randint(3, 10)
    s, size = u @ v, comb(d, 2)
    if s in (0, -1, -2) or 0 in (*u, *v) or abs(s) > 9:
        return None
    return pose(
        locals(),
        r"""Dans le plan, soit $k(\mathbf{x}, \mathbf{x}') = (\mathbf{x} \cdot \mathbf{x}' + 1)^2$,
        $\mathbf{u} = @u$ et $\mathbf{v} = @v$.""",
        ask(r"Calculez $k(\mathbf{u}, \mathbf{v})$.", (s + 1) ** 2,
            r"$\mathbf{u} \cdot \mathbf{v} = @s$, donc $k = (@s + 1)^2 = @R$."),
        explain(r"""Donnez $\phi$ telle que
            $k(\mathbf{x}, \mathbf{x}') = \phi(\mathbf{x}) \cdot \phi(\mathbf{x}')$.""",
            r"""On développe le carré (1 point), et l'on partage chaque coefficient 2 entre les
            deux points (1 point) : $$\phi(\mathbf{x}) = (x_1^2,\; x_2^2,\; \sqrt2\, x_1 x_2,\;
            \sqrt2\, x_1,\; \sqrt2\, x_2,\; 1).$$"""),
        ask(r"Combien de monômes distincts $\phi$ contient-elle en dimension $@d$ ?",
            comb(d + 2, 2),
            "$@d$ carrés, $@size$ produits croisés, $@d$ termes simples et la constante : $@R$."),
    )


@problem(7, "Une distance, par le noyau", 5, name="distance-par-noyau")
def kernel_distance(rng: Random) -> PencilProblem | None:
    u, v, gamma = point(rng), point(rng), Fraction(1, rng.choice([2, 4, 5, 10]))
    square = (u - v) @ (u - v)
    k = exp(-gamma * square)
    if not 0.05 < k < 0.9:
        return None
    return pose(
        locals(),
        r"""On emploie le noyau gaussien de paramètre $\gamma = @gamma$, avec $\mathbf{u} = @u$ et
        $\mathbf{v} = @v$.""",
        ask(r"Calculez $k(\mathbf{u}, \mathbf{v})$.", k,
            r"""$\Vert\mathbf{u} - \mathbf{v}\Vert^2 = @square$, et
            $e^{-@gamma \times @square} \approx @R$."""),
        ask(r"Calculez $\Vert\phi(\mathbf{u}) - \phi(\mathbf{v})\Vert^2$.", 2 - 2 * k,
            r"""En développant, c'est $k(\mathbf{u}, \mathbf{u}) + k(\mathbf{v}, \mathbf{v})
            - 2k(\mathbf{u}, \mathbf{v}) = 2 - 2k(\mathbf{u}, \mathbf{v}) \approx @R$.""", 2),
        explain(r"Que devient la matrice de Gram de points distincts quand $\gamma \to \infty$ ?",
            """Elle tend vers l'identité (1 point) : chaque exemple ne ressemble plus qu'à lui-même,
            et le modèle apprend par cœur (1 point)."""),
    )


@problem(7, "Est-ce une matrice de Gram ?", 5, name="gram")
def invalid_gram(rng: Random) -> PencilProblem | None:
    p, q, s = rng.randint(1, 6), rng.randint(1, 6), rng.randint(2, 9)
    if p + q >= 2 * s:
        return None
    return pose(
        locals(),
        r"""Sur deux exemples, une mesure de ressemblance donne
        $$K = \begin{pmatrix} @p & @s \\ @s & @q \end{pmatrix}.$$""",
        ask(r"Calculez $\mathbf{c}^\top K \mathbf{c}$ pour $\mathbf{c} = (1\,;\,-1)$.",
            p + q - 2 * s,
            r"$@p + @q - 2 \times @s = @R$."),
        explain("Pourquoi cette mesure n'est-elle pas un noyau valide ?",
            r"""Pour un noyau, ce nombre serait $\Vert\phi(\mathbf{x}_1) -
            \phi(\mathbf{x}_2)\Vert^2$ (1 point), qui ne peut pas être négatif (1 point)."""),
        ask("La diagonale restant la même, quelle est la plus grande valeur permise hors d'elle ?",
            sqrt(p * q),
            r"Le déterminant doit rester positif ou nul : $\sqrt{@p \times @q} \approx @R$."),
    )


@problem(7, "Une régression ridge sur deux exemples", 8, name="ridge")
def ridge_by_hand(rng: Random) -> PencilProblem | None:
    s, lam, a = Fraction(rng.randint(1, 4), 5), Fraction(rng.randint(1, 4), 2), point(rng)
    d, near = 1 + lam, vector(*rng.sample(range(1, 8), 2)) / 10
    y = vector(d * a[0] + s * a[1], s * a[0] + d * a[1])
    (y1, y2), (a1, a2), terms = y, a, added(a * near)
    volume = 1 + 2 * s * near.prod() - s * s - near @ near  # le déterminant des trois points
    if a1 * a2 == 0 or a1 == a2 or volume <= 0:
        return None
    return pose(
        locals(),
        r"""Deux exemples ont pour cibles $\mathbf{y} = @y$. Le noyau vaut 1 sur la diagonale et
        $@s$ entre eux. On ajuste une régression ridge sans biais, avec $\lambda = @lam$.""",
        ask("Que vaut le coefficient $a_1$ ?", a1,
            r"""On résout $(K + \lambda I)\,\mathbf{a} = \mathbf{y}$, soit $@d a_1 + @s a_2 = @y1$
            et $@s a_1 + @d a_2 = @y2$ : $a_1 = @a1$ et $a_2 = @a2$.""", 2),
        ask("Que prédit-on en un point dont les noyaux avec les deux exemples valent $@near$ ?",
            a @ near, r"$f(\mathbf{x}) = \sum_i a_i k(\mathbf{x}_i, \mathbf{x}) = @terms = @R$."),
    )
