"""Errors of the operating system are reported with their cause and remedy, and never as a traceback."""

import errno
import os
from pathlib import Path

import cv2
import pytest

from referee.pipeline import profile
from tests.cli.running import in_subprocess, raising, referee, refusal
from tests.samples import GAME

RECORD = Path(__file__).parents[1] / "fixtures" / "record-format-1.jsonl"


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "ran out of memory"),
        (cv2.error("(-4:Insufficient memory) Failed to allocate 99 bytes"), "ran out of memory"),
        (RuntimeError("can't start new thread"), "ran out of memory"),
        (OSError(errno.EMFILE, "Too many open files", "detector.onnx"), "detector.onnx: Too many open files. Too many"),
        (OSError(errno.EIO, "Input/output error"), "Input/output error. Check the path and its disk"),
    ],
)
def test_the_systems_errors_end_in_a_message(monkeypatch, error, message):
    monkeypatch.setattr("referee.app.judging.video.judge", raising(error))
    assert message in refusal("judge", GAME)


@pytest.mark.parametrize("command", [("judge", GAME, "--record"), ("stats", RECORD, "--csv")])
@pytest.mark.parametrize(
    ("number", "remedy"),
    [
        (errno.EROFS, "read-only"),
        (errno.EACCES, "permissions"),
        (errno.EFBIG, "limits the size"),
        (errno.ENOSPC, "Free some space"),
    ],
)
def test_each_reason_not_to_write_has_its_own_remedy(monkeypatch, tmp_path, command, number, remedy):
    monkeypatch.setattr(Path, "touch", raising(OSError(number, os.strerror(number))))  # No mode would stop root.
    message = refusal(*command, tmp_path / "new")
    assert remedy in message
    assert ("space" in message) == (number == errno.ENOSPC)


def test_a_profile_that_is_too_large_is_not_called_invalid(monkeypatch):
    monkeypatch.setattr(profile, "MAX_BYTES", 1 << 20)
    assert "over 1 MB, too large for a table profile" in refusal("judge", GAME, "--profile", GAME)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_cannot_be_written_is_reported():
    with Path("/dev/full").open("w") as full:
        done = in_subprocess("score", RECORD, "--json", stdout=full)
    assert (done.returncode, done.stderr.count("\n"), "Free some space" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize("command", ["judge", "score", "card", "calibrate", "stats", "review", "dispute -o out"])
def test_a_files_name_cannot_control_the_terminal(monkeypatch, tmp_path, command):
    monkeypatch.chdir(tmp_path)
    done = referee(*command.split(), "a\x1b]0;title\x07\u202e.mp4")
    assert (done.returncode, r"a\x1b]0;title\x07\u202e.mp4" in done.stderr) == (2, True)
    assert (done.stdout + done.stderr).replace("\n", "").isprintable()
