"""Choose the parts of a video that a replay shows, and write them as an MP4 with annotations and the panel."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from referee.errors import InputError
from referee.media import Frame, Video, VideoWriter
from referee.media.canvas import Canvas, even
from referee.media.conversion import MAX_STORED_PIXELS
from referee.media.files.writer import Sound
from referee.media.frame import Size, fitted
from referee.media.timing import Cut, in_sequence
from referee.record import Record
from referee.rules import Round, play

from .captions import ANSWER_S, MAX_VERDICT_S, Caption, Commentary, Segment
from .drawing import to_sprite
from .margin import Margin, closeness
from .outcomes import needs_sound
from .overlay import Annotator, Viewport, contenders, text_label
from .panel import Panel

#: Slow motion shows this long before and after the deciding attempts, which is most of a hurried reach.
SLOW_PADDING_S = 0.25
#: A hand that came too late has begun to withdraw by this long after the grab.
WITHDRAWAL_S = 0.55
#: A highlight starts this long before the flip, and skips any idle time from `MAX_IDLE_S` after it.
BEFORE_FLIP_S, MAX_IDLE_S = 0.5, 1.5
#: A shout and its echo are over this long after it began.
SHOUT_S = 1.0
#: Attempts this near the deciding one are shown with it.
DECIDING_WINDOW_S = 1.0
#: At this slowdown, 30 frames a second still look like motion, and each frame can be made out.
SLOWDOWN = 5
#: The slowdown of a cut that is shown as a freeze frame.
FREEZE = 100
#: Smaller videos are enlarged to this on their longer side, or the text would be a few pixels tall.
MIN_LONG_SIDE = 640
#: The text size of a name in a replay and in a highlight, in the panel's layout units.
NAME_SIZE, HIGHLIGHT_NAME_SIZE = 22, 30
HIGHLIGHT_WIDTH_PX = 720
#: The freeze frame is the last frame up to this long after the right answer. In a later one, a rival may hide the grip.
FREEZE_AFTER_S = 0.04

Progress = Callable[[float, float | None], None]
"""A callback that gets the seconds done, and the total if that is known."""


def parse_rounds(text: str) -> list[int]:
    """Parse a list of round numbers such as "2,5-7". Each is returned once, in the order given."""
    numbers: list[int] = []
    for part in re.split(r"[,;\s]+", re.sub(r"\s*-\s*", "-", text).strip(",; ")):
        match = re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise InputError(f"{text!r} is not a list of rounds. Count from 1, and write it as in 3 or 2,5-7.")
        numbers += range(int(match[1]), int(match[2] or match[1]) + 1)
    return list(dict.fromkeys(numbers))


def closest(segments: Sequence[Segment], count: int) -> list[Segment]:
    """Return the closest finishes, closest first. Races for the answer come before rounds with only a wrong rival."""
    ranks = {index: closeness(one.margin) for index, one in enumerate(segments) if one.margin and one.played.number}
    if not ranks:
        message = "No round had both a right answer and a rival, so none was close. Leave out --closest."
        raise InputError(message, cause="none_close")
    return [segments[index] for index in sorted(ranks, key=ranks.__getitem__)[:count]]


def deciding_times(played: Round, margin: Margin | None) -> Sequence[float]:
    """Return the time of the right answer, or else of the last attempt, with the attempts and arrivals near it."""
    if not played.attempts:
        return ()
    decided_at = (played.right or played.attempts[-1]).at
    times = [attempt.at for attempt in played.attempts] + ([*margin.arrivals.values()] if margin else [])
    return sorted(time for time in times if abs(time - decided_at) <= DECIDING_WINDOW_S)


def slow_cut(played: Round, margin: Margin | None, default_times: Sequence[float] = ()) -> Cut:
    """Return the slow motion of the deciding attempts. With none, it shows `default_times` or the round's start."""
    times = deciding_times(played, margin) or default_times or (played.revealed_at, played.revealed_at + ANSWER_S)
    withdrawn_at = max(margin.right.at, margin.rival_at) + WITHDRAWAL_S if margin and margin.left_empty else 0
    return Cut(max(times[0] - SLOW_PADDING_S, 0), max(times[-1] + SLOW_PADDING_S, withdrawn_at), SLOWDOWN)


def highlight_cuts(segment: Segment, heard: bool, default_times: Sequence[float] = ()) -> list[Cut]:
    """Return three cuts: the flip at full speed, the slow motion, and a freeze frame for the verdict.

    Slowed speech cannot be understood, so a round that must be `heard` first plays to its last shout at full speed.
    """
    played, verdict_at = segment.played, segment.captions[-1].at
    slow, flipped_at = slow_cut(played, segment.margin, default_times), played.revealed_at
    idle = all(attempt.at >= slow.start for attempt in played.attempts)
    end = max(min(slow.start, flipped_at + MAX_IDLE_S) if idle else slow.start, flipped_at)
    if heard:
        end = (played.attempts[-1].at if played.attempts else flipped_at + ANSWER_S) + SHOUT_S
    flip = Cut(max(flipped_at - BEFORE_FLIP_S, segment.cut.start), end)
    return [flip, slow, Cut(verdict_at, verdict_at + MAX_VERDICT_S / FREEZE, FREEZE)]


def whole_cut(record: Record) -> Cut:
    """Return the part of the record's video that was judged."""
    return Cut(record.video.start, record.video.end or math.inf) if record.video else Cut()


