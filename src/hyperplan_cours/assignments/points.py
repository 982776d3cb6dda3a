"""Les totaux que cite un énoncé : calculés s'ils sont en ``{{ points }}``, sinon relus."""

import re
from collections.abc import Iterator

from nbformat import NotebookNode

FIELD = re.compile(r"\{\{ points(?: (\S+))? \}\}")
NUMBER = r"(\d+(?:,\d+)?)"
TITLE = re.compile(rf"^#+ .*\({NUMBER} points?\)$", re.MULTILINE)
SENTENCE = re.compile(rf"\b(?:valent|notée?s? sur|\d des) {NUMBER} points?\b")
ROW = re.compile(rf"^\|.*\| (\d+) (?:à|et) (\d+) \| {NUMBER} \|", re.MULTILINE)


def _written(points: float) -> str:
    return f"{points:g}".replace(".", ",")


class Scale:
    """Le barème d'un carnet nbgrader."""

    def __init__(self, notebook: NotebookNode) -> None:
        self.questions: list[float] = []
        self.named: dict[str, float] = {"total": 0, "code": 0, "main": 0}
        self.texts: list[tuple[NotebookNode, int]] = []  # avec le rang de la question qui suit
        for cell in notebook.cells:
            kind = cell.metadata.get("nbgrader", {})
            if kind.get("solution"):
                self.questions.append(0)
            elif cell.cell_type == "markdown":
                self.texts.append((cell, len(self.questions) + 1))
            if kind.get("grade") and self.questions:
                self.questions[-1] += kind["points"]
                self.named[kind["grade_id"]] = kind["points"]
                for name in ("total", "main" if kind.get("solution") else "code"):
                    self.named[name] += kind["points"]

    def points(self, what: str) -> str:
        """Ceux d'une question (``3``), de plusieurs (``1-4``), d'une cellule ou d'un total."""
        if what in self.named:
            return _written(self.named[what])
        ranks = re.fullmatch(r"(\d+)(?:-(\d+))?", what)
        if not ranks or not 1 <= int(ranks[1]) <= int(ranks[2] or ranks[1]) <= len(self.questions):
            raise ValueError(f"{{{{ points {what} }}}} ne désigne ni question ni cellule notée.")
        return _written(sum(self.questions[int(ranks[1]) - 1 : int(ranks[2] or ranks[1])]))

    def fill(self) -> None:
        for cell, rank in self.texts:
            for field in FIELD.finditer(cell.source):
                cell.source = cell.source.replace(field[0], self.points(field[1] or str(rank)))

    def stale(self) -> Iterator[str]:
        """Les totaux écrits en chiffres que le barème contredit."""
        count = len(self.questions)
        spans = [f"{a}-{b}" for b in range(1, count + 1) for a in range(1, b + 1)]
        for cell, rank in self.texts:
            # Un titre peut coiffer plusieurs réponses ; une phrase, parler d'un total.
            here = [span for span in spans if span.startswith(f"{rank}-")]
            claims = [(found, here) for found in TITLE.finditer(cell.source)]
            anywhere = [*self.named, *map(str, range(1, count + 1))]
            claims += [(found, anywhere) for found in SENTENCE.finditer(cell.source)]
            for found in ROW.finditer(cell.source):
                claims.append((found, [s for s in spans if s == f"{found[1]}-{found[2]}"]))
            for found, candidates in claims:
                if candidates and found.groups()[-1] not in map(self.points, candidates):
                    yield (
                        f"« {found[0]} » contredit le barème. Corrigez ce nombre, ou faites-le "
                        "calculer : {{ points }}, {{ points code }}, {{ points 1-4 }}… S'il ne "
                        "s'agit pas d'un total, écrivez-le en lettres."
                    )
