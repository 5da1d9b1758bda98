"""Find and open what shows a table now: a built-in or USB camera, or the stream of a phone's camera app."""

import errno
import re
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer

from referee.errors import InputError
from referee.media.devices.listing import Device, list_devices

#: A phone that has just woken up takes a few seconds to answer.
OPEN_TIMEOUT_S = 6.0
#: Once a camera streams, this much silence is a drop.
READ_TIMEOUT_S = 3.0
#: A driver that has not answered by now never will. It leaves time to answer the system's question about permission.
STUCK_S = 20.0
#: Best first. At 60 frames a second the exposure is short, so hands are sharp.
MODES = tuple(
    {"video_size": size, "framerate": rate}
    for size, rate in (("1280x720", "60"), ("1920x1080", "30"), ("1280x720", "30"), ("640x480", "30"))
)
#: A mode that gives fewer frames a second is not the one that was asked for. Dim light halves a rate at most.
SLOWEST_RATE = 12.0
#: A mode's rate is measured over this many frames.
MEASURED_FRAMES = 6
#: AVFoundation does not wait for a frame, so it is asked again after this long.
POLL_S = 0.002
SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "tcp", "udp")
#: A stream's address as people type it: a host that no file is named like, or any host with a port.
BARE_ADDRESS = re.compile(
    r"([^/@]+@)?(\d+(\.\d+){3}|[\w-]+\.local|localhost|([\w.-]+|\[[0-9a-f:]+\])(?=:\d))(:(?P<port>\d{2,5}))?([/?].*)?",
    re.IGNORECASE,
)
RTSP_PORTS = ("554", "8554")
STREAM_OPTIONS = {
    # Playlists and the file protocol are left out, so a stream cannot name other files or hosts.
    "protocol_whitelist": "http,https,tls,tcp,udp,rtp,rtsp,rtsps,rtmp",
    "format_whitelist": "mpjpeg,mjpeg,jpeg_pipe,rtsp,mpegts,flv,live_flv,matroska,mov,nut,avi,h264,hevc",
    "http_proxy": "",  # The phone is on the home network.
    "rtsp_flags": "prefer_tcp",  # Lost UDP packets would smear the picture.
    "analyzeduration": "500000",  # In microseconds. FFmpeg would study the stream for five seconds.
    "fpsprobesize": "0",
}
NOT_VIDEO = (av.HTTPClientError, av.InvalidDataError, av.EOFError)
#: DroidCam serves one viewer. It answers any other with a page that says so.
BUSY_PAGE = re.compile(rb"droidcam(_| is )busy", re.IGNORECASE)
#: That page comes within this many packets of 1 KiB.
PAGE_PACKETS = 32
#: Chooses the phone's own browser as the camera.
PHONE = "phone"
EXAMPLE_URL = "http://192.168.1.20:8080/video"
OTHER_SOURCES = f"or film with a phone: --camera {PHONE}"
BUSY = "Close the other program that uses it, such as a video call or a browser tab"


@dataclass(frozen=True)
class Backend:
    """One of FFmpeg's input devices: its name, how it spells a camera, and the options to try in turn."""

    format: str
    spelling: str
    modes: tuple[Mapping[str, str], ...]
    permission: str
    measured: bool = False
    """Whether it may accept a mode that it does not deliver."""


BACKENDS = {
    # The driver substitutes the nearest size and rate. USB 2 carries HD at these rates only as MJPEG.
    "linux": Backend(
        "v4l2",
        "{}",
        ({"input_format": "mjpeg", **MODES[0]}, MODES[2], {}),
        "Add yourself to the video group (sudo usermod -aG video $USER) and log in again",
    ),
    # Its default rate, 29.97, is one that few cameras offer, so every try names a rate.
    "darwin": Backend(
        "avfoundation",
        "{}:none",
        tuple({"pixel_format": "nv12", **mode} for mode in (*MODES, {"framerate": "30"})),
        "Allow your terminal in System Settings > Privacy & Security > Camera",
        measured=True,
    ),
    # Its default buffer holds one HD frame, and drops those that come while that one waits.
    "win32": Backend(
        "dshow",
        "video={}",
        tuple({"rtbufsize": "64M", **mode} for mode in (*MODES, {})),
        "Allow desktop apps in Settings > Privacy & security > Camera",
    ),
}


