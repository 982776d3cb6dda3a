"""Ce que l'on peut dire d'un résultat faux sans connaître la question.

Un diagnostic constate un fait (« le double de la valeur attendue »), puis en propose la cause
habituelle. Sans fait établi, il se tait.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from hyperplan_cours.checks.values import same

NEAR = 2e-3  # en deçà de cet écart, un résultat faux n'est peut-être qu'imprécis


@dataclass(frozen=True)
class Hint:
    """``nudge`` dit où regarder ; ``cause``, que l'on ne donne que sur demande, quoi y voir."""

    name: str
    nudge: str
    cause: str


COMPARE = "Les valeurs obtenues se déduisent simplement des valeurs attendues : voyez comment."
SHAPE = "Comparez d'abord la forme du résultat à celle qui est attendue."
EDGE = "Refaites ce cas à la main : une opération y reçoit une valeur extrême."
# Ces constats ont trop de causes possibles pour suffire.
VAGUE = ("résultat presque juste", "test toujours vrai ou toujours faux", "forme du résultat")

# Ce que vaut le résultat, en fonction de la valeur attendue v.
RELATIONS: list[tuple[str, Callable, str]] = [
    ("signe opposé", np.negative, "l'opposé de la valeur attendue : un signe est renversé"),
    (
        "complément à 1",
        lambda v: 1 - v,
        "1 moins la valeur attendue : vous comptez l'événement contraire",
    ),
    ("une unité de trop", lambda v: v + 1, "la valeur attendue plus 1"),
    ("une unité de moins", lambda v: v - 1, "la valeur attendue moins 1"),
    ("logarithme oublié", np.exp, "l'exponentielle de la valeur attendue"),
    ("logarithme de trop", np.log, "le logarithme de la valeur attendue"),
    (
        "logarithme en base 2",
        lambda v: v / math.log(2),
        "la valeur attendue divisée par ln 2 : le logarithme doit être népérien",
    ),
    (
        "logarithme en base 10",
        lambda v: v / math.log(10),
        "la valeur attendue divisée par ln 10 : le logarithme doit être népérien",
    ),
    ("racine oubliée", np.square, "le carré de la valeur attendue"),
    ("carré oublié", np.sqrt, "la racine carrée de la valeur attendue"),
    ("quotient renversé", np.reciprocal, "l'inverse de la valeur attendue"),
    ("facteur 2 de trop", lambda v: 2 * v, "le double de la valeur attendue"),
    ("facteur 2 manquant", lambda v: v / 2, "la moitié de la valeur attendue"),
    ("pourcentage", lambda v: 100 * v, "cent fois la valeur attendue : on veut une proportion"),
    ("signe perdu", np.abs, "la valeur absolue de la valeur attendue"),
]
# Ce qu'il reste à faire au résultat pour qu'il soit juste.
FINISHES: list[tuple[str, Callable, str]] = [
    ("valeur absolue oubliée", np.abs, "Il ne manque qu'une valeur absolue."),
    ("valeurs négatives gardées", lambda v: v.clip(0), "Ce qui est négatif devrait valoir 0."),
    ("valeurs au-delà de 1", lambda v: v.clip(None, 1), "Ce qui dépasse 1 devrait valoir 1."),
]
RESHAPES: list[tuple[str, Callable, str]] = [
    ("colonne au lieu d'un vecteur", np.squeeze, "Il y a une dimension de trop : voyez np.ravel."),
    ("matrice transposée", np.transpose, "Les lignes et les colonnes sont échangées."),
    ("termes non additionnés", lambda v: v.sum(-1), "La somme de vos termes est juste."),
    ("moyenne non prise", lambda v: v.mean(-1), "La moyenne de vos termes est juste."),
    ("dernier élément de trop", lambda v: v[:-1], "Tout est juste, sauf un élément à la fin."),
    ("premier élément de trop", lambda v: v[1:], "Tout est juste, sauf un élément au début."),
]
SHORTENINGS: list[tuple[str, Callable, str]] = [
    ("premier élément absent", lambda v: v[1:], "Il ne manque que la première valeur."),
    ("dernier élément absent", lambda v: v[:-1], "Il ne manque que la dernière valeur."),
    ("somme de trop", np.sum, "Vous additionnez les valeurs attendues : voyez l'argument axis."),
]
# Un motif du type et du message de l'exception, puis le nom de l'erreur et sa cause.
EXCEPTIONS = [
    (
        "math domain error|expected a (positive|nonnegative) input",
        "fonction de math hors de son domaine",
        "Son argument est nul ou négatif, fût-ce par arrondi : math.log(0) lève une erreur.",
    ),
    (
        "The truth value of an array|only .* arrays can be converted",
        "tableau pris pour un seul nombre",
        "if, and, or, max, min et le module math ne travaillent pas terme à terme ; np.where, &, "
        "|, np.maximum, np.minimum et np.log, si.",
    ),
    (
        "could not (be )?broadcast|mismatch in its core|not aligned|boolean index did not match",
        "formes incompatibles",
        "Affichez .shape de chaque tableau de cette ligne : une transposition, un axe (axis, "
        "[:, None]) ou une taille n'est pas ce que vous croyez.",
    ),
    (
        r"bitwise_xor|operand type\(s\) for \^",
        "^ pris pour une puissance",
        "En Python, la puissance s'écrit **.",
    ),
    ("^ZeroDivisionError", "division par zéro", "Traitez à part ce dénominateur nul."),
    (
        "^OverflowError",
        "nombre trop grand",
        "Un résultat intermédiaire dépasse 10³⁰⁸ : passez par les logarithmes.",
    ),
    (
        "zero-size array|empty sequence|argument is empty",
        "extremum d'une liste vide",
        "Aucun élément ne reste dans ce cas : la liste est-elle trop courte, ou est-ce à prévoir ?",
    ),
    (
        "^IndexError.*(out of|too many)",
        "indice hors du tableau",
        "Un tableau de n éléments va de 0 à n − 1 ; vérifiez aussi l'ordre de ses axes.",
    ),
    (
        "arrays used as indices|valid indices|'(numpy.)?float(64)?' object cannot be interpreted",
        "flottant pris pour un entier",
        "Un indice ou une taille est un entier : / rend un flottant, et // un entier.",
    ),
    (
        "Cannot cast ufunc",
        "flottants rangés dans un tableau d'entiers",
        "« += » ne change pas le type d'un tableau : créez-le avec dtype=float.",
    ),
    (
        "must be a 'd'|buffer format not supported",
        "matrice que cvxopt refuse",
        "Il veut des flottants, et exactement les dimensions que donne son message.",
    ),
    (
        "^(NameError|UnboundLocalError)",
        "nom inconnu",
        "Est-ce une faute de frappe, un import oublié, ou une cellule qui n'a pas été exécutée ?",
    ),
    ("NoneType", "None pris pour une valeur", "Une fonction appelée n'a rien renvoyé."),
]


