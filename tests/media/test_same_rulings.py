"""One round of the sample game, a wrong grab and then the right one, in the files that people bring."""

import json
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from referee import judge
from referee.app.sample import SAMPLE, SAMPLE_PLAYERS
from referee.media import Video
from tests.media.clips import packet_spans, write_clip
from tests.media.signals import BT709_TO_BT2020, hlg, pq, signal_frame

TRUTH = json.loads((Path(__file__).parents[2] / "sample_videos" / "game.json").read_text(encoding="utf-8"))["rounds"][2]
START, SECONDS, RATE = TRUTH["revealed_at"] - 1.2, 3.4, 30
#: What a messenger makes of a video.
SIZE = (848, 480)
QUICK = {"preset": "ultrafast", "crf": "20"}
HDR = {"colorspace": "bt2020nc", "color_primaries": "bt2020", "color_range": "tv", "crf": "20"}


@pytest.fixture(scope="module")
def pictures():
    with Video(SAMPLE) as video:
        return [frame.crop((0, 0, *frame.size_wh), SIZE) for frame in video.frames(START, START + SECONDS)]


def messenger(path, pictures):
    write_clip(path, pictures, options={"crf": "30"})


def turned(path, pictures):
    sideways = [cv2.rotate(picture, cv2.ROTATE_90_COUNTERCLOCKWISE) for picture in pictures]
    write_clip(path, sideways, "libx265", setup=lambda stream: stream.set_display_rotation(-90))


def hdr(transfer, curve):
    def write(path, pictures):
        # The curve is worked out once for each colour of six bits a channel, as every pixel would be slow.
        levels = (np.arange(64) * 4 + 1.5) / 255
        rgb = np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), -1).reshape(-1, 3)
        table = curve(rgb**2.4 @ BT709_TO_BT2020.T * 203).astype(np.float32)
        indices = (cv2.transform((picture >> 2).astype(np.float32), np.array([[1, 64, 4096]])) for picture in pictures)
        frames = [signal_frame(table.take(index.astype(int), 0), "bt2020nc", False, 10) for index in indices]
        write_clip(path, frames, "libx265", pix_fmt="yuv420p10le", options=HDR | {"color_trc": transfer})

    return write


def uneven_from_an_hour(path, pictures):
    kept = [index for index in range(len(pictures)) if index % 7 not in (2, 5)]
    times = [3600 + index / RATE for index in kept]
    write_clip(path, [pictures[index] for index in kept], "libvpx-vp9", times=times, options={"b": "1M"})


def at_15_a_second(path, pictures):
    write_clip(path, pictures[::2], "libvpx", rate=15, options={"b": "1M"})


def at_240_a_second(path, pictures):
    frames = [av.VideoFrame.from_ndarray(picture, "bgr24").reformat(format="yuv420p") for picture in pictures]
    write_clip(path, [frame for frame in frames for _ in range(8)], rate=240, options=QUICK | {"g": "240"})


def between_bars(path, pictures):
    upright = [cv2.copyMakeBorder(picture, 514, 514, 0, 0, cv2.BORDER_CONSTANT) for picture in pictures]
    write_clip(path, upright, "mjpeg", pix_fmt="yuvj420p", options={"qmax": "5"})


def in_4k(path, pictures):
    frames = [av.VideoFrame.from_ndarray(picture, "bgr24").reformat(3840, 2160, "yuv420p") for picture in pictures[::2]]
    write_clip(path, frames, rate=15, options=QUICK)


def assert_ruled_truly(judged):
    (played,) = judged.game.rounds
    assert (played.answer, played.winner, list(played.faults)) == (TRUTH["answer"], TRUTH["winner"], TRUTH["faults"])
    assert [grab.at + START for grab in played.attempts] == pytest.approx([a["at"] for a in TRUTH["attempts"]], abs=0.2)
    assert not played.doubts


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("Soirée jeux (1).mp4", messenger),
        ("turned.mov", turned),
        ("hlg.mov", hdr("arib-std-b67", hlg)),
        ("pq.mp4", hdr("smpte2084", pq)),
        ("uneven.webm", uneven_from_an_hour),
        ("slow.webm", at_15_a_second),
        ("quick.mp4", at_240_a_second),
        ("bars.mkv", between_bars),
        ("4k.mp4", in_4k),
    ],
)
def test_the_ruling_does_not_depend_on_the_file(tmp_path, pictures, name, write):
    write(tmp_path / name, pictures)
    judged = judge(tmp_path / name, SAMPLE_PLAYERS)
    assert_ruled_truly(judged)
    assert judged.warnings == ()
    assert judged.game.rounds[0].revealed_at + START == pytest.approx(TRUTH["revealed_at"], abs=0.25)


def broken_off(path, pictures, seconds):
    write_clip(path, pictures, options=QUICK, container_options={"movflags": "+faststart"})
    position, size = packet_spans(path)[round(seconds * RATE)]
    path.write_bytes(path.read_bytes()[: position + size // 2])
    judged = judge(path, SAMPLE_PLAYERS)
    assert any("breaks off" in warning for warning in judged.warnings)
    return judged


def test_a_file_that_breaks_off_after_a_round_keeps_its_ruling(tmp_path, pictures):
    assert_ruled_truly(broken_off(tmp_path / "a.mp4", pictures + pictures[-1:] * RATE, SECONDS))


def test_a_round_that_breaks_off_before_the_right_grab_is_for_review(tmp_path, pictures):
    (played,) = broken_off(tmp_path / "a.mp4", pictures, TRUTH["attempts"][-1]["at"] - 0.15 - START).game.rounds
    assert played.doubts


def test_a_rate_too_low_to_show_a_reach_sends_the_round_to_review(tmp_path, pictures):
    kept = pictures[::12]
    write_clip(tmp_path / "a.mp4", kept, times=[12 * index / RATE for index in range(len(kept))], options=QUICK)
    (played,) = judge(tmp_path / "a.mp4", SAMPLE_PLAYERS).game.rounds
    assert any("no picture" in doubt for doubt in played.doubts)
