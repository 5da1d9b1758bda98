"""No camera is needed: FFmpeg's devices are stood in for, so these show what is asked of them and what users read."""

import errno
from types import SimpleNamespace

import av
import pytest

from referee.errors import InputError
from referee.media.devices.cameras import Camera, find_camera, list_cameras


@pytest.fixture
def system(monkeypatch):
    def pretend(platform, devices=(), refusals=()):
        """Each try to open a device meets the next of `refusals`, and then one succeeds. Returns the tries."""
        tries, left = [], list(refusals)

        def open_device(address, mode, format, container_options, **_):
            tries.append((format, address, container_options))
            if left:
                av.error.err_check(-left.pop(0))
            return "opened"

        listed = [SimpleNamespace(name=n, description=d, media_types=kinds) for n, d, kinds in devices]
        monkeypatch.setattr("sys.platform", platform)
        monkeypatch.setattr(av, "enumerate_input_devices", lambda _: listed)
        monkeypatch.setattr(av, "open", open_device)
        return tries

    return pretend


@pytest.mark.parametrize(
    ("platform", "device", "format", "address"),
    [
        ("linux", "/dev/video2", "v4l2", "/dev/video2"),
        ("darwin", "1", "avfoundation", "1:none"),
        ("win32", "@device_pnp_x", "dshow", "video=@device_pnp_x"),
    ],
)
def test_a_high_frame_rate_is_asked_for_first_and_then_less(system, platform, device, format, address):
    tries = system(platform, refusals=[errno.EIO, errno.EINVAL])
    assert Camera("Webcam", device).open() == "opened"
    assert [one[:2] for one in tries] == [(format, address)] * 3
    assert [options["framerate"] for *_, options in tries[:2]] == ["60", "30"]


def test_cameras_are_listed_by_name_without_screens_and_microphones(system):
    devices = [("1", "USB Camera", ["video"]), ("0", "FaceTime HD", ["video"]), ("2", "Capture screen 0", ["video"])]
    system("darwin", [*devices, ("0", "Microphone", ["audio"])])
    assert [camera.name for camera in list_cameras()] == ["FaceTime HD", "USB Camera"]
    assert find_camera("1") == find_camera("usb") == Camera("USB Camera", "1")
    assert find_camera("game.mp4") is None
    with pytest.raises(InputError, match=r"no camera 2\. Choose one of 0 \(FaceTime HD\), 1 \(USB Camera\)"):
        find_camera("2")


@pytest.mark.parametrize(
    ("platform", "refusals", "message"),
    [
        ("linux", [errno.EBUSY], "Webcam is busy. Close the other program"),
        ("linux", [errno.EACCES], "denied. Add yourself to the video group"),
        ("linux", [errno.ENOENT], "not connected. Plug it in"),
        ("darwin", [errno.EIO] * 5, "busy, or not allowed. Close the other .* Privacy & Security > Camera"),
        ("win32", [errno.EIO] * 5, "busy, or not allowed. Close the other .* Allow desktop apps"),
    ],
)
def test_a_refusal_names_its_remedy(system, platform, refusals, message):
    system(platform, refusals=refusals)
    with pytest.raises(InputError, match=message):
        Camera("Webcam", "0").open()


def test_with_no_camera_a_phone_is_suggested(system):
    system("win32")
    with pytest.raises(InputError, match=r"No camera was found\. Plug one in, or give --camera the address"):
        find_camera("0")


def test_a_stream_is_named_without_its_password():
    camera = find_camera("RTSP://ana:secret@127.0.0.1:8554/live?key=secret")
    assert camera == Camera("RTSP://127.0.0.1:8554/live", "rtsp://ana:secret@127.0.0.1:8554/live?key=secret")
    with pytest.raises(InputError, match="not a kind of camera stream"):
        find_camera("file:///game.mp4")
