"""Des cellules aux valeurs : nombres, booléens, catégories, valeurs manquantes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from numbers import Integral

import numpy as np
import pandas as pd

Field = str | float  # un classeur fournit des nombres, qui n'ont pas à être interprétés
Rows = dict[int, list[Field]]  # par numéro de ligne dans le fichier

NA = {"NA", "na"}  # parmi des étiquettes, peut aussi vouloir dire « non acquis »
MISSING = NA | {"", "?", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A"}
MISSING |= {"#DIV/0!", "#REF!", "#VALUE!", "#VALEUR!", "#NUM!", "#NOMBRE!", "#NAME?", "#NOM?"}
# Parmi des nombres, ces signes marquent une absence ; ailleurs, « - » peut être une classe.
NO_NUMBER = MISSING | {"-", "--", "–", "—", ".", "..", "None", "ND", "nd", "n.d.", "n/d", "s.o."}
BOOLEANS = {"true": True, "vrai": True, "false": False, "faux": False}
NUMBER = r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:[ '’%s]\d{3})+)(?:[%s]\d*)?|[%s]\d+)(?:[eE][-+]?\d+)?"
NUMBERS = {sign: re.compile(NUMBER % (group, sign, sign)) for sign, group in (".,", ",.")}
PLAIN = re.compile(r"-?\d{1,18}(?:[.,](?:\d\d?|\d{4,}))?")  # le cas courant, jamais ambigu
SUFFIX = r"[%$€£°]|/20|/100|°?[^\W\d_][^\d\s]{0,7}|"
WITH_UNIT = re.compile(rf"([$€£]?) ?([-+]?\d(?:[\d .,]*\d)?) ?({SUFFIX})")
FACTOR = re.compile(r"[$€£]?(%|[kKMGB]|Mds?|mil\w+)[$€£]?")  # 45k ne se compare pas à 900
CODE = re.compile(r"0\d{3,}\w|\d{7,}[A-Z]")  # 0150001V n'est pas une tension
DATED = re.compile(r"(?i:(^|[\W_])date)(s?($|[\W_A-Z]))|[a-z]Date")


@dataclass
class Reading:
    """Les options d'une lecture et son compte rendu ; la commande y ajoute ses limites."""

    target: str | int | None
    sep: str | None
    decimal: str | None
    encoding: str | None
    header: int | None
    sheet: str | None
    keep_case: bool
    keep_na: bool
    keep_unlabeled: bool
    notes: list[str] = field(default_factory=list)
    columns: Sequence[str] = ()  # celles du fichier, classe comprise
    gaps: str = ""  # ce qui expliquerait des cases vides

    def option(self, name: str) -> str:
        """Nomme une option comme l'utilisateur l'écrit."""
        return f"l'option {name}"

    def find(self, wanted: str | int | None) -> str:
        """Trouve une colonne par sa position, son nom (à la casse près) ou son numéro (« 1 »)."""
        names, text = self.columns, clean(str(wanted := -1 if wanted is None else wanted))
        if isinstance(wanted, Integral) and -len(names) <= int(wanted) < len(names):
            return names[int(wanted)]
        alike = [name for name in names if name.casefold() == text.casefold()]
        alike = alike or [name for j, name in enumerate(names, 1) if str(j) == wanted]
        if text in names or len(alike) == 1:
            return text if text in names else alike[0]
        listing = quote(names if len(names) <= 60 else [*names[:30], "...", *names[-30:]])
        raise ValueError(f"Il n'y a pas de colonne « {wanted} » : choisissez parmi {listing}.")

    def check_size(self, rows: int, columns: int) -> None:
        """Peut refuser un tableau trop grand, avant tout travail."""

    def screen(self, rows: Iterable[Sequence[object]]) -> None:
        """Peut en faire autant des lignes brutes, qui ne sont lues qu'à la demande."""


def cite(lines: "pd.Index | list[int]") -> str:
    """Cite les premiers numéros de ligne."""
    more = f" et {len(lines) - 5} de plus" if len(lines) > 5 else ""
    return f"ligne{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:5]))}{more}"


def quote(names: Iterable[str]) -> str:
    """Énumère des noms, chacun entre guillemets."""
    return f"« {' », « '.join(names)} »"


@lru_cache(maxsize=2**16)
def clean(text: str) -> str:
    """Unifie ce qui ne se voit pas : espaces, accents décomposés, signe moins."""
    return " ".join(unicodedata.normalize("NFC", text).replace("−", "-").split())


def as_field(value: object) -> Field:
    """Garde un nombre tel quel, et fait du reste (une date, un booléen) un texte."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value) if abs(value) < np.inf else ""
    return "" if value is None else clean(str(value))


def _read(cell: Field, decimal: str) -> float | None:
    if isinstance(cell, float):
        return cell
    if not NUMBERS[decimal].fullmatch(cell):
        return None
    number = float(re.sub(rf"[^-+\deE{decimal}]", "", cell).replace(",", "."))
    return number if abs(number) < np.inf else None


def is_number(cell: Field) -> bool:
    """Dit si la cellule se lit comme un nombre, avec le point ou avec la virgule."""
    return _read(cell, ".") is not None or _read(cell, ",") is not None


def as_text(cell: Field) -> str:
    """Écrit une cellule comme le tableur l'affiche."""
    return cell if isinstance(cell, str) else str(cell).removesuffix(".0")


def _roles(cells: Iterable[Field], mark: str) -> set[str]:
    """Les signes décimaux qu'impliquent les nombres sans ambiguïté où figure ``mark``."""
    marked = {cell for cell in cells if isinstance(cell, str) and mark in cell}
    readings = ([d for d in ".," if NUMBERS[d].fullmatch(cell)] for cell in marked)
    return {valid[0] for valid in readings if len(valid) == 1}


