"""Écrire un devoir : lire son corrigé, l'éprouver, en tirer l'énoncé (``hyperplan devoirs``)."""
