"""Si des lignes semblent liées, on borne sous chaque lecture du tableau (chapitre 19).

Une *lecture* dit quelles lignes ne font qu'un exemple : elle donne un numéro à chacune. Le même
classificateur reçoit une borne par lecture, et la plus haute vaut dès que l'une d'elles est juste.
"""

import re

import numpy as np
import pandas as pd

from hyperplan._common import Indices
from hyperplan.certificate.sample import Sample, as_frame, ranks, row_ids

Reading = tuple[str, str | None]  # "declared", "copies" ou "individuals", et la colonne en cause
DECLARED: Reading = "declared", None
COPIES: Reading = "copies", None
IDENTIFIER = re.compile(  # « num_client » nomme quelqu'un, mais « num_achats » compte
    r"(?i:(^|[\W_])(id|identifiant|matricule)($|[\W_])|^(n[°º]|num[ée]ro($|[\W_])|(no|num)$)"
    r"|^((no|num)[\W_]+(d[e\W_]+)?)?"
    r"(index|nom|name|dossier|patient|client|sujet|individu|participant|[ée]l[èe]ve|[ée]tudiant)$)"
    r"|[a-z]I[dD]$"
)
MANY, FEW_PATTERNS = 10, 200


def _sizes(table: Indices) -> Indices:
    return np.array([np.count_nonzero(np.bincount(column + 1)) for column in table.T])


def is_crowded(table: Indices, y: Indices) -> bool:
    """Vrai s'il y a si peu de descriptions possibles que des individus doivent coïncider."""
    sizes = np.sort(_sizes(table))
    if sizes[-1] > FEW_PATTERNS:
        return False
    n, counts = row_ids(table).max() + 1, np.bincount(row_ids(np.c_[table, y]))
    pasted = len(counts) >= MANY and np.gcd.reduce(counts) > 1
    if n > FEW_PATTERNS or sizes[-2:].prod() > 2 * n or pasted:
        return False
    full = sizes[-1] <= MANY and np.log(sizes).sum() <= np.log(max(64, n * 4 / 3)) + 1e-9
    return bool(full or len(counts) >= 1.25 * n)  # une copie, elle, ne change pas de classe


