"""Le protocole du chapitre 19 : partager d'abord, apprendre ensuite, borner une seule fois."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_random_state

from hyperplan._common import check_choice
from hyperplan.certificate.disagreement import transfer
from hyperplan.certificate.estimators import fresh_copy, past_warnings
from hyperplan.certificate.holdout import by_holdout, plan
from hyperplan.certificate.readings import Readings
from hyperplan.certificate.report import Certificate
from hyperplan.certificate.sample import Sample, count_rows
from hyperplan.certificate.verdict import population, proportions_differ, worst


def certify(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    delta: float = 0.05,
    method: str = "holdout",
    random_state: int | None = None,
    *,
    test_size: float | int = 0.3,
    test: tuple[Any, ...] | None = None,
    groups: ArrayLike | None = None,
    unlabeled: Any = None,
    criterion: str = "risk",
    iid: bool = False,
) -> Certificate:
    """Entraîne une copie de ``estimator`` et borne son risque, avec une confiance de 1 − δ.

    Parameters
    ----------
    estimator : classificateur, ou liste de classificateurs
        Tout classificateur de scikit-learn ou de hyperplan. Mettez-y, dans un ``Pipeline`` ou un
        ``GridSearchCV``, tout ce qui regarde les données : encodage, sélection, réglage. Une fois
        entraîné, il doit classer chaque ligne sans égard aux autres. Les N finalistes d'une liste
        sont bornés chacun avec δ/N.
    X, y : array-like
        Les exemples, dans n'importe quel ordre. Si des lignes sont identiques, ou si une colonne
        semble désigner un individu, la borne est la plus haute de celles de chaque lecture.
    delta : float, default=0.05
        La probabilité que la borne soit fausse. Elle remplace le ``delta`` d'un PBGD sous
        ``"pac_bayes"``.
    method : {"holdout", "pac_bayes", "compression"}, default="holdout"
        ``"holdout"`` réserve un ensemble test avant tout apprentissage et inverse la queue
        binomiale ; elle seule borne aussi chaque classe. ``"pac_bayes"`` borne une SVM ou un PBGD
        binaire sur ses exemples d'entraînement, facteur 2 compris. ``"compression"`` compte les
        vecteurs de support d'une SVM sans poids, et applique Pick-to-Learn à tout autre
        classificateur. Pour PAC-Bayes et les vecteurs de support, les étapes d'un ``Pipeline`` et
        le ``gamma="scale"`` d'une SVM sont fixés sur un cinquième des exemples, qui ne sert à rien
        d'autre.
    random_state : int, optional
        Fixe, avec les données, le partage et les graines laissées à None dans ``estimator``.
    test_size : float ou int, default=0.3
        La part, ou le nombre, des exemples (ou des groupes) de test sous ``"holdout"``.
    test : (X_test, y_test), optional
        Votre propre ensemble test, resté sous clé : ``X`` et ``y`` servent alors en entier à
        l'entraînement, et vous avez pu les explorer. Avec ``groups``, donnez
        ``(X_test, y_test, groups_test)``.
    groups : array-like, optional
        Le groupe de chaque ligne (un patient, par exemple), quand seuls les groupes sont i.i.d.
        Aucun n'est partagé entre l'entraînement et le test, et chacun ne fournit à la borne
        qu'une ligne, tirée au hasard. Le risque borné est celui d'une ligne prise au hasard dans
        un nouveau groupe : tous les groupes pèsent autant, quelle que soit leur taille.
    unlabeled : array-like, optional
        De nouveaux exemples de même loi, sans étiquette. Le classificateur certifié est alors
        entraîné sur tout ``X`` : δ/2 borne celui de ``method``, et δ/2 leur désaccord.
    criterion : {"risk", "balanced"}, default="risk"
        Retient le finaliste dont ``bound``, ou ``balanced_bound``, est la plus basse.
    iid : bool, default=False
        Vous répondez de l'indépendance des lignes (ou des groupes) : c'est la seule lecture.

    Returns
    -------
    Certificate

    Examples
    --------
    >>> from hyperplan import SVM
    >>> X, y = [[i] for i in [*range(-150, -50), *range(50, 150)]], [0] * 100 + [1] * 100
    >>> certificate = certify(SVM(), X, y, random_state=0)
    >>> round(certificate.bound, 4), certificate.estimator.predict([[80]]).tolist()
    (0.0487, [1])
    """
    check_choice("method", method, ("holdout", "pac_bayes", "compression"))
    check_choice("criterion", criterion, ("risk", "balanced"))
    if not isinstance(delta, Real) or not 0 < delta < 1:
        raise ValueError(f"delta doit être entre 0 et 1 exclus (0.05, par exemple), pas {delta!r}.")
    if unlabeled is not None and not (test is None and groups is None and count_rows(unlabeled)):
        raise ValueError("unlabeled demande au moins un exemple, et exclut test et groups.")
    if criterion == "balanced" and (method != "holdout" or unlabeled is not None):
        raise ValueError('criterion="balanced" demande method="holdout", sans unlabeled.')
    finalists = estimator if isinstance(estimator, list | tuple) and estimator else [estimator]
    rng = np.random.RandomState(check_random_state(random_state).randint(2**31 - 1))
    sample = Sample.shuffled(X, y, groups, rng)
    if len(set(sample.y)) < 2:
        raise ValueError("Il n'y a qu'une seule classe dans y : il en faut au moins deux.")
    models = [fresh_copy(finalist, rng) for finalist in finalists]
    wholes = [clone(h) for h in models]
    warnings = past_warnings(finalists, models, test is not None)
    locked = None if test is None else _locked_test(test, sample, method, rng)
    more = None
    if unlabeled is not None:
        more = Sample.shuffled(unlabeled, np.zeros(count_rows(unlabeled)), None, rng)

    share = float(delta) / len(models) / (2 if more else 1)  # la borne de l'union paie chaque part
    order, guesses = (locked or sample).draw(rng), Readings(sample, locked or more, iid)
    if method == "holdout":
        train, tests, readings = plan(sample, order, guesses, None if locked else test_size, rng)
        found = [by_holdout(h, sample, train, locked or sample, tests, share) for h in models]
    else:
        from hyperplan.certificate.without_test import by_compression, by_pac_bayes

        bounded = by_pac_bayes if method == "pac_bayes" else by_compression
        readings = guesses.listed({})
        found = [bounded(h, sample, order, [*readings.values()], share) for h in models]
    if more:
        for g, part in zip(wholes, found, strict=True):
            transfer(g, part, sample, more, [*readings.values()], share)

    common: dict[str, Any] = {
        "delta": float(delta),
        "method": method,
        "n_examples": len(sample.y) + (len(locked.y) if locked else 0),
        "n_finalists": len(models),
        "own_test": locked is not None,
        "warnings": warnings,
        "repeats_trusted": guesses.trusts_repeats(readings),
        "criterion": criterion,
    } | population(sample, locked, readings)
    skewed = locked is not None and not iid and proportions_differ(sample, locked)
    certificates = tuple(Certificate(**common, **worst(f, [*readings], skewed)) for f in found)
    best = min(
        certificates, key=lambda c: c.bound if criterion == "risk" else c.balanced_bound or 1
    )
    return replace(best, finalists=certificates) if len(certificates) > 1 else best


def _locked_test(test: Any, sample: Sample, method: str, rng: np.random.RandomState) -> Sample:
    if method != "holdout":
        raise ValueError(f'method="{method}" se passe d\'ensemble test : retirez test.')
    if not isinstance(test, tuple | list) or len(test) != (2 if sample.groups is None else 3):
        raise ValueError(
            "Donnez test=(X_test, y_test) ou, avec groups, test=(X_test, y_test, groups_test)."
        )
    locked = Sample.shuffled(test[0], test[1], test[2] if len(test) > 2 else None, rng)
    if not set(locked.y) & set(sample.y):
        raise ValueError("y et y_test n'ont aucune classe en commun : écrivez-les de même.")
    ours, theirs = (set() if s.groups is None else set(s.groups) for s in (sample, locked))
    if shared := sorted(map(str, ours & theirs)):
        raise ValueError(
            f"Des groupes ({len(shared)}, dont « {shared[0]} ») sont à la fois dans "
            "l'entraînement et dans le test : mettez chacun d'un seul côté."
        )
    return locked
