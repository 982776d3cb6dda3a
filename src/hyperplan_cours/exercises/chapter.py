"""Ce qu'une fiche a besoin de savoir de son chapitre : exercices, solutions, sections."""

import json
import re
from pathlib import Path

from hyperplan_cours.exercises.sheet import Activity


class Chapter:
    def __init__(self, path: Path) -> None:
        self.cells = json.loads(path.read_text("utf-8"))["cells"]
        self.sources = ["".join(cell["source"]) for cell in self.cells]
        self.code = [i for i, cell in enumerate(self.cells) if cell["cell_type"] == "code"]
        self.prose = "\n\n".join(s for i, s in enumerate(self.sources) if i not in self.code)
        self.exercises = re.findall(r"\{exercise\}.*\n:label: (\S+)", self.prose)

    def solution(self, activity: Activity) -> range:
        """Les rangs des cellules qu'occupe la solution de l'exercice."""
        for first, source in enumerate(self.sources):
            if found := re.search(rf"\{{solution(-start)?\}} +{activity.exercise}\s", source):
                rest = [source[found.end() :], *self.sources[first + 1 :]]
                ends = (k for k, text in enumerate(rest) if "{solution-end}" in text)
                return range(first, first + 1 + (next(ends, 0) if found[1] else 0))
        raise activity.fault(f"le chapitre n'a pas d'exercice résolu {activity.exercise}.")

    def section(self, activity: Activity) -> str:
        """Le titre de la section que désigne ``:voir:``, par ce titre ou par une étiquette."""
        target = re.escape(activity.options["voir"])
        place = re.search(rf"(?m)(^#+ {target}|^:label: {target}|\$\$ \({target}\))$", self.prose)
        if not place:
            raise activity.fault(
                f"« {activity.options['voir']} » n'est ni le titre d'une section du chapitre, "
                "ni l'étiquette d'un de ses énoncés ou d'une de ses équations."
            )
        return re.findall(r"(?m)^#+ (.*)", self.prose[: place.end()])[-1]
