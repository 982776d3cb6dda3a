"""``statistiques-DEVOIR.html`` : la classe en une page, sans aucun nom."""

from collections import Counter
from statistics import fmean

import numpy as np

from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking.gradebook.marks import Report
from hyperplan_cours.marking.gradebook.totals import Total
from hyperplan_cours.marking.reports import render
from hyperplan_cours.marking.status import Status

BINS, MISTAKES = 10, 12


def _questions(reports: list[Report]) -> list[dict]:
    """Les questions déjà notées, de la moins réussie à la mieux réussie."""
    rows = []
    for index, question in enumerate(reports[0].copy.master.questions):
        marks = [report.marks[index] for report in reports]
        points = [m.points for m in marks if m.points is not None and m.status != Status.CHANGED]
        blank = sum(mark.status == Status.BLANK for mark in marks)
        # Tant que seuls les zéros d'office sont connus, leur moyenne ne dit rien de la question.
        if question.points and (len(points) > blank or blank == len(marks)):
            share = fmean(points) / question.points
            rows.append(
                {"question": question, "share": share, "count": len(points), "blank": blank}
            )
    return sorted(rows, key=lambda row: row["share"])


def _mistakes(reports: list[Report]) -> list[tuple[tuple[str, str], int]]:
    """Chaque erreur nommée compte une fois par copie et par question."""
    found = Counter(
        (mark.question.title, name)
        for report in reports
        for mark in report.marks
        for name in sorted({detail.get("mistake", "") for detail in mark.details.values()} - {""})
    )
    return found.most_common(MISTAKES)


def statistics_page(master: Master, reports: list[Report], totals: list[Total]) -> bytes:
    present = [report for report in reports if not report.is_missing]
    grades = [total.points for total in totals if total.is_final]
    counts, edges = np.histogram(np.minimum(grades, master.points), BINS, (0, master.points))
    return render(
        "statistics.html",
        title=master.title,
        master=master,
        present=len(present),
        absent=sum(total.report.is_missing for total in totals),
        students=len(totals),
        grades=grades,
        mean=fmean(grades) if grades else 0,
        quartiles=np.quantile(grades, [0.25, 0.5, 0.75]) if grades else [],
        bins=list(zip(edges, edges[1:], counts.tolist(), strict=False)),
        questions=_questions(present) if present else [],
        mistakes=_mistakes(present),
    )
