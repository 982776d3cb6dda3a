"""Lit ``chapters/objectifs.yml`` : quelles sections enseignent un objectif, un quiz, un problème.

Un extrait qui ne désigne plus rien est une faute. Un oubli n'en est pas une, ni un chapitre encore
sans objectifs, pour qu'un brouillon se construise : ses questions renvoient alors à son titre.
"""

import re
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from hyperplan_cours.exercises.chapter import Chapter

FILE = "objectifs.yml"
HEADINGS = ("objectifs", "quiz", "problemes")


@dataclass(frozen=True)
class Outline:
    """Chaque section y est désignée par son titre entier."""

    objectives: dict[str, list[str]]  # par énoncé, sous-sections comprises
    quizzes: list[tuple[str, str]]  # dans l'ordre de la page : identifiant, section
    problems: dict[str, list[str]]  # par nom : une section, ou une par sous-question


@cache
def _parse(content: bytes) -> dict[str, Any]:
    try:
        return dict(yaml.load(content, yaml.BaseLoader) or {})  # tout y reste du texte
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"la ligne {mark.line + 1}" if mark else "le fichier"
        raise ValueError(f"{FILE} : {place} n'a pas la forme « extrait: section ».") from error


def read_outline(path: Path, problems: list[str]) -> Outline:
    """Le plan du chapitre dont voici le carnet, et les noms des problèmes."""
    file, prose = path.with_name(FILE), Chapter(path).prose
    headings = re.findall(r"(?m)^(#+) (.*)", prose)
    titles = [title for _, title in headings]
    stated = re.search(r"\*\*Objectifs\.\*\* (.+?)\.?\n(?:\n|:::)", prose, re.DOTALL)
    objectives = re.split(r"\s+;\s+", stated[1]) if stated else []
    entry = (_parse(file.read_bytes()).get(path.stem) if stated and file.exists() else None) or {}
    questions = re.findall(r"(?s):::\{quiz\}\n(.*?)\n- \[", prose)

    def fault(text: str) -> ValueError:
        return ValueError(f"{FILE}, {path.stem} : {text}")

    def pick(extract: Any, texts: list[str], what: str) -> str:
        found = [text for text in texts if text == extract]
        found = found or [text for text in texts if str(extract).lower() in text.lower()]
        if len(found) != 1:
            raise fault(f"« {extract} » doit désigner {what} du chapitre, et non {len(found)}.")
        return found[0]

    def tied(heading: str, texts: list[str], what: str) -> dict[str, list[str]]:
        return {
            pick(extract, texts, what): [
                pick(section, titles, "une section")
                for section in (sections if isinstance(sections, list) else [sections])
            ]
            for extract, sections in entry.get(heading, {}).items()
        }

    if not isinstance(entry, dict) or not all(
        heading in HEADINGS and isinstance(lines, dict) and all(lines.values())
        for heading, lines in entry.items()
    ):
        raise fault(f"il faut des lignes « extrait: section », sous {', '.join(HEADINGS)}.")
    taught = {text: list[str]() for text in objectives}
    taught |= tied("objectifs", objectives, "un objectif")
    named, parent = {title for sections in taught.values() for title in sections}, ""
    for marks, title in headings:
        if len(marks) <= 2:
            parent = title
        elif title not in named:
            for sections in (sections for sections in taught.values() if parent in sections):
                sections.append(title)
    asked = tied("quiz", questions, "un quiz")
    return Outline(
        {text[0].upper() + text[1:]: sections for text, sections in taught.items()},
        [(f"quiz/{zlib.crc32(q.encode()):08x}", asked.get(q, titles)[0]) for q in questions],
        dict.fromkeys(problems, titles[:1]) | tied("problemes", problems, "un problème"),
    )
