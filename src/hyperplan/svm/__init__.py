"""Les machines à vecteurs de support : deux estimateurs, un fichier par idée.

Les solveurs, dans l'ordre du livre : ``primal_qp`` (chapitres 9 et 12), ``dual_qp`` (10 et 12),
``subgradient`` (13) et ``smo`` (15). Tous résolvent un ``problem``, que ``kkt`` (11) contrôle. S'y
ramènent ``regression`` (14) et ``one_vs_one`` (20) ; ``platt`` (21) donne des probabilités.

Une première lecture peut sauter ce qui ne sert qu'à la précision ou à la vitesse :
``conditioning``, ``active_set``, ``separability``, ``gram`` et ``shared_duels``.
"""

from hyperplan.svm.estimators import SVM, SVR
from hyperplan.svm.kkt import KKTReport
from hyperplan.svm.search import SVMCV

__all__ = ["SVM", "SVMCV", "SVR", "KKTReport"]
