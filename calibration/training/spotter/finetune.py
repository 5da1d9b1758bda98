"""python -m calibration.training.spotter.finetune WORK CUTOUTS/fit --cards PHOTOS --rooms JPEGS"""

from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer

from calibration.cache import cached
from calibration.training.common import MODELS
from referee.vision.spot.outputs import CELLS, LENGTH
from sample_videos.simulator.options import Cards, Rooms, load_deck_and_rooms

from . import clips, games, grafts, textures
from .export import export_clip, load_shipped
from .losses import arm_labels, clip_losses
from .network import Spotter, as_input
from .raster import render

#: The grafts' first seed, far from those that are measured on.
FIRST_SEED = 500_000
WARMUP_STEPS, REPORT_STEPS = 30, 50

#: The arguments of `clip_losses`, for a batch of one clip.
Example = tuple[dict[str, torch.Tensor], torch.Tensor, torch.Tensor]


@torch.no_grad()
def simulated_example(spotter: Spotter, images: np.ndarray, index: textures.TextureIndex, seed: int) -> Example | None:
    rng = np.random.default_rng(seed)
    try:
        game = games.play(index, rng, rounds=3)
    except (AssertionError, StopIteration, ValueError, IndexError):  # The simulator cannot stage every seed.
        return None
    batch = {name: torch.from_numpy(array) for name, array in clips.batch([game], index, rng).items()}
    pictures = render(batch, torch.from_numpy(images))
    with torch.autocast("cpu", torch.bfloat16):
        features = spotter.frames(as_input(pictures, torch.bfloat16))[0]
    return {name: one for name, one in batch.items() if name not in clips.SCENE}, features, arm_labels(batch, pictures)


def grafted_example(played: grafts.GraftedRound, rng: np.random.Generator) -> Example:
    labels, features = grafts.clip(played, rng)
    no_arms = torch.tensor([0, np.nan, 0]).expand(LENGTH // 2, (CELLS // 2) ** 2, 3)
    batch = {name: torch.tensor(array[None], dtype=torch.float32) for name, array in labels.items()}
    return batch, torch.from_numpy(features).bfloat16().contiguous(memory_format=torch.channels_last), no_arms


def main(
    work: Annotated[Path, typer.Argument(help="Holds the spotter recipe's pack.pickle, and keeps the features.")],
    cutouts: Annotated[Path, typer.Argument(help="A folder of cut-out pick-ups.")],
    cards: Cards = None,
    rooms: Rooms = None,
    grafted: int = 420,
    simulated: int = 260,
    steps: int = 900,
    rate: float = 6e-5,
    into: Annotated[Path, typer.Option(help="Where the ONNX files go.")] = MODELS,
) -> None:
    """Fine-tune the shipped clip network on grafts, on a processor. Simulated clips keep it from forgetting."""
    cv2.setNumThreads(0)
    torch.set_flush_denormal(True)
    (deck, photos), arms = load_deck_and_rooms(cards, rooms), sorted(cutouts.glob("*.npz"))
    (images, index), rng = textures.load(work / "pack.pickle", 1), np.random.default_rng(0)
    spotter = load_shipped(MODELS).to(memory_format=torch.channels_last)
    seeds = range(FIRST_SEED, FIRST_SEED + grafted)
    rounds = [cached(work / f"grafted/{s}.pickle", grafts.grafted_round, s, arms, deck, photos) for s in seeds]
    rounds = [played for played in rounds if len(played.times) >= LENGTH]
    kept = (
        cached(work / f"simulated/{s}.pickle", simulated_example, spotter, images, index, s) for s in range(simulated)
    )
    replay = [one for one in kept if one]

    weights, history = [*spotter.clip.parameters(), *spotter.arms.parameters()], []
    optimiser = torch.optim.AdamW(weights, rate, (0.9, 0.98), weight_decay=0, fused=True)
    for step in range(1, steps + 1):
        optimiser.zero_grad()
        for example in grafted_example(rounds[rng.integers(len(rounds))], rng), replay[rng.integers(len(replay))]:
            (loss := torch.stack(list(clip_losses(spotter, *example)[0].values())).sum()).backward()
            history.append(loss.item())
        torch.nn.utils.clip_grad_norm_(weights, 10.0)
        optimiser.param_groups[0]["lr"] = rate * min(step / WARMUP_STEPS, 1, 1.6 * (1 - (step - 1) / steps))
        optimiser.step()
        if step % REPORT_STEPS == 0 or step == steps:
            print(
                f"step {step}: grafted {np.mean(history[::2]):.2f}, simulated {np.mean(history[1::2]):.2f}", flush=True
            )
            history = []
    examples = [*replay[:6], *(grafted_example(played, rng) for played in rounds[:2])]
    export_clip(spotter.to(memory_format=torch.contiguous_format), [one[1].float() for one in examples], into)


if __name__ == "__main__":
    typer.run(main)
