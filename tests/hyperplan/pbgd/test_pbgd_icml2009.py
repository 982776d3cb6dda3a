"""Les tâches de 2009, et le programme qui refait la comparaison."""

import runpy

import pytest
from project import ROOT

from hyperplan._common import fr
from hyperplan.pbgd import icml2009

TASKS = icml2009.published().drop_duplicates("task")[["task", "m", "n"]].values.tolist()


@pytest.mark.parametrize(("task", "m", "n"), TASKS)
def test_splits_have_the_published_sizes(task, m, n):
    X, y, X_test, y_test = icml2009.split(task, random_state=0)
    assert (len(X), len(y), len(X_test), len(y_test)) == (m, m, n, n)
    assert set(y) == set(y_test) == {-1, 1}


def test_mushrooms_come_in_both_encodings():
    codes, columns = (icml2009.split("mushroom", 0, one_hot=flag)[0] for flag in (False, True))
    assert (codes.shape[1], columns.shape[1]) == (22, 117)


def test_the_benchmark_resumes_after_an_interrupted_write(tmp_path, capsys):
    benchmark = runpy.run_path(str(ROOT / "benchmarks" / "icml2009.py"))
    jobs = [job for job in benchmark["plan"](["votes"], 1, False) if job[2] in ("recipe", "PBGD1")]
    path = tmp_path / "mesures.jsonl"
    first = benchmark["run"](jobs, path, 1)
    path.write_text(path.read_text()[:-10])
    second = benchmark["run"](jobs, path, 1)
    assert second.seconds[:2].tolist() == first.seconds[:2].tolist()
    assert second.strict.tolist() == pytest.approx(first.strict.tolist())
    assert second.strict[2] > second.bound[2]  # la borne stricte paie les 15 valeurs de γ
    benchmark["report"](second)
    lines = [line for line in capsys.readouterr().out.splitlines() if "PBGD1" in line]
    rows = [[cell.strip() for cell in line.split("|")] for line in lines]
    ours = second[second.method == "PBGD1"]
    assert [row[7] for row in rows] == [fr(bound, 3) for bound in ours.bound]
    # La borne de PBGD1 varie peu d'un partage à l'autre : l'article publie 0,207 et 0,244.
    assert [row[8] for row in rows] == ["0,207", "0,244"]
    assert ours.bound.tolist() == pytest.approx([0.207, 0.244], abs=0.04)
