"""Read a card, or check a table's set-up, from a single picture."""

from pathlib import Path
from typing import Any

from referee.media import Video, is_picture, read_picture
from referee.record import encode_card
from referee.rules import Figure
from referee.vision.detect.card_classifier import Reading
from referee.vision.detect.figure_colours import ColourModels
from referee.vision.setup import Setup

#: To find a clear view of the table, a video is sampled at this interval, over this many of its first seconds.
SAMPLE_EVERY_S, SEARCH_S = 1.5, 30.0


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
        for figure, found in setup.layout.figures.items()
    }
    tilt, card_px = setup.tilt_degrees, round(setup.card_px) or None
    return {"figures": figures, "warnings": warnings, "card_px": card_px, "tilt_degrees": tilt and round(tilt)}


def clearest_setup(source: Path, paints: ColourModels) -> tuple[Setup, float | None]:
    """Return the set-up in a picture, or in a video's frame with the most figures, and the video's frame rate."""
    if is_picture(source):
        return Setup.of(read_picture(source), paints), None
    setups = []
    with Video(source) as video:
        for frame in video.frames(end=SEARCH_S, max_rate=1 / SAMPLE_EVERY_S):
            setups.append(Setup.of(frame, paints))
            if len(setups[-1].layout.figures) == len(Figure):
                break
    return max(setups, key=lambda setup: len(setup.layout.figures)), video.frame_rate
