"""The square of the picture that the spotter sees, and when it is moved."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.vision.detect.detector import Paints, exposed
from referee.vision.detect.table_tracker import Table
from referee.vision.inference import evened

from .outputs import PX_PER_MM, SIDE

#: The spotter is trained on figures that are about this far off centre. A move looks like a knock, so it is put off.
SLACK_MM = 35
#: The same for the scale and the exposure, as factors.
SLACK_SCALE, SLACK_GAIN = 1.15, 1.4
#: What lies beyond the frame has this grey in training.
BEYOND = 128
#: Each figure's usual colour in CIE Lab, and how far a stand-in's is from that.
USUAL_LAB = dict(zip(Figure, [(85, 0, 0), (40, -35, 20), (42, -2, -6), (28, 18, -42), (40, 55, 35)], strict=True))
OTHER_PAINT = 25
#: Windows are compared in blocks of this many pixels a side, which evens out noise.
BLOCK_PX = 4
#: Something has moved if so many blocks differ by so many levels in one colour.
MOVED_BLOCKS, MOVED_LEVELS = 3, 12


@dataclass(frozen=True, eq=False)
class Window:
    """`middle` is in the frame's pixels, and `gains` white-balance it. `squash` is the cosine of the camera's tilt."""

    middle: complex
    px_per_mm: float
    squash: float
    gains: np.ndarray
    paints: Paints

    @classmethod
    def on(cls, table: Table, paints: Paints) -> "Window":
        return cls(table.middle, table.px_per_mm, table.squash, table.gains, paints)

    @property
    def span(self) -> int:
        """Its side in the frame's pixels."""
        return round(SIDE / PX_PER_MM * self.px_per_mm)

    def fits(self, other: "Window") -> bool:
        return (
            abs(other.middle - self.middle) < SLACK_MM * self.px_per_mm
            and abs(math.log(other.px_per_mm / self.px_per_mm)) < math.log(SLACK_SCALE)
            and abs(math.log(other.squash / self.squash)) < math.log(SLACK_SCALE)
            and abs(np.log(other.gains / self.gains)).max() < math.log(SLACK_GAIN)
        )

    def pixel(self, fraction: complex) -> complex:
        """The frame's pixel at a point of the window, which runs from 0 to 1 + 1j."""
        return self.middle + self.span * (fraction - 0.5 - 0.5j)

    def fraction(self, pixel: complex) -> complex:
        return (pixel - self.middle) / self.span + 0.5 + 0.5j

    def crop(self, frame: Frame) -> np.ndarray:
        """(SIDE, SIDE, 3) BGR. The spotter knows only the box's figures, so a stand-in is given its figure's colour."""
        corner = np.round([self.pixel(0).real, self.pixel(0).imag]).astype(int)
        picture = exposed(frame.crop((*corner, *(corner + self.span)), (SIDE, SIDE)), self.gains)
        for figure, paint in self.paints.items():
            if paint.pointed and math.dist(paint.lab, USUAL_LAB[figure]) > OTHER_PAINT:
                picture = paint.repainted(picture, USUAL_LAB[figure])
        edges = np.array([-corner, frame.size_wh - corner]) * SIDE / self.span
        (left, top), (right, bottom) = edges.round().clip(0, SIDE).astype(int)
        picture[:top] = picture[bottom:] = picture[:, :left] = picture[:, right:] = BEYOND
        return picture


def blocks_of(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, None, fx=1 / BLOCK_PX, fy=1 / BLOCK_PX, interpolation=cv2.INTER_AREA)


def moved(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether two windows' blocks differ by more than a lamp's flicker."""
    blue, green, red = cv2.split(cv2.absdiff(evened(before, after), after))
    return int(np.count_nonzero(cv2.max(cv2.max(blue, green), red) > MOVED_LEVELS)) >= MOVED_BLOCKS
