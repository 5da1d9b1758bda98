"""What a replay says, and when: the panel and the subtitles both tell this story."""

import html
import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice

from referee.languages import isolated
from referee.media.cuts import Cut, in_sequence
from referee.record import Record
from referee.replay.margin import Margin, margin_of
from referee.replay.outcomes import Outcome, call_on, is_void
from referee.replay.sentences import Words
from referee.rules import Game, Round

#: A round is announced this long before its flip, so that the flip itself is seen.
LEAD_S = 1.2
#: A verdict gets at least this long before the next round or the end.
LEAST_VERDICT_S = 1.5
#: In an excerpt it gets at most this long.
VERDICT_S = 2.5
#: Slow motion shows this long before and after the deciding moment, which is most of a hurried reach.
AROUND_S = 0.25
#: A hand that came too late has begun to leave by this long after the grab.
LEAVING_S = 0.55
#: A highlight begins this long before the card lands, and leaves out any thinking after the second of these.
FLIP_S, THINKING_S = 0.5, 1.5
#: A shout has died away this long after it began.
ECHO_S = 1.0
#: Attempts this near the deciding one belong to the same moment.
SAME_MOMENT_S = 1.0
#: Most people answer within this time of the flip.
ANSWER_S = 2.5
#: At this, a video of 30 frames a second still looks like motion, and each frame can be made out.
SLOWDOWN = 5
#: A cut that is slowed this much is a still picture.
STILL = 100


class Tone(Enum):
    PLAIN = auto()
    GOOD = auto()
    BAD = auto()
    UNSURE = auto()


CALL_TONES = {
    Outcome.RIGHT: Tone.GOOD,
    Outcome.LATE: Tone.PLAIN,
    **dict.fromkeys((Outcome.WRONG, Outcome.EARLY), Tone.BAD),
    **dict.fromkeys((Outcome.UNKNOWN, Outcome.OVERRULED), Tone.UNSURE),
}


@dataclass(frozen=True, eq=False)
class Beat:
    """What is said from `at` until the next beat. `played` is the round whose card is up, if there is one."""

    at: float
    title: str
    headline: str
    detail: str
    scores: Mapping[str, int]
    tone: Tone = Tone.PLAIN
    played: Round | None = None
    settled: bool = False


@dataclass(frozen=True)
class Chapter:
    """A round from just before its flip until its verdict has been read."""

    played: Round
    margin: Margin | None
    beats: tuple[Beat, ...]
    cut: Cut


class Story:
    """A game's chapters, void rounds included. Without `numbered`, earlier rounds and so the scores are unknown."""

    def __init__(
        self, game: Game, frame_interval: float, duration: float | None, numbered: bool = True, language: str = "en"
    ) -> None:
        self.game, self.settings, self.numbered = game, game.settings, numbered
        self.words = Words(game.settings, language)
        self.chapters: list[Chapter] = []
        rounds = game.every_round
        scores: Mapping[str, int] = {name: game.settings.starting_scores.get(name, 0) for name in game.scores}
        self.beats = [Beat(-math.inf, "Geistesblitz", self.words.say("waiting"), "", self._known(scores))]
        start = max(rounds[0].revealed_at - LEAD_S, 0) if rounds else 0
        for played, following in zip(rounds, [*rounds[1:], None], strict=False):
            limit = following.revealed_at if following else max(duration or math.inf, played.revealed_at)
            verdict_at = _verdict_time(played, limit)
            next_start = min(max(limit - LEAD_S, verdict_at + LEAST_VERDICT_S), limit) if following else limit
            margin = margin_of(played, game.settings, frame_interval)
            beats = tuple(self._beats(played, margin, self._known(scores), start, verdict_at))
            self.chapters.append(Chapter(played, margin, beats, Cut(start, min(verdict_at + VERDICT_S, next_start))))
            self.beats += beats
            scores, start = played.scores, next_start

    def at(self, time: float) -> Beat:
        return self.beats[bisect_right(self.beats, time, key=lambda beat: beat.at) - 1]

    def chapter(self, played: Round) -> Chapter:
        return next(chapter for chapter in self.chapters if chapter.played is played)

    def retimed(self, chapter: Chapter, frame_interval: float) -> Chapter:
        """The chapter with its margin measured by the frame interval at that very moment, not the video's average."""
        margin, first = margin_of(chapter.played, self.settings, frame_interval), chapter.beats[0]
        beats = self._beats(chapter.played, margin, first.scores, first.at, chapter.beats[-1].at)
        return replace(chapter, margin=margin, beats=tuple(beats))

    def title(self, played: Round) -> str:
        key = "void_round" if is_void(played) else "round" if self.numbered else "disputed_round"
        return self.words.say(key, number=played.number)

    def _known(self, scores: Mapping[str, int]) -> Mapping[str, int]:
        return scores if self.numbered else {}

    def _beats(
        self, played: Round, margin: Margin | None, scores: Mapping[str, int], start: float, verdict_at: float
    ) -> Iterator[Beat]:
        title, words = self.title(played), self.words
        yield Beat(start, title, words.say("next_card"), "", scores)
        yield Beat(played.revealed_at, title, words.task(played), words.why(played), scores, played=played)
        for index, attempt in enumerate(played.attempts):
            call = call_on(attempt, played, self.settings)
            earlier = (words.timed(other, played) for other in reversed(played.attempts[:index]))
            detail = " ".join([*words.reaction(attempt, played), *islice(earlier, 2)])
            headline = f"{words.done(attempt)} {words.call(call)}"
            yield Beat(attempt.at, title, headline, detail, scores, CALL_TONES[call], played)
        notes = [*words.corrections(played), *words.doubts(played)]
        notes += [words.margin(played, margin)] if margin and margin.race else []
        notes += words.faults(played) + (words.payments(played) if self.numbered else [])
        if not notes and played.right:
            notes = [words.timed(played.right, played)]
        after = self._known(played.scores)
        yield Beat(verdict_at, title, words.outcome(played), " ".join(notes), after, tone_of(played), played, True)


