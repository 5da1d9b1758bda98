"""Read the real pictures that `calibration.training.detector.label_rooms` has labelled."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

#: In a silhouette, a pixel that may or may not show an arm.
UNKNOWN = 255
#: MediaPipe's landmarks along the thumb and each finger.
DIGITS = [(0, 1, 2, 3, 4), (0, 5, 6, 7, 8), (0, 9, 10, 11, 12), (0, 13, 14, 15, 16), (0, 17, 18, 19, 20)]


@dataclass(eq=False)
class Photo:
    """A real picture with labelled hands. A cut-out has no room around it."""

    path: Path

    @cached_property
    def label(self) -> dict:
        return json.loads(self.path.with_suffix(".json").read_text(encoding="utf-8"))

    @property
    def cut_out(self) -> bool:
        return self.path.suffix == ".png"

    @cached_property
    def outlined(self) -> bool:
        return self.path.with_suffix(".png").exists()

    @cached_property
    def pixels(self) -> tuple[np.ndarray, np.ndarray]:
        """The BGR picture, and for each pixel the number of the arm that it shows, 0, or UNKNOWN."""
        picture = np.asarray(cv2.imread(str(self.path), cv2.IMREAD_UNCHANGED if self.cut_out else cv2.IMREAD_COLOR))
        if self.cut_out:
            return picture[..., :3].copy(), (picture[..., 3] > 128).astype(np.uint8)
        if self.outlined:
            return picture, np.asarray(cv2.imread(str(self.path.with_suffix(".png")), cv2.IMREAD_GRAYSCALE))
        arms = np.zeros(picture.shape[:2], np.uint8)
        for hand in self.label["hands"]:
            middle, mm = np.mean(hand["points"], 0), hand["px_per_mm"]
            ends = np.array([middle, middle + 700 * mm * np.array(hand["to_elbow"])], np.int32)
            cv2.polylines(arms, [ends], False, UNKNOWN, round(240 * mm))
        for number, hand in enumerate(self.label["hands"], 1):
            points = np.array(hand["points"], np.int32)
            cv2.polylines(arms, [points[list(digit)] for digit in DIGITS], False, number, round(17 * hand["px_per_mm"]))
            cv2.fillConvexPoly(arms, cv2.convexHull(points[[0, 1, 2, 5, 9, 13, 17]]), number)
        return picture, arms
