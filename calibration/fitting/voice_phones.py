"""Fit the network that hears speech sounds, and the projection that voice prints use: referee/voice/phones.npz.

python -m calibration.fitting.voice_phones FOLDER [STEPS]

FOLDER holds the lessons of voice_lessons. The network that ships is fitted further, and with 0 steps is kept.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from calibration.training.common import train
from referee.voice.phones import DILATIONS, PHONES, WEIGHTS

from .voice_fit import normal, taps
from .voice_lessons import Example, examples

WIDTH, BATCH, DROPOUT = 160, 48, 0.2
#: One person's shouts are taken to vary by this much more, in every direction, than the lessons show.
SHRINK = 0.3
PRINT_SIZE = 32


class Speller(nn.Module):
    """The layers of referee.voice.phones. A batch's bursts lie end to end."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.last = nn.Linear(WIDTH, 2 * len(PHONES) + 2)

    def forward(self, steps: torch.Tensor) -> torch.Tensor:
        state = self.first(steps)
        for layer, dilation in zip(self.layers, DILATIONS, strict=True):
            state = state + layer(taps(normal(state).relu(), dilation))
        return self.last(normal(state))


def losses(network: Speller, batch: list[Example], mean: torch.Tensor, spread: torch.Tensor) -> dict[str, torch.Tensor]:
    lengths = [len(example.steps) for example in batch]
    steps = (torch.from_numpy(np.vstack([example.steps for example in batch])).float() - mean) / spread
    kept = (torch.rand(len(batch), steps.shape[1]) > DROPOUT) / (1 - DROPOUT)
    heard = network(steps * kept.repeat_interleave(torch.tensor(lengths), 0))
    each, binary = heard.split(lengths), functional.binary_cross_entropy_with_logits
    joined = [
        (example.joined[0] <= (at := torch.arange(len(example.steps)))) & (at < example.joined[1]) for example in batch
    ]
    two = torch.stack([own[:, -1].logsumexp(0) - np.log(len(own)) for own in each])
    found = {
        "joined": 10 * binary(heard[:, -2], torch.cat(joined).float()),
        "two": 2 * binary(two, torch.tensor([float(len(example.said) > 1) for example in batch])),
    }
    padded = nn.utils.rnn.pad_sequence(each)[..., :-2].unflatten(2, (2, -1)).log_softmax(-1)
    for voice, name in enumerate(("first", "second")):
        words = [(*example.said, "", "")[voice] for example in batch]
        labels = torch.tensor([PHONES.index(phone) for word in words for phone in word], dtype=torch.long)
        spelt = functional.ctc_loss(padded[:, :, voice], labels, lengths, [*map(len, words)], 0, "none", True)
        found[name] = (spelt * torch.tensor([0.5 * bool(word) if voice else 1 for word in words])).mean()
    return found


def projection(lessons: list[Example]) -> dict[str, np.ndarray]:
    """Linear discriminants between the voices at one table, where the room and the microphone are the same for all."""
    known = [example for example in lessons if len(example.said) == 1 and not example.voice.startswith("anybody")]
    values = np.array([example.traits for example in known])
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-6
    values = (values - mean) / spread
    own, voices = _centres(values, [f"{example.table} {example.voice}" for example in known])
    usual, tables = _centres(values, [str(example.table) for example in known])
    within = (values - own).T @ (values - own) / (len(values) - voices)
    between = ((own - usual).T @ (own - usual) - within * (voices - tables)) / len(values)
    whiten = np.linalg.inv(np.linalg.cholesky(within + SHRINK * np.eye(len(within)))).T
    weight = whiten @ np.linalg.eigh(whiten.T @ between @ whiten)[1][:, ::-1][:, :PRINT_SIZE]
    weight /= np.sqrt(np.diag(weight.T @ within @ weight))
    return {
        "print.weight": (weight / spread[:, None]).T.astype(np.float32),
        "print.bias": (-mean / spread @ weight).astype(np.float32),
        "spreads": np.sqrt(np.diag(weight.T @ between @ weight)).astype(np.float32),
    }


def _centres(values: np.ndarray, groups: list[str]) -> tuple[np.ndarray, int]:
    """The mean of each value's group, and the number of groups."""
    names, members = np.unique(groups, return_inverse=True)
    return np.array([values[members == group].mean(axis=0) for group in range(len(names))])[members], len(names)


def main(folder: Path, steps: int) -> None:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    spelt = examples(folder)
    spread, mean = torch.std_mean(torch.from_numpy(np.vstack([example.steps for example in spelt[::80]])).float(), 0)
    network = Speller(len(mean))
    with np.load(WEIGHTS) as stored:
        network.load_state_dict({name: torch.tensor(stored[name]).float() for name in network.state_dict()})
    network.first.bias.data += network.first.weight.data @ mean
    network.first.weight.data *= spread

    def step() -> dict[str, torch.Tensor]:
        return losses(network, [spelt[index] for index in rng.integers(len(spelt), size=BATCH)], mean, spread)

    train(network, step, steps, 3e-3, folder / "speller.pt")
    fitted = network.state_dict()
    fitted["first.weight"] = fitted["first.weight"] / spread
    fitted["first.bias"] = fitted["first.bias"] - fitted["first.weight"] @ mean
    halved = {name: weight.half().numpy() for name, weight in fitted.items()}
    np.savez(WEIGHTS, allow_pickle=False, **halved, **projection(spelt))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 5500)
