"""``hyperplan certifier``, du fichier au certificat."""

import html
import json
import os
import re
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import joblib
import numpy as np
import openpyxl
import pandas as pd
import pytest
from ods_files import write_ods
from scipy import stats
from sklearn.datasets import load_iris

from hyperplan import certify, load_dataset
from hyperplan_cours.certifier.columns import LEAK, gain, is_identifier
from hyperplan_cours.certifier.learner import TableLearner
from hyperplan_cours.cli import main


def harvest(m=150, seed=0):
    rng = np.random.default_rng(seed)
    edible = rng.random(m) < 0.6
    return pd.DataFrame(
        {
            "fiche": np.arange(m) + 1001,
            "nom": [f"spécimen {i}" for i in range(m)],
            "masse": np.where(rng.random(m) < 0.05, np.nan, rng.normal(900 + 250 * edible, 100)),
            "forêt": rng.choice(["pinède", "érablière", None], m),
            "anneau": rng.random(m) < 0.5,
            "année": 2024,
            "avis": np.where(edible, "comestible", "vénéneux"),
        }
    ).round(1)


@pytest.fixture
def command(tmp_path, capsys):
    def command(frame, *options):
        frame.to_csv(tmp_path / "a.csv", index=False)
        status = main(["certifier", str(tmp_path / "a.csv"), *map(str, options)])
        out, err = capsys.readouterr()
        return status, json.loads(out) if "--json" in options else out, err

    return command


def test_ordinary_file_and_saved_model(command, tmp_path):
    status, result, err = command(harvest(), "--json", "--modele", tmp_path / "h.joblib")
    k, n = result["errors"], result["n_bound"]
    assert status == 0 and result["readings"][0]["n"] == 45 and "Entraînement" in err
    assert result["bound"] == pytest.approx(stats.beta.ppf(0.95, k + 1, n - k))
    assert (result["identifiers"], result["constants"]) == (["fiche", "nom"], ["année"])
    assert result["beats_baseline"] and not result["warnings"]

    fresh = harvest(3000, seed=1).assign(forêt="jamais vue")
    assert joblib.load(tmp_path / "h.joblib").certificate_ == result
    assert 1 - joblib.load(tmp_path / "h.joblib").score(fresh, fresh["avis"]) < result["bound"]
    saved = (tmp_path / "h.joblib").read_bytes()
    assert command(harvest(), "--modele", tmp_path / "h.joblib")[0] == 1
    assert (tmp_path / "h.joblib").read_bytes() == saved


@pytest.mark.slow
def test_french_export_on_a_windows_console(command, tmp_path):
    _, clean, _ = command(harvest())
    content = "Récolte 2024\n\n" + harvest().iloc[:, ::-1].to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "b.csv").write_bytes(content.encode("cp1252"))
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "hyperplan_cours",
            "certifier",
            tmp_path / "b.csv",
            "--classe",
            "Avis",
        ],
        capture_output=True,
        encoding="cp1252",
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert done.returncode == 0 and "?" not in done.stdout + done.stderr
    assert "« fiche » écartée" in done.stdout
    assert done.stdout.split("\n\n")[1] == clean.split("\n\n")[1]


def test_the_test_rows_decide_nothing(monkeypatch):
    received, fit = [], TableLearner.fit
    monkeypatch.setattr(TableLearner, "fit", lambda h, X, y: received.append(X) or fit(h, X, y))
    frame = harvest()
    y = frame.pop("avis")
    first = certify(TableLearner(), frame, y, random_state=0)
    (rows,) = received
    assert sorted([*rows.index, *first.bound_indices]) == list(range(150))
    second = replace(first, estimator=TableLearner().fit(rows, y[rows.index].to_numpy()))
    scores = [c.estimator.pipeline_.decision_function(harvest(seed=1)) for c in (first, second)]
    np.testing.assert_array_equal(*scores)


