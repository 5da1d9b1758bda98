"""Close-ups of a round's deciding second, as JPEGs for the scoreboard. Phones may be sent these."""

from functools import lru_cache

import cv2

from referee.live.game.match import Match
from referee.media.canvas import Box
from referee.media.frame import Size, from_jpeg, pack_jpegs
from referee.record import Record
from referee.replay.margin import margin_of
from referee.replay.overlay import CLOSE_UP_MM, Annotator, square_around
from referee.replay.video import SLOW_PADDING_S, slow_cut
from referee.rules import Round
from referee.vision.detect.locator import FRAME_RATE

from .footage import JPEG_QUALITY, Picture, span_of

#: The kept pictures have no more detail than this in a close-up, and a phone gets them all within a moment.
SIDE_PX = 480


def instant_replay(match: Match, played: Round) -> bytes:
    """Packed JPEGs, made on the calling thread from the buffered footage."""
    if not (size_wh := match.footage.frame_wh):
        return pack_jpegs([])
    settings, view = match.plan.settings, match.prompts.view
    annotator = Annotator(Record(settings, [view] if view else []), size_wh)
    seen, (first, last) = annotator.positions.at(view.at if view else 0), span_of(played)
    cut = slow_cut(played, margin_of(played, settings, 1 / FRAME_RATE))
    # Start at the first attempt. A doubt about a grab that was not recorded has no time, so it gets the whole span.
    start = max(min([cut.start, *(attempt.at - SLOW_PADDING_S for attempt in played.attempts)]), first)
    unrecorded = {getattr(doubt, "details", {}).get("figure") for doubt in played.doubts} - {None}
    unrecorded -= {attempt.figure for attempt in played.attempts}
    span = (first, last) if unrecorded or not played.attempts else (start, cut.end)
    taken, standing = annotator.places(played.attempts), seen.figures
    places = [*taken, *(at for figure, at in standing.items() if figure in unrecorded or not taken)]
    box = square_around(places or [complex(*size_wh) / 2], CLOSE_UP_MM * annotator.px_per_mm(seen), size_wh)
    return _cropped(tuple(match.footage.pictures.of(played, span)), size_wh, box)


@lru_cache(maxsize=2)  # Every page at the table asks for the same.
def _cropped(pictures: tuple[Picture, ...], size_wh: Size, box: Box) -> bytes:
    def crop(time: float, jpeg: bytes) -> Picture:
        picture = from_jpeg(jpeg, size_wh, time).crop(box, (SIDE_PX, SIDE_PX))
        return time, cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()

    return pack_jpegs([crop(*picture) for picture in pictures])
