"""Où est le tableau parmi les cellules : en-tête, titres, totaux, colonnes sans nom."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest

import pandas as pd

from hyperplan.table.values import NO_NUMBER, Field, Reading, Rows, as_text, cite, is_number

TOTAL = re.compile(
    r"(?i)(grand |sous-)?(total|totaux|somme|moyenne|m[ée]diane|[ée]cart.type|variance|effectif"
    r"|m(in|ax)imum|sum|mean|average)s?\b"
)
UNIT = re.compile(r"[(\[].*[)\]]|[kcmµ]?[gmlLs]|%|°C?|[$€]|ans")
SAMPLE = 500


def filled(row: list[Field]) -> set[int]:
    """Renvoie les positions des cellules non vides."""
    return {j for j, cell in enumerate(row) if cell != ""}


class Profile:
    """Ce que contient d'ordinaire chaque colonne, d'après les premières lignes."""

    def __init__(self, rows: list[list[Field]]) -> None:
        self.rows = [row for row in rows[:SAMPLE] if len(filled(row)) > 1] or rows[:SAMPLE]
        columns = list(zip_longest(*self.rows, fillvalue=""))
        self.counts = [Counter(c for c in column if c not in NO_NUMBER) for column in columns]
        sizes = [len(column) - column.count("") for column in columns]
        self.used = [j for j, size in enumerate(sizes) if size > max(sizes) / 2]
        self.numeric, self.repeated = set(), set()
        for j, counts in enumerate(self.counts):
            if sum(n for cell, n in counts.items() if is_number(cell)) >= counts.total() / 2 > 0:
                self.numeric.add(j)
            elif sum(n for n in counts.values() if n > 1) > counts.total() / 2:
                self.repeated.add(j)

    def oddities(self, row: list[Field]) -> tuple[list[bool], list[bool]]:
        """Les cellules qui détonnent : du texte parmi des nombres, une catégorie sans pareille."""
        copies = min(self.rows.count(row), max(2, len(self.rows) // 20))  # un en-tête répété
        cells = [(j, cell) for j, cell in enumerate(row) if cell not in NO_NUMBER]
        return (
            [not is_number(cell) for j, cell in cells if j in self.numeric],
            [self.counts[j][cell] <= copies for j, cell in cells if j in self.repeated],
        )

    def is_full(self, row: list[Field]) -> bool:
        """Dit si la ligne est pleine ; un en-tête peut omettre sa première cellule."""
        return filled(row) >= set(self.used[1:])

    def is_foreign(self, row: list[Field]) -> bool:
        """Dit si rien, dans cette ligne, ne ressemble à une donnée."""
        words, rare = self.oddities(row)
        blank = len(filled(row)) == 1 or set(row) <= NO_NUMBER
        return all(words + rare) and (bool(words) or len(rare) > 1 or blank)

    def is_heading(self, row: list[Field]) -> bool:
        """Dit si la ligne a tout d'un en-tête : pleine, et faite de mots là où sont les nombres."""
        words, rare = self.oddities(row)
        return bool(words) and len(words + rare) > 1 and all(words + rare) and self.is_full(row)


def find_header(rows: Rows, profile: Profile, reading: Reading) -> tuple[int, int]:
    """Renvoie l'en-tête (0 à défaut), qui ne ressemble pas aux données, et où elles commencent."""
    lines, cells = list(rows), list(rows.values())
    start = next((i for i, row in enumerate(cells) if profile.is_full(row)), 0)
    for i, row in enumerate(cells[:SAMPLE]):  # une légende peut être aussi large que le tableau
        words, rare = profile.oddities(row)
        if i >= start and words + rare and not any(words + rare):
            break
        start = i if profile.is_heading(row) else start

    words, rare = profile.oddities(cells[start])
    names = [as_text(cell) for cell in cells[start] if cell != ""]
    numbered = len(names) > 2 and names == [str(j) for j in range(len(names))]  # ceux de pandas
    worded = any(words) and (all(words) or all(rare))
    if worded or sum(rare) > len(rare) / 2 or numbered or not words + rare:
        start += 1
        while start < len(cells) - 1 and profile.is_foreign(cells[start]):  # unités, légende
            start += 1
    elif start == 0 and any(words + rare):
        remedy = f"précisez {reading.option('header')} ({lines[0]}, ou 0 s'il n'y a pas d'en-tête)"
        raise ValueError(f"La ligne {lines[0]} peut être un en-tête ou un exemple : {remedy}.")
    else:
        while start and len(filled(cells[start - 1])) > 1:  # des données incomplètes
            words, rare = profile.oddities(cells[start - 1])
            if any(words) or sum(rare) > len(rare) / 2:
                break
            start -= 1

    def merit(i: int) -> tuple[int, int]:
        """L'en-tête est la ligne la plus riche en noms distincts et, à égalité, la plus basse."""
        texts = {as_text(cell) for cell in cells[i]} - {""}
        units = [text for text in texts if UNIT.fullmatch(text)]
        return len(texts) - (len(units) > len(texts) / 2) * len(units), i

    above = [i for i in range(start) if len(filled(cells[i])) >= max(2, len(profile.used) / 2)]
    return lines[max(above, key=merit)] if above else 0, [*lines, lines[-1] + 1][start]


