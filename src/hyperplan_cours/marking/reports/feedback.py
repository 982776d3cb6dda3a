"""Le retour d'un étudiant : sa session, puis chaque devoir, sans solution ni cas caché."""

from hyperplan_cours.marking.gradebook.facts import Account
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.gradebook.totals import Total
from hyperplan_cours.marking.reports import render, typeset


def section(record: Record, total: Total, is_shared: bool = True) -> str:
    typeset(record, total.report)
    return render("section.html", total=total, report=total.report, is_shared=is_shared).decode()


def student_page(student: str, accounts: list[Account], sections: dict[str, str]) -> bytes:
    return render("student.html", title=student, accounts=accounts, sections=sections, revisions=[])


def team_page(record: Record, totals: list[Total], accounts: list[Account]) -> bytes:
    """Tous les membres la reçoivent : ajustements et révisions n'y sont que s'ils sont communs."""
    first, team = totals[0], totals[0].report.copy.student
    is_alike = all(account.revisions == accounts[0].revisions for account in accounts)
    revisions = accounts[0].revisions if is_alike else []
    is_shared = all(other.extras == first.extras for other in totals)
    text = section(record, first if is_shared else Total(first.student, first.report), is_shared)
    sections = {first.report.copy.master.name: text}
    return render("student.html", title=team, accounts=[], sections=sections, revisions=revisions)
