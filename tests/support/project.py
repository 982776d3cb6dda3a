"""La racine du dépôt, pour les tests qui lisent ses fichiers."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
