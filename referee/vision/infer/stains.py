"""Where a figure's own colour newly shows. A few pixels between two fingers are too few for the finder."""

import math

import cv2
import numpy as np

from referee.vision.track.figures import Spot
from referee.vision.track.tracker import Scene

#: Shade changes a colour's lightness by this much, in 8-bit Lab.
LIGHTNESS = 55
#: It changes a grey's hue by this much.
LEAST_HUE = 6
#: It changes a stronger colour's by this share of its strength more.
HUE_SHARE = 0.35
#: A stain is this many pixels of the kept picture across.
STAIN_PX = 3
#: A colour that fills this many pixels across is a sleeve's or the cloth's.
SLEEVE_PX = 21
#: A hand holds what is within this many pixels of its grip.
GRIP_PX = 11


class Stains:
    """Compares looks with one from `before` the figure left its `place`, in this game's own light."""

    def __init__(self, place: Spot, before: Scene) -> None:
        patch = cv2.cvtColor(place.patch, cv2.COLOR_BGR2Lab).astype(np.float32)
        table = np.median(np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]]), axis=0)
        middle = patch[2:-2, 2:-2].reshape(-1, 3)
        # A thin figure is what differs most from the patch's rim. A wide one fills the patch.
        weights = np.square((middle - table) * (0.3, 1, 1)).sum(1) ** 2 + 1e4
        colour = weights @ middle / weights.sum()
        self.strength = math.hypot(*colour[1:] - 128) / 30
        hue = LEAST_HUE + HUE_SHARE * 30 * self.strength
        levels = np.exp(-np.square((np.arange(256)[:, None] - colour) / (LIGHTNESS, hue, hue)) / 2)
        self._table, self._before = levels.astype(np.float32)[None], before.seen
        self._old = cv2.dilate(self._alike(before), np.ones((5, 5), np.uint8))
        self.usual = self._at(self._alike(before), before, place.at, 1)
        self._place = place.at

    def look(self, scene: Scene) -> tuple[float, float, complex, list[float]]:
        """How much of the colour is at the place; the plainest new stain, and where; and that in each hand."""
        seen, alike = scene.seen, self._alike(scene)
        zoom = seen.picture.shape[1] / seen.hidden.shape[1]
        origin, step = (self._before.in_picture(seen.to_cells.inverse(pixel / zoom)) for pixel in (0, 1))
        step -= origin
        view = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
        old = cv2.warpAffine(self._old, view, alike.shape[::-1], flags=cv2.WARP_INVERSE_MAP, borderValue=1)
        new = cv2.blur(cv2.max(alike - old, 0), (STAIN_PX,) * 2) - 1.5 * cv2.blur(alike, (SLEEVE_PX,) * 2)
        _, plainest, _, (x, y) = cv2.minMaxLoc(new)
        held = [self._at(new, scene, hand.seen.at, GRIP_PX) for hand in scene.hands]
        where = seen.to_cells.inverse(complex(x + 0.5, y + 0.5) / zoom)
        return self._at(alike, scene, self._place, 1), max(plainest, 0), where, held

    def _alike(self, scene: Scene) -> np.ndarray:
        light, red, yellow = cv2.split(cv2.LUT(scene.lab, self._table))
        return light * red * yellow

    @staticmethod
    def _at(values: np.ndarray, scene: Scene, point: complex, reach: int) -> float:
        pixel = scene.seen.in_picture(point)
        rows, columns = (slice(max(int(c) - reach, 0), max(int(c) + reach + 1, 0)) for c in (pixel.imag, pixel.real))
        return float(values[rows, columns].max(initial=0))
