"""Put the evidence on one round into a sheet and a slow-motion clip."""

import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.media import Frame, Video
from referee.media.timing import minutes
from referee.outputs import write_output
from referee.record import Record, round_report
from referee.rules import View
from referee.vision.geometry import as_json
from referee.vision.survey import survey

from . import words
from .evidence import card_of
from .film import write_slow_motion
from .marks import Marks
from .sheet import draw_sheet, moments_of
from .stills import Stills
from .story import Chapter, Story, deciding_cut, deciding_times

#: These depend on earlier rounds, so they are null for a round that was judged without them.
HISTORY = ("number", "flipper", "payments", "scores")
#: Nobody reads a card this long after its flip, so a record that says so is mistaken.
READING_S = 30.0
#: A video's longer side shows this much table.
SPANS_MM = (330, 1800)


@dataclass(frozen=True)
class Dispute:
    """A round's report, as in the JSON, and its verdict in sentences."""

    report: dict[str, Any]
    verdict: list[str]


def settle(video: Video, record: Record, story: Story, chapter: Chapter, sheet: Path, clip: Path) -> Dispute:
    """Write both files, or neither."""
    played = chapter.played
    moments = [played.revealed_at, *(attempt.at for attempt in played.attempts)]
    moments += [time for moment in moments_of(chapter, story) for time in moment.times]
    if abs((read_at := card_of(played.flip)[1]) - played.revealed_at) < READING_S:
        moments.append(read_at)
    stills = Stills.of(video, moments)
    for time in (played.revealed_at, *deciding_times(played, None)):
        if time not in stills.frames:
            raise InputError(
                f"{video.path} has no picture at {minutes(time)}, when this round is played. "
                "Check that the record belongs to this video, and that its times are in seconds."
            )
    interval = stills.interval(deciding_times(played, chapter.margin)) or 1 / video.frame_rate
    chapter = story.retimed(chapter, interval)
    marks = Marks(record, video.size_wh)
    if not marks.sights.at(played.revealed_at).figures:
        view = _view(stills.frames[played.revealed_at])
        marks = Marks(replace(record, events=(*record.events, view)), video.size_wh)

    png = io.BytesIO()
    draw_sheet(story, chapter, marks, stills, interval).save(png, "PNG", compress_level=3)
    _make_folder(sheet.parent)
    cut = deciding_cut(played, chapter.margin)
    write_slow_motion(clip, video.frames(cut.start, cut.end), video.frame_rate, story, chapter, marks)
    try:
        write_output(sheet, png.getvalue())
    except BaseException:
        clip.unlink()
        raise
    return _told(story, chapter, interval)


def _view(frame: Frame) -> View:
    """Where the figures stand, for a typed record that does not say. It only aims the close-ups."""
    found = survey(frame, {}, SPANS_MM)
    figures = {figure: as_json(thing.at) for figure, thing in found.figures.items()}
    return View(frame.time, {"figures": figures, "px_per_mm": float(found.px_per_mm)})


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"The folder {folder} cannot be made ({error.strerror}). Choose another.") from None


def _told(story: Story, chapter: Chapter, interval: float) -> Dispute:
    played, margin = chapter.played, chapter.margin
    ruling = [f"{words.outcome(played)}.", *words.faults(played, story.settings)]
    report = round_report(played) | {"margin": margin and margin.report(), "frame_interval": round(interval, 4)}
    if story.numbered:
        ruling += words.payments(played)
    else:
        report |= dict.fromkeys(HISTORY) | {"reason": " ".join(ruling)}
    heading = f"{story.title(played)}, flipped at {minutes(played.revealed_at)}. {words.task(played, story.settings)}."
    attempts = [f"{words.done(attempt)} at {words.since_flip(attempt.at, played)}." for attempt in played.attempts]
    margins = [words.margin_note(played, margin)] if margin else []
    return Dispute(report, [heading, *attempts, *margins, *ruling, *words.corrections(played), *words.doubts(played)])
