"""Choose the sections of a dispute sheet, and read the three key frames of each."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from referee.languages import capital
from referee.media import Frame, Video
from referee.replay.captions import ANSWER_S, Commentary, Segment
from referee.replay.colours import AMBER, OUTCOME_COLOURS, WHITE, Rgb
from referee.replay.cuts import WITHDRAWAL_S
from referee.replay.margin import Margin
from referee.replay.outcomes import outcome_of
from referee.replay.sentences import Words
from referee.rules import Doubt, Event, Grab, Round

#: The frames before and after a grab are this far from it, when the hand is clearly on its way in or out.
STEP_S = 0.15
#: A hand that left empty is shown at these shares of `WITHDRAWAL_S`.
WITHDRAWAL_SHARES = 0.3, 0.65, 1
#: More would make the sheet too long to send as a picture. Further attempts get only a heading.
MAX_STRIPS, MAX_DOUBTS = 8, 2
#: The frame interval is measured this near a time, since in a phone's video it changes from second to second.
NEAR_S = 0.05
#: A frame is sought this far from a wanted time, so that even a video with a low frame rate has one.
SEARCH_S = 0.5


@dataclass(frozen=True)
class Section:
    """A heading about what happened `at` a time, over a strip of frames with their captions. A shout has no frames.

    The frames show the figure of `grab`, or else all the figures. A `wide` strip also shows the hands withdrawing.
    """

    at: float
    heading: str
    colour: Rgb
    times: tuple[float, ...] = ()
    captions: tuple[str, ...] = ("", "", "")
    grab: Grab | None = None
    wide: bool = False


def sections_of(commentary: Commentary, segment: Segment, events: Iterable[Event]) -> list[Section]:
    """Return a section for each attempt, for the racing hands' arrival and for each doubt, in time order."""
    played, words, sections = segment.played, commentary.words, []
    for index, attempt in enumerate(sorted(played.attempts, key=lambda attempt: attempt is not played.right)):
        outcome = outcome_of(attempt, played, commentary.settings)
        heading = attempt.at, f"{words.done(attempt)} {words.call(outcome)}", OUTCOME_COLOURS[outcome]
        if isinstance(attempt, Grab) and index < MAX_STRIPS:
            sections.append(Section(*heading, *_around(attempt.at, words), attempt))
        else:
            sections.append(Section(*heading))
    sections += _arrival_sections(segment.margin, words) if segment.margin else ()
    sections += list(_doubt_sections(played, events, words))[:MAX_DOUBTS]
    if not sections:
        times = tuple(played.revealed_at + ANSWER_S * third / 3 for third in (1, 2, 3))
        sections = [Section(played.revealed_at, words.say("table_after"), WHITE, times)]
    return sorted(sections, key=lambda section: section.at)


def _around(time: float, words: Words) -> tuple[tuple[float, ...], tuple[str, ...]]:
    return (max(time - STEP_S, 0), time, time + STEP_S), tuple(map(words.say, ("before", "at", "after")))


def _arrival_sections(margin: Margin, words: Words) -> Iterator[Section]:
    grab = margin.right if isinstance(margin.right, Grab) else None
    match list(margin.arrivals.items()):
        case [(rival, at)]:
            yield Section(at, words.say("hand_arrives", player=rival), WHITE, *_around(at, words), grab)
        case [(first, at), (second, then)]:
            times, captions = _around(at if margin.clear else (at + then) / 2, words)
            if margin.clear:  # Otherwise, names under the frames would imply an order.
                times, captions = (*times[:2], then), (captions[0], first, second)
            yield Section(times[1], words.say("hands_arrive"), WHITE, times, captions, grab)
    if margin.left_empty:
        times = tuple(max(margin.right.at, margin.rival_at) + WITHDRAWAL_S * share for share in WITHDRAWAL_SHARES)
        yield Section(times[0], words.say("leaves_empty", player=margin.rival), WHITE, times, grab=grab, wide=True)


def _doubt_sections(played: Round, events: Iterable[Event], words: Words) -> Iterator[Section]:
    for doubt in (event for event in events if isinstance(event, Doubt) and event.reason in played.doubts):
        start = max(doubt.at, played.revealed_at)
        end = min(doubt.until or start, played.closed_at or doubt.until or start, start + ANSWER_S)
        if start < end:
            heading = capital(words.say.reason(doubt.reason)).rstrip(".")
            yield Section(start, heading, AMBER, (start, (start + end) / 2, end))


@dataclass(frozen=True)
class KeyFrames:
    """The frame nearest to each wanted time, and the timestamps of all the frames in that span."""

    frames: dict[float, Frame]
    times: list[float]

    @classmethod
    def read(cls, video: Video, wanted: Collection[float]) -> "KeyFrames":
        """Decode the frames. A time that the video does not reach gets none."""
        nearest: dict[float, Frame] = {}
        times = []
        for frame in video.frames(max(min(wanted) - SEARCH_S, 0), max(wanted) + SEARCH_S):
            times.append(frame.time)
            for at in wanted:
                if abs(frame.time - at) < (abs(nearest[at].time - at) if at in nearest else SEARCH_S):
                    nearest[at] = frame
        return cls(nearest, times)

    def interval(self, around: Iterable[float]) -> float | None:
        """Return the longest gap between two frames at any of these times."""
        gaps = (b - a for at in around for a, b in pairwise(self.times) if a - NEAR_S <= at <= b + NEAR_S)
        return max(gaps, default=None)
