"""The timed captions of a game, which a replay's panel shows and its WebVTT subtitles repeat."""

import html
import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from referee.languages import isolated
from referee.media.timing import Cut, in_sequence
from referee.rules import Game, Round

from .colours import AMBER, GREEN, OUTCOME_COLOURS, WHITE, Rgb
from .margin import Margin, margin_of
from .outcomes import outcome_of
from .sentences import Words

#: A round's segment starts this long before its flip, so that the flip itself is seen.
LEAD_IN_S = 1.2
#: A verdict is shown for at least the first time before the next round, and for at most the second in an excerpt.
MIN_VERDICT_S, MAX_VERDICT_S = 1.5, 2.5
#: Most people answer within this time of the flip.
ANSWER_S = 2.5
#: A subtitle stays up for at most this long, which is enough to read it. The panel keeps it until the next caption.
MAX_CUE_S = 5.0


@dataclass(frozen=True, eq=False)
class Caption:
    """The text shown from `at` until the next caption. `played` is the round whose card is face up, if any."""

    at: float
    title: str
    headline: str
    detail: str
    scores: Mapping[str, int]
    colour: Rgb = WHITE
    played: Round | None = None
    is_verdict: bool = False


@dataclass(frozen=True)
class Segment:
    """One round's part of a replay, from just before its flip to the end of its verdict."""

    played: Round
    margin: Margin | None
    captions: tuple[Caption, ...]
    cut: Cut


class Commentary:
    """A game's captions, in a segment for each round, including void ones.

    `numbered` is False for an excerpt whose earlier rounds were not judged. It then has no round numbers or scores.
    """

    def __init__(
        self, game: Game, frame_interval: float, duration: float | None, numbered: bool = True, language: str = "en"
    ) -> None:
        self.game, self.settings, self.numbered = game, game.settings, numbered
        self.words = Words(game.settings, language)
        self.segments: list[Segment] = []
        rounds = game.every_round
        scores = self._if_numbered(game.settings.initial_scores)
        self.captions = [Caption(-math.inf, "Geistesblitz", self.words.say("waiting"), "", scores)]
        start = max(rounds[0].revealed_at - LEAD_IN_S, 0) if rounds else 0
        for played, following in zip(rounds, [*rounds[1:], None], strict=False):
            limit = following.revealed_at if following else max(duration or math.inf, played.revealed_at)
            verdict_at = _verdict_time(played, limit)
            next_start = min(max(limit - LEAD_IN_S, verdict_at + MIN_VERDICT_S), limit) if following else limit
            margin = margin_of(played, game.settings, frame_interval)
            captions = tuple(self._captions(played, margin, scores, start, verdict_at))
            cut = Cut(start, min(verdict_at + MAX_VERDICT_S, next_start))
            self.segments.append(Segment(played, margin, captions, cut))
            self.captions += captions
            scores, start = captions[-1].scores, next_start

    def at(self, time: float) -> Caption:
        return self.captions[bisect_right(self.captions, time, key=lambda caption: caption.at) - 1]

    def segment(self, played: Round) -> Segment:
        return next(segment for segment in self.segments if segment.played is played)

    def with_frame_interval(self, segment: Segment, frame_interval: float) -> Segment:
        """Recompute a segment's margin and captions with its own frame interval, in place of the video's average."""
        margin, first = margin_of(segment.played, self.settings, frame_interval), segment.captions[0]
        captions = self._captions(segment.played, margin, first.scores, first.at, segment.captions[-1].at)
        return replace(segment, margin=margin, captions=tuple(captions))

    def title(self, played: Round) -> str:
        key = "void_round" if played.is_void else "round" if self.numbered else "disputed_round"
        return self.words.say(key, number=played.number)

    def penalties(self, played: Round) -> list[str]:
        """Return a sentence for each fault, and for each payment if the scores are known."""
        return self.words.faults(played) + (self.words.payments(played) if self.numbered else [])

    def _if_numbered(self, scores: Mapping[str, int]) -> Mapping[str, int]:
        return scores if self.numbered else {}

    def _captions(
        self, played: Round, margin: Margin | None, scores: Mapping[str, int], start: float, verdict_at: float
    ) -> Iterator[Caption]:
        title, words = self.title(played), self.words
        yield Caption(start, title, words.say("next_card"), "", scores)
        yield Caption(played.revealed_at, title, words.task(played), words.why(played), scores, played=played)
        for index, attempt in enumerate(played.attempts):
            outcome = outcome_of(attempt, played, self.settings)
            earlier = (words.timed(other, played) for other in reversed(played.attempts[:index]))
            detail = " ".join([*words.reaction(attempt, played), *islice(earlier, 2)])
            headline = f"{words.done(attempt)} {words.call(outcome)}"
            yield Caption(attempt.at, title, headline, detail, scores, OUTCOME_COLOURS[outcome], played)
        notes = [*words.corrections(played), *words.doubts(played)]
        notes += [words.margin(played, margin)] if margin and margin.race else []
        notes += self.penalties(played)
        if not notes and played.right:
            notes = [words.timed(played.right, played)]
        scores, colour = self._if_numbered(played.scores), AMBER if played.doubts else GREEN if played.winner else WHITE
        yield Caption(verdict_at, title, words.outcome(played), " ".join(notes), scores, colour, played, True)


def _verdict_time(played: Round, limit: float) -> float:
    """Return when the round closed, or an earlier time if the verdict could not be read before `limit`."""
    last = played.attempts[-1].at if played.attempts else played.revealed_at
    closed = last + ANSWER_S if played.closed_at is None else played.closed_at
    return max(min(closed, limit - MIN_VERDICT_S), last, min(closed, (last + limit) / 2))


def webvtt(commentary: Commentary, cuts: Sequence[Cut]) -> str:
    """Return subtitles timed for the replay that is made of these cuts."""
    cues = []
    ends = [caption.at for caption in commentary.captions[1:]] + [math.inf]
    for offset, cut in in_sequence(cuts):
        for caption, until in zip(commentary.captions, ends, strict=True):
            start, end = max(caption.at, cut.start), min(until, cut.end, caption.at + MAX_CUE_S)
            if caption.played and round(end, 3) > round(start, 3):
                timing = f"{_timestamp(offset + cut.played(start))} --> {_timestamp(offset + cut.played(end))}"
                # A name must not be taken for markup, for a timing or for the end of the cue.
                lines = (html.escape(" ".join(line.split()), quote=False) for line in _cue_lines(commentary, caption))
                cues.append("\n".join([timing, *lines]))
    return "\n\n".join(["WEBVTT", *cues]) + "\n"


def _cue_lines(commentary: Commentary, caption: Caption) -> Iterator[str]:
    yield commentary.words.say("titled", title=caption.title, headline=caption.headline)
    if caption.detail:
        yield caption.detail
    if caption.is_verdict and caption.scores:
        scores = ", ".join(f"{isolated(name)} {cards}" for name, cards in caption.scores.items())
        yield commentary.words.say("score", scores=scores)


def _timestamp(seconds: float) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{milliseconds:03}"
