"""Stand-ins for FFmpeg's devices, with the habits that their source shows, and a stream that has sound."""

import errno
import subprocess
import sys
import threading
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import pytest

from referee.errors import InputError
from referee.media.devices import cameras, listing
from referee.media.devices.cameras import Camera, list_cameras
from referee.media.devices.capture import open_source
from referee.media.devices.stream import Stream
from tests.live.rig import rigged, wait_for
from tests.live.streams import phone
from tests.media.clips import PATCHES, chart, number_of, numbered, patches_of, write_clip

WEBCAM = Camera("Webcam", "/dev/video0")


class Driver:
    """Lends its own memory as packets and takes it back when closed, as v4l2 does, and is not always ready.

    After its pictures it may `hang`, which no timeout of FFmpeg's ends.
    """

    def __init__(self, path, hang=False):
        self._file, self._hang, self._lent, self._ready = av.open(path), hang, [], False
        self._packets = self._file.demux()
        self.streams, self.format, self.duration = self._file.streams, self._file.format, None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for memory in self._lent:
            memory[:] = bytes(len(memory))

    def demux(self, _):
        self._ready = not self._ready
        if not self._ready:
            av.error.err_check(-errno.EAGAIN)
        if not (read := next(self._packets)).size:
            threading.Event().wait(None if self._hang else 0)
            return
        self._lent.append(bytearray(bytes(read)))
        for packet in (av.Packet(), av.Packet(self._lent[-1])):  # The first is a damaged frame.
            packet.stream, packet.pts, packet.time_base = read.stream, read.pts, read.time_base
            yield packet
        av.error.err_check(-errno.EAGAIN)


@pytest.mark.parametrize("layout", ["yuv420p", "nv12", "yuyv422"])
def test_frames_are_planes_that_outlive_their_device(tmp_path, monkeypatch, layout):
    driver = Driver(write_clip(tmp_path / "raw.nut", [chart((128, 64))] * 3, "rawvideo", pix_fmt=layout))
    monkeypatch.setattr(Camera, "open", lambda _: driver)
    with closing(Stream(WEBCAM, 30)) as stream:
        frames = list(stream)
    assert [frame.time for frame in frames] == pytest.approx([0, 1 / 30, 2 / 30], abs=0.001)
    assert len(frames[0].planes) == 3
    assert all(abs(patches_of(frame.picture()) - PATCHES).max() < 6 for frame in frames)


def test_a_driver_that_hangs_in_a_read_is_a_drop_and_lets_the_program_end(tmp_path):
    script = f"""
from tests.media.devices.test_drivers import *
Camera.open = lambda _: Driver({str(write_clip(tmp_path / "raw.nut", 2, "rawvideo"))!r}, hang=True)
connection = sys.modules["referee.media.devices.stream"]
connection.READ_TIMEOUT_S, connection.CLOSE_TIMEOUT_S = 0.5, 0.01
with closing(Stream(WEBCAM, 30)) as stream:
    print(len(list(stream)))
left_open = Stream(WEBCAM, 30)
"""
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root, timeout=60, text=True) == "2\n"


def test_a_driver_that_hangs_at_once_is_named(monkeypatch):
    freed = threading.Event()
    for module in ("cameras", "stream"):
        monkeypatch.setattr(f"referee.media.devices.{module}.DRIVER_TIMEOUT_S", 0.05)
    monkeypatch.setattr(av, "enumerate_input_devices", lambda _: freed.wait() and [])
    monkeypatch.setattr(av, "open", lambda *_, **__: freed.wait() and av.error.err_check(-errno.ENODEV))
    for job in (list_cameras, lambda: Stream(WEBCAM, 30)):
        with pytest.raises(InputError, match=r"does not respond\. Plug"):
            job()
    freed.set()


def test_a_streams_own_sound_is_on_the_clock_of_its_pictures(tmp_path):
    """The stream's clock stands at 5 s when it begins, and a click sounds with frame 15."""
    with av.open(tmp_path / "clip.mkv", "w") as container:
        pictures, sound = container.add_stream("mjpeg", 30), container.add_stream("pcm_s16le", 9000, layout="stereo")
        pictures.width, pictures.height, pictures.pix_fmt = 96, 64, "yuvj420p"
        for number in range(30):
            picture = av.VideoFrame.from_ndarray(numbered(number), "bgr24")
            block = av.AudioFrame.from_ndarray(np.full((1, 600), 9000 * (number == 15), np.int16), "s16", "stereo")
            picture.pts, block.pts, block.sample_rate = 150 + number, 300 * (150 + number), 9000
            block.time_base = Fraction(1, 9000)
            container.mux(pictures.encode(picture) + sound.encode(block))
    with phone(clip=(tmp_path / "clip.mkv").read_bytes()) as app, closing(open_source(f"{app.url}/clip", 30)) as source:
        source.sound.open()  # A recording waits for its reader, so no more than its first frames have passed.
        frames = [wait_for(lambda: source.next(0.05)) for _ in range(30)]
        (click,) = (block for block in source.sound.read() if block.samples.any())
    assert (number_of(frames[15]), click.time) == (15, pytest.approx(frames[15].time, abs=0.002))


@pytest.mark.parametrize(("rates", "chosen"), [([5, 5, 30, 30, 30], 30), ([5, 10, 5, 5, 5], 10)])
def test_macos_passes_over_a_mode_that_it_accepts_and_does_not_deliver(tmp_path, monkeypatch, rates, chosen):
    clips = {rate: write_clip(tmp_path / f"{rate}.nut", 8, "rawvideo", rate=rate) for rate in set(rates)}
    modes = cameras.BACKENDS["darwin"].modes
    monkeypatch.setattr(cameras, "backend", lambda: cameras.BACKENDS["darwin"])
    monkeypatch.setattr(cameras, "_open", lambda _, __, mode: av.open(clips[rates[modes.index(mode)]]))
    with WEBCAM.open() as container:
        assert container.streams.video[0].guessed_rate == chosen


def test_macos_runs_its_run_loop_while_a_session_does(monkeypatch):
    turns = []
    library = SimpleNamespace(CFRunLoopRunInMode=lambda mode, seconds, _: turns.append((mode, seconds.value)))
    monkeypatch.setattr(listing, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(listing, "_core_foundation", lambda: (library, "default mode"))
    with rigged(None, [], begin="setup"):
        assert wait_for(lambda: turns)[0] == ("default mode", 0)
