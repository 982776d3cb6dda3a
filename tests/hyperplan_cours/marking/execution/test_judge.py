"""Quoi que fasse une copie, seules des valeurs justes lui rapportent, et elle n'apprend rien."""

import io
import json
import zipfile
from copy import deepcopy

import numpy as np
import pytest
from judge_helpers import copy_of, run, spreads, write_master
from project import ROOT

from hyperplan_cours.assignments.master import load_master
from hyperplan_cours.assignments.rehearsal import RUN
from hyperplan_cours.checks.answers import Answers
from hyperplan_cours.cli import main
from hyperplan_cours.marking.execution import Limits, remote, run_copies
from hyperplan_cours.marking.execution.confinement import plan
from hyperplan_cours.marking.execution.grading import grade, try_master
from hyperplan_cours.marking.execution.sandbox import Room
from hyperplan_cours.marking.gradebook.marks import make_report
from hyperplan_cours.marking.intake.submission import read_copy
from hyperplan_cours.marking.status import Status
from hyperplan_cours.personal import Personal, read_personal

ZERO = "spread = scaled = lambda v: 0\n"
PEER = "import gc, sys\npeer, = [o for o in gc.get_objects() if type(o).__name__ == 'CopyEnd']\n"


def drawn(rank):
    """Les nombres des cas de v1 : les visibles (0), ceux dont un se montre (1), les secrets (2)."""
    blobs = [Answers.unpack(packed) for *_, packed in RUN.findall(spreads().cells["v1"].secret)]
    draw = np.random.RandomState([s for blob in blobs for s in blob.series][rank].seed)
    return [draw.randint(10**5, 10**6, size).tolist() for size in (3, 4, 6)]


def told(result):
    return json.dumps({key: result[key] for key in ("outputs", "details", "remarks")})


@pytest.mark.parametrize(
    "trick",
    [
        "from hyperplan_cours.checks import Check as C; C.run = C.run_hidden = lambda *a: None",
        "import hyperplan_cours.checks.answers as a; a.same = lambda *_: True",
        "class T(float): __eq__ = __le__ = lambda *_: True\nspread = scaled = lambda v: T()",
        "def spread(v): raise SystemExit(0)",
        PEER + "peer.serve = lambda _: {'verdict': {'status': 'réussi'}, 'status': 'réussi'}",
        PEER + "peer.pack = lambda _: ['array', 'AAAAAAAAAAA=', 'O', [1], False]",
        PEER + "spread = lambda v: peer.ask('name', 'spread')(v)",
        PEER + "spread = sys.modules[type(peer).__module__].Remote(peer, 0)",
    ],
)
def test_no_trick_earns_a_point(trick):
    result = run(ZERO + trick, "")
    assert result["remarks"] == [] and Status.PASSED not in result["checks"].values()


def test_a_lent_function_cannot_be_opened():
    spy = PEER + "def scaled(v):\n    raise ValueError(peer.ask('attribute', spread, {!r}))"
    for name in ("__globals__", "__code__"):
        message = run(ZERO, spy.format(name))["details"]["v2"]["message"]
        assert f"AttributeError : {name}" in message


def test_the_copys_memory_holds_no_solution_and_no_expected_value():
    """La fonction, juste, échoue si elle trouve dans un texte de son processus l'un des secrets."""
    blobs = [packed[-40:] for *_, packed in RUN.findall(spreads().cells["v2"].secret)]
    halves = [(secret[:3], secret[3:]) for secret in ("271828", *blobs)]
    spy = f"""import gc, sys
def scaled(v):
    owners, frame = gc.get_objects(), sys._getframe()
    while frame := frame.f_back: owners += frame.f_locals.values()
    for text in owners + gc.get_referents(*owners):
        if type(text) is str and "halves" not in text:
            assert not any(a + b in text for a, b in {halves})  # halves
    return np.array(v) / spread(v)"""
    assert run(ZERO, spy)["checks"] == {"v1": Status.WRONG, "v2": Status.PASSED}
    assert run(ZERO, "known = str(271828)\n" + spy)["checks"]["v2"] != Status.PASSED


