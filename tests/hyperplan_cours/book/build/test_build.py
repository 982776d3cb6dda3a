"""La chaîne de construction, essayée sur un livre de deux pages."""

import json
import re
import shutil
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from project import ROOT

from hyperplan import viz
from hyperplan.viz.lab import equip
from hyperplan_cours.book.build import command as builder
from hyperplan_cours.book.build import pdf, refresh, staging
from hyperplan_cours.book.build.command import build
from hyperplan_cours.book.build.execution import execute
from hyperplan_cours.book.build.refresh import METADATA, keep_text_only
from hyperplan_cours.book.sources import select
from hyperplan_cours.cli import main

TOC = """format: jb-book
root: chapters/introduction
parts:
- caption: I. Essai
  numbered: true
  chapters:
  - file: chapters/01-un
  - file: chapters/02-deux
"""
SLIDER = """import matplotlib.pyplot as plt
from hyperplan import viz
def draw(a, b):
    plt.subplots(figsize=(2, 1))[1].bar([0, 1], [a, len(b)])
    return f"{a} et {b}"
viz.Slider(draw, a=viz.Parameter("A", [1, 2, 3]), b=viz.Parameter("B", ["x", "</script><i>"]))"""


def write(path, text, code="1 + 1", **metadata):
    cells = [new_markdown_cell(f"# Titre\n\n{text}"), new_code_cell(code, metadata=metadata)]
    nbformat.write(new_notebook(cells=cells, metadata=METADATA), path)
    return path


@pytest.fixture
def book(tmp_path, monkeypatch):
    monkeypatch.setattr(
        builder, "write_wheels", lambda _, site: site.mkdir(parents=True)
    )  # voir test_install.py
    monkeypatch.setattr(builder, "write_runtime", lambda _: "")  # voir test_activities.py
    root = tmp_path / "un livre d'été"
    (root / "chapters").mkdir(parents=True)
    for name in ("_config.yml", "chapters/references.bib"):
        shutil.copy(ROOT / name, root / name)
    (root / "_toc.yml").write_text(TOC)
    (root / "chapters/introduction.md").write_text("# Accueil\n")
    write(root / "chapters/01-un.ipynb", "Un.", "print('premier', 6 * 7)")
    write(root / "chapters/02-deux.ipynb", "Deux.")
    return root


MISTAKES = """Voir le {prf:ref}`thm-absent`, et [ici](#chap-absent). Soit $\\inconnue$.

:::{quiz}\nQui ?\n\n- [ ] Lui\n\n  Non.\n- [ ] Elle\n\n  Non.\n:::"""


@pytest.mark.parametrize(
    ("text", "code", "causes"),
    [
        ("", "1 / 0", ["ZeroDivisionError"]),
        ("", "import warnings; warnings.warn('gare')", ["avertissement"]),
        (
            MISTAKES,
            "import matplotlib.pyplot as plt; plt.plot([1]); plt.show()",
            ["thm-absent", "chap-absent", "un seul", "remplacement", "inconnue"],
        ),
    ],
    ids=["error", "warning", "markup"],
)
@pytest.mark.slow
def test_a_fault_fails_every_build_and_names_its_chapter(book, text, code, causes):
    write(book / "chapters/02-deux.ipynb", text, code)
    for _ in range(2):
        with pytest.raises(ValueError) as failure:
            build(book, book / "_build", ["2"])
        assert [c for c in causes if not re.search(f"(?s)02-deux.*{c}", str(failure.value))] == []
    assert not (book / "_build/html").exists()


@pytest.mark.slow
def test_one_chapter_is_rebuilt_and_the_others_keep_their_outputs(book, capsys):
    build(book, book / "_build")
    write(book / "chapters/02-deux.ipynb", "Deux.", "print('second', 5 * 5)")
    capsys.readouterr()
    build(book, book / "_build", ["2"])
    assert "01-un" not in capsys.readouterr().out
    assert "premier 42" in (book / "_build/html/chapters/01-un.html").read_text("utf-8")
    assert "second 25" in (book / "_build/html/chapters/02-deux.html").read_text("utf-8")
    assert 'lang="fr"' in (book / "_build/html/index.html").read_text("utf-8")


