"""python -m calibration.training.spotter WORK --cards PHOTOS --rooms JPEGS --arms CUTOUTS --pickups CUTOUTS/fit"""

import os
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer

from calibration.training.common import MODELS

from . import clips, games, textures
from .export import export, load_shipped
from .raster import render
from .train import train

#: This many clips calibrate the 8-bit quantisation.
EXAMPLES = 8


def main(
    work: Annotated[Path, typer.Argument(help="Holds pack.pickle and the checkpoint. A stopped run resumes.")],
    cards: Annotated[Path | None, typer.Option(help="A folder of card photos with a labels.tsv.")] = None,
    rooms: Annotated[list[Path] | None, typer.Option(help="A folder of JPEGs of rooms or textures.")] = None,
    arms: Annotated[Path | None, typer.Option(help="A folder of cut-out hands, as WebP.")] = None,
    pickups: Annotated[Path | None, typer.Option(help="A folder of cut-out pick-ups.")] = None,
    seconds: Annotated[float, typer.Option(help="Of training in all, over every run. With 0 it only exports.")] = 1500,
    stop: Annotated[float, typer.Option(help="End this run after this many seconds.")] = 1e9,
    size: Annotated[int, typer.Option("--clips", help="In a batch.")] = 12,
    jobs: int = max(1, (os.cpu_count() or 1) - 1),
    rate: float = 5e-4,
    into: Annotated[Path, typer.Option(help="Where the ONNX files go.")] = MODELS,
) -> None:
    """Pack the real pictures, fine-tune the shipped spotter, and export it."""
    cv2.setNumThreads(0)
    work.mkdir(parents=True, exist_ok=True)
    if not (pack := work / "pack.pickle").exists():
        if not (cards and rooms and arms and pickups):
            raise typer.BadParameter(f"{pack} is not there yet. Give --cards, --rooms, --arms and --pickups.")
        textures.pack(pack, cards, rooms, arms, pickups)
    (images, index), spotter = textures.load(pack, jobs), load_shipped(MODELS)
    if train(spotter, images, index, work / "spotter.pt", seconds, stop, size, jobs, rate):
        rng = np.random.default_rng(0)
        batches = (clips.batch([games.play(index, rng)], index, rng) for _ in range(EXAMPLES))
        tensors = ({name: torch.from_numpy(array) for name, array in batch.items()} for batch in batches)
        export(spotter, [render(batch, torch.from_numpy(images))[0] for batch in tensors], into)


if __name__ == "__main__":
    typer.run(main)
