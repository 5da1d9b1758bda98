"""The rounds that a live game has kept in memory, as a video, for a game that was not filmed to the disk."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from referee.errors import InputError
from referee.media import Block, Cut, Frame, Video
from referee.media.resample import Size
from referee.rules import Round

from .footage import Footage


class KeptVideo(Video):
    """It has the game's clock and the camera's `size_wh`, but pictures only around each round's attempts."""

    def __init__(self, footage: Footage, rounds: Sequence[Round], size_wh: Size) -> None:
        self._pictures = sorted({picture for played in rounds for picture in footage.pictures.of(played)})
        blocks = {block.time: block for played in rounds for block in footage.sound.of(played)}
        self._blocks = [blocks[time] for time in sorted(blocks)]
        if len(self._pictures) < 2:
            raise InputError("No pictures of this game are kept. Next time, save the video.", cause="round_not_filmed")
        self.size_wh, self.has_sound, self.warnings = size_wh, bool(blocks), []
        self.frame_rate = 1 / median(b - a for (a, _), (b, _) in pairwise(self._pictures))
        self.duration = self._pictures[-1][0] + 1 / self.frame_rate

    def __str__(self) -> str:
        return "The game"

    def close(self) -> None:
        pass

    @property
    def as_filmed(self) -> bool:
        return False

    def frames(self, start: float = 0.0, end: float | None = None, max_rate: float | None = None) -> Iterator[Frame]:
        for time, jpeg in self._pictures:
            if start <= time and (end is None or time < end):
                picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
                yield Frame([np.asarray(picture)], self.size_wh, time)

    def sound(self, start: float = 0.0, end: float | None = None, stereo: bool = False) -> Generator[Block, None, None]:
        for block in self._blocks:
            if start < block.end and (end is None or block.time < end):
                yield block._replace(samples=np.repeat(block.samples[:, None], 2, 1)) if stereo else block

    def narrowed(self, cuts: Iterable[Cut]) -> list[Cut]:
        """The cuts that have pictures, each from its first one. The last is held until the cut ends."""
        firsts = ((cut, next((at for at, _ in self._pictures if cut.start <= at < cut.end), None)) for cut in cuts)
        return [replace(cut, start=first) for cut, first in firsts if first is not None]
