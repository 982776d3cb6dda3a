"""Ce qu'une plateforme dit d'une remise et d'un inscrit, en termes communs à toutes."""

from dataclasses import dataclass, field
from datetime import datetime

from hyperplan_cours.marking.spreadsheet import Sheet

FEEDBACK = "retour.html"


@dataclass
class Sender:
    """Ce que le nom d'un dossier ou d'un fichier de l'archive apprend sur la remise."""

    name: str
    number: str = ""  # celui de la plateforme ; aucun pour un dossier ordinaire
    file: str = ""  # dans une archive à plat, le nom que l'étudiant avait donné au fichier
    reply: str = ""  # où placer le retour, dans l'archive à renvoyer
    handed: datetime | None = None
    late: bool | None = None


@dataclass(eq=False)
class Student:
    name: str
    ids: dict[str, str] = field(default_factory=dict)  # ce qui le désigne d'un devoir à l'autre
    number: str = ""  # celui de ses remises, dans l'archive
    line: int | None = None  # dans la liste de classe
    group: str = ""
    handed: datetime | None = None
    extension: datetime | None = None  # l'échéance que la plateforme lui a accordée
    is_draft: bool = False
    is_locked: bool = False  # la plateforme refuserait de changer sa note
    is_excused: bool = False


@dataclass
class Gradebook:
    """La liste de classe d'une plateforme, et la colonne où elle attend les notes."""

    platform: "Platform"
    sheet: Sheet
    students: list[Student]
    column: int
    maximum: str  # tel qu'il est écrit : son signe décimal est celui de la plateforme


@dataclass
class Grade:
    row: list[str]  # la ligne de la liste, où la note est déjà inscrite
    time: datetime  # elle doit l'emporter sur ce que la plateforme avait alors


class Platform:
    """Un adaptateur. Sans rien redéfinir, c'est la remise à la main : un dossier par étudiant."""

    name = ""
    has_stable_numbers = False  # un étudiant garde-t-il son numéro d'un devoir à l'autre ?
    allows_excess = True  # une note peut-elle dépasser le maximum ?
    ignores_zero = False  # son import peut-il laisser de côté une note nulle ?
    encoding = "utf-8-sig"

    def sender(self, entry: str) -> Sender | None:
        """Lit le nom d'un élément de l'archive ; ``None`` s'il n'est pas de cette plateforme."""
        return None

    def is_header(self, titles: set[str]) -> bool:
        """Ces titres de colonnes, passés par ``fold``, sont-ils ceux de sa liste de classe ?"""
        return False

    def grade_columns(self, sheet: Sheet) -> list[int]:
        """Les colonnes de la liste qui peuvent recevoir une note."""
        return []

    def maximum(self, sheet: Sheet, column: int) -> str:
        """La note maximale de cette colonne, si la liste la donne."""
        return ""

    def students(self, sheet: Sheet, column: int) -> list[Student]:
        return []

    def spelling(self, group: str) -> str:
        """Le nom d'un groupe de la liste, tel qu'il est écrit dans l'archive."""
        return group

    def upload(self, book: Gradebook, grades: list[Grade]) -> list[list[str]]:
        """La feuille à déposer : ces notes et de quoi les attribuer, mais aucune autre case."""
        return []