def diagnose_error(error: BaseException) -> Hint | None:
    """Traduit une exception courante."""
    for pattern, name, cause in EXCEPTIONS:
        if re.search(pattern, f"{type(error).__name__} {error}"):
            return Hint(name, "Rejouez ce cas, et affichez ce qu'emploie cette ligne.", cause)
    return None


def diagnose(
    got: Sequence, expected: Sequence, tol: float, inputs: Sequence[Mapping[str, Any]] = ()
) -> Hint | None:
    """Cherche ce qui lie les résultats obtenus aux résultats attendus, sur tous les cas ratés.

    Chaque liste a un élément par cas : une forme ``plain`` ou, pour ``inputs``, les arguments.

    >>> diagnose([0.5, 3.0], [0.25, 1.5], 1e-6).name
    'facteur 2 de trop'
    >>> diagnose([0.5], [0.37], 1e-6) is None
    True
    """
    for label, mine, right in _parts(list(got), list(expected)):
        failed = [i for i, pair in enumerate(zip(mine, right, strict=True)) if not same(*pair, tol)]
        if not failed:
            continue
        if re.search("None|True|False", repr([(mine[i], right[i]) for i in failed])):
            return None  # NumPy en ferait des nombres
        try:
            pairs = [(np.array(mine[i], float), np.array(right[i], float)) for i in failed]
        except (TypeError, ValueError):
            return None
        evidence = _Evidence(pairs, tol, [inputs[i] for i in failed if inputs], len(right) == 1)
        with np.errstate(all="ignore"):
            hint = next(evidence.hints(), None)
        return hint and Hint(hint.name, label + hint.nudge, label + hint.cause)
    return None


