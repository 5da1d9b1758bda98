import os
import subprocess
from pathlib import Path

import pytest
from typer.testing import CliRunner

from referee import InputError
from referee.cli import app
from referee.cli.shortcut import launcher


@pytest.fixture
def desktop(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_desktop_path", lambda: tmp_path)
    return tmp_path


def shortcut(*arguments):
    return CliRunner().invoke(app, ["shortcut", *arguments], catch_exceptions=False)


def test_the_icon_can_be_made_twice_but_replaces_no_other_file(desktop):
    assert (shortcut().exit_code, shortcut().exit_code) == (0, 0)
    (path,) = desktop.iterdir()
    script = path.read_text()
    assert os.access(path, os.X_OK)
    assert all(Path(line[5:]).is_file() for line in script.splitlines() if line.startswith("Icon="))
    path.write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        shortcut()
    assert (path.read_text(), shortcut("--overwrite").exit_code, path.read_text()) == ("mine", 0, script)


def test_a_computer_with_no_desktop_is_told_the_command(desktop):
    desktop.rmdir()
    with pytest.raises(InputError, match="referee app"):
        shortcut()


def test_the_macos_script_starts_a_python_with_any_path(tmp_path):
    python = tmp_path / "Chloé's $HOME python"
    python.write_text('#!/bin/sh\necho "$@"')
    python.chmod(0o755)
    _, script = launcher("darwin", str(python), Path())
    assert subprocess.check_output(["sh", "-c", script], text=True) == "-P -m referee app\n"


@pytest.mark.parametrize(
    ("system", "python", "line"),
    [
        ("win32", r"C:\Chloé & 100%\python.exe", r'@"C:\Chloé & 100%%\python.exe" -P -m referee app || pause'),
        ("linux", "/a b/$c/100%/python", r'Exec="/a b/\\$c/100%%/python" -P -m referee app'),
    ],
)
def test_a_path_stays_text(system, python, line):
    assert line in launcher(system, python, Path())[1].splitlines()
