"""Ce que le serveur de processus importe une fois pour toutes, avant de se cloner (Linux)."""

import os
from contextlib import suppress
from importlib import import_module

from hyperplan_cours.marking.execution.confinement import ENVIRONMENT

os.environ.update(ENVIRONMENT)  # avant NumPy, qui compte ses fils d'exécution à l'import
import_module("hyperplan_cours.marking.execution.worker")
for name in ("pandas", "scipy.stats", "sklearn.datasets", "sklearn.svm", "matplotlib.pyplot"):
    with suppress(ImportError):
        import_module(name)
