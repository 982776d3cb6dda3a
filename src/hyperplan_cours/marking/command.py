"""``hyperplan noter`` : reçoit les remises, les exécute, inscrit les notes, puis publie le tout."""

import argparse
import os
from pathlib import Path

from hyperplan._common import check_count, check_positive
from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking.execution import Limits
from hyperplan_cours.marking.gradebook import changes, migration, sheets
from hyperplan_cours.marking.gradebook.kept import ADJUSTMENTS, TEAMS, read_teams
from hyperplan_cours.marking.gradebook.record import Record, open_record
from hyperplan_cours.marking.gradebook.register import Register
from hyperplan_cours.marking.gradebook.results import Runner
from hyperplan_cours.marking.gradebook.totals import address, make_totals, read_adjustments
from hyperplan_cours.marking.intake import copies, inbox, lists
from hyperplan_cours.marking.intake.classroom import Classroom
from hyperplan_cours.marking.intake.deposits import unpack
from hyperplan_cours.marking.intake.files import display_name
from hyperplan_cours.marking.intake.masters import Shelf
from hyperplan_cours.marking.intake.roster import Roster
from hyperplan_cours.marking.journal import Journal
from hyperplan_cours.marking.reports import outputs
from hyperplan_cours.marking.reports.publication import Marked, Publication


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    text = "archive de Moodle, Canvas ou Brightspace, ou dossier qui contient un dossier par "
    text += "étudiant ; elle s'ajoute à ce qui a déjà été reçu"
    add("remises", type=Path, nargs="?", metavar="REMISES", help=text)
    text = "dossier des notes et des retours, le même pour toute la session"
    add("--sortie", type=Path, required=True, metavar="DOSSIER", help=text)
    text = "dossier des corrigés (par défaut, celui qui a déjà servi, ou assignments dans le dépôt)"
    add("--corriges", type=Path, metavar="DOSSIER", help=text)
    text = (
        "temps de calcul permis à une cellule (30, puis la dernière valeur donnée pour ce devoir)"
    )
    add("--delai", type=float, metavar="SECONDES", help=text)
    add("--memoire", type=float, metavar="MO", help="mémoire permise à une copie (2000, de même)")
    text = "copies corrigées à la fois (par défaut, une par cœur, et au plus 4)"
    add("--processus", type=int, default=min(cores or 1, 4), metavar="N", help=text)
    text = "exécute les copies avec tous vos droits, là où elles ne peuvent pas être confinées"
    add("--sans-confinement", action="store_true", help=text)
    text = "liste de classe téléchargée de la plateforme"
    add("--liste", type=Path, metavar="FEUILLE", help=text)
    text = "colonne de la liste qui reçoit les notes (par défaut, celle qui nomme le devoir)"
    add("--colonne", default="", metavar="TITRE", help=text)
    add("--devoir", metavar="NOM", help="le devoir que visent les remises et les autres options")
    for flag, names, text in (
        (
            "--retirer",
            ("NOM",),
            "ne compte plus aucune remise de cet étudiant ; elles sont gardées",
        ),
        ("--retenir", ("NOM", "N"), "fait compter sa N-ième remise, même retirée ou en brouillon"),
        ("--renommer", ("ANCIEN", "NOUVEAU"), "suit un dossier d'étudiant qui a changé de nom"),
    ):
        add(flag, nargs=len(names), action="append", default=[], metavar=names, help=text)


def _check(args: argparse.Namespace) -> None:
    check_count("--processus", args.processus)
    target = args.sortie.resolve()
    if args.remises:
        source, written = args.remises.resolve(), ("retours", "plateforme", "copies")
        if target.is_relative_to(source) or any(source.is_relative_to(target / w) for w in written):
            raise ValueError(
                "Les remises ne sont jamais modifiées : choisissez --sortie hors de REMISES."
            )
    if args.liste and args.liste.resolve().is_relative_to(target / "plateforme"):
        raise ValueError(
            "--liste attend la feuille téléchargée, non celle que la commande a faite."
        )


def _receive(args: argparse.Namespace, record: Record, shelf: Shelf, journal: Journal) -> list[str]:
    """Verse au registre ce que donne la ligne de commande ; renvoie les devoirs qu'elle vise."""
    facts = record.facts
    delivery = unpack(args.remises, shelf.masters, journal) if args.remises else None
    offered = [m for m in shelf.masters if m.name in {d.assignment for d in facts.deposits}]
    if not (delivery or facts.assignments):
        raise ValueError(f"« {args.sortie} » n'a encore aucune copie : donnez les REMISES.")
    if delivery:
        named = [master for master in offered if master.name == args.devoir]  # pour un PDF seul
        if not (offered := inbox.assignments_of(record, delivery, shelf.masters) or named):
            raise ValueError(
                f"Aucune copie dans « {args.remises} ». Il faut l'archive d'une plateforme, ou un "
                "dossier par étudiant, par exemple « Prénom Nom/devoir-1.ipynb ». Corrigés connus "
                f"(voir --corriges) : {', '.join(sorted(shelf.paths))}."
            )
    masters = [master for master in offered if args.devoir in (None, master.name)]
    names = ", ".join(master.name for master in offered) or "rien"
    if args.devoir and not masters:
        raise ValueError(f"Il n'y a pas de copie de « {args.devoir} », seulement de {names}.")
    if (args.liste or args.colonne or args.retirer or args.retenir) and len(masters) != 1:
        raise ValueError(f"Il y a des copies de {names} : désignez le devoir avec --devoir.")
    for old, new in args.renommer:
        if delivery and old in {parcel.identity for parcel in delivery.parcels}:
            raise ValueError(f"--renommer : il faut nommer « {new} », et plus « {old} ».")
        inbox.rename(facts.deposits, old, new)
    for master in masters:
        assignment = facts.assignment(master.name)
        shelf.adopt(assignment)
        if args.delai is not None:
            assignment.seconds = check_positive("--delai", args.delai)
        if args.memoire is not None:
            assignment.megabytes = check_positive("--memoire", args.memoire)
        if delivery:
            inbox.add_copies(record, delivery, master, journal)
        lists.add_list(record, assignment, args.liste, args.colonne, journal)
    return [master.name for master in masters]


