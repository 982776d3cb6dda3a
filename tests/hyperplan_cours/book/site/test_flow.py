"""Le fil de la lecture, sur un livre d'essai : légendes, code replié, interrupteur, durées."""

import base64
import io
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from project import ROOT

from hyperplan_cours.book.build.refresh import METADATA, keep_text_only
from hyperplan_cours.book.build.typesetting import typeset
from hyperplan_cours.book.markup import shown_code
from hyperplan_cours.book.notebooks.plain import Exporter

TOC = """format: jb-book
root: chapters/introduction
parts:
- caption: I. Essai
  numbered: true
  chapters:
  - file: chapters/07-essai
"""
HOME = """# Accueil

:::{lab} svm accueil
:label: lab-accueil
:caption: La bande est *vide*.
Quarante exemples.
:::

Voyez la {numref}`fig-deux`.
"""
CODE = "\n".join(f"x{k} = {k}" for k in range(30))


def code(source, *tags, printed="", **metadata):
    outputs = [new_output("stream", text=printed)] if printed else []
    if "alt" in metadata:
        Image.new("RGB", (300, 100)).save(file := io.BytesIO(), "png")
        picture = {"image/png": base64.b64encode(file.getvalue()).decode()}
        outputs.append(new_output("display_data", picture))
    return new_code_cell(source, outputs=outputs, metadata={"tags": list(tags), **metadata})


def figure(name, caption, *tags):
    return code(f"draw({name})", *tags, alt="Un aplat.", label=f"fig-{name}", caption=caption)


def chapter():
    text = new_markdown_cell
    cells = [
        text("# Essai\n\nUne question."),
        code("import reglages", "hide-input"),
        figure("un", "Voyez : l'aire vaut $x^2$.", "hide-input", "keep-light"),
        text("## La méthode\n\n" + "mot " * 1000 + "\n\n$$\nx = 1\n$$"),
        code(f"{CODE}\nprint(x1)", printed="Un."),
        text(":::{with-code}\nLe zygomatique du code.\n:::\n\n:::{pause}\nSoufflez.\n:::"),
        text("## La suite\n\nLe repère, puis la {numref}`fig-un`.\n\n" + "mot " * 1500),
        code("recette = 1\nprint(recette)", "show-input", printed="Taux : 5 %\n;;"),
        code("sans_legende()", alt="Un aplat.", label="fig-nue"),
        text(":::{answer}\nUn secret.\n:::\n\n:::{detour-start} Long\n:::\n\n" + "mot " * 2000),
        code("enfoui = 1", "hide-input"),
        text(":::{detour-end}\n:::\n\n## Exercices\n\n" + "mot " * 2000),
        text(":::{exercise}\n:label: ex-un\nQuoi ?\n:::\n\n:::{solution-start} ex-un\n:::"),
        code("resolu = 1\nprint(resolu)", printed="Un."),
        figure("deux", "La *seconde*."),
        text(":::{solution-end}\n:::"),
    ]
    for rank, cell in enumerate(cells):
        cell.id = f"c{rank}"
    return new_notebook(cells=cells, metadata=METADATA)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("livre") / "sources"
    (root / "chapters").mkdir(parents=True)
    for name in ("_config.yml", "chapters/references.bib"):
        shutil.copy(ROOT / name, root / name)
    (root / "_toc.yml").write_text(TOC, "utf-8")
    (root / "chapters/introduction.md").write_text(HOME, "utf-8")
    nbformat.write(chapter(), root / "chapters/07-essai.ipynb")
    return root


@pytest.fixture(scope="module")
def built(root):
    typeset(root, root.with_name("html"), "html")
    return root.with_name("html") / "chapters/07-essai.html"


def texts(path, selector):
    page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    return [node.get_text().strip(" \n#") for node in page.select(selector)]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("x = 1\n\nprint(x,\n      2)\nplt.show()", "x = 1"),
        ("x = [\n    1]\nfor k in x:\n    for j in x:\n        print(k)", "x = [\n    1]"),
        ('viz.Lab("svm")', ""),
        ("print(1)\nx = 1", None),
        ("for k in x:\n    y = k\n    print(y)", None),
        ("table = viz.Table(x)", None),
        ("def f():\n    print(1)", None),
        ("!hyperplan certifier a.csv\nprint(1)", None),
    ],
)
def test_only_trailing_displays_leave_a_cell(source, shown):
    assert shown_code(source) == (source if shown is None else shown)


def test_refreshing_a_chapter_keeps_its_captions():
    assert keep_text_only(chapter()).cells[2].metadata == chapter().cells[2].metadata


def test_notebooks_carry_the_captions_under_stable_ids(root):
    path = root / "chapters/07-essai.ipynb"
    notebook = Exporter(root).notebook(path)
    cells = {cell.id: cell.source for cell in notebook.cells}
    assert notebook == Exporter(root).notebook(path)
    assert cells["legende-c2-0"] == "**Figure 7.1.** Voyez : l'aire vaut $x^2$."
    assert "**Figure 7.2.** La *seconde*." in cells["solution-ex-un"]
    assert "[figure 7.1](07-essai.ipynb#cell-id=c2-0)" in cells["c6-0"]
    assert cells["c9-0"].startswith("<details><summary><b>La réponse")
    assert cells["c4-0"].endswith("print(x1)") and ":::" not in "".join(cells.values())
    assert Exporter(root).names["lab-accueil"] == "Figure 1"


