import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from hyperplan import LinearSeparator, viz


@pytest.fixture(autouse=True)
def isolated_figures():
    plt.switch_backend("agg")
    with plt.rc_context():
        yield
    plt.close("all")


def draw(n):
    if n == 0:
        raise ValueError("n est <nul>")
    plt.subplots(figsize=(2, 1))[1].bar(range(n), 1)
    return f"{n} barres"


def test_ticks_have_decimal_commas():
    viz.use_style()
    figure, ax = plt.subplots()
    ax.set(xlim=(0, 1), xticks=[0.25, 0.5])
    figure.canvas.draw()
    assert [label.get_text() for label in ax.get_xticklabels()] == ["0,25", "0,50"]


def test_the_drawn_boundary_is_the_separator():
    ax = viz.plot_data([[0, 0], [3, 3]], [-1, 1])
    viz.plot_boundary(LinearSeparator([1, 2], -4), ax, fill=False)
    vertices = ax.collections[-1].get_paths()[0].vertices
    assert len(vertices) > 10
    np.testing.assert_allclose(vertices @ [1, 2], 4, atol=1e-9)


def test_data_that_cannot_be_drawn_is_refused():
    with pytest.raises(ValueError, match="deux attributs"):
        viz.plot_data(np.zeros((2, 3)), [-1, 1])


def test_the_live_slider_recomputes_and_shows_errors():
    control, view = viz.Slider(draw, n=viz.Parameter("n", [0, 2, 5]))._widget().children
    before = view.value
    control.value = 2
    assert "5 barres" in view.value and "2 barres" in before
    control.value = 0
    assert "n est &lt;nul&gt;" in view.value
    assert plt.get_fignums() == []


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: viz.Slider(draw), "un ou deux"),
        (lambda: viz.Slider(draw, n=[1, 2]), "Parameter"),
        (lambda: viz.Slider(lambda n: None, n=viz.Parameter("n", [1, 2])), "une figure"),
        (lambda: viz.Parameter("n", [1]), "deux valeurs"),
        (lambda: viz.Parameter("n", [1, 2], start=3), "start=3"),
        (lambda: viz.Slider(draw, n=viz.Parameter("n", range(1, 99))).html(), "98 images"),
    ],
)
def test_a_badly_described_slider_is_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_a_table_keeps_its_index_integers_and_bars():
    frame = pd.DataFrame({"k": [3], "taux": [-0.25], "vide": [np.nan]}, index=["a|b"])
    cells = repr(viz.Table(frame, digits=2)).splitlines()[-1].replace(" ", "")
    assert cells == r"|a\|b|3|−0,25|—|"


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        ([1.001, 1.002, 1.003], ["1,001", "1,002", "1,003"]),
        ([1e-14, 1e-13], ["0,00000000000001", "0,0000000000001"]),
        ([0.1 + 0.2 - 0.3, 1234.5, 1 / 3, np.inf], ["0", "1234,5", "0,333", "∞"]),
    ],
)
def test_close_values_get_distinct_labels_and_the_right_start(values, texts):
    parameter = viz.Parameter("t", values, start=values[-1])
    assert parameter.texts == texts and parameter.start == len(values) - 1


def test_a_slider_needs_nothing_that_ipywidgets_7_lacks(monkeypatch):
    monkeypatch.delattr("ipywidgets.Widget._repr_mimebundle_", raising=False)
    bundle = viz.Slider(draw, n=viz.Parameter("n", [2, 5]))._repr_mimebundle_()
    assert bundle["application/vnd.jupyter.widget-view+json"]["model_id"]


def test_a_table_spaces_the_thousands_of_long_integers():
    rows = repr(viz.Table({"n": [2009, 20_000, -1_048_576]})).splitlines()[2:]
    assert [row.strip("| ") for row in rows] == ["2009", "20\u00a0000", "−1\u00a0048\u00a0576"]
