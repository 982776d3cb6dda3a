"""D'un fichier de texte à ses cellules : valeurs séparées, ARFF, LIBSVM."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd

from hyperplan.table.text import detect_encoding
from hyperplan.table.values import Reading, Rows, clean, is_number

SEPARATORS = {"\t": "tabulation", ";": "point-virgule", ",": "virgule", "|": "barre verticale"}
# Une cellule de TSV bien citée ou, dans le groupe, un guillemet qui n'est que du texte.
TAB_QUOTE = re.compile(r'(?<![^\t\n])"(?:(?:(?:[^"\t]|"")*+|(?:[^"\n]|"")*+)"(?![^\t\n])|(.|\n))')
ARFF = re.compile(r"(?i)(?:\s|%.*)*+@relation\s")
ARFF_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*["]"""
ARFF_ATTRIBUTE = re.compile(rf"(?im)^\s*@attribute\s+({ARFF_QUOTED}|[^\s{{]+)\s*(?:{{(.*)}})?")
ARFF_CELL = re.compile(rf"\s*((?:\d+\s+)?(?:{ARFF_QUOTED})|[^,]*?)\s*,")
LIBSVM_LINE = re.compile(r"(?:[-+\d.eE]+|\d+(?P<labels>,\d+)+)(?P<x>\s+(?:\d+|qid):[-+\d.eE]+)*")
MAX_DENSE_CELLS = 50_000_000


def decode(data: bytes, reading: Reading) -> str:
    """Renvoie le texte du fichier."""
    try:
        text = data.decode(encoding := reading.encoding or detect_encoding(data))
    except (UnicodeError, LookupError):
        text = "\1"
    if re.search("[\1-\6]", text[:1000]):
        advice = f"enregistrez-le en CSV UTF-8, ou précisez {reading.option('encoding')}"
        raise ValueError(f"Ce fichier n'est pas un texte lisible : {advice}.")
    if text.lstrip("\ufeff \r\n").startswith(("%PDF", "<?xml", "<!", "<html", "{", "[{", "[\n")):
        raise ValueError("Ce fichier n'est pas un tableau : enregistrez-le en CSV ou en xlsx.")
    reading.notes += [f"Encodage : {encoding.title().replace('Utf', 'UTF')}."] * (
        not text.isascii()
    )
    return re.sub("\r\n?", "\n", text).replace("\ufeff", "").replace("\0", "")


def _guess_separator(text: str) -> str:
    """Choisit le signe qui donne des lignes de même longueur et, à égalité, le plus de nombres."""
    text = re.sub('"[^"]*"', lambda quoted: quoted[0].replace("\n", " "), text[: 2 * 10**6])
    lines = list(islice(filter(str.strip, io.StringIO(text)), 300))

    def score(sep: str) -> float:
        rows = [next(csv.reader([line[:20_000]], delimiter=sep)) for line in lines]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if widths.total() < len(rows) / 4:
            return 0.0
        # Dans « 12,5;oui », couper à la virgule donne un nombre, 12, qui ne doit pas compter.
        cut = [row[:20] for row in rows if not re.search("[;\t]", "".join(row))]
        numbers = sum(sum(map(is_number, map(clean, row))) / len(row) for row in cut)
        return (max(widths.values()) + numbers / 2) / len(rows)

    return max(SEPARATORS, key=score) if any(map(score, SEPARATORS)) else " "


def split_text(text: str, reading: Reading) -> Rows:
    """Découpe un texte en cellules, et retient le séparateur."""
    if declared := re.match(r"sep=(.)\n", text):  # la ligne qu'Excel comprend
        reading.sep, text = reading.sep or declared[1], text[5:]
    sep = reading.sep = reading.sep or _guess_separator(text)
    reading.notes.append(f"Séparateur : {SEPARATORS.get(sep, 'espace' if sep == ' ' else sep)}.")
    escape = "\\" if re.search(r' \\"\w', text) else None  # R écrit "il dit \"oui\""
    bare = sep == "\t" and '"' in text and not escape and any(TAB_QUOTE.findall(text))
    style: dict[str, Any] = {"delimiter": sep, "quotechar": None if bare else '"'}
    style |= {"escapechar": escape, "skipinitialspace": True}

    def records() -> Iterator[tuple[int, list[str]]]:
        line, reader = 1, csv.reader(io.StringIO(text), strict=True, **style)
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error:
            advice = f"corrigez-la, ou précisez {reading.option('sep')}"
            raise ValueError(f"Un guillemet est mal fermé à la ligne {line} : {advice}.") from None

    reading.screen(cells for _, cells in records())
    if '"' in text and (folded := next((n for n, row in records() if "\n" in "".join(row)), 0)):
        reading.notes.append(f"Des cellules couvrent plusieurs lignes (ligne {folded}).")
    return {line: [clean(cell) for cell in cells] for line, cells in records()}


