"""Watches one figure's place, and reports when the figure is taken from it and when it is put down."""

import math
from collections.abc import Iterator
from dataclasses import replace

from referee.rules import Doubt, Event, Figure, Grab, Release

from .departures import SHORTEST_S, Departure, Outcome
from .detect.finder import CLEAR, HAND, PLAIN, Detection, Observation
from .hands import LEAST_SCORE
from .memory import AMONG_MM, CLEARANCE_MM, IN_PLACE_MM, UNCOVERED, Memory, vouches
from .scene import Scene
from .takers import second_thought
from .trust import Trust
from .visits import IN_HAND_MM

#: A figure seen twice within this, in nobody's hand, is at rest.
AT_REST_MM = 7
#: Scores that differ by this are no accident.
PLAINLY_BETTER = 0.15
#: A figure of the table's own colour is only faint. It counts once it is in this many looks, among the others.
FAINT_LOOKS = 4
#: Evidence is gathered from this long before the figure was last seen in place.
LEAD_S = 0.45
#: A hand that hides a figure for longer than this is resting there, not clamping it.
CLAMPED_S = 1.5


def _merit(thing: Detection) -> float:
    """A score that is lower the further a thing is from the other figures."""
    return thing.score - PLAINLY_BETTER * (abs(thing.at) / AMONG_MM) ** 2


