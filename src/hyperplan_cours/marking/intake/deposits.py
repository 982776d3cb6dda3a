"""Range les fichiers remis par expéditeur, et y cherche les copies."""

import io
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking.intake.files import (
    MAX_FILE,
    File,
    display_name,
    list_files,
    open_archive,
)
from hyperplan_cours.marking.intake.submission import Copy, read_copy
from hyperplan_cours.marking.journal import Journal
from hyperplan_cours.marking.platforms import recognize
from hyperplan_cours.marking.platforms.base import Platform, Sender
from hyperplan_cours.marking.status import Status

MAX_NESTING = 2  # une archive dans une archive, dans la remise d'un étudiant


@dataclass
class Candidate:
    """Un carnet reconnu, qui sera peut-être la copie."""

    copy: Copy
    file: File
    sender: Sender

    @property
    def rank(self) -> tuple:
        """Rempli, intact, puis le plus récent ; à dates égales, « v2 » l'emporte sur « v1 »."""
        intact = not (self.copy.has(Status.DAMAGED) or self.copy.has(Status.UNREADABLE))
        handed = self.sender.handed.timestamp() if self.sender.handed else 0
        numbers = [int(digits) for digits in re.findall(r"\d{1,18}", self.file.name)]
        well_named = not self.copy.has(Status.RENAMED)
        return self.copy.is_filled, intact, handed, self.file.modified, numbers, well_named


@dataclass(eq=False)
class Parcel:
    """Tout ce qu'un même expéditeur a déposé."""

    sender: Sender
    identity: str
    folders: set[str] = field(default_factory=set)
    candidates: list[Candidate] = field(default_factory=list)
    strays: list[File] = field(default_factory=list)  # les fichiers qui ne sont pas des copies
    is_unreadable: bool = False

    def copies_of(self, master: Master) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.copy.master is master]


@dataclass
class Delivery:
    platform: Platform
    parcels: list[Parcel]
    masters: list[Master]  # les devoirs à corriger


def _unwrap(files: list[File], is_archive: bool) -> list[File]:
    """Ôte le dossier qui enveloppe toute la classe, quand on a compressé ou extrait le tout."""
    if len({file.parts[0] for file in files}) != 1 or recognize({files[0].parts[0]}).name:
        return files
    inner = [replace(file, parts=file.parts[1:]) for file in files if any(file.parts[1:])]
    folders = {file.parts[0] for file in inner if len(file.parts) > 1}
    holds_folders = is_archive and (len(folders) > 1 or all(f.parts[0] in folders for f in inner))
    return inner if holds_folders or recognize({file.parts[0] for file in inner}).name else files


def _search(
    parcel: Parcel, sender: Sender, files: list[File], masters: list[Master], journal: Journal
) -> None:
    waiting, room = [(file, 0) for file in files], MAX_FILE
    for file, depth in waiting:
        name, copy = display_name(file.name), None
        file = replace(file, parts=(*file.parts[:-1], name))
        try:
            if not name:
                file.read()  # un dossier : il échoue s'il n'a pas pu être parcouru
                continue
            if name.lower().endswith(".zip") and depth < MAX_NESTING:
                inner = open_archive(io.BytesIO(file.read()), name, room)
                room -= sum(entry.size for entry in inner)
                waiting += [(entry, depth + 1) for entry in inner]
                continue
            if re.search(r"\.(ipynb|json)\b", name, re.IGNORECASE):
                copy = read_copy(name, file.read(), masters)
        except ValueError as error:
            journal.notice(f"{sender.name} : {error} Elle n'est pas ouverte.")
        except OSError:
            parcel.is_unreadable = True
            journal.problem(f"impossible de lire « {'/'.join(file.parts)} ».")
        if copy:
            parcel.candidates.append(Candidate(copy, file, sender))
        else:
            parcel.strays.append(file)


def _refuse_twins(folders: list[str]) -> None:
    seen: dict[str, str] = {}
    for folder in folders:
        if (twin := seen.setdefault(display_name(folder).casefold(), folder)) != folder:
            raise ValueError(
                f"Les dossiers « {twin} » et « {folder} » ne diffèrent que par la casse ou le "
                "codage des accents. Réunissez-les si c'est un seul étudiant ; sinon, ajoutez "
                "« (bis) » au nom du second. Aucune note n'a changé."
            )


def _started(platform: Platform, parcels: list[Parcel], masters: list[Master]) -> Delivery:
    """Un énoncé vierge ne lance pas un devoir, ni un carnet déposé dans la boîte d'un autre."""
    present = [master for master in masters if any(d.copies_of(master) for d in parcels)]
    counts = Counter(
        master.name
        for master in present
        for parcel in parcels
        if any(c.copy.is_filled or not c.copy.steps for c in parcel.copies_of(master))
    )
    # Les carnets d'un devoir dont on n'a pas le corrigé ont aussi leur voix.
    counts.update(
        "" for p in parcels if not p.candidates and any(f.name.endswith(".ipynb") for f in p.strays)
    )
    if not counts.keys() - {""}:
        return Delivery(platform, parcels, present)
    quorum = max(counts.values()) / 2 if platform.name else 0
    started = [master for master in present if counts[master.name] > quorum]
    return Delivery(platform, parcels, started)


def unpack(source: Path, masters: list[Master], journal: Journal) -> Delivery:
    """Lit l'archive d'une plateforme, décompressée ou non, ou un dossier par étudiant."""
    files = _unwrap(list_files(source), source.is_file())
    entries: dict[str, list[File]] = {}
    for file in files:
        entries.setdefault(file.parts[0], []).append(file)
    platform = recognize(set(entries))
    parcels: dict[str, Parcel] = {}
    _refuse_twins([entry for entry, inner in entries.items() if len(inner[0].parts) > 1])
    for entry, inner in entries.items():
        name, is_folder = display_name(entry), len(inner[0].parts) > 1
        if (sender := platform.sender(name)) is None and not is_folder:
            if name != "index.html":
                journal.notice(
                    f"« {name} » est ignoré : il n'est pas dans le dossier d'un étudiant."
                )
            continue
        sender = sender or Sender(name)
        identity = f"{platform.name}/{sender.number}" if sender.number else name
        parcel = parcels.setdefault(identity, Parcel(sender, identity))
        if is_folder:
            parcel.folders.add(name)
        else:
            inner = [replace(file, parts=(entry, sender.file or entry)) for file in inner]
        _search(parcel, sender, inner, masters, journal)
    return _started(platform, list(parcels.values()), masters)