def _parts(got: list, expected: list) -> Iterator[tuple[str, list, list]]:
    """Un dictionnaire se juge clé par clé, et un couple (tableau, nombre) élément par élément."""
    first = next((e for e in expected if isinstance(e, dict | list)), None)
    if isinstance(first, dict):
        labels: dict = {key: f"« {key} ». " * (len(first) > 1) for key in first}
    elif isinstance(first, list) and len({isinstance(item, list) for item in first}) > 1:
        labels = {
            index: f"Voyez l'élément n° {index + 1} du résultat. " for index in range(len(first))
        }
    else:
        yield "", got, expected
        return
    for key, label in labels.items():
        try:
            yield label, [case[key] for case in got], [case[key] for case in expected]
        except (LookupError, TypeError):
            return


@dataclass
class _Evidence:
    """Les cas ratés : un tableau obtenu et un tableau attendu pour chacun."""

    pairs: list[tuple[np.ndarray, np.ndarray]]
    tol: float
    inputs: list[Mapping[str, Any]]
    alone: bool  # il n'y avait qu'un cas à essayer

    def holds(self, left: Callable = np.asarray, right: Callable = np.asarray) -> bool:
        """``left(obtenu)`` vaut-il partout ``right(attendu)`` ?"""
        try:
            return all(same(left(g).tolist(), right(e).tolist(), self.tol) for g, e in self.pairs)
        except (IndexError, ValueError):
            return False

    def hints(self) -> Iterator[Hint]:
        if any(g.shape != e.shape and not g.size == e.size == 1 for g, e in self.pairs):
            yield from self._shapes()
            return
        got, expected = (
            np.concatenate([a.ravel() for a in side]) for side in zip(*self.pairs, strict=True)
        )
        wrong = ~np.isclose(got, expected, self.tol, self.tol)
        got, expected = got[wrong], expected[wrong]
        if not np.isfinite([got, expected]).all():
            yield from self._extremes(got, expected)
            return
        # Sur un seul nombre parmi plusieurs cas, une relation peut être une coïncidence.
        varied = len(set(expected.round(9))) > 1
        if varied or self.alone:
            for name, relation, text in RELATIONS:
                if self.holds(right=relation):
                    yield Hint(name, COMPARE, f"Vous obtenez {text}.")
        if self.holds(right=np.sign) and expected.min() < 0 < expected.max():
            yield Hint("signe seul", COMPARE, "Vous n'obtenez que le signe de la valeur attendue.")
        for name, finish, cause in FINISHES:
            if self.holds(finish) and np.abs(got - expected).max() > NEAR:
                yield Hint(name, "Entre quelles limites le résultat doit-il rester ?", cause)
        if all(e.size > 1 and abs(e.sum() - 1) < 1e-4 and e.min() >= 0 for _, e in self.pairs):
            yield from self._weights()
        if np.allclose(got, expected, NEAR, NEAR):
            yield Hint(
                "résultat presque juste",
                "L'écart est petit : relisez la précision demandée.",
                "Cherchez un arrondi, un calcul arrêté trop tôt, une petite constante ajoutée, ou "
                "un terme qui pèse peu.",
            )
        elif varied:
            yield from self._constants(got, expected)

    def _shapes(self) -> Iterator[Hint]:
        yield from (Hint(name, SHAPE, cause) for name, f, cause in RESHAPES if self.holds(f))
        for name, shorten, cause in SHORTENINGS:
            if self.holds(right=shorten):
                yield Hint(name, SHAPE, cause)
        got, expected = next((g.shape, e.shape) for g, e in self.pairs if g.shape != e.shape)
        cause = f"Votre résultat a la forme {got}, au lieu de {expected}. Voyez l'axe des sommes "
        yield Hint("forme du résultat", SHAPE, cause + "(axis) et la taille de vos tableaux.")

    def _extremes(self, got: np.ndarray, expected: np.ndarray) -> Iterator[Hint]:
        if np.isnan(got).any():
            cause = "nan vient de 0 × ln 0, de 0/0, de ∞ − ∞, de la moyenne d'un tableau vide ou "
            yield Hint("calcul indéterminé", EDGE, cause + "d'un argument hors de son domaine.")
        elif np.isinf(got).any() and np.isfinite(expected).all():
            cause = "Un calcul rencontre ln 0 ou divise par 0, ou bien un nombre trop petit a été "
            cause += "arrondi à 0 (trop grand, à ∞) : il faut alors rester dans les logarithmes."
            yield Hint("infini au lieu d'un nombre", EDGE, cause)
        elif np.isinf(expected).all():
            cause = "La valeur exacte est infinie. Une petite constante ajoutée (+ 1e-12), ou un "
            yield Hint("nombre au lieu d'un infini", EDGE, cause + "terme écarté, la rend finie.")

    def _weights(self) -> Iterator[Hint]:
        if all(abs(g.sum() - 1) > 1e-4 for g, _ in self.pairs):
            rest = "Une fois divisés par leur somme, ils sont justes."
            cause = rest if self.holds(lambda g: g / g.sum()) else "Voyez par quoi vous divisez."
            yield Hint("poids dont la somme n'est pas 1", "Additionnez vos valeurs.", cause)

    def _constants(self, got: np.ndarray, expected: np.ndarray) -> Iterator[Hint]:
        """Un résultat figé, un facteur ou un décalage : fixe, ou lu dans l'entrée."""
        nudge = "Comparez vos résultats aux arguments, sur plusieurs cas."
        if self._is_stuck():
            yield Hint(
                "test toujours vrai ou toujours faux",
                nudge,
                "Vous n'obtenez que 0, 1 ou un argument rendu tel quel. Affichez les deux membres "
                "de votre comparaison, et vérifiez son sens ; avec nan, elle est toujours fausse.",
            )
        for name, values in self._quantities().items() if got.any() else ():
            cases = list(zip(self.pairs, values, strict=True))
            for fact, words, combine in (
                ("facteur de trop :", "multipliée par", np.multiply),
                ("division de trop par", "divisée par", np.divide),
                ("terme oublié :", "moins", np.subtract),
            ):
                if all(np.allclose(g, combine(e, v), self.tol, self.tol) for (g, e), v in cases):
                    cause = f"Vous obtenez la valeur attendue {words} {name}."
                    if name.startswith("len(") and combine is not np.subtract:
                        cause += " Une somme et une moyenne sont-elles confondues ?"
                    yield Hint(f"{fact} {name}", nudge, cause)
        sizes = {name: v for name, v in self._quantities().items() if name.startswith("len(")}
        for (used, below), (right, above) in permutations(sizes.items(), 2) if got.any() else ():
            ratios = zip(self.pairs, np.divide(above, below), strict=True)
            if all(np.allclose(g, e * ratio, self.tol, self.tol) for (g, e), ratio in ratios):
                cause = f"Vous obtenez la valeur attendue multipliée par {right} / {used} : l'une "
                yield Hint("tailles confondues", nudge, cause + "de ces tailles remplace l'autre.")
        factor, shift = got @ expected / (expected @ expected), np.mean(got - expected)
        if abs(factor) > NEAR and self.holds(right=lambda e: factor * e):
            cause = f"Vous obtenez {factor:.6g} fois la valeur attendue."
            yield Hint("facteur constant", COMPARE, cause)
        if self.holds(right=lambda e: e + shift):
            cause = f"Vous obtenez la valeur attendue {shift:+.6g} : voyez les termes constants."
            yield Hint("décalage constant", COMPARE, cause)
        if all(e.size > 2 and np.ptp(e) > NEAR for _, e in self.pairs):
            if self.holds(lambda g: g - g.mean(), lambda e: e - e.mean()):
                cause = "Dans un même cas, l'écart est le même pour tous les éléments : un terme "
                yield Hint("décalage commun", COMPARE, cause + "commun manque, ou est de trop.")
            if self.holds(lambda g: g / np.abs(g).max(), lambda e: e / np.abs(e).max()):
                cause = "Dans un même cas, vos valeurs sont proportionnelles aux bonnes."
                yield Hint("facteur commun", COMPARE, cause)

    def _is_stuck(self) -> bool:
        """Une recherche sur des nombres qui part toujours du même côté."""
        is_search = all(np.isscalar(value) for case in self.inputs for value in case.values())
        ends = [[0.0] * len(self.pairs), [1.0] * len(self.pairs), *self._quantities().values()]
        return is_search and all(
            got.size == 1 and np.isclose(got.item(), candidates, 0, 1e-4).any()
            for (got, _), *candidates in zip(self.pairs, *ends, strict=True)
        )

    def _quantities(self) -> dict[str, list[float]]:
        """Les arguments qui sont des nombres et la taille des autres, cas par cas."""
        found: dict[str, list[float]] = {}
        for case in self.inputs:
            for name, value in case.items():
                if isinstance(value, int | float | np.number):
                    found.setdefault(name, []).append(float(value))
                elif isinstance(value, list) or isinstance(value, np.ndarray) and value.ndim:
                    found.setdefault(f"len({name})", []).append(len(value))
        return {name: v for name, v in found.items() if len(v) == len(self.pairs) > 1}
