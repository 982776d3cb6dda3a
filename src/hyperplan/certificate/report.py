"""Le certificat : ce qui est garanti, et à quelles conditions."""

from typing import Any

from hyperplan.certificate import wording
from hyperplan.certificate.facts import Facts


class Certificate(Facts):
    """Un classificateur et sa garantie, tels que :func:`certify` les renvoie.

    Il fait deux promesses, chacune avec une confiance de 1 − δ : ``bound`` d'une part ; de l'autre,
    ``class_bounds`` et ``precision_bounds``, toutes vraies ensemble. Qui cite les deux à la fois
    n'a qu'une confiance de 1 − 2δ.

    Attributes
    ----------
    bound : float
        Ce que le risque de ``estimator`` ne dépasse pas.
    delta : float
        La probabilité, sur le tirage des exemples, qu'une promesse soit fausse.
    method : {"holdout", "pac_bayes", "compression"}
        La borne employée.
    estimator : estimator
        Le classificateur certifié, entraîné. Le réentraîner lui ôte sa garantie.
    class_bounds : dict
        Pour chaque classe, ce que le taux d'erreur sur cette classe ne dépasse pas : le rappel
        vaut au moins 1 moins cette borne. Vide sans ensemble test.
    precision_bounds : dict
        À deux classes, un *minorant* de la probabilité que chaque réponse soit juste.
    class_delta : float ou None
        La part de δ qu'a reçue chacune de ces bornes.
    confusion : DataFrame ou None
        Les exemples de test, par vraie classe (en ligne) et par réponse (en colonne).
    finalists : tuple de Certificate
        Le certificat de chacun des ``n_finalists`` candidats, s'il y en a plusieurs. Ils valent
        ensemble : vous pouvez préférer l'un d'eux, pour son rappel par exemple.
    n_examples, n_training, n_groups : int
        Le nombre d'exemples fournis, d'exemples qui ont servi à apprendre, de groupes (ou None).
    bound_indices : ndarray
        Les positions des exemples sur lesquels la borne est calculée : dans ``X`` ou, si vous
        l'avez fourni (``own_test``), dans votre ensemble test.
    errors : int
        Le nombre d'erreurs de ``estimator`` sur ces exemples.
    majority_class, baseline
        La classe la plus fréquente, et le taux d'erreur de qui la prédirait toujours.
    gibbs_risk, kl : float ou None
        Le risque empirique de Gibbs et la divergence, pour ``"pac_bayes"``.
    compression_indices, compression_scheme : ndarray et str, ou None
        Pour ``"compression"``, les exemples qui suffisent à reconstruire ``estimator``, et la
        façon de les trouver.
    readings : tuple de dict
        Chaque lecture des données (``kind``, ``column``), ses ``n`` exemples et sa ``bound``. Les
        bornes valent sous toutes ; les comptes sont ceux de la plus défavorable.
    disagreement : dict ou None
        Avec ``unlabeled`` : ``count`` désaccords sur ``n``, leur ``bound``, et la ``part_bound`` du
        premier modèle, dont parlent alors ``errors`` et ``n_training``.
    warnings : tuple de str
        Ce qui, dans ce cas précis, doit faire douter des hypothèses ; le plus grave d'abord.

    Examples
    --------
    >>> from hyperplan import Perceptron, certify
    >>> X, y = [[i] for i in [*range(-150, -50), *range(50, 150)]], [0] * 100 + [1] * 100
    >>> certificate = certify(Perceptron(), X, y, random_state=0)
    >>> certificate.errors, certificate.baseline, certificate.beats_baseline
    (0, 0.5, True)
    """

    def to_dict(self) -> dict[str, Any]:
        """Renvoie le certificat, sans le classificateur, sous une forme que JSON accepte."""
        names = (
            "bound delta method n_examples errors baseline beats_baseline gibbs_risk kl "
            "class_delta balanced_bound balanced_baseline n_training n_groups n_finalists "
            "compression_scheme disagreement criterion"
        )
        kept = self.compression_indices
        return {name: getattr(self, name) for name in names.split()} | {
            "n_bound": len(self.bound_indices),
            "n_compression": None if kept is None else len(kept),
            "majority_class": str(self.majority_class),
            "class_bounds": {str(c): bound for c, bound in self.class_bounds.items()},
            "precision_bounds": {str(c): bound for c, bound in self.precision_bounds.items()},
            "confusion": None if self.confusion is None else self.confusion.to_numpy().tolist(),
            "readings": list(self.readings),
            "assumptions": wording.assumptions(self),
            "warnings": list(self.warnings),
        }

    def __repr__(self) -> str:
        return wording.as_paragraphs(self)

    def _repr_html_(self) -> str:
        return wording.as_html(self)
