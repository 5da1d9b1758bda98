"""python -m sample_videos.simulator.measure_paths CLIPS: measure paths.json again from a folder of real clips."""

import json
import sys
from pathlib import Path

import cv2
import numpy as np

from referee.replay.fingers.landmarks import Landmarker

SAMPLES = 12
#: Each movement's clip, its start and end in seconds, and which hand from the left of the picture makes it.
MOVEMENTS = {
    "reach": [
        ("bricks-2.mp4", 0.27, 0.9, 0),
        ("bricks-2.mp4", 0.45, 1.0, -1),
        ("bricks-1.mp4", 4.8, 5.55, 0),
        ("bottle.mp4", 0.0, 0.4, 0),
    ],
    "lift": [("bricks-2.mp4", 2.2, 3.0, 0), ("bricks-1.mp4", 1.8, 2.35, 0), ("can.mp4", 2.2, 2.5, 0)],
}


def measured(landmarker: Landmarker, clip: Path, start: float, end: float, which: int) -> list[list[float]]:
    """The grip's progress along and across the straight line at even times, as shares of that line."""
    video, times, points = cv2.VideoCapture(str(clip)), [], []
    rate = video.get(cv2.CAP_PROP_FPS)
    for index in range(round(end * rate) + 1):
        picture = video.read()[1]
        if index >= start * rate and (hands := sorted(landmarker.find(picture), key=lambda hand: hand.wrist[0])):
            times.append(index / rate)
            points.append(complex(*hands[which].grip))
    path = np.interp(np.linspace(times[0], times[-1], SAMPLES), times, points)
    path[1:-1] = (path[:-2] + 2 * path[1:-1] + path[2:]) / 4  # The landmarks jitter.
    path = (path - path[0]) / (path[-1] - path[0])
    return [np.round(part, 2).tolist() for part in (path.real, path.imag)]


def main(folder: Path) -> None:
    with Landmarker(2) as landmarker:
        paths = {
            kind: [measured(landmarker, folder / clip, start, end, hand) for clip, start, end, hand in movements]
            for kind, movements in MOVEMENTS.items()
        }
    Path(__file__).with_name("paths.json").write_text(json.dumps(paths).replace("[[", "\n[[") + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
