"""Several writers on one record."""

import os
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from referee.errors import InputError
from referee.record import Record, RecordWriter, read_record, write_record
from referee.record.writer import SharedRecord
from referee.rules import Confirm, Flip, Removal, Settings, SetWinner, Void
from referee.storage import claim, write_lock
from tests.rules.table import ANA, BEN, EXCLUSION

SETTINGS = Settings((ANA, BEN))
FLIP = Flip(1, EXCLUSION)
CORRECTIONS, KILLS = 1000, 10
#: Names its player the winner from a number on, and prints each number once it is acknowledged. The number is in the
#: microseconds of `at`. At one number it stops halfway through the line, with the lock, and waits to be killed.
WRITER = """
import sys, time
from pathlib import Path
from referee.record import RecordWriter
from referee.record.writer import SharedRecord
from referee.rules import SetWinner

path, player, first, last, truncated = Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:])
writer = RecordWriter.reopen(path)
for number in range(first, last):
    if number == truncated:
        with SharedRecord(path).locked(), path.open("ab", buffering=0) as file:
            if path.read_bytes().endswith(b"\\n"):
                file.write(b'{"type": "set_winner", "at": 1.0')
            print("truncated", flush=True)
            time.sleep(60)
    writer.append(SetWinner(1 + number / 1e6, player))
    print(number, flush=True)
    time.sleep(0.001)
"""


@pytest.fixture
def path(tmp_path):
    write_record(tmp_path / "game.jsonl", Record(SETTINGS, [FLIP]))
    return tmp_path / "game.jsonl"


def correct_and_be_killed(path, player):
    """The numbers that one writer after another acknowledged. Every other one is killed in the middle of a line."""
    chance, acknowledged = random.Random(player), []
    for life in range(KILLS // 2 + 1):
        first, last_life = life * CORRECTIONS, life == KILLS // 2
        count = max(CORRECTIONS // 2 - len(acknowledged), 1) if last_life else CORRECTIONS
        doomed = -1 if last_life else first + chance.randrange(40, 90)
        arguments = [path, player, first, first + count, doomed if life % 2 else -1]
        command = [sys.executable, "-c", WRITER, *map(str, arguments)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]) as writer:
            for line in map(str.strip, writer.stdout):
                if line.isdecimal():
                    acknowledged.append(int(line))
                if line in ("truncated", str(doomed)):
                    writer.kill()
        assert (writer.returncode == 0) == last_life
    return acknowledged


def test_two_programs_lose_no_acknowledged_correction_though_they_are_killed(path):
    with ThreadPoolExecutor() as pool:
        told = dict(zip((ANA, BEN), pool.map(correct_and_be_killed, [path] * 2, (ANA, BEN)), strict=True))
    record = read_record(path)
    saved = Counter((event.player, round((event.at - 1) * 1e6)) for event in record.events[1:])
    acknowledged = {(player, number) for player, numbers in told.items() for number in numbers}
    assert len(acknowledged) >= CORRECTIONS
    assert (acknowledged - saved.keys(), set(saved.values()), record.warnings) == (set(), {1}, ())
    assert len(saved) - len(acknowledged) <= KILLS
    assert list(path.parent.iterdir()) == [path]


def test_a_check_and_its_append_are_under_one_lock(path):
    def count_on(_):
        file = SharedRecord(path)
        for _ in range(25):
            with file.locked():
                file.append(Removal(len(file.events)), sync=False)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count_on, range(4)))
    assert [event.at for event in read_record(path).events[1:]] == list(range(1, 101))


def test_a_writer_knows_the_rounds_that_another_added(path):
    with RecordWriter.reopen(path) as one, RecordWriter.reopen(path) as other:
        one.append(Flip(5, EXCLUSION))
        other.append(Void(5))
    assert read_record(path).events[-1] == Void(5)


def test_a_line_that_took_the_place_of_a_truncated_one_is_kept(path):
    with path.open("a") as file:
        file.write('{"type": "view", "at": 1, "evidence": {}}'[: len('{"type": "void", "at": 1}\n')])
    slow, before = SharedRecord(path), path.stat()
    SharedRecord(path).append(Void(1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # As on a disk whose clock ticks in seconds.
    assert path.stat().st_size == before.st_size
    slow.append(Confirm(1))
    assert read_record(path).events == (FLIP, Void(1), Confirm(1))


def test_an_edited_record_is_followed_and_another_game_is_left_alone(path):
    with RecordWriter.reopen(path) as writer:
        writer.append(Void(1))
        write_record(path, Record(SETTINGS, [FLIP, SetWinner(1, BEN)]), overwrite=True)
        writer.append(Confirm(1))
        assert read_record(path).events == (FLIP, SetWinner(1, BEN), Confirm(1))
        write_record(path, Record(Settings((ANA, "Cy")), [FLIP]), overwrite=True)
        with pytest.raises(InputError, match="another game"):
            writer.append(Confirm(1))
    assert read_record(path).events == (FLIP,)


def test_a_game_in_play_can_be_corrected_but_neither_claimed_again_nor_overwritten(path):
    with claim(path), RecordWriter.reopen(path) as other:
        for act in (lambda: claim(path), lambda: write_record(path, Record(SETTINGS), overwrite=True)):
            with pytest.raises(InputError, match="Another referee"):
                act()
        other.append(Confirm(1))
    write_record(path, Record(SETTINGS), overwrite=True)


def test_a_writer_that_keeps_the_lock_is_reported_and_holds_up_no_reader(path):
    with write_lock(path), ThreadPoolExecutor() as pool:
        assert pool.submit(read_record, path).result().events == (FLIP,)
        with pytest.raises(InputError, match="Another program is keeping"):
            pool.submit(write_lock, path.parent / ".." / path.parent.name / path.name, 0.01).result()


def test_a_record_is_written_without_a_cache_folder(path, monkeypatch, tmp_path_factory):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: path / "cache")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path_factory.mktemp("temporary")))
    SharedRecord(path).append(Confirm(1))
    assert read_record(path).events == (FLIP, Confirm(1))
