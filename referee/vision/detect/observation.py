"""The detector's results for one frame."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from referee.rules import Figure
from referee.vision.geometry import Similarity, unit

from . import channels
from .card_classifier import CARD_MM, Reading

Kind = Figure | str
FACE, BACK, HAND = "face", "back", "hand"

#: The score from which a detection is worth tracking.
MIN_TRACK_SCORE = 0.25
#: From this probability up, a detection, an arm or a hold is likelier than not.
LIKELY = 0.5
#: A hand's grip point is vaguer than a figure's centre, so a clearly visible hand can score as little as this.
CLEAR_HAND_SCORE = 0.4
THUMBNAIL_PX_PER_MM = channels.PX_PER_MM / 2
#: A patch of the thumbnail that is this wide holds a figure and little else.
PATCH_PX = 9


@dataclass(slots=True, eq=False)
class Detection:
    """A figure, a card or a hand's grip point, in its observation's units. `scale` is in those units per millimetre."""

    kind: Kind
    at: complex
    score: float
    scale: float = 1.0
    held: float = 0.0
    """The probability that it is in a hand."""
    axes: tuple[complex, complex] = (0j, 0j)
    """A card's half length and half width."""
    reading: Reading | None = None
    """The classifier's latest result for a face, if the face has not changed since."""
    to_shoulder: complex = 0j

    @property
    def corners(self) -> list[complex]:
        """A card's corners, clockwise, starting with a short side."""
        long, short = self.axes
        return [self.at - long - short, self.at - long + short, self.at + long + short, self.at + long - short]

    @property
    def cos_tilt(self) -> float:
        """The cosine of the angle from which a flat card is seen."""
        stretch = [(axis.real / side, axis.imag / side) for axis, side in zip(self.axes, CARD_MM[::-1], strict=True)]
        longest, shortest = cv2.SVDecomp(np.array(stretch))[0].ravel()
        return float(shortest / longest)

    def transformed(self, by: Similarity) -> "Detection":
        factor, (long, short) = by.factor, self.axes
        placed = by(self.at), self.score, self.scale * abs(factor), self.held, (long * factor, short * factor)
        return Detection(self.kind, *placed, self.reading, self.to_shoulder * unit(factor))


@dataclass(frozen=True)
class Observation:
    """Detections, best first, in the frame's pixels or in the table's millimetres."""

    time: float
    detections: tuple[Detection, ...]
    thumbnail: np.ndarray
    """(h, w, 3) BGR: the detector's input, shrunk to THUMBNAIL_PX_PER_MM."""
    occluded: np.ndarray
    """(rows, columns): the probability that a cell is under an arm or outside the frame."""
    to_cells: Similarity
    to_pixels: Similarity
    cos_tilt: float = 1.0
    """The cosine of the camera's tilt, by which the table is foreshortened vertically."""
    tracked: bool = True
    """False if the table is not where it was: the camera is shaking, covered or turned away."""

    def of(self, kind: Kind, min_score: float = MIN_TRACK_SCORE) -> list[Detection]:
        return [found for found in self.detections if found.kind == kind and found.score >= min_score]

    def near(self, kind: Kind, point: complex, radius: float, min_score: float = MIN_TRACK_SCORE) -> Detection | None:
        return next((found for found in self.of(kind, min_score) if abs(found.at - point) <= radius), None)

    def occlusion(self, point: complex, radius: float = 0) -> float:
        """The probability that something within `radius` of a point is under an arm or out of view."""
        cell, reach = self.to_cells(point), radius * abs(self.to_cells.factor)
        (rows, columns), x, y = self.occluded.shape, cell.real, cell.imag
        if not (reach <= x < columns - reach and reach <= y < rows - reach):
            return 1.0
        return float(self.occluded[int(y - reach) : int(y + reach) + 1, int(x - reach) : int(x + reach) + 1].max())

    def to_thumbnail(self, point: complex) -> complex:
        return self.to_cells(point) * self.thumbnail.shape[1] / self.occluded.shape[1]

    def patch(self, point: complex, side: int = PATCH_PX) -> np.ndarray:
        """(side, side, 3) of the thumbnail around a point."""
        centre = self.to_thumbnail(point) - (0.5 + 0.5j)
        return cv2.getRectSubPix(self.thumbnail, (side, side), (centre.real, centre.imag))

    def transformed(self, by: Similarity) -> "Observation":
        moved, back = tuple(found.transformed(by) for found in self.detections), by.inverse
        return replace(self, detections=moved, to_cells=back.then(self.to_cells), to_pixels=back.then(self.to_pixels))
