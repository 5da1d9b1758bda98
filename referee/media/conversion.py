"""Turn the frames that PyAV decodes into `Frame`s."""

import re
from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange

from referee.media.colour import REFERENCE_WHITE_NITS, Colours
from referee.media.frame import UPRIGHT, Frame, Orientation
from referee.media.resize import Size, fitted, resample

# Full HD shows a card well enough, and a few seconds of such frames fit in memory.
MAX_STORED_PIXELS = 1920 * 1080
# Encoders round sizes to whole blocks, so shapes that differ by less than this are the same shape.
SHAPE_TOLERANCE = 0.03
EXPOSURE_SAMPLE_WH = (192, 192)  # Small white things still fill whole pixels.
PLANAR_YUV = re.compile(r"yuv[ja]?4\d\dp(?:(\d+)le)?")


class FrameMaker:
    """Gives every frame of a video the size, orientation and exposure of its first."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: Fraction | None) -> None:
        self._orientation = _orientation(first)
        self._shape = first.width / first.height
        self.size_wh = self._orientation.swap((max(round(first.width * (pixel_aspect or 1)), 1), first.height))
        self._known_colours: dict[Colours, Colours] = {}
        self._white_nits = REFERENCE_WHITE_NITS
        planes, colours = _unpack(first)
        if colours and colours.is_hdr:
            sample = cv2.merge([_resized(plane, EXPOSURE_SAMPLE_WH) for plane in planes])
            self._white_nits = colours.exposed_for(sample).white_nits

    def __call__(self, decoded: av.VideoFrame, time: float, size_wh: Size | None = None) -> Frame:
        """The frame, or with `size_wh` the frame fitted into that upright size."""
        size_wh = size_wh or self.size_wh
        planes, colours = _unpack(decoded)
        if colours:  # Frames share one instance, and with it its tables.
            if colours not in self._known_colours:
                self._known_colours[colours] = replace(colours, white_nits=self._white_nits)
            colours = self._known_colours[colours]
        (width, height), (own_width, own_height) = map(self._orientation.swap, (size_wh, self.size_wh))
        stretch = self._shape * (width / height) / (own_width / own_height) * decoded.height / decoded.width
        if abs(stretch - 1) > SHAPE_TOLERANCE:
            blacks = (0 if colours.full_range else 16, 128, 128) if colours else (0,)
            planes = [_with_bars(plane, stretch, black) for plane, black in zip(planes, blacks, strict=True)]
        return Frame(planes, size_wh, time, self._orientation, colours)


def _orientation(frame: av.VideoFrame) -> Orientation:
    """The frame's display matrix, to the nearest quarter turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return UPRIGHT
    # Stored (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return Orientation(True, c < 0, b < 0) if abs(b) > abs(a) else Orientation(False, a < 0, d < 0)


def _unpack(frame: av.VideoFrame) -> tuple[list[np.ndarray], Colours | None]:
    """The frame's 8-bit planes, at most full HD. Those of an ordinary video are the decoder's own, not copies."""
    stored_wh = fitted((frame.width, frame.height), MAX_STORED_PIXELS)
    planar = PLANAR_YUV.fullmatch(frame.format.name)
    if not planar:
        return [_resized(frame.to_ndarray(format="bgr24"), stored_wh)], None
    depth = int(planar[1] or 8)
    planes = [_view(plane, depth) for plane in frame.planes[:3]]
    if depth > 8:
        planes = [cv2.convertScaleAbs(plane, alpha=2.0 ** (8 - depth)) for plane in planes]
    if stored_wh != (frame.width, frame.height):
        chroma_wh = (stored_wh[0] + 1) // 2, (stored_wh[1] + 1) // 2
        planes = [_resized(plane, chroma_wh if index else stored_wh) for index, plane in enumerate(planes)]
    full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
    return planes, Colours(frame.colorspace, full_range, frame.color_trc, frame.color_primaries)


def _view(plane: VideoPlane, depth: int) -> np.ndarray:
    samples = np.frombuffer(plane, np.uint8 if depth == 8 else np.uint16)  # type: ignore[call-overload]
    return samples.reshape(plane.height, -1)[:, : plane.width]


def _resized(plane: np.ndarray, size_wh: Size) -> np.ndarray:
    height, width = plane.shape[:2]
    return plane if (width, height) == size_wh else resample(plane, (0, 0, width, height), size_wh)


def _with_bars(plane: np.ndarray, stretch: float, black: int) -> np.ndarray:
    """The plane between bars that make it `stretch` times as wide for its height."""
    height, width = plane.shape[:2]
    x, y = round(width * max(stretch - 1, 0) / 2), round(height * max(1 / stretch - 1, 0) / 2)
    return cv2.copyMakeBorder(plane, y, y, x, x, cv2.BORDER_CONSTANT, value=(black,) * 3)
