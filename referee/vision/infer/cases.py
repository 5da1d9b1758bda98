"""The disturbances under consideration: when each is read, which round it falls in, and when it is called."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from referee.rules import Figure, Settings
from referee.vision.track.figures import DOUBTFUL_S, Disturbance
from referee.vision.track.tracker import Scene

from . import grabs, rulings, whereabouts
from .candidates import CERTAIN, Candidates
from .contests import SHOWN_S, SHOWS_S, Contest
from .grabs import Readings
from .signals import Evidence

#: Players who wait for a call get it from this probability up.
SURE_ENOUGH = 0.95
#: A grab whose time is less certain than this waits for the rest of its evidence, since the close hangs on it.
WELL_TIMED_S = 0.2
#: A sure reading of a grab is kept for this long after it, so that it can be called.
STANDS_S = 0.5
#: Once a figure has left its place, its taker needs this long to come clear of other hands.
CLEAR_S = 0.25
#: Evidence on a figure that has left its place is waited for no longer than this.
LONGEST_S = 3.0


def final_at(spell: Disturbance) -> float:
    """When all the evidence on a disturbance is in: its figure is back, or has long been away."""
    return min(spell.until + CLEAR_S, spell.vacated_at + LONGEST_S)


@dataclass(eq=False)
class Case:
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


class Docket:
    """`scenes` and `contests` are the latest, which the caller keeps up to date."""

    def __init__(
        self,
        settings: Settings,
        scenes: Sequence[Scene],
        contests: Sequence[Contest],
        candidates: Candidates,
        hindsight: bool,
    ) -> None:
        self._settings, self._scenes, self._contests = settings, scenes, contests
        self._candidates, self._hindsight = candidates, hindsight
        self.cases: list[Case] = []
        self.lost = math.inf, math.inf
        """When the table was last lost from sight, and found again."""

    def update(self) -> None:
        self.cases += [Case(spell, Evidence(spell)) for spell in self._scenes[-1].new_disturbances]

    def pending(self, now: float) -> Iterator[float]:
        """The earliest time of each grab that is still being weighed."""
        for case in self.cases:
            if not case.published and (case.contest or not case.final):
                take = case.readings.takes[0] if case.readings and case.matters else None
                lately = max(case.spell.since, now - SHOWS_S)
                yield take.at - take.uncertainty if take else lately

    def weigh(self, case: Case, now: float, last: bool) -> None:
        """Bring a disturbance's readings up to date."""
        spell, final = case.spell, last or now >= final_at(case.spell)
        if case.final or (final and not last and self._candidates.flipping_at < min(spell.until, spell.vacated_at)):
            return  # Or its card is not known yet.
        # Of a figure that went and came back while the table was lost, nothing is known but that doubt.
        lost_at, found_at = self.lost
        unwatched = spell.since <= lost_at < min(spell.vacated_at, spell.until) and spell.until < found_at + DOUBTFUL_S
        if (spell.is_slight or unwatched) and not case.published:
            case.readings, case.final = None, final
        elif final or not (self._hindsight or case.stands(now)):
            case.readings, case.final = self._read(case), final

    def taken_before(self, time: float) -> list[tuple[Disturbance, Readings]]:
        """The readings so far of figures that went before a time and are in no round yet, earliest first."""
        loose = (case for case in self.cases if not (case.final or case.contest or case.spell.is_slight))
        read = ((case.spell, self._read(case)) for case in loose if case.spell.since < time)
        taken = ((spell, readings) for spell, readings in read if readings.takes and readings.takes[0].at < time)
        return sorted(taken, key=lambda pair: pair[1].takes[0].at)

    def _read(self, case: Case) -> Readings:
        scenes = [scene for scene in self._scenes if scene.time <= final_at(case.spell) + CLEAR_S] or [self._scenes[0]]
        return grabs.read(case.spell.figure, case.evidence.signals(scenes, self._wanted))

    def assign(self, case: Case) -> None:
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

    def settle(self, now: float) -> list[Case]:
        """Settle the cases that can be. Returns those, and the ones that are ready for an early call."""
        return [case for case in self.cases if case.contest and not case.settled and self._settle(case, now)]

    def _settle(self, case: Case, now: float) -> bool:
        spell, contest = case.spell, case.contest
        assert contest
        call = contest.calls()[spell]
        waiting = any(not other.final and other.spell.since < contest.closes_at for other in self.cases)
        overdue = now > min(spell.until, spell.vacated_at + LONGEST_S) + LONGEST_S
        case.settled = case.final and (not waiting or call.risk < 1 - CERTAIN or overdue)
        # Once the round has closed the players are waiting, and the figure need not be seen to have gone.
        closed = now > contest.closes_at and call.risk < 1 - SURE_ENOUGH
        sure = not case.published and (closed or (call.chance > CERTAIN and spell.vacated_at <= now))
        # A hand that closes over a wrong figure often leaves without it.
        sure &= spell.figure is rulings.wanted(contest.flip, self._settings) or spell.vacated_at < now - SHOWS_S
        take = call.take if sure and call.take and call.take.uncertainty < WELL_TIMED_S else None
        early = take is not None and take.at < min(self._candidates.flipping_at, now - SHOWS_S)
        return case.settled or early

    def retire(self, last: bool) -> None:
        """Let go of the disturbances that are settled, or that were no part of any round, once they end."""
        for case in [case for case in self.cases if case.final and (last or case.spell.until < math.inf)]:
            if case.contest and case.settled and case.readings and case.spell.rest is not None:
                taken_at = case.readings.takes[0].at
                case.contest.put_down[case.spell] = whereabouts.put_down_at(case.spell, taken_at, self._scenes)
            if case.settled or not case.contest:
                self.cases.remove(case)

    def _wanted(self, time: float) -> Figure | None:
        return rulings.wanted(contest.flip, self._settings) if (contest := self._at(time)) else None

    def _at(self, time: float) -> Contest | None:
        return next((contest for contest in reversed(self._contests) if contest.flip.at <= time), None)
