"""Composite a real cut-out arm over a rendered table, at a random seat, speed and lift towards the lens."""

import cmath
import math
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from sample_videos.simulator.hand_motion import eased
from sample_videos.simulator.renderer import Light, PinholeCamera

#: An object that has moved this far has been taken.
MOVED_MM = 3
#: The hand reaches the object after this fraction of the time before the object moves.
ARRIVAL_SHARE = 0.5
#: Motion blur samples the exposure at these offsets, as fractions of its length.
EXPOSURE_OFFSETS = (-1 / 3, 0, 1 / 3)
#: An arm is continued this far past the edge of its clip.
EXTENSION_MM = 900
#: The height from which the arm casts its shadow, and the width of the shadow's soft edge.
HEIGHT_MM, PENUMBRA_MM = 60, 25


class Placement(NamedTuple):
    """The cut-out's frame index, the object's pixel, and its distance from the lens relative to the start."""

    frame: int
    pixel: complex
    distance: float


class RealArm:
    """An arm that reaches from `shoulder` for an object at `target`, and lifts it at `taken_at`. The caller sets that.

    Pixels are complex numbers. Some arms put the object back, by playing the pick-up backwards.
    """

    def __init__(
        self, cutout: Path, camera: PinholeCamera, target: np.ndarray, shoulder: np.ndarray, rng: Generator
    ) -> None:
        with np.load(cutout) as stored:
            pictures, path, elbow = stored["pictures"], stored["path"] @ (1, 1j), stored["elbow"] @ (1, 1j)
        if rng.random() < 0.5:
            mirrored = pictures.shape[2] - 1 - np.append(path, elbow).conj()
            pictures, path, elbow = pictures[:, :, ::-1], mirrored[:-1], mirrored[-1]
        gains = (*rng.uniform(0.6, 1.2) * rng.uniform(0.9, 1.1, 3), 1)
        self._pictures = [cv2.cvtColor(cv2.transform(one, np.diag(gains)), cv2.COLOR_RGBA2mRGBA) for one in pictures]
        self._camera, self._target = camera, target
        self._pixels = (np.indices(camera.size_wh).T @ (1, 1j)).astype(np.complex64, order="C")
        self._cached: tuple[set[Placement], np.ndarray, np.ndarray] = set(), np.empty(0), np.empty(0)
        self._to_elbow = cmath.rect(1, cmath.phase(elbow - path[0]))
        self._path = path + complex(*rng.normal(0, 5, 2))
        self._taken = int(np.argmax(abs(path - path[0]) > MOVED_MM))
        back = complex(*camera.project(target + 0.3 * (shoulder - target) * (1, 1, 0.5)) - camera.project(target))
        self._to_seat = back / abs(back)
        self._turn = self._to_seat / self._to_elbow * cmath.rect(1, rng.normal(0, 0.15))
        self._rate = 30 * math.exp(rng.uniform(0, 1.3))
        self._size = rng.uniform(0.9, 1.2)
        self._waits_mm, self._leaves_mm = rng.uniform(120, 320), rng.choice([0, rng.uniform(50, 450)])
        self._nearer = rng.choice([0.06, 0.12, rng.uniform(0.2, 0.45)])
        self._carrying_s = (len(path) - 0.5 - self._taken) / self._rate
        self._held_s, self._puts_back = rng.uniform(1, 2), rng.random() < 0.4
        self._reaching_s = (self._taken - 0.5) / self._rate
        self.closing_s = (1 - ARRIVAL_SHARE) * self._reaching_s
        """How long the hand is on the object before it moves."""
        self.taken_at = 0.0

    @property
    def until(self) -> float | None:
        """When the object is put back, if it is."""
        return self.taken_at + 2 * self._carrying_s + self._held_s if self._puts_back else None

    @property
    def end(self) -> float:
        return self.until + self._reaching_s + 1 if self.until else self.taken_at + self._carrying_s + self._held_s

    def _placement(self, time: float) -> Placement:
        since = min(time - self.taken_at, self.until - time if self.until else math.inf)
        at = np.clip((self._reaching_s + since) * self._rate, 0, len(self._path) - 1)
        index = round(at)
        reached = eased(at / (ARRIVAL_SHARE * self._taken))
        gone = eased((at - self._taken) / (len(self._path) - 1 - self._taken))
        moved = (self._path[index] - self._path[0]) * self._turn * self._size
        moved += self._to_seat * (self._waits_mm * (1 - reached) + self._leaves_mm * gone**2)
        pixel = complex(*self._camera.project(self._target)) + moved * self._camera.scale_at(self._target)
        return Placement(index, pixel, 1 - self._nearer * gone)

    def carried(self, time: float) -> np.ndarray:
        """Return the object's displacement from `target`, in world coordinates."""
        index, pixel, distance = self._placement(time)
        if index < self._taken:
            return np.zeros(3)
        eye = self._camera.pose[:3, 3]
        ray = self._camera.on_table(np.array([pixel.real, pixel.imag])) - eye
        point = eye + ray * distance * self._camera.scale_at(ray + eye) / self._camera.scale_at(self._target)
        # An object that is pulled towards a low camera stays above the table.
        return eye + (point - eye) * min(1, (self._target[2] - eye[2]) / (point[2] - eye[2])) - self._target

    def _layer(self, placement: Placement) -> np.ndarray:
        """Warp the cut-out to (h, w, 4) premultiplied BGRA, and extend the arm past the edge of its clip."""
        factor = self._turn * self._size * self._camera.scale_at(self._target) / placement.distance
        origin = placement.pixel - factor * self._path[placement.frame]
        source = (self._pixels - np.complex64(origin)) / np.complex64(factor)
        cutout, direction = self._pictures[placement.frame], self._to_elbow
        parts = ((source.real, cutout.shape[1] - 2, direction.real), (source.imag, cutout.shape[0] - 2, direction.imag))
        beyond = np.maximum(*((at - at.clip(1, last)) / np.float32(step) for at, last, step in parts))
        source -= beyond.clip(0, EXTENSION_MM) * np.complex64(direction)
        return cv2.remap(cutout, source.real, source.imag, cv2.INTER_LINEAR)

    def over(self, picture: np.ndarray, time: float, exposure: float, light: Light) -> np.ndarray:
        """The picture with the arm and its shadow."""
        placements = {self._placement(time + exposure * share) for share in EXPOSURE_OFFSETS}
        if self._cached[0] != placements:
            layer = np.array([self._layer(one) for one in placements]).mean(0, np.float32)
            opacity, scale = layer[..., 3] / 255, float(self._camera.scale_at(self._target))
            cast = np.array([[1, 0, -HEIGHT_MM * scale * light.sun[0]], [0, 1, HEIGHT_MM * scale * light.sun[1]]])
            shadow = cv2.blur(cv2.warpAffine(opacity, cast, self._camera.size_wh), (round(PENUMBRA_MM * scale),) * 2)
            shown = cv2.merge([(1 - np.float32(light.shadow) * shadow) * (1 - opacity)] * 3)
            self._cached = placements, shown, cv2.convertScaleAbs(cv2.transform(layer, np.eye(3, 4) * (*light.tint, 0)))
        return cv2.add(cv2.multiply(picture, self._cached[1], dtype=cv2.CV_8U), self._cached[2])
