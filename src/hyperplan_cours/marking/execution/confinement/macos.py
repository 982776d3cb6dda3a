"""Sous macOS : Seatbelt, le bac à sable du système. Ce fichier n'a jamais tourné sur un Mac."""

import ctypes
import json

SYSTEM = """/usr/lib /usr/share /usr/local/lib /usr/local/Cellar /opt/homebrew/Cellar
/System/Library /Library/Fonts /private/var/db/timezone /dev/urandom"""
# Tout le reste est refusé : le réseau, les autres processus, et en lancer.
PROFILE = """(version 1)
(deny default)
(deny process-info*)
(allow process-info* signal (target self))
(allow file-read-metadata)
(allow sysctl-read (sysctl-name-regex #"^(hw|machdep)[.]|^kern[.](os|version|hostname)"))
(allow file-read* file-map-executable {visible})
(allow file-read* file-write* (subpath {folder}))
(allow file-read* file-write-data (literal "/dev/null"))
"""


def profile(folder: str, visible: list[str]) -> str:
    quoted = [json.dumps(path, ensure_ascii=False) for path in (folder, *visible)]
    return PROFILE.format(folder=quoted[0], visible=" ".join(f"(subpath {p})" for p in quoted[1:]))


def confine(folder: str, visible: list[str]) -> None:
    system, error = ctypes.CDLL("/usr/lib/libSystem.dylib"), ctypes.c_char_p()
    text = profile(folder, visible).encode()
    if system.sandbox_init(text, ctypes.c_uint64(0), ctypes.byref(error)):
        raise OSError(f"Seatbelt refuse le profil : {(error.value or b'').decode()}")
