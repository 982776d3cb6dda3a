"""Une édition du livre : le nom du cours (``_config.yml``) et les pages gardées (``_toc.yml``)."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from hyperplan_cours.book.markup import SHEETS, page_number

SETTINGS = """title author copyright logo only_build_toc_files exclude_patterns execute parse html
latex launch_buttons repository sphinx bibtex_bibfiles"""
ENTRIES = "format root parts chapters sections file url title caption numbered maxdepth defaults"
ERRATA = "errata.md"
BIBLIOGRAPHY = "chapters/annexe-f-bibliographie"


@dataclass(frozen=True)
class Edition:
    title: str
    pages: tuple[Path, ...]  # dans l'ordre du sommaire
    dropped: tuple[Path, ...]
    handouts: tuple[Path, ...]  # les énoncés des devoirs, et le carnet de départ du projet
    site: str  # son adresse publique, terminée par « / » ; vide si on l'ignore
    errata: str

    @property
    def notebooks(self) -> list[Path]:
        return [page for page in self.pages if page.suffix == ".ipynb"]

    @property
    def chapters(self) -> list[Path]:
        return [page for page in self.notebooks if page_number(page.stem).isdigit()]


def unknown(file: str, kind: str, name: Any, known: list[str]) -> ValueError:
    guess = get_close_matches(str(name), known, 1)
    advice = f" Vouliez-vous dire « {guess[0]} » ?" if guess else ""
    return ValueError(f"{file} : {kind} « {name} » n'existe pas.{advice}")


def _read(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = (
            f"la ligne {mark.line + 1} est mal écrite. Vérifiez ses retraits (des espaces, pas de "
            "tabulation), et mettez entre guillemets un texte qui contient « : »"
            if mark
            else "enregistrez ce fichier en UTF-8"
        )
        raise ValueError(f"{path.name} : {cause}.") from error
    if not isinstance(content, dict):
        raise ValueError(f"{path.name} doit contenir des lignes de la forme « clé: valeur ».")
    return content


def read_errata(root: Path) -> str:
    """Ce que l'enseignant dit de ses corrections, sans les commentaires du fichier."""
    try:
        text = (root / ERRATA).read_text("utf-8-sig") if (root / ERRATA).exists() else ""
    except UnicodeDecodeError as error:
        raise ValueError(f"{ERRATA} : enregistrez ce fichier en UTF-8.") from error
    return re.sub(r"(?s)<!--.*?-->", "", text).strip()


def _listed(entry: Any) -> Iterator[str]:
    """Les pages que nomme une entrée du sommaire, et celles de ses sous-entrées."""
    if not isinstance(entry, dict):
        raise ValueError(f"_toc.yml : écrivez « - file: {entry} », et non « - {entry} ».")
    if not entry.keys() & {"root", "file", "url", "chapters"}:
        entry = {"chapters": None} | entry
    for key in entry:
        if key not in ENTRIES.split():
            raise unknown("_toc.yml", "la clé", key, ENTRIES.split())
    yield from (str(entry[key]) for key in ("root", "file") if key in entry)
    for key in entry.keys() & {"parts", "chapters", "sections"}:
        if not isinstance(entry[key], list) or not entry[key]:
            name = entry.get("caption") or entry.get("file") or key
            raise ValueError(f"_toc.yml : « {name} » ne contient plus aucune page ; retirez-le.")
        for child in entry[key]:
            yield from _listed(child)


def read_edition(root: Path) -> Edition:
    """Lit les deux fichiers de ``root`` ; une faute y est nommée avant tout calcul."""
    config, toc = _read(root / "_config.yml"), _read(root / "_toc.yml")
    for key in config:
        if key not in SETTINGS.split():
            raise unknown("_config.yml", "le réglage", key, SETTINGS.split())
    if not isinstance(config.get("title"), str):
        raise ValueError('_config.yml : donnez le nom du cours, sous la forme title: "Mon cours".')
    if toc.get("format") != "jb-book" or "root" not in toc:
        raise ValueError("_toc.yml doit commencer par « format: jb-book » et « root: … ».")
    every = {
        path.relative_to(root).with_suffix("").as_posix(): path
        for path in sorted([*root.glob("chapters/*.ipynb"), *root.glob("chapters/**/*.md")])
    }
    names = [re.sub(r"\.(ipynb|md)$", "", name) for name in _listed(toc)]
    for name in names:
        if name not in every:
            raise unknown("_toc.yml", "la page", name, list(every))
        if names.count(name) > 1:
            raise ValueError(f"_toc.yml : la page « {name} » y figure deux fois.")
    if BIBLIOGRAPHY in every and BIBLIOGRAPHY not in names:
        raise ValueError(f"_toc.yml : gardez « {BIBLIOGRAPHY} », que citent les chapitres.")
    unlisted = (path for name, path in every.items() if name not in names)
    dropped = tuple(path for path in unlisted if path.parent.name != SHEETS)
    pages, handouts = tuple(every[n] for n in names), sorted(root.glob("chapters/devoirs/*.ipynb"))
    site = (config.get("html") or {}).get("baseurl") or os.environ.get("HYPERPLAN_SITE", "")
    site = f"{site.rstrip('/')}/" if site else ""
    return Edition(config["title"], pages, dropped, tuple(handouts), site, read_errata(root))
