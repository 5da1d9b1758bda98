"""What the recipes for the small models above the detectors share. Each model is an ensemble of a few members."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch.nn import functional

from referee.vision.fitted import weights

from .training import MODELS

Lesson = TypeVar("Lesson")
Tensors = dict[str, torch.Tensor]

#: Every sixth game is left out, to set how sure each model may be.
LEFT_OUT = 6
#: Its logits may be scaled by any of these.
SCALES = (0.6, 0.7, 0.8, 0.9, 1.0, 1.1)
#: Games from another renderer are few, and move otherwise, so each of their lessons is shown this many times.
FOREIGN = 8


@dataclass(frozen=True)
class Course:
    """How a model is fitted: `afresh`, or else on from the weights that ship, whose lessons a low `rate` keeps.

    Its logits are then multiplied by whichever of the `scales` best fits the games that were left out.
    """

    afresh: bool
    rate: float
    scales: Sequence[float] = SCALES

    def start(self, model: str, shapes: dict[str, tuple[int, int]], members: int) -> Tensors:
        if self.afresh:
            fitted = {name: torch.randn(members, *shape) / math.sqrt(2 * shape[0]) for name, shape in shapes.items()}
            fitted |= {f"{name}.bias": torch.zeros(members, 1, shape[1]) for name, shape in shapes.items()}
        else:
            stored = {name: torch.tensor(one) for name, one in weights(model).items() if one.ndim}
            fitted = {name: one[torch.arange(members) % len(one)] for name, one in stored.items()}
        return {name: tensor.requires_grad_() for name, tensor in fitted.items()}


def minimise(fitted: Tensors, loss: Callable[[], torch.Tensor], steps: int, decay: float, rate: float) -> None:
    optimiser = torch.optim.AdamW(fitted.values(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()
        torch.nn.utils.clip_grad_norm_(fitted.values(), 2.0)
        optimiser.step()
        schedule.step()


def save(
    model: str, course: Course, fitted: Tensors, logits: dict[str, list[int]], loss: Callable[[Tensors], torch.Tensor]
) -> None:
    """Scale the outputs that are `logits`, by layer, to what fits the games that were left out."""

    def scaled(factor: float) -> Tensors:
        tensors = {name: tensor.detach().clone() for name, tensor in fitted.items()}
        for name, columns in logits.items():
            tensors[name][..., columns] *= factor
            tensors[f"{name}.bias"][..., columns] *= factor
        return tensors

    losses = {factor: float(loss(scaled(factor))) for factor in course.scales}
    best = min(losses, key=lambda factor: losses[factor])
    print(f"{model}: loss {losses[best]:.4f} on the games left out, with logits scaled by {best}", flush=True)
    np.savez_compressed(MODELS / f"{model}.npz", **{name: one.half().numpy() for name, one in scaled(best).items()})
    weights.cache_clear()


def mixed(log_likelihoods: torch.Tensor, together: bool) -> torch.Tensor:
    """The loss of each lesson, from (members, lessons): of each member alone while fitting, else of their mean."""
    return -(log_likelihoods.logsumexp(0) - math.log(len(log_likelihoods)) if together else log_likelihoods.mean(0))


def split(by_game: Sequence[Sequence[Lesson]]) -> tuple[list[Lesson], list[Lesson]]:
    fit = [lesson for index, game in enumerate(by_game) if index % LEFT_OUT for lesson in game]
    return fit, [lesson for game in by_game[::LEFT_OUT] for lesson in game]


def yes_or_no(logits: torch.Tensor, truths: torch.Tensor) -> torch.Tensor:
    return functional.logsigmoid(torch.where(truths > 0, logits, -logits))
