"""Le vérificateur et les versions personnelles, sur l'exemple de docs/ecrire-un-devoir.md."""

import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from marking_helpers import graded
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from project import ROOT
from scipy import special

from hyperplan_cours.assignments.master import load_master
from hyperplan_cours.assignments.rehearsal import Overtime, Stage
from hyperplan_cours.checks import CheckFailed, slips
from hyperplan_cours.checks.values import plain, same
from hyperplan_cours.cli import main
from hyperplan_cours.personal import Personal, is_identity, read_personal

GUIDE = (ROOT / "docs" / "ecrire-un-devoir.md").read_text(encoding="utf-8")
SOLUTION, CHECK, DIAGNOSIS, IDENTITY, MODEL = re.findall(
    r"```(?:python|text|markdown)\n(.*?)\n```", GUIDE, re.DOTALL
)
RIGHT = "def median(v):\n    return (sorted(v)[len(v) // 2] + sorted(v)[(len(v) - 1) // 2]) / 2"


def publish(root, *options):
    return main(["devoirs", "--corriges", str(root), "--sortie", str(root / "énoncés"), *options])


def write_master(root, solution=SOLUTION, check=CHECK):
    setup = (
        "import numpy as np\nfrom hyperplan_cours.personal import Personal\n%matplotlib inline\n"
    )
    scale = "\n\n**Barème.** Calcul, avec $0{,}5$ : 3. Conclusion\xa0: 1,5 ; unité : 0,5."
    cells = [
        new_code_cell(IDENTITY),
        new_code_cell(setup + "personal = Personal(IDENTIFIER, SALT)"),
        graded(new_code_cell(solution), "q1", solution=True),
        graded(new_code_cell(check), "v1", 5),
        new_code_cell('own = personal.choose("q2", n=range(6, 50))'),
        graded(new_markdown_cell(MODEL + scale), "q2", 5, solution=True),
    ]
    nbformat.write(new_notebook(cells=cells), root / "tp.ipynb")


def course(root, *sources):
    write_master(root, *sources)
    assert publish(root) == 0
    return load_master(root / "tp.ipynb")


@pytest.fixture(scope="module")
def medians(tmp_path_factory):
    return course(tmp_path_factory.mktemp("tp"))


def attempt(master, answer, hidden=False):
    stage, cell = Stage(), master.cells["v1"]
    stage.run(f"import math\nimport numpy as np\n{answer}")
    return stage.failure(cell.secret if hidden else cell.public)


def edit(root, old, new):
    text = (root / "tp.ipynb").read_text(encoding="utf-8")
    assert old in text
    (root / "tp.ipynb").write_text(text.replace(old, new), encoding="utf-8")


def test_a_right_answer_is_told_so_once(medians, capsys):
    exec(f"{RIGHT}\n{medians.cells['v1'].secret}", {})
    assert capsys.readouterr().out == "Vérification réussie.\n"


def test_the_diagnosis_is_the_one_in_the_guide(medians):
    error = attempt(medians, "def median(v):\n    return (v[len(v) // 2] + v[~(len(v) // 2)]) / 2")
    assert (str(error), error.mistake) == (DIAGNOSIS, "valeurs non triées")
    assert error.causes[0] in GUIDE


@pytest.mark.parametrize(
    ("body", "mistake", "words"),
    [
        ("return sum(v) / len(v)", "", "Obtenu"),
        ("print(sorted(v)[len(v) // 2])", "aucun résultat", "Obtenu   None"),
        ("return math.log(0)", "fonction de math hors de son domaine", "dans median, ligne 4"),
        (
            "return sorted(v)[len(v) // 2] / 2 + sorted(v)[~(len(v) // 2)] / 2.001",
            "résultat presque juste",
            "précision",
        ),
        ("return max(np.array(v), 0)", "tableau pris pour un seul nombre", "np.maximum"),
        ("return 0 * np.log(0)", "calcul indéterminé", "0 × ln 0"),
        ("return v[99]", "indice hors du tableau", "Obtenu   IndexError"),
        ("return iter(v)", "", "<list_iterator>"),
        ("return np.median(v)", "appel exclu", "numpy.lib.median"),
    ],
)
def test_a_mistake_is_named_only_when_recognised(medians, monkeypatch, body, mistake, words):
    monkeypatch.setattr(slips, "SECONDS", 0)
    error = attempt(medians, f"def median(v):\n    {body}")
    assert isinstance(error, CheckFailed) and error.mistake == mistake
    assert words in f"{error}\n{error.explained}"


