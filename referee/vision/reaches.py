"""Players see figures that the finder does not, so a hand that goes for nothing shows that a grab may be missed."""

import math
from collections.abc import Iterator

from referee.rules import Doubt

from .detect.finder import CLEAR, Observation
from .geometry import unit
from .hands import tracks
from .places import Place
from .play import Play
from .scene import Scene
from .visits import CLOSING_S

#: A reach is over within this time, and the hand has then come back this far.
REACH_S, WITHDRAWN_MM = 1.3, 40
#: A hand that turns back this near a figure went for it.
AIMED_MM = 55
#: No figure stands further than this beyond the others.
BEYOND_MM = 60


def turning_points(sightings: list[Observation]) -> Iterator[tuple[float, complex]]:
    """When and where each hand was furthest from its shoulder, if it has gone back or out of sight since."""
    for track in tracks(sightings):
        way = unit(sum(hand.to_shoulder for hand in track.seen.values()))
        depths = {time: -(hand.at * way.conjugate()).real for time, hand in track.seen.items()}
        deepest = max(depths, key=lambda time: depths[time])
        back = depths[deepest] - depths.get(sightings[-1].time, -math.inf) > WITHDRAWN_MM
        if back and deepest > sightings[0].time and track.seen[deepest].score >= CLEAR:
            yield deepest, track.seen[deepest].at


class Reaches:
    def __init__(self, scene: Scene, places: list[Place], play: Play) -> None:
        self._scene, self._places, self._play = scene, places, play
        self._told = -math.inf

    @property
    def unsure(self) -> list[Place]:
        """While hands race, the figures that may stand unwatched. One that has left in this round does not."""
        if (since := self._play.racing_since) == math.inf:
            return []
        return [
            place
            for place in self._places
            if not (place.home and place.trust.sure)
            and not (place.missed_at > since and (place.trust.trusted or place.home))
        ]

    def update(self, now: float) -> Iterator[Doubt]:
        """Doubt each reach that no watched figure explains, if it went where an unwatched one may stand."""
        if not (unsure := self.unsure):
            return
        since = self._play.racing_since
        known = [
            place.spot
            for place in self._places
            if place.spot is not None
            and (place not in unsure or (place.home and place.trust.trusted) or place.missed_at > since)
        ]
        rim = max(map(abs, known), default=math.inf) + BEYOND_MM
        for time, at in turning_points([look for look in self._scene.sightings if look.time > now - REACH_S]):
            stray = abs(at) < rim and all(abs(at - spot) > AIMED_MM for spot in known)
            hidden = [place.figure for place in unsure if not place.home or place.trust.may_be_at(at)]
            if stray and hidden and time > max(since, self._told):
                self._told = time
                yield Doubt(
                    time - CLOSING_S, f"A hand may have gone for the {hidden[0]}, which is not clearly in view."
                )
