"""Fait exécuter les copies dont le registre n'a pas le résultat, et fixe ce que l'on en montre."""

from dataclasses import dataclass

from hyperplan_cours.assignments.master import Master
from hyperplan_cours.marking.execution import Limits, fingerprint, run_copies
from hyperplan_cours.marking.gradebook.marks import Mark, Report, Work, digest, make_report
from hyperplan_cours.marking.gradebook.record import Record
from hyperplan_cours.marking.intake.classroom import Party
from hyperplan_cours.marking.intake.submission import Copy, align
from hyperplan_cours.marking.status import Status
from hyperplan_cours.personal import Personal


@dataclass
class Runner:
    record: Record
    limits: Limits
    jobs: int
    is_confined: bool

    def _run(self, copies: list[Copy], checks: bool) -> list[tuple[str, dict | Exception]]:
        """La clé et le résultat de chaque copie ; deux copies identiques ne passent qu'une fois."""
        kind = "copie" if checks else "attendu"
        keys = [f"{copy.master.name}/{kind}/{fingerprint(copy, self.limits)}" for copy in copies]
        results = {key: self.record.result(key) for key in keys}
        waiting = {key: copy for key, copy in zip(keys, copies, strict=True) if not results[key]}
        order, options = list(waiting), (self.limits, self.jobs, self.is_confined, checks)
        for index, result in run_copies([*waiting.values()], *options) if waiting else ():
            key, is_failure = order[index], isinstance(result, Exception)
            results[key] = result if is_failure else self.record.add_result(key, result)
        return [(key, results[key]) for key in keys]

    def reports(self, copies: list[Copy]) -> list[Report]:
        runs, reports = iter(self._run([copy for copy in copies if copy.steps], True)), []
        for copy in copies:
            key, result = next(runs) if copy.steps else ("", None)
            if isinstance(result, Exception):  # ni zéro ni arrêt : elle sera reprise
                copy.notes.insert(0, (Status.FAILURE, str(result)))
                result = None
            reports.append(make_report(copy, result))
            reports[-1].run = key
        return reports

    def expected(self, master: Master, copies: list[Copy]) -> dict[Personal, Work]:
        """Ce qu'affiche le corrigé dans chaque version, s'il a une expérience à noter à la main."""
        if not any(
            question.answer.is_code and not question.checks for question in master.questions
        ):
            return {}
        versions = dict.fromkeys(copy.personal for copy in copies if copy.is_filled)
        solved = [align("", master, master.solved(version)) for version in versions]
        found = {}
        for version, copy, (_, run) in zip(versions, solved, self._run(solved, False), strict=True):
            if isinstance(run, Exception):
                raise ValueError(f"{master.name} : {Status.FAILURE} ({run}). Relancez la commande.")
            found[version] = list(zip(copy.steps, run["outputs"], strict=True))
        return found


def comments_on(master: Master, index: int) -> bool:
    """Cette réponse rédigée suit-elle une expérience ? On les lit alors ensemble."""
    before, question = master.questions[index - 1], master.questions[index]
    return index > 0 and not question.answer.is_code and before.answer.is_code and not before.checks


def _displayed(mark: Mark) -> list:
    outputs = [output for step, output in mark.work if step.role != "check"]
    shown = [[output.get("text"), output.get("displays")] for output in outputs]
    return [pair for pair in shown if any(pair)]


def keep_seen(record: Record, report: Report, party: Party, is_noted: list[bool]) -> list[str]:
    """Donne à chaque réponse l'empreinte de tout ce que son correcteur en voit.

    Réexécuter le même code peut changer une durée, un tirage ou les octets d'une figure. Tant que
    ce code et son issue sont les mêmes, une réponse notée garde donc l'exécution qui a été lue.
    Renvoie, une fois par exécution, les clés de celles qui afficheraient un autre texte.
    """
    copy, runs, start, code, moved = report.copy, record.facts.runs, 0, "", []
    personal, files = copy.personal, party.chosen.content if party.chosen and not copy.steps else []
    for index, mark in enumerate(report.marks):
        ran = [n for n, (step, _) in enumerate(mark.work) if step.is_code and step.role != "check"]
        code = digest(code, [(mark.work[n][0].source, mark.work[n][1].get("status")) for n in ran])
        is_read = is_noted[index] or (index + 1 < len(is_noted) and is_noted[index + 1])
        old_code, key, places, *told = runs.get(mark.key, ("", "", []))
        if is_read and old_code == code and key != report.run and (old := record.result(key)):
            texts = [output.get("text") for _, output in mark.work]
            for n, place in zip(ran, places, strict=True):
                mark.work[n] = mark.work[n][0], old["outputs"][place]
            if texts != [output.get("text") for _, output in mark.work] and told != [report.run]:
                moved += [mark.key] if is_noted[index] else []
                runs[mark.key] = [code, key, places, report.run]
        elif _displayed(mark):
            runs[mark.key] = [code, report.run, [start + n for n in ran]]
        start += len(mark.work)

        question = mark.question
        is_personal = question.is_personal or (question.answer.is_code and not question.checks)
        seen = digest(
            [(step.source, step.attachments or None) for step, _ in mark.work if step.is_own],
            _displayed(mark),
            _displayed(report.marks[index - 1]) if comments_on(copy.master, index) else [],
            [personal.identifier, personal.salt] if is_personal and personal.identifier else [],
            [float(question.points), *(points for _, points in question.rubric)],
            files,
        )
        # La lettre empêche un tableur d'y voir un nombre. Après le tiret, la note automatique.
        is_scored = question.checks and mark.automatic is not None
        mark.fingerprint = f"r{seen[:10]}" + (f"-{mark.automatic:g}" if is_scored else "")
    return moved
