"""Lit un tableau de données tel qu'un tableur l'a enregistré."""

import os
import sys
from pathlib import Path

import pandas as pd

from hyperplan._common import check_choice, check_count
from hyperplan.table import formats, values, workbook
from hyperplan.table.layout import find_table
from hyperplan.table.values import Reading, cite


def read_table(
    path: str | os.PathLike[str],
    target: str | int | None = None,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    keep_case: bool = False,
    keep_na: bool = False,
    verbose: bool = True,
    keep_unlabeled: bool = False,
) -> tuple[pd.DataFrame, pd.Series]:
    """Lit un fichier CSV, TSV, xlsx, xls, ods, ARFF ou LIBSVM, et dit ce qu'elle en a compris.

    Le format se reconnaît au contenu. Une ``ValueError`` nomme l'option qui lève une ambiguïté.
    Renvoie les attributs ``X`` (un DataFrame de nombres, de booléens ou de texte, dates comprises,
    avec NaN pour une valeur manquante) et les étiquettes ``y`` (une Series).

    Parameters
    ----------
    target : str ou int, facultatif
        La colonne des étiquettes : son nom, ou sa position à partir de 0. Par défaut, la dernière.
    sep, decimal, encoding, sheet : str, facultatifs
        Le séparateur, le signe décimal (``","`` ou ``"."``), l'encodage, la feuille du classeur.
    header : int, facultatif
        La ligne d'en-tête, comptée **à partir de 1** comme dans un tableur ; 0 s'il n'y en a pas.
    keep_case, keep_na : bool
        Distingue « Aa » de « aa » ; fait de « NA » une classe, et non une étiquette manquante.
    verbose : bool
        Affiche le compte rendu, que ``X.attrs["notes"]`` garde dans tous les cas.
    keep_unlabeled : bool
        Garde les lignes sans étiquette, que ``y.isna()`` désigne.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "cueillette.csv")
    ...     _ = path.write_text("pied;espèce\\n7,5;cèpe\\n1 012;Cèpe \\n?;girolle", "cp1252")
    ...     X, y = read_table(path, verbose=False)
    >>> X["pied"].tolist(), y.tolist()
    ([7.5, 1012.0, nan], ['cèpe', 'cèpe', 'girolle'])
    """
    options = target, sep, decimal, encoding, header, sheet, keep_case, keep_na, keep_unlabeled
    X, y = read(path, Reading(*options))
    if verbose:
        charset = getattr(sys.stdout, "encoding", None) or "utf-8"
        print("\n".join(X.attrs["notes"]).encode(charset, "replace").decode(charset))
    return X, y


def read(path: str | os.PathLike[str], reading: Reading) -> tuple[pd.DataFrame, pd.Series]:
    """Lit le fichier comme ``reading`` le demande."""
    if reading.decimal is not None:
        check_choice(reading.option("decimal"), reading.decimal, (",", "."))
    if reading.header is not None:
        check_count(reading.option("header"), reading.header, minimum=0)
    if (sep := reading.sep) is not None and (sep != str(sep)[:1] or sep in '"\r\n'):
        raise ValueError(f"Il faut un seul caractère pour {reading.option('sep')}, pas {sep!r}.")
    data = Path(path).expanduser().read_bytes()
    if not data.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
        raise ValueError(f"Le fichier « {path} » est vide : enregistrez-le de nouveau.")

    if data.startswith(workbook.SIGNATURES):
        table = find_table(workbook.split_workbook(data, reading), reading)
    elif formats.ARFF.match(text := formats.decode(data, reading)):
        table, reading.decimal = formats.read_arff(text, reading), "."
    elif sep is not None or (table := formats.read_libsvm(text, reading)) is None:
        table = find_table(formats.split_text(text, reading), reading)
    reading.check_size(*table.shape)
    reading.columns = list(table)
    labels = table.pop(reading.find(reading.target))
    if labels.dtype == float:  # LIBSVM : rien à interpréter
        return _report(table, values.whole_if_possible(labels), reading)
    kept = ~_unlabelled(labels, reading)
    converter = values.Converter(table := table[kept | reading.keep_unlabeled], reading)
    y = converter.convert(labels[kept], label=True)
    y = y.astype(object).reindex(table.index) if len(y) < len(table) else y
    X = pd.DataFrame({name: converter.convert(table[name]) for name in table}, index=table.index)
    return _report(X, y, reading)


def _unlabelled(labels: pd.Series, reading: Reading) -> pd.Series:
    classes, guessed = set(labels) - values.NO_NUMBER, reading.target is None
    numeric = len(classes) > 1 and all(map(values.is_number, classes))
    marks = values.NO_NUMBER if numeric else values.MISSING
    absent = labels.isin(marks - values.NA if reading.keep_na else marks)
    if not numeric and (doubtful := labels[absent].isin(values.NA).sum()):
        remedy = f"si c'est une classe, ajoutez {reading.option('keep_na')}"
        reading.notes.append(f"« NA » ({doubtful} fois) est une étiquette manquante : {remedy}.")
        if len(classes) < 2 or (guessed and doubtful > len(labels) / 2):
            raise ValueError(reading.notes[-1])
    if absent.all() or (guessed and absent.mean() > 0.5 and not reading.keep_unlabeled):
        advice = reading.gaps or f" Désignez celle des étiquettes avec {reading.option('target')}."
        raise ValueError(f"« {labels.name} » est vide sur {absent.sum()} lignes.{advice}")
    if absent.any():
        fate = "" if reading.keep_unlabeled else ", donc à l'écart"
        reading.notes.append(f"Sans étiquette{fate} : {cite(labels.index[absent])}.")
    return absent


def _report(X: pd.DataFrame, y: pd.Series, reading: Reading) -> tuple[pd.DataFrame, pd.Series]:
    texts = X.shape[1] - X.select_dtypes(["number", "bool"]).shape[1]
    counts = y.value_counts()
    classes = ", ".join(f"{label} ({n})" for label, n in counts.sort_index().items())
    reading.notes += [
        f"Exemples : {len(X)} ; attributs : {X.shape[1]}, dont {texts} de texte ; "
        f"valeurs manquantes : {X.isna().to_numpy().sum()}.",
        f"Classe « {y.name} » : {classes if len(counts) <= 12 else f'{len(counts)} valeurs'}.",
    ]
    alone = y[y.isin(counts.index[counts == 1])]
    if 0 < len(alone) < len(y) / 20:
        where = f"« {alone.iloc[0]} », {cite(alone.index)}"
        reading.notes.append(f"Classe d'un seul exemple ({where}) : faute de frappe, ou total ?")
    X, y = X.reset_index(drop=True), y.reset_index(drop=True)
    X.attrs["notes"] = reading.notes
    return X, y
