"""Attribue les dépôts d'un devoir aux étudiants et aux équipes."""

from dataclasses import dataclass, field
from functools import cached_property

from hyperplan_cours.marking.gradebook.facts import Assignment, Deposit, Person
from hyperplan_cours.marking.intake.roster import Roster, words
from hyperplan_cours.marking.intake.submission import Copy
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.platforms import PLATFORMS
from hyperplan_cours.marking.platforms.base import Gradebook, Platform, Student
from hyperplan_cours.marking.spreadsheet import fold


@dataclass(eq=False)
class Party:
    """Un étudiant seul, ou une équipe, avec ses dépôts."""

    members: list[Student]
    team: str = ""
    deposits: list[Deposit] = field(default_factory=list)
    label: str = ""
    identities: list[str] = field(default_factory=list)  # voir Copy.identity et Copy.former
    chosen: Deposit | None = None
    copy: Copy = field(init=False)

    @property
    def history(self) -> list[Deposit]:
        """Ses remises, dans l'ordre où elles sont arrivées."""
        return sorted((d for d in self.deposits if d.files), key=lambda d: d.received)

    @property
    def rank(self) -> int:
        """Le rang de celle qui compte ; 0 s'il n'y en a pas."""
        return next((n for n, d in enumerate(self.history, 1) if d is self.chosen), 0)


def designated(text: str, students: list[Student]) -> list[Student]:
    """Les étudiants que ce texte désigne : par un identifiant, seul ou en fin, ou par leur nom."""
    ending = f" {fold(text)}"
    by_id = [s for s in students if any(ending.endswith(f" {fold(v)}") for v in s.ids.values())]
    return by_id or [student for student in students if words(student.name) == words(text)]


def _squeezed(name: str) -> str:
    return fold(name).replace(" ", "")


