"""Corrige une copie en deux séances, chacune dans un processus et un dossier neufs.

La première est celle que l'étudiant a vécue dans Jupyter : ses cellules, et les vérifications de
l'énoncé, chacune à sa place. Tout ce qu'elle affiche peut lui être montré. La seconde la rejoue
avec les cas cachés, et l'on n'en retient que les verdicts.
"""

import ast
import re
from collections.abc import Collection, Iterable
from contextlib import closing
from dataclasses import dataclass, replace

from hyperplan_cours.assignments.master import Master, Question
from hyperplan_cours.assignments.source import parse
from hyperplan_cours.marking.execution.doubts import came_early, doubt
from hyperplan_cours.marking.execution.sandbox import Room
from hyperplan_cours.marking.execution.sitting import Sitting, clean
from hyperplan_cours.marking.intake.submission import Copy, Step, align
from hyperplan_cours.marking.status import INCIDENTS, Status

PATIENCE = 3  # incidents après lesquels on n'exécute plus en entier que les cellules de réponse
VISIBLE = re.compile(r'^(\w+)\.run\("[\w+/=]{60,}"\)$', re.MULTILINE)
UNSEEN = (
    "La fonction réussit les cas visibles de l'énoncé, mais pas d'autres cas du même genre : "
    "{status}."
)
BY_HAND = "Cette vérification ne peut pas être faite hors de la copie."
HELD = "Ce n'est pas un zéro : la personne qui corrige en décide."


@dataclass(frozen=True)
class Rules:
    """Ce que l'essai du corrigé a appris de ses vérifications."""

    by_hand: Collection[str] = ()  # elles ne se jugent pas du dehors
    in_place: Collection[str] = ()  # la solution y modifie ses arguments


