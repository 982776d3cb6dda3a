"""``hyperplan examen`` : les PDF, la banque Moodle et les refus."""

import base64
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from project import ROOT

from hyperplan_cours.cli import main
from hyperplan_cours.problems import papers, printing
from hyperplan_cours.problems.bank import BANK


@pytest.fixture
def read_pdf(require):
    require(shutil.which("latexmk") and shutil.which("pdftotext"), "TeX ou pdftotext manque.")
    return lambda path: subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8")


@pytest.mark.slow
def test_versions_share_their_problems_and_keep_the_answers_apart(tmp_path, read_pdf, capsys):
    title = r"TD 3 & 50 % \input{x} $_#"
    options = ["--chapitres", "9-10", "--versions", "2", "--graine", "s", "--titre", title]
    assert main(["examen", *options, "--sortie", str(tmp_path)]) == 0
    first, second, answers = (
        read_pdf(tmp_path / f"{name}.pdf") for name in ("sujet-A", "sujet-B", "corrige-A")
    )
    assert title in first and "version B" in second
    titles = [re.findall(r"Problème \d\. .*", text) for text in (first, second, answers)]
    assert len(titles[0]) == 5 and titles[0] == titles[1] == titles[2]
    assert first.split("Problème 1")[1] != second.split("Problème 1")[1]
    assert "Par la dualité faible" in answers and "Par la dualité faible" not in first
    assert main(["examen", *options, "--sortie", str(tmp_path)]) == 1
    assert "existe déjà" in capsys.readouterr().err


@pytest.mark.slow
def test_every_problem_is_typeset_without_a_visible_defect(tmp_path, read_pdf, capsys):
    paper = [(kind, kind.draw(0)) for kind in BANK]
    printing.print_paper(paper, "Cours", "Tout", tmp_path / "s.pdf", tmp_path / "c.pdf")
    assert f"Problème {len(BANK)}." in read_pdf(tmp_path / "c.pdf")
    assert "À vérifier" not in capsys.readouterr().out


@pytest.mark.slow
def test_the_moodle_bank_has_the_fields_that_moodle_imports(tmp_path):
    """D'après question/format/xml/format.php et question/type/multianswer/questiontype.php."""
    options = ["--moodle", "--versions", "2", "--graine", "s", "--cours", "IFT <b>/603"]
    assert main(["examen", *options, "--sortie", str(tmp_path)]) == 0
    quiz = ElementTree.parse(tmp_path / "banque-moodle.xml").getroot()
    assert quiz.tag == "quiz" and quiz[0].get("type") == "category"
    assert quiz[0].findtext("category/text") == "$course$/top/IFT <b>//603/Chapitre 1/Quiz"
    choices, clozes = (quiz.findall(f"question[@type='{t}']") for t in ("multichoice", "cloze"))
    sources = "".join(path.read_text("utf-8") for path in ROOT.glob("chapters/[0-9]*.ipynb"))
    assert len(choices) == sources.count(":::{quiz}")
    for question in choices:
        answers = question.findall("answer")
        assert sorted(a.get("fraction") for a in answers) == ["0"] * (len(answers) - 1) + ["100"]
        assert all(a.findtext("text") and a.findtext("feedback/text") for a in answers)
    drawn = [problem for kind in BANK for problem in papers.private(kind, "s", 2)]
    for question, problem in zip(clozes, drawn, strict=True):
        text = question.findtext("questiontext/text")
        gaps = re.findall(r"\{(\d+):NUMERICAL:=(-?\d+\.\d*):(\d+\.\d*)\}", text)
        numeric = [part for part in problem.parts if part.answer is not None]
        for (weight, value, margin), part in zip(gaps, numeric, strict=True):
            assert int(weight) == part.points
            assert abs(float(value) - round(float(part.answer), 3)) <= float(margin) + 1e-12
        for name in re.findall(r"@@PLUGINFILE@@/([\w.]+)", text):
            file = question.find(f"questiontext/file[@name='{name}'][@encoding='base64']")
            assert base64.b64decode(file.text).startswith(b"\x89PNG")
    for question in choices + clozes:
        assert (
            question.findtext("name/text") and question.find("questiontext").get("format") == "html"
        )
        assert not re.search(r"\$|\{prf:|\.ipynb", "".join(question.itertext()))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--chapitres", "5,neuf"], "« neuf » est illisible"),
        (["--chapitres", "12-9"], "« 12-9 » est illisible"),
        (["--chapitres", "5-99"], "pas de chapitre 99"),
        (["--chapitres", "1-3"], "que pour les chapitres 4, 5"),
        (["--versions", "1000"], "entre 1 et 26"),
        (["--duree", "2"], "augmentez --duree"),
    ],
)
def test_a_bad_request_names_its_cause_and_writes_nothing(options, cause, tmp_path, capsys):
    assert main(["examen", *options, "--sortie", str(tmp_path / "x")]) == 1
    assert cause in capsys.readouterr().err and not (tmp_path / "x").exists()
