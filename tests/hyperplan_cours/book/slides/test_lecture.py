"""La source d'un diaporama : ce qu'on y écrit, ce qui est refusé, ce qui est refait."""

import re

import pytest
from bs4 import BeautifulSoup
from PIL import Image
from project import ROOT

from hyperplan_cours.book import slides
from hyperplan_cours.book.slides import write_decks

CHAPTERS = sorted(path.stem for path in ROOT.glob("chapters/[0-9]*.ipynb"))
PAGE = """<figure class="numbered align-default" id="fig-un"><div class="cell docutils container">
<div class="cell_input">code</div>
<div class="cell_output"><img alt="Un nuage" src="../_images/un.png"></div></div>
<figcaption><p>Figure 1.1</p></figcaption></figure>
<figure class="numbered" id="fig-vide"><div class="cell_input">code</div></figure>
<div class="proof theorem admonition" id="thm-un"><p class="admonition-title">Théorème 1.1</p>
<section><div class="math notranslate" id="equation-eq-un"><span class="eqno">(1.1)
<a class="headerlink" href="#e">#</a></span>\\[x = 1\\]</div></section></div><p>La suite.</p>"""


@pytest.fixture
def deck(tmp_path):
    for folder in ("chapters", "diapos", "work/html/chapters"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "chapters/01-un.ipynb").touch()

    def build(text, page=PAGE, name="01-un.md"):
        (tmp_path / "work/html/chapters/01-un.html").write_text(page, "utf-8")
        (tmp_path / "diapos" / name).write_bytes(text.encode() if isinstance(text, str) else text)
        write_decks(tmp_path / "work/html", ["01-un"], "Mon cours", tmp_path)
        html = (tmp_path / "work/html/diapos/01-un.html").read_text("utf-8")
        return BeautifulSoup(html, "html.parser")

    return build


@pytest.mark.parametrize("name", CHAPTERS)
def test_each_chapter_has_a_timed_lecture_that_calls_only_its_own_labels(name):
    source = (ROOT / "diapos" / f"{name}.md").read_text("utf-8")
    chapter = (ROOT / "chapters" / f"{name}.ipynb").read_text("utf-8")
    labels = set(re.findall(r'(?::label: |"label": "|\$\$ \()([\w-]+)', chapter))
    called = set(re.findall(r"(?m)^\{\{ (.+) \}\}$", source))
    assert called <= labels  # sinon, une édition qui retire un autre chapitre échouerait
    assert {label for label in labels if label.startswith("lab-")} <= called
    assert "\n- [x] " in source
    for slide in source.split("\n## "):
        assert re.search(r"\nNotes \(\d+ min\) : \S", slide), slide


def test_a_call_brings_the_block_and_nothing_around_it(deck):
    page = deck("# T\n## A\n{{ fig-un }}\n## B\n{{ thm-un }}\n## C\n{{ eq-un }}")
    _, figure, theorem, equation = page.select(".body")
    assert figure.img["alt"] == "Un nuage" and not figure.get_text().strip()
    assert theorem.get_text().split() == ["Théorème", "1.1", "(1.1)", "\\[x", "=", "1\\]"]
    assert equation.get_text().split() == ["(1.1)", "\\[x", "=", "1\\]"]
    assert len(page.select("section")) == 4 and not page.select(".body [id]")


def test_a_figure_that_was_not_run_says_so(deck):
    assert "sans --chapitre" in deck("# T\n## A\n{{ fig-vide }}").get_text()


def test_a_source_typed_loosely_gives_the_same_deck(deck):
    lines = ["# T", "## A", "Note : a", "$$\nb\n$$ (pas)", "- un"]
    page = deck("\n\n".join([*lines, ". . .", "{{ eq-un }}", "Notes (1,5 min) : Dire $x$."]))
    loose = "\n".join(["\ufeff", *lines, "...", "{{eq-un}} ", "NOTES (1.5 minutes): Dire $x$."])
    assert deck(loose.replace("\n", "\r\n")) == page
    assert page.select("section")[1]["data-minutes"] == "1.5"
    assert page.select(".notes")[1].get_text().strip() == "Dire x."


def test_the_teachers_text_stays_text(deck):
    text = "<script>a</script> & $a<b$"
    page = deck(f"# {text}\n## A\n{text}\n```\n## B\n{{{{ absent }}}}\n```\nNotes : {text}")
    assert len(page.select("section")) == 2 and not page.select("main script")
    assert page.main.get_text().count("<script>a</script> & a<b") == 3


def test_a_deck_is_redone_only_when_what_it_shows_changes(deck, tmp_path, monkeypatch):
    reads, read = [], slides.read_lecture
    monkeypatch.setattr(slides, "read_lecture", lambda *given: reads.append(1) or read(*given))
    picture, text = tmp_path / "diapos/ma photo.png", "# T\n{{ eq-un }}\n\n![Moi](ma%20photo.png)"
    Image.new("RGB", (2, 2), "red").save(picture)
    first = deck(text)
    assert deck(text, PAGE.replace("La suite", "Une autre suite")) == first and len(reads) == 1
    assert "x = 2" in deck(text, PAGE.replace("x = 1", "x = 2")).get_text()
    Image.new("RGB", (2, 2), "blue").save(picture)
    assert deck(text).img["src"] != first.img["src"]
    assert "pas de diaporama" in deck("").get_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# T\n## A\n{{ thm-une }}", "01-un.md, ligne 3 : .* « thm-une » .* dire « thm-un »"),
        ("# T\n{{ x }}\n{{ y }}", "(?s)ligne 2 .* ligne 3"),
        ("# T\n\nVoir {{ eq-un }} ici.", "ligne 3 : .* seul sur sa ligne"),
        ("# T\n\nNotes (longtemps) : Oui.", "ligne 3 : écrivez la durée"),
        ("# T\n\nSoit $\\inconnue$.", "ligne 3 : la formule « .inconnue »"),
        ("# T\n\n$$ x $$ (eq-x)", "ligne 3 : .* « \\(pas\\) »"),
        ("# T\n\n$$ x\n\n## A\n\n$$ y $$", "ligne 3 : .* pas refermée"),
        ("# T\n\n![Moi](absente.png)", "« absente.png » n'est pas une image"),
        ("Bonjour\n\n## A", "la première ligne doit être un titre"),
        ("# Été".encode("cp1252"), "UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_line(deck, text, cause):
    with pytest.raises(ValueError, match=cause):
        deck(text)


@pytest.mark.parametrize("name", ["1-un.md", "01-un.md.txt"])
def test_a_misnamed_source_is_not_ignored(deck, name):
    with pytest.raises(ValueError, match=f"« {name} » n'existe pas. .* dire « 01-un.md »"):
        deck("# T", name=name)
