"""D'un classeur (xlsx, xls, ods) à ses cellules."""

import io
import re
import zlib
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from hyperplan.table.values import Reading, Rows, as_field, quote

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # premiers octets d'un xlsx ou d'un ods, d'un xls
UNSAVED = re.compile(rb'<c r="\w+"(?![^>]*"str")[^>]*><f[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
RESAVE = " Des formules n'ont pas de valeur : ouvrez le classeur dans un tableur, enregistrez-le."


def _inspect(archive: ZipFile) -> str:
    """Refuse une cellule égarée, car calamine remplirait en mémoire tout ce qui l'en sépare."""
    parts = [p for p in archive.filelist if re.match(r"xl/worksheets/|content\.xml", p.filename)]
    if sum(part.file_size for part in parts) > 5 * 10**8:
        raise ValueError("Décompressé, ce classeur dépasse 500 Mo : enregistrez-le en CSV.")
    xml, letters, rows = b"".join(map(archive.read, parts)), {b"A"}, [0]
    for cell in re.finditer(rb' r="([A-Z]+)(\d+)"[^>/]*>', xml):
        letters.add(cell[1])
        rows.append(int(cell[2]))
    width = max(sum((c - 64) * 26**k for k, c in enumerate(name[::-1])) for name in letters)
    ods = (table[: table.rfind(b"value-type") + 1] for table in xml.split(b"</table:table>"))
    skips = any(re.search(rb'rows-repeated="\d{5}', table) for table in ods)
    if skips or width * max(rows) > 2 * 10**6 + 20 * len(rows):
        raise ValueError("Une cellule est égarée loin du tableau (Ctrl+Fin y mène) : effacez-la.")
    return RESAVE if UNSAVED.search(xml) else ""


def open_workbook(data: bytes, also: str | None = None) -> tuple[dict[str, CalamineSheet], str]:
    """Renvoie les feuilles visibles (et ``also``), puis ce qui expliquerait des cases vides."""
    try:
        gaps = _inspect(ZipFile(io.BytesIO(data))) if data.startswith(b"PK") else ""
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        return {n: book.get_sheet_by_name(n) for n in book.sheet_names if n in (*shown, also)}, gaps
    except (CalamineError, BadZipFile, zlib.error):
        raise ValueError("Ce classeur est abîmé ou chiffré : enregistrez-le en CSV.") from None


def split_workbook(data: bytes, reading: Reading) -> Rows:
    """Renvoie les cellules de la feuille demandée, ou de la seule qui porte un tableau."""
    sheets, reading.gaps = open_workbook(data, reading.sheet)
    sizes = {name: sheet.height * (sheet.width > 1) for name, sheet in sheets.items()}
    tables = [name for name in sizes if sizes[name] > max(sizes.values()) / 4] or [*sizes][:1]
    name = tables[0] if reading.sheet is None and len(tables) == 1 else reading.sheet
    if name not in sheets:
        cause = "Plusieurs feuilles portent un tableau" if name is None else "Feuille inconnue"
        raise ValueError(f"{cause} : précisez {reading.option('sheet')}, parmi {quote(sheets)}.")
    reading.notes.append(f"Classeur, feuille « {name} ».{reading.gaps}")
    if others := [other for other in sheets if other != name and sheets[other].height]:
        reading.notes.append(
            f"Feuilles non lues : {quote(others)} (voir {reading.option('sheet')})."
        )
    reading.screen(grid := sheets[name].to_python(skip_empty_area=False))
    return {line: [as_field(value) for value in row] for line, row in enumerate(grid, 1)}