def _lines(text: str, comment: str, reading: Reading) -> Iterator[tuple[int, str]]:
    """Les lignes de données et leur numéro, une à une : la première de trop arrête la lecture."""
    lines = ((n, re.sub(comment, "", raw).strip()) for n, raw in enumerate(io.StringIO(text), 1))
    for count, line in enumerate(((n, line) for n, line in lines if line), 1):
        reading.check_size(count, 0)
        yield line


def _unquote(cell: str) -> str:
    quoted = re.fullmatch(ARFF_QUOTED, cell)
    return clean(re.sub(r"\\(.)", r"\1", cell[1:-1]) if quoted else cell)


def read_arff(text: str, reading: Reading) -> pd.DataFrame:
    """Lit le format de Weka et d'OpenML ; une date y reste du texte."""
    lines = dict(_lines(text, r"^\s*[%@].*", reading))
    declared = ARFF_ATTRIBUTE.findall(text)
    reading.check_size(len(lines), len(declared))
    allowed = [[*map(_unquote, ARFF_CELL.findall(v + ","))] if v else [] for _, v in declared]
    rows = []
    for number, line in lines.items():
        cells = ARFF_CELL.findall(line.removeprefix("{").removesuffix("}") + ",")
        if line.startswith("{"):  # des couples « indice valeur » ; le reste vaut 0, ou la première
            given = {cell.split()[0]: cell.split(None, 1)[-1] for cell in cells if cell}
            cells = [given.pop(str(j), v[0] if v else "0") for j, v in enumerate(allowed)]
            cells += given
        rows.append(row := [*map(_unquote, cells)])
        unknown = (v and cell not in (*v, "?", "") for cell, v in zip(row, allowed, strict=True))
        if len(row) != len(allowed) or any(unknown):
            raise ValueError(f"ARFF incorrect à la ligne {number} : voyez les @attribute.")
    return pd.DataFrame(rows, [*lines], [_unquote(name) for name, _ in declared], object)


def read_libsvm(text: str, reading: Reading) -> pd.DataFrame | None:
    """Lit des lignes « étiquette indice:valeur ... », ou renvoie None si c'est un autre format."""
    head = [LIBSVM_LINE.fullmatch(line) for _, line in islice(_lines(text, "#.*", reading), 20)]
    if not head or not head[0] or not any(match and match["x"] for match in head):
        return None
    from sklearn.datasets import load_svmlight_file

    lines = dict(_lines(text, "#.*", reading))
    try:
        X, y = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    except (ValueError, OverflowError):
        wrong = [n for n, s in lines.items() if not (m := LIBSVM_LINE.fullmatch(s)) or m["labels"]]
        rule = "il faut des indices croissants, et une seule étiquette (pas de multi-étiquette)"
        where = f" à la ligne {wrong[0]}" if wrong else ""
        raise ValueError(f"Format LIBSVM incorrect{where} : {rule}.") from None
    reading.check_size(X.shape[0], X.shape[1] + (zero := 0 in X.indices))
    if X.shape[0] * X.shape[1] > MAX_DENSE_CELLS:
        raise ValueError("Ce fichier LIBSVM est trop grand : lisez-le avec load_svmlight_file.")
    reading.notes.append("Format LIBSVM : un attribut omis vaut 0.")
    return pd.DataFrame(X.toarray(), [*lines]).add_prefix("x").iloc[:, 1 - zero :].assign(classe=y)
