"""Reflections on glossy or sleeved cards, for training the classifier: streaks, spots, windows and haze."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from referee.vision.detect.card_classifier import WINDOW_WH

_Y, _X = np.mgrid[: WINDOW_WH[1], : WINDOW_WH[0]].astype(np.float32)


def _axes(rng: Generator, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each pixel's coordinates along and across a random, slightly bent axis through `centre`."""
    bearing, x, y = rng.uniform(0, 2 * np.pi), _X - float(centre[0]), _Y - float(centre[1])
    cosine, sine = float(np.cos(bearing)), float(np.sin(bearing))
    along = x * cosine + y * sine
    return along, y * cosine - x * sine + along**2 * rng.normal(0, 0.006) * float(rng.random() < 0.3)


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    """Draw a size whose logarithm is uniform."""
    return float(low * (high / low) ** rng.random())


def _profile(rng: Generator, distance: np.ndarray) -> np.ndarray:
    """From 1 to 0 as `distance` passes 1: a peak, a bell or a plateau."""
    return np.exp(-(np.minimum(abs(distance), 6) ** float(rng.choice([1.3, 2, 2, 2, 4, 8]))))


def _streaks(rng: Generator, centre: np.ndarray) -> np.ndarray:
    along, across = _axes(rng, centre)
    cover = _profile(rng, across / _log_uniform(rng, 1.7, 12)) * rng.uniform(0.3, 1.1)
    for _ in range(rng.choice([0, 0, 0, 1, 2])):
        cover += _profile(rng, (across + rng.normal(0, 18)) / _log_uniform(rng, 0.8, 6)) * rng.uniform(0.2, 0.8)
    return cover * _profile(rng, along / rng.uniform(12, 60)) if rng.random() < 0.3 else cover


def _spot(rng: Generator, centre: np.ndarray) -> np.ndarray:
    along, across = _axes(rng, centre)
    distance = np.hypot(along * (1 if rng.random() < 0.5 else rng.uniform(0.4, 1)), across) / _log_uniform(rng, 5, 20)
    bloom = np.exp(-distance / rng.uniform(1, 2.5)) * rng.uniform(0, 0.5) * float(rng.random() < 0.5)
    return _profile(rng, distance) * rng.uniform(0.6, 2.1) + bloom


def _window(rng: Generator, centre: np.ndarray) -> np.ndarray:
    along, across = _axes(rng, centre)
    across += along * rng.normal(0, 0.25)
    inside = (abs(along) < rng.uniform(6, 35)) & (abs(across) < rng.uniform(5, 22))
    if rng.random() < 0.6:
        inside &= np.minimum(abs(along), abs(across)) > rng.uniform(0.5, 2)
    return cv2.GaussianBlur(inside.astype(np.float32), (0, 0), rng.uniform(0.5, 3)) * rng.uniform(0.2, 0.95)


def _haze(rng: Generator, centre: np.ndarray) -> np.ndarray:
    return _profile(rng, _axes(rng, centre)[0] / rng.uniform(20, 90)) * rng.uniform(0.1, 0.6)


#: The weight of each shape. Streaks and spots do most harm, as they can wash out an object but not the border.
SHAPES = {_streaks: 0.42, _spot: 0.38, _window: 0.11, _haze: 0.09}


@dataclass(frozen=True)
class Reflection:
    """`cover` is the (h, w) opacity of the BGR `lamp` colour. If it `adds`, it is added and not blended."""

    cover: np.ndarray
    lamp: np.ndarray
    adds: bool

    @classmethod
    def random(cls, rng: Generator, aim: np.ndarray, corners: np.ndarray) -> "Reflection":
        """One or two shapes, often near the point `aim`, and perhaps a sleeve around the card's (4, 2) `corners`."""
        clear = np.ones_like(_X)
        for _ in range(rng.choice([1, 1, 1, 2])):
            centre = aim + rng.normal(0, 4, 2) if rng.random() < 0.62 else rng.uniform((6, 8), (58, 88))
            shape = list(SHAPES)[rng.choice(len(SHAPES), p=list(SHAPES.values()))]
            clear *= 1 - shape(rng, centre).clip(0, 1)
        if rng.random() < 0.35:
            edge = corners + np.sign(corners - corners.mean(0)) * rng.uniform(0.5, 5, 2) + rng.normal(0, 1, 2)
            line = cv2.polylines(np.zeros(clear.shape, np.uint8), [edge.astype(np.int32)], True, 255, 1, cv2.LINE_AA)
            clear *= (1 - line * np.float32(rng.uniform(0.1, 0.8) / 255)) * (1 - rng.uniform(0, 0.18))
        warmth = rng.normal(0, 0.12) * (rng.random() < 0.5)
        lamp = np.exp(warmth * np.array([-1.2, 0, 0.8]))
        return cls(1 - clear, (255 * lamp / lamp.max()).astype(np.float32), rng.random() < 0.3)

    def over(self, picture: np.ndarray) -> np.ndarray:
        """The BGR picture under this reflection, as float32."""
        beneath = picture.astype(np.float32)
        return np.minimum(beneath + (self.lamp - beneath * (not self.adds)) * self.cover[..., None], 255)

    def contrast_at(self, points: np.ndarray) -> np.ndarray:
        """The share of the print's contrast that is left at (n, 2) points."""
        x, y = points.clip(0, np.subtract(WINDOW_WH, 1)).astype(int).T
        # Added light clips mid-grey to white at an opacity of about two thirds.
        return 1 - self.cover[y, x] * (1.35 if self.adds else 1)
