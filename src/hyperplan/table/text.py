"""Des octets au texte, pour les tableaux de données comme pour les feuilles de notes."""

from bs4 import UnicodeDammit

ENCODINGS = ["utf-8", "windows-1252", "mac-roman"]
WITHOUT_BOM = {"utf-8": "utf-8-sig", "utf-16le": "utf-16", "utf-16be": "utf-16"}


def detect_encoding(data: bytes) -> str:
    """Nomme l'encodage qu'annonce le BOM ou, à défaut, le premier qui décode tout le fichier."""
    found = UnicodeDammit(data, user_encodings=ENCODINGS)
    return WITHOUT_BOM.get(found.detector.sniffed_encoding or "", str(found.original_encoding))
