"""Un sujet et son corrigé, composés par XeLaTeX."""

import re
import shutil
import tempfile
from pathlib import Path

from sphinx.util import texescape

from hyperplan_cours.book.build.pdf import compile_pdf
from hyperplan_cours.book.markup import french_spacing
from hyperplan_cours.problems.papers import Paper
from hyperplan_cours.problems.rendering import INSTRUCTIONS, picture, points

PREAMBLE = r"""\documentclass[11pt,a4paper]{article}
\usepackage[margin=2.2cm]{geometry}
\usepackage{fontspec,amsmath,amssymb,graphicx,needspace,xcolor}
\setlength{\parindent}{0pt}\setlength{\parskip}{5pt}\raggedright\frenchspacing
\renewcommand{\labelenumi}{\alph{enumi})} \newcommand{\sphinxhyphen}[1]{-{}}
\begin{document}
"""


def _plain(text: str) -> str:
    texescape.init()
    return texescape.escape(french_spacing(text), "xelatex").replace("\u00a0", "~")


def _latex(text: str) -> str:
    """Protège la prose, et laisse les formules telles quelles."""
    pieces = re.split(r"(\$\$.+?\$\$|\$.+?\$)", text.replace("\n\n", " "))
    return "".join(piece if piece.startswith("$") else _plain(piece) for piece in pieces)


def _document(paper: Paper, course: str, heading: str, answers: bool) -> str:
    minutes, total = sum(kind.minutes for kind, _ in paper), sum(p.points for _, p in paper)
    blank = r"Nom~: \hrulefill\quad Matricule~: \rule{4cm}{.4pt}"
    lines = [
        rf"{{\large {_plain(course)}}}\par{{\LARGE\bfseries {_plain(heading)}\par}}\medskip",
        r"\textbf{Corrigé et barème.}" if answers else blank,
        _plain(f"Durée prévue : {minutes} minutes. Total : {points(total)}. {INSTRUCTIONS}"),
    ]
    for number, (kind, problem) in enumerate(paper, 1):
        title = _plain(f"Problème {number}. {kind.title}")
        worth = f"{points(problem.points)}, {kind.minutes} min"
        lines += [
            rf"\Needspace*{{{22 if problem.sketch else 11}\baselineskip}}",
            rf"\subsection*{{{title}\hfill\mdseries\small {worth}}}",
            _latex(problem.statement),
            rf"\centerline{{\includegraphics[scale=.8]{{{number}.pdf}}}}" if problem.sketch else "",
            r"\begin{enumerate}",
        ]
        for part in problem.parts:
            lines.append(rf"\item {_latex(part.text)} \mbox{{\small({points(part.points)})}}")
            lines += [rf"{{\color[RGB]{{0,70,110}}{_latex(part.solution)}\par}}"] * answers
        lines.append(r"\end{enumerate}")
    return PREAMBLE + "\n\n".join(lines) + "\n\\end{document}\n"


def print_paper(paper: Paper, course: str, heading: str, subject: Path, answers: Path) -> None:
    """Écrit le sujet et, à part, son corrigé."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, (_, problem) in enumerate(paper, 1):
            if problem.sketch:
                (folder / f"{number}.pdf").write_bytes(picture(problem.sketch, "pdf"))
        for target in (subject, answers):
            source = _document(paper, course, heading, target == answers)
            (folder / "livre.tex").write_text(source, "utf-8")
            shutil.copyfile(compile_pdf(folder), target)
