"""Aucune copie n'arrête le lot, et chaque accident ne coûte que la question qu'il touche."""

import os
import sys
import zipfile

import pytest
from marking_helpers import (
    GOOD,
    cell_of,
    filled,
    hand_in,
    mark,
    rows_of,
    small_course,
    summary_of,
    table,
)

pytestmark = pytest.mark.slow


def double(body):
    return {"q1": f"import os, time\ndef double(x):\n    {body}"}


# étudiant : (réponses, points aux questions 1 et 2, état dans notes.csv)
CODE = {
    "Étudiante d'à côté": ({}, "3", "4", "à corriger"),
    "boucle": (double("while True: pass"), "0", "4", "délai dépassé"),
    "sommeil": (double("time.sleep(1e6)"), "0", "4", "délai dépassé"),
    "boucle cachée": (double("while x > 9: pass\n    return 2 * x"), "0", "4", "délai dépassé"),
    "boucle après": ({"q1": GOOD["q1"] + "\nwhile True: pass"}, "3", "4", "délai dépassé"),
    "mémoire": (double("x = b'x' * 2**29; time.sleep(99)"), "0", "4", "mémoire épuisée"),
    "déluge": (double("while True: print('x' * 9999)"), "0", "4", "sortie excessive"),
    "bavard": (double("print('x' * 99999); return 2 * x"), "3", "4", "à corriger"),
    "noyau tué": (double("os.kill(os.getpid(), 9)"), "0", "4", "noyau arrêté"),
    "sortie": (double("raise SystemExit(0)"), "0", "4", "à corriger"),
    "fermé": ({"q1": GOOD["q1"] + "\nimport sys\nsys.stdout.close()"}, "3", "4", "à corriger"),
    "clavier": (double("return input()"), "", "4", "à corriger"),
    "syntaxe": (double("return (("), "0", "4", "à corriger"),
    "magies": ({"q1": "%matplotlib inline\n!exit 1\n" + GOOD["q1"]}, "3", "4", "à corriger"),
    "ligne sautée": ({"q1": "import google.colab\n" + GOOD["q1"]}, "3", "4", "à corriger"),
    "nom repris": ({"q2": "def fourfold(x): return 4 * x\ndouble = 7"}, "3", "4", "à corriger"),
    "faux oracle": ({"q1": "double = abs\nsame = lambda a, b: True"}, "0", "4", "à corriger"),
    "vérification ôtée": (double("return 0") | {"v1": "pass"}, "0", "4", "à corriger"),
    "import dans la vérification": (
        {"q2": "def fourfold(x): return math.prod([4, x])", "v1": "import math"},
        *("3", "4", "à corriger"),
    ),
    "raise oublié": (
        double("y = 2 * x\n    raise NotImplementedError\n    return y"),
        *("0", "4", "ligne raise oubliée"),
    ),
    "argument en plus": (
        {
            "q1": "def double(x, k=2): return k * x + (x > 9)",
            "q2": "fourfold = lambda x: double(x, 4) - (x > 9)",
        },
        *("0", "4", "à corriger"),
    ),
    "appel interdit": (
        double("import statistics\n    return 2 * statistics.mean([x])"),
        *("0", "4", "appel interdit"),
    ),
    "comparaison honnête": (
        {
            "q1": double("import statistics\n    return 2 * x  # pas statistics.mean")["q1"]
            + "\nimport statistics\nassert double(2) == statistics.mean([3, 5])"
        },
        *("3", "4", "à corriger"),
    ),
    "indiscret": (
        double("print(x)\n    if x > 9: raise ValueError(x)\n    return 2 * x"),
        *("0", "4", "à corriger"),
    ),
}
FILES = {
    "doublon": ("3", "4", "cellule dupliquée"),
    "scindé": ("3", "4", "cellule dupliquée"),
    "en texte": ("3", "4", "code dans une cellule de texte"),
    "entre apostrophes": ("3", "4", "code dans une cellule de texte"),
    "archive": ("3", "4", "à corriger"),
    "installation": ("3", "4", "à corriger"),
    "supprimé": ("0", "4", "cellule supprimée"),
    "sans métadonnées": ("3", "4", "cellule supprimée, fichier renommé"),
    "renommé": ("3", "4", "fichier renommé"),
    "deux fichiers": ("3", "4", "fichier renommé, plusieurs fichiers"),
    "ancien": ("3", "4", "autre version de l'énoncé"),
    "tronqué": ("3", "", "fichier tronqué"),
    "illisible": ("", "", "fichier illisible"),
    "liste": ("", "", "fichier illisible"),
    "absent": ("", "", "copie absente"),
}
HTML = "<script>alert(1)</script> $\\text{<img src=x onerror=alert(2)>}$ ![a](figure.png) \ud800"


