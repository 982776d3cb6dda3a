"""La page de correction dans un vrai navigateur, les statistiques, et le rendu des réponses."""

import base64
import json
import shutil

import pytest
from marking_helpers import (
    GOOD,
    enter,
    feedback_of,
    filled,
    hand_in,
    load,
    mark,
    rows_of,
    small_course,
    summary_of,
    totals,
    without_running,
)
from nbformat.v4 import new_code_cell

from hyperplan_cours.cli import main
from hyperplan_cours.marking.reports.rendering import display, prose

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><circle r="30"/></svg>'
HOSTILE = "</script><script>document.title = 'pris'</script> <img src=x onerror=alert(1)> <!--"
HOSTILE += ' <b onclick="alert(2)" id="note">gras</b> <style>* {display: none}</style>'
ANSWERS = {"Ana": "Parce que $2^2 = 4$.", "Bob": HOSTILE, "Zoé & <b>": "Voilà."}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("page")
    handout = small_course(root)
    for student, text in ANSWERS.items():
        wrong = {} if student == "Ana" else {"q2": "x # faux : signe oublié"}
        hand_in(root / "remises", student, filled(handout, GOOD | {"q3": text} | wrong))
    return root


@pytest.fixture
def root(course, tmp_path, monkeypatch):
    without_running(monkeypatch)
    root = shutil.copytree(course, tmp_path / "classe")
    assert mark(root) == 0
    return root


@pytest.fixture
def sit(root, visit):
    """Un correcteur s'installe, dans son propre navigateur."""

    def open_page(name):
        page = visit(root / "notes" / "reponses-tp.html")
        page.keyboard.type(f"{name}\n")
        return page

    return open_page


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def save(page, root, name=None):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as(root / "notes" / (name or download.value.suggested_filename))


@pytest.mark.slow
def test_marking_by_keyboard_survives_a_reload_and_reaches_the_totals(root, sit):
    page = sit("Marie")
    assert "contient les solutions" in page.inner_text("header")
    assert "La réponse modèle" in page.inner_text("#model")
    assert "Question 3. Expliquer" in page.text_content("#statement")
    assert page.locator("#answer math, #rubric math").count() == 2
    press(page, "1 c")
    page.keyboard.type('=Concluez "mieux"; δ.')
    press(page, "Escape Enter 2 Alt+1")
    page.reload()
    assert (page.inner_text("#name"), page.inner_text("#count")) == ("Bob", "2 / 3")
    assert page.get_attribute("#rubric button >> nth=1", "aria-pressed") == "true"
    save(page, root, "saisie-z.csv")
    press(page, "n")
    page.keyboard.type("25")
    assert page.inner_text("nav [aria-current] .points") == "1"  # ni effacée, ni le « 2 » du début
    assert "« 25 » n'est pas une note" in page.inner_text("#message")
    press(page, "Escape ArrowRight")
    assert page.inner_text("#message") == ""
    press(page, "ArrowLeft")
    assert (page.input_value("#note"), page.inner_text("#save")) == ("1", "Enregistrer")
    page.fill("#note", "2,5")
    press(page, "Enter t")
    save(page, root, "saisie-a.csv")  # lu avant le premier, qu'il remplace pourtant
    assert (mark(root), list(totals(root).values())) == (0, ["9", "5,5", "6"])
    assert rows_of(root, "Bob")[3]["correcteur"] == "Marie"
    assert '=Concluez "mieux"; δ.' in feedback_of(root, "Bob")
    enter(root, {"Zoé & <b>": "1"})
    assert mark(root) == 0
    page.reload()  # le brouillon a été reçu : la page montre le registre
    assert (page.input_value("#note"), page.inner_text("#save")) == ("1", "Enregistrer")


@pytest.mark.slow
def test_two_assistants_share_the_copies_and_settle_a_disagreement(root, sit, capsys):
    pages, shares = [sit("Marie"), sit("Noé")], []
    for part, page in enumerate(pages):
        page.select_option("#share", f"{part}/2")
        shares += page.locator("nav button span:first-child").all_inner_texts()
        press(page, "t Enter t")
        page.select_option("#share", "0/1")
        page.click("nav button:has-text('Ana')")
        page.fill("#note", str(part))
        save(page, root)
    assert sorted(shares) == list(ANSWERS)
    assert (mark(root), list(totals(root).values())) == (1, ["à corriger", "6", "6"])
    assert "Marie donne 0 ; Noé donne 1" in capsys.readouterr().err
    page.reload()
    assert "Marie donne 0 ; Noé donne 1" in page.inner_text("#alert")
    press(page, "1")
    save(page, root, "saisie-accord.csv")
    assert (mark(root), totals(root)["Ana"]) == (0, "9")

    hand_in(root / "remises", "Ana", filled(root / "tp.ipynb", GOOD))
    assert mark(root) == 1
    page.reload()
    page.click("#confirm")
    save(page, root, "saisie-relue.csv")
    assert (mark(root), summary_of(root, "Ana")["état"]) == (0, "corrigée")


@pytest.mark.slow
def test_answers_stay_text_and_names_can_be_hidden(root, sit):
    page = sit("Marie")
    press(page, "ArrowRight")
    assert "<script>document.title" in page.inner_text("#answer") and page.title() != "pris"
    assert page.locator("#answer :is(script, style, img, [onclick], [id])").count() == 0
    page.check("#anonymous")
    assert not any(name in page.inner_text("body") for name in ANSWERS)


