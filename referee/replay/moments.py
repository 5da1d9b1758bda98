"""The moments of a round that a dispute sheet shows, each as three frames."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from referee.rules import Doubt, Event, Grab, Round, Settings

from . import words
from .story import ANSWER_S, Chapter
from .style import AMBER, CALLS, WHITE, Rgb

#: The frames beside a grab are this far from it: a hand is then clearly on its way in, or out.
BESIDE_S = 0.15
#: A rival who arrives this near the grab is in the grab's own frames, which are not shown twice.
SAME_FRAMES_S = 0.05
#: More would make the sheet too long to send as a picture. The timeline still shows every attempt.
MOST_ATTEMPTS, MOST_DOUBTS = 8, 2


@dataclass(frozen=True)
class Moment:
    """Something that happened `at` a time, with the `times` of its frames (none for a shout).

    They show the figure of `grab`, or else all the figures.
    """

    at: float
    heading: str
    colour: Rgb
    times: tuple[float, ...] = ()
    grab: Grab | None = None


def moments_of(chapter: Chapter, settings: Settings, events: Iterable[Event]) -> list[Moment]:
    """The attempts, the nearest rival's arrival, and whatever the camera was unsure of, so that people can look."""
    played, margin, moments = chapter.played, chapter.margin, []
    for attempt in sorted(played.attempts, key=lambda attempt: attempt is not played.right)[:MOST_ATTEMPTS]:
        call = words.call_on(attempt, played, settings)
        said = attempt.at, f"{words.done(attempt)} {call}", CALLS[call]
        moments.append(Moment(*said, _around(attempt.at), attempt) if isinstance(attempt, Grab) else Moment(*said))
    if margin and margin.attempt is None and isinstance(margin.right, Grab):
        times = _around(margin.rival_at) if abs(margin.seconds) > SAME_FRAMES_S else ()
        moments.append(Moment(margin.rival_at, f"{margin.rival}'s hand arrives", WHITE, times, margin.right))
    moments += list(_doubted(played, events))[:MOST_DOUBTS]
    if not moments:
        times = tuple(played.revealed_at + ANSWER_S * third / 3 for third in (1, 2, 3))
        moments = [Moment(played.revealed_at, "The table after the flip", WHITE, times)]
    return sorted(moments, key=lambda moment: moment.at)


def _around(time: float) -> tuple[float, ...]:
    return max(time - BESIDE_S, 0), time, time + BESIDE_S


def _doubted(played: Round, events: Iterable[Event]) -> Iterator[Moment]:
    for doubt in (event for event in events if isinstance(event, Doubt) and event.reason in played.doubts):
        start = max(doubt.at, played.revealed_at)
        end = min(doubt.until or start, played.closed_at or doubt.until or start, start + ANSWER_S)
        if start < end:
            yield Moment(start, words.sentence(doubt.reason).rstrip("."), AMBER, (start, (start + end) / 2, end))