def _gather(
    args: argparse.Namespace, record: Record, aimed: list[str], journal: Journal
) -> list[Classroom]:
    """Tire du registre la classe de chaque devoir."""
    facts, roster, rooms = record.facts, Roster(record.facts.people), []
    teams = read_teams(record.folder, facts, args.devoir, journal)
    for assignment in facts.assignments:
        deposits = [deposit for deposit in facts.deposits if deposit.assignment == assignment.name]
        book, own = lists.class_list(record, assignment), teams[assignment.name]
        rooms.append(Classroom(assignment, deposits, book, own, roster, journal))
    for room in rooms:
        room.call_roll()
        if room.assignment.name in aimed:
            for name, *rank in args.retirer + args.retenir:
                copies.choose(room, display_name(name), *rank)
    for old, new in args.renommer:
        if not (parties := [p for room in rooms for p in room.parties if p.label == new]):
            raise ValueError(f"--renommer : aucune copie n'est au nom de « {new} ».")
        for party in parties:
            party.identities += [old, f"équipe/{old}"]
    changes.follow(facts, rooms, {old: person.label for old, person in roster.renamed.items()})
    for room in rooms:
        migration.spare_heirs(facts, room)
    return sorted(rooms, key=lambda room: room.assignment.name)


def _execute(
    args: argparse.Namespace, record: Record, shelf: Shelf, room: Classroom, master: Master
) -> Marked:
    places = [args.remises, args.sortie, args.liste, *{p.parent for p in shelf.paths.values()}]
    limits = Limits(room.assignment.seconds, room.assignment.megabytes, tuple(filter(None, places)))
    runner = Runner(record, limits, args.processus, not args.sans_confinement)
    own = [party.copy for party in room.parties]
    reports = dict(zip(room.parties, runner.reports(own), strict=True))
    return Marked(room, master, reports, runner, {})


def _mark(args: argparse.Namespace, record: Record, journal: Journal) -> None:
    folder, facts = record.folder, record.facts
    if not facts.name:
        migration.migrate(record, journal)

    # Recevoir. Tout ce qui peut être refusé l'est avant d'exécuter la première copie.
    sheets.open_sheets(folder)
    shelf = Shelf(record, args.corriges, journal)
    aimed = _receive(args, record, shelf, journal)
    rooms = _gather(args, record, aimed, journal)
    masters = {room: shelf.in_force(room.assignment) for room in rooms if room.assignment.masters}
    names = sorted({*shelf.paths, *(assignment.name for assignment in facts.assignments)})
    adjustments = read_adjustments(ADJUSTMENTS.read(folder, facts.adjustments, journal), names)
    lines = {room: address(room, adjustments, migration.heirs(facts, room)) for room in masters}
    for room, master in masters.items():
        shelf.tell_if_edited(room.assignment)
        copies.settle(room, master, record, journal)

    # Exécuter.
    marked = [_execute(args, record, shelf, room, master) for room, master in masters.items()]

    # Inscrire les notes saisies, puis les totaux. Le registre change ici, d'un seul coup.
    register, outcomes = Register(facts), {}
    merge = sheets.Merge(record, register, [p for m in marked for p in m.reports.items()], journal)
    merge.read()
    for one in marked:
        one.totals = make_totals(one.room, one.reports, lines[one.room], journal)
        for party, totals in one.totals.items():
            for total in totals:
                outcome = changes.outcome_of(total, party.rank, one.room.assignment.masters[-1])
                outcomes[one.master.name, total.student] = outcome
    changes.update(record, outcomes)
    held = migration.hold_heritage(facts, register, journal)
    record.save()

    # Publier. Si l'on s'arrête avant la fin, la prochaine correction refera et redira tout.
    merge.write()
    ADJUSTMENTS.restore(folder, facts.adjustments)
    if facts.teams:
        TEAMS.restore(folder, facts.teams)
    publication = Publication(record, register, journal)
    files = dict(publication.files(rooms, marked, held))
    record.save()  # une note est dite exportée avant de pouvoir l'être
    outputs.write(record, files, journal)
    migration.tidy(folder)
    print(f"\nNotes : {folder / 'notes.csv'} et bilan.csv. Retours : {folder / 'retours'}")
    for name in sorted({*aimed, *(change[1] for change in facts.changes[facts.announced :])}):
        uploads = [f"plateforme/notes-{name}.csv", f"plateforme/retours-{name}.zip"]
        if uploads := [str(folder / upload) for upload in uploads if files.get(upload)]:
            print(f"À déposer sur la plateforme : {', puis '.join(uploads)}")
    changes.announce(facts)
    facts.shown = {key: mark.fingerprint for key, (_, mark) in merge.live.items()}
    record.save()


def run(args: argparse.Namespace) -> int:
    _check(args)
    args.renommer, journal = [[*map(display_name, pair)] for pair in args.renommer], Journal()
    with open_record(args.sortie) as record:
        _mark(args, record, journal)
    return int(journal.needs_attention)
