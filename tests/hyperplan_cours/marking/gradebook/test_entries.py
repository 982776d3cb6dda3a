"""Aucune note saisie ne se perd ni ne change d'étudiant en silence."""

import errno
import os
import random
import shutil
import sys
import unicodedata

import openpyxl
import pytest
from marking_helpers import (
    GOOD,
    enter,
    feedback_of,
    filled,
    hand_in,
    mark,
    rows_of,
    small_course,
    summary_of,
    table,
    totals,
    without_running,
    write_table,
)

from hyperplan_cours.cli import main
from hyperplan_cours.marking import storage

STUDENTS = ("=1+1", "Ana", "Zoé", "Łukasz")
NOTES = {"'=1+1": "0", "Ana": "1", "Zoé": "2", "Łukasz": "3"}
TOTALS = {"'=1+1": "7", "Ana": "8", "Zoé": "9", "Łukasz": "10"}
posix = pytest.mark.skipif(sys.platform != "linux", reason="noms et droits de Linux")


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    root = tmp_path_factory.mktemp("saisie")
    handout = small_course(root)
    for student in STUDENTS:
        hand_in(root / "remises", student, filled(handout, GOOD | {"q3": f"Selon {student}."}))
    with pytest.MonkeyPatch.context() as patch:
        without_running(patch)
        assert mark(root) == 0
        yield root


@pytest.fixture
def root(marked, tmp_path):
    return shutil.copytree(marked, tmp_path / "classe")


@pytest.fixture
def sheet(root):
    return root / "notes" / "saisie.csv"


@pytest.fixture
def noted(root, capsys):
    enter(root, NOTES)
    assert (mark(root), totals(root), capsys.readouterr().err) == (0, TOTALS, "")


def test_the_summary_opens_in_a_french_spreadsheet(root):
    enter(root, {"Zoé": "2.5"})
    assert mark(root) == 0
    content = (root / "notes" / "notes.csv").read_bytes()
    assert content.startswith("\ufeffétudiant;devoir;total;sur;".encode())
    assert "Zoé;tp;9,5;10;7;2,5;0;corrigée;\r\n".encode() in content


@pytest.mark.parametrize(
    ("encoding", "delimiter"),
    [("cp1252", ";"), ("utf-8", ","), ("utf-16", "\t"), ("mac_roman", ";")],
)
def test_entered_marks_survive_a_spreadsheet(root, sheet, encoding, delimiter):
    enter(root, {"Ana": "1"}, commentaire="Et δ ?")
    assert mark(root) == 0
    comment = "- Très « clair » ;\nà détailler"
    enter(root, {"'=1+1": "0", "Zoé": "2", "Łukasz": "3"}, commentaire=comment)
    rows = [dict(reversed(row.items())) | {"mémo": "vu"} for row in reversed(table(sheet))]
    for row in rows:  # le tableur calcule ce qui n'est plus protégé
        row["étudiant"] = row["étudiant"].replace("'=1+1", "2")
    write_table(sheet, rows, encoding, delimiter)
    for _ in range(2):
        assert (mark(root), totals(root)) == (0, TOTALS)
        row = rows_of(root, "Łukasz")[3]
        assert (row["mémo"], row["commentaire"]) == ("vu", "'" + comment)
    assert "<li>Très « clair »" in feedback_of(root, "Zoé")
    assert "Et δ ?" in feedback_of(root, "Ana")


@pytest.mark.parametrize("top", ["", "sep=;\n", "Notes du devoir;;\n\n"])
def test_headers_as_people_type_them_are_read(root, sheet, top):
    enter(root, NOTES)
    text = sheet.read_text("utf-8-sig").replace(";clé;", ";CLÉ;").replace(";note;", "; note ;")
    sheet.write_text(top + text + ";;;\n", "utf-8")
    assert (mark(root), totals(root)) == (0, TOTALS)


@pytest.mark.parametrize("note", ["3,5", "-1", "nan", "01-mai", "2/3"])
def test_a_doubtful_mark_is_kept_reported_and_not_counted(root, capsys, note):
    enter(root, {"Zoé": note})
    assert mark(root) == 1
    assert f"Zoé, tp, Question 3. Expliquer : « {note} »" in capsys.readouterr().err
    assert (totals(root)["Zoé"], rows_of(root, "Zoé")[3]["note"]) == ("à corriger", note)


def sort_apart(rows, columns):
    return [
        row | {c: other[c] for c in columns} for row, other in zip(rows, rows[::-1], strict=True)
    ]


