import os
import re
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from referee.errors import InputError
from referee.media import Video
from tests.media.clips import add_sound, number_of, numbered, packet_spans, write_clip

FASTSTART = {"container_options": {"movflags": "faststart"}}


def sound_only(path, muxer, codec):
    with av.open(path, "w", format=muxer) as container:
        add_sound(container, 1, codec)


def cut_before_index(path):
    data = write_clip(path).read_bytes()
    path.write_bytes(data[: data.index(b"moov") - 100])


def cut_after_index(path):
    data = write_clip(path, **FASTSTART).read_bytes()
    path.write_bytes(data[: data.index(b"mdat") + 20])


def playlist(path, text):
    write_clip(path.with_name("other.ts"))
    path.write_text(text)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "does not exist. Check"),
        (Path.touch, "is empty"),
        (Path.mkdir, "is a folder"),
        (os.mkfifo, "is a pipe"),
        (lambda path: path.write_text("Ana gagne, voilà.\n" * 99), "is a text file"),
        (lambda path: path.write_bytes(np.random.default_rng(0).bytes(5000)), "is not a video"),
        (lambda path: sound_only(path, "wav", "pcm_s16le"), "only sound"),
        (lambda path: sound_only(path, "mp4", "aac"), "only sound"),
        (lambda path: Image.new("RGB", (9, 9)).save(path, "JPEG"), "still picture"),
        (lambda path: Image.new("RGB", (9, 9)).save(path, "PNG"), "still picture"),
        (cut_before_index, "cut off before its index"),
        (cut_after_index, "no picture in it can be decoded"),
        (lambda path: playlist(path, "ffconcat version 1.0\nfile other.ts\n"), "is a text file"),
        (lambda path: write_clip(path, 2, times=[0, 13 * 3600], format="matroska"), "too long: 13.0 hours"),
    ],
)
def test_unusable_files_are_refused_with_the_cause(tmp_path, make, message):
    path = tmp_path / "game.mp4"
    make(path)
    with pytest.raises(InputError, match=message) as error:
        Video(path)
    assert str(path) in str(error.value)


def test_a_playlist_is_not_followed(tmp_path):
    playlist(tmp_path / "a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n")
    with pytest.raises(InputError, match="is a text file"):
        Video(tmp_path / "a.m3u8")


def test_an_address_is_not_opened(tmp_path):
    with pytest.raises(InputError, match="only local files"):
        Video(write_clip(tmp_path / "a.mp4", 1).as_uri())


def test_an_unreadable_file_is_refused(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    path = write_clip(tmp_path / "a.mp4", 1)
    monkeypatch.setattr(Path, "open", refuse)
    with pytest.raises(InputError, match=r"cannot be read \(Permission denied\)"):
        Video(path)


def test_too_many_pixels_are_refused(tmp_path):
    (tmp_path / "a.y4m").write_bytes(b"YUV4MPEG2 W10000 H8000 F30:1 C420\nFRAME\n" + bytes(100))
    with pytest.raises(InputError, match="too large: 10000 x 8000"):
        Video(tmp_path / "a.y4m")


def read_damaged(path, data):
    path.write_bytes(data)
    with Video(path) as video:
        numbers = [number_of(frame) for frame in video.frames()]
        list(video.frames())  # A second pass repeats no warning.
    return numbers, video.warnings


@pytest.mark.parametrize("into_packet", [0, 9])
@pytest.mark.parametrize(
    ("name", "codec", "muxer"),
    [("a.mp4", "libx264", FASTSTART), ("a.mkv", "libx264", {}), ("a.webm", "libvpx-vp9", {}), ("a.avi", "mpeg4", {})],
)
def test_a_file_that_breaks_off_gives_what_it_has(tmp_path, name, codec, muxer, into_packet):
    path = write_clip(tmp_path / name, 90, codec, **muxer)
    numbers, warnings = read_damaged(path, path.read_bytes()[: packet_spans(path)[60][0] + into_packet])
    assert numbers[:57] == list(range(57))
    assert len(warnings) == 1
    assert re.fullmatch(r"The video breaks off at 0:0(1\.9|2\.[01]) of 0:03\.0\.", warnings[0])


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.mov", "libx265"), ("a.mov", "mjpeg")])
def test_a_damaged_packet_is_passed_over(tmp_path, name, codec):
    path = write_clip(tmp_path / name, 90, codec, pix_fmt="yuvj420p")
    data, (position, size) = bytearray(path.read_bytes()), packet_spans(path)[45]
    data[position : position + size] = b"\xff" * size
    numbers, warnings = read_damaged(path, data)
    assert (numbers[:40], numbers[-30:]) == (list(range(40)), list(range(60, 90)))
    assert len(warnings) == 1
    assert re.match(r"The video is damaged near 0:01\.[3-7]", warnings[0])


def test_damage_inside_a_picture_is_reported(tmp_path):
    noise = np.random.default_rng(0).integers(0, 30, (30, 64, 96, 1), np.uint8)
    path = write_clip(
        tmp_path / "a.mp4", [numbered(number) + noise[number] for number in range(30)], options={"crf": "10"}
    )
    data, (position, size) = bytearray(path.read_bytes()), packet_spans(path)[10]
    data[position + size // 2 : position + size] = bytes(size - size // 2)
    numbers, warnings = read_damaged(path, data)
    assert numbers[-10:] == list(range(20, 30))
    assert warnings == ["The video is damaged near 0:00.3: pictures are lost or garbled."]


def test_holes_are_reported_but_not_without_end(tmp_path):
    times = [10 * (number // 10) + number % 10 / 30 for number in range(90)]
    path = write_clip(tmp_path / "a.mkv", 90, times=times)
    numbers, warnings = read_damaged(path, path.read_bytes())
    assert numbers == list(range(90))
    assert warnings[0] == "The video has no pictures from 0:00.3 to 0:10.0."
    assert warnings[5:] == ["The video is damaged in more places."]
