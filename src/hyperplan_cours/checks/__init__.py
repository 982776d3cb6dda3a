"""Les vérifications des devoirs, les mêmes dans l'énoncé et à la correction.

``check`` fait passer des cas à une fonction ; ``answers`` range ce qu'a répondu le corrigé ;
``values`` compare et affiche des résultats ; ``diagnoses``, ``steps`` et ``slips`` (avec ses
``edits``) expliquent un échec ; ``guard`` repère les appels exclus. Rien ici ne contient de
solution, et tout s'importe avec NumPy seul. Le mode d'emploi est dans docs/ecrire-un-devoir.md.
"""

from hyperplan_cours.checks import notebook
from hyperplan_cours.checks.check import Call, Check, CheckFailed

__all__ = ["Call", "Check", "CheckFailed"]

notebook.install()
