"""Follows one figure: where it rests, what only looks like it, and each spell in which it is hidden or away."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from referee.rules import Figure
from referee.vision.detect.observation import CLEAR, FAINT, HAND, UNCOVERED, Detection, Observation
from referee.vision.detect.table import AMONG_MM
from referee.vision.geometry import as_json

#: A thing that is found this near an earlier find has not moved.
STILL_MM = 7
#: A figure that is found this near its place is at it, though perhaps half hidden.
IN_PLACE_MM = 16
#: A grip this near a figure may be on it.
TOUCHING_MM = 50
#: A patch that correlates this well with the last plain look at a figure still shows it.
UNCHANGED = 0.9
#: Below this it shows something else.
CHANGED = 0.65
#: A patch of this many pixels holds the table around a figure.
SURROUND_PX = 21
#: If this share of it shows something else, the place is hidden: by a head, say, which is no arm.
VEILED = 0.7
#: A thing that stands still for this long is at rest.
RESTING_S = 0.12
#: A faint thing, or one far from the other figures, must stand this long to be taken for the figure.
DOUBTFUL_S = 0.6
#: Nobody takes a figure and puts it back on the very spot within this time.
RETURN_S = 0.3
#: One that stands beside a hand has been let go after this long, unless it looks held.
LET_GO_S = 1.5
#: If it does not look held at all, this long is enough.
PLAINLY_LET_GO_S = 0.25
#: A figure that lies down or half hidden can look far fainter than it did. It is believed after this long.
SETTLED_S = 2.0
#: Scores that differ by this are no accident.
PLAINLY_BETTER = 0.15
#: Scores that differ by less than this are as good as each other. Another figure that is put down scores lower.
AS_GOOD = 0.06
#: A spot's merit is this much lower once it has proved to be fixed to the table.
FIXED = 0.25
#: One look in this time is kept, to tell a thing that was put on the table from one that was always there.
PAST_EVERY_S = 1.0
#: So many are kept, which outlasts a hand that hangs over what it has put down.
PAST_LOOKS = 8
#: A spot whose running score has sunk below this is forgotten.
FORGOTTEN = 0.07


@dataclass(eq=False)
class Spot:
    """Something that looks like the figure stands still here. `score` is a running mean over looks in plain sight."""

    last: Detection
    at: complex
    score: float
    since: float
    seen_at: float
    patch: np.ndarray
    decoy: float = 0.0
    """How much like the figure it looked while the figure stood elsewhere."""
    looked: Observation | None = None
    """The last plain look at it, once it is taken for the figure."""
    fixed: bool = False
    """Whether it has stayed while a thing as like the figure was put down elsewhere."""

    @property
    def pixel(self) -> list[int]:
        return as_json(self.looked.to_pixels(self.at) if self.looked else 0)

    def veiled(self, seen: Observation) -> float:
        return seen.veiled(self.looked.patch(self.at, SURROUND_PX), self.at) if self.looked else 0

    @property
    def merit(self) -> float:
        """A score that is lower the further the spot is from the other figures, and if it is fixed."""
        return self.score - PLAINLY_BETTER * (abs(self.at) / AMONG_MM) ** 2 - FIXED * self.fixed


@dataclass(eq=False)
class Disturbance:
    """The figure stood free at `origin` until `since`. It may be only hidden, or touched, toppled or taken."""

    figure: Figure
    origin: Spot
    since: float
    vacated_at: float = math.inf
    """When its origin was first seen without it, or it was seen elsewhere."""
    rest: complex | None = None
    """Where it stands free again."""
    until: float = math.inf
    """When it was seen to."""
    missed_s: float = 0.0
    """The longest time for which it has not shown at its origin."""

    @property
    def is_slight(self) -> bool:
        """Whether the figure has stayed in its place so far, as when an arm only passes over it."""
        return not self.missed_s if self.rest is None else self.missed_s < RETURN_S and self.rest == self.origin.at

    @property
    def left_at(self) -> float:
        """About when it left its place, if it did for more than a moment, or else infinity."""
        if self.until - self.vacated_at > DOUBTFUL_S:
            return self.vacated_at
        moved = self.rest not in (None, self.origin.at) and self.until - self.since > LET_GO_S
        return self.since + DOUBTFUL_S if moved else math.inf


class FigureTrack:
    """`glimpse` is the best sign of the figure away from its place in the last look, less what is always there."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.place: Spot | None = None
        self.disturbance: Disturbance | None = None
        self.glimpse: Detection | None = None
        self._spots: list[Spot] = []
        self._past: deque[Observation] = deque(maxlen=PAST_LOOKS)
        self._looked_at = -math.inf

    @property
    def standing(self) -> bool:
        """Whether it is at its place, as far as is known."""
        return self.place is not None and not (self.disturbance and self.disturbance.vacated_at < math.inf)

    @property
    def rival(self) -> float:
        """The merit of the best look-alike."""
        return max((spot.merit for spot in self._spots if spot is not self.place and spot.decoy), default=0)

    def update(self, seen: Observation) -> Disturbance | None:
        """Returns the disturbance that begins with this look, if one does."""
        before, self._looked_at = self._looked_at, seen.time
        if not self._past or seen.time - self._past[-1].time >= PAST_EVERY_S:
            self._past.append(seen)
        found = self._follow_spots(seen)
        if self.place is None:
            plain = (s for s in self._spots if s.merit > CLEAR > s.last.held or _rests(s, seen, expected=True))
            if first := max(plain, key=_merit, default=None):
                self._move_to(first, seen)
            return None
        place, begun = self.place, None
        away = [(one, spot) for one, spot in found.items() if abs(one.at - place.at) > STILL_MM]
        best = max(away, key=lambda pair: pair[0].score - pair[1].decoy, default=None)
        self.glimpse = best and replace(best[0], score=best[0].score - best[1].decoy)
        if self.disturbance is None and (place.seen_at < seen.time or _touched(place, seen)):
            begun = self.disturbance = Disturbance(self.figure, replace(place), before)
        if self.disturbance:
            self._follow_disturbance(self.disturbance, place, seen)
        else:
            self._weigh_decoys(place, seen)
        return begun

    def _follow_spots(self, seen: Observation) -> dict[Detection, Spot]:
        now, peaks, found = seen.time, seen.of(self.figure, 0), {}
        for spot in sorted(self._spots, key=lambda spot: spot is not self.place):
            near = [one for one in peaks if abs(one.at - spot.at) < STILL_MM and one not in found]
            peak = near[0] if near else None
            plain = seen.cover(spot.at, STILL_MM) < UNCOVERED
            if peak:
                found[peak] = spot
            if spot is self.place:
                self._follow_place(spot, peak, seen, plain)
            elif peak:
                spot.last, spot.seen_at, spot.at = peak, now, spot.at + 0.3 * (peak.at - spot.at)
                spot.score += (0.3 if plain or peak.score > spot.score else 0.05) * (peak.score - spot.score)
            elif plain or not spot.decoy:
                spot.score *= 0.85 if spot.decoy else 0.5
                spot.decoy *= 0.95
        self._spots = [spot for spot in self._spots if spot is self.place or spot.score > FORGOTTEN]
        for peak in (one for one in peaks if one not in found):
            found[peak] = Spot(peak, peak.at, peak.score, now, now, seen.patch(peak.at))
            self._spots.append(found[peak])
        return found

    def _follow_place(self, place: Spot, peak: Detection | None, seen: Observation, plain: bool) -> None:
        """The table's own pixels decide where the finder is unsure."""
        usual = peak is not None and peak.score > 0.8 * place.score
        likeness = 1.0 if usual and place.score > CLEAR else seen.likeness(place.patch, place.at)
        faded = peak is None or peak.score < 0.5 * place.score
        if likeness > (UNCHANGED if faded else CHANGED) or (peak and peak.score > CLEAR):
            place.seen_at, place.last = seen.time, peak or replace(place.last, held=0)
            if plain and not self.disturbance:
                place.score += 0.1 * ((peak.score if peak else 0) - place.score)
                place.at += 0.2 * (peak.at - place.at) if peak and usual else 0
                if peak:
                    place.patch, place.looked = seen.patch(place.at), seen

    def _follow_disturbance(self, spell: Disturbance, place: Spot, seen: Observation) -> None:
        shows, spell.missed_s = place.seen_at == seen.time, max(spell.missed_s, seen.time - place.seen_at)
        bare = not shows and seen.cover(place.at, STILL_MM) < UNCOVERED and place.veiled(seen) < VEILED
        if shows:
            if seen.time - spell.vacated_at < DOUBTFUL_S:  # Too soon to have been put back.
                spell.vacated_at = math.inf
        elif bare or (self.glimpse and self.glimpse.score > 1.2 * CLEAR):
            spell.vacated_at = min(spell.vacated_at, seen.time)
        new = [spot for spot in self._spots if spot is not place and spot.score - spot.decoy > PLAINLY_BETTER]
        if shows:
            resting = [place] * (not _touched(place, seen))
        else:
            resting = [spot for spot in new if _stands_in(spot, place, seen, bare)]
        if rest := max(resting, key=_merit, default=None):
            spell.rest, spell.until, self.disturbance = rest.at, seen.time, None
            if rest is not place:
                self._spots.remove(place)
            self._move_to(rest, seen)

    def _weigh_decoys(self, place: Spot, seen: Observation) -> None:
        """Whatever shows while the figure stands free is not the figure, unless it goes on looking plainly better.

        Figures come and go and look-alikes stay, so one that has just been put down need only look about as good.
        """
        for spot in self._spots:
            if spot is not place and spot.seen_at == seen.time:
                spot.decoy += 0.3 * (spot.last.score - spot.decoy)
        lasting = (spot for spot in self._spots if spot.seen_at - spot.since > DOUBTFUL_S and _rests(spot, seen, False))
        close = (spot for spot in lasting if spot is not place and spot.merit > place.merit - PLAINLY_BETTER)
        better = (s for s in close if s.merit > place.merit + PLAINLY_BETTER or self._was_put_down(s, place, seen))
        if best := max(better, key=_merit, default=None):
            place.decoy, place.fixed = place.score, place.fixed or self._was_put_down(best, place, seen)
            self._move_to(best, seen)

    def _was_put_down(self, spot: Spot, place: Spot, seen: Observation) -> bool:
        """Whether a thing that looks as good as the figure's place has lately been put at a spot."""
        plain = seen.cover(spot.at, IN_PLACE_MM) < UNCOVERED
        if not (plain and spot.since > place.since and spot.score > place.score - AS_GOOD):
            return False
        earlier = (look for look in reversed(self._past) if look.time < spot.since)
        before = next((look for look in earlier if look.cover(spot.at, IN_PLACE_MM) < UNCOVERED), None)
        return before is not None and before.likeness(seen.patch(spot.at), spot.at) < CHANGED

    def _move_to(self, spot: Spot, seen: Observation) -> None:
        if spot is not self.place:
            self.place, spot.decoy, spot.patch, spot.looked = spot, 0, seen.patch(spot.at), seen


