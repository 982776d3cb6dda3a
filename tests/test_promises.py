"""Les deux promesses : ce qui a été écrit ou enregistré avec une version publiée marche encore.

Chaque dossier de ``releases/`` a été produit par le code de cette version, et l'on n'y retouche
rien. L'interface n'est promise que pour la dernière ; ce qui a été enregistré l'est pour toutes.
"""

import csv
import inspect
import json
import re
import shutil
from pathlib import Path
from pkgutil import resolve_name

import joblib
import numpy as np
import pytest

import hyperplan
from hyperplan_cours.cli import main

ROOT = Path(__file__).resolve().parents[1]
RELEASES = [ROOT / "tests/releases" / commit for commit in ("60c3e57", "0390fcd")]
PROMISES = {path: json.loads((path / "promises.json").read_bytes()) for path in RELEASES}
LATEST = RELEASES[-1]
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def broken(name, promised):
    """Dit en quoi un appel écrit pour l'ancienne signature ne marcherait plus."""
    target = resolve_name(name)
    if promised is None:
        return []
    now = inspect.signature(target).parameters
    faults = [
        f"{name} exige {p.name}"
        for p in now.values()
        if p.default is p.empty and "VAR" not in p.kind.name
        if p.name not in [old for old, *_ in promised]
    ]
    for rank, (old, kind, default) in enumerate(promised):
        if old not in now:
            faults.append(f"{name} a perdu {old}")
        elif kind == "POSITIONAL_OR_KEYWORD" and (list(now)[rank], now[old].kind.name) != (
            old,
            kind,
        ):
            faults.append(f"{name} a déplacé {old}")
        elif default is not None and repr(now[old].default) != default:
            faults.append(f"{name} a changé la valeur par défaut de {old}")
    return faults


def test_released_names_keep_their_signatures():
    signatures = PROMISES[LATEST]["signatures"]
    assert len(signatures) > 100
    assert [fault for item in signatures.items() for fault in broken(*item)] == []


def test_released_commands_keep_their_flags(capsys):
    for command, flags in PROMISES[LATEST]["flags"].items():
        with pytest.raises(SystemExit):
            main([command, "--aide"])
        assert set(flags) <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


def test_released_pages_keep_their_addresses():
    pages = re.findall(r"(?:file|root): (\S+)", (ROOT / "_toc.yml").read_text("utf-8"))
    assert set(PROMISES[LATEST]["pages"]) <= set(pages)


@pytest.mark.parametrize(
    ("release", "name"),
    [(release, name) for release in RELEASES for name in PROMISES[release]["models"]],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_saved_model_gives_the_same_answers(release, name):
    model, promised = (
        joblib.load(release / f"models/{name}.joblib"),
        PROMISES[release]["models"][name],
    )
    for verb, expected in promised["answers"].items():
        found = getattr(model, verb)(np.array(promised["points"]))
        if found.dtype.kind == "f":
            np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)
        else:
            assert found.tolist() == expected
    assert {k: list(getattr(model, k).shape) for k in promised["shapes"]} == promised["shapes"]
    assert type(model).__name__ in repr(model)
    if hasattr(model, "kkt_report"):
        assert str(model.kkt_report())


@every_release
def test_saved_results_open_whole(release):
    results, promised = joblib.load(release / "models/results.joblib"), PROMISES[release]
    found = json.loads(json.dumps(results["certificate"].to_dict()))
    prose = {"assumptions", "warnings"}  # une phrase peut être corrigée, pas un nombre
    assert promised["certificate"].keys() <= found.keys()
    assert all(found[k] == v for k, v in promised["certificate"].items() if k not in prose)
    assert all(str(result) for result in results.values())
    X, _ = hyperplan.read_table(release / "models/table.csv", verbose=False)
    labels = joblib.load(release / "models/table.joblib").predict(X)
    assert labels.tolist() == promised["certifier"]["labels"]


def test_the_certifier_keeps_its_json_keys(capsys):
    assert main(["certifier", str(LATEST / "models/table.csv"), "--json"]) == 0
    assert set(PROMISES[LATEST]["certifier"]["keys"]) <= set(json.loads(capsys.readouterr().out))


def rows(path, key, columns):
    with path.open(encoding="utf-8-sig", newline="") as file:
        found = csv.DictReader(file, delimiter=";")
        return {tuple(row[k] for k in key): [row[c] for c in columns] for row in found}


@pytest.mark.slow
@pytest.mark.parametrize("masters", ["released", "today"])
def test_released_copies_and_marks_give_the_same_totals(masters, tmp_path):
    shutil.unpack_archive(RELEASES[0] / "course.zip", tmp_path)
    totals = tmp_path / "notes/notes.csv", ("étudiant", "devoir"), ("total", "code", "rédaction")
    entries = tmp_path / "notes/saisie.csv", ("clé",), ("étudiant", "note", "commentaire")
    before, entered = rows(*totals), rows(*entries)
    folder = tmp_path / "corriges" if masters == "released" else ROOT / "assignments"
    options = "--sortie", tmp_path / "notes", "--corriges", folder
    assert main(["noter", *map(str, (tmp_path / "remises", *options))]) == 0
    assert rows(*totals) == before
    assert [code for (who, _), (_, code, _) in before.items() if who == "Copie juste"] == ["60"] * 5
    kept = {key: row for key, row in entered.items() if row[1]}
    assert len(kept) > 20 and kept.items() <= rows(*entries).items()
