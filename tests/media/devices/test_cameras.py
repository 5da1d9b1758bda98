"""No camera is needed: FFmpeg's devices are stood in for, so these show what is asked of them and what users read."""

import errno
import os
import struct
import subprocess
import sys
from types import SimpleNamespace

import av
import pytest

from referee.errors import InputError
from referee.media import libraries as native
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

        def listed(_):
            return [SimpleNamespace(name=n, description=d, media_types=kinds) for n, d, kinds in devices]

        monkeypatch.setattr("sys.platform", platform)
        monkeypatch.setattr(av, "enumerate_input_devices", listed)
        monkeypatch.setattr(av, "open", open_device)
        monkeypatch.setattr("referee.media.devices.cameras._delivered_rate", lambda _: 30)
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
    devices = [("0", "FaceTime HD", ["video"]), ("1", "USB Camera", ["video"]), ("2", "Capture screen 0", ["video"])]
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
    with pytest.raises(InputError, match=r"No camera was found\. Plug one in, or film with a phone: --camera phone"):
        find_camera("0")


def test_a_stream_is_named_without_its_password():
    camera = find_camera("RTSP://ana:secret@127.0.0.1:8554/live?key=secret")
    assert camera == Camera("RTSP://127.0.0.1:8554/live", "rtsp://ana:secret@127.0.0.1:8554/live?key=secret")
    with pytest.raises(InputError, match="not a kind of camera stream"):
        find_camera("file:///game.mp4")


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("192.168.1.20:8080/video", "http://192.168.1.20:8080/video"),
        (" 192.168.1.20/video?640x480 ", "http://192.168.1.20/video?640x480"),
        ("ana:secret@Pixel.local:4747/video", "http://ana:secret@Pixel.local:4747/video"),
        ("pixel:8554/live", "rtsp://pixel:8554/live"),
        ("[fe80::1]:8080/video", "http://[fe80::1]:8080/video"),
        ("2024.12.24.mp4", None),
        ("games/12:30.mp4", None),
        ("game 12:30", None),
        (r"C:\games\1.mp4", None),
    ],
)
def test_an_address_needs_no_scheme(system, typed, address):
    system("linux")
    assert getattr(find_camera(typed), "address", None) == address


def test_linux_lists_no_metadata_node(system, monkeypatch, tmp_path):
    """As uvcvideo answers: both nodes have the whole camera's `capabilities`, and each its own `device_caps`."""
    fcntl = pytest.importorskip("fcntl")
    answers = {"video10": (0x04000001, 0), "video1": (0x84A00001, 0x04A00000), "video0": (0x84A00001, 0x04200001)}
    for name, capabilities in answers.items():
        (tmp_path / name).write_bytes(struct.pack("16s32s32sI2I12x", b"uvcvideo", b"Webcam", b"usb", 1, *capabilities))

    def ioctl(node, request, buffer):
        assert request == 2 << 30 | len(buffer) << 16 | ord("V") << 8  # _IOR('V', 0, struct v4l2_capability)
        return os.read(node.fileno(), len(buffer))

    monkeypatch.setattr(fcntl, "ioctl", ioctl)
    system("linux", [(str(tmp_path / name), name, []) for name in answers])
    assert [camera.name for camera in list_cameras()] == ["video0", "video10"]


REAL, VIRTUAL = r"@device_pnp_\\?\usb#vid_04f2&pid_b6be#{65e8773d}\global", r"@device_sw_{860BB310}\{A3FCE0F5}"


def test_windows_lists_real_cameras_first(system):
    system("win32", [(VIRTUAL, "ManyCam", []), (REAL, "Webcam", ["video"]), ("@device_cm_", "Array", ["audio"])])
    assert [camera.name for camera in list_cameras()] == ["Webcam", "ManyCam"]


def test_windows_finds_its_cameras_without_a_microphone(monkeypatch):
    """`dshow_get_device_list` returns the error of its second, audio pass. `list_devices` logs in these pieces."""

    def log_devices(address, mode, format, container_options):
        assert (format, container_options) == ("dshow", {"list_devices": "true"})
        for name, address in [("OBS Virtual Camera", VIRTUAL), ('Caméra "HD" (avant)', REAL)]:
            for piece in (f'"{name}"', " (video", ")", "\n", f'  Alternative name "{address}"\n'):
                av.logging.log(av.logging.INFO, "dshow", piece)
        av.logging.log(av.logging.ERROR, "dshow", "Could not enumerate audio only devices (or none found).\n")
        raise av.ExitError(1414092869, "Immediate exit requested")

    monkeypatch.setattr("sys.platform", "win32")
    monkeypatch.setattr(av, "enumerate_input_devices", lambda _: av.error.err_check(-errno.EIO))
    monkeypatch.setattr(av, "open", log_devices)
    assert list_cameras() == [Camera('Caméra "HD" (avant)', REAL), Camera("OBS Virtual Camera", VIRTUAL)]
    assert av.logging.get_level() is None


@pytest.mark.parametrize(
    ("before", "after", "opened"),
    [
        (["FaceTime", "USB"], ["FaceTime", "Capture screen 0"], None),
        (["FaceTime", "USB"], ["FaceTime", "Ana's iPhone"], None),
        (["USB", "USB"], ["USB", "Capture screen 0"], None),
        (["FaceTime", "USB"], ["USB", "FaceTime"], "0:none"),
    ],
)
def test_a_lost_camera_is_sought_by_its_name(system, before, after, opened):
    """AVFoundation numbers whatever is there just now, and then the screens."""

    def plug_in(names):
        return system("darwin", [(str(number), name, ["video"]) for number, name in enumerate(names)])

    plug_in(before)
    camera, tries = find_camera("1"), plug_in(after)
    if opened:
        camera.open()
    else:
        with pytest.raises(InputError, match="is not connected"):
            camera.open()
    assert [address for _, address, _ in tries] == [opened] * bool(opened)


def test_macos_does_not_warn_of_duplicate_classes(tmp_path):
    """The runtime writes to the descriptor while the second library loads."""
    warning = "objc[7]: Class AVFFrameReceiver is implemented in both /av/a.dylib (0x1) and /cv2/b.dylib (0x2). This"
    (tmp_path / "av.py").write_text("")
    (tmp_path / "cv2.py").write_text(f"import os; os.write(2, b'{warning} may cause crashes.\\nSomething else\\n')")
    script = (
        f"import runpy, sys; sys.platform = 'darwin'; runpy.run_path({native.__file__!r}); print(1, file=sys.stderr)"
    )
    told = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert told.stderr == "Something else\n1\n"
