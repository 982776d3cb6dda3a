"""Dans un chapitre, le premier emploi d'un terme défini ailleurs renvoie à sa ligne du lexique."""

import re
from functools import cache

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode

from hyperplan_cours.book.markup import page_number
from hyperplan_cours.book.site.passages import is_chapter, passages, plain, table_rows
from hyperplan_cours.book.site.terms import key

# Ces mots ont aussi un sens courant, que le lexique trahirait, ou reviennent à chaque ligne.
EVERYDAY = (
    "admissible, attribut, biais, certificat, cible, classificateur, couverture, désaccord, "
    "étiquette, fuite, graine, marge, noyau, perte, précision, rappel, régression, repère, "
    "sans biais, seuil, sigmoïde, transformation"
)


def _anchor(term: str) -> str:
    return nodes.make_id(f"terme {key(term)}")


def name_rows(app: Sphinx, tree: nodes.document) -> None:
    """Donne une adresse à chaque ligne du lexique, et retient ses termes, avec leur chapitre."""
    for row in table_rows(tree, "Français"):
        row["ids"].append(_anchor(term := plain(row[0])))
        app.env.metadata[app.env.docname].setdefault("lexicon", {})[term] = plain(row[-1])


@cache
def _spellings(terms: tuple[str, ...]) -> re.Pattern[str]:
    """Reconnaît ces termes, au pluriel aussi ; le plus long l'emporte."""
    bare = sorted({re.sub(r" \(.*\)|, .*", "", term) for term in terms}, key=lambda t: (-len(t), t))
    forms = ("[sx]? ".join(map(re.escape, term.split())) + "[sx]?" for term in bare)
    return re.compile(rf"(?<![\w-])(?:{'|'.join(forms)})(?![\w-])".replace("'", "['’]"), re.I)


def link_terms(app: Sphinx, tree: nodes.document, docname: str) -> None:
    homes = [name for name, metadata in app.env.metadata.items() if "lexicon" in metadata]
    if app.builder.name != "html" or not homes or not is_chapter(app.env, docname):
        return
    lexicon = app.env.metadata[homes[0]]["lexicon"]
    wanted = {key(term) for term, chapter in lexicon.items() if chapter != page_number(docname)}
    wanted -= set(map(key, EVERYDAY.split(", ")))
    prose = {id(part) for passage in passages(app.env, docname, tree) for part in passage.parts()}
    for paragraph in [node for node in tree.findall(nodes.paragraph) if id(node) in prose]:
        pieces: list[nodes.Node] = []
        for child in paragraph.children:
            if not isinstance(child, nodes.Text):
                pieces.append(child)
                continue
            done = 0
            for found in _spellings(tuple(lexicon)).finditer(child):
                if key(found[0]) in wanted:
                    wanted.remove(key(found[0]))
                    word = nodes.Text(found[0])
                    link = make_refnode(app.builder, docname, homes[0], _anchor(found[0]), word)
                    link["classes"] += ["term", "preview"]
                    pieces += [nodes.Text(child[done : found.start()]), link]
                    done = found.end()
            pieces.append(nodes.Text(child[done:]))
        paragraph[:] = pieces


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", name_rows)
    app.connect("doctree-resolved", link_terms, priority=800)
