"""Le registre, et les notes qui s'en déduisent.

``facts`` dit ce qu'il contient, ``record`` le garde sur le disque, et ``migration`` y verse un
dossier plus ancien. ``results`` fait exécuter les copies, dont ``marks`` tire les points.
``reading`` lit les notes saisies, ``register`` dit lesquelles valent, et ``sheets`` les applique.
``totals`` ajoute les ajustements ; ``changes`` compare le tout à la correction précédente.
"""
