"""Compare les corrigés d'un problème à ce qu'en dit un calcul indépendant."""

import re
from fractions import Fraction

import numpy as np
import pytest

from hyperplan_cours.problems.model import marks


def ceiling(value):
    return np.ceil(1000 * np.asarray(value) - 1e-7) / 1000


def as_floats(value):
    if isinstance(value, Fraction):
        return float(value)
    if isinstance(value, list | np.ndarray) and not isinstance(value[0], str | tuple):
        return np.array(value, dtype=float)
    return value


def check_keys(kind, solve, seeds):
    """``solve`` reçoit les variables du problème, et renvoie ses réponses numériques."""
    problems = {p.wording: p for p in map(kind.draw, range(seeds))}
    assert len(problems) >= min(40, seeds // 2)
    for problem in problems.values():
        answers = [part.answer for part in problem.parts if part.answer is not None]
        expected = solve(**{k: as_floats(v) for k, v in problem.values.items()})
        assert list(map(float, answers)) == pytest.approx(list(expected), abs=1e-5), problem.wording
        assert all(isinstance(a, float) or Fraction(a).denominator <= 1000 for a in answers)
        assert all(abs(a) < 1000 for a in answers)
        texts = [problem.statement, *(p.text + p.solution for p in problem.parts)]
        text = re.sub("`.*?`", "", " ".join(texts))
        assert not re.search(r"@|Fraction|None|\d\.\d|(?<!_)[-+] -", text), text
        assert text.count("$") % 2 == 0 and not re.search(r"[\0-\t\v-\x1f]", text)
        for part in problem.parts:
            if part.answer is None or kind.long:
                assert marks(part.solution) == part.points
