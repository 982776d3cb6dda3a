"""``hyperplan examen`` : des sujets et leurs corrigés en PDF, ou une banque pour Moodle."""

import argparse
import re
import secrets
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from xml.etree.ElementTree import Element

from hyperplan_cours.book.build.pdf import check_tex
from hyperplan_cours.book.edition import Edition, read_edition
from hyperplan_cours.book.markup import page_number
from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.sources import book_root
from hyperplan_cours.problems import moodle
from hyperplan_cours.problems.bank import BANK
from hyperplan_cours.problems.papers import choose, private
from hyperplan_cours.problems.printing import print_paper

MAX_VERSIONS = len(ascii_uppercase)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--sortie", type=Path, required=True, metavar="DOSSIER", help="rien n'y est jamais écrasé")
    add("--chapitres", metavar="LISTE", help="par exemple 5,9-12 (par défaut, tous)")
    add("--versions", type=int, default=1, metavar="N", help="mêmes problèmes, autres nombres")
    add("--graine", metavar="TEXTE", help="la même redonne les mêmes sujets ; gardez-la secrète")
    add("--duree", type=int, default=90, metavar="MINUTES", help="à remplir (par défaut, 90)")
    add("--titre", default="Examen", metavar="TEXTE", help="par exemple « Travaux dirigés 3 »")
    add("--cours", metavar="NOM", help="le nom du cours (par défaut, celui de _config.yml)")
    add("--moodle", action="store_true", help="écrit une banque XML Moodle au lieu des PDF")


def read_chapters(text: str, known: list[int]) -> list[int]:
    """Lit une liste de chapitres.

    >>> read_chapters("5 ; 9 à 11, 7", list(range(1, 25)))
    [5, 7, 9, 10, 11]
    """
    chosen: set[int] = set()
    for piece in re.findall(r"[^,;\s]+", re.sub(r"\s*(?:[-–à]|\.\.)\s*", "-", text)) or [text]:
        match = re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))?", piece)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise ValueError(
                f"--chapitres : « {piece} » est illisible ; écrivez par exemple 5,9-12."
            )
        for end in (
            int(number) for number in match.groups() if number and int(number) not in known
        ):
            raise ValueError(f"--chapitres : le livre n'a pas de chapitre {end}.")
        chosen.update(n for n in known if int(match[1]) <= n <= int(match[2] or match[1]))
    return sorted(chosen)


def _questions(
    edition: Edition, chapters: list[int], args: argparse.Namespace
) -> Iterator[Element]:
    exporter = Exporter(book_root(), links=False)
    for path in edition.chapters:
        if (chapter := int(page_number(path.stem))) not in chapters:
            continue
        yield moodle.category(args.cours, f"Chapitre {chapter}", "Quiz")
        for rank, quiz in enumerate(exporter.quizzes(path), 1):
            yield moodle.multiple_choice(f"Quiz {chapter}.{rank}", quiz)
        for kind in (kind for kind in BANK if kind.chapter == chapter):
            yield moodle.category(args.cours, f"Chapitre {chapter}", kind.title)
            for rank, problem in enumerate(private(kind, args.graine, args.versions)):
                yield moodle.cloze(f"{kind.title} ({ascii_uppercase[rank]})", problem)


def _claim(folder: Path, names: list[str]) -> list[Path]:
    if taken := [name for name in names if (folder / name).exists()]:
        raise ValueError(f"« {folder / taken[0]} » existe déjà : choisissez un autre dossier.")
    folder.mkdir(parents=True, exist_ok=True)
    return [folder / name for name in names]


def _print(chapters: list[int], args: argparse.Namespace) -> None:
    available = sorted({kind.chapter for kind in BANK})
    if not set(chapters) & set(available):
        listed = ", ".join(map(str, available))
        raise ValueError(f"La banque n'a de problèmes que pour les chapitres {listed}.")
    if not (kinds := choose(chapters, args.duree, args.graine)):
        raise ValueError(f"Aucun problème ne tient en {args.duree} minutes : augmentez --duree.")
    check_tex()
    drawn = [private(kind, args.graine, args.versions) for kind in kinds]
    letters = ascii_uppercase[: args.versions]
    files = _claim(args.sortie, [f"{n}-{v}.pdf" for v in letters for n in ("sujet", "corrige")])
    for rank, letter in enumerate(letters):
        paper = [(kind, variants[rank]) for kind, variants in zip(kinds, drawn, strict=True)]
        heading = args.titre + f" · version {letter}" * (args.versions > 1)
        print_paper(paper, args.cours, heading, *files[2 * rank : 2 * rank + 2])
        print(*files[2 * rank : 2 * rank + 2], sep="\n", flush=True)
    print(f"{len(kinds)} problème(s), pour {sum(kind.minutes for kind in kinds)} minutes.")
    if args.chapitres and (left := sorted(set(chapters) - {kind.chapter for kind in kinds})):
        print(f"Chapitres sans problème dans ce sujet : {', '.join(map(str, left))}.")


def run(args: argparse.Namespace) -> None:
    if not 1 <= args.versions <= MAX_VERSIONS:
        raise ValueError(f"--versions doit être entre 1 et {MAX_VERSIONS}.")
    edition = read_edition(book_root())
    known = [int(page_number(path.stem)) for path in edition.chapters]
    chapters = known if args.chapitres is None else read_chapters(args.chapitres, known)
    args.graine, args.cours = args.graine or secrets.token_hex(4), args.cours or edition.title
    if args.moodle:
        (file,) = _claim(args.sortie, ["banque-moodle.xml"])
        file.write_bytes(moodle.document(_questions(edition, chapters, args)))
        print(f"{file} : à importer dans la banque de questions, au format XML Moodle.")
    else:
        _print(chapters, args)
    print(f"Graine, pour refaire les mêmes : {args.graine}")
