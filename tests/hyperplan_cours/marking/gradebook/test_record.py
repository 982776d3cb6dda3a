"""Le registre suffit à tout refaire, et rien ne le laisse à moitié écrit."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from marking_helpers import feedback_of
from term_helpers import adjust, give, noter, results_of

from hyperplan_cours.marking.gradebook.record import Record, open_record


def contents(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    kept = [p for p in paths if p.suffix != ".sqlite" and "sauvegardes" not in p.parts]
    return {path.relative_to(folder): path.read_bytes() for path in kept}


def test_the_record_alone_rebuilds_everything(term, tp1, tp2):
    adjust(term, "tp1;Ana Roy;0,5;Coquille")
    (term / "notes" / "equipes.csv").write_text(
        "équipe;étudiant;devoir\nA;Ana Roy;tp2\nA;Bob Gay;tp2"
    )
    assert tp2.mark() == 0
    before = contents(term / "notes")
    (term / "notes" / "registre.sqlite").rename(term / "registre.sqlite")
    for path in term.iterdir():
        if path.name != "registre.sqlite":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    (term / "notes").mkdir()
    (term / "registre.sqlite").rename(term / "notes" / "registre.sqlite")
    assert noter(term) == 0
    after = contents(term / "notes")
    assert after.keys() == before.keys() and len(after) > 20
    typed = {"ajustements.csv", "equipes.csv", "saisie.csv"}  # leur ordre et leur forme sont libres
    assert [path for path in before if before[path] != after[path] and path.name not in typed] == []


def test_a_second_run_at_once_is_refused(term, tp1, tp2, capsys):
    with open_record(term / "notes") as record:
        record.save()  # le verrou tient d'une transaction à l'autre
        assert tp2.mark() == 1
    assert "sert à une autre correction" in capsys.readouterr().err
    assert tp2.mark() == 0


def test_a_full_disk_leaves_the_record_as_it_was(term, tp1, tp2, monkeypatch, capsys):
    start = Record.__init__

    def cramped(record, folder, base):
        start(record, folder, base)
        base.execute("PRAGMA max_page_count = 1")  # SQLite s'en tient à sa taille actuelle

    give(term, "Ana Roy", q3="3")
    tp2.hand_in("Bob Gay", picture="".join(map(str, range(50_000))))
    with monkeypatch.context() as patch:
        patch.setattr(Record, "__init__", cramped)
        assert (tp2.mark(), results_of(term)["Ana Roy"]) == (1, "9")
    assert "le disque est plein" in capsys.readouterr().err
    assert (tp2.mark(), results_of(term)["Ana Roy"]) == (0, "10")


@pytest.mark.skipif(sys.platform == "win32", reason="signaux POSIX")
def test_a_process_killed_while_writing_leaves_the_record_whole(term, tp1):
    script = """import os, sqlite3, sys
base = sqlite3.connect(sys.argv[1])
base.execute("PRAGMA cache_size = 1")
base.execute("UPDATE facts SET value = zeroblob(200000)")
os.kill(os.getpid(), 9)"""
    path = term / "notes" / "registre.sqlite"
    before = path.read_bytes()
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGKILL
    assert path.read_bytes() != before
    assert (noter(term), results_of(term)["Ana Roy"]) == (0, "9")


def test_a_record_from_a_later_version_is_left_alone(term, tp1, capsys):
    path = term / "notes" / "registre.sqlite"
    with closing(sqlite3.connect(path)) as base:
        base.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    assert (noter(term), path.read_bytes()) == (1, before)
    assert "version plus récente" in capsys.readouterr().err


def test_the_members_of_a_team_inherit_its_page(term, tp2):
    assert tp2.mark() == 0
    (term / "notes" / "equipes.csv").write_text("équipe;étudiant\nA;Ana Roy\nA;Bob Gay", "utf-8")
    assert noter(term) == 0
    (term / "notes" / "registre.sqlite").unlink()
    assert noter(term) == 0
    assert "Copie de l'équipe « A »" in feedback_of(term, "Bob Gay")


def test_a_lost_record_keeps_the_totals_and_the_archive_restores_the_rest(term, tp1, tp2):
    (term / "notes" / "registre.sqlite").unlink()
    assert (tp2.mark(), results_of(term)["Ana Roy"]) == (0, "9")
    assert tp1.mark() == 0
    tp1.upload_grades()
    assert tp1.grades == {"Ana Roy": "18,00", "Bob Gay": "8,00"}
