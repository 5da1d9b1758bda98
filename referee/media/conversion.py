"""Convert decoded PyAV frames to `Frame`s."""

import re
from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange

from referee.media.colour import REFERENCE_WHITE_NITS, ColourSpace
from referee.media.frame import UPRIGHT, Frame, Orientation, Size, fitted, resample

MAX_STORED_PIXELS = 1920 * 1080  # Shows a card well enough, and a few seconds of such frames fit in memory.
ASPECT_TOLERANCE = 0.03  # Encoders round sizes to whole blocks, which changes the aspect ratio by less than this.
EXPOSURE_SAMPLE_WH = (192, 192)  # Small white things still fill whole pixels.
PLANAR_YUV = re.compile(r"yuv[ja]?4\d\dp(?:(\d+)le)?")


class FrameConverter:
    """Gives every frame of a video the size, orientation and exposure of its first."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: Fraction | None) -> None:
        self._orientation = _orientation(first)
        self._aspect = first.width / first.height
        self.size_wh = self._orientation.swap((max(round(first.width * (pixel_aspect or 1)), 1), first.height))
        self._spaces: dict[ColourSpace, ColourSpace] = {}
        self._white_nits = REFERENCE_WHITE_NITS
        planes, space = _unpack(first)
        if space and space.is_hdr:
            sample = cv2.merge([_resized(plane, EXPOSURE_SAMPLE_WH) for plane in planes])
            self._white_nits = space.exposed_for(sample).white_nits

    def __call__(self, decoded: av.VideoFrame, time: float, size_wh: Size | None = None) -> Frame:
        """Convert a frame, letterboxed into the upright `size_wh` if that is given."""
        size_wh = size_wh or self.size_wh
        planes, space = _unpack(decoded)
        if space:  # Frames share one instance, so its lookup tables are built once.
            space = self._spaces.setdefault(space, replace(space, white_nits=self._white_nits))
        (width, height), (own_width, own_height) = map(self._orientation.swap, (size_wh, self.size_wh))
        stretch = self._aspect * (width / height) / (own_width / own_height) * decoded.height / decoded.width
        if abs(stretch - 1) > ASPECT_TOLERANCE:
            blacks = (0 if space.full_range else 16, 128, 128) if space else (0,)
            planes = [_letterbox(plane, stretch, black) for plane, black in zip(planes, blacks, strict=True)]
        return Frame(planes, size_wh, time, self._orientation, space)


def _orientation(frame: av.VideoFrame) -> Orientation:
    """The frame's display matrix, to the nearest quarter turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return UPRIGHT
    # Stored (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return Orientation(True, c < 0, b < 0) if abs(b) > abs(a) else Orientation(False, a < 0, d < 0)


def _unpack(frame: av.VideoFrame) -> tuple[list[np.ndarray], ColourSpace | None]:
    """The frame's 8-bit planes, at most full HD. For ordinary video they are views of the decoder's memory."""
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
    return planes, ColourSpace(frame.colorspace, full_range, frame.color_trc, frame.color_primaries)


def _view(plane: VideoPlane, depth: int) -> np.ndarray:
    samples = np.frombuffer(plane, np.uint8 if depth == 8 else np.uint16)  # type: ignore[call-overload]
    return samples.reshape(plane.height, -1)[:, : plane.width]


def _resized(plane: np.ndarray, size_wh: Size) -> np.ndarray:
    return plane if plane.shape[1::-1] == size_wh else resample(plane, (0, 0, 1, 1), size_wh)


def _letterbox(plane: np.ndarray, stretch: float, black: int) -> np.ndarray:
    """Add black bars that multiply the aspect ratio by `stretch`."""
    height, width = plane.shape[:2]
    x, y = round(width * max(stretch - 1, 0) / 2), round(height * max(1 / stretch - 1, 0) / 2)
    return cv2.copyMakeBorder(plane, y, y, x, x, cv2.BORDER_CONSTANT, value=(black,) * 3)
