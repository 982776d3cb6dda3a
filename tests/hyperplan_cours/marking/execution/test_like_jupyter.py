"""Ce qui réussit dans le Jupyter de l'étudiant réussit à la correction, ou va à une personne."""

import os
import sys

import pytest
from judge_helpers import SCALED, SPREAD, run, spreads
from jupyter_client.manager import start_new_kernel

from hyperplan_cours.marking.execution import sandbox
from hyperplan_cours.marking.gradebook.marks import make_report
from hyperplan_cours.marking.status import Status

RIGHT = {"v1": Status.PASSED, "v2": Status.PASSED}
WRITEFILE = f"get_ipython().run_cell_magic('writefile', 'outils.py', {SPREAD!r})"
WITH_MATH = "def spread(v):\n    return max(v) - math.fsum(v) / len(v)"


def returning(expression, before=""):
    return {
        "q2": f"{before}\ndef scaled(v):\n    r = np.array(v) / spread(v)\n    return {expression}"
    }


# « chez_moi » n'est installé que dans le Jupyter de l'étudiant.
HARMLESS = {
    "max repris": {"after": ["max = 0.97"]},
    "sum repris": {"after": ["sum = 0\nlen = 3"]},
    "tout numpy, après": {"after": ["from numpy import *"]},
    "tout numpy, avant": {"q1": f"from numpy import *\n{SPREAD}"},
    "fonction effacée": {"after": ["del spread", "%reset -f"]},
    "constante modifiée": {
        "q1": "K = [1]\ndef spread(v): return max(v) - K[0] * sum(v) / len(v)",
        "after": ["K[0] = 2"],
    },
    "noms de la vérification": {"q1": f"check = cases = checks = draw = 0\n{SPREAD}"},
    "%%time": {"q1": f"%%time\nimport chez_moi\n{SPREAD}"},
    "%%capture": {"q1": f"%%capture\nimport chez_moi\n{SPREAD}"},
    "%time": {"q1": "%time k = 1\n%precision 3\ndef spread(v): return max(v) - k * np.mean(v)"},
    "%%writefile": {"q1": f"{WRITEFILE}\nfrom outils import *"},
    "import groupé": {"q1": f"import chez_moi as sns, math\n{WITH_MATH}"},
    "imports enchaînés": {"q1": f"import chez_moi; import math\n{WITH_MATH}"},
    "annotation": {"q1": "import chez_moi\n" + SPREAD.replace("(v):", "(v: chez_moi.T):")},
    "await": {"q1": f"import asyncio\nawait asyncio.sleep(0)\n{SPREAD}"},
    "cellule en retrait": {"q1": "  spread = lambda v: max(v) - np.mean(v)"},
    "objet appelable": {
        "q1": "class S:\n  __call__ = lambda s, v: max(v) - np.mean(v)\nspread = S()"
    },
    "argument trié sur place": {
        "q1": "def spread(v):\n    v = v[:]; v.sort(); return v[-1] - np.mean(v)"
    },
    "argument vidé": returning("(v.clear(), r)[1]"),
    "fraction": {
        "q1": "from fractions import Fraction as F\nspread = lambda v: max(v) - F(sum(v), len(v))"
    },
    "liste": returning("list(r)"),
    "série": returning("pd.Series(r)", "import pandas as pd"),
    "deque": returning("deque(r)", "from collections import deque"),
    "tableau d'objets": returning("r.astype(object)"),
    "flottants longs": returning("r.astype(np.longdouble)"),
    "avertissement": returning("(np.log(0), print(r), r)[2]"),
    "fichier copié": returning(
        "(shutil.copy2('a', 'b'), r)[1]", "import shutil\nopen('a', 'w').close()"
    ),
    "joblib": returning(
        "Parallel(2, 'threading')(delayed(float)(x) for x in r)",
        "from joblib import Parallel, delayed",
    ),
}


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    """Exécute des cellules dans un vrai noyau, et renvoie tout ce qu'il affiche."""
    folder = tmp_path_factory.mktemp("jupyter")
    (folder / "chez_moi.py").write_text("T = list")
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    manager, client = start_new_kernel(cwd=folder, env=os.environ | {"PATH": path})

    def execute(*cells):
        shown = []

        def note(message):
            content = message["content"]
            shown.extend([content.get("text", ""), *content.get("traceback", [])])

        for cell in ("%reset -f", *cells):
            client.execute_interactive(cell, output_hook=note, stop_on_error=False, timeout=120)
        return "".join(shown)

    yield execute
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.parametrize("way", HARMLESS)
def test_what_passes_in_jupyter_passes_in_marking(jupyter, way):
    result = run(**HARMLESS[way])
    assert jupyter(*(step.source for step in result["copy"].steps)).count("réussie.") == 2
    assert result["checks"] == RIGHT


def test_an_unanswered_question_gets_one_french_line(jupyter):
    check = spreads().cells["v1"].public
    for cells in ([check], ["def spread(v):\n    raise NotImplementedError", check]):
        shown = jupyter(*cells)
        assert shown.startswith("Vous n'avez pas encore répondu") and len(shown) < 100
    assert "cette cellule" in jupyter("raise NotImplementedError")
    assert "NameError" in jupyter("faute_de_frappe")


def test_the_cause_waits_for_a_request(jupyter):
    cells = ["def spread(v): return sum(v) / len(v) - max(v)", spreads().cells["v1"].public]
    assert "Piste" in jupyter(*cells) and "opposé" not in jupyter(*cells)
    assert "l'opposé de la valeur attendue" in jupyter(*cells, "check.explain()")


def test_a_request_left_in_the_notebook_is_not_an_error():
    result = run(after=["check.explain()"])
    assert (result["checks"], result["remarks"]) == (RIGHT, [])


