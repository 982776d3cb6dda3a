"""Un sujet et son corrigé : leurs sources LaTeX, puis leurs PDF."""

import re
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from hyperplan_cours.book.build.pdf import compile_pdf
from hyperplan_cours.problems.latex import figure, latex, plain
from hyperplan_cours.problems.model import MARK
from hyperplan_cours.problems.papers import Paper
from hyperplan_cours.problems.rendering import INSTRUCTIONS, picture

TEMPLATE = Path(__file__).with_name("paper.tex")


@dataclass(frozen=True)
class Cover:
    """Ce que toutes les versions d'un sujet ont en commun."""

    course: str
    title: str
    minutes: int
    origin: str = ""  # de quoi le refaire ; n'est écrit que dans la source du corrigé
    instructions: str = INSTRUCTIONS
    room: float = 0  # les centimètres laissés pour répondre, par point


def sources(versions: dict[str, Paper], cover: Cover) -> dict[str, bytes]:
    """Les .tex de chaque version, et leurs figures. Un sujet ne contient aucune solution."""
    images: dict[str, bytes] = {}
    drawn: dict[int, str] = {}
    jinja = Environment("<%", "%>", "<<", ">>", "<#", "#>", trim_blocks=True)
    jinja.undefined = StrictUndefined
    jinja.filters |= {
        "plain": plain,
        "latex": cache(lambda text: latex(text, images)),
        "drawn": lambda sketch: drawn[id(sketch)],
        "number": lambda value: f"{value:g}".replace(".", ","),
        "marked": lambda text: MARK.sub(lambda mark: rf"\bareme{{{mark[0][1:-1]}}}", text),
    }
    template, files = jinja.from_string(TEMPLATE.read_text("utf-8")), {}
    for letter, paper in versions.items():
        for sketch in (problem.sketch for _, problem in paper if problem.sketch):
            drawn[id(sketch)] = figure(picture(sketch, "pdf"), ".pdf", images)
        for name in f"sujet-{letter}", f"corrige-{letter}":
            files[f"{name}.tex"] = template.render(
                name=name,
                key=name.startswith("corrige"),
                paper=paper,
                course=plain(cover.course),
                heading=plain(cover.title + f" · version {letter}" * (len(versions) > 1)),
                minutes=cover.minutes,
                origin=" ".join(cover.origin.split()),
                instructions=plain(cover.instructions),
                room=cover.room,
            ).encode()
    return files | images


def write(files: dict[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def typeset(name: str, files: dict[str, bytes]) -> bytes:
    """Compile la source ``name``, à l'écart ; une faute de LaTeX est rapportée à son problème."""
    with tempfile.TemporaryDirectory() as folder:
        write(files | {"livre.tex": files[name]}, Path(folder))
        try:
            return compile_pdf(Path(folder)).read_bytes()
        except ValueError as error:
            cause = str(error).partition("\n")[2]
            if found := re.search(r"(?s)^!.*?^l\.(\d+).*?\n.*?$", cause, re.MULTILINE):
                above = files[name].decode().split("\n")[: int(found[1])]
                for line in (line for line in reversed(above) if line.startswith("% -----")):
                    culprit = line.split()[-1]
                    raise ValueError(f"TeX bute sur « {culprit} ».\n{found[0]}") from error
            raise ValueError(f"TeX a échoué.\n{cause}") from error
