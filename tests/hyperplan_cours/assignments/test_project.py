"""Le carnet de départ du projet tourne, et redonne les nombres du rapport modèle."""

import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from marking_helpers import HANDOUTS, load

from hyperplan import bounds, viz
from hyperplan_cours.assignments.rehearsal import Stage

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*non-interactive")]


def run_starter(old="", new=""):
    stage = Stage()
    with plt.rc_context():
        for cell in load(HANDOUTS / "projet-depart.ipynb")["cells"]:
            if cell["cell_type"] == "code":
                stage.run(cell["source"].replace(old, new))
    plt.close("all")
    return stage.scope


def percent(bound):
    return viz.fr(math.ceil(1000 * bound) / 10, 1) + " %"


def test_the_model_report_quotes_what_the_starter_computes():
    found = run_starter()
    report = (HANDOUTS / "projet-rapport.md").read_text(encoding="utf-8")
    for search, finalist in zip(
        found["searches"].values(), found["held_out"].finalists, strict=True
    ):
        validation = viz.fr(100 * (1 - search.best_score_), 1)
        assert f"| {validation} % | {finalist.errors} | {percent(finalist.bound)} |" in report
    vote, fewest = found["pac_bayes"], found["fewest"]
    assert f"livrerait, d'au plus {percent(vote.bound)}" in report
    assert (
        f"$m = {len(vote.bound_indices)}$" in report
        and f"divergence {viz.fr(vote.kl, 1)} " in report
    )
    for delta in (0.05, 0.05 / 200):
        assert f" {np.sum(bounds.binomial_tail_bound(fewest, 442, delta) < 0.5)} bornes " in report


def test_the_starter_takes_a_students_own_file(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "mes données.csv"
    size = rng.normal(size=150).round(2)
    table = {
        "fiche": range(150),
        "taille": np.where(rng.random(150) < 0.05, np.nan, size),
        "forêt": rng.choice(["pinède", "chênaie"], 150),
        "irrigué": rng.random(150) < 0.5,
        "avis": np.where(size > 0, "oui", "non"),
    }
    pd.DataFrame(table).to_csv(path, sep=";", decimal=",", index=False)
    found = run_starter("None, None, []", f'{str(path)!r}, None, ["fiche"]')
    assert found["held_out"].bound < 0.4 and list(found["X"]) == ["taille", "forêt", "irrigué"]
