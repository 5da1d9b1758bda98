"""A round's deciding second as JPEGs for the scoreboard. They are close-ups, which phones may have."""

from functools import lru_cache

import cv2

from referee.media.canvas import Box
from referee.media.jpegs import from_jpeg, pack
from referee.media.resample import Size
from referee.record import Record
from referee.replay.margin import margin_of
from referee.replay.marks import TABLE_MM, Marks, square_around
from referee.replay.story import deciding_times, slow_cut
from referee.rules import Round
from referee.vision.detect.detector import FRAME_RATE

from .footage import JPEG_QUALITY, Picture, span_of
from .match import Match

#: The kept pictures have no more detail than this in a close-up, and a phone gets them all within a moment.
SIDE_PX = 480


def instant_replay(match: Match, played: Round) -> bytes:
    """Packed. It is made on the thread that asks for it, from what the footage has by now."""
    if not (size_wh := match.footage.frame_wh):
        return pack([])
    settings, views = match.plan.settings, [view] if (view := match.prompts.view) else []
    margin, marks = margin_of(played, settings, 1 / FRAME_RATE), Marks(Record(settings, views), size_wh)
    seen, cut = marks.positions.at(view.at if view else 0), slow_cut(played, margin, span_of(played))
    # A doubt may be about a grab that was not recorded, so a question shows all the figures.
    box = None if played.doubts else marks.close_up(played, deciding_times(played, margin), seen)
    places = [*seen.figures.values(), *marks.places(played.attempts)] or [complex(*size_wh) / 2]
    box = box or square_around(places, TABLE_MM / 2 * marks.px_per_mm(seen), size_wh)
    return _cropped(tuple(match.footage.pictures.of(played, (cut.start, cut.end))), size_wh, box)


@lru_cache(maxsize=2)  # Every page at the table asks for the same.
def _cropped(pictures: tuple[Picture, ...], size_wh: Size, box: Box) -> bytes:
    def crop(time: float, jpeg: bytes) -> Picture:
        picture = from_jpeg(jpeg, size_wh, time).crop(box, (SIDE_PX, SIDE_PX))
        return time, cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()

    return pack([crop(*picture) for picture in pictures])
