"""Les problèmes d'un enseignant : ceux du manuel, puis tels qu'on les tape vraiment."""

import re
import shutil
import subprocess

import pytest
from matplotlib.image import imsave
from project import ROOT

from hyperplan_cours.cli import main
from hyperplan_cours.problems import papers
from hyperplan_cours.problems.bank import BANK
from hyperplan_cours.problems.private import read_bank

MANUAL = (ROOT / "docs/examens.md").read_text("utf-8")
FIXED, DRAWN = (
    re.search(rf"(?s)```{kind}\n(.*?)```", MANUAL)[1] for kind in ("markdown", "python")
)


def bank(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        data = text if isinstance(text, bytes) else text.encode()
        (folder / ".".join(name.rsplit("_", 1))).write_bytes(data)
    return read_bank(folder, range(1, 25))


@pytest.fixture
def tex(require):
    require(shutil.which("latexmk") and shutil.which("pdftotext"), "TeX ou pdftotext manque.")


def test_the_manuals_problems_come_first_and_stay_out_of_the_public_bank(tmp_path):
    fixed, drawn = bank(tmp_path, deux_points_md=FIXED, sans_erreur_py=DRAWN, README_md="Notes")
    assert (fixed.name, fixed.chapter, fixed.minutes, fixed.draw(0).points) == (
        "deux-points",
        10,
        10,
        3,
    )
    assert [len(papers.private(kind, "s", 10)) for kind in (fixed, drawn)] == [1, 10]
    assert {fixed, drawn} <= set(papers.choose([*BANK, fixed, drawn], 30, "s"))
    assert fixed not in BANK and papers.public(fixed) == papers.public(drawn) == []
    assert len(list(tmp_path.rglob("*"))) == 3


@pytest.mark.parametrize(
    "typed",
    [
        "\ufeff" + FIXED.replace("\n", "\r\n"),
        "\n" + FIXED.replace("titre: La marge de deux points", 'Titre : "La marge de deux points"'),
        FIXED.replace("minutes: 10", "Minutes : 10 min"),
        FIXED.replace("## Question (3 points)", "# QUESTION 1 (3 pts)").replace(
            "Solution", "corrigé :"
        ),
        FIXED.replace("## Question (3 points)", "## Question a)"),
        FIXED.replace("### Solution", "### Solution 1"),
        FIXED.replace(r"$\mathbf x_1$", r"\(\mathbf x_1\)") + "<!-- à revoir -->",
    ],
)
def test_a_file_as_typed_gives_the_same_problem(typed, tmp_path):
    clean, other = bank(tmp_path, a_md=FIXED, b_MD=typed)
    assert (other.title, other.minutes, other.draw(0)) == (
        clean.title,
        clean.minutes,
        clean.draw(0),
    )


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a_md", FIXED.split("---\n")[2], "commencez par les lignes titre:"),
        ("a_md", FIXED.replace("chapitre: 10", "chapitre: 99"), "pas de chapitre 99"),
        ("a_md", FIXED.replace("chapitre: 10", "chapitre: 10-11"), "nombre entier"),
        ("a_md", FIXED.replace("### Solution", "**Solution**"), "titre « ### Solution »"),
        ("a_md", FIXED.replace("## Question", "Question"), "titre « ## Question"),
        ("a_md", FIXED.replace("(3 points)", "(4 points)"), "ne fait pas le total"),
        ("a_md", re.sub(r"\(\d points?\)", "", FIXED), "pas de barème"),
        ("a_md", FIXED + "![](absente.png)", "« absente.png » est introuvable"),
        ("a_md", FIXED.encode("cp1252"), "UTF-8"),
        ("occam_md", FIXED, "un autre problème s'appelle « occam »"),
        ("a_py", "raise SystemExit", "@problem"),
        ("a_py", DRAWN.replace("@n", "@k"), "@k ne désigne aucune variable"),
        ("a_py", DRAWN.replace("rng.randint(3, 30)", "1 // 0"), "ligne 6 : ZeroDivisionError"),
        ("a_py", DRAWN.replace("return pose", "pose"), "refuse tous les tirages"),
        ("a_py", DRAWN.replace('r"$R(h) \\le', '"$R(h) \\times'), 'r"'),
        ("a_txt", FIXED, "aucun problème"),
    ],
)
def test_a_faulty_file_is_named_with_its_cause(name, text, cause, tmp_path):
    with pytest.raises(ValueError, match=re.escape(cause)):
        bank(tmp_path, **{name: text})[0].draw(0)


@pytest.mark.slow
def test_private_problems_are_printed_and_a_latex_fault_names_its_problem(tmp_path, tex, capsys):
    folder, extra = (
        tmp_path / "ma banque",
        "- 50 % & γ ≤ 1\n\n| a | b |\n|-|-|\n| 1 | $x$ |\n\n![](é.png)\n\n",
    )
    folder.mkdir()
    imsave(folder / "é.png", [[0, 1]])
    bank(folder, a_md=FIXED.replace("## Q", extra + "## Q"), b_py=DRAWN)
    options = ["examen", "--banque", str(folder), "--problemes", "b,a", "--sortie"]
    assert (
        main([*options, str(tmp_path / "x")]) == 0 and "À vérifier" not in capsys.readouterr().out
    )
    text = subprocess.check_output(["pdftotext", tmp_path / "x/sujet-A.pdf", "-"], encoding="utf-8")
    assert "Problème 2. La marge de deux points" in text and re.search(r"50\s*% & γ ≤ 1", text)
    assert "La frontière" not in text and (tmp_path / "x/figures/1.png").exists()
    bank(folder, a_md=FIXED.replace(r"\Vert", r"\Vret"))
    assert main([*options, str(tmp_path / "y")]) == 1 and not (tmp_path / "y").exists()
    assert re.search(r"(?s)TeX bute sur « a ».*\\Vret", capsys.readouterr().err)


def test_moodle_gets_what_it_can_mark_and_a_lone_variant_once(tmp_path, capsys):
    bank(tmp_path, a_md=FIXED, b_py=DRAWN.replace("rng.randint(3, 30)", "4"))
    options = ["--banque", str(tmp_path), "--problemes", "a,b", "--moodle", "--versions", "10"]
    assert main(["examen", *options, "--sortie", str(tmp_path / "x")]) == 0
    said = capsys.readouterr().out
    assert "« a » se corrige à la main" in said and "« b » n'a que 1 variante" in said
    assert (tmp_path / "x/banque-moodle.xml").read_text("utf-8").count('type="cloze"') == 1