def marks_individuals(
    table: Indices, j: int, others: Indices, y: Indices, text: bool, named: bool = False
) -> bool:
    """Vrai si les lignes de même valeur en j se ressemblent bien plus que leurs voisines."""
    rows = np.argsort(column := table[:, j], kind="stable")[np.sum(column < 0) :]
    same, counts = np.diff(column[rows]) == 0, np.bincount(column[rows], minlength=1)
    if np.count_nonzero(counts) < 5 or counts.max() > len(rows) / 4 or same.mean() < 0.25:
        return False

    def gap(pairs: Indices) -> float:
        a, b = (rows[pairs[:: len(pairs) // 2000 + 1, None] + step] for step in (0, 1))
        return float(np.abs(table[a, others] - table[b, others]).sum(axis=1).mean())

    differ = np.diff(y[rows]) != 0
    chance = 1 - np.sum((np.bincount(y[rows]) / len(rows)) ** 2)  # que deux classes diffèrent
    pure = same.sum() * chance >= 8 and differ[same].mean() <= 0.2 * chance
    many = np.count_nonzero(counts) > max(MANY, 2 * len(np.unique(y)))
    alike = gap(np.flatnonzero(same)) < (0.5 if pure else 0.2) * gap(np.flatnonzero(~same))
    # Une mesure utile va aussi avec la classe, mais ses valeurs voisines s'accordent entre elles.
    arbitrary = named or (many and (text or differ[~same].mean() > 0.5 * chance))
    return bool((pure and arbitrary) or (alike and same.sum() >= 30))


class Readings:
    """Les lectures de ``sample``, suivi des lignes ``extra`` : de test, ou sans étiquette."""

    def __init__(self, sample: Sample, extra: Sample | None, iid: bool) -> None:
        parts = [sample, extra] if extra else [sample]
        ours, *others = (as_frame(part.X) for part in parts)
        for other in others:  # un tableau sans titres se lit dans l'ordre des colonnes
            if other.shape[1] == ours.shape[1] and set(other) != set(ours):
                other.columns = ours.columns
        frame = pd.concat([ours, *others])
        self.iid, self.grouped, self.y = iid, sample.groups is not None, ranks(sample.y)
        self.units = np.concatenate([p.units + j * len(self.y) for j, p in enumerate(parts)])
        self.names, self.texts = list(map(str, frame)), [t.kind == "O" for t in frame.dtypes]
        self.table = np.column_stack([ranks(column) for _, column in frame.items()])
        self.named = np.array([bool(IDENTIFIER.search(name)) for name in self.names])
        self.described = self.table * (~self.named | self.named.all())
        self.copies = row_ids(self.described)  # une copie renumérotée reste une copie
        if self.grouped:  # deux groupes sont identiques s'ils ont les mêmes lignes
            hashes = pd.Series(pd.util.hash_array(self.copies + 1)).groupby(self.units)
            self.copies = ranks(hashes.transform("sum"))

    def suggested_by(self, rows: Indices) -> dict[Reading, Indices]:
        """Les lectures que ces lignes de ``sample`` rendent plausibles ; elles seules décident."""
        if self.iid:
            return {}
        found = {} if is_crowded(self.described[rows], self.y[rows]) else {COPIES: self.copies}
        if self.grouped:
            return found
        sizes = _sizes(self.table[rows])
        finest = np.argsort(-sizes, kind="stable")
        columns = [j for j in finest if sizes[j] > MANY and self.named[j]]
        found = {("individuals", self.names[j]): self._individuals(j) for j in columns} | found
        for ids in *found.values(), self.copies:  # on cherche ce qu'elles n'expliquent pas
            rows = unseen(ids, rows[:0], rows)
        table = np.column_stack([ranks(c) - (c.min() < 0) for c in self.table[rows].T])
        for j in finest:
            others = finest[finest != j][:16]
            if marks_individuals(table, j, others, self.y[rows], self.texts[j], self.named[j]):
                return found | {("individuals", self.names[j]): self._individuals(j)}
        return found

    def _individuals(self, j: int) -> Indices:
        column = self.table[:, j]  # une ligne sans nom est un individu à elle seule
        return ranks(np.where(column < 0, -1 - np.arange(len(column)), column))

    def listed(self, suspected: dict[Reading, Indices]) -> dict[Reading, Indices]:
        """La lecture déclarée, puis toutes celles qui en diffèrent."""
        found = suspected | self.suggested_by(np.arange(len(self.y)))
        return {DECLARED: self.units} | distinct(found, self.units, np.arange(len(self.units)))

    def trusts_repeats(self, readings: dict[Reading, Indices]) -> bool:
        """Vrai si des lignes identiques restent séparées sous toutes ces lectures."""
        pairs = (row_ids(np.column_stack([ids, self.copies])) for ids in readings.values())
        return all(pair.max() > self.copies.max() for pair in pairs)


def distinct(
    found: dict[Reading, Indices], units: Indices, rows: Indices
) -> dict[Reading, Indices]:
    """Ôte les lectures qui, sur ces lignes, en répètent une autre."""
    first: dict[bytes, Reading] = {}
    for reading, ids in ({DECLARED: units} | found).items():
        first.setdefault(pd.factorize(ids[rows])[0].tobytes(), reading)
    return {reading: found[reading] for reading in first.values() if reading != DECLARED}


def unseen(ids: Indices, seen: Indices, rows: Indices) -> Indices:
    """Garde de ``rows`` une ligne par exemple, si aucune de ses lignes n'est dans ``seen``."""
    rows = rows[~np.isin(ids[rows], ids[seen])]
    return rows[np.sort(np.unique(ids[rows], return_index=True)[1])]
