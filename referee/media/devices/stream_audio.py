"""The sound that a camera sends with its pictures, on their clock."""

import threading
from collections import deque

from referee.media.audio import Block
from referee.media.devices.microphone import CREEP_BACK, DEAD_SECONDS

#: Sound waits this long for its pictures to be judged.
KEPT_S = 30.0
#: No more blocks than this wait, however short they are.
KEPT_BLOCKS = 3000
#: Stamps waver by less than this. A block that is further from the end of the last one follows a real gap.
WAVER_S = 0.06
#: Pictures that are further apart than this have a gap between them, in which no sound was due either.
LONGEST_PERIOD_S = 0.2


class Soundtrack:
    """It is read like a `Microphone`, and keeps sound only from `open` to `close`. Threads may share it.

    `remedy` is what to do if the camera called `name` sends none.
    """

    #: By how many seconds a device's own stamps of sound and pictures may disagree. A typical value, not measured.
    skew = 0.05

    def __init__(self, name: str, remedy: str) -> None:
        self._name, self._remedy = name, remedy
        self.is_open = False
        self._blocks: deque[Block] = deque(maxlen=KEPT_BLOCKS)
        self._lock = threading.Lock()
        self._due: float | None = None
        self._filmed_until = self._sounded_until = self._silent_s = 0.0

    def open(self) -> "Soundtrack":
        self.is_open, self._silent_s = True, 0.0
        return self

    def close(self) -> None:
        self.is_open = False
        self.read()

    def read(self) -> list[Block]:
        """The blocks that came since the last call. It never waits."""
        with self._lock:
            blocks = list(self._blocks)
            self._blocks.clear()
        return blocks

    @property
    def trouble(self) -> str | None:
        return f"{self._name} sends no sound. {self._remedy}." if self._silent_s > DEAD_SECONDS else None

    def put(self, block: Block) -> None:
        if self._due is not None and abs(ahead := block.time - self._due) < WAVER_S:
            creep = CREEP_BACK * (block.end - block.time)
            block = block._replace(time=self._due + min(max(ahead, -creep), creep))
        self._due = block.end
        if block.samples.any():
            self._sounded_until, self._silent_s = block.end, 0.0
        if self.is_open:
            with self._lock:
                self._blocks.append(block)
                while block.time - self._blocks[0].time > KEPT_S:
                    self._blocks.popleft()

    def filmed(self, time: float) -> None:
        """A picture of that time has come. Silence is timed by the pictures, so that a stall is not taken for it."""
        if time > self._sounded_until:
            self._silent_s += min(time - self._filmed_until, LONGEST_PERIOD_S)
        self._filmed_until = time
