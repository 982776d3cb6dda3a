"""Les réponses qui se ressemblent, entre copies et avec le corrigé. Aucune note n'en dépend.

copydetect efface du code les commentaires et les noms, puis compare des suites de signes : changer
un nom de variable ne change donc rien. Une réponse rédigée est comparée lettre à lettre.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations

from copydetect import CodeFingerprint, compare_files

from hyperplan_cours.assignments.master import Master, Question
from hyperplan_cours.marking.intake.submission import Copy
from hyperplan_cours.marking.reports import render

SOLUTION = "Le corrigé"
RUN = {True: 20, False: 30}  # signes consécutifs qui font une empreinte : code, puis texte
SHORTEST = {True: 60, False: 120}  # en deçà, deux réponses justes se ressemblent d'elles-mêmes
THRESHOLD = 0.7  # la part de la plus courte des deux réponses qui se retrouve dans l'autre
CROWD = 6  # dans une grande classe, une tournure écrite par un sixième des copies est banale
MAX_PAIRS, MAX_CHARACTERS = 200, 20_000


@dataclass
class Resemblance:
    question: Question
    names: tuple[str, str]
    share: float
    prints: tuple[CodeFingerprint, CodeFingerprint]

    def sides(self) -> Iterator[tuple[str, list[tuple[str, bool]]]]:
        """Chaque auteur et sa réponse, coupée en morceaux communs ou non."""
        slices = compare_files(*self.prints)[2]
        for name, work, (starts, ends) in zip(self.names, self.prints, slices, strict=True):
            cuts = [0, *sorted(map(int, [*starts, *ends])), len(work.raw_code)]
            pieces = zip(cuts, cuts[1:], strict=False)
            yield name, [(work.raw_code[a:b], i % 2 == 1) for i, (a, b) in enumerate(pieces)]


def _fingerprint(text: str, is_code: bool, given: set[int]) -> CodeFingerprint:
    text = text[:MAX_CHARACTERS]
    if is_code:  # la notice d'une fonction est fournie, et chacun écrit les mêmes imports
        text = re.sub(r'(?s)\n\s*""".*?"""', "", text)
        text = re.sub(r"(?m)^ *(from \S+ )?import .*\n", "", text)
    else:
        text = " ".join(text.lower().split())
    source = io.StringIO(text)
    return CodeFingerprint("", RUN[is_code], 1, list(given), is_code, "python", source)


def _compare(question: Question, copies: list[Copy]) -> Iterator[Resemblance]:
    is_code = question.answer.is_code
    given = {h for cell in question.cells for h in _fingerprint(cell.public, is_code, set()).hashes}

    def answer(copy: Copy) -> str:
        steps = (s for s in copy.steps if s.question == question.key and s.is_own)
        return "\n".join(step.source for step in steps if step.is_code == is_code)

    works = [(copy.student, _fingerprint(answer(copy), is_code, given)) for copy in copies]
    uses = Counter(h for _, work in works for h in work.hashes)
    common = {h for h, count in uses.items() if count > max(CROWD, len(works) / CROWD)}
    model = SOLUTION, _fingerprint(question.solution, is_code, given)
    pairs = [(work, model, work[1].hashes & model[1].hashes) for work in works]
    rare = [(work, work[1].hashes - common) for work in works]
    peers = ((a, b, mine & theirs) for (a, mine), (b, theirs) in combinations(rare, 2))
    for (name, work), (other, theirs), shared in chain(pairs, peers):
        if len(shared) + RUN[is_code] > SHORTEST[is_code]:
            share = len(shared) / min(len(work.hashes), len(theirs.hashes))
            if share >= THRESHOLD:
                yield Resemblance(question, (name, other), share, (work, theirs))


def resemblances(master: Master, copies: list[Copy]) -> list[list[Resemblance]]:
    """Un groupe de ressemblances par paire d'auteurs, les paires les plus chargées d'abord."""
    pairs: dict[tuple[str, str], list[Resemblance]] = {}
    for question in master.questions:
        for found in _compare(question, [copy for copy in copies if copy.steps]):
            pairs.setdefault(found.names, []).append(found)
    return sorted(pairs.values(), key=lambda group: -sum(found.share for found in group))


def report(master: Master, copies: list[Copy]) -> tuple[str, int]:
    """Renvoie la page des ressemblances d'un devoir, et le nombre de paires qu'elle signale."""
    groups = resemblances(master, copies)
    values = {"groups": groups, "shown": MAX_PAIRS, "threshold": THRESHOLD}
    page = render("similarity.html", title=f"Ressemblances · {master.title}", **values)
    return page.decode(), len(groups)
