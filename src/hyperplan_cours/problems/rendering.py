"""Un problème ou un quiz, en HTML, et la figure d'un problème."""

import io
from collections.abc import Callable
from html import escape
from itertools import cycle
from math import ceil
from typing import Any

import numpy as np
from markdown_it import MarkdownIt
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from mdit_py_plugins.dollarmath import dollarmath_plugin

from hyperplan import viz
from hyperplan_cours.problems.model import Plot, Sketch

INSTRUCTIONS = (
    "La calculatrice est permise. Donnez une valeur exacte, ou arrondie à trois décimales, et "
    "montrez votre calcul. Une borne s'arrondit dans le sens qui la laisse vraie. Dans un "
    "problème, vous pouvez admettre le résultat d'une question pour traiter les suivantes."
)
FIGURE_TEXT = "Les exemples du tableau, numérotés : ronds positifs, triangles négatifs."


def _formula(source: str, options: dict[str, Any]) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(escape(source, quote=False))


def markdown(formula: Callable[[str, dict[str, Any]], str]) -> MarkdownIt:
    """Le Markdown des problèmes, dont ``formula`` écrit les formules."""
    return MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, renderer=formula)


MARKDOWN = markdown(_formula)


def html(text: str) -> str:
    """Traduit du Markdown ; les formules prennent les délimiteurs de MathJax et de Moodle."""
    return MARKDOWN.render(text).strip()


def points(count: float) -> str:
    return f"{count:g} point{'s' * (count >= 2)}".replace(".", ",")


def _draw_examples(ax: Axes, sketch: Sketch) -> None:
    X, y = np.array(sketch.X, dtype=float), np.array(sketch.y)
    (left, bottom), (right, top) = X.min(0) - 1.4, X.max(0) + 1.4
    ax.set(aspect="equal", xlabel="x₁", ylabel="x₂", xlim=(left, right), ylim=(bottom, top))
    ax.set(xticks=range(ceil(left), ceil(right)), yticks=range(ceil(bottom), ceil(top)))
    for label, marker, color in (1, "o", viz.BLUE), (-1, "^", viz.ORANGE):
        ax.plot(*X[y == label].T, marker, color=color, markersize=7, zorder=3)
    for number, x in enumerate(X, 1):
        ax.annotate(str(number), x, xytext=(5, 5), textcoords="offset points")
    if sketch.line:
        w, b = np.array(sketch.line[0], dtype=float), float(sketch.line[1])
        for level in (-1, 0, 1) if sketch.band else (0,):
            foot = (level - b) * w / (w @ w)
            style = "--" if level else "-"
            ax.axline(foot, foot + (-w[1], w[0]), color=viz.INK, lw=1.1, ls=style)
        ax.set(xlim=(left, right), ylim=(bottom, top))


def _draw_curves(ax: Axes, plot: Plot) -> None:
    for (label, x, y), style in zip(plot.curves, cycle(["-", "--", ":"])):
        ax.plot(x, y, style, color=viz.INK, lw=1.2, label=label)
    ax.set(xlabel=plot.xlabel, ylabel=plot.ylabel, xscale=plot.xscale)
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(lambda v, _: f"{v:g}".replace(".", ",").replace("-", "−"))
    if len(plot.curves) > 1:
        ax.legend()


def picture(sketch: Sketch | Plot, kind: str) -> bytes:
    """Dessine la figure, au format ``kind`` : svg, pdf ou png."""
    buffer = io.BytesIO()
    with rc_context({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "figure"}):
        if isinstance(sketch, Sketch):
            figure = Figure(figsize=(3.0, 2.7), dpi=130)
            _draw_examples(figure.add_axes((0.18, 0.17, 0.79, 0.8)), sketch)
        else:
            figure = Figure(figsize=(5.0, 2.2), dpi=130, layout="constrained")
            _draw_curves(figure.add_subplot(), sketch)
        figure.axes[0].grid(color="#DDDDDD")
        figure.savefig(buffer, format=kind)
    return buffer.getvalue()
