"""Quels problèmes vont où : ceux du site, ses examens blancs, et les sujets d'un enseignant."""

import random
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import count

from hyperplan_cours.problems.bank import BANK
from hyperplan_cours.problems.model import PencilProblem, ProblemKind, slug

Paper = list[tuple[ProblemKind, PencilProblem]]
ON_SITE = 8  # variantes de chaque problème court, sur la page « Réviser »
PATIENCE = 300  # après tant de tirages déjà vus, un problème n'a plus de variante à donner
LONG_SHARE = 2 / 3  # la part d'un sujet qui revient aux problèmes longs
# Chaque partie du livre y pèse à peu près ce qu'elle pèse dans le plan de treize semaines.
MOCKS = {
    "1": "standardisation perceptron test-bruite vote-et-gibbs divergence espace-cache "
    "distance-par-noyau primal-robuste",
    "2": "adaboost abstention borne-en-table mcallester multiplicateurs ressorts-quadratiques "
    "quantile largeur-du-nuage rappel-precision ensemble-conforme noyau-spectral compression",
}


def mock_of(kind: ProblemKind) -> str | None:
    """L'examen blanc où figure ce problème."""
    return next((name for name, names in MOCKS.items() if kind.name in names.split()), None)


def distinct(
    kind: ProblemKind, seed: str, number: int, avoid: Iterable[PencilProblem] = ()
) -> list[PencilProblem]:
    """Tire jusqu'à ``number`` variantes, différentes entre elles et de celles de ``avoid``."""
    seen, last = {problem.wording for problem in avoid}, 0
    found: list[PencilProblem] = []
    for attempt in count():
        if len(found) == number or attempt > last + PATIENCE:
            break
        if (wording := (problem := kind.draw(f"{seed}/{attempt}")).wording) not in seen:
            seen.add(wording)
            found.append(problem)
            last = attempt
    return found


def public(kind: ProblemKind) -> list[PencilProblem]:
    """Ce que montre le site : les variantes de révision, puis celle d'un examen blanc."""
    if kind.private:
        return []
    return distinct(kind, "site", ON_SITE * (not kind.long) + bool(mock_of(kind)))


def private(kind: ProblemKind, seed: str, number: int) -> list[PencilProblem]:
    """Jusqu'à ``number`` variantes qui ne sont pas sur le site ; aucune, s'il les montre toutes."""
    return distinct(kind, seed, number, public(kind))


def named(names: Iterable[str], bank: list[ProblemKind]) -> list[ProblemKind]:
    """Les problèmes qui portent ces noms, dans le même ordre."""
    known, chosen = {kind.name: kind for kind in bank}, []
    for name in names:
        if (kind := known.get(slug(name.removesuffix(".md").removesuffix(".py")))) is None:
            close = get_close_matches(slug(name), known, 1)
            advice = f"Vouliez-vous dire « {close[0]} » ?" if close else "Voyez --catalogue."
            raise ValueError(f"Aucun problème ne s'appelle « {name} ». {advice}")
        if kind in chosen:
            raise ValueError(f"Le problème « {name} » est demandé deux fois.")
        chosen.append(kind)
    return chosen


def choose(pool: list[ProblemKind], minutes: int, seed: str) -> list[ProblemKind]:
    """Remplit la durée : les problèmes privés d'abord, puis des longs, puis des courts."""
    rng = random.Random(seed)
    chosen: list[ProblemKind] = []

    def take(candidates: Iterable[ProblemKind]) -> bool:
        """Ajoute un problème qui tienne encore, du chapitre le moins servi."""
        left = minutes - sum(kind.minutes for kind in chosen)
        fitting = [kind for kind in candidates if kind.minutes <= left and kind not in chosen]
        rng.shuffle(fitting)
        fitting.sort(key=lambda new: sum(k.minutes for k in chosen if k.chapter == new.chapter))
        chosen.extend(fitting[:1])
        return bool(fitting)

    while take(kind for kind in pool if kind.private):
        pass
    long = [kind for kind in pool if kind.long and not kind.private]
    room = LONG_SHARE * minutes - sum(kind.minutes for kind in chosen if kind.long)
    slices = min(len(long), round(room * len(long) / sum(k.minutes for k in long))) if long else 0
    for rank in range(slices):  # un par tranche du cours, pour ne pas poser trois fois le même dual
        take(long[rank * len(long) // slices : (rank + 1) * len(long) // slices])
    while take(kind for kind in pool if not kind.long) or take(long):
        pass
    return sorted(chosen, key=pool.index)


def mock(name: str, kept: Collection[int]) -> Paper:
    """Un examen blanc, réduit aux chapitres ``kept`` de l'édition."""
    kinds = [kind for kind in BANK if mock_of(kind) == name and kind.chapter in kept]
    return [(kind, public(kind)[-1]) for kind in kinds]
