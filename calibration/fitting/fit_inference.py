"""Fit the small models above the detectors, in referee/vision/models/, on rendered games. Each builds on the last.

python -m calibration.fitting.fit_inference GAMES... --seen SEEN [--only grabs]
"""

import math
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from torch.nn import functional

from calibration.measuring.observations import games
from referee.rules import MAX_PLAYERS
from referee.vision.fitted import perceptron

from . import lessons
from .ensembles import FOREIGN, SCALES, Course, Tensors, minimise, mixed, save, split, yes_or_no
from .fit_grabs import fit_grabs, two_at_once
from .training import MODELS


def _fit_perceptron(
    model: str,
    course: Course,
    by_game: Sequence[Sequence[tuple[np.ndarray, object]]],
    log_likelihood: Callable[[torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor],
    widths: tuple[int, int],
    steps: int,
    noise: float,
    foreign: Sequence[tuple[np.ndarray, object]] = (),
) -> None:
    """`log_likelihood` takes the outputs, the features and the truths. `widths` are the hidden and the last layer's."""
    own, left_out = split(by_game)
    fit, held = (
        [torch.tensor(np.array(column, np.float32)) for column in zip(*part, strict=True)]
        for part in ([*own, *[*foreign] * FOREIGN], left_out)
    )
    hidden, outputs = widths
    shapes = {"first": (fit[0].shape[-1], hidden), "second": (hidden, hidden), "last": (hidden, outputs)}
    fitted = course.start(model, shapes, 3)

    def loss(tensors: Tensors, features: torch.Tensor, truths: torch.Tensor, blur: float = 0) -> torch.Tensor:
        inputs = features.nan_to_num() + blur * torch.randn(features.shape)
        said = perceptron(tensors, inputs.reshape(-1, inputs.shape[-1])).unflatten(1, inputs.shape[:-1])
        return mixed(log_likelihood(said, features, truths), together=not blur).mean()

    def batch() -> torch.Tensor:
        chosen = torch.randint(len(fit[0]), (192,))
        return loss(fitted, fit[0][chosen], fit[1][chosen], noise)

    minimise(fitted, batch, steps, 0.1, course.rate)
    save(model, course, fitted, {"last": [0]}, lambda tensors: loss(tensors, *held))


def fit_owners(by_game: Sequence[Sequence[tuple[np.ndarray, int]]], course: Course) -> None:
    def log_likelihood(said: torch.Tensor, features: torch.Tensor, seats: torch.Tensor) -> torch.Tensor:
        chances = said[..., 0].masked_fill(features[..., 0].isnan(), -50).log_softmax(-1)
        return chances[:, torch.arange(len(seats)), seats.long()]

    def padded(features: np.ndarray) -> np.ndarray:
        return np.pad(features, ((0, MAX_PLAYERS - len(features)), (0, 0)), constant_values=np.nan)

    rows = [[(padded(features), seat) for features, seat in game] for game in by_game]
    _fit_perceptron("owners", course, rows, log_likelihood, (24, 1), 2500, 0.08)


def fit_flips(
    by_game: Sequence[Sequence[lessons.FlipLesson]], foreign: Sequence[lessons.FlipLesson], course: Course
) -> None:
    def log_likelihood(said: torch.Tensor, _: torch.Tensor, late: torch.Tensor) -> torch.Tensor:
        flipped = ~late.isnan()
        return yes_or_no(said[..., 0], flipped) - 0.5 * flipped * (said[..., 1] - late.nan_to_num()).abs()

    *rows, others = (
        [(one.features, math.nan if one.late is None else one.late) for one in game] for game in (*by_game, foreign)
    )
    _fit_perceptron("flips", course, rows, log_likelihood, (40, 2), 2500, 0.2, others)


def fit_misses(by_game: Sequence[Sequence[tuple[np.ndarray, bool]]], course: Course) -> None:
    _fit_perceptron(
        "misses", course, by_game, lambda said, _, truths: yes_or_no(said[..., 0], truths), (12, 1), 2000, 0.05
    )


def fit_beliefs(by_game: Sequence[Sequence[tuple[np.ndarray, int]]]) -> None:
    """A logistic regression on top of the camera's own odds."""
    rows, seats = (torch.tensor(np.array(column)) for column in zip(*chain(*by_game), strict=True))
    cues = torch.zeros(rows.shape[-1] - 1, dtype=rows.dtype, requires_grad=True)

    def loss() -> torch.Tensor:
        logits = (rows[..., 0] + 1e-3).log() + rows[..., 1:] @ cues
        return functional.cross_entropy(logits, seats) + (cues**2).sum() / len(rows)

    before = loss().item()
    minimise({"cues": cues}, loss, 2000, 0, 6e-3)
    print(f"beliefs: loss {loss().item():.4f}, against {before:.4f} without them", flush=True)
    np.savez_compressed(MODELS / "beliefs.npz", cues=cues.detach().half().numpy())


def main(
    paths: list[Path],
    seen: Annotated[Path, typer.Option(help="Where the games' observations are kept.")],
    only: Annotated[list[str] | None, typer.Option(help="owners, flips, grabs, misses or beliefs.")] = None,
    grafts: Annotated[list[Path] | None, typer.Option(help="Grafted rounds, which teach only grabs.")] = None,
    afresh: Annotated[bool, typer.Option(help="Do not carry on from the weights that ship.")] = False,
    rate: Annotated[float, typer.Option(help="The learning rate. Afresh, give 0.006.")] = 0.002,
    scale: Annotated[float | None, typer.Option(help="Of the logits, in place of the fitted factor.")] = None,
    steps: Annotated[int, typer.Option(help="Of the grab network.")] = 2500,
    members: Annotated[int, typer.Option(help="Of the grab network's ensemble.")] = 2,
) -> None:
    torch.manual_seed(0)
    found, wanted = games(paths, seen), set(only or ("owners", "flips", "grabs", "misses", "beliefs"))
    all_games, course = [game for game in found if game.tracked], Course(afresh, rate, [scale] if scale else SCALES)
    if "owners" in wanted:
        fit_owners([lessons.owner_lessons(game) for game in all_games], course)
    if wanted & {"flips", "grabs"}:
        rng = np.random.default_rng(0)
        of_grabs, of_flips = zip(*(lessons.scene_lessons(game, rng) for game in all_games), strict=True)
        foreign = [lessons.scene_lessons(game, rng) for game in found if not game.tracked]
        if "flips" in wanted:
            fit_flips(of_flips, [one for _, flips in foreign for one in flips], course)
        if "grabs" in wanted:
            others = [one for grabs, _ in foreign for one in grabs]
            grafted = [one for game in games(grafts or (), seen) for one in lessons.scene_lessons(game, rng)[0]]
            fit_grabs(of_grabs, others, grafted, two_at_once(all_games), course, steps, members)
    if wanted & {"misses", "beliefs"}:
        of_misses, of_beliefs = zip(*map(lessons.round_lessons, all_games), strict=True)
        if "misses" in wanted:
            fit_misses(of_misses, course)
        if "beliefs" in wanted:
            fit_beliefs(of_beliefs)


if __name__ == "__main__":
    typer.run(main)
