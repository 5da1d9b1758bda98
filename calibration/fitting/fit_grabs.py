"""Fit the temporal network that says whether a figure was taken, by whom and when. `fit_inference` runs this."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import torch
from numpy.random import Generator

from calibration.measuring.observations import LabelledGame
from referee.vision.infer import grabs
from referee.vision.infer.rulings import ONE_HAND_S
from referee.vision.infer.signals import NAMES, OF_PLAYER, Signals

from .ensembles import FOREIGN, Course, Tensors, minimise, mixed, save, split, yes_or_no
from .lessons import GrabLesson

#: The width of the network.
WIDTH = 24
BATCH = 32
#: This share of a lesson's signals are withheld, so that the network leans on no single one.
DROPPED = 0.06
#: Signals that a real room may weaken together.
KINDRED = ("holds", "held", "speed|leaving", "wanted", "stain|colour", "covers|reaches", "closed|clutches")
#: Tugs of war are rare, so each is shown this many times. Their odds are divided by as much afterwards.
TUGS = 3
#: Grafts have real hands, but only a few, so each of their lessons is shown just this many times.
GRAFTED = 3
#: Who holds the figure in each look is far more to learn from than who took it. It is not asked of the network later.
HOLDING = 1.0
#: Each signal is scaled by about this share, look by look.
JITTER = 0.06
#: In this share of takes, a loser is replaced by one from another lesson, so that no lesson is known by heart.
TRANSPLANTED = 0.4
#: This share of the batches has every other look, as from a slow laptop or of a quicker hand.
THINNED = 0.15
#: In this share of takes, all hands stop soon after the figure has left, as a real hand does with a thing it keeps.
HELD_STILL = 0.12
#: This share of the closed hands that leave a figure standing first hang still over it.
HANGING_STILL = 0.5
#: The decay of the weights.
DECAY = 0.3


@dataclass(frozen=True)
class GrabBatch:
    """Lessons padded to (lessons, seats, looks). `lateness` is how long after each look the figure was taken."""

    values: torch.Tensor
    real: torch.Tensor
    taker: torch.Tensor
    holding: torch.Tensor
    lateness: torch.Tensor
    kinds: torch.Tensor
    weights: torch.Tensor

    @classmethod
    def of(cls, lessons: Sequence[GrabLesson], rng: Generator | None = None) -> "GrabBatch":
        """With `rng`, the signals are varied."""
        seats, looks, _ = np.max([one.signals.values.shape for one in lessons], 0)
        values = np.zeros((len(lessons), seats, looks + grabs.PADDING, len(NAMES)), np.float32)
        real, holding, lateness = (np.zeros(values.shape[:3], np.float32) for _ in range(3))
        taker = np.zeros(values.shape[:2], np.float32)
        for index, one in enumerate(lessons):
            suspects, times = one.signals.seats, one.signals.times
            cells = index, slice(len(suspects)), slice(len(times))
            values[cells], real[cells] = one.signals.values, 1
            if one.at is not None:
                theirs = np.equal(suspects, one.seat or 0)
                taker[cells[:2]] = theirs if theirs.any() else 1
                holding[cells], lateness[cells] = (
                    theirs[:, None] * (one.at < times) * (times < one.until),
                    one.at - times,
                )
        kinds = np.array([(one.at is not None, one.tugged, one.tidying) for one in lessons]).T
        weights = np.array([one.weight for one in lessons], np.float32)
        values = _varied(values, rng) if rng else values
        return cls(*map(torch.from_numpy, (values, real, taker, holding, lateness, kinds, weights)))


_GROUPS = np.array([[any(part in name for part in group.split("|")) for name in NAMES] for group in KINDRED])
#: Distances and owners are what the rest hangs on, and vary less.
_JITTERS = np.where(np.arange(len(NAMES)) < NAMES.index("score"), 0.3, 1).astype(np.float32)
_NOISE = np.random.default_rng(0).normal(size=2**22).astype(np.float32)


def _varied(values: np.ndarray, rng: Generator) -> np.ndarray:
    """The signals as real hands might give them: gripping elsewhere, missed in some looks, or showing no figure."""
    (count, seats, looks, _), column = values.shape, NAMES.index
    scatter = rng.choice([0.05, 0.15, 0.35], (count, 1, 1, 1)) * rng.normal(size=(count, seats, 1, 2))
    values[..., column("along") : column("score")] += scatter
    missed = rng.random((count, seats, looks)) < rng.choice([0, 0, 0.1, 0.2], (count, 1, 1))
    values[missed, : column("covers")] = 0
    factors = np.where(rng.random((count, len(KINDRED), 1)) < 0.2, rng.random((count, len(KINDRED), 1)), 1)
    factors = np.where(_GROUPS, factors, 1).prod(1)
    factors[:, column("score") :] *= rng.random((count, len(NAMES) - column("score"))) > DROPPED
    factors[:, column("across")] *= rng.choice([-1, 1], count)
    factors[:, column("score")] *= rng.uniform(0.55, 1.1, count)
    values *= factors[:, None, None].astype(np.float32)
    start = rng.integers(len(_NOISE) - values.size)
    return values * (1 + _NOISE[start : start + values.size].reshape(values.shape) * _JITTERS * np.float32(JITTER))


def log_likelihoods(fitted: Tensors, batch: GrabBatch) -> dict[str, torch.Tensor]:
    """(members, lessons) for each thing that the network says."""
    each, takers, whole = grabs.network(torch, fitted, batch.values, batch.real[..., None])
    taken, tugged, tidying = batch.kinds
    kinds = (whole * torch.tensor([1, 1, 0])).log_softmax(-1)
    theirs = (takers - 60 * (1 - batch.real[..., 0])).log_softmax(-1) - 60 * (1 - batch.taker)
    spreads = grabs.SURE_S + grabs.STEP_S * each[..., 2].clamp(max=3).exp()
    errors = (batch.lateness - grabs.STEP_S * each[..., 1].clamp(-4, 4)) / spreads
    timely = -2.5 * torch.log1p(errors**2 / 4) - (spreads / grabs.SURE_S).log()
    timed = ((each[..., 0] - 60 * (1 - batch.real)).log_softmax(-1) + timely).logsumexp(-1)
    sure = taken * torch.where(tugged, 0.2, 1)
    return {
        "whether": torch.where(tugged, kinds[..., 1], torch.where(taken, kinds[..., 2], kinds[..., 0])),
        "who": sure * theirs.logsumexp(-1),
        "when": sure * (timed * batch.taker).sum(-1) / batch.taker.sum(-1).clamp(min=1),
        "tidying": taken * yes_or_no(whole[..., 2], tidying),
        "holding": ~tugged * (yes_or_no(each[..., 3], batch.holding) * batch.real).sum((2, 3)) / grabs.SUMMED_LOOKS,
    }


def fit_grabs(
    by_game: Sequence[Sequence[GrabLesson]],
    foreign: list[GrabLesson],
    grafted: list[GrabLesson],
    twice: float,
    course: Course,
    steps: int,
    members: int,
) -> None:
    rng, (fit, held) = np.random.default_rng(0), split(by_game)
    fit += [one for one in fit if one.tugged] * (TUGS - 1) + foreign * FOREIGN + grafted * GRAFTED
    own = len(OF_PLAYER) + 4
    shapes = {"own": (own, WIDTH), "common": (len(NAMES) - len(OF_PLAYER), WIDTH), "take": (WIDTH, 4)}
    shapes |= {"player": (2 * WIDTH + 2, WIDTH), "taker": (WIDTH, 1), "pooled": (WIDTH, WIDTH), "whole": (WIDTH, 3)}
    for index, step in enumerate(grabs.STEPS):
        parts = {"step": 3} if step else {"step": 1, "players": 1, "overall": 2}
        shapes |= {f"{name}{index}": (inputs * WIDTH, WIDTH) for name, inputs in parts.items()}
    fitted, queue = course.start("grabs", shapes, members), list[list[GrabLesson]]()
    fitted["whole.bias"].data[..., 1] += math.log(TUGS)
    losers = [(one, row) for one in fit if (row := _loser(one)) is not None]

    def loss() -> torch.Tensor:
        queue[:], every = queue or _in_batches(fit, rng), 2 if rng.random() < THINNED else 1
        varied = (_hanging_still(_held_still(_with_other_loser(one, losers, rng), rng), rng) for one in queue.pop())
        batch = GrabBatch.of([_thinned(one, every, rng) for one in varied], rng)
        said = log_likelihoods(fitted, batch)
        # The taker matters more than the instant, so the time's loss counts for less.
        total = said["whether"] + said["who"] + 0.3 * (said["when"] + said["tidying"]) + HOLDING * said["holding"]
        return (mixed(total, together=False) * batch.weights).sum() / BATCH

    def held_loss(tensors: Tensors) -> torch.Tensor:
        said = [log_likelihoods(tensors, batch) for batch in held_batches]
        losses = torch.cat([mixed(one["whether"] + one["who"], together=True) for one in said])
        return (losses * torch.cat([batch.weights for batch in held_batches])).mean()

    held_batches = [GrabBatch.of(lessons) for lessons in _in_batches(held, rng)]
    minimise(fitted, loss, steps, DECAY, course.rate)
    fitted["whole.bias"].data[..., 1] -= math.log(TUGS)
    save("grabs", course, fitted | {"two_at_once": torch.tensor(twice)}, {"taker": [0], "whole": [0, 1]}, held_loss)


def _loser(lesson: GrabLesson) -> int | None:
    """The row of the player who came nearest to a figure that another took."""
    rows = (row for row, seat in enumerate(lesson.signals.seats) if seat != lesson.seat)
    return next(rows, None) if lesson.seat in lesson.signals.seats and not lesson.tugged else None


def _with_other_loser(lesson: GrabLesson, losers: Sequence[tuple[GrabLesson, int]], rng: Generator) -> GrabLesson:
    if (row := _loser(lesson)) is None or rng.random() > TRANSPLANTED:
        return lesson
    (other, other_row), values = losers[int(rng.integers(len(losers)))], lesson.signals.values.copy()
    times = lesson.signals.times - (lesson.at or 0) + (other.at or 0) + rng.normal(0, 0.05)
    looks = np.searchsorted(other.signals.times, times).clip(max=len(other.signals.times) - 1)
    values[row, :, : len(OF_PLAYER)] = other.signals.values[other_row, looks, : len(OF_PLAYER)]
    return replace(lesson, signals=replace(lesson.signals, values=values))


def _held_still(lesson: GrabLesson, rng: Generator) -> GrabLesson:
    """A figure is carried a little way, and held there until the lesson ends."""
    signals, column = lesson.signals, NAMES.index
    if lesson.at is None or lesson.tugged or lesson.tidying or rng.random() > HELD_STILL:
        return lesson
    gone = signals.values[0, :, column("gone")] > 0
    carried = gone & (lesson.at + 0.1 < signals.times) & (signals.times < min(lesson.at + 0.6, lesson.until))
    if not carried.any():
        return lesson
    last = rng.choice(np.flatnonzero(carried))
    signals = _paused(signals, last, last + 1, rng.uniform(0.07, 0.8, rng.integers(2, 7)))
    signals.values[..., [column(name) for name in ("at_rest", "after", "ended", "moved", "alike", "altered")]] = 0
    signals.values[..., column("vacated")] = math.log1p(4 * (signals.times[-1] - signals.times[gone.argmax()]))
    return replace(lesson, signals=signals, until=math.inf)


def _hanging_still(lesson: GrabLesson, rng: Generator) -> GrabLesson:
    """A hand hangs closed over a figure, and leaves it standing. So stillness alone is no sign of a take."""
    signals, column = lesson.signals, NAMES.index
    clutches = signals.values[..., column("clutches")].max(0)
    stayed = signals.values[0, -1, column("ended")] and not signals.values[0, -1, column("gone")]
    if lesson.at is not None or not stayed or clutches.max() < 1 or rng.random() > HANGING_STILL:
        return lesson
    pauses = rng.uniform(0.07, 0.15, rng.integers(3, 14))
    return replace(lesson, signals=_paused(signals, int(clutches.argmax()), len(clutches), pauses))


def _paused(signals: Signals, look: int, end: int, pauses: np.ndarray) -> Signals:
    """The looks before `end`, with one of them seen again after each of some pauses in which nothing moves."""
    column, times, again = NAMES.index, signals.times, slice(look + 1, look + 1 + len(pauses))
    times = np.r_[times[: look + 1], times[look] + pauses.cumsum(), times[look + 1 : end] + pauses.sum()]
    values = signals.values[:, np.r_[: look + 1, [look] * len(pauses), look + 1 : end]]
    values[:, again, [column(name) for name in ("speed", "leaving", "glimpse_speed")]] = 0
    values[:, again, column("step")] = np.minimum(5 * pauses, 2)
    values[..., column("left")] = np.minimum(times[-1] - times, 1)
    return replace(signals, times=times, values=values)


def _thinned(lesson: GrabLesson, every: int, rng: Generator) -> GrabLesson:
    signals = lesson.signals
    if every == 1 or len(signals.times) < 4 * every:
        return lesson
    looks = slice(rng.integers(every), None, every)
    values, times = signals.values[:, looks].copy(), signals.times[looks]
    values[:, 1:, NAMES.index("step")] = np.minimum(5 * np.diff(times), 2)
    return replace(lesson, signals=replace(signals, times=times, values=values))


def _in_batches(lessons: Sequence[GrabLesson], rng: Generator) -> list[list[GrabLesson]]:
    """Each batch has lessons of about one size, which need little padding."""
    ordered = sorted(lessons, key=lambda one: (len(one.signals.seats), len(one.signals.times) * rng.uniform(1, 1.5)))
    starts = rng.permutation(range(0, len(ordered), BATCH))
    return [ordered[start : start + BATCH] for start in starts]


def two_at_once(all_games: Sequence[LabelledGame]) -> float:
    """How often two grabs close together are one player's, against how often they would be by chance."""
    pairs = [
        (one["player"] == other["player"], 1 / (len(game.truth["seats"]) - 1))
        for game in all_games
        for one, other in combinations(game.truth["grabs"], 2)
        if abs(one["at"] - other["at"]) < ONE_HAND_S
    ]
    return (sum(same for same, _ in pairs) + 1) / (sum(odds for same, odds in pairs if not same) + 1)