def tone_of(played: Round) -> Tone:
    return Tone.UNSURE if played.doubts else Tone.GOOD if played.winner else Tone.PLAIN


def deciding_times(played: Round, margin: Margin | None) -> Sequence[float]:
    """The times of the right answer, or else of the last attempt, and of whatever came close to it."""
    if not played.attempts:
        return ()
    moment = (played.right or played.attempts[-1]).at
    times = [attempt.at for attempt in played.attempts] + ([*margin.arrivals.values()] if margin else [])
    return sorted(time for time in times if abs(time - moment) <= SAME_MOMENT_S)


def slow_cut(played: Round, margin: Margin | None, otherwise: Sequence[float] = ()) -> Cut:
    """The deciding second. A round without attempts has none, so those other times are shown, or else its start."""
    times = deciding_times(played, margin) or otherwise or (played.revealed_at, played.revealed_at + ANSWER_S)
    left_at = max(margin.right.at, margin.rival_at) + LEAVING_S if margin and margin.left_empty else 0
    return Cut(max(times[0] - AROUND_S, 0), max(times[-1] + AROUND_S, left_at), SLOWDOWN)


def highlight_of(chapter: Chapter, heard: bool, otherwise: Sequence[float] = ()) -> list[Cut]:
    """The flip at full speed, the deciding second slowly, and a still for the verdict.

    Slowed words cannot be understood, so a round that must be `heard` plays to its last word first.
    """
    played, verdict_at = chapter.played, chapter.beats[-1].at
    slow, flipped_at = slow_cut(played, chapter.margin, otherwise), played.revealed_at
    idle = all(attempt.at >= slow.start for attempt in played.attempts)
    end = max(min(slow.start, flipped_at + THINKING_S) if idle else slow.start, flipped_at)
    if heard:
        end = (played.attempts[-1].at if played.attempts else flipped_at + ANSWER_S) + ECHO_S
    return [
        Cut(max(flipped_at - FLIP_S, chapter.cut.start), end),
        slow,
        Cut(verdict_at, verdict_at + VERDICT_S / STILL, STILL),
    ]


def _verdict_time(played: Round, limit: float) -> float:
    """When the round closed, or sooner if the next card or the end would leave no time to read the verdict."""
    last = played.attempts[-1].at if played.attempts else played.revealed_at
    closed = last + ANSWER_S if played.closed_at is None else played.closed_at
    return max(min(closed, limit - LEAST_VERDICT_S), last, min(closed, (last + limit) / 2))


def whole_cut(record: Record) -> Cut:
    """As much of its video as was judged."""
    return Cut(record.video.start, record.video.end or math.inf) if record.video else Cut()


#: A verdict stays up for this long, which is time enough to read it; the panel keeps it until the next card.
LONGEST_CUE_S = 5.0


def webvtt(story: Story, cuts: Sequence[Cut]) -> str:
    """Subtitles timed for the replay that is made of these cuts."""
    return "\n\n".join(["WEBVTT", *_cues(story, cuts)]) + "\n"


def _cues(story: Story, cuts: Sequence[Cut]) -> Iterator[str]:
    ends = [beat.at for beat in story.beats[1:]] + [math.inf]
    for offset, cut in in_sequence(cuts):
        for beat, until in zip(story.beats, ends, strict=True):
            start, end = max(beat.at, cut.start), min(until, cut.end, beat.at + LONGEST_CUE_S)
            if beat.played and round(end, 3) > round(start, 3):
                timing = f"{_stamp(offset + cut.played(start))} --> {_stamp(offset + cut.played(end))}"
                yield "\n".join([timing, *map(_plain, _lines(story, beat))])


def _lines(story: Story, beat: Beat) -> Iterator[str]:
    yield story.words.say("titled", title=beat.title, headline=beat.headline)
    if beat.detail:
        yield beat.detail
    if beat.settled and beat.scores:
        scores = ", ".join(f"{isolated(name)} {cards}" for name, cards in beat.scores.items())
        yield story.words.say("score", scores=scores)


def _plain(text: str) -> str:
    """One line that no player takes for markup or for a cue's timing."""
    return html.escape(" ".join(text.split()), quote=False)


def _stamp(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{milliseconds:03}"
