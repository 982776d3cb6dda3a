"""Les problèmes d'un enseignant, un par fichier : fixe en Markdown, tiré au hasard en Python."""

import re
import runpy
import traceback
from dataclasses import replace
from pathlib import Path
from random import Random
from urllib.parse import quote, unquote

from hyperplan_cours.problems.bank import BANK
from hyperplan_cours.problems.model import (
    MARK,
    PencilProblem,
    ProblemKind,
    Subquestion,
    marks,
    slug,
)

HEADER = "commencez par les lignes titre:, chapitre: et minutes:, entre deux lignes « --- »"
QUESTION, SOLUTION = (  # un titre, son numéro éventuel, puis le reste de la ligne
    re.compile(rf"(?im)^#+ *(?:{word})\b *(?:\d+\b|[a-z](?=[.)]))?[ .:)]*(.*)$")
    for word in ("question", "solution|corrigé|réponse")
)


def _question(rank: int, heading: str, text: str) -> Subquestion:
    wording, *rest = SOLUTION.split(text)
    if len(rest) != 2:  # une solution mal annoncée serait imprimée dans le sujet
        raise ValueError(f"la question {rank} doit avoir un titre « ### Solution », et un seul")
    solution = "".join(rest).strip()
    if not (worth := marks(heading) or marks(solution)):
        raise ValueError(
            f"la question {rank} n'a pas de barème : ajoutez « (2 points) » à son titre"
        )
    if round(marks(solution), 6) not in (0, round(worth, 6)):
        raise ValueError(f"le barème de la solution {rank} ne fait pas le total de sa question")
    return Subquestion((MARK.sub("", heading) + wording).strip(), None, solution, worth)


def _fixed(path: Path) -> ProblemKind:
    def located(image: re.Match[str]) -> str:
        if not (file := path.parent / unquote(image[2].strip("<>"))).is_file():
            raise ValueError(f"l'image « {image[2]} » est introuvable")
        return f"{image[1]}({quote(file.resolve().as_posix())})"

    found = re.fullmatch(r"\s*---+ *\n(.*?)\n---+ *\n(.*)", path.read_text("utf-8-sig"), re.DOTALL)
    if not found:
        raise ValueError(HEADER)
    lines = re.findall(r"^\s*(\w+)\s*:\s*(.*?)\s*$", found[1], re.MULTILINE)
    header = {slug(key): value.strip('"') for key, value in lines}
    if not all(header.get(key) for key in ("titre", "chapitre", "minutes")):
        raise ValueError(HEADER)
    header["minutes"] = re.sub(r"\s*min\w*$", "", header["minutes"])
    if not (header["chapitre"].isdecimal() and header["minutes"].isdecimal()):
        raise ValueError("chapitre: et minutes: attendent chacun un nombre entier")
    body = re.sub(r"<!--.*?-->", "", found[2], flags=re.DOTALL)
    body = re.sub(r"(?<!\\)\\[()]", "$", re.sub(r"(?<!\\)\\[][]", "$$", body))
    statement, *rest = QUESTION.split(re.sub(r"(!\[.*?\])\((.*?)\)", located, body))
    if not rest or SOLUTION.search(statement):
        raise ValueError("chaque question doit commencer par un titre « ## Question (2 points) »")
    parts = tuple(map(_question, range(1, len(rest)), rest[::2], rest[1::2]))
    problem = PencilProblem(statement.strip(), parts, None, {})
    chapter, minutes = int(header["chapitre"]), int(header["minutes"])
    return ProblemKind(chapter, header["titre"], minutes, lambda _: problem, "")


def _drawn(path: Path) -> ProblemKind:
    meant = "@problem" in path.read_text("utf-8")  # un autre script n'est pas exécuté
    values = runpy.run_path(str(path)).values() if meant else []
    kinds = [kind for kind in values if isinstance(kind, ProblemKind) and kind not in BANK]
    if len(kinds) != 1:
        raise ValueError(f"il faut une fonction précédée de @problem(…), et non {len(kinds)}")

    def recipe(rng: Random) -> PencilProblem | None:
        try:
            return kinds[0].recipe(rng)
        except Exception as error:
            raise _fault(path, error) from error

    recipe.__name__ = path.stem  # deux problèmes ne partagent pas leurs tirages
    return replace(kinds[0], recipe=recipe)


def _fault(path: Path, error: Exception) -> ValueError:
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    cause = str(error) if type(error) is ValueError else f"{type(error).__name__} : {error}"
    if isinstance(error, UnicodeDecodeError):
        cause = "enregistrez ce fichier en UTF-8"
    return ValueError(f"« {path} »{f', ligne {lines[-1]}' if lines else ''} : {cause}.")


def read_bank(folder: Path, chapters: range) -> list[ProblemKind]:
    """Lit les fichiers de ``folder`` et de ses sous-dossiers ; chacun donne son nom au problème."""
    if not folder.is_dir():
        raise ValueError(f"--banque : « {folder} » n'est pas un dossier.")
    readers, taken = {".md": _fixed, ".py": _drawn}, {kind.name for kind in BANK}
    kinds = []
    for path in sorted(folder.rglob("*")):
        hidden = any(part[0] in "._" for part in path.relative_to(folder).parts)
        if (
            hidden
            or slug(path.stem) in ("readme", "lisezmoi")
            or path.suffix.lower() not in readers
        ):
            continue
        try:
            kind = readers[path.suffix.lower()](path)
            if kind.chapter not in chapters:
                raise ValueError(f"le livre n'a pas de chapitre {kind.chapter}")
            if not isinstance(kind.minutes, int) or kind.minutes < 1:
                raise ValueError("la durée doit être d'au moins une minute")
            if (name := slug(path.stem)) in taken:
                raise ValueError(f"un autre problème s'appelle « {name} » ; renommez ce fichier")
        except Exception as error:
            raise _fault(path, error) from error
        taken.add(name)
        kinds.append(replace(kind, name=name, private=True))
    if not kinds:
        raise ValueError(f"--banque : « {folder} » ne contient aucun problème (.md ou .py).")
    return kinds