@pytest.mark.parametrize("has_register", [True, False])
def test_a_sort_that_leaves_the_key_behind_is_refused(root, sheet, capsys, has_register):
    enter(root, NOTES)
    rows = table(sheet)
    rows = sort_apart(rows, list(rows[0])[:8])
    write_table(sheet, rows)
    if not has_register:
        (root / "notes" / "registre.sqlite").unlink()
    assert mark(root) == 1
    assert "ligne 2 (Łukasz, Question 2. Quadrupler)" in capsys.readouterr().err
    assert table(sheet) == rows
    write_table(sheet, [row | {"clé": "", "empreinte": "", "version": ""} for row in rows])
    assert (mark(root), totals(root)) == (0, TOTALS)  # le remède que donne le message


def test_sorting_the_marks_alone_is_refused(root, noted, sheet, capsys):
    write_table(sheet, sort_apart(table(sheet), ["note"]))
    assert (mark(root), totals(root)) == (1, TOTALS)
    assert "seulement changé de ligne" in capsys.readouterr().err


@pytest.mark.parametrize("accident", ["ligne", "fichier", "autre feuille", "registre"])
def test_marks_that_leave_the_sheet_come_back(root, marked, noted, sheet, capsys, accident):
    if accident == "ligne":
        write_table(sheet, [row for row in table(sheet) if row["étudiant"] != "Zoé"])
    elif accident == "autre feuille":
        shutil.copy(marked / "notes" / "saisie.csv", sheet)
    else:
        sheet.unlink()
        if accident == "registre":
            (root / "notes" / "registre.sqlite").unlink()
    assert (mark(root), totals(root)) == (0, TOTALS)
    assert "rétablies" in capsys.readouterr().err
    assert rows_of(root, "Zoé")[3]["note"] == "2"


def test_changing_or_erasing_a_mark_is_told(root, noted, capsys):
    enter(root, {"Zoé": "0,5"})
    assert mark(root) == 0
    assert "0,5 remplace 2" in capsys.readouterr().err
    enter(root, {"Zoé": ""})
    assert mark(root) == 1
    assert "la note 0,5 a été effacée" in capsys.readouterr().err
    assert (mark(root), totals(root)["Zoé"]) == (0, "à corriger")


def test_the_sheets_of_assistants_merge_and_their_disagreements_are_listed(root, sheet, capsys):
    enter(root, {"'=1+1": "0", "Ana": "1", "Zoé": "1"}, sheet="saisie-ana.csv")
    book = openpyxl.Workbook()
    book.active.append(list(table(sheet)[0]))
    for row in table(sheet)[:4]:
        note = {"Ana": 1, "Zoé": 2.5, "Łukasz": 3}.get(row["étudiant"])
        book.active.append(list((row | {"note": note}).values()))
    book.save(sheet.with_suffix(".xlsx"))
    for _ in range(2):
        assert (mark(root), totals(root)) == (1, TOTALS | {"Zoé": "à corriger"})
        assert "saisie-ana.csv donne 1 ; saisie.xlsx donne 2,5" in capsys.readouterr().err
        enter(root, {"Zoé": ""}, commentaire="À revoir ensemble.")
    enter(root, {"Zoé": "2"})
    assert (mark(root), totals(root)) == (0, TOTALS)
    for note, total in (("2", "9"), ("0", "7")):  # Ana se ravise, dans sa feuille restée là
        enter(root, {"'=1+1": note}, sheet="saisie-ana.csv")
        assert (mark(root), totals(root)) == (0, TOTALS | {"'=1+1": total})
    sheet.with_suffix(".xlsx").rename(sheet.with_name("Copie de saisie.xlsx"))
    assert (mark(root), totals(root)) == (0, TOTALS)
    assert rows_of(root, "Łukasz")[3]["correcteur"] == "saisie.xlsx"


def test_a_changed_answer_is_named_until_its_mark_is_confirmed(root, noted, capsys):
    hand_in(root / "remises", "Zoé", filled(root / "tp.ipynb", GOOD | {"q3": "Autre chose."}))
    for _ in range(2):
        assert mark(root) == 1
        assert "Zoé, tp, Question 3. Expliquer : réponse modifiée" in capsys.readouterr().err
    assert "Note provisoire : 9" in feedback_of(root, "Zoé")
    enter(root, {"Zoé": "2"}, empreinte="")
    assert (mark(root), summary_of(root, "Zoé")["état"]) == (0, "corrigée")


def test_a_renamed_student_keeps_her_marks_and_loses_her_old_page(root, noted, capsys):
    (root / "remises" / "Zoé").rename(root / "remises" / "Zoé Roy")
    assert (mark(root), totals(root)["Zoé"]) == (0, "9")
    assert '--renommer "Zoé" "Zoé Roy"' in capsys.readouterr().err
    assert mark(root, "--renommer", "Zoé", "Zoé Roy") == 0
    assert not (root / "notes" / "retours" / "Zoé.html").exists()
    assert (mark(root), totals(root)["Zoé Roy"]) == (0, "9")
    assert len(table(root / "notes" / "saisie.csv")) == 12