def _merit(spot: Spot) -> float:
    return spot.merit


def _touched(spot: Spot, seen: Observation) -> bool:
    return seen.near(HAND, spot.at, TOUCHING_MM, FAINT) is not None


def _stands_in(spot: Spot, place: Spot, seen: Observation, bare: bool) -> bool:
    """Whether the figure now rests at a spot. Far from its place, it must be plain, and that place `bare`."""
    settled = seen.time - spot.since > SETTLED_S and abs(spot.at) < AMONG_MM and not spot.decoy
    near = settled or abs(spot.at - place.at) < TOUCHING_MM
    plain = spot.score > (0.6 if bare else 0.9) * place.score and (bare or abs(spot.at) < AMONG_MM)
    return (near or plain) and _rests(spot, seen, near)


def _rests(spot: Spot, seen: Observation, expected: bool) -> bool:
    """Whether a spot shows a thing that stands free. It takes less to believe in one where the figure is `expected`."""
    age, far = seen.time - spot.since, abs(spot.at) > AMONG_MM
    if spot.seen_at < seen.time or spot.last.held > CLEAR or spot.merit < (PLAINLY_BETTER if expected else FAINT):
        return False
    if _touched(spot, seen) or seen.cover(spot.at, TOUCHING_MM if far else IN_PLACE_MM) > CLEAR:
        wait = PLAINLY_LET_GO_S + (LET_GO_S - PLAINLY_LET_GO_S) * spot.last.held / UNCOVERED
        return age > (wait if spot.score > CLEAR else LET_GO_S) and not far and spot.last.held < UNCOVERED
    return age >= (DOUBTFUL_S if far or spot.score < CLEAR else RESTING_S)
