"""A phone's browser as a camera and a microphone. It timestamps at capture, so network delays change no time."""

import math
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from referee.errors import InputError
from referee.media.devices.capture import LOST_AFTER_S, MAX_DRIFT, Source
from referee.media.devices.microphone import CameraAudio
from referee.media.devices.phone_protocol import Chunk, EncodedFrame, TakeDecoder, parse_chunk
from referee.media.devices.timestamps import MIN_PERIOD_S, RateLimiter
from referee.media.frame import Frame

PAGE_BUFFER_S = 15.0  # The page buffers frames for this long while it cannot send them.
MAX_LAG_S, MAX_QUEUED_BYTES = 20.0, 64 * 1024 * 1024  # More than the page buffers. Beyond it, old frames are dropped.
TAKE_GAP_S = 2.5  # Takes are placed at least this far apart, so that tracking restarts: the phone may have moved.
GAP_S, GAP_NOTICE_S = 1.0, 8.0  # The shortest gap between frames that is reported, and for how long.
MAX_REORDER = 8  # A chunk may overtake this many others.
# A token bucket allows three times the bit rate of JPEGs, and a burst of all that the page buffers.
BYTES_PER_SECOND, BURST_BYTES = 8e6, 64e6
MIN_CHUNK_COST, ITEM_COST = 100e3, 10e3  # In bytes. They limit the number of chunks, and of the items in them.


class PhoneProblem(StrEnum):
    """Why a phone's frames are not arriving in time. Its page reports `HIDDEN` and those below."""

    WAITING = "waiting"
    STALLED = "stalled"
    GAP = "gap"
    HIDDEN = "hidden"
    CLOSED = "closed"
    INTERRUPTED = "interrupted"
    REFUSED = "refused"


REMEDIES = {
    PhoneProblem.WAITING: "No phone is filming yet. Scan the QR code on the page, or open the link on the phone.",
    PhoneProblem.STALLED: "The phone's pictures are late, and are judged when they come. Check its Wi-Fi and its page.",
    PhoneProblem.GAP: "Some of the phone's pictures are missing. If a round was played meanwhile, add it on the page.",
    PhoneProblem.HIDDEN: "The phone is locked, or shows another app. Bring its page back.",
    PhoneProblem.CLOSED: "The phone's page was closed. Open it again, or scan the QR code.",
    PhoneProblem.INTERRUPTED: "A call or another app has the phone's camera. It films again when that is over.",
    PhoneProblem.REFUSED: "The phone's browser may not use the camera. Allow it there, and reload its page.",
}
ALLOW_MICROPHONE = "Tap its page, allow it the microphone and reload it, or choose a --microphone"


@dataclass
class _Page:
    """One load of the page on the phone with the ID `phone`. `offset` is the time at which its take began."""

    phone: str
    last_arrival: float
    key: str = field(default_factory=lambda: secrets.token_hex(8))
    next_number: int = 0
    pending: dict[int, Chunk] = field(default_factory=dict)
    take_number: int = -1
    take: TakeDecoder | None = None
    offset: float = 0.0
    stopped: tuple[int, PhoneProblem] | None = None


class _Queued(NamedTuple):
    take: TakeDecoder
    picture: EncodedFrame
    arrived: float