@dataclass(frozen=True)
class Camera:
    """`address` is a stream's URL, or what the system calls a device. `name` is fit to show.

    One that was `listed` is sought by its name whenever it is opened. Its address is a place in the system's list,
    which passes to another camera, or on macOS to the screen, when one is unplugged.
    """

    name: str
    address: str
    listed: bool = field(default=False, compare=False)

    @property
    def is_stream(self) -> bool:
        return is_url(self.address)

    def open(self) -> InputContainer:
        return self._open_stream() if self.is_stream else self._open_device()

    def _open_stream(self) -> InputContainer:
        try:
            return _open(self.address, None, STREAM_OPTIONS)
        except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
            advice = "wants a password. Put it in the address, as in http://name:password@192.168.1.20:8080/video"
        except av.FFmpegError as error:
            advice = "does not answer. Start the camera app, put both devices on the same Wi-Fi, and check the address"
            if isinstance(error, NOT_VIDEO) or error.errno in (errno.EIO, errno.EINVAL):
                advice = f"sends no video. Give the address of the stream, not of the app's page, such as {EXAMPLE_URL}"
                if self._says_busy():
                    advice = "is busy: it serves one viewer. Close the browser tab or the DroidCam client that shows it"
        raise InputError(f"{self.name} {advice}.")

    def _says_busy(self) -> bool:
        page, options = b"", STREAM_OPTIONS | {"format_whitelist": "data"}
        with suppress(av.FFmpegError), _open(self.address, "data", options) as answer:
            for packet in islice(answer.demux(), PAGE_PACKETS):
                page += bytes(packet)
        return bool(BUSY_PAGE.search(page))

    def _open_device(self) -> InputContainer:
        system, address = backend(), self.address
        absent = InputError(f"{self.name} is not connected. Plug it in, {OTHER_SOURCES}.")
        if self.listed and not (address := {name: at for at, name in list_devices(system.format)}.get(self.name, "")):
            raise absent
        rates: dict[float, Mapping[str, str]] = {}
        for mode in system.modes:
            try:
                container = _open(system.spelling.format(address), system.format, mode)
                if not system.measured or (rate := _delivered_rate(container)) >= SLOWEST_RATE:
                    return container
                container.close()
                rates.setdefault(rate, mode)
            except av.FFmpegError as error:
                if error.errno in (errno.EACCES, errno.EPERM):
                    raise InputError(f"Permission to use {self.name} is denied. {system.permission}.") from None
                if error.errno == errno.EBUSY:
                    raise InputError(f"{self.name} is busy. {BUSY}.") from None
                if error.errno in (errno.ENOENT, errno.ENODEV, errno.ENXIO):
                    raise absent from None
        with suppress(av.FFmpegError):
            if rates:
                return _open(system.spelling.format(address), system.format, rates[max(rates)])
        # macOS and Windows give the same error for every cause.
        raise InputError(f"{self.name} cannot be opened: it is busy, or not allowed. {BUSY}. {system.permission}.")


def backend() -> Backend:
    return BACKENDS.get(sys.platform, BACKENDS["linux"])


def is_phone(text: str | None) -> bool:
    return text is not None and text.strip().casefold() == PHONE


def is_url(text: str) -> bool:
    """Whether it is a stream's address, with or without its scheme."""
    return bool(re.match(r"[a-z][a-z0-9+]+://", text, re.IGNORECASE) or BARE_ADDRESS.fullmatch(text))


def list_cameras() -> list[Camera]:
    """This computer's cameras. A camera's number is its place in the list."""
    found: list[Device] = []
    asking = threading.Thread(target=lambda: found.extend(list_devices(backend().format)), daemon=True)
    asking.start()
    asking.join(STUCK_S)
    if asking.is_alive():
        raise InputError(f"A camera's driver does not respond. Plug the cameras in again, {OTHER_SOURCES}.")
    return [Camera(name, address, listed=True) for address, name in found]


def find_camera(wanted: str) -> Camera | None:
    """The camera with this number, URL, device path or name, or None if the text is none of those."""
    wanted = wanted.strip()
    if bare := BARE_ADDRESS.fullmatch(wanted):
        wanted = f"{'rtsp' if bare['port'] in RTSP_PORTS else 'http'}://{wanted}"
    if is_url(wanted):
        scheme, rest = wanted.split("://", 1)
        if scheme.lower() not in SCHEMES:
            raise InputError(f"{scheme}:// is not a kind of camera stream. Use one of {', '.join(SCHEMES)}.")
        without_secrets = re.sub(r"^[^/]*@|\?.*", "", rest)
        return Camera(f"{scheme}://{without_secrets}", f"{scheme.lower()}://{rest}")
    if re.fullmatch(r"/dev/(video\d+|v4l/.+)", wanted):
        return Camera(wanted, wanted)
    cameras = list_cameras()
    if not re.fullmatch(r"[0-9]{1,4}", wanted):
        return next((camera for camera in cameras if wanted.casefold() in camera.name.casefold()), None)
    if int(wanted) < len(cameras):
        return cameras[int(wanted)]
    if cameras:
        choice = ", ".join(f"{number} ({camera.name})" for number, camera in enumerate(cameras))
        raise InputError(f"There is no camera {wanted}. Choose one of {choice}.")
    # Linux lists only the cameras that it may open.
    if sys.platform == "linux" and (device := Path(f"/dev/video{int(wanted)}")).exists():
        return Camera(str(device), str(device))
    raise InputError(f"No camera was found. Plug one in, {OTHER_SOURCES}.")


def _delivered_rate(container: InputContainer) -> float:
    """In frames a second, by their timestamps, or 0 if they do not come."""
    stamps, deadline = list[float](), time.monotonic() + READ_TIMEOUT_S
    while len(stamps) < MEASURED_FRAMES and time.monotonic() < deadline:
        try:
            packet = next(container.demux(container.streams.video))
        except av.BlockingIOError:
            time.sleep(POLL_S)
        except (av.FFmpegError, StopIteration):
            break
        else:
            stamps += [float(packet.pts * packet.time_base)] if packet.pts is not None and packet.time_base else []
    return (len(stamps) - 1) / span if stamps and (span := stamps[-1] - stamps[0]) > 0 else 0.0


def _open(address: str, format: str | None, options: Mapping[str, str]) -> InputContainer:
    timeout = OPEN_TIMEOUT_S, READ_TIMEOUT_S
    return av.open(address, "r", format, container_options=dict(options), timeout=timeout, metadata_errors="replace")
