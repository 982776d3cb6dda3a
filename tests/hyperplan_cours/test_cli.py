import subprocess
import sys

import pytest

import hyperplan
from hyperplan_cours.cli import COMMANDS, main


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_french_help(command, capsys):
    with pytest.raises(SystemExit) as stop:
        main([command, "--help"])
    text = capsys.readouterr().out
    assert stop.value.code == 0 and text.startswith(f"usage : hyperplan {command}")
    assert not any(word in text for word in ("positional", "show this", "default:"))


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["carnets"], "il manque DOSSIER"),
        (["lire"], "choix inconnu"),
        (["livre", "-x"], "inconnus"),
    ],
)
def test_a_wrong_command_line_is_explained_in_french(argv, message, capsys):
    with pytest.raises(SystemExit) as stop:
        main(argv)
    assert stop.value.code == 2 and message in capsys.readouterr().err


def test_a_system_error_is_one_french_line(tmp_path, capsys):
    (tmp_path / "pris").write_text("")
    assert main(["carnets", str(tmp_path / "pris")]) == 1
    assert capsys.readouterr().err.endswith("pris » : un fichier porte déjà ce nom.\n")


def test_the_mathematics_loads_no_heavy_package():
    names = [name for name in hyperplan.__all__ if name != "viz"]
    code = (
        f"import sys; from hyperplan import {', '.join(names)}; "
        "print(*{'numba', 'cvxopt', 'matplotlib', 'sphinx', 'IPython'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stdout.strip()) == (0, ""), result.stderr


@pytest.mark.parametrize("name", ["pbgd", "svm", "classifiers", "certificate", "bounds"])
def test_a_subpackage_is_an_attribute_of_the_package(name):
    assert hyperplan.__getattr__(name).__name__ == f"hyperplan.{name}"
