"""La bibliothèque se lit : un chemin court, et des renvois qui mènent quelque part."""

import re
import subprocess
import sys

from project import ROOT

from hyperplan_cours.book.site.listings import PAGES, cited_file

TRACED_FIT = """
import sys
import numpy as np
from hyperplan import PBGD, SVM  # importer PBGD ne doit pas faire charger numba à la SVM
X, entered = np.random.default_rng(0).normal(size=(40, 2)), set()
sys.setprofile(lambda frame, *_: entered.add((frame.f_globals["__name__"], frame.f_code)))
SVM().fit(X, X[:, 0] > 0)
sys.setprofile(None)
written = {(name, code) for name, code in entered if code.co_filename.endswith(".py")}
print(*(code.co_qualname for name, code in written if name.startswith("hyperplan.")))
"""


def test_a_two_class_fit_goes_straight_to_the_chapters_steps():
    entered = subprocess.check_output([sys.executable, "-c", TRACED_FIT], text=True).split()
    assert {"steps", "second_order", "take_step"} <= set(entered) and len(entered) <= 40
    assert not any(name.startswith(("Duels", "Descent")) for name in entered)


def test_the_files_and_equations_that_the_code_cites_exist():
    book = "".join(path.read_text("utf-8") for path in (ROOT / "chapters").glob("*.ipynb"))
    pattern = r"``([\w/]+\.py|eq-[\w-]+)``"
    cited = [
        (name, path) for path in PAGES for name in re.findall(pattern, path.read_text("utf-8"))
    ]
    assert len(cited) > 30
    assert [c for c in cited if not (f"$$ ({c[0]})" in book or cited_file(*c))] == []
