"""``hyperplan noter`` : corrige les remises d'une classe."""

import argparse
import os
from pathlib import Path

from hyperplan._common import check_count, check_positive
from hyperplan_cours.assignments.handouts import add_masters_argument, find_masters
from hyperplan_cours.assignments.master import Master, load_master
from hyperplan_cours.marking import storage
from hyperplan_cours.marking.execution import confinement
from hyperplan_cours.marking.execution.sandbox import Limits
from hyperplan_cours.marking.gradebook import sheets
from hyperplan_cours.marking.gradebook.marks import Report
from hyperplan_cours.marking.gradebook.register import Register
from hyperplan_cours.marking.gradebook.results import Batch
from hyperplan_cours.marking.gradebook.totals import (
    Total,
    address,
    make_totals,
    read_adjustments,
    write_adjustments,
)
from hyperplan_cours.marking.intake import versions
from hyperplan_cours.marking.intake.classroom import Classroom, attribute, read_teams
from hyperplan_cours.marking.intake.deposits import Delivery, receive
from hyperplan_cours.marking.intake.files import display_name
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.platforms import open_gradebook, read_class_list
from hyperplan_cours.marking.reports import similarity
from hyperplan_cours.marking.reports.marking_page import marking_page
from hyperplan_cours.marking.reports.publication import Publication
from hyperplan_cours.marking.reports.statistics import statistics_page
from hyperplan_cours.marking.status import Status


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    text = (
        "archive de Moodle, Canvas ou Brightspace, ou dossier qui contient un dossier par étudiant"
    )
    add("remises", type=Path, metavar="REMISES", help=text)
    text = "dossier des notes et des retours, le même pour toute la session"
    add("--sortie", type=Path, required=True, metavar="DOSSIER", help=text)
    add_masters_argument(parser)
    text = "temps de calcul permis à une cellule (par défaut, 30)"
    add("--delai", type=float, default=30.0, metavar="SECONDES", help=text)
    text = "mémoire permise à une copie (par défaut, 2000)"
    add("--memoire", type=float, default=2000.0, metavar="MO", help=text)
    text = "copies corrigées à la fois (par défaut, une par cœur, et au plus 4)"
    add("--processus", type=int, default=min(cores or 1, 4), metavar="N", help=text)
    text = "liste de classe téléchargée de la plateforme, à rendre remplie"
    add("--liste", type=Path, metavar="FEUILLE", help=text)
    text = "colonne de la liste qui reçoit les notes (par défaut, celle qui nomme le devoir)"
    add("--colonne", default="", metavar="TITRE", help=text)
    add("--devoir", metavar="NOM", help="ne corrige que ce devoir, par exemple devoir-2")
    text = "fait suivre les notes d'un dossier d'étudiant qui a changé de nom"
    add(
        "--renommer", nargs=2, action="append", default=[], metavar=("ANCIEN", "NOUVEAU"), help=text
    )


def _check_paths(args: argparse.Namespace) -> None:
    source, target = args.remises.resolve(), args.sortie.resolve()
    written = [target / "retours", target / "plateforme"]
    if target.is_relative_to(source) or any(map(source.is_relative_to, written)):
        raise ValueError(
            "Les remises ne sont jamais modifiées : choisissez --sortie hors de REMISES."
        )
    if args.liste and args.liste.resolve().is_relative_to(target / "plateforme"):
        raise ValueError(
            "--liste attend la feuille téléchargée, non celle que la commande a remplie."
        )


def _select(masters: list[Master], name: str | None) -> list[Master]:
    if chosen := [master for master in masters if name in (None, master.name)]:
        return chosen
    names = ", ".join(master.name for master in masters)
    raise ValueError(f"Les remises n'ont pas de copie de « {name} », seulement de {names}.")


def _classrooms(
    args: argparse.Namespace, delivery: Delivery, register: Register, journal: Journal
) -> list[Classroom]:
    masters, rooms = _select(delivery.masters, args.devoir), []
    if args.liste and len(masters) > 1:
        raise ValueError("Les remises ont plusieurs devoirs : dites lequel exporter avec --devoir.")
    for master in masters:
        sheet, title = register.lists.get(master.name, (None, ""))
        sheet, title = read_class_list(args.liste) if args.liste else sheet, args.colonne or title
        gradebook = open_gradebook(sheet, master.name, title) if sheet else None
        if sheet:
            register.lists[master.name] = sheet, title
        teams = read_teams(args.sortie, master.name)
        rooms.append(attribute(delivery, master, gradebook, teams, register.roster, journal))
    for old, new in (map(display_name, pair) for pair in args.renommer):
        copies = [copy for room in rooms for copy in room.copies]
        if new not in {copy.student for copy in copies} or old in {c.identity for c in copies}:
            raise ValueError(
                f"--renommer : les remises doivent nommer « {new} », et plus « {old} »."
            )
        for copy in copies:
            copy.former += [old, f"équipe/{old}"] if copy.student == new else []
        register.roster.renamed[old] = new
    return rooms


