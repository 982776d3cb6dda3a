"""Reconnaît un étudiant d'un devoir à l'autre, et lui donne un nom que nul autre ne porte.

Une erreur ici ne déplacerait aucune note : elles tiennent à la remise, pas à ce nom.
"""

from collections import Counter
from dataclasses import dataclass, field

from hyperplan_cours.marking.gradebook.facts import Person
from hyperplan_cours.marking.journal import Journal, some
from hyperplan_cours.marking.platforms.base import Student
from hyperplan_cours.marking.spreadsheet import fold


def words(name: str) -> tuple[str, ...]:
    """Ce que « Côté, Hugo » et « hugo COTE » ont en commun."""
    return tuple(sorted(fold(name).split())) or (name,)


def _agreement(person: Person, student: Student) -> list[bool]:
    return [value == person.ids[kind] for kind, value in student.ids.items() if kind in person.ids]


@dataclass
class Roster:
    people: list[Person]
    renamed: dict[str, Person] = field(default_factory=dict)  # pendant cette correction

    def _by_id(self, student: Student, free: list[Person]) -> Person | None:
        """Celui qui partage le plus d'identifiants avec lui, et n'en a pas davantage d'autres."""
        scores = {person: _agreement(person, student) for person in free}
        likely = [p for p, same in scores.items() if any(same) and 2 * sum(same) >= len(same)]
        if not likely:
            return None
        best = max(likely, key=lambda p: (sum(scores[p]), len(p.ids)))
        # Un « Participant » anonyme, une fois dévoilé, rejoint celui que l'on connaissait déjà.
        self.renamed |= {p.label: best for p in likely if p is not best and all(scores[p])}
        return best

    def _baptize(self, person: Person, student: Student, has_namesake: bool) -> None:
        taken = {other.label.casefold() for other in self.people if other is not person}
        labels = [] if has_namesake else [student.name]
        labels += [f"{student.name} ({value})" for value in student.ids.values()]
        labels += [f"{student.name} ({n})" for n in range(1, len(taken) + 2)]
        label = next(label for label in labels if label.casefold() not in taken)
        if person.label and person.label != label:
            self.renamed[person.label] = person
        person.label, person.name = label, student.name

    def recognize(self, students: list[Student], journal: Journal) -> dict[Student, Person]:
        """Par un identifiant ; à défaut par le nom, si personne d'autre ne le porte."""
        free, found = list(self.people), {}
        for student in students:
            if person := self._by_id(student, free):
                found[student] = person
                free.remove(person)
        count, unsure = Counter(words(student.name) for student in students), []
        for student in students:
            name = words(student.name)
            if student not in found:
                alike = [p for p in free if words(p.name) == name and not _agreement(p, student)]
                if len(alike) == count[name] == 1:
                    found[student] = alike[0]
                else:
                    unsure += [student.name] if alike else []
                    found[student] = Person("", "")
                    self.people.append(found[student])
            person = found[student]
            # Le nom de la liste vaut mieux que celui d'un fichier, « cotehugo » ou « Participant ».
            if not person.label or (student.line is not None and person.name != student.name):
                self._baptize(person, student, count[name] > 1)
            person.ids |= student.ids
        if unsure:
            journal.notice(
                f"des homonymes ({some(sorted(set(unsure)))}) ne peuvent pas être reliés à leurs "
                "autres devoirs : il faut pour cela --liste, à chaque devoir."
            )
        return found
