"""Des bornes de chaque lecture à un seul certificat, qui vaut sous toutes (chapitre 19)."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from hyperplan._common import Indices
from hyperplan.certificate.readings import Reading
from hyperplan.certificate.sample import Sample


def worst(found: list[dict[str, Any]], readings: list[Reading], skewed: bool) -> dict[str, Any]:
    """Retient de chaque énoncé sa version la plus prudente : il vaut sous toutes les lectures."""
    listed = [
        {"kind": kind, "column": name, "n": f.pop("n"), "bound": f["bound"]}
        for (kind, name), f in zip(readings, found, strict=True)
    ]
    fields = dict(max(found, key=lambda f: f["bound"]))
    for name, prudent in ("class_bounds", max), ("precision_bounds", min):
        fields[name] = {c: prudent(f[name][c] for f in found) for c in fields.get(name, {})}
    if skewed:  # pour toutes les proportions, le risque ne dépasse pas celui de la pire classe
        bound = max(fields["class_bounds"].values())
        listed.append({"kind": "quotas", "column": None, "n": listed[0]["n"], "bound": bound})
        fields |= {"bound": max(bound, fields["bound"]), "precision_bounds": {}}
    return fields | {"readings": tuple(listed)}


def population(sample: Sample, locked: Sample | None, readings: dict[Reading, Indices]) -> Any:
    """Le repère le plus exigeant des lectures, et le nombre de groupes s'il y en a."""
    y, start = (locked.y, len(sample.y)) if locked else (sample.y, 0)
    parts = (ids[start : start + len(y)] for ids in readings.values())
    weights = (pd.Series(1 / np.bincount(ids)[ids]).groupby(y).sum() for ids in parts)
    shares = max((w / w.sum() for w in weights), key=lambda w: w.max())
    grouping = "individuals" if sample.groups is None else "declared"
    counts = [len(set(ids[: start + len(y)])) for (k, _), ids in readings.items() if k == grouping]
    return {
        "majority_class": shares.index.tolist()[shares.argmax()],
        "baseline": float(1 - shares.max()),
        "n_groups": min(counts, default=None),
    }


def proportions_differ(*samples: Sample) -> bool:
    """Vrai si le hasard n'explique pas l'écart entre les effectifs des classes."""
    counts = [pd.Series(s.y).groupby(s.units).first().value_counts() for s in samples]
    table = pd.concat(counts, axis=1).fillna(0)
    return bool(chi2_contingency(table, lambda_="log-likelihood").pvalue < 1e-3)
