"""Fit referee/vision/models/reader.onnx, which reads a straightened card, and list the decks that it knows.

python -m calibration.fit_reader WORK --deck geistesblitz=FOLDER    # and --deck again for each further deck
"""

import json
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from torch import nn
from torch.nn import functional

from referee.vision.detect import reader
from sample_videos.simulator.decks import photographed_deck
from sample_videos.simulator.drawn_deck import drawn_deck

from .card_views import Viewer
from .training import MODELS, conv, export, forward, train

BATCH = 40


class Reader(nn.Sequential):
    def __init__(self, drawings: int) -> None:
        super().__init__(
            *(conv(3, 16, 2), conv(16, 32), conv(32, 48, 2), conv(48, 48), conv(48, 80, 2), conv(80, 80)),
            *(conv(80, 112, 2), conv(112, 48, size=1), nn.Flatten()),
            *(nn.Linear(48 * 4 * 6, 192, bias=False), nn.BatchNorm1d(192), nn.ReLU()),
            nn.Linear(192, reader.DRAWING.start + 1 + drawings),
        )


def fit(
    work: Path, deck: Annotated[list[str], typer.Option()], steps: int = 12000, rate: float = 3e-3, seed: int = 1
) -> None:
    """Train on views of each NAME=FOLDER deck of photos and of the sample deck, and export the network."""
    torch.manual_seed(seed)
    decks = {name: photographed_deck(Path(folder)) for name, folder in (entry.split("=", 1) for entry in deck)}
    decks["sample"] = drawn_deck()
    viewer = Viewer(list(decks.values()), np.random.default_rng(seed))
    network = Reader(len(viewer.drawings))

    def losses() -> dict[str, torch.Tensor]:
        windows, labels, offsets = zip(*(viewer.view() for _ in range(BATCH)), strict=True)
        said, (drawing, *colours, upside_down) = forward(network, list(windows)), torch.tensor(labels).T
        ours = drawing > 0
        return {
            "drawing": functional.cross_entropy(said[:, reader.DRAWING], drawing),
            "colours": sum(functional.cross_entropy(said[ours, reader.COLOURS[n]], colours[n][ours]) for n in (0, 1)),
            "way up": 0.3
            * functional.binary_cross_entropy_with_logits(said[ours, reader.UPSIDE_DOWN], upside_down[ours].float()),
            "corners": functional.l1_loss(
                said[ours, reader.OFFSETS], torch.from_numpy(np.stack(offsets))[ours].float()
            ),
        }

    work.mkdir(parents=True, exist_ok=True)
    train(network, losses, steps, rate, work / "reader.pt")
    export(network, "reader.onnx", reader.WINDOW_WH, {})
    listing = {name: sorted(map(str, faces)) for name, faces in decks.items()}
    (MODELS / "decks.json").write_text(json.dumps(listing, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(fit)
