"""La borne du modèle entraîné sur tout (chapitre 23) : R(g) ≤ R(h) + Pr(g ≠ h)."""

from typing import Any

import numpy as np

from hyperplan._common import Indices
from hyperplan.certificate.holdout import tail
from hyperplan.certificate.readings import unseen
from hyperplan.certificate.sample import Sample


def transfer(
    g: Any, found: list[Any], sample: Sample, more: Sample, readings: list[Indices], delta: float
) -> None:
    """Entraîne ``g`` sur tout, et ajoute aux bornes ``found`` celle du désaccord sur ``more``."""
    known, new = np.arange(len(sample.y)), np.arange(len(more.y))
    g.fit(sample.X, sample.y)
    differ = more.answers(g, new) != more.answers(found[0]["estimator"], new)
    for fields, ids in zip(found, readings, strict=True):
        seen = differ[unseen(ids, known, len(known) + new) - len(known)]
        bound = float(tail(count := int(seen.sum()), len(seen), delta))
        terms = {"part_bound": fields["bound"], "n": len(seen), "count": count, "bound": bound}
        fields.update(bound=min(1.0, fields["bound"] + bound), estimator=g, disagreement=terms)
        fields.update(class_bounds={}, precision_bounds={}, class_delta=None, confusion=None)
