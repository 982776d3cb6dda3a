"""Des séparateurs linéaires qui minimisent une borne PAC-Bayes, et cette borne pour les autres.

Pour lire l'algorithme du chapitre 17, ouvrez ``descent.py``, puis ``variants.py``.
"""

from hyperplan.pbgd.estimator import PBGD
from hyperplan.pbgd.posterior import PosteriorBound, posterior_bound
from hyperplan.pbgd.validity import BoundWarning

__all__ = ["PBGD", "BoundWarning", "PosteriorBound", "posterior_bound"]
