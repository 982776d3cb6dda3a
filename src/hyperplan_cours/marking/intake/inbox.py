"""Verse les remises au registre. Elles s'additionnent, et aucune n'en efface une autre."""

from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking.gradebook.facts import Deposit
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.intake.deposits import Delivery, Parcel
from hyperplan_cours.marking.intake.files import File
from hyperplan_cours.marking.intake.lists import class_list
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.status import Status


def assignments_of(record: Record, delivery: Delivery, masters: list[Master]) -> list[Master]:
    """Les devoirs que ses carnets désignent, sauf si ses numéros sont tous ceux d'un autre."""
    numbers, owners = {parcel.sender.number for parcel in delivery.parcels}, []
    lists = {known.name: class_list(record, known) for known in record.facts.assignments}
    for master in masters:
        if (book := lists.get(master.name)) and delivery.platform.name == book.platform.name:
            listed = {student.number for student in book.students}
            if master in delivery.masters and numbers & listed:
                return delivery.masters
            owners += [master] if numbers <= listed else []
    is_astray = len(owners) == 1 and all(lists.get(master.name) for master in delivery.masters)
    return owners if is_astray else delivery.masters


def _content(file: File) -> bytes:
    try:
        return file.read()
    except OSError:
        return b""


def _deposit(record: Record, delivery: Delivery, parcel: Parcel, master: Master) -> Deposit:
    own = sorted(parcel.copies_of(master), key=lambda candidate: candidate.rank, reverse=True)
    files, note, sender = [c.file for c in own], [], own[0].sender if own else parcel.sender
    if any(other.copy.steps != own[0].copy.steps for other in own):
        note = [Status.SEVERAL, f"{files[0].name} est retenu"]
    if not own:
        astray = [c for c in parcel.candidates if sender.number or master.name in c.file.name]
        files = parcel.strays + [candidate.file for candidate in astray]
        names = some([file.name or "son dossier" for file in files], 3)
        if parcel.is_unreadable:
            files, note = [], [Status.UNREADABLE, names]
        elif astray:
            other = astray[0].copy.master.name
            text = f"« {astray[0].file.name} » est un carnet de {other}, non de {master.name}"
            note = [Status.MISSING, text]
        elif files:
            note = [Status.MISSING, f"fichier non reconnu, {names}"]
    return Deposit(
        master.name,
        delivery.platform.name,
        parcel.identity,
        sorted(parcel.folders),
        sender.name,
        sender.number,
        sender.reply,
        sender.handed.isoformat() if sender.handed else "",
        sender.late,
        [[file.name, record.keep(_content(file))] for file in files],
        is_notebook=bool(own),
        is_filled=bool(own) and own[0].copy.is_filled,
        note=note,
        modified=max((file.modified for file in (files[:1] if own else files)), default=0),
        received=record.now,
    )


def _add(deposits: list[Deposit], new: Deposit, journal: Journal) -> None:
    own = [d for d in deposits if (d.assignment, d.identity) == (new.assignment, new.identity)]
    where = f"{new.name}, {new.assignment}"
    if own and not own[-1].files:  # ce n'était qu'un dossier vide, ou illisible
        deposits.remove(own.pop())
    if not own:
        deposits.append(new)
        return
    # Les dates d'une plateforme sont sûres ; celles de fichiers rangés à la main ne le sont pas.
    last = max(own[::-1], key=lambda d: (d.handed, d.modified)) if new.platform else own[-1]
    twins = [deposit for deposit in own if deposit.content == new.content]
    if same := next((twin for twin in twins if twin.counts or twin is last), None):
        if not any(deposit.counts for deposit in own):
            journal.notice(f"{where} : cette copie reste retirée ; --retenir la ferait compter.")
        if new.modified >= same.modified:  # seul ce qu'en dit la plateforme a pu changer
            new.received, new.counts, new.is_chosen = same.received, same.counts, same.is_chosen
            new.dated = same.dated if new.modified == same.modified else ""
            new.files += [file for file in same.files if file[1] not in str(new.files)]
            deposits[deposits.index(same)] = new
    elif twins and new.modified <= last.modified:
        journal.notice(f"{where} : cette copie a déjà été remplacée ; la plus récente reste.")
    elif new.files:
        is_lesser = not new.platform and not new.is_filled and any(d.is_filled for d in own)
        if is_lesser or (new.handed and new.handed < last.handed):
            new.counts = False
            journal.notice(f"{where} : cette remise est gardée, mais ne remplace pas sa copie.")
        elif new.modified < last.modified:
            new.counts = not new.platform or new.handed > last.handed
            journal.problem(
                f"{where} : ce fichier est plus ancien que le précédent, "
                f"{'mais le remplace' if new.counts else 'et ne le remplace pas'}. Si c'est une "
                "erreur, choisissez la remise avec --retenir."
            )
        for deposit in own:
            deposit.counts &= not new.counts
        deposits.append(new)


def add_copies(record: Record, delivery: Delivery, master: Master, journal: Journal) -> None:
    deposits, platform = record.facts.deposits, delivery.platform.name
    earlier = [deposit for deposit in deposits if deposit.assignment == master.name]
    if platform and (others := {deposit.platform for deposit in earlier} - {"", platform}):
        raise ValueError(f"Ces remises viennent de {platform}, et les autres de {others.pop()}.")
    here, known = {p.identity for p in delivery.parcels}, {d.identity for d in earlier}
    gone = {d.content[0]: d for d in earlier if d.is_filled and d.identity not in here}
    for parcel in delivery.parcels:
        concerns = [other for other in delivery.masters if parcel.copies_of(other)]
        if platform and concerns and master in delivery.masters and master not in concerns:
            continue
        new = _deposit(record, delivery, parcel, master)
        twin = gone.get(new.content[0]) if new.is_filled and new.identity not in known else None
        if twin and not (platform or twin.platform):
            journal.notice(
                f"{master.name} : {new.name} remet le fichier même de {twin.name}. Si ce dossier a "
                f'seulement changé de nom, relancez avec --renommer "{twin.name}" "{new.name}".'
            )
        _add(deposits, new, journal)


def rename(deposits: list[Deposit], old: str, new: str) -> None:
    """Donne son nouveau nom à un dossier d'étudiant, et le réunit à celui qui le porte déjà."""
    for moved in [deposit for deposit in deposits if deposit.identity == old]:
        for other in [d for d in deposits if (d.assignment, d.identity) == (moved.assignment, new)]:
            if other.content == moved.content and other.received > moved.received:
                deposits.remove(other)
        moved.identity = moved.name = new
        moved.folders = [new]
