"""Brightness, white balance, and the test for black-and-white video."""

import math

import cv2
import numpy as np

from referee.media import Frame

#: The level of white paper in good light, and the gain beyond which only noise gets brighter.
PAPER_WHITE, MAX_GAIN = 215, 5.0
#: At least this fraction of a table's image is white: the ghost and a card's border.
WHITE_FRACTION = 0.002
#: A lamp or a camera's own white balance weakens a channel by less than this. Beyond it, no white is in view.
MAX_TINT = 1.5
#: An image is greyscale if no pixel's channels differ by the first of these levels, though its pixels do by the second.
GREY_LEVELS, CONTRAST_LEVELS = 8, 40


def brightness_gain(image: np.ndarray, white_fraction: float) -> float:
    """The factor that brings the brightest `white_fraction` of the pixels up to PAPER_WHITE."""
    levels = np.sort(np.maximum.reduce(cv2.split(image[::3, ::3])), axis=None, kind="stable")
    return float(np.clip(PAPER_WHITE / (levels[int(len(levels) * (1 - white_fraction))] + 1.0), 1, MAX_GAIN))


def white_balance_gains(frame: Frame) -> np.ndarray:
    """The gains for blue, green and red that turn the white of a dim or tinted frame into PAPER_WHITE."""
    width, height = frame.size_wh
    zoom = min(1, 480 / max(width, height))
    image = frame.crop((0, 0, width, height), (math.ceil(width * zoom), math.ceil(height * zoom)))
    whites = np.quantile(image[::3, ::3], 1 - WHITE_FRACTION, axis=(0, 1)) + 1
    return brightness_gain(image, WHITE_FRACTION) * np.minimum(whites.max() / whites, MAX_TINT)


def apply_gains(image: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return cv2.transform(image, np.diag(gains))


def match_brightness(image: np.ndarray, reference: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(image, alpha=(sum(cv2.mean(reference)) + 1) / (sum(cv2.mean(image)) + 1))


def is_greyscale(frame: Frame) -> bool:
    width, height = frame.size_wh
    # The central third usually shows colour, and costs a ninth as much to test as the whole frame.
    for box, side in (
        ((width // 3, height // 3, width - width // 3, height - height // 3), 32),
        ((0, 0, width, height), 96),
    ):
        image = frame.crop(box, (side, side))
        if np.ptp(image, axis=2).max() >= GREY_LEVELS:
            return False
    return bool(np.ptp(image) > CONTRAST_LEVELS)
