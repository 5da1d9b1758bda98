import av
import pytest

from referee.errors import InputError
from referee.media import Video, VideoWriter
from tests.media.clips import PATCHES, SIZE, chart, number_of, numbered, patches_of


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
