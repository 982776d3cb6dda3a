"""La commande ``hyperplan``.

Chaque sous-commande vit dans son module, qui fournit ``add_arguments(parser)`` et ``run(args)``.
Elle signale une erreur de l'utilisateur par ``ValueError`` ou ``OSError`` : le message s'affiche
seul, sans trace.
"""

import argparse
import errno
import io
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

# nom : (module, option d'installation qui apporte ses dépendances, résumé)
COMMANDS = {
    "demarrer": ("book.notebooks.start", "etudiant", "ouvre les carnets du livre dans JupyterLab"),
    "livre": ("book.build.command", "livre", "exécute les chapitres et construit le livre"),
    "carnets": ("book.notebooks.folder", "etudiant", "écrit les carnets dans un dossier"),
    "certifier": (
        "certifier.command",
        "",
        "certifie un classificateur appris sur un fichier",
    ),
    "noter": ("marking.command", "correction", "corrige les remises d'une classe"),
    "examen": ("problems.command", "livre", "compose des sujets, ou une banque Moodle"),
    "actualiser": (
        "book.build.refresh",
        "livre",
        "(auteurs) met à jour les sorties d'un chapitre",
    ),
    "exercices": ("exercises.command", "livre", "(auteurs) contrôle les exercices d'un chapitre"),
    "devoirs": ("assignments.command", "correction", "(auteurs) tire les énoncés des corrigés"),
}
# Python ne livre aucune traduction d'argparse : nous traduisons ce qu'il s'apprête à écrire.
HELP_IN_FRENCH = {
    "usage: ": "usage : ",
    "positional arguments:": "arguments :",
    "options:": "options :",
}
ERRORS_IN_FRENCH = {
    r"^argument (.+?): ": r"\1 : ",
    r"^the following arguments are required: ": "il manque ",
    r"^unrecognized arguments: ": "arguments inconnus : ",
    r"invalid choice: (.*) \(choose from ": r"choix inconnu : \1 (au choix : ",
    r"invalid \S+ value: ": "valeur invalide : ",
    r"expected one argument$": "une valeur est attendue",
    r"expected at least one argument$": "au moins une valeur est attendue",
    r"not allowed with argument ": "incompatible avec ",
    r"ignored explicit argument ": "cette option ne prend pas de valeur : ",
}
SYSTEM_ERRORS = {
    errno.ENOENT: "fichier ou dossier introuvable",
    errno.EACCES: "accès refusé",
    errno.EEXIST: "un fichier porte déjà ce nom",
    errno.ENOTDIR: "ce chemin passe par un fichier, pas par un dossier",
    errno.EISDIR: "c'est un dossier, pas un fichier",
    errno.ENOSPC: "le disque est plein",
    errno.EROFS: "ce disque est en lecture seule",
}


class FrenchParser(argparse.ArgumentParser):
    """Un analyseur dont l'aide et les erreurs sont en français."""

    def __init__(self, prog: str, description: str, epilog: str | None = None) -> None:
        layout = argparse.RawDescriptionHelpFormatter
        super().__init__(
            prog, None, description, epilog, [], layout, add_help=False, allow_abbrev=False
        )
        self.add_argument("-h", "--help", "--aide", action="help", help="affiche cette aide")

    def format_help(self) -> str:
        text = super().format_help()
        for english, french in HELP_IN_FRENCH.items():
            text = text.replace(english, french, 1)
        return text

    def error(self, message: str) -> NoReturn:
        for english, french in ERRORS_IN_FRENCH.items():
            message = re.sub(english, french, message, count=1)
        self.exit(2, f"{self.prog} : {message} (voir {self.prog} --aide).\n")


def _run(argv: Sequence[str]) -> int:
    listing = "\n".join(f"  {name:11} {summary}" for name, (_, _, summary) in COMMANDS.items())
    top = FrenchParser("hyperplan", "Les outils de « Marges et garanties ».", listing)
    top.add_argument("command", choices=COMMANDS, metavar="COMMANDE", help="voir ci-dessous")
    name = top.parse_args(argv[:1] or ["--aide"]).command
    module_name, extra, summary = COMMANDS[name]
    try:
        module = import_module(f"hyperplan_cours.{module_name}")
        parser = FrenchParser(f"hyperplan {name}", f"Cette commande {summary}.")
        module.add_arguments(parser)
        return module.run(parser.parse_args(argv[1:])) or 0
    except ModuleNotFoundError as error:
        target = f".[{extra}]" if extra else "."
        raise ValueError(
            f"Il manque le paquet « {error.name} » : depuis le dépôt, "
            f'lancez pip install "{target}".'
        ) from error


def main(argv: Sequence[str] | None = None) -> int:
    """Exécute la ligne de commande et renvoie son code de sortie."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # une console Windows-1252 ne connaît pas δ
            stream.reconfigure(errors="replace")
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        print("Interrompu.", file=sys.stderr)
        return 130
    except (ValueError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.errno in SYSTEM_ERRORS and error.filename:
            message = f"« {error.filename} » : {SYSTEM_ERRORS[error.errno]}."
        print(f"Erreur : {message}", file=sys.stderr)
        return 1
