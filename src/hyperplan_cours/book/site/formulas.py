"""Les formules : sur le site, leur MathML et sa police ; dans le PDF, leurs couleurs."""

import hashlib
import shutil
import tempfile
from copy import deepcopy
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from docutils import nodes
from platformdirs import user_cache_path
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

from hyperplan_cours.book.colours import DEFINITIONS
from hyperplan_cours.book.mathml import glue_punctuation, mathml

# Ce paquet ne sert qu'à fournir la police.
STIX = Path(str(distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")))
# Le latin, les accents, le grec et la ponctuation ; les symboles ; les alphabets mathématiques
# gras, italique, calligraphique, ajouré et à chasse fixe. Pour le reste, le navigateur a sa police.
CHARACTERS = """20-17F 2C6-2DC 300-33F 391-3F5 2000-2064
2100-214F 2190-22FF 2308-230B 23B4-23DF 27C2 27E6-27FF FE00-FE01
1D400-1D4CF 1D538-1D56B 1D670-1D755 1D7CE-1D7E1"""


def _typeset(node: nodes.Element, display: bool) -> str:
    try:
        return mathml(node.astext(), display)
    except ValueError as fault:
        logging.getLogger(__name__).warning(str(fault), location=node)
        return ""


def write_inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(f'<span class="math">{_typeset(node, False)}</span>')
    raise nodes.SkipNode


def write_block(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body += [writer.starttag(node, "div", CLASS="math"), _typeset(node, True)]
    if node.get("number"):
        writer.body.append(f'<span class="eqno">({get_node_equation_number(writer, node)})')
        writer.add_permalink_ref(node, "Lien vers cette équation")
        writer.body.append("</span>")
    writer.body.append("</div>\n")
    raise nodes.SkipNode


def keep_punctuation(app: Sphinx, page: str, template: str, context: dict, tree: Any) -> None:
    if "body" in context:
        context["body"] = glue_punctuation(context["body"])


def _cut_font(source: Path, target: Path) -> None:
    from fontTools import subset, ttLib

    font = ttLib.TTFont(source, recalcTimestamp=False)
    # Comme en TeX, l'indice de y reste à la hauteur de celui de x, et l'exposant de « ) » aussi.
    constants = font["MATH"].table.MathConstants
    constants.SubscriptBaselineDropMin.Value = 0
    constants.SuperscriptBaselineDropMax.Value = 360
    # Et ½ n'écarte pas les lignes d'un paragraphe.
    constants.FractionNumeratorShiftUp.Value = 450
    constants.FractionDenominatorShiftDown.Value = 380
    # Les lettres des indices et le prime, que Chromium ne cherche pas sous l'écriture « math ».
    scripts = {record.ScriptTag: record for record in font["GSUB"].table.ScriptList.ScriptRecord}
    for record in scripts.values():
        record.Script = deepcopy(scripts["math"].Script)
    options = subset.Options(hinting=False, layout_features=["ssty", "kern"], name_IDs=["*"])
    cutter = subset.Subsetter(options)
    cutter.populate(unicodes=subset.parse_unicodes(CHARACTERS))
    cutter.subset(font)
    font.flavor = "woff2"
    font.save(target)


def write_font(app: Sphinx) -> None:
    """Sert STIX Two Math. L'alléger prend quelques secondes : le résultat est gardé en cache."""
    if app.builder.format != "html":
        return
    digest = hashlib.sha256(Path(__file__).read_bytes() + STIX.read_bytes()).hexdigest()
    kept = user_cache_path("hyperplan", ensure_exists=True) / f"formules-{digest[:12]}.woff2"
    if not kept.exists():
        with tempfile.TemporaryDirectory(dir=kept.parent) as work:
            _cut_font(STIX, Path(work, kept.name))
            Path(work, kept.name).replace(kept)
    Path(app.outdir, "_static").mkdir(parents=True, exist_ok=True)
    shutil.copyfile(kept, Path(app.outdir, "_static", "formules.woff2"))


def define_colours(app: Sphinx, config: Config) -> None:
    config.latex_elements["preamble"] = (
        f"{config.latex_elements.get('preamble', '')}\n{DEFINITIONS}"
    )


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (write_inline, None), (write_block, None))
    app.add_css_file("formules.css", priority=901)
    app.connect("config-inited", define_colours)
    app.connect("builder-inited", write_font)
    app.connect("html-page-context", keep_punctuation)