def test_sorted_noise_proves_nothing(command):
    # Trié par classe, le fichier livre l'étiquette à qui garde le numéro de la ligne.
    frame = harvest().assign(masse=harvest(seed=1)["masse"], avis=["a"] * 75 + ["b"] * 75)
    assert "pas mieux" in command(frame)[1]
    assert command(frame, "--json", "--garder", "fiche")[1]["beats_baseline"]


def test_several_classes_one_of_them_alone(command):
    frame = harvest().dropna()
    frame["avis"] = np.digitize(frame["masse"], [1000, 1300]) + 0.5
    frame.iloc[0, -1] = 9
    _, result, _ = command(frame, "--json", "--garder", "masse", "--delta", "0,1")
    assert result["beats_baseline"] and result["delta"] == 0.1


def test_a_file_sorted_or_dated_otherwise_gets_the_same_certificate(command):
    days = pd.date_range("2025-10-01", periods=150)
    frame = harvest().assign(date=days.strftime("%d/%m/%Y")).iloc[:, ::-1]
    other = (
        frame.assign(date=45931 + np.arange(150))
        .sort_values("avis")
        .assign(fiche=range(150), lot=1)
    )
    first, second = (command(f, "--json", "--classe", "avis")[1] for f in (frame, other))
    apart = {"notes": 0, "constants": 0}
    assert first | apart == second | apart and "date" in first["identifiers"]


def test_pasted_rows_count_once_even_renumbered(command):
    frame, rng = noise(100)
    frame = frame.assign(y=rng.choice(["a", "b"], 100)).loc[np.arange(500) // 5]
    frame.insert(0, "ligne", range(500))
    result = command(frame, "--json")[1]
    assert [reading["kind"] for reading in result["readings"]] == ["declared", "copies"]
    assert result["bound"] > 0.5 > command(frame, "--json", "--iid")[1]["bound"]


def test_patients_seen_many_times_are_not_learnt_by_heart(command):
    rng = np.random.default_rng(0)
    patients, labels = np.repeat([f"P{i}" for i in range(15)], 12), rng.choice(["a", "b"], 15)
    frame = pd.DataFrame({"Patient": patients, "x": rng.random(180), "y": labels.repeat(12)})
    result = command(frame, "--json")[1]
    assert result["identifiers"] == ["Patient"] and result["group"] == "Patient"


def test_rows_without_a_label_certify_the_model_trained_on_all_the_others(command, tmp_path):
    frame = harvest(500)
    frame.loc[200:, "avis"] = None
    status, result, err = command(frame, "--json", "--sans-etiquette", "--rapport", tmp_path / "r")
    terms = result["disagreement"]
    assert status == 0 and "Entraînement sur 200 exemples" in err and terms["n"] <= 300
    assert result["bound"] == pytest.approx(terms["part_bound"] + terms["bound"])
    assert "sans étiquette sont nouveaux" in (tmp_path / "r").read_text("utf-8")


def test_a_class_called_na(command):
    frame = harvest().replace({"comestible": "A", "vénéneux": "NA"})
    assert "l'option --classe-na" in command(frame)[2]
    assert command(frame, "--classe-na", "--json")[1]["n_examples"] == 150


def test_measures_are_not_identifiers():
    rng = np.random.default_rng(0)
    assert not is_identifier(pd.Series(np.sort(rng.choice(10**6, 200, False)), name="salaire"))
    assert not is_identifier(pd.Series(rng.integers(18, 90, 200), name="lipid"))
    assert not is_identifier(pd.Series(rng.integers(18, 90, 200), name="index glycémique"))
    assert is_identifier(pd.Series(rng.choice(10**6, 200, False), name="PassengerId"))
    assert is_identifier(pd.Series(rng.permutation(200), name="rang"))


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (harvest(), ["--classe", "espèce"], "parmi « fiche », « nom », « masse »"),
        (harvest(), ["--ignorer", "poids"], "pas de colonne « poids »"),
        (harvest(), ["--classe", "année"], "une seule classe"),
        (harvest(), ["--classe", "masse"], "mesure continue"),
        (harvest(), ["--classe", "nom"], "un identifiant"),
        (harvest(), ["--entete", "999"], "l'option --entete"),
        (harvest().assign(âge=np.arange(150) % 45 + 18), [], "mesure continue"),
        (harvest().assign(t=["2.50", *(np.arange(149) % 20 / 2)]), [], "mesure continue"),
        (harvest(), ["--decimale", "virgule"], "l'option --decimale"),
        (harvest(), ["--ignorer", "avis"], "celle à prédire"),
        (harvest().assign(masse=[1e200, 1] * 75), [], "démesuré"),
        (harvest(), ["--groupe", "anneau"], "que 2 groupe(s)"),
        (harvest(), ["--groupe", "forêt"], "donnez un groupe à chacune"),
        (harvest(), ["--groupe", "Avis"], "celle à prédire"),
        (harvest(804).assign(avis=[f"c{i // 4}" for i in range(804)]), [], "limite de 200 classes"),
        (harvest(), ["--sans-etiquette"], "des lignes sans classe"),
        (harvest(), ["--garder", "nom", "--ignorer", "nom"], "retirez --garder"),
        (harvest(12), [], "Trop peu d'exemples"),
        (harvest()[["fiche", "avis"]], [], "--garder"),
    ],
)
def test_one_sentence_and_a_failure(command, frame, options, message):
    status, _, err = command(frame, *options)
    assert status == 1 and message in err and err.count("\n") == 1


