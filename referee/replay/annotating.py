"""Annotated footage: the frames, the marks over them and the panel under them, written as an MP4."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from referee.media import Frame, Video, VideoWriter
from referee.media.canvas import Box, Canvas, even
from referee.media.cuts import Cut, in_sequence
from referee.media.files.sound import Sound
from referee.media.planes import MAX_STORED_PIXELS
from referee.media.resample import Size, fitted
from referee.record import Record
from referee.rules import Grab

from .marks import Lens, Marks, square_around, tag
from .panel import Panel
from .story import SLOWDOWN, Beat, Chapter, Story, deciding_times
from .style import to_sticker

#: Smaller videos are enlarged to this on their longer side, or the letters would be a few pixels tall.
LEAST_SIDE = 640
#: The size of a name, in the panel's units.
NAME_SIZE = 22
#: Slow motion is this many pixels wide.
SLOW_WIDTH = 720
#: It shows this much table around the figures that were taken: the hands and wrists.
SLOW_MARGIN_MM = 150
#: It stops for this long on each deciding frame.
FREEZE_S = 0.8
#: It ends on the verdict, for this long.
VERDICT_S = 2.5

Progress = Callable[[float, float | None], None]
"""Is told the seconds done, and the total if that is known."""


class SoundClip(NamedTuple):
    """The frames of one cut, and its sound."""

    frames: Iterable[Frame]
    sound: Sound


class Screen:
    """Draws a box of each frame at `picture_wh`, with its marks and the panel."""

    def __init__(self, story: Story, marks: Marks, box: Box, picture_wh: Size) -> None:
        self._marks, self._panel = marks, Panel(picture_wh, story)
        self._words = story.words
        self._lens = Lens(box, picture_wh, round(NAME_SIZE * self._panel.unit))
        self._canvas = Canvas((picture_wh[0], picture_wh[1] + self._panel.size_wh[1]))
        self._drawn: tuple[Beat, int] | None = None
        self.size_wh = self._canvas.size_wh

    def draw(self, frame: Frame, beat: Beat, slowdown: int = 1) -> Canvas:
        canvas, lens = self._canvas, self._lens
        canvas.show(frame, lens.box, lens.size_wh)
        for mark in self._marks.over(frame.time, beat, lens):
            canvas.stick(*mark, bottom=lens.size_wh[1])
        if slowdown > 1:
            clock = f"   {self._words.since_flip(frame.time, beat.played)}" if beat.played else ""
            speed = self._words.say("speed", slowdown=slowdown)
            canvas.stick(tag(speed + clock, lens.text_px), lens.text_px // 2, lens.text_px // 2)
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
    screen = Screen(story, marks, (0, 0, *video.size_wh), (even(width * enlarge), even(height * enlarge)))
    total = video.duration and sum(cut.played(min(cut.end, video.duration)) for cut in cuts)
    sound = Sound(video, cuts) if video.has_sound else None
    with VideoWriter(path, screen.size_wh, video.frame_rate, sound=sound) as writer:
        for offset, cut in in_sequence(cuts):
            for index, frame in enumerate(video.frames(cut.start, cut.end)):
                # A cut's first frame is held from the cut's very start, which keeps the rest in step with the sound.
                time = offset + (cut.played(frame.time) if index else 0)
                writer.write_canvas(screen.draw(frame, story.at(frame.time), cut.slowdown), time)
                if progress:
                    progress(time, total)


def write_slow_motion(
    path: Path,
    frames: Iterable[Frame],
    frame_rate: float,
    story: Story,
    chapter: Chapter,
    marks: Marks,
    heard: SoundClip | None = None,
) -> None:
    """A silent close-up of a round's deciding moment, which stops on each attempt and ends on the verdict.

    `frames` are those around `deciding_times`, from a file or from a camera's buffer. None is invented or skipped.
    Slowed words cannot be understood, so `heard` is played first, at its own speed and with its sound.
    """
    box = _close_up(chapter, marks)
    screen = Screen(story, marks, box, (SLOW_WIDTH, even(SLOW_WIDTH * (box[3] - box[1]) / (box[2] - box[0]))))
    stops = list(deciding_times(chapter.played, chapter.margin))
    *before_verdict, verdict = chapter.beats

    def beat_of(frame: Frame) -> Beat:
        return next((beat for beat in reversed(before_verdict) if beat.at <= frame.time), before_verdict[0])

    with VideoWriter(path, screen.size_wh, frame_rate / SLOWDOWN, sound=heard.sound if heard else None) as writer:
        shift, frame = 0.0, None
        if heard:
            (cut,) = heard.sound.cuts
            for index, own in enumerate(heard.frames):
                writer.write_canvas(screen.draw(own, beat_of(own)), cut.played(own.time) if index else 0)
            shift = cut.seconds
        for index, frame in enumerate(frames):
            shift -= 0 if index else frame.time * SLOWDOWN
            writer.write_canvas(screen.draw(frame, beat_of(frame), SLOWDOWN), frame.time * SLOWDOWN + shift)
            if stops and stops[0] <= frame.time:
                shift, stops = shift + FREEZE_S, [stop for stop in stops if stop > frame.time]
        if frame:
            canvas, end = screen.draw(frame, verdict, SLOWDOWN), (frame.time + 1 / frame_rate) * SLOWDOWN + shift
            for time in (end, end + VERDICT_S):
                writer.write_canvas(canvas, time)


def _close_up(chapter: Chapter, marks: Marks) -> Box:
    """The square around the figures taken in the deciding moment, or around them all; failing that, the frame."""
    played = chapter.played
    times, seen = deciding_times(played, chapter.margin), marks.positions.at(played.revealed_at)
    grabs = [grab for grab in played.attempts if isinstance(grab, Grab) and grab.at in times]
    places = [place for grab in grabs if (place := marks.positions.place(grab)) is not None] or [*seen.figures.values()]
    if not places:
        return 0, 0, *marks.frame_wh
    return square_around(places, SLOW_MARGIN_MM * marks.px_per_mm(seen), marks.frame_wh)
