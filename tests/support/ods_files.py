"""Écrit un classeur OpenDocument, où les cellules et les lignes vides sont comptées."""

from html import escape
from zipfile import ZipFile

KIND = "application/vnd.oasis.opendocument.spreadsheet"
SPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text", "manifest")
)
BLANKS = '<table:table-cell table:number-columns-repeated="990"/>'


def _cell(value):
    if value is None:
        return "<table:table-cell/>"
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    shown = escape(value) if isinstance(value, str) else str(value).replace(".", ",")
    return f"<table:table-cell office:value-type={kind}><text:p>{shown}</text:p></table:table-cell>"


def _row(row):
    if isinstance(row, int):
        return f'<table:table-row table:number-rows-repeated="{row}">{BLANKS}</table:table-row>'
    return f"<table:table-row>{''.join(map(_cell, row))}{BLANKS}</table:table-row>"


def write_ods(path, rows):
    """Dans ``rows``, un entier est un nombre de lignes vides."""
    table = f'<table:table table:name="Feuille1">{"".join(map(_row, rows))}</table:table>'
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    with ZipFile(path, "w") as book:
        book.writestr("mimetype", KIND)
        book.writestr("META-INF/manifest.xml", f"<manifest:manifest {SPACES}/>")
        book.writestr(
            "content.xml", f"<office:document-content {SPACES}>{body}</office:document-content>"
        )
