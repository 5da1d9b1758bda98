"""A video frame that stays in its decoded format. Only the crops that are asked for are converted to BGR."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from referee.media.colour import ColourSpace

Size = tuple[int, int]

THUMBNAIL_PIXELS = 160  # On the long side: a hand still covers dozens of pixels.
MAX_UNFILTERED_SHRINK = 1.2  # Bilinear sampling alone does not alias visibly up to this factor.
BLUR_PER_STEP = 0.35  # A Gaussian of this sigma, in output pixels, is about as strong as area averaging.


@dataclass(frozen=True)
class Orientation:
    """How stored pixels are turned upright: transposed first, then flipped."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    def swap(self, size_wh: Size) -> Size:
        """Convert a stored size to the upright size, or the reverse."""
        return (size_wh[1], size_wh[0]) if self.transpose else size_wh

    def upright(self, pixels: np.ndarray) -> np.ndarray:
        if self.transpose:
            pixels = cv2.transpose(pixels)
        if self.flip_x:
            pixels = cv2.flip(pixels, 1)
        return cv2.flip(pixels, 0) if self.flip_y else pixels

    def stored(self, left: float, top: float, right: float, bottom: float) -> tuple[float, float, float, float]:
        """Convert a box in the upright picture to the stored picture, both in fractions of the picture."""
        if self.flip_x:
            left, right = 1 - right, 1 - left
        if self.flip_y:
            top, bottom = 1 - bottom, 1 - top
        return (top, left, bottom, right) if self.transpose else (left, top, right, bottom)


UPRIGHT = Orientation()


