"""Une séance : la copie s'exécute cellule par cellule, et le juge l'interroge entre deux."""

import time
from typing import Any

from hyperplan_cours.marking.execution.sandbox import Incident, Process, Room, watched
from hyperplan_cours.marking.status import INCIDENTS, Status

OF_A_CELL = (Status.PASSED, Status.WRONG, Status.BLANK, Status.ERROR, Status.MEMORY, Status.FLOOD)


def clean(text: Any, length: int | None = None) -> str:
    """Un texte que l'on peut écrire dans une page, quoi qu'ait envoyé la copie."""
    return str(text)[:length].encode(errors="replace").decode()


def _output(reply: dict) -> dict:
    """La sortie d'une cellule, ramenée à la forme qu'attendent les pages."""
    try:
        return {
            "status": OF_A_CELL[OF_A_CELL.index(reply["status"])],
            **{key: clean(reply[key], 6000) for key in ("message", "text", "notice")},
            "displays": [{clean(k): clean(v) for k, v in d.items()} for d in reply["displays"]],
            "skipped": [[int(n), clean(text, 200)] for n, text in reply.get("skipped", [])[:50]],
        }
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise Incident(Status.DIED) from None


class Sitting:
    """Après un incident, la copie est relancée et remise dans l'état où elle était.

    ``patterns`` sont les appels exclus du devoir, et ``cells`` ce que le juge sait du corrigé.
    """

    def __init__(self, room: Room, patterns: list[str], cells: list) -> None:
        self.room, self.contents = room, {"copy": patterns, "judge": cells}
        self.processes: dict[str, Process] = {}
        self.history: list[dict] = []

    def run(self, source: str, whole: bool = True, seconds: float | None = None) -> dict:
        """Exécute une cellule ou, sans ``whole``, ses seules définitions."""
        self._restore()
        self.history.append({"source": source, "whole": whole})
        return self._play(len(self.history) - 1, seconds)

    def check(self, seconds: float, **request: Any) -> dict:
        """Fait passer une vérification ; ``request`` est décrit dans ``judge.Judge``."""
        self._restore()
        copy, judge, start = self.processes["copy"], self._process("judge"), time.monotonic()
        try:
            with watched([copy, judge], seconds, self.room):
                message = judge.exchange(request)
                while "verdict" not in message:
                    message = judge.exchange(copy.exchange(message))
            verdict = message["verdict"]
        except Incident as incident:
            verdict = {"status": incident.status}
        if verdict["status"] in INCIDENTS:
            self.close()
        return verdict | {"seconds": time.monotonic() - start}

    def _process(self, name: str) -> Process:
        if name not in self.processes:
            self.processes[name] = Process(self.room, name == "judge", self.contents[name])
        return self.processes[name]

    def _restore(self) -> None:
        while "copy" not in self.processes:
            self._process("copy")
            for index in range(len(self.history)):
                if self._play(index)["status"] in INCIDENTS:
                    break

    def _play(self, index: int, seconds: float | None = None) -> dict:
        """D'une cellule qui fait tomber la copie, on ne rejouera que les définitions, ou rien."""
        copy, request = self.processes["copy"], self.history[index]
        try:
            with watched([copy], seconds or self.room.limits.seconds, self.room):
                output = _output(copy.exchange(request))
        except Incident as incident:
            output = {"status": incident.status}
        if output["status"] in INCIDENTS:
            self.history[index] = {"source": request["source"] * request["whole"], "whole": False}
            self.close()
            if not request["source"]:  # une cellule antérieure a piégé l'interpréteur
                raise RuntimeError("la copie empêche son interpréteur de répondre")
        return output

    def close(self) -> None:
        while self.processes:
            self.processes.popitem()[1].close()
