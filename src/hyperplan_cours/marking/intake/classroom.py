"""Attribue les dépôts d'un devoir aux étudiants et aux équipes : une copie chacun, même absente."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking.intake.deposits import Delivery, Deposit
from hyperplan_cours.marking.intake.roster import Roster, words
from hyperplan_cours.marking.intake.submission import Copy
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.platforms.base import Gradebook, Student
from hyperplan_cours.marking.spreadsheet import find_sheets, fold, read_sheet
from hyperplan_cours.marking.status import Status


@dataclass
class Classroom:
    """Un devoir tel qu'il a été remis."""

    master: Master
    gradebook: Gradebook | None
    copies: list[Copy] = field(default_factory=list)
    students: dict[str, Student] = field(default_factory=dict)  # sous leur nom affiché
    replies: dict[str, list[str]] = field(default_factory=dict)  # par copie : voir Sender.reply


@dataclass(eq=False)
class Party:
    """Un étudiant seul, ou une équipe, avec ses dépôts."""

    members: list[Student]
    team: str = ""
    deposits: list[Deposit] = field(default_factory=list)


def designated(text: str, students: list[Student]) -> list[Student]:
    """Les étudiants que ce texte désigne : par un identifiant, seul ou en fin, ou par leur nom."""
    ending = f" {fold(text)}"
    by_id = [s for s in students if any(ending.endswith(f" {fold(v)}") for v in s.ids.values())]
    return by_id or [student for student in students if words(student.name) == words(text)]


def read_teams(folder: Path, assignment: str) -> dict[str, list[str]]:
    """Les membres de chaque équipe de ``equipes.csv``, pour ce devoir."""
    teams: dict[str, list[str]] = {}
    for path in find_sheets(folder, "equipes"):
        expected = "une feuille à colonnes « équipe » et « étudiant »"
        sheet = read_sheet(path, {"equipe", "etudiant"}.issubset, expected)
        for line, row in sheet.records(team="équipe", student="étudiant", assignment="devoir"):
            if not (row["team"] and row["student"]):
                raise ValueError(f"{path.name}, ligne {line} : il faut une équipe et un étudiant.")
            if fold(row["assignment"]) in ("", fold(assignment)):
                team = next((t for t in teams if fold(t) == fold(row["team"])), row["team"])
                teams.setdefault(team, []).append(row["student"])
    return teams


def _squeezed(name: str) -> str:
    return fold(name).replace(" ", "")


class _Attribution:
    def __init__(
        self, delivery: Delivery, master: Master, gradebook: Gradebook | None, journal: Journal
    ) -> None:
        self.platform, self.master, self.journal = delivery.platform, master, journal
        self.gradebook, self.listed = gradebook, gradebook.students if gradebook else []
        self.parties = [Party([student]) for student in self.listed]
        if gradebook and self.platform.name not in ("", gradebook.platform.name):
            raise ValueError(
                f"Les remises viennent de {self.platform.name}, mais « {gradebook.sheet.name} » "
                f"est une liste de {gradebook.platform.name}."
            )

    def party_of(self, student: Student) -> Party:
        return next(party for party in self.parties if student in party.members)

    def unite(self, team: str, members: list[Student]) -> Party:
        united = Party(members, team)
        for party in dict.fromkeys(map(self.party_of, members)):
            if party.team and not set(party.members) <= set(members):
                raise ValueError(f"Les équipes « {party.team} » et « {team} » ont un même membre.")
            united.deposits += party.deposits
            self.parties.remove(party)
        self.parties.append(united)
        return united

    def _in_list(self, deposit: Deposit) -> list[Student]:
        name, number = deposit.sender.name, deposit.sender.number
        if not number or not any(student.number for student in self.listed):
            return designated(name, self.listed)
        found = [student for student in self.listed if student.number == number]
        if found and _squeezed(found[0].name) not in _squeezed(name):
            is_other = any(words(other.name) == words(name) for other in self.listed)
            is_alike = set(words(found[0].name)) & set(words(name))
            if self.platform.has_stable_numbers:
                self.journal.notice(
                    f"la remise « {name} » est portée au compte de {found[0].name}. Si c'est "
                    "celle d'une équipe, nommez ses membres dans equipes.csv."
                )
            elif words(found[0].name) != words(name) and (is_other or not is_alike):
                raise ValueError(
                    f"Le numéro {number} est celui de « {name} » dans les remises, mais de "
                    f"« {found[0].name} » dans la liste : est-ce bien celle de ce devoir ?"
                )
        return found

    def place(self, deposit: Deposit) -> None:
        sender = deposit.sender
        group = [s for s in self.listed if s.group and fold(s.group) == fold(sender.name)]
        if group:
            party = self.party_of(group[0])
            (party if party.team else self.unite(group[0].group, group)).deposits.append(deposit)
        elif len(found := self._in_list(deposit)) == 1:
            self.party_of(found[0]).deposits.append(deposit)
        else:
            self.parties.append(Party([Student(sender.name, {}, sender.number)], "", [deposit]))

    def unite_doubles(self) -> None:
        """Réunit un groupe dont chaque membre a un double du même carnet, « Groupe-Nom »."""
        for group in dict.fromkeys(student.group for student in self.listed if student.group):
            members = [student for student in self.listed if student.group == group]
            deposits = [self.party_of(member).deposits for member in members]
            prefixed = all(
                own and fold(own[0].sender.name) == fold(f"{group} {member.name}")
                for member, own in zip(members, deposits, strict=True)
            )
            work = {repr([c.copy.steps for d in own for c in d.candidates]) for own in deposits}
            if prefixed and len(work) == 1 and len(members) > 1:
                self.unite(group, members)

    def declare(self, team: str, names: list[str]) -> None:
        """Forme une équipe de ``equipes.csv`` ; un dépôt fait à son nom lui revient."""
        own = [
            party
            for party in self.parties
            if party.members[0].line is None and _squeezed(party.members[0].name) == _squeezed(team)
        ]
        self.parties = [party for party in self.parties if party not in own]
        members = []
        for name in names:
            found = designated(name, [s for party in self.parties for s in party.members])
            if not found and not self.gradebook:
                found = [Student(name)]
                self.parties.append(Party(found))
            if len(found) != 1:
                cause = "désigne plusieurs étudiants" if found else "n'est pas dans la liste"
                raise ValueError(
                    f"Équipe « {team} » : « {name} » {cause}. Donnez son courriel ou son matricule."
                )
            members += [] if found[0] in members else found
        self.unite(team, members).deposits += [d for party in own for d in party.deposits]

    def check_against_list(self) -> None:
        if not self.gradebook:
            return
        active = [party.members[0] for party in self.parties if party.deposits]
        strangers = [student.name for student in active if student.line is None]
        if len(strangers) == len(active):
            raise ValueError(
                f"Aucune remise n'est d'un inscrit de « {self.gradebook.sheet.name} ». Est-ce bien "
                "la liste de ce devoir, téléchargée avec les noms et les groupes ?"
            )
        if strangers:
            self.journal.problem(
                f"{self.master.name} : la liste n'a pas de ligne, ou en a plusieurs, pour "
                f"{some(strangers)}. Ces notes ne sont pas exportées. Téléchargez une liste à "
                "jour, ou ajoutez le matricule de l'étudiant après son nom, dans celui du dossier."
            )

    def labels(self, roster: Roster) -> dict[Student, str]:
        if not self.platform.name:  # des dossiers rangés à la main : leur nom fait foi
            self.parties = [party for party in self.parties if party.deposits or party.team]
            return {
                student: party.deposits[0].sender.name if not party.team else student.name
                for party in self.parties
                for student in party.members
            }
        students = [student for party in self.parties for student in party.members]
        scope = "" if self.platform.has_stable_numbers else f", {self.master.name}"
        for student in students:
            if student.number:
                student.ids[self.platform.name + scope] = student.number
        return roster.labels(students, self.journal)


