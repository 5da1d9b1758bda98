"""A picture of a player's arm, by which people can tell who that is."""

import io
from collections.abc import Iterator

from referee.media import Video
from referee.record import Record
from referee.rules import Grab, View
from referee.vision.geometry import from_hour

from .overlay import Lens, Marks, square_around
from .style import colour_of, from_bgr, lit

SIDE_PX, JPEG_QUALITY = 320, 85
#: The picture shows this much table on each side of its middle.
AROUND_MM = 170
#: Its middle lies this far up the arm from the grip.
UP_THE_ARM_MM = 100
#: With no other hand this near, nobody can doubt which arm is meant.
ALONE_MM = 200
#: So many moments are offered.
MOST_MOMENTS = 6
#: They are at least this far apart.
APART_S = 3.0
#: A hand this soon before or after its player's grab is certainly theirs.
NEAR_GRAB_S = 0.4
#: Of a long game's views, about so many are looked at.
MOST_VIEWS = 600


def _moments(record: Record, player: str, marks: Marks) -> list[tuple[float, complex]]:
    """When, and with its grip where, the arm is best seen: alone, and stretched out to the figures."""
    moments: list[tuple[float, complex]] = []
    for _, time, grip in sorted(_sightings(record, player, marks), key=lambda sighting: sighting[0]):
        if len(moments) < MOST_MOMENTS and all(abs(time - other) >= APART_S for other, _ in moments):
            moments.append((time, grip))
    return moments


def portrait(video: Video, record: Record, player: str, number: int = 0) -> bytes | None:
    """A JPEG of that one of the player's moments, with the hand ringed. None if their arm was never seen."""
    marks = Marks(record, video.size_wh)
    if not (moments := _moments(record, player, marks)):
        return None
    time, grip = moments[number % len(moments)]
    if not (frame := next(video.frames(max(time - 0.5 / video.frame_rate, 0), time + APART_S), None)):
        return None
    seen = marks.positions.at(time)
    scale, way = marks.px_per_mm(seen), from_hour(record.seats[player]) if player in record.seats else 0
    box = square_around([grip + way * UP_THE_ARM_MM * scale], AROUND_MM * scale, video.size_wh)
    lens = Lens(box, (SIDE_PX, SIDE_PX), SIDE_PX // 10)
    picture = from_bgr(lit(frame.crop(box, lens.size_wh)[None])[0])
    ring, left, top = marks.ring(grip, seen, lens, colour_of(player, record.settings.players))
    picture.paste(mark := from_bgr(ring.bgra), (left, top), mark)
    picture.convert("RGB").save(jpeg := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return jpeg.getvalue()


def _sightings(record: Record, player: str, marks: Marks) -> Iterator[tuple[float, float, complex]]:
    """Each with how poorly it shows the arm, in mm."""
    grabs = [event for event in record.events if isinstance(event, Grab) and event.player == player]
    views = [event.at for event in record.events if isinstance(event, View)]
    for time in [*(grab.at for grab in grabs), *views[:: len(views) // MOST_VIEWS + 1]]:
        seen = marks.positions.at(time)
        scale, figures = marks.px_per_mm(seen), [*seen.figures.values()]
        proven = any(abs(time - grab.at) <= NEAR_GRAB_S for grab in grabs)
        for grip in (grip for name, grip in seen.hands if name == player):
            room = min([ALONE_MM, *(abs(grip - other) / scale for name, other in seen.hands if name != player)])
            away = abs(grip - sum(figures) / len(figures)) / scale if figures else 0
            yield away + 2 * (ALONE_MM - room) + ALONE_MM * (not proven), time, grip