@pytest.mark.slow
def test_only_what_changed_is_run_again(book, tmp_path, monkeypatch, capsys):
    library, work = tmp_path / "bibliotheque.py", book / "_build"
    library.write_text("x = 1")
    monkeypatch.setattr(staging, "EXECUTED", [library])

    def executed():
        staging.stage(book, work, [])
        return sorted(re.findall(r"\] (\d+)-", capsys.readouterr().out))

    assert executed() == ["01", "02"]
    write(book / "chapters/01-un.ipynb", "Une autre prose.", "print('premier', 6 * 7)")
    assert executed() == []
    staged = (work / "sources/chapters/01-un.ipynb").read_text("utf-8")
    assert "Une autre prose." in staged and "premier 42" in staged
    write(book / "chapters/02-deux.ipynb", "Deux.", "2 + 2")
    assert executed() == ["02"]
    library.write_text("x = 2")
    assert executed() == ["01", "02"]


def test_the_whole_library_is_watched_but_for_what_only_a_browser_runs(monkeypatch):
    read, before = Path.read_bytes, staging.environment_digest(staging.EXECUTED)
    for name, watched in ("lab.css", False), ("svm.js", False), ("presets.py", True):
        monkeypatch.setattr(Path, "read_bytes", lambda p, n=name: read(p) + b" " * (p.name == n))
        assert (staging.environment_digest(staging.EXECUTED) != before) == watched


def test_an_executed_chapter_keeps_neither_the_style_nor_the_code_of_a_lab(monkeypatch):
    monkeypatch.setenv("HYPERPLAN_STATIC", "1")
    lab = viz.Lab("svm")
    stored = lab._repr_mimebundle_()["text/html"]
    assert "<style>" not in stored and "function" not in stored
    assert equip(stored) == lab.html() and "function mount" in lab.html()


@pytest.mark.slow
def test_a_page_is_rewritten_when_what_it_refers_to_moves_and_only_then(book):
    theorem = ":::{{prf:theorem}}\n:label: thm-{}\nVrai.\n:::\n\n".format
    first, page = book / "chapters/01-un.ipynb", book / "_build/html/chapters/02-deux.html"

    def rebuilt(text):
        write(first, text)
        build(book, book / "_build")
        return re.findall(r"théorème.(\d\.\d)", page.read_text("utf-8")), page.stat().st_mtime

    write(book / "chapters/02-deux.ipynb", "Voir le {prf:ref}`thm-b`.")
    before = rebuilt(theorem("b"))
    assert before[0] == ["1.1"] and rebuilt(theorem("b") + "Une phrase.") == before
    with pytest.raises(ValueError, match="(?s)02-deux.*thm-b"):
        rebuilt(theorem("a"))
    assert rebuilt(theorem("b"))[0] == ["1.1"]
    assert rebuilt(theorem("a") + theorem("b"))[0] == ["1.2"]


@pytest.mark.slow
def test_the_refresh_command_stores_the_new_outputs(book, monkeypatch):
    monkeypatch.setattr(refresh, "book_root", lambda: book)
    assert main(["actualiser", "1"]) == 0
    first, second = (nbformat.read(p, 4).cells[1] for p in sorted(book.glob("chapters/*.ipynb")))
    assert first.outputs[0].text == "premier 42\n" and second.outputs == []


@pytest.mark.slow
def test_hints_long_proofs_and_detours_are_folded(book):
    cells = [
        new_markdown_cell("# Titre\n\n:::{hint}\nCherchez.\n:::"),
        new_markdown_cell(":::{prf:proof}\n:class: fold\nÉvident.\n:::"),
        new_markdown_cell(":::{detour-start} Shor\n:::"),
        new_code_cell("6 * 7"),
        new_markdown_cell(":::{detour-end}\n:::\n\nLa suite."),
    ]
    nbformat.write(new_notebook(cells=cells, metadata=METADATA), book / "chapters/02-deux.ipynb")
    build(book, book / "_build", ["2"])
    page = (book / "_build/html/chapters/02-deux.html").read_text("utf-8")
    hint, proof, detour = re.findall(r'(?s)<details class="[^"]*fold.*?</details>', page)
    assert "Cherchez" in hint and "seconde lecture" in proof and "Évident" in proof
    assert "Shor" in detour and "42" in detour and "La suite" not in detour


