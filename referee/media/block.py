"""A piece of sound, from a file or a microphone."""

from typing import NamedTuple

import numpy as np


class Block(NamedTuple):
    """Mono float32 `samples` from -1 to 1, at `rate` a second, the first of which sounded at `time`."""

    time: float
    samples: np.ndarray
    rate: int

    @property
    def end(self) -> float:
        return self.time + len(self.samples) / self.rate
