"""Dix minutes sur un devoir : dérouler sa fonction, trouver une erreur, expliquer une figure.

Ces fichiers sont publics. Ils ne montrent donc, et ne contiennent, le code d'aucune fonction d'un
devoir : une erreur s'y reconnaît à son résultat, et chaque réponse vient d'un cas particulier.
"""

from hyperplan_cours.problems.model import ProblemKind
from hyperplan_cours.problems.quizzes import guarantees, kernels, margins

INSTRUCTIONS = (
    "Sans document ni ordinateur ; la calculatrice est permise. Répondez sur la feuille, et "
    "justifiez chaque réponse."
)
ROOM = 0.7  # centimètres par point
QUIZZES = {
    1: [guarantees.trace_coverage, guarantees.wrong_tail, guarantees.coverage_curve],
    2: [guarantees.trace_vote, guarantees.wrong_divergence, guarantees.divergence_curve],
    3: [kernels.trace_ridge, kernels.wrong_gram, kernels.score_curve],
    4: [margins.trace_bracket, margins.wrong_bias, margins.solver_picture],
    5: [margins.trace_descent, margins.wrong_lower_bound, margins.gap_curves],
}


def quiz(assignment: int) -> list[ProblemKind]:
    if assignment not in QUIZZES:
        raise ValueError(f"--devoir : les devoirs vont de 1 à {len(QUIZZES)}.")
    return QUIZZES[assignment]
