"""Les images fixes des laboratoires des chapitres 4, 7 et 9."""

import numpy as np
from matplotlib.axes import Axes
from scipy.stats import norm

from hyperplan.classifiers import LinearSeparator
from hyperplan.viz.lab.presets import Settings
from hyperplan.viz.plots import evaluate_on_grid, plot_boundary, plot_data
from hyperplan.viz.style import BLUE, GREEN, INK, ORANGE, PURPLE


def bells(ax: Axes, settings: Settings) -> None:
    x, t = np.linspace(2, 15, 1301), settings["threshold"]
    for key, name, color, y in (
        ("edible", "comestibles", BLUE, 1),
        ("toxic", "vénéneux", ORANGE, -1),
    ):
        q, sample = norm.pdf(x, *settings[key]) / 2, settings.get("sample", {"x": [], "y": []})
        ax.plot(x, q, "-" if y > 0 else "--", color=color, label=name)
        ax.fill_between(x, q, where=y * (x - t) <= 0, color=color, alpha=0.5)
        picked = np.compress(np.equal(sample["y"], y), sample["x"])
        ax.plot(picked, 0 * picked - 0.012, "o" if y > 0 else "^", color=color)
    ax.axvline(t, color=INK, label="seuil")
    ax.set(xlabel="diamètre du chapeau (cm)", yticks=[])
    ax.legend()


def _split(ax: Axes) -> Axes:
    """Pousse ``ax`` à droite, et renvoie la moitié gauche."""
    grid = ax.figure.add_gridspec(1, 2)
    ax.set_subplotspec(grid[1])
    return ax.figure.add_subplot(grid[0])


def bowl(ax: Axes, settings: Settings) -> None:
    X, y, side = np.array(settings["X"]), settings["y"], _split(ax)
    plot_data(X, y, ax, legend=False, s=16).set(title="Au sol", xlim=(-3, 3), ylim=(-2.6, 2.6))
    plot_data(np.c_[X[:, 0], (X**2).sum(axis=1)], y, side, legend=False, s=16)
    side.set(title="Là-haut, de profil", ylabel="hauteur", aspect="auto")
    if "height" in settings:
        side.axhline(settings["height"], color=GREEN)
        plot_boundary(lambda Z: settings["height"] - (Z**2).sum(axis=1), ax)
    for x in settings.get("pair", []):
        ax.arrow(0, 0, *x, width=0.05, color=PURPLE, length_includes_head=True, zorder=4)


def region(ax: Axes, settings: Settings) -> None:
    X, y, w = np.array(settings["X"]), np.array(settings["y"]), settings["w"]
    plot_data(X, y, ax, legend=False).set(title="Les exemples", xlim=(-3, 3), ylim=(-3, 3))
    for b in (-1, 0, 1):
        plot_boundary(LinearSeparator(w, b), ax, fill=False, linestyle="--" if b else "-")
    side = _split(ax)
    side.set(title="Les vecteurs $w$", xlabel="$w_1$", ylabel="$w_2$", xlim=(0, 2), ylim=(0, 2))
    lowest = evaluate_on_grid(lambda W: (y * (W @ X.T)).min(axis=1), side)
    side.contourf(*lowest, [1, 99], colors=GREEN, alpha=0.3)
    for (u, v), sign in zip(X, y, strict=True):
        side.axline((sign / u, 0), (0, sign / v), color=BLUE if sign > 0 else ORANGE, lw=0.4)
    side.arrow(0, 0, *w, width=0.015, color=PURPLE, length_includes_head=True, zorder=4)
