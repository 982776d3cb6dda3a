"""Le livre découpé en passages, et les mots qu'il définit : pour la recherche et l'index."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from hyperplan_cours.book.markup import STATEMENTS, page_number

# Ni le code, ni les réponses : un extrait ne doit pas vendre la solution d'un exercice.
SILENT_NODES = (nodes.literal_block, nodes.math_block, nodes.raw, nodes.comment, nodes.image)
SILENT_CLASSES = {"cell", "quiz", "solution", "clue", "activity", "toctree-wrapper", "map"}
SILENT_CLASSES |= {"answer", "reading-time"}
RECAP = "À retenir"
TERM = r"[\w'’-]+(?: [\w'’-]+){0,5}"  # six mots au plus, sans ponctuation
ANNOUNCEMENT = r"(?i)\b(?:l[ea]s?|une?|des?|du|s(?:a|on|es)|leurs?|dite?s?|appel\w+|[ld]['’])$"


@dataclass
class Passage:
    """Une section (sans ses sous-sections), un énoncé, un exercice ou une notice."""

    node: nodes.Element
    anchor: str
    kind: str  # « Section », « Théorème », « Exercice », « Notice »…
    number: str
    title: list[nodes.Node]

    @property
    def name(self) -> str:
        return f"{self.kind} {self.number}".strip()

    def parts(self) -> Iterator[nodes.Element]:
        """Ses paragraphes, sauf ceux des passages qu'il contient."""

        def walk(parent: nodes.Element) -> Iterator[nodes.Element]:
            for child in parent.children:
                if not isinstance(child, nodes.Element) or _kind(child) or _silent(child):
                    continue
                is_text = isinstance(child, (nodes.paragraph, nodes.caption))
                yield from [child] if is_text else walk(child)

        return walk(self.node)

    def text(self) -> str:
        return " ".join(plain(*part.children) for part in self.parts())

    def definitions(self) -> Iterator[list[str]]:
        """Les termes qu'il définit, chacun suivi des synonymes donnés entre parenthèses.

        Le gras sert aussi à insister : un terme défini est dans une définition, ou traduit, ou
        annoncé (« la **couverture** », « est dit **libre** »).
        """
        for part in self.parts() if plain(*self.title) != RECAP else []:
            for rank, word in enumerate(part.children):
                if not isinstance(word, nodes.strong) or not re.fullmatch(TERM, plain(word)):
                    continue
                aside = re.match(r"\(([^()]+)\)", plain(*part.children[rank + 1 :]))
                announced = re.search(ANNOUNCEMENT, plain(*part.children[:rank]))
                if aside or announced or self.kind == "Définition":
                    yield [plain(word), *(aside[1].split(", ") if aside else [])]


def is_chapter(env: BuildEnvironment, docname: str) -> bool:
    """Les pages qui enseignent sont des carnets ; les autres se consultent."""
    return str(env.doc2path(docname)).endswith(".ipynb")


def _silent(node: nodes.Element) -> bool:
    return isinstance(node, SILENT_NODES) or not SILENT_CLASSES.isdisjoint(node["classes"])


def _kind(node: nodes.Element) -> str:
    if "realtype" in node:
        return STATEMENTS[node["realtype"]]
    if "exercise" in node["classes"]:
        return "Exercice"
    if isinstance(node, addnodes.desc):
        return "Notice"
    # Le corps d'un encadré est lui aussi une section, mais sans titre.
    titled = isinstance(node, nodes.section) and len(node) and isinstance(node[0], nodes.title)
    return "Section" if titled else ""


def passages(env: BuildEnvironment, docname: str, tree: nodes.Element) -> Iterator[Passage]:
    """Parcourt une page dans l'ordre ; son premier passage porte son titre."""
    sections = env.toc_secnumbers.get(docname, {})
    counters = env.toc_fignumbers.get(docname, {}).values()
    numbers = {label: number for counter in counters for label, number in counter.items()}
    for node in tree.findall(nodes.Element):
        kind = _kind(node)
        if kind == "Notice" and node[0]["ids"]:
            yield Passage(node, node[0]["ids"][0], kind, "", [nodes.Text(node[0]["fullname"])])
        elif kind == "Section" and node.parent is tree:
            number = page_number(docname)
            kind = "Chapitre" if number.isdigit() else "Annexe" if number else "Page"
            yield Passage(node, node["ids"][0], kind, number, node[0].children)
        elif kind == "Section":
            number = ".".join(map(str, sections.get(f"#{node['ids'][0]}") or ()))
            yield Passage(node, node["ids"][0], kind, number, node[0].children)
        elif kind and node.get("label") in numbers:
            number = ".".join(map(str, numbers[node["label"]]))
            yield Passage(node, node["label"], kind, number, node[0].children)


def plain(*pieces: nodes.Node) -> str:
    """Le texte de quelques nœuds ; une formule courte y garde ses lettres, une longue s'efface."""

    def greek(command: re.Match[str]) -> str:
        case = "CAPITAL" if command[1][0].isupper() else "SMALL"
        name = command[1].upper().removeprefix("VAR").replace("LAMBDA", "LAMDA")
        try:
            return unicodedata.lookup(f"GREEK {case} LETTER {name}")
        except KeyError:
            return "" if name.startswith(("MATH", "TEXT", "OPERATOR")) else command[0]

    def read(node: nodes.Node) -> str:
        if isinstance(node, nodes.math):
            text = re.sub(r"[{}]", "", re.sub(r"\\([A-Za-z]+)", greek, node.astext()))
            text = re.sub(r"_(\d)", lambda digit: chr(ord("₀") + int(digit[1])), text)
            return "[…]" if "\\" in text or len(text) > 24 else text
        return node.astext() if isinstance(node, nodes.Text) else "".join(map(read, node.children))

    return re.sub(r"[ \n]+", " ", "".join(map(read, pieces))).strip()


def table_rows(tree: nodes.Element, header: str) -> Iterator[nodes.row]:
    """Les lignes des tableaux dont la première colonne porte ce titre."""
    for group in tree.findall(nodes.tgroup):
        head, *rows = group.findall(nodes.row)
        if head[0].astext() == header:
            yield from rows
