"""One box's own colours. They confirm a figure that the finder half sees, and find one that it cannot know."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

#: Colours further apart than this in CIE Lab are different paints. Lightness counts less, as shade changes it most.
TOLERANCE, LAB_WEIGHTS = 13.0, np.array([0.45, 1, 1], np.float32)
#: Figures are at least and at most this far across, and paint is sampled this near a point.
SIZES_MM, SAMPLE_MM = (10.0, 45.0), 4.0


@dataclass(frozen=True)
class Paint:
    """A figure's CIE Lab colour and its width. `pointed` says that a person showed where it stands."""

    lab: tuple[float, float, float]
    size_mm: float
    pointed: bool = False

    @classmethod
    def sample(cls, picture: np.ndarray, px_per_mm: float, pointed: bool) -> "Paint":
        """The paint of whatever is in the middle of a BGR picture."""
        colours, (row, column) = to_lab(picture), np.array(picture.shape[:2]) // 2
        reach = math.ceil(SAMPLE_MM * px_per_mm)
        lab = np.median(colours[row - reach : row + reach + 1, column - reach : column + reach + 1], axis=(0, 1))
        _, parts = cv2.connectedComponents((_likeness(colours, lab) > 0.4).astype(np.uint8))
        size = math.sqrt(np.count_nonzero(parts == parts[row, column])) / px_per_mm
        light, a, b = (round(value, 1) for value in lab.tolist())
        return cls((light, a, b), round(min(max(size, SIZES_MM[0]), SIZES_MM[1]), 1), pointed)

    def blobs(self, colours: np.ndarray, px_per_mm: float) -> np.ndarray:
        """For each pixel of a Lab picture, from 0 to 1: a patch of this paint and size is here, with none around it."""
        like = _likeness(colours, np.array(self.lab, np.float32))
        inner, own, wide = (2 * round(self.size_mm * px_per_mm * share) + 1 for share in (0.3, 0.8, 1.3))
        sums = [cv2.boxFilter(like, -1, (side, side), normalize=False) for side in (inner, own, wide)]
        return np.clip(1.25 * sums[0] / inner**2 - 5 * (sums[2] - sums[1]) / (wide**2 - own**2), 0, 0.9)


def to_lab(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture.astype(np.float32) / 255, cv2.COLOR_BGR2Lab)


def _likeness(colours: np.ndarray, lab: np.ndarray) -> np.ndarray:
    return np.exp(-np.square((colours - lab) * LAB_WEIGHTS / TOLERANCE).sum(-1) / 2).astype(np.float32)
