"""Exécute les carnets du livre, dans le Python du projet et sans tolérer d'avertissement."""

import os
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

CELL_SECONDS = 900


def read_notebook(path: Path) -> NotebookNode:
    """Lit un carnet, et le nomme s'il est illisible."""
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise ValueError(f"{path.name} n'est pas un carnet Jupyter lisible.") from error


def execute(path: Path, variables: dict[str, str]) -> NotebookNode:
    """Renvoie le carnet exécuté. Une erreur ou un avertissement lève ``ValueError``."""
    notebook = read_notebook(path)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # Sans dossier où chercher des noyaux, Jupyter prend celui de l'interpréteur courant.
        manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        if os.name == "posix":  # deux noyaux lancés ensemble peuvent se disputer un port
            manager.transport, manager.ip = "ipc", f"{folder}/k"
        client = NotebookClient(
            notebook,
            manager,
            timeout=CELL_SECONDS,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            force_raise_errors=True,
        )
        profile = {"IPYTHONDIR": f"{folder}/.ipython", "MPLBACKEND": ""}
        try:
            client.execute(cwd=folder, env={**os.environ, **profile, **variables}, cleanup_kc=True)
        except CellExecutionError as error:
            trace = re.sub(r"\x1b\[[\d;]*m", "", str(error)).partition("\n")[2]
            raise ValueError(f"{path.name} : une cellule a échoué.\n{trace}") from error
        except CellTimeoutError as error:
            raise ValueError(f"{path.name} : une cellule dépasse {CELL_SECONDS} s.") from error
        except DeadKernelError as error:
            raise ValueError(f"{path.name} : le noyau Python s'est arrêté.") from error
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                raise ValueError(
                    f"{path.name} : la cellule {cell.execution_count} émet un avertissement.\n"
                    f"{cell.source}\n{output.text}"
                )
    return notebook


def execute_all(paths: Sequence[Path], **variables: str) -> Iterator[tuple[Path, NotebookNode]]:
    """Exécute les carnets en parallèle ; ceux qui échouent sont signalés ensemble, à la fin."""
    if not paths:
        return
    import matplotlib.font_manager  # noqa: F401 (crée son cache ici, plutôt que dans un chapitre)

    jobs = max(1, min(len(paths), os.cpu_count() or 1, 4))
    if jobs > 1:
        variables |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

    def attempt(path: Path) -> tuple[Path, NotebookNode | ValueError, float]:
        start = time.perf_counter()
        try:
            return path, execute(path, variables), time.perf_counter() - start
        except ValueError as error:
            return path, error, 0

    failures = []
    print(f"Exécution de {len(paths)} carnet(s)…", flush=True)
    with ThreadPool(jobs) as pool:
        for done, (path, result, seconds) in enumerate(pool.imap_unordered(attempt, paths), 1):
            status = "ÉCHEC" if isinstance(result, ValueError) else f"{seconds:.0f} s"
            print(f"  [{done:2}/{len(paths)}] {path.stem} : {status}", flush=True)
            if isinstance(result, ValueError):
                failures.append(str(result))
            else:
                yield path, result
    if failures:
        raise ValueError("\n\n".join(failures))
