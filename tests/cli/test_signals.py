"""A command that is stopped while it writes keeps the older file, and leaves nothing else."""

import signal
import subprocess
import sys
import time

import pytest

from tests.samples import GAME

RECORD = '{"type": "game", "players": ["Ana", "Ben"]}\n'


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stopped_replay_leaves_the_folder_as_it_was(tmp_path, name):
    number = getattr(signal, name)
    (tmp_path / "game.jsonl").write_text(RECORD)
    (tmp_path / "replay.mp4").write_text("older")
    command = [
        sys.executable,
        "-m",
        "referee",
        "replay",
        GAME,
        "--record=game.jsonl",
        "-o",
        "replay.mp4",
        "--overwrite",
    ]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # Background jobs inherit ignored signals.
    ) as process:
        while process.poll() is None and not is_writing(tmp_path):
            time.sleep(0.02)
        process.send_signal(number)
        assert (process.communicate()[1], process.returncode) == ("stopped: no unfinished file was kept.\n", 130)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"game.jsonl": RECORD, "replay.mp4": "older"}


def is_writing(folder):
    try:
        return any(path.stat().st_size for path in folder.glob(".*.part"))
    except FileNotFoundError:  # The check that the folder can be written.
        return False
