"""La mise en pages du PDF : parties, annexes, encadrés titrés en français, quiz sur papier."""

import re
import shutil
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders.latex.nodes import thebibliography
from sphinx.builders.latex.transforms import BibliographyTransform
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.texescape import escape

from hyperplan_cours.book.edition import BIBLIOGRAPHY
from hyperplan_cours.book.fonts import copy_fonts
from hyperplan_cours.book.markup import FIGURE, STATEMENTS, page_number
from hyperplan_cours.book.site.boxes import fold
from hyperplan_cours.book.site.formulas import STIX

LONG_TABLE = 18  # au-delà, un tableau se coupe entre les pages, mais il faut régler ses colonnes
FRAME = (
    r"\par\medskip\noindent\begin{minipage}{\linewidth}\setlength{\parskip}{3pt}",
    r"\end{minipage}\par\bigskip",
)
WIDE_FRAME = r"\begin{pleinepage}" + FRAME[0], FRAME[1] + r"\end{pleinepage}"
CAPTION = r"\par\sffamily\small\leftskip=\debord\rightskip=\debord"
RESULTS = ("theorem", "lemma", "proposition", "corollary")
RULE = r"\par\noindent\textcolor{black!30}{\rule[0.5ex]{\linewidth}{0.4pt}}\par"
PAUSE = FRAME[0] + RULE, RULE + FRAME[1]
ASIDES = {
    "reading-time": r"\small\sffamily\color{black!65}",
    "still-note": r"\par\footnotesize\centering\advance\leftskip\debord\rightskip=\leftskip"
    r"\color{black!65}",
}


def _tex(code: str) -> nodes.raw:
    return nodes.raw("", f"\n{code}\n", format="latex")


def _anchor(docname: str, label: str) -> nodes.raw:
    return _tex(rf"\phantomsection\label{{\detokenize{{{docname}:{label}}}}}")


def _room(lines: int) -> nodes.raw:
    """Change de page s'il y reste moins de lignes : un titre ne la termine pas."""
    return _tex(rf"\par\Needspace*{{{lines}\baselineskip}}")


def _classed(root: nodes.Element, name: str) -> list[nodes.Element]:
    return [node for node in root.findall(nodes.Element) if name in node["classes"]]


def _share_width(table: nodes.table) -> None:
    """Donne à chaque colonne la place de son plus long mot, et davantage si elle est bavarde."""
    table["classes"] += ["longtable", "colwidths-given"]
    columns = zip(*(row.children for row in table.findall(nodes.row)), strict=True)
    for spec, cells in zip(table.findall(nodes.colspec), columns, strict=True):
        text = re.sub(r"\\\w+|[{}^_]", "", " ".join(cell.astext() for cell in cells))  # sans LaTeX
        spec["colwidth"] = 9 + max(map(len, text.split()), default=0) + len(text) // len(cells) // 3


