"""Rien ne bouge sans être dit : compare chaque total à celui de la correction précédente."""

from datetime import datetime

from hyperplan._common import fr
from hyperplan_cours.marking.gradebook.facts import Account, Facts, Outcome
from hyperplan_cours.marking.gradebook.marks import Mark
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.gradebook.totals import Total, signed
from hyperplan_cours.marking.intake.classroom import Classroom
from hyperplan_cours.marking.status import Status

HOLDS = (Status.DRAFT, Status.EXCUSED, Status.FAILURE)
HANDED_IN, BY_HAND = "remise", "note saisie"


def _row(total: Total) -> list[str]:
    report = total.report
    waiting = {bool(mark.question.checks) for mark in report.marks if mark.points is None}
    parts = [Status.PENDING if c in waiting else fr(report.earned(code=c)) for c in (True, False)]
    points = fr(total.points) if total.is_final else Status.PENDING
    figures = [points, fr(report.copy.master.points), *parts, fr(report.pending)]
    if report.is_missing or total.is_excused:
        figures = ["", figures[1], "", "", ""]
    usual = Status.MARKED if total.is_final else Status.PENDING
    state = ", ".join(dict.fromkeys(status for status, _ in total.notes)) or usual
    remarks = [f"{status} : {where}" for status, where in total.notes if where]
    remarks += [f"{reason} : {signed(points)}" for reason, points in total.extras]
    remarks += [f"équipe : {report.copy.student}"] if report.copy.student != total.student else []
    return [*figures, state, " | ".join(remarks + report.copy.flags)]


def _state(mark: Mark) -> list[str]:
    if mark.status in (Status.CHANGED, Status.DISPUTED):
        return ["à relire" if mark.status == Status.CHANGED else "désaccord", ""]
    if mark.points is None:
        return [Status.PENDING, ""]
    return [fr(mark.points), "automatique" if mark.entered is None else BY_HAND]


def outcome_of(total: Total, rank: int, master_key: str) -> Outcome:
    report, master = total.report, total.report.copy.master
    text = f"{fr(total.points)} / {fr(master.points)}" + " (provisoire)" * (not total.is_final)
    if report.is_missing:
        text = "remise sans carnet" if report.has_deposit else Status.MISSING
    return Outcome(
        Status.EXCUSED if total.is_excused else text,
        total.points if total.is_final else None,
        master.points,
        master.title,
        _row(total),
        rank,
        master_key,
        {} if report.is_missing else {mark.question.title: _state(mark) for mark in report.marks},
        [f"{reason} ({signed(points)})" for reason, points in total.extras]
        + [status for status, _ in total.notes if status in HOLDS]
        + [f"{Status.LATE}, de durée inconnue"] * (total.days_late is None),
    )


def _copy_change(old: int, new: int) -> str:
    if not new:
        return Status.WITHDRAWN
    if new < old:
        return f"retour à la remise nº {new}"
    return HANDED_IN if new == 1 else f"nouvelle remise (nº {new})"


def causes(old: Outcome, new: Outcome) -> str:
    """Ce qui sépare deux états d'une note, en des termes que l'étudiant peut lire aussi."""
    found = [] if old.copy == new.copy else [_copy_change(old.copy, new.copy)]
    if old.text and not old.master:  # cet état vient d'un ancien dossier, qui n'en disait pas plus
        return " ; ".join(found) or "copie corrigée de nouveau" * (old.text != new.text)
    moves, entered = [], []
    for title in new.questions | old.questions if old.questions and new.questions else ():
        (before, how), (after, why) = (o.questions.get(title, ["rien", ""]) for o in (old, new))
        if before == Status.PENDING and why == BY_HAND:
            entered.append(title.partition(".")[0])
        elif before != after:
            moves.append(f"{title.partition('.')[0]} : {before} → {after}")
            moves[-1] += f" ({BY_HAND})" if why == BY_HAND else ""
            if how == why == "automatique" and old.master == new.master and not found:
                found.append("nouvelle exécution")
    if old.master and old.master != new.master and (moves or old.maximum != new.maximum):
        found.append("corrigé modifié")
    if entered or (new.questions and not old.questions and not found):
        found.append(f"{BY_HAND} : {', '.join(entered)}" if entered else BY_HAND)
    found += moves + [extra for extra in new.extras if extra not in old.extras]
    found += [f"levé : {extra}" for extra in old.extras if extra not in new.extras]
    return " ; ".join(found) or "état de la copie" * (old.text not in ("", new.text))


def follow(facts: Facts, rooms: list[Classroom], renamed: dict[str, str]) -> None:
    """Un étudiant qui change de nom emporte ses comptes."""
    present = {label for room in rooms for label in room.students}
    for room in rooms:
        for party in room.parties:
            renamed = dict.fromkeys(party.identities * (not party.team), party.label) | renamed
    accounts: dict[tuple[str, str], Account] = {}
    for account in facts.accounts:
        if account.student not in present:
            account.student = renamed.get(account.student, account.student)
        accounts.setdefault((account.assignment, account.student), account)
    facts.accounts = list(accounts.values())


def update(record: Record, outcomes: dict[tuple[str, str], Outcome]) -> None:
    """Inscrit l'état de chaque devoir de chaque étudiant, et tout ce qui a changé."""
    facts, date = record.facts, f"{datetime.fromisoformat(record.now).astimezone():%Y-%m-%d %H:%M}"
    accounts = {(account.assignment, account.student): account for account in facts.accounts}
    for key, account in list(accounts.items()):
        if key not in outcomes and not account.heritage:
            facts.changes.append([date, *key, account.now.text, "", "n'est plus dans ce devoir"])
            del accounts[key]
    for key, new in outcomes.items():
        account = accounts.setdefault(key, Account(*key))
        if cause := causes(account.now, new):
            facts.changes.append([date, *key, account.now.text, new.text, cause])
        if new.points is not None:
            if account.final.text != new.text:
                account.settled = record.now
            if account.final.text not in ("", new.text):
                cause = causes(account.final, new)
                account.revisions.append([date[:10], account.final.text, new.text, cause])
            account.final = new
        account.now, account.heritage = new, {}
    facts.accounts = list(accounts.values())


def announce(facts: Facts) -> None:
    """Affiche ce qui ne l'a pas encore été, y compris par une correction interrompue."""
    fresh = facts.changes[facts.announced :]
    print("\nCe qui a changé :" if fresh else "\nAucune note n'a changé.")
    for name in sorted({change[1] for change in fresh}):
        arrivals = []
        for _, assignment, student, before, after, cause in fresh:
            if assignment == name and cause == HANDED_IN and not before:
                arrivals.append(f"{student}, {after}")
            elif assignment == name:
                print(f"  {name}, {student} : {before or 'rien'} → {after or 'rien'} ; {cause}.")
        if arrivals:
            print(f"  {name}, ont remis : {' ; '.join(arrivals)}.")
    facts.announced = len(facts.changes)
