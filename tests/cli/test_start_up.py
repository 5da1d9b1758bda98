"""Commands that need no pictures load no heavy library, so they start quickly and work in a broken installation."""

import os
from pathlib import Path

import pytest

from tests.cli.running import in_subprocess

RECORD = Path(__file__).parents[1] / "fixtures" / "record-format-1.jsonl"


@pytest.mark.parametrize("arguments", [["--help"], ["score", RECORD], ["stats", RECORD]], ids=lambda line: line[0])
def test_a_light_command_imports_no_heavy_library(arguments):
    done = in_subprocess(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "referee.cli" in imported) == (0, True)
    assert not imported & {"numpy", "cv2", "av", "PIL", "starlette"}
