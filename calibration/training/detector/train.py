"""Train referee/vision/models/detector.onnx, which finds figures, cards and arms, on renders and real pictures.

python -m calibration.training.detector.train render WORK --cards FOLDER --seed 1    # and again with other seeds
python -m calibration.training.detector.train fit WORK --real FOLDER --figures FOLDER
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer
from numpy.random import Generator
from torch import nn
from torch.nn import functional
from torch.optim.swa_utils import update_bn

from calibration.training.common import as_batch, camera_augment, conv, export, forward, load_exported, train
from referee.media import Frame
from referee.rules import Figure
from referee.vision.detect import channels
from referee.vision.detect.detector import detect
from referee.vision.exposure import white_balance_gains
from sample_videos.simulator.decks import photographed_deck
from sample_videos.simulator.drawn_deck import drawn_deck

from . import targets
from .composites import Compositor
from .synthetic_scenes import SPRITE_PX, SceneRenderer

BATCH = 16
#: Examples are drawn from this many of the latest composites.
POOL_SIZE = 600
#: This share of the draws first add a new composite to the pool.
REFRESH_SHARE = 0.45
#: A photo of one figure shows it about this long, in millimetres.
PHOTOGRAPHED_MM = {Figure.GHOST: 55, Figure.BOTTLE: 50, Figure.MOUSE: 55, Figure.BOOK: 40, Figure.CHAIR: 42}
#: This share of the sprites are such photos.
PHOTO_SHARE = 0.15
#: A false figure with at least this score is a hard negative.
HARD_NEGATIVE_SCORE = 0.36
#: The maps that change sign in a mirror: x components, and the sines of doubled angles.
MIRRORED = [
    channels.CENTRE_OFFSET.start,
    channels.LONG_AXIS.stop - 1,
    channels.SHORT_AXIS.stop - 1,
    channels.TO_SHOULDER.start,
    *(
        part.start + vector.start
        for part in channels.HAND_ATTRIBUTES.values()
        for vector in (channels.TO_GRIP, channels.DIRECTION)
    ),
]

app = typer.Typer(help=__doc__)


class Detector(nn.Module):
    """A small feature pyramid: 3,200 multiplications a pixel, and a view wide enough for a hand and its forearm."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(3, 16, 2), conv(16, 32, 2), conv(32, 32), conv(32, 64, 2), conv(64, 64, size=1))
        self.middle = nn.Sequential(conv(64, 80, 2), conv(80, 80), conv(80, 80))
        self.coarse = nn.Sequential(conv(80, 112, 2), conv(112, 112), conv(112, 112), conv(112, 80, size=1))
        self.blend = conv(80, 64)
        self.head = nn.Sequential(conv(64, 64), conv(64, 128, size=1), nn.Conv2d(128, channels.COUNT, 1))
        self.enlarge = nn.Upsample(scale_factor=2.0)
        self.head[-1].bias.data[channels.HEAT] = -4

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        fine = self.fine(pictures)
        middle = self.middle(fine)
        return self.head(fine + self.enlarge(self.blend(middle + self.enlarge(self.coarse(middle)))))


@dataclass(frozen=True)
class _MaskedCells:
    """The predictions, targets and loss weights of some cells."""

    predicted: torch.Tensor
    true: torch.Tensor
    weights: torch.Tensor

    def l1(self, part: slice | list[int]) -> torch.Tensor:
        return self._mean(partial(functional.smooth_l1_loss, beta=0.05), part)

    def cross_entropy(self, part: slice | list[int]) -> torch.Tensor:
        return self._mean(functional.binary_cross_entropy_with_logits, part)

    def _mean(self, loss: Callable[..., torch.Tensor], part: slice | list[int]) -> torch.Tensor:
        errors = loss(self.predicted[..., part], self.true[..., part], reduction="none")
        return (errors.sum(-1) * self.weights).sum() / (self.weights.sum() + 1)


