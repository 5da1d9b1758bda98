"""What one look at a picture shows."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from referee.rules import Figure
from referee.vision.geometry import Similarity, unit

from . import channels
from .card_classifier import Reading

Kind = Figure | str
FACE, BACK, HAND = "face", "back", "hand"
KINDS: list[Kind] = [*Figure, FACE, BACK, HAND]

#: A detection from this score up is worth following.
FAINT = 0.25
#: From this probability up, a detection, an arm or a hold is likelier than not.
CLEAR = 0.5
#: A hand's grip is a vaguer point than a figure's centre, so a plain hand scores as little as this.
PLAIN_HAND = 0.4
#: A spot is in plain sight if an arm over it is less likely than this.
UNCOVERED = 0.3
#: The scale of the picture that an observation keeps.
KEPT_PX_PER_MM = channels.PX_PER_MM / 2
#: A patch of that picture this wide holds a figure and little else.
PATCH_PX = 9


@dataclass(slots=True, eq=False)
class Detection:
    """A figure, a card or a hand's grip, in the units of its observation. `scale` is those units a millimetre."""

    kind: Kind
    at: complex
    score: float
    scale: float = 1.0
    held: float = 0.0
    """The probability that it is in a hand."""
    axes: tuple[complex, complex] = (0j, 0j)
    """A card's half length and half width."""
    reading: Reading | None = None
    """The latest reading of a face that has not changed since."""
    to_shoulder: complex = 0j

    @property
    def corners(self) -> list[complex]:
        """A card's corners, clockwise, starting with a short side."""
        long, short = self.axes
        return [self.at - long - short, self.at - long + short, self.at + long + short, self.at + long - short]

    def moved(self, by: Similarity) -> "Detection":
        factor, (long, short) = by.factor, self.axes
        placed = by(self.at), self.score, self.scale * abs(factor), self.held, (long * factor, short * factor)
        return Detection(self.kind, *placed, self.reading, self.to_shoulder * unit(factor))


@dataclass(frozen=True)
class Observation:
    """Detections, best first, in pixels or in the table's millimetres."""

    time: float
    detections: tuple[Detection, ...]
    picture: np.ndarray
    """(h, w, 3) BGR at KEPT_PX_PER_MM, over the same ground as the cells."""
    hidden: np.ndarray
    """(rows, columns): the probability that a cell is under an arm, or beyond the picture's edge."""
    to_cells: Similarity
    to_pixels: Similarity
    squash: float = 1.0
    """How much shorter the table looks up the picture than across it: the cosine of the camera's tilt."""
    steady: bool = True
    """False if the table is not where it was: the camera is shaking, covered or turned away."""

    def of(self, kind: Kind, least: float = FAINT) -> list[Detection]:
        return [found for found in self.detections if found.kind == kind and found.score >= least]

    def near(self, kind: Kind, point: complex, radius: float, least: float = FAINT) -> Detection | None:
        return next((found for found in self.of(kind, least) if abs(found.at - point) <= radius), None)

    def cover(self, point: complex, radius: float = 0) -> float:
        """How surely something within `radius` of a point is hidden: by an arm, or by being out of sight."""
        cell, reach = self.to_cells(point), radius * abs(self.to_cells.factor)
        (rows, columns), x, y = self.hidden.shape, cell.real, cell.imag
        if not (reach <= x < columns - reach and reach <= y < rows - reach):
            return 1.0
        return float(self.hidden[int(y - reach) : int(y + reach) + 1, int(x - reach) : int(x + reach) + 1].max())

    def in_picture(self, point: complex) -> complex:
        return self.to_cells(point) * self.picture.shape[1] / self.hidden.shape[1]

    def patch(self, point: complex, side: int = PATCH_PX) -> np.ndarray:
        """(side, side, 3) of the kept picture around a point."""
        centre = self.in_picture(point) - (0.5 + 0.5j)
        return cv2.getRectSubPix(self.picture, (side, side), (centre.real, centre.imag))

    def likeness(self, patch: np.ndarray, point: complex) -> float:
        """How well the table at a point correlates with an earlier patch, however bright: 1 if unchanged."""
        return float(cv2.matchTemplate(self.patch(point, len(patch) + 2), patch, cv2.TM_CCOEFF_NORMED).max())

    def moved(self, by: Similarity) -> "Observation":
        detections, back = tuple(found.moved(by) for found in self.detections), by.inverse
        return replace(
            self, detections=detections, to_cells=back.then(self.to_cells), to_pixels=back.then(self.to_pixels)
        )
