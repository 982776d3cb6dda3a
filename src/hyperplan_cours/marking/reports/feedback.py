"""Le retour d'un étudiant : une section par devoir, sans solution ni vérification cachée."""

import re
from html import unescape
from pathlib import Path

from markupsafe import Markup, escape

from hyperplan_cours.marking.gradebook.totals import Total
from hyperplan_cours.marking.reports import render

SECTION = re.compile(r"<!--devoir (.*?)-->.*?<!--fin-->", re.DOTALL)


def section(first: Total, *others: Total) -> str:
    """Pour une équipe, les ajustements ne paraissent que s'ils sont les mêmes pour tous."""
    is_shared = all(other.extras == first.extras for other in others)
    total = first if is_shared else Total(first.student, first.report)
    return render("section.html", total=total, report=total.report, is_shared=is_shared).decode()


def student_page(student: str, sections: list[str]) -> bytes:
    return render("student.html", title=student, sections=Markup("\n".join(sections)))


def _delimited(page: str, names: dict[str, str]) -> str:
    """La première version ne délimitait pas les sections : leur titre dit où elles commencent."""
    headings = {f"<h2>{escape(title)}</h2>": name for title, name in names.items()}
    _, *parts = re.split(f"({'|'.join(map(re.escape, headings))})", page.partition("</main>")[0])
    return "".join(
        f"<!--devoir {escape(headings[heading])}-->\n{heading}{body}<!--fin-->"
        for heading, body in zip(parts[::2], parts[1::2], strict=True)
    )


def reopen(path: Path, names: dict[str, str]) -> tuple[str, dict[str, str]] | None:
    """Le nom et les sections d'un retour déjà écrit ; ``None`` si le fichier n'en est pas un.

    ``names`` donne le nom de chaque devoir, d'après son titre.
    """
    page = path.read_text("utf-8", errors="replace")
    if not (title := re.search(r"retour sur vos devoirs</p>\s*<h1>(.*?)</h1>", page, re.DOTALL)):
        return None
    page = page if SECTION.search(page) else _delimited(page, names)
    return unescape(title[1]), {unescape(found[1]): found[0] for found in SECTION.finditer(page)}