@pytest.mark.slow
def test_one_chapter_builds_in_a_fresh_clone(book, capsys):
    other = write(book / "chapters/02-deux.ipynb", "", SLIDER, alt="Barres")
    nbformat.write(keep_text_only(execute(other, {})), other)
    build(book, book / "_build", ["1"])
    assert "1 autre(s) carnet(s) sans figures" in capsys.readouterr().out
    assert "premier 42" in (book / "_build/html/chapters/01-un.html").read_text("utf-8")


def test_a_folder_that_is_not_ours_is_left_alone(book):
    (book / "sortie/html").mkdir(parents=True)
    (book / "sortie/html/these.html").write_text("trois ans de travail")
    with pytest.raises(ValueError, match="autre chose que le livre"):
        build(book, book / "sortie")
    assert (book / "sortie/html/these.html").read_text() == "trois ans de travail"


@pytest.mark.slow
def test_the_users_own_python3_kernel_is_ignored(tmp_path, monkeypatch):
    (tmp_path / "kernels/python3").mkdir(parents=True)
    spec = {"argv": ["introuvable"], "display_name": "Autre", "language": "python"}
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    notebook = execute(write(tmp_path / "a.ipynb", "", "import sys; print(sys.prefix)"), {})
    assert notebook.cells[1].outputs[0].text.strip() == sys.prefix


@pytest.mark.slow
def test_stored_outputs_are_text_only(tmp_path):
    notebook = keep_text_only(execute(write(tmp_path / "a.ipynb", "", SLIDER, alt="Barres"), {}))
    (output,) = notebook.cells[1].outputs
    assert list(output.data) == ["text/plain"]
    assert notebook.cells[1].metadata == {"alt": "Barres"}


def test_chapters_are_chosen_by_number_or_name(book):
    assert select(book, ["2"]) == select(book, ["chapters/02-deux.ipynb"]) != select(book, [])
    with pytest.raises(ValueError, match="01-un, 02-deux"):
        select(book, ["3"])


def test_a_two_parameter_slider_works_by_keyboard(book, visit):
    write(book / "chapters/02-deux.ipynb", "", SLIDER, alt='Deux "barres"')
    build(book, book / "_build")
    page = visit(book / "_build/html/chapters/02-deux.html")
    first, second = page.locator(".slider input[type=range]").all()
    caption = page.locator(".slider p")
    assert caption.inner_text() == "2 et </script><i>"
    first.press("ArrowRight")
    assert caption.inner_text() == "3 et </script><i>"
    second.press("ArrowLeft")
    assert caption.inner_text() == "3 et x"
    assert page.locator(".slider img").get_attribute("alt") == 'Deux "barres"'


@pytest.mark.slow
def test_one_setting_brings_the_repository_buttons(book):
    config = (book / "_config.yml").read_text("utf-8")
    for address in ("", "https://github.com/compte/depot"):
        lines = [f'  url: "{address}"' if x.startswith("  url:") else x for x in config.split("\n")]
        (book / "_config.yml").write_text("\n".join(lines), "utf-8")
        build(book, book / "_build")
        page = (book / "_build/html/chapters/01-un.html").read_text("utf-8")
        assert ("github.com" in page) == ("mybinder.org" in page) == bool(address)
    assert "compte%2Fdepot/main?urlpath=lab/tree/carnets/01-un.ipynb" in page


def test_missing_tex_is_reported_before_any_work(book, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(ValueError, match="apt install .*texlive-xetex"):
        build(book, book / "_build", pdf=True)
    assert not (book / "_build").exists()


def test_visible_defects_are_read_from_the_tex_log():
    log = (
        "Overfull \\hbox (3.1pt too wide) in paragraph at lines 1--2\n"
        "Overfull \\hbox (48.0pt too wide) detected at line 70\n"
        "Missing character: There is no ☃ (U+2603) in font FreeSerif\n"
    )
    assert pdf.defects(log) == [
        "caractère absent : ☃",
        "livre.tex, ligne 70 : dépasse de 48 points",
    ]
