"""Exécute les copies, et les juge du dehors. Les garanties sont dans docs/confinement.md.

``batch`` mène un lot, et ``grading`` une copie. Chacune a deux processus, que ``sandbox`` surveille
et que ``confinement`` enferme : celui de ``worker`` ne tient que le code de l'étudiant, celui de
``judge`` tient le corrigé. Ils n'échangent que des valeurs, par ``remote``.
"""

from hyperplan_cours.marking.execution.batch import fingerprint, run_copies
from hyperplan_cours.marking.execution.sandbox import Limits

__all__ = ["Limits", "fingerprint", "run_copies"]
