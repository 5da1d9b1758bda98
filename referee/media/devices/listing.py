"""List this computer's cameras, without the screens, microphones and metadata nodes that FFmpeg also lists."""

import ctypes
import os
import re
import struct
import sys
from contextlib import suppress
from functools import cache

import av
import av.logging

# Linux's `struct v4l2_capability`, of which `capabilities` and `device_caps` are read, and the request that fills it.
CAPABILITY, VIDIOC_QUERYCAP = struct.Struct("84xII12x"), 0x80685600
VIDEO_CAPTURE, HAS_DEVICE_CAPS = 0x1, 0x80000000
# In DirectShow's log, each device has its name and its kinds on one line, and its address on the next.
LOGGED_DEVICE = re.compile(r'^"(.*)" \((.*)\)\n +Alternative name "(.*)"$', re.MULTILINE)
CORE_FOUNDATION = "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation"


def list_devices(format: str) -> dict[str, str]:
    """Each camera's address by its name, which is made unique. Virtual cameras come last."""
    try:
        found = [
            (device.description or device.name, device.name)
            for device in av.enumerate_input_devices(format)
            if "video" in (device.media_types or ["video"]) and not device.description.startswith("Capture screen")
        ]
    except (av.FFmpegError, ValueError):
        found = _logged_by_directshow() if format == "dshow" else []
    if format == "v4l2":  # These come in directory order.
        found = sorted((pair for pair in found if _captures_video(pair[1])), key=lambda pair: (len(pair[1]), pair[1]))
    found.sort(key=lambda pair: "virtual" in pair[0].casefold() or pair[1].startswith("@device_sw_"))
    names = [name for name, _ in found]
    return {
        f"{name} #{names[: index + 1].count(name)}" if names.count(name) > 1 else name: address
        for index, (name, address) in enumerate(found)
    }


def refresh_devices() -> None:
    """Call this often on the main thread. macOS learns of cameras that come and go only in that thread's run loop."""
    if sys.platform == "darwin":
        library, mode = _core_foundation()
        library.CFRunLoopRunInMode(mode, ctypes.c_double(0), ctypes.c_bool(False))


@cache
def _core_foundation() -> tuple[ctypes.CDLL, ctypes.c_void_p]:
    library = ctypes.CDLL(CORE_FOUNDATION)
    return library, ctypes.c_void_p.in_dll(library, "kCFRunLoopDefaultMode")


def _captures_video(address: str) -> bool:
    """FFmpeg checks the capabilities of the whole camera, so it also lists the node that gives only metadata."""
    if sys.platform == "win32":
        return True
    import fcntl

    try:
        with open(os.open(address, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as node:  # noqa: PTH123
            whole, own = CAPABILITY.unpack(fcntl.ioctl(node, VIDIOC_QUERYCAP, bytes(CAPABILITY.size)))
    except OSError:
        return True  # Opening it will name the cause.
    return bool((own if whole & HAS_DEVICE_CAPS else whole) & VIDEO_CAPTURE)


def _logged_by_directshow() -> list[tuple[str, str]]:
    """Names and addresses. FFmpeg discards its whole list if there is no microphone, but still logs the cameras."""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.INFO)
    try:
        with av.logging.Capture() as logs, suppress(av.FFmpegError):  # Listing always ends in an error.
            av.open("dummy", "r", "dshow", container_options={"list_devices": "true"})
    finally:
        av.logging.set_level(level)
    devices = LOGGED_DEVICE.findall("".join(message for *_, message in logs))
    return [(name, address) for name, kinds, address in devices if "video" in kinds]
