"""Reflections on card photos, for evaluation. They share no code with the reflections used in training.

Shapes are drawn and blurred. Half are alpha-blended, and half are added in linear light.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from referee.media import Frame
from sample_videos.simulator.surfaces import jpeg_compressed

#: Photos are shrunk to this size, which is still four times the classifier's input.
PHOTO_WH = (300, 400)
#: The corners of the box in which the drawings lie. Every reflection passes through it.
DRAWING_BOX = ((75, 70), (225, 320))
#: A camera stores light raised to one over this power.
GAMMA = 2.2


def _blank() -> np.ndarray:
    return np.zeros(PHOTO_WH[::-1], np.float32)


def _on_drawing(rng: Generator) -> list[int]:
    return rng.integers(*DRAWING_BOX).tolist()


def _box(layer: np.ndarray, centre: list[int], size: tuple[float, float], degrees: float) -> np.ndarray:
    return cv2.fillConvexPoly(layer, cv2.boxPoints((centre, size, degrees)).astype(np.int32), 1)


def _blurred(layer: np.ndarray, sigma_px: float) -> np.ndarray:
    return cv2.stackBlur(layer, (2 * round(2.4 * sigma_px) + 1,) * 2)


def _sleeve(rng: Generator) -> np.ndarray:
    streak = _box(_blank(), _on_drawing(rng), (1000, rng.uniform(12, 45)), rng.uniform(0, 180))
    edge = cv2.rectangle(
        _blank(), rng.integers(3, 14, 2).tolist(), (PHOTO_WH - rng.integers(3, 14, 2)).tolist(), 0.6, 2
    )
    return np.maximum(_blurred(streak, rng.uniform(2, 9)) * rng.uniform(0.45, 0.85), edge) + rng.uniform(0, 0.12)


def _tubes(rng: Generator) -> np.ndarray:
    layer, degrees = _blank(), rng.uniform(0, 180)
    for _ in range(rng.integers(2, 4)):
        _box(layer, _on_drawing(rng), (rng.uniform(150, 500), rng.uniform(6, 22)), degrees)
    return _blurred(layer, rng.uniform(1, 5)) * rng.uniform(0.5, 1)


def _bulb(rng: Generator) -> np.ndarray:
    radius = int(rng.integers(15, 42))
    core = cv2.circle(_blank(), _on_drawing(rng), radius, 1, cv2.FILLED)
    return np.maximum(_blurred(core, rng.uniform(1, 6)), _blurred(core, radius * 0.6) * rng.uniform(1, 1.9))


def _sheen(rng: Generator) -> np.ndarray:
    patch = cv2.ellipse(_blank(), (_on_drawing(rng), rng.uniform(60, 190, 2).tolist(), rng.uniform(0, 180)), 1, -1)
    return _blurred(patch, rng.uniform(12, 28)) * rng.uniform(0.45, 0.9)


def _panes(rng: Generator) -> np.ndarray:
    centre, degrees = _on_drawing(rng), rng.uniform(0, 180)
    panes = _box(_blank(), centre, (rng.uniform(70, 170), rng.uniform(70, 170)), degrees)
    bars = _box(_box(_blank(), centre, (400, 7), degrees), centre, (7, 400), degrees)
    return _blurred(panes * (1 - bars), rng.uniform(1, 6)) * rng.uniform(0.3, 0.7)


GLARES: dict[str, Callable[[Generator], np.ndarray]] = {
    "sleeve": _sleeve,
    "tubes": _tubes,
    "bulb": _bulb,
    "sheen": _sheen,
    "panes": _panes,
}


def add_glare(photo: Frame, kind: str, rng: Generator) -> np.ndarray:
    """Add one of the GLARES to an upright photo that one card fills, and return it as BGR."""
    picture = photo.crop((0, 0, *photo.size_wh), PHOTO_WH) / np.float32(255)
    glare = GLARES[kind](rng).clip(0, 1)[..., None]
    lamp = np.array([(1, 1, 1), (1, 1, 1), (0.8, 0.93, 1), (1, 0.96, 0.9)], np.float32)[rng.integers(4)]
    if rng.random() < 0.5:
        picture += (lamp - picture) * glare
    else:
        picture = (picture**GAMMA + (lamp * glare) ** GAMMA) ** (1 / GAMMA)
    return jpeg_compressed((picture * 255).clip(0, 255).astype(np.uint8), int(rng.integers(70, 95)))
