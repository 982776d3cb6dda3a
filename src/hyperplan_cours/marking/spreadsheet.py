"""Les feuilles qui passent par un tableur : saisie, ajustements, équipes, listes de classe."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from dateutil import parser

from hyperplan.table.text import detect_encoding
from hyperplan.table.workbook import SIGNATURES, open_workbook

MAX_BYTES = 50 * 2**20
# Ce qu'un tableur exécuterait (=1+1) ou déformerait (007, 3-4, 1e5).
FRAGILE = re.compile(r"\s*[-=+@].*|[\t\r].*|0\d+|\d{12,}|\d+([-/.,:eE]\d+)+", re.DOTALL)


def fold(text: str) -> str:
    """Un nom, sans sa casse, ses accents ni sa ponctuation.

    >>> fold(" Côté-O'Neil, HUGO ")
    'cote oneil hugo'
    """
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f'’]", "", letters)))


def protect(text: str) -> str:
    """Précède d'une apostrophe ce qui, sans elle, ne resterait pas du texte."""
    return f"'{text}" if FRAGILE.fullmatch(text) else text


def unprotect(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FRAGILE.fullmatch(cell[1:]) else cell


def to_number(cell: str) -> float | None:
    """Lit « 7,5 », « 7.5 », « −2 » ou « 1.5E+00 » ; ``None`` pour tout le reste."""
    text = cell.strip().replace("−", "-").replace(",", ".")
    is_number = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]\d\d)?", text)
    return float(text) if is_number else None


class _Calendar(parser.parserinfo):
    """Les mots d'une date, en anglais et en français."""

    JUMP = [*parser.parserinfo.JUMP, "à", "le", "er"]
    WEEKDAYS = [
        (*english, french)
        for english, french in zip(
            parser.parserinfo.WEEKDAYS,
            ["lundi", "mardi", "mercredi", "jeudi", "vendredi", "samedi", "dimanche"],
            strict=True,
        )
    ]
    MONTHS = [
        (*english, *french.split())
        for english, french in zip(
            parser.parserinfo.MONTHS,
            ["janvier janv", "février fevrier févr", "mars", "avril avr", "mai", "juin"]
            + ["juillet juil", "août aout", "septembre", "octobre", "novembre"]
            + ["décembre decembre déc"],
            strict=True,
        )
    ]


@lru_cache(maxsize=4096)
def to_time(cell: str) -> datetime | None:
    """Lit une date, si elle est complète et sans équivoque ; sans heure, c'est la fin du jour.

    >>> str(to_time("vendredi 10 octobre 2025, 22:14")), str(to_time("1er mai 2026 à 9 h"))
    ('2025-10-10 22:14:00', '2026-05-01 09:00:00')
    >>> str(to_time("13/04/2026")), to_time("03/04/2026"), to_time("3 avril")
    ('2026-04-13 23:59:00', None, None)
    """
    text = " ".join(cell.split())
    text = re.sub(r"(\d) ?h(?: ?(\d\d))?\b", lambda hour: f"{hour[1]}:{hour[2] or '00'}", text)
    orders = (False,) if re.match(r"\d{4}", text) else (False, True)
    with suppress(ValueError, OverflowError):
        readings = {  # ce qui manque au texte viendrait du défaut, et les lectures différeraient
            parser.parse(text, _Calendar(order), default=default, ignoretz=True).replace(second=0)
            for order in orders
            for default in (datetime(2000, 1, 1, 23, 59), datetime(2004, 3, 2, 23, 59))
        }
        if len(readings) == 1:
            return readings.pop()
    return None


@dataclass
class Sheet:
    """Un en-tête et ses lignes non vides, toutes de même longueur, sous leur numéro."""

    name: str
    header: list[str]
    rows: dict[int, list[str]]

    def __post_init__(self) -> None:
        self.titles = [fold(title) for title in self.header]

    def to_bytes(self) -> bytes:
        return json.dumps([self.name, self.header, list(self.rows.items())]).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Sheet":
        name, header, rows = json.loads(content)
        return cls(name, header, dict(rows))

    def column(self, *titles: str) -> int | None:
        """La position de la première de ces colonnes qui existe."""
        return next((self.titles.index(t) for t in map(fold, titles) if t in self.titles), None)

    def records(self, **columns: str | tuple[str, ...]) -> Iterator[tuple[int, dict[str, str]]]:
        """Chaque ligne, réduite aux colonnes demandées ; une colonne absente est vide."""
        places = {
            field: self.column(*([titles] if isinstance(titles, str) else titles))
            for field, titles in columns.items()
        }
        for line, row in self.rows.items():
            cells = {field: "" if at is None else row[at] for field, at in places.items()}
            texts = (unicodedata.normalize("NFC", cell.strip()) for cell in cells.values())
            yield line, dict(zip(cells, map(unprotect, texts), strict=True))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.12g}".replace(".", ",")
    return str(value).replace("\r\n", "\n")


def _grids(path: Path) -> Iterator[list[list[str]]]:
    """Les lectures possibles d'un fichier : une par feuille de classeur, ou par séparateur."""
    content = path.read_bytes()
    if content.startswith(SIGNATURES):
        try:
            sheets, gaps = open_workbook(content)
        except ValueError as error:
            raise ValueError(f"« {path} » : {error} Il est intact.") from error
        if gaps:  # une note calculée passerait pour une case vide
            raise ValueError(f"« {path} » : {gaps}")
        for sheet in sheets.values():
            yield [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    elif encoding := detect_encoding(content):
        for delimiter in ";,\t":
            with suppress(UnicodeError, csv.Error):
                text = io.StringIO(content.decode(encoding), newline=None)
                yield list(csv.reader(text, delimiter=delimiter, strict=True))


def read_sheet(path: Path, is_header: Callable[[set[str]], bool], expected: str) -> Sheet:
    """Lit un CSV ou un classeur à partir de la ligne d'en-tête, que ``is_header`` reconnaît."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"« {path} » dépasse {MAX_BYTES >> 20} Mo : ce n'est pas {expected}.")
    found = []
    for grid in _grids(path):
        tops = (n for n, row in enumerate(grid[:30]) if is_header({fold(cell) for cell in row}))
        if (top := next(tops, None)) is not None:
            width = max(map(len, grid))
            header, *rest = (row + [""] * (width - len(row)) for row in grid[top:])
            rows = {n: row for n, row in enumerate(rest, top + 2) if "".join(row).strip()}
            found.append(Sheet(path.name, header, rows))
    if len(found) > 1:
        raise ValueError(f"« {path} » contient plusieurs feuilles semblables : n'en gardez qu'une.")
    if not found:
        raise ValueError(
            f"« {path} » n'est pas {expected}, ou l'un de ses guillemets n'est pas fermé. Il est "
            "intact : vérifiez son en-tête, et réenregistrez-le au format CSV."
        )
    return found[0]


def to_csv(rows: Iterable[list[str]], delimiter: str = ";", encoding: str = "utf-8-sig") -> bytes:
    """Par défaut, point-virgule et UTF-8 signé : un tableur français l'ouvre d'un double clic."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue().encode(encoding, errors="replace")


def find_sheets(folder: Path, word: str) -> list[Path]:
    """Les fichiers d'un dossier dont le nom contient ce mot, hormis les verrous des tableurs."""
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    named = [path for path in paths if word in fold(path.stem) and path.name[0] not in ".~"]
    return [path for path in named if path.is_file() and path.suffix != ".html"]
