"""A phone's browser as a camera and a microphone. It stamps what it captures, so a delay on the way moves nothing."""

import math
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from referee.errors import InputError
from referee.media.devices.capture import DRIFT, SILENT_S
from referee.media.devices.phone.buffer import PhoneTake, Reel, Waiting
from referee.media.devices.phone.protocol import Parcel, read_parcel
from referee.media.devices.stream import FrameRate
from referee.media.devices.stream_audio import Soundtrack
from referee.media.devices.timestamps import SHORTEST_PERIOD_S
from referee.media.frame import Frame

#: The page saves up its pictures for this long while it cannot send them.
SAVED_UP_S = 15.0
#: Takes are at least this far apart, so that a reader starts afresh: the phone may have been moved between them.
BETWEEN_TAKES_S = 2.5
#: Pictures that are missing for longer than this are a gap.
GAP_S = 1.0
#: A gap is told of for this long.
TOLD_S = 8.0
#: A parcel may overtake this many.
MOST_EARLY = 8
#: A phone may send three times what JPEGs need.
BYTES_A_SECOND = 8e6
#: It may send a stall's worth at once.
BURST_BYTES = 64e6
#: A parcel counts as no less than this, which limits their number.
PARCEL_BYTES = 100e3
#: Each picture or block of sound in it counts as this much more.
ITEM_BYTES = 10e3


class Trouble(StrEnum):
    """Why a phone's pictures are not judged as they are taken. Its page reports those from `HIDDEN` on."""

    WAITING = "waiting"
    STALLED = "stalled"
    GAP = "gap"
    HIDDEN = "hidden"
    CLOSED = "closed"
    INTERRUPTED = "interrupted"
    REFUSED = "refused"


REMEDIES = {
    Trouble.WAITING: "No phone is filming yet. Scan the QR code on the page, or open the link on the phone.",
    Trouble.STALLED: "The phone's pictures are held up, and are judged when they come. Check its Wi-Fi and its page.",
    Trouble.GAP: "Some of the phone's pictures are missing. If a round was played meanwhile, add it on the page.",
    Trouble.HIDDEN: "The phone is locked, or shows another app. Bring its page back.",
    Trouble.CLOSED: "The phone's page was closed. Open it again, or scan the QR code.",
    Trouble.INTERRUPTED: "A call or another app has the phone's camera. It films again when that is over.",
    Trouble.REFUSED: "The phone's browser may not use the camera. Allow it there, and reload its page.",
}
ALLOW_MICROPHONE = "Tap its page, allow it the microphone and reload it, or choose a --microphone"


@dataclass
class _Page:
    """One loading of the page, on the phone that calls itself `phone`. `offset` is when its take began."""

    phone: str
    heard: float
    key: str = field(default_factory=lambda: secrets.token_hex(8))
    due: int = 0
    early: dict[int, Parcel] = field(default_factory=dict)
    take_number: int = -1
    take: PhoneTake | None = None
    offset: float = 0.0
    away: tuple[int, Trouble] | None = None