def test_missing_file(tmp_path, capsys):
    assert main(["certifier", str(tmp_path / "absent.csv")]) == 1
    assert "introuvable" in capsys.readouterr().err


def noise(m, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(m, 3)).round(3)).add_prefix("x"), rng


def test_a_rare_class_is_weighed(command):
    frame, rng = noise(1500)
    frame["avis"] = np.where(rng.random(1500) < 0.04, "fraude", "honnête")
    frame["x0"] += 2.5 * (frame["avis"] == "fraude")
    result = command(frame, "--json")[1]
    (caught, missed), _ = result["confusion"]
    assert result["weighted"] and caught > 2 * missed and result["beats_baseline"]
    expected = stats.beta.ppf(1 - 0.05 / 4, missed + 1, caught)
    assert result["class_bounds"]["fraude"] == pytest.approx(expected)
    assert not result["warnings"]


@pytest.mark.parametrize("name", ["dossier", "ref", "code", "sigle", "score"])
def test_a_column_that_gives_the_answer_is_set_aside(command, name, tmp_path):
    frame, rng = noise(120)
    y = np.repeat(["a", "b"], 60)
    copies = {"code": (y == "a") * 1, "sigle": np.where(y == "a", "u", "v")}
    copies["score"] = (y == "a") + rng.random(120)
    frame[name] = copies.get(name, rng.integers(1, 400, 120).cumsum())
    result = command(frame.assign(y=y), "--json", "--modele", tmp_path / "h")[1]
    assert result["identifiers"] + result["leaks"] == [name] and result["bound"] > 0.3
    assert list(joblib.load(tmp_path / "h").feature_names_in_) == ["x0", "x1", "x2"]
    assert command(frame.assign(y=y), "--json", "--garder", name)[1]["beats_baseline"]


def test_a_serial_number_that_only_helps_is_set_aside_in_any_order(command):
    frame, rng = noise(300)
    frame["ref"] = rng.integers(1, 400, 300).cumsum()
    frame["y"] = (np.arange(300) > 150) ^ (rng.random(300) < 0.15)
    assert "« ref » écartée" in command(frame.sample(frac=1, random_state=0))[1]


def test_a_lifeboat_is_known_only_afterwards(command):
    frame, rng = noise(1309)  # aux proportions du Titanic
    saved = rng.random(1309) < 0.38
    aboard = rng.random(1309) < np.where(saved, 0.954, 0.011)
    frame["boat"] = np.where(aboard, rng.choice([*"ABCDEFGHIJKLMNOPQRST", "5 7"], 1309), None)
    result = command(frame.assign(survived=saved), "--json")[1]
    assert result["leaks"] == ["boat"] and result["group"] is None and result["bound"] > 0.3


