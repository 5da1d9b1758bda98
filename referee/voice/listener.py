"""The listener of a live game: timestamped sound in, events out."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from referee.media import Block
from referee.rules import Doubt, Event, Flip, Settings, Shout

from .detector import UtteranceDetector
from .names import Pronunciation
from .recogniser import ShoutRecogniser, UserRulings
from .utterances import Utterance, Voice

#: The referee's own voice rings on for this long, in the loudspeaker's buffer and in the room.
OWN_ECHO_S = 0.3


class Listener:
    """Feed it blocks of any size and rate in time order, then call `finish`. The arguments are `ShoutRecogniser`'s."""

    def __init__(
        self,
        voices: Mapping[str, Voice],
        settings: Settings,
        learnt: Mapping[str, Voice] | None = None,
        pronunciations: Iterable[Pronunciation] | None = None,
    ) -> None:
        self._detector, self._recogniser = (
            UtteranceDetector(),
            ShoutRecogniser(settings, voices, pronunciations, learnt),
        )
        self._user_rulings: UserRulings = {}
        self._refining: Iterator[Doubt | None] | None = None
        self._queued: list[Shout | Doubt] = []
        self._speeches: list[tuple[float, float]] = []

    @property
    def pending_since(self) -> float:
        """The earliest time of a shout that may still be reported, or infinity."""
        return min([self._detector.pending_since, *(event.at for event in self._queued)])

    def speaking(self, since: float, until: float = math.inf) -> None:
        """The referee's own voice sounds at these times. Call again with the same `since` once `until` is known."""
        self._speeches = [*(speech for speech in self._speeches if speech[0] != since), (since, until + OWN_ECHO_S)]

    def observe(self, seen: Sequence[Event], user_rulings: UserRulings) -> None:
        """Learn the voices from the camera's new events and from all the users' rulings so far.

        Call it for every frame, since it does a little of that work each time.
        """
        self._recogniser.observe(seen)
        if flipped := any(isinstance(event, Flip) for event in seen):
            self._queued += self._recogniser.judge_new([])
        if flipped or user_rulings != self._user_rulings:
            self._user_rulings, self._refining = user_rulings, self._recogniser.refine(user_rulings)
        if self._refining:
            try:
                self._queued += filter(None, [next(self._refining)])
            except StopIteration:
                self._refining = None

    def feed(self, block: Block) -> list[Shout | Doubt]:
        events = self._judge(self._detector.feed(block))
        settled = min(self.pending_since, block.end) - OWN_ECHO_S
        self._speeches = [speech for speech in self._speeches if speech[1] > settled]
        return events

    def finish(self) -> list[Shout | Doubt]:
        return self._judge(self._detector.finish())

    def learnt(self, user_rulings: UserRulings) -> dict[str, Voice]:
        """The shouts that are sure enough to be kept, once the game has ended."""
        self._refining = None
        return self._recogniser.learnt(user_rulings)

    def _judge(self, found: Sequence[Utterance | Doubt]) -> list[Shout | Doubt]:
        events: list[Shout | Doubt] = [*self._queued, *(one for one in found if isinstance(one, Doubt))]
        self._queued, utterances = [], []
        for utterance in (one for one in found if isinstance(one, Utterance)):
            if any(since <= utterance.at <= until for since, until in self._speeches):
                events += self._recogniser.check_during_announcement(utterance)
            else:
                utterances.append(utterance)
        if utterances:
            events += self._recogniser.judge_new(utterances)
            self._refining = self._refining and self._recogniser.refine(self._user_rulings)
        return sorted(events, key=lambda event: event.at)
