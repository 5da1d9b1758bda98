import subprocess
import sys
import threading
from itertools import pairwise

import av
import numpy as np
import pytest

from referee.media import Video
from referee.media.timing import Clock, format_time
from tests.media.clips import PATCHES, SIZE, chart, number_of, numbered, patches_of, write_clip

FORMATS = [
    ("a.mp4", "libx264"),
    ("a.mov", "libx265"),
    ("a.mkv", "libx264"),
    ("a.webm", "libvpx"),
    ("a.webm", "libvpx-vp9"),
    ("a.avi", "mjpeg"),
    ("a.avi", "libx264"),
    ("a.ts", "libx264"),
    ("a.h264", "libx264"),
]


def read(path, **arguments):
    with Video(path) as video:
        frames = list(video.frames(**arguments))
    return video, [frame.time for frame in frames], [number_of(frame) for frame in frames]


@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_every_format_gives_the_same_frames_and_seeks_exactly(tmp_path, name, codec):
    path = write_clip(tmp_path / name, 40, codec, pix_fmt="yuvj420p" if codec == "mjpeg" else "yuv420p")
    video, times, numbers = read(path)
    assert numbers == list(range(40))
    assert times == pytest.approx(np.arange(40) / 30, abs=0.001)
    assert (video.size_wh, video.has_sound, video.warnings) == (SIZE, False, [])
    assert video.frame_rate == pytest.approx(30)
    assert video.duration == (None if name == "a.h264" else pytest.approx(40 / 30, abs=0.04))
    for first in (1, 9, 10, 19, 27, 39):
        video, some_times, numbers = read(path, start=times[first], end=times[first] + 0.09)
        assert numbers == list(range(40))[first : first + 3]
        assert some_times == pytest.approx(times[first : first + 3])
        assert video.warnings == []
    video, _, numbers = read(path, start=60)
    assert (numbers, video.warnings) == ([], [])


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("origin", [0, 3600])
def test_variable_rate_keeps_its_times_whatever_the_origin(tmp_path, name, origin):
    expected = np.cumsum([0] + [0.02, 0.05, 0.033, 0.1] * 8)
    path = write_clip(tmp_path / name, len(expected), times=list(origin + expected))
    video, times, _ = read(path)
    assert times == pytest.approx(expected, abs=0.001)
    assert video.duration == pytest.approx(expected[-1], abs=0.2)
    assert video.warnings == []
    assert read(path, start=1.0, end=1.1)[2] == [20, 21, 22]


@pytest.mark.parametrize(
    ("stamps", "times"),
    [
        ([100, 100.1, 100.35], [0, 0.1, 0.35]),
        ([None, None, None], [0, 0.1, 0.2]),
        ([100, None, 100.2], [0, 0.1, 0.2]),
        ([100, 100, 100.2, 100.2], [0, 0.1, 0.2, 0.3]),
        ([100, 100.1, 100.1, 100.2, 100.3], [0, 0.1, 0.2, 0.25, 0.3]),
        ([100, 100.2, 100.1, 100.3], [0, 0.2, 0.25, 0.3]),
        ([100, 99999, 100.2, 100.3], [0, 0.1, 0.2, 0.3]),
        ([100, 100.1, 7, 7.3], [0, 0.1, 0.2, 0.5]),
        ([100, 100.1, 100.6, 100.7, 100.3, 100.4], [0, 0.1, 0.6, 0.7, 0.8, 0.9]),
    ],
)
def test_bad_timestamps_are_repaired(stamps, times):
    clock = Clock(origin=100, frame_rate=10)
    assert [clock.time(stamp) for stamp in stamps] == pytest.approx(times)


@pytest.mark.parametrize(("seconds", "text"), [(0, "0:00.0"), (83.44, "1:23.4"), (59.97, "1:00.0")])
def test_minutes(seconds, text):
    assert format_time(seconds) == text


@pytest.mark.parametrize(
    ("rate", "max_rate", "stride"), [(240, 60, 4), (120, 60, 2), (60, 30, 2), (60, 60, 1), (62, 60, 1), (15, 60, 1)]
)
def test_thinning_is_even(tmp_path, rate, max_rate, stride):
    path = write_clip(tmp_path / "a.mkv", 24, rate=rate)
    assert read(path, max_rate=max_rate)[2] == list(range(0, 24, stride))


@pytest.mark.parametrize("name", ["Soirée jeux (1).mp4", "game 20:15.mp4", "100%d.mp4", "pipe:0", "a.jpg", "a.m3u8"])
def test_the_name_means_nothing(tmp_path, monkeypatch, name):
    write_clip(tmp_path / "clip.mp4", 3).rename(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert read(name)[2] == [0, 1, 2]


def test_sound_that_outlasts_the_pictures_is_no_damage(tmp_path):
    video, _, numbers = read(write_clip(tmp_path / "a.mkv", 10, sound=3))
    assert (video.has_sound, video.warnings, len(numbers)) == (True, [], 10)


def test_a_change_of_size_keeps_the_coordinates(tmp_path):
    sizes = [SIZE, (192, 128), (48, 64)]
    parts = [write_clip(tmp_path / "part.ts", [chart(size)] * 5).read_bytes() for size in sizes]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    with Video(tmp_path / "a.ts") as video:
        frames = list(video.frames())
    assert [frame.size_wh for frame in frames] == [SIZE] * 15
    assert all(one.time < other.time for one, other in pairwise(frames))
    assert patches_of(frames[7].picture()) == pytest.approx(PATCHES, abs=8)
    narrow = frames[12].picture()
    assert patches_of(narrow[:, 24:72]) == pytest.approx(PATCHES, abs=12)
    assert narrow[:, :22].max() == narrow[:, 74:].max() == 0


def test_cover_art_is_passed_over(tmp_path):
    def add_cover(stream):
        cover = stream.container.add_stream("mjpeg", 30)
        cover.width, cover.height, cover.pix_fmt = 320, 320, "yuvj420p"
        cover.disposition = av.stream.Disposition.attached_pic
        stream.container.mux(cover.encode(av.VideoFrame.from_ndarray(numbered(99, (320, 320)), "bgr24")))

    video, _, numbers = read(write_clip(tmp_path / "a.mp4", 3, setup=add_cover))
    assert (video.size_wh, numbers) == (SIZE, [0, 1, 2])


def decoding():
    return [thread for thread in threading.enumerate() if thread.name == "decode"]


def test_decoding_stops_with_its_reader(tmp_path):
    with Video(write_clip(tmp_path / "a.mp4", 40)) as video:
        for _ in video.frames():
            assert decoding()
            break
        assert not decoding()
        frames = video.frames()
        next(frames)
        with pytest.raises(KeyboardInterrupt):
            frames.throw(KeyboardInterrupt)
        assert not decoding()
        kept = video.frames()
        next(kept)
    assert not decoding()
    assert list(kept) == []


def test_a_reader_left_open_does_not_hold_up_the_exit(tmp_path):
    code = "import sys; from referee.media import Video; frames = Video(sys.argv[1]).frames(); next(frames)"
    result = subprocess.run(
        [sys.executable, "-c", code, write_clip(tmp_path / "a.mp4")], capture_output=True, timeout=120
    )
    assert (result.returncode, result.stderr) == (0, b"")
