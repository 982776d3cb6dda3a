"""Le retour d'un étudiant : sa session, puis chaque devoir, sans solution ni cas caché."""

from hyperplan_cours.marking.gradebook.facts import Account
from hyperplan_cours.marking.gradebook.totals import Total
from hyperplan_cours.marking.reports import render


def section(total: Total, is_shared: bool = True) -> str:
    return render("section.html", total=total, report=total.report, is_shared=is_shared).decode()


def student_page(student: str, accounts: list[Account], sections: dict[str, str]) -> bytes:
    return render("student.html", title=student, accounts=accounts, sections=sections, revisions=[])


def team_page(team: str, totals: list[Total], revisions: list[list[str]]) -> bytes:
    """Les ajustements n'y paraissent que s'ils sont les mêmes pour tous."""
    first = totals[0]
    is_shared = all(other.extras == first.extras for other in totals)
    text = section(first if is_shared else Total(first.student, first.report), is_shared)
    sections = {first.report.copy.master.name: text}
    return render("student.html", title=team, accounts=[], sections=sections, revisions=revisions)
