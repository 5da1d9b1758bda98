"""Fit referee/vision/models/finder.onnx, which finds figures, cards and arms, on rendered tables alone.

python -m calibration.fit_finder render WORK --cards FOLDER --seed 1    # and again with other seeds
python -m calibration.fit_finder fit WORK
"""

from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from referee.vision.detect import channels
from sample_videos.simulator.decks import photographed_deck
from sample_videos.simulator.drawn_deck import drawn_deck

from . import labels
from .jumbles import Jumbler
from .training import conv, export, filmed, forward, train

BATCH = 16
#: The maps that change sign in a mirror: x components, and the sines of doubled angles.
MIRRORED = [
    channels.THING_OFFSET.start,
    channels.HAND_OFFSET.start,
    channels.LONG_AXIS.stop - 1,
    channels.SHORT_AXIS.stop - 1,
    channels.TO_SHOULDER.start,
]

app = typer.Typer(help=__doc__)


class Finder(nn.Module):
    """A small feature pyramid: 3,200 multiplications a pixel, and a view wide enough for a hand and its forearm."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(3, 16, 2), conv(16, 32, 2), conv(32, 32), conv(32, 64, 2), conv(64, 64, size=1))
        self.middle = nn.Sequential(conv(64, 80, 2), conv(80, 80), conv(80, 80))
        self.coarse = nn.Sequential(conv(80, 112, 2), conv(112, 112), conv(112, 112), conv(112, 80, size=1))
        self.blend = conv(80, 64)
        self.head = nn.Sequential(conv(64, 64), conv(64, 96, size=1), nn.Conv2d(96, channels.COUNT, 1))
        self.enlarge = nn.Upsample(scale_factor=2.0)
        self.head[-1].bias.data[channels.HEAT] = -4

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        fine = self.fine(pictures)
        middle = self.middle(fine)
        return self.head(fine + self.enlarge(self.blend(middle + self.enlarge(self.coarse(middle)))))


@app.command()
def render(
    work: Path,
    cards: Annotated[Path, typer.Option()],
    seed: int = 1,
    count: int = 4500,
    arms: float = 2.2,
    close: bool = False,
) -> None:
    """Render `count` tables into WORK, with the cards photographed in a folder and the sample deck."""
    faces = [*photographed_deck(cards).values()] * 6 + [*drawn_deck().values()]
    jumbler = Jumbler(faces, np.random.default_rng(seed), arms, close)
    side, cells = labels.SIDE, labels.CELLS
    layout = [("picture", np.uint8, (side, side, 3)), ("maps", np.float16, (cells, cells, labels.LAYERS))]
    tables = np.empty(count, layout)
    for index in range(count):
        tables[index] = jumbler.make()
    work.mkdir(parents=True, exist_ok=True)
    np.save(work / f"tables-{seed}.npy", tables)


def _example(table: np.ndarray, cells: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    corner = rng.integers(-4, labels.CELLS - cells + 5, 2)
    hands = np.argwhere(table["maps"][..., channels.HAND] > 0.9)
    if len(hands) and rng.random() < 0.5:  # Hands, and what they hold, are the hardest to learn.
        corner = rng.choice(hands) - rng.integers(4, cells - 4, 2)
    y, x = corner.clip(0, labels.CELLS - cells)
    maps = table["maps"][y : y + cells, x : x + cells].astype(np.float32)
    y, x, side = channels.STRIDE * np.array([y, x, cells])
    picture = filmed(table["picture"][y : y + side, x : x + side], rng, gain=rng.uniform(1, 1.45))
    if rng.random() < 0.12:  # The edge of a picture, or a black bar.
        axis, bar = rng.integers(2), rng.integers(1, 7)
        np.moveaxis(picture, axis, 0)[-bar * channels.STRIDE :] = rng.choice([0, 0, 128])
        np.moveaxis(maps, axis, 0)[-bar:] = 0
        np.moveaxis(maps, axis, 0)[1 - bar or cells :, :, labels.ASK_HEAT] = 1
    if rng.random() < 0.5:
        picture, maps = cv2.flip(picture, 1), maps[:, ::-1].copy()
        maps[..., MIRRORED] *= -1
    return picture, maps


def _losses(said: torch.Tensor, maps: torch.Tensor) -> dict[str, torch.Tensor]:
    def mean(errors: torch.Tensor, ask: int) -> torch.Tensor:
        return (errors.sum(-1) * maps[..., ask]).sum() / (maps[..., ask].sum() + 1)

    def gap(part: slice | list[int]) -> torch.Tensor:
        return functional.smooth_l1_loss(said[..., part], maps[..., part], reduction="none", beta=0.05)

    def surprise(part: slice | list[int]) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(said[..., part], maps[..., part], reduction="none")

    focus = (said[..., channels.HEAT].sigmoid() - maps[..., channels.HEAT]) ** 2
    heat = (surprise(channels.HEAT) * focus * maps[..., labels.ASK_HEAT]).sum((1, 2)).mean(0)
    return {
        "figures": 0.9 * heat[: channels.FACE].sum(),
        "others": 0.3 * heat[channels.FACE :].sum(),
        "thing": 0.5 * mean(gap(channels.THING_OFFSET), labels.ASK_THING),
        "hand": 0.4 * mean(gap(channels.HAND_OFFSET), labels.ASK_HAND),
        "scale": mean(gap([channels.SCALE]), labels.ASK_THING),
        "axes": 0.5 * mean(gap(channels.LONG_AXIS) + gap(channels.SHORT_AXIS), labels.ASK_CARD),
        "held": mean(surprise([channels.HELD]), labels.ASK_THING),
        "holds": 1.5 * mean(surprise(channels.HOLDS), labels.ASK_HOLDS),
        "arm": 3 * surprise([channels.ARM]).mean(),
        "shoulder": 0.8
        * (mean(gap(channels.TO_SHOULDER), labels.ASK_ARM) + mean(gap(channels.TO_SHOULDER), labels.ASK_HAND)),
    }


@app.command()
def fit(work: Path, steps: int = 30000, rate: float = 3e-3, seed: int = 1, cells: int = 24) -> None:
    """Train on windows of the tables in WORK, `cells` cells square, and export the network."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), Finder()
    tables = [table for path in sorted(work.glob("tables-*.npy")) for table in np.load(path, mmap_mode="r")]

    def losses() -> dict[str, torch.Tensor]:
        pictures, maps = zip(
            *(_example(tables[i], cells, rng) for i in rng.integers(0, len(tables), BATCH)), strict=True
        )
        return _losses(forward(network, list(pictures)).permute(0, 2, 3, 1), torch.from_numpy(np.stack(maps)))

    train(network, losses, steps, rate, work / "finder.pt")
    export(network, "finder.onnx", (192, 192), {2: "height", 3: "width"})


if __name__ == "__main__":
    app()
