"""Du LaTeX au MathML : rien ne se perd, et une formule ne se coupe qu'où elle le peut."""

import re
from html import unescape
from unicodedata import normalize
from xml.etree.ElementTree import fromstring

import pytest
from latex2mathml.converter import convert
from project import ROOT

from hyperplan_cours.book.colours import notebook_colours
from hyperplan_cours.book.mathml import glue_punctuation, mathml
from hyperplan_cours.book.notebooks.plain import read_page
from hyperplan_cours.book.sources import notebooks
from hyperplan_cours.problems.bank import BANK
from hyperplan_cours.problems.papers import public

# Les deux convertisseurs n'écrivent pas toujours un même signe avec le même caractère.
SPELLINGS = str.maketrans("·∣∥^~∼⟂-∗’⋯", "⋅|‖ˆ˜˜⊥−*'…")


def text_of(markup):
    text = unescape(re.sub(r"<[^<>]*>", "", markup)).translate(SPELLINGS)
    return re.sub(r"[\s\u2061-\u2063\ufe00]", "", normalize("NFKC", text.replace("⋅⋅⋅", "…")))


def book_formulas():
    pages = [*notebooks(ROOT), *ROOT.glob("chapters/**/*.md"), *ROOT.glob("diapos/*.md")]
    cells = [cell for path in pages for cell in read_page(path).cells]
    texts = [cell.source for cell in cells if cell.cell_type == "markdown"]
    texts += [cell.metadata.get("caption", "") for cell in cells]
    for problem in (problem for kind in BANK for problem in public(kind)[-1:]):
        texts += [problem.statement, *(f"{part.text} {part.solution}" for part in problem.parts)]
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`|^> ", "", "\n".join(texts))
    return {(tex, len(mark) == 2) for mark, tex in re.findall(r"(\$\$?)([^$]+)\1", prose)}


@pytest.mark.slow
def test_every_formula_of_the_book_keeps_the_symbols_that_another_converter_reads():
    def theirs(tex):
        tex = re.sub(r"\\(begin|end)\{(aligned|gathered)\}", r"\\\1{matrix}", tex)
        tex = re.sub(r"\\textcolor\{\w+\}|\\[bB]igg?[lr]?(?![a-z])|\[[\d.]+(ex|pt|em)\]", "", tex)
        return text_of(convert(tex.replace(r"\arg", r"\operatorname{arg}")))

    formulas = book_formulas()
    assert len(formulas) > 2500
    pairs = [(tex, text_of(mathml(tex, display)), theirs(tex)) for tex, display in formulas]
    assert [pair for pair in pairs if pair[1] != pair[2]] == []


def pieces(tex, display=False):
    row = fromstring(mathml(tex, display)).findall(".//*[@class='breakable']/mrow")
    return ["".join(group.itertext()) for group in row or fromstring(mathml(tex))]


def test_a_formula_breaks_at_its_weakest_joints_as_tex_would():
    assert "breakable" not in mathml("a + b = c")
    assert pieces(r"f(x + y) = \|a - b\|^2 + g(u, v) + c") == ["f(x+y)=", "‖a−b‖2+", "g(u,v)+", "c"]
    assert pieces(r"a + b + c = d + e, \qquad u + v + w = z", True) == ["a+b+c=d+e,", "u+v+w=z"]
    assert pieces("a + b + c + d + e = u + v + w + x + y", True) == ["a+b+c+d+e", "=u+v+w+x+y"]
    assert pieces(r"f = \sum " + "x" * 30, True) == ["f", "=∑" + "x" * 30]
    assert pieces(r"\big\{" + "x" * 30 + r"\big\}.", True) == ["{" + "x" * 30 + "}."]
    assert len(pieces("(" + ", ".join("abcdefghijklmnopqrstuvwxyz") + ")")) > 1


def test_a_matrix_a_table_and_what_delimiters_embrace_stay_in_one_piece():
    long = " + ".join("abcdefghijklmn")
    assert len(pieces(rf"\left({long}\right)", True)) == 1
    for name, columns in ("array", "{cc}"), ("pmatrix", ""), ("cases", ""):
        tex = rf"\begin{{{name}}}{columns} {long} & 1 \\ 2 & 3 \end{{{name}}}"
        assert len(pieces(tex, True)) == 1 and "lines" not in mathml(tex, True)
    assert 'class="lines"' in mathml(rf"\begin{{aligned}} x &= {long} \end{{aligned}}", True)


def test_a_colour_takes_the_name_that_the_stylesheet_knows_even_across_lines():
    for name in ("blue", "orange", "green", "purple"):
        root = fromstring(mathml(rf"\textcolor{{{name}}}{{a + b + c + d + e + f}} = 0"))
        assert "".join("".join(n.itertext()) for n in root.iter() if n.get("class") == name) == (
            "a+b+c+d+e+f"
        )
    assert notebook_colours(r"$\textcolor{green}{\{a + \textcolor{blue}{b}} c$") == (
        r"${\color{#008F68}{\{a + {\color{#1F7FC1}{b}}}} c$"
    )


@pytest.mark.parametrize(
    "tex",
    [
        r"a &= b \\ c &= d",
        r"\begin{align*} a &= b \\[2pt] c &= d \nonumber \end{align*}",
        r"\begin{equation}\begin{split} a &= b \\ c &= d \end{split}\end{equation}",
    ],
)
def test_the_usual_ways_to_align_give_the_same_lines(tex):
    assert mathml(tex, True) == mathml(r"\begin{aligned} a &= b \\ c &= d \end{aligned}", True)


def test_each_alphabet_has_its_own_letters():
    letters = fromstring(mathml(r"\mathbf w \mathbf{1} \mathbb R \mathcal{H} \mathtt G")).itertext()
    assert "".join(letters).replace("\ufe00", "") == "𝐰𝟏ℝℋ𝙶"


def test_a_decimal_number_is_one_number():
    numbers = fromstring(mathml("x_{1,2} = 1{,}5^2 + (0{,}25, 3)")).iter("mn")
    assert [number.text for number in numbers] == ["1", "2", "1,5", "2", "0,25", "3"]


def test_markup_in_a_formula_stays_text():
    assert "<b>" not in mathml(r"\text{<b>a</b> \&}<b>")


@pytest.mark.parametrize("tex", [r"\inconnue x", r"\frac{a}{b", r"\left( x", "x^"])
def test_a_faulty_formula_is_quoted(tex):
    with pytest.raises(ValueError, match=re.escape(f"« {tex} »")):
        mathml(tex)


def test_punctuation_stays_with_its_formula():
    x = f'<span class="math">{mathml("x")}</span>'
    assert glue_punctuation(f"si {x} et ({x}), alors") == (
        f'si {x} et <span class="nobreak">({x}),</span> alors'
    )
    long = f'<span class="math">{mathml("h = a + b + c + d + e")}</span>'
    glued = glue_punctuation(f"{long}\xa0; donc")
    assert glued.endswith("<mtext>\xa0;</mtext></mrow></math></span></span> donc")
