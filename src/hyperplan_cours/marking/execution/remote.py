"""Ce que le juge et la copie se disent : des appels, et les valeurs qu'ils rendent.

Le juge écrit avec pickle, car la copie n'a rien à craindre de lui. La copie répond en JSON, dont
le juge ne tire que des nombres, des textes et des conteneurs. Ce qui n'est pas une valeur, comme
une fonction, reste chez son propriétaire : l'autre n'en reçoit qu'un numéro.
"""

import base64
import builtins
import io
import json
import os
import pickle
import threading
from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import IO, Any

import numpy as np

from hyperplan_cours.checks.check import locate
from hyperplan_cours.checks.guard import REFERENCE

MAX_MESSAGE = 50 * 2**20
CONTAINERS: dict[str, type] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
WRITTEN: dict[str, type] = {"complex": complex, "Fraction": Fraction, "Decimal": Decimal}


class Channel:
    """Un message JSON par ligne."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.reader, self.writer = reader, writer

    def send(self, message: dict) -> None:
        line = json.dumps(message).encode() + b"\n"
        if len(line) > MAX_MESSAGE:  # lu en morceaux, il passerait pour plusieurs messages
            raise ValueError("message trop long")
        self.writer.write(line)
        self.writer.flush()

    def receive(self) -> dict:
        if not (line := self.reader.readline(MAX_MESSAGE)):
            raise EOFError
        return dict(json.loads(line))


class Remote:
    """Un objet resté dans l'autre processus. On peut l'appeler et le lire, mais il ne se compare
    à rien : il se dirait égal à tout.
    """

    def __init__(self, peer: "Peer", number: int) -> None:
        self._peer, self._number = peer, number

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._peer.ask("call", self, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._peer.attribute(self, name)

    def __getitem__(self, key: Any) -> Any:
        return self._peer.ask("item", self, key)

    def __len__(self) -> int:
        return self._peer.ask("length", self)

    def __iter__(self) -> Iterator:
        return iter(list(self._peer.ask("items", self)))

    def __bool__(self) -> bool:
        return bool(self._peer.ask("truth", self))

    def __deepcopy__(self, memo: dict) -> "Remote":
        return self


def _rebuild(error: dict) -> Exception:
    """Une exception ordinaire, de même nom. StopIteration écourterait une boucle du juge."""
    known = vars(builtins) | {"LinAlgError": np.linalg.LinAlgError}
    kinds = [known.get(name) for name in error["kinds"] if not name.startswith("Stop")]
    usable = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Exception)]
    base = next((k for k in usable if "Unicode" not in k.__name__), Exception)
    members = {"__str__": lambda _: error["text"], "place": error["place"]}
    return type(error["kinds"][0], (base,), members)()


def _mirror(mine: Any, theirs: Any) -> None:
    """Reporte sur un argument ce que l'appel y a changé."""
    if isinstance(mine, np.ndarray):
        with suppress(ValueError, TypeError):
            mine[...] = theirs
    elif isinstance(mine, dict | list | tuple) and type(mine) is type(theirs):
        keys = list(mine) if isinstance(mine, dict) else range(len(mine))
        for key in keys if len(mine) == len(theirs) else ():
            with suppress(LookupError):
                _mirror(mine[key], theirs[key])
                if isinstance(mine[key], np.ndarray | dict | list) and not isinstance(
                    theirs, tuple
                ):
                    theirs[key] = mine[key]
        if isinstance(mine, list):
            mine[:] = theirs
        elif isinstance(mine, dict):
            mine.clear()
            mine.update(theirs)


class Peer:
    """Un bout de la conversation. ``services`` est tout ce que l'autre peut lui demander."""

    def __init__(self, channel: Channel, services: dict[str, Callable]) -> None:
        self.channel, self.services = channel, services
        self.shared: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}
        self.errors: list[dict] = []  # les exceptions reçues
        self.mirrors, self.mutated = True, False
        self.turn, self.pid = threading.RLock(), os.getpid()

    def pack(self, value: Any) -> Any:
        raise NotImplementedError

    def unpack(self, packed: Any) -> Any:
        raise NotImplementedError

    def share(self, value: Any) -> int:
        number = self.numbers.setdefault(id(value), len(self.numbers))
        self.shared[number] = value
        return number

    def attribute(self, remote: Remote, name: str) -> Any:
        return self.ask("attribute", remote, name)

    def ask(self, service: str, *arguments: Any) -> Any:
        """Rend la réponse de l'autre, après avoir servi les demandes qu'il fait pour y arriver."""
        if os.getpid() != self.pid:
            raise OSError("une fonction du corrigé ne se prête pas à un autre processus")
        with self.turn:
            self.channel.send({"service": service, "arguments": self.pack(arguments)})
            while "service" in (reply := self.channel.receive()):
                self.channel.send(self.serve(reply))
        if "after" in reply:
            self.mutated = True
            if self.mirrors:
                _mirror(arguments, self.unpack(reply["after"]))
        if "error" in reply:
            told = {key: str(reply["error"][key])[:300] for key in ("text", "name", "place")}
            kinds = [str(kind)[:80] for kind in reply["error"]["kinds"][:20]] or ["Exception"]
            self.errors.append(told | {"kinds": kinds})
            raise _rebuild(self.errors[-1])
        return self.unpack(reply["value"])

    def serve(self, request: dict) -> dict:
        try:
            arguments = self.unpack(request["arguments"])
            before = self.pack(arguments)
            reply = {"value": self.pack(self.services[request["service"]](*arguments))}
            after = self.pack(arguments)
        except BaseException as error:
            kinds = [kind.__name__ for kind in type(error).__mro__]
            text, name = str(error)[:300], getattr(error, "name", None)
            told = {"kinds": kinds, "text": text, "name": str(name), "place": locate(error)}
            return {"error": told}
        return reply if before == after else reply | {"after": after}


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


