"""Ce que le corrigé a répondu aux cas d'une vérification : des résultats, jamais du code."""

import base64
import json
import zlib
from dataclasses import asdict, dataclass, field
from typing import Any

from hyperplan_cours.checks.values import same

KEPT = 3  # résultats gardés d'une erreur connue, s'ils sont trop gros pour être tous gardés


@dataclass
class Symptoms:
    """Une erreur connue : les cas qu'elle rate, et ce qu'elle répond aux premiers d'entre eux."""

    name: str
    advice: str
    failed: list[int]
    results: list[Any]
    telling: bool  # faux si elle répond presque partout la même chose, comme bien d'autres


@dataclass
class Series:
    """Les cas que donne une graine, et leurs réponses."""

    seed: int
    inputs: float  # l'empreinte des cas, qui trahit une cellule modifiée depuis
    expected: list[Any]
    mistakes: list[Symptoms] = field(default_factory=list)
    steps: list[list] = field(default_factory=list)  # par cas : les étapes et leurs valeurs

    def failures(self, results: list[Any], tol: float) -> list[int]:
        pairs = enumerate(zip(results, self.expected, strict=True))
        return [index for index, pair in pairs if not same(*pair, tol)]

    def suspects(self, results: list[Any], tol: float) -> list[Symptoms]:
        """Les erreurs connues qui ratent les mêmes cas, de la même façon."""
        failed = self.failures(results, tol)
        wrong = [results[index] for index in failed]
        alike = [known for known in self.mistakes if known.failed == failed]
        return [known for known in alike if same(wrong[: len(known.results)], known.results, tol)]


@dataclass
class Answers:
    """Le contenu de la chaîne que ``hyperplan devoirs`` inscrit dans ``check.run("…")``."""

    function: str
    parameters: list[str]
    excluded: list[str]
    series: list[Series]  # une seule si elle est visible ; sinon, une à montrer et une secrète

    def pack(self) -> str:
        text = json.dumps(asdict(self), ensure_ascii=False, separators=(",", ":"))
        return base64.b64encode(zlib.compress(text.encode(), 9)).decode()

    @classmethod
    def unpack(cls, packed: str) -> "Answers":
        try:
            content = json.loads(zlib.decompress(base64.b64decode(packed)))
        except (ValueError, zlib.error):
            raise ValueError(
                "Les réponses de cette vérification manquent ou sont abîmées. Dans un énoncé, "
                "reprenez la cellule d'origine ; dans un corrigé, videz les parenthèses et "
                "lancez « hyperplan devoirs »."
            ) from None
        series = [
            Series(**item | {"mistakes": [Symptoms(**known) for known in item["mistakes"]]})
            for item in content["series"]
        ]
        return cls(**content | {"series": series})
