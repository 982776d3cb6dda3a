"""Durée et mémoire de ``hyperplan certifier``, sur des fichiers simulés (Linux ou macOS).

Usage : python benchmarks/certify_file.py [TAILLE...]

Une taille est un nombre de lignes (5000), ou bien LIGNESxATTRIBUTSxCLASSES (990x192x99).
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd


def write_file(path: Path, m: int) -> None:
    """Écrit un identifiant, 15 mesures, 5 catégories et 10 % d'étiquettes fausses."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, 15))
    frame = pd.DataFrame(np.where(rng.random(X.shape) < 0.02, np.nan, X).round(4))
    frame = frame.add_prefix("mesure ")
    frame.insert(0, "id", range(m))
    for j in range(5):
        frame[f"catégorie {j}"] = rng.choice(["été", "automne", "hiver", "printemps"], m)
    score = X[:, 0] * X[:, 1] + X[:, 2] + (frame["catégorie 0"] == "été")
    frame["classe"] = np.where((score > 0.25) != (rng.random(m) < 0.1), "oui", "non")
    frame.to_csv(path, sep=";", decimal=",", encoding="cp1252", index=False)


def write_species(path: Path, m: int, d: int, classes: int) -> None:
    """Écrit un identifiant, des mesures dispersées autour du centre de leur espèce, et celle-ci."""
    rng = np.random.default_rng(0)
    species = rng.permutation(m) % classes
    X = rng.normal(size=(classes, d))[species] + rng.normal(0, 1.5, (m, d))
    frame = pd.DataFrame(X.round(5)).add_prefix("mesure ").rename_axis("id")
    frame.assign(classe=[f"espèce {c}" for c in species]).to_csv(path)


def measure(path: Path) -> tuple[float, float, dict]:
    """Renvoie la durée, le pic de mémoire en Mo et le certificat, démarrage de Python compris."""
    command = [sys.executable, "-m", "hyperplan_cours", "certifier", str(path), "--json"]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        _, _, usage = os.wait4(process.pid, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - start, peak, json.loads(output)


if __name__ == "__main__":
    print("| Taille | Fichier | Durée | Mémoire | Erreurs de test | Borne |\n" + "|--:" * 6 + "|")
    with TemporaryDirectory() as folder:
        for size in sys.argv[1:] or ["5000", "50000", "200000", "990x192x99"]:
            write = write_species if "x" in size else write_file
            write(path := Path(folder, "données.csv"), *map(int, size.split("x")))
            seconds, peak, result = measure(path)
            line = (
                f"| {size} | {path.stat().st_size / 1e6:.1f} Mo | {seconds:.1f} s | {peak:.0f} Mo "
                f"| {result['errors']} sur {result['n_bound']} | {result['bound']:.4f} |"
            )
            print(line.replace(".", ","), flush=True)
