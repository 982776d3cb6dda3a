"""``hyperplan demarrer`` : écrit les carnets qui manquent, puis ouvre JupyterLab en français."""

import argparse
import os
from pathlib import Path

from jupyterlab.labapp import LabApp

from hyperplan_cours.book.notebooks.folder import WELCOME, write_folder
from hyperplan_cours.book.sources import book_root

SETTINGS = Path(__file__).with_name("jupyter")  # des valeurs par défaut : celles de chacun priment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dossier",
        type=Path,
        nargs="?",
        default=Path.home() / "marges-et-garanties",
        metavar="DOSSIER",
        help="celui de vos carnets (par défaut, marges-et-garanties dans votre dossier personnel)",
    )


def run(args: argparse.Namespace) -> None:
    folder = args.dossier.expanduser().resolve()
    written, _ = write_folder(book_root(), folder)
    print(f"Vos carnets sont dans {folder} ({len(written)} nouveau(x), aucun écrasé).")
    print("JupyterLab s'ouvre dans votre navigateur. Laissez cette fenêtre ouverte ;")
    print("pour quitter, tapez-y deux fois Ctrl + C.", flush=True)
    os.chdir(folder)
    options = [
        f"--LabApp.app_settings_dir={SETTINGS}",
        f"--LabApp.default_url=/lab/tree/{WELCOME}",
        "--ServerApp.log_level=ERROR",  # son journal est en anglais ; l'adresse reste affichée
    ]
    LabApp.launch_instance(options)
