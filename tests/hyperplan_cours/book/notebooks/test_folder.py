"""Les carnets que reçoit un étudiant, jusque dans un vrai JupyterLab."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from collections import Counter

import nbformat
import pytest
from project import ROOT

from hyperplan_cours.book.notebooks.plain import Exporter
from hyperplan_cours.book.notebooks.welcome import WELCOME
from hyperplan_cours.book.sources import notebooks
from hyperplan_cours.cli import main

MYST = (
    r":::|\{(prf:|cite|eq\}|ref\}|numref|download|doc\})|"
    r"\]\(#|^\(\S+\)=$|^:\w+: |\$\$ \(|- \[[ x]\]"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("étudiant") / "mes carnets d'été"
    assert main(["carnets", str(path)]) == 0
    return path


@pytest.mark.parametrize("source", notebooks(ROOT), ids=lambda path: path.stem)
def test_no_raw_markup_and_every_solution_is_folded(folder, source):
    notebook, original = nbformat.read(folder / source.name, 4), nbformat.read(source, 4)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert re.findall(MYST, text, re.MULTILINE) == []
    assert text.count("<b>Solution</b>") == text.count("> **Exercice ") >= 4
    work_cells = [cell for cell in notebook.cells if re.match(r"\W+À vous", cell.source)]
    assert len(work_cells) == text.count("> **Exercice ")
    assert text.count("<details>") == text.count("</details>")
    assert all((folder / name).exists() for name in re.findall(r"\]\((\S+\.ipynb)\)", text))
    runnable = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    in_exercises = False
    for cell in original.cells:
        in_exercises |= "{solution-start}" in cell.source
        if cell.cell_type == "code":
            assert cell.source in (text if in_exercises else runnable)


def test_handouts_come_without_markup(folder):
    assert len(list(folder.glob("devoirs/devoir-*.ipynb"))) == 5


def test_pages_without_code_open_as_notebooks_and_the_welcome_links_everything(folder):
    for name in ("devoirs/projet", "annexe-b-notations"):
        text = "\n".join(cell.source for cell in nbformat.read(folder / f"{name}.ipynb", 4).cells)
        assert len(text) > 1000 and not re.search(MYST, text, re.MULTILINE)
    contents = nbformat.read(folder / WELCOME, 4).cells[-1].source
    others = {path.relative_to(folder).as_posix() for path in folder.rglob("*.ipynb")} - {WELCOME}
    assert set(re.findall(r"\]\((\S+)\)", contents)) == others
    assert "[5. La borne sur l'ensemble test]" in contents


def test_every_link_has_a_text_and_leads_to_a_file_and_a_cell(folder):
    pages = {path: nbformat.read(path, 4).cells for path in folder.rglob("*.ipynb")}
    kinds = Counter()
    for path, cells in pages.items():
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        for words, address in re.findall(r"\[([^][$]*)\]\(((?!https?:)[^)]*)\)", text):
            name, _, key = address.partition("#cell-id=")
            target = (path.parent / name).resolve()
            assert words and target.is_file(), (path.name, words, address)
            kinds[target.suffix, bool(key)] += 1
            if key:
                (found,) = (cell.source for cell in pages[target] if cell.id == key)
                if number := re.fullmatch(r"(?:théorème |lemme |exercice |\()(\w+\.\d+)\)?", words):
                    assert re.search(rf"(\*\*\w+ |tag{{){number[1]}\b", found), (path.name, words)
    assert kinds[".ipynb", True] > 250 and kinds[".py", False] > 20
    quoted = sum(path.read_text("utf-8").count("](#source-") for path in notebooks(ROOT))
    assert kinds[".py", False] == quoted


def test_references_citations_and_formulas_are_translated():
    source = (
        ":::{admonition} Gare\n:class: tip\nLe {prf:ref}`thm-borne-test` {cite:p}`clopper1934`, "
        "au [chapitre 5](#chap-borne-test) :\n\n$$\na\n= b\n$$\n:::"
    )
    assert re.sub(r"#cell-id=[\w-]+", "#", Exporter(ROOT).markdown(source)).split("\n> \n") == [
        "> **Gare**",
        "> Le [théorème 5.4](05-borne-test.ipynb#) (Clopper et Pearson, 1934), "
        "au [chapitre 5](05-borne-test.ipynb) :",
        "> $$a = b$$",
    ]


def test_a_notebook_that_travels_alone_links_to_the_site():
    exporter = Exporter(ROOT, links=False, site="https://cours.example/")
    text = exporter.markdown("{prf:ref}`thm-borne-test`, [le code](#source-risk)")
    assert re.findall(r"\(https://cours.example/(.*?)\)", text) == [
        "chapters/05-borne-test.html#thm-borne-test",
        "source/risk.html",
    ]


@pytest.fixture
def jupyterlab(folder, tmp_path, browser):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    settings = tmp_path / "lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    server_settings = {"port": port, "ip": "127.0.0.1", "allow_root": True, "open_browser": False}
    lab = {"expose_app_in_browser": True, "extension_manager": "readonly", "open_browser": False}
    config = {"ServerApp": server_settings, "IdentityProvider": {"token": "essai"}, "LabApp": lab}
    for name in ("jupyter_server_config.json", "jupyter_lab_config.json"):
        (tmp_path / name).write_text(json.dumps(config))
    private = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"), str(tmp_path))
    command = [sys.executable, "-m", "hyperplan_cours", "demarrer", folder]
    server = subprocess.Popen(command, env=os.environ | private)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/{{}}?token=essai"
    finally:
        server.terminate()
        server.wait(60)


def test_jupyterlab_opens_in_french_on_the_welcome_and_a_slider_recomputes(jupyterlab, browser):
    from scipy.stats import binom

    page = browser.new_page()
    page.set_default_timeout(180_000)
    page.goto(jupyterlab.format(""))
    page.get_by_role("heading", name="Bienvenue dans").wait_for()
    assert page.get_by_role("menuitem", name="Fichier").is_visible()
    page.get_by_role("link", name="5. La borne sur").click()
    page.wait_for_function("jupyterapp.shell.currentWidget?.context?.path?.startsWith('05-')")
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )
    page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells'); }")
    page.get_by_text("Queue : 0,188").wait_for()
    picture = page.locator(".widget-html img")
    before = picture.get_attribute("src")
    page.locator(".noUi-handle").press("ArrowRight")
    page.get_by_text(f"Queue : {binom.cdf(15, 100, 0.2):.3f}".replace(".", ",")).wait_for()
    assert picture.get_attribute("src") != before
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    assert page.locator("details:not([open]) > summary", has_text="Solution").count() == 5
    page.close()


def test_a_lab_reports_to_python_and_a_reopened_notebook_shows_a_still(jupyterlab, folder, browser):
    code = ["from hyperplan import viz\nlab = viz.Lab('svm', 'marge')\nlab"]
    code.append("print(len(lab.state.get('y', [])), 'exemples lus')")
    cells = [nbformat.v4.new_code_cell(source) for source in code]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "essai.ipynb")
    page = browser.new_page()
    page.set_default_timeout(180_000)
    page.goto(jupyterlab.format("lab/tree/essai.ipynb"))
    idle = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status=='idle'"
    run = "async command => { await jupyterapp.commands.execute(command); }"
    still = page.get_by_text("Image fixe : exécutez")
    page.wait_for_function(idle)
    page.evaluate(run, "notebook:run-all-cells")
    page.locator(".lab-plane").press("a")  # pour JupyterLab, « a » insérerait une cellule
    page.locator(".lab").get_by_text("sur 21").wait_for()
    assert not still.is_visible() and page.locator(".jp-Cell").count() == 2
    page.locator(".jp-InputPrompt").last.click()
    for _ in range(50):  # l'état part vers le noyau un instant après le geste
        page.evaluate(run, "notebook:run-cell")
        if page.get_by_text("21 exemples lus").count():
            break
    assert page.get_by_text("21 exemples lus").is_visible()

    page.evaluate(run, "docmanager:save")
    page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.reload()
    page.wait_for_function(idle)
    still.wait_for()
    page.get_by_text("model not found").wait_for(state="attached")
    assert not page.get_by_text("model not found").is_visible()
    page.close()
