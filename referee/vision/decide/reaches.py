"""How the hands moved around a grip. It gives the margins and shows slow motion, and decides nothing.

The finder looks for them in the ticks' pictures, since it can place a hand that lies under another by its wrist.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from referee.media import Frame
from referee.rules import Figure
from referee.rules.evidence import GrabEvidence
from referee.vision.detect import channels
from referee.vision.detect.finder import look
from referee.vision.detect.hands import bearing
from referee.vision.detect.observation import HAND, Detection
from referee.vision.geometry import Similarity, as_json
from referee.vision.spot.hands import DIRECTIONS
from referee.vision.spot.outputs import PX_PER_MM, SIDE
from referee.vision.spot.peaks import Grip
from referee.vision.spot.spotter import Tick

from .seats import Seats

#: Hands are followed from and to so many seconds after a grip.
SINCE_S, UNTIL_S = -0.7, 0.45
#: They are sought this far around the figure, which takes in a wrist.
AROUND_MM = 195
#: A hand that comes within the first of these of a figure's place went for it. It arrives once it is within the second
#: of its nearest, which times a hand that stops short as well as one that closes on the figure.
REACHED_MM, ARRIVED_MM = 65, 30
#: An arrival is timed only between sightings that are no further apart than this.
LONGEST_STEP_S = 0.21
#: An arm points to within about this of its seat.
ARM_DEGREES = 13
#: A hand is named from this probability of its seat up.
NAMED = 0.7

Path = dict[float, complex]
"""Where a hand was at each time, in millimetres from the figure's place."""


def hands_around(grip: Grip, ticks: Sequence[Tick]) -> dict[Tick, list[Detection]]:
    """In millimetres from the middle of the window. Each tick is searched once for each figure."""
    around = [tick for tick in ticks if SINCE_S <= tick.time - grip.peak.at <= UNTIL_S]
    for tick in (tick for tick in around if grip.figure not in tick.hands_at):
        at, reach = SIDE * tick.window.fraction(_place(grip)), AROUND_MM * PX_PER_MM
        box = at.real - reach, at.imag - reach, at.real + reach, at.imag + reach
        seen = look(Frame.from_picture(tick.picture), box, channels.PX_PER_MM, np.ones(3), {})
        to_mm = Similarity(PX_PER_MM, SIDE * (0.5 + 0.5j)).inverse
        tick.hands_at[grip.figure] = [hand.moved(to_mm) for hand in seen.of(HAND)]
    return {tick: tick.hands_at[grip.figure] for tick in around}


def evidence_on(grip: Grip, player: str, ticks: Sequence[Tick], seats: Seats) -> GrabEvidence:
    """Where the figure stood, when each player's hand reached that place, and how quick the quickest was."""
    paths: dict[str, Path] = {}
    for tick, hands in hands_around(grip, ticks).items():
        place = (_place(grip) - tick.window.middle) / tick.window.px_per_mm
        for hand in sorted(hands, key=lambda hand: -abs(hand.at - place)):
            degrees = np.angle(DIRECTIONS / bearing(hand, tick.window.squash), deg=True)
            if (chances := seats.chances(np.exp(-((degrees / ARM_DEGREES) ** 2) / 2))).max() > NAMED:
                paths.setdefault(seats.name(int(chances.argmax())), {})[tick.time] = hand.at - place
    arrivals = {name: round(at, 3) for name, path in paths.items() if (at := _arrival(path)) is not None}
    evidence = GrabEvidence(place=as_json(_place(grip)), speed=round(max(map(_speed, paths.values()), default=0)))
    if player in arrivals:
        evidence["arrived"] = arrivals.pop(player)
    evidence["rivals"] = arrivals
    return evidence


def _place(grip: Grip) -> complex:
    return grip.peak.tick.place(list(Figure).index(grip.figure), origin=True)


def _arrival(path: Path) -> float | None:
    """None if the hand did not come, or was not seen to come."""
    times, distances = np.array(list(path)), abs(np.array(list(path.values())))
    first = int(np.argmax(distances <= (limit := distances.min() + ARRIVED_MM)))
    if distances.min() > REACHED_MM or not first or times[first] - times[first - 1] > LONGEST_STEP_S:
        return None
    return float(np.interp(limit, distances[[first, first - 1]], times[[first, first - 1]]))


def _speed(path: Path) -> float:
    """Over two steps the same way, since a hand that is once found in the wrong place jumps there and back."""
    steps = [(after - before) / (end - start) for (start, before), (end, after) in pairwise(path.items())]
    return max((min(abs(one), abs(other), abs(one + other) / 2) for one, other in pairwise(steps)), default=0)
