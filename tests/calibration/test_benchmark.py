"""The benchmark reaches each interface. Its times are not checked."""

import subprocess
import sys

from tests.samples import PLAYERS, opening


def test_there_is_a_row_for_each_interface_that_offers_a_job(tmp_path, pytestconfig):
    command = [sys.executable, "-m", "calibration.evaluation.benchmark", opening(tmp_path / "clip.mp4", 4)]
    options = [f"--players={PLAYERS}", "--job=judge", "--job=card", "--job=stats"]
    output = subprocess.check_output([*command, *options], cwd=pytestconfig.rootpath, text=True)
    _, *rows = (line.strip("| ").split(" | ") for line in output.splitlines() if line.startswith("| "))
    assert [" ".join(row[:2]) for row in rows] == [
        *("judge command", "judge page", "judge python"),
        *("card command", "card python"),
        *("stats command", "stats page", "stats python"),
    ]
    assert all(float(cell) > 0 for row in rows for cell in row[2:])
