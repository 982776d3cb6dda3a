"""Ce que les contrôles ont en commun."""

from random import Random
from typing import Any

import numpy as np

from hyperplan_cours.problems.model import PencilProblem, ask, explain, pose

Mistakes = dict[str, tuple[Any, str]]  # pour chaque erreur, son résultat et le calcul qui y mène
TRACE, BUG, FIGURE = "Déroulez votre fonction", "Trouvez l'erreur", "Expliquez la figure"


def call(function: str, **arguments: Any) -> str:
    """Un appel, tel qu'on le taperait.

    >>> print(call("f", x=[0.5, 2.0], kernel="rbf"))
    `f(x=[0.5, 2], kernel="rbf")`
    """

    def typed(value: Any) -> str:
        if isinstance(value, str):
            return f'"{value}"'
        return f"[{', '.join(map(typed, value))}]" if np.ndim(value) else f"{float(value):g}"

    return f"`{function}({', '.join(f'{name}={typed(v)}' for name, v in arguments.items())})`"


def diagnose(
    rng: Random, values: dict[str, Any], shown: str, right: Any, how: str, mistakes: Mistakes
) -> PencilProblem | None:
    """Montre ce que renvoie une fonction fautive, et demande laquelle des erreurs l'explique."""
    results = sorted(float(value) for value in (right, *(value for value, _ in mistakes.values())))
    if min(np.diff(results)) < 0.01:
        return None
    suspects = rng.sample(list(mistakes), len(mistakes))
    culprit = rng.choice(suspects)
    listed = " ; ".join(f"({i}) {s}" for i, s in enumerate(suspects, 1))
    (got, why), rank = mistakes[culprit], suspects.index(culprit) + 1
    return pose(
        values | {"shown": shown, "got": got, "listed": listed, "culprit": culprit, "rank": rank},
        "Chez un camarade, @shown vaut $@got$.",
        ask("Que devrait-il obtenir ?", right, f"{how} (1 point)."),
        explain("Laquelle de ces erreurs a-t-il faite ? Justifiez par un calcul. Il a : @listed.",
            f"L'erreur @rank : il a @culprit. En effet, {why} (2 points). "
            "Un numéro sans calcul ne vaut rien."),
    )
