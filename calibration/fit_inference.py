"""Fit the small models above the detectors, in referee/vision/models/, on rendered games. Each builds on the last.

python -m calibration.fit_inference GAMES... --seen SEEN [--only grabs]
"""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Annotated, TypeVar

import numpy as np
import torch
import typer
from numpy.random import Generator
from torch.nn import functional

from referee.rules import MAX_PLAYERS
from referee.vision.fitted import perceptron, weights
from referee.vision.infer import grabs
from referee.vision.infer.rulings import ONE_HAND_S
from referee.vision.infer.signals import MOST_SUSPECTS, NAMES

from . import lessons
from .observations import Game, games
from .training import MODELS

Lesson = TypeVar("Lesson")
Tensors = dict[str, torch.Tensor]

#: Every sixth game is left out, to set how sure each model may be.
LEFT_OUT = 6
#: The width of the grab network.
WIDTH = 24
#: This share of a lesson's signals are withheld, so that the network leans on no single one.
DROPPED = 0.06
#: Tugs of war are rare, so each is shown this many times. Their odds are divided by as much afterwards.
TUGS = 4
#: Games from another renderer are few, and move otherwise, so each of their lessons is shown this many times.
FOREIGN = 3


def _fresh(shapes: dict[str, tuple[int, int]], members: int) -> Tensors:
    fresh = {name: torch.randn(members, *shape) / math.sqrt(2 * shape[0]) for name, shape in shapes.items()}
    biases = {f"{name}.bias": torch.zeros(members, 1, shape[1]) for name, shape in shapes.items()}
    return {name: tensor.requires_grad_() for name, tensor in (fresh | biases).items()}