MEDIAN = """def rank(v, i):
    return sorted(v)[i]
def median(v):
    low, high = 0, len(v) - 1
    while high - low > 1:
        low, high = low + 1, high - 1
    return (rank(v, low) + rank(v, high)) / 2"""


@pytest.mark.parametrize(
    ("right", "wrong", "slip", "line"),
    [
        ("low > 1", "low < 1", "sens d'une comparaison", "while high - low < 1:"),
        ("0, len(v) - 1", "0, len(v)", "décalage d'une unité", "(0, len(v))"),
        ("(rank(v, low) + rank(v, high))", "rank(v, low) + rank(v, high)", "parenthèses", "return"),
        ("sorted(v)[i]", "max(v) - min(v)", None, ""),  # aucune retouche ne suffit
        ("sorted(v)[i]", "sorted(v)[i] + i", "élément de trop", "return sorted(v)[i] + i"),
        (
            "low, high = 0,",
            "if len(v) > 1: return 0\n    low, high = 0,",
            "cas particulier de trop",
            "if",
        ),
    ],
)
def test_a_slip_is_found_in_the_code_of_the_student(medians, monkeypatch, right, wrong, slip, line):
    monkeypatch.setattr(slips, "SECONDS", 60)  # certaines retouches bouclent sans fin
    error = attempt(medians, MEDIAN.replace(right, wrong))
    if slip is None:
        assert "étourderie" not in error.explained
    else:
        assert error.mistake == f"étourderie : {slip}"
        assert line in error.hints[0].nudge and right not in error.explained.replace(wrong, "")


def row_sums(table):
    doubled = 2 * table
    return doubled.sum(axis=0)


def test_a_faulty_expression_comes_before_a_right_one_that_could_make_up_for_it():
    table = np.array([[1, 2], [3, 5]])
    hint = slips.find_slip(row_sums, [lambda f: f(table).tolist() == [6, 16]], loose=False)
    assert hint.cause.startswith("Voyez « doubled.sum(axis=0) »")


def test_the_marker_never_searches_for_a_slip(medians, monkeypatch):
    monkeypatch.setattr("hyperplan_cours.checks.guard.Guard.elsewhere", True)
    assert "étourderie" not in attempt(medians, MEDIAN.replace("low > 1", "low < 1")).explained


def test_the_first_nan_is_located(medians):
    error = attempt(medians, "def median(v):\n    p = 0 * np.log(0)\n    return p + 1")
    assert "d'abord dans « 0 * np.log(0) »" in error.explained


def test_a_mistake_that_always_answers_the_same_is_not_named(tmp_path):
    solution = SOLUTION.replace("sorted(values) => values", "sorted(values) => [0] * 99")
    error = attempt(course(tmp_path, solution), "def median(v):\n    return 0")
    assert "valeurs non triées" not in error.explained


def test_a_result_that_the_check_cannot_read_is_shown_with_the_cause(tmp_path):
    solution = "def f(x):\n    ### BEGIN SOLUTION\n    return {'sum': x}\n    ### END SOLUTION"
    check = "from hyperplan_cours import checks\n"
    check += "check = checks.Check(f, lambda _: [(1,)], view=lambda r, x: r['sum'])\ncheck.run()"
    error = attempt(course(tmp_path, solution, check), "def f(x):\n    return {'somme': x}")
    assert "Obtenu   somme : 1" in str(error) and "KeyError : 'sum'" in str(error)


def test_a_blank_answer_stays_blank(medians):
    error = attempt(medians, "def median(v):\n    raise NotImplementedError")
    assert type(error) is NotImplementedError


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        ("return list(A[0]), A.T @ A[:, :2]", None),
        ("return A.T @ A[:, :2], A[0]", "résultats intervertis"),
        ("return A[0][:, None], A.T @ A[:, :2]", "colonne au lieu d'un vecteur"),
        ("A += 0.5; A = A - 0.5; return A[0], A.T @ A[:, :2]", "argument modifié"),
        ("return xlogy(A[0], np.e), A.T @ A[:, :2]", "appel exclu"),
    ],
)
def test_mistakes_of_form_and_compiled_functions(tmp_path, body, mistake):
    solution = "def f(A):\n    ### BEGIN SOLUTION\n    # INTERDIT : scipy.special.xlogy\n"
    solution += "    return A[0], A.T @ A[:, :2]\n    ### END SOLUTION"
    check = "from hyperplan_cours import checks\n"
    check += "check = checks.Check(f, lambda draw: [(draw.rand(4, 3),)], keeps=True)\ncheck.run()"
    answer = f"from scipy.special import xlogy\ndef f(A):\n    {body}"
    before = special.xlogy
    error = attempt(course(tmp_path, solution, check), answer)
    assert (error and error.mistake) == mistake
    assert special.xlogy is before


