"""Chapitre 20 : plusieurs classes, et des classes rares."""

from fractions import Fraction
from itertools import combinations
from math import comb
from random import Random

from hyperplan_cours.problems.model import (
    PencilProblem,
    ask,
    explain,
    grid,
    pose,
    problem,
    vector,
)


@problem(20, "Rappel et précision", 7, name="rappel-precision")
def recall_and_precision(rng: Random) -> PencilProblem | None:
    positives, alarms = rng.choice([20, 25, 40, 50]), rng.choice([20, 25, 40, 50, 100])
    tp = rng.randint(8, min(positives, alarms) - 2)
    fn, fp = positives - tp, alarms - tp
    tn, errors = 1000 - positives - fp, fn + fp
    if positives == alarms or errors <= positives:
        return None
    data = grid(("", [r"\text{alerte}", r"\text{pas d'alerte}"]), (r"\text{fraude}", [tp, fn]),
        (r"\text{honnête}", [fp, tn]))
    return pose(
        locals(),
        "Un détecteur de fraudes est testé sur mille paiements. $$@data$$",
        ask("Quel est son rappel ?", Fraction(tp, positives),
            "C'est la part des fraudes qu'il détecte : $@tp/@positives = @R$."),
        ask("Quelle est sa précision ?", Fraction(tp, alarms),
            "C'est la part de ses alertes qui sont fondées : $@tp/@alarms = @R$."),
        ask("Que vaut son score $F_1$ ?", Fraction(2 * tp, positives + alarms),
            r"C'est leur moyenne harmonique : $2 \times @tp/(@positives + @alarms) = @R$."),
        explain("Ne jamais alerter ferait moins d'erreurs. Ce détecteur est-il donc inutile ?",
            """Non : on ferait $@positives$ erreurs au lieu de $@errors$, mais avec un rappel nul
            (1 point). Le taux d'erreur donne le même prix à une fraude manquée et à une fausse
            alerte, qui coûtent rarement autant l'une que l'autre (1 point)."""),
    )


@problem(20, "Un contre un", 7, name="un-contre-un")
def one_against_one(rng: Random) -> PencilProblem | None:
    pairs, count = list(combinations(range(1, 5), 2)), rng.randint(5, 30)
    scores = vector(*rng.choices([-15, -8, -3, 2, 6, 12], k=6)) / 10
    winners = [pair[score < 0] for pair, score in zip(pairs, scores, strict=True)]
    votes = [winners.count(c) for c in range(1, 5)]
    if votes.count(max(votes)) > 1:
        return None
    data = grid((r"c, c'", [f"{c}, {d}" for c, d in pairs]), ("f", scores))
    return pose(
        locals(),
        r"""Quatre classes sont départagées par paires. Un score positif désigne la première classe
        de la paire. Voici les scores d'un exemple. $$@data$$""",
        ask("Quelle classe est prédite ?", votes.index(max(votes)) + 1,
            "Les duels sont gagnés par $@winners$, d'où les voix $@votes$ : la classe $@R$.", 2),
        ask("Combien de SVM faudrait-il pour $@count$ classes ?", comb(count, 2),
            r"Une par paire : $@count \times (@count - 1)/2 = @R$."),
        explain("Pourquoi n'est-ce pas forcément plus lent qu'une SVM par classe ?",
            """Chaque duel ne voit que les exemples de deux classes (1 point), et le coût d'une SVM
            à noyau croît plus vite que le nombre d'exemples (1 point)."""),
    )


@problem(20, "Peser une classe rare", 6, name="classe-rare")
def balanced_weights(rng: Random) -> PencilProblem | None:
    m, C = rng.choice([200, 400, 500, 1000, 2000]), rng.choice([1, 2, 5, 10])
    rare = m // rng.choice([5, 10, 20, 25, 50])
    weight, common = Fraction(m, 2 * rare), m - rare
    return pose(
        locals(),
        r"""Sur $m = @m$ exemples, $@rare$ sont positifs. On donne à une classe de $m_c$ exemples le
        poids $m/(2m_c)$, qui multiplie $C = @C$.""",
        ask("Jusqu'où peut monter le multiplicateur d'un exemple positif ?", C * weight,
            r"Sa boîte s'arrête à $@C \times @m/(2 \times @rare) = @R$.", 2),
        ask("""À longueur égale, combien de fois le ressort d'un exemple positif coûte-t-il celui
            d'un exemple négatif ?""",
            Fraction(common, rare), "C'est le rapport des deux poids : $@common/@rare = @R$."),
        explain("Comment le rappel et la précision de la classe rare évoluent-ils d'ordinaire ?",
            """La frontière recule vers la classe fréquente, donc le rappel monte (1 point) ; les
            fausses alertes se multiplient, donc la précision baisse (1 point)."""),
    )
