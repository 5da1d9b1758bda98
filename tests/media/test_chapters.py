"""Files that are cut, on purpose or by accident."""

import re

import numpy as np
import pytest

from referee.media import Video
from referee.media.files.container import filmed_at
from tests.media.clips import write_clip


def hand_at(x):
    picture = np.full((96, 192, 3), 200, np.uint8)
    picture[30:60, x : x + 30] = 20
    return picture


@pytest.mark.parametrize("given", ["ab", "ba"])
def test_halves_are_put_in_order_although_the_end_resembles_the_start(tmp_path, given):
    write_clip(tmp_path / "a.mp4", [hand_at(x) for x in range(0, 120, 4)])
    write_clip(tmp_path / "b.mp4", [hand_at(x) for x in range(116, 15, -4)])
    with Video([tmp_path / f"{name}.mp4" for name in given]) as video:
        assert [path.stem for path in video.paths] == ["a", "b"]
        assert [said.cause for said in video.warnings] == ["chapters_sorted"] * (given == "ba")


def test_halves_that_fit_either_way_are_asked_about(tmp_path):
    write_clip(tmp_path / "a.mp4", [hand_at(x) for x in range(0, 120, 4)])
    write_clip(tmp_path / "b.mp4", [hand_at(x) for x in range(120, 0, -4)])
    with Video([tmp_path / "b.mp4", tmp_path / "a.mp4"]) as video:
        assert [(said.cause, said.details) for said in video.warnings] == [
            ("chapters_unsure", {"order": "b.mp4, a.mp4"})
        ]


def test_a_fragmented_mp4_is_warned_of_wherever_it_is_cut_within_a_fragment(tmp_path):
    path = write_clip(tmp_path / "a.mp4", 60, container_options={"movflags": "frag_keyframe+empty_moov"})
    whole = path.read_bytes()
    fragment, data = ([found.start() - 4 for found in re.finditer(kind, whole)][3] for kind in (b"moof", b"mdat"))
    for size in (len(whole), fragment - 5, fragment + 3, fragment + 30, data, data + 20):
        path.write_bytes(whole[:size])
        with Video(path) as video:
            assert any("breaks off" in said for said in video.warnings) == (size < len(whole))


@pytest.mark.parametrize(("stated", "used"), [("2021-01-01T00:00:00Z", True), ("1970-01-02T00:00:00Z", False)])
def test_a_video_is_dated_by_its_own_tag_unless_the_cameras_clock_was_not_set(tmp_path, stated, used):
    path = write_clip(tmp_path / "a.mp4", setup=lambda stream: stream.container.metadata.update(creation_time=stated))
    assert filmed_at(path) == (1609459200 if used else path.stat().st_mtime)
