"""What a phone's page sends, made without a browser, and a phone whose clock a test turns."""

import hashlib
import struct
from fractions import Fraction

import av
import cv2
import numpy as np

from referee.media.devices.phone import Phone
from tests.media.clips import SIZE, numbered

H264, VP8, JPEG = range(3)
KEY, PICTURE, SOUND = range(3)
RATE, SOUND_RATE, PER_PARCEL = 30, 9000, 3


def sealed(content):
    return hashlib.sha256(content).digest() + content


def chunk(number, items, take=1, sent=None, codec=JPEG, angle=0, rate=SOUND_RATE):
    """`items` are (kind, time, data)."""
    sent = max((time for _, time, _ in items), default=0) if sent is None else sent
    head = struct.pack("<IIdIHBB?", number, take, sent, rate, angle, codec, 0, False)
    return sealed(head + b"".join(struct.pack("<BdI", kind, time, len(data)) + data for kind, time, data in items))


def jpeg(picture):
    return cv2.imencode(".jpg", picture)[1].tobytes()


def encoded(count, codec=H264, size=SIZE):
    """Items of frames that show their numbers, with a key every second."""
    if codec == JPEG:
        return [(KEY, number / RATE, jpeg(numbered(number, size))) for number in range(count)]
    encoder = av.CodecContext.create("libx264" if codec == H264 else "libvpx", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = *size, "yuv420p", Fraction(1, RATE)
    encoder.options = {"tune": "zerolatency", "sc_threshold": "0"} if codec == H264 else {"lag-in-frames": "0"}
    encoder.gop_size, encoder.thread_count, items = RATE, 1, []
    for number in range(count):
        frame = av.VideoFrame.from_ndarray(numbered(number, size), "bgr24")
        frame.pts = number
        (packet,) = encoder.encode(frame)
        items.append((KEY if packet.is_keyframe else PICTURE, number / RATE, bytes(packet)))
    return items


def chunks(pictures, first=0, **head):
    """Each with the sound of its pictures, whose samples are the number of the first, plus one."""

    def sound(start):
        return SOUND, pictures[start][1], np.full(PER_PARCEL * SOUND_RATE // RATE, start + 1, "<i2").tobytes()

    starts = range(0, len(pictures), PER_PARCEL)
    return [chunk(first + n, [*pictures[at : at + PER_PARCEL], sound(at)], **head) for n, at in enumerate(starts)]


class TimedPhone(Phone):
    def __init__(self):
        self.moment = 100.0
        super().__init__(RATE, lambda: self.moment)

    def frames(self):
        return list(iter(lambda: self.next(0), None))