@app.command()
def render(
    work: Path,
    cards: Annotated[Path, typer.Option()],
    seed: int = 1,
    count: int = 4500,
    arms: float = 1.7,
    close: bool = False,
) -> None:
    """Render `count` scenes and a third as many sprites into WORK, with the photographed and the sample deck."""
    faces = [*photographed_deck(cards).values()] * 6 + [*drawn_deck().values()]
    renderer = SceneRenderer(faces, np.random.default_rng(seed), arms, close)
    side, cells = targets.SIDE, targets.CELLS
    layout = [("layer", np.uint8, (side, side, 5)), ("maps", np.float16, (cells, cells, targets.LAYERS))]
    scenes = np.fromiter((renderer.make() for _ in range(count)), layout, count)
    sprite = [("index", int), ("layer", np.uint8, (SPRITE_PX, SPRITE_PX, 5))]
    work.mkdir(parents=True, exist_ok=True)
    np.save(work / f"sprites-{seed}.npy", np.fromiter((renderer.sprite() for _ in range(count // 3)), sprite))
    np.save(work / f"jumbles-{seed}.npy", scenes)


def _photographed(folder: Path) -> list[tuple[int, np.ndarray]]:
    """Sprites from a folder with a cut-out photo of each figure, named after it."""
    sprites = []
    for index, figure in enumerate(Figure):
        photo = np.asarray(cv2.imread(str(folder / f"{figure}.png"), cv2.IMREAD_UNCHANGED))
        x, y, width, height = cv2.boundingRect(np.asarray(photo[..., 3] > 128, np.uint8))
        photo[..., :3] = photo[..., :3] * (photo[..., 3:] / 255)
        zoom = PHOTOGRAPHED_MM[figure] / max(width, height)
        view = np.c_[np.eye(2) * zoom, SPRITE_PX / 2 - zoom * np.array([x + width / 2, y + height / 2])]
        sprites.append((index, cv2.warpAffine(cv2.GaussianBlur(photo, (0, 0), 0.35 / zoom), view, (SPRITE_PX,) * 2)))
    return sprites


def load_compositor(work: Path, real: Path, figures: Path, cells: int, rng: Generator) -> Compositor:
    scenes, sprites = (
        [row for path in sorted(work.glob(f"{name}-*.npy")) for row in np.asarray(np.load(path, "r"))]
        for name in ("jumbles", "sprites")
    )
    sprites += _photographed(figures) * round(PHOTO_SHARE * len(sprites) / len(Figure))
    return Compositor(scenes, sprites, real / "fit", real / "cutouts", cells, rng)


def _mine_hard_negatives(pictures: list[np.ndarray], rng: Generator) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Find the shipped network's false figures in pictures with none. Higher scores are repeated more."""
    for picture in pictures:
        frame = Frame.from_picture(picture)
        for zoom in np.exp(rng.uniform((-1.8, -1.1, -0.5), (-1.1, -0.5, 0.1))).tolist():
            seen = detect(frame, (0, 0, *frame.size_wh), channels.PX_PER_MM / zoom, white_balance_gains(frame), {})
            for one in [
                one for one in seen.detections if isinstance(one.kind, Figure) and one.score > HARD_NEGATIVE_SCORE
            ][:3]:
                yield from [(picture, np.array([one.at.real, one.at.imag]), zoom)] * int(
                    1 + 12 * (one.score - HARD_NEGATIVE_SCORE)
                )


def examples(compositor: Compositor) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield augmented composites. Each is reused a few times, as making one costs more than a training step."""
    rng, pool = compositor.rng, deque([compositor.make() for _ in range(BATCH)], POOL_SIZE)
    while True:
        if rng.random() < REFRESH_SHARE:
            pool.append(compositor.make())
        picture, maps = pool[int(rng.integers(len(pool)))]
        yield _augment(picture, maps.copy(), rng)


def _augment(picture: np.ndarray, maps: np.ndarray, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    picture = camera_augment(picture, rng, gain=rng.uniform(0.9, 1.3))
    if rng.random() < 0.12:  # The edge of a picture, or a black bar.
        axis, bar = rng.integers(2), rng.integers(1, 7)
        np.moveaxis(picture, axis, 0)[-bar * channels.STRIDE :] = rng.choice([0, 0, 128])
        np.moveaxis(maps, axis, 0)[-bar:] = 0
        np.moveaxis(maps, axis, 0)[1 - bar or len(maps) :] = targets.blank(1)
    if rng.random() < 0.5:
        picture, maps = cv2.flip(picture, 1), maps[:, ::-1].copy()
        maps[..., MIRRORED] *= -1
    return picture, maps


def _losses(predicted: torch.Tensor, maps: torch.Tensor) -> dict[str, torch.Tensor]:
    def where(weight_channel: int, part: slice = slice(None)) -> _MaskedCells:
        cells = maps[..., weight_channel] > 0
        return _MaskedCells(predicted[cells][:, part], maps[cells][:, part], maps[..., weight_channel][cells])

    logits, peaks = predicted[..., channels.HEAT], maps[..., channels.HEAT]
    cross_entropy = functional.binary_cross_entropy_with_logits(logits, peaks, reduction="none")
    heat = (cross_entropy * (logits.sigmoid() - peaks) ** 2 * maps[..., targets.HEAT_WEIGHTS]).sum((1, 2)).mean(0)
    things, cards = where(targets.OBJECT_WEIGHT), where(targets.CARD_WEIGHT)
    hands = [where(targets.HAND_WEIGHT[part], hand_label) for part, hand_label in channels.HAND_ATTRIBUTES.items()]
    return {
        "figures": 0.9 * heat[: channels.FACE].sum(),
        "cards": 0.4 * heat[channels.FACE : channels.HAND].sum(),
        "hands": 0.5 * heat[channels.HAND :].sum(),
        "thing": 0.5 * things.l1(channels.CENTRE_OFFSET),
        "scale": things.l1([channels.SCALE]),
        "axes": 0.5 * (cards.l1(channels.LONG_AXIS) + cards.l1(channels.SHORT_AXIS)),
        "held": things.cross_entropy([channels.HELD]),
        "arm": 3 * _MaskedCells(predicted, maps, maps[..., targets.ARM_MASK_WEIGHT]).cross_entropy([channels.ARM]),
        "shoulder": 0.8 * where(targets.ARM_WEIGHT).l1(channels.TO_SHOULDER),
        "grip": 0.8 * sum(hand.l1(channels.TO_GRIP) for hand in hands),
        "way": 0.6 * sum(hand.l1(channels.DIRECTION) for hand in hands),
        "pose": sum(hand.cross_entropy([channels.CLOSED, channels.COVERED]) for hand in hands),
        "holds": sum(hand.cross_entropy(channels.HOLDS) for hand in hands),
    }


@app.command()
def fit(
    work: Path,
    real: Annotated[Path, typer.Option(help="What calibration.training.detector.label_rooms wrote.")],
    figures: Annotated[Path, typer.Option(help="A folder with a cut-out photo of each figure.")],
    steps: int = 10000,
    rate: float = 1e-3,
    seed: int = 1,
    cells: int = 24,
    half: Annotated[bool, typer.Option(help="Train in bfloat16: twice as fast where the processor has it.")] = False,
) -> None:
    """Train on composites `cells` cells square, from the checkpoint in WORK or else the shipped network."""
    torch.manual_seed(seed)
    compositor, network = load_compositor(work, real, figures, cells, np.random.default_rng(seed)), Detector()
    load_exported(network, "detector.onnx", [compositor.make()[0] for _ in range(4 * BATCH)])
    compositor.hard_negatives = list(_mine_hard_negatives(compositor.empty, compositor.rng))
    stream = examples(compositor)

    def losses() -> dict[str, torch.Tensor]:
        pictures, maps = zip(*islice(stream, BATCH), strict=True)
        with torch.autocast("cpu", enabled=half):
            predicted = forward(network, list(pictures))
        return _losses(predicted.float().permute(0, 2, 3, 1), torch.from_numpy(np.stack(maps)))

    train(network, losses, steps, rate, work / "finder.pt")
    # The last few batches are too few to set the batch norms by.
    update_bn((as_batch([picture for picture, _ in islice(stream, 2 * BATCH)]) for _ in range(45)), network)
    export(network, "detector.onnx", (192, 192), {2: "height", 3: "width"})


if __name__ == "__main__":
    app()
