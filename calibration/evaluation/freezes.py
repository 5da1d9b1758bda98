"""How often a freeze over a grab is noticed, and how often one is seen where there is none.

    python -m calibration.evaluation.freezes VIDEO...

Each video needs its truth in a JSON file beside it. Frames are repeated in memory, without being encoded again.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from copy import copy
from pathlib import Path

import numpy as np

from referee.media import Frame, Video
from referee.vision.detect.figure_search import Survey, survey
from referee.vision.detect.locator import FRAME_RATE, LONGEST_GAP_S, SPANS_MM
from referee.vision.freezes import Freezes

#: Freezes from and to so many seconds after a grab.
FREEZES_S = (-0.36, 0.64), (-0.2, 0.2), (-0.7, 0.1), (-0.05, 0.5)
PADDED_FROM = 24, 15, 10, 5
#: Frames are kept at this longer side, so that a whole video fits in memory.
SIDE_PX = 320


def gaps(frames: list[Frame], shown: np.ndarray, table: Survey, shrink: float) -> Iterator[tuple[float, float]]:
    """The gaps that are found when, at the time of each frame, the one at that index of `shown` is shown."""
    freezes, used_at = Freezes(), frames[0].time
    freezes.place([found.at * shrink for found in table.figures.values()], table.px_per_mm * shrink)
    for frame, index in zip(frames, shown, strict=True):
        repeat = copy(frames[index])
        repeat.time = frame.time
        used, doubts = freezes.feed(repeat)
        yield from ((doubt.at, frame.time) for doubt in doubts)
        if used and frame.time - used_at > LONGEST_GAP_S:
            yield used_at, frame.time
        used_at = frame.time if used else used_at


def trial(path: Path) -> Counter[str]:
    with Video(path) as video:
        table, (width, height) = survey(next(video.frames()), {}, SPANS_MM), video.size_wh
        shrink = SIDE_PX / max(width, height)
        box, size_wh = (0, 0, width, height), (round(width * shrink), round(height * shrink))
        frames = [
            Frame.from_picture(frame.crop(box, size_wh), frame.time) for frame in video.frames(0, None, FRAME_RATE)
        ]
    times, counts = np.array([frame.time for frame in frames]), Counter(seconds=round(frames[-1].time))
    counts["false gaps as filmed"] = len(list(gaps(frames, np.arange(len(frames)), table, shrink)))
    for rate in PADDED_FROM:
        shown = np.searchsorted(times, np.floor(times * rate + 1e-6) / rate - 1e-4)
        counts[f"false gaps from {rate} a second"] = len(list(gaps(frames, shown, table, shrink)))
    for played in json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))["rounds"]:
        for at in [attempt["at"] for attempt in played["attempts"] if attempt["action"] == "grab"][:1]:
            first, last = np.searchsorted(times, (at - 4, at + 1.5))
            for since, until in FREEZES_S:
                frozen, shown = np.searchsorted(times[first:last], (at + since, at + until)), np.arange(last - first)
                shown[frozen[0] : frozen[1]] = frozen[0] - 1
                counts["freezes"] += 1
                counts["noticed"] += any(
                    start < at < end for start, end in gaps(frames[first:last], shown, table, shrink)
                )
    return counts


if __name__ == "__main__":
    total: Counter[str] = Counter()
    for name in sys.argv[1:]:
        total.update(counts := trial(Path(name)))
        print(name, dict(counts), flush=True)
    print("All", dict(total))
