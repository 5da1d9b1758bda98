"""Train the card classifier, and list the decks that it knows.

python -m calibration.training.card_classifier.train WORK --deck geistesblitz=FOLDER --arms FOLDER --room CLIP

Give --deck again for each further deck, and --room again for each further clip or folder of pictures without a card.
"""

import json
from pathlib import Path
from typing import Annotated

import numpy as np
import onnx
import torch
import typer
from torch import nn
from torch.nn import functional

from calibration.training.common import MODELS, conv, export, forward, load_exported, train
from referee.vision.detect import card_classifier
from sample_videos.simulator.decks import photographed_deck
from sample_videos.simulator.drawn_deck import drawn_deck

from .negatives import Negatives
from .samples import CANVAS_WH, CardSampler

BATCH = 40


class CardClassifier(nn.Sequential):
    def __init__(self, drawings: int) -> None:
        super().__init__(
            *(conv(3, 16, 2), conv(16, 32), conv(32, 48, 2), conv(48, 48), conv(48, 80, 2), conv(80, 80)),
            *(conv(80, 112, 2), conv(112, 48, size=1), nn.Flatten()),
            *(nn.Linear(48 * 4 * 6, 192, bias=False), nn.BatchNorm1d(192), nn.ReLU()),
            nn.Linear(192, card_classifier.DRAWING.start + 1 + drawings),
        )

    def load_shipped(self, windows: list[np.ndarray]) -> None:
        """Load the shipped weights. `windows` are typical inputs."""
        load_exported(self, "card-classifier.onnx", windows)
        graph = onnx.load(MODELS / "card-classifier.onnx").graph
        stored = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
        dense = stored[next(node for node in graph.node if node.op_type == "MatMul").input[1]].T
        self.load_state_dict(stored | {"9.weight": dense}, strict=False)
        # Folding the batch norms rescaled the filters, and so their step sizes. Rescale them to the dense layer's.
        for layer, norm, _ in (block for block in self if isinstance(block, nn.Sequential)):
            factor = dense.std() / layer.weight.data.std((1, 2, 3))
            layer.weight.data *= factor[:, None, None, None]
            norm.running_mean *= factor
            norm.running_var = (norm.running_var + norm.eps) * factor**2 - norm.eps


def fit(
    work: Path,
    deck: Annotated[list[str], typer.Option()],
    arms: Annotated[Path, typer.Option()],
    room: Annotated[list[Path], typer.Option()],
    from_shipped: bool = False,
    steps: int = 12000,
    rate: float = 3e-3,
    seed: int = 1,
) -> None:
    """Train on each NAME=FOLDER deck of photos and on the sample deck, and export the network."""
    torch.manual_seed(seed)
    decks = {name: photographed_deck(Path(folder)) for name, folder in (entry.split("=", 1) for entry in deck)}
    decks["sample"] = drawn_deck()
    rng = np.random.default_rng(seed)
    sampler = CardSampler(list(decks.values()), Negatives(room, arms, CANVAS_WH, rng), rng)
    network = CardClassifier(len(sampler.drawings))
    if from_shipped:
        network.load_shipped([sampler.sample().window for _ in range(10 * BATCH)])

    def losses() -> dict[str, torch.Tensor]:
        windows, *targets = zip(*(sampler.sample() for _ in range(BATCH)), strict=True)
        drawing, colours, upside_down, offsets = (torch.from_numpy(np.array(target)) for target in targets)
        predicted = forward(network, list(windows))
        known = drawing > 0
        return {
            "drawing": functional.cross_entropy(predicted[:, card_classifier.DRAWING], drawing),
            "colours": sum(
                functional.cross_entropy(predicted[known, card_classifier.COLOURS[n]], colours[known, n].float())
                for n in (0, 1)
            ),
            "way up": 0.3
            * functional.binary_cross_entropy_with_logits(
                predicted[known, card_classifier.UPSIDE_DOWN], upside_down[known].float()
            ),
            "corners": functional.l1_loss(predicted[known, card_classifier.OFFSETS], offsets[known].float()),
        }

    work.mkdir(parents=True, exist_ok=True)
    train(network, losses, steps, rate, work / "reader.pt")
    export(network, "card-classifier.onnx", card_classifier.WINDOW_WH, {})
    listing = {name: sorted(map(str, faces)) for name, faces in decks.items()}
    (MODELS / "decks.json").write_text(json.dumps(listing, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(fit)
