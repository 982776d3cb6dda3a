"""Les versions personnelles d'un devoir : laquelle chaque copie a faite, et ce qui cloche."""

from hyperplan_cours.marking.intake.submission import Copy
from hyperplan_cours.marking.journal import Journal, some


def flag(copies: list[Copy], journal: Journal) -> None:
    """Signale à l'enseignant un identifiant partagé, absent ou tiré d'un autre énoncé."""
    master = copies[0].master
    users: dict[str, list[Copy]] = {}
    for copy in copies:
        if master.salt is None or not copy.is_filled:
            continue
        personal = copy.personal
        if personal.identifier:
            users.setdefault(personal.identifier, []).append(copy)
        if personal.identifier and personal.salt != master.salt:
            copy.flags.append("copie faite sur un énoncé d'un autre sel")
        elif master.salt and not personal.identifier:
            copy.flags.append("aucun identifiant")
    for identifier, sharing in users.items():
        if len(sharing) > 1:
            names = some([copy.student for copy in sharing])
            journal.notice(f"{master.name} : l'identifiant « {identifier} » sert à {names}.")
            for copy in sharing:
                copy.flags.append(f"identifiant « {identifier} » employé par {len(sharing)} copies")
