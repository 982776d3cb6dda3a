"""Des octets au texte, pour les tableaux de données comme pour les feuilles de notes."""

import chardet

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "mac-roman"]


def detect_encoding(data: bytes) -> str | None:
    """Nomme l'encodage, jugé sur le fichier entier ; ``None`` si ce n'est pas du texte."""
    return chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)["encoding"]
