"""Les nombres d'un certificat, que ``report.Certificate`` décrit et ``wording`` met en mots."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import Any, Self

import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Facts:
    """Un nouveau champ a une valeur par défaut : les anciens certificats ne l'ont pas."""

    bound: float
    delta: float
    method: str
    estimator: Any
    n_examples: int
    bound_indices: NDArray[Any]
    errors: int
    majority_class: Any
    baseline: float
    gibbs_risk: float | None = None
    kl: float | None = None
    warnings: tuple[str, ...] = ()
    class_bounds: dict[Any, float] = field(default_factory=dict)
    precision_bounds: dict[Any, float] = field(default_factory=dict)
    class_delta: float | None = None
    confusion: pd.DataFrame | None = None
    finalists: tuple[Self, ...] = ()
    n_finalists: int = 1
    n_training: int | None = None
    n_groups: int | None = None
    own_test: bool = False
    compression_indices: NDArray[Any] | None = None
    compression_scheme: str | None = None
    readings: tuple[dict[str, Any], ...] = ()
    disagreement: dict[str, Any] | None = None
    criterion: str = "risk"
    repeats_trusted: bool = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        Facts.__init__(self, **state)

    @property
    def balanced_bound(self) -> float | None:
        """La moyenne de ``class_bounds`` : elle majore le risque si les classes pèsent autant."""
        return fmean(self.class_bounds.values()) if self.class_bounds else None

    @property
    def balanced_baseline(self) -> float | None:
        """Ce même risque pour qui répond sans regarder x : ses N rappels ont 1 pour somme."""
        return 1 - 1 / len(self.class_bounds) if self.class_bounds else None

    @property
    def beats_baseline(self) -> bool:
        """Vrai si l'une des deux promesses fait mieux que de répondre sans regarder x."""
        recalls = sum(1 - bound for bound in self.class_bounds.values())
        return self.bound < self.baseline or recalls > 1