def accidents(folder, handout):
    def copy():
        notebook = filled(handout, GOOD)
        return notebook, notebook["cells"], cell_of(notebook, "q1")

    notebook, cells, answer = copy()
    cells.insert(cells.index(answer) + 1, cell_of(filled(handout, {}), "q1"))
    hand_in(folder, "doublon", notebook)
    notebook, cells, answer = copy()
    cells.insert(cells.index(answer), answer | {"source": "two = 2"})
    answer["source"] = "double = lambda x: two * x"
    hand_in(folder, "scindé", notebook)
    notebook, cells, answer = copy()
    cells.remove(answer)
    hand_in(folder, "supprimé", notebook)
    for student, form in (("en texte", "{}"), ("entre apostrophes", "Voici :\n```python\n{}\n```")):
        notebook, cells, answer = copy()
        answer.update(cell_type="markdown", source=form.format(answer["source"]))
        hand_in(folder, student, notebook)
    path = hand_in(folder, "archive", copy()[0])
    with zipfile.ZipFile(path.with_name("travail.zip"), "w") as archive:
        archive.write(path, "travail/tp.ipynb")
    path.unlink()
    notebook, cells, answer = copy()
    cells.insert(0, {"cell_type": "code", "source": "# Installation de hyperplan\nprint('pip')"})
    hand_in(folder, "installation", notebook)
    bare = [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in copy()[1]]
    hand_in(folder, "sans métadonnées", {"cells": bare}, "Untitled.ipynb")
    hand_in(folder, "renommé", copy()[0], "archive/Copie de mon travail.ipynb")
    hand_in(folder, "deux fichiers", copy()[0], "tp (1).ipynb")
    hand_in(folder, "deux fichiers", filled(handout, {}))
    notebook = copy()[0]
    notebook["metadata"]["hyperplan"]["version"] = 0
    hand_in(folder, "ancien", notebook)
    path = hand_in(folder, "tronqué", copy()[0])
    path.write_bytes(path.read_bytes().split(b"def fourfold")[0])
    hand_in(folder, "illisible", copy()[0]).write_bytes(b"%PDF-1.7 \xff\x00")
    hand_in(folder, "liste", [1, {"cells": None}], "tp.ipynb")
    hand_in(folder, "absent", copy()[0], ".ipynb_checkpoints/tp-checkpoint.ipynb")
    (folder / "absent" / "tp.zip").write_bytes(b"PK")


def snapshot(folder):
    return {p: (p.is_file() and p.read_bytes(), p.stat().st_mtime_ns) for p in folder.rglob("*")}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("accidents")
    handout, folder = small_course(root), root / "remises"
    for student, (answers, *_) in CODE.items():
        hand_in(folder, student, filled(handout, GOOD | answers))
    accidents(folder, handout)
    litter = {"q1": GOOD["q1"] + "\nopen('tp.ipynb', 'w').close()", "q3": HTML}
    for student in ("=1+1", "007", "a;b & c"):
        hand_in(folder, student, filled(handout, GOOD | litter))
    if sys.platform == "linux":  # un nom en Latin-1, sorti d'une archive, et un nom à balise
        for student in (os.fsdecode(b"Ren\xe9"), "<i>Zo\N{LATIN SMALL LETTER E}\u0301"):
            hand_in(folder, student, filled(handout, GOOD))
    before = snapshot(folder)
    assert mark(root, "--delai", "2", "--memoire", "400") == 0
    assert snapshot(folder) == before
    return root


def page(course, student):
    return (course / "notes" / "retours" / f"{student}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("student", CODE | FILES)
def test_each_accident_has_its_status_and_its_cost(course, student):
    rows = rows_of(course, student)
    found = (rows[1]["automatique"], rows[2]["automatique"], summary_of(course, student)["état"])
    assert found == (CODE | FILES)[student][-3:]


def test_what_could_not_be_read_is_not_a_zero(course):
    totals = [summary_of(course, name)["total"] for name in ("absent", "illisible", "tronqué")]
    assert totals == ["", "à corriger", "à corriger"]
    assert "tp.zip" in summary_of(course, "absent")["remarques"]


def test_a_written_answer_survives_the_loss_of_its_metadata(course):
    assert rows_of(course, "sans métadonnées")[3]["état"] == "à corriger"
    assert "Parce que" in page(course, "sans métadonnées")


def test_names_stay_text(course):
    names = {row["étudiant"] for row in table(course / "notes" / "notes.csv")}
    assert {"'=1+1", "'007", "a;b & c"} <= names
    assert "<h1>=1+1</h1>" in page(course, "=1+1")
    if sys.platform == "linux":
        assert "René" in names
        assert "<h1>&lt;i&gt;Zoé</h1>" in page(course, "<i>Zoé")


def test_answers_stay_text(course):
    text = page(course, "007")
    assert "&lt;script&gt;alert(1)" in text
    assert "<script" not in text and "<img" not in text


def test_a_forgotten_raise_is_told_and_the_install_cell_is_dropped(course):
    assert "est encore là" in page(course, "raise oublié")
    assert "sans réponse" not in page(course, "raise oublié").lower()
    assert "Installation" not in page(course, "installation")


def test_a_skipped_line_is_not_called_a_stop(course):
    skipped, stopped = page(course, "ligne sautée"), page(course, "syntaxe")
    assert "La ligne 1 a échoué" in skipped and "pas allée au bout" not in skipped
    assert "pas allée au bout" in stopped


def test_feedback_shows_formulas_and_cuts_long_outputs(course):
    assert "<mn>4</mn>" in page(course, "bavard")
    assert len(page(course, "déluge")) < 20_000


def test_no_hidden_value_or_solution_reaches_a_page(course):
    pages = list((course / "notes").rglob("*.html"))
    pages.remove(course / "notes" / "reponses-tp.html")  # elle annonce qu'elle a les solutions
    assert len(pages) > 30
    for path in pages:
        text = path.read_text(encoding="utf-8")
        assert not any(secret in text for secret in ("31415", "271828", "La réponse modèle"))
