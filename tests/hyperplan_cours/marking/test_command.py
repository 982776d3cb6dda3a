"""D'une exécution à l'autre : le travail fait n'est pas refait, et une panne ne coûte rien."""

import json
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
from marking_helpers import (
    GOOD,
    filled,
    hand_in,
    load,
    mark,
    small_course,
    summary_of,
    table,
    without_running,
)

from hyperplan_cours.cli import main
from hyperplan_cours.marking.execution import batch, sandbox


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    root = tmp_path_factory.mktemp("saisie")
    handout = small_course(root)
    for student in ("Zoé", "=1+1", "Łukasz"):
        hand_in(root / "remises", student, filled(handout, GOOD))
    assert mark(root) == 0
    return root


@pytest.fixture
def root(marked, tmp_path):
    return shutil.copytree(marked, tmp_path / "classe")


@pytest.fixture
def executed(monkeypatch):
    """Les copies que la commande a voulu exécuter."""
    return without_running(monkeypatch)


def test_a_failure_of_the_marker_is_no_zero_and_is_retried(root, monkeypatch):
    hand_in(root / "remises", "Zoé", filled(root / "tp.ipynb", GOOD | {"q3": "Autre chose."}))
    with monkeypatch.context() as patch:
        without_running(patch, lambda copy: OSError("panne"))
        assert mark(root) == 1
    row = summary_of(root, "Zoé")
    assert (row["code"], row["état"]) == ("à corriger", "panne du correcteur")
    assert mark(root) == 0
    assert summary_of(root, "Zoé")["code"] == "7"


@pytest.mark.slow
def test_marking_works_with_the_start_method_of_windows_and_macos(root, monkeypatch):
    monkeypatch.setattr(sandbox, "CLONES", False)
    drawing = GOOD["q1"] + "\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"
    hand_in(root / "remises", "Zoé", filled(root / "tp.ipynb", GOOD | {"q1": drawing}))
    assert mark(root) == 0
    assert summary_of(root, "Zoé")["code"] == "7"
    assert "data:image/png" in (root / "notes" / "retours" / "Zoé.html").read_text("utf-8")


def test_the_feedback_page_works_offline_on_a_phone(root, visit):
    page = visit(root / "notes" / "retours" / "Zoé.html", viewport={"width": 360, "height": 700})
    assert "Points acquis : 7" in page.inner_text("main")
    assert page.locator("math").bounding_box()["width"] > 20
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_broken_master_changes_no_mark(root, capsys):
    path, before = root / "corriges" / "tp.ipynb", table(root / "notes" / "notes.csv")
    path.write_text(json.dumps(load(path)).replace("62830", "1"), encoding="utf-8")
    assert mark(root) == 1
    assert "échoue lui-même à « Question 1. Doubler »" in capsys.readouterr().err
    assert table(root / "notes" / "notes.csv") == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("remises --sortie remises/notes", "jamais modifiées"),
        ("remises/Zoé --sortie neuf", "un dossier par étudiant"),
        ("remises --sortie neuf --devoir tp-9", "seulement de tp"),
        ("remises --sortie neuf --renommer Zoé Łukasz", "et plus « Zoé »"),
        ("ailleurs --sortie neuf", "introuvable"),
        ("remises --sortie neuf --delai 0", "--delai doit être"),
    ],
)
def test_bad_arguments_are_explained(root, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(root)
    assert main(["noter", *arguments.split(), "--corriges", "corriges"]) == 1
    assert cause in capsys.readouterr().err
    assert not (root / "neuf").exists()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="signaux POSIX")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_no_process_and_resumes(tmp_path, stop, executed):
    handout = small_course(tmp_path)
    for student, code in (("a", ""), ("b", "\nimport time\ntime.sleep(140)")):
        hand_in(tmp_path / "remises", student, filled(handout, GOOD | {"q1": GOOD["q1"] + code}))
    options = ["remises", "--sortie", "notes", "--corriges", "corriges", "--processus", "1"]
    process = subprocess.Popen(
        [sys.executable, "-m", "hyperplan_cours", "noter", *options],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    told = b""
    while b"1/2" not in told:  # « a » est passé
        assert process.poll() is None
        told += process.stderr.read1()
    time.sleep(1)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(getattr(signal, stop))
    assert process.wait(60) in (130, -9)
    alive = psutil.wait_procs(children, timeout=20)[1]
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert mark(tmp_path) == 0
    assert executed == ["b"]
    assert [summary_of(tmp_path, student)["code"] for student in "ab"] == ["7", "7"]


def test_a_fix_to_the_library_runs_the_copies_again(root, executed, monkeypatch):
    assert (mark(root), executed) == (0, [])
    monkeypatch.setattr(batch, "installed_code", lambda: "une autre bibliothèque")
    assert (mark(root), len(executed)) == (0, 1)  # les trois copies sont identiques


def test_rewording_a_distributed_assignment_changes_no_answer(tmp_path, executed):
    handout = small_course(tmp_path)
    hand_in(tmp_path / "remises", "vierge", filled(handout, {}))
    hand_in(tmp_path / "remises", "remplie", filled(handout, GOOD))
    assert mark(tmp_path) == 0
    before = table(tmp_path / "notes" / "saisie.csv")
    master = tmp_path / "corriges" / "tp.ipynb"
    text = master.read_text(encoding="utf-8")
    text = text.replace("(3 points)", "(3 points)\\n\\nUne précision.")
    master.write_text(text.replace("Un indice", "Relisez"), encoding="utf-8")
    assert mark(tmp_path) == 0
    assert table(tmp_path / "notes" / "saisie.csv") == before
