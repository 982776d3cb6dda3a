"""Un tableau de résultats qui se lit aussi bien dans un carnet, sur le site et dans le PDF."""

from numbers import Integral, Real
from typing import Any

import pandas as pd

from hyperplan._common import fr


class Table:
    """Affiche des lignes, un dictionnaire de colonnes ou un DataFrame, avec la virgule décimale.

    Les textes sont du Markdown : ils peuvent contenir des formules en LaTeX. Un index autre
    que 0, 1, 2… devient la première colonne.

    Examples
    --------
    >>> Table({"n": [10, 100], "borne": [0.25887, 0.02951]})
    |   n | borne |
    | --: | ----: |
    |  10 | 0,259 |
    | 100 | 0,030 |
    """

    def __init__(self, data: Any, columns: list[str] | None = None, digits: int = 3) -> None:
        frame = pd.DataFrame(data, columns=columns, dtype=object)
        if not frame.index.equals(pd.RangeIndex(len(frame))):
            frame = frame.rename_axis([name or " " for name in frame.index.names]).reset_index()
        self.frame, self.digits = frame, digits

    def _text(self, value: Any) -> str:
        if pd.isna(value):
            return "—"
        if pd.api.types.is_bool(value):
            return "oui" if value else "non"
        if isinstance(value, Integral) and abs(int(value)) >= 10_000:
            return f"{value:_}".replace("_", "\u00a0").replace("-", "−")
        if isinstance(value, Real):
            return fr(value, None if isinstance(value, Integral) else self.digits)  # type: ignore[arg-type]
        return str(value).replace("|", r"\|").replace("\n", " ")

    def __repr__(self) -> str:
        columns = []
        for name, values in self.frame.items():
            head, *body = (self._text(value) for value in (str(name), *values))
            width = max(3, len(head), *map(len, body))
            numeric = not any(isinstance(value, str) for value in values)
            rule, pad = (":".rjust, str.rjust) if numeric else (":".ljust, str.ljust)
            columns.append([pad(head, width), rule(width, "-"), *(pad(t, width) for t in body)])
        return "\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True))

    def _repr_markdown_(self) -> str:
        return repr(self)
