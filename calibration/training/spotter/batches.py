"""Worker processes that simulate games and cut batches from them, while the main process renders and trains."""

import mmap
import os
from collections.abc import Iterator
from multiprocessing import Queue, get_context

import numpy as np
import torch

from . import clips, games
from .textures import TextureIndex

#: A worker cuts its clips from this many of its latest games.
POOL_SIZE = 24
#: The number and size of the shared batch buffers. A worker that finds none free simulates another game.
BUFFERS, BUFFER_BYTES = 20, 48 << 20


def _work(
    free: Queue, full: Queue, buffers: np.ndarray, index: TextureIndex, size: int, game_counts: torch.Tensor
) -> None:
    os.nice(5)
    rng, pool = np.random.default_rng(), list[games.Game]()
    while True:
        try:
            pool = [*pool[1 - POOL_SIZE :], games.play(index, rng)]
        except (AssertionError, StopIteration, ValueError, IndexError):  # The simulator cannot stage every seed.
            continue
        game_counts += 1
        if len(pool) >= 3 and not free.empty():
            number, layout, end = free.get(), [], 0
            chosen = np.resize(rng.permutation(len(pool)), size)
            for name, one in clips.batch([pool[i] for i in chosen], index, rng).items():
                buffers[number, end : end + one.nbytes] = one.reshape(-1).view(np.uint8)
                layout.append((name, end, one.nbytes, one.dtype.name, one.shape))
                end += -(-one.nbytes // 256) * 256
            full.put((number, end, layout))


def batches(
    index: TextureIndex, size: int, game_counts: torch.Tensor, device: str
) -> Iterator[dict[str, torch.Tensor]]:
    """Call this before CUDA is first used, since it forks a worker for each counter in `game_counts`."""
    context, buffers = (
        get_context("fork"),
        np.frombuffer(mmap.mmap(-1, BUFFERS * BUFFER_BYTES), np.uint8).reshape(BUFFERS, -1),
    )
    free, full = context.Queue(), context.Queue()
    for count in game_counts:
        context.Process(target=_work, args=(free, full, buffers, index, size, count), daemon=True).start()
    for number in range(BUFFERS):
        free.put(number)

    def take() -> dict[str, torch.Tensor]:
        number, end, layout = full.get()
        data = torch.empty(end, dtype=torch.uint8, pin_memory=device == "cuda").copy_(
            torch.from_numpy(buffers[number, :end])
        )
        free.put(number)
        data = data.to(device, non_blocking=True)
        return {
            name: data[at : at + size].view(getattr(torch, kind)).view(shape) for name, at, size, kind, shape in layout
        }

    return iter(take, None)
