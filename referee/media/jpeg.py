"""Frames as JPEGs with their true times, which any browser can show."""

import json
from collections.abc import Sequence

import cv2
import numpy as np

from referee.media.frame import Frame
from referee.media.resize import Size


def to_jpeg(frame: Frame, long_side_px: int, quality: int) -> bytes:
    scale = min(long_side_px / max(frame.size_wh), 1)
    width, height = (max(round(side * scale), 1) for side in frame.size_wh)
    picture = frame.crop((0, 0, *frame.size_wh), (width, height))
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def from_jpeg(jpeg: bytes, size_wh: Size, time: float) -> Frame:
    """`size_wh` is that of the frame that it was made from."""
    return Frame([np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))], size_wh, time)


def pack(pictures: Sequence[tuple[float, bytes]]) -> bytes:
    """A JSON line with `[time, bytes]` for each picture, then the JPEGs."""
    index = json.dumps([[time, len(jpeg)] for time, jpeg in pictures])
    return b"".join([index.encode(), b"\n", *(jpeg for _, jpeg in pictures)])