def test_a_mark_given_by_hand_leaves_one_consistent_page(root, capsys):
    hand_in(root / "remises", "Zoé", filled(root / "tp.ipynb", GOOD | {"q2": "x # faux : signe"}))
    hand_in(root / "remises", "Eva", {}, "tp.pdf")
    assert mark(root) == 0
    assert "Eva, tp : aucun carnet de ce devoir" in capsys.readouterr().err
    assert "(0 / 4)" in feedback_of(root, "Zoé") and "Voyez signe." in feedback_of(root, "Zoé")
    for question in (1, 2, 3):
        enter(root, {"Eva": "2", "Zoé": "2"}, question)
    assert mark(root) == 0
    assert "(0 / 4)" not in feedback_of(root, "Zoé") and "2 / 4" in feedback_of(root, "Zoé")
    assert "Note : 6 / 10" in feedback_of(root, "Eva") and "absente" not in feedback_of(root, "Eva")


def test_blank_handouts_start_no_assignment(root):
    shutil.copy(root / "corriges" / "tp.ipynb", root / "corriges" / "suite.ipynb")
    assert main(["devoirs", "--corriges", str(root / "corriges"), "--sortie", str(root)]) == 0
    shutil.copy(root / "suite.ipynb", root / "remises" / "Zoé")
    assert mark(root) == 0
    assert [row["devoir"] for row in table(root / "notes" / "notes.csv")] == ["tp"] * 4

    hand_in(root / "suivantes", "Zoé", filled(root / "suite.ipynb", GOOD))
    shutil.copy(root / "tp.ipynb", root / "suivantes" / "Zoé")  # et il n'en efface aucun
    assert mark(root, source="suivantes") == 0
    assert [row["code"] for row in table(root / "notes" / "notes.csv")] == ["7"] * 5


@pytest.mark.parametrize("delay", [0, 60])
def test_the_latest_file_is_the_copy(root, delay):
    first = root / "remises" / "Zoé" / "tp.ipynb"
    notebook = filled(root / "tp.ipynb", GOOD | {"q3": "Mieux."})
    second = hand_in(
        root / "remises", "Zoé", notebook, "tp-final.ipynb" if delay else "tp-v2.ipynb"
    )
    time = first.stat().st_mtime + 1
    os.utime(first, (time, time))
    os.utime(second, (time, time + delay))
    assert mark(root) == 0
    assert "Mieux." in feedback_of(root, "Zoé")


@posix
@pytest.mark.parametrize("twin", ["ZOÉ", unicodedata.normalize("NFD", "Zoé")])
def test_twin_folders_are_refused(root, noted, capsys, twin):
    hand_in(root / "remises", twin, filled(root / "tp.ipynb", GOOD))
    assert (mark(root), totals(root)) == (1, TOTALS)
    assert "ne diffèrent que par la casse" in capsys.readouterr().err


def test_an_unreadable_folder_is_not_an_absence(root, monkeypatch, capsys):
    listing = type(root).iterdir

    def guarded(path):
        if path.name in ("Zoé", "Eva") and path.parent.name == "remises":
            raise PermissionError(errno.EACCES, "", str(path))
        return listing(path)

    monkeypatch.setattr(type(root), "iterdir", guarded)
    (root / "remises" / "Eva").mkdir()
    assert (mark(root), summary_of(root, "Eva")["état"]) == (1, "fichier illisible")
    assert summary_of(root, "Zoé")["code"] == "7"
    assert "impossible de lire « Zoé/ »" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["saisie.csv", "saisie-ana.xlsx", "registre.sqlite"])
def test_an_unreadable_file_is_named_and_left_alone(root, capsys, name):
    path = root / "notes" / name
    path.write_bytes(b"PK\x03\x04 un classeur")
    assert mark(root) == 1
    assert name in capsys.readouterr().err
    assert path.read_bytes() == b"PK\x03\x04 un classeur"


def test_edits_to_either_sheet_are_backed_up(root, capsys):
    enter(root, NOTES)
    (root / "notes" / "notes.csv").write_text("Zoé;18\n", encoding="utf-8")
    edited = {(root / "notes" / name).read_bytes() for name in ("notes.csv", "saisie.csv")}
    assert mark(root) == 0
    assert "notes.csv a été modifié" in capsys.readouterr().err
    assert edited <= {path.read_bytes() for path in (root / "notes" / "sauvegardes").iterdir()}


@posix
def test_a_private_sheet_stays_private(root, sheet):
    enter(root, NOTES)
    sheet.chmod(0o600)
    assert mark(root) == 0
    paths = [sheet, sheet.with_name("registre.sqlite"), *root.glob("notes/sauvegardes/saisie-*")]
    assert {path.stat().st_mode & 0o777 for path in paths} == {0o600}


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "plein"), (errno.EFBIG, "taille")])
def test_a_full_disk_is_explained_and_costs_nothing(root, monkeypatch, capsys, code, cause):
    def fail(_):
        raise OSError(code, os.strerror(code))

    enter(root, NOTES)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        assert mark(root) == 1
    message = capsys.readouterr().err
    assert cause in message and "saisie" in message and "Errno" not in message
    assert (mark(root), totals(root)) == (0, TOTALS)


