"""``hyperplan examen`` : les PDF, la banque Moodle et les refus."""

import base64
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from project import ROOT

from hyperplan_cours.cli import main
from hyperplan_cours.problems import command, papers, printing, quizzes
from hyperplan_cours.problems.bank import BANK


@pytest.fixture
def read_pdf(require):
    require(shutil.which("latexmk") and shutil.which("pdftotext"), "TeX ou pdftotext manque.")
    return lambda path: subprocess.check_output(["pdftotext", path, "-"], encoding="utf-8")


def exam(*options):
    return main(["examen", *map(str, options)])


@pytest.fixture
def sources_only(monkeypatch):
    """Pour lire les .tex sans attendre TeX."""
    monkeypatch.setattr(command, "check_tex", lambda: None)
    monkeypatch.setattr(printing, "typeset", lambda name, files: b"")


def listed(path):
    return re.findall(r"^% -+ (\S+)$", path.read_text("utf-8"), re.MULTILINE)


def test_the_catalogue_has_a_line_for_each_problem(capsys):
    assert exam("--catalogue") == 0
    lines = capsys.readouterr().out.splitlines()[1:]
    assert [line.split()[:3] for line in lines] == [
        [k.name, str(k.chapter), str(k.minutes)] for k in BANK
    ]
    assert exam("--catalogue", "--chapitres", "12") == 0
    assert re.search(
        r"ressorts-quadratiques +12 +35 +long, examen blanc 2", capsys.readouterr().out
    )


def test_a_paper_avoids_the_mock_exams_unless_told(tmp_path, sources_only, capsys):
    public = {name for names in papers.MOCKS.values() for name in names.split()}
    options = ["--chapitres", "4-5", "--duree", 200, "--graine", "s", "--sortie"]
    assert exam(*options, tmp_path / "a") == 0 and "ne remplit que" in capsys.readouterr().out
    assert exam(*options, tmp_path / "b", "--avec-blancs") == 0
    assert not public & set(listed(tmp_path / "a/sujet-A.tex"))
    assert {"abstention", "test-bruite"} <= set(listed(tmp_path / "b/sujet-A.tex"))


def test_problems_come_in_the_order_asked_and_keep_their_numbers(tmp_path, sources_only, capsys):
    assert (
        exam(
            "--problemes",
            "Tube,",
            "stabilité",
            ";quantile",
            "--graine",
            "s",
            "--sortie",
            tmp_path / "a",
        )
        == 0
    )
    assert "« quantile » est dans un examen blanc" in capsys.readouterr().out
    assert (
        exam(
            "--problemes", "tube,occam", "--graine", "s", "--duree", 50, "--sortie", tmp_path / "b"
        )
        == 0
    )
    assert listed(tmp_path / "a/sujet-A.tex") == ["tube", "stabilite", "quantile"]
    first, second = ((tmp_path / f"{name}/sujet-A.tex").read_text("utf-8") for name in "ab")
    assert first.split("% -----")[1] == second.split("% -----")[1] and "50 minutes" in second
    assert "--graine" not in first and "--graine s" in (tmp_path / "a/corrige-A.tex").read_text(
        "utf-8"
    )


@pytest.mark.slow
def test_versions_keep_the_answers_apart_and_an_edited_source_compiles(tmp_path, read_pdf, capsys):
    title = r"TD 3 & 50 % \input{x} $_#"
    options = ["--problemes", "marge,dualite-faible", "--versions", 2, "--titre", title]
    assert exam(*options, "--sortie", tmp_path) == 0
    first, second, answers = (
        read_pdf(tmp_path / f"{name}.pdf") for name in ("sujet-A", "sujet-B", "corrige-A")
    )
    assert title in first and "version B" in second and re.search(r"Total\s*: 9 points", first)
    assert first.split("Problème 1")[1] != second.split("Problème 1")[1]
    assert "Par la dualité faible" in answers
    assert "Par la dualité faible" not in first + (tmp_path / "sujet-A.tex").read_text("utf-8")
    assert exam(*options, "--sortie", tmp_path) == 1 and "existe déjà" in capsys.readouterr().err

    source = (
        (tmp_path / "corrige-A.tex").read_text("utf-8").replace("\\corrigetrue", "\\corrigefalse")
    )
    added = "\\question{1,5} Pourquoi ?\n\\end{questions}"
    (tmp_path / "mien.tex").write_text(source.replace("\\end{questions}", added, 1), "utf-8")
    subprocess.run(
        ["latexmk", "-xelatex", "-halt-on-error", "mien.tex"],
        cwd=tmp_path,
        check=True,
        stdin=subprocess.DEVNULL,
    )
    edited = read_pdf(tmp_path / "mien.pdf")
    assert re.search(r"Total\s*: 10,5 points", edited) and "5,5 points, 8 min" in edited
    assert "Pourquoi" in edited and "Par la dualité faible" not in edited


@pytest.mark.slow
def test_every_problem_is_typeset_without_a_visible_defect(tmp_path, read_pdf, capsys):
    kinds = BANK + [kind for quiz in quizzes.QUIZZES.values() for kind in quiz]
    files = printing.sources({"A": [(k, k.draw(0)) for k in kinds]}, printing.Cover("C", "T", 1))
    (tmp_path / "c.pdf").write_bytes(printing.typeset("corrige-A.tex", files))
    text = read_pdf(tmp_path / "c.pdf")
    assert f"Problème {len(kinds)}." in text and not re.search(r"[$*`\\]|\?\?", text)
    assert "À vérifier" not in capsys.readouterr().out


def test_a_quiz_comes_in_versions(tmp_path, sources_only):
    assert exam("--devoir", 5, "--versions", 3, "--sortie", tmp_path) == 0
    texts = [(tmp_path / f"sujet-{letter}.tex").read_text("utf-8") for letter in "ABC"]
    assert len({text.split("% -----", 1)[1] for text in texts}) == 3
    assert all("Contrôle du devoir 5" in text and "10 minutes" in text for text in texts)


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
    drawn = [problem for kind in BANK if not kind.long for problem in papers.private(kind, "s", 2)]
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
        (["--problemes", "ocam"], "Vouliez-vous dire « occam »"),
        (["--problemes", "occam,occam"], "deux fois"),
        (["--problemes", ","], "Voyez --catalogue"),
        (["--problemes", "occam", "--chapitres", "6"], "ne se combine pas avec --chapitres"),
        (["--devoir", "0"], "de 1 à 5"),
        (["--devoir", "1", "--moodle"], "ne se combine pas avec --moodle"),
        (["--banque", "nulle-part"], "n'est pas un dossier"),
        (["--banque", str(ROOT / "chapters/devoirs")], "serait publié avec le site"),
        (["--duree", "0"], "au moins une minute"),
        (["--versions", "1000"], "entre 1 et 26"),
        (["--duree", "2"], "augmentez --duree"),
    ],
)
def test_a_bad_request_names_its_cause_and_writes_nothing(options, cause, tmp_path, capsys):
    assert main(["examen", *options, "--sortie", str(tmp_path / "x")]) == 1
    assert cause in capsys.readouterr().err and not (tmp_path / "x").exists()
