"""A colour model of one box's figures. It confirms a weak detection, and finds a stand-in for a lost figure."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from referee.rules import Figure

#: The standard deviation of one painted colour in CIE Lab. Lightness weighs less, since shade changes it most.
LAB_TOLERANCE, LAB_WEIGHTS = 13.0, np.array([0.45, 1, 1], np.float32)
#: The least and the greatest width of a figure.
SIZES_MM = (10.0, 45.0)
SAMPLE_RADIUS_MM = 6.0
#: Similarity is multiplied by this before recolouring, so that a figure's shaded side is recoloured in full too.
RECOLOUR_GAIN = 8
#: A floor that keeps similarities clear of denormal numbers, which are slow to add.
MIN_LOG_SIMILARITY = -20.0


@dataclass(frozen=True)
class ColourModel:
    """A figure's painted colour in CIE Lab, and its width. `pointed` means that a user gave its position."""

    lab: tuple[float, float, float]
    size_mm: float
    pointed: bool = False

    @classmethod
    def sample(cls, image: np.ndarray, px_per_mm: float, pointed: bool) -> "ColourModel":
        """Pick the colour that best finds the object in the centre of a BGR image. A figure may have several."""
        colours, centre = to_lab(image), np.array(image.shape[:2]) // 2
        radius = math.ceil(SAMPLE_RADIUS_MM * px_per_mm)
        near = tuple(slice(middle - radius, middle + radius + 1) for middle in centre)
        paints = []
        for offset in product((0, -radius, radius), repeat=2):
            pixel = tuple(centre + offset)
            _, labels = cv2.connectedComponents((_similarity(colours, colours[pixel]) > 0.4).astype(np.uint8))
            patch = colours[labels == labels[pixel]]
            size = min(max(math.sqrt(len(patch)) / px_per_mm, SIZES_MM[0]), SIZES_MM[1])
            light, a, b = (round(value, 1) for value in np.median(patch, axis=0).tolist())
            paints.append(cls((light, a, b), round(size, 1), pointed))
        return max(paints, key=lambda paint: paint.blob_scores(colours, px_per_mm)[near].max())

    def blob_scores(self, colours: np.ndarray, px_per_mm: float) -> np.ndarray:
        """Score each pixel of a Lab image, from 0 to 1, as the centre of an isolated blob of this colour and size."""
        similarity = _similarity(colours, np.array(self.lab, np.float32))
        inner, own, wide = (2 * round(self.size_mm * px_per_mm * factor) + 1 for factor in (0.3, 0.8, 1.3))
        sums = [cv2.boxFilter(similarity, -1, (side, side), normalize=False) for side in (inner, own, wide)]
        return np.clip(1.25 * sums[0] / inner**2 - 5 * (sums[2] - sums[1]) / (wide**2 - own**2), 0, 0.9)

    def recolour(self, image: np.ndarray, lab: tuple[float, float, float]) -> np.ndarray:
        """Replace this colour with `lab` in a BGR image, and keep the shading."""
        colours = to_lab(image)
        weight = np.minimum(RECOLOUR_GAIN * _similarity(colours, np.array(self.lab, np.float32)), 1)
        colours += weight[..., None] * np.subtract(lab, self.lab, dtype=np.float32)
        return cv2.convertScaleAbs(cv2.cvtColor(colours, cv2.COLOR_Lab2BGR), alpha=255)


ColourModels = Mapping[Figure, ColourModel]


def to_lab(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_BGR2Lab)


def _similarity(colours: np.ndarray, lab: np.ndarray) -> np.ndarray:
    scales = LAB_WEIGHTS / LAB_TOLERANCE
    errors = cv2.transform(colours, np.column_stack([np.diag(scales), -scales * lab]))
    return cv2.exp(cv2.max(cv2.transform(errors * errors, np.full((1, 3), -0.5)), MIN_LOG_SIMILARITY))
