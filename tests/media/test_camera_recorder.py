from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from referee.errors import InputError
from referee.media import Block, Frame, Video
from referee.media.files.recorder import Recorder, recorded_seconds
from tests.media.clips import number_of, numbered


def film(recorder, numbers, start):
    for index, number in enumerate(numbers):
        recorder.write(Frame.from_picture(numbered(number), start + index / 25))


def contents(path, start=0.0):
    with Video(path) as video:
        return {number_of(frame): round(frame.time, 3) for frame in video.frames(start)}


def test_a_recording_survives_a_crash_and_is_carried_on_with_the_games_clock(tmp_path):
    crashed = tmp_path / "crashed.ts"
    with closing(Recorder(tmp_path / "game.ts")) as recorder:
        film(recorder, range(50), 0)
        crashed.write_bytes(recorder.path.read_bytes()[:-100])
    assert recorded_seconds(crashed) == pytest.approx(2, abs=0.15)
    with closing(Recorder(crashed)) as recorder:
        film(recorder, range(100, 150), 4)
    seen = contents(crashed)
    assert all(seen[number] == round(number / 25, 3) for number in [*range(48), *range(100, 150)])
    assert min(contents(crashed, 5)) == 125


def test_the_clock_outlasts_a_late_start_and_a_long_pause(tmp_path):
    with closing(Recorder(tmp_path / "game.ts")) as recorder:
        film(recorder, range(5), 7)
        film(recorder, range(5, 10), 4000)
    seen = contents(recorder.path)
    assert (seen[1], seen[6]) == (7.04, 4000.04)


@pytest.mark.parametrize("rate", [16_000, 44_100])
def test_sound_keeps_its_place_through_a_crash_and_a_long_pause(tmp_path, rate):
    def second(recorder, start):
        """With a beep half-way."""
        beep = (0.5 * np.sin(np.arange(rate // 25) * 2 * np.pi * 1000 / rate)).astype(np.float32)
        for index in range(25):
            time = start + index / 25
            recorder.write(Frame.from_picture(numbered(index), time), [Block(time, beep * (index == 12), rate)])

    crashed = tmp_path / "crashed.ts"
    with closing(Recorder(tmp_path / "game.ts", with_sound=True)) as recorder:
        second(recorder, 0)
        crashed.write_bytes(recorder.path.read_bytes())
    with closing(Recorder(crashed, with_sound=True)) as recorder:
        second(recorder, 3)
        second(recorder, 4000)
    with Video(crashed) as video:
        loud = [block.time for block in video.sound() if abs(block.samples).max() > 0.3]
    assert sorted({round(time - 0.49, 1) for time in loud}) == [0, 3, 4000]


def test_no_picture_waits_for_sound_that_never_comes(tmp_path):
    with closing(Recorder(tmp_path / "game.ts", with_sound=True)) as recorder:
        film(recorder, range(50), 0)
        assert len(contents(recorder.path)) >= 48


def test_it_stops_before_the_disk_is_full(tmp_path, monkeypatch):
    with closing(Recorder(tmp_path / "game.ts")) as recorder:
        film(recorder, range(10), 0)
        monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10**6))
        with pytest.raises(InputError, match=r"nearly full.* Free some space"):
            film(recorder, [10], 1)
    assert sorted(contents(recorder.path)) == list(range(10))


def test_a_camera_that_is_turned_upright_is_saved_between_bars(tmp_path):
    with closing(Recorder(tmp_path / "game.ts")) as recorder:
        for time, size in enumerate([(96, 64), (64, 96)]):
            recorder.write(Frame.from_picture(numbered(4095, size), time))
    with Video(tmp_path / "game.ts") as video:
        row = list(video.frames())[-1].picture()[32, :, 1]
    assert (row > 128).sum() == pytest.approx(64 * 64 / 96, abs=2)
