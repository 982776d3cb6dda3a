"""``hyperplan demarrer`` : met les carnets à jour, puis ouvre JupyterLab en français."""

import argparse
import os
from pathlib import Path

from jupyterlab.labapp import LabApp

from hyperplan_cours.book.notebooks import launcher
from hyperplan_cours.book.notebooks.folder import deliver
from hyperplan_cours.book.notebooks.welcome import WELCOME

USUAL = Path.home() / "marges-et-garanties"
SETTINGS = Path(__file__).with_name("jupyter")  # des valeurs par défaut : celles de chacun priment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dossier",
        type=Path,
        nargs="?",
        default=USUAL,
        metavar="DOSSIER",
        help="celui de vos carnets (par défaut, marges-et-garanties dans votre dossier personnel)",
    )


def run(args: argparse.Namespace) -> int:
    folder = args.dossier.expanduser().resolve()
    if "UV" in os.environ and (site := launcher.installed_from("hyperplan")).startswith("http"):
        return launcher.launch(site, [str(folder)])  # uvx garderait cette version pour toujours
    try:
        deliver(folder, "" if args.dossier == USUAL else f' "{folder}"')
    except OSError as error:  # un disque plein, un fichier verrouillé : on peut tout de même lire
        if not (folder / WELCOME).exists():
            raise
        print(f"Les carnets n'ont pas pu être mis à jour. Détail : {error}")
    print("JupyterLab s'ouvre dans votre navigateur. Laissez cette fenêtre ouverte ;")
    print("pour quitter, tapez-y deux fois Ctrl + C.", flush=True)
    os.chdir(folder)
    options = [
        f"--LabApp.app_settings_dir={SETTINGS}",
        f"--LabApp.default_url=/lab/tree/{WELCOME}",
        "--ServerApp.log_level=ERROR",  # son journal est en anglais ; l'adresse reste affichée
    ]
    LabApp.launch_instance(options)
    return 0
