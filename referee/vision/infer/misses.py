"""The probability that a figure was taken in a round although no disturbance shows it: it may be faint, or hidden."""

import math
from collections.abc import Sequence

import numpy as np

from referee.rules import Figure
from referee.vision.detect.runtime import sigmoid
from referee.vision.fitted import perceptron, weights
from referee.vision.track.figures import IN_PLACE_MM, TOUCHING_MM
from referee.vision.track.tracker import Scene

#: A hand this near the middle of the figures may be after one of them.
REACHING_MM = 170
#: One that is slower than this has stopped for something.
STOPPED_MM_PER_S = 350


def features(figure: Figure, scenes: Sequence[Scene], wanted: bool, answered: bool, taken: float) -> np.ndarray:
    """`scenes` run from the flip to the close, and `taken` is the probability that the figure's disturbances give."""
    index, first = list(Figure).index(figure), scenes[0].standing
    standing = [scene.standing[figure] for scene in scenes if figure in scene.standing]
    hands = [hand for scene in scenes for hand in scene.hands]
    places = [one.at for other, one in first.items() if other is not figure]
    stops = [hand.seen for hand in hands if abs(hand.seen.at) < REACHING_MM and abs(hand.velocity) < STOPPED_MM_PER_S]
    strays = [stop.score for stop in stops if all(abs(stop.at - at) > TOUCHING_MM for at in places)]
    glimpses = [glimpse.score * glimpse.held for scene in scenes if (glimpse := scene.glimpses.get(figure))]
    shown = [scene.seen.near(figure, first[figure].at, IN_PLACE_MM, 0) if figure in first else None for scene in scenes]
    times = [scenes[0].time, *(scene.time for scene, one in zip(scenes, shown, strict=True) if one), scenes[-1].time]
    return np.array(
        [
            *(wanted, answered, wanted and not answered, math.log(taken + 1e-3) / 3 + 1),
            *(figure in first, figure in scenes[-1].standing, len(standing) / len(scenes)),
            standing[0].score if standing else 0,
            standing[0].rival if standing else 0,
            min(abs(standing[0].at) / 200, 2) if standing else 0,
            _best([hand.seen.holds[index] for hand in hands]),
            _best(glimpses),
            _best(strays),
            math.log1p(3 * np.diff(times).max()),
            _best([one.score for one in shown[-4:] if one]),
        ],
        np.float32,
    )


def chance(features: np.ndarray) -> float:
    return float(sigmoid(perceptron(weights("misses"), features[None])).mean())


def _best(values: list[float]) -> float:
    """The mean of the best few, since one look alone can mislead."""
    return sum(sorted(values)[-3:]) / 3
