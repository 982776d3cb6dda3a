"""Qui a donné quelle note.

``register`` garde toutes les saisies, pour toujours ; ``reading`` en tire de nouvelles des
feuilles et des fichiers de la page de correction ; ``sheets`` les reporte sur les copies et dans
``saisie.csv`` ; ``totals`` y ajoute les retards, les bonus et les pénalités.
"""
