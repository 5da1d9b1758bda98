"""A thumbnail of a player's arm, by which people can tell who that player is."""

import io
from collections.abc import Iterator
from operator import itemgetter

from referee.media import Video
from referee.record import Record
from referee.rules import Grab, View
from referee.vision.geometry import from_hour

from .colours import player_colour
from .drawing import brighten, from_bgr
from .overlay import Annotator, Viewport, paste_annotations, square_around

SIDE_PX, JPEG_QUALITY = 320, 85
#: A thumbnail shows this much table on each side of its centre, which lies `ARM_OFFSET_MM` up the arm from the grip.
PADDING_MM, ARM_OFFSET_MM = 170, 100
#: With no other hand this near, it is clear which arm is meant.
CLEARANCE_MM = 200
#: A player has at most this many thumbnails, at least `MIN_GAP_S` apart.
MAX_THUMBNAILS, MIN_GAP_S = 6, 3.0
#: A hand this soon before or after its player's grab is certainly theirs.
NEAR_GRAB_S = 0.4
#: A long game's views are subsampled to about this many.
MAX_VIEWS = 600


def arm_thumbnail(video: Video, record: Record, player: str, number: int = 0) -> bytes | None:
    """Return the player's thumbnail with that number as a JPEG, with the hand ringed. None if no arm was seen."""
    annotator = Annotator(record, video.size_wh)
    best: list[tuple[float, complex]] = []
    for _, time, grip in sorted(_candidates(record, player, annotator), key=itemgetter(0)):
        if len(best) < MAX_THUMBNAILS and all(abs(time - other) >= MIN_GAP_S for other, _ in best):
            best.append((time, grip))
    if not best:
        return None
    time, grip = best[number % len(best)]
    if not (frame := next(video.frames(max(time - 0.5 / video.frame_rate, 0), time + MIN_GAP_S), None)):
        return None
    seen = annotator.positions.at(time)
    scale, direction = annotator.px_per_mm(seen), from_hour(record.seats[player]) if player in record.seats else 0
    box = square_around([grip + direction * ARM_OFFSET_MM * scale], PADDING_MM * scale, video.size_wh)
    viewport = Viewport(box, (SIDE_PX, SIDE_PX), SIDE_PX // 10)
    image = from_bgr(brighten(frame.crop(box, viewport.size_wh)))
    paste_annotations(image, [annotator.ring(grip, seen, viewport, player_colour(player, record.settings.players))])
    image.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return jpeg.getvalue()


def _candidates(record: Record, player: str, annotator: Annotator) -> Iterator[tuple[float, float, complex]]:
    """Yield (cost in mm, time, grip). The cost is lowest for a hand that is alone, at the figures, and near a grab."""
    grabs = [event.at for event in record.events if isinstance(event, Grab) and event.player == player]
    views = [event.at for event in record.events if isinstance(event, View)]
    for time in [*grabs, *views[:: len(views) // MAX_VIEWS + 1]]:
        seen = annotator.positions.at(time)
        scale, figures = annotator.px_per_mm(seen), [*seen.figures.values()]
        near_grab = any(abs(time - at) <= NEAR_GRAB_S for at in grabs)
        for grip in (grip for name, grip in seen.hands if name == player):
            room = min([CLEARANCE_MM, *(abs(grip - other) / scale for name, other in seen.hands if name != player)])
            distance = abs(grip - sum(figures) / len(figures)) / scale if figures else 0
            yield distance + 2 * (CLEARANCE_MM - room) + CLEARANCE_MM * (not near_grab), time, grip
