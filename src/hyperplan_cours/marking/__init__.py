"""La correction des devoirs. Un registre tient les faits de la session ; le reste s'en déduit.

``command`` enchaîne les étapes :

1. ``intake`` verse les remises au registre, puis dit de qui est chaque copie ; ``platforms``
   connaît les noms de fichiers et les listes de chaque plateforme.
2. ``execution`` dit ce que vaut le code d'une copie.
3. ``gradebook`` tient le registre, y inscrit les notes saisies, et fait les totaux.
4. ``reports`` refait toutes les pages, les tableaux et les fichiers de la plateforme.
"""
