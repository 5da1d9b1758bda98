from fractions import Fraction

import cv2
import numpy as np
import pytest

from referee.media import Video, VideoWriter
from referee.media.canvas import Canvas
from tests.media.clips import PATCHES, SIZE, chart, patches_of, write_clip
from tests.media.signals import BT709_TO_BT2020, WEIGHTS, hlg, pq, signal_frame


def first_frame(path):
    with Video(path) as video:
        return next(video.frames())


def write_signal(path, rgb, matrix, full_range, depth, **tags):
    """Store R'G'B' from 0 to 1 losslessly."""
    frame = signal_frame(rgb, matrix, full_range, depth)
    options = {"qp": "0", "colorspace": matrix, "color_range": "pc" if full_range else "tv", **tags}
    return write_clip(path, [frame], pix_fmt=frame.format.name, options=options)


@pytest.mark.parametrize("matrix", WEIGHTS)
@pytest.mark.parametrize(("full_range", "depth"), [(False, 8), (True, 8), (False, 10)])
def test_matrices_and_ranges(tmp_path, matrix, full_range, depth):
    frame = first_frame(write_signal(tmp_path / "a.mp4", chart()[..., ::-1] / 255, matrix, full_range, depth))
    assert patches_of(frame.picture()) == pytest.approx(PATCHES, abs=2)
    assert patches_of(frame.thumbnail())[1, 1:] == pytest.approx([250, 128, 20], abs=1)


@pytest.mark.parametrize(
    ("transfer", "curve", "white_nits"),
    [
        ("smpte2084", pq, 203),
        ("smpte2084", pq, 600),
        ("arib-std-b67", hlg, 203),
        ("arib-std-b67", hlg, 600),
        ("bt2020-10", lambda light: light ** (1 / 2.4), 1),
    ],
)
def test_hdr_and_wide_colour_look_like_the_original(tmp_path, transfer, curve, white_nits):
    signal = curve((chart()[..., ::-1] / 255) ** 2.4 @ BT709_TO_BT2020.T * white_nits)
    path = write_signal(tmp_path / "a.mp4", signal, "bt2020nc", False, 10, color_trc=transfer, color_primaries="bt2020")
    frame = first_frame(path)
    errors = np.abs(patches_of(frame.picture()) - PATCHES)
    # The weakest channel of a vivid colour is a small difference of large numbers, in which rounding shows.
    assert errors[PATCHES > 100].max() <= 8
    assert errors.max() <= 16
    assert patches_of(frame.thumbnail())[1, 1:] == pytest.approx([250, 128, 20], abs=6)

    canvas = Canvas(SIZE)
    canvas.show(frame, (0, 0, *SIZE), SIZE)
    with VideoWriter(tmp_path / "replay.mp4", SIZE, crf=1) as writer:
        writer.write_canvas(canvas, 0)
    replayed = first_frame(tmp_path / "replay.mp4").picture()
    errors = np.abs(patches_of(replayed) - patches_of(frame.picture()))
    assert errors[PATCHES > 100].max() <= 6
    assert errors.max() <= 20


@pytest.mark.parametrize(
    "pix_fmt", ["yuv420p", "yuv422p", "yuv444p", "yuv411p", "yuva420p", "yuv422p10le", "bgr0", "gbrp10le", "gray"]
)
def test_pixel_formats_at_an_odd_size(tmp_path, pix_fmt):
    picture = first_frame(write_clip(tmp_path / "a.mkv", [chart((97, 63))], "ffv1", pix_fmt=pix_fmt)).picture()
    grey = cv2.cvtColor(cv2.cvtColor(PATCHES, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    assert picture.shape == (63, 97, 3)
    assert patches_of(picture) == pytest.approx(grey if pix_fmt == "gray" else PATCHES, abs=3)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_and_mirror_tags(tmp_path, turns, mirrored):
    path = write_clip(tmp_path / "a.mov", [chart()], setup=lambda s: s.set_display_rotation(90 * turns, hflip=mirrored))
    expected = np.rot90(PATCHES, turns)[:, :: -1 if mirrored else 1]
    frame = first_frame(path)
    assert frame.size_wh == (SIZE[::-1] if turns % 2 else SIZE)
    assert patches_of(frame.picture(), *expected.shape[:2]) == pytest.approx(expected, abs=8)


def test_wide_pixels_are_stretched(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    picture = first_frame(write_clip(tmp_path / "a.mp4", [chart()], setup=widen)).picture()
    assert picture.shape == (64, 128, 3)
    assert patches_of(picture) == pytest.approx(PATCHES, abs=8)


def test_large_frames_are_stored_shrunk_with_their_coordinates(tmp_path):
    frame = first_frame(write_clip(tmp_path / "a.avi", [chart((2560, 1440))], "mjpeg", pix_fmt="yuvj420p"))
    assert frame.size_wh == (2560, 1440)
    assert frame.planes[0].shape == (1080, 1920)
    assert patches_of(frame.crop((1900, 700, 1940, 740), (40, 40)), 2, 2) == pytest.approx(PATCHES[:, 2:], abs=8)
