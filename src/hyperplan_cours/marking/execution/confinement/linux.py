"""Sous Linux : Landlock pour les fichiers, et seccomp pour ce qu'il laisse ouvert.

Le filtre seccomp est le même sur tous les noyaux, aux signaux près : une copie y a la même note.
"""

import ctypes
import errno
import mmap
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

SYSTEM = """/usr /lib /lib64 /bin /nix/store /dev/urandom /sys/devices/system /sys/fs/cgroup
/proc/cpuinfo /proc/meminfo /proc/stat /etc/fonts /etc/ld.so.cache /etc/localtime /etc/mime.types
/etc/passwd /etc/os-release /etc/matplotlibrc"""
SCOPES_SIGNALS = 6  # la version de Landlock qui sait fermer les signaux

REFUSED = """socket truncate truncate64 ptrace process_vm_readv process_vm_writev pidfd_getfd
pidfd_send_signal shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl
mq_open mq_unlink add_key keyctl request_key setpriority ioprio_set sched_setscheduler
sched_setparam sched_setattr unshare setns bpf perf_event_open inotify_add_watch fanotify_init
syslog"""
# Ils réussissent sans rien faire, pour que shutil.copy ou un sous-processus marchent encore.
IGNORED = """chmod fchmod fchmodat chown fchown lchown fchownat chown32 fchown32 lchown32 utime
utimes futimesat utimensat utimensat_time64 setxattr lsetxattr fsetxattr removexattr lremovexattr
fremovexattr setsid setpgid"""
# Un filtre ne lit pas leurs arguments. Sont aussi absents tous ceux d'après Linux 6.4.
MISSING, NEWER = "openat2 io_uring_setup", range(451, 512)
SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo"
F_SETOWN, F_SETOWN_EX, F_SETLEASE = 8, 15, 1024
# Des signaux à un autre processus (FIOSETOWN, SIOCSPGRP), les attributs d'un fichier (chattr).
IOCTLS = (0x8901, 0x8902, 0x40086602, 0x401C5820)


def landlock_version() -> int:
    """La version de Landlock sur cette machine ; 0 s'il manque."""
    if sys.platform != "linux":
        return 0
    import landlockpy

    return landlockpy.abi_version() if landlockpy.supported() else 0


def _restrict_files(folder: str, visible: list[str], version: int) -> None:
    from landlockpy import AccessFS, AccessNet, Ruleset, Scope
    from landlockpy.flags import fs_for_abi

    read, write = AccessFS.READ_FILE | AccessFS.EXECUTE, AccessFS.READ_FILE | AccessFS.WRITE_FILE
    scoped = Scope.SIGNAL if version >= SCOPES_SIGNALS else Scope.NONE
    os.open("/proc/self", os.O_PATH)  # laissé ouvert, pour que le noyau garde ce dossier
    with Ruleset(
        handled_fs=fs_for_abi(version), handled_net=AccessNet.NONE, scoped=scoped
    ) as rules:
        for path in (*visible, "/proc/self"):
            rules.allow_path(path, read | AccessFS.READ_DIR if os.path.isdir(path) else read)
        rules.allow_path(folder, rules.handled_fs & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK))
        rules.allow_path("/dev/null", write | AccessFS.TRUNCATE)
        rules.restrict()


def _restrict_calls(signals: bool) -> None:
    from pyseccomp import ALLOW, ERRNO, MASKED_EQ, NE, Arg, SyscallFilter

    rules = SyscallFilter(ALLOW)

    def deny(names: str, *conditions: Any, code: int = errno.EPERM) -> None:
        for name in names.split():
            rules.add_rule(ERRNO(code), name, *conditions)

    deny(REFUSED)
    deny(IGNORED, code=0)
    deny(MISSING, code=errno.ENOSYS)
    for number in NEWER:
        rules.add_rule(ERRNO(errno.ENOSYS), number)
    for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):  # une telle paire écrit à qui elle veut
        deny("socketpair", Arg(1, MASKED_EQ, 0xF, kind))
    for name, flags in (
        ("open", 1),
        ("openat", 2),
    ):  # O_TRUNC vide même un fichier ouvert en lecture
        for mode in (os.O_RDONLY, os.O_ACCMODE):
            deny(name, Arg(flags, MASKED_EQ, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC))
    for names, orders in (
        ("fcntl fcntl64", (F_SETOWN, F_SETOWN_EX, F_SETLEASE)),
        ("ioctl", IOCTLS),
    ):
        for order in orders:
            deny(names, Arg(1, MASKED_EQ, 0xFFFFFFFF, order))
    deny("prlimit64 sched_setaffinity", Arg(0, NE, 0))
    if signals:
        deny(SIGNALS, Arg(0, NE, os.getpid()))
    rules.load()


def _use_private_locks(libc: ctypes.CDLL) -> None:
    """Les verrous de multiprocessing vivent dans /dev/shm, où deux copies se parleraient."""
    import _multiprocessing

    named: Any = _multiprocessing.SemLock
    pages = []

    class SemLock:
        SEM_VALUE_MAX = named.SEM_VALUE_MAX

        def __new__(cls, kind: int, value: int, maximum: int, *_: Any) -> Any:
            pages.append(mmap.mmap(-1, mmap.PAGESIZE))
            address = ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))
            libc.sem_init(ctypes.c_void_p(address), 1, value)
            return named._rebuild(address, kind, maximum, None)

    vars(_multiprocessing)["SemLock"] = SemLock


def _cap_processes() -> None:
    """Un plafond pour l'instant qui sépare deux relevés. Il compte tous les fils de l'utilisateur,
    et le noyau en dispense root.
    """
    import resource

    with open("/proc/loadavg") as load, suppress(ValueError):  # une limite plus basse est en place
        ceiling = int(load.read().split()[3].partition("/")[2]) + 1000
        resource.setrlimit(resource.RLIMIT_NPROC, (ceiling, ceiling))


def confine(folder: str, visible: list[str], version: int, relay: Callable) -> None:
    """Avant Landlock 6, rien ne distingue ses enfants des autres processus : les signaux passent
    alors par ``relay``, et le correcteur ne les remet qu'à eux.
    """
    libc = ctypes.CDLL(None, use_errno=True)
    _use_private_locks(libc)
    _cap_processes()
    if version < SCOPES_SIGNALS:
        vars(os)["kill"] = relay
    import pyseccomp  # noqa: F401 (il cherche libseccomp avec un programme, tant qu'il le peut)

    _restrict_files(folder, visible, version)
    if libc.capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "les privilèges de root ne se rendent pas")
    _restrict_calls(signals=version < SCOPES_SIGNALS)
