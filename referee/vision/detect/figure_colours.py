"""One box's own colours. They confirm a figure that the finder half sees, and find one that it cannot know."""

import math
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

#: Colours further apart than this in CIE Lab are different paints.
TOLERANCE = 13.0
#: Lightness counts less, as shade changes it most.
LAB_WEIGHTS = np.array([0.45, 1, 1], np.float32)
#: Figures are at least and at most this far across.
SIZES_MM = (10.0, 45.0)
#: Paint is sampled this near a point.
SAMPLE_MM = 6.0
#: Whatever has more than one over this of a paint's likeness is repainted in full, which takes in its shaded side.
REPAINTED = 8
#: A likeness is kept above this log, since sums of numbers that are almost zero are slow.
LEAST_LOG = -20.0


@dataclass(frozen=True)
class Paint:
    """A figure's CIE Lab colour and its width. `pointed` says that a person showed where it stands."""

    lab: tuple[float, float, float]
    size_mm: float
    pointed: bool = False

    @classmethod
    def sample(cls, picture: np.ndarray, px_per_mm: float, pointed: bool) -> "Paint":
        """The paint by which whatever is in the middle of a BGR picture is best found. A figure may have several."""
        colours, middle = to_lab(picture), np.array(picture.shape[:2]) // 2
        reach = math.ceil(SAMPLE_MM * px_per_mm)
        near = tuple(slice(centre - reach, centre + reach + 1) for centre in middle)
        paints = []
        for offset in product((0, -reach, reach), repeat=2):
            pixel = tuple(middle + offset)
            _, parts = cv2.connectedComponents((_likeness(colours, colours[pixel]) > 0.4).astype(np.uint8))
            patch = colours[parts == parts[pixel]]
            size = min(max(math.sqrt(len(patch)) / px_per_mm, SIZES_MM[0]), SIZES_MM[1])
            light, a, b = (round(value, 1) for value in np.median(patch, axis=0).tolist())
            paints.append(cls((light, a, b), round(size, 1), pointed))
        return max(paints, key=lambda paint: paint.blobs(colours, px_per_mm)[near].max())

    def blobs(self, colours: np.ndarray, px_per_mm: float) -> np.ndarray:
        """For each pixel of a Lab picture, from 0 to 1: a patch of this paint and size is here, with none around it."""
        like = _likeness(colours, np.array(self.lab, np.float32))
        inner, own, wide = (2 * round(self.size_mm * px_per_mm * share) + 1 for share in (0.3, 0.8, 1.3))
        sums = [cv2.boxFilter(like, -1, (side, side), normalize=False) for side in (inner, own, wide)]
        return np.clip(1.25 * sums[0] / inner**2 - 5 * (sums[2] - sums[1]) / (wide**2 - own**2), 0, 0.9)

    def repainted(self, picture: np.ndarray, lab: tuple[float, float, float]) -> np.ndarray:
        """A BGR picture in which this paint has another colour, with the same shading."""
        colours = to_lab(picture)
        share = np.minimum(REPAINTED * _likeness(colours, np.array(self.lab, np.float32)), 1)
        colours += share[..., None] * np.subtract(lab, self.lab, dtype=np.float32)
        return cv2.convertScaleAbs(cv2.cvtColor(colours, cv2.COLOR_Lab2BGR), alpha=255)


def to_lab(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture.astype(np.float32) / 255, cv2.COLOR_BGR2Lab)


def _likeness(colours: np.ndarray, lab: np.ndarray) -> np.ndarray:
    scales = LAB_WEIGHTS / TOLERANCE
    steps = cv2.transform(colours, np.column_stack([np.diag(scales), -scales * lab]))
    return cv2.exp(cv2.max(cv2.transform(steps * steps, np.full((1, 3), -0.5)), LEAST_LOG))
