"""One picture of a video, kept as it was decoded and converted only where somebody looks."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.media.colour import Colours
from referee.media.resize import Size, resample

THUMBNAIL_PIXELS = 160  # On the long side: a hand still covers dozens of pixels.


@dataclass(frozen=True)
class Orientation:
    """How stored pixels are put upright: transposed first, then flipped."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    def swap(self, size_wh: Size) -> Size:
        """A stored size as it is upright, or the reverse."""
        return (size_wh[1], size_wh[0]) if self.transpose else size_wh

    def upright(self, pixels: np.ndarray) -> np.ndarray:
        if self.transpose:
            pixels = cv2.transpose(pixels)
        if self.flip_x:
            pixels = cv2.flip(pixels, 1)
        return cv2.flip(pixels, 0) if self.flip_y else pixels

    def stored(self, left: float, top: float, right: float, bottom: float) -> tuple[float, float, float, float]:
        """Where a box of the upright picture is stored, both in fractions of the picture."""
        if self.flip_x:
            left, right = 1 - right, 1 - left
        if self.flip_y:
            top, bottom = 1 - bottom, 1 - top
        return (top, left, bottom, right) if self.transpose else (left, top, right, bottom)


UPRIGHT = Orientation()


class Frame:
    """A picture and its time in seconds. Coordinates are pixels of the full upright picture, of size `size_wh`.

    `planes` is three (h, w) uint8 planes of Y'CbCr that `colours` explains, or one (h, w, 3) BGR picture.
    Each plane covers the whole picture, at whatever resolution it has.
    """

    def __init__(
        self,
        planes: Sequence[np.ndarray],
        size_wh: Size,
        time: float = 0.0,
        orientation: Orientation = UPRIGHT,
        colours: Colours | None = None,
    ) -> None:
        self.time = time
        self.size_wh = size_wh
        self._planes = planes
        self._orientation = orientation
        self._colours = colours
        self._thumbnails: dict[int, np.ndarray] = {}

    @classmethod
    def from_picture(cls, bgr: np.ndarray, time: float = 0.0) -> "Frame":
        """Wrap an upright (h, w, 3) uint8 BGR picture, without copying it."""
        return cls([np.ascontiguousarray(bgr)], (bgr.shape[1], bgr.shape[0]), time)

    def picture(self) -> np.ndarray:
        """The whole picture as (h, w, 3) uint8 BGR."""
        return self.crop((0, 0, *self.size_wh), self.size_wh)

    def crop(self, box_xyxy: Sequence[int], size_wh: Size) -> np.ndarray:
        """The box resampled to (h, w, 3) uint8 BGR. What sticks out of the picture is black."""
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
        box = self._orientation.stored(
            (left + x0 * step_x) / full_width,
            (top + y0 * step_y) / full_height,
            (left + x1 * step_x) / full_width,
            (top + y1 * step_y) / full_height,
        )
        inside = self._convert(box, self._orientation.swap((x1 - x0, y1 - y0)))
        if inside.shape[:2] == (height, width):
            return inside
        return cv2.copyMakeBorder(inside, y0, height - y1, x0, width - x1, cv2.BORDER_CONSTANT)

    def thumbnail(self, side: int = THUMBNAIL_PIXELS) -> np.ndarray:
        """The picture as (h, w) uint8 grey, `side` pixels on its long side. It is cached: do not write to it."""
        if side not in self._thumbnails:
            scale = side / max(self.size_wh)
            width, height = (max(round(side * scale), 1) for side in self._orientation.swap(self.size_wh))
            # Each pixel averages 16 samples spread over its cell: enough to calm noise, at a cost that is fixed.
            double = cv2.resize(self._planes[0], (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
            small = cv2.resize(double, (width, height), interpolation=cv2.INTER_AREA)
            grey = cv2.LUT(small, self._colours.greys) if self._colours else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
            self._thumbnails[side] = self._orientation.upright(grey)
        return self._thumbnails[side]

    def _convert(self, box: tuple[float, float, float, float], size_wh: Size) -> np.ndarray:
        """A box of the stored planes, given in fractions of them, as upright BGR."""
        left, top, right, bottom = box
        parts = []
        for plane in self._planes:
            height, width = plane.shape[:2]
            part = resample(plane, (left * width, top * height, right * width, bottom * height), size_wh)
            parts.append(self._orientation.upright(part))
        return self._colours.to_bgr(cv2.merge(parts)) if self._colours else parts[0]
