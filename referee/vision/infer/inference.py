"""The third stage: scenes in, events out. It decides when each question has had all the evidence that it needs."""

import math
from collections import deque
from collections.abc import Iterator

from referee.rules import Doubt, Event, Flip, Removal, Settings
from referee.rules.evidence import FlipEvidence
from referee.rules.reasons import Cause, Reason
from referee.vision.detect.observation import CLEAR, HAND
from referee.vision.track.figures import TOUCHING_MM
from referee.vision.track.seats import Seats
from referee.vision.track.tracker import Scene

from . import whereabouts
from .candidates import CERTAIN, GONE_S, THINKING_S, Candidates, Opening
from .cases import LONGEST_S, Docket
from .contests import SHOWN_S, SHOWS_S, Bench, Contest

#: A round whose ruling is less sure than this is for review. docs/accuracy.md has the curve.
THRESHOLD = 0.9
#: The reader's odds are raised to this power: in rendered games, no pooled reading above 0.8 was wrong in 448.
CARD_ODDS_POWER = 1.4
#: Scenes are kept this long: the slowest answer, and its grab.
SCENES_S = 15.0
#: With hindsight, a round is called this long after its close unless the next card comes sooner.
AFTERMATH_S = 10.0
#: Without a steady look for this long, a grab may be missed.
BLIND_S = 0.7


def _card_chance(confidence: float) -> float:
    return confidence**CARD_ODDS_POWER / (confidence**CARD_ODDS_POWER + max(1 - confidence, 0) ** CARD_ODDS_POWER)


