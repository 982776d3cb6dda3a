"""Le rapport de ``--rapport`` : une seule page, sans script, qui se lit et s'imprime hors ligne."""

import io
import warnings
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hyperplan.certificate import Certificate, wording
from hyperplan.viz import BLUE, INK

DRAWN_CLASSES, COUNTED_CLASSES, LABEL_LENGTH = 30, 15, 22
DRAWING: Any = {
    "font.size": 11,
    "text.parse_math": False,  # « $5 ou $6 » est un nom de classe, pas une formule
    "svg.fonttype": "none",  # le navigateur connaît plus d'alphabets que matplotlib
    "svg.hashsalt": "hyperplan",
}
STYLE = """
body { font: 1rem/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 46rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem } h2 { font-size: 1.15rem; margin-top: 2rem; break-after: avoid }
.promise, .doubt { padding: .7rem 1rem; border-left: .3rem solid #0072b2; background: #deedf6 }
.promise { font-size: 1.2rem } .doubt { border-color: #d55e00; background: #fbe8da }
figure { margin: 1rem 0; break-inside: avoid; text-align: center } img { max-width: 100% }
figcaption { font-size: .9rem; text-align: left }
table { border-collapse: collapse; width: 100%; font-size: .9rem }
th, td { padding: .25rem .4rem; border-bottom: 1px solid #ccc; text-align: right }
@media (max-width: 30rem) { table { font-size: .75rem } th, td { padding: .25rem .15rem } }
thead th, td { overflow-wrap: normal } th:first-child { text-align: left; min-width: 5em }
"""


def _tag(name: str, texts: Iterable[object], attributes: str = "") -> str:
    """Le seul passage d'un texte à la page : il y est toujours échappé."""
    safe = (escape(wording.unbroken(str(text))) for text in texts)
    return "".join(f"<{name}{attributes}>{text}</{name}>" for text in safe)


def _ticks(labels: Iterable[object]) -> list[str]:
    texts = ("".join(filter(str.isprintable, str(label))) for label in labels)
    return [t if len(t) <= LABEL_LENGTH else t[: LABEL_LENGTH - 1] + "…" for t in texts]


def _figure(figure: Figure, name: str, caption: str) -> str:
    figure.savefig(image := io.BytesIO(), format="svg", metadata={"Date": None})
    source = f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}"
    return f'<figure><img alt="{name}" src="{source}">{_tag("figcaption", [caption])}</figure>'


def _bounds_figure(c: Certificate, confusion: pd.DataFrame) -> str:
    bounds = pd.Series(c.class_bounds).nlargest(DRAWN_CLASSES)
    observed = (np.diag(confusion) / confusion.sum(axis=1)).loc[list(bounds.index)]
    figure = Figure((6.4, 1.3 + 0.3 * len(bounds)), layout="constrained")
    ax, places = figure.subplots(), np.arange(len(bounds))
    ax.barh(places, 1 - bounds, 0.6, color=BLUE, label="garanti")
    ax.plot(observed, places, "D", color=INK, mfc="white", clip_on=False, label="observé au test")
    ax.set_yticks(places, _ticks(bounds.index))
    ax.set(xlim=(0, 1), ylim=(len(bounds) - 0.5, -0.5), xlabel="part détectée (rappel)")
    ax.xaxis.set_major_formatter(PercentFormatter(1, symbol="\xa0%"))
    ax.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    shown = f"Les {DRAWN_CLASSES} classes les moins bien garanties. " * (
        len(bounds) < len(confusion)
    )
    caption = f"{shown}Moins une classe a d'exemples de test, plus la barre reste loin du losange."
    return _figure(figure, "Rappel garanti et rappel observé de chaque classe", caption)


def _confusion_figure(confusion: pd.DataFrame) -> str:
    counts, n = confusion.to_numpy(), len(confusion)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = min(7, 3 + 0.3 * n)
    figure = Figure((side + 1.2, side), layout="constrained")
    ax = figure.subplots()
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    figure.colorbar(image, shrink=0.7, format=PercentFormatter(1, symbol="\xa0%"))
    ticks = _ticks(confusion.index) if n <= DRAWN_CLASSES else []
    ax.set_xticks(range(len(ticks)), ticks, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(ticks)), ticks)
    ax.set(xlabel="réponse", ylabel="vraie classe")
    for i, j in np.ndindex(counts.shape) if n <= COUNTED_CLASSES else ():
        color = "white" if shares[i, j] > 0.6 else INK
        ax.text(j, i, str(counts[i, j]), ha="center", va="center", color=color)
    caption = (
        "Les exemples de test. La teinte donne la part de chaque vraie classe qui reçoit chaque "
        "réponse ; les classes sont dans l'ordre du tableau."
    )
    return _figure(figure, "Matrice de confusion", caption)


def _class_table(c: Certificate, confusion: pd.DataFrame) -> str:
    titles = ["Classe", "Détectés au test", "Rappel garanti"]
    titles += ["Réponses justes au test", "Précision garantie"] * bool(c.precision_bounds)
    counts, rows = confusion.to_numpy(), []
    for j, (label, bound) in enumerate(c.class_bounds.items()):
        cells = [f"{counts[j, j]} sur {counts[j].sum()}", wording.at_least(1 - bound)]
        if c.precision_bounds:
            precision = wording.at_least(c.precision_bounds.get(label, 0))
            cells += [f"{counts[j, j]} sur {counts[:, j].sum()}", precision]
        rows.append(f"<tr>{_tag('th', [label], ' scope=row')}{_tag('td', cells)}</tr>")
    return f"<table><thead><tr>{_tag('th', titles)}</tr></thead>{''.join(rows)}</table>"


def _class_by_class(c: Certificate) -> str:
    if c.confusion is None:  # le classificateur a appris sur tout : il n'a pas d'ensemble test
        return ""
    with rc_context(DRAWING), warnings.catch_warnings(action="ignore"):  # des lettres hors police
        return f"""<h2>Classe par classe</h2>
{_tag("p", [wording.class_promise(c).capitalize()])}
{_bounds_figure(c, c.confusion)}
{_class_table(c, c.confusion)}
<h2>Matrice de confusion</h2>
{_confusion_figure(c.confusion)}"""


def _fact(name: str, text: str) -> str:
    first, *points = text.split("\n- ")
    nested = f"<ul>{_tag('li', points)}</ul>" if points else ""
    return f"<li>{_tag('span', [f'{name} : {first}'])}{nested}</li>"


def report_page(c: Certificate, source: str, steps: list[str]) -> str:
    """Met en page un certificat, et ce qui y a mené."""
    title = f"Certificat pour « {source} »"
    facts = [*wording.protocol(c), ("Repère", wording.baseline(c))]
    return f"""<!doctype html>
<html lang="fr">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
{_tag("title", [title])}
<style>{STYLE}</style>
<main>
{_tag("h1", [title])}
{_tag("p", [wording.headline(c)], " class=promise")}
{_tag("p", [f"Attention. {doubt}" for doubt in wording.doubts(c)], " class=doubt")}
<ul>{"".join(_fact(*fact) for fact in facts)}</ul>
<h2>Hypothèses</h2>
<ol>{_tag("li", wording.assumptions(c))}</ol>
{_class_by_class(c)}
<h2>Du fichier au modèle</h2>
<ul>{_tag("li", steps)}</ul>
</main>
</html>
"""
