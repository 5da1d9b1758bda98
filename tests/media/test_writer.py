import av
import numpy as np
import pytest

from referee.errors import InputError
from referee.media import Frame, Video, VideoWriter
from referee.media.canvas import TO_LIMITED, Canvas, Sticker, to_planes
from referee.media.colour import ColourSpace
from referee.media.files.writer import Sound
from referee.media.frame import Orientation
from referee.media.timing import Cut
from tests.media.clips import PATCHES, SIZE, chart, number_of, numbered, patches_of
from tests.replay.beeps import beeps_in, write_beeping


@pytest.mark.parametrize(
    ("times", "expected"),
    [([0], [0]), ([5, 5.03, 5.2, 5.21, 5.5], [0, 0.03, 0.2, 0.21, 0.5]), ([0, 0.1, 0.1, 0.2], [0, 0.1, 0.1, 0.2])],
)
def test_times_are_kept(tmp_path, times, expected):
    path = tmp_path / "Soirée 20:15 100%d.mp4"
    with VideoWriter(path, SIZE) as writer:
        for number, time in enumerate(times):
            writer.write(numbered(number), time)
        assert not path.exists()
    assert list(tmp_path.iterdir()) == [path]
    with Video(path) as video:
        frames = list(video.frames())
    assert [number_of(frame) for frame in frames] == list(range(len(times)))
    assert [frame.time for frame in frames] == pytest.approx(expected, abs=1e-4)
    assert video.duration == pytest.approx(expected[-1] + 1 / 30, abs=1e-3)


@pytest.mark.parametrize(("size", "written"), [(SIZE, SIZE), ((97, 63), (98, 64))])
def test_colours_are_right_in_another_player(tmp_path, size, written):
    path = tmp_path / "a.mp4"
    with VideoWriter(path, size, crf=10) as writer:
        writer.write(chart(size), 0)
    with av.open(path) as container:
        frame = next(container.decode(video=0))
    assert (frame.width, frame.height, frame.format.name) == (*written, "yuv420p")
    assert (frame.colorspace, frame.color_range, frame.color_primaries, frame.color_trc) == (6, 1, 1, 1)
    assert patches_of(frame.to_ndarray(format="bgr24")) == pytest.approx(PATCHES, abs=4)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


@pytest.mark.parametrize(("sizes", "error"), [([SIZE] * 30 + [(10, 10)], ValueError), ([], InputError)])
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, sizes, error):
    path = tmp_path / "a.mp4"
    path.write_text("old")
    with pytest.raises(error), VideoWriter(path, SIZE) as writer:
        for number, size in enumerate(sizes):
            writer.write(chart(size), number / 30)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


@pytest.mark.parametrize(("name", "message"), [("missing/a.mp4", "cannot be written"), (".", "is a folder")])
def test_a_bad_place_is_refused_at_once(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        VideoWriter(tmp_path / name, SIZE)


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize(("space", "full_range"), [(6, False), (1, False), (6, True), (9, False)])
def test_a_canvas_keeps_the_colours_of_frames_and_stickers(tmp_path, space, full_range, turns):
    # Exactly the 4:2:0 planes of the chart, as a decoder would give them.
    planes = to_planes(np.ascontiguousarray(np.rot90(chart(), turns)), space)
    if full_range:
        planes = [np.rint((p - b) / a).astype(np.uint8) for p, (a, b) in zip(planes, TO_LIMITED, strict=True)]
    orientation = Orientation(transpose=bool(turns), flip_x=bool(turns))
    canvas = Canvas(SIZE)
    canvas.show(Frame(planes, SIZE, 0, orientation, ColourSpace(space, full_range, 1, 1)), (0, 0, *SIZE), SIZE)
    canvas.stick(Sticker(np.full((40, 30, 4), (200, 30, 160, 255), np.uint8)), -6, -8)
    canvas.stick(Sticker(np.full((40, 30, 4), (220, 220, 220, 128), np.uint8)), 72, 32)
    canvas.stick(Sticker(np.zeros((9, 9, 4), np.uint8)), 500, 0)
    with VideoWriter(tmp_path / "a.mp4", SIZE, crf=10) as writer:
        writer.write_canvas(canvas, 0)
    expected = PATCHES.copy()
    expected[0, 0], expected[1, 3] = (200, 30, 160), (120, 120, 120)
    with av.open(tmp_path / "a.mp4") as container:
        frame = next(container.decode(video=0))
    assert frame.colorspace == (1 if space in (1, 9) else 6)
    assert patches_of(next(Video(tmp_path / "a.mp4").frames()).picture()) == pytest.approx(expected, abs=4)


def copy_with_sound(source, path, cuts):
    with Video(source) as video, VideoWriter(path, SIZE, sound=Sound(video, cuts)) as writer:
        writer.write(chart(), 0)
    return path


def test_whole_aac_sound_is_copied_untouched(tmp_path):
    source = write_beeping(tmp_path / "a.mp4")
    copy = copy_with_sound(source, tmp_path / "b.mp4", [Cut()])
    with av.open(source) as one, av.open(copy) as other:
        packets = [[(packet.pts, bytes(packet)) for packet in file.demux(audio=0)] for file in (one, other)]
    assert packets[0] == packets[1]


@pytest.mark.parametrize(
    ("name", "codec", "starts", "cuts", "beeps"),
    [
        ("a.mp4", "aac", 0, [Cut(2, 2.8), Cut(0.4, 0.6, 5), Cut(0.2, 1)], [0.5, 2.1]),
        ("a.mov", "pcm_s16le", 0, [Cut()], [0.5, 2.5]),
        ("a.mkv", "aac", 0.2, [Cut()], [0.3, 2.3]),
        ("a.mkv", "libopus", 0.2, [Cut(2, 4), Cut(0, 1)], [0.3, 2.3]),
    ],
)
def test_sound_stays_in_step_with_the_pictures(tmp_path, name, codec, starts, cuts, beeps):
    source = write_beeping(tmp_path / name, codec, starts)
    assert beeps_in(copy_with_sound(source, tmp_path / "b.mp4", cuts)) == pytest.approx(beeps, abs=0.01)