@pytest.mark.parametrize(
    ("got", "expected", "verdict"),
    [
        (np.array([2.0]), 2, True),
        (np.ones((2, 1)), [1, 1], False),
        (np.ones((1, 2)), [1, 1], False),
        (np.nan, 1, False),
        (1e300, np.inf, False),
        (-np.inf, -np.inf, True),
        (None, 0, False),
        ({"a": 1, "b": 2}, {"a": 1}, True),
    ],
)
def test_what_counts_as_the_same_result(got, expected, verdict):
    assert same(plain(got), plain(expected), 1e-6) is verdict


def test_an_edited_check_says_so_rather_than_blame_the_answer(medians):
    stage = Stage()
    stage.run(RIGHT)
    error = stage.failure(medians.cells["v1"].public.replace("[3, 1, 2]", "[3, 1, 7]"))
    assert "ne sont plus ceux de ses réponses" in str(error)
    assert "hyperplan devoirs" in str(stage.failure(CHECK))


def test_recording_is_stable_and_follows_new_cases(tmp_path):
    course(tmp_path)
    before = (tmp_path / "tp.ipynb").read_bytes()
    assert publish(tmp_path) == 0 and (tmp_path / "tp.ipynb").read_bytes() == before
    edit(tmp_path, "[3, 1, 2]", "[3, 1, 7]")
    assert publish(tmp_path) == 0
    assert attempt(load_master(tmp_path / "tp.ipynb"), RIGHT, hidden=True) is None


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("]) / 2", "]) / 3", "ne rend plus les réponses enregistrées"),
        ("=> values", "=> sorted(values)", "aucun cas visible n'arrête l'erreur"),
        ("#   sorted(values)", "#   sort(values)", "n'est pas dans la solution"),
        ("len(values)", "len(value)", "NameError"),
        ("own.n + 1", "own.m + 1", "ne se calculent pas"),
    ],
)
def test_a_broken_master_is_refused_and_nothing_is_written(tmp_path, capsys, old, new, cause):
    course(tmp_path)
    edit(tmp_path, old, new)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")}
    assert publish(tmp_path, "--sel", "neuf") == 1
    assert cause in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*.ipynb")}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ne limite pas le temps de calcul")
def test_an_endless_loop_is_stopped():
    assert isinstance(Stage(seconds=0.05).failure("while True: pass"), Overtime)


def test_the_salt_goes_into_the_master_and_the_handout(tmp_path):
    salt = 'été "27" \\ # 1'
    write_master(tmp_path)
    assert publish(tmp_path, "--sel", salt) == publish(tmp_path) == 0
    path = tmp_path / "énoncés" / "tp.ipynb"
    handout = nbformat.read(path, as_version=4)
    assert load_master(tmp_path / "tp.ipynb").salt == salt
    assert read_personal(cell.source for cell in handout.cells) == Personal("", salt)
    handout.cells[0].source = handout.cells[0].source.replace('""', '"E7"', 1)
    nbformat.write(handout, path)
    assert publish(tmp_path) == 1  # un énoncé signé est une copie commencée


def test_the_model_answer_and_its_rubric(medians):
    question, mine = medians.questions[1], Personal("E7", "sel")
    assert question.model_answer().startswith(
        r"La médiane des entiers de 1 à $6$ vaut $\tfrac{7}{2}$."
    )
    assert f"à ${mine.choose('q2', n=range(6, 50)).n}$" in question.model_answer(mine)
    assert question.rubric == [("Calcul, avec $0{,}5$", 3), ("Conclusion", 1.5), ("Unité", 0.5)]
    assert read_personal(cell["source"] for cell in medians.solved(mine)) == mine


