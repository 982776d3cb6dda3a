"""Mesure ce que les vérifications disent d'erreurs faites en essayant les énoncés.

    python benchmarks/hints.py                     # benchmarks/wrong_answers.txt
    python benchmarks/hints.py autres.txt --details

Dans le fichier, « # %% d2-q3 » ouvre une réponse juste à cette cellule, que suivent des lignes
« # ERREUR : cause. Diagnostic accepté | autre » et « # juste => faux », comme dans un corrigé. Une
réponse fausse peut aussi s'écrire en entier, sous « # %% d2-q3 : cause ». Un diagnostic que sa
ligne n'accepte pas d'avance est affiché, et compté « à lire » : il reste à dire s'il est juste.
Un « ~ » précède un diagnostic vrai, mais qui ne désigne pas la cause.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hyperplan_cours.assignments.handouts import add_masters_argument, find_masters
from hyperplan_cours.assignments.master import MISTAKE, Mistake, load_master, spoil
from hyperplan_cours.assignments.rehearsal import Stage
from hyperplan_cours.checks import slips

SECTION = re.compile(r"^# %% (\S+)(?: : (.*))?\n((?s:.*?))(?=^# %% |\Z)", re.MULTILINE)


def attempts(text: str, key: str) -> Iterator[Mistake]:
    for found, heading, body in SECTION.findall(text):
        if found == key and heading:
            cause, _, accepted = heading.partition(". ")
            yield Mistake(cause, accepted, body, [])
        elif found == key:
            yield from spoil(MISTAKE.sub("", body), body)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).with_name("wrong_answers.txt")
    parser.add_argument("erreurs", type=Path, nargs="?", default=default)
    parser.add_argument("--details", action="store_true", help="montre la piste et la cause")
    parser.add_argument("--devoirs", type=int, nargs="+", help="leurs rangs, à partir de 1")
    add_masters_argument(parser)
    args = parser.parse_args()
    text, total = args.erreurs.read_text(encoding="utf-8"), Counter[str]()
    paths = find_masters(args.corriges)
    for path in [paths[rank - 1] for rank in args.devoirs] if args.devoirs else paths:
        stage, tally = Stage(), Counter[str]()
        for question in stage.play(load_master(path)):
            usual, stage.seconds = stage.seconds, 3 + slips.SECONDS
            for mistake in attempts(text, question.key):
                if mistake.stale:
                    raise SystemExit(f"{mistake.name} : « {mistake.stale[0]} » est introuvable.")
                with stage.replaced(mistake.source):  # l'étudiant s'arrête au premier échec
                    failures = (stage.failure(cell.public) for cell in question.checks)
                    error = next(filter(None, failures), None)
                name = getattr(error, "mistake", "")
                accepted = mistake.advice.split(" | ")
                fate = "vagues" if f"~{name}" in accepted else "à lire"
                fate = "nommées" if name in accepted else fate
                fate = fate if name else "sans diagnostic" if error else "non arrêtées"
                tally[fate] += 1
                if args.details or fate != "nommées":
                    print(f"{question.key}, {mistake.name} -> {name or fate}")
                for hint in getattr(error, "hints", ()) if args.details else ():
                    print(f"    piste : {hint.nudge}\n    cause : {hint.cause}")
            stage.seconds = usual
        print(f"{path.stem} : {tally.total()} erreurs, {dict(tally)}", flush=True)
        total += tally
    print(f"En tout : {total.total()} erreurs, {dict(total)}")


if __name__ == "__main__":
    main()