def _choose(deposits: list[Deposit], master: Master) -> tuple[Copy, list[str]]:
    """La copie retenue parmi ces dépôts, et les endroits où son retour est attendu."""
    best = [max(own, key=lambda c: c.rank) for d in deposits if (own := d.copies_of(master))]
    replies = {deposit: deposit.sender.reply for deposit in deposits}
    if not best:
        strays = [name for deposit in deposits for name in deposit.strays]
        strays += [c.file.name for d in deposits if d.sender.number for c in d.candidates]
        copy = Copy("", master, notes=[(Status.MISSING, "")])
        if any(deposit.is_unreadable for deposit in deposits):
            copy.notes = [(Status.UNREADABLE, some(strays, 3))]
        elif strays:
            copy.notes = [(Status.MISSING, f"fichier non reconnu, {some(strays, 3)}")]
        sender = deposits[0].sender if deposits else None
    else:
        chosen = max(best, key=lambda candidate: candidate.rank)
        copy, sender = replace(chosen.copy, notes=list(chosen.copy.notes)), chosen.sender
        others = [c for deposit in deposits for c in deposit.copies_of(master)]
        if any(other.copy.steps != copy.steps for other in others):
            copy.notes.append((Status.SEVERAL, f"{chosen.file.name} est retenu"))
        replies |= {d: sender.reply for d in deposits if d.sender.number == sender.number}
    if sender:
        copy.handed, copy.late = sender.handed, sender.late
    return copy, [reply for reply in replies.values() if reply]


def attribute(
    delivery: Delivery,
    master: Master,
    gradebook: Gradebook | None,
    teams: dict[str, list[str]],
    roster: Roster,
    journal: Journal,
) -> Classroom:
    """Rend une copie à chaque étudiant ou équipe que nomment les remises ou la liste."""
    platform, work = delivery.platform, _Attribution(delivery, master, gradebook, journal)
    for deposit in delivery.deposits:
        concerns = [other for other in delivery.masters if deposit.copies_of(other)]
        if not platform.name or not concerns or master in concerns:
            work.place(deposit)
    work.unite_doubles()
    for team, names in teams.items():
        work.declare(team, names)
    work.check_against_list()
    labels = work.labels(roster)
    room = Classroom(master, gradebook, students={label: s for s, label in labels.items()})
    if len(room.students) < len(labels):
        twice = max(labels.values(), key=list(labels.values()).count)
        raise ValueError(f"Deux étudiants s'appellent « {twice} » : distinguez leurs noms.")
    for party in work.parties:
        copy, replies = _choose(party.deposits, master)
        first = party.members[0]
        copy.members = [labels[student] for student in party.members]
        copy.student = party.team or copy.members[0]
        identities = [f"équipe/{party.team}"] if party.team else []
        identities += [deposit.identity for deposit in party.deposits]
        identities += [f"{platform.name}/{s.number}" for s in party.members if s.number]
        identities += [folder for deposit in party.deposits for folder in sorted(deposit.folders)]
        copy.identity, *copy.former = dict.fromkeys([*identities, *copy.members])
        copy.handed = copy.handed or (first.handed if party.deposits else None)
        room.copies.append(copy)
        room.replies[copy.student] = replies
    room.copies.sort(key=lambda copy: (fold(copy.student), copy.student))
    return room