class FrameRenderer:
    """Draws a replay's frames at `picture_wh`, with their annotations and the panel."""

    def __init__(self, replay: "Replay", picture_wh: Size, name_size: int) -> None:
        self._annotator, self._panel, self._words = replay.annotator, Panel(picture_wh, replay), replay.words
        self._canvas = Canvas((picture_wh[0], picture_wh[1] + self._panel.size_wh[1]))
        self._drawn: tuple[Caption, int] | None = None
        self.size_wh = self._canvas.size_wh
        self.whole = Viewport((0, 0, *replay.video.size_wh), picture_wh, round(name_size * self._panel.unit))

    def draw(self, frame: Frame, caption: Caption, viewport: Viewport, slowdown: int = 1) -> Canvas:
        canvas = self._canvas
        canvas.show(frame, viewport.box, viewport.size_wh)
        for annotation in self._annotator.annotate(frame.time, caption, viewport):
            canvas.stick(*annotation, bottom=viewport.size_wh[1])
        if slowdown > 1 and caption.played:
            speed = "" if slowdown == FREEZE else f"{self._words.say('speed', slowdown=slowdown)}   "
            clock = speed + self._words.since_flip(frame.time, caption.played)
            canvas.stick(*self._annotator.in_corner(text_label(clock, round(0.8 * viewport.text_px)), viewport))
        if self._drawn != (caption, canvas.matrix):  # The panel stays on the canvas until it changes.
            self._drawn = caption, canvas.matrix
            canvas.stick(to_sprite(self._panel.draw(caption)), 0, viewport.size_wh[1])
        return canvas


class Replay(Commentary):
    """A video with its record's captions and annotations. Parts of it can be written as an MP4."""

    def __init__(self, video: Video, record: Record, language: str = "en", numbered: bool = True) -> None:
        super().__init__(play(record.settings, record.events), 1 / video.frame_rate, video.duration, numbered, language)
        self.video, self.record, self.annotator = video, record, Annotator(record, video.size_wh, self.words)

    def is_audible(self, played: Round) -> bool:
        """Whether the video has sound, and that is part of this round's evidence."""
        return self.video.has_sound and needs_sound(played, self.settings)

    def write(self, path: Path, cuts: Sequence[Cut], progress: Progress | None) -> None:
        """Write these cuts one after another, with their sound and their original timing."""
        video, (width, height) = self.video, fitted(self.video.size_wh, MAX_STORED_PIXELS)
        zoom = max(MIN_LONG_SIDE / max(width, height), 1)
        renderer = FrameRenderer(self, (even(width * zoom), even(height * zoom)), NAME_SIZE)
        total = video.duration and sum(cut.played(min(cut.end, video.duration)) for cut in cuts)
        sound = Sound(video, cuts) if video.has_sound else None
        with VideoWriter(path, renderer.size_wh, video.frame_rate, sound=sound) as writer:
            for offset, cut in in_sequence(cuts):
                for frame, time in self._timed_frames(cut, offset, progress, total):
                    writer.write_canvas(renderer.draw(frame, self.at(frame.time), renderer.whole), time)

    def write_highlights(
        self,
        path: Path,
        segments: Sequence[Segment],
        progress: Progress | None,
        with_sound: bool = True,
        default_times: Sequence[float] = (),
    ) -> list[Cut]:
        """Write each round's `highlight_cuts`, and return them all. No frame is interpolated or skipped.

        Slow motion is shown as a close-up. If the record has no positions of figures, the whole frame is shown.
        """
        video, annotator = self.video, self.annotator
        located = all(annotator.table_box(segment.played) for segment in segments)
        height = HIGHLIGHT_WIDTH_PX if located else even(HIGHLIGHT_WIDTH_PX * video.size_wh[1] / video.size_wh[0])
        renderer = FrameRenderer(self, (HIGHLIGHT_WIDTH_PX, height), HIGHLIGHT_NAME_SIZE)
        highlights = [highlight_cuts(segment, self.is_audible(segment.played), default_times) for segment in segments]
        cuts = [cut for own in highlights for cut in own]
        sound = Sound(video, cuts) if with_sound and video.has_sound else None
        offset, total, started = 0.0, sum(cut.seconds for cut in cuts), False
        with VideoWriter(path, renderer.size_wh, video.frame_rate, sound=sound) as writer:
            for segment, (*moving, freeze) in zip(segments, highlights, strict=True):
                played, (*before, verdict) = segment.played, segment.captions
                wide = close = renderer.whole
                if located and (table := annotator.table_box(played)):
                    wide = replace(wide, box=table)
                    box = annotator.close_up_box(played, deciding_times(played, segment.margin)) or table
                    close = replace(wide, box=box, edge_names=contenders(played, self.settings.players))
                decided_at = (played.right or [played.flip, *played.attempts][-1]).at
                frozen: Frame | None = None
                for cut in moving:
                    for frame, time in self._timed_frames(cut, offset, progress, total):
                        caption = next((one for one in reversed(before) if one.at <= frame.time), before[0])
                        canvas = renderer.draw(frame, caption, close if cut.slowdown > 1 else wide, cut.slowdown)
                        writer.write_canvas(canvas, time if started else 0)
                        frozen = frame if frozen is None or frame.time <= decided_at + FREEZE_AFTER_S else frozen
                        started = True
                    offset += cut.seconds
                if frozen:
                    for time in (offset, offset + freeze.seconds - 1 / video.frame_rate):
                        writer.write_canvas(renderer.draw(frozen, verdict, close, FREEZE), time)
                offset += freeze.seconds
        return cuts

    def _timed_frames(
        self, cut: Cut, offset: float, progress: Progress | None, total: float | None
    ) -> Iterator[tuple[Frame, float]]:
        """Yield a cut's frames with their output times. The first is at `offset`, to stay in sync with the sound."""
        for index, frame in enumerate(self.video.frames(cut.start, cut.end)):
            yield frame, (time := offset + (cut.played(frame.time) if index else 0))
            if progress:
                progress(time, total)