@pytest.mark.parametrize("rows", [100, 150])
def test_an_easy_file_keeps_its_measures(command, rows):
    result = command(load_iris(as_frame=True).frame[:rows], "--json")[1]
    assert len(result["columns"]) == 4 and result["bound"] < 0.2


def visits(name, ids):
    frame, rng = noise(40)
    frame = frame.assign(**{name: ids, "y": rng.choice(["a", "b"], 40)}).loc[np.arange(400) // 10]
    frame[["x0", "x1", "x2"]] += rng.normal(0, 0.01, (400, 3))
    return frame


@pytest.mark.parametrize(
    ("name", "ids", "options"),
    [
        ("patient", range(40), ["--ignorer", "patient"]),
        ("animal", range(40), []),
        ("animal", [f"A{i}" for i in range(40)], ["--ignorer", "4"]),
    ],
)
def test_repeated_units_are_grouped_whatever_their_name(command, name, ids, options):
    result = command(visits(name, ids), "--json", *options)[1]
    assert (result["group"], result["n_groups"]) == (name, 40) and result["bound"] > 0.4


def test_a_birth_date_names_a_patient_in_any_spelling_and_order(command):
    days = pd.date_range("1950-01-01", periods=40, freq="211D")
    french = visits("naissance", days.strftime("%d/%m/%Y")).sample(frac=1, random_state=0)
    result = command(visits("naissance", days.strftime("%Y-%m-%d")), "--json")[1]
    assert (result["group"], result["n_groups"]) == ("naissance", 40) and result["bound"] > 0.4
    assert "naissance" not in result["columns"] and command(french, "--json")[1] == result
    french["y"] = french["y"].mask(np.arange(400) < 100)
    assert command(french, "--json", "--sans-etiquette")[1]["bound"] > 0.4


def test_a_code_for_each_visit_names_its_patient(command):
    frame = visits("visite", range(40))
    frame["visite"] = [f"P{i // 10}-{i % 10}" for i in range(400)]
    result = command(frame, "--json")[1]
    assert (result["group"], result["n_groups"]) == ("visite", 40) and result["bound"] > 0.4


def test_a_class_spread_over_indicator_columns_is_set_aside(command):
    frame, rng = noise(150)
    y = rng.choice([*"abc"], 150)
    result = command(frame.assign(u=y == "a", v=1 * (y == "b"), y=y), "--json")[1]
    assert result["leaks"] == ["u", "v"] and result["bound"] > 0.5


def test_groups_give_a_true_bound(command):
    result = command(visits("animal", range(40)), "--json", "--groupe", "Animal")[1]
    assert (result["n_groups"], result["n_bound"], result["n_training"]) == (40, 12, 280)
    assert result["bound"] > 0.5 and not result["warnings"]


def test_large_groups_change_neither_the_split_nor_the_training_limit(command, monkeypatch):
    monkeypatch.setattr("hyperplan_cours.certifier.learner.MAX_TRAINING_ROWS", 100)
    _, out, err = command(visits("animal", range(40)), "--groupe", "animal")
    assert "Entraînement sur 100 exemples" in err and "s'en tient à 100 lignes" in out
    assert "12 pour le test" in out


def test_nine_repeating_columns_make_one_reading(command):
    frame = visits("id", range(40))
    extra = {f"id {j}": frame["id"] + j for j in range(8)}
    assert len(command(frame.assign(**extra), "--json", "--classe", "y")[1]["readings"]) == 2


@pytest.mark.parametrize("name", ["wdbc", "sonar", "ionosphere", "letter", "votes"])
def test_honest_columns_are_not_suspected(name):
    X, y = load_dataset(name)
    codes = pd.factorize(y[:1500])[0]
    for column in pd.DataFrame(X[:1500]).items():
        assert gain(column[1], codes) < LEAK


def test_messages_are_learnt_as_text(command, tmp_path):
    rng = np.random.default_rng(0)
    common = ["il", "fait", "beau", "demain", "soir", "chez", "nous", "avec", "toi"]
    topics = {"pourriel": ["gagnez", "gratuit", "offre"], "ami": ["cinéma", "souper", "bises"]}
    y = rng.choice(list(topics), 200)
    texts = [" ".join([*rng.choice(common, 4), *rng.choice(topics[c], 2)]) for c in y]
    frame = pd.DataFrame({"y": y, "message": [None, *texts[1:]]})
    result = command(frame, "--json", "--classe", "1", "--modele", tmp_path / "h")[1]
    assert result["texts"] == ["message"] and result["bound"] < 0.15
    new = pd.DataFrame({"message": ["offre gratuit pour toi", "bises et bon cinéma", None]})
    assert joblib.load(tmp_path / "h").predict(new)[:2].tolist() == ["pourriel", "ami"]


def test_fifty_one_classes(command):
    centres, rng = noise(51)
    frame = centres.loc[np.arange(510) // 10] + rng.normal(0, 0.03, (510, 3))
    result = command(frame.assign(y=frame.index), "--json")[1]
    assert len(result["class_bounds"]) == 51 and result["bound"] < 0.3


@pytest.mark.slow
def test_report_is_offline_and_keeps_text_as_text(command, tmp_path):
    hostile = ["<script>alert(1)</script>", "$\\frac$ & 猫"]
    frame = harvest().replace(dict(zip(["comestible", "vénéneux"], hostile, strict=True)))
    frame = frame.rename(columns={"année": "<b>année"})
    _, out, _ = command(frame, "--rapport", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<script" not in page and "<b>" not in page and "http" not in page
    words = html.unescape(page).replace("\xa0", " ")
    assert out.split("\n\n")[1].splitlines()[0] in words and "Rien n'a été appris" in words
    images = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    assert len(images) == 2
    for image in images:
        assert set(hostile[1:]) <= set(ElementTree.fromstring(b64decode(image)).itertext())
    assert "existe déjà" in command(frame, "--rapport", tmp_path / "r.html")[2]


def stray(cell):
    def write(path):
        book = openpyxl.Workbook()
        for i in range(200):
            book.active.append([i, i % 2])
        book.active[cell] = " "
        book.save(path)

    return write


def stray_in_ods(path):
    write_ods(path, [["x", "y"], [1, 2], 1_048_000, [None] * 25 + [" "]])


OVERSIZED = [
    (lambda path: path.write_text("x,y\n" + "1,a\n" * 200_001), "200000 lignes"),
    (lambda path: path.write_text("1,a\n" * 12_000_000), "200000 lignes"),
    (lambda path: path.write_text("1 1:1\n" * 8_000_000), "200000 lignes"),
    (lambda path: path.write_text("@relation r\n@data\n" + "1,a\n" * 12_000_000), "200000 lignes"),
    (lambda path: path.write_text(("1," * 2001 + "a\n") * 100), "2000 attributs"),
    (lambda path: path.write_bytes(b"x" * 50_000_001), "50 Mo"),
    (stray("Z1048576"), "égarée"),
    (stray("XFD1048576"), "égarée"),
    (stray_in_ods, "égarée"),
]
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (800 * 10**6,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from unittest.mock import patch
from hyperplan_cours.cli import main
for work in "values.Converter", "layout.Profile":  # patch refuse un nom qui n'existe plus
    patch(f"hyperplan.table.{work}", None).start()
sys.exit(sum(main(["certifier", path]) for path in sys.argv[1:]))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="le plafond de mémoire n'agit que sous Linux")
def test_oversized_files_are_refused_before_the_work(tmp_path):
    paths = [tmp_path / f"{j}.ods" for j in range(len(OVERSIZED))]
    for path, (write, _) in zip(paths, OVERSIZED, strict=True):
        write(path)
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *paths], capture_output=True, encoding="utf-8", env=env
    )
    assert done.returncode == len(paths), done.stderr
    for line, (_, cause) in zip(done.stderr.splitlines(), OVERSIZED, strict=True):
        assert cause in line
