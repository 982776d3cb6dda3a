"""Ce qui permet au lecteur de vérifier ses réponses aux exercices du livre.

``sheet`` lit la fiche d'un chapitre, ``chapters/exercices/NN-nom.md`` ; ``values``, ``code`` et
``proofs`` jugent une réponse ; ``paper`` rédige une activité pour le site, le PDF et les carnets ;
``command`` contrôle une fiche. Le mode d'emploi est dans docs/ecrire-un-chapitre.md.
"""

from hyperplan_cours.exercises.notebook import check

__all__ = ["check"]