def test_the_student_reads_the_criteria_under_a_summary_of_the_term(term, tp1, tp2, visit):
    page = visit(term / "notes" / "reponses-tp1.html")
    page.keyboard.type("Marie\n")
    press(page, "q")
    assert "42" in page.inner_text("#experiment")  # ce que la réponse commente
    press(page, "1")
    save(page, term)
    assert tp2.mark() == 0
    page = visit(term / "notes/retours/Ana Roy.html", viewport={"width": 360, "height": 700})
    assert page.locator(".term td").all_inner_texts() == [
        *["Travail tp1", "9 / 10", "Travail tp2", "en cours de correction"]
    ]
    assert page.locator(".rubric td").all_inner_texts() == [
        *["Le calcul", "acquis", "2 / 2", "La conclusion", "manqué", "0 / 1"]
    ]
    page.click(".term a >> nth=1")
    assert 0 <= page.locator("h2 >> nth=1").bounding_box()["y"] < 100
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_every_line_of_a_copy_is_on_the_marking_page(root):
    notebook = filled(root / "tp.ipynb", GOOD | {"q1": "# " + "x" * 60_000 + "\nfin_du_code = 1"})
    notebook["cells"].insert(0, new_code_cell('SALT = ""; import ligne_glissee'))
    hand_in(root / "remises", "Ana", notebook)
    assert mark(root) == 0
    page = (root / "notes" / "reponses-tp.html").read_text("utf-8")
    assert "fin_du_code" in page and "ligne_glissee" in page


def test_a_late_copy_moves_nobody_to_another_share(root, sit):
    def share():
        page = sit("Marie")
        page.select_option("#share", "0/2")
        return set(page.locator("nav button span:first-child").all_inner_texts())

    before = share()
    for student in ("Eva", "Max", "Tom", "Uma"):
        hand_in(root / "remises", student, filled(root / "tp.ipynb", GOOD))
    assert mark(root) == 0
    assert share() & set(ANSWERS) == before


def test_statistics_give_the_marks_the_hard_questions_and_the_mistakes(root, visit):
    enter(root, {"Ana": "3", "Bob": "2"})
    assert mark(root) == 0
    page = visit(root / "notes" / "statistiques-tp.html", viewport={"width": 375, "height": 700})
    assert "Moyenne : 7,5" in page.inner_text(".total").replace("\xa0", " ")  # 10 et 5
    assert page.locator(".histogram li").all_inner_texts() == [*[""] * 5, "1", "", "", "", "1"]
    assert page.locator(".questions td.points").all_inner_texts() == ["33 %", "83 %", "100 %"]
    assert page.inner_text(".mistakes tr >> nth=1").split() == [
        *["signe", "oublié", "Question", "2.", "Quadrupler", "2"]
    ]
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_an_identifier_used_twice_is_told_to_the_teacher_alone(root, capsys):
    master = load(root / "corriges" / "tp.ipynb")
    identity = new_code_cell('IDENTIFIER = ""\nSALT = "automne"')
    master["cells"].insert(1, identity)
    (root / "corriges" / "tp.ipynb").write_text(json.dumps(master))
    assert main(["devoirs", "--corriges", str(root / "corriges"), "--sortie", str(root)]) == 0
    for student, identifier in zip(ANSWERS, ("A 12", "a12", ""), strict=True):
        notebook = filled(root / "tp.ipynb", {"q3": "Oui."})
        notebook["cells"][1]["source"] = f'IDENTIFIER = "{identifier}"\nSALT = "automne"'
        hand_in(root / "remises", student, notebook)
    assert mark(root) == 0
    assert "« a12 » sert à Ana ; Bob" in capsys.readouterr().err
    assert summary_of(root, "Zoé & <b>")["remarques"] == "aucun identifiant"
    assert "a12" not in feedback_of(root, "Ana")
    assert rows_of(root, "Ana")[1]["état"] == "sans réponse"


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            '<img src="attachment:p.png" width="300">',
            'width="300" src="data:image/png;base64,AAAA"',
        ),
        ("![](attachment:d.svg)", base64.b64encode(SVG.encode()).decode()),
        ("Donc\n\\begin{align}\na &= b \\\\\n- c &= d\n\\end{align}\nfin", "<mtable"),
        ("$$\\begin{aligned} a &= b \\end{aligned}$$", "<mtable"),
        ("\\begin{equation} x = 1 \\tag{3} \\label{e} \\end{equation}", "<mtext>(3)</mtext>"),
        ("$\\arg\\min_w \\Big\\lVert w \\Big\\rVert^2$", "‖"),
        ("$0{,}05$", "<mn>0</mn><mtext>,</mtext><mn>05</mn>"),
        ("$\\boxed{x < 1}$ et x<sub>i</sub>", "<sub>i</sub>"),
        ("`\\begin{a} x \\end{a}`", "<code>\\begin{a} x \\end{a}</code>"),
    ],
)
def test_what_jupyter_shows_is_shown(source, shown):
    page = prose(source, {"p.png": {"image/png": "AAAA"}, "d.svg": {"image/svg+xml": [SVG]}})
    assert shown in page and "notice" not in page


@pytest.mark.parametrize(
    "source",
    ["![](figure.png)", "$\\inconnue{x}$", "$\\def\\a{\\a}\\a$", "mot " * 20_000],
    ids=["image", "commande", "macro", "long"],
)
def test_what_cannot_be_shown_leaves_a_notice(source):
    assert 'class="notice"' in prose(source)


def test_outputs_take_their_richest_harmless_form():
    table = '<style>td {}</style><table onclick="x()"><tr><td>0,5</td></tr></table>'
    assert "<table><tbody><tr><td>0,5" in display({"text/html": table, "text/plain": "brut"})
    assert "data:image/svg+xml;base64," in display({"image/svg+xml": SVG})
    assert "<mfrac>" in display({"text/latex": "$\\frac12$"})
    page = display({"text/html": "<script>plot()</script>", "text/plain": "<Figure>"})
    assert "&lt;Figure&gt;" in page and "sortie interactive" in page and "plot()" not in page