def _without_unit(column: pd.Series, notes: list[str]) -> pd.Series:
    cells = column[~column.isin(NO_NUMBER)]
    if cells.empty or cells.head(100).map(is_number).mean() > 0.5:
        return column
    parts = {cell: match for cell in set(cells) if (match := WITH_UNIT.fullmatch(str(cell)))}
    units = {match[1] + match[3] for match in parts.values()}
    written = sorted(units - {""})
    if len(parts) < cells.nunique() or not written or any(map(CODE.fullmatch, map(str, parts))):
        return column
    if len(written) != 1 or ("" in units and FACTOR.fullmatch(written[0])):
        notes.append(f"« {column.name} » : l'unité varie ({quote(written[:4])}) ; unifiez-la.")
        return column
    notes.append(f"« {column.name} » : unité « {written[0]} » retirée.")
    return column.map(lambda c: parts[c][2] if c in parts and isinstance(c, str) else c)


class Converter:
    """Convertit les colonnes d'un même tableau, dont l'une peut éclairer l'autre."""

    def __init__(self, table: pd.DataFrame, reading: Reading) -> None:
        self.reading, self.note = reading, reading.notes.append
        point, comma = (_roles(table.head(1000).to_numpy().ravel(), mark) for mark in ".,")
        usual = {","} if reading.sep == ";" else {"."}
        self.roles = {".": point or comma or usual & {"."}, ",": comma or point or usual & {","}}
        reading.notes += ["Nombres à virgule décimale."] * ("," in comma)

    def convert(self, column: pd.Series, label: bool = False) -> pd.Series:
        """Renvoie des nombres, des booléens ou du texte ; une étiquette n'est jamais effacée."""
        column = column if label else _without_unit(column, self.reading.notes)
        name, numbers = column.name, self._numbers(column)
        strays = column[numbers.isna() & ~column.isin(() if label else NO_NUMBER)]
        if (
            strays.empty
            and DATED.search(str(name))
            and 0 < numbers.count() == numbers.between(10**4, 6e4).sum()
        ):
            self.note(f"« {name} » : numéros de série d'un tableur, lus comme des dates.")
            days = np.datetime64("1899-12-30") + (86400 * numbers).round().to_numpy("m8[s]")
            return pd.Series(days, column.index, name=name).astype(str).where(numbers.notna())
        if strays.empty:  # comme étiquettes, +1 et 1,0 valent 1, mais 01 est un autre code
            written = map(as_text, set(column) if label else ())
            codes = {re.sub(r"^\+|\.0*$", "", text.replace(",", ".")) for text in written}
            if len(codes) <= numbers.nunique():
                return whole_if_possible(numbers)
            self.note(f"« {name} » : deux écritures d'un nombre (3.1, 3.10) font deux classes.")
            return column.map(as_text)
        example = f"« {strays.iloc[0]} », {cite(strays.index)}"
        rare = numbers.count() >= 9 * len(strays) and numbers.nunique() > 2
        coded = strays.nunique() <= 3 and numbers.nunique() > 10  # « abs » parmi des notes
        if not label and (rare or coded):
            self.note(f"« {name} » : texte tenu pour valeur manquante ({example}).")
            return numbers
        if numbers.count() > len(strays):
            self.note(f"« {name} » est lue comme du texte, et non comme des nombres ({example}).")
        return self._categories(column, set() if label else MISSING)

    def _numbers(self, column: pd.Series) -> pd.Series:
        @cache
        def signs(mark: str) -> set[str]:  # d'après la colonne, l'option, le tableau, le séparateur
            own, given = _roles(column, mark), self.reading.decimal
            return (own or {given}) & {given} if given else own or self.roles[mark]

        def value(cell: Field) -> float | None:
            if isinstance(cell, str) and PLAIN.fullmatch(cell):
                return float(cell.replace(",", "."))
            point, comma = _read(cell, "."), _read(cell, ",")
            if point is None or comma is None or point == comma:
                return comma if point is None else point
            if len(found := signs("," if "," in str(cell) else ".")) == 1:  # 1,234 ou 1.234
                return _read(cell, min(found))
            remedy = "contredit la colonne" if self.reading.decimal else "tranche (« , » ou « . »)"
            raise ValueError(
                f"« {cell} » (ligne {column.eq(cell).idxmax()}, colonne « {column.name} ») peut "
                f"être décimal ou compter des milliers : {self.reading.option('decimal')} {remedy}."
            )

        return column.map({cell: value(cell) for cell in column.unique()}.get).astype(float)

    def _categories(self, column: pd.Series, missing: set[str]) -> pd.Series:
        texts = column.map(as_text)
        counts = Counter(text for text in texts if text not in missing)
        if all(text.casefold() in BOOLEANS for text in counts):
            truth = texts.str.casefold().map(BOOLEANS)
            return truth.astype(float if truth.hasnans else bool)
        usual: dict[str, str] = {}
        spelling, unless = {}, f"sauf avec {self.reading.option('keep_case')}"
        for text, _ in counts.most_common():  # la graphie la plus fréquente l'emporte
            key = unicodedata.normalize("NFKC", text).casefold().removesuffix(".")
            spelling[text] = text if self.reading.keep_case else usual.setdefault(key, text)
        if merged := [f"« {a[:40]} » lu « {b[:40]} »" for a, b in spelling.items() if a != b]:
            listing = ", ".join(merged[:4]) + "..." * (len(merged) > 4)
            self.note(f"« {column.name} » : {listing} ({unless}).")
        return texts.map(spelling)


def whole_if_possible(numbers: pd.Series) -> pd.Series:
    """Donne le type entier à une colonne d'entiers sans valeur manquante."""
    whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
    return numbers.astype("int64") if whole else numbers
