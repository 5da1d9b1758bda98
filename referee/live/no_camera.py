"""The source of a session whose camera is off, or cannot be had."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from referee.media import Frame
from referee.media.devices.soundtrack import Soundtrack


@dataclass
class NoCamera:
    """`wanted` is the camera to try when a page needs one."""

    wanted: str
    name: str = ""
    path: Path | None = None
    latest: Frame | None = None
    sound: Soundtrack | None = None
    lost: str | None = None
    warnings: Sequence[str] = ()
    ended: bool = False
    skew: float = 0.0
    frame_rate: float = 0.0
    now: float = 0.0

    def time_of(self, moment: float) -> float:
        return 0.0

    def next(self, patience: float) -> None:
        time.sleep(patience)

    def rewind(self, hurry_until: float = 0.0) -> None:
        pass

    def close(self) -> None:
        pass