@dataclass(eq=False, repr=False)
class Frame:
    """A picture and its time in seconds. Coordinates are pixels of the full upright picture, of size `size_wh`.

    `planes` is three (h, w) uint8 planes of Y'CbCr in `colour_space`, or one (h, w, 3) BGR picture.
    Each plane covers the whole picture, at whatever resolution it has.
    """

    planes: Sequence[np.ndarray]
    size_wh: Size
    time: float = 0.0
    orientation: Orientation = UPRIGHT
    colour_space: ColourSpace | None = None
    _thumbnail: np.ndarray | None = field(default=None, init=False)

    @classmethod
    def from_picture(cls, bgr: np.ndarray, time: float = 0.0) -> "Frame":
        """Wrap an upright (h, w, 3) uint8 BGR picture, without copying it."""
        return cls([np.ascontiguousarray(bgr)], (bgr.shape[1], bgr.shape[0]), time)

    def picture(self) -> np.ndarray:
        """The whole picture as (h, w, 3) uint8 BGR."""
        return self.crop((0, 0, *self.size_wh), self.size_wh)

    def crop(self, box_xyxy: Sequence[int], size_wh: Size) -> np.ndarray:
        """The box resampled to (h, w, 3) uint8 BGR. Parts outside the picture are black."""
        left, top, right, bottom = map(int, box_xyxy)
        width, height = map(int, size_wh)
        if right <= left or bottom <= top or width <= 0 or height <= 0:
            raise ValueError(f"cannot crop the box {tuple(box_xyxy)} to the size {size_wh}")
        full_width, full_height = self.size_wh
        step_x, step_y = (right - left) / width, (bottom - top) / height
        x0, x1 = max(round(-left / step_x), 0), min(round((full_width - left) / step_x), width)
        y0, y1 = max(round(-top / step_y), 0), min(round((full_height - top) / step_y), height)
        if x1 <= x0 or y1 <= y0:
            return np.zeros((height, width, 3), np.uint8)
        box = self.orientation.stored(
            (left + x0 * step_x) / full_width,
            (top + y0 * step_y) / full_height,
            (left + x1 * step_x) / full_width,
            (top + y1 * step_y) / full_height,
        )
        stored_wh = self.orientation.swap((x1 - x0, y1 - y0))
        parts = [self.orientation.upright(resample(plane, box, stored_wh)) for plane in self.planes]
        inside = self.colour_space.to_bgr(cv2.merge(parts)) if self.colour_space else parts[0]
        if inside.shape[:2] == (height, width):
            return inside
        return cv2.copyMakeBorder(inside, y0, height - y1, x0, width - x1, cv2.BORDER_CONSTANT)

    def thumbnail(self) -> np.ndarray:
        """The picture as small (h, w) uint8 grey. It is cached: do not write to it."""
        if self._thumbnail is None:
            scale, space = THUMBNAIL_PIXELS / max(self.size_wh), self.colour_space
            width, height = _scaled(self.orientation.swap(self.size_wh), scale)
            # Each pixel averages 16 samples of its cell, which reduces noise at the same cost for any resolution.
            double = cv2.resize(self.planes[0], (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
            small = cv2.resize(double, (width, height), interpolation=cv2.INTER_AREA)
            grey = cv2.LUT(small, space.greys) if space else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
            self._thumbnail = self.orientation.upright(grey)
        return self._thumbnail


def resample(plane: np.ndarray, box: Sequence[float], size_wh: Size) -> np.ndarray:
    """The box (left, top, right, bottom, in fractions of the plane) of an (h, w) or (h, w, 3) plane, at a new size.

    Halving and then interpolating is several times faster than OpenCV's area filter, and exact to a
    fraction of a pixel, which keeps half-size chroma aligned with luma.
    """
    height, width = plane.shape[:2]
    left, top, right, bottom = box[0] * width, box[1] * height, box[2] * width, box[3] * height
    step_x, step_y = (right - left) / size_wh[0], (bottom - top) / size_wh[1]
    x0, y0 = max(math.floor(left - step_x - 1), 0), max(math.floor(top - step_y - 1), 0)
    region = plane[y0 : math.ceil(bottom + step_y + 1), x0 : math.ceil(right + step_x + 1)]
    left, top = left - x0, top - y0
    while True:
        height, width = region.shape[:2]
        by_x, by_y = 2 if min(step_x, width) >= 2 else 1, 2 if min(step_y, height) >= 2 else 1
        if by_x == by_y == 1:
            break
        whole = region[: height - height % by_y, : width - width % by_x]
        region = cv2.resize(whole, (width // by_x, height // by_y), interpolation=cv2.INTER_AREA)
        left, step_x, top, step_y = left / by_x, step_x / by_x, top / by_y, step_y / by_y
    if max(step_x, step_y) > MAX_UNFILTERED_SHRINK:
        region = cv2.GaussianBlur(region, (3, 3), BLUR_PER_STEP * step_x, sigmaY=BLUR_PER_STEP * step_y)
    to_source = np.array([[step_x, 0, left + (step_x - 1) / 2], [0, step_y, top + (step_y - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(region, to_source, size_wh, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def fitted(size_wh: Size, max_pixels: int) -> Size:
    """The size shrunk, if necessary, to about `max_pixels`."""
    return _scaled(size_wh, min(math.sqrt(max_pixels / (size_wh[0] * size_wh[1])), 1))


def _scaled(size_wh: Size, scale: float) -> Size:
    return max(round(size_wh[0] * scale), 1), max(round(size_wh[1] * scale), 1)


def to_jpeg(frame: Frame, long_side_px: int, quality: int) -> bytes:
    picture = frame.crop((0, 0, *frame.size_wh), _scaled(frame.size_wh, min(long_side_px / max(frame.size_wh), 1)))
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def from_jpeg(jpeg: bytes, size_wh: Size, time: float) -> Frame:
    """`size_wh` is the size of the original frame."""
    return Frame([np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))], size_wh, time)


def pack_jpegs(pictures: Sequence[tuple[float, bytes]]) -> bytes:
    """For a browser: a JSON line with `[time, length]` for each picture, then the JPEGs."""
    index = json.dumps([[time, len(jpeg)] for time, jpeg in pictures])
    return b"".join([index.encode(), b"\n", *(jpeg for _, jpeg in pictures)])