class Place:
    """`home` is the figure as it rests on the table, or None while it is away."""

    def __init__(self, figure: Figure, scene: Scene) -> None:
        self.figure, self._scene = figure, scene
        self.home: Detection | None = None
        #: The times at which the figure left, came to rest again, and was grabbed, most recently.
        self.left_at, self.back_at, self.grabbed_at = -math.inf, math.inf, -math.inf
        #: When it was last found to be gone, which may be long after it left.
        self.missed_at = self._seen_at = -math.inf
        self._departure: Departure | None = None
        self._outcome = Outcome()
        self._memory = Memory(figure)
        self.trust = Trust(self._memory)

    @property
    def busy(self) -> bool:
        """Whether another look would help even if nothing moves here."""
        return self._departure is not None and self._departure.waited < 4 * SHORTEST_S

    @property
    def pending_since(self) -> float:
        """When a grab that is not reported yet may have happened."""
        if self._departure:
            return self._departure.since
        look = self._scene.sightings[-1] if self.home else None
        if self.home and look and 0 < look.time - self._seen_at < CLAMPED_S:
            return self._seen_at if look.near(HAND, self.home.at, IN_HAND_MM, CLEAR) else math.inf
        return math.inf

    @property
    def spot(self) -> complex | None:
        """Where the figure stands, or last stood."""
        return self._memory.place

    @property
    def anchor(self) -> Detection | None:
        """Where the figure is, unless it has moved."""
        return self._departure.figure if self._departure else self.home

    def away_at(self, time: float) -> bool:
        """Whether the figure was off the table then. One that has only just gone from sight may not be."""
        return self.left_at <= time < self.back_at and not (self._departure and self.missed_at > time - CLAMPED_S)

    def update(self, sighting: Observation, in_play: bool) -> Iterator[Event]:
        """Take the next look at the table. Who takes a figure is worked out only while a card is `in_play`."""
        if self.home:
            self.trust.see(self.home, sighting)
            self._guard(self.home, sighting, in_play)
        elif self._departure:
            self._departure.sightings.append(sighting)
        resting = None if self.home else self._resting(sighting)
        if self._departure:
            yield from self._rule(self._departure, resting, last=resting is not None)
        if resting:
            yield from self._come_back(resting, sighting)

    def finish(self) -> Iterator[Event]:
        """The recording has ended."""
        if self._departure:
            yield from self._rule(self._departure, None, last=True)
        elif self.home and self._scene.sightings[-1].near(HAND, self.home.at, IN_HAND_MM, CLEAR):
            yield Doubt(self._scene.sightings[-1].time, f"The recording ends with a hand at the {self.figure}.")

    def _guard(self, home: Detection, sighting: Observation, in_play: bool) -> None:
        there = self._memory.in_place(sighting, home)
        if better := self._better(home, sighting):
            home = there = better
            self.trust.move(better, taken=False)
        if there and there.held < CLEAR and (better or sighting.cover(home.at, IN_PLACE_MM) < CLEAR):
            unmoved = abs(there.at - home.at) < AT_REST_MM
            self.home = replace(home, score=0.8 * home.score + 0.2 * there.score) if unmoved else there
            self._seen_at = sighting.time
            self._memory.add(sighting, self.home)
            return
        carried = any(
            t.held > CLEAR and abs(t.at - home.at) > IN_PLACE_MM for t in self._memory.glimpses(sighting, CLEAR)
        )
        if there and (there.score >= CLEAR or not carried):
            self._seen_at = sighting.time if there.held < CLEAR or vouches(there, home) else self._seen_at
        elif carried or sighting.cover(home.at, CLEARANCE_MM) < UNCOVERED:
            self.home, self.left_at, self.back_at, self.missed_at = None, self._seen_at, math.inf, sighting.time
            if in_play:
                looks = self._scene.search(home, self._seen_at - LEAD_S)
                self._departure = Departure(home, self._seen_at, sighting.time, looks)

    def _better(self, home: Detection, sighting: Observation) -> Detection | None:
        """Something that has looked plainly more like the figure for several looks: what is watched is a look-alike."""
        best = max((t for t in sighting.of(self.figure) if not self._memory.is_double(t)), key=_merit, default=home)
        apart = abs(best.at - home.at) > IN_PLACE_MM and abs(best.at) < AMONG_MM
        if best.held >= CLEAR or not apart or _merit(best) < _merit(home) + PLAINLY_BETTER:
            return None
        looks = list(self._scene.sightings)[-FAINT_LOOKS:]
        lasting = all(look.near(self.figure, best.at, AT_REST_MM, best.score - 0.1) for look in looks)
        return best if lasting and not self._memory.is_pattern(best, sighting) else None

    def _resting(self, sighting: Observation) -> Detection | None:
        """The figure, if it stands free where it stood at the look before; if it is faint, at several."""
        glimpses = [thing for thing in self._memory.glimpses(sighting) if thing.held < CLEAR]
        for thing in sorted(glimpses, key=_merit, reverse=True)[:2]:
            faint, far = thing.score < CLEAR, abs(thing.at) > AMONG_MM
            back = self._memory.is_back(thing)
            earlier = list(self._scene.sightings)[-FAINT_LOOKS if faint else -2 :]
            in_hand = any(t.held > CLEAR for look in earlier for t in look.of(self.figure, thing.score))
            if (
                sighting.near(HAND, thing.at, 0.6 * IN_HAND_MM, LEAST_SCORE)
                or (faint and (far or len(earlier) < FAINT_LOOKS))
                or (not back and (thing.score < self._memory.clutter or (faint and in_hand)))
            ):
                continue
            # Far from the others, it may be in the fingers of a hand that is otherwise out of sight.
            plain = not far and thing.score >= (CLEAR if back else PLAIN)
            free = plain or sighting.cover(thing.at, IN_HAND_MM if far else IN_PLACE_MM) < (
                CLEAR if back else UNCOVERED
            )
            still = all(look.near(self.figure, thing.at, AT_REST_MM) for look in earlier)
            if free and still and not self._memory.is_pattern(thing, sighting):
                return thing
        return None

    def _come_back(self, resting: Detection, sighting: Observation) -> Iterator[Event]:
        outcome, self._outcome = self._outcome, Outcome()
        self.home, self.back_at, self._seen_at = resting, self._put_down_at(resting.at), sighting.time
        if not outcome.moved:
            self.left_at = self.back_at = -math.inf
        self.trust.move(resting, taken=isinstance(outcome.event, Grab))
        self._memory.add(sighting, resting)
        if isinstance(grab := outcome.event, Grab):
            yield Release(self.back_at, grab.player, self.figure)
            if not outcome.in_hand:
                yield from second_thought(grab, resting.at, self.back_at, self._scene)

    def _put_down_at(self, spot: complex) -> float:
        """Just after the figure was last known not to be at the spot where it now rests."""
        for sighting in reversed(self._scene.sightings):
            if sighting.time <= self.left_at:
                return self.left_at
            if not sighting.near(self.figure, spot, IN_PLACE_MM) and (
                sighting.cover(spot) < UNCOVERED or self._memory.glimpses(sighting, CLEAR)
            ):
                return sighting.time + 0.1
        return self._scene.sightings[0].time

    def _rule(self, departure: Departure, resting: Detection | None, last: bool) -> Iterator[Event]:
        if (outcome := departure.rule(self._scene, self._memory, resting, last)) is None:
            return
        self._departure, self._outcome = None, outcome
        if isinstance(grab := outcome.event, Grab):
            self.left_at = self.grabbed_at = grab.at
            self._scene.grabs.append(grab)
        if outcome.event:
            yield outcome.event
