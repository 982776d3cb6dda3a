"""Les machines à vecteurs de support : ``estimators.py`` pose le problème, un solveur le résout.

L'annexe E donne un ordre de lecture, et dit ce qui peut se sauter.
"""

from hyperplan.svm.estimators import SVM, SVR
from hyperplan.svm.kkt import KKTReport
from hyperplan.svm.search import SVMCV

__all__ = ["SVM", "SVMCV", "SVR", "KKTReport"]
