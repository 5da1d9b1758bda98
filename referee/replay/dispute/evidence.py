"""Put the evidence on one round into a sheet and a slow-motion clip."""

import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from referee.errors import InputError
from referee.media import Frame, Video
from referee.media.cuts import Cut
from referee.media.files.audio_writer import Sound
from referee.media.timing import minutes
from referee.record import Record, round_report
from referee.replay.outcomes import needs_sound
from referee.replay.overlay import Marks
from referee.replay.positions import card_of
from referee.replay.sentences import Words
from referee.replay.video.captions import Chapter, Story, deciding_times, highlight_of
from referee.replay.video.writer import Progress, write_highlights
from referee.rules import Round, View
from referee.storage.outputs import make_folder, write_output
from referee.vision.detect.card_classifier import read_card
from referee.vision.detect.figure_search import survey
from referee.vision.detect.locator import SPANS_MM
from referee.vision.detect.observation import FACE
from referee.vision.geometry import as_array, as_json

from .key_frames import Stills, moments_of
from .sheet import draw_sheet

#: These depend on earlier rounds, so they are null for a round that was judged without them.
HISTORY = ("number", "flipper", "payments", "scores")
#: Nobody reads a card this long after its flip, so a record that says so is mistaken.
READING_S = 30.0
#: At one of these times after a flip, the flipper's hand has left the card and nobody has reached for it yet.
UNCOVERED_S = (0.4, 0.6, 0.8, 1.0)
#: A hand whose grip is this far from a card's middle covers none of it.
CLEAR_MM = 120


@dataclass(frozen=True)
class Dispute:
    """A round's report, as in the JSON, and its verdict in sentences, and the files."""

    report: dict[str, Any]
    verdict: list[str]
    sheet: Path
    clip: Path
    warnings: tuple[str, ...] = ()


def settle(
    video: Video,
    record: Record,
    story: Story,
    chapter: Chapter,
    sheet: Path,
    clip: Path,
    progress: Progress | None = None,
) -> Dispute:
    """Write both files, or neither."""
    played, marks = chapter.played, Marks(record, video.size_wh, story.words)
    corners, read_at = card_of(played.flip)
    uncovered_at = _uncovered_at(played, marks)
    if not corners or abs(read_at - played.revealed_at) > READING_S:
        corners, read_at = (), uncovered_at
    moments = moments_of(story, chapter, record.events)
    needed = deciding_times(played, None) or [played.revealed_at]
    shown = [time for moment in moments for time in (moment.at, *moment.times)]
    timeline_end = played.closed_at if played.right and played.closed_at else played.revealed_at
    stills = Stills.of(video, [*needed, *shown, played.revealed_at, read_at, uncovered_at, timeline_end])
    if missing := [time for time in needed if time not in stills.frames]:
        raise InputError(
            f"{video} has no picture at {minutes(missing[0])}, when this round is played. "
            "Check that the record belongs to this video, and that its times are in seconds.",
            cause="round_not_filmed",
        )
    interval = stills.interval(deciding_times(played, chapter.margin)) or 1 / video.frame_rate
    chapter = story.retimed(chapter, interval)

    filmed = (stills.frames[read_at], as_array(corners)) if corners and read_at in stills.frames else None
    if frame := stills.frames.get(uncovered_at):
        seen = marks.positions.at(uncovered_at)
        outlines = [as_array(outline) for outline in (seen.card, corners) if outline][:1]
        if not seen.figures:
            view, outlines = _look(frame)
            marks = Marks(replace(record, events=(*record.events, view)), video.size_wh, story.words)
        readings = (read_card(frame, outline) for outline in outlines)
        filmed = next(((frame, read.corners) for read in readings if read.sure and read.card == played.card), filmed)

    def peaks(cut: Cut, count: int) -> np.ndarray:
        return Sound(video, [cut]).peaks(count)

    png, audible = io.BytesIO(), video.has_sound and needs_sound(played, story.settings)
    drawn = draw_sheet(story, chapter, moments, marks, stills, filmed, interval, peaks if audible else None)
    drawn.save(png, "PNG", compress_level=3)
    make_folder(sheet.parent)
    cuts = highlight_of(chapter, audible, moments[0].times)
    write_highlights(clip, video, story, marks, [(chapter, cuts)], audible, progress)
    try:
        write_output(sheet, png.getvalue())
    except BaseException:
        clip.unlink()
        raise
    return Dispute(_report(story, chapter, interval), _verdict(story, chapter), sheet, clip)


def _uncovered_at(played: Round, marks: Marks) -> float:
    """The first moment after the flip at which no hand is near the card, or else that at which hands are furthest."""

    def room_mm(time: float) -> float:
        seen = marks.positions.at(time)
        middle = sum(seen.card) / 4
        away = [abs(grip - middle) / marks.px_per_mm(seen) for _, grip in seen.hands]
        return min([CLEAR_MM, *away]) if seen.card else 0

    return max((played.revealed_at + after for after in UNCOVERED_S), key=room_mm)


def _look(frame: Frame) -> tuple[View, list[np.ndarray]]:
    """Where the figures and the cards are, for a typed record that does not say. It only aims the close-ups."""
    found = survey(frame, {}, SPANS_MM)
    figures = {figure.value: as_json(thing.at) for figure, thing in found.figures.items()}
    view = View(frame.time, {"figures": figures, "px_per_mm": float(found.px_per_mm)})
    return view, [as_array(face.corners) for face in found.cards if face.kind == FACE]


def _report(story: Story, chapter: Chapter, interval: float) -> dict[str, Any]:
    """JSON is in English, whatever the story's language."""
    played, margin, words = chapter.played, chapter.margin, Words(story.settings)
    report = round_report(played) | {"margin": margin and margin.report(), "frame_interval": round(interval, 4)}
    if story.numbered:
        return report
    ruling = [f"{words.outcome(played)}.", *words.faults(played), *[words.say("cut_short")] * played.cut_short]
    return report | dict.fromkeys(HISTORY) | {"reason": " ".join(ruling)}


def _verdict(story: Story, chapter: Chapter) -> list[str]:
    played, margin, words = chapter.played, chapter.margin, story.words
    return [
        f"{story.title(played)}, {words.flipped(played)}. {words.task(played)}.",
        *(words.timed(attempt, played) for attempt in played.attempts),
        *([words.margin(played, margin)] if margin else []),
        *([words.say("grab_rule")] if margin and margin.left_empty else []),
        f"{words.outcome(played)}.",
        *words.faults(played),
        *(words.payments(played) if story.numbered else []),
        *words.corrections(played),
        *words.doubts(played),
    ]
