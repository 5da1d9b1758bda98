"""The listener of a live game: timestamped sound in, events out."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from referee.media import Block
from referee.rules import Cause, Doubt, Event, Flip, Reason, Settings, Shout

from .hearing import Heard, Hearing
from .interpreting import Interpreter
from .matcher import MARGIN
from .round_context import GivenRuling
from .samples import Voice
from .spectrum import STEP_S

#: The referee's own voice rings on for this long, in the loudspeaker's buffer and in the room.
OWN_ECHO_S = 0.3


class Listener:
    """Feed it blocks of any size and rate in time order, then call `finish`.

    Any of the players may have `voices`, and shouts that were `learnt` in earlier games.
    """

    def __init__(
        self, voices: Mapping[str, Voice], settings: Settings, learnt: Mapping[str, Voice] | None = None
    ) -> None:
        self._hearing = Hearing(voices if set(settings.players) <= set(voices) else {})
        self._interpreter = Interpreter(settings, voices, learnt=learnt)
        self._answers: Mapping[float, GivenRuling] = {}
        self._reflecting: Iterator[Doubt | None] | None = None
        self._second_thoughts: list[Doubt] = []
        self._speeches: list[tuple[float, float]] = []

    @property
    def pending_since(self) -> float:
        """The earliest time of a sound that is still being weighed, or infinity. Rulings before it will stand."""
        return self._hearing.pending_since

    def speaking(self, since: float, until: float = math.inf) -> None:
        """The referee's own voice sounds at these times. Call again with the same `since` once `until` is known."""
        self._speeches = [*(speech for speech in self._speeches if speech[0] != since), (since, until + OWN_ECHO_S)]

    def notice(self, seen: Sequence[Event], answers: Mapping[float, GivenRuling]) -> None:
        """Learn the voices from what the camera has just seen, and from all `answers` so far, by the times of flips.

        Call it for every frame, since it does a little of that work each time.
        """
        self._interpreter.notice(seen)
        if answers != self._answers or any(isinstance(event, Flip) for event in seen):
            self._answers, self._reflecting = answers, self._interpreter.reflect(answers)
        if self._reflecting:
            try:
                self._second_thoughts += filter(None, [next(self._reflecting)])
            except StopIteration:
                self._reflecting = None

    def feed(self, block: Block) -> list[Shout | Doubt]:
        events = self._called(self._hearing.feed(block))
        settled = min(self.pending_since, block.end - (MARGIN + 2) * STEP_S)
        self._speeches = [speech for speech in self._speeches if speech[1] > settled]
        return events

    def finish(self) -> list[Shout | Doubt]:
        return self._called(self._hearing.finish())

    def learnt(self, answers: Mapping[float, GivenRuling]) -> dict[str, Voice]:
        """The shouts that are sure enough to be kept, once the game has ended."""
        self._reflecting = None
        return self._interpreter.learnt(answers)

    def _called(self, found: Iterable[Heard | Doubt]) -> list[Shout | Doubt]:
        events: list[Shout | Doubt] = [*self._second_thoughts]
        self._second_thoughts = []
        for heard in found:
            if isinstance(heard, Doubt):
                events.append(heard)
                continue
            if self._reflecting:
                self._reflecting = self._interpreter.reflect(self._answers)
            for event in self._interpreter.hear(heard, self._spoke_at(heard.at)):
                if not self._spoke_at(event.at):
                    events.append(event)
                elif isinstance(event, Shout):
                    events.append(Doubt(event.at, Reason(Cause.SHOUT_OVER_REFEREE, player=event.player)))
        return events

    def _spoke_at(self, time: float) -> bool:
        return any(since <= time <= until for since, until in self._speeches)
