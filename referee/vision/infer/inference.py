"""The third stage: scenes in, events out. It decides when each question has had all the evidence that it needs."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from referee.rules import Doubt, Event, Figure, Flip, Removal, Settings
from referee.rules.evidence import FlipEvidence
from referee.rules.reasons import Cause, Reason
from referee.vision.detect.observation import CLEAR, HAND
from referee.vision.track.figures import DOUBTFUL_S, TOUCHING_MM, Disturbance
from referee.vision.track.seats import Seats
from referee.vision.track.tracker import Scene

from . import grabs, rulings, whereabouts
from .candidates import CERTAIN, GONE_S, THINKING_S, Candidates, Opening
from .contests import SHOWN_S, SHOWS_S, Bench, Contest
from .grabs import Readings
from .signals import Evidence

#: A round whose ruling is less sure than this is for review. docs/accuracy.md has the curve.
THRESHOLD = 0.9
#: Players who wait for a call get it from this probability up.
SURE_ENOUGH = 0.95
#: A grab whose time is less certain than this waits for the rest of its evidence, since the close hangs on it.
WELL_TIMED_S = 0.2
#: A sure reading of a grab is kept for this long after it, so that it can be called.
STANDS_S = 0.5
#: The reader's odds are raised to this power: in rendered games, no pooled reading above 0.8 was wrong in 448.
CARD_ODDS_POWER = 1.4
#: Scenes are kept this long: the slowest answer, and its grab.
SCENES_S = 15.0
#: Once a figure has left its place, its taker needs this long to come clear of other hands.
CLEAR_S = 0.25
#: Evidence on a figure that has left its place is waited for no longer than this.
LONGEST_S = 3.0
#: With hindsight, a round is called this long after its close unless the next card comes sooner.
AFTERMATH_S = 10.0
#: Without a steady look for this long, a grab may be missed.
BLIND_S = 0.7


def final_at(spell: Disturbance) -> float:
    """When all the evidence on a disturbance is in: its figure is back, or has long been away."""
    return min(spell.until + CLEAR_S, spell.vacated_at + LONGEST_S)


def _card_chance(confidence: float) -> float:
    return confidence**CARD_ODDS_POWER / (confidence**CARD_ODDS_POWER + max(1 - confidence, 0) ** CARD_ODDS_POWER)


@dataclass(eq=False)
class _Case:
    """A disturbance under consideration. Its readings are `final` once all the evidence is in."""

    spell: Disturbance
    evidence: Evidence
    readings: Readings | None = None
    final: bool = False
    contest: Contest | None = None
    settled: bool = False
    """Whether its round has had the last word on it."""

    @property
    def matters(self) -> bool:
        """Whether it is a grab, or could still turn out to be one that changes a ruling."""
        if self.contest:
            call = self.contest.calls()[self.spell]
            return call.take is not None or call.risk > 1 - SURE_ENOUGH
        return self.readings is not None and self.readings.untaken < SURE_ENOUGH

    def stands(self, now: float) -> bool:
        """Whether it is a sure grab that only waits for its card, or to be seen to have gone. Late hands blur that."""
        takes = self.readings.takes if self.readings and not self.published else ()
        return bool(takes) and takes[0].chance > CERTAIN and now < takes[0].at + STANDS_S

    @property
    def published(self) -> bool:
        return self.contest is not None and self.spell in self.contest.published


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
        self._cases: list[_Case] = []
        self._steady_at, self._now = math.inf, -math.inf
        self._lost = math.inf, math.inf

    @property
    def pending_since(self) -> float:
        """The earliest time of a grab that is still being weighed, or infinity. Rulings before it will stand."""
        times = [contest.closes_at - 1e-3 for contest in self.contests if not contest.checked]
        for case in self._cases:
            if not case.published and (case.contest or not case.final):
                take = case.readings.takes[0] if case.readings and case.matters else None
                lately = max(case.spell.since, self._now - SHOWS_S)
                times.append(take.at - take.uncertainty if take else lately)
        return min(times, default=math.inf)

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
        self._cases += [_Case(spell, Evidence(spell)) for spell in scene.new_disturbances]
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

    def _wanted(self, time: float) -> Figure | None:
        return rulings.wanted(contest.flip, self.bench.settings) if (contest := self._at(time)) else None

    def _at(self, time: float) -> Contest | None:
        return next((contest for contest in reversed(self.contests) if contest.flip.at <= time), None)

    def _blind(self) -> Iterator[Doubt]:
        now = self._scenes[-1].time
        if now - self._steady_at > BLIND_S and not all(s.seen.steady for s in self._scenes if s.time > self._steady_at):
            self._lost = self._steady_at, now
            yield Doubt(self._steady_at, Reason(Cause.LOST_TABLE), now)

    def _decide(self, last: bool) -> Iterator[Event]:
        now = self._scenes[-1].time
        for opening in self._candidates.decide(last):
            yield from self._overlooked(opening)
            yield from self._begin(opening)
        for case in (case for case in self._cases if not case.settled):
            self._weigh(case, now, last)
            if case.readings and case.final and (unseen := self._candidates.unseen(case.readings)):
                yield from self._begin(unseen)
            self._assign(case)
        yield from self._call(last)

    def _overlooked(self, following: Opening) -> Iterator[Event]:
        """A card that was taken for no flip, and whose answer is still away, must begin its round before the next."""
        for case in (case for case in self._cases if case.spell.left_at < following.guess.revealed_at - SHOWN_S):
            missed = None if case.final or case.contest else self._candidates.unseen(self._read(case))
            if missed and missed.track not in (None, following.track) and not missed.doubt:
                yield from self._begin(missed)

    def _call(self, last: bool) -> Iterator[Event]:
        now = self._now
        due = [case for case in self._cases if case.contest and not case.settled and self._is_due(case, now)]
        self._retire(last)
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
        missing = whereabouts.missing(since, [case.spell for case in self._cases])
        flip = Flip(at, reading.card if reading else None, missing, doubt, evidence, flip_seen=opening.guess.seen)
        if self.contests:
            self.contests[-1].ends_at = min(self.contests[-1].ends_at, at)
        if self._hindsight and len(self.contests) == self.contests.maxlen and not self.contests[0].concluded:
            yield from self._conclude(0)
        self.contests.append(self.contest(flip, opening, confidence))
        yield flip

    def _weigh(self, case: _Case, now: float, last: bool) -> None:
        """Bring a disturbance's readings up to date."""
        spell, final = case.spell, last or now >= final_at(case.spell)
        if case.final or (final and not last and self._candidates.flipping_at < min(spell.until, spell.vacated_at)):
            return  # Or its card is not known yet.
        # Of a figure that went and came back while the table was lost, nothing is known but that doubt.
        lost_at, found_at = self._lost
        unwatched = spell.since <= lost_at < min(spell.vacated_at, spell.until) and spell.until < found_at + DOUBTFUL_S
        if (spell.is_slight or unwatched) and not case.published:
            case.readings, case.final = None, final
        elif final or not (self._hindsight or case.stands(now)):
            case.readings, case.final = self._read(case), final

    def _read(self, case: _Case) -> Readings:
        scenes = [scene for scene in self._scenes if scene.time <= final_at(case.spell) + CLEAR_S] or [self._scenes[0]]
        return grabs.read(case.spell.figure, case.evidence.signals(scenes, self._wanted))

    def _assign(self, case: _Case) -> None:
        """Give a disturbance's readings to the round that they fall in, or that has published a call on it."""
        readings, spell = case.readings, case.spell
        if case.contest and not case.published:
            del case.contest.readings[spell]
            case.contest = None
        if not case.contest and readings and readings.untaken < 1 - rulings.NEGLIGIBLE:
            take = readings.takes[0]
            contest = self._at(take.at + min(take.uncertainty, SHOWN_S))
            case.contest = contest if contest and take.at < contest.over_at + SHOWN_S else None
        if case.contest and readings:
            case.contest.admit(spell, readings)

    def _is_due(self, case: _Case, now: float) -> bool:
        """Whether a call can be made: the last, which settles the case, or an early one for those who wait."""
        spell, contest = case.spell, case.contest
        assert contest
        call = contest.calls()[spell]
        waiting = any(not other.final and other.spell.since < contest.closes_at for other in self._cases)
        overdue = now > min(spell.until, spell.vacated_at + LONGEST_S) + LONGEST_S
        case.settled = case.final and (not waiting or call.risk < 1 - CERTAIN or overdue)
        # Once the round has closed the players are waiting, and the figure need not be seen to have gone.
        closed = now > contest.closes_at and call.risk < 1 - SURE_ENOUGH
        sure = not case.published and (closed or (call.chance > CERTAIN and spell.vacated_at <= now))
        # A hand that closes over a wrong figure often leaves without it.
        sure &= spell.figure is rulings.wanted(contest.flip, self.bench.settings) or spell.vacated_at < now - SHOWS_S
        take = call.take if sure and call.take and call.take.uncertainty < WELL_TIMED_S else None
        early = take is not None and take.at < min(self._candidates.flipping_at, now - SHOWS_S)
        return case.settled or early

    def _retire(self, last: bool) -> None:
        """Let go of the disturbances that are settled, or that were no part of any round, once they end."""
        for case in [case for case in self._cases if case.final and (last or case.spell.until < math.inf)]:
            if case.contest and case.settled and case.readings and case.spell.rest is not None:
                taken_at = case.readings.takes[0].at
                case.contest.put_down[case.spell] = whereabouts.put_down_at(case.spell, taken_at, self._scenes)
            if case.settled or not case.contest:
                self._cases.remove(case)

    def _close(self, contest: Contest, now: float, last: bool) -> Iterator[Removal]:
        """Take the card away once it has gone, and look for a missed grab once the round is over."""
        weighing = [case.spell.since for case in self._cases if not (case.final or case.published)]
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
        unsettled = any(case.contest is contest and not case.settled for case in self._cases)
        return not unsettled and (contest is not self.contests[-1] or now > contest.closes_at + AFTERMATH_S)

    def _conclude(self, index: int) -> Iterator[Event]:
        contest, following = self.contests[index], list(self.contests)[index + 1 :]
        if self._beliefs:
            contest.believe(following[0].track if following else None, self._scenes)
        contest.concluded = True
        yield from contest.publish(list(contest.readings))
