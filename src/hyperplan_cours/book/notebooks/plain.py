"""Traduit un chapitre MyST en un carnet ordinaire, lisible dans JupyterLab, VS Code ou Colab.

Les encadrés deviennent des citations Markdown, les solutions des blocs ``<details>``, et les
renvois le texte que le site affiche.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from textwrap import dedent, indent

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins import colon_fence, dollarmath, myst_blocks, myst_role
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from pybtex.database import parse_file

from hyperplan_cours.book.build.execution import read_notebook
from hyperplan_cours.book.build.refresh import METADATA
from hyperplan_cours.book.colours import notebook_colours
from hyperplan_cours.book.edition import ERRATA, read_edition
from hyperplan_cours.book.markup import (
    CHOICE,
    DETOUR,
    FIGURE,
    FOLD,
    HINT,
    LATER,
    PAUSE,
    REPLY,
    STATEMENTS,
    VERDICTS,
    page_number,
)
from hyperplan_cours.book.notebooks.activities import with_activities
from hyperplan_cours.book.notebooks.links import Links, Target, slug
from hyperplan_cours.book.notebooks.merge import ANSWER
from hyperplan_cours.book.references import describe, short_authors

INLINE = (
    MarkdownIt("commonmark")
    .use(dollarmath.dollarmath_plugin, double_inline=True)
    .use(myst_role.myst_role_plugin)
)
BLOCKS = (
    MarkdownIt("commonmark")
    .enable("table")
    .disable("inline")
    .use(colon_fence.colon_fence_plugin)
    .use(dollarmath.dollarmath_plugin)
    .use(myst_blocks.myst_block_plugin)
)
QuizText = tuple[str, list[tuple[str, bool, str]]]  # la question ; choix, justesse, explication
LINK = re.compile(r"\[([^][]*)\]\(<?(#[\w-]+|[\w-]+\.(?:md|ipynb)(?:#[\w-]+)?)>?\)")
GATE = r"^(:::+\{solution-(?:start|end)\}.*\n(?::\w.*\n)*:::+|:::+\{solution\} .*\n(?:.*\n)*?:::+)$"


def _directive(token: Token) -> tuple[str, str, str, str]:
    """Renvoie le nom, le titre, l'étiquette et le corps d'une directive."""
    name, _, title = token.info.strip().removeprefix("{").partition("}")
    options, body = re.findall(r"\A((?::[\w-]+:[^\n]*\n)*)(.*)", token.content, re.DOTALL)[0]
    label = re.search(r"^:label: *(\S+)", options, re.MULTILINE)
    return name.removeprefix("prf:"), title.strip(), label[1] if label else "", body.strip("\n")


def read_page(path: Path) -> NotebookNode:
    """Lit un chapitre, ou une page Markdown comme un carnet d'une seule cellule."""
    if path.suffix == ".md":
        return new_notebook(cells=[new_markdown_cell(path.read_text("utf-8"), id="page")])
    return read_notebook(path)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{path.name} : renvoi, citation ou balise inconnus : {error}.") from error


def _quoted(text: str) -> str:
    return indent(text, "> ", lambda _: True)


def _printed(cell: NotebookNode) -> str:
    """Ce qu'affiche une cellule, figures exceptées."""
    texts = (o.get("text") or o.get("data", {}).get("text/plain", "") for o in cell.outputs)
    return "\n".join(text.rstrip("\n") for text in texts if not text.startswith("<Figure"))


@cache
def _blocks(text: str) -> list[Token]:
    return BLOCKS.parse(text)


def _walk(text: str) -> Iterator[Token]:
    """Parcourt les blocs d'un texte, y compris ceux que contient une directive."""
    for token in _blocks(text):
        yield token
        if token.type == "colon_fence":
            yield from _walk(_directive(token)[3])


