import errno
import math
import os

import numpy as np
import pytest
from hypothesis import given, settings

from referee.errors import InputError
from referee.record import Record, RecordWriter, check_writable, read_record, write_record
from referee.rules import Confirm, Flip, Grab, Removal, Settings
from tests.rules import table
from tests.rules.table import ANA, BOTTLE, EXCLUSION, PLAYERS

SETTINGS = Settings(PLAYERS)
FLIP = Flip(1, EXCLUSION)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.jsonl"


def disk_full(_):
    raise OSError(errno.ENOSPC, "No space left on device")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(table.settings, table.games())
def test_round_trip(tmp_path_factory, options, events):
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    record = Record(options, tuple(events), seats={ANA: 6.5})
    write_record(path, record, overwrite=True)
    assert read_record(path) == record


def test_each_event_can_be_read_as_soon_as_it_is_appended(path):
    with RecordWriter(path, Settings((ANA,)), seats={ANA: 6}) as writer:
        assert read_record(path) == Record(Settings((ANA,)), seats={ANA: 6})
        writer.append(FLIP)
        writer.append(Confirm(1))
        assert read_record(path).events == (FLIP, Confirm(1))


def test_measurements_become_strict_json(path):
    evidence = {"box": np.array([1, 2]), "score": np.float32(0.5), "speed": math.nan}
    write_record(path, Record(SETTINGS, [Grab(np.float32(2), ANA, BOTTLE, evidence=evidence)]))
    assert read_record(path).events[0].evidence == {"box": [1, 2], "score": 0.5, "speed": None}


@pytest.mark.parametrize("event", [Grab(2, "Zed", BOTTLE), Removal(-1), Removal(math.nan), Confirm(5)])
def test_what_could_not_be_read_is_not_written(path, event):
    with RecordWriter(path, SETTINGS) as writer, pytest.raises(InputError, match="cannot be recorded"):
        writer.append(event)
    assert read_record(path).events == ()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["", "\r\n", '\n{"type": "grab", "player": "Chloé'])
def test_reopening_keeps_what_was_typed_and_drops_a_truncated_line(path, encoding, ending):
    typed = '{"type": "game", "players": ["Chloé", "Ben"], "note": "Sunday"}'
    path.write_bytes((typed + ending).encode(encoding))
    grab = Grab(2, "Chloé", BOTTLE, doubt="Łukasz was in the way.")
    with RecordWriter.reopen(path) as writer:
        writer.append(grab)
    assert path.read_bytes().startswith(typed.encode(encoding))
    assert read_record(path).events == (grab,)


@pytest.mark.parametrize(
    "write",
    [
        check_writable,
        lambda path: write_record(path, Record(SETTINGS)),
        lambda path: RecordWriter(path, SETTINGS),
    ],
)
def test_a_record_is_never_overwritten_unasked(path, write):
    path.write_text("precious")
    with pytest.raises(InputError, match="--overwrite"):
        write(path)
    assert path.read_text() == "precious"


def test_places_that_cannot_take_a_record(tmp_path):
    video = tmp_path / "game.mp4"
    video.write_bytes(b"video")
    for path, message in [(tmp_path, "not an ordinary file"), (tmp_path / "a/b", "not exist"), (video, "video itself")]:
        with pytest.raises(InputError, match=message):
            check_writable(path, overwrite=True, video=video)


def test_a_full_disk_spoils_nothing(path, monkeypatch):
    with RecordWriter(path, SETTINGS) as writer:
        before = path.read_bytes()
        monkeypatch.setattr(os, "fsync", disk_full)
        with pytest.raises(InputError, match="No space left"):
            writer.append(FLIP)
    with pytest.raises(InputError, match="No space left"):
        write_record(path, Record(SETTINGS, [FLIP]), overwrite=True)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)