def _footer(body: Rows, profile: Profile) -> list[int]:
    """Les dernières lignes, si ce sont des totaux ou des notes."""
    lines: list[int] = []
    ends = {as_text(row[min(filled(row))]).lower() for row in [*body.values()][-10:]}
    extremes = {"min", "max"} if {"min", "max"} <= ends else ()  # seul, « Max » est un prénom
    for line in [*body][:-11:-1]:
        j, *others = sorted(filled(body[line]))
        first = as_text(body[line][j])
        if others and not (TOTAL.match(first) or first.lower() in extremes):
            break
        again = sum(row[j : j + 1] == [first] for row in body.values()) > 1
        if again or not all(profile.oddities(["", *body[line][1:]])[1]):
            break  # « moyenne » est ici une catégorie, ou « Somme » un département
        lines.append(line)
    return lines


def find_table(rows: Rows, reading: Reading) -> pd.DataFrame:
    """Renvoie les cellules des données, aux colonnes nommées, indexées par numéro de ligne."""
    header, notes = reading.header, reading.notes
    use_sep, use_header = reading.option("sep"), reading.option("header")
    rows = {line: row for line, row in rows.items() if row.count("") < len(row)}
    if not any(len(filled(row)) > 1 for row in rows.values()):
        raise ValueError(f"Il faut au moins deux colonnes, dont la classe (voir {use_sep}).")
    if header and header not in rows:
        raise ValueError(f"La ligne {header} est vide ou n'existe pas : corrigez {use_header}.")
    top, *below = rows.values()  # R nomme chaque ligne, sans titrer la colonne de ces noms
    names = [row[0] for row in below if len(row) == len(top) + 1 and row[-1] != ""]
    if header != 0 and len(set(names)) == len(below) > 1 and _are_keys(names):
        top.insert(0, "")
    profile = Profile(list(rows.values()))
    header, start = find_header(rows, profile, reading) if header is None else (header, header + 1)
    titles = rows.get(header, [])
    notes.append(f"En-tête : ligne {header}." if header else f"Pas d'en-tête (voir {use_header}).")
    body = {line: row for line, row in rows.items() if line >= start and row != titles}
    for line in _footer(body, profile):
        del body[line]
    if not body:
        raise ValueError("Le fichier ne contient aucun exemple : ajoutez-en sous l'en-tête.")
    if ignored := [line for line in rows if line not in body and line != header]:
        notes.append(f"Hors tableau (titre, légende, total) : {cite(ignored)}.")

    width = len(titles) or Counter(map(len, body.values())).most_common(1)[0][0]
    named = max(filled(titles), default=width - 1) + 1
    for line, row in body.items():
        suspect = line - 1 not in rows or (line < SAMPLE and len(profile.numeric) > 1)
        if reading.header is None and suspect and profile.is_heading(row):
            remedy = f"ne laissez qu'un tableau, ou désignez le bon en-tête avec {use_header}"
            raise ValueError(f"La ligne {line} ressemble à un second en-tête : {remedy}.")
        if len(row) > width and max(filled(row)) >= named:
            remedy = f"un séparateur hors guillemets ? Sinon, précisez {use_sep} ou {use_header}."
            raise ValueError(f"La ligne {line} a {len(row)} cellules au lieu de {width} : {remedy}")
    if short := [line for line, row in body.items() if len(row) < named]:
        notes.append(f"Cellules absentes, supposées en fin de ligne : {cite(short)}.")
    padded = [(row + [""] * width)[:width] for row in body.values()]
    return _name_columns(pd.DataFrame(padded, index=list(body), dtype=object), titles, notes)


def _are_keys(cells: Iterable[Field]) -> bool:
    texts = set(map(as_text, cells))  # R nomme « 7.1 » la copie de la ligne 7
    stems = (re.sub(r"\.[1-9]\d?$", "", text) for text in texts if is_number(text))
    return all(stem.isdigit() and stem in texts for stem in stems)


def _name_columns(table: pd.DataFrame, titles: list[Field], notes: list[str]) -> pd.DataFrame:
    names: dict[int, str] = {}
    for j, column in table.items():
        name, size = as_text(titles[j]) if titles else "", (column != "").sum()
        if not name and not size:
            continue
        if titles and not name and size < len(table) / 2:
            notes.append(f"Colonne {j + 1} écartée : sans nom et presque vide.")
        elif titles and not name and not names and column.is_unique and _are_keys(column):
            notes.append(f"Colonne {j + 1} écartée : sans nom, elle numérote ou nomme les lignes.")
        elif name in names.values():
            names[j] = f"{name} ({j + 1})"
            notes.append(f"Deux colonnes s'appellent « {name} » : l'une devient « {names[j]} ».")
        else:
            names[j] = name or f"colonne {j + 1}"
    return table[list(names)].rename(columns=names)