class Classroom:
    """Un devoir tel qu'il a été remis : tous ceux que nomment ses dépôts ou sa liste."""

    def __init__(
        self,
        assignment: Assignment,
        deposits: list[Deposit],
        gradebook: Gradebook | None,
        teams: dict[str, list[str]],
        roster: Roster,
        journal: Journal,
    ) -> None:
        self.assignment, self.gradebook, self.journal = assignment, gradebook, journal
        names = {deposit.platform for deposit in deposits}
        default = gradebook.platform if gradebook and not deposits else Platform()
        self.platform = next((p for p in PLATFORMS if p.name in names), default)
        if gradebook and self.platform.name not in ("", gradebook.platform.name):
            raise ValueError(
                f"Les remises viennent de {self.platform.name}, mais « {gradebook.sheet.name} » "
                f"est une liste de {gradebook.platform.name}."
            )
        self.listed = gradebook.students if gradebook else []
        self.parties = [Party([student]) for student in self.listed]
        senders: dict[str, list[Deposit]] = {}
        for deposit in sorted(deposits, key=lambda deposit: not deposit.platform):
            senders.setdefault(deposit.identity, []).append(deposit)
        for own in senders.values():
            self._party_for(own[-1]).deposits += own
        self._unite_doubles()
        for team, members in teams.items():
            self._declare(team, members)
        self._check_against_list()
        self.people = self._recognize(roster)

    def party_of(self, student: Student) -> Party:
        return next(party for party in self.parties if student in party.members)

    def _unite(self, team: str, members: list[Student]) -> Party:
        united = Party(members, team)
        for party in dict.fromkeys(map(self.party_of, members)):
            if party.team and not set(party.members) <= set(members):
                raise ValueError(f"Les équipes « {party.team} » et « {team} » ont un même membre.")
            united.deposits += party.deposits
            self.parties.remove(party)
        self.parties.append(united)
        return united

    @cached_property
    def _groups(self) -> dict[str, list[Student]]:
        groups: dict[str, list[Student]] = {}
        for student in self.listed:
            if student.group:
                groups.setdefault(student.group, []).append(student)
        return groups

    def _senders(self, deposit: Deposit) -> list[Student]:
        name, number = deposit.name, deposit.number
        if self.platform.name and not deposit.platform:  # une copie reçue hors de la plateforme
            return designated(name, [s for party in self.parties for s in party.members])
        if not number or not any(student.number for student in self.listed):
            return designated(name, self.listed)
        found = [student for student in self.listed if student.number == number]
        if found and _squeezed(found[0].name) not in _squeezed(name):
            is_other = any(words(other.name) == words(name) for other in self.listed)
            is_alike = set(words(found[0].name)) & set(words(name)) and not self._groups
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

    def _party_for(self, deposit: Deposit) -> Party:
        name = fold(deposit.name)
        groups = [group for group in self._groups if fold(self.platform.spelling(group)) == name]
        if len(groups) > 1:
            raise ValueError(
                f"Les groupes {some(groups)} s'écrivent de même dans l'archive : renommez-en un."
            )
        if groups:
            members = self._groups[groups[0]]
            if any(s.number == deposit.number and s not in members for s in self.listed):
                self.journal.notice(
                    f"l'équipe « {groups[0]} » a le numéro d'un participant, à qui les premières "
                    "versions 4.1 de Moodle donneraient son retour."
                )
            party = self.party_of(members[0])
            return party if party.team else self._unite(groups[0], members)
        if len(found := self._senders(deposit)) == 1:
            return self.party_of(found[0])
        self.parties.append(Party([Student(deposit.name, {}, deposit.number)]))
        return self.parties[-1]

    def _unite_doubles(self) -> None:
        """Réunit un groupe dont chaque membre a un double du même carnet, « Groupe-Nom »."""
        for group, members in self._groups.items():
            deposits = [self.party_of(member).deposits for member in members]
            prefixed = all(
                own and fold(own[0].name) == fold(self.platform.spelling(f"{group} {member.name}"))
                for member, own in zip(members, deposits, strict=True)
            )
            if prefixed and len(members) > 1 and len({str(d[0].content) for d in deposits}) == 1:
                self._unite(group, members)

    def _declare(self, team: str, names: list[str]) -> None:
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
                    f"Équipe « {team} », {self.assignment.name} : « {name} » {cause}. Donnez son "
                    "courriel ou son matricule, ou le devoir pour lequel vaut cette équipe."
                )
            members += [] if found[0] in members else found
        self._unite(team, members).deposits += [d for party in own for d in party.deposits]

    def _check_against_list(self) -> None:
        active = [p.members[0] for p in self.parties if any(d.counts for d in p.deposits)]
        strangers = [student.name for student in active if student.line is None]
        if not (self.gradebook and strangers):
            return
        if len(strangers) == len(active):
            raise ValueError(
                f"Aucune remise n'est d'un inscrit de « {self.gradebook.sheet.name} ». Est-ce bien "
                "la liste de ce devoir, téléchargée avec les noms et les groupes ?"
            )
        self.journal.problem(
            f"{self.assignment.name} : la liste n'a pas de ligne, ou en a plusieurs, pour "
            f"{some(strangers)}. Ces notes ne sont pas exportées. Téléchargez une liste à jour, "
            "ajoutez le matricule de l'étudiant au nom de son dossier, ou employez --retirer."
        )

    def _recognize(self, roster: Roster) -> dict[Student, Person]:
        if not self.platform.name:  # des dossiers rangés à la main : leur nom fait foi
            self.parties = [party for party in self.parties if party.deposits or party.team]
            return {
                student: Person(student.name if party.team else party.deposits[0].name, "")
                for party in self.parties
                for student in party.members
            }
        students = [student for party in self.parties for student in party.members]
        scope = "" if self.platform.has_stable_numbers else f", {self.assignment.name}"
        for student in students:
            if student.number:
                student.ids[self.platform.name + scope] = student.number
        return roster.recognize(students, self.journal)

    def label(self, student: Student) -> str:
        return self.people[student].label

    def call_roll(self) -> None:
        """Fixe les noms. Un autre devoir peut en changer un : il faut les avoir tous lus."""
        labels = [person.label for person in self.people.values()]
        self.students = dict(zip(labels, self.people, strict=True))
        if len(self.students) < len(labels):
            twice = max(labels, key=labels.count)
            raise ValueError(f"Deux étudiants s'appellent « {twice} » : distinguez leurs noms.")
        for party in self.parties:
            members = [self.label(student) for student in party.members]
            party.label = party.team or members[0]
            names = [f"équipe/{party.team}"] if party.team else []
            names += [deposit.identity for deposit in party.deposits]
            names += [f"{self.platform.name}/{s.number}" for s in party.members if s.number]
            names += [folder for deposit in party.deposits for folder in deposit.folders]
            party.identities = list(dict.fromkeys([*names, *members]))
        self.parties.sort(key=lambda party: (fold(party.label), party.label))

    def find(self, name: str) -> list[list[Student]]:
        """Ceux que ce nom peut désigner : chaque fois un étudiant, ou les membres d'une équipe."""
        if name in self.students:
            return [[self.students[name]]]
        named = [party.members for party in self.parties if fold(party.label) == fold(name)]
        return named or [[student] for student in designated(name, list(self.people))]

    def named(self, name: str, where: str) -> list[Student]:
        if len(found := self.find(name)) != 1:
            cause = f"n'a pas de copie de {self.assignment.name}"
            raise ValueError(
                f"{where} : « {name} » {'désigne plusieurs étudiants' if found else cause}. "
                "Écrivez son nom comme dans notes.csv, ou donnez son courriel."
            )
        return found[0]
