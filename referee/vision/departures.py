"""Rules on a figure that has left its place: it was grabbed, it may have been, or it was toppled or lost from sight."""

from dataclasses import dataclass

from referee.rules import Doubt, Figure, Grab

from .detect.finder import Detection, Observation
from .grabs import PLAINLY_HOLDING, Finding, weigh
from .memory import IN_PLACE_MM, UNCOVERED, Memory
from .scene import Scene
from .takers import name_taker

#: Nobody puts a figure back this exactly: one that reappears here was only lost from sight.
SAME_SPOT_MM = 3
#: Once a figure is found gone, the taker needs this long to come clear of other hands.
#: Doubt is given until LONGEST_S to clear up.
SHORTEST_S, LONGEST_S = 0.15, 3.5
#: No more evidence is waited for beyond this confidence.
CERTAIN = 0.95
#: A figure that was hidden this long, and has moved, may have been taken and put back.
ROUND_TRIP_S = 1.2
#: A grab less likely than this is not mentioned.
UNLIKELY = 0.1


@dataclass(frozen=True)
class Outcome:
    """`moved` is false if the figure never left. `in_hand` says that it showed plainly in the taker's hand."""

    event: Grab | Doubt | None = None
    moved: bool = True
    in_hand: bool = False


@dataclass
class Departure:
    """A figure is no longer where it was last seen at `since`."""

    figure: Detection
    since: float
    noticed: float
    sightings: list[Observation]

    @property
    def waited(self) -> float:
        return self.sightings[-1].time - self.noticed

    def rule(self, scene: Scene, memory: Memory, resting: Detection | None, last: bool) -> Outcome | None:
        """The outcome, once it is plain or no more evidence can be waited for."""
        if self.waited < SHORTEST_S and not last:
            return None
        figure, finding = Figure(self.figure.kind), weigh(self.figure, self.since, self.sightings, memory, resting)
        grab = name_taker(figure, self.figure.at, finding, scene) if finding.suspects else None
        if not (last or self.waited > LONGEST_S or (grab and grab.evidence["confidence"] > CERTAIN)):
            return None
        if resting and self._stayed(finding, resting):
            return Outcome(moved=False)
        if grab and finding.taken > 0.5:
            return Outcome(grab, in_hand=finding.suspects[0].holding > PLAINLY_HOLDING)
        # What seemed to roll away, or now seems to be the figure, may be one of its look-alikes.
        lost = memory.strayed(resting) if resting else memory.has_doubles
        if (
            any(
                suspect.visit.stopped and (lost or suspect.holding > PLAINLY_HOLDING / 2)
                for suspect in finding.suspects
            )
            or finding.taken > UNLIKELY
            or finding.absence.gone - finding.absence.since > ROUND_TRIP_S
        ):
            return Outcome(Doubt(self.since, f"The {figure} moved, and may have been taken.", self.noticed))
        return Outcome()

    def _stayed(self, finding: Finding, resting: Detection) -> bool:
        """Whether no arm came to the figure, or no hand stopped there and it stands as it stood."""
        at = self.figure.at
        if not finding.suspects and all(look.cover(at, IN_PLACE_MM) < UNCOVERED for look in self.sightings):
            return True
        stopped = any(suspect.visit.stopped for suspect in finding.suspects)
        unlikely = finding.taken < (0.5 if finding.suspects else CERTAIN)
        return abs(resting.at - at) < SAME_SPOT_MM and not stopped and unlikely
