"""This computer's cameras, without what FFmpeg lists besides them."""

import ctypes
import os
import re
import struct
import sys
from collections import Counter
from functools import cache
from typing import NamedTuple

import av
import av.logging

#: Linux's `struct v4l2_capability`, of which `capabilities` and `device_caps` are read, and the request that fills it.
CAPABILITY, VIDIOC_QUERYCAP = struct.Struct("84xII12x"), 0x80685600
VIDEO_CAPTURE, HAS_DEVICE_CAPS = 0x1, 0x80000000
#: In DirectShow's log, each device has its name and its kinds on one line, and its address on the next.
LOGGED_DEVICE = re.compile(r'^"(.*)" \((.*)\)\n +Alternative name "(.*)"$', re.MULTILINE)
CORE_FOUNDATION = "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation"


class Device(NamedTuple):
    address: str
    name: str


def list_devices(format: str) -> list[Device]:
    """Real cameras come before those that programs make up. No two have the same name."""
    try:
        found = [
            Device(device.name, device.description or device.name)
            for device in av.enumerate_input_devices(format)
            if "video" in (device.media_types or ["video"]) and not device.description.startswith("Capture screen")
        ]
    except (av.FFmpegError, ValueError):
        found = _logged_by_directshow() if format == "dshow" else []
    if format == "v4l2":  # These come in the order of the folder.
        found = sorted(filter(_gives_pictures, found), key=lambda device: (len(device.address), device.address))
    found.sort(key=lambda device: device.address.startswith("@device_sw_") or "virtual" in device.name.casefold())
    names = [device.name for device in found]
    alike = Counter(names)
    return [
        Device(address, f"{name} #{names[: place + 1].count(name)}" if alike[name] > 1 else name)
        for place, (address, name) in enumerate(found)
    ]


def refresh_devices() -> None:
    """Call this often on the main thread. macOS learns of cameras that come and go only in that thread's run loop."""
    if sys.platform == "darwin":
        library, mode = _core_foundation()
        library.CFRunLoopRunInMode(mode, ctypes.c_double(0), ctypes.c_bool(False))


@cache
def _core_foundation() -> tuple[ctypes.CDLL, ctypes.c_void_p]:
    library = ctypes.CDLL(CORE_FOUNDATION)
    return library, ctypes.c_void_p.in_dll(library, "kCFRunLoopDefaultMode")


def _gives_pictures(device: Device) -> bool:
    """FFmpeg asks what the whole camera can do, so it also lists the node that gives only the frames' metadata."""
    if sys.platform == "win32":
        return True
    import fcntl

    try:
        with open(os.open(device.address, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as node:  # noqa: PTH123
            whole, own = CAPABILITY.unpack(fcntl.ioctl(node, VIDIOC_QUERYCAP, bytes(CAPABILITY.size)))
    except OSError:
        return True  # Opening it will name the cause.
    return bool((own if whole & HAS_DEVICE_CAPS else whole) & VIDEO_CAPTURE)


def _logged_by_directshow() -> list[Device]:
    """FFmpeg throws its whole list away if there is no microphone, but still logs the cameras."""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.INFO)
    with av.logging.Capture() as logs:
        try:
            av.open("dummy", "r", "dshow", container_options={"list_devices": "true"})
        except av.FFmpegError:  # As it always ends.
            pass
        finally:
            av.logging.set_level(level)
    devices = LOGGED_DEVICE.findall("".join(message for *_, message in logs))
    return [Device(address, name) for name, kinds, address in devices if "video" in kinds]