def test_a_version_depends_on_identifier_and_salt_and_never_changes():
    seeds = {Personal(name, salt).seed("tp") for name in ("a", "b") for salt in ("", "x")}
    assert len(seeds) == 4
    assert Personal("", "x").seed("tp") == 0
    # Les huit premiers chiffres de : printf '["x", "a", "tp"]' | sha256sum
    assert Personal("a", "x").seed("tp") == 0xC4617321


@pytest.mark.parametrize(
    "line",
    ['IDENTIFIER = "É 12"', "IDENTIFIER='e12'  # moi", 'IDENTIFIER = ""\nIDENTIFIER = "E12"'],
)
def test_an_identifier_is_read_as_typed(line):
    assert read_personal([line]).identifier == "e12" and is_identity(line)


def test_an_identifier_is_never_executed():
    assert read_personal(["IDENTIFIER = exit()"]) == Personal()
    assert read_personal(["IDENTIFIER = 2041"]) == Personal("2041")
    assert not is_identity('IDENTIFIER = "a"\nx = 1')


def test_a_handout_needs_neither_nbgrader_nor_jupyter():
    code = "import sys, hyperplan_cours.checks, hyperplan_cours.personal\n"
    code += (
        "assert not {'nbgrader', 'IPython', 'nbformat', 'scipy', 'hyperplan'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_stale_pattern_is_reported_in_one_run(tmp_path, capsys):
    write_master(tmp_path, SOLUTION.replace("#   sorted(", "#   sort(").replace("#   (n", "#   (m"))
    (tmp_path / "tp2.ipynb").write_bytes((tmp_path / "tp.ipynb").read_bytes())
    assert publish(tmp_path) == 1
    assert capsys.readouterr().err.count("n'est pas dans la solution") == 4


def test_answers_are_recorded_again_on_request(tmp_path):
    course(tmp_path)
    edit(tmp_path, "]) / 2", "]) / 3")
    assert publish(tmp_path, "--reenregistrer") == 0
    third = RIGHT.removesuffix("2") + "3"
    assert attempt(load_master(tmp_path / "tp.ipynb"), third, hidden=True) is None


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("# Médiane ({{ points }} points)", "# Médiane (5 points)"),
        (
            "{{ points code }} + {{ points 2 }} = {{ points total }}, ou {{ points 1-2 }}",
            "5 + 5 = 10, ou 10",
        ),
        (
            "Les fonctions valent 5 points. Tirez 200 points.",
            "Les fonctions valent 5 points. Tirez 200 points.",
        ),
        ("Les fonctions valent 60 points.", None),
        ("# Médiane (6 points)", None),
        ("| Tout | 1 et 2 | 12 | 1 h |", None),
        ("{{ points 3 }}", None),
    ],
)
def test_a_total_of_points_is_computed_or_right(tmp_path, capsys, text, written):
    write_master(tmp_path)
    notebook = nbformat.read(tmp_path / "tp.ipynb", 4)
    notebook.cells.insert(0, new_markdown_cell(text))
    nbformat.write(notebook, tmp_path / "tp.ipynb")
    assert publish(tmp_path) == (written is None)
    if written:
        assert nbformat.read(tmp_path / "énoncés/tp.ipynb", 4).cells[0].source == written
    else:
        claim = text.removeprefix("Les fonctions ").removesuffix(" 1 h |").rstrip(".")
        assert claim in capsys.readouterr().err


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        ("return sum((x - sum(v) / 4) ** 2 for x in v) ** 0.5", "étape : la moyenne"),
        ("return v[0] if np.log(-v[0]) > 0 else v[1]", "comparaison avec nan"),
        ("m = np.mean(v)\n    return np.abs(v - m).sum()", "étape : les carrés des écarts"),
        (
            "return sum([(x - np.mean(v)) ** 2 for x in v]) ** 0.3",
            "après l'étape : les carrés des écarts",
        ),
    ],
)
def test_the_first_intermediate_quantity_that_differs_is_named(tmp_path, body, mistake):
    solution = """def f(v):
    ### BEGIN SOLUTION
    # ÉTAPE : la moyenne : v.mean()
    # ÉTAPE : les carrés des écarts : (v - v.mean()) ** 2
    return v.std() * len(v) ** 0.5
    ### END SOLUTION"""
    check = "from hyperplan_cours import checks\n"
    check += "check = checks.Check(f, lambda draw: [(draw.rand(n),) for n in (3, 5)])\ncheck.run()"
    assert attempt(course(tmp_path, solution, check), f"def f(v):\n    {body}").mistake == mistake
