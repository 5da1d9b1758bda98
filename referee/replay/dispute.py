"""Put the evidence on one round into a sheet and a slow-motion clip."""

import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from referee.errors import InputError
from referee.media import Frame, Video
from referee.media.cuts import Cut
from referee.media.files.sound import Sound
from referee.media.timing import minutes
from referee.outputs import make_folder, write_output
from referee.record import Record, round_report
from referee.rules import Card, View
from referee.vision.detect.detector import SPANS_MM
from referee.vision.detect.observation import FACE
from referee.vision.detect.reader import read_card
from referee.vision.detect.survey import survey
from referee.vision.geometry import as_array, as_json

from . import words
from .evidence import card_of
from .film import Heard, write_slow_motion
from .marks import Marks
from .moments import moments_of
from .sheet import FilmedCard, draw_sheet
from .stills import Stills
from .story import ANSWER_S, Chapter, Story, deciding_times, slowed

#: These depend on earlier rounds, so they are null for a round that was judged without them.
HISTORY = ("number", "flipper", "payments", "scores")
#: Nobody reads a card this long after its flip, so a record that says so is mistaken.
READING_S = 30.0
#: This long after a flip, the flipper's hand has left the card and nobody has reached a figure yet.
UNCOVERED_S = 0.4
#: A shout has died away this long after it began.
ECHO_S = 1.0


@dataclass(frozen=True)
class Dispute:
    """A round's report, as in the JSON, and its verdict in sentences."""

    report: dict[str, Any]
    verdict: list[str]


def settle(video: Video, record: Record, story: Story, chapter: Chapter, sheet: Path, clip: Path) -> Dispute:
    """Write both files, or neither."""
    played, marks = chapter.played, Marks(record, video.size_wh)
    corners, read_at = card_of(played.flip)
    if not corners or abs(read_at - played.revealed_at) > READING_S:
        corners, read_at = (), played.revealed_at + UNCOVERED_S
    needed = [played.revealed_at, *deciding_times(played, None)]
    moments = moments_of(chapter, story.settings, record.events)
    shown = [time for moment in moments for time in (moment.at, *moment.times)]
    timeline_end = played.closed_at if played.right and played.closed_at else played.revealed_at
    stills = Stills.of(video, [*needed, *shown, read_at, timeline_end])
    if missing := [time for time in needed if time not in stills.frames]:
        raise InputError(
            f"{video} has no picture at {minutes(missing[0])}, when this round is played. "
            "Check that the record belongs to this video, and that its times are in seconds."
        )
    interval = stills.interval(deciding_times(played, chapter.margin)) or 1 / video.frame_rate
    chapter = story.retimed(chapter, interval)

    frame = stills.frames.get(read_at)
    filmed = (frame, as_array(corners)) if frame and corners else None
    if frame and not marks.sights.at(played.revealed_at).figures:
        view, found = _look(frame, played.card)
        marks, filmed = Marks(replace(record, events=(*record.events, view)), video.size_wh), filmed or found

    def peaks(cut: Cut, count: int) -> np.ndarray:
        return Sound(video, [cut]).peaks(count)

    png, audible = io.BytesIO(), video.has_sound and words.needs_sound(played, story.settings)
    drawn = draw_sheet(story, chapter, moments, marks, stills, filmed, interval, peaks if audible else None)
    drawn.save(png, "PNG", compress_level=3)
    make_folder(sheet.parent)
    cut = slowed(deciding_times(played, chapter.margin) or moments[0].times)
    heard = _heard(video, chapter) if audible else None
    write_slow_motion(clip, video.frames(cut.start, cut.end), video.frame_rate, story, chapter, marks, heard)
    try:
        write_output(sheet, png.getvalue())
    except BaseException:
        clip.unlink()
        raise
    return _told(story, chapter, interval)


def _look(frame: Frame, card: Card | None) -> tuple[View, FilmedCard | None]:
    """Where the figures and this card are, for a typed record that does not say. It only aims the close-ups."""
    found = survey(frame, {}, SPANS_MM)
    figures = {figure.value: as_json(thing.at) for figure, thing in found.figures.items()}
    readings = (read_card(frame, as_array(face.corners)) for face in found.cards if face.kind == FACE)
    filmed = next(((frame, reading.corners) for reading in readings if reading.sure and reading.card == card), None)
    return View(frame.time, {"figures": figures, "px_per_mm": float(found.px_per_mm)}), filmed


def _heard(video: Video, chapter: Chapter) -> Heard:
    """From the flip until every word has been said, as far as the video goes."""
    played = chapter.played
    end = (played.attempts[-1].at if played.attempts else played.revealed_at + ANSWER_S) + ECHO_S
    cut = Cut(played.revealed_at, min(end, video.duration or end))
    return Heard(video.frames(cut.start, cut.end), Sound(video, [cut]))


def _told(story: Story, chapter: Chapter, interval: float) -> Dispute:
    played, margin = chapter.played, chapter.margin
    ruling = [f"{words.outcome(played)}.", *words.faults(played, story.settings)]
    report = round_report(played) | {"margin": margin and margin.report(), "frame_interval": round(interval, 4)}
    if story.numbered:
        ruling += words.payments(played)
    else:
        report |= dict.fromkeys(HISTORY) | {"reason": " ".join(ruling)}
    heading = f"{story.title(played)}, flipped at {minutes(played.revealed_at)}. {words.task(played, story.settings)}."
    attempts = [words.timed(attempt, played) for attempt in played.attempts]
    margins = [words.margin_note(played, margin)] if margin else []
    return Dispute(report, [heading, *attempts, *margins, *ruling, *words.corrections(played), *words.doubts(played)])
