"""When a figure was gone from its place, and whether it lay about meanwhile or was nowhere to be seen."""

import math
from dataclasses import dataclass

from .detect.finder import CLEAR, HAND, Detection, Observation
from .memory import CLEARANCE_MM, IN_PLACE_MM, UNCOVERED, Memory, vouches
from .visits import IN_HAND_MM

#: Glimpses closer together than this say little more than one does.
GLIMPSE_S = 0.06
#: A figure that is at rest again this soon and this near was toppled or pushed, not carried.
TOPPLING_S, TOPPLING_MM = 0.3, 100
#: One that was knocked further is seen rolling within this time, this clear of any arm, though blurred.
ROLLING_S, ROLLING_MM, ROLLING_SCORE = 0.6, 25, 0.35
#: This far out, it may be in the fingertips of a hand that is all but out of sight, so it must be clearer.
RIM_MM, RIM_CLEARANCE_MM = 230, 65
#: Beside an arm too, a moving figure is loose if it scores this, is this unlikely to be held, and has no grip near it.
UNHELD_SCORE, UNHELD = 0.6, 0.1


@dataclass(frozen=True)
class Absence:
    """The figure was last in place at `since`, plainly not there at `gone`, and still not down again at `away`.

    `unseen` counts glimpses of its bare place while it was nowhere on the table, and `loose` those of it rolling.
    """

    since: float
    gone: float
    away: float
    unseen: float
    loose: float
    toppled: bool


def weighted(sightings: list[Observation], start: float, end: float) -> list[tuple[Observation, float]]:
    """The looks after `start` and up to `end`, each with its worth as a glimpse."""
    times = [-math.inf, *(sighting.time for sighting in sightings)]
    pairs = zip(sightings, times, strict=False)
    return [(look, min((look.time - before) / GLIMPSE_S, 1)) for look, before in pairs if start < look.time <= end]


def _loose(thing: Detection, home: Detection, look: Observation, sightings: list[Observation]) -> bool:
    """Whether a figure is off its place and in nobody's hand."""
    clearance = ROLLING_MM if abs(thing.at) < RIM_MM else RIM_CLEARANCE_MM
    unheld = thing.score >= UNHELD_SCORE and thing.held < UNHELD and not look.near(HAND, thing.at, IN_HAND_MM)
    flying = unheld and not any(
        other.near(thing.kind, thing.at, CLEARANCE_MM) for other in sightings if other is not look
    )
    return abs(thing.at - home.at) > IN_PLACE_MM and (flying or look.cover(thing.at, clearance) < CLEAR)


def absence(
    home: Detection, since: float, sightings: list[Observation], memory: Memory, rest: Detection | None
) -> Absence:
    """`home` is the figure as it stood until `since` or a little later, and `rest` as it stands again."""

    def bare(look: Observation, spot: Detection) -> bool:
        there = memory.in_place(look, home) if spot is home else look.near(spot.kind, spot.at, IN_PLACE_MM)
        return there is None and look.cover(spot.at, CLEARANCE_MM) < UNCOVERED

    def elsewhere(look: Observation) -> Detection | None:
        glimpses = memory.glimpses(look, max(CLEAR, 0.75 * home.score))
        return next((thing for thing in glimpses if abs(thing.at - home.at) > IN_PLACE_MM), None)

    now, gone, streak = sightings[-1].time, math.inf, 0.0
    for look, weight in weighted(sightings, since, now):
        there = memory.in_place(look, home)
        if bare(look, home) or (not there and (thing := elsewhere(look)) and thing.held > CLEAR):
            gone, streak = min(gone, look.time), streak + weight
        elif streak < 1:  # A single frame's doubt, as a hand's shadow or its blurred edge passes over.
            gone, streak = math.inf, 0
            since = look.time if there and vouches(there, home) else since
        if streak >= 1.5:
            break
    gone = min(gone, now)
    rest = rest if rest and abs(rest.at - home.at) < TOPPLING_MM else None
    away = max((look.time for look in sightings if bare(look, rest)), default=since) if rest else now
    unseen = loose = 0.0
    for look, weight in weighted(sightings, since, now):
        glimpses = memory.glimpses(look, max(ROLLING_SCORE, memory.clutter)) if look.time < gone + ROLLING_S else []
        if glimpses and _loose(best := glimpses[0], home, look, sightings):
            loose += weight * (1 - best.held) ** 2 * min(best.score / home.score, 1) ** 2
        elif gone <= look.time <= away and bare(look, home):
            unseen += weight
    toppled = rest is not None and away - gone < TOPPLING_S * (abs(rest.at - home.at) > 1.5 * IN_PLACE_MM)
    return Absence(since, gone, away, unseen, loose, toppled)