def _tell_unread(reports: list[Report], journal: Journal) -> None:
    """Un PDF remis seul n'est pas une absence : il attend qu'on le note."""
    if unread := [r.copy.student for r in reports if r.is_missing and r.has_deposit]:
        journal.notice(
            f"{reports[0].copy.master.name} : aucun carnet de ce devoir dans la remise de "
            f"{some(unread)}. Ouvrez-la, et notez à la main toutes ses questions."
        )


def _conclude(name: str, totals: list[Total], folder: Path, exports: list[Path]) -> None:
    reports = list({id(total.report): total.report for total in totals}.values())
    present = [report for report in reports if not report.is_missing]
    flagged = sum(bool(report.notes or report.copy.flags) for report in present)
    print(
        f"\n{name}. Copies : {len(present)}, dont {flagged} avec une remarque ; absentes : "
        f"{len(reports) - len(present)}. Notes définitives : {sum(t.is_final for t in totals)}."
    )
    if pending := sum(mark.points is None for report in present for mark in report.marks):
        print(
            f"Réponses à corriger : {pending}. Notez-les dans {folder / f'reponses-{name}.html'} "
            "ou dans saisie.csv, puis relancez la commande."
        )
    print(f"Statistiques : {folder / f'statistiques-{name}.html'}")
    for path in exports:
        print(f"Pour la plateforme, avec les seules notes définitives : {path}")


def run(args: argparse.Namespace) -> int:
    folder, journal = args.sortie, Journal()
    paths = find_masters(args.corriges)
    hidden = (args.remises, folder, paths[0].parent, *([args.liste] if args.liste else []))
    seconds = check_positive("--delai", args.delai)
    limits = Limits(seconds, check_positive("--memoire", args.memoire), hidden)
    batch = Batch(folder / ".reprise", limits, check_count("--processus", args.processus))
    _check_paths(args)

    # Tout ce qui peut être refusé l'est avant d'exécuter la première copie.
    register = Register(folder)
    sheets.open_sheets(folder)
    masters = [load_master(path) for path in paths]
    delivery = receive(args.remises, masters, journal)
    rooms = _classrooms(args, delivery, register, journal)
    adjustments = read_adjustments(folder, register, [m.name for m in masters], journal)
    lines = {room.master.name: address(room, adjustments) for room in rooms}
    for room in rooms:
        versions.flag(room.copies, journal)

    folder.mkdir(parents=True, exist_ok=True)
    print(confinement.describe())
    for room in rooms:
        batch.check(room.master)
    reports = batch.run([copy for room in rooms for copy in room.copies])
    merge = sheets.Merge(register, reports, journal)
    merge.read()
    merge.write()
    write_adjustments(folder, register)

    replaced = {room.master.name for room in rooms}
    publication = Publication(folder, journal, replaced, register.roster.renamed)
    everyone: list[Total] = []
    for room in rooms:
        name, own = room.master.name, [r for r in reports if r.copy.master is room.master]
        _tell_unread(own, journal)
        totals = make_totals(own, lines[name], journal)
        expected = batch.expected(room.master, {c.personal for c in room.copies if c.is_filled})
        resemblances, pairs = similarity.report(room.master, room.copies)
        storage.write(folder / f"reponses-{name}.html", marking_page(own, expected, register))
        storage.write(folder / f"statistiques-{name}.html", statistics_page(own, totals))
        storage.write(folder / f"ressemblances-{name}.html", resemblances)
        _conclude(name, totals, folder, publication.platform(room, totals))
        print(f"Paires de copies qui se ressemblent : {pairs} (ressemblances-{name}.html).")
        everyone += totals
    publication.student_pages(publication.summary(everyone), everyone, masters)
    print(f"\nNotes : {folder / 'notes.csv'}\nRetours : {folder / 'retours'}")
    for report in reports:
        if report.copy.has(Status.FAILURE):
            journal.problem(f"{report.copy.student} : {Status.FAILURE} ; relancez la commande.")
    return int(journal.needs_attention)
