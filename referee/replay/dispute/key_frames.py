"""The moments of a round that a dispute sheet shows, each as three frames."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from referee.languages import capital
from referee.media import Frame, Video
from referee.replay.margin import Margin
from referee.replay.outcomes import call_on
from referee.replay.sentences import Words
from referee.replay.style import AMBER, CALLS, WHITE, Rgb
from referee.replay.video.captions import ANSWER_S, LEAVING_S, Chapter, Story
from referee.rules import Doubt, Event, Grab, Round

#: The frames beside a grab are this far from it: a hand is then clearly on its way in, or out.
BESIDE_S = 0.15
#: A hand that left empty is shown at these shares of the time that leaving takes.
LEAVING = 0.3, 0.65, 1
#: Frames of more would make the sheet too long to send as a picture. The other attempts get their line.
MOST_FILMED, MOST_DOUBTS = 8, 2


@dataclass(frozen=True)
class Moment:
    """Something that happened `at` a time, with the `times` of its frames (none for a shout), and a caption for each.

    They show the figure of `grab`, or else all the figures. A `wide` one follows the hands away from it.
    """

    at: float
    heading: str
    colour: Rgb
    times: tuple[float, ...] = ()
    captions: tuple[str, ...] = ("", "", "")
    grab: Grab | None = None
    wide: bool = False


def moments_of(story: Story, chapter: Chapter, events: Iterable[Event]) -> list[Moment]:
    """Every attempt, the racing hands' arrival, and whatever the camera was unsure of, so that people can look."""
    played, words, moments = chapter.played, story.words, []
    for index, attempt in enumerate(sorted(played.attempts, key=lambda attempt: attempt is not played.right)):
        call = call_on(attempt, played, story.settings)
        said = attempt.at, f"{words.done(attempt)} {words.call(call)}", CALLS[call]
        if isinstance(attempt, Grab) and index < MOST_FILMED:
            moments.append(Moment(*said, *_around(attempt.at, words), attempt))
        else:
            moments.append(Moment(*said))
    moments += _arrival(chapter.margin, words) if chapter.margin else ()
    moments += list(_doubted(played, events, words))[:MOST_DOUBTS]
    if not moments:
        times = tuple(played.revealed_at + ANSWER_S * third / 3 for third in (1, 2, 3))
        moments = [Moment(played.revealed_at, words.say("table_after"), WHITE, times)]
    return sorted(moments, key=lambda moment: moment.at)


def _around(time: float, words: Words) -> tuple[tuple[float, ...], tuple[str, ...]]:
    return (max(time - BESIDE_S, 0), time, time + BESIDE_S), tuple(map(words.say, ("before", "at", "after")))


def _arrival(margin: Margin, words: Words) -> Iterator[Moment]:
    grab = margin.right if isinstance(margin.right, Grab) else None
    match list(margin.arrivals.items()):
        case [(rival, at)]:
            yield Moment(at, words.say("hand_arrives", player=rival), WHITE, *_around(at, words), grab)
        case [(first, at), (second, then)]:
            times, captions = _around(at if margin.clear else (at + then) / 2, words)
            if margin.clear:  # Otherwise, to name the frames would be to claim an order.
                times, captions = (*times[:2], then), (captions[0], first, second)
            yield Moment(times[1], words.say("hands_arrive"), WHITE, times, captions, grab)
    if margin.left_empty:
        times = tuple(max(margin.right.at, margin.rival_at) + LEAVING_S * share for share in LEAVING)
        yield Moment(times[0], words.say("leaves_empty", player=margin.rival), WHITE, times, grab=grab, wide=True)


def _doubted(played: Round, events: Iterable[Event], words: Words) -> Iterator[Moment]:
    for doubt in (event for event in events if isinstance(event, Doubt) and event.reason in played.doubts):
        start = max(doubt.at, played.revealed_at)
        end = min(doubt.until or start, played.closed_at or doubt.until or start, start + ANSWER_S)
        if start < end:
            heading = capital(words.say.reason(doubt.reason)).rstrip(".")
            yield Moment(start, heading, AMBER, (start, (start + end) / 2, end))


#: Frames this near a moment give its frame interval, which in a phone's video changes from second to second.
NEAR_S = 0.05
#: Frames are read this far around the moments, so that even a slow video has one on each side.
SPARE_S = 0.5


@dataclass(frozen=True)
class Stills:
    """The frame nearest to each of some moments, and the times of all the frames among them."""

    frames: dict[float, Frame]
    times: list[float]

    @classmethod
    def of(cls, video: Video, moments: Iterable[float]) -> "Stills":
        """Moments that the video does not reach get no frame."""
        moments, times = sorted(moments), []
        nearest: dict[float, Frame] = {}
        for frame in video.frames(max(moments[0] - SPARE_S, 0), moments[-1] + SPARE_S):
            times.append(frame.time)
            for moment in moments:
                best = abs(nearest[moment].time - moment) if moment in nearest else SPARE_S
                if abs(frame.time - moment) < best:
                    nearest[moment] = frame
        return cls(nearest, times)

    def interval(self, moments: Iterable[float]) -> float | None:
        """The longest wait between two frames at any of these moments."""
        gaps = (b - a for at in moments for a, b in pairwise(self.times) if a - NEAR_S <= at <= b + NEAR_S)
        return max(gaps, default=None)
