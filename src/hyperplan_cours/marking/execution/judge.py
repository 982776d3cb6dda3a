"""Le processus du juge : il tient le corrigé, et exécute ses vérifications.

Les noms que l'étudiant devait définir y désignent des objets restés dans le processus de la copie.
Il est confiné et surveillé comme elle, car elle choisit les arguments des fonctions qu'il prête.
"""

import ast
import random
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from hyperplan_cours.assignments.source import bound, is_definition, parse, statements
from hyperplan_cours.checks import CheckFailed
from hyperplan_cours.checks.check import describe
from hyperplan_cours.checks.guard import REFERENCE, Guard
from hyperplan_cours.marking.execution.remote import Channel, JudgeEnd
from hyperplan_cours.marking.status import Status, status_of

Cells = list[tuple[str, str]]  # le rôle et le code de chaque cellule


class Scope(dict):
    """Les noms du corrigé après ``cells``. Avec ``fetch``, on lui demande ceux des réponses.

    Les cellules fournies ne sont exécutées en entier que si un nom qu'elles calculent est demandé.
    """

    def __init__(self, cells: Cells, fetch: Callable | None, whole: bool = False) -> None:
        super().__init__(__name__=REFERENCE)
        self.cells, self.fetch = cells, fetch
        self.elsewhere: dict[str, Callable] = {}
        self.complete: Scope | None = None
        for role, source in cells:
            for node, code in statements(source):
                if role != "given" and fetch and not isinstance(node, ast.Import):
                    self._defer(bound(code), fetch)
                elif is_definition(node) or role == "answer" or (whole and role == "given"):
                    with suppress(Exception):
                        exec(code, self)
                elif not whole:
                    self._defer(bound(code), self._compute)

    def _defer(self, names: set[str], getter: Callable) -> None:
        for name in names:
            self.pop(name, None)
            self.elsewhere[name] = getter

    def _compute(self, name: str) -> Any:
        self.complete = self.complete or Scope(self.cells, self.fetch, whole=True)
        return self.complete[name]

    def __missing__(self, name: str) -> Any:
        return self.elsewhere[name](name)


class Judge:
    def __init__(self, channel: Channel, cells: Cells) -> None:
        random.seed()  # sans quoi la copie, clonée du même serveur, connaîtrait ses tirages
        np.random.seed()  # noqa: NPY002
        Guard.elsewhere = True
        self.channel, self.cells = channel, cells
        nodes = [n for _, source in cells for line in parse(source) for n in ast.walk(line)]
        self.methods = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}

    def handle(self, request: dict) -> dict:
        """Une réussite qui tient à des arguments modifiés est refaite sans eux : la copie pourrait
        récrire les entrées dont la vérification tire ensuite la valeur attendue.
        """
        in_place = request.pop("in_place")
        verdict = self._check(**request, mirrors=True)
        if verdict["status"] == Status.PASSED and verdict["mutated"] and not in_place:
            verdict = self._check(**request, mirrors=False)
        return {"verdict": verdict}

    def _check(
        self,
        rank: int,
        source: str,
        lent: list[str],
        is_secret: bool,
        forbidden: list[str],
        mirrors: bool,
    ) -> dict:
        """Exécute ``source`` après les ``rank`` premières cellules. Des noms de ``lent``, seules
        les fonctions se prêtent en séance ouverte : une constante serait la réponse elle-même.
        """
        peer, cells = JudgeEnd(self.channel, self.methods), self.cells[:rank]
        peer.mirrors, values, calls = mirrors, {}, []
        reference = Scope(cells, None) if lent else {}
        for name in lent:
            with suppress(Exception):  # un nom que le corrigé ne définit pas, ou qui ne voyage pas
                peer.pack(reference[name])
                values[name] = reference[name]
        loans = {name: value for name, value in values.items() if is_secret or callable(value)}
        error: BaseException | None = None
        try:
            peer.ask("begin", loans, forbidden)
            try:
                scope = Scope(cells, lambda n: loans[n] if n in loans else peer.ask("name", n))
                exec(compile(source, "<vérification>", "exec", optimize=0), scope)
            finally:
                calls = [str(name)[:200] for name in peer.ask("end")]
        except BaseException as raised:
            error = raised
        notes = {"mutated": peer.mutated, "withheld": len(loans) < len(values)}
        return _verdict(error, calls, peer.errors) | notes


def _verdict(error: BaseException | None, calls: list[str], errors: list[dict]) -> dict:
    """``spare`` est le seul texte où rien ne vient de la copie, et rien d'un cas secret."""
    status = status_of([kind.__name__ for kind in type(error).__mro__]) if error else Status.PASSED
    if error and any("Flood" in told["kinds"] for told in errors):
        status = Status.FLOOD
    verdict = {"status": status, "message": "", "mistake": "", "spare": "", "errors": errors[:50]}
    if calls:
        text = f"Appel exclu : {calls[0]}."
        return verdict | {"status": Status.FORBIDDEN, "message": text, "mistake": "appel exclu"}
    if isinstance(error, CheckFailed):
        spare = error.explained * error.is_spare
        return verdict | {"message": error.explained, "mistake": error.mistake, "spare": spare}
    if error:
        verdict["message"] = describe(error) if status == Status.ERROR else str(error)[:3000]
    return verdict
