"""Exécute une copie, puis lui applique les vérifications du corrigé.

L'ordre protège le secret. Les sorties et les figures sont recueillies avant que le processus ne
reçoive une vérification cachée ou une solution. Ensuite, on ne retient d'un échec que le message de
la partie visible de la vérification, ou celui que sa partie cachée déclare public.
"""

import threading
from contextlib import closing

from hyperplan_cours.assignments.master import Cell, Master, Question
from hyperplan_cours.marking.execution.sandbox import Limits, Sandbox
from hyperplan_cours.marking.intake.submission import Copy
from hyperplan_cours.marking.status import INCIDENTS, Status

PATIENCE = 3  # incidents après lesquels on n'exécute plus en entier que les cellules de réponse
UNSEEN = (
    "La fonction réussit les cas visibles de l'énoncé, mais pas d'autres cas du même genre : "
    "{status}."
)


def grade(copy: Copy, limits: Limits, stop: threading.Event) -> dict:
    """Renvoie la sortie de chaque cellule (``outputs``), l'état de chaque vérification
    (``checks``), la raison de chaque échec (``details``) et les lignes sautées (``remarks``).
    """
    master = copy.master
    patterns = [pattern for question in master.questions for pattern in question.forbidden]
    given = [cell.public for cell in master.cells.values() if cell.is_code and cell.role == "given"]
    with closing(Sandbox(patterns, given, limits, stop)) as sandbox:
        outputs = _run_in_the_open(sandbox, copy)
        checks, details = _run_hidden(sandbox, copy, outputs)
    remarks = [
        [
            step.question,
            f"La ligne {line} a échoué ({error}) ; la suite a été exécutée.",
        ]
        for step, output in zip(copy.steps, outputs, strict=True)
        if step.is_own
        for line, error in output.get("skipped", [])
    ]
    return {"outputs": outputs, "checks": checks, "details": details, "remarks": remarks}


def run_only(copy: Copy, limits: Limits, stop: threading.Event) -> list[dict]:
    """Renvoie la sortie de chaque cellule, sans rien vérifier."""
    with closing(Sandbox([], [], limits, stop)) as sandbox:
        return [
            sandbox.ask("run", source=step.source) if step.is_code and step.role != "check" else {}
            for step in copy.steps
        ]


def _check(
    sandbox: Sandbox,
    master: Master,
    question: Question,
    cell: Cell,
    source: str,
    lent: list[str],
) -> dict:
    stop = master.questions.index(question) + any(name in lent for name in question.names)
    earlier = master.questions[:stop] if lent else []
    return sandbox.ask(
        "check",
        key=cell.key,
        source=source,
        names=question.names,
        forbidden=question.forbidden,
        solutions=[other.answer.secret for other in earlier if other.checks],
        lent=lent,
    )


def _run_in_the_open(sandbox: Sandbox, copy: Copy) -> list[dict]:
    master, outputs = copy.master, []
    questions = {question.key: question for question in master.questions}
    incidents = 0
    for step in copy.steps:
        reply, patient = {}, incidents < PATIENCE
        if step.role == "check":
            sandbox.ask("snapshot", key=step.key)
            if patient:
                cell = master.cells[step.key]
                reply = _check(sandbox, master, questions[step.question], cell, cell.public, [])
        elif step.is_code:
            action = "run" if patient or step.role == "answer" else "define"
            reply = sandbox.ask(action, source=step.source)
        incidents += reply.get("status") in INCIDENTS
        outputs.append(reply)
    return outputs


def _run_hidden(sandbox: Sandbox, copy: Copy, outputs: list[dict]) -> tuple[dict, dict]:
    """Une fonction ratée est remplacée par celle du corrigé pour noter les suivantes, y compris
    dans sa propre cellule.

    Si la vérification échoue ainsi, elle est reprise avec les seules fonctions de l'étudiant :
    elles peuvent s'entendre entre elles d'une façon que le corrigé ignore.
    """
    master, statuses, details = copy.master, {}, {}
    visible = {step.key: reply for step, reply in zip(copy.steps, outputs, strict=True)}
    earlier: list[str] = []  # les noms des questions ratées
    for question in master.questions:
        missed: set[str] = set()
        for cell in question.checks:
            seen, tried, tested = visible[cell.key], [], question.tested_by(cell)
            failed = earlier + sorted(missed - tested if tested else ())
            attempts = [failed] if failed else []
            if seen.get("status") not in INCIDENTS:  # inutile d'attendre deux fois la même boucle
                attempts.append([])
            for lent in attempts:
                tried.append(_check(sandbox, master, question, cell, cell.secret, lent))
                if tried[-1]["status"] in (Status.PASSED, *INCIDENTS):
                    break
            if tried and tried[-1]["status"] == Status.PASSED:
                statuses[cell.key] = Status.PASSED
                continue
            verdict = [*tried, seen][0]
            if (failed or not seen) and verdict["status"] not in INCIDENTS:
                # Sans les solutions prêtées, la raison serait celle d'une question précédente.
                seen = _check(sandbox, master, question, cell, cell.public, failed)
            statuses[cell.key], details[cell.key] = verdict["status"], _reason(verdict, seen)
            missed |= tested
        if any(statuses[cell.key] != Status.PASSED for cell in question.checks):
            earlier += question.names
    return statuses, details


def _reason(verdict: dict, seen: dict) -> dict:
    """Explique l'échec ``verdict`` ; ``seen`` est le résultat de la seule partie visible."""
    if verdict["status"] == Status.FORBIDDEN:
        return {"message": f"Appel exclu : {verdict['message']}.", "mistake": "appel exclu"}
    if verdict["status"] in INCIDENTS:
        return {"message": f"L'appel n'a pas abouti : {verdict['status']}.", "mistake": ""}
    if seen["status"] == Status.PASSED and not verdict["public"]:
        return {"message": UNSEEN.format(status=verdict["status"]), "mistake": ""}
    shown = verdict if seen["status"] == Status.PASSED else seen
    return {key: shown.get(key, "") for key in ("message", "mistake")}