class Phone(Source):
    """Any thread may call `join`, `check`, `receive` and `leave` for a page. They raise InputError to reject it.

    `take` is that of the `latest` frame. The reader sets `display` to what the phone should show.
    Frames are queued encoded, which takes little memory, and are decoded when they are read.
    """

    name, ended = "Smartphone", False  # The same word in all three languages.
    take: TakeDecoder | None = None
    skew = 0.1  # Relative to this computer's microphone: half of a slow round trip, plus the camera's latency.

    def __init__(self, max_rate: float, clock: Callable[[], float] = time.monotonic) -> None:
        self.sound = CameraAudio("The phone", ALLOW_MICROPHONE)
        self.display: dict[str, Any] = {}
        self._clock, self._limiter = clock, RateLimiter(max_rate)
        self._queue, self._queued_bytes, self._decoded = deque[_Queued](), 0, deque[Frame]()
        self._lock = threading.Condition()  # Notified when a frame is queued.
        self._page: _Page | None = None
        self._dismissed, self._dismissal_sent = False, threading.Event()
        self._epoch = self._refilled_at = clock()
        self._tokens = BURST_BYTES
        self._newest, self._gap_at = -TAKE_GAP_S, -math.inf

    def join(self, phone: str, insist: bool = False) -> str:
        """Make a page the camera, and return its key. It replaces another phone that is filming only with `insist`."""
        with self._lock:
            self._reject_if_dismissed()
            if self._page and self._page.phone != phone and not insist and self.problem in (None, PhoneProblem.GAP):
                raise InputError("Another phone is filming.", cause="occupied")
            self._page = _Page(phone, self._clock())
            return self._page.key

    def check(self, key: str) -> _Page:
        """The page with that key, if it is the camera."""
        self._reject_if_dismissed()
        if self._page is None or self._page.key != key:
            raise InputError("Another phone, or another tab, is filming now.", cause="occupied")
        return self._page

    def receive(self, key: str, body: bytes) -> None:
        """A duplicate chunk is ignored, and one that arrives out of order is held until its turn."""
        with self._lock:
            page = self.check(key)
            self._charge(max(len(body), MIN_CHUNK_COST))
            chunk = parse_chunk(body)
            self._tokens -= ITEM_COST * (len(chunk.pictures) + len(chunk.sound))
            if chunk.number > page.next_number + MAX_REORDER:
                raise InputError(f"Chunk {page.next_number} never came. Reload the page.", cause="out_of_turn")
            if chunk.number >= page.next_number:
                page.pending[chunk.number] = chunk
            while page.next_number in page.pending:
                page.next_number += 1
                self._unpack(page, page.pending.pop(page.next_number - 1))

    def leave(self, key: str, take: int, why: PhoneProblem) -> None:
        """The page's camera has stopped after that take."""
        with self._lock:
            page = self.check(key)
            if take >= page.take_number and not (page.stopped and page.stopped[1] is PhoneProblem.CLOSED):
                page.stopped = take, why

    @property
    def reply(self) -> dict[str, Any]:
        """For the page: what to show, whether to send sound, and the take whose codec it should stop using."""
        page = self._page
        unreadable = page.take_number if page and page.take and page.take.is_unreadable else None
        return {"listen": bool(self.sound and self.sound.is_open), "unreadable": unreadable, **self.display}

    @property
    def problem(self) -> PhoneProblem | None:
        if (page := self._page) is None or not (page.take or page.stopped):
            return PhoneProblem.WAITING
        if stopped := page.stopped:
            return stopped[1]
        if self._clock() - page.last_arrival > LOST_AFTER_S:
            return PhoneProblem.STALLED
        return PhoneProblem.GAP if self._clock() - self._gap_at < GAP_NOTICE_S else None

    @property
    def lost(self) -> str | None:
        """A stall does not count while the page may still be buffering its frames."""
        page, problem = self._page, self.problem
        buffering = problem is PhoneProblem.STALLED and page and self._clock() - page.last_arrival < PAGE_BUFFER_S
        return None if problem in (None, PhoneProblem.GAP) or buffering else REMEDIES[problem]

    @property
    def frame_rate(self) -> float:
        return self._limiter.rate

    @property
    def now(self) -> float:
        """Only time in the queue counts as the reader's lag. A delay in the network does not."""
        with self._lock:
            waited = self._clock() - self._queue[0].arrived if self._queue else 0.0
        return (self.latest.time if self.latest else 0.0) + waited

    def time_of(self, moment: float) -> float:
        return moment - self._epoch

    def next(self, timeout: float) -> Frame | None:
        while not self._decoded:
            with self._lock:
                if not self._lock.wait_for(lambda: self._queue, timeout):
                    return None
                queued = self._dequeue()
            frames = queued.take.decode(queued.picture)
            self._decoded += [frame for frame in frames if self._limiter.keeps(frame.time)]
            self.take, timeout = queued.take if self._decoded else self.take, 0
        frame = self._decoded.popleft()
        if self.latest and frame.time - self.latest.time > GAP_S:
            self._gap_at = self._clock()
        self.latest = frame
        return frame

    def close(self) -> None:
        self._page = None

    def dismiss(self) -> None:
        """Reject every page from now on, and wait until the one that is filming has had that answer."""
        self._dismissed = True
        if self.problem in (None, PhoneProblem.GAP):
            self._dismissal_sent.wait(LOST_AFTER_S)

    def _reject_if_dismissed(self) -> None:
        if self._dismissed:
            self._dismissal_sent.set()
            raise InputError("This phone is no longer the camera.", cause="dismissed")

    def _charge(self, cost: float) -> None:
        now = self._clock()
        self._tokens, self._refilled_at = (
            min(self._tokens + BYTES_PER_SECOND * (now - self._refilled_at), BURST_BYTES),
            now,
        )
        if cost > self._tokens:
            raise InputError(f"Over {BYTES_PER_SECOND / 1e6:.0f} MB a second are sent. Slow down.", cause="too_fast")
        self._tokens -= cost

    def _unpack(self, page: _Page, chunk: Chunk) -> None:
        now = self._clock()
        if chunk.take > page.take_number:
            page.take_number, page.take = chunk.take, TakeDecoder((page.phone, chunk.angle))
            page.offset = max(self.time_of(now) - chunk.sent, self._newest + TAKE_GAP_S)
            self._epoch = now - chunk.sent - page.offset
        if page.take is None or chunk.take < page.take_number:
            return
        if page.stopped and page.stopped[0] < chunk.take:
            page.stopped = None
        # Chunks are delayed by varying amounts, so the least delayed one gives the offset of the phone's clock.
        self._epoch = min(now - chunk.sent - page.offset, self._epoch + MAX_DRIFT * (now - page.last_arrival))
        assert self.sound
        for block in chunk.sound:
            self.sound.put(block._replace(time=block.time + page.offset))
        for picture in chunk.pictures:
            if (at := picture.time + page.offset) >= self._newest + MIN_PERIOD_S / 2:
                self._enqueue(_Queued(page.take, picture._replace(time=at), now))
                self.sound.note_frame(at)
                self._newest, page.last_arrival = at, now

    def _enqueue(self, new: _Queued) -> None:
        queue = self._queue
        queue.append(new)
        self._queued_bytes += len(new.picture.data)
        while queue and (self._queued_bytes > MAX_QUEUED_BYTES or new.picture.time - queue[0].picture.time > MAX_LAG_S):
            self._dequeue()
            while queue and not queue[0].picture.is_key:  # These depend on the frame that was dropped.
                self._dequeue()
        self._lock.notify()

    def _dequeue(self) -> _Queued:
        self._queued_bytes -= len(self._queue[0].picture.data)
        return self._queue.popleft()
