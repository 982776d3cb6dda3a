"""Fait passer des cas à une fonction, et dit pourquoi elle échoue."""

import copy
import inspect
import math
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from hyperplan_cours.checks.answers import KEPT, Answers, Series
from hyperplan_cours.checks.diagnoses import VAGUE, Hint, diagnose, diagnose_error
from hyperplan_cours.checks.guard import Guard, as_student, watch_notebook
from hyperplan_cours.checks.slips import find_slip
from hyperplan_cours.checks.steps import first_missing, first_nan
from hyperplan_cours.checks.values import fingerprint, labelled, plain, rounded, same, show

SUCCESS = "Vérification réussie."
ON_REQUEST = "Cherchez d'abord ; si vous restez bloqué, exécutez check.explain()."
REPLAY = "Refaites ce cas à la main, puis comparez avec votre code, ligne par ligne."
FEW = "La plupart des cas réussissent. Qu'a celui-ci de particulier ?"
UNDEFINED = ("calcul indéterminé", "comparaison avec nan")


class CheckFailed(AssertionError):
    """Un cas raté, et ce que l'on en comprend.

    Son texte s'arrête à une piste ; ``explained`` donne la cause, et ``mistake`` son nom.
    """

    is_spare = False  # vrai d'un cas caché que l'on peut montrer

    def __init__(self, case: str, hints: Sequence[Hint] = (), mistake: str = "") -> None:
        nudge = [f"Piste : {hints[0].nudge}", ON_REQUEST] if hints else []
        super().__init__("\n".join([case, *nudge]))
        self.hints, self.mistake = hints, mistake or "".join(hint.name for hint in hints[:1])
        self.causes = [f"Diagnostic : {hint.name}. {hint.cause}".strip() for hint in hints]
        self.explained = "\n".join([case, *self.causes])

    def _render_traceback_(self) -> list[str]:
        """Ce qu'affiche Jupyter : le diagnostic, sans les entrailles de la vérification."""
        return str(self).splitlines()