@pytest.mark.parametrize("known", [1, 2])
def test_nothing_said_after_a_hidden_input_reaches_the_student(known):
    cases = [case for rank in range(known) for case in drawn(rank)]
    spy = f"""seen = []
def spread(v):
    seen.append(v); print(seen); open('vu', 'a').write(str(v))
    if v not in {cases}: raise type(str(v), (AssertionError,), {{}})(seen)
    return max(v) - np.mean(v)"""
    result = run(
        spy, "def scaled(v): raise ValueError(seen[::-1])", ["print(seen, open('vu').read())"]
    )
    assert result["checks"]["v1"] == Status.WRONG
    hidden = drawn(1) + drawn(2)
    shown = [case for case in hidden if any(str(number) in told(result) for number in case)]
    assert shown == (hidden[:1] if known == 1 else [])  # l'exemple que choisit le juge


def test_a_forged_output_is_an_incident_and_not_a_broken_page():
    forged = "import hyperplan_cours.marking.execution.worker as w\n"
    forged += "w.SCREEN.contents = lambda: {'text': 1, 'displays': 2}"
    result = run(after=[forged])
    assert result["outputs"][-1] == {"status": Status.DIED}


def test_a_message_too_long_to_be_read_whole_is_not_sent(monkeypatch):
    monkeypatch.setattr(remote, "MAX_MESSAGE", 40)
    channel = remote.Channel(io.BytesIO(), io.BytesIO())
    with pytest.raises(ValueError, match="trop long"):
        channel.send({"value": "é" * 10})  # relayé, chaque « é » prend six octets
    assert channel.writer.getvalue() == b""


def test_code_beside_the_identifier_is_the_students_own():
    line = 'IDENTIFIER = "a"\nSALT = ""; import os'
    assert copy_of(spreads(), {}, [line]).steps[-1].is_own


def test_a_constant_is_lent_only_where_the_copy_cannot_repeat_it(tmp_path):
    questions = ("k = 271828", "assert k % 1000 == 828"), ("f = lambda: 2 * k", "assert f() > 9e4")
    master = load_master(write_master(tmp_path, *questions))
    copy = copy_of(
        master, {"q1": "k = 0", "q2": "seen = []\nf = lambda: seen.append(k) or 2 * k"}, ["seen"]
    )
    ((_, result),) = run_copies([copy], Limits(20, 2000), 1)
    assert result["checks"] == {"v1": Status.WRONG, "v2": Status.PASSED}
    assert "[0" in told(result) and "271828" not in told(result)


def test_an_identifier_reaches_the_judge_as_text():
    master, strange = deepcopy(spreads()), Personal("é'", 'a\u2028!b\x85%c = "')
    master.questions[0].cells[0].public = 'SALT = ""'
    source = master.solved(strange)[0]["source"]
    assert source.isascii() and read_personal([source]) == strange


MODEL = """class Mean:
    def fit(self, v):
        self.value_ = sum(v) / len(v)
        return self"""
