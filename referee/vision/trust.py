"""Whether the thing that is watched is really the figure, and where else the figure might stand."""

from .detect.finder import CLEAR, Detection, Observation
from .memory import AMONG_MM, CLEARANCE_MM, FAIR, IN_PLACE_MM, UNCOVERED, Memory
from .visits import IN_HAND_MM

#: A look-alike among the figures is a rival unless it scores this much less. So many are kept.
OUTCLASSED, RIVALS = 0.22, 8


class Trust:
    """A thing is `trusted` once it has looked clearly like the figure, or was seen to be put down.

    It is proven once it was taken and came back, which no print on the cloth does.
    """

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.trusted = self._proven = False
        self._rivals: list[complex] = []

    @property
    def sure(self) -> bool:
        return self.trusted and (self._proven or not self._rivals)

    def may_be_at(self, point: complex) -> bool:
        """Whether the real figure may stand near a point instead."""
        return not self.sure and (not self.trusted or any(abs(at - point) < IN_HAND_MM for at in self._rivals))

    def see(self, home: Detection, sighting: Observation) -> None:
        if self.trusted and self._proven:
            return
        rivals = [
            thing.at
            for thing in sighting.of(home.kind, home.score - OUTCLASSED)
            if abs(thing.at - home.at) > IN_PLACE_MM
            and abs(thing.at) < AMONG_MM
            and sighting.cover(thing.at, CLEARANCE_MM) < CLEAR
            and not self._memory.is_pattern(thing, sighting)
        ]
        hidden = [at for at in self._rivals if sighting.cover(at, IN_HAND_MM) > UNCOVERED]
        self._rivals = [*rivals, *hidden][:RIVALS]
        self.trusted |= abs(home.at) < 1.3 * AMONG_MM and home.score >= (CLEAR if self._rivals else FAIR)

    def move(self, to: Detection, taken: bool) -> None:
        """Another thing is watched from now on. `taken` says that a hand had the figure meanwhile."""
        self.trusted = (self.trusted or taken) and not self._memory.strayed(to)
        self._proven = self._memory.is_back(to) and (self._proven or taken)
