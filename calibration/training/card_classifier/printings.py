"""Simulate other printings of a card by changing each ink separately. Printings differ more than cameras do."""

import cv2
import numpy as np
from numpy.random import Generator

from referee.rules import Colour
from sample_videos.simulator.decks import FACE_WH, PAPER

#: For each ink, the range of its hue's shift in degrees, and of the factors on its saturation and its brightness.
INKS = {
    Colour.RED: ((-20, 10), (0.75, 1.3), (0.65, 1.45)),  # From crimson to brick.
    Colour.GREEN: ((-18, 45), (0.6, 1.5), (0.35, 1.5)),  # It can be nearly black.
    Colour.BLUE: ((-22, 18), (0.85, 1.5), (0.6, 1.6)),
    Colour.GREY: ((0, 0), (0.5, 1.5), (0.65, 1.15)),
    Colour.WHITE: ((0, 0), (0.3, 1.3), (0.9, 1.05)),
}
#: The share of blue, green and red light that the shading of a white object takes away: cyan, and violet-blue.
SHADES = np.array([(0.08, 0.4, 0.85), (0.15, 0.7, 0.8)], np.float32)

_Y, _X = (np.indices(FACE_WH[::-1], np.float32).T / FACE_WH[::-1] * 2 - 1).T.astype(np.float32)
_TO_EDGE = ((_X**4 + _Y**4) ** 0.25).clip(0, 1)


def _shaded(face: np.ndarray, white: np.ndarray, rng: Generator) -> np.ndarray:
    """A white object with its folds and one side shaded in blue. Its highlights stay white, unlike a blue object's."""
    folds = (1 - face[..., 2] / np.quantile(face[..., 2][white > 0.5], 0.9).clip(0.1)).clip(0, 0.35)
    reach, (x, y) = rng.uniform(3, 10), rng.normal(0, 5, 2)
    inside = cv2.warpAffine(cv2.GaussianBlur(white, (0, 0), reach), np.array([(1, 0, x), (0, 1, y)]), FACE_WH)
    depth = rng.uniform(0, 3) * folds + rng.uniform(0, 0.9) * (1 - inside) ** 2 + 0.25 * rng.random() ** 2
    depth *= min(1, rng.uniform(0.15, 0.5) / (depth[white > 0.5].mean() + 1e-3))
    shade = SHADES[0] + rng.random() * (SHADES[1] - SHADES[0])
    return face * (1 - (depth.clip(0, 0.75) * white)[..., None] * shade).astype(np.float32)


def in_other_inks(face: np.ndarray, shares: np.ndarray, colours: tuple[int, int], rng: Generator) -> np.ndarray:
    """`shares` is (2, h, w): how far each pixel lies on or around each object. `colours` index `Colour`."""
    levels: np.ndarray = face.astype(np.float32) / PAPER
    hue, saturation, value = cv2.split(cv2.cvtColor(levels, cv2.COLOR_BGR2HSV))
    panel = (np.interp(abs(hue - 47), (14, 24), (1, 0)) * np.interp(saturation, (0.25, 0.45), (0, 1))).astype("f")
    orange = rng.uniform(-8, 8) - rng.uniform(-8, 18) * _TO_EDGE ** rng.uniform(2, 6)
    hue += panel * (np.clip(hue + orange, 24, 62) - hue)
    saturation *= 1 + panel * rng.uniform(-0.25, 0.35)
    inks = {list(Colour)[colour]: share * (1 - panel) for colour, share in zip(colours, shares, strict=True)}
    for colour, ink in inks.items():
        shift, saturated, bright = (rng.uniform(*limits) for limits in INKS[colour])
        hue += ink * shift
        saturation *= 1 + ink * (saturated - 1)
        value *= 1 + ink * (bright - 1) * (saturation > 0.2 if colour not in (Colour.WHITE, Colour.GREY) else 1)
    levels = cv2.cvtColor(cv2.merge([hue % 360, saturation.clip(0, 1), value]), cv2.COLOR_HSV2BGR)
    if Colour.GREY in inks:
        levels *= 1 + inks[Colour.GREY][..., None] * (rng.normal(0, 0.05) * np.array([1, 0, -1])).astype("f")
    if Colour.WHITE in inks and rng.random() < 0.7 and (white := inks[Colour.WHITE] * (value > 0.5)).max() > 0.5:
        levels = _shaded(levels, white, rng)
    return np.clip(levels * PAPER, 0, 255).astype(np.uint8)
