"""Measure the detector on real pictures without a game: false figures, hand recall, and false arm pixels.

python -m calibration.evaluation.real_rooms REAL/held [--most 12]

The folder is one that `calibration.training.detector.label_rooms` wrote, so the hands are those that MediaPipe finds.
"""

import json
import math
from collections import Counter
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer

from calibration.training.detector.photos import Photo
from referee.media import Frame, read_picture
from referee.replay.fingers.landmarks import HandPose
from referee.vision.detect.detector import detect
from referee.vision.detect.figure_search import find_figures_in_still
from referee.vision.detect.observation import HAND, LIKELY
from referee.vision.exposure import white_balance_gains

#: Weaker hand detections are mostly elbows.
MIN_SCORE = 0.2
#: A detection this near a labelled grip has found that hand.
FOUND_MM = 70
#: A cell this far from every labelled arm is background.
CLEAR_OF_MM = 30


def count_hands(frame: Frame, photo: Photo) -> Counter[str]:
    """Run the detector at each hand's own scale, as it would be in a game."""
    counts: Counter[str] = Counter()
    for hand in photo.label["hands"]:
        scale, grip = hand["px_per_mm"], complex(*HandPose(np.array(hand["points"]), 1).grip)
        seen = detect(frame, (0, 0, *frame.size_wh), scale, white_balance_gains(frame), {})
        found = seen.near(HAND, grip, FOUND_MM * scale, MIN_SCORE)
        counts.update(hands=1, followed=found is not None, clear=found is not None and found.score >= LIKELY)
        if photo.outlined and photo.label["complete"]:
            bare = (
                cv2.distanceTransform(np.asarray(photo.pixels[1] == 0, np.uint8), cv2.DIST_L2, 3) > CLEAR_OF_MM * scale
            )
            points = np.argwhere(bare[::12, ::12]) * 12 @ (1j, 1)
            counts.update(bare=len(points), marked=sum(LIKELY < seen.occlusion(point) < 1 for point in points.tolist()))
    return counts


def main(folder: Path, most: Annotated[int, typer.Option(min=1)] = 12, figures: bool = True) -> None:
    """Print the counts for each room, from `most` of its pictures, and the totals with people and without."""
    totals: dict[str, Counter[str]] = {"rooms": Counter(), "empty": Counter()}
    for room in sorted(path for path in folder.iterdir() if path.is_dir()):
        paths, counts = sorted(room.glob("*.jpg")), Counter[str]()
        for path in paths[:: max(math.ceil(len(paths) / most), 1)]:
            frame = read_picture(path)
            counts.update(pictures=1, with_a_figure=figures and bool(find_figures_in_still(frame, {}).figures))
            counts += count_hands(frame, Photo(path)) if path.with_suffix(".json").exists() else Counter()
        totals["empty" if room.name.startswith("empty") else "rooms"] += counts
        print(room.name, json.dumps(counts), flush=True)
    print(json.dumps(totals))


if __name__ == "__main__":
    typer.run(main)
