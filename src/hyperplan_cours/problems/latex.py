"""Le Markdown d'un problème, traduit en un LaTeX qu'un enseignant puisse retoucher."""

import re
import unicodedata
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from hyperplan_cours.book.markup import french_spacing

PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
PARSER.use(dollarmath_plugin, double_inline=True).use(amsmath_plugin)
ESCAPES = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "\u00a0": "~",
    "\u202f": r"\,",
}
SIGNS = {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "∈": r"\in", "→": r"\to", "−": "-"}
AROUND = {
    "paragraph": "%s\n\n",
    "heading": "\\textbf{%s}\n\n",
    "em": r"\emph{%s}",
    "strong": r"\textbf{%s}",
    "bullet_list": "\\begin{itemize}\n%s\\end{itemize}\n\n",
    "ordered_list": "\\begin{enumerate}\n%s\\end{enumerate}\n\n",
    "list_item": r"\item{} %s",
    "blockquote": "\\begin{quote}\n%s\\end{quote}\n\n",
    "thead": "%s\\hline\n",
    "softbreak": "\n%s",
    "hardbreak": "\\newline\n%s",
}
VERBATIM = {
    "math_inline": "$%s$",
    "math_inline_double": r"\[ %s \]",
    "math_block": "\\[ %s \\]\n",
    "math_block_label": "\\[ %s \\]\n",
    "amsmath": "%s\n",
}


def _symbols(text: str) -> str:
    """Les lettres grecques et les signes tapés tels quels, que la police du texte n'a pas."""

    def command(match: re.Match[str]) -> str:
        letter = unicodedata.name(match[0]).split()[-1].lower().replace("lamda", "lambda")
        name = SIGNS.get(match[0]) or "\\" + (letter.title() if match[0].isupper() else letter)
        return rf"\ensuremath{{{name}}}"

    return re.sub(f"[α-ξπ-ωΓΔΘΛΞΠΣΦΨΩ{''.join(SIGNS)}]", command, text)


def plain(text: str) -> str:
    """Un texte qui reste du texte, quels que soient ses caractères."""
    return _symbols(french_spacing(text).translate(str.maketrans(ESCAPES)))


def latex(text: str, images: dict[str, bytes]) -> str:
    """Traduit ``text`` ; ``images`` reçoit les fichiers à poser près du document."""

    def write(node: SyntaxTreeNode) -> str:
        if node.type == "text":
            return plain(node.content)
        if node.type in VERBATIM:
            return VERBATIM[node.type] % _symbols(node.content.strip())
        if node.type == "code_inline":
            return rf"\texttt{{{node.content.translate(str.maketrans(ESCAPES))}}}"
        if node.type in ("fence", "code_block"):
            return f"\\begin{{verbatim}}\n{node.content}\\end{{verbatim}}\n\n"
        if node.type == "image":
            path = Path(unquote(str(node.attrs["src"])))
            return figure(path.read_bytes(), path.suffix, images)
        inside = list(map(write, node.children))
        if node.type == "tr":
            return " & ".join(inside) + " \\tabularnewline\n"
        if node.type == "table":
            columns = "c" * len(node.children[0].children[0].children)
            table = f"\\begin{{tabular}}{{{columns}}}\n{''.join(inside)}\\end{{tabular}}"
            return f"\\begin{{center}}{table}\\end{{center}}\n\n"
        return AROUND.get(node.type, "%s") % "".join(inside)

    # Une formule centrée appartient au paragraphe qui l'annonce.
    return write(SyntaxTreeNode(PARSER.parse(text))).replace("\n\n\\[", "\n\\[").strip()


def figure(content: bytes, suffix: str, images: dict[str, bytes]) -> str:
    """Ajoute une image à ``images``, sauf si elle y est déjà, et renvoie de quoi l'insérer."""
    fresh = f"figures/{len(images) + 1}{suffix.lower()}"
    name = next((name for name, known in images.items() if known == content), fresh)
    images[name] = content
    return rf"\image{{{name}}}"
