"""Montre une cellule comme Jupyter, sans que rien de ce qu'un étudiant écrit ne s'exécute.

Ce qui ne peut pas être montré est remplacé par un avis visible.
"""

import base64
import re
from contextlib import suppress
from functools import lru_cache
from html import escape, unescape
from itertools import groupby
from typing import Any
from xml.etree import ElementTree

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, Keyword, Number, Operator, String

MAX_SOURCE = 50_000
MATH_TAGS = "math mrow mi mn mo mtext mspace msub msup msubsup mfrac msqrt mroot mover munder"
MATH_TAGS += " munderover mtable mtr mtd mstyle mpadded mphantom menclose"
MATH_ATTRIBUTES = "display mathvariant stretchy fence form width linethickness accent columnalign"
MATH_ATTRIBUTES += " displaystyle minsize maxsize notation"
HTML_TAGS = "b blockquote br caption center code del div em h1 h2 h3 h4 h5 h6 hr i kbd li mark ol p"
HTML_TAGS += " pre s small span strong sub sup table tbody td tfoot th thead tr u ul"
IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
# Ce que MathJax comprend, récrit dans le LaTeX que comprend le convertisseur.
LATEX = {
    r"\\(begin|end)\{(aligned|align|eqnarray|alignat|flalign|split)\*?\}": r"\\\1{align*}",
    r"\\(begin|end)\{(gather|gathered|multline)\*?\}": r"\\\1{matrix}",
    r"\\(begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\nonumber|\\notag": "",
    r"\\tag\*?\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\([bB]igg?[lrm]?(?=\s*\\[A-Za-z])|middle\b)": "",
    r"\\arg(?![A-Za-z])": r"\\operatorname{arg}",
    r"(?<=\d)\{,\}": r"\\text{,}",  # la virgule décimale n'est pas suivie d'une espace
}
COLOURS = {Comment: "c", Keyword: "k", Operator.Word: "k", String: "s", Number: "m"}
LEXER = PythonLexer(ensurenl=False)
CLEANER = nh3.Cleaner(
    tags={*HTML_TAGS.split(), *MATH_TAGS.split(), "img"},
    attributes={tag: set(MATH_ATTRIBUTES.split()) for tag in MATH_TAGS.split()}
    | {"img": {"src", "alt", "width"}, "ol": {"start"}}
    | {tag: {"colspan", "rowspan"} for tag in ("td", "th")},
    allowed_classes={"span": {"notice"}, "div": {"math", "block"}},
    url_schemes={"data"},
    url_relative="deny",
)


def _notice(text: str) -> str:
    return f'<span class="notice">[{escape(text)}]</span>'


@lru_cache(maxsize=4096)
def _mathml(latex: str, is_block: bool) -> str:
    """Traduit une formule ; si elle est mal écrite ou cache du HTML, montre son LaTeX."""
    # Une macro peut se développer sans fin.
    if len(latex) <= 5000 and not re.search(r"\\(def|(re)?new(comm|env)\w+|Declare)", latex):
        source = latex
        for pattern, replacement in LATEX.items():
            source = re.sub(pattern, replacement, source)
        with suppress(Exception):  # le convertisseur n'a pas d'exception commune
            markup = convert(source, xmlns="", display="block" if is_block else "inline")
            root = ElementTree.fromstring(re.sub(r"&(?!#?\w+;)", "&amp;", markup))
            is_known = not re.search(r"\\[A-Za-z]", "".join(root.itertext()))
            if is_known and {node.tag for node in root.iter()} <= set(MATH_TAGS.split()):
                return ElementTree.tostring(root, encoding="unicode")
    return f"<code>{escape(latex)}</code> {_notice('formule laissée en LaTeX')}"


def _picture(bundle: Any, alt: str, width: str = "") -> str:
    for kind in IMAGES if isinstance(bundle, dict) else ():
        if data := bundle.get(kind):
            data = "".join(map(str, data)) if isinstance(data, list) else str(data)
            if "<" in data:  # du SVG en clair ; dans une balise img, il n'exécute rien
                data = base64.b64encode(data.encode(errors="replace")).decode()
            size = f' width="{width}"' if width else ""
            return f'<img alt="{alt}"{size} src="data:{kind};base64,{escape(data)}">'
    return ""


