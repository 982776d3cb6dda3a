"""Ce que contient la banque, ce que le site en montre, et ce qui va dans un sujet."""

import inspect

import pytest

from hyperplan_cours.problems import bank, papers
from hyperplan_cours.problems.bank import BANK

CHAPTERS = range(1, 25)
UNSEEN = [kind for kind in BANK if not papers.mock_of(kind)]


def minutes(kinds):
    return sum(kind.minutes for kind in kinds)


def test_every_chapter_keeps_a_short_problem_outside_the_mock_exams():
    assert len({kind.name for kind in BANK}) == len(BANK) >= 70
    assert {kind.chapter for kind in UNSEEN if not kind.long} == set(CHAPTERS)


def test_long_problems_are_linked_proofs_with_a_mark_for_each_step():
    long = [kind for kind in BANK if kind.long]
    assert len(long) >= 14 and all(25 <= kind.minutes <= 40 for kind in long)
    for kind in long:
        parts = kind.draw(0).parts
        assert len(parts) >= 5 and sum("ontrez" in part.text for part in parts) >= 3, kind.name
        assert len({kind.draw(seed).points for seed in range(5)}) == 1


@pytest.mark.slow
def test_no_private_variant_is_on_the_site_even_with_the_sites_seed():
    for kind in BANK:
        drawn, shown = papers.private(kind, "site", 26), papers.public(kind)
        assert len({problem.wording for problem in drawn + shown}) == 26 + len(shown), kind.name
        assert bool(shown) == (not kind.long or bool(papers.mock_of(kind)))


def test_the_mock_exams_share_nothing_and_the_final_weighs_as_the_course():
    middle, final = ([kind for kind, _ in papers.mock(name, CHAPTERS)] for name in "12")
    assert [len(middle), len(final)] == [len(names.split()) for names in papers.MOCKS.values()]
    assert not set(middle) & set(final) and max(kind.chapter for kind in middle) == 9
    assert "mcallester" in {kind.name for kind in final}
    for weeks, part in (3, range(1, 7)), (5, range(7, 16)), (4, range(16, 25)):
        share = minutes(kind for kind in final if kind.chapter in part) / minutes(final)
        assert share == pytest.approx(weeks / 12, abs=0.03)
    assert {kind.chapter for kind, _ in papers.mock("2", [4, 12, 13])} == {4, 12}


@pytest.mark.parametrize(("last", "length"), [(9, 110), (13, 120), (24, 180), (24, 60)])
def test_a_paper_fills_its_time_mostly_with_long_problems(last, length):
    pool, seen = [kind for kind in UNSEEN if kind.chapter <= last], set()
    for seed in "abcdefgh":
        kinds = papers.choose(pool, length, seed)
        assert length - 5 <= minutes(kinds) <= length and len(set(kinds)) == len(kinds)
        assert 0.45 <= minutes(kind for kind in kinds if kind.long) / length <= 0.9
        assert len({kind.chapter for kind in kinds}) >= len(kinds) - 1
        seen.add(tuple(kinds))
    assert len(seen) == 8


def test_a_new_file_of_the_bank_is_found(tmp_path, monkeypatch):
    (tmp_path / "more.py").write_text(
        "from hyperplan_cours.problems.model import problem\n"
        "extra = problem(3, 'En plus', 5)(lambda rng: None)\n"
    )
    monkeypatch.setattr(bank, "__path__", [*bank.__path__, str(tmp_path)])
    names = {"__name__": bank.__name__, "__path__": bank.__path__}
    exec(inspect.getsource(bank), names)
    assert [kind.name for kind in names["BANK"] if kind not in BANK] == ["en-plus"]
