"""Looks at a still table or a card, before any game."""

from pathlib import Path
from typing import Any

from referee.media import Video, is_picture, read_picture
from referee.record import encode_card
from referee.rules import Figure
from referee.vision.detect.card_classifier import Reading
from referee.vision.detect.detector import Paints
from referee.vision.setup import Setup

#: A video is searched for a clear view of the table this often.
TRY_EVERY_S = 1.5
#: The search is given up after this much of it.
TRY_FOR_S = 30.0


def card_report(reading: Reading | None) -> dict[str, Any]:
    if reading is None:
        return {"card": None, "answer": None, "status": "review", "confidence": None}
    return {
        "card": encode_card(reading.card),
        "answer": reading.card.answer,
        "status": "decided" if reading.sure else "review",
        "confidence": round(reading.confidence, 3),
        "reason": reading.card.reason,
    }


def setup_report(setup: Setup, warnings: list[str]) -> dict[str, Any]:
    figures = {
        figure: {"x": round(found.at.real), "y": round(found.at.imag), "confidence": round(found.score, 2)}
        for figure, found in setup.found.figures.items()
    }
    tilt, card_px = setup.tilt_degrees, round(setup.card_px) or None
    return {"figures": figures, "warnings": warnings, "card_px": card_px, "tilt_degrees": tilt and round(tilt)}


def clearest_setup(source: Path, paints: Paints) -> tuple[Setup, float | None]:
    """A picture's set-up, or that of the first of a video's frames that shows the most figures, and its rate."""
    if is_picture(source):
        return Setup.of(read_picture(source), paints), None
    setups = []
    with Video(source) as video:
        for frame in video.frames(end=TRY_FOR_S, max_rate=1 / TRY_EVERY_S):
            setups.append(Setup.of(frame, paints))
            if len(setups[-1].found.figures) == len(Figure):
                break
    return max(setups, key=lambda setup: len(setup.found.figures)), video.frame_rate
