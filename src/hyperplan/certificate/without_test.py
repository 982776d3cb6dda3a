"""Deux bornes sans ensemble test : PAC-Bayes (chapitre 17) et compression (chapitre 23)."""

from typing import Any
from warnings import catch_warnings

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from hyperplan._common import Indices
from hyperplan.bounds import binary_kl, compression_bound, kl_inverse
from hyperplan.certificate import compression
from hyperplan.certificate.estimators import last_step
from hyperplan.certificate.readings import unseen
from hyperplan.certificate.sample import Sample, take
from hyperplan.kernels import make_kernel
from hyperplan.pbgd import PBGD, BoundWarning, posterior_bound
from hyperplan.svm import SVM

PRIOR_SHARE = 0.2


def by_pac_bayes(
    model: Any, sample: Sample, order: Indices, readings: list[Indices], delta: float
) -> list[dict[str, Any]]:
    """Entraîne ``model`` sur les lignes ``order``, et le borne sous chaque lecture."""
    learner, y = last_step(model), sample.y
    if type(learner) not in (SVM, PBGD) or learner.kernel == "precomputed" or len(set(y)) > 2:
        raise ValueError(
            "La borne PAC-Bayes ne sert qu'une SVM ou un PBGD de hyperplan, à deux classes, dont "
            "le noyau est calculable en tout point et fixé sans recherche sur les données : "
            'employez method="holdout".'
        )
    rows, points, labels = _fix_features(model, sample, order)
    with catch_warnings(action="ignore", category=BoundWarning):  # elles deviennent un refus
        if isinstance(learner, PBGD):
            learner.set_params(delta=delta).fit(points, labels)
            limit, risk, kl = learner.gibbs_bound_, learner.gibbs_risk_, learner.kl_
            rows, caveats = rows[learner.bound_indices_], learner.bound_caveats_
        else:
            found = posterior_bound(learner.fit(points, labels), points, labels, delta)
            limit, risk, kl, caveats = found.gibbs_bound, found.gibbs_risk, found.kl, found.caveats
    if caveats:
        raise ValueError("La borne PAC-Bayes ne serait pas valide. " + " ".join(caveats))
    fields = _counts(model, sample, order, rows) | {"gibbs_risk": float(risk), "kl": float(kl)}

    def bounded(ids: Indices) -> dict[str, Any]:
        # Sur m lignes de la borne, au pire, toute la perte se concentre ; ξ(m) ne fait que baisser.
        m, gibbs = len(unseen(ids, np.setdiff1d(order, rows), rows)), limit
        if m < len(rows) and limit < 0.5:
            scale = len(rows) / max(m, 1e-9)
            gibbs = kl_inverse(min(1, scale * risk), scale * binary_kl(risk, limit))
        return fields | {"bound": min(1.0, 2 * float(gibbs)), "n": m}

    return [bounded(ids) for ids in readings]


def by_compression(
    model: Any, sample: Sample, order: Indices, readings: list[Indices], delta: float
) -> list[dict[str, Any]]:
    """Compte les vecteurs de support, ou lance Pick-to-Learn : l'estimateur seul en décide."""
    if compression.counts_support(learner := last_step(model)):
        rows, points, labels = _fix_features(model, sample, order)
        kept, scheme = rows[compression.support_set(learner, points, labels)], "vecteurs de support"
    else:
        start, rows = np.split(order, [round(compression.START_SHARE * len(order))])
        model, kept = compression.pick_to_learn(model, sample.X, sample.y, start, rows)
        scheme = "Pick-to-Learn"
    fields = _counts(model, sample, order, rows)
    fields |= {"compression_indices": sample.origin[kept], "compression_scheme": scheme}

    def bounded(ids: Indices) -> dict[str, Any]:
        # Un individu est gardé dès qu'une de ses lignes l'est : la compression reste stable.
        new = ids[unseen(ids, np.setdiff1d(order, rows), rows)]
        k, m = np.isin(new, ids[kept]).sum(), len(new)
        return fields | {"bound": float(compression_bound(k, m, delta)) if m else 1.0, "n": m}

    return [bounded(ids) for ids in readings]


def _fix_features(model: Any, sample: Sample, order: Indices) -> tuple[Indices, Any, NDArray[Any]]:
    """Fixe φ, qui ne doit rien devoir aux exemples de la borne, puis renvoie ceux-ci, préparés."""
    learner = last_step(model)
    steps = model[:-1] if learner is not model and len(model) > 1 else None
    scaled = isinstance(learner, SVM) and learner.kernel in ("rbf", "poly")
    scaled = scaled and learner.gamma == "scale"
    size = max(2, round(PRIOR_SHARE * len(order))) if steps or scaled else 0
    prior, rows = order[:size], order[size:]
    points, labels = sample.training_part(rows)
    reserved = take(sample.X, prior)
    if steps:
        reserved = steps.fit_transform(reserved, sample.y[prior])
        model.steps[:-1] = steps.steps  # avec memory=..., ce sont des copies qui ont appris
        points = steps.transform(points)
    if scaled:
        reserved = reserved if issparse(reserved) else np.asarray(reserved, float)
        learner.set_params(gamma=make_kernel("rbf", "scale", reserved).gamma)
    return rows, points, labels


def _counts(model: Any, sample: Sample, order: Indices, rows: Indices) -> dict[str, Any]:
    errors = int((sample.answers(model, rows) != sample.y[rows]).sum())
    counts = {"bound_indices": sample.origin[rows], "errors": errors, "n_training": len(order)}
    return counts | {"estimator": model}
