"""Watches one figure's place, and reports when the figure is taken from it and when it is put down."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from referee.rules import Doubt, Event, Figure, Release

from .finder import CLEAR, HAND, PLAIN, Sighting, Thing
from .grabs import weigh
from .hands import LEAST_SCORE
from .memory import APART_MM, CLEARANCE_MM, FAIR, IN_PLACE_MM, UNCOVERED, Memory, vouches
from .scene import Scene
from .takers import name_taker
from .visits import IN_HAND_MM

#: A figure seen twice within this, in nobody's hand, is at rest.
AT_REST_MM = 7
#: Nobody puts a figure back this exactly: one that reappears here was only lost from sight.
SAME_SPOT_MM = 3
#: Scores that differ by this are no accident.
PLAINLY_BETTER = 0.15
#: A figure of the table's own colour is only faint. It counts once it is in this many looks, this near the others.
FAINT_LOOKS, AMONG_MM = 4, 200
#: Evidence is gathered from this long before the figure was last seen in place.
LEAD_S = 0.45
#: Once a figure is found gone, the taker needs this long to come clear of other hands.
#: Doubt is given until LONGEST_S to clear up.
SHORTEST_S, LONGEST_S = 0.15, 3.5
#: No more evidence is waited for beyond this confidence.
CERTAIN = 0.95
#: A figure that was hidden this long, and has moved, may have been taken and put back.
ROUND_TRIP_S = 1.2
#: A hand that hides a figure for longer than this is resting there, not clamping it.
CLAMPED_S = 1.5
#: A place that has been empty this long is no longer being raced for.
EMPTY_S = 2.5
#: A grab less likely than this is not mentioned.
UNLIKELY = 0.1


@dataclass
class _Departure:
    """A figure is no longer where it was last seen at `since`."""

    figure: Thing
    since: float
    noticed: float
    sightings: list[Sighting]


def _merit(thing: Thing) -> float:
    """A score that is lower the further a thing is from the other figures."""
    return thing.score - PLAINLY_BETTER * (abs(thing.at) / AMONG_MM) ** 2


class Place:
    """`home` is the figure as it rests on the table, or None while it is away."""

    def __init__(self, figure: Figure, scene: Scene) -> None:
        self.figure, self._scene = figure, scene
        self.home: Thing | None = None
        #: Whether what is watched is surely the figure: it has looked clearly like it, or was seen to be put down.
        self.trusted = False
        #: The times at which the figure left and came to rest again, most recently.
        self.left_at, self.back_at = -math.inf, math.inf
        #: When it was last found to be gone, which may be long after it left.
        self.missed_at = self._seen_at = -math.inf
        self._reached_at = math.inf
        self._departure: _Departure | None = None
        self._holder: str | None = None
        self._memory = Memory(figure)

    @property
    def busy(self) -> bool:
        """Whether another look would help even if nothing moves here."""
        return (
            self._departure is not None
            and self._departure.sightings[-1].time - self._departure.noticed < 4 * SHORTEST_S
        )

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
    def anchor(self) -> Thing | None:
        """Where the figure is, unless it has moved."""
        return self._departure.figure if self._departure else self.home

    def away_at(self, time: float) -> bool:
        return self.left_at <= time < self.back_at

    def unsure_at(self, time: float) -> bool:
        """Whether the figure may have stood unwatched: it was never plain, or it is lost among look-alikes."""
        return not self.trusted or (self.away_at(time) and self._memory.has_doubles)

    def update(self, sighting: Sighting, in_play: bool) -> Iterator[Event]:
        """Take the next look at the table. Who takes a figure is worked out only while a card is `in_play`."""
        if self.home:
            self.trusted = self.trusted or self._convinces(self.home, sighting)
            self._guard(self.home, sighting, in_play)
        elif self._departure:
            self._departure.sightings.append(sighting)
        resting = None if self.home else self._resting(sighting)
        yield from self._watch_empty(sighting, in_play and not (self.home or resting or self._departure))
        if self._departure:
            yield from self._rule(self._departure, resting, last=resting is not None)
        if resting:
            self.back_at, self._seen_at = self._put_down_at(resting.at), sighting.time
            self.trusted = (self.trusted or self._holder is not None) and not self._strayed(resting)
            self.home = resting
            self._memory.add(sighting, resting)
            if self._holder:
                yield Release(self.back_at, self._holder, self.figure)
            self._holder = None

    def finish(self) -> Iterator[Event]:
        """The recording has ended."""
        if self._departure:
            yield from self._rule(self._departure, None, last=True)
        elif self.home and self._scene.sightings[-1].near(HAND, self.home.at, IN_HAND_MM, CLEAR):
            yield Doubt(self._scene.sightings[-1].time, f"The recording ends with a hand at the {self.figure}.")

    def _strayed(self, thing: Thing) -> bool:
        """Whether a thing is both faint and far from the figure's last place."""
        return thing.score < CLEAR and self.spot is not None and abs(thing.at - self.spot) > 2 * APART_MM

    def _watch_empty(self, sighting: Sighting, empty: bool) -> Iterator[Doubt]:
        """A hand that goes to a long empty place, and leaves nothing there, may see a figure that the finder cannot."""
        if self.home or self.spot is None or sighting.time - self.missed_at < EMPTY_S:
            self._reached_at = math.inf
        elif empty and sighting.near(HAND, self.spot, IN_HAND_MM, CLEAR):
            self._reached_at = min(self._reached_at, sighting.time)
        elif empty and sighting.time - self._reached_at > ROUND_TRIP_S / 2:
            yield Doubt(self._reached_at, f"A hand went for the {self.figure}, which is not in view.")
            self._reached_at = math.inf

    def _convinces(self, home: Thing, sighting: Sighting) -> bool:
        """Whether what is watched looks clearly like the figure, or fairly so while nothing else on the table does."""
        if abs(home.at) > 1.3 * AMONG_MM or home.score < FAIR:
            return False
        others = (t for t in sighting.of(self.figure, home.score - PLAINLY_BETTER) if abs(t.at - home.at) > IN_PLACE_MM)
        rivals = (t for t in others if abs(t.at) < AMONG_MM and sighting.cover(t.at, CLEARANCE_MM) < CLEAR)
        return home.score >= CLEAR or all(self._memory.is_pattern(rival, sighting) for rival in rivals)

    def _guard(self, home: Thing, sighting: Sighting, in_play: bool) -> None:
        there = self._memory.in_place(sighting, home)
        if better := self._better(home, sighting):
            home = there = better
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
                self._departure = _Departure(home, self._seen_at, sighting.time, looks)

    def _better(self, home: Thing, sighting: Sighting) -> Thing | None:
        """Something that has looked plainly more like the figure for several looks: what is watched is a look-alike."""
        best = max((t for t in sighting.of(self.figure) if not self._memory.is_double(t)), key=_merit, default=home)
        apart = abs(best.at - home.at) > IN_PLACE_MM and abs(best.at) < AMONG_MM
        if best.held >= CLEAR or not apart or _merit(best) < _merit(home) + PLAINLY_BETTER:
            return None
        looks = list(self._scene.sightings)[-FAINT_LOOKS:]
        lasting = all(look.near(self.figure, best.at, AT_REST_MM, best.score - 0.1) for look in looks)
        return best if lasting and not self._memory.is_pattern(best, sighting) else None

    def _resting(self, sighting: Sighting) -> Thing | None:
        """The figure, if it stands free where it stood at the look before; if it is faint, at several."""
        glimpses = [thing for thing in self._memory.glimpses(sighting) if thing.held < CLEAR]
        for thing in sorted(glimpses, key=_merit, reverse=True)[:2]:
            faint, far = thing.score < CLEAR, abs(thing.at) > AMONG_MM
            earlier = list(self._scene.sightings)[-FAINT_LOOKS if faint else -2 :]
            if sighting.near(HAND, thing.at, 0.6 * IN_HAND_MM, LEAST_SCORE) or (
                faint and (far or len(earlier) < FAINT_LOOKS)
            ):
                continue
            # Far from the others, it may be in the fingers of a hand that is otherwise out of sight.
            back = self.spot is not None and abs(thing.at - self.spot) < APART_MM
            plain = not far and thing.score >= (CLEAR if back else PLAIN)
            free = plain or sighting.cover(thing.at, IN_HAND_MM if far else IN_PLACE_MM) < (
                CLEAR if back else UNCOVERED
            )
            still = all(look.near(self.figure, thing.at, AT_REST_MM) for look in earlier)
            if free and still and not self._memory.is_pattern(thing, sighting):
                return thing
        return None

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

    def _rule(self, departure: _Departure, resting: Thing | None, last: bool) -> Iterator[Event]:
        """Report the departure, once it is plain or no more evidence can be waited for."""
        scene, waited = self._scene, departure.sightings[-1].time - departure.noticed
        if waited < SHORTEST_S and not last:
            return
        finding = weigh(departure.figure, departure.since, departure.sightings, self._memory, resting)
        grab = name_taker(self.figure, departure.figure.at, finding, scene) if finding.suspects else None
        if not (last or waited > LONGEST_S or (grab and grab.evidence["confidence"] > CERTAIN)):
            return
        self._departure = None
        unmoved = resting and abs(resting.at - departure.figure.at) < SAME_SPOT_MM
        unexplained = not any(suspect.visit.stopped for suspect in finding.suspects)
        if unmoved and unexplained and finding.taken < (0.5 if grab else CERTAIN):
            self.left_at = -math.inf
            return
        if grab and finding.taken > 0.5:
            self._holder, self.left_at = grab.player, grab.at
            scene.last_grabs[grab.player] = grab.at
            yield grab
            return
        # What seemed to roll away, or now seems to be the figure, may be one of its look-alikes.
        lost = self._strayed(resting) if resting else self._memory.has_doubles
        if (
            (lost and not unexplained)
            or finding.taken > UNLIKELY
            or finding.absence.gone - finding.absence.since > ROUND_TRIP_S
        ):
            yield Doubt(departure.since, f"The {self.figure} moved, and may have been taken.", departure.noticed)