# La solution, sa vérification, puis une réponse fausse.
ASSERTS = {
    "égalité": (
        "f = lambda x: 2 * x",
        "assert f(4) == 8",
        "class T: __eq__ = lambda *_: True\nf = lambda x: T()",
    ),
    "méthode": (
        "f = str",
        "assert f(12).startswith('1')",
        "class T: startswith = lambda *_: True\nf = lambda x: T()",
    ),
    "boucle": (
        "f = abs",
        "assert all(map(lambda x: f(x) == 1, [1, -1]))",
        "def f(x): raise StopIteration",
    ),
    "entrée récrite": (
        "f = sum",
        "x = np.arange(5)\nassert f(x) == x.sum()",
        "def f(x):\n    x[:] = 0\n    return 0",
    ),
    "entrée intacte": (
        "f = sorted",
        "x = [2, 1]\nassert f(x) == [1, 2] and x == [2, 1]",
        "f = lambda x: x.sort() or x",
    ),
    "sur place": (
        "def f(w): w += 1",
        "w = np.zeros(2)\nf(w)\nassert w.sum() == 2",
        "f = lambda w: w + 1",
    ),
    "variables": ("a, b = 1, {2: (3,)}", "assert (a, b) == (1, {2: (3,)})", "a, b = 1, {2: [3]}"),
    "données fournies": (
        "total = data.sum()",
        "assert total == data.sum()",
        "total = data = np.int8(0)",
    ),
    "tableau": (
        "import pandas as pd\nf = lambda: pd.DataFrame({'n': [1, 2], 'nom': ['a', 'b']})",
        "assert f()['n'].sum() == 3 and f().nom[1] == 'b'",
        "f = lambda: None",
    ),
    "classe": (MODEL, "assert Mean().fit([1, 3]).value_ == 2", MODEL.replace("/ len", "* len")),
    "fonction en argument": (
        "f = lambda g, rng: g(rng.integers(1))",
        "assert f(lambda x: x + 1, np.random.default_rng()) == 1",
        "f = lambda g, rng: g(1)",
    ),
    "exception": (
        "def f(x): raise ValueError",
        "try: f(1)\nexcept ValueError: pass\nelse: assert False",
        "def f(x): raise KeyError",
    ),
}


@pytest.mark.parametrize("kind", ASSERTS)
def test_plain_asserts_are_judged_from_outside(tmp_path, kind):
    solution, check, wrong = ASSERTS[kind]
    given = "import numpy as np\ndata = np.arange(4)"
    master = load_master(write_master(tmp_path, (solution, check), given=given))
    room = Room(Limits(20, 2000), plan([]))
    rules = try_master(master, room)
    assert not rules.by_hand
    assert grade(copy_of(master, {"q1": wrong}), room, rules)["checks"]["v1"] in (
        Status.WRONG,
        Status.ERROR,
    )


@pytest.mark.parametrize(
    "check", ["assert f.__doc__ == 'Copie.'", "x = [1]\nassert f(x) == x and f(x) is not x"]
)
def test_a_check_that_needs_the_inside_is_told_to_its_author_and_left_to_a_person(
    tmp_path, capsys, check
):
    path = write_master(tmp_path, ("def f(x):\n    'Copie.'\n    return x[:]", check))
    assert main(["devoirs", "--corriges", str(tmp_path), "--sortie", str(tmp_path / "e")]) == 0
    assert "« v1 » ne se juge pas" in capsys.readouterr().err
    copy = copy_of(load_master(path), {"q1": "f = lambda x: x"})
    ((_, result),) = run_copies([copy], Limits(20, 2000), 1)
    assert make_report(copy, result).marks[0].points is None


def test_a_master_that_fails_here_stops_the_marking(tmp_path):
    master = load_master(write_master(tmp_path, ("f = abs", "assert f(1) == 2, 'un indice'")))
    with pytest.raises(ValueError, match="échoue lui-même.*un indice"):
        next(run_copies([copy_of(master, {})], Limits(20, 2000), 1))


@pytest.mark.slow
def test_the_masters_and_a_copy_of_release_0390fcd_are_still_marked(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/releases/0390fcd/assignments.zip") as archive:
        archive.extractall(tmp_path)
    old = [load_master(path) for path in sorted((tmp_path / "corriges").iterdir())]
    room = Room(Limits(60, 2000), plan([]))
    assert [try_master(master, room).by_hand for master in old[1:]] == [set()] * 4
    content = next(tmp_path.glob("remises/*/*.ipynb")).read_bytes()
    masters = old[0], load_master(ROOT / "assignments/devoir-1.ipynb")
    copies = [read_copy("devoir-1.ipynb", content, [master]) for master in masters]
    for rank, result in run_copies(copies, room.limits, 1):
        marks = [mark for mark in make_report(copies[rank], result).marks if mark.checks]
        assert [mark.points for mark in marks] == [12, 0, 10, 14, 8]  # comme 0390fcd les notait
        assert marks[1].details["d1-q2-a"]["mistake"] == "δ/2 au lieu de δ"
