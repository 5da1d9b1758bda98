"""Searches a single picture whose scale is not known, for the card that it is about."""

from dataclasses import replace

import numpy as np

from referee.media import Frame
from referee.vision.geometry import as_array

from .finder import FACE
from .reader import PLAUSIBLE, Reading, read_card
from .survey import SPANS_MM, at_every_scale

#: The best of many views of a picture must be read this surely, or the picture may hold no card of ours.
A_CARD = 0.7
#: Views of one card differ in width by less than this share.
SAME_WIDTH = 0.12


def prominent_card(frame: Frame) -> Reading | None:
    """The largest card of a known deck, preferring one that is read surely."""
    width, height = frame.size_wh
    # A scan or a tight crop has no table around the card: the picture itself is the card.
    whole = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    outlines = [whole]
    for sighting in at_every_scale(frame, (90, SPANS_MM[1]), {}):
        outlines += [as_array(face.corners) for face in sighting.of(FACE)[:12]]
    readings = [read_card(frame, outline, np.roll(outline, 1, axis=0)) for outline in outlines]
    readings = [reading for reading in readings if reading.confidence >= PLAUSIBLE]
    if not readings:
        return None
    largest = max(readings, key=lambda reading: reading.width_px * reading.confidence**2)
    middle = largest.corners.mean(0)
    views = [r for r in readings if np.linalg.norm(r.corners.mean(0) - middle) < 0.3 * largest.width_px]
    best = max(views, key=lambda reading: reading.confidence)
    if best.confidence < A_CARD:
        return None
    # A view of only a part of the card, or of the table around it too, has no say.
    whole_views = [view for view in views if abs(view.width_px / best.width_px - 1) < SAME_WIDTH]
    dissent = max((view.confidence for view in whole_views if view.card != best.card), default=0)
    return replace(best, confidence=best.confidence * (1 - dissent / 2))
