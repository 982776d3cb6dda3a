"""Ce que partagent les curseurs et les laboratoires : une forme pour chaque support.

Un carnet reçoit un widget. Un site statique n'a pas de noyau Python : la construction du livre
définit la variable d'environnement ``HYPERPLAN_STATIC``, et reçoit un fragment de page autonome.
Le PDF, lui, prend l'image fixe.
"""

import base64
import io
import json
import os
from abc import ABC, abstractmethod
from html import escape
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

STATIC_VARIABLE = "HYPERPLAN_STATIC"
SHARPNESS = 1.5  # pixels calculés par pixel affiché
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
# Un widget ne survit pas à son noyau : dans un carnet rouvert, JupyterLab écrit à sa place « model
# not found ». Une doublure l'accompagne donc, et cette feuille de style n'en montre qu'un des deux.
UNDERSTUDY = """<div class="hyperplan-understudy"><style>
.jp-OutputArea:has(.lab, .widget-slider) > :has(.hyperplan-understudy),
.jp-OutputArea:not(:has(.lab, .widget-slider)) > :has(.hyperplan-understudy) + * { display: none; }
</style>{image}<p><em>Image fixe : exécutez le carnet jusqu'ici pour l'animer.</em></p></div>"""


def rasterize(figure: Figure) -> Image.Image:
    """Dessine la figure une seule fois, là où ``savefig`` la dessine d'abord à blanc."""
    figure.set_dpi(SHARPNESS * figure.dpi)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def encode(image: Image.Image, kind: str) -> str:
    """Renvoie l'image compressée, en base 64."""
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=70, method=2)
    return base64.b64encode(buffer.getvalue()).decode()


def data_url(image: Image.Image) -> str:
    return f"data:image/webp;base64,{encode(image, 'webp')}"


def image_tag(image: Image.Image, alt: str) -> str:
    size = f'width="{round(image.width / SHARPNESS)}" style="max-width:100%"'
    return f'<img src="{data_url(image)}" {size} alt="{escape(alt)}">'


def script_json(data: Any) -> str:
    """Du JSON qui ne peut pas fermer la balise ``<script>`` où on l'écrit."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


class LiveFigure(ABC):
    """Une figure que le lecteur manipule."""

    @property
    @abstractmethod
    def picture(self) -> Image.Image:
        """Son image fixe, pour le PDF."""

    @abstractmethod
    def html(self) -> str:
        """Renvoie sa forme pour le site."""

    def _stored_html(self) -> str:
        """Renvoie ce qu'un chapitre exécuté en garde pour le site."""
        return self.html()

    @abstractmethod
    def _widget(self) -> Any:
        """Renvoie sa forme pour un carnet."""

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        bundle: dict[str, Any] = {"image/png": encode(self.picture, "png")}
        if os.environ.get(STATIC_VARIABLE):
            bundle["text/html"] = self._stored_html()
        else:
            widget = self._widget()
            # Écrit ici, car les widgets d'ipywidgets 7 (Colab) n'ont pas de _repr_mimebundle_.
            view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
            bundle[WIDGET_VIEW] = view
            if "JPY_SESSION_NAME" in os.environ:  # un carnet ouvert dans JupyterLab
                from IPython.display import display_html

                still = image_tag(self.picture, repr(self))
                display_html(UNDERSTUDY.replace("{image}", still), raw=True)
        return bundle | {"text/plain": repr(self)}
