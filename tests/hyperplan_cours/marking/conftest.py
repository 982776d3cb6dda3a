import pytest
from marking_helpers import without_running
from term_helpers import Moodle, give, in_process, noter, term_course


@pytest.fixture
def term(tmp_path, monkeypatch):
    without_running(monkeypatch, in_process)
    return term_course(tmp_path)


@pytest.fixture
def tp1(term, capsys):
    """Un premier devoir, terminé : Ana a 9, Bob a 4 avec sa fonction fausse ; Léa est absente."""
    moodle = Moodle(term, "tp1", ["Ana Roy", "Bob Gay", "Léa Ito"], 11)
    moodle.hand_in("Ana Roy", text="Selon Ana.")
    moodle.hand_in("Bob Gay", text="Selon Bob.", factor=3)
    assert moodle.mark() == 0
    give(term, "Ana Roy", q2="3", q3="2")
    give(term, "Bob Gay", q2="2", q3="2")
    assert noter(term) == 0
    capsys.readouterr()
    return moodle


@pytest.fixture
def tp2(term):
    """Le suivant, que la commande n'a pas encore vu."""
    moodle = Moodle(term, "tp2", ["Ana Roy", "Bob Gay", "Léa Ito"], 21)
    moodle.hand_in("Ana Roy")
    moodle.hand_in("Léa Ito")
    return moodle