@pytest.mark.slow
def test_figures_are_numbered_and_cited(built):
    home = built.with_name("introduction.html")
    assert texts(built, "figure .caption-number") == ["Figure 7.1", "Figure 7.2"]
    assert texts(built, "#fig-un.keep-light .caption-text")[0].startswith("Voyez\xa0: l’aire")
    assert texts(built, "#fig-un figcaption .math") and texts(built, "#fig-nue img")
    assert texts(built, "p a[href='#fig-un']:not(.headerlink)") == ["figure\xa07.1"]
    assert texts(home, "#lab-accueil :is(.caption-number, figcaption em)") == ["Figure 1", "vide"]
    assert texts(home, "a[href$='#fig-deux']") == ["figure\xa07.2"]


@pytest.mark.slow
def test_a_caption_does_not_store_the_whole_book_with_its_page(root, built):
    (stored,) = root.parent.glob("doctrees-html-*/chapters/07-essai.doctree")
    assert b"caption" in stored.read_bytes() and b"BuildEnvironment" not in stored.read_bytes()


def test_the_method_stays_and_all_the_code_can_be_reached(built):
    assert texts(built, ".cell > .cell_input") == [
        CODE,
        "recette = 1\nprint(recette)",
        "sans_legende()",
        "resolu = 1\nprint(resolu)",
        "draw(deux)",
    ]
    folded = ["import reglages", "draw(un)", f"{CODE}\nprint(x1)", "enfoui = 1"]
    assert texts(built, "details.code .cell_input") == folded
    assert texts(built, "details.code > summary") == ["code", "code complet", "code"]


@pytest.mark.slow
def test_an_output_does_not_break_before_its_punctuation(built):
    assert "Taux\xa0: 5\xa0%\n;;" in texts(built, ".output .highlight pre")


@pytest.mark.slow
def test_the_time_counts_the_first_reading_only(built):
    """Jusqu'à la pause : 10 min de mots, 5 de code, 2 de formule, 1 de figure. Puis 15 + 1,5."""
    (line,) = texts(built, "h1 + .reading-time")
    assert " ".join(line.split()) == "Lecture estimée : 35 min, hors exercices · pause après 20 min"
    assert texts(built, ".reading-time a[href='#pause-1']") and texts(built, ".pause#pause-1")
    assert texts(built.with_name("introduction.html"), ".reading-time") == []


def test_the_code_opens_by_keyboard_without_scripts(built, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto(built.as_uri())
    assert not page.get_by_text("reglages").is_visible()
    assert not page.locator(".code-switch").is_visible()
    page.locator("#fig-un summary").press("Enter")
    assert page.get_by_text("reglages").is_visible()
    page.get_by_text("code complet").press("Enter")
    assert page.locator("pre:visible", has_text="x29").all_inner_texts()[0].count("print") == 1
    assert page.locator("pre:visible", has_text="x29").count() == 1
    page.close()


@pytest.mark.parametrize("name", ["browser", "firefox"])
def test_the_switch_hides_the_code_and_keeps_the_readers_place(built, visit, request, name):
    page = visit(built, using=request.getfixturevalue(name))
    mark, switch = page.locator("article p", has_text="Le repère"), page.locator(".code-switch")
    page.locator(".solution").evaluate("fold => fold.open = true")
    mark.evaluate("p => scrollBy({top: p.getBoundingClientRect().top - 90, behavior: 'instant'})")

    def state():
        seen = page.evaluate("document.querySelector('article').innerText")
        words = [word for word in ("x29", "code complet", "zygomatique", "resolu") if word in seen]
        return switch.get_attribute("aria-checked"), words

    for expected in (["resolu"], ["x29", "code complet", "zygomatique", "resolu"], ["resolu"]):
        switch.evaluate("button => button.click()")
        assert state() == (str(len(expected) > 1).lower(), expected)
        assert mark.evaluate("p => p.getBoundingClientRect().top") == pytest.approx(90, abs=2)
    assert page.locator(".cell_output:visible").count() == page.locator(".cell_output").count()

    page.goto(built.as_uri() + "?mots=zygomatique#la-methode")
    page.get_by_text("zygomatique").wait_for()
    assert state() == ("false", ["zygomatique"])


def test_the_choice_holds_on_the_next_page_before_its_body_is_read(built, visit):
    page = visit(built.with_name("introduction.html"))
    page.get_by_role("switch", name="Code").press("Space")
    page.add_init_script("""new MutationObserver(() => {
        if (document.body) window.early ??= String(document.documentElement.dataset.code);
    }).observe(document, {childList: true, subtree: true})""")
    page.goto(built.as_uri())
    assert page.evaluate("window.early") == "off"
