"""Tous les problèmes publics, dans l'ordre des chapitres : ceux de chaque module de ce dossier."""

from importlib import import_module
from pkgutil import walk_packages

from hyperplan_cours.problems.model import ProblemKind

BANK = sorted(
    dict.fromkeys(
        kind
        for module in walk_packages(__path__, f"{__name__}.")
        for kind in vars(import_module(module.name)).values()
        if isinstance(kind, ProblemKind)
    ),
    key=lambda kind: (kind.chapter, kind.long),
)
