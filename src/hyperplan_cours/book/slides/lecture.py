"""La source d'un diaporama : du Markdown, et trois sortes de lignes (voir docs/diaporamas.md)."""

import base64
import mimetypes
import re
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from hyperplan_cours.book.markup import french_spacing
from hyperplan_cours.book.mathml import glue_punctuation, mathml
from hyperplan_cours.book.slides.quotes import Quotes

CUES = {
    "call": re.compile(r"\{\{\s*([\w-]+)\s*\}\}\s*$", re.MULTILINE),
    "pause": re.compile(r"(\.\s?\.\s?\.|…)\s*$"),
    "notes": re.compile(r"notes\s*(?:\(([^)]*)\))?\s*:\s*", re.IGNORECASE),
}
MINUTES = re.compile(r"\s*(\d+(?:[.,]\d+)?)\s*(?:min\.?|minutes?)\s*", re.IGNORECASE)
CHOICE = re.compile(r"\[([ xX])\]\s*")
STEPS = "pas"  # « $$ … $$ (pas) » découvre ses lignes une à une
UNCLOSED = "une formule ouverte par « $$ » n'est pas refermée."


@dataclass
class Slide:
    """Une diapositive ; ses trois textes sont du HTML."""

    title: str
    body: str
    notes: str
    minutes: float


def _cue(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reconnaît un appel, une pause ou le début des notes, même sans ligne vide autour."""
    start = state.bMarks[line] + state.tShift[line]
    if silent and state.src.startswith("$$", start) and state.src.count("$$", 0, start) % 2 == 0:
        return True  # une formule qui s'ouvre finit aussi le paragraphe
    for kind, pattern in CUES.items():
        if match := pattern.match(state.src, start, state.eMarks[line]):
            if not silent:
                token = state.push(kind, "", 0)
                token.content, token.map = match[1] or "", [line, line + 1]
                state.line = line + 1
                if match.end() < state.eMarks[line]:  # le reste de la ligne ouvre un paragraphe
                    state.bMarks[line], state.tShift[line], state.line = match.end(), 0, line
            return True
    return False


MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
MARKDOWN.use(dollarmath_plugin, double_inline=True)
MARKDOWN.block.ruler.before("table", "cue", _cue, {"alt": ["paragraph", "blockquote", "list"]})


def _replace(token: Token, html: str) -> None:
    token.type, token.content = "html_inline", html


def _formula(token: Token) -> None:
    if token.type == "math_inline":
        return _replace(token, f'<span class="math">{mathml(token.content)}</span>')
    if re.search(r"\n\s*\n#|\$\$", token.content):  # elle a avalé la suite
        raise ValueError(UNCLOSED)
    if token.info not in ("", STEPS):
        raise ValueError(
            f"après une formule, seul « ({STEPS}) » a un sens, non « ({token.info}) »."
        )
    classes = "math steps" if token.info else "math"
    return _replace(token, f'<div class="{classes}">{mathml(token.content, True)}</div>')


def _picture(token: Token, folder: Path) -> None:
    """Une image de l'enseignant entre dans la page, qui reste ainsi lisible hors ligne."""
    name = unquote(str(token.attrs["src"]))
    kind = mimetypes.guess_type(name)[0] or ""
    if not kind.startswith("image/") or not (folder / name).is_file():
        raise ValueError(f"« {name} » n'est pas une image du dossier {folder.name}.")
    data = base64.b64encode((folder / name).read_bytes()).decode()
    image = f'<img src="data:{kind};base64,{data}" alt="{escape(token.content)}">'
    _replace(token, f"<figure>{image}</figure>")


def _dress(line: Token, folder: Path) -> None:
    """Prépare les formules, les images et la typographie d'une ligne de texte."""
    for token in line.children or []:
        if token.type == "text":
            if re.search(r"\{\{.*\}\}", token.content):
                raise ValueError("un appel « {{ étiquette }} » doit être seul sur sa ligne.")
            if "$$" in token.content:
                raise ValueError(UNCLOSED)
            token.content = french_spacing(token.content)
        elif token.type == "image":
            _picture(token, folder)
        elif token.type.startswith("math"):
            _formula(token)


def _prepare(tokens: list[Token], rank: int, folder: Path, quotes: Quotes) -> None:
    """Fait de ``tokens[rank]`` un élément que Markdown sait écrire."""
    token = tokens[rank]
    if token.type == "call":
        _replace(token, quotes.html(token.content))
    elif token.type == "pause":
        _replace(token, '<hr class="pause">')
    elif token.type == "notes":
        duration = MINUTES.fullmatch(token.content or "0 min")
        if not duration:
            raise ValueError(f"écrivez la durée comme « 3 min », et non « {token.content} ».")
        token.meta["minutes"] = float(duration[1].replace(",", "."))
    elif token.type.startswith("math"):
        _formula(token)
    elif token.children:
        first, item = token.children[0], tokens[rank - 2]
        if item.type == "list_item_open" and (choice := CHOICE.match(first.content)):
            item.attrSet("class", "choice" if choice[1] == " " else "choice right")
            first.content = first.content[choice.end() :]
        _dress(token, folder)
        if len(token.children) == 1 and first.content.startswith("<figure>"):
            tokens[rank - 1].hidden = tokens[rank + 1].hidden = True  # sans son paragraphe


def _slide(tokens: list[Token]) -> Slide:
    def html(part: list[Token]) -> str:
        kept = [token for token in part if token.type != "notes"]
        return glue_punctuation(MARKDOWN.renderer.render(kept, MARKDOWN.options, {}))

    notes = [rank for rank, token in enumerate(tokens) if token.type == "notes"]
    end, minutes = min(notes, default=len(tokens)), sum(tokens[k].meta["minutes"] for k in notes)
    return Slide(html(tokens[1:2]), html(tokens[3:end]), html(tokens[end:]), minutes)


def read_lecture(path: Path, quotes: Quotes) -> list[Slide]:
    """Lit un diaporama, couverture en tête. Ses fautes lèvent ensemble une ``ValueError``."""
    name = f"{path.parent.name}/{path.name}"
    try:
        tokens = MARKDOWN.parse(path.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise ValueError(f"{name} : enregistrez ce fichier en UTF-8.") from error
    titles = [k for k, t in enumerate(tokens) if t.tag in ("h1", "h2") and t.nesting > t.level]
    if titles[:1] != [0]:
        raise ValueError(f"{name} : la première ligne doit être un titre, « # Mon cours ».")
    faults, line = [], 0
    for rank, token in enumerate(tokens):
        line = token.map[0] if token.map else line
        try:
            _prepare(tokens, rank, path.parent, quotes)
        except ValueError as error:
            faults.append(f"{name}, ligne {line + 1} : {error}")
    if faults:
        raise ValueError("\n".join(faults))
    return [_slide(tokens[start:end]) for start, end in pairwise([*titles, len(tokens)])]