class Examination:
    """Une séance. ``first`` est la précédente, quand celle-ci est la séance secrète."""

    def __init__(self, copy: Copy, room: Room, rules: Rules, first: "Examination | None") -> None:
        self.copy, self.room, self.rules, self.first = copy, room, rules, first
        self.questions = {question.key: question for question in copy.master.questions}
        self.outputs: list[dict] = []
        self.verdicts: dict[str, dict] = {}
        own = "\n".join(step.source for step in copy.steps if step.is_own)
        self.owners = set(re.findall(r"\b(\w+)\.\w", own))  # les noms dont il lit un attribut
        patterns = [pattern for q in self.questions.values() for pattern in q.forbidden]
        self.sitting = Sitting(room, patterns, self._known_to_the_judge())

    def hold(self) -> "Examination":
        with closing(self.sitting):
            for step in until_last_check(self.copy.steps) if self.first else self.copy.steps:
                self.outputs.append(self._take(step))
        return self

    def _timeouts(self, keys: Iterable[str]) -> int:
        return sum(self.verdicts.get(key, {}).get("status") == Status.TIMEOUT for key in keys)

    def _known_to_the_judge(self) -> list[tuple[str, str]]:
        cells, master = [], self.copy.master
        for cell, solved in zip(
            master.cells.values(), master.solved(self.copy.personal), strict=True
        ):
            is_free = cell.role == "answer" and not self.questions[cell.key].checks
            is_played = cell.is_code and cell.role != "check"
            cells.append(("experiment" if is_free else cell.role, solved["source"] * is_played))
        return cells

    def _take(self, step: Step) -> dict:
        if step.role == "check":
            self.verdicts[step.key] = self._judge(step)
            self._leave_names(step.source)
        if step.role == "check" or not step.is_code:
            return {}
        if self.first:
            before = self.first.outputs[len(self.outputs)]
            whole = bool(before) and before["status"] not in INCIDENTS
        else:
            outcomes = [*self.outputs, *self.verdicts.values()]
            incidents = sum(outcome.get("status") in INCIDENTS for outcome in outcomes)
            whole = incidents < PATIENCE or step.role == "answer"
        is_hurried = step.role == "answer" and not self.questions[step.question].checks
        share = 3 if is_hurried and self._timeouts(self.verdicts) else 1  # l'expérience y retombera
        output = self.sitting.run(step.source, whole, self.room.limits.seconds / share)
        return output if whole else {}

    def _leave_names(self, check: str) -> None:
        """Dans Jupyter, une vérification laisse ses imports, et de quoi écrire ``check.explain()``.
        Ses réponses enregistrées restent dehors.
        """
        nodes = [node for node in parse(check) if isinstance(node, ast.Import | ast.ImportFrom)]
        if (run := VISIBLE.search(check)) and run[1] in self.owners:
            self.sitting.run(VISIBLE.sub("", check))
        elif nodes:
            self.sitting.run("\n".join(map(ast.unparse, nodes)), whole=False)

    def _lent(self, question: Question, step: Step) -> list[str]:
        """Les noms des questions ratées et, dans celle-ci, des autres fonctions ratées."""
        lent: set[str] = set()
        for other in self.questions.values():
            for cell in other.checks:
                if self.verdicts.get(cell.key, {}).get("status", Status.PASSED) == Status.PASSED:
                    continue
                if other is not question:
                    lent.update(set(other.names) - set(question.names))
                elif tested := question.tested_by(self.copy.master.cells[step.key]):
                    lent.update(question.tested_by(cell) - tested)
        return sorted(lent)

    def _judge(self, step: Step) -> dict:
        """Une vérification qui échoue avec les fonctions prêtées est reprise sans elles : celles
        de l'étudiant peuvent s'entendre entre elles d'une façon que le corrigé ignore.
        """
        question, cells = self.questions[step.question], self.copy.master.cells
        lent, seconds = self._lent(question, step), self.room.limits.seconds
        if step.key in self.rules.by_hand:
            return {"status": Status.REVIEW, "lent": lent}
        source = cells[step.key].secret if self.first else cells[step.key].public
        if self.first:
            before = self.first.verdicts[step.key]
            is_same = before["lent"] == lent and not before.get("withheld")
            if before["status"] != Status.PASSED and is_same:
                return before
            if before["status"] == Status.PASSED:
                source = VISIBLE.sub("", source)  # inutile de repasser ces cas
            seconds += 4 * min(seconds, before["seconds"])  # les cas sont plus nombreux
        else:  # une fonction qui boucle sans fin ne doit pas coûter un délai par vérification
            seconds /= 3 ** min(self._timeouts(cell.key for cell in question.checks), 2)
        tried = []
        for names in [lent, []] if lent else [[]]:
            tried.append(
                self.sitting.check(
                    seconds,
                    rank=list(cells).index(step.key),
                    source=source,
                    lent=names,
                    is_secret=bool(self.first),
                    forbidden=question.forbidden,
                    in_place=step.key in self.rules.in_place,
                )
            )
            if tried[-1]["status"] in (Status.PASSED, *INCIDENTS):
                break
        return tried[-1 if tried[-1]["status"] == Status.PASSED else 0] | {"lent": lent}


def _examine(copy: Copy, room: Room, rules: Rules) -> tuple[Examination, Examination]:
    """Les deux séances ; la seconde n'a lieu que si elle peut rapporter des points."""
    first = Examination(copy, room, rules, None).hold()
    if any(v["status"] == Status.PASSED or v.get("withheld") for v in first.verdicts.values()):
        return first, Examination(copy, room, rules, first).hold()
    return first, first


def until_last_check(steps: list[Step]) -> list[Step]:
    return steps[: max((i + 1 for i, step in enumerate(steps) if step.role == "check"), default=0)]


def _detail(seen: dict, verdict: dict) -> dict:
    """Explique l'échec ``verdict`` avec ce qu'a montré ``seen``, celui de la première séance."""
    if verdict["status"] in INCIDENTS:
        return {"message": f"L'appel n'a pas abouti : {verdict['status']}.", "mistake": ""}
    if seen["status"] == Status.PASSED:
        unseen = UNSEEN.format(status=verdict["status"])
        return {"message": verdict["spare"] or unseen, "mistake": ""}
    return {key: clean(seen.get(key, "")) for key in ("message", "mistake")}


