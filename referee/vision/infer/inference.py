"""The third stage: scenes in, events out. It decides when each question has had all the evidence that it needs."""

import math
from collections import deque
from collections.abc import Iterator

from referee.rules import Doubt, Event, Figure, Flip, Release, Removal, Settings
from referee.rules.evidence import FlipEvidence
from referee.rules.reasons import Cause, Reason
from referee.vision.detect.observation import CLEAR, HAND
from referee.vision.track.cards import CardTrack
from referee.vision.track.figures import TOUCHING_MM, Disturbance
from referee.vision.track.seats import Seats
from referee.vision.track.tracker import Scene

from . import grabs, rulings
from .flips import DRAWING_MM, Flips, Guess
from .grabs import Readings
from .rounds import SHOWS_S, Contest
from .signals import signals

#: A round whose ruling is less sure than this is for review. docs/accuracy.md has the curve.
THRESHOLD = 0.9
#: No more evidence is waited for beyond this probability.
CERTAIN = 0.985
#: Players who wait for a call get it from this probability up.
SURE_ENOUGH = 0.96
#: The reader's odds are raised to this power: in rendered games, no pooled reading above 0.8 was wrong in 448.
CARD_ODDS_POWER = 1.4
#: Scenes are kept this long: the slowest answer, and its grab.
SCENES_S = 15.0
#: Nobody answers a card sooner than this.
SHOWN_S = 0.3
#: No round is shorter than this. A face that shows for less, and is not answered, is being shuffled.
SHORTEST_S = 0.9
#: Once a figure has left its place, its taker needs this long to come clear of other hands.
CLEAR_S = 0.25
#: Evidence on a figure that has left its place is waited for no longer than this.
LONGEST_S = 3.0
#: A card that is gone for this long has been taken away, and not just laid down or straightened.
GONE_S = 1.5
#: A flip that was not seen is dated this long before its grab.
REACTION_S = 1.3
#: Players seldom think longer than this.
THINKING_S = 6.0
#: A grab with no card in sight is asked about if it is less likely than this to be tidying up.
UNTIDY = 0.25
#: Without a steady look for this long, a grab may be missed.
BLIND_S = 0.7


def final_at(spell: Disturbance) -> float:
    """When all the evidence on a disturbance is in: its figure is back, or has long been away."""
    return min(spell.until + CLEAR_S, spell.vacated_at + LONGEST_S)


def _card_chance(confidence: float) -> float:
    return confidence**CARD_ODDS_POWER / (confidence**CARD_ODDS_POWER + max(1 - confidence, 0) ** CARD_ODDS_POWER)


