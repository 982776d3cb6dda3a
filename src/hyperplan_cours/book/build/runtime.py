"""Python dans la page : Pyodide, NumPy et l'éditeur, pris avec npm et pip, puis gardés en cache."""

import hashlib
import io
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from platformdirs import user_cache_path

from hyperplan_cours.book.sources import PACKAGE

RECIPE = PACKAGE / "book" / "python"
INGREDIENTS = ("package.json", "package-lock.json", "numpy.txt", "editor.js", "worker.js")
PLATFORM = ("--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32")
COUNTED = ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json", "numpy.zip")
SECONDS = 300


def _digest(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]


def _assemble(npm: str, work: Path) -> Path:
    def run(*command: str) -> None:
        subprocess.run(command, cwd=work, check=True, capture_output=True, timeout=SECONDS)

    for name in INGREDIENTS:
        shutil.copyfile(RECIPE / name, work / name)
    run(npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0")
    options = ("--no-deps", "--only-binary", ":all:", "--retries", "1", *PLATFORM)
    run(sys.executable, "-m", "pip", "download", "-r", "numpy.txt", *options)
    flags = ("--bundle", "--minify", "--format=esm", "--external:node:*", "--external:ws")
    run(npm, "exec", "--no", "--", "esbuild", "editor.js", "worker.js", "--outdir=out", *flags)
    out, pyodide = work / "out", work / "node_modules" / "pyodide"
    next(work.glob("numpy-*.whl")).rename(out / "numpy.zip")
    (pyodide / "pyodide.asm.mjs").rename(out / "pyodide.asm.js")  # .mjs est souvent mal servi
    for name in COUNTED[:-1]:
        (pyodide / name).rename(out / name)
    notices = [
        f"{path.parent.name}\n\n{path.read_text('utf-8')}"
        for path in sorted(work.glob("node_modules/**/LICENSE"))
    ]
    about = json.loads((pyodide / "package.json").read_text("utf-8"))
    notices.append(f"Pyodide {about['version']}, {about['license']}, {about['homepage']}")
    (out / "LICENCES.txt").write_text("\n\n".join(notices), "utf-8")
    return out


def fetch_runtime() -> Path:
    """Le dossier de ce que le site sert de tiers ; ``ValueError`` dit pourquoi il manque."""
    recipe = (path.read_bytes() for path in (Path(__file__), *(RECIPE / n for n in INGREDIENTS)))
    folder = user_cache_path("hyperplan") / "python" / _digest(*recipe)
    if folder.exists():
        return folder
    if not (npm := shutil.which("npm")):
        raise ValueError("npm est introuvable")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as work:
            _assemble(npm, Path(work)).rename(folder)
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode(errors="replace").strip()[:400]
        raise ValueError(f"le téléchargement a échoué\n{said}") from error
    except (OSError, subprocess.TimeoutExpired) as error:
        if not folder.exists():  # sinon, une autre construction vient de le remplir
            raise ValueError(f"le téléchargement a échoué ({error})") from error
    return folder


def _checker() -> bytes:
    """Le vérificateur des devoirs, et ce qui le relie à la page."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for path in (*sorted(PACKAGE.glob("checks/*.py")), PACKAGE / "exercises" / "code.py"):
            entry = zipfile.ZipInfo(path.relative_to(PACKAGE.parent).as_posix())
            archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return content.getvalue()


def write_runtime(site: Path) -> str:
    """Écrit ``site/python``. S'il faut s'en passer, renvoie la phrase qui le dit."""
    target = site / "python"
    target.mkdir(parents=True, exist_ok=True)
    try:
        folder = fetch_runtime()
    except ValueError as reason:
        (target / "manifest.json").write_text("null", "utf-8")
        return f"Sans Python dans la page, les exercices de code renvoient au carnet : {reason}."
    shutil.copytree(folder, target / folder.name, dirs_exist_ok=True)
    checker = _checker()
    name = f"checks-{_digest(checker)}.zip"  # un nom nouveau, qu'aucun cache ne connaît
    (target / name).write_bytes(checker)
    size = len(checker) + sum((folder / counted).stat().st_size for counted in COUNTED)
    manifest = {"folder": folder.name, "checks": name, "bytes": size}
    (target / "manifest.json").write_text(json.dumps(manifest), "utf-8")
    return ""
