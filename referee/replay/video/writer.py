"""Render frames with their annotations and the panel, and write them as an MP4."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from referee.media import Frame, Video, VideoWriter
from referee.media.canvas import Canvas, even
from referee.media.conversion import MAX_STORED_PIXELS
from referee.media.cuts import Cut, in_sequence
from referee.media.files.audio_writer import Sound
from referee.media.resize import Size, fitted
from referee.record import Record
from referee.replay.captions import Caption, Commentary, Segment
from referee.replay.cuts import FREEZE, deciding_times
from referee.replay.images import to_sprite
from referee.replay.overlay import Annotator, Viewport, contenders, text_label

from .panel import Panel

#: Smaller videos are enlarged to this on their longer side, or the text would be a few pixels tall.
MIN_LONG_SIDE = 640
#: The text size of a name in a replay and in a highlight, in the panel's layout units.
NAME_SIZE, HIGHLIGHT_NAME_SIZE = 22, 30
HIGHLIGHT_WIDTH_PX = 720
#: The freeze frame is the last frame up to this long after the right answer. In a later one, a rival may hide the grip.
FREEZE_AFTER_S = 0.04

Progress = Callable[[float, float | None], None]
"""A callback that gets the seconds done, and the total if that is known."""


class FrameRenderer:
    """Draws frames at `picture_wh`, with their annotations and the panel."""

    def __init__(self, commentary: Commentary, annotator: Annotator, picture_wh: Size, name_size: int) -> None:
        self._annotator, self._panel, self._words = annotator, Panel(picture_wh, commentary), commentary.words
        self._canvas = Canvas((picture_wh[0], picture_wh[1] + self._panel.size_wh[1]))
        self._drawn: tuple[Caption, int] | None = None
        self.size_wh = self._canvas.size_wh
        self.whole = Viewport((0, 0, *annotator.frame_wh), picture_wh, round(name_size * self._panel.unit))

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


def write_replay(
    path: Path, video: Video, record: Record, commentary: Commentary, cuts: Sequence[Cut], progress: Progress | None
) -> None:
    """Write these cuts of the video one after another, with their sound and their original timing."""
    width, height = fitted(video.size_wh, MAX_STORED_PIXELS)
    zoom = max(MIN_LONG_SIDE / max(width, height), 1)
    annotator = Annotator(record, video.size_wh, commentary.words)
    renderer = FrameRenderer(commentary, annotator, (even(width * zoom), even(height * zoom)), NAME_SIZE)
    total = video.duration and sum(cut.played(min(cut.end, video.duration)) for cut in cuts)
    sound = Sound(video, cuts) if video.has_sound else None
    with VideoWriter(path, renderer.size_wh, video.frame_rate, sound=sound) as writer:
        for offset, cut in in_sequence(cuts):
            for frame, time in _timed_frames(video, cut, offset):
                writer.write_canvas(renderer.draw(frame, commentary.at(frame.time), renderer.whole), time)
                if progress:
                    progress(time, total)


def write_highlights(
    path: Path,
    video: Video,
    commentary: Commentary,
    annotator: Annotator,
    highlights: Sequence[tuple[Segment, Sequence[Cut]]],
    with_sound: bool,
    progress: Progress | None = None,
) -> None:
    """Write each round's cuts: the table at full speed, a slow close-up, and a freeze frame with the verdict.

    No frame is interpolated or skipped. If the record has no positions of figures, the whole frame is shown.
    """
    located = all(annotator.table_box(segment.played) for segment, _ in highlights)
    height = HIGHLIGHT_WIDTH_PX if located else even(HIGHLIGHT_WIDTH_PX * video.size_wh[1] / video.size_wh[0])
    renderer = FrameRenderer(commentary, annotator, (HIGHLIGHT_WIDTH_PX, height), HIGHLIGHT_NAME_SIZE)
    cuts = [cut for _, own in highlights for cut in own]
    sound = Sound(video, cuts) if with_sound and video.has_sound else None
    offset, total, started = 0.0, sum(cut.seconds for cut in cuts), False
    with VideoWriter(path, renderer.size_wh, video.frame_rate, sound=sound) as writer:
        for segment, (*moving, freeze) in highlights:
            played, (*before, verdict) = segment.played, segment.captions
            wide = close = renderer.whole
            if located and (table := annotator.table_box(played)):
                wide = replace(wide, box=table)
                box = annotator.close_up_box(played, deciding_times(played, segment.margin)) or table
                close = replace(wide, box=box, edge_names=contenders(played, commentary.settings.players))
            decided_at = (played.right or [played.flip, *played.attempts][-1]).at
            frozen: Frame | None = None
            for cut in moving:
                for frame, time in _timed_frames(video, cut, offset):
                    caption = next((one for one in reversed(before) if one.at <= frame.time), before[0])
                    canvas = renderer.draw(frame, caption, close if cut.slowdown > 1 else wide, cut.slowdown)
                    writer.write_canvas(canvas, time if started else 0)
                    frozen = frame if frozen is None or frame.time <= decided_at + FREEZE_AFTER_S else frozen
                    started = True
                    if progress:
                        progress(time, total)
                offset += cut.seconds
            if frozen:
                for time in (offset, offset + freeze.seconds - 1 / video.frame_rate):
                    writer.write_canvas(renderer.draw(frozen, verdict, close, FREEZE), time)
            offset += freeze.seconds


def _timed_frames(video: Video, cut: Cut, offset: float) -> Iterator[tuple[Frame, float]]:
    """Yield a cut's frames with their output times. The first starts at `offset`, to stay in sync with the sound."""
    for index, frame in enumerate(video.frames(cut.start, cut.end)):
        yield frame, offset + (cut.played(frame.time) if index else 0)
