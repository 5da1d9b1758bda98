"""Write the evidence on one round as a sheet and a slow-motion clip."""

import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from referee.errors import InputError
from referee.media import Frame
from referee.media.timing import format_time
from referee.record import round_report
from referee.replay.captions import Commentary, Segment
from referee.replay.overlay import Annotator
from referee.replay.positions import card_corners
from referee.replay.sentences import Words
from referee.replay.video import Progress, Replay, deciding_times
from referee.rules import Round, View
from referee.storage import make_folder, write_output
from referee.vision.detect.card_classifier import read_card
from referee.vision.detect.figure_search import find_figures
from referee.vision.detect.locator import VIDEO_SPANS_MM
from referee.vision.detect.observation import FACE
from referee.vision.geometry import as_array, as_json

from .sheet import KeyFrames, draw_sheet, sections_of

#: These fields depend on earlier rounds, so they are null for a round that was judged without them.
HISTORY_FIELDS = ("number", "flipper", "payments", "scores")
#: A card's corners are ignored if the record says that they were read later than this after the flip.
MAX_READ_DELAY_S = 30.0
#: At one of these times after a flip, the flipper's hand has left the card and nobody has reached for it yet.
UNCOVERED_S = (0.4, 0.6, 0.8, 1.0)
#: A hand whose grip is this far from a card's centre covers none of it.
CLEARANCE_MM = 120


@dataclass(frozen=True)
class Dispute:
    """A round's JSON report, its verdict in sentences, and the files that were written."""

    report: dict[str, Any]
    verdict: list[str]
    sheet: Path
    clip: Path
    warnings: tuple[str, ...] = ()


def write_dispute(
    replay: Replay, segment: Segment, sheet: Path, clip: Path, progress: Progress | None = None
) -> Dispute:
    """Write both files, or neither."""
    played, video, record, annotator = segment.played, replay.video, replay.record, replay.annotator
    corners, read_at = card_corners(played.flip)
    uncovered_at = _uncovered_at(played, annotator)
    if not corners or abs(read_at - played.revealed_at) > MAX_READ_DELAY_S:
        corners, read_at = (), uncovered_at
    sections = sections_of(replay, segment, record.events)
    needed = deciding_times(played, None) or [played.revealed_at]
    shown = [time for section in sections for time in (section.at, *section.times)]
    timeline_end = played.closed_at if played.right and played.closed_at else played.revealed_at
    key_frames = KeyFrames(video, [*needed, *shown, played.revealed_at, read_at, uncovered_at, timeline_end])
    if missing := [time for time in needed if time not in key_frames.frames]:
        raise InputError(
            f"{video} has no picture at {format_time(missing[0])}, when this round is played. "
            "Check that the record belongs to this video, and that its times are in seconds.",
            cause="round_not_filmed",
        )
    interval = key_frames.interval(deciding_times(played, segment.margin)) or 1 / video.frame_rate
    segment = replay.with_frame_interval(segment, interval)

    # Show the card from a frame in which it is uncovered and reads as recorded, or else from the recorded frame.
    filmed = (key_frames.frames[read_at], as_array(corners)) if corners and read_at in key_frames.frames else None
    if frame := key_frames.frames.get(uncovered_at):
        seen = annotator.positions.at(uncovered_at)
        outlines = [as_array(outline) for outline in (seen.card, corners) if outline][:1]
        if not seen.figures:
            view, outlines = _locate(frame)
            replay.annotator = Annotator(replace(record, events=(*record.events, view)), video.size_wh, replay.words)
        readings = (read_card(frame, outline) for outline in outlines)
        filmed = next(((frame, read.corners) for read in readings if read.sure and read.card == played.card), filmed)

    image = draw_sheet(replay, segment, sections, key_frames, filmed, interval)
    image.save(png := io.BytesIO(), "PNG", compress_level=3)
    make_folder(sheet.parent)
    replay.write_highlights(clip, [segment], progress, replay.is_audible(played), sections[0].times)
    try:
        write_output(sheet, png.getvalue())
    except BaseException:
        clip.unlink()
        raise
    return Dispute(_report(replay, segment, interval), _verdict(replay, segment), sheet, clip)


def _uncovered_at(played: Round, annotator: Annotator) -> float:
    """Return the first time after the flip at which no hand is near the card, or else when hands are furthest."""

    def clearance_mm(time: float) -> float:
        seen = annotator.positions.at(time)
        centre = sum(seen.card) / 4
        distances = [abs(grip - centre) / annotator.px_per_mm(seen) for _, grip in seen.hands]
        return min([CLEARANCE_MM, *distances]) if seen.card else 0

    return max((played.revealed_at + after for after in UNCOVERED_S), key=clearance_mm)


def _locate(frame: Frame) -> tuple[View, list[np.ndarray]]:
    """Detect the figures and the cards, for a record without views. This only aims the close-ups."""
    found = find_figures(frame, {}, VIDEO_SPANS_MM)
    figures = {figure.value: as_json(detection.at) for figure, detection in found.figures.items()}
    view = View(frame.time, {"figures": figures, "px_per_mm": float(found.px_per_mm)})
    return view, [as_array(face.corners) for face in found.cards if face.kind == FACE]


def _report(commentary: Commentary, segment: Segment, interval: float) -> dict[str, Any]:
    """Return the round's JSON report, which is in English whatever the commentary's language."""
    played, margin, words = segment.played, segment.margin, Words(commentary.settings)
    report = round_report(played) | {"margin": margin and margin.report(), "frame_interval": round(interval, 4)}
    if commentary.numbered:
        return report
    ruling = [f"{words.outcome(played)}.", *words.faults(played), *[words.say("cut_short")] * played.cut_short]
    return report | dict.fromkeys(HISTORY_FIELDS) | {"reason": " ".join(ruling)}


def _verdict(commentary: Commentary, segment: Segment) -> list[str]:
    played, margin, words = segment.played, segment.margin, commentary.words
    return [
        f"{commentary.title(played)}, {words.flipped(played)}. {words.task(played)}.",
        *(words.timed(attempt, played) for attempt in played.attempts),
        *([words.margin(played, margin)] if margin else []),
        *([words.say("grab_rule")] if margin and margin.left_empty else []),
        f"{words.outcome(played)}.",
        *commentary.penalties(played),
        *words.corrections(played),
        *words.doubts(played),
    ]
