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
    for name, finalist in zip(found["models"], found["held_out"].finalists, strict=True):
        validation = viz.fr(100 * found["validated_risks"][name].mean(), 1)
        assert f"| {validation} % | {finalist.errors} | {percent(finalist.bound)} |" in report
    vote, fewest = found["pac_bayes"], found["fewest"]
    assert f"d'au plus {percent(vote.bound)} si les lignes identiques" in report
    assert (
        f"$m = {len(vote.bound_indices)}$" in report
        and f"divergence {viz.fr(vote.kl, 1)} " in report
    )
    for delta in (0.05, 0.05 / 200):
        assert f" {np.sum(bounds.binomial_tail_bound(fewest, 442, delta) < 0.5)} bornes " in report


def test_the_starter_takes_a_students_own_file_and_its_rare_class(tmp_path):
    rng, path, m = np.random.default_rng(0), tmp_path / "mes données.csv", 500
    rare = np.sort(rng.random(m) < 0.08)
    table = {
        "fiche": range(m),
        "jour": (pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, 99, m), "D")).date,
        "taille": np.where(rng.random(m) < 0.05, np.nan, rng.normal(2.5 * rare).round(2)),
        "forêt": rng.choice(["pinède", "chênaie"], m),
        "irrigué": rng.random(m) < 0.5,
        "avis": np.where(rare, "oui", "non"),
    }
    pd.DataFrame(table).to_csv(path, sep=";", decimal=",", index=False)
    found = run_starter("TARGET = None,", f"TARGET = {str(path)!r},")
    assert found["encoder"].columns_ == ["taille", "forêt", "irrigué"]
    for finalist in found["held_out"].finalists:
        missed, caught = finalist.confusion.loc["oui"]
        assert caught > missed
