"""Le curseur : une figure qui dépend d'un ou de deux paramètres.

Dans Jupyter, chaque déplacement relance le calcul. Pour le site, le curseur calcule toutes ses
images d'avance.
"""

import itertools
from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

from hyperplan._common import fr
from hyperplan.viz.live import LiveFigure, data_url, image_tag, rasterize, script_json

MAX_FRAMES = 64


class Parameter:
    """Un paramètre réglable : son nom affiché, ses valeurs, et celle de départ.

    Sans ``start``, le curseur part du milieu. Une valeur est un nombre ou un texte.
    """

    def __init__(self, label: str, values: Iterable[Any], start: Any = None) -> None:
        self.label, self.values = label, list(values)
        if len(self.values) < 2:
            raise ValueError(f"Le paramètre « {label} » doit avoir au moins deux valeurs.")
        for digits in range(3, 18):  # autant de chiffres qu'il en faut pour les distinguer
            self.texts = [_text(value, digits) for value in self.values]
            if len(set(self.texts)) == len(set(self.values)):
                break
        self.start = len(self.values) // 2
        if start is not None:
            if _text(start, digits) not in self.texts:
                raise ValueError(f"start={start!r} n'est pas une des valeurs de « {label} ».")
            self.start = self.texts.index(_text(start, digits))


def _text(value: Any, digits: int) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, int | np.integer) or np.isinf(value):
        return fr(value)
    if digits == 3:  # 0,1 + 0,2 − 0,3 s'écrit 0, et 1234,5 garde ses unités
        value, digits = round(value, 12), 3 if abs(value) < 100 else 6
    text = np.format_float_positional(float(f"{value:.{digits}g}") + 0.0, trim="-")
    return text.replace(".", ",").replace("-", "−")


class Slider(LiveFigure):
    """Une figure réglée par un ou deux curseurs.

    Parameters
    ----------
    draw : fonction
        Reçoit les paramètres par leur nom et crée une figure, sans appeler ``plt.show``. Le
        texte qu'elle renvoie, s'il y en a un, s'affiche sous la figure.
    parameters : Parameter
        Un ou deux paramètres, passés par leur nom.

    Examples
    --------
    >>> def draw(n):
    ...     plt.subplots()[1].bar(range(n), 1 / n)
    ...     return f"{n} votants"
    >>> Slider(draw, n=Parameter("Nombre de votants", [2, 5, 10]))
    Curseur (Nombre de votants = 5) : 5 votants
    """

    def __init__(self, draw: Callable[..., str | None], **parameters: Parameter) -> None:
        self.draw, self.parameters = draw, parameters
        if not 1 <= len(parameters) <= 2:
            raise ValueError(f"Un curseur a un ou deux paramètres, pas {len(parameters)}.")
        if not all(isinstance(p, Parameter) for p in parameters.values()):
            raise ValueError("Décrivez chaque paramètre ainsi : n=Parameter('Taille', [10, 20]).")
        self._start = [p.start for p in parameters.values()]
        self._picture, self._caption = self._frame(self._start)

    @property
    def picture(self) -> Image.Image:
        """L'image à la position de départ."""
        return self._picture

    def _frame(self, indices: Sequence[int]) -> tuple[Image.Image, str]:
        """Dessine la figure aux positions données ; renvoie son image et son texte."""
        pairs = zip(self.parameters.items(), indices, strict=True)
        before = set(plt.get_fignums())
        try:
            with plt.ioff():
                caption = self.draw(**{name: p.values[i] for (name, p), i in pairs})
            if len(set(plt.get_fignums()) - before) != 1:
                raise ValueError(
                    "La fonction de dessin doit créer une figure, et une seule, avec "
                    "plt.subplots, et ne pas appeler plt.show."
                )
            figure = plt.gcf()
        finally:
            for number in set(plt.get_fignums()) - before:
                plt.close(number)
        return rasterize(figure), caption if isinstance(caption, str) else ""

    def html(self) -> str:
        """Renvoie le curseur et toutes ses images, que le script du site fait défiler."""
        parameters = list(self.parameters.values())
        positions = list(itertools.product(*(range(len(p.values)) for p in parameters)))
        if len(positions) > MAX_FRAMES:
            raise ValueError(
                f"Ce curseur demande {len(positions)} images, et le livre en admet {MAX_FRAMES} : "
                "donnez moins de valeurs aux paramètres."
            )
        first = self.picture, self._caption
        drawn = (first if list(at) == self._start else self._frame(at) for at in positions)
        frames = [(data_url(image), caption) for image, caption in drawn]
        data = script_json({"texts": [p.texts for p in parameters], "frames": frames})
        controls = "".join(
            f'<label><span>{escape(p.label)}</span><input type="range" min="0" '
            f'max="{len(p.values) - 1}" value="{p.start}" autocomplete="off">'
            f'<b aria-hidden="true">{escape(p.texts[p.start])}</b></label>'
            for p in parameters
        )
        return (
            f'<div class="slider">{controls}{image_tag(self.picture, "")}'
            f'<p aria-live="polite">{escape(self._caption)}</p>'
            f'<script type="application/json">{data}</script></div>'
        )

    def _widget(self) -> widgets.VBox:
        view = widgets.HTML()
        controls = [
            widgets.SelectionSlider(
                options=list(zip(p.texts, itertools.count())),
                value=p.start,
                description=p.label,
                continuous_update=False,
                style={"description_width": "initial"},
                layout={"width": "min(36em, 95%)"},
            )
            for p in self.parameters.values()
        ]

        def show(image: Image.Image, caption: str) -> None:
            view.value = f"{image_tag(image, caption)}<p>{escape(caption)}</p>"

        def redraw(_change: Any) -> None:
            try:
                show(*self._frame([control.value for control in controls]))
            except Exception as error:  # Jupyter la rangerait dans un journal que personne ne lit
                view.value = f"<p><b>Le calcul a échoué.</b> {escape(str(error))}</p>"

        for control in controls:
            control.observe(redraw, "value")
        show(self.picture, self._caption)
        return widgets.VBox([*controls, view])

    def __repr__(self) -> str:
        state = " ; ".join(f"{p.label} = {p.texts[p.start]}" for p in self.parameters.values())
        return f"Curseur ({state})" + (f" : {self._caption}" if self._caption else "")
