"""Find and open a built-in or USB camera, or the network stream of a phone's camera app."""

import errno
import re
import sys
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer

from referee.errors import InputError
from referee.media.devices.listing import list_devices

OPEN_TIMEOUT_S = 6.0  # A phone that has just woken up takes a few seconds to answer.
READ_TIMEOUT_S = 3.0  # A camera that sends nothing for this long is disconnected.
DRIVER_TIMEOUT_S = 20.0  # A driver that takes longer has hung. This leaves time to answer a permission prompt.
# Best first. At 60 frames a second the exposure is short, so hands are sharp.
MODES = tuple(
    {"video_size": size, "framerate": rate}
    for size, rate in (("1280x720", "60"), ("1920x1080", "30"), ("1280x720", "30"), ("640x480", "30"))
)
MIN_RATE = 12.0  # A mode that delivers less is not the one that was asked for. Dim light halves a rate at most.
MEASURED_FRAMES = 6  # A mode's rate is measured over this many frames.
POLL_S = 0.002  # AVFoundation does not block for a frame, so it is polled.
SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "tcp", "udp")
# An address without a scheme: a host that cannot be mistaken for a file name, or any host with a port.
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
    "analyzeduration": "500000",  # In microseconds. FFmpeg would probe the stream for five seconds.
    "fpsprobesize": "0",
}
NOT_VIDEO = (av.HTTPClientError, av.InvalidDataError, av.EOFError)
BUSY_PAGE = re.compile(rb"droidcam(_| is )busy", re.IGNORECASE)  # What DroidCam answers to a second viewer.
PAGE_PACKETS = 32  # That page fits in this many packets of 1 KiB.
PHONE = "phone"  # The camera name that selects a phone's browser.
EXAMPLE_URL = "http://192.168.1.20:8080/video"
OTHER_SOURCES = f"or film with a phone: --camera {PHONE}"
BUSY = "Close the other program that uses it, such as a video call or a browser tab"


@dataclass(frozen=True)
class Backend:
    """One of FFmpeg's input devices: its name, the template of a camera's address, and the options to try in turn."""

    format: str
    template: str
    modes: tuple[Mapping[str, str], ...]
    permission: str
    verify_rate: bool = False  # Whether it may accept a mode that it does not deliver.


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
        verify_rate=True,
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
    """`address` is a stream's URL, or the system's identifier of a device. `name` contains no password.

    A `listed` camera is looked up by name whenever it is opened. Its address is an index into the system's list,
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
                if self._reports_busy():
                    advice = "is busy: it serves one viewer. Close the browser tab or the DroidCam client that shows it"
        raise InputError(f"{self.name} {advice}.")

    def _reports_busy(self) -> bool:
        page, options = b"", STREAM_OPTIONS | {"format_whitelist": "data"}
        with suppress(av.FFmpegError), _open(self.address, "data", options) as answer:
            for packet in islice(answer.demux(), PAGE_PACKETS):
                page += bytes(packet)
        return bool(BUSY_PAGE.search(page))

    def _open_device(self) -> InputContainer:
        system, address = backend(), self.address
        absent = InputError(f"{self.name} is not connected. Plug it in, {OTHER_SOURCES}.")
        if self.listed and not (address := list_devices(system.format).get(self.name, "")):
            raise absent
        rates: dict[float, Mapping[str, str]] = {}
        for mode in system.modes:
            try:
                container = _open(system.template.format(address), system.format, mode)
                if not system.verify_rate or (rate := _delivered_rate(container)) >= MIN_RATE:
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
                return _open(system.template.format(address), system.format, rates[max(rates)])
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
    """This computer's cameras. A camera's number is its index in the list."""
    found: dict[str, str] = {}
    thread = threading.Thread(target=lambda: found.update(list_devices(backend().format)), daemon=True)
    thread.start()
    thread.join(DRIVER_TIMEOUT_S)
    if thread.is_alive():
        raise InputError(f"A camera's driver does not respond. Plug the cameras in again, {OTHER_SOURCES}.")
    return [Camera(name, address, listed=True) for name, address in found.items()]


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


def poll_packets(
    container: InputContainer, streams: Sequence[av.stream.Stream], stop: Callable[[], bool]
) -> Generator[av.Packet, None, None]:
    """A camera's packets, until it ends or fails, or `stop` returns True."""
    while not stop():
        try:
            with closing(container.demux(streams)) as packets:  # type: ignore[type-var]
                while not stop():
                    if (packet := next(packets)).size:  # Linux gives an empty packet for a damaged frame.
                        yield packet
        except av.BlockingIOError:
            time.sleep(POLL_S)
        except (av.FFmpegError, StopIteration):
            return


def _delivered_rate(container: InputContainer) -> float:
    """The frame rate according to the timestamps, or 0 if no frames arrive."""
    deadline = time.monotonic() + READ_TIMEOUT_S
    with closing(poll_packets(container, container.streams.video, lambda: time.monotonic() > deadline)) as packets:
        first = islice(packets, MEASURED_FRAMES)
        stamps = [float(p.pts * p.time_base) for p in first if p.pts is not None and p.time_base]
    return (len(stamps) - 1) / span if stamps and (span := stamps[-1] - stamps[0]) > 0 else 0.0


def _open(address: str, format: str | None, options: Mapping[str, str]) -> InputContainer:
    timeout = OPEN_TIMEOUT_S, READ_TIMEOUT_S
    return av.open(address, "r", format, container_options=dict(options), timeout=timeout, metadata_errors="replace")
