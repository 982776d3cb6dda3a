"""``registre.sqlite`` : les faits de la session, les fichiers reçus, et ce qui en a été calculé.

SQLite donne les transactions et le verrou. Son journal ordinaire, à la différence du mode WAL, ne
laisse au repos qu'un seul fichier, que l'on peut copier ou synchroniser.
"""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hyperplan_cours.marking.gradebook.facts import LISTS, Facts
from hyperplan_cours.marking.storage import checksum

FILE, FORMAT = "registre.sqlite", 1
TABLES = ("facts", "files", "results")
DAMAGED = (
    "est abîmé, ou vient d'une version plus récente de hyperplan. Reprenez-en un double ; ou "
    "sortez-le du dossier, et redonnez les remises : les notes reviendront de saisie.csv"
)
CAUSES = {
    sqlite3.SQLITE_BUSY: "sert à une autre correction. Attendez qu'elle finisse",
    sqlite3.SQLITE_FULL: "est intact, mais le disque est plein. Faites de la place",
    sqlite3.SQLITE_NOTADB: DAMAGED,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
}
UNWRITABLE = "ne peut pas être écrit. Vérifiez ses droits et la place libre ; rien n'est perdu"


class Record:
    """Les faits se modifient en mémoire, et ``save`` les écrit tous ou n'en écrit aucun."""

    def __init__(self, folder: Path, base: sqlite3.Connection) -> None:
        self.folder, self.base = folder, base
        self.now = datetime.now(UTC).isoformat(timespec="microseconds")
        self.is_written = False
        self.used: set[str] = set()
        base.execute("PRAGMA locking_mode = EXCLUSIVE")  # le verrou tient jusqu'à la fermeture
        base.execute("BEGIN EXCLUSIVE")
        if base.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise ValueError(f"« {folder / FILE} » {DAMAGED}.")
        base.execute(f"PRAGMA user_version = {FORMAT}")
        for table in TABLES:
            base.execute(f"CREATE TABLE IF NOT EXISTS {table} (key TEXT PRIMARY KEY, value BLOB)")
        stored = {key: json.loads(value) for key, value in base.execute("SELECT * FROM facts")}
        for key in stored.keys() & LISTS:
            stored[key] = [LISTS[key](**fields) for fields in stored[key]]
        self.facts = Facts(**stored)

    def _read(self, table: str, key: str) -> bytes | None:
        row = self.base.execute(f"SELECT value FROM {table} WHERE key = ?", [key]).fetchone()
        return row and zlib.decompress(row[0])

    def _write(self, table: str, key: str, content: bytes) -> None:
        self.base.execute(f"REPLACE INTO {table} VALUES (?, ?)", [key, zlib.compress(content, 1)])

    def keep(self, content: bytes) -> str:
        """Garde un fichier pour toujours, et renvoie son condensé."""
        key = checksum(content)
        if not self.base.execute("SELECT 1 FROM files WHERE key = ?", [key]).fetchone():
            self._write("files", key, content)
        return key

    def file(self, key: str) -> bytes:
        if (content := self._read("files", key)) is None:
            raise ValueError(f"« {self.folder / FILE} » {DAMAGED}.")
        return content

    def result(self, key: str) -> Any:
        self.used.add(key)
        return json.loads(self._read("results", key) or "null")

    def add_result(self, key: str, result: Any) -> Any:
        """Un résultat est acquis aussitôt : une correction interrompue ne le refera pas."""
        self._write("results", key, json.dumps(result).encode())
        self._commit()
        return self.result(key)

    def recall(self, key: str, compute: Callable[[], Any]) -> Any:
        """Le résultat d'un long calcul, que ``key`` détermine entièrement."""
        if (result := self.result(key)) is None:
            self._write("results", key, json.dumps(result := compute()).encode())
        return result

    def forget_unused(self, assignment: str) -> None:
        """Ôte les résultats de ce devoir, dont le nom ouvre leur clé, qui n'ont pas servi."""
        keys = {key for (key,) in self.base.execute("SELECT key FROM results")} - self.used
        stale = [[key] for key in keys if key.startswith(f"{assignment}/")]
        self.base.executemany("DELETE FROM results WHERE key = ?", stale)

    def save(self) -> None:
        rows = [(key, json.dumps(value, default=vars)) for key, value in vars(self.facts).items()]
        self.base.executemany(
            "INSERT INTO facts VALUES (?, ?) "
            "ON CONFLICT (key) DO UPDATE SET value = excluded.value WHERE value != excluded.value",
            rows,
        )
        self._commit()

    def _commit(self) -> None:
        self.base.commit()
        self.is_written = True


@contextmanager
def open_record(folder: Path) -> Iterator[Record]:
    """Ouvre le registre pour soi seul. Une première correction refusée ne laisse aucune trace."""
    path, sheet, record = folder / FILE, folder / "saisie.csv", None
    had_folder, had_file = folder.exists(), path.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=1)) as base:
            record = Record(folder, base)
            if sheet.exists() and (excess := path.stat().st_mode & ~sheet.stat().st_mode & 0o77):
                path.chmod(path.stat().st_mode & ~excess)  # aussi privé que les notes
            yield record
    except zlib.error as error:
        raise ValueError(f"« {path} » {DAMAGED}.") from error
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # sans sa variante
        cause = CAUSES.get(code, UNWRITABLE)
        raise ValueError(f"« {path} » {cause}.") from error
    finally:
        if record and not (had_file or record.is_written):
            path.unlink()
            if not had_folder:
                folder.rmdir()
