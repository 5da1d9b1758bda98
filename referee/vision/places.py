"""Watches one figure's place, and reports when the figure is taken from it and when it is put down."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from referee.rules import Doubt, Event, Figure, Grab, Release

from .finder import CLEAR, HAND, Sighting, Thing
from .geometry import as_json, mean
from .grabs import IN_HAND_MM, IN_PLACE_MM, Finding, weigh
from .hands import LEAST_SCORE
from .scene import Scene
from .seats import bearing

#: A figure seen twice within this, in nobody's hand, is at rest.
AT_REST_MM = 7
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


@dataclass
class _Departure:
    """A figure is no longer where it was last seen at `since`."""

    place: complex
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

    @property
    def busy(self) -> bool:
        return self._departure is not None

    def away_at(self, time: float) -> bool:
        return self.left_at <= time < self.back_at

    def update(self, sighting: Sighting, in_play: bool) -> Iterator[Event]:
        """Take the next look at the table. Who takes a figure is worked out only while a card is `in_play`."""
        if self.home:
            self._guard(self.home.at, sighting, in_play)
        elif self._departure:
            self._departure.sightings.append(sighting)
        resting = None if self.home else self._resting(sighting)
        if self._departure:
            yield from self._rule(self._departure, resting is not None)
        if resting:
            self.home, self.ever_seen, self._seen_at = resting, True, sighting.time
            self.back_at = self._put_down_at(resting.at)
            if self._holder:
                yield Release(self.back_at, self._holder, self.figure)
            self._holder = None

    def finish(self) -> Iterator[Event]:
        """The recording has ended."""
        if self._departure:
            yield from self._rule(self._departure, last=True)
        elif self.home and self._scene.sightings[-1].near(HAND, self.home.at, IN_HAND_MM, CLEAR):
            yield Doubt(self._scene.sightings[-1].time, f"the recording ends with a hand at the {self.figure}")

    def _elsewhere(self, sighting: Sighting) -> list[Thing]:
        return [t for t in sighting.of(self.figure, CLEAR) if all(abs(t.at - at) > IN_PLACE_MM for at in self._decoys)]

    def _guard(self, place: complex, sighting: Sighting, in_play: bool) -> None:
        there = sighting.near(self.figure, place, IN_PLACE_MM)
        others = [thing for thing in self._elsewhere(sighting) if abs(thing.at - place) > IN_PLACE_MM]
        if there and (there.score >= CLEAR or not others):
            self._seen_at = sighting.time
            if there.score >= CLEAR and there.held < CLEAR and sighting.cover(place, IN_PLACE_MM) < CLEAR:
                # With the figure in plain sight, anything else that looks like it is a decoy.
                self._decoys = [*self._decoys, *(thing.at for thing in others if thing.held < CLEAR)][-12:]
                self.home = there if abs(there.at - place) > AT_REST_MM / 2 else self.home
        elif others or sighting.cover(place) < 0.3:
            self.home, self.left_at, self.back_at = None, self._seen_at, math.inf
            if in_play:
                start = max(self._seen_at - 0.2, sighting.time - SEARCH_S)
                looks = self._scene.search(place, self._seen_at - LEAD_S, start)
                self._departure = _Departure(place, self._seen_at, sighting.time, looks)

    def _resting(self, sighting: Sighting) -> Thing | None:
        """The figure, if it stands free where it stood at the look before, or at the very first look."""
        earlier = list(self._scene.sightings)[-2:-1]
        for thing in self._elsewhere(sighting):
            if thing.held < CLEAR and not sighting.near(HAND, thing.at, 0.6 * IN_HAND_MM, LEAST_SCORE):
                if all(look.near(self.figure, thing.at, AT_REST_MM) for look in earlier):
                    return thing
        return None

    def _put_down_at(self, spot: complex) -> float:
        """Just after the figure was last known not to be at the spot where it now rests."""
        for sighting in reversed(self._scene.sightings):
            if sighting.time <= self.left_at:
                return self.left_at
            if not sighting.near(self.figure, spot, IN_PLACE_MM) and (
                sighting.cover(spot) < 0.3 or self._elsewhere(sighting)
            ):
                return sighting.time + 0.1
        return self._scene.sightings[0].time if self.ever_seen and self.left_at > -math.inf else -math.inf

    def _rule(self, departure: _Departure, last: bool) -> Iterator[Event]:
        waited = departure.sightings[-1].time - departure.noticed
        if waited < SHORTEST_S and not last:
            return
        finding = weigh(self.figure, departure.place, departure.since, departure.sightings, self._decoys)
        grab, confidence = self._grab(finding, departure) if finding.suspects else (None, 0.0)
        if not (last or waited > LONGEST_S or confidence > CERTAIN or finding.tug):
            return
        self._departure = None
        if grab and finding.taken > 0.5:
            self._holder, self.left_at = grab.player, grab.at
            yield grab
        elif (
            finding.taken > 1 - self._scene.threshold or departure.noticed - departure.since > ROUND_TRIP_S or not last
        ):
            if not finding.loose > 1 or departure.noticed - departure.since > ROUND_TRIP_S:
                yield Doubt(departure.since, f"the {self.figure} moved, and may have been taken", departure.noticed)

    def _grab(self, finding: Finding, departure: _Departure) -> tuple[Grab, float]:
        """The likeliest grab, doubted for its weakest link if its confidence is below the threshold."""
        scene, figure = self._scene, self.figure
        owners = [
            scene.seats.owner(mean([bearing(hand, scene.table.squash) * hand.score for hand in s.track.seen.values()]))
            for s in finding.suspects
        ]
        taker, (player, seated) = finding.suspects[0], owners[0]
        odds = [math.exp(suspect.log_odds - taker.log_odds) for suspect in finding.suspects]
        rivals = {
            name: s for s, (name, _) in reversed(list(zip(finding.suspects, owners, strict=True))) if name != player
        }
        own = sum(share for share, (name, _) in zip(odds, owners, strict=True) if name == player)
        unseen = math.exp(-4.5 - taker.log_odds)
        between = " or ".join([player, *rivals]) if rivals else f"{player} or a hidden hand"
        links = {
            f"the {figure} may have been knocked away, not taken": finding.taken,
            f"{between} may have taken the {figure}": own / (sum(odds) + unseen),
            f"the arm that took the {figure} does not point clearly to {player}'s seat": seated,
            f"two hands held the {figure} at once": 0.5 if finding.tug and rivals else 1,
        }
        confidence = math.prod(links.values())
        at, uncertainty = taker.moment
        evidence = {
            "confidence": round(confidence, 4),
            "place": as_json(scene.table.to_pixels(at)(departure.place)),
            "rivals": {name: round(s.arrived, 3) for name, s in rivals.items() if s.nearest < math.inf},
        }
        grab = Grab(max(at, 0), player, figure, uncertainty=round(uncertainty, 3), evidence=evidence)
        doubt = min(links, key=lambda link: links[link]) if confidence < scene.threshold else None
        return replace(grab, doubt=doubt), confidence
