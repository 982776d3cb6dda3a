"""Compile en PDF le LaTeX que Sphinx a écrit."""

import re
import shutil
import subprocess
from pathlib import Path

INSTALL = (
    "Sous Debian ou Ubuntu : sudo apt install --no-install-recommends latexmk texlive-xetex "
    "texlive-latex-recommended texlive-latex-extra texlive-fonts-recommended texlive-lang-french "
    "fonts-freefont-otf. Sous macOS : MacTeX. Sous Windows : TeX Live."
)
TOLERATED_POINTS = 20  # un dépassement plus petit reste bien à l'intérieur de la marge


def check_tex() -> None:
    """Refuse tout de suite, avant d'exécuter les chapitres, si TeX manque."""
    if missing := [tool for tool in ("latexmk", "xelatex") if not shutil.which(tool)]:
        raise ValueError(f"Le PDF demande TeX, et il manque {' et '.join(missing)}. {INSTALL}")


def defects(log: str) -> list[str]:
    """Relève dans le journal de TeX ce qu'un lecteur verrait : glyphe absent, ligne trop longue."""
    found = [
        f"caractère absent : {c}" for c in re.findall(r"Missing character: There is no (\S+)", log)
    ]
    for points, lines in re.findall(r"Overfull \\hbox \(([\d.]+)pt too wide\)\D*([\d-]*)", log):
        if float(points) > TOLERATED_POINTS:
            found.append(f"livre.tex, ligne {lines} : dépasse de {float(points):.0f} points")
    found += [f"renvoi sans cible : {r}" for r in re.findall(r"eference `(\S+)' on page", log)]
    return sorted(set(found))


def compile_pdf(folder: Path) -> Path:
    """Compile ``folder/livre.tex`` et renvoie le chemin du PDF."""
    command = ["latexmk", "-pdfxe", "-g", "-interaction=nonstopmode", "-halt-on-error", "livre.tex"]
    status = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    journal = folder / "livre.log"
    log = journal.read_text("utf-8", errors="replace") if journal.exists() else ""
    if status.returncode != 0:
        cause = re.search(r"^!.*(\n.*){0,6}", log, re.MULTILINE)
        raise ValueError(
            f"TeX a échoué (voir {journal}).\n{cause[0] if cause else ''}\n"
            f"S'il lui manque un fichier ou une police, complétez son installation. {INSTALL}"
        )
    for defect in defects(log):
        print(f"  À vérifier dans le PDF : {defect}")
    return folder / "livre.pdf"