class Inference:
    """Without `hindsight`, a grab is called as soon as it is sure. With it, a round is called once it is long over.

    `beliefs` lets what the players then did with the card settle a doubt.
    """

    def __init__(
        self, seats: Seats, settings: Settings, hindsight: bool, threshold: float = THRESHOLD, beliefs: bool = True
    ) -> None:
        self.bench, self._hindsight, self._beliefs = Bench(settings, seats, threshold), hindsight, beliefs
        self.contests: deque[Contest] = deque(maxlen=4)
        self._scenes: deque[Scene] = deque()
        self._candidates = Candidates(settings, self._scenes, self.contests, CERTAIN if hindsight else threshold)
        self._docket = Docket(settings, self._scenes, self.contests, self._candidates, hindsight)
        self._steady_at, self._now = math.inf, -math.inf

    @property
    def pending_since(self) -> float:
        """The earliest time of a grab that is still being weighed, or infinity. Rulings before it will stand."""
        times = [contest.closes_at - 1e-3 for contest in self.contests if not contest.checked]
        return min([*times, *self._docket.pending(self._now)], default=math.inf)

    def update(self, scene: Scene) -> Iterator[Event]:
        self._scenes.append(scene)
        self._now = scene.time
        while scene.time - self._scenes[0].time > SCENES_S:
            self._scenes.popleft()
        if unfilmed := scene.seen.unfilmed:
            yield Doubt(scene.time - unfilmed, Reason(Cause.NO_PICTURE, seconds=round(unfilmed, 3)), scene.time)
        if scene.seen.steady:
            yield from self._blind()
            self._steady_at = scene.time
        self._candidates.update()
        self._docket.update()
        yield from self._decide(last=False)

    def wait(self, now: float) -> Iterator[Event]:
        """Nothing has moved at a figure since the last look, so those who wait for a call need not wait for another."""
        if self._scenes and self._scenes[-1].seen.steady and not self._hindsight:
            self._now = now
            yield from self._call(last=False)

    def finish(self) -> Iterator[Event]:
        if not self._scenes:
            return
        yield from self._blind()
        yield from self._decide(last=True)
        scene, answered = self._scenes[-1], self.contests and self.contests[-1].answered
        for figure, standing in scene.standing.items():
            if not answered and scene.seen.near(HAND, standing.at, TOUCHING_MM, CLEAR):
                yield Doubt(scene.time, Reason(Cause.ENDS_AT_FIGURE, figure=figure))

    def contest(self, flip: Flip, opening: Opening, confidence: float) -> Contest:
        return Contest(flip, opening.track, 1 if flip.doubt else opening.guess.chance, confidence, self.bench)

    def _blind(self) -> Iterator[Doubt]:
        now = self._scenes[-1].time
        if now - self._steady_at > BLIND_S and not all(s.seen.steady for s in self._scenes if s.time > self._steady_at):
            self._docket.lost = self._steady_at, now
            yield Doubt(self._steady_at, Reason(Cause.LOST_TABLE), now)

    def _decide(self, last: bool) -> Iterator[Event]:
        now = self._scenes[-1].time
        for opening in self._candidates.decide(last):
            yield from self._overlooked(opening)
            yield from self._begin(opening)
        for case in (case for case in self._docket.cases if not case.settled):
            self._docket.weigh(case, now, last)
            if case.readings and case.final and (unseen := self._candidates.unseen(case.spell, case.readings)):
                yield from self._begin(unseen)
            self._docket.assign(case)
        yield from self._call(last)

    def _overlooked(self, following: Opening) -> Iterator[Event]:
        """A card that was taken for no flip, and whose answer is still away, must begin its round before the next."""
        for spell, readings in self._docket.taken_before(following.guess.revealed_at - SHOWN_S):
            missed = self._candidates.unseen(spell, readings)
            if missed and missed.track not in (None, following.track) and not missed.doubt:
                yield from self._begin(missed)

    def _call(self, last: bool) -> Iterator[Event]:
        now = self._now
        due = self._docket.settle(now)
        self._docket.retire(last)
        for index, contest in enumerate(self.contests):
            yield from self._close(contest, now, last)
            calls = [case.spell for case in due if case.contest is contest]
            if not self._hindsight or contest.concluded:
                yield from contest.publish(calls)
            elif last or (contest.checked and self._is_past(contest, now)):
                yield from self._conclude(index)

    def _begin(self, opening: Opening) -> Iterator[Event]:
        reading, doubt = opening.track and opening.track.reading, opening.doubt
        evidence, at = FlipEvidence(), round(opening.guess.revealed_at, 3)
        confidence = _card_chance(reading.confidence) if reading and not doubt else 0
        if reading:
            corners = reading.corners.round().astype(int).tolist()
            evidence = FlipEvidence(confidence=round(reading.confidence, 4), corners=corners, read_at=reading.time)
            doubt = doubt or (Reason(Cause.CARD_HARD_TO_READ) if confidence < self.bench.threshold else None)
        since = [scene for scene in self._scenes if at <= scene.time <= at + GONE_S and scene.seen.steady]
        missing = whereabouts.missing(since, [case.spell for case in self._docket.cases])
        flip = Flip(at, reading.card if reading else None, missing, doubt, evidence, flip_seen=opening.guess.seen)
        if self.contests:
            self.contests[-1].ends_at = min(self.contests[-1].ends_at, at)
        if self._hindsight and len(self.contests) == self.contests.maxlen and not self.contests[0].concluded:
            yield from self._conclude(0)
        self.contests.append(self.contest(flip, opening, confidence))
        yield flip

    def _close(self, contest: Contest, now: float, last: bool) -> Iterator[Removal]:
        """Take the card away once it has gone, and look for a missed grab once the round is over."""
        weighing = [case.spell.since for case in self._docket.cases if not (case.final or case.published)]
        if contest.ends_at == math.inf:
            gone_at = contest.track.gone_at if contest.track else contest.over_at
            # A card that is answered was there to be seen, by the players if not by the camera.
            takes = [call.take for call in contest.calls().values() if call.take]
            latest = max(gone_at, min((take.at for take in takes), default=contest.flip.at + THINKING_S)) + GONE_S
            if min([now, *weighing]) > latest:
                ends = (take.at + take.uncertainty + SHOWS_S for take in takes if take.at < latest)
                contest.ends_at = max([gone_at, *ends])
                yield Removal(round(contest.ends_at, 3))
        end = min(contest.closes_at, contest.ends_at)
        known = not self._hindsight or all(since > end for since in weighing) or now > end + 2 * LONGEST_S
        if not contest.checked and (last or (now >= end + SHOWS_S and known)):
            contest.check(self._scenes)

    def _is_past(self, contest: Contest, now: float) -> bool:
        unsettled = any(case.contest is contest and not case.settled for case in self._docket.cases)
        return not unsettled and (contest is not self.contests[-1] or now > contest.closes_at + AFTERMATH_S)

    def _conclude(self, index: int) -> Iterator[Event]:
        contest, following = self.contests[index], list(self.contests)[index + 1 :]
        if self._beliefs:
            contest.believe(following[0].track if following else None, self._scenes)
        contest.concluded = True
        yield from contest.publish(list(contest.readings))
