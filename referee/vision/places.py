"""Watches one figure's place, and reports when the figure is taken from it and when it is put down."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from referee.rules import Doubt, Event, Figure, Release

from .finder import CLEAR, FAINT, HAND, Sighting, Thing
from .grabs import FADED, IN_HAND_MM, IN_PLACE_MM, UNCOVERED, weigh
from .hands import LEAST_SCORE
from .scene import Scene
from .takers import name_taker

#: A figure seen twice within this, in nobody's hand, is at rest.
AT_REST_MM = 7
#: Nobody puts a figure back this exactly: one that reappears here was only lost from sight.
SAME_SPOT_MM = 3
#: Scores that differ by this are no accident.
PLAINLY_BETTER = 0.15
#: A figure of the table's own colour is only faint. It counts once it is in this many looks, this near the others.
FAINT_LOOKS, AMONG_MM = 4, 220
#: A patterned cloth can hold many look-alikes.
MOST_DECOYS = 40
#: Evidence is gathered from this long before the figure was last seen in place.
LEAD_S = 0.45
#: Frames are searched one by one for at most this long before a figure is found gone.
SEARCH_S = 0.9
#: After that the taker needs this long to come clear of other hands. Doubt is given until LONGEST_S to clear up.
SHORTEST_S, LONGEST_S = 0.15, 3.5
#: No more evidence is waited for beyond this confidence.
CERTAIN = 0.995
#: A figure that was hidden this long, and has moved, may have been taken and put back.
ROUND_TRIP_S = 1.2
#: A grab less likely than this is not mentioned.
UNLIKELY = 0.1


@dataclass
class _Departure:
    """A figure is no longer where it was last seen at `since`."""

    figure: Thing
    since: float
    noticed: float
    sightings: list[Sighting]


class Place:
    """`home` is the figure as it rests on the table, or None while it is away."""

    def __init__(self, figure: Figure, scene: Scene) -> None:
        self.figure, self._scene = figure, scene
        self.home: Thing | None = None
        self.ever_seen = False
        #: The times at which the figure left and came to rest again, most recently.
        self.left_at, self.back_at = -math.inf, math.inf
        self._seen_at = -math.inf
        self._departure: _Departure | None = None
        self._holder: str | None = None
        self._decoys: list[complex] = []
        self._look = np.empty(0)

    @property
    def busy(self) -> bool:
        return self._departure is not None

    def away_at(self, time: float) -> bool:
        return self.left_at <= time < self.back_at

    def update(self, sighting: Sighting, in_play: bool) -> Iterator[Event]:
        """Take the next look at the table. Who takes a figure is worked out only while a card is `in_play`."""
        if self.home:
            self._guard(self.home, sighting, in_play)
        elif self._departure:
            self._departure.sightings.append(sighting)
        resting = None if self.home else self._resting(sighting)
        if self._departure:
            yield from self._rule(self._departure, resting, last=resting is not None)
        if resting:
            self._settle(resting)
            self.back_at, self.ever_seen, self._seen_at = self._put_down_at(resting.at), True, sighting.time
            if self._holder:
                yield Release(self.back_at, self._holder, self.figure)
            self._holder = None

    def finish(self) -> Iterator[Event]:
        """The recording has ended."""
        if self._departure:
            yield from self._rule(self._departure, None, last=True)
        elif self.home and self._scene.sightings[-1].near(HAND, self.home.at, IN_HAND_MM, CLEAR):
            yield Doubt(self._scene.sightings[-1].time, f"The recording ends with a hand at the {self.figure}.")

    def _elsewhere(self, sighting: Sighting, least: float = CLEAR) -> list[Thing]:
        things = sighting.of(self.figure, least)
        return [thing for thing in things if all(abs(thing.at - at) > IN_PLACE_MM for at in self._decoys)]

    def _settle(self, figure: Thing) -> None:
        self.home, self._look = figure, self._scene.patch(figure.at)
        self._decoys = [at for at in self._decoys if abs(at - figure.at) > IN_PLACE_MM]

    def _guard(self, home: Thing, sighting: Sighting, in_play: bool) -> None:
        there = sighting.near(self.figure, home.at, IN_PLACE_MM, min(home.score * FADED, CLEAR))
        others = [thing for thing in self._elsewhere(sighting, FAINT) if abs(thing.at - home.at) > IN_PLACE_MM]
        clear = [thing for thing in others if thing.score >= CLEAR]
        in_sight = sighting.cover(home.at, IN_PLACE_MM) < CLEAR
        if there and in_sight:
            self._seen_at, better = sighting.time, self._resting(sighting)
            if better and better.score > max(there.score, home.score) + PLAINLY_BETTER:
                self._settle(better)  # What was watched was a look-alike.
            elif there.held < CLEAR and there.score >= home.score - PLAINLY_BETTER:
                # With the figure in plain sight, whatever looks less like it is a decoy.
                fainter = [
                    thing.at
                    for thing in others
                    if thing.held < CLEAR
                    and thing.score < there.score
                    and sighting.cover(thing.at, IN_PLACE_MM) < CLEAR
                ]
                self._decoys = [*self._decoys, *fainter][-MOST_DECOYS:]
                if abs(there.at - home.at) > AT_REST_MM / 2 or there.score > home.score:
                    self._settle(there)
        elif there and (there.score >= CLEAR or not clear):
            self._seen_at = sighting.time
        elif clear or sighting.cover(home.at) < UNCOVERED:
            if self._scene.looks_like(self._look, home.at):
                self._seen_at = sighting.time
                return
            self.home, self.left_at, self.back_at = None, self._seen_at, math.inf
            if in_play:
                start = max(self._seen_at - 0.2, sighting.time - SEARCH_S)
                looks = self._scene.search(home.at, self._seen_at - LEAD_S, start)
                self._departure = _Departure(home, self._seen_at, sighting.time, looks)

    def _resting(self, sighting: Sighting) -> Thing | None:
        """The figure, if it stands free where it stood at the look before; if it is faint, at several."""
        for thing in self._elsewhere(sighting, FAINT)[:2]:
            free = thing.held < CLEAR and not sighting.near(HAND, thing.at, 0.6 * IN_HAND_MM, LEAST_SCORE)
            earlier = list(self._scene.sightings)[-2:-1]
            if thing.score < CLEAR:
                earlier = list(self._scene.sightings)[-FAINT_LOOKS:]
                free = (
                    free
                    and len(earlier) == FAINT_LOOKS
                    and sighting.cover(thing.at, IN_HAND_MM / 2) < CLEAR
                    and abs(thing.at) < AMONG_MM
                )
            if free and all(look.near(self.figure, thing.at, AT_REST_MM) for look in earlier):
                return thing
        return None

    def _put_down_at(self, spot: complex) -> float:
        """Just after the figure was last known not to be at the spot where it now rests."""
        for sighting in reversed(self._scene.sightings):
            if sighting.time <= self.left_at:
                return self.left_at
            if not sighting.near(self.figure, spot, IN_PLACE_MM) and (
                sighting.cover(spot) < UNCOVERED or self._elsewhere(sighting)
            ):
                return sighting.time + 0.1
        return self._scene.sightings[0].time

    def _rule(self, departure: _Departure, resting: Thing | None, last: bool) -> Iterator[Event]:
        """Report the departure, once it is plain or no more evidence can be waited for."""
        scene, waited = self._scene, departure.sightings[-1].time - departure.noticed
        if waited < SHORTEST_S and not last:
            return
        finding = weigh(departure.figure, departure.since, departure.sightings, self._decoys)
        grab = name_taker(self.figure, departure.figure.at, finding, scene) if finding.suspects else None
        if not (last or waited > LONGEST_S or finding.tug or (grab and grab.evidence["confidence"] > CERTAIN)):
            return
        self._departure = None
        if resting and abs(resting.at - departure.figure.at) < SAME_SPOT_MM and finding.carried < 1:
            self.left_at = -math.inf
            return
        long_hidden = departure.noticed - departure.since > ROUND_TRIP_S
        if grab and finding.taken > 0.5:
            self._holder, self.left_at = grab.player, grab.at
            yield grab
        elif finding.taken > UNLIKELY or (finding.loose < 1 and waited > ROUND_TRIP_S) or long_hidden:
            yield Doubt(departure.since, f"The {self.figure} moved, and may have been taken.", departure.noticed)
