import errno
import io
import os
import shutil
from pathlib import Path

import pytest

from referee.app.library import uploads
from referee.app.library.games import delete_partial_files, video_key
from referee.app.library.uploads import Uploads, saved_videos
from referee.errors import InputError
from referee.record import identify_video
from referee.storage import data_folder
from tests.media.clips import write_clip

PART = 512


@pytest.fixture(autouse=True)
def small_parts(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    monkeypatch.setattr(uploads, "PART_BYTES", PART)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    write_clip(path := tmp_path_factory.mktemp("clip") / "game.mp4", 10)
    return path.read_bytes()


def send(content, name="game.mp4", **more):
    receiver = Uploads()
    ticket = receiver.begin(name, len(content), **more)
    for offset in range(0, len(content), PART):
        receiver.add(ticket, offset, content[offset : offset + PART])
    return receiver.finish(ticket)


def files():
    return [path for path in data_folder().rglob("*") if path.is_file()]


def refusal(work):
    with pytest.raises(InputError) as raised:
        work()
    assert str(data_folder()) not in str(raised.value)
    return raised.value.cause


def test_a_video_is_kept_once_with_its_date_whatever_it_is_called(clip):
    id = send(clip, "Oma & Léa.MOV", filmed_at=1e9)
    assert send(clip, "again.mp4") == id
    [path] = files()
    assert (saved_videos(), path.name) == ({id: path}, "Oma _ Léa.MOV")
    assert (path.read_bytes(), path.stat().st_mtime) == (clip, 1e9)


@pytest.mark.parametrize("name", ["../../x.mp4", "..", "C:\\Users\\x.mp4", "\0", "é" * 300, ".hidden", "\ud800"])
def test_any_name_gives_one_plain_file_in_the_videos_folder(clip, name):
    id = send(clip, name)
    assert [saved_videos()[id]] == files() == list(data_folder().glob("videos/*/*"))


def test_a_step_whose_answer_was_lost_can_be_repeated(clip):
    receiver = Uploads()
    ticket = receiver.begin("game.mp4", len(clip))
    for offset in range(0, len(clip), PART):
        for _ in range(2):
            receiver.add(ticket, offset, clip[offset : offset + PART])
    assert receiver.finish(ticket) == receiver.finish(ticket)
    assert files()[0].read_bytes() == clip


@pytest.mark.parametrize("first", [b"PK\3\4" + bytes(PART), b"\xff\xd8\xff" + bytes(PART), b"Dear Oma, " * PART])
def test_a_large_file_that_is_no_video_is_refused_at_its_first_part(first):
    receiver = Uploads()
    ticket = receiver.begin("holiday.mp4", 10**6)
    assert (refusal(lambda: receiver.add(ticket, 0, first[:PART])), files()) == ("not_a_video", [])


@pytest.mark.parametrize("spoil", [lambda clip: b"", lambda clip: b"hello", lambda clip: clip[: len(clip) // 3]])
def test_a_file_that_cannot_be_played_is_refused_and_nothing_else_is_touched(clip, spoil):
    kept = send(clip)
    assert refusal(lambda: send(spoil(clip))) == "not_a_video"
    assert files() == [saved_videos()[kept]]


def test_too_large_a_file_is_refused_before_any_of_it_is_sent():
    assert (refusal(lambda: Uploads().begin("a.mp4", uploads.MAX_BYTES + 1)), files()) == ("too_large", [])


@pytest.mark.parametrize("step", ["begin", "add", "write"])
def test_a_full_disk_is_named_and_gets_its_room_back(clip, monkeypatch, step):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    receiver, usage = Uploads(), shutil.disk_usage("/")
    ticket = step != "begin" and receiver.begin("game.mp4", len(clip))
    with monkeypatch.context() as patch:
        if step == "write":
            patch.setattr(Path, "open", lambda *_: Full())
        else:
            patch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=uploads.SPARE_BYTES + 1))
        cause = refusal(lambda: receiver.add(ticket or receiver.begin("game.mp4", len(clip)), 0, clip[:PART]))
    assert (cause, files()) == ("disk_full", [])


@pytest.mark.parametrize(("offset", "size"), [(PART, PART), (0, 2 * PART + 1), (None, 0)])
def test_a_gap_an_excess_or_an_early_finish_ends_the_upload(offset, size):
    receiver = Uploads()
    ticket = receiver.begin("game.mp4", 2 * PART)
    cause = refusal(lambda: receiver.finish(ticket) if offset is None else receiver.add(ticket, offset, bytes(size)))
    assert (cause, files()) == ("upload_broke_off", [])


def test_what_is_cancelled_given_up_or_left_by_a_kill_is_removed():
    (data_folder() / "videos" / "0123.part").mkdir(parents=True)
    (data_folder() / "videos" / "0123.part" / "killed.mp4").touch()
    delete_partial_files()
    receiver = Uploads()
    receiver.cancel(receiver.begin("cancelled.mp4", 1))
    receiver.begin("given up.mp4", 1)
    os.utime(*files(), (0, 0))
    receiver.begin("open.mp4", 1)
    delete_partial_files()  # Another referee starts.
    assert [path.name for path in files()] == ["open.mp4"]
    receiver.close()
    assert files() == []


def test_a_good_copy_is_told_from_a_damaged_one_with_the_same_fingerprint(clip, monkeypatch):
    monkeypatch.setattr("referee.record.video.SAMPLE_BYTES", 1)
    at = clip.index(b"x264")
    damaged, good = send(clip[:at] + b"y" + clip[at + 1 :]), send(clip)
    first, second = (saved_videos()[id] for id in (damaged, good))
    assert identify_video(first).fingerprint == identify_video(second).fingerprint
    assert (second.read_bytes(), send(clip)) == (clip, good)
    assert video_key([first]) != video_key([second])
