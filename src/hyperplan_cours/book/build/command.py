"""``hyperplan livre`` : exécute les chapitres, puis les met en pages.

Tout se passe dans une copie des sources, sous ``SORTIE/.hyperplan``. Le dépôt n'est donc jamais
modifié, et le site et le PDF partagent une seule exécution.
"""

import argparse
import shutil
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hyperplan_cours.book.build.handouts import refuse_masters, replace_handouts
from hyperplan_cours.book.build.pdf import check_tex, compile_pdf
from hyperplan_cours.book.build.runtime import write_runtime
from hyperplan_cours.book.build.staging import stage
from hyperplan_cours.book.build.typesetting import typeset
from hyperplan_cours.book.build.wheel import write_wheels
from hyperplan_cours.book.edition import ERRATA, read_edition
from hyperplan_cours.book.fonts import prepare_fonts
from hyperplan_cours.book.slides import write_decks
from hyperplan_cours.book.sources import DECKS, SOURCES, book_root, select

WORK = ".hyperplan"
SETTINGS = (*SOURCES[:2], ERRATA)


def _print(work: Path) -> Path:
    """Le PDF se fait en même temps que le site, mais à part : Sphinx écrit à côté de sa sortie."""
    typeset(work / "sources", work / "pdf" / "latex", "latex")
    return compile_pdf(work / "pdf" / "latex")


def build(root: Path, output: Path, chapters: Sequence[str] = (), pdf: bool = False) -> None:
    """Construit ``output/html``, et ``output/livre.pdf`` sur demande."""
    start, output = time.perf_counter(), output.resolve()
    site, work, chosen = output / "html", output / WORK, select(root, chapters)
    if output.is_relative_to(root.resolve() / "chapters"):
        raise ValueError("La sortie ne peut pas être dans chapters/ : choisissez un autre dossier.")
    if site.exists() and any(site.iterdir()) and not (site / ".buildinfo").exists():
        raise ValueError(f"« {site} » contient autre chose que le livre : changez --sortie.")
    edition = read_edition(root)
    if absent := [path.stem for path in chosen if chapters and path not in edition.pages]:
        raise ValueError(f"« {absent[0]} » n'est pas dans _toc.yml : inscrivez-le d'abord.")
    if pdf:
        check_tex()
    refuse_masters(root)
    shutil.rmtree(work / "paquets", ignore_errors=True)
    with ThreadPoolExecutor() as pool:
        packing = pool.submit(write_wheels, root, work / "paquets")
        runtime = pool.submit(write_runtime, work / "paquets")
        fonts = pool.submit(prepare_fonts)
        bare = stage(root, work, chosen if chapters else [])
        fonts.result()
        print(f"Mise en pages du site{' et du PDF' if pdf else ''}…", flush=True)
        printing = pool.submit(_print, work) if pdf else None
        typeset(work / "sources", work / "html", "html")
        packing.result()
        if notice := runtime.result():
            print(notice)
        decks = [path.stem for path in edition.chapters]
        write_decks(work / "html", decks, edition.title, root)
        shutil.rmtree(site, ignore_errors=True)  # le précédent n'est remplacé qu'après un succès
        for part in ("html", "paquets"):
            shutil.copytree(work / part, site, dirs_exist_ok=True)
    if printing:
        shutil.copyfile(printing.result(), output / "livre.pdf")
        print(f"PDF : {output / 'livre.pdf'}")
    if bare:
        print(f"{len(bare)} autre(s) carnet(s) sans figures : relancez sans --chapitre.")
    page = site / "chapters" / f"{chosen[0].stem}.html" if chapters else site / "index.html"
    print(f"Livre construit en {time.perf_counter() - start:.0f} s. Ouvrez {page}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sortie",
        type=Path,
        default=Path("_build"),
        metavar="DOSSIER",
        help="où écrire le livre (par défaut : _build)",
    )
    parser.add_argument(
        "--chapitre",
        action="append",
        default=[],
        metavar="N",
        help="n'exécute que ce chapitre, donné par son numéro ou son nom ; peut se répéter",
    )
    parser.add_argument("--pdf", action="store_true", help="produit aussi livre.pdf (demande TeX)")
    text = "le dossier de vos _config.yml, _toc.yml et diapos/, si ce ne sont pas ceux du livre"
    parser.add_argument("--edition", type=Path, metavar="DOSSIER", help=text)
    text = "publie les énoncés de ces corrigés, et eux seuls ; la sortie s'en souvient"
    parser.add_argument("--corriges", type=Path, metavar="DOSSIER", help=text)


def _overlay(edition: Path, root: Path) -> Path:
    """Réunit dans ``root`` les chapitres du livre et les réglages d'une édition."""
    own = [edition / name for name in SETTINGS if (edition / name).is_file()]
    if not own and not (edition / DECKS).is_dir():
        raise ValueError(f"« {edition} » ne contient ni _config.yml ni _toc.yml, ni {DECKS}/.")
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(book_root() / "chapters", root / "chapters")
    for decks in filter(Path.is_dir, (book_root() / DECKS, edition / DECKS)):
        shutil.copytree(decks, root / DECKS, dirs_exist_ok=True)
    for path in [*(book_root() / name for name in SETTINGS), *own]:
        shutil.copyfile(path, root / path.name)
    return root


def run(args: argparse.Namespace) -> None:
    work, root = args.sortie.resolve() / WORK, book_root()
    memory = work / "corriges.txt"  # oublier l'option publierait les devoirs du livre
    masters = args.corriges or (Path(memory.read_text("utf-8")) if memory.exists() else None)
    if args.edition or masters:
        root = _overlay(args.edition or root, work / "edition")
    if masters:
        names = ", ".join(replace_handouts(root, masters, work)) or "aucun"
        memory.write_text(str(masters.resolve()), "utf-8")
        print(f"Devoirs publiés, d'après {masters} : {names}.")
    build(root, args.sortie, args.chapitre, args.pdf)
