"""SMO : le dual d'une SVM, résolu deux multiplicateurs à la fois (chapitre 15).

``pairs.py`` est l'algorithme du chapitre. L'entourent ``descent.py``, ``newton.py``, ``solve.py``
et ``path.py``.
"""

from hyperplan.svm.smo.solve import solve_smo

__all__ = ["solve_smo"]