def _minimise(fitted: Tensors, loss: Callable[[], torch.Tensor], steps: int, decay: float) -> None:
    optimiser = torch.optim.AdamW(fitted.values(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()
        torch.nn.utils.clip_grad_norm_(fitted.values(), 2.0)
        optimiser.step()
        schedule.step()


def _save(model: str, fitted: Tensors, logits: dict[str, list[int]], loss: Callable[[Tensors], torch.Tensor]) -> None:
    """Scale the outputs that are `logits`, by layer, to what fits the games that were left out."""

    def scaled(factor: float) -> Tensors:
        tensors = {name: tensor.detach().clone() for name, tensor in fitted.items()}
        for name, columns in logits.items():
            tensors[name][..., columns] *= factor
            tensors[f"{name}.bias"][..., columns] *= factor
        return tensors

    losses = {factor: float(loss(scaled(factor))) for factor in (0.6, 0.7, 0.8, 0.9, 1.0, 1.1)}
    best = min(losses, key=lambda factor: losses[factor])
    print(f"{model}: loss {losses[best]:.4f} on the games left out, with logits scaled by {best}", flush=True)
    np.savez_compressed(MODELS / f"{model}.npz", **{name: one.half().numpy() for name, one in scaled(best).items()})
    weights.cache_clear()


def _mixed(log_likelihoods: torch.Tensor, together: bool) -> torch.Tensor:
    """The loss of each lesson, from (members, lessons): of each member alone while fitting, else of their mean."""
    return -(log_likelihoods.logsumexp(0) - math.log(len(log_likelihoods)) if together else log_likelihoods.mean(0))


def _fit_perceptron(
    model: str,
    by_game: Sequence[Sequence[tuple[np.ndarray, object]]],
    log_likelihood: Callable[[torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor],
    widths: tuple[int, int],
    steps: int,
    noise: float,
) -> None:
    """`log_likelihood` takes the outputs, the features and the truths. `widths` are the hidden and the last layer's."""
    fit, held = (
        [torch.tensor(np.array(column, np.float32)) for column in zip(*part, strict=True)] for part in _split(by_game)
    )
    hidden, outputs = widths
    fitted = _fresh({"first": (fit[0].shape[-1], hidden), "second": (hidden, hidden), "last": (hidden, outputs)}, 3)

    def loss(tensors: Tensors, features: torch.Tensor, truths: torch.Tensor, blur: float = 0) -> torch.Tensor:
        inputs = features.nan_to_num() + blur * torch.randn(features.shape)
        said = perceptron(tensors, inputs.reshape(-1, inputs.shape[-1])).unflatten(1, inputs.shape[:-1])
        return _mixed(log_likelihood(said, features, truths), together=not blur).mean()

    def batch() -> torch.Tensor:
        chosen = torch.randint(len(fit[0]), (192,))
        return loss(fitted, fit[0][chosen], fit[1][chosen], noise)

    _minimise(fitted, batch, steps, 0.1)
    _save(model, fitted, {"last": [0]}, lambda tensors: loss(tensors, *held))


def _split(by_game: Sequence[Sequence[Lesson]]) -> tuple[list[Lesson], list[Lesson]]:
    fit = [lesson for index, game in enumerate(by_game) if index % LEFT_OUT for lesson in game]
    return fit, [lesson for game in by_game[::LEFT_OUT] for lesson in game]


def _yes_or_no(logits: torch.Tensor, truths: torch.Tensor) -> torch.Tensor:
    return functional.logsigmoid(torch.where(truths > 0, logits, -logits))


def fit_owners(by_game: Sequence[Sequence[tuple[np.ndarray, int]]]) -> None:
    def log_likelihood(said: torch.Tensor, features: torch.Tensor, seats: torch.Tensor) -> torch.Tensor:
        chances = said[..., 0].masked_fill(features[..., 0].isnan(), -50).log_softmax(-1)
        return chances[:, torch.arange(len(seats)), seats.long()]

    def padded(features: np.ndarray) -> np.ndarray:
        return np.pad(features, ((0, MAX_PLAYERS - len(features)), (0, 0)), constant_values=np.nan)

    rows = [[(padded(features), seat) for features, seat in game] for game in by_game]
    _fit_perceptron("owners", rows, log_likelihood, (24, 1), 2500, 0.08)


def fit_flips(by_game: Sequence[Sequence[lessons.FlipLesson]]) -> None:
    def log_likelihood(said: torch.Tensor, _: torch.Tensor, late: torch.Tensor) -> torch.Tensor:
        flipped = ~late.isnan()
        return _yes_or_no(said[..., 0], flipped) - 0.5 * flipped * (said[..., 1] - late.nan_to_num()).abs()

    rows = [[(one.features, math.nan if one.late is None else one.late) for one in game] for game in by_game]
    _fit_perceptron("flips", rows, log_likelihood, (40, 2), 2500, 0.2)


def fit_misses(by_game: Sequence[Sequence[tuple[np.ndarray, bool]]]) -> None:
    _fit_perceptron("misses", by_game, lambda said, _, truths: _yes_or_no(said[..., 0], truths), (12, 1), 2000, 0.05)


def _varied(values: np.ndarray, rng: Generator) -> np.ndarray:
    """The signals as real hands might give them: gripping elsewhere, missed in some looks, or showing no figure."""
    values, column = values.copy(), NAMES.index
    values[..., 1:3] += values[..., :1] * rng.normal(0, rng.choice([0.05, 0.15, 0.35]), (len(values), 1, 2))
    values[..., 2] *= rng.choice([-1, 1])
    values[rng.random(values.shape[:2]) < rng.choice([0, 0, 0.1, 0.2]), : column("covers")] = 0
    groups = [("holds", "any_holds"), ("here_held", "glimpse_held"), ("speed", "leaving"), ("wanted",)]
    values[..., column("score") :] *= rng.random(len(NAMES) - column("score")) > DROPPED
    values[..., column("score")] *= rng.uniform(0.55, 1.1, (len(values), 1))
    for names in groups:
        values[..., [column(name) for name in names]] *= rng.random() if rng.random() < 0.2 else 1
    return values + rng.normal(0, 0.04, values.shape).astype(np.float32) * (values != 0)


def grab_log_likelihoods(fitted: Tensors, batch: Sequence[lessons.GrabLesson], rng: Generator | None) -> torch.Tensor:
    """(members, lessons). With `rng`, the signals are varied."""
    looks = max(len(one.signals.times) for one in batch) + grabs.PADDING
    values = np.zeros((len(batch), MOST_SUSPECTS, looks, len(NAMES)), np.float32)
    real, taker, lateness = (np.zeros(values.shape[:3], np.float32) for _ in range(3))
    for index, one in enumerate(batch):
        seats, times = one.signals.seats, one.signals.times
        cells = index, slice(len(seats)), slice(len(times))
        values[cells], real[cells] = _varied(one.signals.values, rng) if rng else one.signals.values, 1
        if one.at is not None:
            taker[cells] = np.array([seat == one.seat or one.seat not in seats for seat in seats])[:, None]
            lateness[cells] = one.at - times
    values, real, taker, lateness = map(torch.from_numpy, (values, real, taker, lateness))
    each, whole = grabs.network(torch, fitted, values, real[..., None])
    chances = torch.cat([whole[..., :2], (each[..., 0] - 60 * (1 - real)).flatten(2)], 2).log_softmax(2)
    spreads = grabs.SURE_S + grabs.STEP_S * each[..., 2].clamp(max=3).exp()
    errors = (lateness - grabs.STEP_S * each[..., 1].clamp(-4, 4)) / spreads
    timely = -2.5 * torch.log1p(errors**2 / 4) - (spreads / grabs.SURE_S).log()
    theirs = chances[..., 2:] - 60 * (1 - taker).flatten(1)
    # The taker matters more than the instant, so the time's loss counts for less.
    took = 0.6 * theirs.logsumexp(2) + 0.4 * (theirs + timely.flatten(2)).logsumexp(2)
    taken, tugged, tidying = torch.tensor([(one.at is not None, one.tugged, one.tidying) for one in batch]).T
    outcome = torch.where(tugged, chances[..., 1] + 0.2 * took, torch.where(taken, took, chances[..., 0]))
    return outcome + 0.3 * taken * _yes_or_no(whole[..., 2], tidying)


def fit_grabs(
    by_game: Sequence[Sequence[lessons.GrabLesson]],
    foreign: list[lessons.GrabLesson],
    twice: float,
    steps: int,
    members: int,
) -> None:
    rng, (fit, held) = np.random.default_rng(0), _split(by_game)
    fit += [one for one in fit if one.tugged] * (TUGS - 1) + foreign * FOREIGN
    fit, held = (sorted(part, key=lambda one: len(one.signals.times)) for part in (fit, held))
    shapes = {"first": (len(NAMES) + 4, WIDTH), "take": (WIDTH, 3), "pooled": (WIDTH, WIDTH), "whole": (WIDTH, 3)}
    for index, step in enumerate(grabs.STEPS):
        parts = {"step": 3} if step else {"step": 1, "players": 1, "overall": 2}
        shapes |= {f"{name}{index}": (inputs * WIDTH, WIDTH) for name, inputs in parts.items()}
    fitted = _fresh(shapes, members)

    def loss(tensors: Tensors, batch: Sequence[lessons.GrabLesson], rng: Generator | None) -> torch.Tensor:
        losses = _mixed(grab_log_likelihoods(tensors, batch, rng), together=rng is None)
        return (losses * torch.tensor([one.weight for one in batch])).sum()

    def batch() -> torch.Tensor:
        """Lessons of about one length, which need little padding."""
        around = rng.integers(len(fit)) + rng.integers(-len(fit) // 12, len(fit) // 12, 24)
        return loss(fitted, [fit[index] for index in len(fit) - 1 - abs(len(fit) - 1 - abs(around))], rng) / 24

    def held_loss(tensors: Tensors) -> torch.Tensor:
        return sum(loss(tensors, held[start : start + 64], None) for start in range(0, len(held), 64)) / len(held)

    _minimise(fitted, batch, steps, 0.1)
    fitted["whole.bias"].data[..., 1] -= math.log(TUGS)
    _save("grabs", fitted | {"two_at_once": torch.tensor(twice)}, {"take": [0], "whole": [0, 1]}, held_loss)


def two_at_once(all_games: Sequence[Game]) -> float:
    """How often two grabs close together are one player's, against how often they would be by chance."""
    pairs = [
        (one["player"] == other["player"], 1 / (len(game.truth["seats"]) - 1))
        for game in all_games
        for one, other in combinations(game.truth["grabs"], 2)
        if abs(one["at"] - other["at"]) < ONE_HAND_S
    ]
    return (sum(same for same, _ in pairs) + 1) / (sum(odds for same, odds in pairs if not same) + 1)


def main(
    paths: list[Path],
    seen: Annotated[Path, typer.Option(help="Where the games' observations are kept.")],
    only: Annotated[list[str] | None, typer.Option(help="owners, flips, grabs or misses.")] = None,
    steps: Annotated[int, typer.Option(help="Of the grab network.")] = 7000,
    members: Annotated[int, typer.Option(help="Of the grab network's ensemble.")] = 2,
) -> None:
    torch.manual_seed(0)
    found, wanted = games(paths, seen), set(only or ("owners", "flips", "grabs", "misses"))
    all_games = [game for game in found if game.tracked]
    if "owners" in wanted:
        fit_owners([lessons.owner_lessons(game) for game in all_games])
    if wanted & {"flips", "grabs"}:
        rng = np.random.default_rng(0)
        of_grabs, of_flips = zip(*(lessons.scene_lessons(game, rng) for game in all_games), strict=True)
        if "flips" in wanted:
            fit_flips(of_flips)
        if "grabs" in wanted:
            foreign = [one for game in found if not game.tracked for one in lessons.scene_lessons(game, rng)[0]]
            fit_grabs(of_grabs, foreign, two_at_once(all_games), steps, members)
    if "misses" in wanted:
        fit_misses([lessons.miss_lessons(game) for game in all_games])


if __name__ == "__main__":
    typer.run(main)
