"""Donne à chaque étudiant ou équipe sa copie, même absente, parmi tout ce qui a été remis."""

from datetime import datetime

from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking.gradebook.facts import Deposit
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.intake.classroom import Classroom, Party
from hyperplan_cours.marking.intake.submission import Copy, read_copy
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.status import Status
from hyperplan_cours.personal import Personal


def choose(room: Classroom, name: str, rank: str | None = None) -> None:
    """Fait compter la remise de ce rang, et elle seule ; sans rang, les retire toutes."""
    party = room.party_of(room.named(name, "--retenir" if rank else "--retirer")[0])
    ranks = {str(number): deposit for number, deposit in enumerate(party.history, 1)}
    if not ranks or (rank is not None and rank not in ranks):
        raise ValueError(f"Les remises de {party.label} sont : {', '.join(ranks) or 'aucune'}.")
    for deposit in party.deposits:
        deposit.counts = deposit.is_chosen = deposit is ranks.get(rank or "")


def _open(record: Record, master: Master, deposit: Deposit) -> Copy:
    notes = [(Status(deposit.note[0]), deposit.note[1])] if deposit.note else []
    if not deposit.is_notebook:
        return Copy("", master, notes=notes or [(Status.MISSING, "")])
    name, key = deposit.files[0]
    copy = read_copy(name, record.file(key), [master])
    copy = copy or Copy("", master, notes=[(Status.UNREADABLE, name)])
    copy.notes += notes
    return copy


def _pick(record: Record, master: Master, party: Party) -> Copy:
    def rank(deposit: Deposit, copy: Copy) -> tuple:
        is_whole = bool(copy.steps) and not copy.has(Status.DAMAGED)
        order = deposit.received, deposit.handed, deposit.modified
        return deposit.is_filled, is_whole, bool(deposit.files), *order

    opened = [(d, _open(record, master, d)) for d in party.deposits if d.counts]
    if not opened:
        notes = [(Status.MISSING, ""), *[(Status.WITHDRAWN, "")] * bool(party.history)]
        return Copy("", master, notes=notes)
    party.chosen, copy = max(opened, key=lambda pair: rank(*pair))
    if any(other.steps and other.steps != copy.steps for _, other in opened):
        copy.notes.append((Status.SEVERAL, f"celui de {party.chosen.name} est retenu"))
    return copy


def _handed(party: Party, chosen: Deposit, where: str, journal: Journal) -> str:
    """L'heure de la liste vaut pour la dernière remise, si elle n'en datait pas une autre."""
    listed, later = party.members[0].handed, party.history[party.rank :]
    is_last = all(d.platform and chosen.platform and d.modified < chosen.modified for d in later)
    if chosen.handed or not (listed and party.rank and is_last):
        return chosen.handed or chosen.dated
    time = listed.isoformat()
    if any(d.dated == time and d.content != chosen.content for d in party.history):
        if not chosen.dated:
            journal.notice(
                f"{where} : la copie a changé, mais non son heure de remise. Donnez une liste à "
                "jour avec --liste."
            )
        return chosen.dated
    chosen.dated = chosen.dated or time
    if chosen.dated != time:
        journal.notice(
            f"{where} : l'heure de remise a changé, mais non la copie. Donnez une archive à jour."
        )
    return time


def settle(room: Classroom, master: Master, record: Record, journal: Journal) -> None:
    for party in room.parties:
        copy = party.copy = _pick(record, master, party)
        copy.student, copy.members = party.label, [room.label(s) for s in party.members]
        copy.identity, *copy.former = party.identities
        if not (chosen := party.chosen):
            continue
        where = f"{party.label}, {master.name}"
        handed = _handed(party, chosen, where, journal)
        copy.handed, copy.late = datetime.fromisoformat(handed) if handed else None, chosen.late
        if party.members[0].is_draft and chosen.platform and not chosen.is_chosen:
            copy.notes.append((Status.DRAFT, ""))
            journal.problem(
                f"{where} : {Status.DRAFT}, dont la note n'est pas exportée. Acceptez-le avec "
                f'--retenir "{party.label}" {party.rank}, ou écartez-le avec --retirer.'
            )
    _flag_identifiers(room, master, journal)


def _flag_identifiers(room: Classroom, master: Master, journal: Journal) -> None:
    """Signale à l'enseignant un identifiant partagé, absent, emprunté ou d'un autre énoncé."""
    users: dict[str, list[Copy]] = {}
    foreign = []
    for party in room.parties:
        if master.salt is None or not (copy := party.copy).is_filled:
            continue
        personal = copy.personal
        if not personal.identifier:
            copy.flags += ["aucun identifiant"] if master.salt else []
            continue
        users.setdefault(personal.identifier, []).append(copy)
        if personal.salt != master.salt:
            copy.flags.append("copie faite sur un énoncé d'un autre sel")
        own = [party.team, *(text for s in party.members for text in (s.name, *s.ids.values()))]
        is_numbered = any("matricule" in student.ids for student in party.members)
        if is_numbered and personal.identifier not in [Personal(text).identifier for text in own]:
            copy.flags.append(f"identifiant « {personal.identifier} » absent de la liste")
            foreign.append(f"{copy.student} (« {personal.identifier} »)")
    if foreign:
        journal.notice(
            f"{master.name} : l'identifiant n'est pas le matricule que la liste donne à "
            f"{some(foreign)}."
        )
    for identifier, sharing in users.items():
        if len(sharing) > 1:
            names = some([copy.student for copy in sharing])
            journal.notice(f"{master.name} : l'identifiant « {identifier} » sert à {names}.")
            for copy in sharing:
                copy.flags.append(f"identifiant « {identifier} » employé par {len(sharing)} copies")
