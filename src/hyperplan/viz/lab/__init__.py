"""Les laboratoires : des figures qui calculent dans le navigateur, sous la main du lecteur.

Le même JavaScript (le dossier ``js``) sert au site et aux carnets. Le PDF montre une image fixe.
"""

import hashlib
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image

from hyperplan._common import check_choice
from hyperplan.viz.lab.presets import PRESETS, examples
from hyperplan.viz.lab.stills import STILLS
from hyperplan.viz.live import LiveFigure, rasterize, script_json

FOLDER = Path(__file__).parent
IMPORT = re.compile(r'^import \{[^}]*\} from "\./(.+)";\n', re.MULTILINE)
UNEQUIPPED = re.compile(r'<script type="module" data-module="([\w-]+)">')
ASSETS = (FOLDER / "lab.css", *sorted(FOLDER.glob("js/*")))  # seul un navigateur les exécute
RENDER = """
export default { render({ model, el }) {
  const root = el.appendChild(element("div", "lab"));
  // JupyterLab lie ses raccourcis à l'élément qui a le focus : c'est à lui de les refuser.
  root.addEventListener("focusin", ({ target }) => (target.dataset.lmSuppressShortcuts = "true"));
  let timer;
  mount(root, model.get("settings"), (state) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      model.set("state", JSON.parse(JSON.stringify(state)));
      model.save_changes();
    }, 200);
  });
} };
"""


def module(name: str) -> str:
    """Met bout à bout un module JavaScript et ceux qu'il importe, ce qu'interdit file://."""
    sources: dict[str, str] = {}

    def gather(file: str) -> None:
        text = (FOLDER / "js" / file).read_text("utf-8")
        for imported in IMPORT.findall(text):
            gather(imported)
        sources.setdefault(file, IMPORT.sub("", text))

    gather(f"{name}.js")
    return "\n".join(sources.values())


def equip(html: str) -> str:
    """Ajoute son style et son code à un laboratoire : les retoucher ne relance aucun chapitre."""
    code, found = UNEQUIPPED.subn(lambda name: f'<script type="module">{module(name[1])}', html)
    return f"<style>{(FOLDER / 'lab.css').read_text('utf-8')}</style>{code}" if found else html


class Lab(LiveFigure):
    """Un laboratoire, à manier à la souris, au doigt ou au clavier.

    Parameters
    ----------
    name : str
        Le laboratoire : ``"svm"``, ``"dual"``, ``"borne-test"``, ``"seuil"``, ``"relevement"``,
        ``"produit"``, ``"primal"``, ``"pac-bayes"``, ``"mesure"`` ou ``"gaussienne"``.
    preset : str, facultatif
        Son réglage de départ ; par défaut, le premier. Pour ``"svm"`` : ``"accueil"``, ``"marge"``,
        ``"noyau"``, ``"clous"``, ``"intrus"`` ou ``"prix"``. Pour ``"dual"`` : ``"main"`` ou
        ``"smo"``. Pour ``"borne-test"`` : ``"couverture"`` ou ``"meilleur"``.
        Pour ``"seuil"`` : ``"cueillette"`` ou ``"bayes"``.
    X, y : tableaux, facultatifs
        Pour ``"svm"``, vos propres exemples : au plus 150, à deux attributs, étiquetés ±1.
        Le laboratoire ne prend alors aucun pari.

    Examples
    --------
    >>> Lab("svm", "clous")
    Laboratoire « svm », réglage « clous »
    """

    def __init__(
        self,
        name: str,
        preset: str | None = None,
        X: ArrayLike | None = None,
        y: ArrayLike | None = None,
    ) -> None:
        check_choice("name", name, PRESETS)
        self.name, self.preset = name, preset or next(iter(PRESETS[name]))
        check_choice("preset", self.preset, PRESETS[name])
        self.settings = PRESETS[name][self.preset]() | {"preset": self.preset}
        self._state: dict[str, Any] = {}
        if X is not None or y is not None:
            if name != "svm" or X is None or y is None:
                raise ValueError(
                    "X et y vont ensemble, et seul le laboratoire « svm » les accepte."
                )
            self.settings |= examples(X, y) | {"selected": -1, "test": None, "preset": ""}

    @property
    def state(self) -> dict[str, Any]:
        """Dans un carnet, l'état où vous l'avez laissé (``X``, ``y``, ``a``, ``Q``…)."""
        return self._state

    @cached_property
    def picture(self) -> Image.Image:
        """L'image fixe qui le remplace sur papier."""
        figure = Figure(figsize=(7, 3.6), dpi=90, layout="constrained")
        STILLS[self.name](figure.subplots(), self.settings)
        return rasterize(figure)

    def html(self) -> str:
        """Renvoie le laboratoire en un fragment de page, qui ne charge aucun autre fichier."""
        return equip(self._stored_html())

    def _stored_html(self) -> str:
        settings = script_json(self.settings)
        key = hashlib.sha256((self.name + settings).encode()).hexdigest()[:8]
        return (
            f'<div class="lab" role="group" aria-label="Laboratoire" data-lab="{key}">'
            "<noscript>Ce laboratoire demande JavaScript.</noscript></div>"
            f'<script type="module" data-module="{self.name}">\n'
            f"const root = document.querySelector('[data-lab=\"{key}\"]:has(noscript)');\n"
            f"mount(root, {settings}, (state) => (root.state = state));</script>"
        )

    def _widget(self) -> Any:
        import anywidget
        import traitlets

        class Bench(anywidget.AnyWidget):
            _esm = module(self.name) + RENDER
            _css = (FOLDER / "lab.css").read_text("utf-8")
            settings = traitlets.Dict().tag(sync=True)
            state = traitlets.Dict().tag(sync=True)

        widget = Bench(settings=self.settings)
        widget.observe(lambda change: setattr(self, "_state", change.new), "state")
        return widget

    def __repr__(self) -> str:
        return f"Laboratoire « {self.name} », réglage « {self.preset} »"
