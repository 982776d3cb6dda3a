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
from hyperplan_cours.book.sources import PACKAGE, book_root
from hyperplan_cours.problems import moodle, papers, printing, quizzes
from hyperplan_cours.problems.bank import BANK
from hyperplan_cours.problems.model import PencilProblem, ProblemKind
from hyperplan_cours.problems.private import read_bank

MAX_VERSIONS = len(ascii_uppercase)
MINUTES = 90
SLACK = 5  # un sujet à qui il manque moins de minutes que cela remplit sa durée
CONFLICTS = {
    "devoir": ("catalogue", "problemes", "chapitres", "banque", "moodle", "avec_blancs"),
    "problemes": ("chapitres",),
    "catalogue": ("moodle", "sortie"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--sortie", type=Path, metavar="DOSSIER", help="rien n'y est jamais écrasé")
    add("--catalogue", action="store_true", help="énumère les problèmes, sans rien écrire")
    add("--chapitres", metavar="LISTE", help="par exemple 5,9-12 (par défaut, tous)")
    add("--problemes", nargs="+", metavar="NOMS", help="ceux-ci, dans cet ordre : a,b,c")
    add("--banque", type=Path, metavar="DOSSIER", help="vos problèmes, un par fichier .md ou .py")
    add("--devoir", type=int, metavar="N", help="un contrôle de dix minutes sur ce devoir")
    add("--avec-blancs", action="store_true", help="admet les problèmes des examens blancs")
    add("--versions", type=int, default=1, metavar="N", help="mêmes problèmes, autres nombres")
    add("--graine", metavar="TEXTE", help="la même redonne les mêmes sujets ; gardez-la secrète")
    add("--duree", type=int, metavar="MINUTES", help=f"à remplir (par défaut, {MINUTES})")
    add("--titre", metavar="TEXTE", help="par exemple « Travaux dirigés 3 »")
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


def _check(args: argparse.Namespace) -> None:
    given = {name for name, value in vars(args).items() if value is not None and value is not False}
    for name in given & CONFLICTS.keys():
        for other in given.intersection(CONFLICTS[name]):
            raise ValueError(f"--{name} ne se combine pas avec --{other.replace('_', '-')}.")
    if not args.catalogue and args.sortie is None:
        raise ValueError("Il manque --sortie, le dossier où écrire.")
    if not 1 <= args.versions <= MAX_VERSIONS:
        raise ValueError(f"--versions doit être entre 1 et {MAX_VERSIONS}.")
    if args.duree is not None and args.duree < 1:
        raise ValueError("--duree doit être d'au moins une minute.")
    published = [PACKAGE.parent / "hyperplan", PACKAGE]
    published += [book_root() / name for name in ("chapters", "diapos", "_build/html")]
    for folder in filter(None, (args.banque, args.sortie)):
        if any(folder.resolve().is_relative_to(place.resolve()) for place in published):
            raise ValueError(
                f"« {folder} » serait publié avec le site : prenez un dossier ailleurs."
            )


def _catalogue(kinds: list[ProblemKind]) -> None:
    width = max((len(kind.name) for kind in kinds), default=0)
    print(f"{'nom':{width}}  chap.  min  {'genre':21}  titre")
    for kind in kinds:
        notes = ["long" if kind.long else "court"] + ["privé"] * kind.private
        notes += [f"examen blanc {name}" for name in [papers.mock_of(kind)] if name]
        nature = ", ".join(notes)
        print(f"{kind.name:{width}}  {kind.chapter:5}  {kind.minutes:3}  {nature:21}  {kind.title}")


def _variants(kind: ProblemKind, args: argparse.Namespace) -> list[PencilProblem]:
    found = papers.private(kind, args.graine, args.versions)
    if not found:
        print(f"« {kind.name} » est sur le site, avec les mêmes nombres.")
    elif len(found) < args.versions:
        print(f"« {kind.name} » n'a que {len(found)} variante(s) : des versions se répètent.")
    return found or papers.distinct(kind, args.graine, args.versions)


def _questions(
    edition: Edition, chapters: list[int], kinds: list[ProblemKind], args: argparse.Namespace
) -> Iterator[Element]:
    exporter = Exporter(book_root(), links=False)
    for path in edition.chapters:
        if (chapter := int(page_number(path.stem))) in chapters and not args.problemes:
            yield moodle.category(args.cours, f"Chapitre {chapter}", "Quiz")
            for rank, quiz in enumerate(exporter.quizzes(path), 1):
                yield moodle.multiple_choice(f"Quiz {chapter}.{rank}", quiz)
    for kind in kinds:
        if kind.long or all(part.answer is None for part in kind.draw(0).parts):
            if kind.private or args.problemes:
                print(f"« {kind.name} » se corrige à la main : il n'est pas dans la banque Moodle.")
            continue
        yield moodle.category(args.cours, f"Chapitre {kind.chapter}", kind.title)
        for letter, problem in zip(ascii_uppercase, _variants(kind, args), strict=False):
            yield moodle.cloze(f"{kind.title} ({letter})", problem)


def _refuse_existing(folder: Path, names: list[str]) -> None:
    if taken := [name for name in names if (folder / name).exists()]:
        raise ValueError(f"« {folder / taken[0]} » existe déjà : choisissez un autre dossier.")


def _fill(
    pool: list[ProblemKind], chapters: list[int], args: argparse.Namespace
) -> list[ProblemKind]:
    minutes = args.duree or MINUTES
    pool = [kind for kind in pool if args.avec_blancs or not papers.mock_of(kind)]
    if not (kinds := papers.choose(pool, minutes, args.graine)):
        raise ValueError(f"Aucun problème ne tient en {minutes} minutes : augmentez --duree.")
    if (total := sum(kind.minutes for kind in kinds)) + SLACK < minutes:
        more = "des chapitres ou --banque" + ", ou encore --avec-blancs" * (not args.avec_blancs)
        print(f"Le sujet ne remplit que {total} minutes sur {minutes} : ajoutez {more}.")
        minutes = total
    if args.chapitres and (left := sorted(set(chapters) - {kind.chapter for kind in kinds})):
        print(f"Chapitres sans problème dans ce sujet : {', '.join(map(str, left))}.")
    args.duree = minutes
    return kinds


def _print(kinds: list[ProblemKind], args: argparse.Namespace) -> None:
    check_tex()
    total, drawn = sum(kind.minutes for kind in kinds), [_variants(kind, args) for kind in kinds]
    versions = {
        letter: [(kind, found[rank % len(found)]) for kind, found in zip(kinds, drawn, strict=True)]
        for rank, letter in enumerate(ascii_uppercase[: args.versions])
    }
    listed = f"--problemes {','.join(kind.name for kind in kinds)}"
    origin = f"--devoir {args.devoir}" if args.devoir else listed
    common = (args.duree or total, f"Tiré par {origin} --graine {args.graine}")
    if args.devoir:
        title = args.titre or f"Contrôle du devoir {args.devoir}"
        cover = printing.Cover(args.cours, title, *common, quizzes.INSTRUCTIONS, quizzes.ROOM)
    else:
        cover = printing.Cover(args.cours, args.titre or "Examen", *common)
    files = printing.sources(versions, cover)
    pdfs = {name.replace(".tex", ".pdf"): name for name in files if name.endswith(".tex")}
    _refuse_existing(args.sortie, [*pdfs, *files])
    files |= {pdf: printing.typeset(source, files) for pdf, source in pdfs.items()}
    printing.write(files, args.sortie)
    print(*(f"{args.sortie / pdf} et {source}" for pdf, source in pdfs.items()), sep="\n")
    print(f"{len(kinds)} problème(s), pour {total} minutes : {origin}")


def run(args: argparse.Namespace) -> None:
    _check(args)
    edition = read_edition(book_root())
    known = [int(page_number(path.stem)) for path in edition.chapters]
    chapters = known if args.chapitres is None else read_chapters(args.chapitres, known)
    args.graine, args.cours = args.graine or secrets.token_hex(4), args.cours or edition.title
    own = read_bank(args.banque, range(1, BANK[-1].chapter + 1)) if args.banque else []
    bank = sorted(BANK + own, key=lambda kind: kind.chapter)
    if args.devoir is not None:
        kinds = quizzes.quiz(args.devoir)
    elif args.problemes:
        kinds = papers.named(re.findall(r"[^,;\s]+", " ".join(args.problemes)) or [""], bank)
    else:
        kinds = [kind for kind in bank if kind.chapter in chapters]
    if args.catalogue:
        return _catalogue(kinds)
    if args.moodle:
        _refuse_existing(args.sortie, [name := "banque-moodle.xml"])
        document = moodle.document(_questions(edition, chapters, kinds, args))
        printing.write({name: document}, args.sortie)
        print(
            f"{args.sortie / name} : à importer dans la banque de questions, au format XML Moodle."
        )
    else:
        for kind in filter(papers.mock_of, kinds if args.problemes else []):
            print(f"« {kind.name} » est dans un examen blanc, avec son corrigé.")
        _print(kinds if args.problemes or args.devoir else _fill(kinds, chapters, args), args)
    print(f"Graine, pour refaire les mêmes : {args.graine}")