class Term:
    """Une session agitée. Son oracle est à part : les notes que chaque élève a pu recevoir.

    ``owed[élève]`` ne perd une note que si quelqu'un en saisit une autre en la voyant.
    """

    def __init__(self, root, seed, monkeypatch, capsys):
        self.root, self.draw, self.patch, self.capsys = (
            root,
            random.Random(seed),
            monkeypatch,
            capsys,
        )
        self.sheet = root / "notes" / "saisie.csv"
        self.names = {name: name for name in STUDENTS[1:]}
        self.owed = {name: set() for name in self.names}
        self.blank, self.serial, self.options = table(self.sheet), 0, []

    def note(self, rows):
        """Note une réponse dans ces lignes ; chaque note est unique, donc reconnaissable."""
        student, self.serial = self.draw.choice(list(self.names)), self.serial + 1
        row = next(r for r in rows if r["étudiant"].startswith(student) and " 3." in r["question"])
        self.owed[student] -= {
            n for n in self.owed[student] if n in row["note"] + row["correcteur"]
        }
        row["note"] = f"1,{self.serial:02}1"
        self.owed[student].add(row["note"])
        return rows

    def type_in(self):
        write_table(self.sheet, self.note(table(self.sheet)))

    def sort(self):
        rows = self.note(table(self.sheet))
        write_table(self.sheet, self.draw.sample(rows, len(rows)))

    def sort_some_columns(self):
        rows = table(self.sheet)
        columns = list(rows[0])[: self.draw.randint(3, 8)]
        write_table(self.sheet, sort_apart(rows, columns))
        assert mark(self.root) == 1
        assert "triée" in self.capsys.readouterr().err
        write_table(self.sheet, rows)

    def delete_rows(self):
        write_table(self.sheet, self.draw.sample(table(self.sheet), 4))

    def delete_sheet(self):
        self.sheet.unlink()

    def assistant(self):
        start = self.draw.choice([table(self.sheet), [dict(row) for row in self.blank]])
        name = self.draw.choice(["saisie.csv", f"saisie-{self.serial}.csv"])
        write_table(self.sheet.with_name(name), self.note(start))

    def move_assistant_sheet(self):
        for path in sorted(self.root.glob("notes/saisie-*.csv"))[:1]:
            path.rename(
                path.with_stem(path.stem + "b")
            ) if self.draw.random() < 0.5 else path.unlink()

    def rename_student(self):
        student = self.draw.choice(list(self.names))
        old, new = self.names[student], self.names[student] + " R"
        (self.root / "remises" / old).rename(self.root / "remises" / new)
        self.names[student], self.options = new, ["--renommer", old, new]
        if self.draw.random() < 0.5 and self.owed[student]:
            mark(self.root)
            assert "--renommer" in self.capsys.readouterr().err

    def interrupt(self):
        allowed, calls, write = self.draw.randrange(8), [], storage.write

        def mortal(*arguments, **options):
            calls.append(arguments)
            if len(calls) > allowed:
                raise KeyboardInterrupt
            write(*arguments, **options)

        with self.patch.context() as patch:
            patch.setattr(storage, "write", mortal)
            code = mark(self.root, *self.options)
        assert (code == 130) == (len(calls) > allowed)  # un fichier à jour n'est pas récrit

    def step(self):
        actions = [self.type_in, self.sort, self.sort_some_columns, self.delete_rows]
        actions += [self.delete_sheet, self.move_assistant_sheet, self.rename_student]
        self.options = []
        self.draw.choice([*actions, self.assistant, self.assistant, self.assistant])()
        if self.draw.random() < 0.4:
            self.interrupt()
        code, told = mark(self.root, *self.options), self.capsys.readouterr().err
        assert code == any(len(notes) > 1 for notes in self.owed.values()), told
        for student, notes in self.owed.items():
            given = summary_of(self.root, self.names[student])["rédaction"]
            assert given == (min(notes) if len(notes) == 1 else "à corriger")
            if len(notes) > 1:
                line = next(x for x in told.split("\n") if f" {student}" in x and "désaccord" in x)
                assert all(note in line for note in notes)
        assert summary_of(self.root, "'=1+1")["rédaction"] == "à corriger"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("HYPERPLAN_GRAINES", 4))))
def test_any_sequence_keeps_each_mark_with_its_student_or_says_why(root, seed, monkeypatch, capsys):
    term = Term(root, seed, monkeypatch, capsys)
    for _ in range(14):
        term.step()