@pytest.mark.parametrize(
    "copy",
    [
        {"q1": "def spread(v):\n    import chez_moi\n    return max(v) - np.mean(v)"},
        {"q1": "import chez_moi\ndef spread(v): return max(v) - chez_moi.mean(v)"},
        {"q1": "from chez_moi import *\ndef spread(v): return max(v) - mean(v)"},
        {"q1": f"import chez_moi\n@chez_moi.jit\n{SPREAD}"},
        {"q1": "import math\ndef spread(v): return max(v) - math.de_python_4(v)"},
        {"q1": "def spread(v): return max(v) - np.load('moyenne.npy')"},
        {"q1": WITH_MATH, "after": ["import math", "max = 0.97"]},
        {"q1": "def spread(v): raise NotImplementedError", "after": [SPREAD, "del spread"]},
        {"q1": "def spread(v): return np.ptp(v, de_numpy_3=True)", "passed": ["v1"]},
        {"q1": "def spread(v):\n    while True: pass", "passed": ["v1"], "seconds": 0.5},
    ],
)
def test_what_the_marker_cannot_tell_goes_to_a_person(copy):
    result = run(**copy)
    first, second = make_report(result["copy"], result).marks
    assert (first.status, first.points, second.points) == (Status.REVIEW, None, 5)
    assert "pas un zéro" in first.details["v1"]["message"]


@pytest.mark.parametrize(
    "copy",
    [
        {"q1": WITH_MATH, "after": ["import math"]},
        {"q1": WITH_MATH.replace("math.", ""), "after": ["from math import *"]},
        {"q1": "", "after": [SPREAD]},
        {"q1": "def spread(v): raise NotImplementedError", "after": [SPREAD]},
        {"q1": "def spread(v): return 0", "after": [SPREAD], "passed": ["v1"]},
    ],
)
def test_cells_run_in_another_order_keep_their_points(copy):
    result = run(**copy)
    assert (result["checks"], result["details"]) == (RIGHT, {})


@pytest.mark.parametrize(
    "source",
    [
        SPREAD.replace("return", 'd = {"h": 1}; print(f"{d["h"]}"); return'),
        SPREAD.replace("spread(", "spread[T]("),
        SPREAD.replace("return", "t'{v}'; return"),
        f"{SPREAD}\ntry:\n    pass\nexcept KeyError, OSError:\n    pass",
        f"type Vector = list[float]\n{SPREAD}",
    ],
)
def test_the_syntax_of_a_newer_python_is_never_a_zero(source):
    assert run(source)["checks"]["v1"] in (Status.PASSED, Status.REVIEW)


@pytest.mark.parametrize(
    ("copy", "status"),
    [
        ({"q1": f"{SPREAD}\n    1 +* 2"}, Status.ERROR),
        ({"q1": "def spread(v): return inconnu"}, Status.WRONG),
        ({"q1": "import chez_moi\ndef spread(v): return 0", "passed": ["v1"]}, Status.WRONG),
        ({"q1": "def spread(v): return 0", "after": [SPREAD]}, Status.WRONG),
    ],
)
def test_what_fails_everywhere_is_a_zero(copy, status):
    assert run(**copy)["checks"] == {"v1": status, "v2": Status.PASSED}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("from google.colab import files", "ModuleNotFoundError"),
        ("%matplotlib widget", "interactives"),
        ("%inconnue", "UsageError"),
        ("name = input()", "EOFError"),
        ("data = open('C:/Users/moi/notes.txt')", "FileNotFoundError"),
        ("raise SystemExit", "SystemExit"),
        ("pip install seaborn", "SyntaxError"),
        ("Voici ma réponse, que j'espère juste", "SyntaxError"),
        ("assert spread([1]) == 0", "NameError"),
    ],
)
def test_a_failing_line_beside_a_right_function_costs_a_remark_only(line, cause):
    result = run(f"one = int('1')\n{line}\n{SPREAD} * one")
    assert result["checks"] == RIGHT
    ((question, remark),) = result["remarks"]
    assert question == "q1" and "ligne 2" in remark and cause in remark


@pytest.mark.parametrize("first", ["", "def spread(v): raise KeyError('la première')"])
def test_each_lost_point_has_its_own_reason(first):
    details = run(first, SCALED + " + 1 / 0")["details"]
    assert "ZeroDivisionError" in details["v2"]["message"]
    assert ("la première" if first else "NameError") in details["v1"]["message"]


def test_every_display_is_kept_or_counted():
    code = (
        "from IPython.display import SVG, Math, display\nimport matplotlib.pyplot as plt\n"
        "plt.plot([1, 2]); plt.show()\ndisplay(SVG('<svg></svg>'))\n"
        "for n in range(40): display(Math(str(n)))"
    )
    shown = run(code)["q1"]
    assert "image/png" in shown["displays"][0] and "image/svg+xml" in shown["displays"][1]
    assert len(shown["displays"]) == 40 and "non reproduits ici : 2." in shown["notice"]


@pytest.mark.slow
@pytest.mark.parametrize("clones", [True, False][sys.platform != "linux" :])
def test_a_copy_has_one_thread_and_none_of_the_teachers_variables(monkeypatch, clones):
    monkeypatch.setattr(sandbox, "CLONES", clones)  # faux sous Windows et macOS
    monkeypatch.setattr(sandbox, "SERVER", sandbox._Server())
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "JETON"):
        monkeypatch.setenv(name, "2")
    cell = "import os, psutil, threadpoolctl as t\n"
    cell += "print({p['num_threads'] for p in t.threadpool_info()},"
    result = run(f"{SPREAD}\n{cell} 'JETON' in str([os.environ, psutil.Process().environ()]))")
    assert result["q1"]["text"] in ("{1} False\n", "set() False\n") and result["checks"] == RIGHT