class Phone:
    """A `Source`. Any thread may call `join`, `receive` and `leave` for a page. They refuse with an InputError.

    `take` is that of the `latest` frame. `shown` is for the reader to fill with what the phone should show.
    """

    name, ended = "Smartphone", False  # A word of all three languages.
    path: Path | None = None
    warnings: Sequence[str] = ()
    latest: Frame | None = None
    take: PhoneTake | None = None
    #: Against this computer's own microphone: half of a slow round trip, and the camera's own delay.
    skew = 0.1

    def __init__(self, max_rate: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.sound: Soundtrack | None = Soundtrack("The phone", ALLOW_MICROPHONE)
        self.shown: dict[str, Any] = {}
        self._clock, self._rate = clock, FrameRate(max_rate)
        self._reel, self._decoded, self._lock = Reel(), deque[Frame](), threading.Lock()
        self._page: _Page | None = None
        self._dismissed, self._knows = False, threading.Event()
        self._epoch = self._charged = clock()
        self._credit = BURST_BYTES
        self._newest, self._gap_at = -BETWEEN_TAKES_S, -math.inf

    def join(self, phone: str, insist: bool = False) -> str:
        """The key of a page that may now film. Another phone that is filming gives way only if this one insists."""
        with self._lock:
            self._refuse_if_dismissed()
            if self._page and self._page.phone != phone and not insist and self.trouble in (None, Trouble.GAP):
                raise InputError("Another phone is filming.", cause="occupied")
            self._page = _Page(phone, self._clock())
            return self._page.key

    def check(self, key: str) -> None:
        """Refuse a page that is not the camera, before its parcel is read."""
        self._filming(key)

    def receive(self, key: str, body: bytes) -> None:
        """A parcel that came before is passed over, and one that is early waits for its turn."""
        with self._lock:
            page = self._filming(key)
            self._charge(max(len(body), PARCEL_BYTES))
            parcel = read_parcel(body)
            self._credit -= ITEM_BYTES * (len(parcel.pictures) + len(parcel.sound))
            if parcel.number > page.due + MOST_EARLY:
                raise InputError(f"Parcel {page.due} never came. Reload the page.", cause="out_of_turn")
            if parcel.number >= page.due:
                page.early[parcel.number] = parcel
            while page.due in page.early:
                page.due += 1
                self._unpack(page, page.early.pop(page.due - 1))

    def leave(self, key: str, take: int, why: Trouble) -> None:
        """The page's camera has stopped after that take."""
        with self._lock:
            page = self._filming(key)
            if take >= page.take_number and not (page.away and page.away[1] is Trouble.CLOSED):
                page.away = take, why

    @property
    def told(self) -> dict[str, Any]:
        """For the page: what to show, whether to send sound, and the take whose codec it should give up."""
        page = self._page
        unreadable = page.take_number if page and page.take and page.take.is_unreadable else None
        return {"listen": bool(self.sound and self.sound.is_open), "unreadable": unreadable, **self.shown}

    @property
    def trouble(self) -> Trouble | None:
        if (page := self._page) is None or not (page.take or page.away):
            return Trouble.WAITING
        if away := page.away:
            return away[1]
        if self._clock() - page.heard > SILENT_S:
            return Trouble.STALLED
        return Trouble.GAP if self._clock() - self._gap_at < TOLD_S else None

    @property
    def lost(self) -> str | None:
        """A stall is no loss while its pictures may still come."""
        page, trouble = self._page, self.trouble
        may_come = trouble is Trouble.STALLED and page and self._clock() - page.heard < SAVED_UP_S
        return None if trouble in (None, Trouble.GAP) or may_come else REMEDIES[trouble]

    @property
    def frame_rate(self) -> float:
        return self._rate.rate

    @property
    def now(self) -> float:
        """Pictures that came late do not put the reader behind, but those that wait here do."""
        oldest = self._reel.oldest
        return (self.latest.time if self.latest else 0.0) + (self._clock() - oldest.arrived if oldest else 0.0)

    def time_of(self, moment: float) -> float:
        return moment - self._epoch

    def next(self, patience: float) -> Frame | None:
        while not self._decoded:
            if (waiting := self._reel.take(patience)) is None:
                return None
            frames = waiting.take.decode(waiting.picture)
            self._decoded += [frame for frame in frames if self._rate.keeps(frame.time)]
            self.take, patience = waiting.take if self._decoded else self.take, 0
        frame = self._decoded.popleft()
        if self.latest and frame.time - self.latest.time > GAP_S:
            self._gap_at = self._clock()
        self.latest = frame
        return frame

    def rewind(self, hurry_until: float = 0.0) -> None:
        pass

    def close(self) -> None:
        self._page = None

    def dismiss(self) -> None:
        """Wait until a page that is filming has been told that it is no longer the camera."""
        self._dismissed = True
        if self.trouble in (None, Trouble.GAP):
            self._knows.wait(SILENT_S)

    def _refuse_if_dismissed(self) -> None:
        if self._dismissed:
            self._knows.set()
            raise InputError("This phone is no longer the camera.", cause="dismissed")

    def _filming(self, key: str) -> _Page:
        self._refuse_if_dismissed()
        if self._page is None or self._page.key != key:
            raise InputError("Another phone, or another tab, is filming now.", cause="occupied")
        return self._page

    def _charge(self, cost: float) -> None:
        now = self._clock()
        self._credit, self._charged = min(self._credit + BYTES_A_SECOND * (now - self._charged), BURST_BYTES), now
        if cost > self._credit:
            raise InputError(f"Over {BYTES_A_SECOND / 1e6:.0f} MB a second are sent. Slow down.", cause="too_fast")
        self._credit -= cost

    def _unpack(self, page: _Page, parcel: Parcel) -> None:
        now = self._clock()
        if parcel.take > page.take_number:
            page.take_number, page.take = parcel.take, PhoneTake((page.phone, parcel.angle))
            page.offset = max(self.time_of(now) - parcel.sent, self._newest + BETWEEN_TAKES_S)
            self._epoch = now - parcel.sent - page.offset
        if page.take is None or parcel.take < page.take_number:
            return
        if page.away and page.away[0] < parcel.take:
            page.away = None
        # Parcels are held up by varying amounts, so the promptest one tells when the phone's clock began.
        self._epoch = min(now - parcel.sent - page.offset, self._epoch + DRIFT * (now - page.heard))
        assert self.sound
        for block in parcel.sound:
            self.sound.put(block._replace(time=block.time + page.offset))
        for picture in parcel.pictures:
            if (at := picture.time + page.offset) >= self._newest + SHORTEST_PERIOD_S / 2:
                self._reel.put(Waiting(page.take, picture._replace(time=at), now))
                self.sound.filmed(at)
                self._newest, page.heard = at, now
