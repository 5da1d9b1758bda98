"""The finder's maps of one view, kept from look to look. The network runs again only where the picture has changed."""

import cv2
import numpy as np

from . import channels
from .runtime import run

#: Pictures are compared in blocks of this many pixels a side, which evens out noise.
BLOCK_PX = 4
#: A block has changed if one of its colours differs by this many levels.
LEVELS = 13
#: The maps are renewed this many cells around a change.
RENEWED_CELLS = 3
#: The network is shown this many more cells around those.
CONTEXT_CELLS = 2
#: It is shown at least this many cells a side, since a hand is known by its forearm.
LEAST_CELLS = 16
#: If the changed parts make up this share of the picture, it is looked at whole.
MOST_SHARE = 0.8

_CELL_BLOCKS, _MULTIPLE_CELLS = channels.STRIDE // BLOCK_PX, channels.MULTIPLE // channels.STRIDE


class Patchwork:
    def __init__(self) -> None:
        self._blocks: np.ndarray = np.zeros((0, 0, 3), np.uint8)
        self._maps = np.zeros(0, np.float32)

    def maps(self, picture: np.ndarray) -> np.ndarray:
        """(channels.COUNT, rows, columns) for a BGR picture. The next call overwrites them."""
        blocks = cv2.resize(picture, None, fx=1 / BLOCK_PX, fy=1 / BLOCK_PX, interpolation=cv2.INTER_AREA)
        parts = self._changed(blocks) if blocks.shape == self._blocks.shape else None
        if parts is None or sum(self._maps[0][shown].size for _, shown in parts) > MOST_SHARE * self._maps[0].size:
            self._blocks, self._maps = blocks, run("finder", picture)
            return self._maps
        for renewed, shown in parts:
            maps = run("finder", picture[_scaled(shown, channels.STRIDE)])
            np.copyto(self._maps[:, shown[0], shown[1]], maps, where=renewed[shown])
            mask = renewed.repeat(_CELL_BLOCKS, 0).repeat(_CELL_BLOCKS, 1)
            cv2.copyTo(blocks, mask.view(np.uint8), self._blocks)
        return self._maps

    def _changed(self, blocks: np.ndarray) -> list[tuple[np.ndarray, tuple[slice, slice]]]:
        """For each changed part, a mask of the cells to renew, and the cells to show the network."""
        blue, green, red = cv2.split(cv2.absdiff(blocks, self._blocks))
        changed = (cv2.max(cv2.max(blue, green), red) > LEVELS).view(np.uint8)
        cells = cv2.dilate(changed, np.ones((_CELL_BLOCKS,) * 2, np.uint8), anchor=(0, 0))
        cells = cv2.dilate(cells[::_CELL_BLOCKS, ::_CELL_BLOCKS], np.ones((2 * RENEWED_CELLS + 1,) * 2, np.uint8))
        count, labels, boxes, _ = cv2.connectedComponentsWithStats(cells)
        parts: list[tuple[np.ndarray, tuple[slice, slice]]] = []
        for label in range(1, count):
            x, y, width, height, _ = boxes[label].tolist()
            parts.append((labels == label, (_widened(y, height, cells.shape[0]), _widened(x, width, cells.shape[1]))))
        return parts


def _widened(start: int, length: int, limit: int) -> slice:
    """A run of cells with its context, in a length that the network takes."""
    low, high = max(start - CONTEXT_CELLS, 0), min(start + length + CONTEXT_CELLS, limit)
    length = min(-(-max(high - low, LEAST_CELLS) // _MULTIPLE_CELLS) * _MULTIPLE_CELLS, limit)
    first = min(max((low + high - length) // 2, 0), limit - length)
    return slice(first, first + length)


def _scaled(cells: tuple[slice, slice], factor: int) -> tuple[slice, ...]:
    return tuple(slice(part.start * factor, part.stop * factor) for part in cells)
