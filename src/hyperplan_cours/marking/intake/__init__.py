"""Qui a remis quoi.

``files`` ouvre un dossier ou une archive ; ``deposits`` range les fichiers par expéditeur ;
``inbox`` les verse au registre, ``lists`` y verse la liste de classe, et ``masters`` le corrigé.
Du registre, ``classroom`` tire les étudiants et les équipes, que ``roster`` reconnaît d'un devoir à
l'autre ; ``copies`` donne à chacun sa copie, que ``submission`` aligne sur le corrigé.
"""
