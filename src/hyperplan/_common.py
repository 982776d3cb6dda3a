"""Ce que tous les modules partagent : le type des tableaux et le contrôle des paramètres."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
ALMOST = 1 - 1e-12  # au-delà de cette fraction, une borne est atteinte, à l'arrondi près


def check_positive(name: str, value: Any, *, zero: bool = False, infinite: bool = False) -> float:
    """Exige un nombre strictement positif ; ``zero`` et ``infinite`` admettent 0 et l'infini."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else np.nan
    if 0 < number < np.inf or (zero and number == 0) or (infinite and number == np.inf):
        return number
    kind = "positif ou nul" if zero else "strictement positif"
    finite = "" if infinite else " et fini"
    raise ValueError(f"{name} doit être un nombre {kind}{finite} ; valeur reçue : {value!r}.")


def check_count(name: str, value: Any, minimum: int = 1) -> int:
    """Exige un entier au moins égal à ``minimum``."""
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= minimum:
        return int(value)
    raise ValueError(
        f"{name} doit être un entier supérieur ou égal à {minimum} ; valeur reçue : {value!r}."
    )


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Exige l'une des valeurs permises, et les énumère sinon."""
    if not (np.isscalar(value) and value in tuple(choices)):
        allowed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} doit valoir l'un de {allowed} ; valeur reçue : {value!r}.")


def as_grid(name: str, value: Any) -> list[Any]:
    """Une valeur ou une liste de valeurs devient une liste sans doublon."""
    values = list(value) if np.iterable(value) and not isinstance(value, str) else [value]
    if not values or not all(map(np.isscalar, values)):
        raise ValueError(
            f"{name} doit être une valeur ou une liste non vide de valeurs ; "
            f"valeur reçue : {value!r}."
        )
    return list(dict.fromkeys(values))


def fr(value: float, digits: int | None = None) -> str:
    """Écrit un nombre avec la virgule décimale, à ``digits`` décimales si on le précise.

    >>> fr(0.12345, 3), fr(2.5), fr(40000)
    ('0,123', '2,5', '40000')
    """
    if np.isinf(value):
        return "∞" if value > 0 else "−∞"
    if digits is None:
        text = np.format_float_positional(float(f"{value:.6g}") + 0.0, trim="-")
        text = str(value) if isinstance(value, Integral) else text
    else:
        text = f"{value:z.{digits}f}"
    return text.replace(".", ",").replace("-", "−")
