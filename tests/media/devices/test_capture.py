import socket
import threading
import time
from contextlib import closing
from itertools import pairwise

import pytest

from referee.errors import InputError
from referee.media import Frame, Video
from referee.media.devices.capture import LOST_AFTER_S, MAX_LAG_S, Backlog, open_source
from referee.vision.detect.locator import MAX_GAP_S
from tests.live.rig import wait_for
from tests.live.streams import phone
from tests.media.clips import number_of, numbered, write_clip


def drained(source):
    frames = []
    while not source.ended:
        frames += filter(None, [source.next(0.05)])
    return [(number_of(frame), round(frame.time, 3)) for frame in frames]


def test_a_file_gives_the_judges_frames_and_never_early(tmp_path):
    clip = write_clip(tmp_path / "clip.mp4", 40, rate=60)
    with Video(clip) as video, closing(open_source(str(clip), 30)) as source:
        expected = [(number_of(frame), round(frame.time, 3)) for frame in video.frames(max_rate=30)]
        began = time.monotonic()
        assert drained(source) == expected
        assert time.monotonic() - began >= expected[-1][1] - 0.001
        source.rewind(10)
        assert drained(source) == expected


def test_a_stream_keeps_its_own_timestamps_and_a_served_recording_ends(tmp_path):
    times = [0, 0.033, 0.1, 0.117, 0.25, 0.3, 0.41, 0.45]
    clip = write_clip(tmp_path / "clip.mkv", len(times), times=times)
    with phone(clip=clip.read_bytes()) as app, closing(open_source(f"{app.url}/clip", 30)) as source:
        assert drained(source) == list(enumerate(times))


def test_a_fast_stream_without_an_end_is_thinned_to_the_judges_rate(tmp_path):
    clip = write_clip(tmp_path / "clip.ts", 120, rate=60)

    def send():
        with server.accept()[0] as connection:
            connection.sendall(clip.read_bytes())

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=send, daemon=True).start()
        with closing(open_source(f"tcp://127.0.0.1:{server.getsockname()[1]}", 30)) as source:
            frames = [wait_for(lambda: source.next(0.05))]
            while number_of(frames[-1]) < 118:
                frames.append(wait_for(lambda: source.next(0.05)))
            assert not source.ended
            server.close()
    assert all(frame.time == pytest.approx(number_of(frame) / 60, abs=0.001) for frame in frames)
    assert {number_of(later) - number_of(one) for one, later in pairwise(frames[40:])} == {2}


def test_a_stream_that_drops_is_reconnected_and_its_clock_runs_on():
    with phone(numbered(1)) as app, closing(open_source(f"{app.url}/video", 30)) as source:
        frames = [wait_for(lambda: source.next(0.05))]
        app.on = False
        assert app.url in wait_for(lambda: source.lost)
        app.picture, app.on = numbered(2), True
        while number_of(frames[-1]) != 2:
            frames.append(wait_for(lambda: source.next(0.05)))
        wait_for(lambda: not source.lost)
        # Pictures come late, so whatever happens now is shown by a frame that is still to come.
        assert source.latest.time < source.time_of(time.monotonic())
    assert not source.warnings
    assert all(one.time < other.time for one, other in pairwise(frames))
    assert frames[-1].time - frames[-2].time >= LOST_AFTER_S


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/locked", "wants a password"),
        ("/nothing", "sends no video"),
        ("/page", "sends no video"),
        ("/list", "no video"),
        ("/busy", "is busy: it serves one viewer"),
    ],
)
def test_an_address_that_is_no_stream_is_explained(path, message):
    playlist = b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:1,\nvideo\n"
    busy = b"<html>" + b" " * 5000 + b'<h5 id="droidcam_busy">DroidCam is Busy</h5></html>'  # With status 200.
    with (
        phone(page=b"<html>My camera</html>", list=playlist, busy=busy) as app,
        pytest.raises(InputError, match=message),
    ):
        open_source(app.url + path, 30)


def test_a_phone_that_does_not_answer_is_explained():
    with socket.socket() as silent, pytest.raises(InputError, match=r"does not answer\. Start the camera app"):
        silent.bind(("127.0.0.1", 0))
        open_source(f"http://127.0.0.1:{silent.getsockname()[1]}/video", 30)


def backed_up(numbers):
    backlog = Backlog()
    for index, number in enumerate(numbers):
        backlog.put(Frame.from_picture(numbered(number), index / 30))
    return list(iter(lambda: backlog.take(0), None))


def test_a_reader_that_falls_behind_loses_idle_frames_and_keeps_those_of_a_grab():
    frames = backed_up([0] * 60 + list(range(1, 31)) + [30] * 60)
    assert [number_of(frame) for frame in frames if 2 <= frame.time < 3] == list(range(1, 31))
    assert len(frames) < 70
    assert max(other.time - one.time for one, other in pairwise(frames)) < MAX_GAP_S


def test_a_reader_that_is_far_behind_loses_the_oldest_frames():
    frames = backed_up(range(600))
    assert number_of(frames[-1]) == 599
    assert frames[-1].time - frames[0].time <= MAX_LAG_S
