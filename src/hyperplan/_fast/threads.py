"""Répartit un calcul compilé entre les cœurs.

De simples fils d'exécution Python suffisent, car le code compilé libère le verrou de
l'interpréteur. Contrairement au mode parallèle de numba, ils supportent partout les appels
simultanés et ``fork``.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from joblib import cpu_count

SMALLEST_TASK = 2_000_000  # en multiplications : en deçà, réveiller un fil coûte plus cher
LARGEST_TASK = 1_000_000_000  # au-delà, Ctrl-C se ferait attendre
_cores = cache(cpu_count)


def thread_count() -> int:
    """Un fil par cœur, sauf limite dans ``OMP_NUM_THREADS`` (joblib en fixe une par processus)."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(int(limit), _cores())) if limit.isdecimal() else _cores()


def share(task: Callable[[slice], None], count: int, cost: int) -> None:
    """Appelle ``task`` sur des tranches qui couvrent ``count`` éléments, de ``cost`` chacun."""
    # Plusieurs tranches par fil : si un cœur est occupé ailleurs, les autres prennent sa part.
    pieces = max(1, min(4 * thread_count(), count, count * cost // SMALLEST_TASK))
    threads = min(thread_count(), pieces)
    size = max(1, min(-(-count // pieces), LARGEST_TASK // max(cost, 1)))
    parts = iter([slice(start, min(start + size, count)) for start in range(0, count, size)])

    def work() -> None:
        for part in parts:
            task(part)

    helpers = [_pool(os.getpid()).submit(work) for _ in range(threads - 1)]
    try:
        work()
    finally:
        for _ in parts:  # après Ctrl-C, il ne reste ainsi plus rien à prendre
            pass
    for helper in helpers:
        if not helper.cancel():
            helper.result()


def each(task: Callable[[Any], None], items: Sequence[Any], cost: int) -> None:
    """Appelle ``task`` sur chaque élément ; à coût nul, un seul fil s'en charge."""

    def run(part: slice) -> None:
        for item in items[part]:
            task(item)

    share(run, len(items), cost)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Une équipe par processus : les fils d'exécution ne survivent pas à ``fork``."""
    return ThreadPoolExecutor(_cores(), thread_name_prefix="hyperplan")
