"""Les schémas : des boîtes reliées par des flèches, et un champignon coté."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch

from hyperplan.viz.style import BLUE, GRAY, GREEN, INK, LIGHT_BLUE, LIGHT_ORANGE, ORANGE, PURPLE


def plot_flow(rows: Mapping[str, tuple[str, str, str]], ax: Axes | None = None) -> Axes:
    """Dessine une ligne « entrée → traitement → sortie » sous chaque titre de ``rows``.

    Examples
    --------
    >>> ax = plot_flow({"Apprendre": ("$S$", "algorithme", "$h$")}, plt.subplots()[1])
    >>> len(ax.patches)
    3
    """
    ax = ax or plt.gca()
    for row, (title, texts) in enumerate(rows.items()):
        y = -1.6 * row
        ax.text(-1.35, y + 0.58, title, weight="bold")
        for column, text in enumerate(texts):
            x = 3.5 * column
            face, edge = (INK, INK) if column == 1 else ("#F2F2F2", GRAY)
            shape = "round,pad=0.1"
            ax.add_patch(FancyBboxPatch((x - 1.25, y - 0.33), 2.5, 0.66, shape, fc=face, ec=edge))
            ax.text(x, y, text, ha="center", va="center", color="white" if column == 1 else INK)
            if column:
                ax.annotate("", (x - 1.4, y), (x - 2.1, y), arrowprops={"arrowstyle": "-|>"})
    ax.set(xlim=(-1.45, 8.45), ylim=(1.05 - 1.6 * len(rows), 0.9))
    ax.set_axis_off()
    return ax


def plot_mushroom(position: float, stem: float, cap: float, label: int, ax: Axes) -> None:
    """Dessine à l'abscisse ``position`` un champignon, la hauteur de son pied et son diamètre.

    Examples
    --------
    >>> ax = plt.subplots()[1]
    >>> plot_mushroom(0, stem=6, cap=9, label=1, ax=ax)
    >>> len(ax.patches)
    2
    """
    face, edge = (LIGHT_BLUE, BLUE) if label > 0 else (LIGHT_ORANGE, ORANGE)
    angles = np.linspace(0, np.pi, 40)
    ax.fill(position + np.array([-0.8, -0.55, 0.55, 0.8]), [0, stem, stem, 0], fc=face, ec=edge)
    ax.fill(position + cap / 2 * np.cos(angles), stem + cap / 3 * np.sin(angles), fc=face, ec=edge)
    tall, wide = (
        {"arrowstyle": "<->", "shrinkA": 0, "shrinkB": 0, "color": c} for c in (GREEN, PURPLE)
    )
    top = stem + cap / 3 + 0.6
    ax.annotate("", (position + 1.5, 0), (position + 1.5, stem), arrowprops=tall)
    ax.annotate("", (position - cap / 2, top), (position + cap / 2, top), arrowprops=wide)
    ax.text(position + 1.9, stem / 2, "$x_1$", va="center", color=GREEN)
    ax.text(position, top + 0.4, "$x_2$", ha="center", color=PURPLE)
