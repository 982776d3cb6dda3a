"""Les options et les limites de ``hyperplan certifier``, connues sans rien importer de lent."""

import argparse
from contextlib import suppress
from pathlib import Path

MIN_ROWS, MAX_ROWS, MAX_TRAINING_ROWS = 20, 200_000, 20_000
MAX_CLASSES, MAX_FEATURES, MAX_TEXT_MB, MAX_ZIP_MB = 200, 2000, 50, 15
BEYOND = "tirez un échantillon au hasard, ou appelez certify en Python"
# paramètre de read_table : (option, valeur, aide)
READING = {
    "target": ("--classe", "COLONNE", "nom ou numéro de celle à prédire (sinon, la dernière)"),
    "sep": ("--separateur", "SIGNE", "le séparateur des colonnes (tab pour la tabulation)"),
    "decimal": ("--decimale", "SIGNE", "la virgule ou le point"),
    "encoding": ("--encodage", "NOM", "utf-8, cp1252, mac_roman..."),
    "header": ("--entete", "LIGNE", "le numéro de la ligne d'en-tête, 0 s'il n'y en a pas"),
    "sheet": ("--feuille", "NOM", "la feuille du classeur"),
    "keep_case": ("--casse", "", "distingue les majuscules des minuscules"),
    "keep_na": ("--classe-na", "", "fait de « NA » une classe, et non une étiquette manquante"),
    "keep_unlabeled": ("--sans-etiquette", "", "entraîne sur tout, grâce aux lignes sans classe"),
}


def probability(text: str) -> float:
    """Lit « 0,05 » comme « 0.05 »."""
    with suppress(ValueError):
        if 0 < (value := float(text.replace(",", "."))) < 1:
            return value
    raise argparse.ArgumentTypeError("il faut un nombre entre 0 et 1 exclus, tel que 0,05")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Déclare les arguments de la commande."""
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="FICHIER",
        help="un tableau CSV, TSV, xlsx, xls, ods, ARFF, LIBSVM",
    )
    add("--json", action="store_true", help="écrit le certificat en JSON")
    add("--delta", type=probability, default=0.05, help="la probabilité d'une borne fausse (0,05)")
    add("--modele", type=Path, metavar="SORTIE", help="enregistre le classificateur (joblib)")
    add("--rapport", type=Path, metavar="PAGE", help="écrit un rapport (une page HTML)")
    add("--groupe", metavar="COLONNE", help="l'individu, quand plusieurs lignes le décrivent")
    add("--iid", action="store_true", help="vous répondez de l'indépendance des lignes")
    for flag, text in ("--ignorer", "à écarter"), ("--garder", "écartée à tort"):
        add(flag, action="append", default=[], metavar="COLONNE", help=f"une colonne {text}")
    for name, (flag, metavar, text) in READING.items():
        if metavar:
            add(flag, dest=name, metavar=metavar, help=text, type=int if name == "header" else str)
        else:
            add(flag, dest=name, action="store_true", help=text)
    parser.epilog = (
        f"Limites : {MAX_ROWS} lignes, {MAX_TEXT_MB} Mo ({MAX_ZIP_MB} Mo en xlsx ou ods), "
        f"{MAX_FEATURES} attributs, {MAX_CLASSES} classes."
    )
