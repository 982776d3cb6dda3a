"""Les diagnostics généraux ne constatent que ce qui est vrai."""

import runpy
import sys

import numpy as np
import pytest
from project import ROOT

from hyperplan_cours.checks import slips
from hyperplan_cours.checks.diagnoses import diagnose

INF, NAN = np.inf, np.nan


@pytest.mark.parametrize(
    ("got", "expected", "name"),
    [
        ([-0.3, 0.8], [0.3, -0.8], "signe opposé"),
        ([0.7], [0.3], "complément à 1"),
        ([0.9, 2.4], [0.3, 0.8], "facteur constant"),
        ([0.4, 0.9], [0.3, 0.8], "décalage constant"),
        ([0.9, 4.0], [0.3, 0.8], "facteur de trop : len(y)"),
        ([np.log2(3), np.log2(5)], [np.log(3), np.log(5)], "logarithme en base 2"),
        ([[1.0, 4.0], [0.3, 0.1]], [[0.2, 0.8], [0.75, 0.25]], "poids dont la somme n'est pas 1"),
        ([[0.1, 0.2], [0.3, 0.5]], [0.3, 0.8], "termes non additionnés"),
        ([0.3, NAN], [0.3, 0.0], "calcul indéterminé"),
        ([0.3, -INF], [0.3, -1386.3], "infini au lieu d'un nombre"),
        ([0.3, 2.5], [0.3, INF], "nombre au lieu d'un infini"),
        ([{"a": 1.0, "b": 0.6}], [{"a": 1.0, "b": 0.3}], "facteur 2 de trop"),
        ([0.6, 0.8], [0.3, 0.8], None),  # un seul cas sur deux : ce peut être un hasard
        ([1.0, 1.0], [0.3, 0.8], None),  # ce n'est pas pour autant leur signe
        ([0.0, 0.0], [0.3, 0.8], None),  # ni un facteur nul
        ([None, "texte"], [0.3, 0.8], None),
        ([0.3, 0.8], [0.3, 0.8], None),
    ],
)
def test_a_general_diagnosis(got, expected, name):
    hint = diagnose(got, expected, 1e-6, [{"y": [0] * 3}, {"y": [0] * 5}][: len(got)])
    assert (hint and hint.name) == name


def test_one_size_taken_for_another():
    inputs = [{"a": [0] * 3, "b": [0] * 4}, {"a": [0] * 5, "b": [0] * 2}]
    hint = diagnose([1 / 4, 3 / 2], [1 / 3, 3 / 5], 1e-6, inputs)
    assert hint.name == "tailles confondues" and "len(a) / len(b)" in hint.cause


def test_unrelated_numbers_get_no_diagnosis():
    pairs = np.random.default_rng(0).uniform(0.1, 5, (300, 2, 3)).tolist()
    assert [diagnose(got, expected, 1e-6) for got, expected in pairs] == [None] * 300


@pytest.mark.slow
def test_the_mistakes_collected_from_the_handouts_keep_their_diagnosis(monkeypatch, capsys):
    monkeypatch.setattr(slips, "SECONDS", 0)  # ce qui ne dépend pas de la vitesse de la machine
    monkeypatch.setattr(sys, "argv", ["hints.py", "--devoirs", "2"])
    runpy.run_path(str(ROOT / "benchmarks/hints.py"), run_name="__main__")
    total = capsys.readouterr().out.splitlines()[-1]
    assert "à lire" not in total and "non arrêtées" not in total and "'nommées': 44" in total