class PrintLayout(SphinxPostTransform):
    """Remanie le livre, assemblé en un seul arbre, avant sa traduction en LaTeX."""

    default_priority, formats = 40, ("latex",)

    def run(self, **kwargs: object) -> None:
        for page in reversed([self.document, *self.document.findall(addnodes.start_of_file)]):
            self._statements(page, page["docname"])
            self._reading(page, page["docname"])
        # Un renvoi garde le numéro que Sphinx a calculé : LaTeX ne compte ni exercices ni figures.
        for link in list(self.document.findall(lambda n: type(n) is addnodes.number_reference)):
            target = {key: link[key] for key in ("refuri", "refid") if key in link}
            link.replace_self(nodes.reference("", link.astext(), **target))
        for name, style in ASIDES.items():
            for aside in _classed(self.document, name):
                aside.parent.replace(aside, [_tex(f"{{{style}"), aside, _tex(r"\par}")])
        for quiz in _classed(self.document, "quiz"):
            self._quiz(quiz)
        for box in list(self.document.findall(fold)):
            title = nodes.paragraph("", "", nodes.strong("", "", *box[0].children, nodes.Text(".")))
            box.replace_self([_room(6), title, _tex(r"\nopagebreak"), *box[1:], _tex(r"\medskip")])
        for activity in _classed(self.document, "activity"):
            for title in (*_classed(activity, "title"), *_classed(activity, "group")):
                title.insert(0, _room(4))
        for proof in _classed(self.document, "demonstration"):
            proof.replace_self([*proof.children, _tex(r"\finpreuve")])
        for sheet in _classed(self.document, "formula-sheet"):
            sheet.insert(0, _tex(r"\begin{formulaire}"))
            sheet += _tex(r"\end{formulaire}")
        for table in self.document.findall(nodes.table):
            if len(list(table.findall(nodes.row))) > LONG_TABLE:
                _share_width(table)
        for entry in self.document.findall(nodes.entry):
            if not entry.astext():
                entry.clear()  # son paragraphe vide doublerait la hauteur de la ligne
        for image in self.document.findall(nodes.image):
            image["align"] = "center"
            # Une figure de 760 pixels occupe toute la largeur, sur le site comme sur la page.
            image["width"] = f"{min(100, float(image.get('width', 640)) / 7.6):.0f}%"
        self._parts()

    def _statements(self, page: nodes.Element, docname: str) -> None:
        for node in list(page.findall(lambda n: isinstance(n, nodes.Element) and "realtype" in n)):
            number = self.env.toc_fignumbers[docname][node["countertype"]][node["label"]]
            name = f"{STATEMENTS[node['realtype']]} {'.'.join(map(str, number))}"
            title = nodes.title("", name, *node[0].children)
            box, node["ids"] = nodes.admonition("", title, *node[1].children), []
            parts = [box]
            if node["realtype"] in RESULTS:
                parts = [_tex(r"\begin{resultat}"), box, _tex(r"\end{resultat}")]
            node.replace_self([_anchor(docname, node["label"]), *parts])
        for exercise in _classed(page, "exercise"):
            anchor = _anchor(docname, exercise["label"])
            exercise.parent.insert(exercise.parent.index(exercise), anchor)

    def _reading(self, page: nodes.Element, docname: str) -> None:
        """Une figure ne flotte pas : elle fait bloc avec sa légende, là où la prose en parle."""
        numbers = self.env.toc_fignumbers.get(docname, {}).get("figure", {})
        for figure in _classed(page, "numbered"):
            code = [part for part in figure[0].children if "cell_input" in part.get("classes", ())]
            for part in code:
                figure[0].remove(part)
            block = [_anchor(docname, label) for label in figure["ids"]]
            if isinstance(figure[-1], nodes.caption):
                number = ".".join(map(str, numbers[figure["ids"][0]]))
                name = nodes.strong(text=f"{FIGURE} {number}.")
                caption = nodes.paragraph("", "", name, nodes.Text(" "), *figure.pop().children)
                figure += [_tex(CAPTION), caption]
            block = [_tex(WIDE_FRAME[0]), *block, *figure.children, _tex(WIDE_FRAME[1])]
            figure.parent.replace(figure, [*code, *block])
        for pause in _classed(page, "pause"):
            anchor = _anchor(docname, pause["ids"][0])
            pause.parent.replace(pause, [_tex(PAUSE[0]), anchor, *pause.children, _tex(PAUSE[1])])

    def _quiz(self, quiz: nodes.Element) -> None:
        """Sur papier, rien ne se replie : les explications suivent la liste des choix."""
        choices, answers = (nodes.enumerated_list(enumtype="loweralpha", suffix=")") for _ in "ab")
        for choice in list(quiz.findall(fold)):
            choices += nodes.list_item("", nodes.paragraph("", "", *choice[0][1:]))
            answers += nodes.list_item("", *choice[1:])
            quiz.remove(choice)
        quiz[0].insert(0, nodes.strong(text="Question. "))
        small = _tex(r"\begingroup\footnotesize\textit{Réponses}\par\nopagebreak")
        quiz.replace_self([*quiz.children, choices, small, answers, _tex(r"\endgroup\medskip")])

    def _parts(self) -> None:
        """Fait de la page d'accueil un chapitre sans numéro, suivi des parties du sommaire."""
        home = next(self.document.findall(nodes.section))
        wrappers = _classed(home, "toctree-wrapper")
        nested = [inner for outer in wrappers for inner in _classed(outer, "toctree-wrapper")[1:]]
        wrappers = [wrapper for wrapper in wrappers if wrapper not in nested]
        trees = self.env.get_doctree(self.config.root_doc).findall(addnodes.toctree)
        book = nodes.section("", nodes.title(text=self.config.project))
        home.parent[home.parent.index(home)] = book
        home[0] = nodes.title(text="Introduction")
        book += [_counter(""), home]
        for wrapper, tree in zip(wrappers, trees, strict=True):
            wrapper.parent.remove(wrapper)
            numeral, caption = re.findall(r"^(?:([IVX]+)\. )?(.*)", tree["caption"] or "")[0]
            if caption:
                book += _counter("1" if numeral else "")
                book += _tex(rf"\def\thepart{{{numeral}}}\part{{{escape(caption, 'xelatex')}}}")
            for page in wrapper.children:
                title = next(page.findall(nodes.title))
                letter, rest = re.findall(r"^(?:([A-Z])\. )?(.*)", title[0].astext())[0]
                title[0] = nodes.Text(rest)  # LaTeX écrit lui-même la lettre
                book += [_counter(page_number(page["docname"]) or letter), page]


class KeepBibliography(SphinxPostTransform):
    """Sphinx renvoie les références à la dernière page : on les rend à leur annexe."""

    default_priority, formats = BibliographyTransform.default_priority + 1, ("latex",)

    def run(self, **kwargs: object) -> None:
        for page in list(self.document.findall(addnodes.start_of_file)):
            if page["docname"] == BIBLIOGRAPHY:
                for references in list(self.document.findall(thebibliography)):
                    references.parent.remove(references)
                    page += references


def _counter(number: str) -> nodes.raw:
    """Donne ce numéro, cette lettre, ou rien, au prochain chapitre."""
    if not number:
        return _tex(r"\clearpage\setcounter{secnumdepth}{-2}")
    name, anchor = "Chapitre" if number.isdigit() else "Annexe", rf"\def\theHchapter{{{number}}}"
    return _tex(
        rf"\clearpage\setcounter{{secnumdepth}}{{2}}\def\thechapter{{{number}}}{anchor}"
        rf"\expandafter\def\csname @chapapp\endcsname{{{name}}}"
        rf"\def\theequation{{{number}.\arabic{{equation}}}}"
    )


def protect_titles(app: Sphinx, env: BuildEnvironment) -> None:
    """Le nom du cours et celui de ses auteurs restent du texte."""
    app.config.latex_documents = [
        (start, file, escape(title, "xelatex"), escape(author, "xelatex"), *others)
        for start, file, title, author, *others in app.config.latex_documents
    ]


def copy_style(app: Sphinx) -> None:
    if app.builder.format == "latex":
        copy_fonts(Path(app.outdir, "polices"), web=False)
        shutil.copy(STIX, Path(app.outdir, "polices"))
        shutil.copy(Path(__file__).with_name("templates") / "livre.sty", app.outdir)


def setup(app: Sphinx) -> None:
    app.add_latex_package("livre", after_hyperref=True)
    app.connect("builder-inited", copy_style)
    app.add_post_transform(PrintLayout)
    app.add_post_transform(KeepBibliography)
    app.connect("env-updated", protect_titles)
