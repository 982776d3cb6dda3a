"""Les états d'une copie, d'une question ou d'une vérification, tels qu'ils sont affichés."""

from enum import StrEnum


class Status(StrEnum):
    PASSED = "réussi"
    PARTIAL = "en partie réussi"
    WRONG = "résultat incorrect"
    BLANK = "sans réponse"
    ERROR = "erreur d'exécution"
    FORBIDDEN = "appel interdit"
    LEFTOVER = "ligne raise oubliée"
    REVIEW = "à vérifier à la main"

    TIMEOUT = "délai dépassé"
    MEMORY = "mémoire épuisée"
    FLOOD = "sortie excessive"
    DIED = "noyau arrêté"
    CROWD = "trop de processus"

    DUPLICATED = "cellule dupliquée"
    DELETED = "cellule supprimée"
    RETYPED = "code dans une cellule de texte"
    RENAMED = "fichier renommé"
    SEVERAL = "plusieurs fichiers"
    OTHER_VERSION = "autre version de l'énoncé"
    DAMAGED = "fichier tronqué"
    UNREADABLE = "fichier illisible"
    MISSING = "copie absente"
    FAILURE = "panne du correcteur"
    LATE = "remise en retard"

    PENDING = "à corriger"
    ENTERED = "note saisie"
    DISPUTED = "notes en désaccord"
    BY_HAND = "copie notée hors carnet"
    CHANGED = "réponse modifiée depuis la saisie"
    MARKED = "corrigée"
    WITHDRAWN = "copie retirée"
    DRAFT = "brouillon non remis"
    EXCUSED = "dispense"


INCIDENTS = (Status.TIMEOUT, Status.MEMORY, Status.FLOOD, Status.DIED, Status.CROWD)


def status_of(kinds: list[str]) -> Status:
    """L'état que laisse une exception, d'après le nom de sa classe et des classes parentes."""
    known = {
        "AssertionError": Status.WRONG,
        "NotImplementedError": Status.BLANK,
        "MemoryError": Status.MEMORY,
        "Flood": Status.FLOOD,
    }
    return next((known[kind] for kind in kinds if kind in known), Status.ERROR)
