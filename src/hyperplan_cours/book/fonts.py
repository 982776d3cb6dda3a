"""Les polices du site, des diaporamas et du PDF : la famille Source, prise dans des paquets Python.

Ce sont des polices variables, lourdes, et que XeTeX ne lit pas. On en tire une fois pour toutes
quelques graisses, réduites aux caractères d'un livre français de mathématiques.
"""

import hashlib
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

import fontpkg
from platformdirs import user_cache_path

# Leur licence réserve le nom « Source » aux polices intactes : les nôtres portent celui du livre.
FAMILIES = {"Serif": "Source Serif 4", "Sans": "Source Sans 3", "Mono": "Source Code Pro"}
STYLES = {
    "Regular": (400, "normal"),
    "Italic": (400, "italic"),
    "Bold": (600, "normal"),
    "BoldItalic": (600, "italic"),
}
OPTICAL_SIZE = 14  # en points : le dessin fait pour le texte courant
BLOCKS = [
    (0x20, 0x17F),  # latin
    (0x391, 0x3C9),  # grec
    (0x1D40, 0x1D40),  # transposée
    (0x2009, 0x200F),  # espaces ; sans U+2010, que le PDF mettrait à la place de nos traits d'union
    (0x2012, 0x20AC),  # ponctuation, exposants, indices, euro
    (0x2190, 0x22FF),  # flèches, opérateurs
    (0x25A0, 0x2717),  # puces, coches
]
RULE = """@font-face {{
  font-family: "Marges {family}"; font-weight: {weight}; font-style: {slant}; font-display: swap;
  src: url({family}-{style}.woff2);
}}
"""


def _cut(family: str, style: str, folder: Path) -> None:
    from fontTools import subset
    from fontTools.ttLib import TTFont
    from fontTools.varLib.instancer import instantiateVariableFont

    weight, slant = STYLES[style]
    font = TTFont(fontpkg.path(FAMILIES[family], weight, slant))
    cutter = subset.Subsetter(subset.Options(layout_features=["kern", "liga", "lnum", "tnum"]))
    cutter.populate(unicodes=[code for first, last in BLOCKS for code in range(first, last + 1)])
    cutter.subset(font)
    place = {"wght": weight, "opsz": OPTICAL_SIZE}
    axes = {axis.axisTag: place[axis.axisTag] for axis in font["fvar"].axes}
    instantiateVariableFont(font, axes, inplace=True)
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6):
            record.string = f"Marges{family}-{style}"
    font.save(folder / f"{family}-{style}.ttf")
    font.flavor = "woff2"
    font.save(folder / f"{family}-{style}.woff2")


def prepare_fonts() -> Path:
    """Renvoie le dossier des polices ; le remplir prend une demi-minute, la première fois."""
    packages = [f"fontpkg-{name.lower().replace(' ', '-')}" for name in FAMILIES.values()]
    recipe = Path(__file__).read_bytes() + repr(list(map(version, packages))).encode()
    folder = user_cache_path("hyperplan") / "polices" / hashlib.sha256(recipe).hexdigest()[:16]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft, rules = Path(scratch, "polices"), ""
            draft.mkdir()
            for family, name in FAMILIES.items():
                licence = fontpkg.path(name).parents[1] / "LICENSE"
                shutil.copyfile(licence, draft / f"LICENCE-{family}.txt")
                for style, (weight, slant) in STYLES.items():
                    _cut(family, style, draft)
                    rules += RULE.format(family=family, style=style, weight=weight, slant=slant)
            (draft / "polices.css").write_text(rules, "utf-8")
            if not folder.exists():  # une autre construction a pu finir la première
                draft.rename(folder)
    return folder


def copy_fonts(target: Path, web: bool) -> None:
    """Copie les polices et leurs licences : en WOFF2, avec ``polices.css``, ou en TrueType."""
    others = shutil.ignore_patterns(*(["*.ttf"] if web else ["*.woff2", "*.css"]))
    shutil.copytree(prepare_fonts(), target, ignore=others, dirs_exist_ok=True)