def _pieces(page: NotebookNode) -> Iterator[tuple[str, NotebookNode, str]]:
    """Coupe les cellules autour des solutions ; nomme la cellule traduite où va chaque morceau.

    Ce nom ne dépend pas de son rang : il tient d'une publication à l'autre.
    """
    solution = ""
    for rank, cell in enumerate(page.cells):
        is_code = cell.cell_type == "code"
        pieces = [cell.source] if is_code else re.split(GATE, cell.source, flags=re.MULTILINE)
        for k, piece in enumerate(pieces):
            if not is_code and (gate := re.search(r"\{solution(?:-start)?\} +(\S+)", piece)):
                solution = re.sub(r"[^a-zA-Z\d_]", "-", f"solution-{gate[1]}")[:64]
            yield solution or f"{cell.get('id', rank)}-{k}", cell, piece
            if not is_code and re.search(r"\{solution(-end)?\}", piece):
                solution = ""


class Exporter:
    """Connaît les numéros et la bibliographie de tout le livre, et en traduit les pages.

    Un renvoi mène au dossier de l'étudiant si ``links`` est vrai, et sinon à ``site``, s'il y en a.
    """

    def __init__(self, root: Path, links: bool = True, site: str = "") -> None:
        self.bibliography = parse_file(root / "chapters/references.bib", encoding="utf-8").entries
        self.names: dict[str, str] = {}  # étiquette : « Théorème 5.4 », ou « 5.1 » (équation)
        self.cited: set[str] = set()
        self.edition = read_edition(root)
        self.links = Links(self.edition, links, site)
        self._here: Path | None = None  # la page en cours de traduction
        for path in (*self.edition.pages, *self.edition.dropped):
            self._index(path)

    def _index(self, path: Path) -> None:
        counters: Counter[str] = Counter()
        targets, pieces = self.links.targets, list(_pieces(read_page(path)))
        targets[path.name] = Target(path)

        def count(kind: str) -> str:
            counters[kind] += 1
            return f"{page_number(path.stem)}.{counters[kind]}".removeprefix(".")

        for key, cell, piece in pieces:
            place = "" if key == pieces[0][0] else key
            if cell.metadata.get("caption") and (label := cell.metadata.get("label")):
                self.names[label] = f"{FIGURE} {count(FIGURE)}"
                targets[label] = Target(path, place, label)
            for token in _walk(piece) if cell.cell_type == "markdown" else ():
                name, _, label, _ = _directive(token) if token.type == "colon_fence" else [""] * 4
                if token.type == "myst_target":
                    targets[token.content] = Target(path, place, token.content)
                elif token.type == "heading_open" and token.map:
                    title = piece.split("\n")[token.map[0]].lstrip("# ")
                    targets[f"{path.name}#{slug(title)}"] = Target(path, place, title=title)
                elif token.type == "math_block_label":
                    self.names[token.info] = count("equation")
                    targets[token.info] = Target(path, place, f"equation-{token.info}")
                elif word := {**STATEMENTS, "exercise": "Exercice", "lab": FIGURE}.get(name):
                    number = count("statement" if name in STATEMENTS else word)
                    self.names[label] = f"{word} {number}"
                    targets[label] = Target(path, place, label)
        self.names.pop("", None)

    def _role(self, name: str, target: str) -> str:
        if name in ("eq", "ref", "numref", "prf:ref", "download"):
            text, _, label = target.removesuffix(">").rpartition("<")
            if not text:
                known = self.names[label]
                text = f"({known})" if name == "eq" else known[0].lower() + known[1:]
            return self.links.link(text.strip(), label, self._here)
        form = {"cite:t": "{} ({})", "cite:p": "{}, {}"}[name]
        entries = [self.bibliography[key.strip()] for key in target.split(",")]
        self.cited.update(entry.key for entry in entries)
        text = " ; ".join(form.format(short_authors(e), e.fields["year"]) for e in entries)
        return f"({text})" if name == "cite:p" else text

    def _inline(self, text: str) -> str:
        def link(match: re.Match[str]) -> str:
            label = match[2].removeprefix("#")
            return self.links.link(match[1] or self.links.targets[label].title, label, self._here)

        text = LINK.sub(link, text)
        for token in (INLINE.parseInline(text)[0].children or []) if "}`" in text else []:
            if token.type == "myst_role":
                source = f"{{{token.meta['name']}}}`{token.content}`"
                text = text.replace(source, self._role(token.meta["name"], token.content))
        return text

    def without_dropped(self, text: str) -> str:
        """Change en simple texte chaque renvoi à une page que cette édition ne garde pas."""

        def is_dropped(target: str) -> bool:
            found = self.links.targets.get(target.rpartition("<")[2].rstrip(">"))
            return found is not None and found.page in self.edition.dropped

        def role(match: re.Match[str]) -> str:
            return self._role(match[1], match[2]) if is_dropped(match[2]) else match[0]

        text = re.sub(r"\{(eq|ref|numref|prf:ref)\}`([^`]+)`", role, text)
        section = r", \[\]\(<([\w.-]+)#[^>]*>\)"  # l'annexe C : il reste « chap. 7 »
        text = re.sub(section, lambda match: "" if is_dropped(match[1]) else match[0], text)
        link = r"\[([^][]+)\]\(#?([\w.-]+)\)"
        return re.sub(link, lambda match: match[1] if is_dropped(match[2]) else match[0], text)

    def quizzes(self, path: Path) -> Iterator[QuizText]:
        """Les quiz d'un chapitre, en Markdown ordinaire."""
        for cell in read_notebook(path).cells:
            for token in _walk(cell.source) if "{quiz}" in cell.source else ():
                if token.type == "colon_fence" and _directive(token)[0] == "quiz":
                    with _naming(path):
                        yield self._split_quiz(_directive(token)[3])

    def _split_quiz(self, body: str) -> QuizText:
        question, *items = re.split(r"^- (?=\[[ x]\])", body, flags=re.MULTILINE)
        choices = []
        for item in items:
            label, _, why = re.sub(CHOICE, "", item).partition("\n\n")
            choices.append((self._inline(label), item[1] == "x", self.markdown(dedent(why))))
        return self.markdown(question), choices

    def _quiz(self, body: str) -> str:
        question, choices = self._split_quiz(body)
        parts = [f"**Question.** {question}"]
        for letter, (label, right, why) in zip("abcdefgh", choices, strict=False):
            answer = f"**{VERDICTS[right]}** {why}"
            # Un même filet tient ensemble le choix et sa vérification.
            check = FOLD.format(f"Vérifier le choix {letter})", answer)
            parts.append(_quoted(f"**{letter})** {label}\n\n{check}"))
        return "\n\n".join(parts)

    def _box(self, token: Token) -> str:
        name, title, label, body = _directive(token)
        if name == "quiz":
            return self._quiz(body) + "\n\n---"
        title, body = self._inline(title), self.markdown(body)
        if name.startswith("solution"):
            return FOLD.format("Solution", body)
        if name == "hint":
            return FOLD.format(HINT, body)
        if name == "answer":
            return FOLD.format(REPLY, body)
        if name == "with-code":
            return body
        if name == "pause":
            return _quoted(f"**{PAUSE}.** {body}")
        if name == "detour-start":
            return f"---\n\n**{DETOUR} : {title}** *({LATER})*"
        if name == "detour-end":
            return "*Fin du détour.*\n\n---"
        if name == "proof" and re.search(r"^:class: fold$", token.content, re.MULTILINE):
            return FOLD.format(f"Démonstration ({LATER})", f"{title}\n\n{body}\n\n∎".strip())
        if name == "proof":
            return f"**{f'Démonstration {title}'.strip()}.**\n\n{body}\n\n∎"
        if name != "admonition":
            title = self.names[label] + (f" ({title})" if title else "")
        return _quoted(f"**{title}**\n\n{body}")

    def markdown(self, text: str) -> str:
        """Traduit un texte MyST en Markdown ordinaire."""
        lines = text.split("\n")
        for token in reversed(_blocks(text)):
            start, end = token.map or (0, 0)
            source = "\n".join(lines[start:end])
            margin = source[: len(source) - len(source.lstrip())]
            if token.type == "myst_target":
                lines[start:end] = []
            elif token.type == "colon_fence":
                lines[start:end] = ["", indent(self._box(token), margin), ""]
            elif token.type.startswith("math_block"):
                # Sur plusieurs lignes, les « > » d'une citation entreraient dans la formule.
                tag = rf" \tag{{{self.names[token.info]}}}" if token.info else ""
                formula = " ".join(token.content.split())
                lines[start:end] = [f"{source.partition('$$')[0]}$${formula}{tag}$$"]
            elif token.type in ("paragraph_open", "heading_open", "tr_open"):
                lines[start:end] = self._inline(source).split("\n")
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")

    def _caption(self, cell: NotebookNode) -> str:
        if not cell.metadata.get("caption"):
            return ""
        return f"**{self.names[cell.metadata['label']]}.** {self._inline(cell.metadata.caption)}"

    def _cells(self, chapter: NotebookNode) -> Iterator[NotebookNode]:
        solution: list[str] | None = None  # les morceaux de la solution en cours
        for key, cell, piece in _pieces(chapter):
            answer = ANSWER + key.removeprefix("solution-")
            if cell.cell_type == "code" and solution is not None:
                solution.append(f"```python\n{piece}\n```")
                if printed := _printed(cell):
                    solution.append(_quoted(f"*Ce code affiche :*\n\n```text\n{printed}\n```"))
                if caption := self._caption(cell):
                    solution.append(_quoted(f"*Ce code trace :*\n\n{caption}"))
            elif cell.cell_type == "code":
                hidden = "hide-input" in cell.metadata.get("tags", [])
                metadata = {"jupyter": {"source_hidden": True}} if hidden else {}
                yield new_code_cell(piece, id=key, metadata=metadata)
                if caption := self._caption(cell):
                    yield new_markdown_cell(caption, id=f"legende-{key}"[:64])
            elif "{solution-start}" in piece:
                solution = []
                yield new_code_cell("# À vous.", id=answer)
            elif "{solution-end}" in piece:
                text, solution = "\n\n".join(solution or []), None
                yield new_markdown_cell(FOLD.format("Solution", text), id=key)
            elif "{solution} " in piece:
                text = "*À vous : rédigez votre réponse dans cette cellule.*"
                yield new_markdown_cell(text, id=answer)
                yield new_markdown_cell(self.markdown(piece), id=key)
            elif solution is not None:
                solution.append(self.markdown(piece))
            elif piece.strip():
                yield new_markdown_cell(self.markdown(piece), id=key)

    def errata(self) -> str:
        with _naming(Path(ERRATA)):
            return self.markdown(self.edition.errata)

    def notebook(self, path: Path) -> NotebookNode:
        """Traduit un chapitre ou une page en un carnet sans sorties, suivi de ses références."""
        self.cited, self._here = set(), path
        with _naming(path):
            cells = with_activities(list(self._cells(read_page(path))), path, self.markdown)
        self._here = None
        for cell in (cell for cell in cells if cell.cell_type == "markdown"):
            cell.source = notebook_colours(cell.source)
        if page_number(path.stem).isdigit():
            cells[0].source = cells[0].source.replace("# ", f"# {page_number(path.stem)}. ", 1)
        if self.cited:
            lines = ("- {}. *{}*. {}.".format(*describe(self.bibliography[k])) for k in self.cited)
            text = "## Références\n\n" + "\n".join(sorted(lines))
            cells.append(new_markdown_cell(text, id="references"))
        return new_notebook(cells=cells, metadata=METADATA)
