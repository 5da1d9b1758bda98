"""Annotated footage: the frames, the marks over them and the panel under them, written as an MP4."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from referee.media import Frame, Video, VideoWriter
from referee.media.canvas import Canvas, even
from referee.media.conversion import MAX_STORED_PIXELS
from referee.media.cuts import Cut, in_sequence
from referee.media.files.audio_writer import Sound
from referee.media.resize import Size, fitted
from referee.record import Record
from referee.replay.overlay import Lens, Marks, contenders, tag
from referee.replay.style import to_sticker

from .captions import STILL, Beat, Chapter, Story, deciding_times
from .panel import Panel

#: Smaller videos are enlarged to this on their longer side, or the letters would be a few pixels tall.
LEAST_SIDE = 640
#: The size of a name on the whole picture and in a highlight, in the panel's units.
NAME_SIZE, HIGHLIGHT_NAME_SIZE = 22, 30
#: A highlight is this many pixels wide.
HIGHLIGHT_WIDTH = 720
#: Its still is the last frame until this long after the right answer. In a later one, a rival may hide the grip.
GRIPPED_S = 0.04

Progress = Callable[[float, float | None], None]
"""Is told the seconds done, and the total if that is known."""
Highlight = tuple[Chapter, Sequence[Cut]]


class Screen:
    """Draws frames at `picture_wh`, with their marks and the panel."""

    def __init__(self, story: Story, marks: Marks, picture_wh: Size, name_size: int) -> None:
        self._marks, self._panel, self._words = marks, Panel(picture_wh, story), story.words
        self._canvas = Canvas((picture_wh[0], picture_wh[1] + self._panel.size_wh[1]))
        self._drawn: tuple[Beat, int] | None = None
        self.size_wh = self._canvas.size_wh
        self.whole = Lens((0, 0, *marks.frame_wh), picture_wh, round(name_size * self._panel.unit))

    def draw(self, frame: Frame, beat: Beat, lens: Lens, slowdown: int = 1) -> Canvas:
        canvas = self._canvas
        canvas.show(frame, lens.box, lens.size_wh)
        for mark in self._marks.over(frame.time, beat, lens):
            canvas.stick(*mark, bottom=lens.size_wh[1])
        if slowdown > 1 and beat.played:
            speed = "" if slowdown == STILL else f"{self._words.say('speed', slowdown=slowdown)}   "
            clock = tag(speed + self._words.since_flip(frame.time, beat.played), round(0.8 * lens.text_px))
            canvas.stick(*self._marks.in_a_corner(clock, lens))
        if self._drawn != (beat, canvas.matrix):  # The panel stays on the canvas until it changes.
            self._drawn = beat, canvas.matrix
            canvas.stick(to_sticker(self._panel.draw(beat)), 0, lens.size_wh[1])
        return canvas


def write_replay(
    path: Path,
    video: Video,
    record: Record,
    story: Story,
    cuts: Sequence[Cut] = (Cut(),),
    progress: Progress | None = None,
) -> None:
    """These cuts of the video, one after another, with their own sound and timing."""
    width, height = fitted(video.size_wh, MAX_STORED_PIXELS)
    enlarge = max(LEAST_SIDE / max(width, height), 1)
    marks = Marks(record, video.size_wh, story.words)
    screen = Screen(story, marks, (even(width * enlarge), even(height * enlarge)), NAME_SIZE)
    total = video.duration and sum(cut.played(min(cut.end, video.duration)) for cut in cuts)
    sound = Sound(video, cuts) if video.has_sound else None
    with VideoWriter(path, screen.size_wh, video.frame_rate, sound=sound) as writer:
        for offset, cut in in_sequence(cuts):
            for index, frame in enumerate(video.frames(cut.start, cut.end)):
                # A cut's first frame is held from the cut's very start, which keeps the rest in step with the sound.
                time = offset + (cut.played(frame.time) if index else 0)
                writer.write_canvas(screen.draw(frame, story.at(frame.time), screen.whole), time)
                if progress:
                    progress(time, total)


def write_highlights(
    path: Path,
    video: Video,
    story: Story,
    marks: Marks,
    highlights: Sequence[Highlight],
    with_sound: bool,
    progress: Progress | None = None,
) -> None:
    """Each round's cuts: the table at full speed, a close-up in slow motion, and its deciding frame with the verdict.

    No frame is invented or skipped. A record that does not say where the figures stand gets the whole picture.
    """
    located = all(marks.table(chapter.played) for chapter, _ in highlights)
    height = HIGHLIGHT_WIDTH if located else even(HIGHLIGHT_WIDTH * video.size_wh[1] / video.size_wh[0])
    screen = Screen(story, marks, (HIGHLIGHT_WIDTH, height), HIGHLIGHT_NAME_SIZE)
    cuts = [cut for _, own in highlights for cut in own]
    sound = Sound(video, cuts) if with_sound and video.has_sound else None
    offset, total, begun = 0.0, sum(cut.seconds for cut in cuts), False
    with VideoWriter(path, screen.size_wh, video.frame_rate, sound=sound) as writer:
        for chapter, (*moving, still) in highlights:
            played, (*before, verdict) = chapter.played, chapter.beats
            wide = close = screen.whole
            if located and (table := marks.table(played)):
                wide = replace(wide, box=table)
                close = replace(wide, box=marks.close_up(played, deciding_times(played, chapter.margin)) or table)
                close = replace(close, rim=contenders(played, story.settings.players))
            decided_at = (played.right or [played.flip, *played.attempts][-1]).at
            deciding: Frame | None = None
            for cut in moving:
                for index, frame in enumerate(video.frames(cut.start, cut.end)):
                    beat = next((beat for beat in reversed(before) if beat.at <= frame.time), before[0])
                    time = offset + (cut.played(frame.time) if index else 0) if begun else 0
                    writer.write_canvas(
                        screen.draw(frame, beat, close if cut.slowdown > 1 else wide, cut.slowdown), time
                    )
                    deciding = frame if deciding is None or frame.time <= decided_at + GRIPPED_S else deciding
                    begun = True
                    if progress:
                        progress(time, total)
                offset += cut.seconds
            if deciding:
                for time in (offset, offset + still.seconds - 1 / video.frame_rate):
                    writer.write_canvas(screen.draw(deciding, verdict, close, STILL), time)
            offset += still.seconds
