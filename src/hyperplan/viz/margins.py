"""Les dessins des machines à vecteurs de support : la bande de la marge et le tube."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from hyperplan._common import Array
from hyperplan.viz.plots import evaluate_on_grid, plot_data
from hyperplan.viz.style import BLUE, GRAY, INK, LIGHT_BLUE, LIGHT_ORANGE, ORANGE

BAND = "#F4F4F4"


def plot_svm(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    ax: Axes | None = None,
    slack: bool = False,
    *,
    support: bool = True,
    names: Sequence[str] | None = None,
    labels: Sequence[str] = ("$x_1$", "$x_2$"),
    legend: bool = True,
    resolution: int = 150,
) -> Axes:
    """Dessine les exemples, la frontière f = 0, la bande \\|f\\| ≤ 1 et les vecteurs de support.

    Des limites déjà fixées sur ``ax`` sont respectées.

    Parameters
    ----------
    model : estimateur entraîné sur ``X`` et ``y``
        Un ``SVM``, ou tout classificateur qui a une ``decision_function``.
    slack : bool
        Relie chaque exemple en faute au bord de la bande qu'il aurait dû respecter, par un
        segment de longueur ξ/‖w‖. Demande le noyau linéaire.
    support : bool
        Encercle les vecteurs de support.
    names, labels, legend
        Comme pour ``plot_data``.

    Examples
    --------
    >>> from hyperplan import SVM
    >>> X, y = [[0, 0], [2, 1], [4, 3]], [-1, 1, 1]
    >>> ax = plot_svm(SVM(kernel="linear").fit(X, y), X, y, plt.subplots()[1], slack=True)
    >>> plt.close(ax.figure)
    """
    if slack and not hasattr(model, "coef_"):
        raise ValueError(
            "slack=True demande une SVM entraînée avec kernel='linear' : avec un autre noyau, "
            "les ressorts ne sont pas des segments du plan."
        )
    ax = plot_data(X, y, ax, names=names, labels=labels, legend=False)
    points = np.asarray(X, dtype=float)
    _pad(ax, points)
    u, v, f = evaluate_on_grid(model.decision_function, ax, resolution)
    top = 2 + np.abs(f).max()
    ax.contourf(u, v, f, [-top, -1, 1, top], colors=[LIGHT_ORANGE, BAND, LIGHT_BLUE], zorder=0)
    for level, color, dashes, width in (
        (-1, GRAY, "--", 1),
        (0, INK, "-", 1.7),
        (1, GRAY, "--", 1),
    ):
        if f.min() < level < f.max():
            ax.contour(u, v, f, [level], colors=color, linestyles=dashes, linewidths=width)
    if slack and np.any(model.coef_):
        w, signs = model.coef_[0], np.where(np.asarray(y) == model.classes_[1], 1, -1)
        lengths = np.maximum(0, 1 - signs * model.decision_function(points))
        ends = points + np.outer(signs * lengths, w) / (w @ w)
        _springs(ax, points[lengths > 1e-3], ends[lengths > 1e-3])
    if support and hasattr(model, "support_vectors_"):
        _circle(ax, model.support_vectors_, len(points))
    if legend:
        ax.legend(handletextpad=0.3, loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)
    return ax


def plot_tube(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    ax: Axes | None = None,
    slack: bool = False,
    *,
    support: bool = True,
    labels: Sequence[str] = ("$x$", "$y$"),
    legend: bool = True,
) -> Axes:
    """Dessine un ``SVR`` à un seul attribut : la courbe f, le tube f ± ε, les vecteurs de support.

    Avec ``slack``, un segment vertical relie au tube chaque exemple qui en sort.

    Examples
    --------
    >>> from hyperplan import SVR
    >>> X, y = [[0], [1], [2]], [0, 2, 2]
    >>> ax = plot_tube(SVR(epsilon=0.3).fit(X, y), X, y, plt.subplots()[1], slack=True)
    >>> plt.close(ax.figure)
    """
    points, targets = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
    if points.shape != (len(targets), 1):
        raise ValueError(
            "Ce dessin demande un seul attribut et une cible par ligne ; reçu : "
            f"X de forme {points.shape} et {len(targets)} cibles."
        )
    ax = ax or plt.gca()
    x, epsilon, size = points[:, 0], model.epsilon, 30 if len(targets) <= 120 else 14
    ax.scatter(x, targets, size, BLUE, edgecolors="white", linewidths=0.5, zorder=3)
    grid = np.linspace(*ax.get_xlim(), 300)
    f = model.predict(grid[:, None])
    ax.plot(grid, f, color=INK, linewidth=1.7, label="$f(x)$", zorder=4)
    tube: dict[str, Any] = {"facecolor": LIGHT_BLUE, "edgecolor": GRAY, "linestyle": "--"}
    ax.fill_between(grid, f - epsilon, f + epsilon, label=r"tube $f \pm \varepsilon$", **tube)
    ax.set(xlim=(grid[0], grid[-1]), xlabel=labels[0], ylabel=labels[1])
    examples = np.column_stack([x, targets])
    if slack:
        fitted = model.predict(points)
        ends = np.column_stack([x, np.clip(targets, fitted - epsilon, fitted + epsilon)])
        outside = ends[:, 1] != targets
        _springs(ax, examples[outside], ends[outside])
    if support:
        _circle(ax, examples[model.support_], len(x))
    if legend:
        ax.legend(handletextpad=0.3, loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)
    return ax


def _pad(ax: Axes, points: Array) -> None:
    """Laisse de l'air autour des exemples, même s'ils sont alignés."""
    room = 0.1 * (np.ptp(points, axis=0).max() or 1.0)
    low, high = points.min(axis=0) - room, points.max(axis=0) + room
    if ax.get_autoscalex_on():
        ax.set_xlim(low[0], high[0])
    if ax.get_autoscaley_on():
        ax.set_ylim(low[1], high[1])


def _springs(ax: Axes, starts: Array, ends: Array) -> None:
    segments = list(np.stack([starts, ends], axis=1))
    lines = LineCollection(segments, colors=ORANGE, linewidths=1.4, zorder=2, label="ressort")
    ax.add_collection(lines, autolim=False)


def _circle(ax: Axes, centers: Array, m: int) -> None:
    look: dict[str, Any] = {"facecolors": "none", "edgecolors": INK, "linewidths": 0.9, "zorder": 4}
    ax.scatter(
        centers[:, 0], centers[:, 1], s=135 if m <= 120 else 62, label="vecteur de support", **look
    )
