import io
import json
import wave
from contextlib import closing

import av
import cv2
import numpy as np
import pytest

from referee.media import Frame, Video
from referee.web import playback
from referee.web.playback import ChunkedVideo
from tests.media.clips import SIZE, number_of, numbered, packet_spans, write_clip
from tests.web.games import TIMES


def frames_of(video, chunks):
    """(time, number) of each frame in those chunks."""
    found = []
    for chunk in chunks:
        packed = io.BytesIO(video.chunk(chunk))
        for time, size in json.loads(packed.readline()):
            picture = cv2.imdecode(np.frombuffer(packed.read(size), np.uint8), cv2.IMREAD_COLOR)
            found.append((round(time, 3), number_of(Frame.from_picture(picture))))
    return found


@pytest.mark.parametrize(
    ("name", "codec", "pix_fmt"),
    [("a.mp4", "libx264", "yuv420p"), ("a.mov", "libx265", "yuv420p10le"), ("a.mkv", "mjpeg", "yuvj420p")],
)
@pytest.mark.parametrize("chunks", [range(25), range(24, -1, -1)], ids=["forwards", "backwards"])
def test_every_frame_is_in_one_chunk_with_its_time(tmp_path, name, codec, pix_fmt, chunks):
    with closing(
        ChunkedVideo(Video(write_clip(tmp_path / name, len(TIMES), codec, times=TIMES, pix_fmt=pix_fmt)))
    ) as video:
        assert sorted(frames_of(video, chunks)) == [(time, number) for number, time in enumerate(TIMES)]
        assert video.describe()["last_frame_at"] == pytest.approx(TIMES[-1])


def test_a_rotated_video_is_upright(tmp_path):
    lying = [np.ascontiguousarray(np.rot90(numbered(number), -1)) for number in range(15)]
    path = write_clip(tmp_path / "a.mov", lying, setup=lambda stream: stream.set_display_rotation(90))
    with closing(ChunkedVideo(Video(path))) as video:
        assert (video.describe()["width"], video.describe()["height"]) == SIZE
        assert [number for _, number in frames_of(video, [0])] == list(range(15))


def test_a_video_that_breaks_off_ends_where_its_pictures_do(tmp_path):
    path = write_clip(tmp_path / "a.avi", 120, "mjpeg", pix_fmt="yuvj420p")
    path.write_bytes(path.read_bytes()[: sum(packet_spans(path)[44])])
    with closing(ChunkedVideo(Video(path))) as video:
        assert video.describe()["last_frame_at"] == pytest.approx(44 / 30)
        assert [number for _, number in frames_of(video, range(8))] == list(range(45))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_sound_keeps_its_time(tmp_path, monkeypatch, name):
    def beep_at_2_5(container, seconds):
        stream = container.add_stream("aac", 8000, layout="mono")
        time = np.arange(8000 * seconds) / 8000
        samples = (20000 * np.sin(time * 3000) * (abs(time - 2.75) < 0.25)).astype(np.int16)
        frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
        frame.sample_rate, frame.pts = 8000, 0
        container.mux(stream.encode(frame) + stream.encode())

    monkeypatch.setattr("tests.media.clips.add_sound", beep_at_2_5)
    monkeypatch.setattr(playback, "SOUND_CHUNK_S", 2)
    with Video(write_clip(tmp_path / name, 120, sound=4)) as video:
        chunks = [wave.open(io.BytesIO(playback.sound_chunk(video, number))) for number in range(4)]  # noqa: SIM115
    samples = np.frombuffer(b"".join(chunk.readframes(10**6) for chunk in chunks), "<i2")
    assert np.flatnonzero(samples > 10000)[[0, -1]] / playback.SAMPLE_RATE == pytest.approx([2.5, 3.0], abs=0.02)
