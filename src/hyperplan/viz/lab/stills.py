"""L'image fixe d'un laboratoire, pour le PDF : la bibliothèque la calcule, sans trahir le pari."""

import numpy as np
from matplotlib.axes import Axes
from scipy.stats import binom, norm

from hyperplan import bounds
from hyperplan._common import fr
from hyperplan.classifiers import LinearSeparator
from hyperplan.svm import SVM
from hyperplan.viz.lab.plane_stills import bells, bowl, region
from hyperplan.viz.lab.presets import Settings
from hyperplan.viz.margins import plot_svm
from hyperplan.viz.plots import plot_data
from hyperplan.viz.style import BLUE, GREEN, INK, ORANGE, YELLOW


def _solution(ax: Axes, settings: Settings) -> None:
    X, y, limits = np.array(settings["X"]), np.array(settings["y"]), settings["limits"]
    ax.set(xlim=limits[:2], ylim=limits[2:])
    if settings["preset"] == "main":  # la solution reste à trouver : voici la bande de départ
        w = (settings["a"] * y) @ X
        high, low = (X @ w)[y > 0].min(), (X @ w)[y < 0].max()
        plot_svm(LinearSeparator(2 * w / (high - low), (high + low) / (low - high)), X, y, ax)
        for i, x in enumerate(X, 1):
            ax.annotate(str(i), x, (8, 4), textcoords="offset points")
        return
    svm = SVM(settings["C"] or np.inf, settings["kernel"], settings["gamma"], solver="dual_qp")
    try:
        svm.fit(X, y)
    except ValueError:  # une seule classe, ou des classes que la marge rigide ne sépare pas
        plot_data(X, y, ax).set_title("Aucune solution")
        return
    plot_svm(svm, X, y, ax, slack=settings.get("springs", False), resolution=80)
    if settings.get("selected", -1) >= 0:
        x1, x2 = X[settings["selected"]]
        ax.scatter(x1, x2, s=330, fc=(YELLOW, 0.3), ec=YELLOW)
    if settings.get("forces") and len(svm.support_) <= 6:
        for i in svm.support_:
            shift, side = (-9 * y[i], -8 * y[i] - 3), "right" if y[i] > 0 else "left"
            ax.annotate(fr(svm.alpha_[i], 3), X[i], shift, textcoords="offset points", ha=side)
    ax.set_title(f"La solution : marge de {fr(svm.margin_, 3)}")


def _pile(ax: Axes, settings: Settings) -> None:
    n, risk = settings["n"], settings["risk"]
    errors, heights = np.unique(binom.ppf(settings["luck"], n, risk), return_counts=True)
    limits = np.asarray(bounds.binomial_tail_bound(errors, n, settings["delta"]))
    for part, name, color in (limits >= risk, "vraies", GREEN), (limits < risk, "fausses", ORANGE):
        ax.bar(limits[part], heights[part], 0.007, color=color, label=f"bornes {name}")
    ax.axvline(risk, color=INK, label="vrai risque")
    ax.set(xlabel="borne", ylabel="nombre d'ensembles test")
    ax.legend()


def _posterior(ax: Axes, settings: Settings) -> None:
    m = settings["m"]
    X, y = np.array(settings["X"][:m]), np.array(settings["y"][:m])
    errors = ((X @ np.transpose(settings["W"]) + settings["b"] > 0) != (y[:, None] > 0)).sum(axis=0)
    ax.bar([f"$h_{{{j + 1}}}$" for j in range(len(errors))], errors, color=BLUE)
    ax.set(xlabel="votant", ylabel=f"erreurs sur {m} exemples")


def _notes(ax: Axes, settings: Settings) -> None:
    psi, P = np.array(settings["psi"]), settings["priors"]["uniforme"]
    ax.bar([f"$h_{j + 1}$" for j in range(len(psi))], psi, color=BLUE)
    ax.axhline(np.log(P @ np.exp(psi)), color=GREEN, label=r"$\ln Z$")
    ax.axhline(P @ psi, color=INK, linestyle="--", label="note moyenne, pour $Q = P$")
    ax.set(xlabel="votant", ylabel=r"note $\psi$", yticks=range(4))
    ax.legend()


def _landscape(ax: Axes, settings: Settings) -> None:
    X, y = np.array(settings["X"]), np.array(settings["y"])
    W = np.stack(np.meshgrid(np.linspace(-3, 7, 60), np.linspace(-1, 6, 45)), axis=-1)
    G = norm.sf(W @ X.T * y / np.linalg.norm(X, axis=1)).mean(axis=-1)
    B = bounds.seeger_bound(G, len(y), (W**2).sum(axis=-1) / 2, settings["delta"])
    ax.clabel(ax.contour(W[..., 0], W[..., 1], B, [0.3, 0.35, 0.4, 0.5], colors=GREEN), fmt=fr)
    ax.annotate("départ", (0, 0), settings["w"], arrowprops={"arrowstyle": "<-"}, ha="center")
    ax.set(xlabel="$w_1$", ylabel="$w_2$", aspect="equal", title="Lignes de niveau de la borne")


STILLS = {"svm": _solution, "dual": _solution, "borne-test": _pile, "pac-bayes": _posterior}
STILLS |= {"seuil": bells, "relevement": bowl, "produit": bowl, "primal": region}
STILLS |= {"mesure": _notes, "gaussienne": _landscape}
