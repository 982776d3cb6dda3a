"""Un interpréteur IPython sans Jupyter, qui garde ce qu'une cellule affiche et survit à ses fautes.

Dans Jupyter, l'étudiant a pu importer ``google.colab`` ou répondre à ``input()``. Ici ces lignes
échouent : elles sont notées puis sautées, pour que la fonction écrite à côté soit tout de même lue.
"""

import __future__

import ast
import base64
import copy
import io
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from hyperplan_cours.assignments.source import without_timer

KEPT_CHARACTERS, KEPT_DISPLAYS, KEPT_BYTES = 5000, 40, 20_000_000  # par cellule, pour le retour
MAX_CHARACTERS = 20_000_000
MAX_STRAY_LINES = 5
RICH = ("image/png", "image/jpeg", "image/svg+xml", "text/html", "text/markdown", "text/latex")


class Flood(BaseException):
    """Une cellule écrit sans fin."""


class Screen(io.TextIOBase):
    """Garde le début de ce qu'une cellule affiche."""

    encoding = "utf-8"

    def reset(self) -> None:
        self.text, self.size, self.weight, self.left_out = "", 0, 0, 0
        self.displays: list[dict[str, str]] = []

    def write(self, text: str) -> int:
        if self.size <= KEPT_CHARACTERS < self.size + len(text):
            self.text += text[: KEPT_CHARACTERS - self.size] + "\n[sortie tronquée]"
        elif self.size <= KEPT_CHARACTERS:
            self.text += text
        self.size += len(text)
        if self.size > MAX_CHARACTERS:
            raise Flood
        return len(text)

    def close(self) -> None:
        """Reste ouvert pour les cellules suivantes."""

    def show(self, data: dict) -> None:
        bundle = {
            kind: base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
            for kind, value in data.items()
            if kind in (*RICH, "text/plain")
        }
        weight = sum(map(len, bundle.values()))
        if not bundle.keys() & set(RICH):
            self.write(f"{bundle.get('text/plain', '')}\n")
        elif len(self.displays) < KEPT_DISPLAYS and self.weight + weight <= KEPT_BYTES:
            self.displays.append(bundle)
            self.weight += weight
        else:
            self.left_out += 1

    def contents(self) -> dict:
        notice = (
            f"Figures ou tableaux non reproduits ici : {self.left_out}. Une cellule en garde "
            f"{KEPT_DISPLAYS} au plus, pour {KEPT_BYTES // 10**6} Mo en tout."
        )
        return {
            "text": self.text,
            "displays": self.displays,
            "notice": notice * bool(self.left_out),
        }


SCREEN = Screen()


def _ignore(*args: Any, **kwargs: Any) -> None:
    pass


class Publisher(DisplayPublisher):
    def publish(self, data: dict, *args: Any, **kwargs: Any) -> None:
        SCREEN.show(data)


class Hook(DisplayHook):
    write_output_prompt = _ignore

    def write_format_data(self, format_dict: dict, md_dict: Any = None) -> None:
        SCREEN.show(format_dict)


class Shell(InteractiveShell):
    # Un « !pip install », utile dans Colab, ne doit pas changer l'installation du correcteur.
    system = getoutput = _ignore
    enable_gui = ask_exit = showtraceback = showsyntaxerror = _ignore

    def __init__(self) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        super().__init__(config=config, display_pub_class=Publisher, displayhook_class=Hook)
        # Comme à partir de Python 3.14, une annotation peut nommer ce qui n'existe pas.
        self.compile.flags |= __future__.annotations.compiler_flag

    def transform_ast(self, node: Any) -> Any:
        """Dans « import seaborn, math », un module absent n'emporte pas les autres."""
        body: list = []
        for line in node.body:
            if isinstance(line, ast.Import | ast.ImportFrom):
                for name in line.names:
                    body.append(copy.copy(line))
                    body[-1].names = [name]
            else:
                body.append(line)
        node.body = body
        return super().transform_ast(node)

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        if gui != "inline":
            raise RuntimeError("les figures de la correction ne sont pas interactives")
        return super().enable_matplotlib(gui)

    def run_leniently(self, source: str) -> list[tuple[int, BaseException]]:
        """Exécute toute la cellule ; renvoie la ligne et l'erreur de chaque instruction sautée."""
        self.failures: list[tuple[int, BaseException]] = []
        result = self.run_cell(self._without_stray_lines(without_timer(source)))
        if result.error_before_exec:
            raise result.error_before_exec
        return sorted(self.failures, key=lambda failure: failure[0])

    def _without_stray_lines(self, source: str) -> str:
        """Ôte ce qui, hors de toute fonction, n'est pas du Python : « pip install », une phrase."""
        lines, strays = source.split("\n"), []
        for _ in range(MAX_STRAY_LINES + 1):
            try:
                ast.parse(self.transform_cell("\n".join(lines)))
            except SyntaxError as error:
                line = "".join(lines[(error.lineno or 1) - 1 :][:1])
                if not line.strip() or line.startswith((" ", "\t", "def ", "class ", "@")):
                    break
                lines[(error.lineno or 1) - 1] = "pass"
                strays.append((error.lineno or 1, error))
            except ValueError:
                break
            else:
                self.failures += strays
                return "\n".join(lines)
        return source

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """IPython appelle ceci pour chaque instruction, et s'arrête si la réponse est vraie."""
        if not await super().run_code(code_obj, result, async_=async_):
            return False
        error, result.error_in_exec = result.error_in_exec, None
        self.failures.append((min(n for *_, n in code_obj.co_lines() if n), error))
        return isinstance(error, Flood | MemoryError)
