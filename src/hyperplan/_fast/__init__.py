"""La vitesse, sans mathématiques : boucles compilées et fils d'exécution."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from hyperplan._fast import steps, stored, tiles  # noqa: F401

# Ces modules chargent numba : ``_fast.tiles`` n'importe le sien qu'au moment de servir.
__getattr__ = lazy_loader.attach(__name__, ["steps", "stored", "tiles"])[0]
HAS_NUMBA = find_spec("numba") is not None  # sinon, numpy fait tout, plus lentement
