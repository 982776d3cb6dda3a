"""Chapitres 18 et 19 : ce qu'une garantie devient sur le terrain."""

from fractions import Fraction
from random import Random

from hyperplan_cours.problems.bank.guarantees import tail_bound
from hyperplan_cours.problems.model import (
    PencilProblem,
    ask,
    explain,
    grid,
    pose,
    problem,
    up,
    vector,
)


@problem(18, "Une borne par classe", 8, name="borne-par-classe")
def bound_per_class(rng: Random) -> PencilProblem | None:
    sick, healthy = rng.choice([40, 50, 60, 80]), rng.choice([120, 150, 200])
    missed = rng.randint(1, 4)
    alarms = rng.randint(3, 10)
    share = Fraction(rng.choice([1, 2, 6]), 10)
    deltas = vector(100, 50, 25) / 1000
    plus, minus = (
        [tail_bound(k, n, d) for d in deltas] for k, n in ((missed, sick), (alarms, healthy))
    )
    data = grid(
        (r"\delta", deltas),
        (rf"B({missed}, {sick}, \delta)", plus),
        (rf"B({alarms}, {healthy}, \delta)", minus),
    )
    first, second, rest = plus[2], minus[2], 1 - share
    return pose(
        locals(),
        """Sur un ensemble test, un classificateur manque $@missed$ des $@sick$ tumeurs malignes, et
        donne une fausse alerte pour $@alarms$ des $@healthy$ tumeurs bénignes. On veut deux bornes,
        une par classe, vraies ensemble avec une confiance de 95 %. $$@data$$""",
        ask("Quelle borne annonce-t-on sur la proportion de tumeurs malignes manquées ?", first,
            r"Chaque classe reçoit $\delta/2 = 0{,}025$ : on lit $@R$.", 2),
        ask("""Dans un autre hôpital, la proportion de tumeurs malignes est $@share$, mais chaque
            classe garde le même aspect. Quelle borne a-t-on sur le risque ?""",
            up(share * first + rest * second),
            r"""Le risque est la moyenne pondérée de ceux des classes : au plus $@share \times
            @first + @rest \times @second \le @R$.""", 2),
        explain("""Une borne sur le risque global, calculée sur le même ensemble test, y
            vaudrait-elle encore ?""",
            "Non : elle porte sur le mélange des classes qui a fourni l'ensemble test (1 point)."),
    )


@problem(18, "Garantir la précision", 6, name="borne-de-precision")
def precision_bound(rng: Random) -> PencilProblem | None:
    n = rng.choice([500, 800, 1000])
    found = rng.randint(30, 70)
    wrong = rng.randint(2, 9)
    missed = rng.randint(10, 20)
    alerts, positives = found + wrong, found + missed
    cases = rng.sample(
        [(wrong, alerts), (missed, positives), (wrong, n - positives), (wrong + missed, n)], 4
    )
    data = grid(
        ("(k, n)", [f"({k}, {size})" for k, size in cases]),
        ("B", [tail_bound(*case, Fraction(1, 20)) for case in cases]),
    )
    false, lost = (
        tail_bound(*case, Fraction(1, 20)) for case in ((wrong, alerts), (missed, positives))
    )
    return pose(
        locals(),
        r"""Sur $@n$ exemples de test tirés selon $D$, dont $@positives$ positifs, un classificateur
        donne $@alerts$ alertes ; $@found$ sont fondées. Le tableau donne $B(k, n, \delta)$ pour
        $\delta = 0{,}05$. $$@data$$""",
        ask("Quelle précision peut-on garantir, avec une confiance de 95 % ?", 1 - false,
            """Les $@alerts$ alertes forment un ensemble test, où l'on compte $@wrong$ erreurs : $1
            - @false = @R$.""", 2),
        ask("Quel rappel peut-on garantir, avec la même confiance ?", 1 - lost,
            "Sur les $@positives$ positifs, $@missed$ sont manqués : $1 - @lost = @R$."),
        explain("Avec quelle confiance peut-on annoncer les deux à la fois ?",
            "Au moins 90 %, par la borne de l'union (1 point)."),
    )


@problem(19, "Des lignes et des patients", 7, name="patients")
def rows_and_patients(rng: Random) -> PencilProblem | None:
    n = rng.randint(8, 25)
    visits = rng.choice([4, 5, 8, 10])
    r = Fraction(rng.choice([5, 8, 10]), 100)
    rows = n * visits
    naive, chance = 1 - 0.05 ** (1 / rows), float((1 - r) ** n)
    if naive >= r - 0.002 or chance < 0.1:
        return None
    return pose(
        locals(),
        r"""On réserve au test $@n$ patients, tirés indépendamment. Chacun a $@visits$ lignes, que
        le classificateur classe toutes bien ou toutes mal. On n'observe aucune erreur, et $\delta =
        0{,}05$.""",
        ask("Quel nombre annoncerait-on en prenant les lignes pour des exemples indépendants ?",
            up(naive),
            "$1 - 0{,}05^{1/@rows}$, soit $@R$ en arrondissant vers le haut."),
        ask("Quelle borne a-t-on le droit d'annoncer ?", up(1 - 0.05 ** (1 / n)),
            r"Seuls les patients sont indépendants : $1 - 0{,}05^{1/@n} \le @R$.", 2),
        ask("Si le vrai risque est $@r$, quelle est la probabilité de n'observer aucune erreur ?",
            chance,
            r"""$(1 - @r)^{@n} \approx @R$. On annonce alors le premier nombre, qui est sous le
            vrai risque : la garantie est fausse bien plus souvent qu'une fois sur vingt.""", 2),
    )


@problem(19, "Quand la clientèle change", 6, name="clientele")
def shifted_population(rng: Random) -> PencilProblem | None:
    before = vector(*rng.sample(rng.choice([(1, 4, 5), (2, 3, 5), (2, 4, 4)]), 3)) / 10
    after = vector(*rng.sample(rng.choice([(2, 3, 5), (3, 3, 4), (1, 3, 6)]), 3)) / 10
    bound, ratios = Fraction(rng.randint(3, 12), 100), after / before
    c, weakest = max(ratios), min(before)
    if c == 1 or bound > weakest or (c * bound * 1000).denominator > 1:
        return None
    data = grid((r"\text{région}", [1, 2, 3]), ("D", before), ("D'", after))
    return pose(
        locals(),
        r"""Un certificat garantit $R_D(h) \le @bound$. La part de chaque région dans la clientèle
        passe de $D$ à $D'$ ; à l'intérieur d'une région, rien ne change. $$@data$$""",
        ask("Quelle est la meilleure borne que l'on puisse en déduire sur $R_{D'}(h)$ ?", c * bound,
            r"""Les parts sont multipliées par $@ratios$. Au pire, toutes les erreurs sont dans la
            région qui grossit le plus : $@c \times @bound = @R$.""", 2),
        ask("Et sur le risque dans une région dont la part, sous $D$, est $@weakest$ ?",
            bound / weakest,
            "Elle peut contenir toutes les erreurs : $@bound/@weakest = @R$.", 2),
        explain("Que reste-t-il de la garantie si une quatrième région apparaît ?",
            """Rien pour ses clients : $D$ ne leur donnait aucun poids. Il faut un nouvel ensemble
            test (1 point)."""),
    )
