"""Qui a remis quoi.

``files`` ouvre un dossier ou une archive ; ``deposits`` range les fichiers par expéditeur ;
``inbox`` les verse au registre, avec la liste de classe, et ``masters`` y verse les corrigés.
Du registre, ``classroom`` tire les étudiants et les équipes, que ``roster`` reconnaît d'un devoir à
l'autre ; ``copies`` donne à chacun sa copie, que ``submission`` aligne sur le corrigé.
"""