class Inference:
    """With `hindsight`, a grab is called only once its figure is back. Without, as soon as it is certain."""

    def __init__(self, seats: Seats, settings: Settings, hindsight: bool, threshold: float = THRESHOLD) -> None:
        self._seats, self._settings, self._hindsight, self._threshold = seats, settings, hindsight, threshold
        self.flips = Flips()
        self.contests: deque[Contest] = deque(maxlen=3)
        self._scenes: deque[Scene] = deque()
        self._faces: dict[CardTrack, Guess] = {}
        self._spells: dict[Disturbance, Readings | None] = {}
        self._weighed: set[Disturbance] = set()
        self._steady_at = math.inf

    @property
    def pending_since(self) -> float:
        """The earliest time of a grab that is still being weighed, or infinity. Rulings before it will stand."""
        times = [contest.closes_at - 1e-3 for contest in self.contests if not contest.checked]
        for spell, readings in self._spells.items():
            contest = self._holding(spell)
            if (spell not in contest.called) if contest else (spell not in self._weighed):
                take = readings.takes[0] if readings and readings.untaken < CERTAIN else None
                times.append(take.at - take.uncertainty if take else max(spell.since, self._scenes[-1].time - CLEAR_S))
        return min(times, default=math.inf)

    def update(self, scene: Scene) -> Iterator[Event]:
        self._scenes.append(scene)
        while scene.time - self._scenes[0].time > SCENES_S:
            self._scenes.popleft()
        if unfilmed := scene.seen.unfilmed:
            yield Doubt(scene.time - unfilmed, Reason(Cause.NO_PICTURE, seconds=round(unfilmed, 3)), scene.time)
        if scene.seen.steady:
            yield from self._blind()
            self._steady_at = scene.time
        self.flips.update(self._scenes)
        self._faces |= {track: Guess(0, track.since) for track in scene.new_cards}
        self._spells |= dict.fromkeys(scene.new_disturbances)
        yield from self._decide(last=False)

    def finish(self) -> Iterator[Event]:
        if not self._scenes:
            return
        yield from self._blind()
        yield from self._decide(last=True)
        scene = self._scenes[-1]
        for figure, standing in scene.standing.items():
            if scene.seen.near(HAND, standing.at, TOUCHING_MM, CLEAR):
                yield Doubt(scene.time, Reason(Cause.ENDS_AT_FIGURE, figure=figure))

    def wanted(self, time: float) -> Figure | None:
        return rulings.wanted(contest.flip, self._settings) if (contest := self._at(time)) else None

    def read(self, spell: Disturbance, scenes: list[Scene]) -> Readings:
        return grabs.read(spell.figure, signals(spell, scenes, self._seats, self.wanted))

    def _at(self, time: float) -> Contest | None:
        return next((contest for contest in reversed(self.contests) if contest.flip.at <= time), None)

    def _holding(self, spell: Disturbance) -> Contest | None:
        return next((contest for contest in self.contests if spell in contest.readings), None)

    def _blind(self) -> Iterator[Doubt]:
        now = self._scenes[-1].time
        if now - self._steady_at > BLIND_S and not all(s.seen.steady for s in self._scenes if s.time > self._steady_at):
            yield Doubt(self._steady_at, Reason(Cause.LOST_TABLE), now)

    def _decide(self, last: bool) -> Iterator[Event]:
        now = self._scenes[-1].time
        for track in list(self._faces):
            yield from self._consider(track, now, last)
        flipping = min((guess.revealed_at for guess in self._faces.values() if guess.chance > 0.2), default=math.inf)
        for spell in self._spells:
            self._weigh(spell, now, last, flipping)
        yield from self._call(now, last, flipping)
        for contest in self.contests:
            yield from self._close(contest, now, last)

    def _consider(self, track: CardTrack, now: float, last: bool) -> Iterator[Event]:
        """Decide what a face is, if that can be told yet."""
        current = self.contests[-1] if self.contests else None
        done = last or track.gone_at <= now or now - track.since > SCENES_S - LONGEST_S
        answered_at = self.flips.answered_at(track)
        if current and current.continues(track, self.flips):
            done = True
        else:
            guess = self._faces[track] = self.flips.guess(track, now)
            if self._is_flip(track, guess, now - answered_at, done):
                yield self._begin(track, guess)
                done = True
        if done:
            del self._faces[track]

    def _is_flip(self, track: CardTrack, guess: Guess, answered_s: float, done: bool) -> bool:
        """A face that is certain needs only to stay up. Any other must be answered, and be the best account of that."""
        now, read = self._scenes[-1].time, track.sure_readings > 1 and track.card
        if self.contests and guess.revealed_at < self.contests[-1].flip.at + SHORTEST_S:
            return False
        if answered_s < 0:
            away = track.card and track.card.answer not in self._scenes[-1].standing and now - track.since < GONE_S
            # A card that calls for a shout moves no figure, so no answer will come to vouch for it.
            enough = CLEAR if track.card and self._settings.variant.action(track.card) == "shout" else CERTAIN
            return bool(guess.chance > enough and read and track.seen_at - track.since >= SHORTEST_S and not away)
        rivals = (other.chance for face, other in self._faces.items() if face.since < now - answered_s)
        waited = done or answered_s >= GONE_S or bool(read and guess.chance > CERTAIN)
        return waited and guess.chance >= max(CLEAR, *rivals)

    def _begin(self, track: CardTrack | None, guess: Guess, doubt: Reason | None = None) -> Flip:
        reading, evidence, at = track and track.reading, FlipEvidence(), round(guess.revealed_at, 3)
        confidence = _card_chance(reading.confidence) if reading and not doubt else 0
        if reading:
            corners = reading.corners.round().astype(int).tolist()
            evidence = FlipEvidence(confidence=round(reading.confidence, 4), corners=corners, read_at=reading.time)
            doubt = doubt or (Reason(Cause.CARD_HARD_TO_READ) if confidence < self._threshold else None)
        since = [scene for scene in self._scenes if at <= scene.time <= at + GONE_S and scene.seen.steady]
        missing = frozenset(f for f in Figure if since and not any(f in scene.standing for scene in since))
        flip = Flip(at, reading.card if reading else None, missing, doubt, evidence)
        if self.contests:
            self.contests[-1].ends_at = min(self.contests[-1].ends_at, at)
        self.contests.append(self.contest(flip, track, 1 if doubt else guess.chance, confidence))
        return flip

    def contest(self, flip: Flip, track: CardTrack | None, flipped: float, confidence: float) -> Contest:
        return Contest(flip, track, flipped, confidence, self._settings, self._seats, self._threshold)

    def _weigh(self, spell: Disturbance, now: float, last: bool, flipping: float) -> None:
        """Bring a disturbance's readings up to date."""
        final = last or now >= final_at(spell)
        if spell in self._weighed:
            return
        if final and flipping < min(spell.until, spell.vacated_at) and not last:
            return  # Its card is not known yet.
        if final or not self._hindsight:
            end = final_at(spell) + CLEAR_S
            self._spells[spell] = self.read(spell, [scene for scene in self._scenes if scene.time <= end])
        if final:
            self._weighed.add(spell)

    def _call(self, now: float, last: bool, flipping: float) -> Iterator[Event]:
        for spell, readings in self._spells.items():
            if readings and spell in self._weighed and (unseen := self._unseen(readings)):
                yield unseen
            for contest in (contest for contest in self.contests if spell not in contest.called):
                contest.readings.pop(spell, None)
            if readings and (own := self._contest_of(spell, readings)):
                own.readings[spell] = readings
        for contest in (c for c in self.contests if c.readings.keys() & self._spells.keys()):
            waiting = any(spell not in self._weighed and spell.since < contest.closes_at for spell in self._spells)
            for spell, call in contest.calls().items():
                sure = not self._hindsight and call.chance > SURE_ENOUGH and spell.vacated_at <= now
                early = sure and call.take and call.take.at < min(flipping, now - CLEAR_S)
                ripe = spell in self._weighed and (not waiting or call.risk < 1 - CERTAIN or self._overdue(spell, now))
                if self._spells.get(spell) and (ripe or early):
                    if ripe or spell not in contest.called:
                        yield from contest.announce(spell, call, self._scenes[-1])
                    if ripe:
                        self._spells[spell] = None
        yield from self._retire(last)

    def _overdue(self, spell: Disturbance, now: float) -> bool:
        return now > min(spell.until, spell.vacated_at + LONGEST_S) + LONGEST_S

    def _retire(self, last: bool) -> Iterator[Release]:
        """Let go of the disturbances that have been called, or that were no part of any round, once they end."""
        for spell in [spell for spell in self._weighed if last or spell.until < math.inf]:
            contest = self._holding(spell)
            if contest and self._spells[spell]:
                continue
            if contest and (take := contest.called[spell].take) and spell.rest is not None:
                yield Release(round(self._put_down_at(spell, take.at), 3), self._seats.name(take.seat), spell.figure)
            self._weighed.remove(spell)
            del self._spells[spell]

    def _put_down_at(self, spell: Disturbance, taken_at: float) -> float:
        """Just after the figure was last known not to be where it now rests."""
        for scene in reversed(self._scenes):
            glimpse, rest = scene.glimpses.get(spell.figure), spell.rest or 0j
            elsewhere = glimpse and glimpse.score > CLEAR and abs(glimpse.at - rest) > TOUCHING_MM / 2
            bare = scene.seen.cover(rest) < CLEAR and not scene.seen.near(spell.figure, rest, TOUCHING_MM / 2, 0)
            if taken_at < scene.time < spell.until and (elsewhere or bare):
                return min(scene.time + SHOWS_S, spell.until)
        return (taken_at + spell.until) / 2

    def _contest_of(self, spell: Disturbance, readings: Readings) -> Contest | None:
        if called := next((contest for contest in self.contests if spell in contest.called), None):
            return called
        if not readings.takes or readings.untaken > 1 - rulings.NEGLIGIBLE:
            return None
        take = readings.takes[0]
        contest = self._at(take.at + min(take.uncertainty, SHOWN_S))
        return contest if contest and take.at < contest.over_at + SHOWN_S else None

    def _unseen(self, readings: Readings) -> Flip | None:
        """A figure is grabbed while no card is in play: one may have been flipped where it is hidden."""
        over_at = self.contests[-1].over_at if self.contests else -math.inf
        if readings.untaken > CLEAR or (at := readings.takes[0].at) < over_at + SHOWN_S:
            return None
        tracks = (track for scene in self._scenes if scene.time > over_at for track in scene.new_cards)
        chances = {t: self.flips.guess(t, self._scenes[-1].time).chance for t in tracks if self.flips.is_new(t)}
        asking = (t for t, chance in chances.items() if t.card and t.card.answer is readings.figure and chance > 0.02)
        track = next(asking, None) or next((t for t in reversed(chances) if chances[t] > CLEAR and t.since < at), None)
        drawn = any(
            scene.pile is not None and scene.seen.near(HAND, scene.pile, DRAWING_MM)
            for scene in self._scenes
            if max(over_at - GONE_S, at - THINKING_S) < scene.time < at - SHOWN_S
        )
        if not (track or (drawn and readings.tidying < UNTIDY)):
            return None
        if track and track.since < at:
            return self._begin(track, self.flips.guess(track, self._scenes[-1].time))
        reason = Reason(Cause.CARD_SEEN_LATE if track else Cause.CARD_UNSEEN)
        return self._begin(track, Guess(0, max(at - REACTION_S, over_at, 0)), reason)

    def _close(self, contest: Contest, now: float, last: bool) -> Iterator[Event]:
        """Take the card away once it has gone, and look for a missed grab once the round is over."""
        end = min(contest.closes_at, contest.ends_at)
        weighing = [spell for spell in self._spells if spell not in contest.called and spell not in self._weighed]
        gone_at = contest.track.gone_at if contest.track else contest.over_at
        if contest.ends_at == math.inf and now - gone_at > GONE_S:
            # A card that is answered was there to be seen, by the players if not by the camera.
            takes = [call.take.at for call in contest.calls().values() if call.take]
            latest = max(gone_at, min(takes, default=contest.flip.at + THINKING_S)) + GONE_S
            if now > latest and all(spell.since > latest for spell in weighing):
                contest.ends_at = max([gone_at, *(at + SHOWS_S for at in takes if at < latest)])
                yield Removal(round(contest.ends_at, 3))
        known = not self._hindsight or all(spell.since > end for spell in weighing) or now > end + 2 * LONGEST_S
        if not contest.checked and (last or (now >= end + SHOWS_S and known)):
            yield from contest.check(self._scenes)
