"""Render a batch of clips with raster.c: through CuPy on a GPU, or else through the system's C compiler."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from referee.vision.spot.outputs import SIDE

from .clips import SHADE_PX

SOURCE = Path(__file__).with_name("raster.c")
SAMPLES = 4


@cache
def _library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/raster.so"
        subprocess.run(["cc", "-O3", "-march=native", "-shared", "-fPIC", SOURCE, "-o", path, "-lm"], check=True)
        return ctypes.CDLL(path)


@cache
def _kernel(name: str, cuda: bool) -> Callable[..., None]:
    if cuda:
        import cupy

        kernel = cupy.RawKernel(SOURCE.read_text(), name, options=("--use_fast_math",))
        return lambda blocks, threads, *values: kernel((blocks,), (threads,), tuple(map(np.int64, values)))
    function = _library()[name]
    return lambda blocks, threads, *values: function(*map(ctypes.c_long, values))


def _run(name: str, blocks: int, threads: int, out: torch.Tensor, *more: torch.Tensor | int) -> torch.Tensor:
    values = (one.data_ptr() if isinstance(one, torch.Tensor) else one for one in (out, *more))
    _kernel(name, out.is_cuda)(blocks, threads, *values)
    return out


def render(batch: dict[str, torch.Tensor], textures: torch.Tensor) -> torch.Tensor:
    """(clips, frames, SIDE, SIDE, 4) bytes: blue, green, red, and 1 + the slot that shows."""
    clips, length, slots, _ = batch["instances"].shape
    frames, device, shots = clips * length, textures.device, batch["shots"]
    scene = shots, batch["instances"], batch["meshes"], batch["vertices"].float(), batch["faces"], textures

    def rasterise(samples: int, side: int) -> torch.Tensor:
        hits = torch.zeros(frames, samples, side, side, dtype=torch.int64, device=device)
        return _run("cover", frames * samples * slots, 128, hits, *scene, frames, slots, samples, side)

    heights = rasterise(1, SHADE_PX).view(torch.float32)[..., 1::2] - 1000
    hard = functional.avg_pool2d((heights > 3).float(), 3, 1, 1)
    soft = functional.avg_pool2d(functional.avg_pool2d(hard, 4), 3, 1, 1)
    soft = functional.interpolate(soft, scale_factor=4, mode="bilinear")
    shades = torch.cat([hard.lerp(soft, batch["softness"].view(frames, 1, 1, 1)), heights], 1).contiguous()
    pictures, final = torch.empty(2, clips, length, SIDE, SIDE, 4, dtype=torch.uint8, device=device)
    _run("paint", frames * SIDE, 160, pictures, rasterise(SAMPLES, SIDE), shades, *scene, frames, slots, SIDE, SHADE_PX)
    return _run("sense", frames * SIDE, 160, final, pictures, shots, frames, SIDE)
