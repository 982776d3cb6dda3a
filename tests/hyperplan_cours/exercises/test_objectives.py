"""Le lien entre les objectifs, les questions et les sections : entier, et jamais périmé."""

import re

import nbformat
import pytest
from project import ROOT

from hyperplan_cours.book.edition import read_edition
from hyperplan_cours.book.markup import page_number
from hyperplan_cours.exercises.chapter import Chapter
from hyperplan_cours.exercises.objectives import read_outline
from hyperplan_cours.problems.bank import BANK

PROSE = """# Titre

**Objectifs.** Poser le dual ; en tirer le
biais.

## Le dual
### Un cas
### Le biais
## À retenir

:::{quiz}
D'où vient $b$ ?

- [x] De là.
:::
"""
TIES = """05-essai:
  objectifs:
    poser: Le dual
    en tirer: [biais]
  quiz:
    D'où vient: biais
  problemes:
    deux-points: [Un cas, biais]
"""


@pytest.mark.parametrize("path", read_edition(ROOT).notebooks, ids=lambda path: path.stem)
def test_nothing_in_a_chapter_is_left_untied(path):
    kinds = [k for k in BANK if str(k.chapter) == page_number(path.stem) and not k.long]
    outline = read_outline(path, [kind.name for kind in kinds])
    prose = Chapter(path).prose
    lessons = set(re.findall(r"(?m)^##+ (.*)", prose.partition("\n## À retenir")[0]))
    assert outline.objectives and all(outline.objectives.values())
    assert {title for titles in outline.objectives.values() for title in titles} == lessons
    assert len(dict(outline.quizzes)) == prose.count("{quiz}")
    assert {title for _, title in outline.quizzes} <= lessons
    for kind in kinds:
        assert set(outline.problems[kind.name]) <= lessons, kind.name
        assert len(outline.problems[kind.name]) in (1, len(kind.draw(0).parts)), kind.name


def outline_of(folder, prose=PROSE, ties=TIES):
    cells = [nbformat.v4.new_markdown_cell(prose)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "05-essai.ipynb")
    (folder / "objectifs.yml").write_text(ties, "utf-8")
    return read_outline(folder / "05-essai.ipynb", ["deux-points"])


def test_a_subsection_follows_its_section_unless_it_is_named(tmp_path):
    outline = outline_of(tmp_path)
    assert list(outline.objectives.values()) == [["Le dual", "Un cas"], ["Le biais"]]
    assert outline.problems == {"deux-points": ["Un cas", "Le biais"]}
    assert outline.quizzes[0][1] == "Le biais"


def test_a_new_quiz_leads_to_the_title_and_takes_no_result_from_its_neighbour(tmp_path):
    before = outline_of(tmp_path).quizzes
    added = PROSE.replace(":::{quiz}", ":::{quiz}\nEt $w$ ?\n\n- [x] Oui.\n:::\n\n:::{quiz}")
    new, *others = outline_of(tmp_path, added).quizzes
    assert others == before and new[1] == "Titre"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("### Un cas", "### Un exemple", "« Un cas » doit désigner une section"),
        ("## À retenir", "## Un autre biais", "« biais » doit désigner une section .* non 2"),
        ("Poser le", "Établir le", "« poser » doit désigner un objectif"),
        ("D'où vient $b$", "Que vaut $b$", "« D'où vient » doit désigner un quiz"),
        ("deux-points:", "trois-points:", "doit désigner un problème"),
        ("  quiz:", "  questions:", "sous objectifs, quiz, problemes"),
        ("poser: Le dual", "poser: Le dual : suite", "la ligne 3"),
    ],
)
def test_what_has_gone_stale_is_named(tmp_path, old, new, message):
    with pytest.raises(ValueError, match=f"objectifs.yml.*{message}"):
        outline_of(tmp_path, PROSE.replace(old, new), TIES.replace(old, new))
