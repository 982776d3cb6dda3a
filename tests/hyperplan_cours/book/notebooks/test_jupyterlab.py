"""Les carnets dans un vrai JupyterLab."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import nbformat
import pytest
from playwright.sync_api import expect
from project import ROOT

from hyperplan_cours.book.notebooks.folder import update_folder

IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
RUN = "async command => { await jupyterapp.commands.execute(command); }"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("étudiant") / "mes carnets d'été"


@pytest.fixture(scope="module")
def jupyterlab(folder, tmp_path_factory, browser):
    tmp_path = tmp_path_factory.mktemp("jupyter")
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
    private = dict.fromkeys(
        ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"), str(tmp_path)
    )
    command = [sys.executable, "-m", "hyperplan_cours", "demarrer", folder]
    server = subprocess.Popen(command, env=os.environ | private)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield SimpleNamespace(address=f"http://127.0.0.1:{port}/", runtime=str(tmp_path))
    finally:
        server.terminate()
        server.wait(60)


def open_page(browser, jupyterlab, name, slowdown=1):
    page = browser.new_page()
    page.set_default_timeout(180_000)
    page.goto(f"{jupyterlab.address}lab/tree/{name}?reset&token=essai")
    page.wait_for_function(IDLE)
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
    return page


def test_jupyterlab_opens_in_french_on_the_welcome_and_a_slider_recomputes(jupyterlab, browser):
    from scipy.stats import binom

    page = browser.new_page()
    page.set_default_timeout(180_000)
    page.goto(f"{jupyterlab.address}?token=essai")
    page.get_by_role("heading", name="Bienvenue dans").wait_for()
    assert page.get_by_role("menuitem", name="Fichier").is_visible()
    page.get_by_role("link", name="5. La borne sur").click()
    page.wait_for_function("jupyterapp.shell.currentWidget?.context?.path?.startsWith('05-')")
    page.wait_for_function(IDLE)
    page.evaluate(RUN, "notebook:run-all-cells")
    page.get_by_text("Queue : 0,188").wait_for()
    picture = page.locator(".widget-html img")
    before = picture.get_attribute("src")
    page.locator(".noUi-handle").press("ArrowRight")
    page.get_by_text(f"Queue : {binom.cdf(15, 100, 0.2):.3f}".replace(".", ",")).wait_for()
    assert picture.get_attribute("src") != before
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    folded = page.locator("details:not([open]) > summary").all_text_contents()
    assert (folded.count("Solution"), folded.count("Une solution")) == (5, 2)
    page.close()


def test_a_lab_reports_to_python_and_a_reopened_notebook_shows_a_still(jupyterlab, folder, browser):
    code = ["from hyperplan import viz\nlab = viz.Lab('svm', 'prix')\nlab"]
    code.append("print(len(lab.state.get('y', [])), 'exemples lus')")
    cells = [nbformat.v4.new_code_cell(source) for source in code]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "essai.ipynb")
    page = open_page(browser, jupyterlab, "essai.ipynb", slowdown=3)
    still = page.get_by_text("Image fixe : exécutez")
    page.evaluate(RUN, "notebook:run-all-cells")
    page.get_by_role("button", name="Il diminue").press("Enter")
    page.locator(".lab-plane").press("a")  # pour JupyterLab, « a » insérerait une cellule
    page.locator(".lab").get_by_text("sur 81").wait_for()
    assert not still.is_visible() and page.locator(".jp-Cell").count() == 2
    page.locator(".jp-InputPrompt").last.click()
    for _ in range(50):  # l'état part vers le noyau un instant après le geste
        page.evaluate(RUN, "notebook:run-cell")
        if page.get_by_text("81 exemples lus").count():
            break
    assert page.get_by_text("81 exemples lus").is_visible()

    slider = page.locator(".lab input[type=range]:visible:enabled").first
    start = int(slider.input_value())
    slider.focus()
    for key, expected in ("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1):
        page.keyboard.press(key)
        assert int(slider.input_value()) == start + expected
        expect(slider).to_be_focused()

    page.evaluate(RUN, "docmanager:save")
    page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.reload()
    page.wait_for_function(IDLE)
    still.wait_for()
    page.get_by_text("model not found").wait_for(state="attached")
    assert not page.get_by_text("model not found").is_visible()
    page.close()


def test_an_open_notebook_waits_for_its_tab_to_close_then_its_links_lead_somewhere(
    jupyterlab, folder, browser, tmp_path, monkeypatch
):
    name, root = "08-marge.ipynb", tmp_path / "livre"
    shutil.copytree(ROOT / "chapters", root / "chapters")
    for settings in ROOT.glob("_*.yml"):
        shutil.copy(settings, root)
    chapter = nbformat.read(root / "chapters" / name, 4)
    chapter.cells[
        0
    ].source += "\n\nCorrigé : voir le {prf:ref}`thm-borne-test`, [ici](#source-risk)."
    nbformat.write(chapter, root / "chapters" / name)
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", jupyterlab.runtime)

    page = open_page(browser, jupyterlab, name)
    page.locator(".jp-NotebookPanel:visible .jp-CodeCell .cm-content").first.click()
    page.keyboard.type("  # pas encore enregistré")
    before = (folder / name).read_bytes()
    assert update_folder(root, folder).waiting == [name] and (folder / name).read_bytes() == before
    page.evaluate(RUN, "docmanager:save")  # sans que JupyterLab demande quoi écraser
    page.close()
    assert any(update_folder(root, folder).corrected == {name: 0} for _ in range(5))

    page = open_page(browser, jupyterlab, name)
    page.get_by_text("# pas encore enregistré").wait_for()
    correction = page.locator("p", has_text="Corrigé : voir le")
    correction.get_by_role("link", name="ici").click()
    page.wait_for_function("jupyterapp.shell.currentWidget.context.path == 'code-source/risk.py'")
    page.evaluate(RUN, "application:close")
    correction.get_by_role("link", name="théorème 5.4").click()
    statement = page.locator(".jp-NotebookPanel:visible strong", has_text="Théorème 5.4")
    expect(statement).to_be_in_viewport(timeout=60_000)
    page.close()