def _attached(address: str, attachments: dict, width: str = "") -> str:
    """Montre une image collée dans la cellule ; d'une image distante, seulement l'adresse."""
    name, alt = MARKDOWN.normalizeLinkText(address).removeprefix("attachment:"), "Image jointe"
    embedded = re.fullmatch(r"data:([^;]+);base64,(.*)", address, re.DOTALL)
    bundle = {embedded[1]: embedded[2]} if embedded else attachments.get(name)
    return _picture(bundle, alt, width) or _notice(f"image absente du carnet : {name[:200]}")


def _image(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    return _attached(tokens[index].attrs["src"], env)


def _tag(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """Une balise de mise en forme agit ; toute autre reste du texte."""
    source = tokens[index].content
    name = re.match(r"</?(\w*)", source.lower())
    address = re.search(r"""\bsrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", source, re.I)
    if name and name[1] == "img" and address:
        width = re.search(r"""\bwidth\s*=\s*["']?(\d+%?)""", source)
        return _attached(unescape(address[address.lastindex or 0]), env, width[1] if width else "")
    return source if name and name[1] in HTML_TAGS.split() else escape(source)


MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKDOWN.disable(["link", "autolink", "html_block", "reference"])
MARKDOWN.use(
    dollarmath_plugin,
    renderer=lambda latex, options: _mathml(latex, options["display_mode"]),
    double_inline=True,
    allow_labels=False,
)
MARKDOWN.add_render_rule("image", _image)
MARKDOWN.add_render_rule("html_inline", _tag)
# Jupyter reconnaît un environnement même au milieu d'un paragraphe, sans dollars.
ENVIRONMENT = re.compile(
    r"(```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$)|(\\begin\{(\w+\*?)\}.*?\\end\{\3\})", re.DOTALL
)


def prose(text: str, attachments: Any = None) -> Markup:
    """Du Markdown, avec ses formules et ses images."""
    ending = ""
    if len(re.sub(r"base64,[\w+/=]+", "", text)) > MAX_SOURCE:
        text, ending = text[:MAX_SOURCE], _notice("texte tronqué : voir le carnet")
    text = ENVIRONMENT.sub(lambda found: found[1] or f"$${' '.join(found[2].split())}$$", text)
    page = MARKDOWN.render(text, dict(attachments) if isinstance(attachments, dict) else {})
    return Markup(CLEANER.clean(page.encode(errors="replace").decode()) + ending)


@lru_cache(maxsize=1024)
def inline(text: str) -> Markup:
    return Markup(CLEANER.clean(MARKDOWN.renderInline(text)))


@lru_cache(maxsize=2048)
def code(source: str) -> Markup:
    def colour(token: tuple) -> str:
        return next((name for kind, name in COLOURS.items() if token[0] in kind), "")

    parts = []
    for name, tokens in groupby(LEXER.get_tokens(source[:MAX_SOURCE]), colour):
        text = escape("".join(text for _, text in tokens), quote=False)
        parts.append(f'<span class="{name}">{text}</span>' if name else text)
    parts.append(escape(source[MAX_SOURCE:], quote=False))  # sans couleurs, mais en entier
    return Markup(f'<pre tabindex="0"><code>{"".join(parts)}</code></pre>')


def display(bundle: Any) -> Markup:
    """Une sortie de cellule, dans la plus riche de ses formes qui se montre sans script."""
    forms = {kind: str(data) for kind, data in bundle.items()} if isinstance(bundle, dict) else {}
    if picture := _picture(bundle, "Figure produite par la cellule"):
        return Markup(picture)
    page = forms.get("text/html", "").encode(errors="replace").decode()
    is_static = not re.search(r"<(script|svg|iframe|video|audio|canvas)\b", page, re.IGNORECASE)
    if is_static and (page := CLEANER.clean(page).strip()):
        return Markup(f'<div class="rich" tabindex="0">{page}</div>')
    if text := forms.get("text/markdown") or forms.get("text/latex"):
        return prose(text)
    ending = "" if is_static else _notice("sortie interactive : voir le carnet")
    plain = escape(forms.get("text/plain", ""))
    return Markup(f'<pre class="output" tabindex="0">{plain}</pre>{ending}')
