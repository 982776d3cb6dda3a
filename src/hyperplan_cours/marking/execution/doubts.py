"""Reconnaît l'échec qui peut venir de cette machine plutôt que de l'étudiant : une personne en
décidera.
"""

import re
import sys

from hyperplan_cours.assignments.source import bound, statements
from hyperplan_cours.marking.intake.submission import Step
from hyperplan_cours.marking.status import INCIDENTS, Status

ABSENT = {"ImportError", "OSError", "EOFError"}  # un module, un fichier, un droit, un clavier
# Là où Python 3.12 à 3.14 acceptent davantage : f"…" et t"…", types génériques, except A, B.
NEWER = re.compile(
    r"""\b(r?[ft]|[ft]r)["']|^\s*(type \w+|(async )?(def|class) \w+\s*\[|except\b.*,)""",
    re.IGNORECASE | re.MULTILINE,
)
Work = list[tuple[Step, dict]]  # des cellules, et leurs sorties
PYTHON = "Python {}.{}".format(*sys.version_info)


def _from_a_newer_python(step: Step, output: dict) -> bool:
    texts = [output.get("message", ""), *(text for _, text in output.get("skipped", []))]
    is_refused = any(text.startswith("SyntaxError") for text in texts)
    return is_refused and sys.version_info < (3, 14) and bool(NEWER.search(step.source))


def _would_define(step: Step, output: dict, name: str) -> bool:
    """Ailleurs, ou exécutée plus tôt, cette cellule aurait-elle pu définir ce nom ?"""
    if _from_a_newer_python(step, output):
        return name in re.findall(r"\w+", step.source)
    if "import *" in step.source and output.get("skipped"):
        return True
    return any(name in bound(code) for _, code in statements(step.source))


def _after(check: Step, work: Work) -> Work:
    """Le code que l'étudiant a écrit plus bas que cette vérification."""
    later = work[[step.key for step, _ in work].index(check.key) :]
    return [(step, output) for step, output in later if step.is_own and step.is_code]


def _is_redone(check: Step, names: set[str], verdict: dict, work: Work) -> bool:
    is_credible = check.saw_success or verdict["status"] == Status.BLANK
    return is_credible and any(_would_define(*p, n) for p in _after(check, work) for n in names)


def came_early(check: Step, names: set[str], verdict: dict, work: Work) -> bool:
    """Dans Jupyter, cette vérification a-t-elle pu réussir après une cellule placée plus bas ?"""
    if verdict["status"] in (Status.PASSED, Status.FORBIDDEN, Status.REVIEW):
        return False
    unknown = {e["name"] for e in verdict.get("errors", []) if e["kinds"][0] == "NameError"}
    return _is_redone(check, names, verdict, work) or any(
        "import *" in step.source or name in re.findall(r"\w+", step.source)
        for step, _ in _after(check, work)
        for name in unknown
    )


def doubt(check: Step, names: set[str], verdict: dict, work: Work) -> str:
    """La raison de douter de l'échec des fonctions ``names``. Aucun mot n'en vient de la copie."""
    own = [(step, output) for step, output in work if step.is_own and step.is_code]
    if verdict["status"] in (Status.PASSED, Status.FORBIDDEN):
        return ""
    for step, output in own:
        is_unread = step.question == check.question and not output.get("skipped")
        if is_unread and _from_a_newer_python(step, output):
            return f"{PYTHON} ne lit pas cette réponse, qu'un Python plus récent lit peut-être."
    errors = verdict.get("errors", [])
    for error in errors:
        if ABSENT & set(error["kinds"]) or error["text"].startswith("module '"):
            return "La réponse demande un module, un fichier ou un droit qui manque ici."
        if error["kinds"][0] == "NameError" and any(_would_define(*p, error["name"]) for p in own):
            return (
                "La réponse emploie un nom que le carnet définit plus bas, ou n'a pu définir ici."
            )
    if _is_redone(check, names, verdict, work):
        return "La réponse est écrite, ou récrite, après sa vérification."
    if check.saw_success and (errors or verdict["status"] in INCIDENTS):
        return "Cette vérification a réussi dans le carnet remis, mais n'aboutit pas ici."
    return ""