class CopyEnd(Peer):
    def pack(self, value: Any) -> Any:
        kind = type(value)
        if isinstance(value, Remote):
            return ["yours", value._number]
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufcSU":
            form = value.dtype.str, value.shape, isinstance(value, np.generic)
            return ["array", _text(np.asarray(value).tobytes()), *form]
        if isinstance(value, np.ndarray):
            return ["objects", self.pack(value.tolist())]
        if value is None or isinstance(value, bool | int | float | str):
            return ["json", value]
        if isinstance(value, Mapping):
            return ["dict", [[self.pack(key), self.pack(item)] for key, item in value.items()]]
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return ["fields", value._fields, self.pack(tuple(value))]
        for name, container in CONTAINERS.items():
            if isinstance(value, container):
                return [name, [self.pack(item) for item in value]]  # type: ignore[attr-defined]
        if kind in WRITTEN.values():
            return [kind.__name__, str(value)]
        if kind.__module__.startswith("pandas") and kind.__name__ in ("Series", "DataFrame"):
            axes = [self.pack(list(axis)) for axis in value.axes]
            return [kind.__name__, self.pack(value.to_numpy()), *axes]
        with suppress(Exception):  # une matrice de cvxopt, un range, un nombre de mpmath
            array = np.asarray(value)
            return self.pack(array if array.dtype.kind in "biu" else np.asarray(value, float))
        return ["mine", self.share(value), kind.__name__]

    def unpack(self, packed: Any) -> Any:
        return _Reader(io.BytesIO(base64.b64decode(packed)), self).load()


class JudgeEnd(Peer):
    """``methods`` nomme les méthodes que le corrigé définit lui-même."""

    def __init__(self, channel: Channel, methods: set[str]) -> None:
        super().__init__(channel, {"call": self._call, "attribute": self._attribute})
        self.methods = methods

    def _call(self, function: Any, args: tuple, kwargs: dict) -> Any:
        if id(function) not in self.numbers:
            raise TypeError("seule une fonction prêtée peut être appelée")
        return function(*args, **kwargs)

    def _attribute(self, owner: Any, name: str) -> Any:
        if type(owner).__module__ != REFERENCE or name.startswith("_"):
            raise AttributeError(name)
        return getattr(owner, name)

    def attribute(self, remote: Remote, name: str) -> Any:
        """``x.startswith(attendu)`` est un verdict : un objet de la copie n'a pas à le rendre."""
        value = super().attribute(remote, name)
        judges = name == "equals" or any(hasattr(k, name) for k in (np.ndarray, str, set, list))
        if isinstance(value, Remote) and judges and name not in self.methods:
            raise AttributeError(name)
        return value

    def pack(self, value: Any) -> Any:
        file = io.BytesIO()
        _Writer(file, self).dump(value)
        return _text(file.getvalue())

    def unpack(self, packed: Any) -> Any:
        match packed:
            case ["json", None | bool() | int() | float() | str() as value]:
                return value
            case ["array", data, dtype, shape, is_scalar] if np.dtype(dtype).kind in "biufcSU":
                array = np.frombuffer(base64.b64decode(data), dtype).reshape(shape).copy()
                return array[()] if is_scalar else array
            case ["objects", items]:
                return np.array(self.unpack(items), object)
            case ["dict", pairs]:
                return {self.unpack(key): self.unpack(item) for key, item in pairs}
            case ["fields", names, items]:
                return namedtuple("Fields", names, rename=True)(*self.unpack(items))
            case [name, items] if name in CONTAINERS:
                return CONTAINERS[name](map(self.unpack, items))
            case [name, str(text)] if name in WRITTEN:
                return WRITTEN[name](text)
            case ["Series" | "DataFrame" as name, *parts]:
                import pandas

                return getattr(pandas, name)(*map(self.unpack, parts[:3])).infer_objects()
            case ["yours", number]:
                return self.shared[number]
            case ["mine", int(number), str(name)]:
                return type(name[:80], (Remote,), {})(self, number)
        raise ValueError("la copie a rendu autre chose qu'une valeur")


class _Writer(pickle.Pickler):
    """Garde chez le juge tout ce que le corrigé définit."""

    def __init__(self, file: IO[bytes], peer: Peer) -> None:
        super().__init__(file)
        self.peer = peer

    def persistent_id(self, value: Any) -> tuple[str, int] | None:
        if isinstance(value, Remote):
            return "yours", value._number
        if getattr(value, "__module__", None) == REFERENCE:
            return "mine", self.peer.share(value)
        return None


class _Reader(pickle.Unpickler):
    def __init__(self, file: IO[bytes], peer: Peer) -> None:
        super().__init__(file)
        self.peer = peer

    def persistent_load(self, key: tuple[str, int]) -> Any:
        return self.peer.shared[key[1]] if key[0] == "yours" else Remote(self.peer, key[1])