class Call:
    """Les arguments d'un cas. Un simple tuple suffit quand aucun n'est nommé."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.args, self.kwargs = args, kwargs

    def __call__(self, function: Callable) -> Any:
        return function(*self.args, **self.kwargs)

    def named(self, parameters: Sequence[str] = ()) -> dict[str, Any]:
        names = [
            *parameters,
            *(f"argument {i + 1}" for i in range(len(parameters), len(self.args))),
        ]
        return dict(zip(names, self.args, strict=False)) | self.kwargs


@dataclass
class Trial:
    """Un cas, une fois essayé."""

    case: Call
    returned: Any = None
    error: Exception | None = None
    after: Call | None = None  # les arguments après l'appel, s'ils ont changé et ne le devaient pas
    unreadable: Exception | None = None  # ce qui a empêché ``view`` de lire le résultat


def _squeeze(returned: Any) -> Any:
    return list(map(np.squeeze, returned)) if type(returned) is tuple else np.squeeze(returned)


# Une erreur de forme est reconnue quand sa réparation fait réussir tous les cas.
REPAIRS: list[tuple[str, str, Callable]] = [
    ("résultats intervertis", "Relisez l'ordre demandé.", lambda r: tuple(r)[::-1]),
    ("colonne au lieu d'un vecteur", "Il y a une dimension de trop : voyez np.ravel.", _squeeze),
]


class Check:
    """Compare une fonction aux réponses enregistrées du corrigé.

    Parameters
    ----------
    function : la fonction de l'étudiant.
    cases : ``cases(draw)`` énumère les cas, du plus lisible au plus gros. Elle tire ses nombres de
        ``draw``, un ``RandomState`` : ses tirages sont les mêmes dans toutes les versions de NumPy.
    tol : l'écart permis, multiplié par 1 + |valeur attendue|.
    view : ``view(résultat, *arguments)`` extrait ce que l'on juge, quand ce n'est pas tout le
        résultat ou qu'il n'est pas unique.
    keeps : la fonction doit-elle laisser ses arguments intacts ?

    Après un échec, ``args`` et ``kwargs`` sont les arguments du cas montré, et ``explain()``
    en donne la cause.
    """

    def __init__(
        self,
        function: Callable,
        cases: Callable[[np.random.RandomState], Iterable[tuple | Call]],
        tol: float = 1e-6,
        view: Callable | None = None,
        keeps: bool = False,
    ) -> None:
        if not 0 < tol < 1:
            raise ValueError(f"tol doit être entre 0 et 1 exclus, pas {tol!r}.")
        self.function, self.cases = function, cases
        self.tol, self.view, self.keeps = tol, view, keeps
        self._causes = ["Aucun échec à expliquer : exécutez d'abord la vérification."]

    def run(self, answers: str = "") -> None:
        """Passe les cas visibles. ``hyperplan devoirs`` remplit les parenthèses."""
        known = Answers.unpack(answers)
        with watch_notebook(known.excluded, sys._getframe(1).f_globals) as calls:
            trials = self._attempt(known.series[0])
        if calls:
            name = ".".join(part for part in calls[0].split(".") if not part.startswith("_"))
            raise CheckFailed(
                f"{known.function} appelle {name}, que l'énoncé exclut : à la correction, "
                "la question vaudrait 0.",
                mistake="appel exclu",
            )
        self._judge(known, known.series[0], trials, hidden=False)
        if self._is_in_notebook(known.series[0]):  # une retouche devra réussir ces cas-là aussi
            passed = vars(self.function).setdefault("_passed", {})
            passed[known.series[0].inputs] = self._tests(known.series[0], trials)
        print(SUCCESS)

    def run_hidden(self, answers: str = "") -> None:
        """Passe deux séries de cas cachés : la première fournit un exemple, l'autre jamais."""
        known = Answers.unpack(answers)
        spare, secret = known.series
        self._judge(known, spare, self._attempt(spare), hidden=True)
        if secret.failures(self.results(self._attempt(secret)), self.tol):
            raise CheckFailed(f"{known.function} échoue sur un cas caché.")

    def explain(self) -> None:
        """Affiche la cause du dernier échec."""
        print("\n".join(self._causes))

    def draw(self, seed: int) -> tuple[list[Call], float]:
        """Les cas d'une graine, et leur empreinte."""
        drawn = self.cases(np.random.RandomState(seed))
        cases = [copy.deepcopy(c if isinstance(c, Call) else Call(*c)) for c in drawn]
        return cases, fingerprint([case.named() for case in cases])

    def attempt(self, function: Callable, cases: list[Call]) -> list[Trial]:
        """Appelle la fonction sur une copie de chaque cas."""
        trials = [Trial(case) for case in cases]
        for trial in trials:
            given = copy.deepcopy(trial.case)
            try:
                with warnings.catch_warnings(action="ignore"):
                    trial.returned = given(as_student(function))
            except (NotImplementedError, MemoryError):
                raise
            except KeyboardInterrupt:
                print(labelled("Interrompu pendant ce cas : ", _arguments(trial.case.named())))
                raise
            except Exception as error:
                trial.error = error
            if self.keeps and plain(given.named()) != plain(trial.case.named()):
                trial.after = given
        return trials

    def results(self, trials: list[Trial], repair: Callable = lambda returned: returned) -> list:
        """Ce que l'on compare, pour chaque cas."""
        return [self._result(trial, repair) for trial in trials]

    def _result(self, trial: Trial, repair: Callable) -> Any:
        if trial.error is not None:
            return f"<{type(trial.error).__name__}>"
        if trial.after is not None:
            return "<un argument a été modifié>"
        try:
            with warnings.catch_warnings(action="ignore"):
                seen, case = repair(trial.returned), copy.deepcopy(trial.case)
                return plain(self.view(seen, *case.args, **case.kwargs) if self.view else seen)
        except NotImplementedError:
            raise
        except Exception as error:
            trial.unreadable = error
            return {"résultat d'une forme inattendue": plain(trial.returned)}

    def _attempt(self, series: Series) -> list[Trial]:
        cases, inputs = self.draw(series.seed)
        if not math.isclose(inputs, series.inputs, abs_tol=1e-6):
            raise ValueError(
                "Les cas de cette vérification ne sont plus ceux de ses réponses. Dans un énoncé, "
                "reprenez la cellule d'origine ; dans un corrigé, lancez « hyperplan devoirs »."
            )
        return self.attempt(self.function, cases)

    def _judge(self, known: Answers, series: Series, trials: list[Trial], hidden: bool) -> None:
        results = self.results(trials)
        if not (failed := series.failures(results, self.tol)):
            return
        trial, got = trials[failed[0]], rounded(results[failed[0]], self.tol)
        self.args, self.kwargs = trial.case.args, trial.case.kwargs
        example = [
            labelled("Entrée   ", _arguments(trial.case.named(known.parameters))),
            labelled("Attendu  ", show(series.expected[failed[0]])),
        ]
        if hidden:  # la fonction a vu des secrets : rien de ce qu'elle rend ne se montre
            title = (
                f"{known.function} échoue sur des cas tirés comme ceux de l'énoncé. Par exemple :"
            )
            failure = CheckFailed("\n".join([title, *example]))
            failure.is_spare = True
            raise failure
        if trial.error is not None:
            written = f"{describe(trial.error)}\n{locate(trial.error)}".strip()
        elif trial.unreadable is not None:
            written = show(rounded(plain(trial.returned), self.tol))
            written += f"\nLa vérification ne peut pas s'en servir. {describe(trial.unreadable)}"
        else:
            written = show(got)
        title = f"{known.function} échoue sur {len(failed)} cas sur {len(trials)}. Par exemple :"
        lines = [title, *example, labelled("Obtenu   ", written)]
        named = [trial.case.named(known.parameters) for trial in trials]
        hints = self._hints(series, trials, results, named)
        failure = CheckFailed("\n".join(lines), hints)
        self._causes = failure.causes or [f"Cette erreur n'est pas reconnue. {REPLAY}"]
        raise failure from trial.error

    def _hints(
        self, series: Series, trials: list[Trial], results: list, inputs: list[dict]
    ) -> list[Hint]:
        """Ce que l'on sait de l'échec, du plus précis au plus vague."""
        failed = series.failures(results, self.tol)
        shown, form = trials[failed[0]], "Relisez ce que la fonction doit renvoyer."
        if shown.after is not None:
            cause = "« += » et « [...] = » modifient le tableau reçu : copiez-le."
            return [Hint("argument modifié", "Affichez les arguments après l'appel.", cause)]
        for name, cause, repair in REPAIRS:
            if not series.failures(self.results(trials, repair), self.tol):
                return [Hint(name, form, cause)]
        step = None
        if shown.error is not None:
            found = [diagnose_error(shown.error)]
        else:
            ran = [i for i in failed if trials[i].error is None][:KEPT] if series.steps else []
            cases = [(copy.deepcopy(trials[i].case), series.steps[i]) for i in ran]
            general = diagnose(results, series.expected, self.tol, inputs)
            step = first_missing(self.function, cases) if cases else None
            is_vague = general is None or general.name in VAGUE
            found = [step, general] if is_vague else [general]
        if all(trial.returned is None and trial.error is None for trial in trials):
            cause = (
                "La fonction renvoie None dans tous ces cas. Voyez par où elle sort : un if ou un "
                "except la détourne, un return manque, ou elle rend le résultat de print, de sort "
                "ou de shuffle, qui est None."
            )
            found = [Hint("aucun résultat", form, cause)]
        hints = [hint for hint in found if hint]
        if hints and hints[0].name in UNDEFINED and self._is_in_notebook(series):
            origin = first_nan(self.function, copy.deepcopy(shown.case))
            hints[0] = replace(hints[0], cause=hints[0].cause + origin)
        suspects = series.suspects(results, self.tol)
        if len(suspects) == 1 and suspects[0].telling:
            nudge = hints[0].nudge if hints else FEW if 2 * len(failed) < len(trials) else REPLAY
            return [Hint(suspects[0].name, nudge, suspects[0].advice)]
        is_told = any(not hint.name.startswith((*VAGUE, "après l'étape")) for hint in hints)
        if slip := self._slip(series, trials, failed[0], shown.error is not None or not is_told):
            return [slip, *(hint for hint in hints if hint.name not in VAGUE and hint is not step)]
        if len(suspects) > 1 and not hints:
            names = " ; ".join(suspect.name for suspect in suspects)
            return [Hint("plusieurs causes possibles", REPLAY, f"Donnent ce résultat : {names}.")]
        return hints

    def _is_in_notebook(self, series: Series) -> bool:
        """Est-ce une fonction d'un devoir, que l'étudiant vérifie lui-même ?"""
        if Guard.elsewhere or not series.steps:
            return False
        return inspect.isfunction(self.function) and self.function.__module__ == "__main__"

    def _tests(self, series: Series, trials: list[Trial]) -> list[partial]:
        pairs = zip(trials, series.expected, strict=True)
        return [partial(self._passes, trial.case, expected) for trial, expected in pairs]

    def _passes(self, case: Call, expected: Any, function: Callable) -> bool:
        return same(self.results(self.attempt(function, [case]))[0], expected, self.tol)

    def _slip(self, series: Series, trials: list[Trial], shown: int, loose: bool) -> Hint | None:
        """Le plus petit cas écarte d'abord, à peu de frais, presque toutes les retouches."""
        if not self._is_in_notebook(series):
            return None
        own = self._tests(series, trials)
        tests = [t for kept in getattr(self.function, "_passed", {}).values() for t in kept] + own
        if len({repr(test.args[1]) for test in tests}) < 3:  # on les réussirait par hasard
            return None
        return find_slip(self.function, list(dict.fromkeys([tests[0], own[shown], *tests])), loose)


def _arguments(named: dict[str, Any]) -> str:
    return "\n".join(labelled(f"{k} = ", show(v, by_key=False)) for k, v in named.items())


def describe(error: BaseException) -> str:
    return f"{type(error).__name__} : {error}"[:300]


def locate(error: BaseException) -> str:
    """La dernière ligne du carnet par où une exception est passée."""
    own = [
        step
        for step in traceback.walk_tb(error.__traceback__)
        if step[0].f_globals.get("__name__") == "__main__"
    ]
    for place in traceback.StackSummary.extract(iter(own[-1:])):
        return f"dans {place.name}, ligne {place.lineno}" + f" : {place.line}" * bool(place.line)
    return getattr(error, "place", "")  # celle qu'a rapportée le processus de la copie