def grade(copy: Copy, room: Room, rules: Rules) -> dict:
    """Renvoie la sortie de chaque cellule (``outputs``), l'état de chaque vérification
    (``checks``), la raison de chaque échec (``details``), les lignes sautées (``remarks``) et les
    vérifications dont un argument a été modifié (``mutated``).
    """
    first, second = _examine(copy, room, rules)
    work = list(zip(copy.steps, first.outputs, strict=True))
    checks, details, late = {}, {}, None
    for step in (step for step in copy.steps if step.role == "check"):
        seen, verdict = first.verdicts[step.key], second.verdicts[step.key]
        names = set(first.questions[step.question].names)
        witness = replace(step, saw_success=step.saw_success and seen["status"] != Status.PASSED)
        if came_early(witness, names, verdict, work):  # on la refait à la fin du carnet
            steps = sorted(copy.steps, key=lambda step: step.role == "check")
            late = late or _examine(replace(copy, steps=steps), room, rules)[1]
            if late.verdicts[step.key]["status"] == Status.PASSED:
                verdict = late.verdicts[step.key]
        checks[step.key] = verdict["status"]
        if verdict["status"] == Status.REVIEW:
            if any(other.is_own and other.question == step.question for other in copy.steps):
                details[step.key] = {"message": f"{BY_HAND} {HELD}", "mistake": ""}
            else:
                checks[step.key] = Status.BLANK
        elif verdict["status"] != Status.PASSED:
            details[step.key] = detail = _detail(seen, verdict)
            if reason := doubt(witness, names, verdict, work):
                checks[step.key] = Status.REVIEW
                detail.update(message=f"{reason} {HELD}\n{detail['message']}", mistake="")
    remarks = [
        [step.question, f"La ligne {line} a échoué ({error}) ; la suite a été exécutée."]
        for step, output in work
        if step.is_own
        for line, error in output.get("skipped", [])
    ]
    return {
        "outputs": first.outputs,
        "checks": checks,
        "details": details,
        "remarks": remarks,
        "mutated": [key for key, verdict in second.verdicts.items() if verdict.get("mutated")],
    }


def run_only(steps: list[Step], room: Room) -> list[dict]:
    """Renvoie la sortie de chaque cellule, sans rien vérifier."""
    with closing(Sitting(room, [], [])) as sitting:
        return [sitting.run(s.source) if s.is_code and s.role != "check" else {} for s in steps]


def _compares_identities(source: str) -> bool:
    """Du dehors, on ne voit que des doubles : ``a is not b`` y serait toujours vrai."""
    for node in (node for line in parse(source) for node in ast.walk(line)):
        match node:
            case ast.Compare(_, [ast.IsNot() | ast.Is()], [other]):
                if not isinstance(other, ast.Constant) and "type(" not in ast.unparse(node):
                    return True
            case ast.Attribute(_, "shares_memory" | "may_share_memory") | ast.Call(ast.Name("id")):
                return True
    return False


def try_master(master: Master, room: Room) -> Rules:
    """Corrige le corrigé : la classe ne doit pas payer pour une vérification qu'il rate ici."""
    copy = align("", master, master.solved())
    copy.steps = until_last_check(copy.steps)
    keys = [step.key for step in copy.steps if step.role == "check"]
    result = grade(copy, room, Rules(in_place=keys))
    failed = [key for key in keys if result["checks"][key] != Status.PASSED]
    together = [
        replace(step, role="given", source=master.cells[step.key].secret)
        if step.key in failed
        else step
        for step in copy.steps
    ]
    for step, output in zip(together, run_only(together, room), strict=True) if failed else ():
        if step.key in failed and (
            output["status"] != Status.PASSED or result["checks"][step.key] in INCIDENTS
        ):
            title = next(q.title for q in master.questions if q.key == step.question)
            reason = output.get("message") or result["details"][step.key]["message"]
            raise ValueError(
                f"Le corrigé de {master.name} échoue lui-même à « {title} » ({reason}). "
                "Exécutez-le dans Jupyter pour trouver la cause, ou augmentez --delai ou "
                "--memoire."
            )
    blind = [key for key in keys if _compares_identities(master.cells[key].secret)]
    return Rules({*failed, *blind}, result["mutated"])
